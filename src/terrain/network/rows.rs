//! Lays a row beside its road.

use super::crossings::within;
use crate::terrain::noise::ease;
use glam::FloatExt;
use glam::{DVec2, Vec3Swizzles};

use super::land::to_millimetres;
use super::route::simplified;
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::features::Side;
use crate::terrain::stack::features::kinds::row::Row;

/// How far the row's points may be from its exact line.
const TOLERANCE_M: f64 = 0.1;
/// The longest stretch between two points. A curve through points that are far apart would bulge.
const LONGEST_M: f64 = 12.0;

/// How far a bridge's rail is from the road's edge, and the length over which a row comes to that.
const RAIL_M: f64 = 0.3;
const CLOSING_M: f64 = 12.0;

pub(super) fn line_beside(row: &Row, road: &Feature) -> Vec<DVec2> {
    let on = &road.centreline;
    let side = if row.side == Side::Right { 1.0 } else { -1.0 };
    let mut line: Vec<DVec2> = Vec::new();
    for (vertex, (at, section)) in on.line.iter().zip(&on.sections).enumerate() {
        // It closes in on a bridge's rail, and leaves no gap to walk through.
        let bridge = within(on, vertex, CLOSING_M).filter(|&other| on.sections[other].is_open);
        let away_m = bridge.map(|other| on.between(vertex, other)).fold(CLOSING_M, f64::min);
        let offset_m = row.offset.0.min(RAIL_M).lerp(row.offset.0, ease(away_m / CLOSING_M));
        let place = at.xz() + on.right_at(vertex) * side * (section.half_width_m + offset_m);
        // Inside a tight bend it would run backwards.
        if line.last().is_none_or(|last| (place - *last).dot(-on.right_at(vertex).perp()) > 0.01) {
            line.push(place.map(to_millimetres));
        }
    }
    simplified(&line, TOLERANCE_M, LONGEST_M)
}
