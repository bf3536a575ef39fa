//! One chunk's buffers. They are made together and freed together, except that its plants can be renewed alone.

use glam::{IVec2, dvec3};
use wgpu::{Buffer, BufferUsages};

use super::seedbed::Seedbed;
use crate::grid::{Layout, SampleRect};
use crate::meshing::blend::ChunkPaint;
use crate::meshing::chunk::batch::InstanceBatch;
use crate::meshing::chunk::{ChunkMesh, CliffVertex};
use crate::render::gpu::Gpu;
use crate::space::Bounds;

pub(crate) struct Chunk {
    /// Its samples, counted at its level of detail.
    pub rect: SampleRect,
    pub level: u8,
    /// The height of its lowest sample on the terrain's border, if it has any there.
    pub lowest_on_border: Option<f32>,

    /// In terrain-local metres.
    pub bounds: Bounds,
    pub vertices: Buffer,
    /// Its own indices, which leave out the cells that cliffs split. The buffer may be empty.
    /// Without them it uses those that all chunks of its size share.
    pub indices: Option<Buffer>,
    /// The cliffs' vertices. There are several buffers only if one cannot hold them.
    pub cliffs: Vec<Buffer>,
    /// The water's vertices and indices.
    pub water: Option<[Buffer; 2]>,
    /// Each with a buffer of its instances. One that is never drawn as meshes has them only there.
    pub batches: Vec<(InstanceBatch, Buffer)>,
    /// Only the finest chunks have ground cover.
    pub seedbed: Option<Seedbed>,
}

fn uploaded(gpu: &Gpu, batches: Vec<InstanceBatch>) -> Vec<(InstanceBatch, Buffer)> {
    let upload = |mut batch: InstanceBatch| {
        let buffer = gpu.buffer("scatter instances", BufferUsages::VERTEX, &batch.instances);
        if batch.widest > 1.0 {
            batch.instances = Vec::new();
        }
        (batch, buffer)
    };
    batches.into_iter().map(upload).collect()
}

impl Chunk {
    pub(crate) fn new(gpu: &Gpu, layout: &Layout, mut mesh: ChunkMesh) -> Self {
        let batches = uploaded(gpu, std::mem::take(&mut mesh.extras.batches));
        let ChunkMesh { rect, height_range: [low, high], .. } = mesh;
        let extras = &mesh.extras;
        let [first, last] = [rect.min, rect.max - 1].map(|at| layout.clamp(layout.at_level(mesh.level).position(at)));

        let cliffs = extras.cliffs.chunks(gpu.triangle_corners_per_buffer::<CliffVertex>());
        let water = || {
            [
                gpu.buffer("water vertices", BufferUsages::VERTEX, &extras.water),
                gpu.buffer("water indices", BufferUsages::INDEX, &extras.water_indices),
            ]
        };
        Self {
            rect,
            level: mesh.level,
            lowest_on_border: mesh.lowest_on_border(layout),

            bounds: Bounds { min: dvec3(first.x, low.into(), first.y), max: dvec3(last.x, high.into(), last.y) },
            vertices: gpu.buffer("ground vertices", BufferUsages::VERTEX, &mesh.vertices),
            indices: mesh.own_indices().map(|indices| gpu.buffer("ground indices", BufferUsages::INDEX, &indices)),
            cliffs: cliffs.map(|corners| gpu.buffer("cliff vertices", BufferUsages::VERTEX, corners)).collect(),
            water: (!extras.water_indices.is_empty()).then(water),
            batches,
            seedbed: (mesh.level == 0).then(|| Seedbed::new(mesh)),
        }
    }

    pub(super) fn replant(&mut self, gpu: &Gpu, batches: Vec<InstanceBatch>) {
        for (_, buffer) in std::mem::replace(&mut self.batches, uploaded(gpu, batches)) {
            buffer.destroy();
        }
    }

    fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        let own = self.indices.iter().chain(&self.cliffs).chain(self.water.iter().flatten());
        own.chain([&self.vertices]).chain(self.batches.iter().map(|(_, buffer)| buffer))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.buffers().map(Buffer::size).sum::<u64>() as usize
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        for buffer in self.buffers() {
            buffer.destroy();
        }
    }
}

/// A chunk's paint, which is renewed apart from its shape.
pub(crate) struct PaintTexture {
    pub texture: wgpu::TextureView,
    pub roads: wgpu::TextureView,
    pub group: wgpu::BindGroup,
    /// Those that it has any of.
    pub classes: Vec<u8>,
}

impl PaintTexture {
    pub(super) fn new(gpu: &Gpu, group_layout: &wgpu::BindGroupLayout, paint: &ChunkPaint) -> Self {
        let texture = gpu.writable_texture("chunk paint", paint.size.as_uvec2(), wgpu::TextureFormat::Rgba32Uint);
        gpu.write_texels(&texture, SampleRect { min: IVec2::ZERO, max: paint.size }, &paint.cells, paint.size.x);
        let size = if paint.roads.is_empty() { IVec2::ONE } else { paint.size + 1 };
        let roads = gpu.writable_texture("chunk roads", size.as_uvec2(), wgpu::TextureFormat::Rgba32Uint);
        if !paint.roads.is_empty() {
            gpu.write_texels(&roads, SampleRect { min: IVec2::ZERO, max: size }, &paint.roads, size.x);
        }
        Self {
            group: gpu.group(
                "chunk paint",
                group_layout,
                [&texture, &roads].map(wgpu::BindingResource::TextureView).into(),
            ),
            texture,
            roads,
            classes: paint.classes.clone(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        [&self.texture, &self.roads].map(|it| 16 * (it.texture().width() * it.texture().height()) as usize).iter().sum()
    }
}

impl Drop for PaintTexture {
    fn drop(&mut self) {
        self.texture.texture().destroy();
        self.roads.texture().destroy();
    }
}
