//! A landform: natural ground from a seed, added to what is beneath.

use serde::{Deserialize, Serialize};

use crate::grid::Layout;
use crate::terrain::generate::invalid::{Invalid, within};
use crate::terrain::generate::landform::{self, LandformParams};
use crate::terrain::stack::features::kind::{Kind, KindInfo};
use crate::terrain::stack::features::settings::{Height, Length, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Landform {
    pub shape: landform::Landform,
    seed: u64,
    size: Length,
    pub height: Height,
}

impl Landform {
    pub(super) const INFO: KindInfo = KindInfo::entry("Landform", "Hills, mountains or other land from a seed.");
    pub(super) const USUAL: Self =
        Self { shape: landform::Landform::Hills, seed: 0, size: Length(200.0), height: Height(28.0) };

    pub(crate) fn with_origin(&self, origin: glam::DVec2) -> LandformParams {
        LandformParams { kind: self.shape, seed: self.seed, size_m: self.size.0, height_m: self.height.0, origin }
    }
}

impl Default for Landform {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Kind for Landform {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("shape", "Landform", "What kind of land it is.", self.shape),
            Setting::new("seed", "Seed", "", self.seed),
            Setting::new("size", "Size", "The width of its largest forms.", self.size).positive().slider(1.0..=1e6),
            Setting::new("height", "Height", "Of its highest ground.", self.height).slider(0.0..=1e4),
        ]
    }

    fn check(&self) -> Result<(), Invalid> {
        within("height", self.height.0, -1e5..=1e5)
    }

    fn fit_to_layout(&mut self, layout: &Layout) {
        let (size_m, height_m) = self.shape.usual(layout.size_m.min_element());
        self.size = Length(size_m.clamp(0.01, 1e6));
        self.height = Height(height_m);
    }
}
