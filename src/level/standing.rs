//! Where a placer stands an entity in a level, and where Flat View draws it.

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::placement::heading;
use super::{Entity, Level};
use crate::space::Pose;
use crate::terrain::Terrain;

impl Entity {
    /// The entity's rotation without the tilt that the ground gives it.
    pub(crate) fn upright(&self) -> DQuat {
        self.placement().and_then(|placement| placement.rotation).map_or(self.transform.pose.rotation, DQuat::normalize)
    }
}

impl Level {
    /// The terrain that a point is over or under. Of several, it is the one whose stored ground is nearest.
    pub(crate) fn terrain_under(&self, point: DVec3) -> Option<(Pose, &Terrain)> {
        let under = self.terrains.iter().filter_map(|(&id, terrain)| {
            let frame = self.pose(self.entity(id)?);
            let local = frame.to_local(point);
            let coarse_height = || terrain.stand_in_at(local.xz())?.height_at(local.xz());
            let gap = (local.y - terrain.height_at(local.xz()).or_else(coarse_height)?).abs();
            Some((gap, (frame, terrain)))
        });
        under.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
    }

    /// The drawn ground that a point is over or under.
    pub(crate) fn ground_under(&self, point: DVec3) -> Option<DVec3> {
        let (frame, terrain) = self.terrain_under(point)?;
        let local = frame.to_local(point);
        Some(frame.to_outer(local.with_y(terrain.drawn_height_at(local.xz())?)))
    }

    /// The pose that an entity's placer gives it. It is `None` off the terrains, and for an entity that a joint
    /// or a group carries.
    pub(crate) fn standing(&self, entity: &Entity) -> Option<Pose> {
        let placement = entity
            .placement()
            .filter(|_| self.carrier(entity).is_none() && self.groups_around(entity).next().is_none())?;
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
        let root = || self.groups_around(entity).last().map(AsRef::as_ref).or(self.carriers(entity).last());
        let root = self.is_flattened().then(root).flatten();
        let moved = root.and_then(|root| Some(self.standing(root)?.carry(root.transform.pose.relative(stored))));
        moved.unwrap_or(stored)
    }
}
