//! The tool that copies a round piece of ground with a drag, and pastes it with a click.

use std::cell::Cell;
use std::rc::Rc;

use egui::{CursorIcon, Ui};
use glam::{DVec2, Vec3Swizzles};

use super::overlay::{CHOSEN, Overlay, draped, ring};
use super::pointer::{GroundLine, Pointer, on_ground};
use super::{Drag, Hints, Tool};
use crate::app::context::EditorContext;
use crate::app::widgets::{hint, slider_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::AddFeature;
use crate::editor::ops::stack::free_id;
use crate::terrain::stack::features::{Degrees, FeatureKind, Length, Place};

/// The centre and the radius of what is copied.
type Source = Rc<Cell<Option<(DVec2, f64)>>>;

#[derive(Default)]
pub(super) struct CopyGround {
    source: Source,
    rotation_deg: f64,
}

fn to_centimetres(at: DVec2) -> DVec2 {
    (at * 100.0).round() / 100.0
}

impl Tool for CopyGround {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let hit = pointer.current_ground(context)?;
        let Some((from, radius_m)) = self.source.get() else {
            return Some(Box::new(SourceDrag { line: GroundLine::from(context, hit), source: self.source.clone() }));
        };
        let (terrain, extension, _) = context.ground()?;
        let id = free_id(&extension.features, FeatureKind::Copy.name());
        let edit = AddFeature::new(terrain, &id, FeatureKind::Copy, &[to_centimetres(hit.local.xz())])
            .setting("from", Place(from))
            .setting("radius", Length(radius_m))
            .setting("rotation", Degrees(self.rotation_deg));
        context.run(Edit::AddFeature(edit));
        None
    }

    fn options(&mut self, ui: &mut Ui, _: &mut EditorContext) {
        ui.heading("Copy Ground");
        const HELP: &str = "Clockwise from above. Shift + wheel turns it too.";
        slider_row(ui, "Rotation", HELP, &mut self.rotation_deg, -180.0..=180.0, "°");
        hint(ui, "Each paste is an entry of the stack, which can be moved and turned later.");
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape(match self.source.get() {
            None => "Drag from the middle of the ground to copy, out to its rim",
            Some(_) => "Click to paste it. Shift + wheel turns it",
        })
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
        let Some(((from, radius_m), id)) = self.source.get().zip(context.terrain()) else { return };
        let Some((pen, terrain)) = overlay.on_terrain(context, id) else { return };
        let pointed = overlay.pointer.filter(|_| !overlay.is_dragging).and_then(|it| it.current_ground(context));
        let pasted = pointed.map(|hit| (hit.local.xz(), self.rotation_deg, CHOSEN));
        for (centre, degrees, colour) in [(from, 0.0, egui::Color32::WHITE)].into_iter().chain(pasted) {
            let north = DVec2::from_angle(f64::to_radians(degrees)).rotate(DVec2::NEG_Y) * radius_m;
            pen.line(&draped(&terrain, &ring(centre, radius_m)), 2.0, colour);
            pen.line(
                &[0.0, 0.25, 0.5, 0.75, 1.0].map(|share| on_ground(&terrain, centre + north * share)),
                1.2,
                colour,
            );
        }
    }

    fn wheel(&mut self, _: &mut EditorContext, notches: f64, pointer: &Pointer) -> bool {
        if pointer.modifiers.shift {
            self.rotation_deg = (self.rotation_deg + notches * 15.0 + 180.0).rem_euclid(360.0) - 180.0;
        }
        pointer.modifiers.shift
    }
}

struct SourceDrag {
    line: GroundLine,
    source: Source,
}

impl Drag for SourceDrag {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.line.pull_to(context, pointer);
        let [centre, rim] = self.line.ends;
        let radius_m = (centre.distance(rim) * 10.0).round() / 10.0;
        self.source.set((pointer.has_moved && radius_m > 0.0).then(|| (to_centimetres(centre), radius_m)));
    }

    fn cancel(&mut self, _: &mut EditorContext) {
        self.source.set(None);
    }
}
