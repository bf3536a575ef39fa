//! A road: a bed that is level across, along a centreline.

use crate::terrain::stack::features::centreline::Laying;
use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::{Canvas, Shoulder};
use crate::terrain::stack::features::corridor::Corridor;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Length, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Road {
    width: Length,
    blend: Length,
    class: Option<u8>,
    shoulder: Length,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    closed: bool,
}

impl Road {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Road",
        tool: "Road",
        hint: "Click along its way. It joins the roads that it meets, and bridges water.",
        outline: Outline::Path,
    };

    pub(super) const USUAL: Self =
        Self { width: Length(6.0), blend: Length(8.0), class: Some(5), shoulder: Length(1.0), closed: false };
}

impl Kind for Road {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("width", "Width", "Of the level bed.", self.width).positive().slider(0.1..=1e4),
            Setting::blend(self.blend),
            Setting::class(self.class),
            Setting::shoulder(self.shoulder),
            Setting::closed(self.closed),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.width.0 / 2.0 + self.blend.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        self.corridor().shape(canvas);
    }

    fn laying(&self) -> Laying {
        Laying { step_m: self.reach_m() / 4.0, is_closed: self.closed, sharpest_turn: f64::INFINITY }
    }

    fn drawn_shoulder(&self) -> Shoulder {
        self.corridor().shoulder()
    }

    fn class(&self) -> Option<u8> {
        self.class
    }

    fn width_m(&self) -> f64 {
        self.width.0
    }
}

impl Road {
    fn corridor(&self) -> Corridor {
        Corridor { is_road: true, width_m: self.width.0, blend_m: self.blend.0, shoulder_m: self.shoulder.0 }
    }
}
