//! The tool that grows the ground by an area, or takes an added one away.

use egui::{Color32, CursorIcon};
use glam::Vec3Swizzles;

use super::Tool;
use super::area_marks::{height_near, label, outline};
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::{Drag, Hints, area_marks};
use crate::app::context::EditorContext;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::growth::AddArea;
use crate::grid::{AREA, AreaKey};

/// The area that is pointed at, if it is not all ground yet.
fn area_to_add(context: &EditorContext, pointer: &Pointer) -> Option<AreaKey> {
    let terrain = context.resident_ground()?;
    let level = context.editor.level();
    let ray = level.pose(level.entity(context.terrain()?)?).ray_to_local(pointer.ray());
    let on_plane = |height: f64| {
        Some((height - ray.from.y) / ray.direction.y).filter(|it| (0.0..1e9).contains(it)).map(|it| ray.at(it).xz())
    };
    let on_ground = terrain.ray(ray.from, ray.direction).map(|distance| ray.at(distance).xz());
    let at = on_ground.or_else(|| on_plane(height_near(&terrain, on_plane(terrain.drawn_range()[0].into())?)))?;
    let key = AreaKey::of(terrain.layout.to_grid(at).floor().as_ivec2());
    // Only beside the ground, or a click near the horizon would land kilometres away.
    let is_beside = !terrain.areas_in(key.cells().grown(AREA)).is_empty();
    (is_beside && terrain.cells_in(key) != key.cells()).then_some(key)
}

pub(super) struct AddAreaTool;

impl Tool for AddAreaTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let (id, _, ground) = context.ground()?;
        let terrain = Some(id.to_string());
        if pointer.modifiers.shift {
            let hit = pointer.current_ground(context)?;
            let area = AreaKey::of(ground.layout.to_grid(hit.local.xz()).floor().as_ivec2());
            context.run(Edit::RemoveArea(AddArea { terrain, area }));
        } else if let Some(area) = area_to_add(context, pointer) {
            context.run_then(Edit::AddArea(AddArea { terrain, area }), move |context| {
                context
                    .log
                    .note(format!("Added area {:?}. The ground is saved in a .areas folder beside the level", area.0));
            });
        } else if !pointer.is_double {
            context.log.warn("Click where there is no ground yet");
        }
        None
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape(
            "Click beyond the edge, where the new ground should be. Shift + click takes an added area away",
        )
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
        let id = context.terrain().filter(|_| context.filter().terrain);
        let Some((pen, terrain)) = id.and_then(|id| overlay.on_terrain(context, id)) else { return };
        if !area_marks::shows_states(context) {
            area_marks::paint_outlines(context, overlay, false);
        }
        if let Some(key) = overlay.pointer.and_then(|pointer| area_to_add(context, &pointer)) {
            for key in AddArea::filling(&terrain, key) {
                pen.line(&outline(&terrain, key.cells(), 16), 2.5, Color32::WHITE);
            }
            label(&pen, &terrain, key, format!("Add area {}, {}", key.0[0], key.0[1]));
        }
    }
}
