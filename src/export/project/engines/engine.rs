//! What each target provides.

use crate::export::project::error::Result;
use crate::export::project::ground::Ground;
use crate::export::project::job::{Advice, Job};
use crate::level::Level;
use crate::space::Pose;

pub(in crate::export::project) struct Engine {
    /// Where the export's origin is in the scene.
    pub origin: fn(&Level) -> Result<Pose>,
    /// The cells along the side of a tile. It is a power of two, and at most an area's.
    pub tile_side: fn(&Ground<'_>) -> i32,
    pub write: fn(&Job<'_>) -> Result<Advice>,
}

pub(super) fn scenes_own_origin(_: &Level) -> Result<Pose> {
    Ok(Pose::default())
}

/// For an engine whose terrain cannot be turned.
pub(super) fn origin_along_first_terrain(level: &Level) -> Result<Pose> {
    Ok(Pose {
        rotation: level.placed_terrains().first().map(|(_, frame, _)| frame.rotation).unwrap_or_default(),
        ..Pose::default()
    })
}

/// A file of `assets/export`.
macro_rules! template {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/export/", $path))
    };
}
pub(super) use template;
