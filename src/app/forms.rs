//! The rows that several forms share.

use crate::terrain::scatter::SIZE_RANGE;
use crate::terrain::stack::features::Feature;
use crate::tools::stroke::BrushKind;
use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Color32, Rgba, Sense, Ui, vec2};

use super::context::EditorContext;
use super::theme;
use super::widgets::{hint, number_field, number_row, rounded, row};
use crate::assets::ground_material::GroundMaterial;
use crate::level::TerrainPlan;
use crate::terrain::generate::paint_rules::Span;
use crate::terrain::palette::{MapKind, Maps, Palette, PictureChannel};
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::Form;

/// The current terrain's classes.
pub(crate) struct Paints {
    pub palette: Palette,
    /// One for each class, or none if there is no terrain.
    pub materials: Arc<[GroundMaterial]>,
}

impl Paints {
    pub(crate) fn of(context: &EditorContext) -> Self {
        let materials = context.terrain().and_then(|id| Some(context.scene().instance(id)?.materials()));
        Self { palette: context.palette_of(context.terrain()), materials: materials.unwrap_or_default() }
    }

    pub(crate) fn name(&self, class: u8) -> String {
        Some(self.palette.name(class))
            .filter(|name| !name.is_empty())
            .map_or_else(|| format!("class {class}"), str::to_owned)
    }

    /// The class whose name begins one of the words of a file's name, as `rock` does in `Rocks006`.
    pub(crate) fn named_in(&self, file_name: &str) -> Option<u8> {
        let file_name = file_name.to_lowercase();
        let is_named = |&class: &u8| {
            let name = self.palette.name(class).to_lowercase();
            !name.is_empty()
                && file_name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.starts_with(&name))
        };
        self.palette.listed().find(is_named)
    }

    pub(crate) fn swatch(&self, class: u8) -> Color32 {
        let colour = self.materials.get(usize::from(class)).map(GroundMaterial::known_colour).unwrap_or_default();
        Rgba::from_rgb(colour.x, colour.y, colour.z).into()
    }

    /// A list of the classes. `none` names the choice of no class, where that is one.
    pub(crate) fn list(&self, ui: &mut Ui, label: &str, none: Option<&str>, chosen: &mut Option<u8>) {
        let name =
            |class: Option<u8>| class.map_or(none.unwrap_or_default().to_owned(), |class| self.palette.label(class));
        let list = egui::ComboBox::from_id_salt(label).selected_text(name(*chosen)).truncate().height(320.0);
        let list = list.show_ui(ui, |ui| {
            for class in none.map(|_| None).into_iter().chain(self.palette.listed().map(Some)) {
                ui.selectable_value(chosen, class, name(class));
            }
        });
        list.response.accessible_name(label);
        let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
        if let Some(class) = *chosen {
            ui.painter().rect_filled(rect, 3.0, self.swatch(class));
        }
    }
}

/// A few choices side by side, each with its name and its tooltip.
pub(crate) fn choices<T: PartialEq + Copy>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    value: &mut T,
    all: &[(T, &str, &str)],
) {
    row(ui, label, help, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for &(choice, name, help) in all {
            ui.selectable_value(value, choice, name).accessible_name(format!("{label}: {name}")).on_hover_text(help);
        }
    });
}

pub(crate) fn choice_row<T: PartialEq + Copy>(ui: &mut Ui, label: &str, help: &str, value: &mut T, all: &[(T, &str)]) {
    row(ui, label, help, |ui| {
        let shown = all.iter().find(|(choice, _)| choice == value).map_or("", |(_, name)| name);
        let list = egui::ComboBox::from_id_salt(label).selected_text(shown).show_ui(ui, |ui| {
            all.iter().for_each(|&(choice, name)| drop(ui.selectable_value(value, choice, name)));
        });
        list.response.accessible_name(label).on_hover_text(help);
    });
}

/// A tick, and with it metres. The words are the tick's name, the row's, and the tooltip.
pub(crate) fn optional_length(
    ui: &mut Ui,
    [tick, label, help]: [&str; 3],
    mut value: Option<f64>,
    usual: impl FnOnce() -> f64,
    least: f64,
) -> Option<f64> {
    row(ui, label, help, |ui| {
        let mut on = value.is_some();
        if ui.add(egui::Checkbox::without_text(&mut on)).accessible_name(tick).on_hover_text(help).changed() {
            value = on.then(usual);
        }
        if let Some(metres) = &mut value {
            let field = number_field(metres, least..=1e6).speed(0.05).suffix(" m").min_size(vec2(84.0, 0.0));
            ui.add(field).accessible_name(label).on_hover_text(help);
        }
    });
    value
}

/// Only where there are features for it to matter.
pub(crate) fn layer_row(ui: &mut Ui, context: &mut EditorContext, brush: BrushKind) {
    const HELP: &str = "Which layer of the stack changes.";
    let Some((_, extension, _)) = context.ground().filter(|(.., terrain)| terrain.stack.is_some()) else { return };
    let old = context.layer_of(brush);
    let mut layer = old;
    let named = |feature: &Feature| match (old, Layer::of(feature)) {
        (Layer::Mask(key), _) if feature.kind.is_entry() && feature.key == key => {
            Some((old, format!("Mask of {}", feature.id)))
        }
        (_, Some(own)) if matches!(own, Layer::Paint(_)) == (brush == BrushKind::Paint) => {
            Some((own, feature.id.clone()))
        }
        _ => None,
    };
    let named = Vec::from_iter(extension.features.iter().rev().filter_map(named));
    let [top, base] = [
        (Layer::Sculpt, "Top layer", "Over the whole stack. It stays when that changes."),
        (Layer::Base, "Base", "Beneath the stack, whose features keep their shape."),
    ];
    if named.is_empty() {
        choices(ui, "Writes to", HELP, &mut layer, &[top, base]);
    } else {
        let between = named.iter().map(|(layer, name)| (*layer, name.as_str()));
        let all = Vec::from_iter([(top.0, top.1)].into_iter().chain(between).chain([(base.0, base.1)]));
        choice_row(ui, "Writes to", HELP, &mut layer, &all);
    }
    if layer != old {
        context.write_to(layer);
    }
}

pub(crate) fn seed_row(ui: &mut Ui, seed: &mut u32) {
    const HELP: &str = "The same seed always gives the same result.";
    row(ui, "Seed", HELP, |ui| {
        ui.add(egui::DragValue::new(seed).speed(0.1).min_size(vec2(84.0, 0.0)))
            .accessible_name("Seed")
            .on_hover_text(HELP);
        if ui.button("Next").on_hover_text("Tries another seed.").clicked() {
            *seed = seed.wrapping_add(1);
        }
    });
}

/// A range that applies only when ticked. An open end shows as that of `bounds`.
fn span_row(ui: &mut Ui, [label, help, unit]: [&str; 3], span: &mut Span, usual: Span, bounds: RangeInclusive<f64>) {
    row(ui, label, help, |ui| {
        let mut on = !span.is_open();
        if ui.add(egui::Checkbox::without_text(&mut on)).accessible_name(label).on_hover_text(help).changed() {
            *span = if on { usual } else { Span::default() };
        }
        let ends = [*bounds.start(), *bounds.end()];
        for (end, name) in ["from", "to"].into_iter().enumerate().filter(|_| on) {
            let mut value = span.0[end].unwrap_or(ends[end]);
            let field = number_field(&mut value, -1e6..=1e6).speed((ends[1] - ends[0]) / 300.0);
            let field =
                if span.0[end].is_some() { field.suffix(unit) } else { field.custom_formatter(|_, _| "any".into()) };
            if ui
                .add(field.min_size(vec2(58.0, 0.0)))
                .accessible_name(format!("{label} {name}"))
                .on_hover_text(help)
                .changed()
            {
                // The other end gives way, so that the two never cross.
                let value = if unit == " m" { value } else { value.clamp(ends[0], ends[1]) };
                let other = span.0[1 - end];
                span.0[1 - end] = other.map(|other| if end == 0 { other.max(value) } else { other.min(value) });
                span.0[end] = Some(value);
            }
        }
    });
}

/// The soft edge of a range that has just been shown, if that applies. A range that was just ticked gets `usual`.
pub(crate) fn fade_row(ui: &mut Ui, [label, unit]: [&str; 2], [was_on, is_on]: [bool; 2], fade: &mut f64, usual: f64) {
    const HELP: &str = "How far it fades to either side of its limits. With 0 its edge is hard.";
    if was_on != is_on {
        *fade = if is_on { usual } else { 0.0 };
    }
    if is_on {
        ui.push_id(label, |ui| {
            row(ui, "    Soft edge", HELP, |ui| {
                let field = number_field(fade, 0.0..=1e6).speed(usual / 40.0).suffix(unit).min_size(vec2(58.0, 0.0));
                ui.add(field).accessible_name(format!("{label} soft edge")).on_hover_text(HELP);
            })
        });
    }
}

/// A range with a soft edge.
pub(crate) fn soft_span_row(
    ui: &mut Ui,
    words @ [label, _, unit]: [&str; 3],
    (span, fade): (&mut Span, &mut f64),
    usual: Span,
    bounds: RangeInclusive<f64>,
) {
    let was_on = !span.is_open();
    let usual_fade = rounded((bounds.end() - bounds.start()) / 15.0);
    span_row(ui, words, span, usual, bounds);
    fade_row(ui, [label, unit], [was_on, !span.is_open()], fade, usual_fade);
}

/// Where a map comes from, or what stands in for it. `file` is what its picture is called.
pub(crate) fn map_in_words(kind: MapKind, maps: &Maps, file: &str) -> String {
    let Some(map) = maps.get(&kind) else {
        return match kind {
            MapKind::Color => "None: the class's colour",
            MapKind::Normal if maps.contains_key(&MapKind::Height) => "None: made from the height",
            MapKind::Height => "None: made from the colour",
            MapKind::Normal | MapKind::Roughness | MapKind::Occlusion => "None",
        }
        .to_owned();
    };
    let channel = match map.channel {
        None => "",
        Some(PictureChannel::Red) => ", red",
        Some(PictureChannel::Green) => ", green",
        Some(PictureChannel::Blue) => ", blue",
        Some(PictureChannel::Alpha) => ", alpha",
    };
    let sense = match (kind, map.invert) {
        (MapKind::Normal, true) => ", DirectX",
        (MapKind::Normal, false) => ", OpenGL",
        (_, true) => ", inverted",
        (_, false) => "",
    };
    format!("{file}{channel}{sense}")
}

/// The lowest and highest ground in whole metres, as the bounds of a range of heights.
pub(crate) fn height_bounds(context: &EditorContext) -> RangeInclusive<f64> {
    let [low, high] = context.height_range();
    low.floor()..=high.ceil().max(low.floor() + 10.0)
}

/// The fields of a terrain's grid, and what they come to. Returns why they do not fit.
pub(crate) fn layout_fields(ui: &mut Ui, plan: &mut TerrainPlan) -> Option<String> {
    let lengths = [
        ("Width", "Along X.", &mut plan.size_m.x),
        ("Depth", "Along Z.", &mut plan.size_m.y),
        ("Spacing", "From one sample to the next.", &mut plan.spacing_m),
        ("Chunk", "The side of the squares that are meshed together.", &mut plan.chunk_m),
    ];
    lengths.into_iter().for_each(|(label, help, value)| number_row(ui, label, help, value, 0.001..=1e8, " m"));
    match plan.layout() {
        Ok(layout) => {
            let [x, z] = layout.samples().to_array();
            let chunks = (layout.quads / layout.chunk_quads).as_dvec2().element_product() as u64;
            let stored = if layout.quads.max_element() > crate::grid::MAX_QUADS { ", stored in areas" } else { "" };
            hint(ui, &format!("{x} x {z} samples in {chunks} chunk{}{stored}", if chunks == 1 { "" } else { "s" }));
            None
        }
        Err(fault) => {
            ui.add(
                egui::Label::new(egui::RichText::new(format!("This does not fit: {fault}.")).color(theme::WARNING))
                    .wrap(),
            );
            Some(fault.to_string())
        }
    }
}

/// `None` stands for the heightmap, if there is one.
pub(crate) fn shape_row(ui: &mut Ui, form: &mut Option<Form>, heightmap: Option<&str>) {
    let built_in = Form::ALL.map(|(form, name)| (Some(form), name));
    let all: Vec<_> = built_in.into_iter().chain(heightmap.map(|name| (None, name))).collect();
    choice_row(ui, "Shape", "A built-in shape, or a heightmap of your own.", form, &all);
}

/// The least and the most size of a plant.
pub(crate) fn sizes_row(ui: &mut Ui, help: &str, size: &mut [f64; 2]) {
    row(ui, "Size", help, |ui| {
        for (end, name) in ["Size from", "Size to"].into_iter().enumerate() {
            let field = number_field(&mut size[end], SIZE_RANGE).min_size(egui::vec2(58.0, 0.0));
            ui.add(field).accessible_name(name).on_hover_text(help);
            // The other end gives way, so that the two never cross.
            let [least, most] = *size;
            *size = if end == 0 { [least, most.max(least)] } else { [least.min(most), most] };
        }
    });
}
