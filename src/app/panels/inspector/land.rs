//! The Terrain component's sections of the inspector.

use crate::app::forms::Paints;
use egui::Ui;
use serde_json::json;

use super::component_fields;
use crate::app::context::EditorContext;
use crate::app::forms::layout_fields;
use crate::app::widgets::{hint, row, section};
use crate::editor::ops::edit::Edit;
use crate::editor::settings;
use crate::level::schema::{Component, FieldSpec};
use crate::level::{Entity, TerrainPlan};

/// A new grid being typed, and the grid that it started from. Its four numbers only fit together.
#[derive(Default)]
pub(crate) struct Resize {
    from: TerrainPlan,
    to: TerrainPlan,
}

pub(crate) fn terrain(ui: &mut Ui, context: &EditorContext, entity: &Entity, known: &Component, resize: &mut Resize) {
    const GRID: [&str; 4] = ["width_m", "depth_m", "spacing_m", "chunk_m"];
    const CLASS: &str = "einstein_surface_class";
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
        // It takes effect once the field is let go, if the four fit together.
        let is_let_go = !ui.ctx().text_edit_focused() && !ui.input(|input| input.pointer.any_down());
        if resize.to != stored && refusal.is_none() && is_let_go {
            let values = [resize.to.size_m.x, resize.to.size_m.y, resize.to.spacing_m, resize.to.chunk_m];
            let fields = GRID.into_iter().zip(values).map(|(key, value)| (key.to_owned(), json!(value))).collect();
            context.request_edit(Edit::Set { entity: entity.id.to_string(), component: "Terrain".into(), fields });
            resize.to = stored;
        } else if resize.to != stored
            && refusal.is_some()
            && ui.button("Revert").on_hover_text("Keeps the size as it is.").clicked()
        {
            resize.to = stored;
        }
        let is_advanced = |field: &FieldSpec| matches!(field.key, "material" | "lod" | "debug" | "metallic");
        component_fields(ui, context, entity, known, |field| {
            !GRID.contains(&field.key) && !is_detail(field) && !is_advanced(field)
        });
        section(ui, "Advanced", false, |ui| component_fields(ui, context, entity, known, is_advanced));
    });
    section(ui, "Einstein detail", context.settings.tool == settings::Tool::Einstein, |ui| {
        hint(ui, "Relief from the materials, which shows when the camera is near the ground. It changes no height.");
        component_fields(ui, context, entity, known, |field| {
            is_detail(field) && !matches!(field.key, "einstein_collision" | CLASS)
        });
        let stored = entity.component("Terrain").map(|json| json.f64(CLASS) as u8).filter(|&class| class != 0);
        let mut class = stored;
        row(ui, "Surface class", "Only this paint class gets it. Roads and pads stay smooth.", |ui| {
            Paints::of(context).list(ui, "Surface class", Some("Every class"), &mut class)
        });
        if class != stored {
            let fields = super::one_field(CLASS, json!(class.unwrap_or(0)));
            context.request_edit(Edit::Set { entity: entity.id.to_string(), component: "Terrain".into(), fields });
        }
        row(ui, "Detail collision", "The engine refuses a level with this on.", |ui| ui.weak("always off"));
    });
}
