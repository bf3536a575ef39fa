//! Placers: how an entity stands on the ground.
//!
//! A placer reads the drawn ground of the level that it is asked about. That is the stored ground for
//! the Transform, and the plane for a flattened level.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use serde::{Deserialize, Serialize};

use super::{Entity, Fault, Level};
use crate::space::Pose;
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
    fn footing(&self, terrain: &Terrain, at: DVec2, heading: DQuat) -> Option<(f64, DVec3)> {
        let water = |at: DVec2| (self.water == InWater::Surface).then(|| terrain.water_at(at)).flatten();
        let height = |at: DVec2| {
            let at = terrain.layout.clamp(at);
            // An outline may overhang a gap between areas.
            let beside = || terrain.drawn_height_at(terrain.nearest_ground(at));
            water(at).or_else(|| terrain.drawn_height_at(at)).or_else(beside).unwrap_or_default()
        };
        let [min, max] = self.outline;
        let (centre, half) = (min.midpoint(max), ((max - min) / 2.0).max(DVec2::splat(LEAST_HALF_M)));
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

impl Entity {
    /// Its rotation without the ground's tilt.
    pub(crate) fn upright(&self) -> DQuat {
        self.placement().and_then(|placement| placement.rotation).map_or(self.transform.pose.rotation, DQuat::normalize)
    }
}

impl Level {
    /// The terrain that a point is over or under. Of several, the one whose stored ground is nearest.
    pub(crate) fn terrain_under(&self, point: DVec3) -> Option<(Pose, &Terrain)> {
        let gap = |(id, terrain)| {
            let (frame, terrain): (Pose, &Terrain) = (self.pose(self.entity(id)?), terrain);
            let local = frame.to_local(point);
            Some((
                (local.y
                    - terrain
                        .height_at(local.xz())
                        .or_else(|| terrain.stand_in_at(local.xz())?.height_at(local.xz()))?)
                .abs(),
                (frame, terrain),
            ))
        };
        let under = self.terrains.iter().map(|(id, terrain)| (*id, terrain)).filter_map(gap);
        under.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
    }

    /// The drawn ground that a point is over or under.
    pub(crate) fn ground_under(&self, point: DVec3) -> Option<DVec3> {
        let (frame, terrain) = self.terrain_under(point)?;
        let local = frame.to_local(point);
        Some(frame.to_outer(local.with_y(terrain.drawn_height_at(local.xz())?)))
    }

    /// Where its placer stands an entity. `None` off the terrains, or where a joint carries it.
    pub(crate) fn standing(&self, entity: &Entity) -> Option<Pose> {
        let placement = entity.placement().filter(|_| self.carrier(entity).is_none())?;
        let (frame, terrain) = self.terrain_under(entity.transform.pose.position)?;
        let Pose { position, rotation } = frame.relative(Pose { rotation: entity.upright(), ..entity.transform.pose });
        let (height, up) = placement.footing(terrain, position.xz(), heading(rotation))?;
        // It only ever moves up and down, so that settling it twice changes nothing.
        let position = position.with_y(height + placement.offset / up.y.max(0.1));
        Some(frame.carry(Pose { position, rotation: DQuat::from_rotation_arc(DVec3::Y, up) * rotation }))
    }

    /// The level as Flat View draws it. It is for reading only.
    pub(crate) fn flattened(&self) -> Self {
        Self {
            terrains: self.terrains.iter().map(|(id, terrain)| (*id, terrain.flattened())).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn is_flattened(&self) -> bool {
        self.terrains.values().next().is_some_and(|terrain| terrain.is_flattened)
    }

    /// Where an entity is drawn, given where it is stored.
    pub(crate) fn drawn_pose(&self, entity: &Entity, stored: Pose) -> Pose {
        let root = self.is_flattened().then(|| self.carriers(entity).last()).flatten();
        let moved = root.and_then(|root| Some(self.standing(root)?.carry(root.transform.pose.relative(stored))));
        moved.unwrap_or(stored)
    }
}
