//! Saves a level, and those of its areas that differ from what is on disk.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};

use glam::Vec3Swizzles;
use rayon::prelude::*;
use uuid::Uuid;

use super::cache::{Cache, Head, Stamp};
use super::manifest::{Manifest, unparented};
use super::transaction::{self, Transaction};
use super::{Accounts, Ledger, OnDisk, area_file, areas_folder, resolved};
use crate::level::components::LightKind;
use crate::level::{Entity, Level, Role};
use crate::storage::atomic::{self, Staged, not_written};
use crate::storage::{FileError, level_file};
use crate::terrain::Terrain;
use crate::terrain::areas::AreaKey;
use crate::terrain::paging::locked;

/// The entities of each terrain's areas, in order.
pub(super) type Homes = BTreeMap<(Uuid, AreaKey), Vec<Uuid>>;

/// A group goes whole to the area that its topmost entity stands in. What is world-wide has no home.
fn homes(level: &Level) -> Homes {
    let streamed: Vec<_> = level.placed_terrains().into_iter().filter(|(.., terrain)| terrain.is_streamed()).collect();
    if streamed.is_empty() {
        return Homes::new();
    }
    let is_top = |entity: &&Arc<Entity>| entity.parent.is_none_or(|id| streamed.iter().any(|(it, ..)| it.id == id));
    let top_of = |entity| level.lineage(entity).find(is_top).unwrap_or(entity);
    let is_local = |entity: &Entity| match entity.role {
        Role::Prop | Role::Character | Role::Probe => entity.component("Camera").is_none(),
        Role::Light => entity.light.is_some_and(|light| light.kind != LightKind::Directional),
        _ => false,
    };
    let wide: HashSet<_> =
        level.entities().filter(|entity| !is_local(entity)).map(|entity| top_of(entity).id).collect();
    let (mut homes, mut found) = (Homes::new(), HashMap::new());
    for (entity, top) in
        level.entities().map(|entity| (entity, top_of(entity))).filter(|(_, top)| !wide.contains(&top.id))
    {
        let home = found.entry(top.id).or_insert_with(|| {
            streamed.iter().find_map(|(ground, pose, terrain)| {
                let cell = terrain.layout.to_grid(pose.to_local(level.pose(top).position).xz()).floor().as_ivec2();
                terrain.has_cell(cell).then_some((ground.id, AreaKey::of(cell)))
            })
        });
        home.inspect(|&home| homes.entry(home).or_default().push(entity.id));
    }
    homes
}

/// What becomes of one area.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// Its file is right, or cannot be read.
    Kept,
    Written,
}

struct Plan {
    id: Uuid,
    manifest: Manifest,
    fates: BTreeMap<AreaKey, Fate>,
}

fn entities_in(level: &Level, homes: &Homes, home: (Uuid, AreaKey)) -> Vec<Arc<Entity>> {
    homes.get(&home).into_iter().flatten().filter_map(|&id| level.entity(id).cloned()).collect()
}

fn is_dressed(level: &Level, homes: &Homes, (id, key): (Uuid, AreaKey)) -> bool {
    homes.contains_key(&(id, key)) || level.terrains()[&id].scatter.plots(key.cells()).next().is_some()
}

fn plan(
    level: &Level,
    homes: &Homes,
    (entity, terrain): (&Entity, &Terrain),
    prefix: String,
    last: Option<&OnDisk>,
) -> Plan {
    let id = entity.id;
    let old = last.and_then(|last| Some((last, last.level.terrains().get(&id)?, last.manifests.get(&id)?)));
    let old_files = old.map(|(.., manifest)| &manifest.files);
    let comparable = old.filter(|(last, was, _)| {
        area_file::repeated(&last.level, id) == area_file::repeated(level, id)
            && was.heights.blank().to_bits() == terrain.heights.blank().to_bits()
    });
    let changed = comparable.map(|(last, was, _)| {
        let is_same = |home: (Uuid, AreaKey)| {
            let [new, old] =
                [(level, homes), (&last.level, &last.homes)].map(|(level, homes)| entities_in(level, homes, home));
            new.len() == old.len()
                && new.iter().zip(&old).all(|(new, old)| Arc::ptr_eq(new, old) || new.json() == old.json())
        };
        let moved = homes.keys().chain(last.homes.keys()).filter(|home| home.0 == id && !is_same(**home));
        terrain.areas_changed_since(was).into_iter().chain(moved.map(|home| home.1)).collect::<BTreeSet<_>>()
    });
    let keys: BTreeSet<_> = match (&changed, old_files) {
        (Some(changed), Some(files)) if entity.record().sparse => files.iter().chain(changed).copied().collect(),
        _ => terrain.all_areas().into_iter().collect(),
    };
    let mut manifest = Manifest {
        prefix,
        unwritten_m: terrain.heights.blank(),
        has_traces: terrain.traces.is_some(),
        ..Manifest::default()
    };
    let mut fates = BTreeMap::new();
    for key in keys.into_iter().filter(|&key| terrain.cells_in(key).count() > 0) {
        let is_kept =
            old_files.is_some_and(|it| it.contains(&key)) && changed.as_ref().is_some_and(|it| !it.contains(&key));
        let is_needed = || {
            let is_added = terrain.areas.as_ref().is_some_and(|areas| areas.added.contains(&key));
            !entity.record().sparse || is_added || is_dressed(level, homes, (id, key)) || !terrain.is_unwritten(key)
        };
        if is_kept || is_needed() {
            fates.insert(key, if is_kept || terrain.trouble(key).is_some() { Fate::Kept } else { Fate::Written });
            manifest.files.insert(key);
        }
    }
    Plan { id, manifest, fates }
}

fn plans(level: &Level, homes: &Homes, last: Option<&OnDisk>) -> Vec<Plan> {
    let streamed: Vec<_> = level.placed_terrains().into_iter().filter(|(.., terrain)| terrain.is_streamed()).collect();
    let known = |id: Uuid| Some(last?.manifests.get(&id)?.prefix.clone());
    let mut is_plain_taken = streamed.iter().any(|(entity, ..)| known(entity.id).is_some_and(|it| it.is_empty()));
    let plan = |(entity, _, terrain): (&Arc<Entity>, _, &Terrain)| {
        let new = || {
            if std::mem::replace(&mut is_plain_taken, true) {
                format!("{}_", entity.id.simple())
            } else {
                String::new()
            }
        };
        plan(level, homes, (entity, terrain), known(entity.id).unwrap_or_else(new), last)
    };
    streamed.into_iter().map(plan).collect()
}

/// A save that is all on disk, and not yet in place.
pub(crate) struct Saving<'a> {
    accounts: MutexGuard<'a, Accounts>,
    new: OnDisk,
    main: Staged,
    /// None if no area is touched.
    transaction: Option<Transaction>,
    /// Each file that it adds, with the stamp that it will have if it is a copy of the last one of that name.
    staged: BTreeMap<String, Option<Stamp>>,
    removed: Vec<String>,
    warnings: Vec<String>,
}

impl Ledger {
    /// `cache` is the folder for the digests of all levels.
    pub(crate) fn stage(&self, level: &Level, path: &Path, cache: Option<PathBuf>) -> Result<Saving<'_>, FileError> {
        let (accounts, own) = (locked(&self.0), resolved(path));
        let (homes, last) = (homes(level), accounts.last.as_ref());
        let plans = plans(level, &homes, last);
        let manifests: BTreeMap<_, _> = plans.iter().map(|plan| (plan.id, Arc::new(plan.manifest.clone()))).collect();
        let new = OnDisk {
            cache: Cache::new(cache, &own),
            path: own,
            level: level.clone(),
            manifests,
            homes,
            stamps: Default::default(),
        };
        let main = Staged::new(path, |out| write_main(&new, out))?;
        let wanted: HashSet<_> = new.file_names().collect();
        let mut removed = match last.filter(|last| last.path == new.path) {
            Some(last) => last.file_names().collect(),
            // The world that it replaces goes whole.
            None if new.path.exists() => transaction::area_files(&areas_folder(&new.path)),
            None => Vec::new(),
        };
        removed.retain(|name| !wanted.contains(name));
        let transaction =
            (!plans.is_empty() || !removed.is_empty()).then(|| Transaction::begin(&new.path)).transpose()?;
        let (mut staged, mut warnings) = (BTreeMap::new(), Vec::new());
        for (plan, transaction) in plans.iter().zip(transaction.iter().cycle()) {
            let stage =
                |(&key, &fate): (&AreaKey, &Fate)| new.stage_area(transaction, plan, key, fate, last).transpose();
            staged.extend(plan.fates.par_iter().filter_map(stage).collect::<Result<Vec<_>, _>>()?);
            let troubles = plan.fates.keys().filter_map(|&key| level.terrains().get(&plan.id)?.trouble(key));
            warnings.extend(troubles.take(8).map(|trouble| format!("saved without {trouble}")));
        }
        Ok(Saving { accounts, new, main, transaction, staged, removed, warnings })
    }
}

fn write_main(world: &OnDisk, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let mut writing = level_file::Writing::default();
    let (level, anchored) = (&world.level, world.homes.values().flatten().collect::<HashSet<_>>());
    let json = |entity: &Arc<Entity>| match world.manifests.get(&entity.id) {
        Some(manifest) => manifest.stand_in_for(unparented(level, entity, entity.json().clone())),
        None => unparented(level, entity, writing.entity(entity, level.terrains().get(&entity.id))),
    };
    let entities = level.entities().filter(|entity| !anchored.contains(&entity.id)).map(json).collect();
    writing.level(level, entities, out)
}

impl OnDisk {
    fn files(&self) -> impl Iterator<Item = (AreaKey, String)> {
        self.manifests.values().flat_map(|manifest| manifest.files.iter().map(|&key| (key, manifest.file_name(key))))
    }

    pub(super) fn file_names(&self) -> impl Iterator<Item = String> {
        self.files().map(|(_, name)| name)
    }

    fn stage_area(
        &self,
        transaction: &Transaction,
        plan: &Plan,
        key: AreaKey,
        fate: Fate,
        last: Option<&OnDisk>,
    ) -> Result<Option<(String, Option<Stamp>)>, FileError> {
        let (name, terrain) = (plan.manifest.file_name(key), &self.level.terrains()[&plan.id]);
        let stamp_of = |path: &Path| Stamp::of(path).map_err(|error| not_written(path, error));
        if let Some(last) = last.filter(|_| fate == Fate::Kept) {
            let old = areas_folder(&last.path).join(&name);
            if last.path == self.path {
                return Ok(None);
            } else if let Ok(mut file) = File::open(&old) {
                let stamp = stamp_of(&transaction.add(&name, |out| std::io::copy(&mut file, out).map(drop))?)?;
                last.cache.read(&name, stamp_of(&old)?).inspect(|digest| self.cache.write(&name, stamp, digest));
                return Ok(Some((name, Some(stamp))));
            }
        }
        // Read first, so that damage that is only found now is not written out as flat ground.
        let _held = terrain.shelf.as_ref().map(|shelf| shelf.area(key));
        match terrain.trouble(key) {
            Some(_) if fate == Fate::Kept => return Ok(None),
            Some(trouble) => return Err(FileError::new(&self.path, format!("was not written: {trouble}"))),
            None => {}
        }
        let anchored = entities_in(&self.level, &self.homes, (plan.id, key));
        let file = transaction.add(&name, |out| area_file::write(&self.level, plan.id, key, &anchored, out))?;
        self.cache.write(
            &name,
            stamp_of(&file)?,
            &Head::with_sketch(terrain, key, is_dressed(&self.level, &self.homes, (plan.id, key))),
        );
        Ok(Some((name, None)))
    }
}

impl Saving<'_> {
    /// Whether it would replace a file that another program has written since we read it.
    pub(crate) fn is_outdated(&self) -> bool {
        let last = self.accounts.last.as_ref().filter(|last| last.path == self.new.path);
        last.is_some_and(|last| {
            last.was_touched("") || self.staged.keys().chain(&self.removed).any(|name| last.was_touched(name))
        })
    }

    /// Keeps the main file that is about to be replaced as `backup`, and beside that the areas that are.
    pub(crate) fn back_up_old(&self, backup: &Path) -> Result<(), FileError> {
        let (folder, kept) = (areas_folder(&self.new.path), areas_folder(backup));
        transaction::area_files(&kept).into_iter().for_each(|name| drop(fs::remove_file(kept.join(name))));
        atomic::back_up(&self.new.path, backup)?;
        self.staged
            .keys()
            .chain(&self.removed)
            .try_for_each(|name| atomic::back_up(&folder.join(name), &kept.join(name)))
    }

    /// Returns warnings.
    pub(crate) fn commit(mut self) -> Result<Vec<String>, FileError> {
        let stores: Vec<_> = self.accounts.stores.iter().filter_map(std::sync::Weak::upgrade).collect();
        let (last, removed) =
            (self.accounts.last.as_ref().filter(|_| !stores.is_empty()), HashSet::<_>::from_iter(&self.removed));
        let (mut copies, new_folder) = (Vec::new(), areas_folder(&self.new.path));
        for (last, (key, name)) in last.into_iter().flat_map(|last| last.files().map(move |file| (last, file))) {
            let old = areas_folder(&last.path).join(&name);
            match self.staged.get(&name) {
                Some(Some(stamp)) => copies.push((key, old, new_folder.join(name), *stamp)),
                None if last.path == self.new.path && !removed.contains(&name) => {}
                _ => stores
                    .iter()
                    .try_for_each(|it| it.let_go(key, &old, None))
                    .map_err(|error| not_written(&self.new.path, error))?,
            }
        }
        let removed = HashSet::<_>::from_iter(self.removed.clone());
        match self.transaction {
            Some(transaction) => transaction.commit(self.main, self.removed)?,
            None => self.main.commit()?,
        }
        for ((key, old, new, stamp), store) in
            copies.iter().flat_map(|copy| stores.iter().map(move |store| (copy, store)))
        {
            store.let_go(*key, old, Some((new, *stamp))).ok();
        }
        self.new.stamps = self
            .accounts
            .last
            .take()
            .filter(|last| last.path == self.new.path)
            .map(|last| last.stamps)
            .unwrap_or_default();
        self.new.stamps.retain(|name, _| !removed.contains(name));
        self.new.note_stamps(self.staged.into_keys().chain([String::new()]));
        self.accounts.last = Some(self.new);
        Ok(self.warnings)
    }
}
