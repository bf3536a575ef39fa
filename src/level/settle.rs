//! Stands placers on their ground in a level that did not come from an edit: one that was opened, merged or recovered.

use glam::{DVec3, Vec3Swizzles};
use serde_json::json;
use uuid::Uuid;

use super::{Entity, Fault, Level};
use crate::space::Pose;

impl Entity {
    /// Whether its Transform is this pose, but for rounding.
    pub(crate) fn is_at(&self, pose: Pose) -> bool {
        let own = self.transform.pose;
        let is_turned_so = |rotation| own.rotation.abs_diff_eq(rotation, 1e-9);
        own.position.distance(pose.position) < 1e-9 && (is_turned_so(pose.rotation) || is_turned_so(-pose.rotation))
    }
}

impl Level {
    /// Where an entity's placer stands it, if all of the ground that it stands on can be read.
    fn standing_if_readable(&self, entity: &Entity) -> Option<Pose> {
        let pose = self.standing(entity)?;
        let (frame, terrain) = self.terrain_under(pose.position)?;
        let at = frame.to_local(pose.position).xz();
        let reach_m = entity.placement()?.reach_m();
        terrain.check_readable(terrain.layout.samples_between(at - reach_m, at + reach_m)).ok().map(|()| pose)
    }

    /// Returns the names of those that moved by more than a millimetre or turned.
    pub(crate) fn settle(&mut self, ids: impl IntoIterator<Item = Uuid>) -> Result<Vec<String>, Fault> {
        let mut moved = Vec::new();
        for id in ids {
            let Some(entity) = self.entity(id).cloned() else { continue };
            let Some(pose) = self.standing_if_readable(&entity).filter(|&pose| !entity.is_at(pose)) else { continue };
            let old = entity.transform.pose;
            if old.position.distance(pose.position) > 1e-3 || old.rotation.angle_between(pose.rotation) > 1e-3 {
                moved.push(entity.name.clone());
            }
            self.put_whole(entity.carried_to(pose)?)?;
        }
        self.take_unsettled();
        Ok(moved)
    }

    pub(crate) fn settle_all(&mut self) -> Result<Vec<String>, Fault> {
        self.settle(self.followers())
    }

    /// Takes what another program has done to an entity's Transform into its placer, which would otherwise undo it.
    /// A new height is kept. At the same height it follows the ground, as it does when it is moved here.
    pub(crate) fn take_move(&mut self, original: &Entity) -> Result<(), Fault> {
        let Some(entity) = self.entity(original.id).cloned() else { return Ok(()) };
        let Some(mut placement) = entity.placement().copied() else { return Ok(()) };
        let new = entity.transform;
        let old = original.transform;
        if new == old {
            return Ok(());
        }
        if placement.rotation.is_some() && new.pose.rotation.angle_between(old.pose.rotation) > 1e-5 {
            let is_upright = (new.pose.rotation * DVec3::Y).y > 1.0 - 1e-9;
            let turned = new.pose.rotation * old.pose.rotation.inverse() * entity.upright();
            placement.rotation = Some(if is_upright { new.pose.rotation } else { turned }.normalize());
        }
        let stretch = (new.scale / old.scale).xz().abs();
        if stretch.is_finite() {
            placement.outline = placement.outline.map(|corner| corner * stretch);
        }
        let fitted = entity.with_extra("placement", json!(placement))?;
        if let Some(stood) =
            self.standing_if_readable(&fitted).filter(|_| (new.pose.position.y - old.pose.position.y).abs() > 1e-6)
        {
            let up = stood.rotation * fitted.upright().inverse() * DVec3::Y;
            placement.offset += (new.pose.position.y - stood.position.y) * up.y.max(0.1);
            placement.offset = (placement.offset * 1e9).round() / 1e9;
        }
        self.put(entity.with_extra("placement", json!(placement))?)?;
        self.take_unsettled();
        Ok(())
    }
}
