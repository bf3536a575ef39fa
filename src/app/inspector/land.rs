//! Land's sections of the inspector, and the Terrain component's.

use egui::{Color32, Rgba, Sense, Stroke, Ui, vec2};
use serde_json::json;

use super::component_fields;
use crate::app::actions::{Action, Switch};
use crate::app::desk::{Desk, RADIUS_RANGE_M};
use crate::app::dialogs::layout_fields;
use crate::app::widgets::{checkbox, hint, number_row, row, section, slider_row, text_button};
use crate::editor::command::Command;
use crate::editor::settings::Tool;
use crate::level::schema::{Component, Field};
use crate::level::{Entity, TerrainPlan};
use crate::terrain::palette;
use crate::tools::brush::Falloff;
use crate::tools::stroke::BrushKind;

pub(crate) fn sections(ui: &mut Ui, desk: &mut Desk, entity: Option<&Entity>) {
    if desk.editor.level().terrains().is_empty() {
        hint(ui, "This level has no terrain.");
        text_button(ui, desk, Action::CreateTerrain, 0.0);
        return section(ui, "Visibility", true, |ui| switches(ui, desk, &Switch::VISIBILITY));
    }
    section(ui, "Brush", true, |ui| brush(ui, desk, entity));
    section(ui, "Grid", true, |ui| {
        switches(ui, desk, &[Switch::Overlay, Switch::WorldUnits, Switch::Snap]);
        number_row(
            ui,
            "Minor spacing",
            "Between the thin lines. Snap uses it.",
            &mut desk.settings.minor,
            0.01..=1e4,
            " m",
        );
        number_row(ui, "Major spacing", "Between the strong lines.", &mut desk.settings.major, 0.01..=1e5, " m");
    });
    section(ui, "Debug overlay", true, |ui| switches(ui, desk, &Switch::DEBUG));
    section(ui, "Visibility", true, |ui| switches(ui, desk, &Switch::VISIBILITY));
}

pub(crate) fn switches(ui: &mut Ui, desk: &mut Desk, switches: &[Switch]) {
    ui.columns(2, |columns| {
        switches.iter().enumerate().for_each(|(index, &switch)| checkbox(&mut columns[index % 2], desk, switch))
    });
}

fn brush(ui: &mut Ui, desk: &mut Desk, entity: Option<&Entity>) {
    let (kind, settings) = (desk.brush(), &mut desk.settings);
    slider_row(ui, "Radius", "The wheel over the ground changes it too.", &mut settings.radius, RADIUS_RANGE_M, " m");
    match kind {
        Some(BrushKind::Smooth | BrushKind::Flatten) => {
            slider_row(
                ui,
                "Flow",
                "The share of the way that one dab goes at its centre.",
                &mut settings.own.flow,
                0.0..=1.0,
                "",
            );
        }
        Some(BrushKind::Paint) => {
            let base = entity.and_then(Entity::terrain_look).map(|(material, _)| material.base_colour.to_array());
            return paint_classes(ui, &mut settings.own.paint_class, base.unwrap_or([0.42, 0.48, 0.3]));
        }
        _ => slider_row(
            ui,
            "Strength",
            "Metres at the centre of one sculpt dab.",
            &mut settings.strength,
            0.0..=100.0,
            " m",
        ),
    }
    row(ui, "Falloff", "How a dab weakens toward its rim.", |ui| {
        ui.selectable_value(&mut settings.falloff, Falloff::Smooth, "Smooth")
            .accessible_name("Smooth falloff")
            .on_hover_text("A rounded bell.");
        ui.selectable_value(&mut settings.falloff, Falloff::Linear, "Linear").on_hover_text("A cone.");
    });
}

fn paint_classes(ui: &mut Ui, chosen: &mut u8, base_colour: [f32; 3]) {
    let palette = palette::Palette::default();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for class in palette.listed() {
            let (rect, response) = ui.allocate_exact_size(vec2(30.0, 20.0), Sense::click());
            let [red, green, blue] = palette.colour(class, base_colour);
            let edge =
                if class == *chosen { Stroke::new(2.0, Color32::WHITE) } else { Stroke::new(1.0, Color32::BLACK) };
            ui.painter().rect(rect, 4.0, Rgba::from_rgb(red, green, blue), edge, egui::StrokeKind::Middle);
            response.widget_info(|| {
                egui::WidgetInfo::selected(egui::Role::Button, true, class == *chosen, palette.label(class))
            });
            if response.on_hover_text(palette.label(class)).clicked() {
                *chosen = class;
            }
        }
    });
    row(ui, "Class", "The number that each painted sample stores, 0 to 255.", |ui| {
        ui.add(egui::DragValue::new(chosen).speed(0.1)).accessible_name("Class");
        ui.weak(palette.label(*chosen).trim_start_matches(char::is_numeric));
    });
}

/// A new grid being typed, and the grid that it started from. Its four numbers only fit together.
#[derive(Default)]
pub(crate) struct Resize {
    from: TerrainPlan,
    to: TerrainPlan,
}

pub(crate) fn terrain(ui: &mut Ui, desk: &mut Desk, entity: &Entity, known: &Component, resize: &mut Resize) {
    const GRID: [&str; 4] = ["width_m", "depth_m", "spacing_m", "chunk_m"];
    let is_detail = |field: &Field| field.key.starts_with("einstein") || field.key == "cliff";
    section(ui, "Terrain", true, |ui| {
        let [width, depth, spacing_m, chunk_m] =
            GRID.map(|key| entity.component("Terrain").and_then(|json| json[key].number()).unwrap_or_default());
        let stored = TerrainPlan { size_m: glam::dvec2(width, depth), spacing_m, chunk_m, height_m: 0.0 };
        if resize.from != stored {
            *resize = Resize { from: stored, to: stored };
        }
        let refusal = layout_fields(ui, &mut resize.to);
        let layout = desk.editor.level().terrains().get(&entity.id).map(|terrain| terrain.layout);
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
                    desk.run(&Command::Set { entity: entity.id.to_string(), component: "Terrain".into(), fields });
                }
                if ui.button("Revert").on_hover_text("Keeps the size as it is.").clicked() {
                    resize.to = stored;
                }
            });
        }
        component_fields(ui, desk, entity, known, |field| !GRID.contains(&field.key) && !is_detail(field));
    });
    section(ui, "Einstein detail (stored only)", desk.settings.tool == Tool::Einstein, |ui| {
        hint(ui, "These settings are only stored. No detail is generated, and no height changes.");
        component_fields(ui, desk, entity, known, |field| is_detail(field) && field.key != "einstein_collision");
        row(ui, "Detail collision", "The engine refuses a level with this on.", |ui| ui.weak("always off"));
    });
}
