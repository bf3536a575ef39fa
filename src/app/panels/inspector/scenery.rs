//! The sections for the sun, the haze, the water and the reference image.

use egui::Ui;

use crate::app::actions::{Action, PictureUse, Switch};
use crate::app::context::EditorContext;
use crate::app::controls::{checkbox, text_button};
use crate::app::forms::optional_length;
use crate::app::widgets::{hint, number_row, slider_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::landscape::SetWater;
use crate::editor::ops::paint::SetReference;
use crate::editor::ops::sun::{SetHaze, SetSun, sun};

pub(crate) fn sky_and_water(ui: &mut Ui, context: &mut EditorContext) {
    match sun(context.editor.level()).map(|(_, angles)| angles.map(|degrees| (degrees * 10.0).round() / 10.0)) {
        Some(stored) => {
            let [mut bearing, mut elevation] = stored;
            slider_row(
                ui,
                "Sun bearing",
                "Where it shines from: 0 is north (-Z), 90 east.",
                &mut bearing,
                0.0..=360.0,
                "°",
            );
            slider_row(ui, "Sun height", "Above the horizon.", &mut elevation, 0.0..=89.0, "°");
            if [bearing, elevation] != stored {
                let edit = Edit::SetSun(SetSun { bearing: Some(bearing), elevation: Some(elevation) });
                context.edit_field(ui, ui.scope_id().with("sun"), vec![edit]);
            }
        }
        None => hint(ui, "The level has no directional light. Add one, and it is the sun."),
    }
    if let Some((id, extension, _)) = context.ground() {
        let mut haze = extension.haze.unwrap_or(1.0);
        slider_row(ui, "Haze", "1 is a clear day.", &mut haze, 0.0..=10.0, "");
        if haze != extension.haze.unwrap_or(1.0) {
            let edit = Edit::SetHaze(SetHaze { terrain: Some(id.to_string()), haze });
            context.edit_field(ui, ui.scope_id().with("haze"), vec![edit]);
        }
        const HELP: &str = "The height of the sea and of lakes, in the terrain's own metres.";
        let stored = extension.water.map(|water| water.level);
        let usual = || {
            let [low, high] = context.height_range();
            if low < 0.0 && high > 0.0 {
                0.0
            } else if high - low < 1.0 {
                low.floor() - 1.0
            } else {
                (low + (high - low) / 8.0).ceil()
            }
        };
        let level = optional_length(ui, ["Water", "Water level", HELP], stored, usual, -1e6);
        if level != stored {
            let edit = Edit::SetWater(SetWater { terrain: Some(id.to_string()), level });
            context.edit_field(ui, ui.scope_id().with("water"), vec![edit]);
        }
    }
}

pub(crate) fn reference(ui: &mut Ui, context: &EditorContext) {
    let stored = context.ground().and_then(|(_, extension, _)| extension.reference.clone());
    let unchanged = SetReference { terrain: context.terrain().map(|id| id.to_string()), ..Default::default() };
    ui.horizontal(|ui| {
        text_button(ui, context, Action::ChoosePicture(PictureUse::Reference), 0.0);
        if stored.is_some() && ui.button("Remove").on_hover_text("Takes the image out of the level.").clicked() {
            context.request_edit(Edit::SetReference(SetReference { file: Some(None), ..unchanged.clone() }));
        }
    });
    let Some(stored) = stored else { return hint(ui, "A map or a sketch, laid on the ground for tracing.") };
    checkbox(ui, context, Switch::Reference);
    let mut new = stored.clone();
    slider_row(ui, "Opacity", "How much of the ground it hides.", &mut new.opacity, 0.0..=1.0, "");
    number_row(ui, "Image width", "The ground that it covers from left to right.", &mut new.width, 0.01..=1e8, " m");
    number_row(ui, "Image X", "Its centre, in the terrain's own metres.", &mut new.centre.x, -1e8..=1e8, " m");
    number_row(ui, "Image Z", "Its centre, in the terrain's own metres.", &mut new.centre.y, -1e8..=1e8, " m");
    slider_row(ui, "Image turn", "Clockwise from above.", &mut new.rotation, -180.0..=180.0, "°");
    if new != stored {
        let centre = Some(new.centre);
        let [width, rotation, opacity] = [new.width, new.rotation, new.opacity].map(Some);
        let edit = Edit::SetReference(SetReference { centre, width, rotation, opacity, ..unchanged });
        context.edit_field(ui, ui.scope_id().with("reference"), vec![edit]);
    }
}
