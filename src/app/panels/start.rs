//! The start screen: recent levels, the sample and the recipes. It lies over a new level, which can be worked on at once.

use egui::{Align2, Color32, Key, Ui, vec2};

use super::thumbnails;
use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::files::{Files, Intent};
use crate::app::tools::tiles::Tile;
use crate::app::widgets::hint;
use crate::storage::recipe::Builtin;

const MOST_RECENT: usize = 4;

fn recipes(ui: &mut Ui, files: &mut Files) {
    ui.horizontal(|ui| {
        let side = (ui.available_width() + ui.spacing().item_spacing.x) / Builtin::ALL.len() as f32
            - ui.spacing().item_spacing.x;
        for recipe in Builtin::ALL {
            let picture = thumbnails::of_recipe(ui, recipe);
            let tile =
                Tile { name: recipe.title.into(), help: recipe.about, picture, backdrop: Color32::from_gray(70) };
            if tile.show(ui, &format!("Start from {}", recipe.title), side.floor(), false).clicked() {
                files.request(Intent::FromRecipe(recipe));
            }
        }
    });
}

fn recent(ui: &mut Ui, context: &EditorContext, files: &Files) {
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
        for path in files.recent.iter().take(MOST_RECENT) {
            let [name, folder] = [path.file_name(), path.parent().and_then(|it| it.file_name())]
                .map(|it| it.unwrap_or_default().to_string_lossy());
            let row = egui::Button::selectable(false, name).shortcut_text(folder).truncate();
            if ui.add(row).on_hover_text(path.display().to_string()).clicked() {
                context.request(Action::OpenRecent(path.clone()));
            }
        }
    });
}

/// Returns whether it stays.
pub(crate) fn show(ctx: &egui::Context, context: &EditorContext, files: &mut Files, viewport: egui::Rect) -> bool {
    let mut stays = !ctx.input(|input| input.key_pressed(Key::Escape));
    let card = egui::Area::new(egui::Id::unique("start")).pivot(Align2::CENTER_TOP);
    card.fixed_pos(viewport.center_top() + vec2(0.0, 36.0)).show(ctx, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(12).show(ui, |ui| {
            ui.set_width((viewport.width() - 44.0).clamp(260.0, 500.0));
            ui.strong("Start from a recipe");
            recipes(ui, files);
            ui.horizontal_wrapped(|ui| {
                for action in [Action::OpenSample, Action::Open, Action::NewProject] {
                    text_button(ui, context, action, 0.0);
                }
                stays &= !ui.button("Flat Ground").on_hover_text("Goes on with the level behind this.").clicked();
            });
            if !files.recent.is_empty() {
                hint(ui, "Recent levels");
                recent(ui, context, files);
            }
        });
    });
    stays
}
