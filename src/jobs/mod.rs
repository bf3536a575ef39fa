//! Long work: running it on another thread, its progress, cancelling it, and its failures.

mod guard;
mod job;
mod progress;

pub(crate) use guard::{Stopped, abandon, catch_panic};
pub(crate) use job::{Job, running};
pub(crate) use progress::{Cancelled, Progress, checkpoint, with_progress};
