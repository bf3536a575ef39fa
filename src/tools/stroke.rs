//! A drag of a brush: which dabs it makes, and where.
//!
//! Dabs follow distance along the path and clock time at rest, never frames or mouse events.

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

pub(crate) use super::brush_kind::BrushKind;
pub(crate) use super::brush_params::{Brush, Mirror, PaintMode, Pen};
use super::dab;
use super::laying::Laying;
use super::mask::MaskCache;
use super::scatter::{self, Disc};
use super::shaping::{self, Spot};
use super::{blocks, plateau};
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::nearest_on;
use crate::terrain::stream::extent::TooLarge;

const REST_BEFORE_REPEAT_S: f64 = 0.25;
const REPEATS_PER_SECOND: f64 = 20.0;

impl Brush {
    /// At a pen's pressure, which is 1 without a pen.
    pub(crate) fn dab_spacing_m(&self, pressure: f64) -> f64 {
        self.radius_at(pressure) / 4.0
    }

    /// A whole stroke. A ramp runs from the first point to the last, and a stamp is pressed at each.
    pub(crate) fn draw(&self, terrain: &mut Terrain, points: &[DVec2]) {
        let Some((&first, rest)) = points.split_first() else { return };
        let mut stroke = Stroke::at_rest(self.clone(), terrain, first);
        match self.kind {
            BrushKind::Ramp => stroke.ramp(terrain, [first, points[points.len() - 1]]),
            BrushKind::Stamp => stroke.dab(terrain, points),
            _ => {
                stroke.dab(terrain, &[first]);
                rest.iter().for_each(|&point| stroke.move_to(terrain, point));
            }
        }
        stroke.end(terrain);
    }

    /// Refuses a dab, or a ramp between `points`, that would cover too much ground.
    pub(crate) fn check_size(&self, terrain: &Terrain, points: &[DVec2]) -> Result<(), TooLarge> {
        let length_m = match (self.kind, points) {
            // It has a limit of its own, on the places that it tries.
            (BrushKind::Scatter, _) => return Ok(()),
            (BrushKind::Ramp, [from, .., to]) => from.distance(*to).min(terrain.layout.extent_m().length()),
            _ => 0.0,
        };
        terrain.check_patch(2.0 * self.radius_m * (2.0 * self.radius_m + length_m))
    }
}

/// What the pointer did next during a stroke.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PathStep {
    /// It went there, with dabs on the way.
    Move(DVec2),
    /// It went there with no dabs on the way, as when it comes back from the sky.
    Jump(DVec2),
    /// It stayed for this many more dabs.
    Hold(u32),
    /// Shift went down or up.
    Invert(bool),
    /// The pen's pressure changed to this, from 0 to 1.
    Pressure(f64),
}

/// A stroke that is under way.
pub(crate) struct Stroke {
    pub brush: Brush,
    /// The brush's layer before the first dab.
    before: Terrain,
    /// What Flatten moves toward: the height under the first point.
    level_m: f32,
    mask: Option<MaskCache>,
    laying: Option<Laying>,
    at: DVec2,
    pressure: f64,
    /// The last dab's centre, and the way that the stroke went to it.
    last_dab: DVec2,
    heading: DVec2,
    /// The terrain before a first dab whose tip does not know yet which way the stroke goes.
    unturned: Option<Terrain>,
    travelled_m: f64,
    dabs_along: u64,
    repeats: u64,
    dabs: u64,
    has_met_ground: bool,
}

impl Stroke {
    fn helpers(brush: &Brush, terrain: &Terrain) -> (Option<MaskCache>, Option<Laying>) {
        let laying = Laying::new(brush, terrain);
        let painted = laying.as_ref().map_or_else(|| terrain.layer(brush.layer), |laying| laying.stencil.clone());
        (MaskCache::new(brush, terrain, &painted), laying)
    }

    fn at_rest(brush: Brush, terrain: &Terrain, at: DVec2) -> Self {
        let before = terrain.layer(brush.layer);
        let (mask, laying) = Self::helpers(&brush, terrain);
        let tip = brush.tip.as_ref().map(|tip| tip.fitted(2.0 * brush.radius_m / terrain.layout.spacing_m));
        let level_m = before.height_at(before.nearest_ground(at)).unwrap_or_default() as f32;
        Self {
            brush: Brush { tip, ..brush },
            before,
            level_m,
            mask,
            laying,
            at,
            pressure: 1.0,
            last_dab: at,
            heading: DVec2::NEG_Y,
            unturned: None,
            travelled_m: 0.0,
            dabs_along: 1,
            repeats: 0,
            dabs: 0,
            has_met_ground: false,
        }
    }

    pub(crate) fn begin(brush: Brush, terrain: &mut Terrain, at: DVec2, pressure: f64) -> Self {
        let mut stroke = Self { pressure, ..Self::at_rest(brush, terrain, at) };
        let unturned = stroke.brush.tip.as_ref().is_some_and(|tip| tip.follows).then(|| terrain.clone());
        stroke.dab(terrain, &[at]);
        stroke.unturned = unturned;
        stroke
    }

    /// Where the brush is now.
    pub(crate) fn place(&self) -> DVec2 {
        self.at
    }

    pub(crate) fn step(&mut self, terrain: &mut Terrain, step: PathStep) {
        match step {
            PathStep::Move(to) => self.move_to(terrain, to),
            PathStep::Jump(to) => self.jump_to(to),
            PathStep::Hold(dabs) => self.dab(terrain, &vec![self.at; dabs as usize]),
            PathStep::Invert(invert) => self.brush.invert = invert,
            PathStep::Pressure(pressure) => self.press(pressure),
        }
    }

    /// The share of the way to the next dab stays the same, if their spacing changes.
    fn press(&mut self, pressure: f64) {
        let [old, new] = [self.pressure, pressure].map(|pressure| self.brush.dab_spacing_m(pressure));
        self.travelled_m *= new / old;
        self.pressure = pressure;
    }

    pub(crate) fn end(&self, terrain: &Terrain) {
        if !self.has_met_ground {
            terrain.warn("the stroke reaches no ground, so it changed nothing");
        }
    }

    pub(crate) fn move_to(&mut self, terrain: &mut Terrain, to: DVec2) {
        let length = self.at.distance(to);
        let spacing = self.brush.dab_spacing_m(self.pressure);
        let mut centres = Vec::new();
        loop {
            let along = self.dabs_along as f64 * spacing - self.travelled_m;
            // The margin keeps a last dab that rounding in a path of many pieces would lose.
            if length == 0.0 || along > length + spacing * 1e-9 {
                break;
            }
            centres.push(self.at + (to - self.at) / length * along);
            self.dabs_along += 1;
        }
        if let Some(&second) = centres.first()
            && let Some(unturned) = self.unturned.take()
        {
            // The first dab is made again, now that it is known which way the stroke goes.
            *terrain = Terrain { log: terrain.log.clone(), ..unturned };
            (self.mask, self.laying) = Self::helpers(&self.brush, terrain);
            self.heading = (second - self.last_dab).normalize_or(self.heading);
            self.dabs = 0;
            centres.insert(0, self.last_dab);
        }
        self.dab(terrain, &centres);
        self.travelled_m += length;
        self.jump_to(to);
    }

    fn jump_to(&mut self, to: DVec2) {
        self.at = to;
        self.repeats = 0;
    }

    /// The dabs that have come due since the last call, now that the pointer has been still for `rested_s`.
    pub(crate) fn rest(&mut self, terrain: &Terrain, rested_s: f64) -> Option<PathStep> {
        let due = ((rested_s + 1e-6 - REST_BEFORE_REPEAT_S) * REPEATS_PER_SECOND + 1.0).max(0.0) as u64;
        let owed = due.saturating_sub(self.repeats);
        if owed == 0 || self.brush.kind.spec().is_idempotent {
            return None;
        }
        self.repeats += owed;
        // A dab that outlasts its turn would owe more on every frame, and the window would never catch up.
        let is_slow = self.brush.kind == BrushKind::Erode || self.brush.radius_m > 128.0 * terrain.layout.spacing_m;
        Some(PathStep::Hold(if is_slow { owed.min(2) } else { owed } as u32))
    }

    fn dab(&mut self, terrain: &mut Terrain, centres: &[DVec2]) {
        if centres.is_empty() {
            return;
        }
        if self.laying.as_ref().is_some_and(|laying| !laying.suits(&self.brush)) {
            terrain.follow_dab();
            (self.mask, self.laying) = Self::helpers(&self.brush, terrain);
        }
        let Self { brush: held, before, mask, laying, .. } = self;
        let inked = laying.is_some().then(|| Laying::inked(held));
        let brush = &*inked.as_ref().unwrap_or(held).pressed(self.pressure);
        let mut spots = Vec::new();
        for &centre in centres {
            self.heading = (centre - self.last_dab).normalize_or(self.heading);
            self.last_dab = centre;
            let turn = brush.tip.as_ref().map_or(DVec2::X, |tip| tip.turn(self.heading, brush.seed, self.dabs));
            let flips = brush.mirror.distinct_flips(&[centre]);
            spots.extend(flips.into_iter().map(|flip| (Spot { brush, centre: centre * flip, flip, turn }, self.dabs)));
            self.dabs += 1;
        }
        self.has_met_ground = self.has_met_ground
            || spots.iter().any(|(spot, _)| meets_ground(terrain, [spot.centre; 2], brush.radius_m));
        let mut dabs = |ground: &mut Terrain| {
            for &(spot, count) in &spots {
                change_along(ground, [spot.centre; 2], brush, mask, |ground| {
                    dab::apply(spot, ground, before, self.level_m, count)
                });
            }
        };
        match laying {
            Some(laying) => laying.lay(terrain, held, dabs),
            None if brush.kind == BrushKind::Scatter => spots.iter().for_each(|&(spot, _)| scatter(terrain, spot)),
            None => terrain.edit(brush.layer, &mut dabs),
        }
        // These two read the finished paint, which must not depend on when the frames came.
        if laying.is_none() && matches!(brush.kind, BrushKind::Paint | BrushKind::Cliff) {
            terrain.follow_dab();
        }
    }

    fn ramp(&mut self, terrain: &mut Terrain, ends: [DVec2; 2]) {
        let heights = ends.map(|at| self.before.height_at(self.before.nearest_ground(at)).unwrap_or_default());
        terrain.edit(self.brush.layer, |ground| {
            for flip in self.brush.mirror.distinct_flips(&ends) {
                let line = ends.map(|at| at * flip);
                self.has_met_ground = self.has_met_ground || meets_ground(ground, line, self.brush.radius_m);
                change_along(ground, line, &self.brush, &mut self.mask, |ground| {
                    let reach = reach_of(ground, line, self.brush.radius_m);
                    shaping::ramp(ground, &self.brush, reach, [(line[0], heights[0]), (line[1], heights[1])]);
                });
            }
        });
    }
}

fn scatter(terrain: &mut Terrain, spot: Spot<'_>) {
    let Brush { ref scatter_params, radius_m, only, seed, invert, .. } = *spot.brush;
    let disc = Disc { centre: spot.centre, radius_m };
    let share = |terrain: &Terrain, at| only.share_at(terrain, at) * spot.tip_weight(at).unwrap_or(1.0);
    if scatter_params.restores && !invert {
        scatter::restore(terrain, disc, &share);
    } else if invert {
        scatter::erase(terrain, disc, &scatter_params.models, &share);
    } else {
        scatter_params.scatter(terrain, disc, &share, seed);
    }
}

/// The samples around a line. A dab is a line whose two ends are the same.
fn reach_of(terrain: &Terrain, [from, to]: [DVec2; 2], radius_m: f64) -> SampleRect {
    terrain.layout.samples_between(from.min(to) - radius_m, from.max(to) + radius_m)
}

/// The distance between a line and a rectangle of samples.
fn distance_to(terrain: &Terrain, rect: SampleRect, [from, to]: [DVec2; 2]) -> f64 {
    let [min, max] = [rect.min, rect.max - 1].map(|sample| terrain.layout.position(sample));
    let corners = [min, max, dvec2(min.x, max.y), dvec2(max.x, min.y)];
    let sides = corners.map(|corner| (to - from).perp_dot(corner - from));
    let overlaps = from.min(to).cmple(max).all() && from.max(to).cmpge(min).all();
    if overlaps && sides.iter().any(|&side| side <= 0.0) && sides.iter().any(|&side| side >= 0.0) {
        return 0.0;
    }
    let from_ends = [from, to].map(|end| end.distance(end.clamp(min, max)));
    corners.map(|corner| nearest_on(from, to, corner).1).into_iter().chain(from_ends).fold(f64::MAX, f64::min)
}

fn meets_ground(terrain: &Terrain, line: [DVec2; 2], radius_m: f64) -> bool {
    let pieces = terrain.ground_in(reach_of(terrain, line, radius_m));
    pieces.into_iter().any(|piece| distance_to(terrain, piece, line) < radius_m)
}

/// Lets `change` work on the ground within the brush's radius of a line, as far as the mask allows.
fn change_along(
    ground: &mut Terrain,
    line: [DVec2; 2],
    brush: &Brush,
    mask: &mut Option<MaskCache>,
    change: impl Fn(&mut Terrain),
) {
    let rim = if brush.kind == BrushKind::Cliff { plateau::RIM } else { 0 };
    let reach = reach_of(ground, line, brush.radius_m).grown(rim).within(ground.layout.rect());
    if reach.count() == 0 {
        return;
    }
    if blocks::fits_in_memory(reach) {
        let around = reach.grown(1).within(ground.layout.rect());
        return masked(mask, ground, reach, |ground| ground.across_gaps(around, &change));
    }
    let before = ground.clone();
    let within_m = brush.radius_m + f64::from(rim + 1) * before.layout.spacing_m;
    for block in blocks::blocks_of(&before, reach).filter(|&block| distance_to(&before, block, line) < within_m) {
        masked(mask, ground, block, |ground| {
            blocks::change_block(ground, &before, block, brush.block_margin(before.layout.spacing_m), &change)
        });
    }
}

fn masked(mask: &mut Option<MaskCache>, ground: &mut Terrain, rect: SampleRect, change: impl FnOnce(&mut Terrain)) {
    match mask {
        Some(mask) => mask.restrain(ground, rect, change),
        None => change(ground),
    }
}
