//! A lake: water that fills the basin around a point. It shapes no ground.

use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Height, Setting};

/// How far over the ground at its point a new lake's level is.
const USUAL_DEPTH_M: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lake {
    pub level: Height,
}

impl Lake {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Lake",
        tool: "Lake",
        hint: "Click in a hollow. Water fills it, and no more than it.",
        outline: Outline::Circle,
    };
    pub(super) const USUAL: Self = Self { level: Height(0.0) };
}

impl Kind for Lake {
    fn settings(&self) -> Vec<Setting> {
        vec![Setting::new("level", "Level", "The height of its water. It rises no higher than its rim.", self.level)]
    }

    fn fit_to_ground(&mut self, mean_height: &dyn Fn() -> f64) {
        self.level = Height(((mean_height() + USUAL_DEPTH_M) * 100.0).round() / 100.0);
    }

    fn elevation(&self) -> Option<(&'static str, f64)> {
        Some(("level", self.level.0))
    }
}
