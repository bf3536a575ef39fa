//! The terrains' chunks on the GPU.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, IVec2, Mat4, Vec3Swizzles, Vec4, dvec3, vec4};
use uuid::Uuid;
use wgpu::{BindingResource, BufferUsages, VertexStepMode};

use super::aids::{Aids, AidsUniform};
use super::frame::Frustum;
use super::gpu::{self, Gpu};
use super::paint::{Paint, PaintUniform};
use super::relief::Relief;
use super::variants::{Features, Variants};
use super::{View, atmosphere};
use crate::editor::mesher::Batch;
use crate::editor::stage::Stage;
use crate::level::{Bounds, Entity, Level, Pose};
use crate::terrain::{ChunkKey, ChunkMesh, ChunkVertex, Layout, SampleRect, chunk_indices};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroundUniform {
    world_from_local: Mat4,
    whole: [i32; 4],
    eye: Vec4,
    pattern: Vec4,
    material: Vec4,
    aids: AidsUniform,
    paint: PaintUniform,
}

/// A terrain that the view shows.
pub(super) struct Site<'a> {
    pub entity: &'a Entity,
    pub pose: Pose,
    pub layout: Layout,
    pub lowest_m: f64,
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
    /// One texel for each cell.
    blends: wgpu::TextureView,
    relief: Relief,
    paint: Paint,
    aids: Aids,
    uniform: wgpu::Buffer,
    /// For the frame that was last prepared.
    prepared: Option<(wgpu::BindGroup, Features)>,
}

pub(crate) struct Ground {
    pipelines: Variants,
    layout: wgpu::BindGroupLayout,
    relief_layout: wgpu::BindGroupLayout,
    /// For props where there is no terrain.
    no_relief: Relief,
    terrains: BTreeMap<Uuid, ShownTerrain>,
    /// One for each size of chunk, in samples.
    indices: HashMap<IVec2, wgpu::Buffer>,
}

impl Ground {
    pub(super) fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout, relief_layout: &wgpu::BindGroupLayout) -> Self {
        const VERTEX: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint8x4];
        const CHUNK: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![2 => Sint32x2];
        let layout =
            gpu.layout(&[gpu::UNIFORM, gpu::sampled(wgpu::TextureSampleType::Uint), gpu::LAYERS, gpu::PICTURE]);
        let streams = [
            gpu::stream::<ChunkVertex>(VertexStepMode::Vertex, VERTEX),
            gpu::stream::<IVec2>(VertexStepMode::Instance, CHUNK),
        ];
        let shader = gpu.shader(gpu::wgsl!("light", "air", "sea", "relief", "paint", "finish", "aids", "terrain"));
        Self {
            pipelines: Variants::new(shader, &[frame_layout, &layout, relief_layout], &streams),
            no_relief: Relief::new(gpu, relief_layout, IVec2::splat(2), 1.0),
            relief_layout: relief_layout.clone(),
            layout,
            terrains: BTreeMap::new(),
            indices: HashMap::new(),
        }
    }

    pub(super) fn install(&mut self, gpu: &Gpu, batch: Batch) {
        self.terrains.retain(|id, shown| batch.get(id).is_some_and(|(layout, _)| layout.same_meshes(&shown.layout)));
        for (id, (layout, meshes)) in batch {
            let shown = self.terrains.entry(id).or_insert_with(|| ShownTerrain {
                layout,
                chunks: BTreeMap::new(),
                blends: gpu.texture(layout.quads.as_uvec2(), wgpu::TextureFormat::Rgba32Uint, 1, gpu::WRITTEN),
                relief: Relief::new(gpu, &self.relief_layout, layout.samples(), layout.spacing_m),
                paint: Paint::new(gpu, Vec::new()),
                aids: Aids::new(gpu),
                uniform: gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[GroundUniform::zeroed()]),
                prepared: None,
            });
            shown.layout = layout;
            for mesh in meshes {
                shown.relief.write(&mesh);
                let ChunkMesh { key, rect, height_range: [low, high], vertices, blends } = mesh;
                gpu.write_texels(&shown.blends, SampleRect { max: rect.max - 1, ..rect }, &blends, rect.size().x - 1);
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

    /// Nearest to the eye first.
    pub(super) fn sites<'a>(&self, level: &'a Level, view: &View) -> Vec<Site<'a>> {
        let placed = level.placed_terrains().into_iter().filter(|_| view.filter().terrain);
        let mut sites: Vec<_> = placed
            .filter_map(|(entity, pose, _)| {
                let shown = self.terrains.get(&entity.id)?;
                let lowest_m = shown.chunks.values().map(|chunk| chunk.bounds.min.y).reduce(f64::min)?;
                Some(Site { entity, pose, layout: shown.layout, lowest_m })
            })
            .collect();
        sites.sort_by_cached_key(|site| {
            let eye = site.pose.to_local(view.camera.eye).xz();
            site.layout.clamp(eye).distance(eye) as u64
        });
        sites
    }

    /// Brings shadows, pictures and uniforms up to date. Returns how many samples of shadow it uploaded.
    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        sites: &[Site<'_>],
        stage: &Stage,
        view: &View,
        sun: Option<DQuat>,
    ) -> usize {
        let (detail, mut uploaded) = (view.settings.own.ground_detail, 0);
        let sun = sun.filter(|_| detail).map(|rotation| rotation * DVec3::Z);
        for site in sites {
            let Some(shown) = self.terrains.get_mut(&site.entity.id) else { continue };
            let actor = stage.actors.iter().find(|actor| actor.entity.id == site.entity.id);
            let Some((actor, (material, _))) = actor.zip(site.entity.terrain_look()) else { continue };
            let (layout, eye) = (&site.layout, site.pose.to_local(view.camera.eye));
            uploaded += shown.relief.update(gpu, layout, site.pose, view.camera.eye, sun);

            let nearest = layout.to_grid(layout.clamp(eye.xz())).round().as_ivec2();
            let beside = (eye.xz() - layout.position(nearest)).as_vec2();
            let uniform = GroundUniform {
                world_from_local: Mat4::from_quat(site.pose.rotation.as_quat()),
                whole: [nearest.x, nearest.y, layout.chunk_quads, 0],
                eye: vec4(beside.x, eye.y as f32, beside.y, layout.spacing_m as f32),
                pattern: atmosphere::pattern_phase(eye).extend(0.0),
                material: vec4(material.metallic, material.roughness, layout.quads.x as f32, layout.quads.y as f32),
                aids: shown.aids.update(gpu, site, actor, view),
                paint: shown.paint.update(gpu, actor, material.base_colour, eye),
            };
            gpu.queue.write_buffer(&shown.uniform, 0, bytemuck::bytes_of(&uniform));
            let textures =
                [&shown.blends, &shown.paint.layers, &shown.aids.reference].map(BindingResource::TextureView);
            let resources = [shown.uniform.as_entire_binding()].into_iter().chain(textures).collect();
            let features = Features {
                detail,
                textures: detail && shown.paint.has_textures(),
                reference: uniform.aids.has_reference(),
                marks: uniform.aids.has_marks(),
                ..Features::default()
            };
            shown.prepared = Some((gpu.group(&self.layout, resources), features));
        }
        uploaded
    }

    /// The terrain shadow that falls on props.
    pub(super) fn nearest_relief(&self, sites: &[Site<'_>]) -> &wgpu::BindGroup {
        let nearest = sites.first().and_then(|site| self.terrains.get(&site.entity.id));
        &nearest.map_or(&self.no_relief, |shown| &shown.relief).group
    }

    /// Returns how many chunks it drew.
    pub(super) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        sites: &[Site<'_>],
        view: &View,
        frustum: &Frustum,
        Features { sea, casters, .. }: Features,
    ) -> usize {
        let mut drawn = 0;
        for &Site { entity, pose, .. } in sites {
            let Some(shown) = self.terrains.get(&entity.id) else { continue };
            let mut seen: Vec<_> =
                shown.chunks.values().filter(|chunk| frustum.sees(chunk.bounds.placed(pose, DVec3::ONE))).collect();
            let Some((group, features)) = shown.prepared.as_ref().filter(|_| !seen.is_empty()) else { continue };
            // Near first, so that hidden ground is not shaded.
            let eye = pose.to_local(view.camera.eye);
            seen.sort_by_cached_key(|chunk| chunk.bounds.centre().distance(eye) as u64);
            let first_samples: Vec<_> = seen.iter().map(|chunk| chunk.rect.min).collect();
            pass.set_pipeline(self.pipelines.with(gpu, Features { sea, casters, ..*features }));
            pass.set_bind_group(1, group, &[]);
            pass.set_bind_group(2, &shown.relief.group, &[]);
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
