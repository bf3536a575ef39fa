//! Scattered models. An instance stores no height: it is read from the drawn ground whenever it is
//! needed, so an instance always follows. One on a road, a cliff, a hole or in water is hidden, not
//! removed, and is back when they move away.

mod clumps;
mod instance;
mod params;
mod planted;
mod plots;

pub(crate) use clumps::Clump;
pub(crate) use instance::Instance;
pub(crate) use params::{PlacedInstances, SIZE_RANGE, ScatterParams, height_of, square};
pub(crate) use planted::{Planted, VARIANTS};
pub(crate) use plots::{Counts, Plot, Scatter, StoredArea, grown, model_of};

/// The most that is scattered into one file, which is a plain terrain or one area of a world.
pub(crate) const MAX_INSTANCES: usize = 2_000_000;
