//! A river: a hollow bed that only runs downhill, and may hold water.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::canvas::Canvas;
use crate::terrain::stack::features::corridor::Corridor;
use crate::terrain::stack::features::kind::{Kind, KindInfo, Outline};
use crate::terrain::stack::features::settings::{Depth, Length, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct River {
    width: Length,
    blend: Length,
    depth: Depth,
    class: Option<u8>,
    shoulder: Length,
    pub water: bool,
}

impl Default for River {
    fn default() -> Self {
        Self {
            width: Length(0.0),
            blend: Length(0.0),
            depth: Depth(0.0),
            class: None,
            shoulder: Length(0.0),
            water: true,
        }
    }
}

impl River {
    pub(super) const INFO: KindInfo = KindInfo {
        name: "River",
        tool: "River",
        hint: "Click along its way. Its bed only runs downhill.",
        outline: Outline::Path,
    };

    pub(super) const USUAL: Self = Self {
        width: Length(8.0),
        blend: Length(8.0),
        depth: Depth(1.5),
        class: Some(3),
        shoulder: Length(3.0),
        water: true,
    };
}

impl Kind for River {
    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("width", "Width", "From bank to bank.", self.width).positive().slider(0.1..=1e4),
            Setting::new("depth", "Depth", "Of the bed's middle, below its points.", self.depth).slider(0.0..=1e3),
            Setting::blend(self.blend),
            Setting::class(self.class),
            Setting::shoulder(self.shoulder),
            Setting::new("water", "Holds water", "Off leaves a dry bed.", self.water),
        ]
    }

    fn reach_m(&self) -> f64 {
        self.width.0 / 2.0 + self.blend.0
    }

    fn shape(&self, canvas: &mut Canvas<'_>) {
        Corridor { is_road: false, width_m: self.width.0, blend_m: self.blend.0, shoulder_m: self.shoulder.0 }
            .shape(canvas);
    }

    fn class(&self) -> Option<u8> {
        self.class
    }

    fn width_m(&self) -> f64 {
        self.width.0
    }

    fn depth_m(&self) -> f64 {
        self.depth.0
    }

    /// From the higher end on, no point is left above one that came before it.
    fn centreline_points(&self, points: &[DVec3]) -> Vec<DVec3> {
        let mut points = points.to_vec();
        let last = points.len() - 1;
        let runs_forward = points[0].y >= points[last].y;
        let mut lowest = f64::INFINITY;
        for step in 0..=last {
            let point = &mut points[if runs_forward { step } else { last - step }];
            lowest = lowest.min(point.y);
            point.y = lowest;
        }
        points
    }
}
