//! How far long work has come, and the way to stop it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Shared between the work and whoever watches it.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    state: Mutex<(&'static str, f32)>,
    cancelled: AtomicBool,
}

impl Progress {
    /// Fails once the work has been cancelled, so that `?` stops it.
    pub(crate) fn report(&self, stage: &'static str, done: usize, of: usize) -> Result<(), String> {
        *self.state.lock().unwrap_or_else(PoisonError::into_inner) = (stage, done as f32 / of.max(1) as f32);
        if self.is_cancelled() { Err("cancelled".into()) } else { Ok(()) }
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
}
