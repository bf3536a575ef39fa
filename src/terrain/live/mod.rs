//! The live stack: works out the ground, the paint and the plants of a terrain whose stack has entries.
//!
//! There are three passes. [`heights`] runs the base through the stack, and adds the top sculpt layer. [`paint`] runs
//! the base paint through it, judging the finished heights. [`plants`] grows the biomes on both. A sample's result
//! depends only on the samples within each entry's reach, so any pieces give the bits of the whole.
//!
//! Only erosion reaches everywhere. [`wear`] keeps what it changed under a hash of what it worked from, and the passes
//! read that as they read a layer.
//!
//! Nothing is marked dirty. A terrain keeps the clone that it was last derived from, and [`pending`] compares the two.

mod bake;
mod clearing;
mod copying;
mod derive;
mod draft;
mod heights;
mod layers;
mod mask;
mod paint;
mod pending;
mod plants;
mod record;
mod state;
mod surroundings;
mod wear;

pub(crate) use plants::MAX_TRIES;
pub(crate) use state::Derivation;
