//! A pad: a polygon of level ground.

use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::{Canvas, Shaped};
use crate::terrain::stack::features::geometry::distance_outside;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Height, Length, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pad {
    height: Height,
    blend: Length,
    class: Option<u8>,
}

impl Pad {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Pad",
        tool: "Pad",
        hint: "Click its corners, for level ground to build on.",
        outline: Outline::Polygon,
        seeks_low_ground: false,
    };

    pub(super) const USUAL: Self = Self { height: Height(0.0), blend: Length(8.0), class: None };
}

impl Kind for Pad {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("height", "Height", "Of the level ground.", self.height),
            Setting::blend(self.blend),
            Setting::class(self.class),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.blend.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        canvas.change(canvas.around_points(), |sample, ground| {
            let outside = distance_outside(points, layout.position(sample));
            if outside <= 1e-9 {
                return Some(Shaped { height: self.height.0, is_painted: true });
            }
            (outside < self.blend.0).then(|| Shaped::shoulder(self.height.0, ground, outside / self.blend.0))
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
