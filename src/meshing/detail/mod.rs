//! Einstein detail: stones and cracks that stand out of the ground near the eye.
//!
//! [`hats`] finds the hat at any place. [`relief`] reads the ground's height maps with each hat's own turn and offset,
//! which is the lookup. [`patch`] samples that over a square, and [`select`] chooses the squares that a view needs.
//!
//! Detail only ever rises from the ground, and is drawn over it. Nothing but the picture and the lookup knows of it.

pub(crate) mod hats;
pub(crate) mod patch;
pub(crate) mod relief;
pub(crate) mod select;
#[cfg(test)]
mod tests;
