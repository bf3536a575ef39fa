//! The list of every gesture and shortcut.

use egui::Ui;

use crate::app::actions::Action;
use crate::app::widgets::buttons;

const GESTURES: &[(&str, &str)] = &[
    ("Use the tool, or select", "Left click or drag"),
    ("Lower with Sculpt", "Shift + left drag"),
    ("Pick a height for Set Height", "Ctrl + click"),
    ("Erase scatter, or dig with Cliff", "Shift + left drag"),
    ("Make entities of scatter", "Ctrl + click"),
    ("Turn the stamp", "Shift + wheel"),
    ("Lift a feature's point", "Shift + left drag"),
    ("Finish drawing a feature", "Enter, or a double click"),
    ("Add to the selection", "Shift or Ctrl + click"),
    ("Go inside a group", "Double click"),
    ("Stretch a block", "Drag the dot on a face"),
    ("Add here, in Level", "Right click"),
    ("Cancel", "Escape"),
    ("Look", "Right drag, or Z + left drag"),
    ("Fly while looking", "W A S D, Q down, E up"),
    ("Fly at any time", "Arrows, Page Down, Page Up"),
    ("Fly four times as fast", "Shift"),
    ("Pan", "Middle drag, or Space + left drag"),
    ("Orbit", "Alt + left drag, or C + left drag"),
    ("Dolly", "Alt + wheel, Ctrl + wheel, or pinch"),
    ("Brush radius", "Wheel over the ground"),
    ("Fly speed", "Wheel elsewhere, or while looking"),
    ("Scale the interface", "Ctrl + plus, minus or 0"),
    ("Walk, run and jump in Play", "W A S D, Shift, Space"),
    ("Turn in Play", "Mouse, or the arrows"),
    ("First or third person", "V"),
    ("Stop playing", "Escape"),
];

/// Returns whether it was closed.
pub(crate) fn show(ui: &mut Ui) -> bool {
    let keys = |action: Action| {
        let spec = action.spec();
        (spec.label.trim_end_matches('…'), spec.keys(ui.ctx()).join(", "))
    };
    let shortcuts: Vec<_> = Action::with_shortcuts().into_iter().map(keys).collect();
    let gestures: Vec<_> = GESTURES.iter().map(|&(what, how)| (what, how.to_owned())).collect();
    let (first, second) = shortcuts.split_at(shortcuts.len().div_ceil(2));
    let height = ui.ctx().content_rect().height() - 150.0;
    egui::ScrollArea::both().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for (index, column) in [&gestures[..], first, second].into_iter().enumerate() {
                ui.vertical(|ui| {
                    egui::Grid::new(("help", index)).spacing([12.0, 1.0]).min_row_height(17.0).show(ui, |ui| {
                        for (what, how) in column {
                            ui.weak(*what);
                            ui.label(how);
                            ui.end_row();
                        }
                    });
                });
                ui.add_space(10.0);
            }
        });
    });
    buttons(ui, &["Close"], None).is_some()
}
