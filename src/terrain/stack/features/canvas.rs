//! The samples that one feature is shaping.

use glam::{DVec3, IVec2};

use super::centreline::Centreline;
use super::cover::Cover;
use super::geometry::samples_around;
use crate::grid::{Layout, SampleRect};
use crate::terrain::noise::ease;

pub(crate) struct Canvas<'a> {
    pub layout: &'a Layout,
    pub points: &'a [DVec3],
    /// Empty unless the feature is a path.
    pub centreline: &'a Centreline,
    pub reach_m: f64,
    pub class: Option<u8>,
    /// `heights` and `covers` hold this rectangle row by row.
    pub rect: SampleRect,
    pub heights: &'a mut [f32],
    pub covers: &'a mut [Cover],
    /// As `heights`, or empty until a path has been shaped.
    pub beds: &'a mut Vec<Beds>,
    /// Whether it minds those.
    pub is_fitted: bool,
}

/// How far one sample is outside the beds of the paths so far. It is negative inside one, and grows without end
/// toward the far side of its blend.
#[derive(Clone, Copy)]
pub(crate) struct Beds {
    pub(super) road: f64,
    pub(super) river: f64,
}

impl Beds {
    pub(super) const NONE: Self = Self { road: f64::INFINITY, river: f64::INFINITY };
}

/// What a feature makes of one sample.
pub(super) struct Shaped {
    pub height: f64,
    /// The share of the sample's paint that the feature's class takes.
    pub paint: f32,
}

impl Shaped {
    /// A sample that eases from `level` to `ground` as `share` goes from 0 to 1.
    pub(super) fn blended(level: f64, ground: f64, share: f64, paint: f32) -> Self {
        Self { height: level + (ground - level) * ease(share), paint }
    }
}

/// How far a feature's paint fades to each side of its edge, in metres. With none, the paint is hard.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shoulder {
    pub inside: f64,
    pub outside: f64,
}

impl Shoulder {
    /// The paint's share at a distance outside the edge. The class is the heaviest up to the edge, and no further.
    pub(crate) fn paint_at(self, outside: f64) -> f32 {
        if outside <= 1e-9 {
            if -outside < self.inside && self.inside > 0.0 {
                (0.5 - 0.5 * outside / self.inside).max(0.505) as f32
            } else {
                1.0
            }
        } else if outside < self.outside {
            (0.5 - 0.5 * outside / self.outside).min(0.495) as f32
        } else {
            0.0
        }
    }
}

impl Canvas<'_> {
    /// Calls `shape` with each sample of `area` and its height so far. `None` leaves the sample alone.
    pub(super) fn change(&mut self, area: SampleRect, shape: impl Fn(IVec2, f64) -> Option<Shaped>) {
        for sample in area.within(self.rect).squares(1) {
            self.change_one(sample, |ground| shape(sample, ground));
        }
    }

    pub(super) fn change_one(&mut self, sample: IVec2, shape: impl FnOnce(f64) -> Option<Shaped>) {
        let index = self.rect.index_of(sample);
        let Some(Shaped { height, paint }) = shape(self.heights[index].into()) else { return };
        // An equal height keeps its bits, which matters for the sign of a zero.
        if height as f32 != self.heights[index] {
            self.heights[index] = height as f32;
        }
        if let Some(class) = self.class {
            self.covers[index].paint(class, paint);
        }
    }

    /// The samples within reach of the feature's points.
    pub(super) fn around_points(&self) -> SampleRect {
        samples_around(self.points, self.reach_m, self.layout)
    }
}
