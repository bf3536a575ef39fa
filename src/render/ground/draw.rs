//! What the passes need to draw a terrain's chunks.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, IVec3};

use super::chunk::{Chunk, PaintTexture};
use super::decals::Decals;
use super::shadow;
use super::shown::ShownTerrain;
use crate::meshing::lod::Node;
use crate::render::frustum::Frustum;
use crate::render::gpu::draw_list::{Draw, Geometry};
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, per_instance};
use crate::render::gpu::shaders::ShaderFile;
use crate::render::gpu::{Gpu, bindings};

/// `Chunk` in `lib/ground.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ChunkInstance {
    first: IVec3,
    decals: [u32; 4],
}

/// The layouts of a terrain's bind groups.
#[derive(Clone)]
pub(crate) struct GroundLayouts {
    pub ground: wgpu::BindGroupLayout,
    pub(super) chunk: wgpu::BindGroupLayout,
    pub shadow: wgpu::BindGroupLayout,
    pub placement: wgpu::BindGroupLayout,
}

impl GroundLayouts {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            ground: gpu.layout(
                "ground",
                &[
                    bindings::UNIFORM,
                    bindings::UNIFORM,
                    bindings::PICTURE,
                    bindings::LAYERS,
                    bindings::LAYERS,
                    bindings::LAYERS,
                    bindings::FILTERING,
                ],
            ),
            chunk: gpu.layout("chunk paint", &[bindings::sampled(wgpu::TextureSampleType::Uint); 2]),
            shadow: shadow::layout(gpu),
            placement: gpu.layout("terrain placement", &[bindings::UNIFORM]),
        }
    }

    /// A pipeline for the draws of [`TerrainDraw::chunk_draws`].
    pub(crate) fn chunk_spec(
        &self,
        shader: ShaderFile,
        phase: Phase,
        vertices: wgpu::VertexBufferLayout<'static>,
    ) -> PipelineSpec {
        const CHUNK: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![8 => Sint32x3, 9 => Uint32x4];
        PipelineSpec {
            layouts: vec![self.ground.clone(), self.shadow.clone(), self.chunk.clone()],
            buffers: vec![vertices, per_instance::<ChunkInstance>(CHUNK)],
            ..PipelineSpec::new(shader, phase)
        }
    }
}

/// Which optional parts of the ground's shaders a terrain needs in this frame.
#[derive(Clone, Copy)]
pub(crate) struct GroundParts {
    pub detail: bool,

    pub decals: bool,
    /// Any editing aid, or an image.
    pub aids: bool,
    pub extra_aids: bool,
    pub image: bool,
}

/// A terrain that is ready to be drawn in this frame.
pub(crate) struct TerrainDraw<'a> {
    pub shown: ShownTerrain<'a>,
    pub parts: GroundParts,
    /// It changes whenever any of its chunks does.
    pub revision: u64,
    pub shadow_group: &'a wgpu::BindGroup,
    /// Binds the terrain's `Placement` alone, for things that stand on it.
    pub placement_group: &'a wgpu::BindGroup,
    pub chunks: &'a BTreeMap<Node, Chunk>,
    pub paints: &'a BTreeMap<Node, PaintTexture>,
    pub ground_group: wgpu::BindGroup,
    pub(super) shared_indices: &'a HashMap<IVec2, wgpu::Buffer>,
    pub(super) decals: Decals<'a>,
}

impl TerrainDraw<'_> {
    /// The triangles over a chunk's `vertices`.
    pub(crate) fn ground_geometry(&self, chunk: &Chunk) -> Geometry {
        let indices = chunk.indices.as_ref().unwrap_or_else(|| &self.shared_indices[&chunk.rect.size()]);
        Geometry::Indexed(indices.clone(), wgpu::IndexFormat::Uint16)
    }

    /// A buffer with the shader's `Chunk` for each of these.
    pub(crate) fn chunk_instances<'c>(&self, gpu: &Gpu, chunks: impl Iterator<Item = &'c Chunk>) -> wgpu::Buffer {
        let instance = |chunk: &Chunk| ChunkInstance {
            first: (chunk.rect.min << i32::from(chunk.level)).extend(chunk.level.into()),
            decals: self.decals.mask(chunk.bounds),
        };
        gpu.buffer("chunk instances", wgpu::BufferUsages::VERTEX, &Vec::from_iter(chunks.map(instance)))
    }

    /// A draw for each mesh that `meshes_of` gives for the chunks in view. A mesh is its vertices and its triangles.
    ///
    /// The nearest come first, so that hidden ground is not shaded.
    pub(crate) fn chunk_draws(
        &self,
        gpu: &Gpu,
        frustum: &Frustum,
        meshes_of: impl Fn(&Chunk) -> Vec<(wgpu::Buffer, Geometry)>,
    ) -> Vec<Draw> {
        let in_view =
            self.chunks.iter().filter(|(_, chunk)| frustum.sees(chunk.bounds.placed(self.shown.pose, DVec3::ONE)));
        let mut meshes: Vec<_> = in_view
            .flat_map(|(node, chunk)| meshes_of(chunk).into_iter().map(move |mesh| (chunk, (node, mesh))))
            .collect();
        if meshes.is_empty() {
            return Vec::new();
        }
        meshes.sort_by_cached_key(|(chunk, _)| chunk.bounds.centre().distance(self.shown.eye) as u64);
        let instances = self.chunk_instances(gpu, meshes.iter().map(|(chunk, _)| *chunk));
        let draws = (0..).zip(meshes).map(|(index, (_, (node, (vertices, geometry))))| Draw {
            groups: vec![self.ground_group.clone(), self.shadow_group.clone(), self.paints[node].group.clone()],
            buffers: vec![vertices, instances.clone()],
            instances: index..index + 1,
            ..Draw::new(geometry)
        });
        draws.collect()
    }
}
