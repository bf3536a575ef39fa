//! The own settings of each species in the Scatter brush's mix.

use crate::app::forms::sizes_row;
use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::widgets::{number_row, section, slider_row, tick_row};
use crate::assets::builtin::BuiltinModel;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::species::{SINK_RANGE_M, SetSpecies, TINT_RANGE};
use crate::storage::library::is_same_model;
use crate::terrain::scatter::ScatterParams;
use crate::terrain::surface_settings::Species;

/// The settings that the brush has, and that a species may have in their place.
pub(super) fn planting_rows(ui: &mut Ui, params: &mut ScatterParams) {
    const DENSITY: &str = "Tries to each 100 square metres. Spacing turns some down.";
    slider_row(ui, "Density", DENSITY, &mut params.density, 0.01..=400.0, " /100 m²");
    const SPACING: &str = "The least distance to any other instance, but for far smaller kinds.";
    slider_row(ui, "Spacing", SPACING, &mut params.spacing, 0.0..=1e3, " m");
    const SIZE: &str = "Each gets a size between these, where 1 is the model's own.";
    sizes_row(ui, SIZE, &mut params.size);
    slider_row(ui, "Lean", "0 is upright, and 1 tilts with the ground.", &mut params.lean, 0.0..=1.0, "");
}

pub(super) fn show(ui: &mut Ui, context: &EditorContext) {
    let Some((_, extension, _)) = context.ground() else { return };
    for model in &context.settings.own.brush.scatter.models {
        let listed = extension.scatter.iter().find(|it| it.model == *model || is_same_model(&it.model, model));
        let species = listed.cloned().unwrap_or_else(|| {
            let imported = || Some(context.editor.assets.asset(model.parse().ok()?)?.name.clone());
            let name = BuiltinModel::named(model).map(|builtin| builtin.name().to_owned()).or_else(imported);
            Species { name: name.unwrap_or_default(), ..Species::default() }
        });
        ui.push_id(model, |ui| {
            section(ui, &format!("Species: {}", species.name), false, |ui| rows(ui, context, model, &species))
        });
    }
}

fn rows(ui: &mut Ui, context: &EditorContext, model: &str, species: &Species) {
    let brush = &context.settings.own.brush.scatter;
    let stored = (
        species.overrides_brush(),
        brush.clone().overridden_by(species),
        species.tint.unwrap_or(1.0),
        species.sink.unwrap_or(0.0),
    );
    let (mut is_own, mut params, mut tint, mut sink) = stored.clone();
    tick_row(ui, "Own planting", "It is planted by these settings, whatever the brush's are.", &mut is_own);
    if is_own {
        planting_rows(ui, &mut params);
    }
    slider_row(ui, "Tint range", "How much its instances differ in colour.", &mut tint, TINT_RANGE, "");
    number_row(ui, "Sink", "Lowers all its instances into the ground.", &mut sink, SINK_RANGE_M, " m");
    if (is_own, params.clone(), tint, sink) != stored {
        let edit = SetSpecies {
            terrain: context.terrain().map(|id| id.to_string()),
            model: model.to_owned(),
            reset: true,
            density: is_own.then_some(params.density),
            spacing: is_own.then_some(params.spacing),
            size: is_own.then_some(params.size),
            lean: is_own.then_some(params.lean),
            tint: (tint != 1.0).then_some(tint),
            sink: (sink != 0.0).then_some(sink),
        };
        context.edit_field(ui, ui.scope_id().with("species"), vec![Edit::SetSpecies(edit)]);
    }
}
