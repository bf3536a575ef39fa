//! The edits, and what each does to a level.

pub(crate) mod command;
pub(crate) mod decals;
pub(crate) mod edits;
pub(crate) mod erode;
pub(crate) mod features;
pub(crate) mod following;
pub(crate) mod growth;
pub(crate) mod landscape;
pub(crate) mod paint;
pub(crate) mod reshape;
pub(crate) mod scatter;
pub(crate) mod spawn;
pub(crate) mod strokes;
pub(crate) mod sun;
pub(crate) mod transfer;
