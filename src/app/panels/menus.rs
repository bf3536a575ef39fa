//! The menu bar, and the menu of a right click.

use std::path::PathBuf;

use egui::Ui;

use crate::app::actions::{Action, GIZMOS, LAND_TOOLS, MORE_BRUSHES, Switch, WORKS, WORKSPACES};
use crate::app::adding::Addition;
use crate::app::context::EditorContext;
use crate::app::files::Files;
use crate::app::land::PictureUse;
use crate::app::widgets::{menu_item, text_button};
use crate::app::{App, theme};
use crate::assets::builtin::BuiltinModel;
use crate::terrain::stack::features::FeatureKind;

pub(crate) enum Entry {
    /// With a line after them.
    Group(Vec<Action>),
    Menu(&'static str, Vec<Entry>),
    RecentLevels,
    ImportedModels,
}

fn group<const N: usize>(actions: [Action; N]) -> Entry {
    Entry::Group(actions.into())
}

fn additions() -> Vec<Entry> {
    let models = vec![
        group(BuiltinModel::ALL.map(|stock| Action::Add(Addition::BuiltinModel(stock)))),
        Entry::ImportedModels,
        group([Action::ImportModel]),
    ];
    vec![
        Entry::Menu("Shape", vec![group(Addition::SHAPES.map(Action::Add))]),
        Entry::Menu("Light", vec![group(Addition::LIGHTS.map(Action::Add))]),
        Entry::Menu("Model", models),
        group(Addition::OTHERS.map(Action::Add)),
    ]
}

fn for_selection() -> [Entry; 2] {
    use Action::*;
    [group([Cut, Copy, Paste, Duplicate, Delete]), group([Rename, Drop, Ungroup, SelectChildren])]
}

/// Every command. The menu bar and the command palette both show this.
pub(crate) fn all() -> Vec<Entry> {
    use Action::*;
    use Entry::Menu;
    use PictureUse::*;
    let [clipboard, arranging] = for_selection();
    let file = vec![
        group([New, NewProject, Open, OpenSample]),
        Entry::RecentLevels,
        group([Save, SaveAs, CheckForEngine]),
        group([CompareWith, MergeWith, RecoverWork]),
        group([ImportHeights, ImportMask, ImportModel, Export, ExportMinimap]),
        group([Quit]),
    ];
    let edit = vec![
        group([Undo, Redo]),
        clipboard,
        arranging,
        group([SelectAll]),
        group(GIZMOS.map(Gizmo)),
        group([Toggle(Switch::LocalAxes), Preferences]),
    ];
    let changes = group([RaiseFeature, LowerFeature, EvenGrade, BakeFeature, DeleteFeature, MergeSculpt]);
    let terrain = vec![
        group([CreateTerrain, Reshape, AddArea, SplitIntoAreas]),
        group(WORKS.map(Work)),
        Menu(
            "Brush",
            vec![group(LAND_TOOLS.map(Take)), group(MORE_BRUSHES.map(TakeBrush)), group([SmallerBrush, LargerBrush])],
        ),
        Menu("Feature", vec![group(FeatureKind::ALL.map(Draw)), changes]),
        Menu("Scatter", vec![group([FillScatter, ClearScatter, ConvertScatter])]),
        Menu("Picture", vec![group([StampBrush, StampFeature, Texture, Decal].map(ChoosePicture))]),
        group([Ruler, ChoosePicture(Reference)]),
    ];
    let poses = group([SetRest, ReturnToRest, MirrorPose, MirrorToOtherSide]);
    let rig = vec![group([AddCharacter]), group([AddJoint, RemoveJoint]), poses, group(Switch::JOINTS.map(Toggle))];
    let view = vec![
        group(WORKSPACES.map(Enter)),
        group([Play, Toggle(Switch::ThirdPerson)]),
        group([Frame, TopDown, Toggle(Switch::FlatView), Toggle(Switch::Minimap), Toggle(Switch::Statistics)]),
        group([Switch::Overlay, Switch::WorldUnits, Switch::Snap, Switch::Contours, Switch::Reference].map(Toggle)),
        group([Switch::GroundDetail, Switch::LevelOfDetail, Switch::Areas].map(Toggle)),
        Menu("Debug overlay", vec![Entry::Group(Switch::DEBUG[..5].iter().copied().map(Toggle).collect())]),
        Menu("Visibility in Land", vec![group(Switch::VISIBILITY.map(Toggle))]),
    ];
    let help = vec![group([Palette, Help])];
    vec![
        Menu("File", file),
        Menu("Edit", edit),
        Menu("Add", additions()),
        Menu("Terrain", terrain),
        Menu("Rig", rig),
        Menu("View", view),
        Menu("Help", help),
    ]
}

/// Each action, with the menus that lead to it.
pub(crate) fn flattened(entries: Vec<Entry>, path: &str) -> Vec<(Action, String)> {
    let inside = |entry| match entry {
        Entry::Group(actions) => actions.into_iter().map(|action| (action, path.to_owned())).collect(),
        Entry::Menu(title, entries) => {
            flattened(entries, &if path.is_empty() { title.into() } else { format!("{path} > {title}") })
        }
        Entry::RecentLevels | Entry::ImportedModels => Vec::new(),
    };
    entries.into_iter().flat_map(inside).collect()
}

fn items(ui: &mut Ui, context: &mut EditorContext, recent: &[PathBuf], entries: &[Entry]) {
    let room = ui.ctx().content_rect().height() - 50.0;
    egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
        for (index, entry) in entries.iter().enumerate() {
            match entry {
                Entry::Group(actions) => {
                    actions.iter().for_each(|action| menu_item(ui, context, action.clone()));
                    (index + 1 < entries.len()).then(|| ui.separator());
                }
                Entry::Menu(title, entries) => {
                    drop(ui.menu_button(format!("     {title}"), |ui| items(ui, context, recent, entries)))
                }
                Entry::RecentLevels => recent_levels(ui, context, recent),
                Entry::ImportedModels => {
                    let chosen = context
                        .editor
                        .assets
                        .imported()
                        .into_iter()
                        .filter(|asset| ui.button(format!("     {}", asset.name)).clicked());
                    context.requests.extend(chosen.map(|asset| Action::Add(Addition::Model(asset.id))));
                }
            }
        }
    });
}

pub(crate) fn show(ui: &mut Ui, context: &mut EditorContext, files: &Files) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for entry in all() {
            if let Entry::Menu(title, entries) = entry {
                ui.menu_button(title, |ui| items(ui, context, &files.recent, &entries));
            }
        }

        let width = (ui.available_width() / 3.0 - 8.0).min(88.0);
        ui.add_space((ui.max_rect().center().x - 1.5 * width - ui.cursor().left()).max(8.0));
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::PANEL;
        WORKSPACES.into_iter().for_each(|workspace| text_button(ui, context, Action::Enter(workspace), width));
    });
}

fn recent_levels(ui: &mut Ui, context: &mut EditorContext, recent: &[PathBuf]) {
    ui.menu_button("     Open Recent", |ui| {
        if recent.is_empty() {
            ui.weak("Levels that you open or save are listed here");
        }
        for path in recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy();
            if ui.add(egui::Button::new(name).shortcut_text(folder)).on_hover_text(path.display().to_string()).clicked()
            {
                context.requests.push(Action::OpenRecent(path.clone()));
            }
        }
    });
}

/// What can be done to the selection.
pub(crate) fn selection_items(ui: &mut Ui, context: &mut EditorContext) {
    items(ui, context, &[], &for_selection());
}

impl App {
    /// What is added from this menu stands where the click was.
    pub(crate) fn show_context_menu(&mut self, ctx: &egui::Context) {
        let Some(place) = self.viewport.context_menu else { return };
        let (context, mut open) = (&mut self.context, true);
        let asked_elsewhere = std::mem::take(&mut context.requests);
        let menu = egui::Popup::new(egui::Id::unique("context menu"), ctx.clone(), place, egui::LayerId::background());
        let menu = menu.kind(egui::PopupKind::Menu).layout(egui::Layout::top_down_justified(egui::Align::Min));
        menu.style(egui::containers::menu::menu_style).open_bool(&mut open).show(|ui| {
            ui.weak("     Add here");
            let edits = group([Action::Copy, Action::Duplicate, Action::Delete, Action::Drop]);
            items(ui, context, &[], &Vec::from_iter(additions().into_iter().chain([edits])));
        });
        if let Some(Action::Add(addition)) = context.requests.pop_if(|action| matches!(action, Action::Add(_))) {
            self.viewport.add_at(context, addition, place);
        }
        context.requests.extend(asked_elsewhere);
        self.viewport.context_menu.take_if(|_| !open);
    }
}
