//! What the tools and panels work on: the editor, the settings, the selection and the camera.
//!
//! It knows no tool, panel or dialog. A panel takes it shared, and asks for what it wants through `requests`.

mod availability;
mod edit_queue;
mod land;
mod layers;
mod prefabs;
mod requests;
pub(crate) mod streaming;
mod viewing;

use crate::editor::settings::LevelView;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::actions::{Action, PictureUse, ToolKind};
use super::log::Log;
use super::task::Task;
use crate::editor::Editor;
use crate::editor::ops::instances::InstanceRef;
use crate::editor::script::ViewSwitch;
use crate::editor::settings::{Settings, Workspace};
use crate::grid::Grid;
use crate::level::Entity;
use crate::scene::Tag;
use crate::scene::{Filter, Scene};
use crate::space::Pose;
use crate::terrain::palette::Palette;
use crate::terrain::stack::stamp::StampImage;
use crate::tools::camera::Camera;
use crate::tools::stroke::BrushKind;
use edit_queue::EditQueue;

pub(crate) use edit_queue::OnRefusal;
use layers::Targets;
pub(crate) use requests::Change;

pub(crate) const RADIUS_RANGE_M: RangeInclusive<f64> = 0.1..=1e5;
pub(crate) const FLY_SPEED_RANGE: RangeInclusive<f64> = 0.1..=1e5;

pub(crate) struct EditorContext {
    /// Change its level only through the context, which keeps edits in order.
    pub editor: Editor,
    pub edits: EditQueue,
    pub settings: Settings,
    pub selection: BTreeSet<Uuid>,
    /// The id of the chosen feature, on the current terrain.
    pub feature: Option<String>,
    /// The chosen point of that feature.
    pub feature_point: Option<usize>,
    pub targets: Targets,
    /// Whether the ground is tinted by the chosen entry's mask.
    pub shows_mask: bool,
    /// Whether the Scatter brush lets the biomes grow again, in place of planting.
    pub restores_plants: bool,
    /// Whether the Scatter tool selects single instances, in place of brushing.
    pub selects_instances: bool,
    /// The instance that the Scatter tool has selected.
    pub instance: Option<InstanceRef>,
    /// The Stamp brush's heightmap, with its file.
    pub stamp_image: Option<(PathBuf, StampImage)>,
    pub camera: Camera,
    /// Its own `camera` is only for the settings.
    pub view: LevelView,
    pub prefabs: prefabs::Prefabs,
    /// The next picture frames the selection. Framing waits for it, since it needs the viewport's shape.
    pub wants_framing: bool,
    pub log: Log,
    /// The budget that the command line gave, which wins over the settings.
    pub memory_flag: Option<u32>,
    /// A tool that is used for a while, in place of the brush or Select that the settings name.
    temporary_tool: Option<ToolKind>,
    /// Counts the times that a tool was taken, so that taking the same one again starts it afresh.
    tools_taken: u64,
    /// The camera to go back to from Character, which frames the characters.
    camera_outside_character: Option<Camera>,
    actions: RefCell<Vec<Action>>,
    changes: RefCell<Vec<Change>>,
    /// The field whose edit is under way, and the widget that had the keyboard then.
    field: Option<(egui::Id, Option<egui::Id>)>,
    /// A stamp's heightmap that is being read, what it is for, and its file.
    stamp_task: Option<(PictureUse, PathBuf, Task<StampImage>)>,
    /// Reads the picture of the brush's tip.
    tip_task: Option<Task<Grid<f32>>>,
}

impl EditorContext {
    pub(crate) fn new(ctx: &egui::Context, editor: Editor) -> Self {
        Self {
            editor,
            edits: EditQueue::new(ctx),
            settings: Settings::default(),
            selection: BTreeSet::new(),
            feature: None,
            feature_point: None,
            targets: Targets::default(),
            shows_mask: false,
            restores_plants: false,
            selects_instances: false,
            instance: None,
            stamp_image: None,
            camera: Camera::default(),
            view: LevelView::default(),
            prefabs: Default::default(),
            wants_framing: true,
            log: Log::default(),
            memory_flag: None,
            temporary_tool: None,
            tools_taken: 0,
            camera_outside_character: None,
            actions: RefCell::default(),
            changes: RefCell::default(),
            field: None,
            stamp_task: None,
            tip_task: None,
        }
    }

    /// Goes on to another level. The settings stay.
    pub(crate) fn replace_editor(&mut self, editor: Editor) {
        self.cancel_edits();
        self.put_down_tool();
        self.editor = editor;
        self.editor.resident_sets = Some(Default::default());
        self.editor.switch_view(ViewSwitch::FlatView { on: self.settings.is_flat() });
        self.selection.clear();
        self.feature = None;
        self.targets = Targets::default();
        self.instance = None;
        self.stamp_image = None;
        self.stamp_task = None;
        self.field = None;
        self.camera = Camera::default();
        self.view = LevelView::default();
        self.camera_outside_character = None;
        self.wants_framing = true;
        // The brush's limits were set for other ground, and here would only make the brush seem broken.
        self.settings.own.brush.only = Default::default();
    }

    pub(crate) fn tool(&self) -> ToolKind {
        let brush = self.settings.brush_kind().filter(|_| self.settings.mode == Workspace::Land);
        self.temporary_tool.or(brush.map(ToolKind::Brush)).unwrap_or(ToolKind::Select)
    }

    pub(crate) fn tools_taken(&self) -> u64 {
        self.tools_taken
    }

    pub(crate) fn take_tool(&mut self, tool: ToolKind) {
        self.selects_instances = false;
        self.restores_plants = false;
        self.targets.mask = None;
        self.put_down_tool();
        match tool {
            ToolKind::Select => self.settings.choose_brush(None),
            ToolKind::Brush(kind) => self.settings.choose_brush(Some(kind)),
            _ => self.temporary_tool = Some(tool),
        }
        if matches!(tool, ToolKind::Brush(_) | ToolKind::Draw(_) | ToolKind::CopyGround) {
            self.feature = None;
        }
    }

    /// Goes back to the brush or to Select. Returns whether there was another tool.
    pub(crate) fn put_down_tool(&mut self) -> bool {
        self.tools_taken += 1;
        self.temporary_tool.take().is_some()
    }

    /// The active brush, which there is only in Land.
    pub(crate) fn brush(&self) -> Option<BrushKind> {
        if let ToolKind::Brush(kind) = self.tool() { Some(kind) } else { None }
    }

    pub(crate) fn is_previewing(&self) -> bool {
        matches!(self.tool(), ToolKind::Preview(_))
    }

    /// For going on to something else. Only Apply keeps a preview.
    pub(crate) fn leave_preview(&mut self) {
        if self.is_previewing() {
            self.log.tell(format!("{} was not applied", self.tool().spec().label.trim_end_matches('…')));
            self.cancel_preview();
        }
    }

    pub(crate) fn cancel_preview(&mut self) {
        if self.is_previewing() {
            self.cancel_gesture();
            self.put_down_tool();
        }
    }

    /// The scene as it is drawn, without what the user has hidden.
    pub(crate) fn scene(&self) -> Scene {
        let scene = self.editor.scene();
        if self.view.hidden.is_empty() { scene } else { scene.without(&Arc::new(self.view.hidden.clone())) }
    }

    /// Where an entity is drawn.
    pub(crate) fn drawn_pose(&self, entity: &Entity) -> Pose {
        self.editor.drawn().drawn_pose(entity, self.editor.level().pose(entity))
    }

    /// Follows the Flat View switch. What stands on the ground moves at once, and so does the camera, which
    /// keeps the same place in view from as far away.
    pub(crate) fn follow_flat_view(&mut self) {
        if self.editor.is_flat() != self.settings.is_flat() {
            let ahead = self.editor.drawn().ray_on_ground(self.camera.ray(DVec2::splat(0.5), DVec2::ONE));
            let looked_at =
                ahead.map(|hit| hit.point).or_else(|| self.editor.drawn().ground_under(self.camera.pivot()));
            self.editor.switch_view(ViewSwitch::FlatView { on: self.settings.is_flat() });
            self.camera.eye +=
                looked_at.and_then(|from| Some(self.editor.drawn().ground_under(from)? - from)).unwrap_or_default();
            let floor = self.editor.drawn().ground_under(self.camera.eye).filter(|_| !self.camera.top_down);
            self.camera.eye.y = floor.map_or(self.camera.eye.y, |floor| self.camera.eye.y.max(floor.y + 1.0));
        }
    }

    /// A place that was picked in the view, as high over the stored ground as it is over the drawn.
    pub(crate) fn stored_place(&self, at: DVec3) -> DVec3 {
        if !self.editor.is_flat() {
            return at;
        }
        let grounds = self.editor.level().ground_under(at).zip(self.editor.drawn().ground_under(at));
        grounds.map_or(at, |(stored, drawn)| at + (stored - drawn))
    }

    pub(crate) fn selected(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.selection.iter().filter_map(|&id| self.editor.level().entity(id))
    }

    /// The current terrain: the selected one, or else the first.
    pub(crate) fn terrain(&self) -> Option<Uuid> {
        let level = self.editor.level();
        self.selection
            .iter()
            .copied()
            .find(|id| level.terrains().contains_key(id))
            .or_else(|| Some(level.find_terrain(None).ok()?.0))
    }

    pub(crate) fn palette_of(&self, terrain: Option<Uuid>) -> Palette {
        terrain
            .and_then(|id| self.editor.level().entity(id))
            .map(|it| it.extension().palette.clone())
            .unwrap_or_default()
    }

    /// The selection, and outside Character the parts that a selected joint or group carries.
    pub(crate) fn highlighted(&self) -> BTreeSet<Uuid> {
        let mut highlighted = self.selection.clone();
        if self.settings.mode != Workspace::Character
            && self.selected().any(|entity| entity.joint.is_some() || entity.is_group())
        {
            let scene = self.scene();
            highlighted.extend(self.selection.iter().flat_map(|&id| scene.carried_by(id)).map(|part| part.entity.id));
        }
        highlighted
    }

    pub(crate) fn fit_tools_to_ground(&mut self) {
        if let Some(terrain) = self.terrain().and_then(|id| self.editor.level().terrains().get(&id)) {
            self.settings.fit_to_spacing(terrain.layout.spacing_m);
            // Crossing a large world should take a minute, or a quarter of one with Shift.
            self.settings.own.fly_speed =
                self.settings.own.fly_speed.max((terrain.layout.size_m.max_element() / 60.0).round().min(1e5));
        }
    }

    pub(crate) fn enter(&mut self, workspace: Workspace, aspect: f64) {
        if std::mem::replace(&mut self.settings.mode, workspace) == workspace {
            return;
        }
        self.leave_preview();
        self.put_down_tool();
        self.follow_flat_view();
        if let Some(camera) = self.camera_outside_character.take() {
            self.camera = camera;
        }
        if workspace == Workspace::Character {
            self.camera_outside_character = Some(self.camera);
            self.frame_character(aspect);
        }
    }

    /// Looks at the selected rig, or else the first, from about its own height.
    pub(crate) fn frame_character(&mut self, aspect: f64) {
        let level = self.editor.level();
        let scene = self.scene();
        let all = scene.tagged(Tag::Jointed).map(|instance| &instance.entity);
        let Some(part) = self.selected().chain(all).find(|entity| entity.joint.is_some()).cloned() else { return };
        if let Some(bounds) = scene.bounds_under([level.rig_root(&part).id]) {
            self.camera = Camera { pitch: -0.2, top_down: false, ..self.camera };
            self.camera.frame(bounds.grown(1.2), aspect);
        }
    }

    pub(crate) fn filter(&self) -> Filter {
        self.settings.filter()
    }

    /// Steps are notches of the wheel.
    pub(crate) fn scale_brush(&mut self, steps: f64) {
        self.settings.radius = stepped(self.settings.radius, steps, RADIUS_RANGE_M);
    }

    pub(crate) fn scale_fly_speed(&mut self, steps: f64) {
        self.settings.own.fly_speed = stepped(self.settings.own.fly_speed, steps, FLY_SPEED_RANGE);
    }
}

fn stepped(value: f64, steps: f64, range: RangeInclusive<f64>) -> f64 {
    ((value * 1.12_f64.powf(steps) * 1e3).round() / 1e3).clamp(*range.start(), *range.end())
}
