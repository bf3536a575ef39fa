//! A noise region: bumps that are added to the ground within a polygon.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::terrain::noise::{self, ease};
use crate::terrain::stack::features::canvas::{Canvas, Shaped, Shoulder};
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
    shoulder: Length,
    origin: Place,
}

impl Noise {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "Noise Region",
        tool: "Noise Region",
        hint: "Click its corners, for rough ground that can be changed later.",
        outline: Outline::Polygon,
    };

    pub(super) const USUAL: Self = Self {
        height: Height(3.0),
        size: Length(16.0),
        seed: 0,
        blend: Length(12.0),
        class: None,
        shoulder: Length(4.0),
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
            Setting::shoulder(self.shoulder),
        ]
    }

    /// Its bumps fade out inside its polygon. Only its paint reaches further.
    fn reach_m(&self) -> f64 {
        if self.class.is_some() { self.shoulder.0 } else { 0.0 }
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, points, .. } = canvas;
        let noise = noise::Noise::new(self.seed, self.size.0, 5);
        let shoulder = Shoulder { inside: self.shoulder.0, outside: self.shoulder.0 };
        canvas.change(canvas.around_points(), |sample, ground| {
            let at = layout.position(sample);
            let inside = -distance_outside(points, at);
            if inside <= 0.0 {
                return Some(Shaped { height: ground, paint: shoulder.paint_at((-inside).max(1e-6)) });
            }
            let height = ground + self.height.0 * ease(inside / self.blend.0) * noise.at(at - self.origin.0);
            Some(Shaped { height, paint: shoulder.paint_at(-inside) })
        });
    }

    fn class(&self) -> Option<u8> {
        self.class
    }
}
