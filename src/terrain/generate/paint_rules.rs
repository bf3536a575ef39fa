//! Choosing ground by what it is like: for auto-paint, and for the limits of a brush.

use glam::{IVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::erosion;
use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::{DEPOSIT, FLOW};
use crate::terrain::noise::Noise;

pub(crate) const MAX_RULES: usize = 64;

/// The least and the most, both included. `None` leaves that end open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Option<f64>; 2]")]
pub(crate) struct Span(pub [Option<f64>; 2]);

#[derive(Debug, thiserror::Error)]
#[error("must be [least, most], and {low} is over {high}")]
pub(crate) struct ReversedSpan {
    low: f64,
    high: f64,
}

impl TryFrom<[Option<f64>; 2]> for Span {
    type Error = ReversedSpan;

    fn try_from(ends: [Option<f64>; 2]) -> Result<Self, ReversedSpan> {
        match ends {
            [Some(low), Some(high)] if low > high => Err(ReversedSpan { low, high }),
            _ => Ok(Self(ends)),
        }
    }
}

impl Span {
    pub(crate) fn is_open(&self) -> bool {
        self.0 == [None, None]
    }

    fn holds(self, value: impl FnOnce() -> f64) -> bool {
        self.is_open() || {
            let value = value();
            self.0[0].is_none_or(|low| value >= low) && self.0[1].is_none_or(|high| value <= high)
        }
    }
}

fn degrees(gradient: glam::DVec2) -> f64 {
    libm::atan(gradient.length()).to_degrees()
}

/// The ground that a brush may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BrushMask {
    /// In degrees.
    pub slope: Span,
    pub height: Span,
    pub class: Option<u8>,
}

impl BrushMask {
    pub(crate) fn holds_at(&self, terrain: &Terrain, at: glam::DVec2) -> bool {
        self.class.is_none_or(|class| terrain.class_at(at) == Some(class))
            && self.height.holds(|| terrain.height_at(at).unwrap_or_default())
            && self.slope.holds(|| terrain.normal_at(at).map_or(0.0, |up| degrees(dvec2(up.x, up.z) / up.y)))
    }

    /// Whether each sample of `rect` passes.
    pub(crate) fn passes(&self, terrain: &Terrain, rect: SampleRect) -> Grid<bool> {
        let around = rect.grown(1).within(terrain.layout.rect());
        let heights = terrain.filled(&terrain.heights, around);
        let paint = Grid { size: rect.size(), samples: terrain.paint.read(rect) };
        Grid::from_fn(rect.size(), |offset| {
            let sample = rect.min - around.min + offset;
            self.class.is_none_or(|class| class == paint.at(offset))
                && self.height.holds(|| heights.at(sample).into())
                && self.slope.holds(|| degrees(heights.gradient(sample, glam::DVec2::splat(terrain.layout.spacing_m))))
        })
    }
}

/// Paints `class` where all of its conditions hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub class: u8,
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub height: Span,
    /// In degrees.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub slope: Span,
    /// From 0 on a crest to 1 in a main river.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub flow: Span,
    /// From 0 to 1.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub deposit: Span,
    /// Paints only in patches, which cover about this share of the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patches: Option<f64>,
    /// Paints only over this class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over: Option<u8>,
}

impl Terrain {
    /// Erosion's flow map if there is one, and else that of the ground in and about `rect` as it is.
    pub(crate) fn flow(&self, rect: SampleRect) -> Grid<u8> {
        let around = rect.grown(256).within(self.layout.rect());
        match self.maps.get(FLOW) {
            Some(flow) => flow.grid(rect),
            None => erosion::drainage(&self.filled(&self.heights, around)).window(rect.moved(-around.min)),
        }
    }

    /// The `paint` of `rect` after the rules, of which a later one wins. From 0 to 1, `ragged` makes their borders wander.
    pub(crate) fn painted_by(&self, rect: SampleRect, paint: &Grid<u8>, rules: &[Rule], ragged: f64) -> Grid<u8> {
        let around = rect.grown(1).within(self.layout.rect());
        let cell = self.layout.spacing_m;
        let heights = self.filled(&self.heights, around);
        let flow = rules.iter().any(|rule| !rule.flow.is_open()).then(|| self.flow(rect));
        let deposit = self.maps.get(DEPOSIT).map(|deposit| deposit.grid(rect));
        let share = |map: &Option<Grid<u8>>, at: IVec2| map.as_ref().map_or(0.0, |map| f64::from(map.at(at)) / 255.0);
        let wander = Noise::new(1, 9.0, 3);
        let patch_size = f64::from((self.layout.quads.min_element() + 1).min(2049)) / 16.0;
        let patches: Vec<_> = rules.iter().map(|rule| Noise::new(u64::from(rule.class) + 2, patch_size, 5)).collect();
        Grid::from_fn(rect.size(), |sample| {
            let place = (rect.min + sample).as_dvec2();
            let own = sample + rect.min - around.min;
            let gradient = heights.gradient(own, dvec2(cell, cell));
            let off = if ragged > 0.0 { ragged * wander.at(place) } else { 0.0 };
            // A height's border moves about as far across the ground on a beach as on a mountain.
            let height = f64::from(heights.at(own)) + off * 12.0 * cell * gradient.length();
            let slope = (degrees(gradient) + off * 10.0).clamp(0.0, 90.0);
            rules.iter().zip(&patches).fold(paint.at(sample), |class, (rule, patches)| {
                let holds = rule.over.is_none_or(|over| over == class)
                    && rule.height.holds(|| height)
                    && rule.slope.holds(|| slope)
                    && rule.flow.holds(|| share(&flow, sample))
                    && rule.deposit.holds(|| share(&deposit, sample))
                    && rule.patches.is_none_or(|cover| (patches.at(place) + 0.5).clamp(0.0, 0.999) < cover);
                if holds { rule.class } else { class }
            })
        })
    }
}
