//! The open level, and the one way in which it changes.
//!
//! An [`ops::edit::Edit`] is one undo step, whether it comes from a script or from the window. A drag is a gesture:
//! it changes the level as it goes, and ends as one step or is cancelled back to where it began.

pub(crate) mod deriving;
pub(crate) mod edit_job;
mod history;
pub(crate) mod ops;
pub(crate) mod play;
pub(crate) mod queries;
pub(crate) mod recording;
pub(crate) mod sample;
pub(crate) mod script;
pub(crate) mod session;
pub(crate) mod settings;
mod state;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use state::{Editor, Outcome, UNTITLED};
