//! The lines that an editor draws over the picture and a game does not: icons, outlines, joints and their limits.

mod joints;
mod lines;
mod shapes;

use crate::level::Role;
use crate::render::gpu::draw_list::{Draw, Geometry};
use crate::render::gpu::phase::Phase;
use crate::render::gpu::pipelines::{PipelineSpec, Pipelines, per_instance};
use crate::render::gpu::shaders::shader_file;
use crate::render::icons::Icon;
use crate::render::pass::{Frame, Pass, Setup};
use crate::render::view::{Markers, View};
use crate::scene::{Scene, SceneInstance, Tag};
use lines::{Ink, Line, Lines};
use shapes::SELECTED;

const LIGHT_ICON: Ink = [255, 226, 130, 255];
const OTHER_ICON: Ink = [200, 225, 255, 255];
/// A larger selection has no outlines, which would only be clutter. Its tint still marks it.
const MOST_OUTLINES: usize = 200;

pub(super) struct MarkerLines(Pipelines);

impl Pass for MarkerLines {
    fn new(setup: &Setup<'_>) -> Self {
        const LINE: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Unorm8x4, 2 => Float32];
        Self(setup.compiler.pipelines(PipelineSpec {
            buffers: vec![per_instance::<Line>(LINE)],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..PipelineSpec::new(shader_file!("lines"), Phase::Overlay)
        }))
    }

    fn prepare(&mut self, frame: &mut Frame<'_>) {
        let Frame { gpu, scene, view, .. } = *frame;
        let Some(markers) = view.options.markers else { return };
        let mut lines = Lines::new(view);
        for instance in marked_instances(scene, view, markers) {
            mark(&mut lines, scene, view, markers, instance);
        }
        if markers.joints.is_none() && view.options.filter.characters {
            let is_jointed =
                |id: &&uuid::Uuid| scene.instance(**id).is_some_and(|instance| instance.entity.joint.is_some());
            if let Some(bounds) = scene.bounds_of(view.selection.iter().filter(is_jointed).copied()) {
                shapes::box_edges(&mut lines, bounds.corners());
            }
        }
        for run in lines.list.chunks(gpu.items_per_buffer::<Line>()) {
            let buffers = vec![gpu.buffer("marker lines", wgpu::BufferUsages::VERTEX, run)];
            frame.draws.add(
                &mut self.0,
                &[],
                Draw { buffers, instances: 0..run.len() as u32, ..Draw::new(Geometry::Vertices(4)) },
            );
        }
    }
}

/// The shown instances that may have a marker, in the level's order.
fn marked_instances<'a>(scene: &'a Scene, view: &View, markers: Markers) -> Vec<&'a SceneInstance> {
    let mut marked: Vec<_> = scene.tagged(Tag::Meshless).collect();
    marked.extend(scene.level().terrains().keys().filter_map(|&id| scene.instance(id)));
    if markers.joints.is_some() {
        marked.extend(scene.tagged(Tag::Jointed));
    }
    if view.selection.len() <= MOST_OUTLINES {
        marked.extend(view.selection.iter().filter_map(|&id| scene.instance(id)));
    }
    marked.retain(|instance| view.options.filter.shows(instance.entity.role));
    marked.sort_by_cached_key(|instance| scene.level().rank_of(instance.entity.id));
    marked.dedup_by_key(|instance| instance.entity.id);
    marked
}

fn mark(lines: &mut Lines<'_>, scene: &Scene, view: &View, markers: Markers, instance: &SceneInstance) {
    let level = scene.level();
    let entity = &instance.entity;
    let selected = view.selection.contains(&entity.id);
    if let (Some(shown), Some(joint)) = (markers.joints, &entity.joint) {
        let shows_bone = if selected { shown.selected_bones } else { shown.other_bones };
        if shows_bone {
            joints::bone(lines, level, instance, joint, selected);
        }
        if shown.limits && selected {
            let rest = level.frame_of(entity).carry(joint.rest);
            joints::limits(lines, joint, rest, instance.pose, view.metres_per_point_at(rest.position) * 58.0);
        }
        return;
    }
    let is_outlined = selected && view.selection.len() <= MOST_OUTLINES;
    // The parts of a rig share one box around them all.
    let is_rig_part = entity.joint.is_some() && instance.body.is_some();
    if let Some(terrain) = level.terrains().get(&entity.id) {
        if markers.padding_edges {
            shapes::padding_edge(lines, instance, terrain);
        }
        if is_outlined && markers.terrain_outlines {
            shapes::terrain_edge(lines, instance.pose, terrain);
        }
    } else if is_outlined && !is_rig_part {
        shapes::outline(lines, instance, view.metres_per_point_at(instance.pose.position) * 110.0);
    }
    if instance.body.is_none() && entity.role != Role::Terrain {
        let ink = if entity.light.is_some() { LIGHT_ICON } else { OTHER_ICON };
        lines.icon(instance.pose.position, Icon::of(entity), if selected { SELECTED } else { ink });
    }
}
