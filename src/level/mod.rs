//! A level: entities, their terrains, and the JSON that we keep without understanding it.
//!
//! A [`Level`] is a value. A clone shares everything, so undo, the mesher and a background save each
//! hold one. Every way to make or change one keeps it a level that the engine loads.

pub(crate) mod arrange;
pub(crate) mod blockout;
pub(crate) mod components;
mod deriving;
pub(crate) mod einstein;
mod entity;
mod entity_extension;
mod entity_table;
pub(crate) mod extension;
pub(crate) mod extent;
pub(crate) mod extras;
mod fault;
mod field_spec;
pub(crate) mod fields;
mod fitting;
mod followers;
mod georeference;
mod ground;
pub(crate) mod groups;
pub(crate) mod heightfield;
mod hierarchy;
pub(crate) mod joint;
mod json;
pub(crate) mod mannequin;
mod names;
pub(crate) mod placement;
mod rank_map;
mod read;
mod refusals;
mod renumber;
pub(crate) mod rig;
pub(crate) mod rules;
pub(crate) mod schema;
mod settle;
mod standing;
#[cfg(test)]
mod tests;
pub(crate) mod versioning;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use uuid::Uuid;

pub(crate) use entity::{Entity, Role, component_mut, entity_place};
pub(crate) use fault::Fault;
pub(crate) use ground::{GroundHit, TerrainPlan};
pub(crate) use json::{Json, Node, typed, typed_by};
pub(crate) use read::MAX_ENTITIES;

use crate::terrain::Terrain;
use crate::terrain::stack::features::changed_features;

pub(crate) fn read_uuid(json: &Json, key: &str) -> Result<Uuid, Fault> {
    let id = json.text().filter(|text| text.len() == 36).and_then(|text| Uuid::try_parse(text).ok());
    id.filter(|id| (1..=8).contains(&id.get_version_num()) && id.get_variant() == uuid::Variant::RFC4122)
        .ok_or_else(|| Fault::at(key, format!("must be a UUID of version 1 to 8, not {}", json.brief())))
}

fn read_name(json: &Json) -> Result<&str, Fault> {
    json["name"].text().filter(|name| !name.is_empty()).ok_or_else(|| Fault::at("name", "must be text, and not empty"))
}

/// Roughly the memory of the index nodes that putting or removing one entity copies.
const INDEX_PATH_BYTES: usize = 1024;

#[derive(Clone)]
pub(crate) struct Level {
    /// The file's top-level object, with an empty list in the place of the entities.
    header: Arc<Json>,
    entities: entity_table::EntityTable,
    /// There is one for each entity with a Terrain component, on that component's grid.
    terrains: BTreeMap<Uuid, Terrain>,
    followers: followers::Followers,
    /// A running total of the JSON put in or taken out, from which undo reckons what a step holds.
    churn_bytes: usize,
}

impl Level {
    /// A level with world settings and a sun.
    pub(crate) fn new(name: &str) -> Result<Self, Fault> {
        let world = Entity::new("World Settings", None, vec![schema::new_component("WorldSettings", json!({}))])?;
        // From the north-west, as on a relief map, and low enough to shade slopes.
        let transform = json!({"translation": [0, 20, 0], "rotation": [-0.1738, -0.7785, -0.2455, 0.5511]});
        let parts = [("Transform", transform), ("DirectionalLight", json!({}))];
        let sun = Entity::new("Sun", None, parts.map(|(name, changes)| schema::new_component(name, changes)).into())?;
        let mut header = Json::from(json!({
            "schema": "jarvig.level", "format_version": 1, "level_uuid": Uuid::new_v4(), "name": name,
            "world_settings": {"entity": world.id}, "entities": [],
        }));
        header.set("world_settings", schema::defaults(fields::WORLD));
        Self::read(header, vec![(world, None), (sun, None)])
    }

    pub(crate) fn header(&self) -> &Json {
        &self.header
    }

    pub(crate) fn name(&self) -> &str {
        self.header["name"].text().unwrap_or_default()
    }

    pub(crate) fn sky(&self) -> components::Sky {
        components::Sky::read(&self.header["world_settings"])
    }

    /// The lowest version that holds the content. A component that we do not know may need the
    /// version that its file had.
    pub(crate) fn format_version(&self) -> u32 {
        self.version_for(self.entities())
    }

    pub(crate) fn version_for<'a>(&self, entities: impl Iterator<Item = &'a Arc<Entity>>) -> u32 {
        let stored = self.header.f64("format_version") as u32;
        let needs = |json: &Json| {
            json["type"].text().and_then(schema::Component::named).map_or(stored, |known| known.since_version)
        };
        entities.flat_map(|entity| entity.components()).map(needs).max().unwrap_or(1)
    }

    pub(crate) fn entities(&self) -> impl ExactSizeIterator<Item = &Arc<Entity>> {
        self.entities.iter()
    }

    pub(crate) fn entity(&self, id: Uuid) -> Option<&Arc<Entity>> {
        self.entities.get(id)
    }

    /// A number that gives the entity's order in the file. The numbers of a level may have gaps.
    pub(crate) fn rank_of(&self, id: Uuid) -> Option<u64> {
        self.entities.rank_of(id)
    }

    /// The entities that were put, removed or reordered between two levels, whichever is the older. Each is named
    /// once, and a few may be unchanged. Those that this level has come in the file's order.
    ///
    /// It costs by what changed if the two descend from one level, and otherwise by their entity counts.
    pub(crate) fn changed_entities(&self, older: &Self) -> Vec<Uuid> {
        self.entities.changed_since(&older.entities).collect()
    }

    /// Whether the entities that `older` also has come first, and in the order that they have there.
    pub(crate) fn keeps_order_of(&self, older: &Self) -> bool {
        let first_new_rank = older.entities.next_rank();
        let is_in_place = |id| match (self.rank_of(id), older.rank_of(id)) {
            (Some(rank), Some(old_rank)) => rank == old_rank,
            (Some(rank), None) => rank >= first_new_rank,
            (None, _) => true,
        };
        if self.entities.changed_since(&older.entities).all(is_in_place) {
            return true;
        }
        let survivors = older.entities().filter(|entity| self.entity(entity.id).is_some());
        survivors.zip(self.entities()).all(|(old, new)| old.id == new.id)
    }

    pub(crate) fn rename(&mut self, name: &str) -> Result<(), Fault> {
        let change = Json::from(json!({"name": name}));
        read_name(&change)?;
        Arc::make_mut(&mut self.header).merge(change);
        Ok(())
    }

    /// Changes fields of `world_settings`.
    pub(crate) fn edit_world(&mut self, changes: &Json) -> Result<(), Fault> {
        let mut settings = self.header["world_settings"].clone();
        schema::edit(&mut settings, fields::WORLD, changes)?;
        Arc::make_mut(&mut self.header).set("world_settings", settings);
        Ok(())
    }

    /// Adds an entity, or replaces the one with its id. A terrain follows its component's grid and features.
    pub(crate) fn put(&mut self, entity: Entity) -> Result<(), Fault> {
        if self.entities.len() >= MAX_ENTITIES && self.entity(entity.id).is_none() {
            return Err(Fault::new(format!("a level holds at most {MAX_ENTITIES} entities")));
        }
        if let Some(component) = entity.component("Terrain") {
            let terrain = self.terrain_for(&entity, component)?;
            self.terrains.insert(entity.id, terrain);
        }
        let old = self.entities.get(entity.id).map(Arc::as_ref);
        self.churn_bytes += INDEX_PATH_BYTES + entity.bytes_not_in(old);
        self.followers.replace(old, Some(&entity));
        self.entities.put(Arc::new(entity));
        Ok(())
    }

    /// The entity's terrain, brought in line with its Terrain component: its grid, areas, features and surface.
    fn terrain_for(&self, entity: &Entity, component: &Json) -> Result<Terrain, Fault> {
        let (layout, limits) = rules::terrain_shape(component)?;
        let features = &entity.extension().features;
        let areas = entity.extension().areas_for(&layout);
        let layout = areas.as_ref().map_or(layout, |areas| areas.around(layout));
        let mut terrain = match self.terrains.get(&entity.id) {
            Some(old) => Terrain { limits, ..old.resampled(layout, features) },
            None => Terrain::flat(layout, limits, 0.0),
        };
        match areas {
            Some(areas) => terrain.set_areas(areas),
            None if terrain.is_streamed() => terrain = terrain.joined(features),
            None => {}
        }
        terrain.page();
        if terrain.store().is_some() {
            // A feature's work in an area that cannot be read would be left behind in that area's file.
            for feature in changed_features(terrain.features(), features).into_iter().flatten() {
                for rect in feature.footprint(&layout) {
                    terrain.check_readable(rect.grown(1))?;
                }
            }
        }
        terrain.set_features(features);
        terrain.surface = entity.extension().surface();
        Ok(terrain)
    }

    /// Whether the two share their settings and entities. No entity is looked at.
    pub(crate) fn shares_entities_with(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.header, &other.header) || self.header == other.header)
            && self.entities.is_clone_of(&other.entities)
    }

    /// Whether the two are clones with no write in between.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.shares_entities_with(other) && self.terrain_pairs(other).all(|(ours, theirs)| ours.is_clone_of(theirs))
    }

    /// Whether a clone holds what it held, whatever was written to it since.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        self.has_entities_of(other) && self.terrain_pairs(other).all(|(ours, theirs)| ours.has_content_of(theirs))
    }

    fn has_entities_of(&self, other: &Self) -> bool {
        self.header == other.header && self.entities.has_content_of(&other.entities)
    }

    fn terrain_pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Terrain, &'a Terrain)> {
        self.terrains.values().zip(other.terrains.values())
    }

    /// Roughly the memory that keeping both this level and `older` costs over keeping one.
    pub(crate) fn bytes_beyond(&self, older: &Self) -> usize {
        let changed = self.terrains.iter().map(|(id, terrain)| terrain.bytes_not_in(older.terrains.get(id)));
        let gone = older.terrains.iter().filter(|(id, _)| !self.terrains.contains_key(id));
        let terrains: usize = changed.chain(gone.map(|(_, terrain)| terrain.bytes_not_in(None))).sum();
        terrains + self.churn_bytes.abs_diff(older.churn_bytes) + self.header.bytes()
    }
}
