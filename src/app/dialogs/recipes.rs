//! The dialogs of recipes: starting a level from one, and saving one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::files::{Files, Intent, Purpose};
use crate::app::widgets::{buttons, hint};
use crate::editor::queries::Query;
use crate::storage::recipe::Builtin;

/// Returns whether the dialog is done. With no recipe chosen, the ground is flat.
pub(super) fn new_level(ui: &mut Ui, chosen: &mut Option<&'static Builtin>, files: &mut Files) -> bool {
    let mut is_taken = false;
    for recipe in [None].into_iter().chain(Builtin::ALL.iter().map(Some)) {
        let (title, about) =
            recipe.map_or(("Flat Ground", "512 m a side, to sculpt by hand."), |it| (it.title, it.about));
        let words = (egui::RichText::new(title).strong(), egui::Atom::grow(), egui::RichText::new(about).small());
        let button =
            egui::Button::new(words).selected(*chosen == recipe).min_size(egui::vec2(ui.available_width(), 30.0));
        let response = ui.add(button).accessible_name(title);
        if response.clicked() {
            *chosen = recipe;
        }
        is_taken |= response.double_clicked();
    }
    hint(ui, "A recipe makes 1 km of land. Each of its steps is in the Stack panel, and can be changed at any time.");
    let answer = buttons(ui, &["Create", "Cancel"], None).or(is_taken.then_some(0));
    if answer == Some(0) {
        files.request(chosen.map_or(Intent::New, Intent::FromRecipe));
    }
    answer.is_some()
}

#[derive(Default)]
pub(crate) struct SavingRecipe {
    /// The ids of the features that stay out of it.
    left_out: BTreeSet<String>,
    is_done: bool,
}

impl SavingRecipe {
    fn ids(context: &EditorContext) -> Vec<String> {
        let features = context.ground().into_iter().flat_map(|(_, extension, _)| extension.features.iter());
        features.filter(|feature| !feature.kind.is_layer()).map(|feature| feature.id.clone()).collect()
    }

    /// Returns whether the dialog is done.
    pub(super) fn show(&mut self, ui: &mut Ui, context: &EditorContext, files: &mut Files) -> bool {
        let ids = Self::ids(context);
        for id in ids.iter().rev() {
            let mut is_in = !self.left_out.contains(id);
            if ui.checkbox(&mut is_in, id).changed() && !self.left_out.remove(id) {
                self.left_out.insert(id.clone());
            }
        }
        hint(ui, "What brushes made belongs to this level, and stays here.");
        let refusal = ids.iter().all(|id| self.left_out.contains(id)).then_some("Tick at least one");
        let answer = buttons(ui, &["Save…", "Cancel"], refusal);
        if answer == Some(0) {
            files.choose(Purpose::SaveRecipe, context);
        }
        self.is_done || answer == Some(1)
    }

    pub(crate) fn write(&mut self, context: &mut EditorContext, file: PathBuf) {
        let ids = Self::ids(context).into_iter().filter(|id| !self.left_out.contains(id)).collect();
        let terrain = context.terrain().map(|id| id.to_string());
        match context.editor.ask(&Query::SaveRecipe { terrain, file: file.clone(), ids: Some(ids) }) {
            Ok(_) => {
                context.log.tell(format!("Saved {}", file.display()));
                self.is_done = true;
            }
            Err(error) => context.log.error(error),
        }
    }
}
