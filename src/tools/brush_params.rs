//! The parameters of a brush, which stay the same through a stroke.

use std::borrow::Cow;

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::brush::Falloff;
use super::brush_kind::BrushKind;
use super::tip::Tip;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::scatter::ScatterParams;
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::Stamp;

/// The coordinates that are mirrored about the terrain's centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mirror {
    #[default]
    None,
    X,
    Z,
    Xz,
}

impl Mirror {
    /// What takes a place to itself and to each of its images.
    pub(crate) fn flips(self) -> Vec<DVec2> {
        let [x, z] = [dvec2(-1.0, 1.0), dvec2(1.0, -1.0)];
        match self {
            Self::None => vec![DVec2::ONE],
            Self::X => vec![DVec2::ONE, x],
            Self::Z => vec![DVec2::ONE, z],
            Self::Xz => vec![DVec2::ONE, x, z, x * z],
        }
    }

    /// Leaves out a flip that gives the same places as another, as on the mirror's own line.
    pub(super) fn distinct_flips(self, places: &[DVec2]) -> Vec<DVec2> {
        let mut flips: Vec<DVec2> = Vec::new();
        for flip in self.flips() {
            if !flips.iter().any(|&other| places.iter().all(|&at| at * other == at * flip)) {
                flips.push(flip);
            }
        }
        flips
    }
}

/// What a pen's pressure scales.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pen {
    Off,
    /// The strength, the flow or the opacity.
    #[default]
    Strength,
    Radius,
    Both,
}

/// The share of its radius that a brush keeps at no pressure.
const LEAST_RADIUS: f64 = 0.1;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Brush {
    pub kind: BrushKind,
    pub radius_m: f64,
    /// Metres at the centre of a sculpt or noise dab.
    pub strength_m: f32,
    pub falloff: Falloff,
    /// The share of the way that a dab goes toward its aim.
    pub flow: f32,
    pub class: u8,
    /// How far a dab of Paint goes at its centre. Without it, the paint is hard.
    pub opacity: Option<f32>,
    pub paint_mode: PaintMode,
    /// The class that [`PaintMode::Replace`] takes away.
    pub replaces: u8,
    pub tip: Option<Tip>,
    pub pen: Pen,
    /// Sculpt, Noise, Stamp and Cliff go the other way, Paint and Scatter erase, and Hole closes.
    pub invert: bool,
    /// What Set Height sets, and how tall a stamp is.
    pub height_m: f32,
    /// How many samples each way Smooth averages.
    pub smooth_width: u32,
    /// The rise of a terrace.
    pub step_m: f64,
    /// The width of Noise's bumps.
    pub size_m: f64,
    pub seed: u64,
    pub stamp: Stamp,
    /// The height of each of a plateau's tiers.
    pub cliff_m: f64,
    pub tiers: u8,
    pub scatter_params: ScatterParams,
    pub only: BrushMask,
    pub mirror: Mirror,
    pub layer: Layer,
}

impl Brush {
    pub(super) fn signed(&self, metres: f32) -> f32 {
        if self.invert { -metres } else { metres }
    }

    /// The radius at a pen's pressure, which is from 0 to 1.
    pub(crate) fn radius_at(&self, pressure: f64) -> f64 {
        if matches!(self.pen, Pen::Radius | Pen::Both) {
            self.radius_m * pressure.max(LEAST_RADIUS)
        } else {
            self.radius_m
        }
    }

    /// The brush at a pen's pressure.
    pub(super) fn pressed(&self, pressure: f64) -> Cow<'_, Self> {
        if pressure == 1.0 {
            return Cow::Borrowed(self);
        }
        let share = if matches!(self.pen, Pen::Strength | Pen::Both) { pressure as f32 } else { 1.0 };
        Cow::Owned(Self {
            radius_m: self.radius_at(pressure),
            strength_m: self.strength_m * share,
            flow: self.flow * share,
            opacity: self.opacity.map(|opacity| opacity * share),
            ..self.clone()
        })
    }

    /// Whether it makes weights.
    pub(super) fn paints_softly(&self) -> bool {
        self.kind == BrushKind::Paint && (self.opacity.is_some() || self.paint_mode == PaintMode::Blur)
    }

    /// How many samples each way Blur averages.
    pub(super) fn blur_width(&self, spacing_m: f64) -> i32 {
        (self.radius_m / spacing_m / 6.0).clamp(1.0, 64.0) as i32
    }

    /// How many samples around a block a dab reads.
    pub(super) fn block_margin(&self, spacing_m: f64) -> i32 {
        match self.kind {
            BrushKind::Paint => self.blur_width(spacing_m) + 2,
            BrushKind::Smooth => self.smooth_width as i32 + 2,
            BrushKind::Erode => 256,
            _ => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PaintMode {
    #[default]
    Paint,
    /// Takes the class away.
    Erase,
    Blur,
    /// Paints the class only in place of one other.
    Replace,
}
