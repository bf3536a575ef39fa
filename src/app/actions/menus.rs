//! The menus that the actions are in.

use super::SidePanel;
use super::{Action, Addition, GIZMOS, Switch, ToolKind, WORKSPACES};
use crate::assets::builtin::BuiltinModel;
use crate::editor::ops::aligning::{Axis, Edge};
use crate::level::extras::Block;
use crate::storage::recipe::Builtin;
use crate::terrain::stack::features::FeatureKind;

pub(crate) enum Entry {
    /// With a line after them.
    Group(Vec<Action>),
    Menu(&'static str, Vec<Entry>),
    RecentLevels,
    ImportedModels,
}

pub(crate) fn group<const N: usize>(actions: [Action; N]) -> Entry {
    Entry::Group(actions.into())
}

pub(crate) fn additions() -> Vec<Entry> {
    let models = vec![
        group(BuiltinModel::ALL.map(|builtin| Action::Take(ToolKind::Place(Addition::BuiltinModel(builtin))))),
        Entry::ImportedModels,
        group([Action::ImportModel]),
    ];
    vec![
        Entry::Menu("Blockout", vec![group(Block::ALL.map(ToolKind::Block).map(Action::Take))]),
        Entry::Menu(
            "Shape",
            vec![
                group(Addition::SHAPES.map(ToolKind::Place).map(Action::Take)),
                Entry::Menu("Advanced", vec![group(Addition::ENGINE_SHAPES.map(ToolKind::Place).map(Action::Take))]),
            ],
        ),
        Entry::Menu("Light", vec![group(Addition::LIGHTS.map(ToolKind::Place).map(Action::Take))]),
        Entry::Menu("Model", models),
        group(Addition::OTHERS.map(ToolKind::Place).map(Action::Take)),
    ]
}

/// What can be added to the stack, besides the features that are drawn.
pub(crate) fn stack_additions() -> Vec<Entry> {
    use Action::*;
    vec![
        group([FeatureKind::Sculpt, FeatureKind::Paint, FeatureKind::Biome].map(AddEntry)),
        group([Take(ToolKind::CopyGround)]),
        Entry::Menu("Recipe", vec![Entry::Group(Builtin::ALL.iter().map(AddRecipe).collect())]),
        group([OpenRecipe, SaveRecipe]),
    ]
}

pub(crate) fn aligning() -> Vec<Entry> {
    let axes = [Axis::X, Axis::Y, Axis::Z];
    let edges = axes.map(|axis| group([Edge::Min, Edge::Centre, Edge::Max].map(|edge| Action::Align(axis, edge))));
    edges.into_iter().chain([group(axes.map(Action::Distribute))]).collect()
}

pub(crate) fn for_selection() -> [Entry; 4] {
    use Action::*;
    [
        group([Cut, Copy, Paste, Duplicate, Delete]),
        group([Rename, Drop, ToTopLevel, SelectChildren]),
        group([Group, Ungroup, SavePrefab]),
        group([Hide, Isolate, ShowAll, Lock]),
    ]
}

/// Every command. The menu bar and the command palette both show this.
pub(crate) fn all() -> Vec<Entry> {
    use super::PictureUse::*;
    use Action::*;
    use Entry::Menu;
    let [clipboard, arranging, grouping, hiding] = for_selection();
    let file = vec![
        group([New, NewProject, Open, OpenSample]),
        Entry::RecentLevels,
        group([Save, SaveAs, CheckForEngine, RecordScript]),
        group([CompareWith, MergeWith, RecoverWork]),
        group([
            ImportHeights,
            ImportMask,
            ImportSplat,
            ChoosePicture(Material),
            ImportModel,
            ExportProject,
            Export,
            ExportMinimap,
        ]),
        group([Screenshot]),
        group([Quit]),
    ];
    let edit = vec![
        group([Undo, Redo]),
        clipboard,
        arranging,
        grouping,
        Menu("Align", aligning()),
        group([SelectAll]),
        group(GIZMOS.map(Gizmo)),
        group([Toggle(Switch::LocalAxes), Preferences, Shortcuts]),
    ];
    let changes =
        group([RaiseFeature, LowerFeature, EvenGrade, DuplicateFeature, BakeFeature, DeleteFeature, MergeSculpt]);
    let terrain = vec![
        group([CreateTerrain, Reshape, Take(ToolKind::AddArea), SplitIntoAreas]),
        group(ToolKind::PREVIEWS.map(Take)),
        Menu(
            "Brush",
            vec![Entry::Group(ToolKind::select_and_brushes().map(Take).collect()), group([SmallerBrush, LargerBrush])],
        ),
        Menu(
            "Feature",
            vec![
                group(FeatureKind::DRAWN.map(ToolKind::Draw).map(Take)),
                group([ToolKind::Route, ToolKind::TraceRiver].map(Take)),
                changes,
            ],
        ),
        Menu("Stack", stack_additions()),
        Menu("Scatter", vec![group([FillScatter, ClearScatter, ConvertScatter])]),
        Menu("Picture", vec![group([StampBrush, StampFeature, Mask, Tip, Decal].map(ChoosePicture))]),
        group([Take(ToolKind::Ruler), ChoosePicture(Reference)]),
    ];
    let poses = group([SetRest, ReturnToRest, MirrorPose, MirrorToOtherSide]);
    let rig = vec![group([AddCharacter]), group([AddJoint, RemoveJoint]), poses, group(Switch::JOINTS.map(Toggle))];
    let view = vec![
        group(WORKSPACES.map(Enter)),
        group([Play, Toggle(Switch::ThirdPerson)]),
        group([Frame, TopDown, Toggle(Switch::FlatView), Toggle(Switch::Minimap), Toggle(Switch::Statistics)]),
        group([Switch::Overlay, Switch::WorldUnits, Switch::Snap, Switch::Contours, Switch::Reference].map(Toggle)),
        group(
            [Switch::GroundDetail, Switch::GroundCover, Switch::Wind, Switch::LevelOfDetail, Switch::Areas].map(Toggle),
        ),
        Menu("Hide and lock", vec![hiding]),
        Menu("Camera", vec![group([AddBookmark, LookThrough(None), CameraToView])]),
        Menu("Panel", vec![group([SidePanel::Stack, SidePanel::Browser, SidePanel::History].map(Show))]),
        Menu("Debug overlay", vec![Entry::Group(Switch::DEBUG[..6].iter().copied().map(Toggle).collect())]),
        Menu("Visibility in Land", vec![group(Switch::VISIBILITY.map(Toggle))]),
    ];
    let help = vec![group([Palette, Help, CopyLogPath])];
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

/// Every command, once.
pub(crate) fn commands() -> Vec<Action> {
    let mut found: Vec<Action> = Vec::new();
    for (action, _) in flattened(all(), "") {
        if !found.contains(&action) {
            found.push(action);
        }
    }
    found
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
