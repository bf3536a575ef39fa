//! Moving, grouping, copying and removing entities.
//!
//! Only a Joint makes a Transform relative to the parent. Any other is in the scene frame.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::json;
use uuid::Uuid;

use super::{Entity, Fault, INDEX_PATH_BYTES, Json, Level, Role};
use crate::space::Pose;
use crate::terrain::Terrain;

/// An entity with its ground, outside any level.
pub(crate) type Loose = (Entity, Option<Terrain>);

impl Entity {
    /// This entity with `pose` in its Transform. A part that does not really change keeps its spelling.
    pub(crate) fn posed(&self, pose: Pose) -> Result<Self, Fault> {
        self.with_pose_in("Transform", ["translation", "rotation"], self.transform.pose, pose)
    }

    pub(crate) fn with_pose_in(&self, component: &str, keys: [&str; 2], old: Pose, new: Pose) -> Result<Self, Fault> {
        // Rounding errors of turning to and fro would otherwise fill the file with digits.
        let tidy = |number: f64| if number.abs() < 1e3 { (number * 1e12).round() / 1e12 } else { number };
        let mut changes = json!({});
        if old.position.distance(new.position) > 1e-11 {
            changes[keys[0]] = json!(new.position.to_array().map(tidy));
        }
        if !old.rotation.abs_diff_eq(new.rotation, 1e-11) && !old.rotation.abs_diff_eq(-new.rotation, 1e-11) {
            changes[keys[1]] = json!(new.rotation.normalize().to_array().map(tidy));
        }
        self.with_fields(component, &changes.into())
    }

    /// Moved to a local pose as a whole: a joint's rest pose goes along, so its own pose is kept.
    pub(crate) fn carried_to(&self, pose: Pose) -> Result<Self, Fault> {
        let moved = self.posed(pose)?;
        match &self.joint {
            Some(joint) => moved.resting_at(pose.carry(self.transform.pose.relative(joint.rest))),
            None => Ok(moved),
        }
    }
}

impl Level {
    /// Changes fields of a component. A joint then clamps the pose, which follows a new rest pose.
    pub(crate) fn set_fields(&mut self, entity: &Entity, component: &str, changes: &Json) -> Result<(), Fault> {
        let mut edited = entity.with_fields(component, changes)?;
        if edited.role == Role::Terrain && changes.get("scale").is_some() && edited.transform.scale != glam::DVec3::ONE
        {
            return Err(Fault::at("scale", "a terrain's scale is 1; change its size and spacing instead"));
        }
        if let (Some(terrain), "Terrain") = (self.terrains.get(&entity.id), component)
            && !super::rules::terrain_shape(edited.component(component).unwrap_or(&Json::Null))?
                .0
                .same_grid(&terrain.layout)
        {
            if entity.extension().has_grown() {
                return Err(Fault::new("a terrain that has grown is resized with Crop, Resample or Resize"));
            }
            terrain.check_readable(terrain.layout.cells)?;
            edited = edited.without_grid_keys()?;
        }
        if component == "Transform"
            && changes.get("rotation").is_some()
            && entity.placement().is_some_and(|it| it.rotation.is_some())
        {
            // What is typed is the rotation before the ground tilts it.
            edited = edited.with_extra("placement", json!({"rotation": edited.transform.pose.rotation}))?;
        }
        if let (Some(old), Some(new), "Transform" | "Joint") = (&entity.joint, &edited.joint, component) {
            edited = edited.posed(new.clamp(new.rest.carry(old.rest.relative(edited.transform.pose))))?;
        }
        self.put_whole(edited)
    }

    /// Stands an entity at a pose in the scene frame, whatever its joint allows.
    pub(crate) fn place(&mut self, entity: &Entity, pose: Pose) -> Result<(), Fault> {
        self.put_whole(entity.carried_to(self.frame_of(entity).relative(pose))?)
    }

    /// The entities of `ids` that no other of them carries through joints or as its group. Moving these moves each of `ids` once.
    pub(crate) fn movers(&self, ids: &BTreeSet<Uuid>) -> Vec<Arc<Entity>> {
        let carried = |entity: &Entity| {
            self.carriers(entity).skip(1).any(|link| ids.contains(&link.id))
                || ids.len() > 1 && self.groups_around(entity).any(|group| ids.contains(&group.id))
        };
        ids.iter()
            .filter_map(|&id| self.entity(id))
            .filter(|entity| entity.role != Role::World && !carried(entity))
            .cloned()
            .collect()
    }

    /// Gives an entity another parent, or none. It stays where it is in the scene.
    pub(crate) fn regroup(&mut self, entity: &Entity, parent: Option<&Arc<Entity>>) -> Result<(), Fault> {
        let refusal = match parent {
            _ if entity.role == Role::World => Some("the world settings stay at the top".to_owned()),
            Some(parent) if parent.role == Role::World => Some("the world settings cannot be a group".to_owned()),
            Some(parent) if !parent.can_be_parent() => {
                Some(format!("the engine refuses {:?} as a parent: it has only a Transform", parent.name))
            }
            Some(parent) if parent.is_group() && entity.role == Role::Terrain => {
                Some("a terrain cannot be in a group".to_owned())
            }
            Some(parent) if parent.is_group() && parent.block().is_some() => {
                Some("a block cannot hold other things".to_owned())
            }
            Some(parent) if self.is_within(parent, entity.id) => Some("it cannot be put under itself".to_owned()),
            _ => None,
        };
        match refusal {
            Some(cause) => Err(Fault::at(&entity.name, cause)),
            None => {
                self.place(&entity.with(json!({"parent_uuid": parent.map(|parent| parent.id)}))?, self.pose(entity))
            }
        }
    }

    /// Removes these entities and everything under them.
    pub(crate) fn remove(&mut self, ids: impl IntoIterator<Item = Uuid>) -> Result<(), Fault> {
        for entity in self.with_descendants(ids) {
            if entity.role == Role::World {
                return Err(Fault::at(&entity.name, "a level cannot do without its world settings"));
            }
            if self.startup_camera() == Some(entity.id) {
                self.set_startup_camera(None)?;
            }
            self.take_out(entity.id);
        }
        Ok(())
    }

    /// Removes one entity, with no regard for its children or for settings that name it.
    pub(super) fn take_out(&mut self, id: Uuid) {
        if let Some(entity) = self.entities.remove(id) {
            self.terrains.remove(&id);
            self.followers.replace(Some(&entity), None);
            self.churn_bytes += INDEX_PATH_BYTES + entity.bytes_not_in(None);
        }
    }

    pub(crate) fn startup_camera(&self) -> Option<Uuid> {
        super::read_uuid(&self.header["world_settings"]["startup_camera"], "").ok()
    }

    pub(crate) fn set_startup_camera(&mut self, camera: Option<&Entity>) -> Result<(), Fault> {
        match (camera, Arc::make_mut(&mut self.header).get_mut("world_settings")) {
            (Some(camera), _) if camera.component("Camera").is_none() => {
                return Err(Fault::at(&camera.name, "has no Camera"));
            }
            (Some(camera), Some(settings)) => settings.set("startup_camera", json!(camera.id)),
            (None, Some(settings)) => settings.remove("startup_camera"),
            (_, None) => {}
        }
        Ok(())
    }

    /// Copies of these entities and everything under them. With `detach` they need nothing else of
    /// this level; without, the topmost keep their parents.
    pub(crate) fn copies(&self, ids: impl IntoIterator<Item = Uuid>, detach: bool) -> Result<Vec<Loose>, Fault> {
        let entities: Vec<_> =
            self.with_descendants(ids).into_iter().filter(|entity| entity.role != Role::World).collect();
        let inside: BTreeSet<_> = entities.iter().map(|entity| entity.id).collect();
        let copy = |entity: &Arc<Entity>| {
            let copy = match entity.parent.filter(|parent| detach && !inside.contains(parent)) {
                Some(_) => entity.with(json!({"parent_uuid": null}))?.carried_to(self.pose(entity))?,
                None => Entity::clone(entity),
            };
            Ok((copy, self.terrains.get(&entity.id).cloned()))
        };
        entities.iter().map(copy).collect()
    }

    /// Adds entities under new UUIDs and unused names. Returns the new UUIDs.
    pub(crate) fn adopt(&mut self, loose: Vec<Loose>) -> Result<Vec<Uuid>, Fault> {
        let renewed: HashMap<_, _> = loose.iter().map(|(entity, _)| (entity.id, Uuid::new_v4())).collect();
        if renewed.len() < loose.len() || loose.iter().any(|(entity, _)| entity.role == Role::World) {
            return Err(Fault::new("the entities repeat a UUID, or hold world settings"));
        }
        for (entity, _) in &loose {
            // A copy of an entity that is here brings no fault that the level does not have.
            let is_here = self.entity(entity.id).is_some_and(|here| here.components() == entity.components());
            if !is_here && let Some(fault) = entity.engine_refusals().into_iter().next() {
                return Err(fault.inside(&entity.name));
            }
        }
        let mut added = Vec::new();
        for (entity, terrain) in loose {
            let parent = entity
                .parent
                .and_then(|parent| renewed.get(&parent).copied().or(self.entity(parent).map(|found| found.id)));
            let id = renewed[&entity.id];
            self.terrains.extend(terrain.map(|terrain| (id, terrain)));
            self.put(entity.with(json!({"uuid": id, "name": self.fresh_name(&entity.name), "parent_uuid": parent}))?)?;
            added.push(id);
        }
        let is_new: BTreeSet<_> = added.iter().collect();
        self.check_parents(added.iter().filter_map(|&id| self.entity(id)), |id| !is_new.contains(&id))?;
        Ok(added)
    }
}
