//! The open level, and the one door through which it changes.
//!
//! A [`Command`] is one undo step. A drag is a gesture: it changes the level as it goes, and ends as
//! one step or is cancelled back to where it began.

pub(crate) mod assets;
pub(crate) mod brush_settings;
mod collision;
pub(crate) mod command;
mod edits;
mod history;
pub(crate) mod landscape;
pub(crate) mod mesher;
pub(crate) mod pictures;
pub(crate) mod play;
pub(crate) mod project;
mod queries;
pub(crate) mod sample;
pub(crate) mod script;
pub(crate) mod settings;
pub(crate) mod spawn;
pub(crate) mod stage;
pub(crate) mod transfer;
pub(crate) mod trial;

#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use glam::DVec2;
use uuid::Uuid;

use crate::level::{Fault, Level};
use crate::storage::heightmap;
use crate::terrain::Terrain;
use crate::tools::stroke::{Brush, Stroke};
use command::Command;
use history::History;
use settings::Workspace;
use transfer::Destination;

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
    stroke: Option<(Uuid, Stroke)>,
}

pub(crate) struct Editor {
    level: Level,
    /// The level as its file holds it, or as it began.
    saved: Level,
    history: History,
    gesture: Option<Gesture>,
    pub assets: Arc<assets::Assets>,
}

impl Editor {
    pub(crate) fn new(level: Level) -> Self {
        let assets = Arc::default();
        Self { saved: level.clone(), level, history: History::default(), gesture: None, assets }
    }

    pub(crate) fn level(&self) -> &Level {
        &self.level
    }

    /// The level without the gesture that is under way.
    pub(crate) fn settled_level(&self) -> &Level {
        self.gesture.as_ref().map_or(&self.level, |gesture| &gesture.before)
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        !self.level.is_clone_of(&self.saved)
    }

    /// Takes the clone that was written, since edits may have gone on during the save.
    pub(crate) fn mark_saved(&mut self, written: Level) {
        self.saved = written;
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

    /// A command that fails changes nothing.
    pub(crate) fn apply(&mut self, command: &Command) -> Result<Outcome, Fault> {
        if let Some(answer) = queries::answer(&self.level, &self.assets, command)? {
            return Ok(Outcome::Answer(answer));
        }
        self.end_gesture();
        let stepped = |done, why_not| if done { Outcome::Edited(Vec::new()) } else { Outcome::Idle(why_not) };
        Ok(match command {
            Command::Undo {} => stepped(self.history.undo(&mut self.level), "there is nothing to undo"),
            Command::Redo {} => stepped(self.history.redo(&mut self.level), "there is nothing to redo"),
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
                let made = edits::apply(&mut after, &self.assets, edit)?;
                self.history.record(edit.label(), std::mem::replace(&mut self.level, after.clone()), after);
                Outcome::Edited(made)
            }
        })
    }

    /// Shows `commands` in place of whatever the gesture showed before. If one fails, that stays.
    pub(crate) fn preview(&mut self, commands: &[Command]) -> Result<(), Fault> {
        let Some(first) = commands.first() else { return Ok(()) };
        let before = self.settled_level().clone();
        let mut after = before.clone();
        for command in commands {
            edits::apply(&mut after, &self.assets, command)?;
        }
        self.gesture = Some(Gesture { label: first.label(), before, stroke: None });
        self.level = after;
        Ok(())
    }

    pub(crate) fn begin_stroke(
        &mut self,
        workspace: Workspace,
        id: Uuid,
        brush: Brush,
        at: DVec2,
    ) -> Result<(), Fault> {
        if workspace != Workspace::Land {
            return Err(Fault::new(format!("{} works only in the Land workspace", brush.kind.name())));
        }
        self.end_gesture();
        let before = self.level.clone();
        let terrain = self.level.terrain_mut(id).ok_or_else(|| Fault::new("the terrain is gone"))?;
        let label = brush.kind.name().to_owned();
        self.gesture = Some(Gesture { label, before, stroke: Some((id, Stroke::begin(brush, terrain, at))) });
        Ok(())
    }

    /// The stroke under way, and the terrain that it writes.
    pub(crate) fn stroke_mut(&mut self) -> Option<(&mut Stroke, &mut Terrain)> {
        let (id, stroke) = self.gesture.as_mut()?.stroke.as_mut()?;
        Some((stroke, self.level.terrain_mut(*id)?))
    }

    /// A gesture that changed nothing leaves no step.
    pub(crate) fn end_gesture(&mut self) {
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
