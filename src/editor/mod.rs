//! The open level, and the one door through which it changes.
//!
//! A [`Command`] is one undo step. A drag is a gesture: it changes the level as it goes, and ends as
//! one step or is cancelled back to where it began.

mod history;
pub(crate) mod ops;
pub(crate) mod play;
pub(crate) mod preview_job;
mod queries;
pub(crate) mod sample;
pub(crate) mod script;
pub(crate) mod session;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod transaction;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use uuid::Uuid;

use crate::level::{Fault, Level};
use crate::storage::{heightmap, library};
use crate::terrain::Terrain;
use crate::terrain::stream::resident::ResidentSet;
use crate::tools::stroke::{Brush, BrushKind, Stroke};
use history::History;
use ops::command::Command;
use ops::transfer::Destination;
use ops::{edits, following};
use session::settings::Workspace;
use transaction::Failure;

pub(crate) const UNTITLED: &str = "Untitled";

/// What a command that worked has to say.
#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    /// With the entities that it made.
    Edited(Vec<Uuid>),
    /// With what was inferred about the file.
    Imported(Vec<String>),
    Answer(serde_json::Value),
    /// It had nothing to do, for this reason.
    Idle(&'static str),
}

struct Gesture {
    label: String,
    before: Level,
    /// With its terrain, and the level as it was when what stands on that was last settled.
    stroke: Option<(Uuid, Stroke, Level)>,
    /// The warnings that it has given, so that each frame of a drag does not repeat them.
    told: Vec<String>,
}

pub(crate) struct Editor {
    level: Level,
    /// The level as its file holds it, or as it began.
    saved: Level,
    /// A level, and whether it differs from the saved one.
    verdict: RefCell<Option<(Level, bool)>>,
    history: History,
    gesture: Option<Gesture>,
    /// Those that have not been taken yet.
    warnings: Vec<String>,
    pub assets: Arc<library::AssetLibrary>,
    /// Flat View is on.
    pub is_flat: bool,
    /// In the window: what can be read of each streamed terrain without waiting.
    pub resident_sets: Option<BTreeMap<Uuid, Arc<ResidentSet>>>,
}

impl Editor {
    pub(crate) fn new(level: Level) -> Self {
        let assets = Arc::default();
        Self {
            saved: level.clone(),
            verdict: RefCell::default(),
            level,
            history: History::default(),
            gesture: None,
            warnings: Vec::new(),
            assets,
            is_flat: false,
            resident_sets: None,
        }
    }

    pub(crate) fn level(&self) -> &Level {
        &self.level
    }

    /// The level as it is drawn, for meshes, picking and the camera.
    pub(crate) fn drawn(&self) -> Cow<'_, Level> {
        self.as_drawn(&self.level)
    }

    pub(crate) fn as_drawn<'a>(&self, level: &'a Level) -> Cow<'a, Level> {
        let level = if self.is_flat { Cow::Owned(level.flattened()) } else { Cow::Borrowed(level) };
        match self.resident_sets.as_ref().filter(|_| level.terrains().values().any(Terrain::is_streamed)) {
            Some(resident_sets) => {
                Cow::Owned(level.with_resident_sets(|id, _| resident_sets.get(&id).cloned().unwrap_or_default()))
            }
            None => level,
        }
    }

    /// Why a brush cannot be used now.
    pub(crate) fn check_brush(&self, kind: BrushKind) -> Result<(), Fault> {
        match self.is_flat && kind.changes_heights() {
            true => {
                Err(Fault::new(format!("{} changes heights, which Flat View hides. Turn Flat View off", kind.name())))
            }
            false => Ok(()),
        }
    }

    fn check(&self, command: &Command) -> Result<(), Fault> {
        match command {
            Command::Stroke(stroke) => self.check_brush(stroke.tool),
            Command::Draw { brush, .. } => self.check_brush(brush.kind),
            _ => Ok(()),
        }
    }

    /// The level without the gesture that is under way.
    pub(crate) fn settled_level(&self) -> &Level {
        self.gesture.as_ref().map_or(&self.level, |gesture| &gesture.before)
    }

    pub(crate) fn saved_level(&self) -> &Level {
        &self.saved
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        let mut verdict = self.verdict.borrow_mut();
        verdict.take_if(|(judged, _)| !judged.is_clone_of(&self.level));
        match self.gesture {
            Some(_) => !self.level.is_clone_of(&self.saved),
            None => verdict.get_or_insert_with(|| (self.level.clone(), !self.level.has_hash_of(&self.saved))).1,
        }
    }

    /// Takes the clone that was written, since edits may have gone on during the save.
    pub(crate) fn mark_saved(&mut self, written: Level) {
        (self.saved, self.verdict) = (written, RefCell::default());
    }

    /// Makes a level that came whole, from a merge or a journal, the next step.
    pub(crate) fn step_to(&mut self, label: &str, level: Level) {
        self.end_gesture();
        self.history.record(label.to_owned(), std::mem::replace(&mut self.level, level.clone()), level);
    }

    /// Names an untitled level after its file. It is no step: undo does not take the name back.
    pub(crate) fn name_if_untitled(&mut self, name: &str) {
        let rename = |level: &mut Level| {
            if level.name() == UNTITLED {
                level.rename(name).ok();
            }
        };
        self.end_gesture();
        rename(&mut self.level);
        self.history.for_each_level(rename);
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

    /// What the edits since the last call did that the user may not expect, such as clamping heights.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if let Some(gesture) = &mut self.gesture {
                if gesture.told.contains(&warning) {
                    continue;
                }
                gesture.told.push(warning.clone());
            }
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// A command that fails changes nothing.
    pub(crate) fn apply(&mut self, command: &Command) -> Result<Outcome, Fault> {
        if let Some(answer) = queries::answer(self, command)? {
            return Ok(Outcome::Answer(answer));
        }
        self.check(command)?;
        self.end_gesture();
        let stepped = |done, why_not| if done { Outcome::Edited(Vec::new()) } else { Outcome::Idle(why_not) };
        Ok(match command {
            Command::Undo {} => stepped(self.history.undo(&mut self.level), "there is nothing to undo"),
            Command::Redo {} => stepped(self.history.redo(&mut self.level), "there is nothing to redo"),
            Command::FlatView { on } => {
                self.is_flat = *on;
                Outcome::Edited(Vec::new())
            }
            Command::Import { file, name, replace, options } => {
                let imported = Arc::new(
                    heightmap::import(file, options, &Default::default())
                        .map_err(|error| Fault::new(error.to_string()))?,
                );
                let name =
                    name.clone().unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
                let destination =
                    replace.clone().map_or(Destination::New(name), |terrain| Destination::Replace(Some(terrain)));
                self.apply(&Command::Receive(imported.clone(), destination))?;
                let remarks = imported.report.notes.iter().chain(&imported.report.warnings);
                Outcome::Imported(remarks.map(|remark| format!("{}: {remark}", file.display())).collect())
            }
            edit => {
                let mut after = self.level.clone();
                let (made, warnings) = edits::apply(&mut after, &self.assets, edit, &Default::default())?;
                self.warn(warnings);
                self.history.record(edit.label(), std::mem::replace(&mut self.level, after.clone()), after);
                Outcome::Edited(made)
            }
        })
    }

    /// Shows `commands` in place of whatever the gesture showed before. If one is refused, that stays.
    /// If one cannot reach its ground, the gesture is cancelled.
    pub(crate) fn preview(&mut self, commands: &[Command]) -> Result<(), Fault> {
        let Some(first) = commands.first() else { return Ok(()) };
        let before = self.settled_level().clone();
        let mut after = before.clone();
        let mut warnings = Vec::new();
        for command in commands {
            self.check(command)?;
            match edits::apply(&mut after, &self.assets, command, &Default::default()) {
                Ok((_, new)) => warnings.extend(new),
                Err(Failure::Refused(fault)) => return Err(fault),
                Err(Failure::Unreachable(fault)) => {
                    self.cancel_gesture();
                    return Err(fault);
                }
            }
        }
        let told = self.gesture.take().map(|gesture| gesture.told).unwrap_or_default();
        self.gesture = Some(Gesture { label: first.label(), before, stroke: None, told });
        self.level = after;
        self.warn(warnings);
        Ok(())
    }

    pub(crate) fn begin_stroke(
        &mut self,
        workspace: Workspace,
        id: Uuid,
        mut brush: Brush,
        at: DVec2,
    ) -> Result<(), Fault> {
        if workspace != Workspace::Land {
            return Err(Fault::new(format!("{} works only in the Land workspace", brush.kind.name())));
        }
        self.check_brush(brush.kind)?;
        self.end_gesture();
        let mut after = self.level.clone();
        let label = brush.kind.name().to_owned();
        let (stroke, warnings) = transaction::run(&mut after, |level| {
            ops::strokes::check_size(level, id, &brush, &[at])?;
            ops::strokes::prepare(level, id, &mut brush, &self.assets)?;
            let terrain = level.terrain_mut(id).ok_or_else(|| Fault::new("the terrain is gone"))?;
            Ok(Stroke::begin(brush, terrain, at))
        })?;
        let before = std::mem::replace(&mut self.level, after);
        self.gesture = Some(Gesture { label, stroke: Some((id, stroke, before.clone())), before, told: Vec::new() });
        self.warn(warnings);
        Ok(())
    }

    /// Makes more dabs of the stroke under way, if there is one. If they fail, the whole stroke is cancelled.
    pub(crate) fn continue_stroke(&mut self, dabs: impl FnOnce(&mut Stroke, &mut Terrain)) {
        let Some((id, stroke, _)) = self.gesture.as_mut().and_then(|gesture| gesture.stroke.as_mut()) else { return };
        let result = transaction::run(&mut self.level, |level| {
            dabs(stroke, level.terrain_mut(*id).ok_or_else(|| Fault::new("the terrain is gone"))?);
            Ok(())
        });
        self.warn_or_cancel(result);
    }

    fn warn_or_cancel(&mut self, result: Result<((), Vec<String>), Failure>) {
        match result {
            Ok(((), warnings)) => self.warn(warnings),
            Err(failure) => {
                self.cancel_gesture();
                self.warn(vec![format!("The stroke was cancelled: {}", Fault::from(failure))]);
            }
        }
    }

    /// The stroke under way, and the terrain that it writes. Dabs go through [`Self::continue_stroke`].
    pub(crate) fn stroke_mut(&mut self) -> Option<(&mut Stroke, &mut Terrain)> {
        let (id, stroke, _) = self.gesture.as_mut()?.stroke.as_mut()?;
        Some((stroke, self.level.terrain_mut(*id)?))
    }

    /// Brings along what stands on the ground that the stroke has changed. Once a frame is enough.
    pub(crate) fn follow_stroke(&mut self) {
        if let Some((.., settled)) = self.gesture.as_mut().and_then(|gesture| gesture.stroke.as_mut()) {
            let result = transaction::run(&mut self.level, |level| {
                // Only a height beyond what a Transform holds is refused, and that entity then stays put.
                following::follow(level, settled, &self.assets).ok();
                Ok(())
            });
            settled.clone_from(&self.level);
            self.warn_or_cancel(result);
        }
    }

    /// A gesture that changed nothing leaves no step.
    pub(crate) fn end_gesture(&mut self) {
        self.follow_stroke();
        if let Some((id, ..)) = self.gesture.as_ref().and_then(|gesture| gesture.stroke.as_ref()) {
            ops::scatter::prune(&mut self.level, *id).ok();
        }
        match self.gesture.take() {
            Some(gesture) if self.level.has_content_of(&gesture.before) => self.level = gesture.before,
            Some(gesture) => self.history.record(gesture.label, gesture.before, self.level.clone()),
            None => {}
        }
    }

    pub(crate) fn cancel_gesture(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            self.level = gesture.before;
        }
    }
}
