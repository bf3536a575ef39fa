//! The list of a level's entities.

use egui::{ScrollArea, Ui};

use super::desk::Desk;
use super::theme;
use super::widgets::paint_icon;
use crate::render::icons::Icon;

#[derive(Default)]
pub(crate) struct Outliner {}

impl Outliner {
    pub(crate) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.add_space(4.0);
        ui.strong("Outliner");
        let stage = desk.stage();
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, 20.0, stage.actors.len(), |ui, rows| {
            for entity in stage.actors[rows].iter().map(|actor| &actor.entity) {
                let row = ui.selectable_label(desk.selection.contains(&entity.id), format!("      {}", entity.name));
                paint_icon(
                    ui.painter(),
                    Icon::of(entity),
                    row.rect.left_center() + egui::vec2(13.0, 0.0),
                    13.0,
                    theme::TEXT,
                );
                if row.clicked() {
                    desk.selection = [entity.id].into();
                }
            }
        });
    }
}
