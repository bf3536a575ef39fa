//! The list of a terrain's layers, with the topmost first.

use crate::app::widgets::{SWITCH_WIDTH, icon_switch};
use egui::{Color32, Sense, Ui, vec2};
use uuid::Uuid;

use super::menus::items;
use crate::app::actions::{Action, ToolKind, menus};
use crate::app::context::{Change, EditorContext};
use crate::app::controls::tool_button;
use crate::app::theme;
use crate::app::widgets::{ROW_HEIGHT, hint, list_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::FeatureRef;
use crate::render::icons::Icon;
use crate::terrain::stack::Layer;
use crate::terrain::stack::features::Feature;
use crate::tools::stroke::BrushKind;

/// What is being dragged: a feature's id.
struct Dragged(String);

pub(crate) fn show(ui: &mut Ui, context: &EditorContext) {
    let Some((terrain, features)) = context.ground().map(|(id, extension, _)| (id, extension.features.clone())) else {
        return;
    };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            [Action::LowerFeature, Action::RaiseFeature].into_iter().for_each(|it| tool_button(ui, context, it, false));
            let mut entries = vec![menus::group(ToolKind::PREVIEWS.map(Action::Take))];
            entries.extend(menus::stack_additions());
            let add = ui.menu_button("Add", |ui| items(ui, context, &[], &entries)).response;
            add.accessible_name("Add to Stack")
                .on_hover_text("Adds land, erosion, rules, a biome, a layer or a recipe.");
        });
    });
    egui::ScrollArea::vertical().id_salt("stack").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        if features.is_empty() {
            return hint(
                ui,
                "Land, erosion, paint rules, biomes, layers, roads and rivers are listed here, and stay editable.",
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        outer_layer(ui, context, Layer::Sculpt);
        for (index, feature) in features.iter().enumerate().rev() {
            ui.horizontal(|ui| feature_row(ui, context, terrain, index, feature));
        }
        outer_layer(ui, context, Layer::Base);
    });
}

fn is_written_to(context: &EditorContext, layer: Layer) -> bool {
    let brushes = context.brush().map_or(vec![BrushKind::Sculpt, BrushKind::Paint], |brush| vec![brush]);
    brushes.into_iter().any(|brush| context.layer_of(brush) == layer)
}

fn feature_row(ui: &mut Ui, context: &EditorContext, terrain: Uuid, index: usize, feature: &Feature) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let set = || FeatureRef::new(terrain, &feature.id).set();
    let tick = ui.add(egui::Checkbox::without_text(&mut { feature.is_on }));
    let tick = tick.accessible_name(format!("{} is on", feature.id));
    if tick.on_hover_text("Off gives back the ground beneath it.").changed() {
        context.request_edit(Edit::SetFeature(set().enabled(!feature.is_on)));
    }
    let (rect, _) =
        ui.allocate_exact_size(vec2(ui.available_width() - 2.0 * SWITCH_WIDTH - 6.0, ROW_HEIGHT), Sense::hover());
    let chosen = context.feature.as_ref() == Some(&feature.id);
    let row = ui.scope(|ui| {
        ui.multiply_opacity(if feature.enabled { 1.0 } else { 0.5 });
        list_row(ui, rect, &feature.id, 4.0, Icon::of_feature(feature.kind), &feature.id, chosen)
    });
    let row = row.inner;
    if Layer::of(feature).is_some_and(|layer| is_written_to(context, layer)) {
        ui.painter().rect_stroke(rect, 3.0, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
    }
    row.dnd_set_drag_payload(Dragged(feature.id.clone()));
    if row.clicked() || row.drag_started() {
        let id = feature.id.clone();
        context.request_change(if feature.kind.is_layer() { Change::Layer(id) } else { Change::Feature(id) });
    }
    if row.dnd_hover_payload::<Dragged>().is_some() {
        ui.painter().rect_stroke(rect, 3.0, (1.0, Color32::WHITE), egui::StrokeKind::Inside);
    }
    if let Some(dragged) = row.dnd_release_payload::<Dragged>().filter(|dragged| dragged.0 != feature.id) {
        context.request_edit(Edit::SetFeature(FeatureRef::new(terrain, &dragged.0).set().index(index)));
    }
    const SOLO: &str = "Solo: hides the others that make heights, paint or plants, as this one does.";
    if icon_switch(ui, Icon::Solo, &format!("Solo {}", feature.id), SOLO, feature.solo) {
        context.request_edit(Edit::SetFeature(set().solo(!feature.solo)));
    }
    if icon_switch(ui, Icon::Lock, &format!("Lock {}", feature.id), "Lock: nothing changes it.", feature.locked) {
        context.request_edit(Edit::SetFeature(set().locked(!feature.locked)));
    }
}

fn outer_layer(ui: &mut Ui, context: &EditorContext, layer: Layer) {
    let (name, help) = match layer {
        Layer::Base => ("Base", "Brushes write here, beneath the stack."),
        _ => ("Top layer", "Brushes write here, over the whole stack."),
    };
    if ui.radio(is_written_to(context, layer), name).on_hover_text(help).clicked() {
        context.request_change(Change::BrushLayer(layer));
    }
}
