//! Work on a thread of its own, which wakes the window when it ends.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::Ui;

use crate::jobs::Progress;
use crate::jobs::catch_panic;

const CRASHED: &str = "a background task stopped unexpectedly";

/// Each running task holds a clone.
static RUNNING: std::sync::LazyLock<Arc<()>> = std::sync::LazyLock::new(Arc::default);

pub(crate) fn running() -> usize {
    Arc::strong_count(&RUNNING) - 1
}

pub(crate) struct Task<T>(Receiver<Result<T, String>>);

impl<T: Send + 'static> Task<T> {
    pub(crate) fn spawn<E: ToString>(
        ctx: &egui::Context,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Self {
        let ((sender, receiver), ctx) = (channel(), ctx.clone());
        std::thread::spawn(move || {
            let running = RUNNING.clone();
            sender.send(catch_panic(|| work().map_err(|error| error.to_string())).map_err(String::from).flatten()).ok();
            drop(running);
            ctx.request_repaint();
        });
        Self(receiver)
    }

    pub(crate) fn finished(&self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(CRASHED.to_owned())),
        }
    }

    pub(crate) fn wait(self) -> Result<T, String> {
        self.0.recv().unwrap_or_else(|_| Err(CRASHED.to_owned()))
    }
}

/// Background work with a bar. Dropping it cancels the work.
pub(crate) struct Job<T> {
    progress: Arc<Progress>,
    task: Task<T>,
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn spawn<E: ToString>(
        ctx: &egui::Context,
        work: impl FnOnce(&Progress) -> Result<T, E> + Send + 'static,
    ) -> Self {
        let progress = Arc::new(Progress::default());
        let shared = progress.clone();
        Self { progress, task: Task::spawn(ctx, move || work(&shared)) }
    }

    /// The result, once; until then it shows how far the work is.
    pub(crate) fn poll(job: &mut Option<Self>, ui: &mut Ui) -> Option<Result<T, String>> {
        let (result, (stage, share)) = job.as_ref().map(|job| (job.task.finished(), job.progress.state()))?;
        ui.add(egui::ProgressBar::new(share).text(stage)).accessible_name("Progress");
        ui.ctx().request_repaint_after_secs(0.1);
        result.inspect(|_| *job = None)
    }
}
