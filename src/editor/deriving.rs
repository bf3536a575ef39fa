//! Derives a level's stacks on another thread: first a coarse draft, and then the real ground.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use uuid::Uuid;

use super::ops::apply::derive;
use super::ops::transaction::EditError;
use super::state::Editor;
use crate::jobs::{Job, Progress};
use crate::level::Level;
use crate::terrain::Terrain;

/// Dropping it cancels the work.
pub(crate) struct Deriving {
    from: Level,
    job: Job<Result<Level, EditError>>,
    drafts: Receiver<BTreeMap<Uuid, Terrain>>,
    has_drafted: bool,
}

impl Deriving {
    /// `wake` runs on the job's thread, once for the draft and once for the result.
    pub(crate) fn start(editor: &Editor, wake: impl Fn() + Clone + Send + 'static) -> Self {
        let from = editor.level().clone();
        let (sender, drafts) = channel();
        let (mut level, assets) = (from.clone(), editor.assets.clone());
        let job = Job::spawn(wake.clone(), move |_| {
            sender.send(level.drafts()).ok();
            wake();
            derive(&mut level, &assets).map(|()| level)
        });
        Self { from, job, drafts, has_drafted: false }
    }

    pub(crate) fn progress(&self) -> &Progress {
        self.job.progress()
    }

    /// Shows the draft, if that has come. Returns whether it has, now or before.
    pub(crate) fn show_draft(&mut self, editor: &mut Editor) -> bool {
        if let Ok(drafts) = self.drafts.try_recv() {
            editor.show_drafts(drafts);
            self.has_drafted = true;
        }
        self.has_drafted
    }

    /// Whether the editor has gone on to another level. The draft is still shown, so that the picture follows a slider.
    pub(crate) fn is_overtaken(&self, editor: &Editor) -> bool {
        !self.is_of(editor.level()) && (self.has_drafted || editor.level().is_derived())
    }

    pub(crate) fn is_of(&self, level: &Level) -> bool {
        level.is_clone_of(&self.from)
    }

    /// Hands the result to the editor, if it is there within this time.
    pub(crate) fn finish_within(&self, editor: &mut Editor, patience: Duration) -> Option<Result<(), EditError>> {
        let result = self.job.finished_within(patience)?.unwrap_or_else(|stopped| Err(stopped.into()));
        Some(result.map(|derived| editor.take_derived(&self.from, &derived)))
    }
}
