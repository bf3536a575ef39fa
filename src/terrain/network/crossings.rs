//! Drapes a road on the land, and raises it clear of the water.

use glam::Vec3Swizzles;

use super::land::Land;
use super::nearby::Course;
use crate::terrain::Terrain;
use crate::terrain::noise::ease;
use crate::terrain::query::water::FREEBOARD;
use crate::terrain::stack::features::{Basin, Centreline, Feature, Fit, Runs, Span, Stretches};

/// From the water up to a bridge's deck.
pub(super) const CLEARANCE_M: f64 = 1.7;
/// The same, where the road was given its height.
const LEAST_CLEARANCE_M: f64 = 1.0;
/// A road that is nearer a river than this keeps to the height of its bank.
pub(super) const BESIDE_M: f64 = 4.0;
/// The grade that a road may gain from being eased into something.
const EASING: f64 = 0.06;

/// The length over which a change of height is eased away.
pub(super) fn easing_m(by: f64) -> f64 {
    // A smoothstep is half as steep again in its middle.
    (1.5 * by.abs() / EASING).clamp(8.0, 150.0)
}

/// A road's fit before it meets any other.
pub(super) fn fit(terrain: &Terrain, index: usize, road: &Feature, rivers: &[&Course], lakes: &[&Basin]) -> Fit {
    let heights = Land::beneath(terrain, index).draped(road);
    if rivers.is_empty() && lakes.is_empty() && terrain.surface.water_level.is_none() {
        return Fit { heights, ..Fit::default() };
    }
    let draped = road.with_fit(Fit { heights: heights.clone(), ..Fit::default() });
    let centreline @ Centreline { line, sections, .. } = &draped.centreline;
    let mut land = Land::finished(terrain);
    let mut is_wet = vec![false; line.len()];
    let mut lowest = vec![f64::MIN; line.len()];
    for (vertex, (at, section)) in line.iter().zip(sections).enumerate() {
        let (plan, half_m) = (at.xz(), section.half_width_m);
        let follows_land = road.station(centreline.span_of(vertex)).above.is_some();
        let clearance_m = if follows_land { CLEARANCE_M } else { LEAST_CLEARANCE_M };
        // Each height that it must keep to, and whether that is for water right beneath it.
        let mut needs = Vec::new();
        for river in rivers.iter().map(|it| (it, it.centreline())) {
            for pass in river.0.passes(plan, half_m + BESIDE_M) {
                let theirs = pass.section(river.1);
                let bank = pass.place(river.1).y - theirs.sunk_m;
                let is_over = pass.distance < theirs.half_width_m + half_m + 0.5;
                let surface = bank - FREEBOARD * theirs.depth_m;
                needs.push((if is_over { bank.max(surface + clearance_m) } else { bank }, is_over));
            }
        }
        for lake in lakes.iter().filter(|lake| lake.touches(plan, road.reach_m())) {
            let is_over = lake.touches(plan, 0.5 * (half_m + terrain.layout.spacing_m));
            needs.push((lake.surface + if is_over { clearance_m } else { 0.3 }, is_over));
        }
        let is_on_ground = terrain.nearest_ground(plan).distance(plan) < 1e-6;
        let sea = terrain.surface.water_level.filter(|&sea| is_on_ground && land.at(plan) < sea);
        needs.extend(sea.map(|sea| (sea + clearance_m, true)));
        if road.station(centreline.span_of(vertex)).span == Some(Span::Embankment) {
            continue;
        }

        is_wet[vertex] = needs.iter().any(|&(_, is_over)| is_over);
        lowest[vertex] = needs.iter().map(|need| need.0).fold(f64::MIN, f64::max) + section.bank.abs() * half_m;
    }

    // The top layer will lie on the road, and lifts a bridge by its ends.
    let sculpted = |vertex: usize| terrain.sculpted_at(line[vertex].xz());
    let mut first = 0;
    for run in is_wet.chunk_by(|a, b| *a && *b) {
        let ends = if run[0] { [first.max(1) - 1, (first + run.len()).min(line.len() - 1)] } else { [first; 2] };
        for lowest in lowest[first..first + run.len()].iter_mut().filter(|lowest| **lowest > -1e9) {
            *lowest -= sculpted(ends[0]).min(sculpted(ends[1]));
        }
        first += run.len();
    }
    let mut raised = vec![0.0_f64; line.len()];
    for (vertex, (at, need)) in line.iter().zip(lowest).enumerate() {
        if need > at.y {
            let length_m = easing_m(need - at.y);
            for other in within(centreline, vertex, length_m) {
                let eased = (need - at.y) * (1.0 - ease(centreline.between(vertex, other) / length_m));
                raised[other] = raised[other].max(eased.min(need - line[other].y));
            }
        }
    }
    Fit { heights, wet: Stretches::of(is_wet), raised: Runs::of(raised), ..Fit::default() }
}

/// The vertices that are at most `length_m` along the line from one. Some may come twice.
pub(super) fn within(centreline: &Centreline, vertex: usize, length_m: f64) -> impl Iterator<Item = usize> {
    let count = centreline.line.len();
    let is_near = move |&other: &usize| centreline.between(vertex, other) <= length_m;
    let around = |ring: std::ops::Range<usize>| if centreline.is_closed { ring } else { 0..0 };
    let onward = (vertex..count).chain(around(0..vertex)).take_while(is_near);
    onward.chain((0..vertex).rev().chain(around(vertex..count).rev()).take_while(is_near))
}
