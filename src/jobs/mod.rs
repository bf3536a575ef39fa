//! Long work: its progress, cancelling it, and its failures.

pub(crate) mod guard;
pub(crate) mod progress;
