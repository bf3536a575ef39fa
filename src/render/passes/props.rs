//! The entities' meshes. Entities with one model share one draw call for each of its parts.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Vec4};

use crate::assets::detail::FULL_DETAIL_PX;
use crate::assets::model::Model;
use crate::render::gpu::draw_list::Draw;
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_instance};
use crate::render::gpu::shaders::shader_file;
use crate::render::models::{self, ModelStore};
use crate::render::pass::{Frame, Pass, Setup};
use crate::render::view::View;
use crate::scene::{Body, SceneInstance};

/// `Instance` in `props.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    rows: [Vec4; 3],
    colour: Vec4,
    emissive: Vec4,
    switches: [u32; 4],
}

impl Instance {
    fn of(instance: &SceneInstance, body: &Body, view: &View) -> Option<Self> {
        let solid = instance.solid()?;
        let selected = instance.feature.is_none() && view.selection.contains(&instance.entity.id);
        // In the order of the shader's bits.
        let switches = [
            solid.receives_shadows,
            solid.own_material,
            selected,
            body.stand_in,
            solid.texture_set.is_some(),
            instance.entity.block().is_some(),
        ];
        let offset = instance.pose.position - view.camera.eye;
        let matrix = DMat4::from_scale_rotation_translation(body.scale, instance.pose.rotation, offset);
        let material = solid.material_for(&body.model);
        Some(Self {
            rows: [0, 1, 2].map(|row| matrix.row(row).as_vec4()),
            colour: material.base_colour.extend(material.metallic),
            emissive: material.emissive.extend(material.roughness),
            switches: [(0..).zip(switches).map(|(bit, on)| u32::from(on) << bit).sum(), 0, 0, 0],
        })
    }
}

/// Some instances by the model that they are drawn with. The models keep the level's order, so that overlapping faces
/// always come out the same.
fn by_model<'a>(
    instances: impl Iterator<Item = &'a SceneInstance>,
    view: &View,
    models: &mut ModelStore,
) -> Vec<(Arc<Model>, Vec<Instance>)> {
    let full_detail = view.options.lod_error_px.map_or(0.0, |_| FULL_DETAIL_PX / view.pixels_per_radian());
    let mut groups = Vec::new();
    let mut index_by_model = HashMap::new();
    for instance in instances.filter(|instance| view.options.filter.shows(instance.entity.role)) {
        let Some(body) = &instance.body else { continue };
        let extent_m = body.model.extent() * body.scale.abs().max_element();
        let level = (full_detail * view.detail_distance_to(body.bounds) / extent_m).log2().ceil() as usize;
        let model = models.at_level(&body.model, level);
        let index = *index_by_model.entry(Arc::as_ptr(&model)).or_insert_with(|| {
            groups.push((model, Vec::new()));
            groups.len() - 1
        });
        groups[index].1.extend(Instance::of(instance, body, view));
    }
    groups
}

pub(super) struct Props {
    opaque: Pipelines,
    cut_out: Pipelines,
    casters: Pipelines,
}

impl Props {
    /// `layer` is that of a shadow map, if they are its casters.
    fn add(&mut self, frame: &mut Frame<'_>, groups: &[(Arc<Model>, Vec<Instance>)], layer: Option<usize>) {
        if groups.is_empty() {
            return;
        }
        let light_defs = [frame.sea_def(), frame.casters_def()];
        let all: Vec<_> = groups.iter().flat_map(|(_, instances)| instances).copied().collect();
        let buffer = frame.gpu.buffer("prop instances", wgpu::BufferUsages::VERTEX, &all);
        let mut start = 0;
        for (model, instances) in groups {
            let end = start + instances.len() as u32;
            for part in frame.models.parts(model) {
                let draw = part.draw(&[frame.terrain_shadow], &buffer, start..end);
                let defs = part.material.defs();
                if let Some(layer) = layer {
                    frame.draws.add(&mut self.casters, &[part.material.cut_out_def()], Draw { layer, ..draw });
                } else {
                    let pipelines = if part.material.is_cut_out { &mut self.cut_out } else { &mut self.opaque };
                    frame.draws.add(pipelines, &[&light_defs[..], &defs].concat(), draw);
                    frame.counts.prop_draws += 1;
                }
            }
            start = end;
        }
    }
}

impl Pass for Props {
    fn new(setup: &Setup<'_>) -> Self {
        const INSTANCE: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32];
        let opaque = PipelineSpec {
            layouts: vec![setup.models.materials.layout.clone(), setup.ground.shadow.clone()],
            buffers: vec![models::vertex_layout(), per_instance::<Instance>(INSTANCE)],
            ..PipelineSpec::new(shader_file!("props"), Phase::Opaque)
        };
        let [casters, cut_out, opaque] =
            [opaque.casting(), PipelineSpec { has_coverage: true, ..opaque.clone() }, opaque]
                .map(|spec| setup.compiler.pipelines(spec));
        Self { opaque, cut_out, casters }
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let groups = by_model(frame.scene.meeting(|bounds| frame.frustum.sees(bounds)), frame.view, frame.models);
        frame.draws.has_surface_marks |= !groups.is_empty() && !frame.view.selection.is_empty();
        self.add(frame, &groups, None);
        for (layer, view) in frame.shadows.views.iter().enumerate() {
            // What is smaller than a texel would only flicker.
            let within =
                frame.scene.meeting(|bounds| bounds.half().length() > 0.5 * view.texel_m && view.frustum.sees(bounds));
            let casters = within.filter(|instance| instance.solid().is_some_and(|solid| solid.casts_shadows));
            let groups = by_model(casters, frame.view, frame.models);
            self.add(frame, &groups, Some(layer));
        }
    }
}
