//! Changes that come whole from another version of a level: from a patch, a journal or a merge.

use std::collections::HashMap;
use std::sync::Arc;

use uuid::Uuid;

use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, Node, Role, rules};
use crate::terrain::Terrain;

#[derive(Default)]
pub(crate) struct Amendment {
    pub header: Option<Json>,
    pub removed: Vec<Uuid>,
    /// Without a terrain, an entity keeps the one that it has.
    pub put: Vec<Loose>,
    /// Of all entities, unless the new ones simply come last.
    pub order: Vec<Uuid>,
}

impl Entity {
    /// A terrain's ground with the extent that this version of its entity gives it. Without `old`, flat ground.
    pub(crate) fn fitted(&self, old: Option<&Terrain>, flat_m: f32) -> Result<Terrain, Fault> {
        let (layout, limits) = rules::terrain_shape(self.component("Terrain").unwrap_or(&Node::Null))?;
        let mut terrain = old.cloned().unwrap_or_else(|| Terrain::flat(layout, limits, flat_m));
        if !terrain.layout.same_grid(&layout) {
            return Err(Fault::at(&self.name, "has another size or spacing"));
        }
        // One that is to be whole again leaves its shelf when it is put.
        let areas = self.extension().areas_for(&layout).or_else(|| terrain.is_streamed().then(Default::default));
        terrain.layout = layout;
        if let Some(areas) = areas {
            terrain.set_areas(areas);
        }
        Ok(terrain)
    }
}

impl Level {
    /// After a fault the level may be half changed. Nothing is settled.
    pub(crate) fn amend(&mut self, Amendment { header, removed, put, order }: Amendment) -> Result<(), Fault> {
        let before = self.clone();
        let touched: Vec<_> = removed.iter().copied().chain(put.iter().map(|(entity, _)| entity.id)).collect();
        for id in removed {
            self.take_out(id);
        }
        for (entity, terrain) in put {
            if let Some(terrain) = terrain {
                self.terrains.insert(entity.id, terrain);
            } else if entity.component("Terrain").is_none() {
                self.terrains.remove(&entity.id);
            }
            self.put(entity)?;
        }
        if !order.is_empty() {
            let places: HashMap<_, _> = order.into_iter().zip(0..).collect();
            self.entities.sort_by_key(|entity| places.get(&entity.id).copied().unwrap_or(usize::MAX));
        }
        self.take_unsettled();
        if let Some(header) = header {
            Self::check_kind(&header)?;
            crate::level::read_name(&header)?;
            self.header = Arc::new(header);
        }
        self.check_amended(&before, &touched)
    }

    /// Checks the rules that span entities, as far as changing the header and the `touched` entities can break them.
    fn check_amended(&self, before: &Self, touched: &[Uuid]) -> Result<(), Fault> {
        let mut suspects = Vec::new();
        let mut concerns_world = !Arc::ptr_eq(&self.header, &before.header);
        for &id in touched {
            let [old, new] = [before, self].map(|level| level.entity(id));
            suspects.extend(new.filter(|new| old.is_none_or(|old| old.parent != new.parent)));
            if new.is_none_or(|new| !new.can_be_parent()) {
                suspects.extend(self.children_of(Some(id)).next());
            }
            let is_world = |entity: Option<&Arc<Entity>>| entity.is_some_and(|entity| entity.role == Role::World);
            concerns_world |= is_world(old) != is_world(new) || self.startup_camera() == Some(id);
        }
        suspects.sort_by_key(|entity| self.rank_of(entity.id));
        self.check_parents(suspects.into_iter(), |_| false)?;
        if concerns_world {
            let mut settings = self.header["world_settings"].clone();
            self.check_world(&mut settings).map_err(|fault| fault.inside("world_settings"))?;
        }
        Ok(())
    }

    /// With the UUIDs that `other` has for entities of the same name and kind, if the two have no history in common.
    pub(crate) fn aligned_with(&self, other: &Self) -> Result<Self, Fault> {
        if self.entities.len() == 0
            || other.entities.len() == 0
            || self.entities().any(|entity| other.entity(entity.id).is_some())
        {
            return Ok(self.clone());
        }
        let only = |level: &Self, name: &str| {
            Some(level.named(name).map(|it| (it.id, it.role)).collect::<Vec<_>>()).filter(|it| it.len() == 1)
        };
        let mut ids = HashMap::new();
        for entity in self.entities().filter(|entity| only(self, &entity.name).is_some()) {
            ids.extend(only(other, &entity.name).filter(|it| it[0].1 == entity.role).map(|it| (entity.id, it[0].0)));
        }
        let new = |id: Uuid| ids.get(&id).copied().unwrap_or(id);
        let renamed = |entity: &Arc<Entity>| {
            let changes = serde_json::json!({"uuid": new(entity.id), "parent_uuid": entity.parent.map(new)});
            Ok((entity.with(changes)?, self.terrains.get(&entity.id).cloned()))
        };
        let mut header = self.header().clone();
        let mut settings = self.header["world_settings"].clone();
        for key in ["entity", "startup_camera"] {
            if let Ok(id) = crate::level::read_uuid(&settings[key], key) {
                settings.set(key, serde_json::json!(new(id)));
            }
        }
        header.set("world_settings", settings);
        header.set("level_uuid", other.header["level_uuid"].clone());
        Self::read(header, self.entities().map(renamed).collect::<Result<_, Fault>>()?)
    }
}
