//! Turns a failure inside some work into an error, so that the level stays open.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::progress::Cancelled;

/// Why work ended without its result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Stopped {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A failure that is no bug, such as a full disk.
    #[error("{0}")]
    Abandoned(String),
    #[error("the work stopped on a fault in Landwright: {0}")]
    Panicked(String),
}

/// Ends the work that [`catch_panic`] is running, from a place where no error can be returned.
pub(crate) fn abandon(cause: String) -> ! {
    resume_unwind(Box::new(Stopped::Abandoned(cause)))
}

/// After an error, whatever `work` was changing may be half changed, so give it a clone.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Stopped> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if let Some(stopped) = payload.downcast_ref::<Stopped>() {
            return stopped.clone();
        }
        if payload.is::<Cancelled>() {
            return Cancelled.into();
        }
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Stopped::Panicked(message.unwrap_or("no cause was given").to_owned())
    })
}
