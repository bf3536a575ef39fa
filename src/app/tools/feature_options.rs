//! The chosen feature's settings.

use crate::editor::ops::features::AddFeature;
use crate::editor::ops::stack::new_id;
use crate::terrain::network::BRIM_M;
use egui::Ui;

use super::{mask_form, point_form, setting_rows};
use crate::app::actions::{Action, ToolKind};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::widgets::{hint, row, section, text_field};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::SetFeature;
use crate::terrain::stack::features::{Feature, FeatureKind, Height, Outline, SettingValue};

pub(crate) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let Some(feature) = context.chosen_feature().map(|(_, feature)| feature.clone()) else { return };
    section(ui, feature.kind.name(), true, |ui| {
        if feature.locked {
            hint(ui, "It is locked. Click its lock in the stack to change it.");
            ui.disable();
        }
        let name = row(ui, "Name", "Scripts find a feature by this id.", |ui| {
            ui.push_id(&feature.id, |ui| text_field(ui, "Feature name", &feature.id)).inner
        });
        if let Some((name, feature)) = name.zip(context.feature_ref()) {
            context.run_then(Edit::SetFeature(feature.set().name(&name)), |context| context.feature = Some(name));
        }
        let mut settings = feature.params.settings();
        settings
            .extend(feature.mask.settings().into_iter().filter(|it| it.key == "opacity" && feature.kind.is_entry()));
        let changes = ui.push_id(&feature.id, |ui| setting_rows::show(ui, context, &settings)).inner;
        change(ui, context, changes);
        if let Some(terrain) = context.resident_ground().filter(|_| feature.kind.is_path()) {
            let steepest = terrain.grades_of(&feature).into_iter().fold(0.0, f64::max) * 100.0;
            row(ui, "Course", "Its length from above, and its steepest grade.", |ui| {
                ui.label(format!("{:.0} m, at most {steepest:.1}%", feature.centreline.length_m()))
            });
            if steepest > feature.centreline.steepest() * 100.0 + 5.0 {
                hint(ui, "Sculpting, or something higher in the stack, lies over it.");
                text_button(ui, context, Action::MergeSculpt, 0.0);
            }
        }
        earthwork(ui, context, &feature);
        lake(ui, context, &feature);
        if let Some((points, stations)) = point_form::show(ui, context, &feature) {
            let stations = Some(stations).filter(|_| feature.kind.is_path());
            drag(ui, context, "points", |edit| {
                stations.iter().fold(edit.points(points), |edit, all| edit.stations(all))
            });
        } else if feature.kind.is_path() && context.feature_point.is_none() {
            hint(ui, "Click one of its points for the width there, and more.");
        }
        ui.horizontal(|ui| {
            let extending = context.tool() == ToolKind::Extend;
            let add = egui::Button::new("Add Points").selected(extending);
            if feature.kind.outline() != Outline::Circle
                && !feature.points.is_empty()
                && ui.add(add).on_hover_text("Each click adds one after the last.").clicked()
            {
                context.take_tool(if extending { ToolKind::Select } else { ToolKind::Extend });
            }
            if feature.kind == FeatureKind::Road {
                text_button(ui, context, Action::EvenGrade, 0.0);
            }
        });
        if feature.kind == FeatureKind::Road
            && ui.button("Add a Row Beside It").on_hover_text("A fence, a wall or lamps.").clicked()
        {
            add_row_beside(context, &feature.id);
        }
        ui.horizontal(|ui| {
            [Action::BakeFeature, Action::DeleteFeature]
                .into_iter()
                .for_each(|action| text_button(ui, context, action, 0.0));
        });
        if !feature.is_on {
            hint(ui, "It is turned off in the stack, so the ground does not show it.");
        } else if !feature.enabled && feature.mask.opacity > 0.0 {
            hint(ui, "Another is soloed, so the ground does not show this one.");
        }
    });
    if feature.kind.is_entry() {
        section(ui, "Mask", true, |ui| {
            let changes = mask_form::show(ui, context, &feature);
            change(ui, context, changes);
        });
    }
}

fn add_row_beside(context: &mut EditorContext, road: &str) {
    let Some((terrain, extension, _)) = context.ground() else { return };
    let id = new_id(&extension.features, FeatureKind::Row);
    let row =
        AddFeature::new(terrain, &id, FeatureKind::Row, &[]).setting("road", SettingValue::Road(Some(road.to_owned())));
    context.run_then(Edit::AddFeature(row), move |context| context.choose_feature(&id));
}

fn earthwork(ui: &mut Ui, context: &EditorContext, feature: &Feature) {
    let (Some((.., terrain)), Some((index, _))) = (context.ground(), context.chosen_feature()) else { return };
    let course = feature.centreline.line.iter().zip(&feature.centreline.sections);
    let places = course.filter(|(_, it)| feature.kind.is_path() && !it.is_open).map(|(at, _)| at);
    let places = places.step_by(feature.centreline.line.len() / 64 + 1);
    let gaps: Vec<_> = places.map(|at| at.y - terrain.height_beneath(index, glam::dvec2(at.x, at.z))).collect();
    if !gaps.is_empty() {
        let [cut, fill] = [-1.0, 1.0].map(|way| gaps.iter().map(|gap| gap * way).fold(0.0, f64::max));
        let help = "The most that its course is below and above the ground. A wider blend eases the sides.";
        row(ui, "Earthwork", help, |ui| ui.label(format!("{cut:.1} m cut, {fill:.1} m fill")));
    }
}

fn lake(ui: &mut Ui, context: &mut EditorContext, feature: &Feature) {
    let Some(basin) = feature.basin() else { return };
    row(ui, "Water", "Its height and its area.", |ui| {
        ui.label(format!("{:.2} m, {:.0} m²", basin.surface, basin.area_m2()))
    });
    if basin.area_m2() == 0.0 {
        return hint(ui, "It holds no water. Sculpt a hollow at its point, or raise its level.");
    }
    let Some((spill, named)) = basin.spill.zip(context.feature_ref()) else { return };
    row(ui, "Spills at", "The lowest place of its rim. Sculpt that higher for a deeper lake.", |ui| {
        ui.label(format!("{:.2} m", spill.y));
        if ui.button("Fill").accessible_name("Fill to the rim").on_hover_text("Sets its level to that.").clicked() {
            context.request_edit(Edit::SetFeature(named.set().setting("level", Height(spill.y - BRIM_M))));
        }
    });
    if spill.y - basin.surface < 0.5 {
        hint(ui, "It is full. For a larger lake, lower the ground around its point, or raise it where it spills.");
    }
}

/// Changes the chosen feature as part of a drag of the field with this key.
fn drag(ui: &Ui, context: &mut EditorContext, key: &str, change: impl FnOnce(SetFeature) -> SetFeature) {
    if let Some(feature) = context.feature_ref() {
        context.edit_field(ui, ui.scope_id().with(key), vec![Edit::SetFeature(change(feature.set()))]);
    }
}

fn change(ui: &Ui, context: &mut EditorContext, changes: Vec<(&'static str, SettingValue)>) {
    if let Some(&(key, _)) = changes.last() {
        drag(ui, context, key, |edit| changes.into_iter().fold(edit, |edit, (key, value)| edit.setting(key, value)));
    }
}
