//! What a file says about where its finished ground came from.

use bytemuck::{Pod, Zeroable};

/// Hashes of what one file's share of a live stack was derived from. Opening derives again only where they are not
/// those of the level.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct Record {
    /// The entries and features that reach it, the water, the species and the props.
    pub inputs: u64,
    /// All that erosion worked from.
    pub erosion: u64,
}

impl Record {
    /// For ground that follows from nothing known. No level has these hashes.
    pub(crate) const UNKNOWN: Self = Self { inputs: 1, erosion: 1 };
}
