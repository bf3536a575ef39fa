//! The editor's state: the level, its history, and the gesture that is under way.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use uuid::Uuid;

use super::edit_job::{Applied, EditJob};
use super::history::History;
use super::ops::apply::{Report, Resources};
use super::ops::edit::Edit;
use super::ops::live_stroke::{BrushEdit, LiveStroke};
use super::ops::transaction::{self, EditError};
use super::queries::{self, Query, Sources};
use super::recording::Recording;
use super::script::{Command, HistoryStep, ViewSwitch};
use super::settings::Workspace;
use crate::level::{Fault, Level};
use crate::scene::{Scene, SceneCache};
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::stream::resident::ResidentSet;
use crate::tools::stroke::{Brush, BrushKind, PathStep};

pub(crate) const UNTITLED: &str = "Untitled";

/// What a command that worked has to say.
#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    Done(Report),
    Answer(Value),
    /// It had nothing to do, for this reason.
    Idle(&'static str),
}

enum GestureKind {
    /// The edits that are on show.
    Preview(Vec<Edit>),
    Stroke(Box<LiveStroke>),
}

struct Gesture {
    label: String,
    before: Level,
    kind: GestureKind,
    /// The warnings that it has given, so that each frame of a drag does not repeat them.
    warned: Vec<String>,
}

pub(crate) struct Editor {
    level: Level,
    /// The level as its file holds it, or as it began.
    saved: Level,
    /// The last level that was compared with the saved one, and whether it differed.
    last_comparison: RefCell<Option<(Level, bool)>>,
    history: History,
    gesture: Option<Gesture>,
    /// The warnings that have not been taken yet.
    warnings: Vec<String>,
    /// For edits and queries, which read the stored ground.
    stored_scenes: Arc<SceneCache>,
    drawn_scenes: SceneCache,
    drawn_revision: Cell<u64>,
    is_flat: bool,
    /// What is drawn in place of a terrain that is not derived yet.
    drafts: BTreeMap<Uuid, Terrain>,
    pub assets: Arc<AssetLibrary>,
    /// In the window: what can be read of each streamed terrain without waiting.
    pub resident_sets: Option<BTreeMap<Uuid, Arc<ResidentSet>>>,
    /// Present while Record Script is on.
    pub recording: Option<Recording>,
}

fn label_of(edits: &[Edit]) -> String {
    edits.first().map(Edit::label).unwrap_or_default()
}

/// Reading the level.
impl Editor {
    pub(crate) fn new(level: Level) -> Self {
        Self::with_assets(level, Arc::default())
    }

    pub(crate) fn with_assets(level: Level, assets: Arc<AssetLibrary>) -> Self {
        Self {
            saved: level.clone(),
            level,
            last_comparison: RefCell::default(),
            history: History::default(),
            gesture: None,
            warnings: Vec::new(),
            stored_scenes: Arc::default(),
            drawn_scenes: SceneCache::default(),
            drawn_revision: Cell::default(),
            is_flat: false,
            drafts: BTreeMap::new(),
            assets,
            resident_sets: None,
            recording: None,
        }
    }

    pub(crate) fn level(&self) -> &Level {
        &self.level
    }

    /// The level without the gesture that is under way.
    pub(crate) fn settled_level(&self) -> &Level {
        self.gesture.as_ref().map_or(&self.level, |gesture| &gesture.before)
    }

    pub(crate) fn saved_level(&self) -> &Level {
        &self.saved
    }

    /// The level as it is drawn, for meshes, picking and the camera.
    pub(crate) fn drawn(&self) -> Cow<'_, Level> {
        if self.drafts.is_empty() {
            return self.as_drawn(&self.level);
        }
        Cow::Owned(self.as_drawn(&self.level.with_drafts(&self.drafts)).into_owned())
    }

    pub(crate) fn as_drawn<'a>(&self, level: &'a Level) -> Cow<'a, Level> {
        let level = if self.is_flat { Cow::Owned(level.flattened()) } else { Cow::Borrowed(level) };
        match &self.resident_sets {
            Some(sets) if level.terrains().values().any(Terrain::is_streamed) => {
                Cow::Owned(level.with_resident_sets(|id, _| sets.get(&id).cloned().unwrap_or_default()))
            }
            _ => level,
        }
    }

    /// The scene as it is drawn. It costs by the entities that have changed since the last call.
    pub(crate) fn scene(&self) -> Scene {
        let scene = self.drawn_scenes.of(&self.drawn(), &self.assets);
        if self.drawn_revision.replace(scene.revision()) != scene.revision() {
            self.assets.release_unused();
        }
        scene
    }

    /// For when a model has arrived that an entity was waiting for.
    pub(crate) fn resolve_scene_anew(&self) {
        self.drawn_scenes.clear();
        self.stored_scenes.clear();
    }

    /// Whether Flat View is on.
    pub(crate) fn is_flat(&self) -> bool {
        self.is_flat
    }

    pub(crate) fn switch_view(&mut self, ViewSwitch::FlatView { on }: ViewSwitch) {
        self.is_flat = on;
        self.drawn_scenes.clear();
    }

    pub(crate) fn ask(&self, query: &Query) -> Result<Value, EditError> {
        let sources = Sources { assets: &self.assets, scenes: &self.stored_scenes, is_flat: self.is_flat };
        queries::answer(&self.level, query, &sources)
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        if self.gesture.is_some() {
            return !self.level.is_clone_of(&self.saved);
        }
        let mut last = self.last_comparison.borrow_mut();
        last.take_if(|(compared, _)| !compared.is_clone_of(&self.level));
        last.get_or_insert_with(|| (self.level.clone(), !self.level.has_hash_of(&self.saved))).1
    }

    /// Takes the clone that was written, since edits may have gone on during the save.
    pub(crate) fn mark_saved(&mut self, written: Level) {
        self.saved = written;
        self.last_comparison.take();
    }

    /// What the edits since the last call did that the user may not expect, such as clamping heights.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if let Some(gesture) = &mut self.gesture {
                if gesture.warned.contains(&warning) {
                    continue;
                }
                gesture.warned.push(warning.clone());
            }
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

/// Steps, and the history of them.
impl Editor {
    /// Does what a script's line says, on this thread. A command that fails changes nothing.
    pub(crate) fn apply(&mut self, command: &Command) -> Result<Outcome, EditError> {
        let done = Outcome::Done(Report::default());
        Ok(match command {
            Command::Query(query) => Outcome::Answer(self.ask(query)?),
            Command::View(switch) => {
                self.switch_view(*switch);
                done
            }
            Command::History(HistoryStep::Undo {}) if self.undo() => done,
            Command::History(HistoryStep::Redo {}) if self.redo() => done,
            Command::History(HistoryStep::Undo {}) => Outcome::Idle("there is nothing to undo"),
            Command::History(HistoryStep::Redo {}) => Outcome::Idle("there is nothing to redo"),
            Command::Edit(edit, ids) => {
                self.end_gesture();
                let job = EditJob { ids: ids.clone(), ..self.job(vec![Edit::clone(edit)])? };
                Outcome::Done(self.commit(job.run(&Default::default())?)?)
            }
        })
    }

    /// Why a brush cannot be used now.
    pub(crate) fn check_brush(&self, kind: BrushKind) -> Result<(), Fault> {
        if self.is_flat && kind.spec().changes_heights {
            let name = kind.name();
            return Err(Fault::new(format!("{name} changes heights, which Flat View hides. Turn Flat View off")));
        }
        Ok(())
    }

    /// The work of making these edits to the settled level. Hand its result to [`Self::commit`] or [`Self::show`].
    pub(crate) fn job(&self, edits: Vec<Edit>) -> Result<EditJob, Fault> {
        for edit in &edits {
            if let Edit::Stroke(stroke) = edit {
                self.check_brush(stroke.tool)?;
            }
        }
        let before = self.settled_level().clone();
        Ok(EditJob {
            before,
            edits,
            ids: None,
            assets: self.assets.clone(),
            scenes: self.stored_scenes.clone(),
            defers: false,
        })
    }

    fn check_current(&self, applied: &Applied) -> Result<(), Fault> {
        if self.settled_level().is_clone_of(&applied.before) {
            Ok(())
        } else {
            Err(Fault::new("the level changed meanwhile"))
        }
    }

    /// Makes a job's result the next step.
    pub(crate) fn commit(&mut self, applied: Applied) -> Result<Report, Fault> {
        self.end_gesture();
        self.check_current(&applied)?;
        self.level = applied.after;
        self.warn(applied.warnings);
        self.add_step(label_of(&applied.edits), applied.before, &applied.edits);
        Ok(applied.report)
    }

    /// Makes a level that came whole, from a merge or a journal, the next step.
    pub(crate) fn step_to(&mut self, label: &str, level: Level) {
        self.end_gesture();
        let before = std::mem::replace(&mut self.level, level);
        self.add_step(label.to_owned(), before, &[]);
    }

    /// Every step goes through here, once the level is as the step leaves it.
    fn add_step(&mut self, label: String, before: Level, edits: &[Edit]) {
        if let Some(recording) = &mut self.recording {
            recording.add_edits(edits, &before, &self.level, &self.assets);
        }
        self.history.record(label, before, self.level.clone());
    }

    /// Returns whether there was a step to take back.
    pub(crate) fn undo(&mut self) -> bool {
        self.travel(History::undo, Recording::undo)
    }

    /// Returns whether there was a step to make again.
    pub(crate) fn redo(&mut self) -> bool {
        self.travel(History::redo, Recording::redo)
    }

    fn travel(&mut self, go: fn(&mut History, &mut Level) -> bool, note: fn(&mut Recording, &Level, &Level)) -> bool {
        self.end_gesture();
        let before = self.level.clone();
        let has_moved = go(&mut self.history, &mut self.level);
        if has_moved && let Some(recording) = &mut self.recording {
            note(recording, &before, &self.level);
        }
        has_moved
    }

    /// Names an untitled level after its file. It is no step: undo does not take the name back.
    pub(crate) fn name_if_untitled(&mut self, name: &str) {
        let rename = |level: &mut Level| {
            if level.name() == UNTITLED {
                level.rename(name).ok();
            }
        };
        self.end_gesture();
        let before = self.level.clone();
        rename(&mut self.level);
        self.history.for_each_level(rename);
        if before.name() != self.level.name()
            && let Some(recording) = &mut self.recording
        {
            recording.add_name(name);
        }
    }

    /// What undo would take back, be it a gesture that has not ended yet.
    pub(crate) fn undo_label(&self) -> Option<&str> {
        self.gesture.as_ref().map(|gesture| gesture.label.as_str()).or(self.history.undo_label())
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn set_undo_budget(&mut self, bytes: usize) {
        self.history.set_budget(bytes);
    }
}

/// Deriving in the background.
impl Editor {
    pub(crate) fn show_drafts(&mut self, drafts: BTreeMap<Uuid, Terrain>) {
        self.drafts = drafts;
    }

    /// Puts a derived level in the place of the one that it was derived from, wherever that is still held. It is no
    /// step, so undo and redo find the ground ready.
    pub(super) fn take_derived(&mut self, from: &Level, derived: &Level) {
        let is_stroking = self.stroke_brush().is_some();
        let level = Some(&mut self.level).filter(|_| !is_stroking);
        let before = self.gesture.as_mut().map(|gesture| &mut gesture.before);
        for held in level.into_iter().chain(before).chain([&mut self.saved]).filter(|held| held.is_clone_of(from)) {
            held.clone_from(derived);
        }
        self.history.replace(from, derived);
    }
}

/// Gestures.
impl Editor {
    pub(crate) fn has_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    /// Shows a job's result in place of whatever the gesture showed before.
    pub(crate) fn show(&mut self, applied: Applied) -> Result<(), Fault> {
        self.check_current(&applied)?;
        let Applied { before, after, edits, warnings, .. } = applied;
        let warned = self.gesture.take().map(|gesture| gesture.warned).unwrap_or_default();
        self.gesture = Some(Gesture { label: label_of(&edits), before, kind: GestureKind::Preview(edits), warned });
        self.level = after;
        self.warn(warnings);
        Ok(())
    }

    /// Makes the first dab of a stroke, at the edit's only point.
    pub(crate) fn begin_stroke(&mut self, workspace: Workspace, edit: BrushEdit) -> Result<(), EditError> {
        let kind = edit.kind();
        if workspace != Workspace::Land {
            return Err(Fault::new(format!("{} works only in the Land workspace", kind.name())).into());
        }
        self.check_brush(kind)?;
        self.end_gesture();
        let mut after = self.level.clone();
        let resources = Resources {
            assets: &self.assets,
            scenes: &self.stored_scenes,
            progress: &Default::default(),
            defers: false,
        };
        let (stroke, warnings) = transaction::run(&mut after, |level| LiveStroke::begin(level, edit, resources))?;
        let before = std::mem::replace(&mut self.level, after);
        let label = kind.name().to_owned();
        self.gesture = Some(Gesture { label, before, kind: GestureKind::Stroke(stroke.into()), warned: Vec::new() });
        self.warn(warnings);
        Ok(())
    }

    /// The brush of the stroke that is under way.
    pub(crate) fn stroke_brush(&self) -> Option<&Brush> {
        match &self.gesture.as_ref()?.kind {
            GestureKind::Stroke(stroke) => Some(stroke.brush()),
            GestureKind::Preview(_) => None,
        }
    }

    pub(crate) fn continue_stroke(&mut self, step: PathStep) {
        self.with_stroke(|stroke, level, _| stroke.step(level, step));
    }

    /// Makes the dabs that are due once the pointer has been still for `rested_s`.
    pub(crate) fn rest_stroke(&mut self, rested_s: f64) {
        self.with_stroke(|stroke, level, _| match stroke.rest(level, rested_s) {
            Some(step) => stroke.step(level, step),
            None => Ok(()),
        });
    }

    /// Brings along what stands on the ground that the stroke has changed. Once a frame is enough.
    pub(crate) fn follow_stroke(&mut self) {
        self.with_stroke(|stroke, level, assets| {
            stroke.follow(level, assets);
            Ok(())
        });
    }

    /// Does nothing unless a stroke is under way. If `work` fails, the whole stroke is cancelled.
    fn with_stroke(&mut self, work: impl FnOnce(&mut LiveStroke, &mut Level, &AssetLibrary) -> Result<(), Fault>) {
        let Some(Gesture { kind: GestureKind::Stroke(stroke), .. }) = &mut self.gesture else { return };
        match transaction::run(&mut self.level, |level| work(stroke, level, &self.assets)) {
            Ok(((), warnings)) => self.warn(warnings),
            Err(error) => {
                self.cancel_gesture();
                self.warn_of_cancelled_stroke(&error);
            }
        }
    }

    fn warn_of_cancelled_stroke(&mut self, error: &EditError) {
        self.warn(vec![format!("The stroke was cancelled: {error}")]);
    }

    /// Keeps what the gesture did, as one step. A gesture that changed nothing leaves no step.
    pub(crate) fn end_gesture(&mut self) {
        // Its warnings, and a failure, come from here.
        self.follow_stroke();
        let Some(Gesture { label, before, kind, .. }) = self.gesture.take() else { return };
        let edits = match kind {
            GestureKind::Preview(edits) => edits,
            GestureKind::Stroke(stroke) => {
                match transaction::run(&mut self.level, |level| stroke.end(level, &before, &self.assets)) {
                    Ok((edit, _)) => vec![edit],
                    Err(error) => {
                        self.level = before;
                        return self.warn_of_cancelled_stroke(&error);
                    }
                }
            }
        };
        if self.level.has_content_of(&before) {
            self.level = before;
        } else {
            self.add_step(label, before, &edits);
        }
    }

    pub(crate) fn cancel_gesture(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            self.level = gesture.before;
        }
    }
}
