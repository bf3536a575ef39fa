//! A stamp: a built-in shape or a heightmap, added to the ground within a circle.

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::{Canvas, Shaped, Shoulder};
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
    shoulder: Length,
    relief: Option<StampImage>,
}

impl Stamp {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Stamp",
        tool: "Stamp Feature",
        hint: "Click to place a stamp that can be moved and changed later.",
        outline: Outline::Circle,
    };

    pub(super) const USUAL: Self = Self {
        shape: Form::Hill,
        radius: Length(48.0),
        height: Height(24.0),
        rotation: Degrees(0.0),
        class: None,
        shoulder: Length(4.0),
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
            Setting::shoulder(self.shoulder),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.radius.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        let stamp = stamp::Stamp { form: self.shape, relief: self.relief.clone(), rotation_deg: self.rotation.0 };
        let share_at = stamp.shares();
        // Its paint ends where it has this share of its height. Shares stand for distances, as if it were a cone.
        const EDGE: f64 = 0.05;
        let shoulder = Shoulder { inside: self.shoulder.0, outside: self.shoulder.0.min(EDGE * self.radius.0) };
        canvas.change(canvas.around_points(), |sample, ground| {
            let share = share_at((layout.position(sample) - points[0].xz()) / self.radius.0);
            Some(Shaped {
                height: ground + self.height.0 * share,
                paint: shoulder.paint_at((EDGE - share.abs()) * self.radius.0),
            })
        });
    }

    fn class(&self) -> Option<u8> {
        self.class
    }
}
