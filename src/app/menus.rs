//! The menu bar, and the menu of a right click.

use egui::Ui;

use super::App;
use super::actions::{Action, GIZMOS, LAND_TOOLS, MORE_BRUSHES, Switch, WORKS, WORKSPACES};
use super::adding::Addition;
use super::desk::Desk;
use super::files::Files;
use super::land::PictureUse;
use super::theme;
use super::widgets::{menu_item, text_button};
use crate::level::stock::Stock;
use crate::terrain::features::FeatureKind;

/// Groups of actions, with a line between them.
fn items(ui: &mut Ui, desk: &mut Desk, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|action| menu_item(ui, desk, action.clone()));
    }
}

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk, files: &Files) {
    use Action::*;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.menu_button("File", |ui| {
            items(ui, desk, &[&[New, NewProject, Open, OpenSample]]);
            recent_levels(ui, desk, files);
            items(
                ui,
                desk,
                &[
                    &[],
                    &[Save, SaveAs],
                    &[CompareWith, MergeWith, RecoverWork],
                    &[ImportHeights, ImportMask, ImportModel, Export, ExportMinimap],
                    &[Quit],
                ],
            );
        });
        ui.menu_button("Edit", |ui| {
            items(ui, desk, &[&[Undo, Redo], &[]]);
            selection_items(ui, desk);
            items(ui, desk, &[&[SelectAll], &GIZMOS.map(Gizmo), &[Toggle(Switch::LocalAxes), Preferences]]);
        });
        ui.menu_button("Add", |ui| additions(ui, desk));
        ui.menu_button("Terrain", |ui| {
            items(ui, desk, &[&[CreateTerrain, Reshape, AddArea, SplitIntoAreas], &WORKS.map(Work), &[]]);
            ui.menu_button("     Brush", |ui| {
                items(ui, desk, &[&LAND_TOOLS.map(Take), &MORE_BRUSHES.map(TakeBrush), &[SmallerBrush, LargerBrush]])
            });
            ui.menu_button("     Scatter", |ui| items(ui, desk, &[&[FillScatter, ClearScatter, ConvertScatter]]));
            let changes = [RaiseFeature, LowerFeature, EvenGrade, BakeFeature, DeleteFeature, MergeSculpt];
            items(ui, desk, &[&[Ruler, ChoosePicture(PictureUse::Reference)], &FeatureKind::ALL.map(Draw), &changes]);
        });
        ui.menu_button("Rig", |ui| {
            let poses = [SetRest, ReturnToRest, MirrorPose, MirrorToOtherSide];
            items(ui, desk, &[&[AddCharacter], &[AddJoint, RemoveJoint], &poses, &Switch::JOINTS.map(Toggle)]);
        });
        ui.menu_button("View", |ui| {
            let grid = [
                Switch::Overlay,
                Switch::WorldUnits,
                Switch::Snap,
                Switch::Contours,
                Switch::Reference,
                Switch::GroundDetail,
                Switch::LevelOfDetail,
            ]
            .map(Toggle);
            items(
                ui,
                desk,
                &[
                    &WORKSPACES.map(Enter),
                    &[Play, Toggle(Switch::ThirdPerson)],
                    &[Frame, TopDown, Toggle(Switch::FlatView), Toggle(Switch::Minimap)],
                    &grid,
                    &Switch::DEBUG.map(Toggle),
                ],
            );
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

fn additions(ui: &mut Ui, desk: &mut Desk) {
    let models: Vec<_> = desk.editor.assets.imported();
    for (title, group) in [("Shape", &Addition::SHAPES[..]), ("Light", &Addition::LIGHTS)] {
        ui.menu_button(format!("     {title}"), |ui| {
            group.iter().for_each(|&addition| menu_item(ui, desk, Action::Add(addition)))
        });
    }
    ui.menu_button("     Model", |ui| {
        items(ui, desk, &[&Stock::ALL.map(|stock| Action::Add(Addition::Stock(stock))), &[]]);
        egui::ScrollArea::vertical().show(ui, |ui| {
            let chosen = models.iter().filter(|asset| ui.button(format!("     {}", asset.name)).clicked());
            desk.requests.extend(chosen.map(|asset| Action::Add(Addition::Model(asset.id))));
        });
        menu_item(ui, desk, Action::ImportModel);
    });
    items(ui, desk, &[&Addition::OTHERS.map(Action::Add)]);
}

/// What can be done to the selection.
pub(crate) fn selection_items(ui: &mut Ui, desk: &mut Desk) {
    use Action::*;
    items(ui, desk, &[&[Cut, Copy, Paste, Duplicate, Delete], &[Rename, Drop, Ungroup, SelectChildren]]);
}

impl App {
    /// What is added from this menu stands where the click was.
    pub(super) fn show_context_menu(&mut self, ctx: &egui::Context) {
        let Some(place) = self.viewport.context_menu else { return };
        let (desk, mut open) = (&mut self.desk, true);
        let asked_elsewhere = std::mem::take(&mut desk.requests);
        let menu = egui::Popup::new(egui::Id::unique("context menu"), ctx.clone(), place, egui::LayerId::background());
        let menu = menu.kind(egui::PopupKind::Menu).layout(egui::Layout::top_down_justified(egui::Align::Min));
        menu.style(egui::containers::menu::menu_style).open_bool(&mut open).show(|ui| {
            ui.weak("     Add here");
            additions(ui, desk);
            ui.separator();
            items(ui, desk, &[&[Action::Copy, Action::Duplicate, Action::Delete, Action::Drop]]);
        });
        if let Some(Action::Add(addition)) = desk.requests.pop_if(|action| matches!(action, Action::Add(_))) {
            self.viewport.add_at(desk, addition, place);
        }
        desk.requests.extend(asked_elsewhere);
        self.viewport.context_menu.take_if(|_| !open);
    }
}
