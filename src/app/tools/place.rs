//! The tool that adds something where the next click is.

use egui::CursorIcon;
use glam::{DVec3, Vec3Swizzles};

use super::Tool;
use super::overlay::Overlay;
use super::pointer::{Pointer, snapped_on_ground};
use super::{Drag, Hints};
use crate::app::actions::{Action, Addition};
use crate::app::context::EditorContext;
use crate::assets::builtin::BuiltinModel;
use crate::editor::settings::Workspace;
use crate::level::placement::Placer;
use crate::scene::Filter;
use crate::scene::Tag;
use crate::space::{Pose, Ray};
use crate::terrain::Terrain;

pub(super) struct PlaceTool(pub Addition);

impl Tool for PlaceTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        if !pointer.modifiers.shift {
            context.put_down_tool();
        }
        add_at(context, self.0, pointer);
        None
    }

    fn hints(&self, context: &EditorContext, _: &Overlay<'_>) -> Hints {
        let model = if let Addition::Model(id) = self.0 { context.editor.assets.asset(id) } else { None };
        let name = model.as_ref().map_or(self.0.label().trim_end_matches('…'), |asset| &asset.name);
        Hints::until_escape(&format!("Click to place: {name}. Shift + click places several; Escape stops"))
    }

    fn paint(&self, _: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
    }
}

/// Where something would stand: on a terrain or the top of a prop, shown or not, or else on the plane at height 0.
pub(crate) fn standing_place(context: &EditorContext, pointer: &Pointer) -> DVec3 {
    let ray = pointer.ray();
    let pivot = context.camera.pivot();
    // Character looks nearly level, at a figure, so the ground that counts is the ground beside that.
    let beside = context.settings.mode == Workspace::Character && context.scene().tagged(Tag::Jointed).next().is_some();
    let ray = if beside {
        Ray { from: pivot + context.camera.rotation() * DVec3::X * 1.2 + DVec3::Y * 50.0, direction: DVec3::NEG_Y }
    } else {
        ray
    };
    let hit = context
        .scene()
        .along(ray, Filter { characters: false, ..Filter::ALL })
        .filter_map(|instance| instance.ray_on_top(ray))
        .chain(context.editor.drawn().ray_on_ground(ray).map(|hit| hit.distance))
        .reduce(f64::min);
    let to_plane = Some(-ray.from.y / ray.direction.y)
        .filter(|&distance| distance > 0.0 && ray.at(distance).distance(pivot) < 4.0 * context.camera.distance_m);
    ray.at(hit.or(to_plane).unwrap_or_else(|| (pivot - ray.from).dot(ray.direction)))
}

pub(crate) fn add_at(context: &mut EditorContext, addition: Addition, pointer: &Pointer) {
    let mut at = standing_place(context, pointer);
    if context.settings.own.gizmo_snap {
        at = snapped_on_ground(context, at);
    }
    let on_ground = context.editor.drawn().ground_under(at).is_some_and(|ground| ground.distance(at) < 1e-3);
    // At a cliff's edge, a building's lowest corner would be at the foot.
    let is_smooth = |(frame, terrain): (Pose, &Terrain)| {
        let local = frame.to_local(at).xz();
        terrain.broken_cells(terrain.layout.samples_between(local - 5.0, local + 5.0)).is_empty()
    };
    let sinks = addition == Addition::BuiltinModel(BuiltinModel::House)
        && context.editor.level().terrain_under(at).is_some_and(is_smooth);
    let placer = on_ground.then_some(if sinks { Placer::Base } else { Placer::Surface });
    match addition.edit(context.stored_place(at), context.camera.heading(), placer) {
        Some(edit) => context.run(edit),
        None => context.request(Action::CreateTerrainAt(at)),
    }
}
