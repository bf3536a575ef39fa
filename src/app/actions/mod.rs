//! Everything that a menu, a button or a shortcut can ask for. All three, and Help, read this table.

mod addition;
pub(crate) mod bindings;
pub(crate) mod menus;
mod spec;
mod switch;
mod tools;

use crate::editor::ops::aligning::{Axis, Edge};
use crate::storage::recipe::Builtin;
use crate::terrain::stack::features::FeatureKind;
use egui::Key;
use egui::Modifiers;
use glam::DVec3;

use crate::editor::settings::Workspace;
use crate::render::icons::Icon;
use crate::terrain::palette::MapKind;
use crate::tools::gizmo::GizmoMode;

pub(crate) use addition::Addition;
pub(crate) use spec::Spec;
use spec::spec;
pub(crate) use switch::Switch;
pub(crate) use tools::{PreviewKind, ToolKind};

/// What a picture that the user chooses is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PictureUse {
    StampBrush,
    StampFeature,
    Mask,
    Tip,
    Material,
    /// One map of the chosen class.
    Map(MapKind),
    Reference,
    Decal,
}

impl PictureUse {
    fn spec(self) -> Spec {
        match self {
            Self::StampBrush => spec("Stamp Heightmap…", "Any heightmap becomes the Stamp brush's shape."),
            Self::StampFeature => spec("Feature Heightmap…", "Any heightmap becomes this stamp feature's shape."),
            Self::Mask => spec(
                "Mask Picture…",
                "The entry works where the picture is bright. It spans the polygon, or the terrain.",
            ),
            Self::Tip => {
                spec("Brush Tip…", "A picture shapes the dabs of every brush. Its bright or opaque parts count.")
            }
            Self::Material => spec(
                "Import Material…",
                "A zip or any one picture of a texture set. You can also drop its folder on the window.",
            ),
            Self::Map(_) => spec("Change…", "Chooses another picture for this map. It is copied into the project."),
            Self::Decal => {
                spec("Decal Image…", "A PNG, which may be partly clear, or a JPEG. It is copied into the project.")
            }
            Self::Reference => spec("Reference Image…", "Lays a PNG or JPEG on the ground, for tracing."),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    New,
    Open,
    OpenRecent(std::path::PathBuf),
    Save,
    SaveAs,
    CompareWith,
    MergeWith,
    RecoverWork,
    CheckForEngine,
    RecordScript,
    CopyLogPath,
    Quit,
    Undo,
    Redo,
    Preferences,
    Enter(Workspace),
    Take(ToolKind),
    SplitIntoAreas,
    ChoosePicture(PictureUse),
    RaiseFeature,
    LowerFeature,
    EvenGrade,
    /// A layer, or a biome with the Scatter brush's settings.
    AddEntry(FeatureKind),
    AddRecipe(&'static Builtin),
    OpenRecipe,
    SaveRecipe,
    PaintMask,
    DuplicateFeature,
    BakeFeature,
    DeleteFeature,
    MergeSculpt,
    FillScatter,
    ClearScatter,
    ConvertScatter,
    ExportMinimap,
    OpenSample,
    SmallerBrush,
    LargerBrush,
    CreateTerrain,
    /// The same dialog, for a small terrain at a place that was clicked.
    CreateTerrainAt(DVec3),
    Toggle(Switch),
    Frame,
    TopDown,
    Help,
    Palette,
    NewProject,
    ImportModel,
    ModelSettings(uuid::Uuid),
    Screenshot,
    ImportHeights,
    ImportMask,
    ImportSplat,
    Export,
    ExportProject,
    Reshape,
    Gizmo(GizmoMode),
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    Drop,
    SelectAll,
    SelectChildren,
    ToTopLevel,
    Group,
    Ungroup,
    SavePrefab,
    Align(Axis, Edge),
    Distribute(Axis),
    Hide,
    ShowAll,
    Isolate,
    Lock,
    AddBookmark,
    /// The selected camera, unless it names another.
    LookThrough(Option<uuid::Uuid>),
    CameraToView,
    /// Undoes or redoes until this many steps are done.
    GoToStep(usize),
    Show(SidePanel),
    Shortcuts,
    AddCharacter,
    AddJoint,
    RemoveJoint,
    SetRest,
    ReturnToRest,
    MirrorPose,
    MirrorToOtherSide,
    Play,
}

/// The panels that share the place under the outliner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SidePanel {
    Stack,
    Browser,
    History,
}

pub(crate) const WORKSPACES: [Workspace; 3] = [Workspace::Land, Workspace::Level, Workspace::Character];
pub(crate) const GIZMOS: [GizmoMode; 3] = [GizmoMode::Move, GizmoMode::Rotate, GizmoMode::Scale];
impl Action {
    /// The actions that have shortcuts, in the order that Help lists them.
    pub(crate) fn with_shortcuts() -> Vec<Self> {
        use Action::*;
        let mut all = vec![New, Open, Save, SaveAs, ImportHeights, Export, Quit, Undo, Redo];
        all.extend(WORKSPACES.map(Enter));
        all.extend(ToolKind::on_brush_bar().map(Take));
        all.extend([
            Toggle(Switch::Contours),
            Toggle(Switch::FlatView),
            Toggle(Switch::Minimap),
            SmallerBrush,
            LargerBrush,
            Toggle(Switch::Overlay),
            Toggle(Switch::Snap),
            Frame,
            TopDown,
        ]);
        all.extend(GIZMOS.map(Gizmo));
        all.extend([
            Toggle(Switch::LocalAxes),
            Cut,
            Copy,
            Paste,
            Duplicate,
            Delete,
            Rename,
            Drop,
            SelectAll,
            Group,
            Ungroup,
            Hide,
            ShowAll,
            Isolate,
            AddBookmark,
            ImportModel,
            ReturnToRest,
            MirrorPose,
            Play,
            Toggle(Switch::Statistics),
            Palette,
            Help,
        ]);
        all
    }

    pub(crate) fn spec(&self) -> Spec {
        match self {
            Self::New => spec("New…", "Starts a level, with flat ground or from a recipe.").ctrl(Key::N),
            Self::Open | Self::OpenRecent(_) => {
                spec("Open…", "Opens a level or a project. You can also drop one on the window.")
                    .ctrl(Key::O)
                    .icon(Icon::Open)
            }
            Self::Save => spec("Save", "Saves the level, and keeps the previous file in Saved/Backup.")
                .ctrl(Key::S)
                .icon(Icon::Save),
            Self::SaveAs => spec("Save As…", "Saves the level to another file.").ctrl_shift(Key::S),
            Self::CompareWith => {
                spec("Compare With…", "Tints the ground by how it differs from a file or a git revision.")
            }
            Self::MergeWith => {
                spec("Merge With…", "Brings in the changes of a git branch or a file, and resolves conflicts.")
            }
            Self::RecoverWork => {
                spec("Recover Work…", "Looks for edits that were never saved, because Landwright was cut off.")
            }
            Self::CheckForEngine => {
                spec("Check for JARVIG", "Lists what the engine will refuse in this level, or not show.")
            }
            Self::RecordScript => spec(
                "Record Script",
                "Writes your edits as a script that `landwright apply` runs. Choose it again to stop.",
            ),
            Self::CopyLogPath => {
                spec("Copy Log File's Path", "The file holds this window's messages. Attach it to a bug report.")
            }
            Self::Quit => spec("Quit", "Closes Landwright.").ctrl(Key::Q),
            Self::Undo => spec("Undo", "Takes back the last edit.").ctrl(Key::Z).icon(Icon::Undo),
            Self::Redo => spec("Redo", "Makes the undone edit again.").ctrl_shift(Key::Z).ctrl(Key::Y).icon(Icon::Redo),
            Self::Preferences => {
                spec("Preferences…", "The fly speed, the level of detail, and the budgets for memory and undo.")
            }
            Self::Enter(Workspace::Land) => spec("Land", "Sculpt and paint the ground.").ctrl(Key::Num1),
            Self::Enter(Workspace::Level) => spec("Level", "The whole level, with no Land overlay.").ctrl(Key::Num2),
            Self::Enter(Workspace::Character) => {
                spec("Character", "Characters and their joints alone.").ctrl(Key::Num3)
            }
            Self::Take(tool) => tool.spec(),
            Self::SplitIntoAreas => {
                spec("Store in Areas", "Saves the terrain as a file for each 512 x 512 quads, which suits a team.")
            }
            Self::ChoosePicture(picture) => picture.spec(),
            Self::RaiseFeature => spec("Raise Feature", "Moves it up the stack, over the next one.").icon(Icon::Up),
            Self::LowerFeature => {
                spec("Lower Feature", "Moves it down the stack, under the next one.").icon(Icon::Down)
            }
            Self::EvenGrade => spec("Even Grade", "Raises or lowers the inner points, for one grade from end to end."),
            Self::BakeFeature => {
                spec("Bake Feature", "Makes it part of the base. The ground stays, and its settings go.")
            }
            Self::AddEntry(kind) => {
                let label = match kind {
                    FeatureKind::Sculpt => "Add Sculpt Layer",
                    FeatureKind::Paint => "Add Paint Layer",
                    _ => "Add Biome",
                };
                spec(label, kind.info().hint)
            }
            Self::AddRecipe(recipe) => spec(recipe.title, recipe.about),
            Self::OpenRecipe => spec("Add Recipe…", "Adds the entries of a recipe's file to the stack."),
            Self::SaveRecipe => spec("Save Recipe…", "Saves the stack, or a part of it, for other levels to use."),
            Self::PaintMask => spec("Paint Mask", "The Paint brush then paints this entry's mask. Shift erases."),
            Self::DuplicateFeature => spec("Duplicate Feature", "Adds its twin right above it."),
            Self::DeleteFeature => spec("Delete Feature", "Gives back the ground beneath it."),
            Self::MergeSculpt => {
                spec("Move Sculpting Under Features", "The features then cut cleanly through what was sculpted.")
            }
            Self::FillScatter => {
                spec("Fill", "Adds a biome that grows the chosen models on all ground within the brush's limits.")
            }
            Self::ClearScatter => {
                spec("Erase All", "Erases the chosen models from all ground within the brush's limits.")
            }
            Self::ConvertScatter => {
                spec("Convert to Entities", "Makes an entity of every instance of the chosen models.")
            }
            Self::ExportMinimap => {
                spec("Export Minimap…", "Writes it as a PNG, with a pixel for each sample.").icon(Icon::Save)
            }
            Self::OpenSample => spec("Open Sample", "Builds an eroded island with a road, a river, cliffs and woods."),
            Self::SmallerBrush => {
                spec("Smaller brush", "The wheel over the ground does this too.").key(Key::OpenBracket)
            }
            Self::LargerBrush => {
                spec("Larger brush", "The wheel over the ground does this too.").key(Key::CloseBracket)
            }
            Self::CreateTerrain | Self::CreateTerrainAt(_) => {
                spec("Create Terrain…", "Adds a terrain of a size that you choose.").icon(Icon::Terrain)
            }
            Self::Toggle(switch) => switch.spec(),
            Self::Frame => {
                spec("Frame", "Brings the selection into view, or everything.").key(Key::F).icon(Icon::Frame)
            }
            Self::TopDown => spec("Top-down view", "Orthographic, with north up.").key(Key::T).icon(Icon::TopDown),
            Self::Help => spec("Controls and shortcuts", "Lists every key and mouse gesture.").key(Key::F1),
            Self::Palette => spec("Find a Command…", "Searches every command by name.").ctrl(Key::K).ctrl_shift(Key::P),
            Self::NewProject => spec("New Project…", "Writes a project's folders, with a first level, and opens it."),
            Self::ImportModel => {
                spec("Import Model…", "Adds glTF, GLB or OBJ models, with their textures, to the project.")
                    .ctrl(Key::I)
                    .icon(Icon::Import)
            }
            Self::ModelSettings(_) => {
                spec("Model Settings…", "Changes its scale, its up axis, its pivot and its sink.")
            }
            Self::Screenshot => spec("Screenshot…", "Draws the view to a PNG of any size, with no icons or overlays."),
            Self::ImportHeights => spec(
                "Import Heightmap…",
                "Makes ground from a heightmap or from tiles. You can also drop them, or their folder, on the window.",
            )
            .ctrl_shift(Key::I)
            .icon(Icon::Import),
            Self::ImportMask => spec("Import Mask…", "Paints a class where a picture is bright."),
            Self::ImportSplat => spec(
                "Import Splat Map…",
                "Paints a class for each channel of RGBA splat maps, or for each of some grey masks.",
            ),
            Self::ExportProject => {
                spec("Export Project…", "Writes the whole level for Godot, Unity, Unreal, Blender, the web or JARVIG.")
            }
            Self::Export => {
                spec("Export…", "Writes one file of the terrain: heights, masks, or a GLB or OBJ mesh.").ctrl(Key::E)
            }
            Self::Reshape => spec(
                "Crop, Resample or Resize…",
                "Changes which ground the terrain holds, how finely, or at what size.",
            ),
            Self::Gizmo(GizmoMode::Move) => {
                spec("Move", "Drag an arrow or a square. The centre slides over the ground.")
                    .key(Key::W)
                    .icon(Icon::Move)
            }
            Self::Gizmo(GizmoMode::Rotate) => spec("Rotate", "Drag a ring.").key(Key::E).icon(Icon::Rotate),
            Self::Gizmo(GizmoMode::Scale) => {
                spec("Scale", "Drag a handle. The centre scales evenly.").key(Key::R).icon(Icon::Scale)
            }
            Self::Cut => spec("Cut", "Copies the selection, and deletes it.").ctrl(Key::X),
            Self::Copy => spec("Copy", "Copies the selection, with what is under it.").ctrl(Key::C),
            Self::Paste => spec("Paste", "Adds the copied entities at the pointer, or where they were.").ctrl(Key::V),
            Self::Duplicate => spec("Duplicate", "Adds a copy of the selection beside it.").ctrl(Key::D),
            Self::Delete => {
                spec("Delete", "Removes the selection, with what is under it.").key(Key::Delete).key(Key::Backspace)
            }
            Self::Rename => spec("Rename", "A double click in the outliner does this too.").key(Key::F2),
            Self::Drop => spec("Drop to Ground", "Stands the selection on the terrain or prop under it.")
                .key(Key::End)
                .icon(Icon::Drop),
            Self::SelectAll => spec("Select All", "Selects all that this workspace shows.").ctrl(Key::A),
            Self::SelectChildren => spec("Select Children", "Adds what is under the selection in the outliner."),
            Self::ToTopLevel => {
                spec("Move to Top Level", "Takes the selection out from under its parent. It stays where it is.")
            }
            Self::Group => spec("Group", "Makes the selection one rigid thing. A double click goes inside.")
                .ctrl(Key::G)
                .icon(Icon::Group),
            Self::Ungroup => spec("Ungroup", "Takes the selected groups apart.").ctrl_shift(Key::G),
            Self::SavePrefab => {
                spec("Save as Prefab", "Saves the selected group in the project. Every copy of it follows.")
            }
            Self::Align(axis, edge) => {
                const LABELS: [[&str; 3]; 3] = [
                    ["Align West Sides", "Align Centres in X", "Align East Sides"],
                    ["Align Bottoms", "Align Centres in Y", "Align Tops"],
                    ["Align North Sides", "Align Centres in Z", "Align South Sides"],
                ];
                spec(LABELS[*axis as usize][*edge as usize], "Lines up the boxes around the selected things.")
            }
            Self::Distribute(axis) => spec(
                ["Distribute in X", "Distribute in Y", "Distribute in Z"][*axis as usize],
                "Makes the gaps between the selected things equal.",
            ),
            Self::Hide => spec("Hide", "Puts the selection out of sight. The level, Play and exports keep it.")
                .chord(Modifiers::SHIFT, Key::H),
            Self::ShowAll => spec("Show All", "Brings back all that is hidden.").chord(Modifiers::ALT, Key::H),
            Self::Isolate => {
                spec("Isolate", "Shows only the selection, the ground and the lights. Again goes back.").key(Key::I)
            }
            Self::Lock => spec("Lock or Unlock", "What is locked cannot be picked, moved or deleted."),
            Self::AddBookmark => spec("Add Bookmark", "Keeps this view under Views, in the viewport.").ctrl(Key::B),
            Self::LookThrough(_) => spec("Look Through Camera", "Goes to where the camera is, and looks its way."),
            Self::CameraToView => spec("Move Camera to View", "Puts the selected camera where you are looking from."),
            Self::GoToStep(_) => spec("Go to Step", "Undoes or redoes up to there."),
            Self::Show(SidePanel::Stack) => spec("Stack", "The terrain's entries and features."),
            Self::Show(SidePanel::Browser) => spec("Browser", "Materials, models, prefabs, stamps and recipes."),
            Self::Show(SidePanel::History) => {
                spec("History", "The steps that can be undone. A click goes back to one.")
            }
            Self::Shortcuts => spec("Shortcuts…", "Gives any command keys of your own."),
            Self::AddCharacter => {
                spec("Add Character", "Builds a jointed mannequin where the camera looks.").icon(Icon::Person)
            }
            Self::AddJoint => {
                spec("Add Joint", "Makes the selection follow its parent. It stays where it is.").icon(Icon::Joint)
            }
            Self::RemoveJoint => {
                spec("Remove Joint", "The selection stops following its parent. It stays where it is.")
            }
            Self::SetRest => spec("Set Rest Pose", "Makes this pose the one to return to, here and below."),
            Self::ReturnToRest => spec("Return to Rest", "Undoes the pose of the selected joints and those below.")
                .key(Key::Home)
                .icon(Icon::Undo),
            Self::MirrorPose => {
                spec("Mirror Pose", "Swaps left and right in the whole rig.").key(Key::M).icon(Icon::Mirror)
            }
            Self::MirrorToOtherSide => spec("Mirror to Other Side", "Gives the other limb this limb's pose, mirrored."),
            Self::Play => spec("Play", "Walks the level from the player start, or from where the camera looks.")
                .key(Key::F5)
                .icon(Icon::Play),
        }
    }

    /// A text field has its own use for the other shortcuts.
    pub(crate) fn works_while_typing(&self) -> bool {
        matches!(self, Self::New | Self::Open | Self::Save | Self::SaveAs | Self::Quit | Self::Help | Self::Palette)
    }

    /// Whether it must wait until the stack is derived.
    pub(crate) fn needs_finished_ground(&self) -> bool {
        use Action::*;
        matches!(
            self,
            Save | SaveAs
                | Export
                | ExportProject
                | ExportMinimap
                | Screenshot
                | Reshape
                | Play
                | Copy
                | Cut
                | CompareWith
                | MergeWith
        )
    }

    /// Whether holding its key down repeats it.
    pub(crate) fn repeats(&self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::SmallerBrush | Self::LargerBrush)
    }
}
