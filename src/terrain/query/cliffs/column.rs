//! The line of corners up one broken edge. It follows from the edge alone, so both cells beside the
//! edge get the same one, whichever chunks they are in.

use glam::IVec2;
use xxhash_rust::xxh3::xxh3_64;

use super::{Corner, FINE};
use crate::terrain::Terrain;
use crate::terrain::query::PLANE_M;

/// A segment's height, in cells.
const SEGMENT: f32 = 0.55;
const MOST_SEGMENTS: usize = 16;

#[derive(Clone)]
pub(super) struct Column {
    pub corners: Vec<Corner>,
    /// The way to the low side. A column in the middle of a cell has none.
    pub outward: IVec2,
}

/// From -1 to 1.
fn jitter(key: [i32; 3]) -> f32 {
    f32::from(xxh3_64(key.map(i32::to_le_bytes).as_flattened()) as i16) / 32768.0
}

impl Terrain {
    /// The heights from `low` to `high`, both exactly, a segment apart.
    pub(super) fn segments(&self, low: f32, high: f32) -> impl Iterator<Item = (f32, f32)> + use<> {
        let count = (((high - low) / (SEGMENT * self.layout.spacing_m as f32)).ceil() as usize).clamp(1, MOST_SEGMENTS);
        (0..=count).map(move |index| {
            let share = index as f32 / count as f32;
            (share, if index == count { high } else { low + (high - low) * share })
        })
    }

    /// From the height of `from` to that of its neighbour `to`.
    pub(super) fn column(&self, from: IVec2, to: IVec2) -> Column {
        let height = |sample: IVec2| {
            self.heights.get(if self.is_streamed() && !self.has_sample(sample) {
                from
            } else {
                self.layout.rect().nearest(sample)
            })
        };
        let rises = height(from) < height(to);
        let (low, high) = if rises { (from, to) } else { (to, from) };
        // It gives way where the high ground juts out, and fills where it is hollow. That rounds off the samples' stairs.
        let aside = (high - low).perp();
        let middle = height(low).midpoint(height(high));
        let around = [low + aside, low - aside, high + aside, high - aside];
        let rounding = 0.14 * (2.0 - around.into_iter().filter(|&sample| height(sample) > middle).count() as f32);
        let key = low + high;
        let stratum_m = 1.6 * SEGMENT * self.layout.spacing_m as f32;
        let corner = |(index, (share, height)): (i32, (f32, f32))| {
            let rough = 0.085 * jitter([key.x, key.y, index]) + 0.055 * jitter([0, 0, (height / stratum_m) as i32]);
            let inward = 0.62 - 0.32 * (1.0 - share) * (1.0 - share) + rounding + rough * (1.0 - 0.6 * share * share);
            let steps = (inward.clamp(0.04, 0.96) * FINE as f32) as i32;
            Corner { at: low * FINE + (high - low) * steps, height, home: low }
        };
        let mut corners: Vec<_> = (0..).zip(self.segments(height(low), height(high))).map(corner).collect();
        if !rises {
            corners.reverse();
        }
        Column { corners, outward: low - high }
    }
}

impl Column {
    pub(super) fn ends(&self) -> [Corner; 2] {
        [self.corners[0], self.corners[self.corners.len() - 1]]
    }

    pub(super) fn rise(&self) -> f32 {
        self.ends()[1].height - self.ends()[0].height
    }

    pub(super) fn reversed(mut self) -> Self {
        self.corners.reverse();
        self
    }

    /// As tall as it was, from its foot on Flat View's plane.
    pub(super) fn on_plane(mut self) -> Self {
        if self.rise() < 0.0 {
            self.corners.reverse();
        }
        let foot = self.corners[0].height;
        for corner in self.corners.iter_mut() {
            corner.height = PLANE_M + (corner.height - foot);
        }
        self
    }

    /// The lip's section at its top, from under the turf round to the top itself.
    pub(super) fn lip(&self, spacing_m: f32) -> Vec<Corner> {
        let top = self.ends()[usize::from(self.rise() > 0.0)];
        let thickness = if self.outward == IVec2::ZERO { 0.0 } else { (0.2 * spacing_m).min(0.2 * self.rise().abs()) };
        let corner = |(out, down): (i32, f32)| Corner {
            at: top.at + self.outward * out,
            height: top.height - thickness * down,
            home: top.home - self.outward,
        };
        [(-12, 1.3), (34, 0.9), (38, 0.25), (0, 0.0)].map(corner).into()
    }
}
