//! Rigid groups.
//!
//! The engine moves a child with its parent only through a Joint. So the members of a group keep their Transforms in the
//! scene frame, and are moved here whenever the group is. The group itself is an entity with a mesh that is not visible,
//! since the engine refuses a parent that has only a Transform.

use std::sync::Arc;

use glam::DVec3;
use serde_json::json;
use uuid::Uuid;

use super::components::Transform;
use super::schema::new_component;
use super::{Entity, Fault, Level};
use crate::space::Pose;

impl Entity {
    pub(crate) fn new_group(name: &str, parent: Option<Uuid>) -> Result<Self, Fault> {
        let components =
            vec![new_component("Transform", json!({})), new_component("MeshRenderer", json!({"visible": false}))];
        Self::new(name, parent, components)?.with_extra("group", json!(true))
    }

    /// This member, once its group has gone from one Transform to another.
    pub(super) fn carried_along(&self, from: Transform, to: Transform) -> Result<Self, Fault> {
        let stretch = Some(to.scale / from.scale).filter(|it| it.is_finite()).unwrap_or(DVec3::ONE);
        let local = from.pose.relative(self.transform.pose);
        let moved = self.carried_to(to.pose.carry(Pose { position: local.position * stretch, ..local }))?;
        if stretch == DVec3::ONE || self.solid.is_none() && self.decal().is_none() {
            return Ok(moved);
        }
        // A Transform cannot shear, so each of its own axes takes the stretch along that.
        let factors = DVec3::from(DVec3::AXES.map(|axis| (local.rotation * axis * stretch).length()));
        let scale = (self.transform.scale * factors).map(|it| (it * 1e9).round() / 1e9);
        moved.with_fields("Transform", &json!({"scale": scale}).into())
    }
}

impl Level {
    /// The groups that an entity is in, from the innermost out.
    pub(crate) fn groups_around<'a>(&'a self, entity: &Entity) -> impl Iterator<Item = &'a Arc<Entity>> + use<'a> {
        let parent = entity.parent.and_then(|id| self.entity(id));
        parent.into_iter().flat_map(|parent| self.lineage(parent)).filter(|above| above.is_group())
    }

    /// As [`Self::put`], and the members of a group go along.
    pub(crate) fn put_whole(&mut self, entity: Entity) -> Result<(), Fault> {
        if !entity.is_group() {
            return self.put(entity);
        }
        let from = self.entity(entity.id).map_or(entity.transform, |old| old.transform);
        self.put(entity.clone())?;
        match entity.block() {
            Some(block) => self.build_block(&entity, block),
            None => self.carry_members(entity.id, from, entity.transform),
        }
    }

    /// Moves what is under a group as if the group had gone from one Transform to another.
    pub(crate) fn carry_members(&mut self, group: Uuid, from: Transform, to: Transform) -> Result<(), Fault> {
        let mut parents = Vec::from_iter((from != to).then_some(group));
        while let Some(parent) = parents.pop() {
            for member in Vec::from_iter(self.children_of(Some(parent)).cloned()) {
                if !member.is_group() {
                    parents.push(member.id);
                }
                // A joint follows its parent by itself.
                if member.joint.is_none() && !self.terrains.contains_key(&member.id) {
                    self.put_whole(member.carried_along(from, to)?)?;
                }
            }
        }
        Ok(())
    }
}
