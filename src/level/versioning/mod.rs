//! Compares and joins versions of a level: hashes, differences and merges.

pub(crate) mod amend;
pub(crate) mod difference;
pub(crate) mod hashes;
pub(crate) mod merge;
