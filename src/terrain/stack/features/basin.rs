//! The ground that a lake covers.

use glam::{DVec2, DVec3, IVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::grid::Layout;

/// It knows its own grid, so a coarse copy of the ground can ask it too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Basin {
    /// The height of the water: the lake's level, or less if it would spill before that.
    pub surface: f64,
    /// The lowest place of its rim, unless that is far away.
    pub spill: Option<DVec3>,
    /// The least and most X and Z of the land that it follows from.
    pub searched: [DVec2; 2],
    origin: DVec2,
    spacing: f64,
    /// Its samples in order: a row, and a first and a last column.
    #[serde(with = "super::one_line")]
    rows: Vec<[i32; 3]>,
}

impl Basin {
    pub(crate) fn new(
        layout: &Layout,
        mut samples: Vec<IVec2>,
        surface: f64,
        spill: Option<DVec3>,
        searched: [DVec2; 2],
    ) -> Self {
        samples.sort_unstable_by_key(|sample| (sample.y, sample.x));
        let runs = samples.chunk_by(|a, b| a.y == b.y && a.x + 1 == b.x);
        let rows = runs.map(|run| [run[0].y, run[0].x, run[run.len() - 1].x]).collect();
        Self { surface, spill, searched, origin: layout.position(IVec2::ZERO), spacing: layout.spacing_m, rows }
    }

    fn ends(&self, &[row, first, last]: &[i32; 3]) -> [DVec2; 2] {
        [first, last].map(|column| self.origin + dvec2(column.into(), row.into()) * self.spacing)
    }

    /// The least and most X and Z of its water, if it has any.
    pub(super) fn bounds(&self) -> Option<[DVec2; 2]> {
        let [min, max] = self.rows.iter().map(|run| self.ends(run)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some([min - self.spacing, max + self.spacing].map(|at| at.clamp(DVec2::splat(-1e8), DVec2::splat(1e8))))
    }

    pub(crate) fn area_m2(&self) -> f64 {
        self.rows
            .iter()
            .map(|&[_, first, last]| f64::from(last) - f64::from(first) + 1.0)
            .fold(0.0, |sum, count| sum + count)
            * self.spacing.powi(2)
    }

    /// The way from a place to the nearest sample of each run whose row is within `reach_m`.
    fn offsets(&self, at: DVec2, reach_m: f64) -> impl Iterator<Item = DVec2> {
        let [top, bottom] = [-reach_m, reach_m].map(|by| (at.y + by - self.origin.y) / self.spacing);
        let first = self.rows.partition_point(|run| f64::from(run[0]) < top);
        let near = self.rows[first..].iter().take_while(move |run| f64::from(run[0]) <= bottom);
        near.map(|run| self.ends(run)).map(move |[from, to]| at.max(from).min(to) - at)
    }

    /// Whether any of its samples is within `reach_m` of a place, along X and along Z.
    pub(crate) fn touches(&self, at: DVec2, reach_m: f64) -> bool {
        self.offsets(at, reach_m).any(|offset| offset.x.abs() <= reach_m)
    }

    /// The metres from a place to its water, or `most_m` if that is less.
    pub(crate) fn distance(&self, at: DVec2, most_m: f64) -> f64 {
        self.offsets(at, most_m).map(DVec2::length).fold(most_m, f64::min)
    }
}
