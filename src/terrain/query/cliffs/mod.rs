//! Cliffs: where the stored heights step by more than their paint allows, the ground splits and rock shows.
//!
//! A cell has the class of its first sample. An edge belongs to the sample at its north or west end.

mod column;
mod shapes;
#[cfg(test)]
mod tests;

use glam::{DVec3, IVec2, ivec2};

use crate::grid::{Layout, SampleRect};
use crate::terrain::Terrain;

/// Steps to a cell. Whole numbers, so that two chunks put a shared corner in exactly one place.
pub(crate) const FINE: i32 = 256;
/// A difference that equals the step but for rounding is no cliff.
const SLACK_M: f32 = 1e-4;
/// A cell's corners, anticlockwise from above. Edge `i` runs from corner `i` to the next.
const RING: [IVec2; 4] = [ivec2(0, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, 0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    /// From the terrain's first sample, in [`FINE`] steps.
    pub at: IVec2,
    pub height: f32,
    /// The sample on its own side of the cliff, whose light and slope it takes.
    pub home: IVec2,
}

impl Corner {
    pub(crate) fn place(self, layout: &Layout) -> DVec3 {
        let plan = self.at.as_dvec2() / f64::from(FINE) * layout.spacing_m + layout.origin_m;
        DVec3::new(plan.x, self.height.into(), plan.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Ground,
    Rock,
    /// The turf that hangs over the top.
    Lip,
}

/// Anticlockwise from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Face {
    pub corners: [Corner; 3],
    pub part: Part,
}

impl Face {
    pub(crate) fn normal(&self, layout: &Layout) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.place(layout));
        (b - a).cross(c - a).normalize_or(DVec3::Y)
    }
}

impl Terrain {
    /// Whether the edge from `sample` along `axis` is broken. On the border, its one cell decides.
    pub(crate) fn is_broken(&self, sample: IVec2, axis: IVec2) -> bool {
        self.surface.has_cliffs() && {
            let cells = [sample, sample - (IVec2::ONE - axis)].into_iter();
            let inside = cells.filter(|&cell| self.has_cell(cell));
            let step = inside.map(|cell| self.surface.cliff_step(self.paint.get(cell))).fold(0.0, f32::max);
            step.is_finite() && (self.heights.get(sample + axis) - self.heights.get(sample)).abs() > step + SLACK_M
        }
    }

    /// A bit for each of a cell's broken edges: west, south, east and north.
    pub(crate) fn broken_edges(&self, cell: IVec2) -> u8 {
        if !self.surface.has_cliffs() || self.surface.cliff_step(self.paint.get(cell)).is_infinite() {
            return 0;
        }
        let is_broken = |edge: &usize| {
            let from = RING[*edge];
            let to = RING[(edge + 1) % 4];
            self.is_broken(cell + from.min(to), (to - from).abs())
        };
        (0..4).filter(is_broken).map(|edge| 1 << edge).sum()
    }

    /// Those of `cells` that have a broken edge, row by row.
    pub(crate) fn broken_cells(&self, cells: SampleRect) -> Vec<IVec2> {
        let cells = cells.within(self.layout.cells);
        if !self.surface.has_cliffs() || cells.count() == 0 {
            return Vec::new();
        }
        let heights = self.heights.read(SampleRect { max: cells.max + 1, ..cells });
        let width = cells.size().x + 1;
        let may_be = |(cell, class): &(IVec2, u8)| {
            let corner = |index: usize| heights[(cell - cells.min + RING[index % 4]).dot(ivec2(1, width)) as usize];
            (0..4).any(|edge| (corner(edge) - corner(edge + 1)).abs() > self.surface.cliff_step(*class))
        };
        let likely = cells.squares(1).zip(self.paint.read(cells)).filter(may_be);
        likely.map(|(cell, _)| cell).filter(|&cell| self.broken_edges(cell) != 0).collect()
    }
}
