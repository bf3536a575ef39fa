//! Slow preparations, such as compiling a pipeline or making a picture's mips, kept off the thread that draws.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::jobs::Job;
use crate::storage::library::locked;

/// How many jobs have been started, and how many of them have ended.
#[derive(Clone, Copy, Default)]
struct Tally {
    started: u64,
    ended: u64,
}

#[derive(Default)]
struct SharedTally {
    tally: Mutex<Tally>,
    changed: Condvar,
}

/// Runs one renderer's slow work. The default does it at once, on the calling thread.
#[derive(Clone, Default)]
pub(crate) struct Background {
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
    shared: Arc<SharedTally>,
}

impl Background {
    /// Does each piece of work as a job, and calls `wake` whenever one has ended.
    pub(crate) fn with_jobs(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wake: Some(Arc::new(wake)), ..Self::default() }
    }

    pub(crate) fn start<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Deferred<T> {
        let Some(wake) = self.wake.clone() else { return Deferred::Ready(work()) };
        let shared = self.shared.clone();
        locked(&shared.tally).started += 1;
        let on_end = move || {
            locked(&shared.tally).ended += 1;
            shared.changed.notify_all();
            wake();
        };
        Deferred::Running(Job::spawn(on_end, |_| work()))
    }

    pub(crate) fn jobs_started(&self) -> u64 {
        locked(&self.shared.tally).started
    }

    /// A job counts here only once its result can be taken.
    pub(crate) fn jobs_ended(&self) -> u64 {
        locked(&self.shared.tally).ended
    }

    pub(crate) fn wait_until_idle(&self) {
        let idle = self.shared.changed.wait_while(locked(&self.shared.tally), |tally| tally.ended < tally.started);
        drop(idle.unwrap_or_else(PoisonError::into_inner));
    }
}

/// A value that may still be in the making.
pub(crate) enum Deferred<T> {
    Running(Job<T>),
    Ready(T),
}

impl<T> Deferred<T> {
    /// The value, or else itself again.
    pub(crate) fn take(mut self) -> Result<T, Self> {
        self.get();
        match self {
            Self::Ready(value) => Ok(value),
            running => Err(running),
        }
    }

    /// The value, if it is there. The work can fail only by a bug or a lost device, and then this panics as the work did.
    pub(crate) fn get(&mut self) -> Option<&T> {
        if let Self::Running(job) = self {
            *self = Self::Ready(job.finished()?.unwrap_or_else(|stopped| panic!("{stopped}")));
        }
        match self {
            Self::Ready(value) => Some(value),
            Self::Running(_) => None,
        }
    }
}
