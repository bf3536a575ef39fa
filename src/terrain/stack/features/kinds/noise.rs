//! A noise region: bumps that are added to the ground within a polygon.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::terrain::noise::{self, ease};
use crate::terrain::stack::features::canvas::{Canvas, Shaped};
use crate::terrain::stack::features::geometry::distance_outside;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Height, Length, Place, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Noise {
    height: Height,
    size: Length,
    seed: u64,
    blend: Length,
    class: Option<u8>,
    origin: Place,
}

impl Noise {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Noise Region",
        tool: "Noise Region",
        hint: "Click its corners, for rough ground that can be changed later.",
        outline: Outline::Polygon,
        seeks_low_ground: false,
    };

    pub(super) const USUAL: Self = Self {
        height: Height(3.0),
        size: Length(16.0),
        seed: 0,
        blend: Length(12.0),
        class: None,
        origin: Place(DVec2::ZERO),
    };
}

impl Kind for Noise {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("height", "Height", "Of the largest bumps.", self.height),
            Setting::new("size", "Bump size", "The width of the largest bumps.", self.size)
                .positive()
                .slider(0.1..=1e4),
            Setting::blend(self.blend),
            Setting::new("seed", "Seed", "", self.seed),
            Setting::new(
                "origin",
                "Origin",
                "Where the pattern starts, so that a crop does not shift it.",
                self.origin,
            ),
            Setting::class(self.class),
        ]
    }

    /// It fades out inside its polygon.
    fn reach_m(&self) -> f64 {
        0.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        let noise = noise::Noise::new(self.seed, self.size.0, 5);
        canvas.change(canvas.around_points(), |sample, ground| {
            let at = layout.position(sample);
            let inside = -distance_outside(points, at);
            (inside > 0.0).then(|| {
                let height = ground + self.height.0 * ease(inside / self.blend.0) * noise.at(at - self.origin.0);
                Shaped { height, is_painted: true }
            })
        });
    }

    fn class(&self) -> Option<u8> {
        self.class
    }
}
