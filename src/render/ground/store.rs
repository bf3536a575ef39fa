//! The terrains' chunks, pictures and uniforms on the GPU.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, Mat4, Vec3Swizzles, Vec4, vec4};
use uuid::Uuid;
use wgpu::{BindingResource, BufferUsages};

use super::aids::{AidsUniform, GroundImage};
use super::chunk::{Chunk, PaintTexture};
use super::decals::{DecalUniform, Decals, MAX_DECALS};
use super::draw::{GroundLayouts, GroundParts, TerrainDraw};
use super::materials::{self, Look, Tiling};
use super::pictures::{MaterialLayers, Pictures};
use super::shadow::TerrainShadow;
use super::shown::ShownTerrain;
use crate::grid::Layout;
use crate::meshing::chunk::chunk_indices;
use crate::meshing::lod::Node;
use crate::meshing::worker::Batch;
use crate::render::gpu::background::Background;
use crate::render::gpu::{Gpu, bytes_of};
use crate::render::view::View;
use crate::scene::Scene;
use crate::space::Pose;

/// The broad patterns repeat in this many samples, so that they are as sharp far from the first sample as near it.
const PATTERN_SAMPLES: i32 = 8192;

/// `Ground` in `lib/ground.wgsl` describes the fields. The first three are its `Placement`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroundUniform {
    world_from_local: Mat4,
    whole: [i32; 4],
    eye: Vec4,

    material: Vec4,
    extent: [IVec2; 2],
    aids: AidsUniform,
    tilings: [Tiling; 256],
    decals: [DecalUniform; MAX_DECALS],
}

/// What the GPU holds of one terrain.
struct GpuTerrain {
    layout: Layout,
    revision: u64,
    chunks: BTreeMap<Node, Chunk>,
    paints: BTreeMap<Node, PaintTexture>,
    shadow: TerrainShadow,
    image: Pictures,
    decal_pictures: Pictures,
    uniform: wgpu::Buffer,
    /// A [`Look`] for each class.
    looks: wgpu::Buffer,
    placement_group: wgpu::BindGroup,
}

impl GpuTerrain {
    fn new(gpu: &Gpu, layouts: &GroundLayouts, layout: Layout) -> Self {
        let uniform = gpu.buffer("ground", BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[GroundUniform::zeroed()]);
        Self {
            layout,
            revision: 0,
            chunks: BTreeMap::new(),
            paints: BTreeMap::new(),
            shadow: TerrainShadow::new(gpu, &layouts.shadow),
            looks: gpu.buffer("class looks", BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[Look::zeroed(); 256]),
            image: Pictures::single(gpu, "reference image"),
            decal_pictures: Pictures::array(gpu, "decal pictures"),
            placement_group: gpu.group("terrain placement", &layouts.placement, vec![uniform.as_entire_binding()]),
            uniform,
        }
    }

    /// `None` while it has no chunks.
    fn shown<'a>(&self, scene: &'a Scene, id: Uuid, pose: Pose, view: &View) -> Option<ShownTerrain<'a>> {
        let instance = scene.instance(id)?;
        let mut borders = self.chunks.values().filter_map(|chunk| chunk.lowest_on_border);
        Some(ShownTerrain {
            instance,
            pose,
            layout: self.layout,
            eye: pose.to_local(view.camera.eye),
            lowest_m: self.chunks.values().map(|chunk| chunk.bounds.min.y).reduce(f64::min)?,
            has_coast: instance
                .entity
                .extension()
                .water
                .is_some_and(|water| borders.any(|height| f64::from(height) < water.level)),
        })
    }

    /// Asks for the pictures that this frame needs, and writes the uniform for those that are there.
    fn update(
        &mut self,
        gpu: &Gpu,
        background: &Background,
        terrain: &ShownTerrain<'_>,
        decals: &Decals<'_>,
        layers: &MaterialLayers,
        view: &View,
    ) -> Option<GroundParts> {
        let (material, _) = terrain.instance.entity.terrain_look()?;
        let classes = terrain.instance.materials();
        let looks: Vec<_> = classes.iter().map(|class| Look::new(class, layers, material.roughness)).collect();
        gpu.queue.write_buffer(&self.looks, 0, bytemuck::cast_slice(&looks));
        self.decal_pictures.request(gpu, background, decals.pictures.clone());
        // A hidden image stays on the GPU, so that it is back at once.
        let image = GroundImage::of(terrain, view);
        if let Some(image) = &image {
            self.image.request(gpu, background, vec![image.picture.clone()]);
        }
        let image = image.filter(|image| self.image.layer_of(image.picture).is_some());

        let ShownTerrain { layout, eye, .. } = *terrain;
        let nearest = layout.to_grid(layout.clamp(eye.xz())).round().as_ivec2();
        let beside = (eye.xz() - layout.position(nearest)).as_vec2();
        let phase = (nearest & (PATTERN_SAMPLES - 1)).as_vec2();
        let uniform = GroundUniform {
            world_from_local: Mat4::from_quat(terrain.pose.rotation.as_quat()),
            whole: [nearest.x, nearest.y, layout.chunk_quads, layout.mesh_quads()],
            eye: vec4(beside.x, eye.y as f32, beside.y, layout.spacing_m as f32),

            material: vec4(material.metallic, gpu.has_anisotropy().into(), phase.x, phase.y),
            extent: [layout.cells.min, layout.cells.max],
            aids: AidsUniform::new(terrain, view, image),
            tilings: std::array::from_fn(|class| Tiling::new(&classes[class], layers, eye)),
            decals: decals.uniforms(terrain, &self.decal_pictures.sources),
        };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        Some(GroundParts {
            detail: view.options.ground_detail,

            decals: !decals.is_empty(),
            aids: view.options.aids.is_some() || uniform.aids.has_image(),
            extra_aids: uniform.aids.has_extra_aids(),
            image: uniform.aids.has_image(),
        })
    }

    fn ground_group(
        &self,
        gpu: &Gpu,
        layouts: &GroundLayouts,
        layers: &MaterialLayers,
        sampler: &wgpu::Sampler,
    ) -> wgpu::BindGroup {
        let [colours, surfaces] = &layers.views;
        let mut resources = vec![self.uniform.as_entire_binding(), self.looks.as_entire_binding()];
        resources.extend(
            [&self.image.views, &self.decal_pictures.views, colours, surfaces].map(BindingResource::TextureView),
        );
        resources.push(BindingResource::Sampler(sampler));
        gpu.group("ground", &layouts.ground, resources)
    }
}

pub(crate) struct GroundStore {
    gpu: Gpu,
    background: Background,
    pub layouts: GroundLayouts,
    /// A terrain shadow that shades nothing.
    pub no_shadow: wgpu::BindGroup,
    terrains: BTreeMap<Uuid, GpuTerrain>,
    layers: MaterialLayers,
    sampler: wgpu::Sampler,
    /// The indices that whole chunks share, by a chunk's size in samples.
    indices: HashMap<IVec2, wgpu::Buffer>,
    /// How many samples of terrain shadow the last [`Self::prepare`] uploaded.
    pub shadow_samples: usize,
}

impl GroundStore {
    pub(crate) fn new(gpu: &Gpu, background: &Background) -> Self {
        let layouts = GroundLayouts::new(gpu);
        Self {
            gpu: gpu.clone(),
            background: background.clone(),
            no_shadow: TerrainShadow::new(gpu, &layouts.shadow).group,
            layouts,
            terrains: BTreeMap::new(),
            layers: MaterialLayers::of_materials(gpu),
            sampler: gpu.anisotropic_sampler(),
            indices: HashMap::new(),
            shadow_samples: 0,
        }
    }

    pub(crate) fn install(&mut self, batch: Batch) {
        let Self { gpu, layouts, terrains, indices, .. } = self;
        terrains.retain(|id, terrain| batch.get(id).is_some_and(|update| update.layout.same_meshes(&terrain.layout)));
        for (id, update) in batch {
            let layout = update.layout;
            let terrain = terrains.entry(id).or_insert_with(|| GpuTerrain::new(gpu, layouts, layout));
            terrain.layout = layout;
            terrain.revision +=
                u64::from(!(update.meshes.is_empty() && update.paints.is_empty() && update.plants.is_empty()));
            terrain.shadow.install(gpu, &layouts.shadow, layout.spacing_m, &update.shades);
            terrain.chunks.retain(|node, _| update.nodes.contains(node));
            terrain.paints.retain(|node, _| update.nodes.contains(node));
            terrain.paints.extend(
                update.paints.iter().map(|(node, paint)| (*node, PaintTexture::new(gpu, &layouts.chunk, paint))),
            );
            for (node, batches) in update.plants {
                if let Some(chunk) = terrain.chunks.get_mut(&node) {
                    chunk.replant(gpu, batches);
                }
            }
            for mesh in update.meshes {
                let size = mesh.rect.size();
                indices
                    .entry(size)
                    .or_insert_with(|| gpu.buffer("shared ground indices", BufferUsages::INDEX, &chunk_indices(size)));
                terrain.chunks.insert(mesh.node(), Chunk::new(gpu, &layout, mesh));
            }
        }
    }

    /// The size of all chunks' buffers and textures.
    pub(crate) fn bytes(&self) -> usize {
        let of_terrain = |it: &GpuTerrain| {
            it.chunks.values().map(Chunk::bytes).chain(it.paints.values().map(PaintTexture::bytes)).sum::<usize>()
        };
        self.terrains.values().map(of_terrain).sum()
    }

    /// The size of the texture sets and the terrains' shadows.
    pub(crate) fn shared_bytes(&self) -> usize {
        let shadows = self.terrains.values().map(|terrain| terrain.shadow.bytes());
        self.layers.views.iter().map(bytes_of).chain(shadows).sum()
    }

    /// Brings shadows, pictures and uniforms up to date, and returns the terrains to draw, nearest to the eye first.
    ///
    /// `sun` is the way to the sun that casts shadows, if there is one.
    pub(crate) fn prepare<'a>(&'a mut self, scene: &'a Scene, view: &View, sun: Option<DVec3>) -> Vec<TerrainDraw<'a>> {
        let Self { gpu, background, layouts, terrains, layers, sampler, indices, shadow_samples, .. } = self;
        *shadow_samples = 0;
        if !view.options.filter.terrain {
            return Vec::new();
        }
        let sun = sun.filter(|_| view.options.ground_detail);
        let placed = scene.level().placed_terrains();
        let classes: Vec<_> =
            placed.iter().filter_map(|(entity, ..)| Some(scene.instance(entity.id)?.materials())).collect();
        layers.request(gpu, background, materials::sets_of(classes.iter().flat_map(|all| all.iter())));
        let mut stored: HashMap<_, _> = terrains.iter_mut().collect();
        let mut draws = Vec::new();
        for (entity, pose, _) in placed {
            let Some(terrain) = stored.remove(&entity.id) else { continue };
            let Some(shown) = terrain.shown(scene, entity.id, pose, view) else { continue };
            let decals = Decals::on(&shown, scene, view.camera.eye);
            let Some(parts) = terrain.update(gpu, background, &shown, &decals, layers, view) else { continue };
            *shadow_samples += terrain.shadow.update(gpu, &shown, sun);
            draws.push(TerrainDraw {
                shown,
                parts,
                revision: terrain.revision,
                ground_group: terrain.ground_group(gpu, layouts, layers, sampler),
                shadow_group: &terrain.shadow.group,
                placement_group: &terrain.placement_group,
                chunks: &terrain.chunks,
                paints: &terrain.paints,
                shared_indices: indices,
                decals,
            });
        }
        draws.sort_by_cached_key(|draw| {
            let eye = draw.shown.eye.xz();
            draw.shown.layout.clamp(eye).distance(eye) as u64
        });
        draws
    }
}
