//! A control for each kind of field. Each returns the new value when the user changes it.

use std::ops::RangeInclusive;

use egui::{ComboBox, Ui, vec2};
use glam::{DQuat, EulerRot};
use serde_json::{Value, json};

use crate::app::theme;
use crate::app::widgets::{number_field, rounded, row, text_field};
use crate::level::Json;
use crate::level::fields::BUILTIN_MESHES;
use crate::level::rules::{BUILTIN_MATERIALS, ENGINE_TEXTURE_SET};
use crate::level::schema::{FieldSpec, Kind, same_word};

/// The row, or rows, for one field of `record`.
pub(crate) fn show(ui: &mut Ui, field: &FieldSpec, extension: &Json) -> Option<Value> {
    let default = field.default_value();
    let value = extension.get(field.key).unwrap_or(&default);
    match field.kind {
        Kind::Samples => None,
        Kind::Number { min, max, .. } if field.key == "intensity" && extension.get("color").is_some() => {
            let unit = if extension["type"].text() == Some("DirectionalLight") { " lux" } else { " cd" };
            row(ui, field.label, field.help, |ui| {
                control(ui, &FieldSpec { kind: Kind::Number { min, max, unit }, ..*field }, value)
            })
        }
        Kind::Text if field.key == "material" => row(ui, field.label, field.help, |ui| {
            choice(ui, field, value.text().unwrap_or_default(), &BUILTIN_MATERIALS)
        }),
        Kind::Mesh | Kind::Material => ui.push_id(field.key, |ui| nested(ui, field, value, false)).inner,
        _ => row(ui, field.label, field.help, |ui| control(ui, field, value)),
    }
}

/// The rows that say which of the engine's own meshes or materials a field names. Other fields have none.
pub(crate) fn show_source(ui: &mut Ui, field: &FieldSpec, record: &Json) -> Option<Value> {
    let is_nested = matches!(field.kind, Kind::Mesh | Kind::Material);
    is_nested.then(|| ui.push_id(field.key, |ui| nested(ui, field, &record[field.key], true)).inner)?
}

fn nested(ui: &mut Ui, field: &FieldSpec, value: &Json, is_source: bool) -> Option<Value> {
    let name = value["name"].text().unwrap_or_default();
    let scheme = value["scheme"].text().unwrap_or_default();
    let mut change = None;
    if field.kind == Kind::Mesh && is_source {
        let names: Vec<_> = BUILTIN_MESHES.iter().map(|(name, _)| *name).collect();
        change =
            row(ui, field.label, field.help, |ui| choice(ui, field, name, &names)).map(|name| json!({"name": name}));
    }
    let is_wanted = |inner: &&FieldSpec| {
        let names_source = matches!(inner.key, "scheme" | "name") || !inner.required;
        names_source == is_source && (inner.required || scheme == "jarvig.material")
    };
    for inner in field.inner_fields(value).iter().filter(is_wanted) {
        let edited = match (inner.key, scheme) {
            ("name", "jarvig.builtin") => {
                row(ui, inner.label, inner.help, |ui| choice(ui, inner, name, &BUILTIN_MATERIALS))
            }
            _ => show(ui, inner, value),
        };
        change = change.or(edited.map(|edited| match inner.key {
            "scheme" if edited == "jarvig.material" => json!({"scheme": edited, "name": ENGINE_TEXTURE_SET}),
            "scheme" => json!({"scheme": edited, "name": BUILTIN_MATERIALS[0]}),
            key => json!({key: edited}),
        }));
    }
    change
}

fn control(ui: &mut Ui, field: &FieldSpec, value: &Json) -> Option<Value> {
    let list: Vec<_> = value.items().iter().filter_map(Json::number).collect();
    let mut one = |shown: f64, range, unit| number(ui, field, field.label, shown, range, unit, 84.0);
    let stored = value.number().unwrap_or_default();
    match field.kind {
        Kind::Number { min, max, unit } => one(stored, min..=max, unit).map(Value::from),
        Kind::Whole { min, max } => {
            let mut whole = stored as i64;
            let control =
                egui::DragValue::new(&mut whole).range(min as i64..=max as i64).clamp_existing_to_range(false);
            let response = ui.add(control.speed(0.2).min_size(vec2(84.0, 0.0))).accessible_name(field.label);
            response.on_hover_text(field.help).changed().then(|| whole.into())
        }
        Kind::Angle { min, max } => one(stored.to_degrees(), min.to_degrees()..=max.to_degrees(), "°")
            .map(|degrees| degrees.to_radians().clamp(min, max).into()),
        Kind::Flag => {
            let mut on = value.flag()?;
            ui.add(egui::Checkbox::without_text(&mut on))
                .accessible_name(field.label)
                .on_hover_text(field.help)
                .changed()
                .then(|| on.into())
        }
        Kind::Text => text_field(ui, field.label, value.text()?).map(Value::from),
        Kind::Word(words) => {
            let current = value.text()?;
            choice(ui, field, words.iter().find(|word| same_word(word, current)).unwrap_or(&current), words)
        }
        Kind::Count(counts) => choice(ui, field, &stored.to_string(), counts),
        Kind::Position => numbers(ui, field, list, -1e12..=1e12, "").map(Value::from),
        Kind::Size => numbers(ui, field, list, 1e-4..=1e6, "").map(Value::from),
        Kind::Direction => numbers(ui, field, list, -1.0..=1.0, "").map(Value::from),
        Kind::Shares => numbers(ui, field, list, 0.0..=1.0, "").map(Value::from),
        Kind::Rotation => {
            rotation(ui, field, DQuat::from_vec4(glam::DVec4::from(value.numbers()?).normalize_or(glam::DVec4::W)))
        }
        Kind::Colour | Kind::Rgba | Kind::Glow => colour(ui, field, list).map(Value::from),
        Kind::Mesh | Kind::Material | Kind::Samples => None,
    }
}

fn number(
    ui: &mut Ui,
    field: &FieldSpec,
    name: &str,
    shown: f64,
    range: RangeInclusive<f64>,
    unit: &str,
    width: f32,
) -> Option<f64> {
    let mut value = shown;
    let control = number_field(&mut value, range).suffix(unit).min_size(vec2(width, 0.0)).clip_text(true);
    // A narrow field has room for fewer decimals; the tooltip has the rest.
    let scale = if unit == "°" || width < 70.0 && shown.abs() >= 10.0 {
        if shown.abs() >= 100.0 { 1e1 } else { 1e2 }
    } else {
        1e4
    };
    let round = |number: f64| (number * scale).round() / scale + 0.0;
    let control = control.custom_formatter(|number, _| round(number).to_string());
    let control = if unit == "°" { control.speed(0.5) } else { control };
    // In a cell of its own, so that a long number cannot widen the panel.
    let (cell, _) = ui.allocate_exact_size(vec2(width, ui.spacing().interact_size.y), egui::Sense::hover());
    let mut cell_ui = ui.new_child(egui::UiBuilder::new().max_rect(cell).id_salt(name));
    cell_ui.shrink_clip_rect(cell.expand(1.0));
    let response =
        cell_ui.add(control).accessible_name(name).on_hover_text(format!("{}{unit}\n{}", rounded(shown), field.help));
    // Leaving a field reads its rounded text back, which is no edit.
    (response.changed() && value != round(shown)).then_some(value)
}

fn numbers(
    ui: &mut Ui,
    field: &FieldSpec,
    mut values: Vec<f64>,
    range: RangeInclusive<f64>,
    unit: &str,
) -> Option<Vec<f64>> {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 3.0;
    let count = values.len();
    let mut changed = false;
    let width = (ui.available_width() - 4.0) / count as f32 - 3.0;
    for (axis, value) in values.iter_mut().enumerate() {
        let left = ui.cursor().left_top();
        let name = format!("{} {}", field.label, ["X", "Y", "Z", "W"][axis]);
        if let Some(new) = number(ui, field, &name, *value, range.clone(), unit, width) {
            *value = new;
            changed = true;
        }
        if count == 3 {
            ui.painter().vline(left.x + 1.0, left.y + 4.0..=left.y + 16.0, (2.0, theme::AXES[axis]));
        }
    }
    changed.then_some(values)
}

/// Degrees about X, Y and Z; turned about Z first, then X, then Y.
fn rotation(ui: &mut Ui, field: &FieldSpec, stored: DQuat) -> Option<Value> {
    let turn = |degrees: &[f64]| {
        DQuat::from_euler(EulerRot::YXZ, degrees[1].to_radians(), degrees[0].to_radians(), degrees[2].to_radians())
    };
    // A turn has many spellings in degrees. Keeping the one typed stops the numbers from jumping.
    let typed = ui
        .data(|data| data.get_temp::<Vec<f64>>(ui.scope_id()))
        .filter(|typed| turn(typed).dot(stored).abs() > 1.0 - 1e-12);
    let (y, x, z) = stored.to_euler(EulerRot::YXZ);
    // Of the two spellings, 145, 0, 0 reads better than 35, 180, 180.
    let opposite = |angle: f64| angle - std::f64::consts::PI.copysign(angle);
    let (x, y, z) = if y.abs() + z.abs() > 4.8 { (-opposite(x), opposite(y), opposite(z)) } else { (x, y, z) };
    let degrees =
        numbers(ui, field, typed.unwrap_or_else(|| [x, y, z].map(f64::to_degrees).into()), -360.0..=360.0, "°")?;
    ui.data_mut(|data| data.insert_temp(ui.scope_id(), degrees.clone()));
    Some(json!(turn(&degrees)))
}

/// A glow is shown as a colour and how many times over it shines.
fn colour(ui: &mut Ui, field: &FieldSpec, mut stored: Vec<f64>) -> Option<Vec<f64>> {
    let peak = stored.iter().take(3).copied().fold(1.0, f64::max);
    let mut rgb: [f32; 3] = std::array::from_fn(|channel| (stored[channel] / peak) as f32);
    ui.spacing_mut().interact_size.x = 84.0;
    let picked = ui.color_edit_button_rgb(&mut rgb).accessible_name(field.label).on_hover_text(field.help).changed();
    ui.spacing_mut().interact_size.x = 40.0;
    let times = (field.kind == Kind::Glow)
        .then(|| number(ui, field, "Emissive strength", peak, 1.0..=1e6, " x", 60.0))
        .flatten();
    let scale = if field.kind == Kind::Glow { times.unwrap_or(peak) } else { 1.0 };
    stored
        .iter_mut()
        .zip(rgb)
        .for_each(|(stored, channel)| *stored = rounded(f64::from(channel.clamp(0.0, 1.0)) * scale));
    (picked || times.is_some()).then_some(stored)
}

fn choice<T: ToString + Copy + Into<Value>>(
    ui: &mut Ui,
    field: &FieldSpec,
    current: &str,
    options: &[T],
) -> Option<Value> {
    let list = ComboBox::from_id_salt(field.key).selected_text(current).width(150.0).truncate().show_ui(ui, |ui| {
        let clicked = |option: &&T| ui.selectable_label(option.to_string() == current, option.to_string()).clicked();
        options.iter().filter(clicked).last().copied()
    });
    list.response.accessible_name(field.label).on_hover_text(field.help);
    list.inner.flatten().filter(|option| option.to_string() != current).map(Into::into)
}
