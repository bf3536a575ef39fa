//! The menu bar, the tool bar and the status bar.

use egui::{Align, Layout, RichText, Ui};

use super::actions::{Action, LAND_TOOLS, Switch, WORKSPACES};
use super::desk::Desk;
use super::files::Files;
use super::theme;
use super::viewport::Viewport;
use super::widgets::{menu_item, text_button, tool_button};
use crate::editor::settings::Workspace;
use crate::terrain::palette;

/// Groups of actions, with a line between them.
fn items(ui: &mut Ui, desk: &mut Desk, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|action| menu_item(ui, desk, action.clone()));
    }
}

pub(crate) fn menus(ui: &mut Ui, desk: &mut Desk, files: &Files) {
    use Action::*;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.menu_button("File", |ui| {
            items(ui, desk, &[&[New, Open]]);
            recent_levels(ui, desk, files);
            items(ui, desk, &[&[], &[Save, SaveAs], &[Quit]]);
        });
        ui.menu_button("Edit", |ui| items(ui, desk, &[&[Undo, Redo], &[Preferences]]));
        ui.menu_button("Terrain", |ui| {
            items(ui, desk, &[&[CreateTerrain], &LAND_TOOLS.map(Take), &[SmallerBrush, LargerBrush]])
        });
        ui.menu_button("View", |ui| {
            let grid = [Switch::Overlay, Switch::WorldUnits, Switch::Snap].map(Toggle);
            items(ui, desk, &[&WORKSPACES.map(Enter), &[Frame, TopDown], &grid, &Switch::DEBUG.map(Toggle)]);
            ui.separator();
            ui.menu_button("     Visibility in Land", |ui| items(ui, desk, &[&Switch::VISIBILITY.map(Toggle)]));
        });
        ui.menu_button("Help", |ui| items(ui, desk, &[&[Help]]));

        let width = 88.0;
        ui.add_space((ui.max_rect().center().x - 1.5 * width - ui.cursor().left()).max(8.0));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::PANEL;
        WORKSPACES.into_iter().for_each(|workspace| text_button(ui, desk, Enter(workspace), width));
    });
}

fn recent_levels(ui: &mut Ui, desk: &mut Desk, files: &Files) {
    ui.menu_button("     Open Recent", |ui| {
        if files.recent.is_empty() {
            ui.weak("Levels that you open or save are listed here");
        }
        for path in &files.recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy();
            if ui.add(egui::Button::new(name).shortcut_text(folder)).on_hover_text(path.display().to_string()).clicked()
            {
                desk.requests.push(Action::OpenRecent(path.clone()));
            }
        }
    });
}

pub(crate) fn tools(ui: &mut Ui, desk: &mut Desk) {
    use Action::*;
    ui.horizontal(|ui| {
        ui.set_height(28.0);
        ui.spacing_mut().item_spacing.x = 2.0;
        let roomy = ui.available_width() > 900.0;
        let mut group = |ui: &mut Ui, actions: &[Action], named: bool| {
            actions.iter().for_each(|action| tool_button(ui, desk, action.clone(), named && roomy));
            ui.add(egui::Separator::default().spacing(12.0));
        };
        group(ui, &[Open, Save], false);
        group(ui, &[Undo, Redo], false);
        group(ui, &LAND_TOOLS.map(Take), true);
        group(ui, &[CreateTerrain], true);
        group(ui, &[Toggle(Switch::Overlay), Toggle(Switch::Snap)], false);
        group(ui, &[Frame, TopDown], false);
    });
}

pub(crate) fn status(ui: &mut Ui, desk: &Desk, viewport: &Viewport) {
    let item = |ui: &mut Ui, name: &str, value: String| {
        ui.label(RichText::new(format!("{name} {value}")).size(12.5));
        ui.add_space(14.0);
    };
    ui.horizontal(|ui| {
        let level = desk.editor.level();
        match viewport.ground_under_pointer(desk).and_then(|hit| Some((hit, level.terrains().get(&hit.terrain)?))) {
            Some((hit, terrain)) => {
                let at = glam::dvec2(hit.local.x, hit.local.z);
                item(ui, "Position", format!("{:.2}, {:.2}", hit.point.x, hit.point.z));
                item(ui, "Height", format!("{:.2} m", terrain.height_at(at).unwrap_or(hit.local.y)));
                item(ui, "Slope", terrain.slope_at(at).map_or("", |slope| slope.name()).to_owned());
                item(ui, "Paint", terrain.class_at(at).map(palette::label).unwrap_or_default());
            }
            None if desk.settings.mode == Workspace::Character => {}
            None => drop(ui.label(RichText::new("Point at the ground to read it").size(12.5).weak())),
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            item(ui, "Chunks waiting", viewport.chunks_waiting(desk).to_string());
            item(ui, "Fly speed", format!("{:.1} m/s", desk.settings.own.fly_speed));
        });
    });
}
