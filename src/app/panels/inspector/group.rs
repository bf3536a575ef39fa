//! What the inspector offers for a group, and for several things at once.

use egui::Ui;

use crate::app::actions::{Action, menus};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::panels::menus::items;
use crate::app::widgets::hint;
use crate::level::Entity;

pub(super) fn several(ui: &mut Ui, context: &EditorContext) {
    ui.horizontal(|ui| {
        text_button(ui, context, Action::Group, 0.0);
        ui.menu_button("Align and Distribute", |ui| items(ui, context, &[], &menus::aligning()));
    });
}

pub(super) fn own(ui: &mut Ui, context: &EditorContext, entity: &Entity) {
    if entity.block().is_some() {
        hint(ui, "A block. Its scale is its size in metres, and the dot on each face stretches it.");
    } else if entity.is_group() {
        match entity.prefab() {
            Some(link) => hint(
                ui,
                &format!(
                    "A copy of the prefab {:?}. Change what is inside, and save it again for all copies to follow.",
                    link.name
                ),
            ),
            None => hint(ui, "A group. A double click in the viewport goes inside."),
        }
        ui.horizontal(|ui| {
            [Action::SavePrefab, Action::Ungroup].into_iter().for_each(|it| text_button(ui, context, it, 0.0))
        });
    }
}
