//! Chooses the stretches of a road that are bridges.

use glam::Vec3Swizzles;

use super::crossings::within;
use super::land::Land;
use super::nearby::Course;
use super::rivers::contact_gap_m;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Span, Stretches};

/// Roads that have been eased into each other are nearer in height than this.
const APART_M: f64 = 1.0;
/// A bridge goes on to where the land is less than this beneath it, if that is within [`VIADUCT_M`].
const HIGHEST_FILL_M: f64 = 2.5;
const VIADUCT_M: f64 = 200.0;

/// `roads` are those near it, with itself among them. All have their final heights.
pub(super) fn spans(terrain: &Terrain, index: usize, road: &Course, roads: &[&Course]) -> Stretches {
    let on = road.centreline();
    let count = on.line.len();
    let mut carried = vec![false; count];
    road.feature.fit.iter().flat_map(|fit| fit.wet.indices(count)).for_each(|vertex| carried[vertex] = true);
    for other in roads {
        for run in road.contacts(other, contact_gap_m(terrain)) {
            let over_m =
                |vertex: usize, pass: super::nearby::Pass| on.line[vertex].y - pass.place(other.centreline()).y;
            // On a slope, a junction's own arms lie at other heights further out.
            if run.iter().all(|touch| over_m(touch.vertex, touch.pass) > APART_M) {
                for touch in run {
                    // The higher the abutment, the more room its slope needs.
                    let room_m = (over_m(touch.vertex, touch.pass) - 3.0).clamp(0.0, 12.0);
                    within(on, touch.vertex, room_m).for_each(|vertex| carried[vertex] = true);
                }
            }
        }
    }

    let mut land = Land::beneath(terrain, index);
    for vertex in Vec::from_iter((0..count).filter(|&vertex| carried[vertex])) {
        let ways: [&mut dyn Iterator<Item = usize>; 2] = [&mut (vertex + 1..count), &mut (0..vertex).rev()];
        for way in ways {
            let mut gorge = Vec::new();
            for other in way.take_while(|&other| on.between(vertex, other) < VIADUCT_M) {
                if carried[other] || on.line[other].y - land.at(on.line[other].xz()) < HIGHEST_FILL_M {
                    gorge.iter().for_each(|&vertex| carried[vertex] = true);
                    break;
                }
                gorge.push(other);
            }
        }
    }
    let is_bridge = |piece: usize| match road.feature.station(on.span_of(piece)).span {
        Some(span) => span == Span::Bridge,
        None => carried[piece] || carried[piece + 1],
    };
    Stretches::of((0..count - 1).map(is_bridge))
}
