//! A copy of a round piece of ground, with its paint and plants, which is pressed in as a stamp is.

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::terrain::generate::invalid::Invalid;
use crate::terrain::stack::copied::CopiedGround;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Degrees, Height, Length, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Copy {
    radius: Length,
    /// How far the ground is, at the most, from the mean height of its rim.
    pub height: Height,
    pub rotation: Degrees,
    pub ground: Option<CopiedGround>,
}

impl Copy {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Copy",
        tool: "Copy Ground",
        hint: "Drag over ground to copy it with its paint and plants. Then click to paste it.",
        outline: Outline::Circle,
    };

    pub(super) const USUAL: Self =
        Self { radius: Length(32.0), height: Height(0.0), rotation: Degrees(0.0), ground: None };

    /// Turns and scales a place in the unit circle of the copied ground into an offset from the copy's centre.
    pub(crate) fn placing(&self) -> DVec2 {
        let (sine, cosine) = libm::sincos(self.rotation.0.to_radians());
        dvec2(cosine, sine) * self.radius.0
    }

    /// The reverse of [`Self::placing`].
    pub(crate) fn reading(&self) -> DVec2 {
        self.placing() * dvec2(1.0, -1.0) / (self.radius.0 * self.radius.0)
    }
}

impl Default for Copy {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Kind for Copy {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("rotation", "Rotation", "Clockwise from above.", self.rotation).slider(-180.0..=180.0),
            Setting::new("radius", "Radius", "From its centre to its rim.", self.radius).positive().slider(0.1..=1e5),
            Setting::new("height", "Height", "Of its relief, over or under its rim.", self.height),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.radius.0
    }

    fn check(&self) -> Result<(), Invalid> {
        self.ground.as_ref().map(drop).ok_or_else(|| Invalid::at("from", "is missing: give the [x, z] to copy"))
    }
}
