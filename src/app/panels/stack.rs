//! The list of a terrain's layers, with the topmost first.

use egui::{Sense, Ui, vec2};

use crate::app::actions::Action;
use crate::app::context::{Change, EditorContext};
use crate::app::controls::tool_button;
use crate::app::widgets::{ROW_HEIGHT, hint, list_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::FeatureRef;
use crate::render::icons::Icon;
use crate::terrain::stack::Layer;

/// What is being dragged: a feature's id.
struct Dragged(String);

pub(crate) fn show(ui: &mut Ui, context: &EditorContext) {
    let Some((terrain, features)) = context.ground().map(|(id, extension, _)| (id, extension.features.clone())) else {
        return;
    };
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.strong("Stack");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            [Action::LowerFeature, Action::RaiseFeature].into_iter().for_each(|it| tool_button(ui, context, it, false));
        });
    });
    egui::ScrollArea::vertical().id_salt("stack").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        if features.is_empty() {
            return hint(ui, "Roads, rivers, pads, stamps and noise regions are listed here, and stay editable.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        layer(ui, context, Layer::Sculpt);
        for (index, feature) in features.iter().enumerate().rev() {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let tick = ui.add(egui::Checkbox::without_text(&mut { feature.enabled }));
                let tick = tick.accessible_name(format!("{} is on", feature.id));
                if tick.on_hover_text("Off gives back the ground beneath it.").changed() {
                    let edit = FeatureRef::new(terrain, &feature.id).set().enabled(!feature.enabled);
                    context.request_edit(Edit::SetFeature(edit));
                }
                let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
                let icon = Icon::of_feature(feature.kind);
                let chosen = context.feature.as_ref() == Some(&feature.id);
                let row = list_row(ui, rect, &feature.id, 4.0, icon, &feature.id, chosen);
                row.dnd_set_drag_payload(Dragged(feature.id.clone()));
                if row.clicked() || row.drag_started() {
                    context.request_change(Change::Feature(feature.id.clone()));
                }
                if row.dnd_hover_payload::<Dragged>().is_some() {
                    ui.painter().rect_stroke(rect, 3.0, (1.0, egui::Color32::WHITE), egui::StrokeKind::Inside);
                }
                if let Some(dragged) = row.dnd_release_payload::<Dragged>().filter(|dragged| dragged.0 != feature.id) {
                    context.request_edit(Edit::SetFeature(FeatureRef::new(terrain, &dragged.0).set().index(index)));
                }
            });
        }
        layer(ui, context, Layer::Base);
    });
}

fn layer(ui: &mut Ui, context: &EditorContext, layer: Layer) {
    let (name, help) = match layer {
        Layer::Sculpt => ("Sculpt layer", "Brushes write here, over the features."),
        Layer::Base => ("Base", "Brushes write here, beneath the features."),
    };
    if ui.radio(context.settings.own.brush.layer == layer, name).on_hover_text(help).clicked() {
        context.request_change(Change::BrushLayer(layer));
    }
}
