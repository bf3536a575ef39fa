//! Opens a level. Of a streamed terrain it reads only the entities and the scatter.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::cache::Cache;
use super::manifest::{Manifest, reparented};
use super::save::Homes;
use super::store::Store;
use super::{Accounts, Ledger, OnDisk, areas_folder, resolved, transaction};
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, Node, entity_place, rules};
use crate::storage::bulk::Bulk;
use crate::storage::{FileError, level_file};
use crate::terrain::Terrain;
use crate::terrain::areas::{AreaKey, Shelf};
use crate::terrain::paging::locked;

#[derive(Default)]
struct Opening {
    folder: PathBuf,
    cache: Cache,
    stores: Vec<Arc<Store>>,
    manifests: BTreeMap<uuid::Uuid, Arc<Manifest>>,
    anchored: Vec<((uuid::Uuid, AreaKey), Entity)>,
    homes: Homes,
    warnings: Vec<String>,
}

impl Opening {
    fn streamed(&mut self, entity: Entity, manifest: Manifest) -> Result<Loose, Fault> {
        let (layout, limits) = rules::terrain_shape(entity.component("Terrain").unwrap_or(&Node::Null))?;
        let areas =
            entity.record().areas_for(&layout).ok_or_else(|| Fault::at("Terrain", "is streamed, but has no areas"))?;
        let flat = Terrain::flat(areas.around(layout), limits, manifest.unwritten_m);
        let (flat, features) = (Terrain { areas: Some(areas.into()), ..flat }, &entity.record().features);
        let store = Arc::new(Store::new(flat.clone(), features.clone(), &manifest, &self.folder, self.cache.clone()));
        let mut terrain = flat.shelved(&(store.clone() as Arc<dyn Shelf>), features, manifest.has_traces);
        let dressings = manifest.files.par_iter().filter_map(|&key| Some((key, store.dressing(key)?)));
        for (key, (entities, scatter)) in dressings.collect::<Vec<_>>() {
            self.anchored.extend(entities.into_iter().map(|it| ((entity.id, key), it)));
            for (tile, model, instances) in scatter.plots(key.cells()) {
                terrain.scatter.edit(tile, model, |own| own.extend(instances));
            }
        }
        let troubles: Vec<_> = store.troubles().into_values().collect();
        self.warnings.extend(troubles.iter().take(8).cloned());
        if troubles.len() > 8 {
            self.warnings.push(format!("{}: {} more areas cannot be read", self.folder.display(), troubles.len() - 8));
        }
        self.stores.push(store);
        self.manifests.insert(entity.id, manifest.into());
        Ok((entity, Some(terrain)))
    }

    fn level(&mut self, header: Json, listed: Vec<Node<'_>>, bulk: &Bulk) -> Result<Level, Fault> {
        let stand_ins: Vec<_> = listed.iter().map(Manifest::take).collect();
        let mut entities = level_file::read_entities(listed, bulk)?;
        for ((index, slot), stand_in) in entities.iter_mut().enumerate().zip(stand_ins) {
            let place = entity_place(index, slot.0.json());
            if let Some(stand_in) = stand_in {
                *slot = stand_in
                    .and_then(|(entity, manifest)| self.streamed(entity, manifest))
                    .map_err(|it| it.inside(&place))?;
            }
        }
        if !self.manifests.is_empty() {
            entities = entities
                .into_iter()
                .map(|(entity, terrain)| Ok((reparented(entity)?, terrain)))
                .collect::<Result<_, Fault>>()?;
            self.take_anchored(&mut entities)?;
        }
        Level::read(header, entities)
    }

    /// Files that were restored or merged one by one may repeat an entity, or lack its parent.
    fn take_anchored(&mut self, entities: &mut Vec<Loose>) -> Result<(), Fault> {
        let mut known: HashSet<_> = entities.iter().map(|(entity, _)| entity.id).collect();
        let first = entities.len();
        for (home, entity) in std::mem::take(&mut self.anchored) {
            self.homes.entry(home).or_default().push(entity.id);
            match known.insert(entity.id) {
                true => entities.push((entity, None)),
                false => self.warnings.push(format!(
                    "{}: area {} repeats {:?}, and that copy is left out",
                    self.folder.display(),
                    home.1.name(),
                    entity.name
                )),
            }
        }
        for (entity, _) in
            entities[first..].iter_mut().filter(|(it, _)| it.parent.is_some_and(|id| !known.contains(&id)))
        {
            self.warnings.push(format!(
                "{}: the parent of {:?} is gone, so it is at the top level",
                self.folder.display(),
                entity.name
            ));
            *entity = entity.with(json!({"parent_uuid": null}))?;
        }
        Ok(())
    }
}

impl Ledger {
    /// Returns warnings too. `cache` is the folder for the digests of all levels.
    pub(crate) fn open(&self, path: &Path, cache: Option<PathBuf>) -> Result<(Level, Vec<String>), FileError> {
        let own = resolved(path);
        let _alone = transaction::alone_in(&own);
        transaction::finish(&own)?;
        let stamps = [(String::new(), super::cache::Stamp::of(&own).ok())].into();
        let (level, Opening { cache, stores, manifests, homes, warnings, .. }) =
            level_file::open_with(path, |header, listed, bulk| {
                let mut opening = Opening {
                    folder: areas_folder(&own),
                    cache: Cache::new(cache.clone(), &own),
                    ..Opening::default()
                };
                opening.level(header, listed, bulk).map(|level| (level, opening))
            })?;
        let mut last = OnDisk { path: own, level: level.clone(), manifests, homes, cache, stamps };
        last.note_stamps(Vec::from_iter(last.file_names()));
        *locked(&self.0) = Accounts { last: Some(last), stores: stores.iter().map(Arc::downgrade).collect() };
        Ok((level, warnings))
    }
}
