//! The samples that one feature is shaping.

use glam::{DVec3, IVec2};

use super::centreline::Centreline;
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
    /// `heights` and `classes` hold this rectangle row by row.
    pub rect: SampleRect,
    pub heights: &'a mut [f32],
    pub classes: &'a mut [Option<u8>],
}

/// What a feature makes of one sample.
pub(super) struct Shaped {
    pub height: f64,
    /// Whether the sample takes the feature's class.
    pub is_painted: bool,
}

impl Shaped {
    /// A sample that eases from `level` to `ground` as `share` goes from 0 to 1, and keeps its paint.
    pub(super) fn shoulder(level: f64, ground: f64, share: f64) -> Self {
        Self { height: level + (ground - level) * ease(share), is_painted: false }
    }
}

impl Canvas<'_> {
    /// Calls `shape` with each sample of `area` and its height so far. `None` leaves the sample alone.
    pub(super) fn change(&mut self, area: SampleRect, shape: impl Fn(IVec2, f64) -> Option<Shaped>) {
        for sample in area.within(self.rect).squares(1) {
            let index = self.rect.index_of(sample);
            let Some(Shaped { height, is_painted }) = shape(sample, self.heights[index].into()) else { continue };
            // An equal height keeps its bits, which matters for the sign of a zero.
            if height as f32 != self.heights[index] {
                self.heights[index] = height as f32;
            }
            if is_painted && self.class.is_some() {
                self.classes[index] = self.class;
            }
        }
    }

    /// The samples within reach of the feature's points.
    pub(super) fn around_points(&self) -> SampleRect {
        samples_around(self.points, self.reach_m, self.layout)
    }
}
