//! The tool that selects and moves: features in Land, and entities with the gizmo elsewhere.

mod faces;
mod gizmo;
mod picking;
mod points;

use crate::app::widgets::hint;
use egui::{CursorIcon, Ui};

use super::Tool;
use super::feature_marks::grip_at;
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::{Drag, Hints, feature_marks};
use crate::app::context::EditorContext;
use crate::editor::settings::Workspace;

pub(super) struct Select;

impl Tool for Select {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        if context.settings.mode == Workspace::Land {
            if let Some((feature, grip, held)) = grip_at(context, pointer.screen, pointer.at) {
                // A first click only chooses a feature, so that it is not moved by accident.
                let id = feature.id.clone();
                let was_chosen = context.feature.as_ref() == Some(&id);
                context.choose_feature(&id);
                if !was_chosen {
                    return None;
                }
                return Some(Box::new(points::PointDrag::begin(context, grip, held, pointer.modifiers.shift)?));
            }
            context.feature = None;
        }
        if let Some(drag) = faces::FaceDrag::begin(context, pointer) {
            return Some(Box::new(drag));
        }
        Some(match gizmo::EntityDrag::begin(context, pointer.screen, pointer.at) {
            Some(drag) => Box::new(drag),
            None => Box::new(picking::SelectDrag),
        })
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        if context.settings.mode == Workspace::Land {
            hint(ui, "Click a road, a river or another feature to change it, or take a brush from the bar.");
        }
    }

    fn hints(&self, context: &EditorContext, _: &Overlay<'_>) -> Hints {
        let controls = match context.settings.mode {
            Workspace::Land => "Click: select",
            Workspace::Level => "Click or drag: select    Right click: add",
            Workspace::Character => "Click a limb, then drag its gizmo",
        };
        let advice = context.chosen_feature().and_then(|(_, feature)| match feature.points.len() {
 0 => None,
 1 => Some("Drag its point to move it".into()),
 _ => Some("Drag a point or the line; with Shift, up and down. A small dot makes a new point, and Delete removes one".into()),
 });
        Hints { controls: controls.into(), advice, aside: None }
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if context.settings.mode != Workspace::Land {
            gizmo::paint_gizmo(context, overlay, None);
            return faces::paint(context, overlay);
        }
        let pointer = overlay.pointer.filter(|_| !overlay.is_dragging && context.filter().terrain);
        let hovered = pointer.and_then(|pointer| grip_at(context, overlay.screen, pointer.at));
        if hovered.is_some() {
            overlay.set_cursor(CursorIcon::Grab);
        }
        feature_marks::paint(context, overlay, hovered.map(|(feature, ..)| feature.id.as_str()));
    }
}
