//! Everything that a menu, a button or a shortcut can ask for. All three, and Help, read this table.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::desk::Desk;
use crate::editor::settings::{Settings, Tool, Workspace};
use crate::render::icons::Icon;

/// A setting that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Overlay,
    WorldUnits,
    Snap,
    VertexDots,
    ChunkBoundaries,
    LodBoundaries,
    SlopeView,
    Wireframe,
    Terrain,
    Helpers,
    Lighting,
    Characters,
    Props,
    Gameplay,
    FullLevel,
}

impl Switch {
    pub(crate) const DEBUG: [Self; 5] =
        [Self::VertexDots, Self::ChunkBoundaries, Self::LodBoundaries, Self::SlopeView, Self::Wireframe];
    pub(crate) const VISIBILITY: [Self; 7] =
        [Self::Terrain, Self::Helpers, Self::Lighting, Self::Characters, Self::Props, Self::Gameplay, Self::FullLevel];

    pub(crate) fn value(self, settings: &mut Settings) -> &mut bool {
        match self {
            Self::Overlay => &mut settings.grid,
            Self::WorldUnits => &mut settings.world,
            Self::Snap => &mut settings.snap,
            Self::VertexDots => &mut settings.vertices,
            Self::ChunkBoundaries => &mut settings.chunks,
            Self::LodBoundaries => &mut settings.lod,
            Self::SlopeView => &mut settings.own.slope_view,
            Self::Wireframe => &mut settings.own.wireframe,
            Self::Terrain => &mut settings.show_terrain,
            Self::Helpers => &mut settings.show_helpers,
            Self::Lighting => &mut settings.show_lighting,
            Self::Characters => &mut settings.show_characters,
            Self::Props => &mut settings.show_props,
            Self::Gameplay => &mut settings.show_gameplay,
            Self::FullLevel => &mut settings.show_full,
        }
    }

    fn spec(self) -> Spec {
        match self {
            Self::Overlay => spec("Grid overlay", "World lines, vertex dots, chunk and LOD marks together.")
                .key(Key::G)
                .icon(Icon::Grid),
            Self::WorldUnits => spec("World units", "Minor and major lines at the world's X and Z."),
            Self::Snap => spec("Snap", "Keeps the brush on the minor grid.").key(Key::X).icon(Icon::Snap),
            Self::VertexDots => spec("Vertex dots", "A dot on each height sample. They fade with the minor grid."),
            Self::ChunkBoundaries => spec("Chunk boundaries", "The edges of the squares that are meshed together."),
            Self::LodBoundaries => {
                spec("LOD boundaries", "A cross at each chunk's centre, brighter with the LOD flag on.")
            }
            Self::SlopeView => spec("Slope classes", "Green is flat (below 0.25), amber slope (below 1), red cliff."),
            Self::Wireframe => spec("Wireframe", "The edges of the ground's triangles."),
            Self::Terrain => spec("Terrain", "Shows the ground."),
            Self::Helpers => spec("Landscape helpers", "Shows the grid and the brush's rings."),
            Self::Lighting => spec("Lighting", "Off shows plain colours. The level's lights stay as they are."),
            Self::Characters => spec("Characters", "Shows entities with joints."),
            Self::Props => spec("Props", "Shows meshes and blocks."),
            Self::Gameplay => spec("Gameplay actors", "Shows cameras and player starts."),
            Self::FullLevel => {
                spec("Show Full Level", "Shows characters, props and gameplay actors, whatever their switches say.")
            }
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
    Quit,
    Undo,
    Redo,
    Preferences,
    Enter(Workspace),
    Take(Tool),
    SmallerBrush,
    LargerBrush,
    CreateTerrain,
    Toggle(Switch),
    Frame,
    TopDown,
    Help,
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
pub(crate) const LAND_TOOLS: [Tool; 5] = [Tool::Select, Tool::Sculpt, Tool::Smooth, Tool::Flatten, Tool::Paint];

impl Action {
    /// The actions that have shortcuts, in the order that Help lists them.
    pub(crate) fn with_shortcuts() -> Vec<Self> {
        use Action::*;
        let mut all = vec![New, Open, Save, SaveAs, Quit, Undo, Redo];
        all.extend(WORKSPACES.map(Enter));
        all.extend(LAND_TOOLS.map(Take));
        all.extend([SmallerBrush, LargerBrush, Toggle(Switch::Overlay), Toggle(Switch::Snap), Frame, TopDown, Help]);
        all
    }

    pub(crate) fn spec(&self) -> Spec {
        match self {
            Self::New => spec("New", "Starts a level with a default terrain.").ctrl(Key::N),
            Self::Open | Self::OpenRecent(_) => {
                spec("Open…", "Opens a level. You can also drop one on the window.").ctrl(Key::O).icon(Icon::Open)
            }
            Self::Save => spec("Save", "Saves the level, and keeps the previous file in Saved/Backup.")
                .ctrl(Key::S)
                .icon(Icon::Save),
            Self::SaveAs => spec("Save As…", "Saves the level to another file.").ctrl_shift(Key::S),
            Self::Quit => spec("Quit", "Closes Landwright.").ctrl(Key::Q),
            Self::Undo => spec("Undo", "Takes back the last edit.").ctrl(Key::Z).icon(Icon::Undo),
            Self::Redo => spec("Redo", "Makes the undone edit again.").ctrl_shift(Key::Z).ctrl(Key::Y).icon(Icon::Redo),
            Self::Preferences => spec("Preferences…", "The undo budget and the fly speed."),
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
        }
    }

    /// Whether it is on, for an action that has such a state.
    pub(crate) fn is_on(&self, desk: &mut Desk) -> Option<bool> {
        match *self {
            Self::Enter(workspace) => Some(desk.settings.mode == workspace),
            Self::Take(tool) => Some(desk.brush() == tool.brush()),
            Self::Toggle(switch) => Some(*switch.value(&mut desk.settings)),
            Self::TopDown => Some(desk.camera.top_down),
            _ => None,
        }
    }

    /// Why it cannot be done now.
    pub(crate) fn refusal(&self, desk: &Desk) -> Option<String> {
        let outside_land = desk.settings.mode != Workspace::Land;
        match self {
            Self::Undo if desk.editor.undo_label().is_none() => Some("There is nothing to undo".into()),
            Self::Redo if desk.editor.history().redo_label().is_none() => Some("There is nothing to redo".into()),
            Self::Take(Tool::Select) => None,
            Self::Take(_) | Self::SmallerBrush | Self::LargerBrush | Self::Toggle(_) if outside_land => {
                Some(format!("{} works only in the Land workspace", self.spec().label))
            }
            _ => None,
        }
    }

    /// A text field has its own use for the other shortcuts.
    pub(crate) fn works_while_typing(&self) -> bool {
        matches!(self, Self::New | Self::Open | Self::Save | Self::SaveAs | Self::Quit | Self::Help)
    }

    /// Whether holding its key down repeats it.
    pub(crate) fn repeats(&self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::SmallerBrush | Self::LargerBrush)
    }
}
