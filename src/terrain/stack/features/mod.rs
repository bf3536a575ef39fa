//! Roads, rivers and the other things that shape the ground and stay editable.

mod centreline;
mod nearest;
mod shaping;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use centreline::Centreline;
pub(crate) use nearest::{Piece, nearest_on};

use super::stamp::{Form, StampImage};

pub(crate) const MAX_FEATURES: usize = 1000;
const MAX_POINTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FeatureKind {
    Road,
    River,
    Pad,
    Stamp,
    Noise,
}

impl FeatureKind {
    pub(crate) const ALL: [Self; 5] = [Self::Road, Self::River, Self::Pad, Self::Stamp, Self::Noise];

    pub(crate) fn name(self) -> &'static str {
        ["Road", "River", "Pad", "Stamp", "Noise Region"][self as usize]
    }

    /// Whether its points have heights, and a course runs through them.
    pub(crate) fn is_path(self) -> bool {
        matches!(self, Self::Road | Self::River)
    }

    pub(crate) fn fewest_points(self) -> usize {
        [2, 2, 3, 1, 3][self as usize]
    }
}

/// `[x, y, z]`, or `[x, z]` where the height is not given.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected [x, y, z] or [x, z]")]
pub(crate) enum Point {
    Plan([f64; 2]),
    Space([f64; 3]),
}

fn read_points<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<DVec3>, D::Error> {
    let place = |point| match point {
        Point::Plan([x, z]) => dvec3(x, 0.0, z),
        Point::Space(point) => point.into(),
    };
    Ok(Vec::deserialize(source)?.into_iter().map(place).collect())
}

fn wet() -> bool {
    true
}

/// As a level stores it, in terrain-local metres. Each kind reads only some of the fields.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Feature {
    pub id: String,
    pub kind: FeatureKind,
    pub enabled: bool,
    #[serde(deserialize_with = "read_points")]
    pub points: Vec<DVec3>,
    #[serde(default)]
    pub width: f64,
    /// The distance over which it gives way to the ground beneath.
    #[serde(default)]
    pub blend: f64,
    pub class: Option<u8>,
    #[serde(default)]
    pub depth: f64,
    /// Whether a river holds any.
    #[serde(default = "wet")]
    pub water: bool,
    #[serde(default)]
    pub height: f64,
    #[serde(default)]
    pub radius: f64,
    #[serde(default)]
    pub rotation: f64,
    #[serde(default)]
    pub shape: Form,
    pub relief: Option<StampImage>,
    #[serde(default)]
    pub size: f64,
    #[serde(default)]
    pub seed: u64,
    /// Where the noise's pattern starts, so that a crop does not shift it.
    #[serde(default)]
    pub origin: DVec2,
    #[serde(skip)]
    pub centreline: Centreline,
}

impl Feature {
    /// Checks what was read, and lays out the course. A refusal is a field and a cause.
    pub(crate) fn prepare(&mut self) -> Result<(), (&'static str, String)> {
        use FeatureKind::{Noise, River, Stamp};
        if self.id.trim().is_empty() {
            return Err(("id", "must be text, and not empty".into()));
        }
        let (fewest, most) = (self.kind.fewest_points(), if self.kind == Stamp { 1 } else { MAX_POINTS });
        if !(fewest..=most).contains(&self.points.len()) {
            let takes = if most == 1 { "one".into() } else { format!("from {fewest} to {most}") };
            return Err(("points", format!("a {} takes {takes}, not {}", self.kind.name(), self.points.len())));
        }
        let least = |needed: bool| if needed { 0.01 } else { 0.0 };
        let farthest = self.points.iter().flat_map(DVec3::to_array).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let ranges = [
            ("points", farthest.unwrap_or_default(), -1e8, 1e8),
            ("width", self.width, least(self.kind.is_path()), 1e6),
            ("blend", self.blend, 0.0, 1e6),
            ("depth", self.depth, 0.0, 1e6),
            ("height", self.height, -1e6, 1e6),
            ("radius", self.radius, least(self.kind == Stamp), 1e6),
            ("rotation", self.rotation, -360.0, 360.0),
            ("size", self.size, least(self.kind == Noise), 1e6),
            ("origin", self.origin.abs().max_element(), 0.0, 1e8),
        ];
        if let Some((field, value, low, high)) = ranges.into_iter().find(|it| !(it.2..=it.3).contains(&it.1)) {
            return Err((field, format!("must be from {low} to {high}, not {value:?}")));
        }
        if self.kind.is_path() {
            if let Some(index) = self.points.windows(2).position(|pair| pair[0].xz().distance(pair[1].xz()) < 1e-3) {
                return Err(("points", format!("points {} and {} stand at the same X and Z", index + 1, index + 2)));
            }
            let points = if self.kind == River { downhill(&self.points) } else { self.points.clone() };
            self.centreline = Centreline::through(&points, self.reach_m() / 4.0);
        }
        Ok(())
    }

    /// How far from its course, outline or centre it changes the ground.
    pub(crate) fn reach_m(&self) -> f64 {
        match self.kind {
            FeatureKind::Road | FeatureKind::River => self.width / 2.0 + self.blend,
            FeatureKind::Pad => self.blend,
            FeatureKind::Stamp => self.radius,
            FeatureKind::Noise => 0.0,
        }
    }
}

/// From the higher end on, no point is left above one that came before it.
fn downhill(points: &[DVec3]) -> Vec<DVec3> {
    let (mut points, mut lowest) = (points.to_vec(), f64::INFINITY);
    let lower = |point: &mut DVec3| {
        lowest = lowest.min(point.y);
        point.y = lowest;
    };
    match points[0].y >= points[points.len() - 1].y {
        true => points.iter_mut().for_each(lower),
        false => points.iter_mut().rev().for_each(lower),
    }
    points
}
