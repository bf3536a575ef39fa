//! Terrains that are split into areas, of which only some are in memory.

pub(crate) mod access;
pub(crate) mod area_mips;
pub(crate) mod areas;
pub(crate) mod binding;
pub(crate) mod extent;
mod gaps;
pub(crate) mod overview;
pub(crate) mod resident;
