//! Land's sections of the inspector, and the Terrain component's.

use egui::Ui;
use serde_json::json;

use super::{component_fields, scenery};
use crate::app::actions::{Action, Switch};
use crate::app::context::EditorContext;
use crate::app::controls::{checkbox, text_button};
use crate::app::forms::layout_fields;
use crate::app::tools::Tool;
use crate::app::widgets::{hint, number_row, row, section};
use crate::editor::ops::edit::Edit;
use crate::editor::settings;
use crate::level::schema::{Component, FieldSpec};
use crate::level::{Entity, TerrainPlan};

pub(crate) fn sections(ui: &mut Ui, context: &mut EditorContext, tool: &mut dyn Tool) {
    if context.editor.level().terrains().is_empty() {
        hint(ui, "This level has no terrain.");
        text_button(ui, context, Action::CreateTerrain, 0.0);
        return section(ui, "Visibility", true, |ui| switches(ui, context, &Switch::VISIBILITY));
    }
    tool.options(ui, context);
    section(ui, "Sky and water", false, |ui| scenery::sky_and_water(ui, context));
    section(ui, "Reference image", false, |ui| scenery::reference(ui, context));
    section(ui, "Grid", true, |ui| {
        switches(ui, context, &[Switch::Overlay, Switch::WorldUnits, Switch::Snap, Switch::Contours]);
        number_row(
            ui,
            "Minor spacing",
            "Between the thin lines. Snap uses it.",
            &mut context.settings.minor,
            0.01..=1e4,
            " m",
        );
        number_row(ui, "Major spacing", "Between the strong lines.", &mut context.settings.major, 0.01..=1e5, " m");
        if context.settings.own.contours {
            number_row(
                ui,
                "Contour every",
                "The height between two contour lines.",
                &mut context.settings.own.contour_m,
                0.01..=1e4,
                " m",
            );
        }
    });
    section(ui, "Debug overlay", true, |ui| switches(ui, context, &Switch::DEBUG));
    section(ui, "Visibility", true, |ui| switches(ui, context, &Switch::VISIBILITY));
}

pub(crate) fn switches(ui: &mut Ui, context: &EditorContext, switches: &[Switch]) {
    ui.columns(2, |columns| {
        switches.iter().enumerate().for_each(|(index, &switch)| checkbox(&mut columns[index % 2], context, switch))
    });
}

/// A new grid being typed, and the grid that it started from. Its four numbers only fit together.
#[derive(Default)]
pub(crate) struct Resize {
    from: TerrainPlan,
    to: TerrainPlan,
}

pub(crate) fn terrain(ui: &mut Ui, context: &EditorContext, entity: &Entity, known: &Component, resize: &mut Resize) {
    const GRID: [&str; 4] = ["width_m", "depth_m", "spacing_m", "chunk_m"];
    let is_detail = |field: &FieldSpec| field.key.starts_with("einstein") || field.key == "cliff";
    section(ui, "Terrain", true, |ui| {
        let [width, depth, spacing_m, chunk_m] =
            GRID.map(|key| entity.component("Terrain").and_then(|json| json[key].number()).unwrap_or_default());
        let stored = TerrainPlan { size_m: glam::dvec2(width, depth), spacing_m, chunk_m, height_m: 0.0 };
        if resize.from != stored {
            *resize = Resize { from: stored, to: stored };
        }
        let grown = context.editor.level().terrains().get(&entity.id).filter(|_| entity.extension().has_grown()).map(|terrain| {
            let [width, depth] = terrain.layout.extent_m().to_array();
            let areas = terrain.all_areas().len();
            format!("It has grown to {width} m x {depth} m, in {areas} areas at a spacing of {spacing_m} m. Terrain > Crop, Resample or Resize changes that.")
        });
        if let Some(words) = &grown {
            hint(ui, words);
        }
        let refusal = grown.or_else(|| layout_fields(ui, &mut resize.to));
        let layout = context.editor.level().terrains().get(&entity.id).map(|terrain| terrain.layout);
        if let Some(size) =
            layout.and_then(|layout| Some(entity.true_samples(&layout)).filter(|&size| size != layout.samples()))
        {
            hint(
                ui,
                &format!(
                    "Exports keep {} x {} of them. The rest, at +X and +Z, is padding; Crop changes that.",
                    size.x, size.y
                ),
            );
        }
        if resize.to != stored {
            ui.horizontal(|ui| {
                let apply = ui.add_enabled(refusal.is_none(), egui::Button::new("Apply size"));
                let apply = apply.on_hover_text("Each place keeps its height. Ground outside the new size is cut off.");
                if apply.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
                    let values = [resize.to.size_m.x, resize.to.size_m.y, resize.to.spacing_m, resize.to.chunk_m];
                    let fields =
                        GRID.into_iter().zip(values).map(|(key, value)| (key.to_owned(), json!(value))).collect();
                    context.request_edit(Edit::Set {
                        entity: entity.id.to_string(),
                        component: "Terrain".into(),
                        fields,
                    });
                }
                if ui.button("Revert").on_hover_text("Keeps the size as it is.").clicked() {
                    resize.to = stored;
                }
            });
        }
        component_fields(ui, context, entity, known, |field| !GRID.contains(&field.key) && !is_detail(field));
    });
    section(ui, "Einstein detail (stored only)", context.settings.tool == settings::Tool::Einstein, |ui| {
        hint(ui, "These settings are only stored. No detail is generated, and no height changes.");
        component_fields(ui, context, entity, known, |field| is_detail(field) && field.key != "einstein_collision");
        row(ui, "Detail collision", "The engine refuses a level with this on.", |ui| ui.weak("always off"));
    });
}
