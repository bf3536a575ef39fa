//! Finds a way for a road between two places, within a largest grade.
//!
//! It is A* over a coarse grid, where a state is a place and a heading. A step can turn only so far, which rounds the
//! switchbacks. A step that is too steep pays for the earth that would have to move.

use crate::grid::SampleRect;
use crate::terrain::stack::features::FeatureKind;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, ivec2};

use super::crossings::CLEARANCE_M;
use super::land::to_millimetres;
use crate::grid::Grid;
use crate::jobs::checkpoint;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Centreline, Laying, Section, nearest_on};

/// The most cells along a side of the grid.
const CELLS: f64 = 200.0;
/// The steps of a quarter turn, in cells.
const QUARTER: [IVec2; 8] =
    [ivec2(2, 0), ivec2(3, 1), ivec2(2, 1), ivec2(3, 2), ivec2(2, 2), ivec2(2, 3), ivec2(1, 2), ivec2(1, 3)];
const HEADINGS: usize = 4 * QUARTER.len();
/// How many headings one step can turn by.
const TURN: usize = 4;
/// The shares of the largest grade that are sought, one after the other. The rest is slack for the bends.
const SLACK: [f64; 3] = [0.8, 0.6, 0.4];
/// A bridge costs as much as this many times its length.
const BRIDGE_COST: f32 = 5.0;
/// And running beside another road this many, so that it parts from one at a good angle.
const BESIDE_ROAD_COST: f32 = 3.0;
const MOST_POINTS: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RouteError {
    #[error("both ends must be on the terrain")]
    OffGround,
    #[error("its ends are {0:.1} m apart, which is too near to need a route")]
    TooNear(f64),
    #[error("no way within a grade of {:.0}% was found; allow a steeper one, or route it in parts", .0 * 100.0)]
    TooSteep(f64),
}

/// The ground as a road would have it. A height is not a number where there is none.
struct Site {
    origin: DVec2,
    cell_m: f64,
    heights: Grid<f32>,
    /// What a metre costs at each place.
    costs: Vec<f32>,
}

impl Terrain {
    /// The height that a road would have at a place, and whether that is over water.
    fn footing_at(&self, at: DVec2) -> Option<(f64, bool)> {
        let ground = self.height_at(at)?;
        Some(self.water_at(at).map_or((ground, false), |water| (water + CLEARANCE_M, true)))
    }

    /// The points of a road. `laying` is how its centreline will be laid through them.
    pub(crate) fn route(
        &self,
        ends: [DVec2; 2],
        grade: f64,
        width_m: f64,
        laying: Laying,
    ) -> Result<Vec<DVec3>, RouteError> {
        let [Some((from_m, _)), Some((to_m, _))] = ends.map(|end| self.footing_at(end)) else {
            return Err(RouteError::OffGround);
        };
        let apart_m = ends[0].distance(ends[1]);
        if apart_m < 2.0 * width_m {
            return Err(RouteError::TooNear(apart_m));
        }
        let margin_m =
            (0.6 * apart_m).max(0.3 * (to_m - from_m).abs() / grade).clamp(12.0 * width_m, 1e5_f64.max(12.0 * width_m));
        let corners =
            [ends[0].min(ends[1]) - margin_m, ends[0].max(ends[1]) + margin_m].map(|at| self.layout.clamp(at));
        let site = Site::of(self, corners, width_m);
        for share in SLACK {
            let Some(mut way) = site.search(ends, grade * share) else { break };
            way.insert(0, ends[0]);
            way.push(ends[1]);
            let plan = simplified(&smoothed(&way), 0.25 * site.cell_m, 8.0 * site.cell_m);
            let on_ground =
                |at: &DVec2| DVec3::ZERO.with_xz(*at).with_y(self.footing_at(*at).map_or(from_m, |it| it.0));
            if let Some(points) = graded(&Vec::from_iter(plan.iter().map(on_ground)), grade, laying) {
                return Ok(points);
            }
        }
        Err(RouteError::TooSteep(grade))
    }
}

fn step_of(heading: usize) -> IVec2 {
    (0..heading / QUARTER.len()).fold(QUARTER[heading % QUARTER.len()], |step, _| step.perp())
}

impl Site {
    fn of(terrain: &Terrain, [min, max]: [DVec2; 2], width_m: f64) -> Self {
        let cell_m = (0.6 * width_m).max(3.0).max((max - min).max_element() / CELLS);
        let size = ((max - min) / cell_m).as_ivec2() + 1;
        let mut costs = Vec::new();
        let mut samples = Vec::new();
        for row in 0..size.y {
            checkpoint("Reading the ground", row as usize, size.y as usize);
            for found in (0..size.x).map(|column| terrain.footing_at(min + ivec2(column, row).as_dvec2() * cell_m)) {
                samples.push(found.map_or(f32::NAN, |it| it.0 as f32));
                costs.push(if found.is_some_and(|it| it.1) { BRIDGE_COST } else { 1.0 });
            }
        }
        let all = SampleRect { min: IVec2::ZERO, max: size };
        for road in terrain.pieces_near(FeatureKind::Road, terrain.layout.samples_between(min, max)) {
            let [from, to] = road.ends.map(|end| (end.xz() - min) / cell_m);
            let around = SampleRect { min: from.min(to).as_ivec2(), max: from.max(to).as_ivec2() + 1 };
            let reach = ((road.sections[0].half_width_m + 2.0 * width_m) / cell_m) as i32 + 1;
            for cell in around.grown(reach).within(all).squares(1) {
                if road.beside(min + cell.as_dvec2() * cell_m).0 < 1.5 * width_m {
                    costs[all.index_of(cell)] = costs[all.index_of(cell)].max(BESIDE_ROAD_COST);
                }
            }
        }
        // A road cuts through what is as small as itself.
        let rough = Grid { size, samples };
        let mean = |at: IVec2| {
            let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| rough.at(at + step));
            around.into_iter().map(|it| if it.is_nan() { rough.at(at) } else { it }).sum::<f32>() / 6.0
                + rough.at(at) / 3.0
        };
        Self { origin: min, cell_m, heights: Grid::from_fn(size, mean), costs }
    }

    /// The places between the two ends.
    fn search(&self, ends: [DVec2; 2], grade: f64) -> Option<Vec<DVec2>> {
        let all = self.heights.rect();
        let [start, goal] = ends.map(|end| all.nearest(((end - self.origin) / self.cell_m).round().as_ivec2()));
        let (grade, cell_m) = (grade as f32, self.cell_m as f32);
        let steps: [_; HEADINGS] = std::array::from_fn(|it| (step_of(it), step_of(it).as_vec2().length() * cell_m));
        let cell_of =
            |state: usize| ivec2((state / HEADINGS) as i32 % all.max.x, (state / HEADINGS) as i32 / all.max.x);
        let still_to_go = |cell: IVec2| {
            let climb = (self.heights.at(goal) - self.heights.at(cell)).abs();
            ((goal - cell).as_vec2().length() * cell_m).max(climb / grade)
        };
        // The cost of each state so far, and the heading that led to it.
        let mut best = vec![(f32::INFINITY, u8::MAX); all.count() * HEADINGS];
        let mut waiting = BinaryHeap::new();
        for state in (0..HEADINGS).map(|heading| all.index_of(start) * HEADINGS + heading) {
            best[state].0 = 0.0;
            waiting.push(Reverse((0, state as u32, 0)));
        }
        let mut done = 0;
        // Floats that are not negative are in the order of their bits.
        while let Some(Reverse((_, state, cost))) = waiting.pop() {
            let (mut state, cost) = (state as usize, f32::from_bits(cost));
            if cost > best[state].0 {
                continue;
            }
            done += 1;
            if done % 65_536 == 0 {
                checkpoint("Finding a route", done, best.len());
            }
            let (cell, heading) = (cell_of(state), state % HEADINGS);
            if (cell - goal).abs().max_element() <= 1 {
                let mut way = Vec::new();
                while best[state].1 != u8::MAX {
                    way.push(self.origin + cell_of(state).as_dvec2() * self.cell_m);
                    state = all.index_of(cell_of(state) - steps[state % HEADINGS].0) * HEADINGS
                        + usize::from(best[state].1);
                }
                return Some(way.into_iter().skip(1).rev().collect());
            }
            let height = self.heights.at(cell);
            for turn in 0..=2 * TURN {
                let next_heading = (heading + HEADINGS + turn - TURN) % HEADINGS;
                let (step, length_m) = steps[next_heading];
                if !all.holds(cell + step) {
                    continue;
                }
                let slot = all.index_of(cell + step);
                let excess_m = ((self.heights.samples[slot] - height).abs() - grade * length_m).max(0.0);

                let bend = 0.06 * (turn as f32 - TURN as f32).powi(2);
                let cost = cost + length_m * (self.costs[slot] + bend) + excess_m * (3.0 + excess_m) / grade;
                let next = slot * HEADINGS + next_heading;
                if cost < best[next].0 && !self.heights.samples[slot].is_nan() {
                    best[next] = (cost, heading as u8);
                    waiting.push(Reverse(((cost + still_to_go(cell + step)).to_bits(), next as u32, cost.to_bits())));
                }
            }
        }
        None
    }
}

/// Without the wobble of steps between cells. Its ends stay.
fn smoothed(line: &[DVec2]) -> Vec<DVec2> {
    let inner = line.array_windows().map(|&[last, at, next]| (last + at * 4.0 + next) / 6.0);
    [line[0]].into_iter().chain(inner).chain([line[line.len() - 1]]).collect()
}

/// The points with heights that keep near their own, between the same ends, if their road can keep within `grade`.
fn graded(points: &[DVec3], grade: f64, laying: Laying) -> Option<Vec<DVec3>> {
    let laid = |points: &[DVec3]| Centreline::through(points, |_| Section::default(), laying);
    let plan = laid(points);
    let along = Vec::from_iter((0..points.len()).map(|point| plan.length_to(point)));
    let last = points.len() - 1;
    // The curve through the heights is steeper between the points than from one to the next.
    let mut limits = (0..12).map(|tries| grade * (0.97 - 0.03 * f64::from(tries)));
    limits.find_map(|limit| {
        let room = |a: usize, b: usize| limit * (along[a] - along[b]).abs();
        if (points[0].y - points[last].y).abs() > room(0, last) {
            return None;
        }
        let height = |point: usize| {
            // Half way between the way that only cuts and the way that only fills.
            let cut = (0..=last).map(|other| points[other].y + room(point, other)).fold(f64::MAX, f64::min);
            let fill = (0..=last).map(|other| points[other].y - room(point, other)).fold(f64::MIN, f64::max);
            let from_end = |height: f64, end: usize| {
                height.clamp(points[end].y - room(point, end), points[end].y + room(point, end))
            };
            [0, last].into_iter().fold(cut.midpoint(fill), from_end)
        };
        let graded = Vec::from_iter((0..=last).map(|point| points[point].with_y(to_millimetres(height(point)))));
        (laid(&graded).steepest() <= grade).then_some(graded)
    })
}

/// Those of a line's points that keep it within `tolerance_m`, and at most `longest_m` apart, to the centimetre. It is
/// Douglas and Peucker's method. If a feature cannot have that many, it is less exact.
pub(super) fn simplified(line: &[DVec2], tolerance_m: f64, longest_m: f64) -> Vec<DVec2> {
    let mut is_kept = vec![true; line.len()];
    let mut waiting = vec![(0, line.len() - 1)];
    while let Some((first, last)) = waiting.pop() {
        let gaps = (first + 1..last).map(|index| (nearest_on(line[first], line[last], line[index]).1, index));
        let Some((gap_m, farthest)) = gaps.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        if gap_m > tolerance_m || line[first].distance(line[last]) > longest_m {
            let middle = if gap_m > tolerance_m { farthest } else { first.midpoint(last) };
            waiting.extend([(first, middle), (middle, last)]);
        } else {
            is_kept[first + 1..last].fill(false);
        }
    }
    let kept = line.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    let mut kept = Vec::from_iter(kept.map(|(at, _)| (at * 100.0).round() / 100.0));
    kept.dedup();
    if kept.len() > MOST_POINTS { simplified(line, 2.0 * tolerance_m, 2.0 * longest_m) } else { kept }
}
