//! A job that wakes the window when it ends, and the bar that shows how far it is.

use std::time::Duration;

use egui::Ui;

use crate::jobs::{Job, Progress};

/// Why a task failed. The window only shows it.
pub(crate) type TaskError = Box<dyn std::error::Error + Send + Sync>;

/// Dropping it cancels the work.
pub(crate) struct Task<T>(Job<Result<T, TaskError>>);

impl<T: Send + 'static> Task<T> {
    pub(crate) fn spawn(
        ctx: &egui::Context,
        work: impl FnOnce(&Progress) -> Result<T, TaskError> + Send + 'static,
    ) -> Self {
        let ctx = ctx.clone();
        Self(Job::spawn(move || ctx.request_repaint(), work))
    }

    /// The result, if it is there. It is given only once.
    pub(crate) fn finished(&self) -> Option<Result<T, TaskError>> {
        self.finished_within(Duration::ZERO)
    }

    /// As [`Self::finished`], after waiting at most this long.
    pub(crate) fn finished_within(&self, patience: Duration) -> Option<Result<T, TaskError>> {
        Some(self.0.finished_within(patience)?.unwrap_or_else(|stopped| Err(stopped.into())))
    }

    pub(crate) fn wait(self) -> Result<T, TaskError> {
        self.0.wait()?
    }

    /// Takes the task out of its slot once it has finished. Until then it shows a bar.
    pub(crate) fn poll(slot: &mut Option<Self>, ui: &mut Ui) -> Option<Result<T, TaskError>> {
        let task = slot.as_ref()?;
        show_progress(ui, task.0.progress());
        let result = task.finished()?;
        *slot = None;
        Some(result)
    }
}

pub(crate) fn show_progress(ui: &mut Ui, progress: &Progress) {
    let (stage, share) = progress.state();
    let words = match progress.passes() {
        _ if stage.is_empty() => "Working".to_owned(),
        0 | 1 => stage.to_owned(),
        pass => format!("Pass {pass}: {stage}"),
    };
    ui.add(egui::ProgressBar::new(share).text(words)).accessible_name("Progress");
    ui.ctx().request_repaint_after_secs(0.1);
}
