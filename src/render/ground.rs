//! The terrains' chunks on the GPU.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, Mat4, Vec3Swizzles, Vec4, dvec3, vec4};
use uuid::Uuid;
use wgpu::{BufferUsages, VertexStepMode};

use super::View;
use super::frame::Frustum;
use super::gpu::{self, Gpu, Pass};
use crate::editor::mesher::Batch;
use crate::level::{Bounds, Entity, Level, Pose};
use crate::terrain::{ChunkKey, ChunkMesh, ChunkVertex, Layout, SampleRect, chunk_indices};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroundUniform {
    world_from_local: Mat4,
    whole: [i32; 4],
    eye: Vec4,
    phase: Vec4,
    sizes: Vec4,
    cursor: Vec4,
    contours: Vec4,
    cursor_colour: Vec4,
    palette: [Vec4; 256],
}

struct Chunk {
    vertices: wgpu::Buffer,
    rect: SampleRect,
    /// In terrain-local metres.
    bounds: Bounds,
}

impl Drop for Chunk {
    fn drop(&mut self) {
        self.vertices.destroy();
    }
}

struct ShownTerrain {
    layout: Layout,
    chunks: BTreeMap<ChunkKey, Chunk>,
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
}

pub(crate) struct Ground {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    terrains: BTreeMap<Uuid, ShownTerrain>,
    /// One for each size of chunk, in samples.
    indices: HashMap<IVec2, wgpu::Buffer>,
}

impl Ground {
    pub(crate) fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        let layout = gpu.layout(&[gpu::UNIFORM]);
        let (vertex, chunk) =
            (wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint8x4], wgpu::vertex_attr_array![2 => Sint32x2]);
        let streams = [
            gpu::stream::<ChunkVertex>(VertexStepMode::Vertex, &vertex),
            gpu::stream::<IVec2>(VertexStepMode::Instance, &chunk),
        ];
        let shader = gpu.shader(include_str!("../../assets/shaders/terrain.wgsl"));
        let pipeline = gpu.pipeline(&shader, Pass::Solid, &[Some(frame_layout), Some(&layout)], &streams);
        Self { pipeline, layout, terrains: BTreeMap::new(), indices: HashMap::new() }
    }

    pub(crate) fn install(&mut self, gpu: &Gpu, batch: Batch) {
        self.terrains.retain(|id, shown| batch.get(id).is_some_and(|(layout, _)| layout.same_meshes(&shown.layout)));
        for (id, (layout, meshes)) in batch {
            let shown = self.terrains.entry(id).or_insert_with(|| {
                let uniform = gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[GroundUniform::zeroed()]);
                let group = gpu.group(&self.layout, vec![uniform.as_entire_binding()]);
                ShownTerrain { layout, chunks: BTreeMap::new(), uniform, group }
            });
            shown.layout = layout;
            for ChunkMesh { key, rect, height_range: [low, high], vertices } in meshes {
                self.indices
                    .entry(rect.size())
                    .or_insert_with(|| gpu.buffer(BufferUsages::INDEX, &chunk_indices(rect.size())));
                let (first, last) = (layout.position(rect.min), layout.position(rect.max - 1));
                let bounds =
                    Bounds { min: dvec3(first.x, low.into(), first.y), max: dvec3(last.x, high.into(), last.y) };
                shown.chunks.insert(key, Chunk { vertices: gpu.buffer(BufferUsages::VERTEX, &vertices), rect, bounds });
            }
        }
    }

    /// Returns how many chunks it drew.
    pub(crate) fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        level: &Level,
        view: &View,
        frustum: &Frustum,
    ) -> usize {
        let mut drawn = 0;
        for (entity, pose, _) in level.placed_terrains().into_iter().filter(|_| view.filter().terrain) {
            let Some(shown) = self.terrains.get(&entity.id) else { continue };
            let mut seen: Vec<_> =
                shown.chunks.values().filter(|chunk| frustum.sees(chunk.bounds.placed(pose, DVec3::ONE))).collect();
            if seen.is_empty() {
                continue;
            }
            // Near first, so that hidden ground is not shaded.
            let eye = pose.to_local(view.camera.eye);
            seen.sort_by_cached_key(|chunk| chunk.bounds.centre().distance(eye) as u64);
            gpu.queue.write_buffer(&shown.uniform, 0, bytemuck::bytes_of(&uniform(entity, pose, &shown.layout, view)));
            let first_samples: Vec<_> = seen.iter().map(|chunk| chunk.rect.min).collect();
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(1, &shown.group, &[]);
            pass.set_vertex_buffer(1, gpu.buffer(BufferUsages::VERTEX, &first_samples).slice(..));
            for (instance, chunk) in (0..).zip(&seen) {
                let indices = &self.indices[&chunk.rect.size()];
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.set_vertex_buffer(0, chunk.vertices.slice(..));
                pass.draw_indexed(0..(indices.size() / 2) as u32, 0, instance..instance + 1);
            }
            drawn += seen.len();
        }
        drawn
    }
}

fn uniform(entity: &Entity, pose: Pose, layout: &Layout, view: &View) -> GroundUniform {
    let Some((material, lod_flag)) = entity.terrain_look() else { return Zeroable::zeroed() };
    let (settings, eye) = (&view.settings, pose.to_local(view.camera.eye));
    let nearest = layout.to_grid(layout.clamp(eye.xz())).round().as_ivec2();
    let beside = (eye.xz() - layout.position(nearest)).as_vec2();
    let [minor, major] =
        [settings.minor, settings.major].map(|spacing| (view.camera.eye.xz() / spacing).fract_gl().as_vec2());

    let in_land = view.land().is_some();
    let helpers = in_land && settings.show_helpers;
    let overlay =
        [settings.world, settings.vertices, settings.chunks, settings.lod].map(|on| on && helpers && settings.grid);
    // In the order of the shader's bits.
    let switches =
        overlay.into_iter().chain([lod_flag, in_land && settings.own.slope_view, in_land && settings.own.wireframe]);
    let cursor = view.cursor.filter(|cursor| helpers && cursor.terrain == entity.id);
    GroundUniform {
        world_from_local: Mat4::from_quat(pose.rotation.as_quat()),
        whole: [
            nearest.x,
            nearest.y,
            layout.chunk_quads,
            (0..).zip(switches).map(|(bit, on)| i32::from(on) << bit).sum(),
        ],
        eye: vec4(beside.x, eye.y as f32, beside.y, layout.spacing_m as f32),
        phase: vec4(minor.x, minor.y, major.x, major.y),
        sizes: vec4(settings.minor as f32, settings.major as f32, material.metallic, material.roughness),
        cursor: cursor.map_or(Vec4::ZERO, |cursor| {
            (cursor.at - eye.xz()).extend(settings.radius).extend(settings.strength).as_vec4()
        }),
        contours: glam::Vec3::from(settings.falloff.contours()).extend(0.0),
        cursor_colour: if cursor.is_some_and(|cursor| cursor.lowering) {
            vec4(0.4, 0.75, 1.0, 1.0)
        } else {
            vec4(1.0, 0.72, 0.2, 1.0)
        },
        palette: std::array::from_fn(|class| {
            glam::Vec3::from(entity.record().palette.colour(class as u8, material.base_colour.into())).extend(1.0)
        }),
    }
}
