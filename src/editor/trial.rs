//! A slow command, tried on a clone of the level so that the window stays live meanwhile.

use std::sync::Arc;

use super::assets::Assets;
use super::command::Command;
use super::{Editor, Gesture, edits};
use crate::level::{Fault, Level};
use crate::terrain::progress::Progress;

/// Can be sent to another thread.
pub(crate) struct Trial {
    before: Level,
    assets: Arc<Assets>,
    command: Command,
}

pub(crate) struct Tried {
    label: String,
    before: Level,
    pub after: Level,
    warnings: Vec<String>,
}

impl Trial {
    pub(crate) fn run(self, progress: &Progress) -> Result<Tried, Fault> {
        let mut after = self.before.clone();
        let (_, warnings) = edits::apply(&mut after, &self.assets, &self.command, progress)?;
        Ok(Tried { label: self.command.label(), before: self.before, after, warnings })
    }
}

impl Editor {
    pub(crate) fn trial(&self, command: Command) -> Trial {
        Trial { before: self.settled_level().clone(), assets: self.assets.clone(), command }
    }

    /// Shows the result as a gesture, to be ended or cancelled.
    pub(crate) fn show(&mut self, Tried { label, before, after, warnings }: Tried) -> Result<(), Fault> {
        if !self.settled_level().is_clone_of(&before) {
            return Err(Fault::new("the level changed meanwhile"));
        }
        self.gesture = Some(Gesture { label, before, stroke: None, told: Vec::new() });
        self.level = after;
        self.warn(warnings);
        Ok(())
    }
}
