//! Gives new entities the UUIDs that a script asks for.

use std::collections::HashMap;

use serde_json::json;
use uuid::Uuid;

use super::{Fault, Level};

impl Level {
    /// The entities that `older` lacks, in the file's order.
    pub(crate) fn added_since(&self, older: &Self) -> Vec<Uuid> {
        let mut added = self.changed_entities(older);
        added.retain(|&id| self.entity(id).is_some() && older.entity(id).is_none());
        added
    }

    /// Gives each of `old` the UUID at its place in `new`. They must be the last entities.
    pub(crate) fn renumber(&mut self, old: &[Uuid], new: &[Uuid]) -> Result<(), Fault> {
        if old.len() != new.len() {
            return Err(Fault::new(format!("lists {} UUIDs, and the op adds {} entities", new.len(), old.len())));
        }
        let renewed: HashMap<_, _> = old.iter().zip(new).collect();
        for (&old_id, &id) in old.iter().zip(new) {
            if id != old_id && self.entity(id).is_some() {
                return Err(Fault::new(format!("the level has {id} already; leave this field out to add another")));
            }
            let Some(entity) = self.entity(old_id).cloned() else { continue };
            let terrain = self.terrains.remove(&old_id);
            self.take_out(old_id);
            self.terrains.extend(terrain.map(|terrain| (id, terrain)));
            let parent = entity.parent.map(|parent| renewed.get(&parent).map_or(parent, |id| **id));
            self.put(entity.with(json!({"uuid": id, "parent_uuid": parent}))?)?;
            for member in
                Vec::from_iter(self.children_of(Some(old_id)).filter(|it| !renewed.contains_key(&it.id)).cloned())
            {
                self.put(member.with(json!({"parent_uuid": id}))?)?;
            }
        }
        Ok(())
    }
}
