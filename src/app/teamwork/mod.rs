//! Comparing the level with another version of it, and merging the two.

mod comparing;
mod merging;
mod picker;

use egui::{Panel, Ui};

use super::context::EditorContext;
pub(crate) use merging::Merging;
pub(crate) use picker::Picker;

#[derive(Default)]
pub(crate) struct Teamwork {
    comparing: Option<comparing::Comparing>,
    merging: Option<Merging>,
}

impl EditorContext {
    pub(crate) fn poll_teamwork(&mut self, ctx: &egui::Context) {
        self.teamwork.comparing.iter_mut().for_each(|comparing| comparing.keep_up(ctx, &self.editor));
        self.poll_merge();
    }
}

/// Above the inspector, while there is either.
pub(crate) fn show_panel(ui: &mut Ui, context: &mut EditorContext, aspect: f64) {
    if context.teamwork.merging.is_some() {
        Panel::top("conflicts").show(ui, |ui| merging::show(ui, context, aspect));
    }
    if context.teamwork.comparing.is_some() {
        Panel::top("comparison").show(ui, |ui| context.teamwork.comparing.take_if(|comparing| !comparing.show(ui)));
    }
}
