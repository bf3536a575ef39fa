//! Opens a level, and derives again whatever in its files no longer matches what it came from.
//!
//! Of a streamed terrain it reads only the areas that the cache does not know.

use crate::terrain::network::Refit;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;
use uuid::Uuid;

use super::cache::Cache;
use super::manifest::Manifest;
use super::stamp::Stamp;
use super::store::{Found, Store};
use super::view::{self, Edits};
use super::{
    AreaPaths, Ledger, LedgerState, MAIN, Manifests, OnDisk, areas_folder, main_file, plants, resolved, transaction,
};
use crate::grid::paging::locked;
use crate::grid::{AreaKey, SampleRect};
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, Node, extension, rules};
use crate::storage::bulk::{self, Bulk};
use crate::storage::lock::FolderLock;
use crate::storage::{FileError, atomic, companion, level_file, patch, stand_in, temporary};
use crate::terrain::Terrain;
use crate::terrain::stream::areas::AreaStore;

/// What opening finds besides the level.
#[derive(Default)]
pub(super) struct Opening {
    path: PathBuf,
    pub paths: AreaPaths,
    cache: Cache,
    stores: Vec<Arc<Store>>,
    pub manifests: Manifests,
    stale: BTreeSet<(Uuid, AreaKey)>,
    /// The entities in area files, each with its area.
    area_entities: Vec<(AreaKey, Entity)>,
    view_edits: Vec<(Uuid, Edits)>,
    warnings: Vec<String>,
}

/// Joins the first few names, for a message.
fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 4;
    let more = names.len().saturating_sub(MOST);
    let first = names.take(MOST).collect::<Vec<_>>().join(", ");
    if more == 0 { first } else { format!("{first} and {more} more") }
}

impl Opening {
    fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", self.path.display()));
    }

    fn warn_of_deriving(&mut self, areas: String) {
        self.warn(format!(
            "the stored ground no longer matched its layers and features, and was derived again in {areas}"
        ));
    }

    fn streamed(&mut self, mut entity: Entity, manifest: Manifest) -> Result<Loose, Fault> {
        let (layout, limits) = rules::terrain_shape(entity.component("Terrain").unwrap_or(&Node::Null))?;
        let areas = entity
            .extension()
            .areas_for(&layout)
            .ok_or_else(|| Fault::at("Terrain", "is streamed, but has no areas"))?;
        let mut flat = Terrain::flat(layout, limits, manifest.unwritten_m);
        flat.set_areas(areas);
        if manifest.is_version_1 && self.paths.folder.extension().is_none_or(|it| it != "areas") {
            // Version 1 took the stem, whatever the level's extension.
            self.paths.folder = resolved(&self.path).with_extension("areas");
        }
        let store = Arc::new(Store::new(flat.clone(), &entity, &manifest, &self.paths, self.cache.clone()));
        let scan = |&key: &AreaKey| Some((key, store.scan(key, &entity.extension().scatter)?));
        let mut found = Vec::new();
        for (key, (summary, rest)) in manifest.files.par_iter().filter_map(scan).collect::<Vec<_>>() {
            plants::attach(&mut flat.scatter, &store, key, summary);
            found.extend(rest.map(|rest| (key, rest)));
        }
        let mut terrain = flat.stored_in_areas(store.clone(), &entity.extension().features, &manifest.channels);

        let rederived: Vec<_> = manifest.files.iter().filter(|&&key| store.is_stale(key)).collect();
        let restored: Vec<_> =
            found.iter().filter(|(_, found)| found.originals.is_some()).map(|(key, _)| key).collect();
        self.stale.extend(rederived.iter().chain(&restored).map(|&&key| (entity.id, key)));
        if !rederived.is_empty() {
            self.warn_of_deriving(listed(rederived.iter().map(|key| key.name())));
        }
        if !restored.is_empty() {
            let names = listed(restored.iter().map(|key| key.name()));
            self.warn(format!("the engine has saved {names}. What it left out is restored, with its edits on top"));
        }
        for (key, found) in found {
            entity = self.take_area(entity, &mut terrain, key, found)?;
        }

        let troubles: Vec<_> = store.troubles().into_values().collect();
        self.warnings.extend(troubles.iter().take(8).map(ToString::to_string));
        if troubles.len() > 8 {
            self.warn(format!("{} more areas cannot be read", troubles.len() - 8));
        }
        self.stores.push(store);
        self.manifests.insert(entity.id, manifest.into());
        Ok((entity, Some(terrain)))
    }

    /// Takes in what one area's file has for the whole terrain. Returns the terrain's entity.
    fn take_area(
        &mut self,
        mut entity: Entity,
        terrain: &mut Terrain,
        key: AreaKey,
        found: Found,
    ) -> Result<Entity, Fault> {
        let Found { besides_samples, originals, engine_edits } = found;
        // A merge as text may have dropped a model from the main file's list, while this area has some.
        let is_unlisted = |model: &str| entity.extension().scatter.iter().all(|known| known.model != model);
        let is_here = |model: &str| terrain.scatter.has_in(key, model);
        let unlisted: Vec<_> = besides_samples
            .ground
            .extension()
            .scatter
            .iter()
            .filter(|it| is_unlisted(&it.model) && is_here(&it.model))
            .collect();
        if !unlisted.is_empty() {
            let species = json!(entity.extension().scatter.iter().chain(unlisted).collect::<Vec<_>>());
            entity = entity.with_extension(|extension| {
                extension.replace("scatter", species);
                Ok(())
            })?;
        }
        // A border is read from the area to its east or south, whose file has not had these edits.
        let stored = terrain.store().filter(|_| !engine_edits.is_empty()).and_then(|store| store.area(key));
        if let Some(area) = stored {
            for rect in engine_edits.into_iter().filter(|&rect| rect.within(key.cells()) != rect) {
                terrain.copy_from(&area, rect);
                self.stale.extend(terrain.areas_in(rect.grown(1)).into_iter().map(|key| (entity.id, key)));
            }
        }
        if let Some(original) = originals.and_then(|mut all| all.remove(&besides_samples.ground.id)) {
            entity = self.take_settings(entity, &Entity::read(original)?, &besides_samples.ground)?;
        }
        if !besides_samples.entities.is_empty() {
            self.stale.insert((entity.id, key));
        }
        for area_entity in besides_samples.entities {
            let is_under_ground = area_entity.parent == Some(besides_samples.ground.id);
            self.area_entities.push((
                key,
                if is_under_ground { area_entity.with(json!({"parent_uuid": entity.id}))? } else { area_entity },
            ));
        }
        Ok(entity)
    }

    /// A setting that the engine has changed on one area is the whole terrain's.
    fn take_settings(&mut self, entity: Entity, old: &Entity, new: &Entity) -> Result<Entity, Fault> {
        if old.transform != new.transform {
            self.warn(format!("{:?} was moved in the engine, but an area stays in its place in its terrain", new.name));
        }
        let [old, new] = [old, new].map(|it| it.component("Terrain").unwrap_or(&Node::Null));
        let is_setting =
            |key: &str| key != extension::KEY && !view::GRID_KEYS.contains(&key) && !bulk::KEYS.contains(&key);
        let changed = new.entries().iter().filter(|(key, value)| is_setting(key) && !value.means(&old[key]));
        let changes = Node::Object(changed.cloned().collect());
        entity.edited(|json| {
            if let Some(component) = crate::level::component_mut(json, "Terrain") {
                component.merge(changes);
            }
            Ok(())
        })
    }

    fn level(&mut self, mut header: Json, listed: Vec<Node<'_>>, bulk: &Bulk) -> Result<Level, Fault> {
        let pending = main_file::take_pending(&mut header)?;
        let mut entities = level_file::read_each(listed, |mut json| {
            let Some((manifest, kept)) = Manifest::take(&mut json)? else { return level_file::read_entity(json, bulk) };
            let (entity, edits) = view::read(json, &kept, bulk)?;
            self.view_edits.push((entity.id, edits));
            self.streamed(entity, manifest)
        })?;
        self.take_area_entities(&mut entities)?;
        let stored = Level::read(header, stand_in::with_parents(entities)?)?;

        let mut level = stored.clone();
        let mut outdated = BTreeSet::new();
        for (&id, manifest) in &self.manifests {
            let Some(terrain) = level.terrain_mut(id) else { continue };
            terrain.drop_orphans();
            outdated.extend(
                terrain
                    .derivation
                    .stale()
                    .iter()
                    .flat_map(|&rect| terrain.areas_in(SampleRect { max: rect.max - 1, ..rect }))
                    .map(|key| (id, key)),
            );
            // Features reach into areas that have no file only after a merge.
            let reached = terrain
                .features()
                .iter()
                .filter(|feature| !feature.kind.is_entry())
                .flat_map(|feature| terrain.footprint_of(feature));
            let parts = reached.flat_map(|rect| terrain.areas_in(rect).into_iter().map(move |key| (key, rect)));
            let unfiled = parts.filter(|(key, _)| !manifest.files.contains(key));
            terrain.recompose(unfiled.map(|(key, rect)| rect.within(key.cells().corners())).collect());
        }
        if let Some(pending) = pending {
            level = patch::apply_embedded(&level, &pending)
                .map_err(|fault| fault.inside("pending").inside(extension::KEY))?;
        }
        level.derive();
        for (id, edits) in std::mem::take(&mut self.view_edits) {
            self.take_view_edits(&mut level, id, edits)?;
        }
        level.derive();
        let untold = Vec::from_iter(outdated.difference(&self.stale).map(|(_, key)| key.name()));
        if !untold.is_empty() {
            self.warn_of_deriving(self::listed(untold.into_iter()));
        }
        self.stale.extend(outdated);
        for &id in self.manifests.keys() {
            let changed = level.terrains()[&id].areas_changed_since(&stored.terrains()[&id]);
            self.stale.extend(changed.into_iter().map(|key| (id, key)));
        }
        Ok(level)
    }

    fn take_view_edits(&mut self, level: &mut Level, id: Uuid, edits: Edits) -> Result<(), Fault> {
        let name = level.terrain_entity(id)?.0.name.clone();
        match (edits, level.terrain_mut(id)) {
            (Edits::Samples(samples), Some(terrain)) => {
                let (edited, written) = *samples;
                let before = terrain.clone();
                let ground = Terrain { heights: terrain.heights.clone(), paint: terrain.paint.clone(), ..edited.clone() };
                terrain.take_edits(written.as_ref().unwrap_or(&ground), &edited);
                // Opening without them would have the next save drop them.
                for rect in terrain.changes_since(&before) {
                    terrain.check_readable(rect.grown(1))?;
                }
                if written.is_none() {
                    self.warn(format!("the ground of {name:?} was changed by another program, and its samples win"));
                }
            }
            (Edits::Regridded, _) => self.warn(format!(
                "the engine has changed the size or spacing of {name:?}, of which it has only a part. The ground stays as it was"
            )),
            _ => {}
        }
        Ok(())
    }

    /// Files that were restored or merged one by one may repeat an entity, or lack its parent.
    fn take_area_entities(&mut self, entities: &mut Vec<Loose>) -> Result<(), Fault> {
        let mut known: HashSet<_> = entities.iter().map(|(entity, _)| entity.id).collect();
        let first = entities.len();
        for (key, entity) in std::mem::take(&mut self.area_entities) {
            if known.insert(entity.id) {
                entities.push((entity, None));
            } else {
                self.warn(format!("area {} repeats {:?}, and that copy is left out", key.name(), entity.name));
            }
        }
        for (entity, _) in &mut entities[first..] {
            if entity.parent.is_some_and(|id| !known.contains(&id)) {
                self.warn(format!("the parent of {:?} is gone, so it is at the top level", entity.name));
                *entity = entity.with(json!({"parent_uuid": null}))?;
            }
        }
        Ok(())
    }

    /// A level, with the engine's edits taken in. Its placers may not stand on their ground yet.
    pub(super) fn read(path: &Path, paths: &AreaPaths, cache: &Cache) -> Result<(Level, Self), FileError> {
        let read = |header, listed: Vec<Node<'_>>, bulk: &Bulk| {
            let mut opening =
                Self { path: path.to_owned(), paths: paths.clone(), cache: cache.clone(), ..Self::default() };
            opening.level(header, listed, bulk).map(|level| (level, opening))
        };
        let Some(restored) = companion::restore(path)? else { return level_file::open_with(path, read) };
        let with_moves = |(mut level, opening): (Level, Self), originals: HashMap<Uuid, Json>| {
            for original in originals.into_values().filter(|json| json[extension::KEY].get("placement").is_some()) {
                level.take_move(&Entity::read(original)?)?;
            }
            Ok((level, opening))
        };
        let (level, mut opening) =
            level_file::parse_with(&restored.text, |header, listed| read(header, listed, &Bulk::default()))
                .and_then(|opened| with_moves(opened, restored.originals))
                .map_err(|fault| FileError::new(path, fault))?;
        opening.warn("the engine has saved it. What it left out is restored from its companion, with its edits on top");
        Ok((level, opening))
    }

    /// Stands every placer on its ground. In a world that reads their areas, so the cache remembers a level that passed.
    fn settle(&mut self, level: &mut Level) -> Result<(), Fault> {
        // A path that was changed as text has the fit of its old course.
        if level.fit_paths(&Default::default(), Refit::All)? {
            level.derive();
        }
        let identity = (level.has_placers() && !self.manifests.is_empty()).then(|| level.identity());
        if identity.as_ref().is_some_and(|identity| self.cache.is_settled(identity)) {
            return Ok(());
        }
        let moved = level.settle_all()?;
        if !moved.is_empty() {
            let names = listed(moved.iter().map(|name| format!("{name:?}")));
            self.warn(format!("what no longer stood on the ground was settled on it again: {names}"));
        } else if let Some(identity) = identity {
            self.cache.note_settled(&identity);
        }
        Ok(())
    }
}

impl Ledger {
    /// Opens a level, and returns it with warnings. `cache` is the folder of the caches of all levels.
    pub(crate) fn open(&self, path: &Path, cache: Option<PathBuf>) -> Result<(Level, Vec<String>), FileError> {
        let own = resolved(path);
        let _lock = FolderLock::take(atomic::folder_of(&own))?;
        transaction::finish(&own)?;
        temporary::clear_leftovers(atomic::folder_of(&own));
        let stamp = Stamp::of(&own).ok();
        let paths = AreaPaths { folder: areas_folder(&own), ..AreaPaths::default() };
        // A link's companion is beside the file behind it.
        let file = if path.is_symlink() { &own } else { path };
        let (mut level, mut opening) = Opening::read(file, &paths, &Cache::new(cache, &own))?;
        opening.settle(&mut level).map_err(|fault| FileError::new(path, fault))?;

        let Opening { paths, cache, stores, manifests, stale, warnings, .. } = opening;
        let stamps = stores.iter().flat_map(|store| store.stamps()).chain([(MAIN.to_owned(), stamp)]).collect();
        let last = OnDisk { path: own, areas: paths.folder, level: level.clone(), manifests, stale, cache, stamps };
        *locked(&self.0) = LedgerState { last: Some(last), stores: stores.iter().map(Arc::downgrade).collect() };
        Ok((level, warnings))
    }
}
