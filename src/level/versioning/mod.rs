//! Compares and joins versions of a level: hashes, differences and merges.

pub(crate) mod amend;
mod clusters;
pub(crate) mod difference;
pub(crate) mod hashes;
pub(crate) mod merge;
