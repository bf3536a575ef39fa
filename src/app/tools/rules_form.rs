//! The form for a list of paint rules.

use std::ops::RangeInclusive;

use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::forms::{Paints, fade_row, height_bounds, soft_span_row};
use crate::app::widgets::{hint, number_field, row, slider_row};
use crate::level::extension::TerrainExtension;
use crate::terrain::Terrain;
use crate::terrain::generate::paint_rules::{Fades, MAX_RULES, Rule, Span};

fn at_least(value: f64) -> Span {
    Span([Some(value), None])
}

/// Grass, with dirt in the gullies, sand by any water, snow on real mountains, and rock where it is steep.
pub(super) fn usual_rules(extension: &TerrainExtension, terrain: &Terrain) -> Vec<Rule> {
    let [low, high] = terrain.height_range().map(f64::from);
    let any = Rule::default();
    let hard = Fades::default();
    let shore = |level: f64| Span([None, Some(level + ((high - level) * 0.02).round().max(1.0))]);
    let rules = [
        Some(any),
        Some(Rule {
            class: 6,
            patches: Some(0.35),
            slope: Span([None, Some(30.0)]),
            fade: Fades { patches: 0.1, slope: 6.0, ..hard },
            ..any
        }),
        Some(Rule { class: 1, flow: at_least(0.55), fade: Fades { flow: 0.12, ..hard }, ..any }),
        extension.water.map(|water| Rule {
            class: 3,
            height: shore(water.level),
            fade: Fades { height: 0.8, ..hard },
            ..any
        }),
        Some(Rule { class: 2, slope: at_least(36.0), fade: Fades { slope: 8.0, ..hard }, ..any }),
        (high - low > 150.0).then(|| Rule {
            class: 4,
            height: at_least((low + (high - low) * 0.8).round()),
            slope: Span([None, Some(42.0)]),
            fade: Fades { height: ((high - low) * 0.07).round(), slope: 8.0, ..hard },
            ..any
        }),
    ];
    rules.into_iter().flatten().collect()
}

/// A rule's conditions in a few words.
fn summary(rule: &Rule) -> String {
    let spans = [("height", rule.height), ("slope", rule.slope), ("flow", rule.flow), ("deposit", rule.deposit)];
    let others = [rule.patches.map(|_| "patches"), rule.over.map(|_| "class")];
    let words: Vec<_> =
        spans.map(|(name, span)| (!span.is_open()).then_some(name)).into_iter().chain(others).flatten().collect();
    if words.is_empty() { "everywhere".into() } else { format!("by {}", words.join(", ")) }
}

pub(super) fn show(ui: &mut Ui, context: &EditorContext, rules: &mut Vec<Rule>) {
    // The rule whose conditions are shown.
    let memory = ui.scope_id().with("open rule");
    let mut opened: Option<usize> = ui.data(|data| data.get_temp(memory)).flatten();
    let paints = Paints::of(context);
    let heights = height_bounds(context);
    hint(ui, "Each rule paints over those above it. Click one to change it.");
    for (index, rule) in rules.iter_mut().enumerate() {
        let is_open = opened == Some(index);
        let name = format!("{}. {} {}", index + 1, paints.name(rule.class), summary(rule));
        let button = egui::Button::new((egui::RichText::new("     "), &name, egui::Atom::grow())).selected(is_open);
        let response =
            ui.add(button.truncate().min_size(egui::vec2(ui.available_width(), 22.0))).accessible_name(&name);
        let swatch =
            egui::Rect::from_center_size(response.rect.left_center() + egui::vec2(14.0, 0.0), egui::vec2(14.0, 14.0));
        ui.painter().rect_filled(swatch, 3.0, paints.swatch(rule.class));
        if response.clicked() {
            opened = Some(index).filter(|_| !is_open);
        }
        if is_open {
            ui.push_id(index, |ui| conditions(ui, rule, &paints, heights.clone()));
        }
    }
    ui.horizontal(|ui| {
        let mut offer = |label, help, refusal: &str, allowed: bool| {
            ui.add_enabled(allowed, egui::Button::new(label))
                .on_hover_text(help)
                .on_disabled_hover_text(refusal)
                .clicked()
        };
        let count = rules.len();
        let open = opened.unwrap_or(usize::MAX);
        if offer("Add Rule", "Adds one at the end.", "There is no room for more", count < MAX_RULES) {
            rules.push(Rule {
                class: 1,
                slope: Span([Some(25.0), Some(35.0)]),
                fade: Fades { slope: 4.0, ..Fades::default() },
                ..Rule::default()
            });
            opened = Some(count);
        }
        if offer("Up", "The open rule runs earlier.", "Open a rule that has one above it", (1..count).contains(&open)) {
            rules.swap(open, open - 1);
            opened = Some(open - 1);
        }
        if offer(
            "Down",
            "The open rule runs later.",
            "Open a rule that has one below it",
            open < count.saturating_sub(1),
        ) {
            rules.swap(open, open + 1);
            opened = Some(open + 1);
        }
        if offer("Remove", "Removes the open rule.", "Open a rule, and keep at least one", open < count && count > 1) {
            rules.remove(open);
            opened = None;
        }
    });
    ui.data_mut(|data| data.insert_temp(memory, opened));
}

fn conditions(ui: &mut Ui, rule: &mut Rule, paints: &Paints, heights: RangeInclusive<f64>) {
    let mut class = Some(rule.class);
    row(ui, "Paints", "The class that this rule paints.", |ui| paints.list(ui, "Paints", None, &mut class));
    rule.class = class.unwrap_or(rule.class);
    let upper = at_least(((heights.start() + heights.end()) / 2.0).round());
    soft_span_row(
        ui,
        ["Height", "In the terrain's own metres.", " m"],
        (&mut rule.height, &mut rule.fade.height),
        upper,
        heights,
    );
    soft_span_row(
        ui,
        ["Slope", "0 is level.", "°"],
        (&mut rule.slope, &mut rule.fade.slope),
        at_least(30.0),
        0.0..=90.0,
    );
    soft_span_row(
        ui,
        ["Flow", "0 on a crest, 1 in a main river.", ""],
        (&mut rule.flow, &mut rule.fade.flow),
        at_least(0.5),
        0.0..=1.0,
    );
    soft_span_row(
        ui,
        ["Deposit", "Where hydraulic erosion left sediment.", ""],
        (&mut rule.deposit, &mut rule.fade.deposit),
        at_least(0.3),
        0.0..=1.0,
    );
    const PATCHES: &str = "Paints only in patches, which cover about this share.";
    let had_patches = rule.patches.is_some();
    row(ui, "Patches", PATCHES, |ui| {
        let mut on = rule.patches.is_some();
        if ui.add(egui::Checkbox::without_text(&mut on)).accessible_name("Patches").on_hover_text(PATCHES).changed() {
            rule.patches = on.then_some(0.5);
        }
        if let Some(share) = &mut rule.patches {
            ui.add(number_field(share, 0.0..=1.0)).accessible_name("Patch cover").on_hover_text(PATCHES);
        }
    });
    fade_row(ui, ["Patches", ""], [had_patches, rule.patches.is_some()], &mut rule.fade.patches, 0.1);
    let mut opacity = rule.opacity.unwrap_or(1.0);
    slider_row(ui, "Opacity", "The most of a sample that it paints.", &mut opacity, 0.0..=1.0, "");
    rule.opacity = Some(opacity).filter(|&opacity| opacity < 1.0);
    row(ui, "Only over", "Paints only where this class is already.", |ui| {
        paints.list(ui, "Only over", Some("Any"), &mut rule.over)
    });
    ui.add_space(4.0);
}
