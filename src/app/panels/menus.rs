//! The menu bar, and the menu of a right click.

use std::path::PathBuf;

use egui::Ui;

use crate::app::actions::menus::{Entry, additions, all, for_selection, group};
use crate::app::actions::{Action, Addition, ToolKind, WORKSPACES};
use crate::app::context::EditorContext;
use crate::app::controls::{menu_item, text_button};
use crate::app::theme;

pub(super) fn items(ui: &mut Ui, context: &EditorContext, recent: &[PathBuf], entries: &[Entry]) {
    let room = ui.ctx().content_rect().height() - 50.0;
    egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
        for (index, entry) in entries.iter().enumerate() {
            match entry {
                Entry::Group(actions) => {
                    actions.iter().for_each(|action| menu_item(ui, context, action.clone()));
                    if index + 1 < entries.len() {
                        ui.separator();
                    }
                }
                Entry::Menu(title, entries) => {
                    drop(ui.menu_button(format!("     {title}"), |ui| items(ui, context, recent, entries)))
                }
                Entry::RecentLevels => recent_levels(ui, context, recent),
                Entry::ImportedModels => {
                    for asset in context.editor.assets.imported() {
                        if ui.button(format!("     {}", asset.name)).clicked() {
                            context.request(Action::Take(ToolKind::Place(Addition::Model(asset.id))));
                        }
                    }
                }
            }
        }
    });
}

pub(crate) fn show(ui: &mut Ui, context: &EditorContext, recent: &[PathBuf]) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for entry in all() {
            if let Entry::Menu(title, entries) = entry {
                ui.menu_button(title, |ui| items(ui, context, recent, &entries));
            }
        }

        let width = (ui.available_width() / 3.0 - 8.0).min(88.0);
        ui.add_space((ui.max_rect().center().x - 1.5 * width - ui.cursor().left()).max(8.0));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::PANEL;
        WORKSPACES.into_iter().for_each(|workspace| text_button(ui, context, Action::Enter(workspace), width));
    });
}

fn recent_levels(ui: &mut Ui, context: &EditorContext, recent: &[PathBuf]) {
    ui.menu_button("     Open Recent", |ui| {
        if recent.is_empty() {
            ui.weak("Levels that you open or save are listed here");
        }
        for path in recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy();
            if ui.add(egui::Button::new(name).shortcut_text(folder)).on_hover_text(path.display().to_string()).clicked()
            {
                context.request(Action::OpenRecent(path.clone()));
            }
        }
    });
}

/// What can be done to the selection.
pub(crate) fn selection_items(ui: &mut Ui, context: &EditorContext) {
    items(ui, context, &[], &for_selection());
}

/// The menu of a right click in the viewport. Returns what it was asked to add there, and whether it stays open.
pub(crate) fn show_at_click(
    ctx: &egui::Context,
    context: &EditorContext,
    place: egui::Pos2,
) -> (Option<Addition>, bool) {
    let asked_elsewhere = context.take_requests();
    let mut is_open = true;
    let menu = egui::Popup::new(egui::Id::unique("context menu"), ctx.clone(), place, egui::LayerId::background());
    let menu = menu.kind(egui::PopupKind::Menu).layout(egui::Layout::top_down_justified(egui::Align::Min));
    menu.style(egui::containers::menu::menu_style).open_bool(&mut is_open).show(|ui| {
        ui.weak("     Add here");
        let edits =
            group([Action::Copy, Action::Duplicate, Action::Delete, Action::Drop, Action::Group, Action::Ungroup]);
        items(ui, context, &[], &Vec::from_iter(additions().into_iter().chain([edits])));
    });
    let mut added = None;
    for action in context.take_requests() {
        match action {
            Action::Take(ToolKind::Place(addition)) => added = Some(addition),
            Action::Take(ToolKind::Block(block)) => added = Some(Addition::Block(block)),
            other => context.request(other),
        }
    }
    for action in asked_elsewhere {
        context.request(action);
    }
    (added, is_open)
}
