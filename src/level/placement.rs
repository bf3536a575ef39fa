//! Placers: how an entity stands on the ground.
//!
//! A placer reads the drawn ground of the level that it is asked about. That is the stored ground for
//! the Transform, and the plane for a flattened level.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use serde::{Deserialize, Serialize};

use super::Fault;
use crate::terrain::Terrain;

/// Half the outline of something that has none to speak of.
const LEAST_HALF_M: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Placer {
    Surface,
    Incline,
    Base,
    Line,
    Plane,
}

impl Placer {
    pub(crate) fn tilts(self) -> bool {
        matches!(self, Self::Incline | Self::Line | Self::Plane)
    }
}

/// Where a placer stands in water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InWater {
    #[default]
    Bottom,
    Surface,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub kind: Placer,
    /// From the ground to the entity's origin, along its tilt.
    pub offset: f64,
    #[serde(default)]
    pub water: InWater,
    /// Its rotation in the scene before it is tilted, for a placer that tilts.
    pub rotation: Option<DQuat>,
    /// The least and the most X and Z of its underside, in metres from its origin, before its heading.
    /// It is stored so that a level can be settled without its models.
    #[serde(default)]
    pub outline: [DVec2; 2],
}

/// The part of a rotation that is about the vertical.
pub(crate) fn heading(rotation: DQuat) -> DQuat {
    let twist = dvec2(rotation.y, rotation.w).normalize_or(DVec2::Y);
    DQuat::from_xyzw(0.0, twist.x, 0.0, twist.y)
}

impl Placement {
    pub(crate) fn new(kind: Placer, offset: f64) -> Self {
        Self { kind, offset, water: InWater::Bottom, rotation: None, outline: Default::default() }
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let beyond = [("offset", self.offset.abs()), ("outline", self.reach_m())].into_iter().find(|it| it.1 > 1e8);
        match (beyond, self.rotation) {
            (Some((key, _)), _) => Err(Fault::at(key, "must be within 100,000,000 m")),
            (_, Some(turn)) if (turn.length() - 1.0).abs() > 1e-3 => {
                Err(Fault::at("rotation", "must have a length of 1"))
            }
            _ => Ok(()),
        }
    }

    /// How far from its origin it reads the ground.
    pub(crate) fn reach_m(&self) -> f64 {
        let reads_outline = !matches!(self.kind, Placer::Surface | Placer::Incline);
        if reads_outline { self.outline[0].abs().max(self.outline[1].abs()).length() + 2.0 * LEAST_HALF_M } else { 0.0 }
    }

    /// The ground's height under the origin as this placer has it, and its up. All is in the terrain's frame.
    pub(super) fn footing(&self, terrain: &Terrain, at: DVec2, heading: DQuat) -> Option<(f64, DVec3)> {
        let water = |at: DVec2| (self.water == InWater::Surface).then(|| terrain.water_at(at)).flatten();
        let height = |at: DVec2| {
            let at = terrain.layout.clamp(at);
            // An outline may overhang a gap between areas.
            let beside = || terrain.drawn_height_at(terrain.nearest_ground(at));
            water(at).or_else(|| terrain.drawn_height_at(at)).or_else(beside).unwrap_or_default()
        };
        let [min, max] = self.outline;
        let centre = min.midpoint(max);
        let half = ((max - min) / 2.0).max(DVec2::splat(LEAST_HALF_M));
        let turned = |plan: DVec2| (heading * dvec3(plan.x, 0.0, plan.y)).xz();
        let on_outline = |unit: DVec2| at + turned(centre + unit * half);
        // The least-squares plane through places that are symmetric about the outline's centre.
        let fitted = |units: &[DVec2]| {
            let heights: Vec<_> = units.iter().map(|&unit| height(on_outline(unit))).collect();
            let mean = heights.iter().sum::<f64>() / units.len() as f64;
            let moment: DVec2 = units.iter().zip(&heights).map(|(unit, height)| unit * (height - mean)).sum();
            let gradient = moment / units.iter().map(|unit| unit * unit).sum::<DVec2>().max(DVec2::ONE) / half;
            (mean - gradient.dot(centre), dvec3(-turned(gradient).x, 1.0, -turned(gradient).y).normalize())
        };
        let corners = [dvec2(-1.0, -1.0), dvec2(1.0, -1.0), dvec2(1.0, 1.0), dvec2(-1.0, 1.0)];
        Some(match self.kind {
            Placer::Incline if water(at).is_none() => (height(at), terrain.drawn_normal_at(at)?),
            Placer::Surface | Placer::Incline => (height(at), DVec3::Y),
            Placer::Base => {
                let side = |index: usize| {
                    terrain.lowest_along(on_outline(corners[index]), on_outline(corners[(index + 1) % 4]))
                };
                let floating = corners.map(on_outline).into_iter().chain([at]).filter_map(water).reduce(f64::min);
                let lowest = (0..4).map(side).filter(|&low| low < f64::MAX).reduce(f64::min);
                (lowest.unwrap_or_else(|| height(at)).max(floating.unwrap_or(f64::MIN)), DVec3::Y)
            }
            Placer::Line if half.x > half.y => fitted(&[DVec2::X, -DVec2::X]),
            Placer::Line => fitted(&[DVec2::Y, -DVec2::Y]),
            Placer::Plane => fitted(&[corners, [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y]].concat()),
        })
    }
}
