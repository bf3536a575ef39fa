//! How far long work has come, and the way to stop it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The work was asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub(crate) struct Cancelled;

impl From<Cancelled> for String {
    fn from(cancelled: Cancelled) -> Self {
        cancelled.to_string()
    }
}

/// Shared between the work and whoever watches it.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    state: Mutex<(&'static str, f32)>,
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

/// Reports progress from a loop that can return no error. If this thread's job has been cancelled, it unwinds to
/// the nearest [`super::catch_panic`]. Outside a job it does nothing.
pub(crate) fn checkpoint(stage: &'static str, done: usize, of: usize) {
    if let Some(Err(cancelled)) = CURRENT.with_borrow(|job| job.as_ref().map(|job| job.report(stage, done, of))) {
        std::panic::resume_unwind(Box::new(cancelled));
    }
}
