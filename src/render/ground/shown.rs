//! A terrain as one frame shows it.

use glam::{DVec3, Vec3};

use crate::grid::Layout;
use crate::scene::SceneInstance;
use crate::space::Pose;

/// Every pattern in metres repeats a whole number of times in this length, so the eye's place can wrap.
const PATTERN_M: f64 = 4096.0;

/// Where a place lies in the shaders' repeating patterns. Unlike the place itself, it is precise as an f32.
pub(crate) fn pattern_phase(local: DVec3) -> Vec3 {
    local.rem_euclid(DVec3::splat(PATTERN_M)).as_vec3()
}

/// A terrain that the view shows, and that has chunks to draw.
pub(crate) struct ShownTerrain<'a> {
    pub instance: &'a SceneInstance,
    pub pose: Pose,
    /// The layout that its chunks were meshed for.
    pub layout: Layout,
    /// The eye, in the terrain's own frame.
    pub eye: DVec3,
    pub lowest_m: f64,
    /// Whether the water level reaches its border, and so goes on beyond it.
    pub has_coast: bool,
}
