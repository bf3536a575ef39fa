//! A drag of a brush: which dabs it makes, and where.
//!
//! Dabs follow distance along the path and clock time at rest, never frames or mouse events.

use glam::DVec2;
use serde::Deserialize;

use super::brush::{Dab, Effect, Falloff};
use crate::terrain::Terrain;

const REST_BEFORE_REPEAT_S: f64 = 0.25;
const REPEATS_PER_SECOND: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BrushKind {
    Sculpt,
    Smooth,
    Flatten,
    Paint,
}

impl BrushKind {
    pub(crate) fn name(self) -> &'static str {
        ["Sculpt", "Smooth", "Flatten", "Paint"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Brush {
    pub kind: BrushKind,
    pub radius_m: f64,
    /// Metres at the centre of a sculpt dab.
    pub strength_m: f32,
    pub falloff: Falloff,
    /// The share of the way that a smooth or flatten dab goes.
    pub flow: f32,
    pub class: u8,
    /// Sculpt lowers.
    pub invert: bool,
}

impl Brush {
    pub(crate) fn dab_spacing_m(&self) -> f64 {
        self.radius_m / 4.0
    }
}

pub(crate) struct Stroke {
    pub brush: Brush,
    /// What Flatten moves toward: the height under the first point, before the first dab.
    level_m: f32,
    at: DVec2,
    travelled_m: f64,
    dabs_along: u64,
    repeats: u64,
}

impl Stroke {
    pub(crate) fn begin(brush: Brush, terrain: &mut Terrain, at: DVec2) -> Self {
        let level_m = terrain.height_at(terrain.layout.clamp(at)).unwrap_or_default() as f32;
        let stroke = Self { brush, level_m, at, travelled_m: 0.0, dabs_along: 1, repeats: 0 };
        stroke.dab(terrain, at);
        stroke
    }

    pub(crate) fn move_to(&mut self, terrain: &mut Terrain, to: DVec2) {
        let (length, spacing) = (self.at.distance(to), self.brush.dab_spacing_m());
        loop {
            let along = self.dabs_along as f64 * spacing - self.travelled_m;
            // The margin keeps a last dab that rounding in a path of many pieces would lose.
            if length == 0.0 || along > length + spacing * 1e-9 {
                break;
            }
            self.dab(terrain, self.at + (to - self.at) / length * along);
            self.dabs_along += 1;
        }
        self.travelled_m += length;
        self.jump_to(to);
    }

    /// Goes on from `to` with no dabs on the way, as when the pointer comes back from the sky.
    pub(crate) fn jump_to(&mut self, to: DVec2) {
        (self.at, self.repeats) = (to, 0);
    }

    /// Makes the dabs that are due once the pointer has been still for `rested_s`.
    pub(crate) fn rest(&mut self, terrain: &mut Terrain, rested_s: f64) {
        while REST_BEFORE_REPEAT_S + self.repeats as f64 / REPEATS_PER_SECOND <= rested_s + 1e-6 {
            self.dab(terrain, self.at);
            self.repeats += 1;
        }
    }

    fn dab(&self, terrain: &mut Terrain, centre: DVec2) {
        let Brush { kind, radius_m, strength_m, falloff, flow, class, invert } = self.brush;
        let effect = match kind {
            BrushKind::Sculpt => Effect::Raise { by_m: if invert { -strength_m } else { strength_m } },
            BrushKind::Smooth => Effect::Smooth { flow },
            BrushKind::Flatten => Effect::Flatten { to_m: self.level_m, flow },
            BrushKind::Paint => Effect::Paint { class },
        };
        Dab { centre, radius_m, falloff, effect }.apply(terrain);
    }
}
