//! What one point of a path has of its own.

use serde::{Deserialize, Serialize};

/// How a road gets from one point to the next, where that was chosen by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Span {
    Bridge,
    Embankment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Station {
    /// The height that it keeps over the land. Without one it keeps its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    /// These two take the place of the path's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<f64>,
    /// Degrees by which a road's right edge is the higher, as seen toward the next point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bank: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

impl Station {
    /// Each number that it has, with its key and what it may be.
    pub(super) fn limits(self) -> impl Iterator<Item = (&'static str, f64, std::ops::RangeInclusive<f64>)> {
        let all = [
            ("stations > above", self.above, -1e6..=1e6),
            ("stations > width", self.width, 0.01..=1e6),
            ("stations > depth", self.depth, 0.0..=1e6),
            ("stations > bank", self.bank, -45.0..=45.0),
        ];
        all.into_iter().filter_map(|(key, value, range)| Some((key, value?, range)))
    }

    /// After the ground is scaled by `across` in the plan and by `up` in height.
    pub(crate) fn scaled(self, across: f64, up: f64) -> Self {
        Self {
            above: self.above.map(|metres| metres * up),
            width: self.width.map(|metres| metres * across),
            depth: self.depth.map(|metres| metres * up.abs()),
            ..self
        }
    }
}
