//! The terrains' chunks on the GPU.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, IVec2, IVec3, Mat4, Vec3Swizzles, Vec4, vec4};
use uuid::Uuid;
use wgpu::{BindingResource, BufferUsages, VertexStepMode};

use crate::grid::Layout;
use crate::level::extension::Water;
use crate::level::{Entity, Level};
use crate::meshing::chunk::{ChunkVertex, CliffVertex, WaterVertex, chunk_indices};
use crate::meshing::lod::{Node, Update};
use crate::meshing::worker::Batch;
use crate::render::aids::{Aids, AidsUniform};
use crate::render::chunk::{Chunk, InstanceBatch};
use crate::render::decals::{DecalUniform, Decals, MAX_DECALS};
use crate::render::gpu::{self, Gpu, Pass};
use crate::render::paint::{Paint, PaintUniform};
use crate::render::terrain_shadow::TerrainShadow;
use crate::render::variants::{Features, Variants};
use crate::render::{FrameContext, View, atmosphere};
use crate::scene::Scene;
use crate::space::Pose;

/// The broad patterns repeat in this many, so that they are as sharp far from the first sample.
const PATTERN_SAMPLES: i32 = 8192;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroundUniform {
    world_from_local: Mat4,
    whole: [i32; 4],
    eye: Vec4,
    pattern: Vec4,
    material: Vec4,
    extent: [IVec2; 2],
    aids: AidsUniform,
    paint: PaintUniform,
    decals: [DecalUniform; MAX_DECALS],
}

/// A terrain that the view shows.
pub(crate) struct TerrainDraw<'a> {
    pub entity: &'a Entity,
    pub pose: Pose,
    pub layout: Layout,
    pub lowest_m: f64,
    /// Whether the water level reaches its border, and so goes on beyond it.
    pub has_coast: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ChunkInstance {
    first: IVec3,
    decals: [u32; 4],
}

/// What of the chunks one call draws.
#[derive(Clone, Copy)]
pub(crate) enum SubMesh {
    Plain,
    Cliffs,
    Water,
}

struct ShownTerrain {
    layout: Layout,
    chunks: BTreeMap<Node, Chunk>,
    relief: TerrainShadow,
    paint: Paint,
    aids: Aids,
    decals: Decals,
    uniform: wgpu::Buffer,
    /// The start of the same uniform, for scatter.
    draw_group: wgpu::BindGroup,
    /// For the frame that was last prepared.
    prepared: Option<(wgpu::BindGroup, Features)>,
}

pub(crate) struct TerrainRenderer {
    /// For each [`SubMesh`].
    pipelines: [Variants; 3],
    pub(crate) draw_layout: wgpu::BindGroupLayout,
    layout: wgpu::BindGroupLayout,
    relief_layout: wgpu::BindGroupLayout,
    chunk_layout: wgpu::BindGroupLayout,
    /// For props where there is no terrain.
    no_relief: TerrainShadow,
    terrains: BTreeMap<Uuid, ShownTerrain>,
    /// One for each size of chunk, in samples.
    indices: HashMap<IVec2, wgpu::Buffer>,
}

impl TerrainRenderer {
    pub(crate) fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout, relief_layout: &wgpu::BindGroupLayout) -> Self {
        use wgpu::vertex_attr_array as attributes;
        const PLAIN: &[wgpu::VertexAttribute] = &attributes![0 => Float32x3, 1 => Uint8x4];
        const CLIFF: &[wgpu::VertexAttribute] = &attributes![0 => Float32x4, 1 => Sint32x2, 2 => Uint8x4];
        const WATER: &[wgpu::VertexAttribute] = &attributes![0 => Float32x3, 1 => Float32x4, 2 => Uint8x4];
        const CHUNK: &[wgpu::VertexAttribute] = &attributes![8 => Sint32x3, 9 => Uint32x4];
        let chunk_layout = gpu.layout(&[gpu::sampled(wgpu::TextureSampleType::Uint)]);
        let layout = gpu.layout(&[gpu::UNIFORM, gpu::LAYERS, gpu::PICTURE, gpu::LAYERS]);
        let shared = gpu::wgsl!("light", "air", "sea", "relief", "paint", "finish", "aids", "decal", "site", "ground");
        let submesh = |files: &[&'static str], pass, vertices| {
            let streams = [vertices, gpu::stream::<ChunkInstance>(VertexStepMode::Instance, CHUNK)];
            Variants::new(
                &[shared, files].concat(),
                pass,
                &[frame_layout, &layout, relief_layout, &chunk_layout],
                &streams,
            )
        };
        Self {
            pipelines: [
                submesh(
                    gpu::wgsl!("plain", "terrain"),
                    Pass::Solid,
                    gpu::stream::<ChunkVertex>(VertexStepMode::Vertex, PLAIN),
                ),
                submesh(
                    gpu::wgsl!("cliff", "terrain"),
                    Pass::Solid,
                    gpu::stream::<CliffVertex>(VertexStepMode::Vertex, CLIFF),
                ),
                submesh(gpu::wgsl!("river"), Pass::Glaze, gpu::stream::<WaterVertex>(VertexStepMode::Vertex, WATER)),
            ],
            draw_layout: gpu.layout(&[gpu::UNIFORM]),
            no_relief: TerrainShadow::new(gpu, relief_layout),
            relief_layout: relief_layout.clone(),
            layout,
            chunk_layout,
            terrains: BTreeMap::new(),
            indices: HashMap::new(),
        }
    }

    pub(crate) fn install(&mut self, gpu: &Gpu, batch: Batch) {
        self.terrains.retain(|id, shown| batch.get(id).is_some_and(|update| update.layout.same_meshes(&shown.layout)));
        for (id, Update { layout, nodes, meshes, shades, .. }) in batch {
            let shown = self.terrains.entry(id).or_insert_with(|| {
                let uniform = gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[GroundUniform::zeroed()]);
                ShownTerrain {
                    layout,
                    chunks: BTreeMap::new(),
                    relief: TerrainShadow::new(gpu, &self.relief_layout),
                    paint: Paint::new(gpu, Vec::new()),
                    aids: Aids::new(gpu),
                    decals: Decals::new(gpu, Vec::new()),
                    draw_group: gpu.group(&self.draw_layout, vec![uniform.as_entire_binding()]),
                    uniform,
                    prepared: None,
                }
            });
            shown.layout = layout;
            shown.relief.install(gpu, &self.relief_layout, layout.spacing_m, &shades);
            shown.chunks.retain(|node, _| nodes.contains(node));
            for mesh in meshes {
                let size = mesh.rect.size();
                self.indices.entry(size).or_insert_with(|| gpu.buffer(BufferUsages::INDEX, &chunk_indices(size)));
                shown.chunks.insert(mesh.node(), Chunk::new(gpu, &self.chunk_layout, &layout, &mesh));
            }
        }
    }

    /// Of all chunks' buffers and textures.
    pub(crate) fn bytes(&self) -> usize {
        self.terrains.values().flat_map(|shown| shown.chunks.values()).map(Chunk::bytes).sum()
    }

    /// Nearest to the eye first.
    pub(crate) fn draws<'a>(&self, level: &'a Level, view: &View) -> Vec<TerrainDraw<'a>> {
        let placed = level.placed_terrains().into_iter().filter(|_| view.filter().terrain);
        let mut draws: Vec<_> = placed
            .filter_map(|(entity, pose, _)| {
                let shown = self.terrains.get(&entity.id)?;
                let lowest_m = shown.chunks.values().map(|chunk| chunk.bounds.min.y).reduce(f64::min)?;
                let is_under = |water: Water| {
                    shown.chunks.values().filter_map(|chunk| chunk.shore).any(|height| f64::from(height) < water.level)
                };
                Some(TerrainDraw {
                    entity,
                    pose,
                    layout: shown.layout,
                    lowest_m,
                    has_coast: entity.extension().water.is_some_and(is_under),
                })
            })
            .collect();
        draws.sort_by_cached_key(|draw| {
            let eye = draw.pose.to_local(view.camera.eye).xz();
            draw.layout.clamp(eye).distance(eye) as u64
        });
        draws
    }

    /// Brings shadows, pictures and uniforms up to date. Returns how many samples of shadow it uploaded.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        draws: &[TerrainDraw<'_>],
        scene: &Scene,
        view: &View,
        sun: Option<DQuat>,
    ) -> usize {
        let (detail, mut uploaded) = (view.settings.own.ground_detail, 0);
        let sun = sun.filter(|_| detail).map(|rotation| rotation * DVec3::Z);
        for draw in draws {
            let Some(shown) = self.terrains.get_mut(&draw.entity.id) else { continue };
            let instance = scene.instance(draw.entity.id);
            let Some((instance, (material, _))) = instance.zip(draw.entity.terrain_look()) else { continue };
            let (layout, eye) = (&draw.layout, draw.pose.to_local(view.camera.eye));
            uploaded += shown.relief.update(gpu, layout, draw.pose, view.camera.eye, sun, view.shows_scatter());

            let nearest = layout.to_grid(layout.clamp(eye.xz())).round().as_ivec2();
            let beside = (eye.xz() - layout.position(nearest)).as_vec2();
            let phase = (nearest & (PATTERN_SAMPLES - 1)).as_vec2();
            let uniform = GroundUniform {
                world_from_local: Mat4::from_quat(draw.pose.rotation.as_quat()),
                whole: [nearest.x, nearest.y, layout.chunk_quads, layout.mesh_quads()],
                eye: vec4(beside.x, eye.y as f32, beside.y, layout.spacing_m as f32),
                pattern: atmosphere::pattern_phase(eye).extend(0.0),
                material: vec4(material.metallic, material.roughness, phase.x, phase.y),
                extent: [layout.cells.min, layout.cells.max],
                aids: shown.aids.update(gpu, draw, instance, view),
                paint: shown.paint.update(gpu, instance, material.base_colour, eye),
                decals: shown.decals.update(gpu, draw, scene, view),
            };
            gpu.queue.write_buffer(&shown.uniform, 0, bytemuck::bytes_of(&uniform));
            let textures =
                [&shown.paint.layers, &shown.aids.reference, &shown.decals.pictures].map(BindingResource::TextureView);
            let resources = [shown.uniform.as_entire_binding()].into_iter().chain(textures).collect();
            let features = Features {
                detail,
                textures: detail && shown.paint.has_textures(),
                reference: uniform.aids.has_reference(),
                marks: uniform.aids.has_marks(),
                decals: !shown.decals.is_empty(),
                ..Features::default()
            };
            shown.prepared = Some((gpu.group(&self.layout, resources), features));
        }
        uploaded
    }

    /// The terrain shadow that falls on props.
    pub(crate) fn nearest_relief(&self, draws: &[TerrainDraw<'_>]) -> &wgpu::BindGroup {
        let nearest = draws.first().and_then(|draw| self.terrains.get(&draw.entity.id));
        &nearest.map_or(&self.no_relief, |shown| &shown.relief).group
    }

    /// A terrain's scatter. It binds that terrain's shadow and place.
    pub(crate) fn batches<'a>(
        &'a self,
        pass: &mut wgpu::RenderPass<'_>,
        id: Uuid,
    ) -> impl Iterator<Item = &'a InstanceBatch> + use<'a> {
        let shown = self.terrains.get(&id).inspect(|shown| {
            pass.set_bind_group(2, &shown.relief.group, &[]);
            pass.set_bind_group(3, &shown.draw_group, &[]);
        });
        shown.into_iter().flat_map(|shown| shown.chunks.values()).flat_map(|chunk| &chunk.batches)
    }

    /// Returns how many chunks it drew, and their triangles.
    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        scene: &FrameContext<'_>,
        submesh: SubMesh,
    ) -> [usize; 2] {
        let (Features { sea, casters, .. }, mut drawn, mut corners) = (scene.features, 0, 0);
        for &TerrainDraw { entity, pose, .. } in scene.draws {
            let Some(shown) = self.terrains.get(&entity.id) else { continue };
            let buffers = |chunk: &'_ Chunk| match submesh {
                SubMesh::Plain => vec![(
                    chunk.vertices.clone(),
                    chunk.indices.clone().or_else(|| self.indices.get(&chunk.rect.size()).cloned()),
                )],
                SubMesh::Cliffs => chunk.cliffs.iter().map(|vertices| (vertices.clone(), None)).collect(),
                SubMesh::Water => {
                    Vec::from_iter(chunk.water.clone().map(|[vertices, indices]| (vertices, Some(indices))))
                }
            };
            let in_view =
                shown.chunks.values().filter(|chunk| scene.frustum.sees(chunk.bounds.placed(pose, DVec3::ONE)));
            let mut seen: Vec<_> =
                in_view.flat_map(|chunk| buffers(chunk).into_iter().map(move |it| (chunk, it))).collect();
            let Some((group, features)) = shown.prepared.as_ref().filter(|_| !seen.is_empty()) else { continue };
            // Near first, so that hidden ground is not shaded.
            let eye = pose.to_local(scene.view.camera.eye);
            seen.sort_by_cached_key(|(chunk, _)| chunk.bounds.centre().distance(eye) as u64);
            let instance = |chunk: &Chunk| ChunkInstance {
                first: (chunk.rect.min << i32::from(chunk.level)).extend(chunk.level.into()),
                decals: shown.decals.mask(chunk.bounds),
            };
            let instances: Vec<_> = seen.iter().map(|(chunk, _)| instance(chunk)).collect();
            pass.set_pipeline(self.pipelines[submesh as usize].with(gpu, Features { sea, casters, ..*features }));
            pass.set_bind_group(1, group, &[]);
            pass.set_bind_group(2, &shown.relief.group, &[]);
            pass.set_vertex_buffer(1, gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
            for (instance, (chunk, (vertices, indices))) in (0..).zip(&seen) {
                pass.set_bind_group(3, &chunk.group, &[]);
                corners += indices
                    .as_ref()
                    .map_or(vertices.size() as usize / size_of::<CliffVertex>(), |it| it.size() as usize / 2);
                pass.set_vertex_buffer(0, vertices.slice(..));
                match indices {
                    None => pass
                        .draw(0..(vertices.size() as usize / size_of::<CliffVertex>()) as u32, instance..instance + 1),
                    Some(indices) if indices.size() > 0 => {
                        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                        pass.draw_indexed(0..(indices.size() / 2) as u32, 0, instance..instance + 1);
                    }
                    Some(_) => {}
                }
            }
            drawn += seen.len();
        }
        [drawn, corners / 3]
    }
}
