//! The offer of the sample to someone who has not used Landwright before.

use egui::{Align2, vec2};

use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::controls::text_button;

/// Returns whether the offer still stands.
pub(crate) fn show(ctx: &egui::Context, context: &EditorContext, viewport: egui::Rect) -> bool {
    let mut stands = true;
    let card = egui::Area::new(egui::Id::unique("welcome")).pivot(Align2::CENTER_TOP);
    card.fixed_pos(viewport.center_top() + vec2(0.0, 40.0)).show(ctx, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(12).show(ui, |ui| {
            ui.set_width(300.0);
            ui.strong("New to Landwright?");
            ui.label("The sample is an eroded island with a road and a river, all of it yours to change.");
            ui.horizontal(|ui| {
                text_button(ui, context, Action::OpenSample, 0.0);
                stands = !ui.button("Not Now").on_hover_text("It is in the File menu too.").clicked();
            });
        });
    });
    stands
}
