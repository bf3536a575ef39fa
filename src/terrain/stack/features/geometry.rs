//! Distances in the plan, and the samples around some points.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::grid::{Layout, SampleRect};

/// The share of the way along a straight piece that is nearest `at`, and the distance from there.
pub(crate) fn nearest_on(from: DVec2, to: DVec2, at: DVec2) -> (f64, f64) {
    let along = to - from;
    let share = ((at - from).dot(along) / along.length_squared().max(1e-18)).clamp(0.0, 1.0);
    (share, at.distance(from + along * share))
}

/// The distance from the edge of a polygon, which is negative inside.
pub(crate) fn distance_outside(corners: &[DVec3], at: DVec2) -> f64 {
    let mut distance = f64::INFINITY;
    let mut inside = false;
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| (a.xz(), b.xz())) {
        distance = distance.min(nearest_on(from, to, at).1);
        inside ^=
            (from.y > at.y) != (to.y > at.y) && at.x < from.x + (at.y - from.y) / (to.y - from.y) * (to.x - from.x);
    }
    if inside { -distance } else { distance }
}

/// The least and the most X and Z of all that is within `reach_m` of some points.
pub(super) fn bounds_around(points: &[DVec3], reach_m: f64) -> [DVec2; 2] {
    let corners = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    let (min, max) = points.iter().fold(corners, |(min, max), point| (min.min(point.xz()), max.max(point.xz())));
    [min - reach_m, max + reach_m]
}

/// The samples in and just around [`bounds_around`].
pub(super) fn samples_around(points: &[DVec3], reach_m: f64, layout: &Layout) -> SampleRect {
    let [min, max] = bounds_around(points, reach_m);
    layout.samples_between(min, max)
}
