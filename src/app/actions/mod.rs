//! Everything that a menu, a button or a shortcut can ask for. All three, and Help, read this table.

mod land;
mod perform;
mod switch;

use egui::{Key, KeyboardShortcut, Modifiers};

pub(crate) use switch::Switch;

use super::adding::Addition;
use super::context::EditorContext;
use super::land::work::WorkKind;
use super::land::{ActiveTool, PictureUse};
use crate::editor::settings::{Tool, Workspace};
use crate::render::icons::Icon;
use crate::terrain::stack::features::FeatureKind;
use crate::tools::gizmo::GizmoMode;
use crate::tools::stroke::BrushKind;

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
    Quit,
    Undo,
    Redo,
    Preferences,
    Enter(Workspace),
    Take(Tool),
    /// A brush that the engine has no word for.
    TakeBrush(BrushKind),
    Ruler,
    AddArea,
    SplitIntoAreas,
    Draw(FeatureKind),
    Work(WorkKind),
    ChoosePicture(PictureUse),
    RaiseFeature,
    LowerFeature,
    EvenGrade,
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
    Toggle(Switch),
    Frame,
    TopDown,
    Help,
    Palette,
    NewProject,
    ImportModel,
    ImportHeights,
    ImportMask,
    Export,
    Reshape,
    Add(Addition),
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
    Ungroup,
    AddCharacter,
    AddJoint,
    RemoveJoint,
    SetRest,
    ReturnToRest,
    MirrorPose,
    MirrorToOtherSide,
    Play,
}

pub(crate) struct Spec {
    pub label: &'static str,
    pub help: &'static str,
    pub shortcuts: Vec<KeyboardShortcut>,
    pub icon: Option<Icon>,
}

fn spec(label: &'static str, help: &'static str) -> Spec {
    Spec { label, help, shortcuts: Vec::new(), icon: None }
}

impl Spec {
    /// The shortcuts as this system spells them.
    pub(crate) fn keys(&self, ctx: &egui::Context) -> Vec<String> {
        let spell = |chord| ctx.format_shortcut(chord).replace("OpenBracket", "[").replace("CloseBracket", "]");
        self.shortcuts.iter().map(spell).collect()
    }

    fn chord(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.shortcuts.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    fn key(self, key: Key) -> Self {
        self.chord(Modifiers::NONE, key)
    }

    fn ctrl(self, key: Key) -> Self {
        self.chord(Modifiers::COMMAND, key)
    }

    fn ctrl_shift(self, key: Key) -> Self {
        self.chord(Modifiers::COMMAND | Modifiers::SHIFT, key)
    }

    fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }
}

pub(crate) const WORKSPACES: [Workspace; 3] = [Workspace::Land, Workspace::Level, Workspace::Character];
pub(crate) const GIZMOS: [GizmoMode; 3] = [GizmoMode::Move, GizmoMode::Rotate, GizmoMode::Scale];
pub(crate) const LAND_TOOLS: [Tool; 5] = [Tool::Select, Tool::Sculpt, Tool::Smooth, Tool::Flatten, Tool::Paint];

pub(crate) const MORE_BRUSHES: [BrushKind; 8] = [
    BrushKind::SetHeight,
    BrushKind::Ramp,
    BrushKind::Terrace,
    BrushKind::Noise,
    BrushKind::Stamp,
    BrushKind::Erode,
    BrushKind::Cliff,
    BrushKind::Scatter,
];
pub(crate) const WORKS: [WorkKind; 3] = [WorkKind::Generate, WorkKind::Erode, WorkKind::AutoPaint];

impl Action {
    /// The actions that have shortcuts, in the order that Help lists them.
    pub(crate) fn with_shortcuts() -> Vec<Self> {
        use Action::*;
        let mut all = vec![New, Open, Save, SaveAs, ImportHeights, Export, Quit, Undo, Redo];
        all.extend(WORKSPACES.map(Enter));
        all.extend(LAND_TOOLS.map(Take));
        all.extend(MORE_BRUSHES.map(TakeBrush));
        all.extend([
            Ruler,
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
            Self::New => spec("New", "Starts a level with a default terrain.").ctrl(Key::N),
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
            Self::Take(Tool::Sculpt) => {
                spec("Sculpt", "Drag to raise the ground. Shift lowers it.").key(Key::Num1).icon(Icon::Sculpt)
            }
            Self::Take(Tool::Smooth) => {
                spec("Smooth", "Moves each sample toward its neighbours.").key(Key::Num2).icon(Icon::Smooth)
            }
            Self::Take(Tool::Flatten) => spec("Flatten", "Levels the ground to the height where the drag began.")
                .key(Key::Num3)
                .icon(Icon::Flatten),
            Self::Take(Tool::Paint) => {
                spec("Paint", "Gives the ground a paint class.").key(Key::Num4).icon(Icon::Paint)
            }
            Self::Take(_) => spec("Select", "Click to select. No brush is in hand.").key(Key::V).icon(Icon::Select),
            Self::TakeBrush(kind) => land::brush(*kind),
            Self::Ruler => {
                spec("Ruler", "Drag on the ground to read distance, rise and grade.").key(Key::U).icon(Icon::Ruler)
            }
            Self::AddArea => {
                spec("Add Area", "Click beyond the edge, to grow the ground by 512 x 512 quads.").icon(Icon::Area)
            }
            Self::SplitIntoAreas => {
                spec("Store in Areas", "Saves the terrain as a file for each 512 x 512 quads, which suits a team.")
            }
            Self::Draw(kind) => land::feature(*kind),
            Self::Work(kind) => land::work(*kind),
            Self::ChoosePicture(picture) => land::picture(*picture),
            Self::RaiseFeature => spec("Raise Feature", "Moves it up the stack, over the next one.").icon(Icon::Up),
            Self::LowerFeature => {
                spec("Lower Feature", "Moves it down the stack, under the next one.").icon(Icon::Down)
            }
            Self::EvenGrade => spec("Even Grade", "Raises or lowers the inner points, for one grade from end to end."),
            Self::BakeFeature => {
                spec("Bake Feature", "Makes it part of the base. The ground stays, and the points go.")
            }
            Self::DeleteFeature => spec("Delete Feature", "Gives back the ground beneath it."),
            Self::MergeSculpt => {
                spec("Merge Sculpt Layer into Base", "The features then cut cleanly through what was sculpted.")
            }
            Self::FillScatter => spec("Fill", "Scatters the chosen models over all ground within the brush's limits."),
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
            Self::CreateTerrain => {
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
            Self::ImportModel => spec("Import Model…", "Adds a glTF or GLB model, with its textures, to the project.")
                .ctrl(Key::I)
                .icon(Icon::Import),
            Self::ImportHeights => {
                spec("Import Heightmap…", "Makes ground from a PNG, GeoTIFF, ASCII grid, SRTM, RAW or EXR file.")
                    .ctrl_shift(Key::I)
                    .icon(Icon::Import)
            }
            Self::ImportMask => spec("Import Mask…", "Paints a class where a picture is bright."),
            Self::Export => {
                spec("Export…", "Writes heights, masks or a GLB or OBJ mesh, for Unreal, Unity, Godot or any program.")
                    .ctrl(Key::E)
            }
            Self::Reshape => spec(
                "Crop, Resample or Resize…",
                "Changes which ground the terrain holds, how finely, or at what size.",
            ),
            Self::Add(addition) => spec(addition.label(), "Then click where it should stand.").icon(addition.icon()),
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
            Self::SelectChildren => {
                spec("Select Children", "Adds what is grouped under the selection, so that it moves too.")
            }
            Self::Ungroup => spec("Move to Top Level", "Takes the selection out of its group. It stays where it is."),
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

    /// Whether it is on, for an action that has such a state.
    pub(crate) fn is_on(&self, context: &mut EditorContext) -> Option<bool> {
        match *self {
            Self::Enter(workspace) => Some(context.settings.mode == workspace),
            Self::Take(Tool::Select) => {
                Some(context.brush().is_none() && context.hand().is_none() && context.land.work.is_none())
            }
            Self::Take(tool) => Some(context.brush() == tool.brush()),
            Self::TakeBrush(kind) => Some(context.brush() == Some(kind)),
            Self::Ruler => Some(matches!(context.hand(), Some(ActiveTool::Ruler(_)))),
            Self::AddArea => Some(context.hand() == Some(&ActiveTool::AddArea)),
            Self::SplitIntoAreas => Some(context.ground().is_some_and(|(.., terrain)| terrain.is_streamed())),
            Self::Draw(kind) => Some(match context.hand() {
                Some(ActiveTool::Drawing(drawn, _)) => *drawn == kind,
                hand => {
                    hand == Some(&ActiveTool::Extending)
                        && context.chosen_feature().is_some_and(|(_, it)| it.kind == kind)
                }
            }),
            Self::Work(kind) => Some(context.land.work.as_ref().is_some_and(|work| work.kind == kind)),
            Self::Toggle(switch) => Some(*switch.value(&mut context.settings)),
            Self::TopDown => Some(context.camera.top_down),
            Self::Gizmo(mode) => Some(context.settings.own.gizmo == mode),
            _ => None,
        }
    }

    /// Why it cannot be done now.
    pub(crate) fn refusal(&self, context: &EditorContext) -> Option<String> {
        use Action::*;
        let only_in = match self {
            Take(Tool::Select) => None,
            Take(_) | TakeBrush(_) | Ruler | AddArea | Draw(_) | Work(_) | SmallerBrush | LargerBrush => {
                Some(Workspace::Land)
            }
            Gizmo(_) => Some(Workspace::Level),
            Toggle(switch) => switch.workspace(),
            _ => None,
        };
        if let Some(workspace) = only_in.filter(|&workspace| workspace != context.settings.mode) {
            return Some(format!(
                "{} works only in the {} workspace",
                self.spec().label,
                Enter(workspace).spec().label
            ));
        }
        let brush = match *self {
            Take(tool) => tool.brush(),
            TakeBrush(kind) => Some(kind),
            _ => None,
        };
        if let Some(fault) = brush.and_then(|kind| context.editor.check_brush(kind).err()) {
            return Some(fault.to_string());
        }
        let (chosen, features) =
            (context.chosen_feature(), context.ground().map_or(0, |(_, record, _)| record.features.len()));
        let reason = match self {
            Work(WorkKind::Generate | WorkKind::Erode) if context.editor.is_flat => {
                "It changes heights, which Flat View hides. Turn Flat View off"
            }
            FillScatter | ClearScatter | ConvertScatter if context.settings.own.brush.scatter.models.is_empty() => {
                "Choose a model for the Scatter brush first"
            }
            Delete if chosen.is_some() => return None,
            RaiseFeature | LowerFeature | EvenGrade | BakeFeature | DeleteFeature if chosen.is_none() => {
                "Choose a feature first, in Land's Stack panel"
            }
            ChoosePicture(PictureUse::StampFeature) if chosen.is_none_or(|(_, it)| it.kind != FeatureKind::Stamp) => {
                "Choose a stamp feature in Land first"
            }
            ChoosePicture(PictureUse::Decal) if context.selected().all(|it| it.decal().is_none()) => {
                "Select a decal first"
            }
            RaiseFeature if chosen.is_some_and(|(index, _)| index + 1 == features) => "It is on top already",
            LowerFeature if chosen.is_some_and(|(index, _)| index == 0) => "It is at the bottom already",
            EvenGrade if chosen.is_some_and(|(_, it)| !it.kind.is_path()) => "Only a road or a river has a grade",
            BakeFeature if chosen.is_some_and(|(_, it)| !it.enabled) => "It is turned off, so there is nothing to bake",
            MergeSculpt if features == 0 => "There is a sculpt layer only while there are features",
            Undo if context.editor.undo_label().is_none() => "There is nothing to undo",
            Redo if context.editor.history().redo_label().is_none() => "There is nothing to redo",
            Cut | Copy | Duplicate | Delete | Rename | Drop | SelectChildren | Ungroup | AddJoint
                if context.selection.is_empty() =>
            {
                "Select something first"
            }
            ImportMask | Export | ExportMinimap | FillScatter | ClearScatter | ConvertScatter | Reshape | AddArea
            | SplitIntoAreas | Draw(_) | Work(_) | ChoosePicture(_)
                if context.terrain().is_none() =>
            {
                "The level has no terrain"
            }
            SplitIntoAreas => {
                return crate::editor::ops::growth::Split::refusal(context.ground()?.2).map(str::to_owned);
            }
            Ungroup if context.selected().all(|entity| entity.parent.is_none()) => "The selection is not in a group",
            AddJoint if context.selected().any(|entity| entity.joint.is_some()) => "The selection already has a joint",
            RemoveJoint | SetRest | ReturnToRest | MirrorPose | MirrorToOtherSide
                if context.selected().all(|entity| entity.joint.is_none()) =>
            {
                "Select a part of a character first"
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }

    /// A text field has its own use for the other shortcuts.
    pub(crate) fn works_while_typing(&self) -> bool {
        matches!(self, Self::New | Self::Open | Self::Save | Self::SaveAs | Self::Quit | Self::Help | Self::Palette)
    }

    /// Whether holding its key down repeats it.
    pub(crate) fn repeats(&self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::SmallerBrush | Self::LargerBrush)
    }
}
