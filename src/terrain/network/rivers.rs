//! Gives rivers that touch one surface, which only falls, keeps within its banks, and meets each lake at its level.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, FloatExt, Vec3Swizzles};

use super::land::Land;
use super::nearby::{Course, Touch};
use crate::terrain::Terrain;
use crate::terrain::query::water::FREEBOARD;
use crate::terrain::stack::features::{Basin, Centreline, Feature, Fit, Runs, Stretches};

/// The grade that a river may gain on its way down to another.
const EASING: f64 = 0.15;
/// The grade at which it leaves a lake that is higher than its course.
const OUTFALL: f64 = 0.35;

/// The longest stretch over which two rivers share one level.
const CONFLUENCE_M: f64 = 60.0;

/// Heights of the water, in whole millimetres, so that equal ones are equal.
type Millimetres = i64;

fn millimetres(metres: f64) -> Millimetres {
    (metres * 1e3).round() as Millimetres
}

/// One river. Each list has an item for each vertex.
struct Profile {
    course: Course,
    heights: Vec<f64>,
    runs_forward: bool,
    /// The surface that it has by itself, and so far.
    own: Vec<Millimetres>,
    surface: Vec<Millimetres>,
    /// What backs it up: a lake, or the river that it joins.
    floor: Vec<Millimetres>,
    /// That of the lakes alone, which nothing lowers.
    lake_floor: Vec<Millimetres>,
    sunk: Vec<f64>,
    /// The banking that makes up for the slope of what is added across its bed.
    tilts: Vec<f64>,
    is_open: Vec<bool>,
}

/// The gap between two beds within which they share their water.
pub(super) fn contact_gap_m(terrain: &Terrain) -> f64 {
    (1.5 * terrain.layout.spacing_m).clamp(1.0, 3.0)
}

/// The fits of rivers that touch none but each other. Each comes with its index in the stack.
pub(super) fn fits(terrain: &Terrain, rivers: &[(usize, Feature)], lakes: &[&Basin]) -> Vec<Fit> {
    let mut all = Vec::from_iter(rivers.iter().map(|(index, river)| Profile::new(terrain, *index, river, lakes)));
    let mut contacts = Vec::new();
    for (one, other) in (0..all.len()).flat_map(|one| (0..all.len()).map(move |other| (one, other))) {
        let (own, theirs) = (&all[one].course, &all[other].course);
        if own.is_near(theirs, own.widest_half_m + theirs.widest_half_m + contact_gap_m(terrain)) {
            contacts.extend(own.contacts(theirs, contact_gap_m(terrain)).into_iter().map(|run| (one, other, run)));
        }
    }
    back_up(&mut all, &contacts);
    lower(&mut all, &contacts);
    all.into_iter().map(Profile::into_fit).collect()
}

/// A river that ends on another is held up to that one's surface, and so does not drain it.
fn back_up(all: &mut [Profile], contacts: &[(usize, usize, Vec<Touch>)]) {
    for _ in 0..all.len() {
        let mut has_risen = false;
        for (one, other, run) in contacts.iter().filter(|(one, other, _)| one != other) {
            let last = all[*one].own.len() - 1;
            let Some(end) = run.iter().find(|it| it.vertex == 0 || it.vertex == last) else { continue };
            let level = all[*other].surface[end.pass.vertex()];
            // Two that run together all the way have no end on each other.
            if run.len() <= last && run.iter().any(|it| all[*one].floor[it.vertex] < level) {
                run.iter().for_each(|it| all[*one].floor[it.vertex] = level.max(all[*one].floor[it.vertex]));
                all[*one].rise_to_floor();
                has_risen = true;
            }
        }
        if !has_risen {
            break;
        }
    }
}

/// Lowers each vertex to the lowest water that is upstream of it or touches it, and eases the way down to that.
fn lower(all: &mut [Profile], contacts: &[(usize, usize, Vec<Touch>)]) {
    let mut touching = Vec::from_iter(all.iter().map(|it| vec![Vec::new(); it.own.len()]));
    for &(one, other, ref run) in contacts {
        // With both ends of each piece, all of a confluence is level. Two that run on together must be free to fall.
        let is_short = all[one].course.centreline().between(run[0].vertex, run[run.len() - 1].vertex) < CONFLUENCE_M;
        for &Touch { vertex, pass } in run {
            for theirs in if is_short { pass.piece..=pass.piece + 1 } else { pass.vertex()..=pass.vertex() } {
                touching[one][vertex].push((other, theirs));
                touching[other][theirs].push((one, vertex));
            }
        }
    }
    let vertices = all.iter().enumerate().flat_map(|(river, it)| {
        it.surface.iter().enumerate().map(move |(vertex, &surface)| Reverse((surface, river, vertex)))
    });
    let mut waiting = BinaryHeap::from_iter(vertices);
    while let Some(Reverse((surface, river, vertex))) = waiting.pop() {
        let profile = &all[river];
        if surface > profile.surface[vertex] {
            continue;
        }
        let mut limits =
            Vec::from_iter(touching[river][vertex].iter().map(|&(other, theirs)| (other, theirs, surface)));
        limits.extend(profile.step(vertex, true).map(|next| (river, next, surface)));
        if let Some(last) = profile.step(vertex, false) {
            let eased = millimetres(EASING * profile.course.centreline().between(last, vertex));
            let fall = (profile.own[last] - profile.own[vertex]).max(0) + eased;
            limits.push((river, last, (surface + fall).max(profile.lake_floor[last])));
        }
        for (river, vertex, limit) in limits {
            if limit < all[river].surface[vertex] {
                all[river].surface[vertex] = limit;
                waiting.push(Reverse((limit, river, vertex)));
            }
        }
    }
}

impl Profile {
    fn new(terrain: &Terrain, index: usize, river: &Feature, lakes: &[&Basin]) -> Self {
        let mut land = Land::beneath(terrain, index);
        let heights = land.draped(river);
        let course = Course::new(river.with_fit(Fit { heights: heights.clone(), ..Fit::default() }));
        let centreline @ Centreline { line, sections, marks, .. } = course.centreline();
        let count = line.len();
        let spacing_m = terrain.layout.spacing_m;
        // With less blend than this it cannot raise a bank of its own.
        let has_own_banks = river.reach_m() - course.widest_half_m >= 2.0 * spacing_m;
        let mut finished = Land::finished(terrain);
        let (mut own, mut surface, mut sunk, mut is_open) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut floor = vec![Millimetres::MIN; count];
        let mut shores = Vec::new();
        let mut tilts = vec![0.0; count];
        for (vertex, (at, section)) in line.iter().zip(sections).enumerate() {
            let freeboard = FREEBOARD * section.depth_m;
            let banks = [-1.0, 1.0].map(|side| at.xz() + centreline.right_at(vertex) * side * section.half_width_m);
            let is_on_ground = terrain.nearest_ground(at.xz()).distance(at.xz()) < 1e-6;
            let lake = lakes.iter().find(|lake| lake.touches(at.xz(), section.half_width_m + spacing_m));
            let sea = terrain.surface.water_level.filter(|&sea| is_on_ground && finished.at(at.xz()) < sea);
            let is_in_still = lake.is_some_and(|lake| lake.touches(at.xz(), spacing_m)) || sea.is_some();

            let span = centreline.span_of(vertex);
            let share = (vertex - marks[span]) as f64 / (marks[span + 1] - marks[span]) as f64;
            let above = river.station(span).above.zip(river.station(span + 1).above).map(|(a, b)| a.lerp(b, share));
            let lower = |height: &mut dyn FnMut(DVec2) -> f64| height(banks[0]).min(height(banks[1]));
            let (bank, sinks) = match above.filter(|_| is_on_ground) {
                // It lies in the finished land, so its bed makes up for whatever is added over it.
                Some(above) => {
                    let bank = lower(&mut |at| finished.at(at));
                    let [left, right] = banks.map(|at| finished.at(at) - land.at(at));
                    tilts[vertex] = (left - right) / (2.0 * section.half_width_m);
                    (bank + above, -left.midpoint(right))
                }
                None => {
                    let sinks = (-lower(&mut |at| terrain.sculpted_at(at)) - 0.75 * freeboard).max(0.0);
                    let land_m = if has_own_banks || !is_on_ground { at.y } else { lower(&mut |at| land.at(at)) };
                    (at.y.min(land_m) - sinks, sinks)
                }
            };
            sunk.push(sinks);
            own.push(millimetres(if above.is_some() { bank } else { at.y } - freeboard));
            let level = (bank - freeboard).min(sea.unwrap_or(f64::MAX));
            surface.push(millimetres(lake.map_or(level, |lake| lake.surface)));
            shores.extend(lake.map(|lake| (vertex, millimetres(lake.surface))));
            is_open.push(is_in_still);
        }
        let [first, last] = [0, count - 1].map(|end| surface[end]);
        let runs_forward = first > last || first == last && line[0].y >= line[count - 1].y;
        // It holds a lake's level through the rim, as a weir does.
        for &(vertex, level) in &shores {
            let is_near = |&other: &usize| centreline.between(vertex, other) <= river.reach_m();
            for other in (vertex..count).take_while(is_near).chain((0..vertex).rev().take_while(is_near)) {
                floor[other] = floor[other].max(level);
            }
        }
        let mut profile =
            Self { course, heights, runs_forward, own, surface, floor, lake_floor: Vec::new(), sunk, tilts, is_open };
        for (last, vertex) in profile.downstream() {
            profile.surface[vertex] = profile.surface[vertex].min(profile.surface[last]);
        }
        profile.rise_to_floor();
        profile.lake_floor = profile.floor.clone();
        profile
    }

    /// The next vertex downstream, or upstream.
    fn step(&self, vertex: usize, is_down: bool) -> Option<usize> {
        if is_down == self.runs_forward {
            Some(vertex + 1).filter(|&next| next < self.own.len())
        } else {
            vertex.checked_sub(1)
        }
    }

    /// Each vertex and the next, from the source on.
    fn downstream(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + use<> {
        let (last, runs_forward) = (self.own.len() - 1, self.runs_forward);
        (0..last).map(move |step| if runs_forward { (step, step + 1) } else { (last - step, last - step - 1) })
    }

    /// A floor holds all the way upstream, and falls away downstream.
    fn rise_to_floor(&mut self) {
        for (vertex, next) in self.downstream().rev() {
            self.floor[vertex] = self.floor[vertex].max(self.floor[next]);
        }
        for (last, vertex) in self.downstream() {
            let fall = millimetres(OUTFALL * self.course.centreline().between(last, vertex));
            let fall = fall + (self.own[last] - self.own[vertex]).max(0);
            self.floor[vertex] = self.floor[vertex].max(self.floor[last].saturating_sub(fall));
        }
        for (surface, &floor) in self.surface.iter_mut().zip(&self.floor) {
            *surface = floor.max(*surface);
        }
    }

    fn into_fit(self) -> Fit {
        let Centreline { line, sections, .. } = self.course.centreline();
        let is_own =
            |vertex: usize| self.surface[vertex] == millimetres(line[vertex].y - FREEBOARD * sections[vertex].depth_m);
        let is_as_drawn = (0..line.len()).all(|vertex| is_own(vertex) && self.sunk[vertex] == 0.0);
        let lift = |vertex: usize| {
            let bank = self.surface[vertex] as f64 / 1e3 + FREEBOARD * sections[vertex].depth_m + self.sunk[vertex];
            if is_as_drawn { 0.0 } else { bank - line[vertex].y }
        };
        Fit {
            lifts: Runs::of((0..line.len()).map(lift)),
            sunk: Runs::of(self.sunk.iter().copied()),
            banks: Runs::of(self.tilts.iter().copied()),
            open: Stretches::of(self.is_open.array_windows().map(|[from, to]| *from || *to)),
            heights: self.heights,
            ..Fit::default()
        }
    }
}
