//! Stores the fits that make a level's roads, rivers and lakes meet.

use std::collections::BTreeMap;

use serde_json::json;
use uuid::Uuid;

use super::{Fault, Level};
use crate::terrain::Terrain;
use crate::terrain::network::Refit;
use crate::terrain::stack::features::FIT;

impl Level {
    /// Fits what the changes since `before` concern. A terrain whose land is not derived yet is left for later, and one
    /// that gets new fits must be derived again. Returns whether any did.
    pub(crate) fn fit_paths(&mut self, before: &BTreeMap<Uuid, Terrain>, refit: Refit) -> Result<bool, Fault> {
        let mut has_changed = false;
        for id in Vec::from_iter(self.terrains.keys().copied()) {
            let (entity, terrain) = self.terrain_entity(id)?;
            if !terrain.is_derived_but_for_erosion() {
                continue;
            }
            let fitted = terrain.new_fits(before.get(&id).unwrap_or(terrain), refit);
            if !fitted.is_empty() {
                self.put(entity.with_extension(|extension| {
                    if let Some(stored) = extension.list_mut("features") {
                        fitted.iter().for_each(|(index, feature)| stored[*index].replace(FIT, json!(feature.fit)));
                    }
                    Ok(())
                })?)?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// Derives what was left for later, and fits the paths to that land.
    pub(crate) fn derive_and_fit(&mut self) -> Result<(), Fault> {
        let last = self.terrains.iter().map(|(&id, terrain)| (id, terrain.last_derived().clone())).collect();
        self.derive();
        if self.fit_paths(&last, Refit::All)? {
            self.derive();
        }
        Ok(())
    }
}
