//! Erosion of all that is beneath it in the stack.

use serde::{Deserialize, Serialize};

use crate::terrain::generate::erosion::{Hydraulic, MAX_STEPS, Thermal};
use crate::terrain::stack::features::kind::{Kind, KindInfo};
use crate::terrain::stack::features::settings::{Depth, Height, Length, Method, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Erosion {
    pub method: Method,
    seed: u64,
    strength: f64,
    deposit: f64,
    channel_m: Option<Length>,
    /// Without one, it is the level of the terrain's water.
    sea_level: Option<Height>,
    talus: Depth,
    rate: f64,
    steps: u32,
}

impl Erosion {
    pub(super) const INFO: KindInfo = KindInfo::entry("Erosion", "Wears down what is beneath it.");
    pub(super) const USUAL: Self = Self {
        method: Method::Hydraulic,
        seed: 0,
        strength: 1.0,
        deposit: 1.0,
        channel_m: None,
        sea_level: None,
        talus: Depth(0.6),
        rate: 0.5,
        steps: 50,
    };

    pub(crate) fn hydraulic(&self, water_level: Option<f64>) -> Hydraulic {
        Hydraulic {
            seed: self.seed,
            strength: self.strength as f32,
            channel_m: self.channel_m.map(|width| width.0),
            deposit: self.deposit as f32,
            sea_level: self.sea_level.map(|level| level.0).or(water_level).map(|level| level as f32),
        }
    }

    pub(crate) fn thermal(&self) -> Thermal {
        Thermal { talus: self.talus.0 as f32, rate: self.rate as f32, steps: self.steps }
    }
}

impl Default for Erosion {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Kind for Erosion {
    fn settings(&self) -> Vec<Setting> {
        let of_rain = [
            Setting::new("strength", "Strength", "How deep the water cuts.", self.strength).slider(0.0..=4.0),
            Setting::new("deposit", "Deposit", "How much of it settles again.", self.deposit).slider(0.0..=4.0),
            Setting::new("channel_m", "Valley size", "Of the largest valleys. Off suits the terrain.", self.channel_m),
            Setting::new("seed", "Seed", "", self.seed),
            Setting::new("sea_level", "Sea level", "", self.sea_level).shown_if(false),
        ];
        let of_scree = [
            Setting::new("talus", "Talus", "The drop to a neighbouring sample that still holds.", self.talus)
                .slider(0.0..=1e3),
            Setting::new("rate", "Rate", "The share of the excess that slides in a step.", self.rate).slider(0.0..=1.0),
            Setting::new("steps", "Steps", "More steps carry the scree further.", self.steps)
                .slider(0.0..=MAX_STEPS.into()),
        ];
        let mut all = vec![Setting::new("method", "Kind", "What wears the ground down.", self.method)];
        all.extend(of_rain.map(|setting| setting.shown_if(self.method == Method::Hydraulic)));
        all.extend(of_scree.map(|setting| setting.shown_if(self.method == Method::Thermal)));
        all
    }
}
