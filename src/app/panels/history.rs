//! The steps that can be undone and redone.

use egui::{RichText, Ui};

use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::app::widgets::ROW_HEIGHT;

pub(crate) fn show(ui: &mut Ui, context: &EditorContext) {
    let (steps, done) = context.editor.history().steps();
    ui.spacing_mut().item_spacing.y = 0.0;
    let list = egui::ScrollArea::vertical().id_salt("history").auto_shrink(false).min_scrolled_height(0.0);
    list.stick_to_bottom(true).show_rows(ui, ROW_HEIGHT, steps.len() + 1, |ui, rows| {
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
            for count in rows {
                let label =
                    count.checked_sub(1).map_or("The start".to_owned(), |step| format!("{count}. {}", steps[step]));
                let words = RichText::new(label).color(if count > done { theme::MUTED } else { theme::TEXT });
                let row =
                    egui::Button::selectable(count == done, words).truncate().min_size(egui::vec2(0.0, ROW_HEIGHT));
                if ui.add(row).on_hover_text("Goes to the level as it was after this.").clicked() {
                    context.request(Action::GoToStep(count));
                }
            }
        });
    });
}
