//! A pad: a polygon of level ground.

use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::{Canvas, Shaped, Shoulder};
use crate::terrain::stack::features::geometry::distance_outside;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Height, Length, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pad {
    height: Height,
    blend: Length,
    class: Option<u8>,
    shoulder: Length,
}

impl Pad {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Pad",
        tool: "Pad",
        hint: "Click its corners, for level ground to build on.",
        outline: Outline::Polygon,
    };

    pub(super) const USUAL: Self = Self { height: Height(0.0), blend: Length(8.0), class: None, shoulder: Length(2.0) };
}

impl Kind for Pad {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("height", "Height", "Of the level ground.", self.height),
            Setting::blend(self.blend),
            Setting::class(self.class),
            Setting::shoulder(self.shoulder),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.blend.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        let shoulder = Shoulder { inside: self.shoulder.0, outside: self.shoulder.0.min(self.blend.0) };
        canvas.change(canvas.around_points(), |sample, ground| {
            let outside = distance_outside(points, layout.position(sample));
            let paint = shoulder.paint_at(outside);
            if outside <= 1e-9 {
                return Some(Shaped { height: self.height.0, paint });
            }
            (outside < self.blend.0).then(|| Shaped::blended(self.height.0, ground, outside / self.blend.0, paint))
        });
    }

    fn class(&self) -> Option<u8> {
        self.class
    }

    fn fit_to_ground(&mut self, mean_height: &dyn Fn() -> f64) {
        self.height = Height((mean_height() * 100.0).round() / 100.0);
    }

    fn elevation(&self) -> Option<(&'static str, f64)> {
        Some(("height", self.height.0))
    }
}
