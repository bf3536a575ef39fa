//! Choosing ground by what it is like: for auto-paint, and for the limits of a brush.

use super::invalid::{Invalid, within};
use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::grid::{Grid, Layout, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::noise::{Noise, ease};
use crate::terrain::weights::Mix;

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

    /// How much a value is within it. The share falls from 1 to 0 over `fade` to each side of an end.
    pub(crate) fn share(self, fade: f64, value: impl FnOnce() -> f64) -> f32 {
        if fade == 0.0 || self.is_open() {
            return self.holds(value).into();
        }
        let value = value();
        let inside = [self.0[0].map(|low| value - low), self.0[1].map(|high| high - value)];
        inside.into_iter().flatten().map(|by| ease(0.5 + 0.5 * by / fade)).fold(1.0, f64::min) as f32
    }

    pub(crate) fn scaled(self, by: f64) -> Self {
        let [low, high] = self.0.map(|end| end.map(|value| value * by));
        Self(if by < 0.0 { [high, low] } else { [low, high] })
    }

    /// For a range of slopes in degrees, on ground whose gradients are multiplied.
    pub(crate) fn steepened(self, by: f64) -> Self {
        let steepened = |degrees: f64| {
            if by == 1.0 || !(0.0..90.0).contains(&degrees) {
                return degrees;
            }
            (libm::atan(libm::tan(degrees.to_radians()) * by).to_degrees() * 1e6).round() / 1e6
        };
        Self(self.0.map(|end| end.map(steepened)))
    }

    /// The same, with an end that is at the bounds of all values left open, so that it does not fade.
    pub(crate) fn open_at(self, least: f64, most: f64) -> Self {
        Self([self.0[0].filter(|&low| low > least), self.0[1].filter(|&high| high < most)])
    }
}

/// How far each condition fades to either side of its limits, in that condition's own units. With 0 its edge is hard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fades {
    #[serde(skip_serializing_if = "is_zero")]
    pub height: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub slope: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub flow: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub deposit: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub patches: f64,
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

impl Fades {
    pub(crate) fn is_hard(&self) -> bool {
        *self == Self::default()
    }

    /// Each with its key.
    pub(crate) fn all(self) -> [(&'static str, f64); 5] {
        [
            ("height", self.height),
            ("slope", self.slope),
            ("flow", self.flow),
            ("deposit", self.deposit),
            ("patches", self.patches),
        ]
    }
}

pub(crate) fn degrees(gradient: glam::DVec2) -> f64 {
    libm::atan(gradient.length()).to_degrees()
}

/// The ground that a brush may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BrushMask {
    /// The slope, in degrees.
    pub slope: Span,
    pub height: Span,
    pub class: Option<u8>,
    #[serde(skip_serializing_if = "Fades::is_hard")]
    pub fade: Fades,
}

impl BrushMask {
    pub(crate) fn is_open(&self) -> bool {
        self.slope.is_open() && self.height.is_open() && self.class.is_none()
    }

    /// Whether any of its limits fades.
    pub(crate) fn is_soft(&self) -> bool {
        self.fade.slope > 0.0 && !self.slope.is_open() || self.fade.height > 0.0 && !self.height.is_open()
    }

    /// A class counts by its lead over the next, so that in soft paint its limit fades out.
    fn share(&self, mix: Mix, height: impl FnOnce() -> f64, slope: impl FnOnce() -> f64) -> f32 {
        if self.class.is_some_and(|wanted| wanted != mix.class()) {
            return 0.0;
        }
        self.class.map_or(1.0, |_| mix.lead())
            * self.height.share(self.fade.height, height)
            * self.slope.open_at(0.0, 90.0).share(self.fade.slope, slope)
    }

    /// How much of a change is allowed at a place, from 0 to 1.
    pub(crate) fn share_at(&self, terrain: &Terrain, at: glam::DVec2) -> f32 {
        if self.is_open() {
            return 1.0;
        }
        let slope = || terrain.normal_at(at).map_or(0.0, |up| degrees(dvec2(up.x, up.z) / up.y));
        terrain.mix_at(at).map_or(0.0, |mix| self.share(mix, || terrain.height_at(at).unwrap_or_default(), slope))
    }

    /// The same for each sample of `rect`.
    pub(crate) fn shares(&self, terrain: &Terrain, rect: SampleRect) -> Grid<f32> {
        let around = rect.grown(1).within(terrain.layout.rect());
        let heights = terrain.filled(&terrain.heights, around);
        let paint = terrain.mixes(rect);
        Grid::from_fn(rect.size(), |offset| {
            let sample = rect.min - around.min + offset;
            let slope = || degrees(heights.gradient(sample, glam::DVec2::splat(terrain.layout.spacing_m)));
            self.share(paint.at(offset), || heights.at(sample).into(), slope)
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
    /// The slope, in degrees.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub slope: Span,
    /// The flow of water, from 0 on a crest to 1 in a main river.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub flow: Span,
    /// The sediment that erosion left, from 0 to 1.
    #[serde(default, skip_serializing_if = "Span::is_open")]
    pub deposit: Span,
    /// Paints only in patches, which cover about this share of the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patches: Option<f64>,
    /// Paints only over this class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over: Option<u8>,
    #[serde(default, skip_serializing_if = "Fades::is_hard")]
    pub fade: Fades,
    /// The most of a sample that it paints. Without it, that is all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opacity: Option<f64>,
}

pub(crate) fn check_rules(rules: &[Rule]) -> Result<(), Invalid> {
    if !(1..=MAX_RULES).contains(&rules.len()) {
        return Err(Invalid::at("rules", format!("takes from 1 to {MAX_RULES}, not {}", rules.len())));
    }
    for (index, rule) in rules.iter().enumerate() {
        for (key, fade) in rule.fade.all() {
            within(&format!("rules[{index}] > fade > {key}"), fade, 0.0..=1e6)?;
        }
        let shares = [
            ("flow", rule.flow.0),
            ("deposit", rule.deposit.0),
            ("patches", [rule.patches, None]),
            ("opacity", [rule.opacity, None]),
        ];
        for (key, share) in shares.into_iter().flat_map(|(key, ends)| ends.map(|end| (key, end))) {
            within(&format!("rules[{index}] > {key}"), share.unwrap_or_default(), 0.0..=1.0)?;
        }
    }
    Ok(())
}

/// What rules know of one sample.
pub(crate) struct RuleSite {
    /// Where it is in the rules' noise, which counts in grains.
    pub place: DVec2,
    pub height: f64,
    pub gradient: DVec2,
    /// These two are from 0 to 1.
    pub flow: f64,
    pub deposit: f64,
}

/// Some rules, of which a later one wins, with their noises.
pub(crate) struct RulePainter<'a> {
    rules: Vec<(&'a Rule, Noise)>,
    /// From 0 to 1: how far their borders wander.
    ragged: f64,
    wander: Noise,
    /// A grain is the spacing of the ground that the rules were made for.
    grain_m: f64,
}

impl<'a> RulePainter<'a> {
    /// The width of patches that suits a terrain, in samples.
    pub(crate) fn usual_patch(layout: &Layout) -> f64 {
        f64::from((layout.quads.min_element() + 1).min(2049)) / 16.0
    }

    /// `patch` is the width of patches, in grains.
    pub(crate) fn new(rules: &'a [Rule], ragged: f64, grain_m: f64, patch: f64) -> Self {
        let rules = rules.iter().map(|rule| (rule, Noise::new(u64::from(rule.class) + 2, patch, 5))).collect();
        Self { rules, ragged, wander: Noise::new(1, 9.0, 3), grain_m }
    }

    pub(crate) fn painted(&self, beneath: Mix, site: &RuleSite) -> Mix {
        let off = if self.ragged > 0.0 { self.ragged * self.wander.at(site.place) } else { 0.0 };
        // A height's border moves about as far across the ground on a beach as on a mountain.
        let height = site.height + off * 12.0 * self.grain_m * site.gradient.length();
        let slope = (degrees(site.gradient) + off * 10.0).clamp(0.0, 90.0);
        self.rules.iter().fold(beneath, |mix, (rule, patches)| {
            let Rule { fade, .. } = rule;
            let is_hard = fade.is_hard() && rule.opacity.is_none();
            let over = |class| if is_hard { f32::from(mix.class() == class) } else { mix.share(class) };
            let in_patches = |cover: f64| {
                let noise = (patches.at(site.place) + 0.5).clamp(0.0, 0.999);
                if fade.patches == 0.0 {
                    f32::from(noise < cover)
                } else {
                    Span([None, Some(cover)]).share(fade.patches, || noise)
                }
            };
            let amount = rule.over.map_or(1.0, over)
                * rule.height.share(fade.height, || height)
                * rule.slope.open_at(0.0, 90.0).share(fade.slope, || slope)
                * rule.flow.open_at(0.0, 1.0).share(fade.flow, || site.flow)
                * rule.deposit.open_at(0.0, 1.0).share(fade.deposit, || site.deposit)
                * rule.opacity.unwrap_or(1.0) as f32;
            if amount == 0.0 { mix } else { mix.painted(rule.class, amount * rule.patches.map_or(1.0, in_patches)) }
        })
    }
}

impl Rule {
    /// The rule that picks the same ground once that is scaled by `across` in the plan and by `up` in height.
    pub(crate) fn transformed(self, across: f64, up: f64) -> Self {
        let fade = Fades { height: self.fade.height * up.abs(), ..self.fade };
        Self { fade, height: self.height.scaled(up), slope: self.slope.steepened(up.abs() / across), ..self }
    }
}
