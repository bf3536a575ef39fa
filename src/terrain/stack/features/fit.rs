//! What a road, a river, a lake or a row has taken from its neighbours and from the land.
//!
//! `terrain::network` works it out at the end of an edit, and the level stores it with the feature. So a feature
//! still shapes the ground from its own data alone, and opening works nothing out.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::basin::Basin;

/// The key that a stored feature has it under.
pub(crate) const FIT: &str = "fit";

/// A number for each vertex of a centreline, most of which are zero. A run is the index of its first vertex, and
/// then its numbers in [`Runs::PER_UNIT`]ths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Runs(Vec<Vec<i64>>);

impl Runs {
    const PER_UNIT: f64 = 1e5;

    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let whole = Vec::from_iter(values.into_iter().map(|value| (value * Self::PER_UNIT).round() as i64).zip(0..));
        let runs = whole.split(|&(value, _)| value == 0).filter(|run| !run.is_empty());
        Self(runs.map(|run| [run[0].1].into_iter().chain(run.iter().map(|it| it.0)).collect()).collect())
    }

    /// Each vertex that has a number, among the first `count`.
    pub(crate) fn values(&self, count: usize) -> impl Iterator<Item = (usize, f64)> {
        let runs = self.0.iter().filter_map(|run| run.split_first());
        runs.flat_map(move |(&first, values)| (first as usize..count).zip(values))
            .map(|(index, &value)| (index, (value as f64 / Self::PER_UNIT).clamp(-1e8, 1e8)))
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Some of a centreline's vertices: the first and the last of each stretch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stretches(Vec<[usize; 2]>);

impl Stretches {
    pub(crate) fn of(flags: impl IntoIterator<Item = bool>) -> Self {
        let all = Vec::from_iter(flags.into_iter().zip(0..));
        let runs = all.split(|&(flag, _)| !flag).filter_map(|run| Some([run.first()?.1, run.last()?.1]));
        Self(runs.collect())
    }

    /// Those among the first `count`.
    pub(crate) fn indices(&self, count: usize) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(move |&[first, last]| first..last.saturating_add(1).min(count))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Fit {
    /// A hash of the feature that it was made for. With any other it counts as empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub of: String,
    /// The heights of the points, if those that follow the land are not where they were put.
    #[serde(skip_serializing_if = "Vec::is_empty", with = "super::one_line")]
    pub heights: Vec<f64>,
    /// Where a road is over water, and how far it is raised to clear that.
    #[serde(skip_serializing_if = "Stretches::is_empty", with = "super::one_line")]
    pub wet: Stretches,
    #[serde(skip_serializing_if = "Runs::is_empty", with = "super::one_line")]
    pub raised: Runs,
    /// What is added to its heights and its banking, so that it meets others.
    #[serde(skip_serializing_if = "Runs::is_empty", with = "super::one_line")]
    pub lifts: Runs,
    #[serde(skip_serializing_if = "Runs::is_empty", with = "super::one_line")]
    pub banks: Runs,
    /// How far a river's water is beneath its line, which the top layer then lowers or raises to it.
    #[serde(skip_serializing_if = "Runs::is_empty", with = "super::one_line")]
    pub sunk: Runs,
    /// The pieces that fill no ground: a road's bridges, and a river in a lake or the sea.
    #[serde(skip_serializing_if = "Stretches::is_empty", with = "super::one_line")]
    pub open: Stretches,
    /// The points of a row that runs beside a road.
    #[serde(skip_serializing_if = "Vec::is_empty", with = "super::one_line")]
    pub line: Vec<DVec2>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basin: Option<Basin>,
}

impl Fit {
    /// The points of a feature that was given these.
    pub(super) fn points(&self, given: &[DVec3]) -> Vec<DVec3> {
        if self.heights.len() == given.len() {
            given.iter().zip(&self.heights).map(|(point, height)| point.with_y(height.clamp(-1e8, 1e8))).collect()
        } else {
            given.to_vec()
        }
    }
}
