//! A widget for each type of a feature's parameters.

use crate::terrain::stack::features::Side;
use egui::Ui;

use super::{model_tiles, rules_form};
use crate::app::actions::{Action, PictureUse};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::forms::{Paints, choice_row, choices, optional_length, seed_row, shape_row, sizes_row};
use crate::app::widgets::{hint, number_row, row, slider_row, tick_row};
use crate::terrain::generate::landform::Landform;
use crate::terrain::stack::features::{FeatureKind, Height, Length, Method, Painted, Setting, SettingValue};

/// Shows some settings. Returns those that should change, each with its new value.
pub(super) fn show(ui: &mut Ui, context: &EditorContext, settings: &[Setting]) -> Vec<(&'static str, SettingValue)> {
    let has_image = settings.iter().any(|setting| matches!(setting.value, SettingValue::Image(Some(_))));
    let mut changes = Vec::new();
    for setting in settings.iter().filter(|setting| setting.is_shown) {
        let Some(value) = setting_row(ui, context, setting, has_image) else { continue };
        if let Some((SettingValue::Landform(shape), (.., terrain))) = Some(&value).zip(context.ground()) {
            // Each landform has a size that suits it. To the decimetre, that reads well.
            let usual = <[f64; 2]>::from(shape.usual(terrain.layout.size_m.min_element()));
            let [size, height] = usual.map(|metres| ((metres * 10.0).ceil() / 10.0).min(1e6));
            changes.extend([("size", Length(size).into()), ("height", Height(height).into())]);
        }
        changes.push((setting.key, value));
    }
    changes
}

/// Returns the new value, if there is one.
fn setting_row(ui: &mut Ui, context: &EditorContext, setting: &Setting, has_image: bool) -> Option<SettingValue> {
    let &Setting { label, help, .. } = setting;
    let mut value = setting.value.clone();
    if let Some(((number, unit), (_, limits))) = value.number_mut().zip(setting.limits()) {
        let unit = if unit.is_empty() { setting.unit } else { unit };
        match setting.slider.clone() {
            Some(range) => slider_row(ui, label, help, number, range, unit),
            None => number_row(ui, label, help, number, limits, unit),
        }
    }
    match &mut value {
        SettingValue::Count(count) => {
            let mut number = f64::from(*count);
            slider_row(ui, label, help, &mut number, setting.slider.clone()?, "");
            *count = number.round() as u32;
        }
        SettingValue::Seed(stored) => {
            let mut seed = *stored as u32;
            seed_row(ui, &mut seed);
            return (seed != *stored as u32).then(|| u64::from(seed).into());
        }
        SettingValue::Flag(is_on) => tick_row(ui, label, help, is_on),
        SettingValue::Class(class) => {
            row(ui, label, help, |ui| Paints::of(context).list(ui, label, Some("Nothing"), class))
        }
        SettingValue::Form(stored) => {
            let stored = Some(*stored).filter(|_| !has_image);
            let mut chosen = stored;
            shape_row(ui, &mut chosen, has_image.then_some("Heightmap"));
            return chosen.filter(|_| chosen != stored).map(Into::into);
        }
        SettingValue::Image(_) => {
            row(ui, "", "", |ui| text_button(ui, context, Action::ChoosePicture(PictureUse::StampFeature), 0.0));
        }
        SettingValue::Sizes(size) => sizes_row(ui, help, size),
        SettingValue::OptionalLength(length) => {
            let words = [&format!("Set {}", label.to_lowercase()), label, help];
            let usual = || if setting.key == "spacing" { 5.0 } else { 100.0 };
            *length = optional_length(ui, words, length.map(|it| it.0), usual, 0.01).map(Length);
        }
        SettingValue::Landform(shape) => choice_row(ui, label, help, shape, &Landform::ALL),
        SettingValue::Method(method) => {
            let methods = [
                (Method::Hydraulic, "Hydraulic", "Rain cuts branching valleys, and leaves fans of sediment."),
                (Method::Thermal, "Thermal", "What is too steep crumbles into scree."),
            ];
            choices(ui, label, help, method, &methods);
        }
        SettingValue::Painted(painted) => {
            let meanings = [
                (Painted::None, "Off", "What was painted does not count."),
                (Painted::Out, "Hides", "The entry works everywhere but where it was painted."),
                (Painted::In, "Shows", "The entry works only where it was painted."),
            ];
            choices(ui, label, help, painted, &meanings);
        }
        SettingValue::Side(side) => {
            choices(ui, label, help, side, &[(Side::Left, "Left", help), (Side::Right, "Right", help)])
        }
        SettingValue::Model(model) => {
            let mut all = Vec::from_iter((setting.key == "post").then(|| (None, "Its own".to_owned())));
            all.extend(model_tiles::models(context).into_iter().map(|(model, name)| (Some(model), name)));
            pick(ui, label, help, model, &all);
        }
        SettingValue::Road(road) => {
            let features = context.ground().into_iter().flat_map(|(_, extension, _)| extension.features.iter());
            let roads =
                features.filter(|it| it.kind == FeatureKind::Road).map(|it| (Some(it.id.clone()), it.id.clone()));
            pick(ui, label, help, road, &Vec::from_iter([(None, "No road".to_owned())].into_iter().chain(roads)));
        }
        SettingValue::Rules(rules) => rules_form::show(ui, context, rules),
        SettingValue::Models(models) => {
            let stored = models.clone();
            model_tiles::show(ui, context, models);
            hint(ui, "A species' own density and size, in the Scatter brush, count here too.");
            // A biome keeps its last species.
            return (!models.is_empty() && *models != stored).then_some(value);
        }
        _ => {}
    }
    (value != setting.value).then_some(value)
}

/// A list of names to choose one from.
fn pick(ui: &mut Ui, label: &str, help: &str, chosen: &mut Option<String>, all: &[(Option<String>, String)]) {
    let mut index = all.iter().position(|(value, _)| value == chosen).unwrap_or(usize::MAX);
    let names = Vec::from_iter(all.iter().map(|(_, name)| name.as_str()).enumerate());
    choice_row(ui, label, help, &mut index, &names);
    if let Some((value, _)) = all.get(index) {
        chosen.clone_from(value);
    }
}
