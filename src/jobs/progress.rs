//! How far long work has come, and the way to stop it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The work was asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub(crate) struct Cancelled;

/// Shared between the work and whoever watches it.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    state: Mutex<(&'static str, f32)>,
    /// How often a loop with a [`checkpoint`] has begun.
    passes: AtomicU32,
    cancelled: AtomicBool,
}

thread_local! {
    /// The progress of the job that this thread is running.
    static CURRENT: RefCell<Option<Arc<Progress>>> = const { RefCell::new(None) };
}

impl Progress {
    /// Fails once the work has been cancelled, so that `?` stops it.
    pub(crate) fn report(&self, stage: &'static str, done: usize, of: usize) -> Result<(), Cancelled> {
        *self.state.lock().unwrap_or_else(PoisonError::into_inner) = (stage, done as f32 / of.max(1) as f32);
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// The stage, and the share of it that is done.
    pub(crate) fn state(&self) -> (&'static str, f32) {
        *self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Work such as resampling goes over the ground several times, and its share starts again with each pass.
    pub(crate) fn passes(&self) -> u32 {
        self.passes.load(Ordering::Relaxed)
    }

    pub(crate) fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// From now on, [`checkpoint`] on this thread reports here.
    pub(super) fn attach_to_thread(self: Arc<Self>) {
        CURRENT.set(Some(self));
    }
}

/// Runs `work` with the progress of this thread's job, for a place that can return no error. If that is cancelled, it
/// unwinds as [`checkpoint`] does.
pub(crate) fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = CURRENT.with_borrow(Option::clone).unwrap_or_default();
    let result = work(&progress);
    if progress.is_cancelled() {
        std::panic::resume_unwind(Box::new(Cancelled));
    }
    result
}

/// Reports progress from a loop that can return no error. If this thread's job has been cancelled, it unwinds to
/// the nearest [`super::catch_panic`]. Outside a job it does nothing.
pub(crate) fn checkpoint(stage: &'static str, done: usize, of: usize) {
    let Some(job) = CURRENT.with_borrow(Option::clone) else { return };
    if done == 0 {
        job.passes.fetch_add(1, Ordering::Relaxed);
    }
    if let Err(cancelled) = job.report(stage, done, of) {
        std::panic::resume_unwind(Box::new(cancelled));
    }
}
