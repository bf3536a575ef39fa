//! The chosen feature's settings.

use std::ops::RangeInclusive;

use egui::Ui;
use serde_json::{Value, json};

use super::brush_panel::shape_row;
use super::forms::{Paints, seed_row};
use super::{ActiveTool, PictureUse};
use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::panels::inspector::fields;
use crate::app::widgets::{hint, number_row, row, section, slider_row, text_button};
use crate::editor::ops::command::Command;
use crate::terrain::stack::features::{Feature, FeatureKind};

pub(crate) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let Some(feature) = context.chosen_feature().map(|(_, feature)| feature.clone()) else { return };
    section(ui, feature.kind.name(), true, |ui| {
        let name = row(ui, "Name", "Scripts find a feature by this id.", |ui| {
            ui.push_id(&feature.id, |ui| fields::text(ui, "Feature name", &feature.id)).inner
        });
        if let Some(name) = name.filter(|name| set(context, json!({"name": name}))) {
            context.land.feature = Some(name);
        }
        lengths(ui, context, &feature);
        let (paints, mut class) = (Paints::of(context), feature.class);
        row(ui, "Paints", "The class that it gives the ground.", |ui| {
            paints.list(ui, "Paints", Some("Nothing"), &mut class)
        });
        if class != feature.class {
            set(context, json!({"class": class}));
        }
        if feature.kind == FeatureKind::River {
            const HELP: &str = "Off leaves a dry bed.";
            let tick = |ui: &mut Ui| {
                ui.add(egui::Checkbox::without_text(&mut { feature.water })).accessible_name("Holds water")
            };
            if row(ui, "Holds water", HELP, tick).on_hover_text(HELP).changed() {
                set(context, json!({"water": !feature.water}));
            }
        }
        if feature.kind.is_path() {
            let steepest = feature.centreline.steepest() * 100.0;
            row(ui, "Course", "Its length from above, and its steepest grade.", |ui| {
                ui.label(format!("{:.0} m, at most {steepest:.1}%", feature.centreline.length_m()))
            });
        }
        earthwork(ui, context, &feature);
        point(ui, context, &feature);
        ui.horizontal(|ui| {
            let extending = context.hand() == Some(&ActiveTool::Extending);
            let add = egui::Button::new("Add Points").selected(extending);
            if feature.kind != FeatureKind::Stamp
                && ui.add(add).on_hover_text("Each click adds one after the last.").clicked()
            {
                context.land.hand = (!extending).then_some(ActiveTool::Extending);
            }
            if feature.kind == FeatureKind::Road {
                text_button(ui, context, Action::EvenGrade, 0.0);
            }
        });
        ui.horizontal(|ui| {
            [Action::BakeFeature, Action::DeleteFeature]
                .into_iter()
                .for_each(|action| text_button(ui, context, action, 0.0));
        });
        if !feature.enabled {
            hint(ui, "It is turned off in the stack, so the ground does not show it.");
        }
    });
}

fn earthwork(ui: &mut Ui, context: &EditorContext, feature: &Feature) {
    let (Some((.., terrain)), Some((index, _))) = (context.ground(), context.chosen_feature()) else { return };
    let places = feature.centreline.line.iter().step_by(feature.centreline.line.len() / 64 + 1);
    let gaps: Vec<_> = places.map(|at| at.y - terrain.height_beneath(index, glam::dvec2(at.x, at.z))).collect();
    if !gaps.is_empty() {
        let [cut, fill] = [-1.0, 1.0].map(|way| gaps.iter().map(|gap| gap * way).fold(0.0, f64::max));
        let help = "The most that its course is below and above the ground. A wider blend eases the sides.";
        row(ui, "Earthwork", help, |ui| ui.label(format!("{cut:.1} m cut, {fill:.1} m fill")));
    }
}

fn set(context: &mut EditorContext, fields: Value) -> bool {
    context.feature_command(fields).is_some_and(|command| context.run(&Command::SetFeature(command)))
}

fn drag(ui: &Ui, context: &mut EditorContext, key: &str, value: Value) {
    if let Some(command) = context.feature_command(json!({key: value})) {
        context.edit_field(ui, ui.scope_id().with(key), &[Command::SetFeature(command)]);
    }
}

fn lengths(ui: &mut Ui, context: &mut EditorContext, feature: &Feature) {
    let mut length = |ui: &mut Ui, key: &str, label: &str, help: &str, stored: f64, range: RangeInclusive<f64>| {
        let mut value = stored;
        match key {
            "height" => number_row(ui, label, help, &mut value, range, " m"),
            _ => slider_row(ui, label, help, &mut value, range, if key == "rotation" { "°" } else { " m" }),
        }
        if value != stored {
            drag(ui, context, key, json!(value));
        }
    };
    let heights = -1e6..=1e6;
    match feature.kind {
        FeatureKind::Road => length(ui, "width", "Width", "Of the level bed.", feature.width, 0.1..=1e4),
        FeatureKind::River => {
            length(ui, "width", "Width", "From bank to bank.", feature.width, 0.1..=1e4);
            length(ui, "depth", "Depth", "Of the bed's middle, below its points.", feature.depth, 0.0..=1e3);
        }
        FeatureKind::Pad => length(ui, "height", "Height", "Of the level ground.", feature.height, heights),
        FeatureKind::Stamp => {
            length(ui, "radius", "Radius", "From its centre to its rim.", feature.radius, 0.1..=1e5);
            length(ui, "height", "Height", "At its peak. Below zero it digs.", feature.height, heights);
            length(ui, "rotation", "Rotation", "Clockwise from above.", feature.rotation, -180.0..=180.0);
        }
        FeatureKind::Noise => {
            length(ui, "height", "Height", "Of the largest bumps.", feature.height, heights);
            length(ui, "size", "Bump size", "The width of the largest bumps.", feature.size, 0.1..=1e4);
        }
    }
    if feature.kind != FeatureKind::Stamp {
        length(ui, "blend", "Blend", "The distance over which it gives way to the ground.", feature.blend, 0.0..=1e4);
    }
    if feature.kind == FeatureKind::Noise {
        let mut seed = feature.seed as u32;
        seed_row(ui, &mut seed);
        if seed != feature.seed as u32 {
            drag(ui, context, "seed", json!(seed));
        }
    } else if feature.kind == FeatureKind::Stamp {
        let stored = Some(feature.shape).filter(|_| feature.relief.is_none());
        let mut form = stored;
        shape_row(ui, &mut form, feature.relief.as_ref().map(|_| "Heightmap"));
        if form.is_some() && form != stored {
            set(context, json!({"shape": form}));
        }
        row(ui, "", "", |ui| text_button(ui, context, Action::ChoosePicture(PictureUse::StampFeature), 0.0));
    }
}

fn point(ui: &mut Ui, context: &mut EditorContext, feature: &Feature) {
    let Some(index) = context.land.point.filter(|&index| index < feature.points.len()) else { return };
    let mut points = feature.points.clone();
    for (axis, name) in [(0, "X"), (2, "Z"), (1, "height")].into_iter().take(if feature.kind.is_path() { 3 } else { 2 })
    {
        let label = format!("Point {} {name}", index + 1);
        number_row(ui, &label, "In the terrain's own metres.", &mut points[index][axis], -1e8..=1e8, " m");
    }
    if points != feature.points {
        drag(ui, context, "points", json!(points));
    }
}
