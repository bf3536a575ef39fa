//! The chosen feature's settings.

use egui::Ui;

use crate::app::actions::{Action, PictureUse, ToolKind};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::{Paints, seed_row, shape_row};
use crate::app::widgets::{hint, number_row, row, section, slider_row, text_field};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::SetFeature;
use crate::terrain::stack::features::{Feature, FeatureKind, Outline, Setting, SettingValue};

pub(crate) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let Some(feature) = context.chosen_feature().map(|(_, feature)| feature.clone()) else { return };
    section(ui, feature.kind.name(), true, |ui| {
        let name = row(ui, "Name", "Scripts find a feature by this id.", |ui| {
            ui.push_id(&feature.id, |ui| text_field(ui, "Feature name", &feature.id)).inner
        });
        if let Some((name, feature)) = name.zip(context.feature_ref()) {
            context.run_then(Edit::SetFeature(feature.set().name(&name)), |context| context.feature = Some(name));
        }
        let settings = feature.params.settings();
        let has_image = settings.iter().any(|setting| matches!(setting.value, SettingValue::Image(Some(_))));
        for setting in &settings {
            setting_row(ui, context, setting, has_image);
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
            let extending = context.tool() == ToolKind::Extend;
            let add = egui::Button::new("Add Points").selected(extending);
            if feature.kind.outline() != Outline::Circle
                && ui.add(add).on_hover_text("Each click adds one after the last.").clicked()
            {
                context.take_tool(if extending { ToolKind::Select } else { ToolKind::Extend });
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

/// Changes the chosen feature in one step.
fn set(context: &mut EditorContext, change: impl FnOnce(SetFeature) -> SetFeature) {
    if let Some(feature) = context.feature_ref() {
        context.run(Edit::SetFeature(change(feature.set())));
    }
}

/// Changes the chosen feature as part of a drag of the field with this key.
fn drag(ui: &Ui, context: &mut EditorContext, key: &str, change: impl FnOnce(SetFeature) -> SetFeature) {
    if let Some(feature) = context.feature_ref() {
        context.edit_field(ui, ui.scope_id().with(key), vec![Edit::SetFeature(change(feature.set()))]);
    }
}

/// Shows one parameter with the widget that suits its type.
fn setting_row(ui: &mut Ui, context: &mut EditorContext, setting: &Setting, has_image: bool) {
    let &Setting { key, label, help, .. } = setting;
    match setting.value {
        SettingValue::Length(_) | SettingValue::Height(_) | SettingValue::Depth(_) | SettingValue::Angle(_) => {
            let mut value = setting.value.clone();
            let Some(((number, unit), (_, limits))) = value.number_mut().zip(setting.limits()) else { return };
            match setting.slider.clone() {
                Some(range) => slider_row(ui, label, help, number, range, unit),
                None => number_row(ui, label, help, number, limits, unit),
            }
            if value != setting.value {
                drag(ui, context, key, |edit| edit.setting(key, value));
            }
        }
        SettingValue::Seed(stored) => {
            let mut seed = stored as u32;
            seed_row(ui, &mut seed);
            if seed != stored as u32 {
                drag(ui, context, key, |edit| edit.setting(key, u64::from(seed)));
            }
        }
        SettingValue::Flag(mut is_on) => {
            let tick = |ui: &mut Ui| ui.add(egui::Checkbox::without_text(&mut is_on)).accessible_name(label);
            if row(ui, label, help, tick).on_hover_text(help).changed() {
                set(context, |edit| edit.setting(key, is_on));
            }
        }
        SettingValue::Class(stored) => {
            let paints = Paints::of(context);
            let mut class = stored;
            row(ui, label, help, |ui| paints.list(ui, label, Some("Nothing"), &mut class));
            if class != stored {
                set(context, |edit| edit.setting(key, class));
            }
        }
        SettingValue::Form(stored) => {
            let stored = Some(stored).filter(|_| !has_image);
            let mut chosen = stored;
            shape_row(ui, &mut chosen, has_image.then_some("Heightmap"));
            if let Some(form) = chosen.filter(|_| chosen != stored) {
                set(context, |edit| edit.setting(key, form));
            }
        }
        SettingValue::Image(_) => {
            row(ui, "", "", |ui| text_button(ui, context, Action::ChoosePicture(PictureUse::StampFeature), 0.0));
        }
        // Only a crop or a script moves it.
        SettingValue::Place(_) => {}
    }
}

fn point(ui: &mut Ui, context: &mut EditorContext, feature: &Feature) {
    let Some(index) = context.feature_point.filter(|&index| index < feature.points.len()) else { return };
    let mut points = feature.points.clone();
    for (axis, name) in [(0, "X"), (2, "Z"), (1, "height")].into_iter().take(if feature.kind.is_path() { 3 } else { 2 })
    {
        let label = format!("Point {} {name}", index + 1);
        number_row(ui, &label, "In the terrain's own metres.", &mut points[index][axis], -1e8..=1e8, " m");
    }
    if points != feature.points {
        drag(ui, context, "points", |edit| edit.points(points));
    }
}
