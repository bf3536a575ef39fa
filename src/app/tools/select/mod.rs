//! The tool that selects and moves: features in Land, and entities with the gizmo elsewhere.

mod gizmo;
mod picking;
mod points;

use egui::{CursorIcon, Ui};

use super::Tool;
use super::feature_marks::grip_at;
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::{Drag, Hints, feature_marks};
use super::{brush, feature_options};
use crate::app::context::EditorContext;
use crate::editor::settings::Workspace;
use crate::tools::stroke::BrushKind;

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
        Some(match gizmo::EntityDrag::begin(context, pointer.screen, pointer.at) {
            Some(drag) => Box::new(drag),
            None => Box::new(picking::SelectDrag),
        })
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        if context.chosen_feature().is_some() {
            feature_options::show(ui, context);
        } else {
            brush::show_options(ui, context, BrushKind::default(), &mut false);
        }
    }

    fn hints(&self, context: &EditorContext, _: &Overlay<'_>) -> Hints {
        let controls = match context.settings.mode {
            Workspace::Land => "Click: select",
            Workspace::Level => "Click or drag: select    Right click: add",
            Workspace::Character => "Click a limb, then drag its gizmo",
        };
        let advice = context.chosen_feature().map(|_| {
            "Drag a point or the line; with Shift, up and down. A small dot makes a new point, and Delete removes one".into()
        });
        Hints { controls: controls.into(), advice, aside: None }
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if context.settings.mode != Workspace::Land {
            return gizmo::paint_gizmo(context, overlay, None);
        }
        let pointer = overlay.pointer.filter(|_| !overlay.is_dragging && context.filter().terrain);
        let hovered = pointer.and_then(|pointer| grip_at(context, overlay.screen, pointer.at));
        if hovered.is_some() {
            overlay.set_cursor(CursorIcon::Grab);
        }
        feature_marks::paint(context, overlay, hovered.map(|(feature, ..)| feature.id.as_str()));
    }
}
