//! The offer of the sample to someone who has not used Landwright before.

use egui::{Align2, vec2};

use super::App;
use super::actions::Action;
use super::widgets::text_button;

impl App {
    /// It goes once it is answered, or once there is any work.
    pub(super) fn offer_sample(&mut self, ctx: &egui::Context) {
        let desk = &mut self.desk;
        self.is_new_here &= self.files.recent.is_empty() && !desk.editor.is_unsaved() && desk.land.work.is_none();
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
                    text_button(ui, desk, Action::OpenSample, 0.0);
                    self.is_new_here = !ui.button("Not Now").on_hover_text("It is in the File menu too.").clicked();
                });
            });
        });
    }
}
