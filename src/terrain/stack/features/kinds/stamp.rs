//! A stamp: a built-in shape or a heightmap, added to the ground within a circle.

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::{Canvas, Shaped};
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Degrees, Height, Length, Setting};
use crate::terrain::stack::stamp::{self, Form, StampImage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Stamp {
    shape: Form,
    radius: Length,
    height: Height,
    rotation: Degrees,
    class: Option<u8>,
    relief: Option<StampImage>,
}

impl Stamp {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Stamp",
        tool: "Stamp Feature",
        hint: "Click to place a stamp that can be moved and changed later.",
        outline: Outline::Circle,
        seeks_low_ground: false,
    };

    pub(super) const USUAL: Self = Self {
        shape: Form::Hill,
        radius: Length(48.0),
        height: Height(24.0),
        rotation: Degrees(0.0),
        class: None,
        relief: None,
    };
}

impl Kind for Stamp {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("radius", "Radius", "From its centre to its rim.", self.radius).positive().slider(0.1..=1e5),
            Setting::new("height", "Height", "At its peak. Below zero it digs.", self.height),
            Setting::new("rotation", "Rotation", "Clockwise from above.", self.rotation).slider(-180.0..=180.0),
            Setting::new("shape", "Shape", "", self.shape),
            Setting::new("relief", "Heightmap", "", self.relief.clone()),
            Setting::class(self.class),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.radius.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        let stamp = stamp::Stamp { form: self.shape, relief: self.relief.clone(), rotation_deg: self.rotation.0 };
        let share_at = stamp.shares();
        canvas.change(canvas.around_points(), |sample, ground| {
            let share = share_at((layout.position(sample) - points[0].xz()) / self.radius.0);
            Some(Shaped { height: ground + self.height.0 * share, is_painted: share.abs() > 0.05 })
        });
    }

    fn class(&self) -> Option<u8> {
        self.class
    }
}
