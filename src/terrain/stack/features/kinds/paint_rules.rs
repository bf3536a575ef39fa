//! Rules that paint the finished ground by what it is like.

use serde::{Deserialize, Serialize};

use crate::grid::Layout;
use crate::terrain::generate::invalid::Invalid;
use crate::terrain::generate::paint_rules::{Rule, RulePainter, check_rules};
use crate::terrain::stack::features::kind::{Kind, KindInfo};
use crate::terrain::stack::features::settings::{Length, Place, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PaintRules {
    pub rules: Vec<Rule>,
    ragged: f64,
    patch_size: Length,
    /// These two are the spacing and the first sample of the ground that it was made for. With them its noise stays
    /// in place when that is cropped or resampled.
    grain: Length,
    corner: Place,
}

impl PaintRules {
    pub(super) const INFO: KindInfo = KindInfo::entry("Paint Rules", "Paints by height, slope and flow.");
    pub(super) const USUAL: Self = Self {
        rules: Vec::new(),
        ragged: 0.0,
        patch_size: Length(32.0),
        grain: Length(1.0),
        corner: Place(glam::DVec2::ZERO),
    };

    pub(crate) fn painter(&self) -> RulePainter<'_> {
        RulePainter::new(&self.rules, self.ragged, self.grain.0, self.patch_size.0 / self.grain.0)
    }

    /// Where a place on the terrain is in its noise.
    pub(crate) fn place_of(&self, at: glam::DVec2) -> glam::DVec2 {
        (at - self.corner.0) / self.grain.0
    }
}

impl Default for PaintRules {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Kind for PaintRules {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("rules", "Rules", "", self.rules.clone()),
            Setting::new("ragged", "Ragged", "How far borders wander from the exact limits.", self.ragged)
                .slider(0.0..=1.0),
            Setting::new("patch_size", "Patch size", "The width of the largest patches.", self.patch_size)
                .positive()
                .slider(0.1..=1e4),
            Setting::new("grain", "Grain", "", self.grain).positive().shown_if(false),
            Setting::new("corner", "Corner", "", self.corner),
        ]
    }

    fn check(&self) -> Result<(), Invalid> {
        check_rules(&self.rules)
    }

    fn fit_to_layout(&mut self, layout: &Layout) {
        self.grain = Length(layout.spacing_m.clamp(0.01, 1e6));
        self.patch_size = Length((RulePainter::usual_patch(layout) * self.grain.0).clamp(0.01, 1e6));
        self.corner = Place(layout.origin_m);
    }
}
