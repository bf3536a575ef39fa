//! What the ground answers: heights, slopes, rays, water and cliffs.

pub(crate) mod cliffs;
pub(crate) mod drawn;
pub(crate) mod minimap;
pub(crate) mod ray;
pub(crate) mod surface;
pub(crate) mod water;

/// The height of Flat View's plane, in the terrain's own metres.
pub(crate) const PLANE_M: f32 = 0.0;
