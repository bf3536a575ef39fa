//! What all panels work on: the editor, the settings, the selection and the camera.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::actions::Action;
use super::adding::Addition;
use super::land::{ActiveTool, LandState};
use super::log::Log;
use crate::editor::ops::command::Command;
use crate::editor::settings::{Settings, Workspace};
use crate::editor::{Editor, Outcome};
use crate::level::{Entity, Level};
use crate::scene::{Filter, Scene};
use crate::space::Pose;
use crate::terrain::palette::Palette;
use crate::tools::camera::Camera;
use crate::tools::stroke::BrushKind;

pub(crate) const RADIUS_RANGE_M: RangeInclusive<f64> = 0.1..=1e5;
pub(crate) const FLY_SPEED_RANGE: RangeInclusive<f64> = 0.1..=1e5;

pub(crate) struct EditorContext {
    pub editor: Editor,
    pub settings: Settings,
    pub selection: BTreeSet<Uuid>,
    pub camera: Camera,
    pub log: Log,
    pub land: LandState,
    pub teamwork: super::teamwork::Teamwork,
    pub engine_check: super::engine_check::EngineCheck,
    /// The budget that the command line gave, which wins over the settings.
    pub memory_flag: Option<u32>,
    /// What the next click in the viewport adds.
    pub placing: Option<Addition>,
    /// The camera to go back to from Character, which frames the characters.
    camera_outside_character: Option<Camera>,
    /// What panels asked for during this frame.
    pub requests: Vec<Action>,
    /// The field whose edit is under way, and the widget that had the keyboard then.
    field: Option<(egui::Id, Option<egui::Id>)>,
    staged: RefCell<Option<(Level, Arc<Scene>)>>,
}

impl EditorContext {
    pub(crate) fn new(editor: Editor) -> Self {
        Self {
            editor,
            settings: Settings::default(),
            selection: BTreeSet::new(),
            camera: Camera::default(),
            log: Log::default(),
            land: LandState::default(),
            teamwork: Default::default(),
            engine_check: Default::default(),
            placing: None,
            memory_flag: None,
            camera_outside_character: None,
            requests: Vec::new(),
            field: None,
            staged: RefCell::new(None),
        }
    }

    pub(crate) fn replace_editor(&mut self, editor: Editor) {
        (self.editor, self.camera, self.field) = (editor, Camera::default(), None);
        (self.placing, self.camera_outside_character) = (None, None);
        self.selection.clear();
        self.engine_check.start_over();
        (self.land, self.teamwork) = Default::default();
        // They were set for other ground, and here would only make the brush seem broken.
        self.settings.own.brush.only = Default::default();
        self.staged.take();
        self.editor.resident_sets = Some(Default::default());
        self.editor.is_flat = self.settings.is_flat();
    }

    /// As it is drawn. It is resolved again only when an entity has changed.
    pub(crate) fn scene(&self) -> Arc<Scene> {
        let (level, mut staged) = (&*self.editor.drawn(), self.staged.borrow_mut());
        let (from, scene) =
            staged.get_or_insert_with(|| (level.clone(), Arc::new(Scene::new(level, &self.editor.assets))));
        if !from.shares_entities_with(level) {
            Arc::make_mut(scene).update(level, &self.editor.assets);
            from.clone_from(level);
            self.editor.assets.release_unused();
        }
        scene.clone()
    }

    /// Where an entity is drawn.
    pub(crate) fn drawn_pose(&self, entity: &Entity) -> Pose {
        self.editor.drawn().drawn_pose(entity, self.editor.level().pose(entity))
    }

    /// Follows the Flat View switch. What stands on the ground moves at once, and so does the camera, which
    /// keeps the same place in view from as far away.
    pub(crate) fn follow_flat_view(&mut self) {
        if self.editor.is_flat != self.settings.is_flat() {
            let ahead = self.editor.drawn().ray_on_ground(self.camera.ray(DVec2::splat(0.5), DVec2::ONE));
            let looked_at =
                ahead.map(|hit| hit.point).or_else(|| self.editor.drawn().ground_under(self.camera.pivot()));
            self.editor.is_flat ^= true;
            self.camera.eye +=
                looked_at.and_then(|from| Some(self.editor.drawn().ground_under(from)? - from)).unwrap_or_default();
            let floor = self.editor.drawn().ground_under(self.camera.eye).filter(|_| !self.camera.top_down);
            self.camera.eye.y = floor.map_or(self.camera.eye.y, |floor| self.camera.eye.y.max(floor.y + 1.0));
            self.restage();
        }
    }

    /// A place that was picked in the view, as high over the stored ground as it is over the drawn.
    pub(crate) fn stored_place(&self, at: DVec3) -> DVec3 {
        let grounds = self
            .editor
            .is_flat
            .then(|| self.editor.level().ground_under(at))
            .flatten()
            .zip(self.editor.drawn().ground_under(at));
        grounds.map_or(at, |(stored, drawn)| at + (stored - drawn))
    }

    /// For when a model has arrived that an entity was waiting for.
    pub(crate) fn restage(&self) {
        self.staged.take();
    }

    pub(crate) fn selected(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.selection.iter().filter_map(|&id| self.editor.level().entity(id))
    }

    /// The selected terrain, or else the first.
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

    /// The selection, and outside Character the parts that a selected joint carries.
    pub(crate) fn highlighted(&self) -> BTreeSet<Uuid> {
        let (level, mut lit) = (self.editor.level(), self.selection.clone());
        if self.settings.mode != Workspace::Character && self.selected().any(|entity| entity.joint.is_some()) {
            let carried = level.entities().filter(|part| {
                part.joint.is_some() && level.carriers(part).any(|link| self.selection.contains(&link.id))
            });
            lit.extend(carried.map(|part| part.id));
        }
        lit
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
        (self.placing, self.land.hand) = (None, None);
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
        let (level, scene) = (self.editor.level(), self.scene());
        let Some(part) = self.selected().chain(level.entities()).find(|entity| entity.joint.is_some()) else { return };
        let rig: BTreeSet<_> = level.with_descendants([level.rig_root(part).id]).iter().map(|part| part.id).collect();
        if let Some(bounds) = scene.bounds(level, |entity| rig.contains(&entity.id)) {
            self.camera = Camera { pitch: -0.2, top_down: false, ..self.camera };
            self.camera.frame(bounds.grown(1.2), aspect);
        }
    }

    pub(crate) fn filter(&self) -> Filter {
        self.settings.filter()
    }

    /// The brush in hand, which there is only in Land.
    pub(crate) fn brush(&self) -> Option<BrushKind> {
        let is_free =
            self.land.work.is_none() && self.land.hand.as_ref().is_none_or(|hand| *hand == ActiveTool::PickHeight);
        self.settings.brush_kind().filter(|_| self.settings.mode == Workspace::Land && is_free)
    }

    /// Steps are notches of the wheel.
    pub(crate) fn scale_brush(&mut self, steps: f64) {
        self.settings.radius = stepped(self.settings.radius, steps, RADIUS_RANGE_M);
    }

    pub(crate) fn scale_fly_speed(&mut self, steps: f64) {
        self.settings.own.fly_speed = stepped(self.settings.own.fly_speed, steps, FLY_SPEED_RANGE);
    }

    /// Applies a command, and selects what it made. A refusal goes to the log.
    pub(crate) fn run(&mut self, command: &Command) -> bool {
        match self.editor.apply(command) {
            Ok(Outcome::Edited(made)) if !made.is_empty() => self.selection = made.into_iter().collect(),
            Ok(Outcome::Edited(_) | Outcome::Imported(_) | Outcome::Answer(_)) => {}
            Ok(Outcome::Idle(reason)) => self.log.tell(reason),
            Err(fault) => {
                self.log.error(fault);
                return false;
            }
        }
        if self.land.hand == Some(ActiveTool::Extending) && self.chosen_feature().is_none() {
            self.land.hand = None;
        }
        self.selection.retain(|&id| self.editor.level().entity(id).is_some());
        true
    }

    /// Shows a field's new value. One drag, or one spell of typing, is one undo step.
    pub(crate) fn edit_field(&mut self, ui: &egui::Ui, field: egui::Id, commands: &[Command]) {
        if self.field.is_none_or(|(current, _)| current != field) {
            self.editor.end_gesture();
        }
        self.field = Some((field, ui.memory(|memory| memory.focused())));
        if let Err(fault) = self.editor.preview(commands) {
            self.log.warn(fault);
        }
    }

    /// Ends a field's edit once it is let go. Call it after the panels.
    pub(crate) fn settle_field(&mut self, ctx: &egui::Context) {
        let Some((_, focused)) = self.field else { return };
        let typing = ctx.text_edit_focused() && focused == ctx.memory(|memory| memory.focused());
        if !typing && !ctx.input(|input| input.pointer.any_down()) {
            self.end_field();
            ctx.request_repaint();
        }
    }

    pub(crate) fn cancel_field(&mut self) {
        if self.field.take().is_some() {
            self.editor.cancel_gesture();
        }
    }

    pub(crate) fn end_field(&mut self) {
        if self.field.take().is_some() {
            self.editor.end_gesture();
        }
    }
}

fn stepped(value: f64, steps: f64, range: RangeInclusive<f64>) -> f64 {
    ((value * 1.12_f64.powf(steps) * 1e3).round() / 1e3).clamp(*range.start(), *range.end())
}
