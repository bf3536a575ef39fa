//! Work on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use super::guard::{Stopped, catch_panic};
use super::progress::Progress;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// How many jobs are running in this process.
pub(crate) fn running() -> usize {
    RUNNING.load(Ordering::Relaxed)
}

/// Running work that will give a `T`. Dropping the job cancels the work at its next report of progress.
pub(crate) struct Job<T> {
    progress: Arc<Progress>,
    result: Receiver<Result<T, Stopped>>,
}

impl<T: Send + 'static> Job<T> {
    /// `wake` runs on the job's thread once the result is there.
    pub(crate) fn spawn(
        wake: impl FnOnce() + Send + 'static,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) -> Self {
        let progress = Arc::new(Progress::default());
        let shared = progress.clone();
        let (sender, result) = channel();
        RUNNING.fetch_add(1, Ordering::Relaxed);
        std::thread::spawn(move || {
            shared.clone().attach_to_thread();
            sender.send(catch_panic(|| work(&shared))).ok();
            RUNNING.fetch_sub(1, Ordering::Relaxed);
            wake();
        });
        Self { progress, result }
    }
}

impl<T> Job<T> {
    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The result, if it is there. It is given only once.
    pub(crate) fn finished(&self) -> Option<Result<T, Stopped>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(no_result())),
        }
    }

    /// As [`Self::finished`], after waiting at most this long.
    pub(crate) fn finished_within(&self, patience: Duration) -> Option<Result<T, Stopped>> {
        self.result.recv_timeout(patience).ok().or_else(|| self.finished())
    }

    pub(crate) fn wait(self) -> Result<T, Stopped> {
        self.result.recv().unwrap_or_else(|_| Err(no_result()))
    }
}

fn no_result() -> Stopped {
    Stopped::Panicked("a job's thread ended without a result".into())
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::super::progress::{Cancelled, checkpoint};
    use super::*;

    #[test]
    fn a_cancelled_job_stops_at_its_next_checkpoint() {
        let job = Job::spawn(
            || {},
            |_| loop {
                checkpoint("Counting", 1, 4);
            },
        );
        while job.progress().state() != ("Counting", 0.25) {
            std::thread::yield_now();
        }
        job.progress().cancel();
        assert_eq!(job.wait(), Err::<(), _>(Cancelled.into()));
    }

    #[test]
    fn a_panic_in_a_job_becomes_its_error() {
        let job = Job::<()>::spawn(|| {}, |_| std::panic::resume_unwind(Box::new("out of range")));
        assert_eq!(job.wait(), Err(Stopped::Panicked("out of range".into())));
    }
}
