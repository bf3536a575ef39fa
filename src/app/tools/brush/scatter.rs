//! The Scatter brush's models and settings.

use egui::Ui;

use super::species;
use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::seed_row;
use crate::app::tools::model_tiles;
use crate::app::widgets::{hint, slider_row};

pub(super) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let mut models = context.settings.own.brush.scatter.models.clone();
    model_tiles::show(ui, context, &mut models);
    context.settings.own.brush.scatter.models = models;
    let params = &mut context.settings.own.brush.scatter;
    species::planting_rows(ui, params);
    slider_row(ui, "Random turn", "The range that each is turned within.", &mut params.turn, 0.0..=360.0, "°");
    seed_row(ui, &mut context.settings.own.brush.seed);
    ui.horizontal_wrapped(|ui| {
        [Action::FillScatter, Action::ClearScatter, Action::ConvertScatter]
            .into_iter()
            .for_each(|it| text_button(ui, context, it, 0.0));
    });
    let count = context.ground().map_or(0, |(.., terrain)| terrain.scatter.count());
    hint(
        ui,
        &format!(
            "Shift erases the chosen models, or all with none chosen, and Ctrl + click makes entities of them. The terrain has {count} instances, with any that roads and water hide."
        ),
    );
}
