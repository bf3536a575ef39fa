//! An entry's share of each place.

use crate::terrain::query::water::Waters;
use glam::{DVec2, IVec2, Vec3Swizzles, dvec2};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::surroundings::{CURVATURE_REACH, Surroundings};
use crate::grid::{Grid, Layout, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::Owned;
use crate::terrain::generate::conditions::{Conditions, Measure};
use crate::terrain::generate::paint_rules::{Span, degrees};
use crate::terrain::noise::{Noise, ease};
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams, Painted, Piece, distance_outside};
use crate::terrain::weights::Mix;

/// The most samples that the sea is looked for across.
const MAX_SHORE_SAMPLES: i32 = 512;

impl Feature {
    /// How many samples around a place it reads the heights of.
    pub(super) fn reach(&self, layout: &Layout) -> i32 {
        let only = &self.mask.only;
        let has_slope = self.kind == FeatureKind::PaintRules || only.uses(Measure::Slope) || only.uses(Measure::Aspect);
        let curvature = if only.uses(Measure::Curvature) { CURVATURE_REACH } else { 0 };
        let shore = (only.farthest_m(Measure::Water) / layout.spacing_m).ceil().min(MAX_SHORE_SAMPLES.into()) as i32;
        shore.max(curvature).max(has_slope.into())
    }

    /// How many samples away a road or a river may change its mask.
    pub(super) fn reach_of_paths(&self, layout: &Layout) -> i32 {
        let metres = self.mask.only.farthest_m(Measure::Road).max(self.mask.only.farthest_m(Measure::Water));
        (metres / layout.spacing_m).ceil() as i32
    }

    /// Whether its mask or its rules ask for the flow or the deposit.
    pub(super) fn reads(&self, measure: Measure) -> bool {
        let rules = if let FeatureParams::PaintRules(params) = &self.params { &params.rules[..] } else { &[] };
        let mut spans = rules.iter().map(|rule| if measure == Measure::Flow { rule.flow } else { rule.deposit });
        self.mask.only.uses(measure) || spans.any(|span| !span.is_open())
    }
}

/// A place that a mask is asked about.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub at: DVec2,
    /// The nearest one.
    pub sample: IVec2,
    pub height: f64,
    pub gradient: DVec2,
    pub mix: Mix,
}

/// One entry's mask, ready for the samples of a rectangle.
pub(super) struct MaskReader<'a> {
    feature: &'a Feature,
    ground: &'a Surroundings,
    layout: &'a Layout,
    rect: SampleRect,
    ranges: Vec<(Measure, Span, f64)>,
    painted: Vec<u8>,
    /// The flow and the deposit, each if it is asked for.
    wear: [Option<Grid<u8>>; 2],
    roads: Vec<Piece<'a>>,
    waters: Waters<'a>,
    shore: Option<Grid<f32>>,
    noise: Noise,
}

impl<'a> MaskReader<'a> {
    /// For the entry at `index` in the stack. `ground` must hold `rect`.
    pub(super) fn new(terrain: &'a Terrain, index: usize, ground: &'a Surroundings, rect: SampleRect) -> Self {
        let feature = &terrain.features()[index];
        let layout = &terrain.layout;
        let only = &feature.mask.only;
        let range = |measure| {
            let (span, fade) = only.range(measure);
            let span = match measure {
                Measure::Slope => span.open_at(0.0, 90.0),
                Measure::Road | Measure::Water | Measure::Hedge => span.open_at(0.0, f64::INFINITY),
                Measure::Height | Measure::Curvature | Measure::Aspect => span,
                _ => span.open_at(0.0, 1.0),
            };
            (!span.is_open()).then_some((measure, span, fade))
        };
        let near = rect.grown(feature.reach_of_paths(layout));
        let sea = terrain.surface.water_level.filter(|_| only.uses(Measure::Water));
        Self {
            feature,
            ground,
            layout,
            rect,
            ranges: Measure::ALL.into_iter().filter_map(range).collect(),
            painted: match feature.mask.painted {
                Painted::None => Vec::new(),
                _ => terrain.maps.owned(Owned::Mask, feature.key).read(rect),
            },
            wear: [Measure::Flow, Measure::Deposit]
                .map(|measure| feature.reads(measure).then(|| terrain.wear_map(measure, Some(index), rect))),
            roads: if only.uses(Measure::Road) { terrain.pieces_near(FeatureKind::Road, near) } else { Vec::new() },
            waters: if only.uses(Measure::Water) { terrain.waters_near(near) } else { Waters::default() },
            shore: sea.map(|level| ground.distances_to_sea(level, rect, feature.reach(layout))),
            noise: Noise::new(u64::from(only.seed) + 77, only.size.unwrap_or(Conditions::USUAL_SIZE_M) / 2.0, 4),
        }
    }

    /// The flow and the deposit from 0 to 1, or 0 for one that the entry does not ask for.
    pub(super) fn wear_at(&self, sample: IVec2) -> [f64; 2] {
        let share = |map: &Grid<u8>| f64::from(map.at(sample - self.rect.min)) / 255.0;
        self.wear.each_ref().map(|map| map.as_ref().map_or(0.0, share))
    }

    /// The share of each sample, row by row. `mixes` is their paint, which only a mask with a class reads.
    pub(super) fn shares(&self, mixes: &[Mix]) -> Vec<f32> {
        let mask = &self.feature.mask;
        if self.feature.points.is_empty() && mask.only.is_open() && self.painted.is_empty() && mask.picture.is_none() {
            return vec![mask.opacity as f32; self.rect.count()];
        }
        let has_slope = mask.only.uses(Measure::Slope) || mask.only.uses(Measure::Aspect);
        let site = |(slot, sample): (usize, IVec2)| Site {
            at: self.layout.position(sample),
            sample,
            height: self.ground.height(sample),
            gradient: if has_slope { self.ground.gradient(sample) } else { DVec2::ZERO },
            mix: mixes.get(slot).copied().unwrap_or(Mix::hard(0)),
        };
        self.rect.squares(1).enumerate().map(|it| self.share(&site(it)) * mask.opacity as f32).collect()
    }

    /// Without the entry's opacity.
    pub(super) fn share(&self, site: &Site) -> f32 {
        let only = &self.feature.mask.only;
        let mut share = self.drawn_share(site);
        if let Some(class) = only.class.filter(|_| !only.uses(Measure::Weight)) {
            share *= if site.mix.class() == class { site.mix.lead() } else { 0.0 };
        }
        for &(measure, span, fade) in &self.ranges {
            if share == 0.0 || measure == Measure::Aspect && site.gradient == DVec2::ZERO {
                return 0.0;
            }
            share *= span.share(fade, || self.measure(measure, span, site));
        }
        share
    }

    /// What the outline, the picture and the brush leave.
    fn drawn_share(&self, site: &Site) -> f32 {
        let mask = &self.feature.mask;
        let inside = match &self.feature.points[..] {
            [] => f64::INFINITY,
            [centre] => self.feature.reach_m() - centre.xz().distance(site.at),
            corners => -distance_outside(corners, site.at),
        };
        let mut share = if mask.blend.0 > 0.0 { ease(inside / mask.blend.0) } else { (inside >= 0.0).into() };
        if let Some(picture) = &mask.picture {
            let across =
                (site.at - mask.picture_min.0) / (mask.picture_max.0 - mask.picture_min.0).max(DVec2::splat(1e-6));
            share *= picture.share_at(across.clamp(DVec2::ZERO, DVec2::ONE));
        }
        if let Some(&painted) = self.painted.get(self.rect.index_of(site.sample)) {
            share *= f64::from(if mask.painted == Painted::In { painted } else { 255 - painted }) / 255.0;
        }
        share as f32
    }

    fn measure(&self, measure: Measure, Span([low, high]): Span, site: &Site) -> f64 {
        let only = &self.feature.mask.only;
        let from_origin = site.at - self.feature.mask.origin.0;
        let distance_to = |pieces: &[Piece<'_>]| {
            pieces.iter().map(|piece| piece.beside(site.at).0.max(0.0)).fold(only.farthest_m(measure), f64::min)
        };
        match measure {
            Measure::Height => site.height,
            Measure::Slope => degrees(site.gradient),
            Measure::Curvature => self.ground.curvature(site.sample),
            Measure::Aspect => {
                // Of the angles that mean this direction, the one nearest the range.
                let middle = low.unwrap_or(0.0).midpoint(high.unwrap_or(360.0));
                let bearing = libm::atan2(-site.gradient.x, site.gradient.y).to_degrees();
                middle + (bearing - middle + 180.0).rem_euclid(360.0) - 180.0
            }
            Measure::Flow => self.wear_at(site.sample)[0],
            Measure::Deposit => self.wear_at(site.sample)[1],
            Measure::Weight => only.class.map_or(0.0, |class| site.mix.share(class).into()),
            Measure::Noise => (self.noise.at(from_origin) + 0.5).clamp(0.0, 1.0),
            Measure::Field => field_at(only, from_origin).0,
            Measure::Hedge => field_at(only, from_origin).1,
            Measure::Road => distance_to(&self.roads),
            Measure::Water => {
                let to_sea = self.shore.as_ref().map(|shore| f64::from(shore.at(site.sample - self.rect.min)));
                let is_found = |&metres: &f64| {
                    metres < (f64::from(self.feature.reach(self.layout)) - 1e-3) * self.layout.spacing_m
                };
                let to_rivers = distance_to(&self.waters.rivers);
                let nearest = self.waters.lakes.iter().fold(to_rivers, |most, lake| lake.distance(site.at, most));
                nearest.min(to_sea.filter(is_found).unwrap_or(f64::INFINITY))
            }
        }
    }
}

/// A patchwork of fields, in strips that lie askew and bend a little. Returns the number of the field at a place, from
/// 0 to 1, and about how many metres it is to that field's edge.
fn field_at(only: &Conditions, at: DVec2) -> (f64, f64) {
    let size_m = only.size.unwrap_or(Conditions::USUAL_SIZE_M);
    let chance = |words: [i64; 3]| {
        (xxh3_64_with_seed(words.map(i64::to_le_bytes).as_flattened(), only.seed.into()) >> 40) as f64 / 16_777_216.0
    };
    // The stretch of a line that `along` is in, and how far it is from the nearer end.
    let stretch = |along: f64, line: [i64; 2]| {
        let start = |index: i64| index as f64 + 0.6 * chance([index, line[0], line[1]]);
        let index = along.floor() as i64;
        let index = if along < start(index) { index - 1 } else { index };
        (index, (along - start(index)).min(start(index + 1) - along))
    };
    let turned = dvec2(0.94, 0.342).rotate(at / size_m);
    let bent = turned + 0.2 * dvec2(libm::sin(0.7 * turned.y), libm::sin(0.5 * turned.x));
    let (strip, to_side) = stretch(bent.y, [0, 0]);
    let (field, to_end) = stretch(bent.x / 1.4 + chance([strip, 0, 3]), [strip, 1]);
    (chance([field, strip, 2]), to_side.min(1.4 * to_end) * size_m)
}
