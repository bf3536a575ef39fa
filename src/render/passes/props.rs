//! Meshes on the GPU. Entities with one model share its buffers and one draw call for each part.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Vec4, vec4};
use wgpu::{BindingResource, BufferUsages, VertexStepMode};

use crate::assets::model::{Model, Part, Texture, Vertex};
use crate::level::components::Material;
use crate::render::frame::Frustum;
use crate::render::gpu::{self, Gpu, Pass};
use crate::render::shadows::{Shadows, TILE_TEXELS};
use crate::render::variants::{Features, Variants};
use crate::render::{View, mips};
use crate::scene::{Body, Scene, SceneInstance};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    rows: [Vec4; 3],
    colour: Vec4,
    emissive: Vec4,
    switches: [u32; 4],
}

impl Instance {
    fn at(matrix: DAffine3) -> Self {
        Self { rows: [0, 1, 2].map(|row| DMat4::from(matrix).row(row).as_vec4()), ..Zeroable::zeroed() }
    }

    fn of(instance: &SceneInstance, body: &Body, view: &View) -> Option<Self> {
        let solid = instance.entity.solid.as_ref()?;
        let selected = view.selection.contains(&instance.entity.id);
        // In the order of the shader's bits.
        let switches =
            [solid.receives_shadows, solid.own_material, selected, body.stand_in, solid.texture_set.is_some()];
        let offset = instance.pose.position - view.camera.eye;
        let material = solid.material_for(&body.model);
        Some(Self {
            colour: material.base_colour.extend(material.metallic),
            emissive: material.emissive.extend(material.roughness),
            switches: [(0..).zip(switches).map(|(bit, on)| u32::from(on) << bit).sum(), 0, 0, 0],
            ..Self::at(DAffine3::from_scale_rotation_translation(body.scale, instance.pose.rotation, offset))
        })
    }
}

struct GpuPart {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    material: wgpu::BindGroup,
}

/// GPU copies by the address of their source. The weak pointer keeps the address from being reused.
type Uploaded<Source, Copy> = HashMap<usize, (Weak<Source>, Copy)>;

pub(crate) const CORNER: &[wgpu::VertexAttribute] =
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x3];

pub(crate) struct Props {
    pipelines: Variants,
    shadow_pipeline: wgpu::RenderPipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    white: Arc<Texture>,
    models: Uploaded<Model, Vec<GpuPart>>,
    textures: Uploaded<Texture, wgpu::TextureView>,
}

impl Props {
    pub(crate) fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout, relief_layout: &wgpu::BindGroupLayout) -> Self {
        let layout = gpu.layout(&[gpu::UNIFORM, gpu::PICTURE, gpu::FILTERING]);
        const INSTANCE: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32];
        let streams = [
            gpu::stream::<Vertex>(VertexStepMode::Vertex, CORNER),
            gpu::stream::<Instance>(VertexStepMode::Instance, INSTANCE),
        ];
        let files = gpu::wgsl!("light", "air", "sea", "relief", "part", "props");
        Self {
            shadow_pipeline: gpu.pipeline(&gpu.shader(files), Pass::Shadow, &[None, Some(&layout)], &streams, &[]),
            pipelines: Variants::new(files, Pass::Solid, &[frame_layout, &layout, relief_layout], &streams),
            sampler: gpu.tiling_sampler(),
            layout,
            white: Arc::new(Texture { size: [1, 1], pixels: vec![[255; 4]] }),
            models: HashMap::new(),
            textures: HashMap::new(),
        }
    }

    /// Returns how many draw calls it made.
    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        scene: &Scene,
        view: &View,
        frustum: &Frustum,
        features: Features,
    ) -> usize {
        self.models.retain(|_, (source, _)| source.strong_count() > 0);
        self.textures.retain(|_, (source, _)| source.strong_count() > 0);
        // In the order that they first occur, so that overlapping faces always come out the same.
        let (mut groups, mut places) = (Vec::<(&Arc<Model>, Vec<Instance>)>::new(), HashMap::new());
        for instance in scene.shown(view.filter()) {
            let Some(body) = instance.body.as_ref().filter(|body| frustum.sees(body.bounds)) else { continue };
            let place = *places.entry(Arc::as_ptr(&body.model)).or_insert_with(|| {
                groups.push((&body.model, Vec::new()));
                groups.len() - 1
            });
            groups[place].1.extend(Instance::of(instance, body, view));
        }
        if groups.is_empty() {
            return 0;
        }
        let instances: Vec<_> = groups.iter().flat_map(|(_, instances)| instances).copied().collect();
        pass.set_pipeline(self.pipelines.with(gpu, features));
        pass.set_vertex_buffer(1, gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
        let mut end = 0;
        let draw = |(model, instances): (&Arc<Model>, Vec<Instance>)| {
            end += instances.len() as u32;
            self.draw_model(gpu, pass, model, end - instances.len() as u32..end)
        };
        groups.into_iter().map(draw).sum()
    }

    pub(crate) fn draw_shadows(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        atlas: &wgpu::TextureView,
        shadows: &Shadows<'_>,
    ) {
        if shadows.casters.is_empty() {
            return;
        }
        let bodies = || {
            (0_u32..)
                .zip(&shadows.casters)
                .flat_map(|(tile, caster)| caster.bodies.iter().map(move |body| (tile, body)))
        };
        let instances: Vec<_> = bodies().map(|(_, (_, matrix))| Instance::at(*matrix)).collect();
        let depth_stencil_attachment = gpu::cleared_depth(atlas, wgpu::StoreOp::Store);
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
        pass.set_pipeline(&self.shadow_pipeline);
        pass.set_vertex_buffer(1, gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
        for (instance, (tile, (body, _))) in (0..).zip(bodies()) {
            let side = TILE_TEXELS as f32;
            pass.set_viewport((tile % 4) as f32 * side, (tile / 4) as f32 * side, side, side, 0.0, 1.0);
            self.draw_model(gpu, &mut pass, &body.model, instance..instance + 1);
        }
    }

    /// Returns how many draw calls it made.
    pub(crate) fn draw_model(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        model: &Arc<Model>,
        instances: Range<u32>,
    ) -> usize {
        let address = Arc::as_ptr(model).addr();
        if !self.models.contains_key(&address) {
            let parts = model.parts.iter().flat_map(|part| self.upload(gpu, part, model.factors.material)).collect();
            self.models.insert(address, (Arc::downgrade(model), parts));
        }
        let (_, parts) = &self.models[&address];
        for part in parts {
            pass.set_bind_group(1, &part.material, &[]);
            pass.set_vertex_buffer(0, part.vertices.slice(..));
            pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..(part.indices.size() / 4) as u32, 0, instances.clone());
        }
        parts.len()
    }

    /// A part that is too large for one buffer goes up in pieces. `first` is the model's first material.
    fn upload(&mut self, gpu: &Gpu, part: &Part, first: Material) -> Vec<GpuPart> {
        let Material { base_colour, metallic, roughness, emissive } = part.material.unwrap_or(Material::NEUTRAL);
        let factors = [
            base_colour.extend(part.alpha_cutoff),
            emissive.extend(0.0),
            vec4(metallic, roughness, first.metallic, first.roughness),
            first.base_colour.extend(0.0),
        ];
        let (uniform, texture) =
            (gpu.buffer(BufferUsages::UNIFORM, &factors), part.texture.as_ref().unwrap_or(&self.white));
        let (_, texture) = self
            .textures
            .entry(Arc::as_ptr(texture).addr())
            .or_insert_with(|| (Arc::downgrade(texture), mips::upload_picture(gpu, texture)));
        let resources = vec![
            uniform.as_entire_binding(),
            BindingResource::TextureView(texture),
            BindingResource::Sampler(&self.sampler),
        ];
        let material = gpu.group(&self.layout, resources);
        let piece = |vertices: &[Vertex], indices: &[u32]| GpuPart {
            vertices: gpu.buffer(BufferUsages::VERTEX, vertices),
            indices: gpu.buffer(BufferUsages::INDEX, indices),
            material: material.clone(),
        };
        let most_vertices = gpu.triangle_corners_per_buffer::<Vertex>();
        if part.vertices.len() <= most_vertices {
            let runs = part.indices.chunks(gpu.triangle_corners_per_buffer::<u32>());
            return runs.map(|indices| piece(&part.vertices, indices)).collect();
        }
        let compacted = part.indices.chunks(most_vertices).map(|indices| compact(&part.vertices, indices));
        compacted.map(|(vertices, indices)| piece(&vertices, &indices)).collect()
    }
}

/// The same triangles, with only the vertices that they use.
fn compact(vertices: &[Vertex], indices: &[u32]) -> (Vec<Vertex>, Vec<u32>) {
    let (mut used, mut places) = (Vec::new(), vec![None; vertices.len()]);
    let place_of = |&index: &u32| {
        *places[index as usize].get_or_insert_with(|| {
            used.push(vertices[index as usize]);
            used.len() as u32 - 1
        })
    };
    let indices = indices.iter().map(place_of).collect();
    (used, indices)
}
