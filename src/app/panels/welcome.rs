//! The offer of the sample to someone who has not used Landwright before.

use egui::{Align2, vec2};

use crate::app::App;
use crate::app::actions::Action;
use crate::app::widgets::text_button;

impl App {
    /// It goes once it is answered, or once there is any work.
    pub(crate) fn offer_sample(&mut self, ctx: &egui::Context) {
        let context = &mut self.context;
        self.is_new_here &= self.files.recent.is_empty() && !context.editor.is_unsaved() && context.land.work.is_none();
        if !self.is_new_here || self.viewport.is_playing() || self.dialog.is_some() || self.files.is_modal() {
            return;
        }
        let card = egui::Area::new(egui::Id::unique("welcome")).pivot(Align2::CENTER_TOP);
        card.fixed_pos(self.viewport.rect.center_top() + vec2(0.0, 40.0)).show(ctx, |ui| {
            egui::Frame::popup(ui.style()).inner_margin(12).show(ui, |ui| {
                ui.set_width(300.0);
                ui.strong("New to Landwright?");
                ui.label("The sample is an eroded island with a road and a river, all of it yours to change.");
                ui.horizontal(|ui| {
                    text_button(ui, context, Action::OpenSample, 0.0);
                    self.is_new_here = !ui.button("Not Now").on_hover_text("It is in the File menu too.").clicked();
                });
            });
        });
    }
}
