//! The layers of a terrain that has features: a base, the features in order, sculpting, and paint.
//!
//! A terrain's `heights` and `paint` are always the finished ground, so nothing that reads it knows of
//! layers. A change to a layer composes only the tiles that it touches again.

mod compose;
pub(crate) mod copied;
mod editing;
pub(crate) mod features;
mod layers;
mod paint;
pub(crate) mod stamp;

pub(crate) use layers::{Layer, Layers, Stack};
