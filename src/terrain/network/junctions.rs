//! Eases roads into each other where they meet.
//!
//! At a junction each road takes one shared surface: a mean of the surfaces that the roads there have by themselves.
//! A road that ends there has next to no say, so a through road keeps its grade and the side road warps to it. The
//! change is then eased away along each road.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};

use super::crossings::{easing_m, within};
use super::nearby::{Course, Touch, nearest_piece, overlap};
use super::rivers::contact_gap_m;
use crate::terrain::Terrain;
use crate::terrain::noise::ease;
use crate::terrain::stack::features::{Centreline, Feature, FeatureKind, Fit, Runs};

/// Roads whose heights differ by at most this meet.
const MEETING_M: f64 = 2.5;
/// As that, where both were laid on the ground and neither was given a height.
const MEETING_ON_GROUND_M: f64 = 6.0;
/// How far from a road its say in a junction ends. Junctions that are nearer each other are eased as one.
pub(super) const FADE_M: f64 = 25.0;
/// The most grade that a road gains so that a free end can stay where it is.
const STEEPEST_EASING: f64 = 0.12;

/// A run of one road's vertices that touch another road.
struct Contact {
    other: usize,
    run: Vec<Touch>,
    is_level: bool,
}

impl Contact {
    /// Its touch that is nearest a vertex.
    fn nearest(&self, vertex: usize) -> Touch {
        self.run[vertex.saturating_sub(self.run[0].vertex).min(self.run.len() - 1)]
    }
}

/// One road with those that it meets.
struct Meetings {
    all: Vec<Contact>,
    /// Its say at each vertex.
    weights: Vec<f64>,
}

/// A stretch of a road that has a say at one place.
struct Party {
    road: usize,
    vertex: usize,
    pieces: Range<usize>,
    /// From 1 for a road that touches there, to 0 for one whose junction is [`FADE_M`] away.
    link: f64,
}

/// What has been worked out of the roads as they are before they meet, each by its index in the stack.
pub(super) struct Junctions<'a> {
    features: &'a [Feature],
    /// The indices of the roads that may take part.
    roads: Vec<usize>,
    gap_m: f64,
    courses: BTreeMap<usize, Rc<Course>>,
    contacts: BTreeMap<(usize, usize), Rc<Vec<Contact>>>,
    meetings: BTreeMap<usize, Rc<Meetings>>,
}

impl<'a> Junctions<'a> {
    pub(super) fn new(terrain: &Terrain, features: &'a [Feature], among: &[usize]) -> Self {
        let roads = among.iter().copied().filter(|&index| features[index].kind == FeatureKind::Road).collect();
        let (courses, contacts, meetings) = Default::default();
        Self { features, roads, gap_m: contact_gap_m(terrain), courses, contacts, meetings }
    }

    fn course(&mut self, road: usize) -> Rc<Course> {
        let feature = &self.features[road];
        let alone = |Fit { heights, wet, raised, .. }| feature.with_fit(Fit { heights, wet, raised, ..Fit::default() });
        let new = || Rc::new(Course::new(feature.fit.clone().map_or_else(|| feature.clone(), alone)));
        self.courses.entry(road).or_insert_with(new).clone()
    }

    fn contacts(&mut self, road: usize, other: usize) -> Rc<Vec<Contact>> {
        let (own, theirs) = (self.course(road), self.course(other));
        let contact = |run: Vec<Touch>| Contact { other, is_level: is_level(&own, &theirs, &run), run };
        let new = || Rc::new(own.contacts(&theirs, self.gap_m).into_iter().map(contact).collect());
        self.contacts.entry((road, other)).or_insert_with(new).clone()
    }

    fn meetings(&mut self, road: usize) -> Rc<Meetings> {
        if let Some(known) = self.meetings.get(&road) {
            return known.clone();
        }
        let bounds = self.features[road].bounds();
        let near =
            self.roads.iter().copied().filter(|&other| overlap(bounds, self.features[other].bounds(), self.gap_m));
        let mut all = Vec::new();
        for other in Vec::from_iter(near) {
            let (own, theirs) = (self.contacts(road, other), self.contacts(other, road));
            for contact in own.iter() {
                // Either may find them level, so that both agree.
                let vertices = contact.run[0].vertex..=contact.run[contact.run.len() - 1].vertex;
                let is_same = |it: &Contact| it.run.iter().any(|touch| vertices.contains(&touch.pass.vertex()));
                if contact.is_level || theirs.iter().any(|it| it.is_level && is_same(it)) {
                    all.push(Contact { other, run: contact.run.clone(), is_level: true });
                }
            }
        }
        let course = self.course(road);
        let stubs = Vec::from_iter(all.iter().filter(|it| is_stub(&course, &self.course(it.other), &it.run)));
        let weights = weights(&course, &stubs);
        self.meetings.entry(road).or_insert(Rc::new(Meetings { all, weights })).clone()
    }

    /// The stretches that are joined to a road near one of its vertices, itself first.
    fn parties(&mut self, road: usize, vertex: usize) -> Vec<Party> {
        let at = self.course(road).centreline().line[vertex].xz();
        let mut parties: Vec<Party> = Vec::new();
        let mut waiting = vec![(road, vertex, 1.0_f64)];
        while let Some((road, near, link)) = waiting.pop() {
            let course = self.course(road);
            let on = course.centreline();
            let [first, last] = [-FADE_M, FADE_M].map(|by| on.piece_at(on.travelled[near] + by).0);
            let Some(pass) = nearest_piece(on, first..last + 1, at) else { continue };
            let vertex = if parties.is_empty() { vertex } else { pass.vertex() };
            let is_known = |it: &Party| it.road == road && on.between(it.vertex, vertex) < FADE_M;
            if pass.distance > FADE_M + course.widest_half_m || parties.iter().any(is_known) {
                continue;
            }
            let reach_m = 2.0 * course.widest_half_m + FADE_M / 2.0;
            let [first, last] = [-reach_m, reach_m].map(|by| on.piece_at(on.travelled[vertex] + by).0);
            parties.push(Party { road, vertex, pieces: first..last + 1, link });
            for contact in &self.meetings(road).all {
                let touch = contact.nearest(vertex);
                let link = link * (1.0 - ease(on.between(touch.vertex, vertex) / FADE_M));
                waiting.extend((link > 0.0).then_some((contact.other, touch.pass.vertex(), link)));
            }
            waiting.sort_by(|a, b| a.2.total_cmp(&b.2));
        }
        parties
    }

    /// The height of the surface that some stretches share.
    fn shared_height(&mut self, parties: &[Party], at: DVec2) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for party in parties {
            let (course, meetings) = (self.course(party.road), self.meetings(party.road));
            let on = course.centreline();
            let Some(pass) = nearest_piece(on, party.pieces.clone(), at) else { continue };
            let (place, section) = (pass.place(on), pass.section(on));
            let right = (at - place.xz()).dot(on.right_at(pass.vertex()));
            let say = party.link * meetings.weights[pass.vertex()] * section.half_width_m;
            let weight = say * (1.0 - ease((pass.distance - section.half_width_m) / FADE_M)).powi(3) + 1e-18;
            sum += weight * (place.y + section.bank * right.clamp(-section.half_width_m, section.half_width_m));
            total += weight;
        }
        sum / total
    }

    /// What a road adds to its heights and to its banking.
    pub(super) fn easing(&mut self, road: usize) -> [Runs; 2] {
        let (course, meetings) = (self.course(road), self.meetings(road));
        if meetings.all.is_empty() {
            return Default::default();
        }
        let on = course.centreline();
        let count = on.line.len();
        let (mut lifts, mut banks) = (vec![None; count], vec![None; count]);
        let joined = || meetings.all.iter().flat_map(|contact| &contact.run).map(|touch| touch.vertex);
        // A bridge keeps its clearance, unless the junction is right beside it.
        course.feature.fit.iter().flat_map(|fit| fit.wet.indices(count)).for_each(|vertex| lifts[vertex] = Some(0.0));
        joined().flat_map(|vertex| within(on, vertex, FADE_M)).for_each(|vertex| lifts[vertex] = None);
        for vertex in joined() {
            if banks[vertex].is_none() {
                let (at, section) = (on.line[vertex], on.sections[vertex]);
                let parties = self.parties(road, vertex);
                let to_edge = on.right_at(vertex) * section.half_width_m;
                let [left, middle, right] =
                    [-1.0, 0.0, 1.0].map(|side| self.shared_height(&parties, at.xz() + to_edge * side));
                lifts[vertex] = Some(middle - at.y);
                banks[vertex] = Some((right - left) / (2.0 * section.half_width_m) - section.bank);
            }
        }
        [eased(on, &lifts, 1.0), eased(on, &banks, course.widest_half_m)].map(Runs::of)
    }
}

/// Whether two roads are near enough in height to meet, where they are nearest in the plan.
fn is_level(own: &Course, theirs: &Course, run: &[Touch]) -> bool {
    let is_on_ground = |course: &Course, point: usize| {
        course.feature.station(point % course.feature.given.len()).above.is_some_and(|above| above.abs() < 0.5)
    };
    let lies_on_ground = |course: &Course, piece: usize| {
        let span = course.centreline().span_of(piece);
        is_on_ground(course, span) && is_on_ground(course, span + 1) && course.feature.station(span).span.is_none()
    };
    let on = own.centreline();
    let nearest = run.iter().map(|touch| touch.pass.distance).fold(f64::MAX, f64::min);
    run.iter().filter(|touch| touch.pass.distance <= nearest + 0.5).any(|&Touch { vertex, pass }| {
        let apart_m = (on.line[vertex].y - pass.place(theirs.centreline()).y).abs();
        let point = [(0, 0), (on.line.len() - 1, on.marks.len() - 1)].into_iter().find(|it| it.0 == vertex);
        // An end that was clicked on a road belongs to it, however far the land is beneath.
        let is_snapped = !on.is_closed
            && point.is_some_and(|(_, point)| is_on_ground(own, point))
            && pass.distance <= pass.section(theirs.centreline()).half_width_m;
        let both_on_ground = lies_on_ground(own, vertex) && lies_on_ground(theirs, pass.piece);
        is_snapped || apart_m <= if both_on_ground { MEETING_ON_GROUND_M } else { MEETING_M }
    })
}

/// Whether a road ends on another that goes on, and not after running along with it.
fn is_stub(own: &Course, theirs: &Course, run: &[Touch]) -> bool {
    let is_end = |on: &Centreline, vertex: usize| !on.is_closed && (vertex == 0 || vertex == on.line.len() - 1);
    let on = own.centreline();
    run.iter().any(|touch| is_end(on, touch.vertex))
        && !run.iter().any(|touch| is_end(theirs.centreline(), touch.pass.vertex()))
        && on.between(run[0].vertex, run[run.len() - 1].vertex) < 2.0 * FADE_M
}

/// A road has little say where it ends, and much near a bridge. One of an older release has all of it.
fn weights(course: &Course, stubs: &[&Contact]) -> Vec<f64> {
    let on = course.centreline();
    let count = on.line.len();
    let Some(fit) = &course.feature.fit else { return vec![1e9; count] };
    let mut weights = vec![1.0_f64; count];
    for vertex in fit.wet.indices(count) {
        for other in within(on, vertex, 2.0 * FADE_M) {
            weights[other] = weights[other].max(21.0 - 20.0 * ease(on.between(vertex, other) / (2.0 * FADE_M)));
        }
    }
    for contact in stubs {
        for (vertex, weight) in weights.iter_mut().enumerate() {
            *weight = (*weight * ease(on.between(contact.nearest(vertex).vertex, vertex) / FADE_M)).max(1e-3);
        }
    }
    weights
}

/// Fills in between the vertices that have a value. `lever_m` turns a value into a height.
fn eased(on: &Centreline, pins: &[Option<f64>], lever_m: f64) -> Vec<f64> {
    let mut held = Vec::from_iter(pins.iter().zip(&on.travelled).filter_map(|(pin, &along)| Some((along, (*pin)?))));
    let length_m = on.length_m();
    if let (true, Some(&first), Some(&last)) = (on.is_closed, held.first(), held.last()) {
        held.insert(0, (last.0 - length_m, last.1));
        held.push((first.0 + length_m, first.1));
    }
    let value = |(pin, &along): (&Option<f64>, &f64)| {
        let next = held.partition_point(|it| it.0 <= along);
        let sides = [next.checked_sub(1).map(|last| held[last]), held.get(next).copied()];
        let from_side = |(side, end_m): (usize, f64)| {
            let Some((at, value)) = sides[side] else { return 0.0 };
            let room_m = match sides[1 - side] {
                Some((other, _)) => (other - at).abs(),
                None => (end_m - at).abs().max(1.5 * (value * lever_m).abs() / STEEPEST_EASING),
            };
            value * (1.0 - ease((along - at).abs() / easing_m(value * lever_m).min(room_m).max(1e-9)))
        };
        pin.unwrap_or_else(|| [(0, length_m), (1, 0.0)].into_iter().map(from_side).sum())
    };
    pins.iter().zip(&on.travelled).map(value).collect()
}
