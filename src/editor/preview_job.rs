//! A slow command, tried on a clone of the level so that the window stays live meanwhile.

use std::sync::Arc;

use super::ops::command::Command;
use super::ops::edits;
use super::{Editor, Gesture};
use crate::jobs::Progress;
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;

/// Can be sent to another thread.
pub(crate) struct PreviewJob {
    before: Level,
    assets: Arc<AssetLibrary>,
    command: Command,
}

pub(crate) struct PreviewResult {
    label: String,
    before: Level,
    pub after: Level,
    warnings: Vec<String>,
}

impl PreviewJob {
    pub(crate) fn run(self, progress: &Progress) -> Result<PreviewResult, Fault> {
        let mut after = self.before.clone();
        let (_, warnings) = edits::apply(&mut after, &self.assets, &self.command, progress)?;
        Ok(PreviewResult { label: self.command.label(), before: self.before, after, warnings })
    }
}

impl Editor {
    pub(crate) fn preview_job(&self, command: Command) -> PreviewJob {
        PreviewJob { before: self.settled_level().clone(), assets: self.assets.clone(), command }
    }

    /// Shows the result as a gesture, to be ended or cancelled.
    pub(crate) fn show(
        &mut self,
        PreviewResult { label, before, after, warnings }: PreviewResult,
    ) -> Result<(), Fault> {
        if !self.settled_level().is_clone_of(&before) {
            return Err(Fault::new("the level changed meanwhile"));
        }
        self.gesture = Some(Gesture { label, before, stroke: None, told: Vec::new() });
        self.level = after;
        self.warn(warnings);
        Ok(())
    }
}
