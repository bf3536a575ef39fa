//! Saves a level, and those of its areas that differ from what is on disk.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard, Weak};

use rayon::prelude::*;
use uuid::Uuid;

use super::cache::{Cache, Head, Inputs, owned_sums};
use super::manifest::Manifest;
use super::stamp::Contents;
use super::transaction::{self, Transaction};
use super::{Ledger, LedgerState, MAIN, OnDisk, area_file, areas_folder, backup, destination, main_file, resolved};
use crate::grid::AreaKey;
use crate::grid::paging::locked;
use crate::level::{Entity, Level};
use crate::storage::atomic::{self, Staged, not_written};
use crate::storage::lock::FolderLock;
use crate::storage::{FileError, companion, git_command};
use crate::terrain::Terrain;

/// What a save does with one area.
#[derive(Clone, Copy, PartialEq)]
enum AreaAction {
    /// Its file is right, or cannot be read.
    Kept,
    Written,
}

struct Plan {
    id: Uuid,
    manifest: Manifest,
    inputs: Inputs,
    actions: BTreeMap<AreaKey, AreaAction>,
}

/// `is_checked` says that no file of `last` has been touched.
fn plan(
    level: &Level,
    entity: &Entity,
    terrain: &Terrain,
    prefix: String,
    last: Option<&OnDisk>,
    is_checked: bool,
) -> Plan {
    let id = entity.id;
    let old = last.and_then(|last| Some((last, last.level.terrains().get(&id)?, last.manifests.get(&id)?)));
    let old_files = old.map(|(.., manifest)| &manifest.files);
    let comparable = old.filter(|(last, was, _)| {
        area_file::repeated(&last.level, id) == area_file::repeated(level, id)
            && was.heights.blank().to_bits() == terrain.heights.blank().to_bits()
    });
    let changed = comparable.map(|(last, was, manifest)| {
        let mut changed = terrain.areas_changed_since(was);
        if terrain.is_live() || was.is_live() {
            let has_new_record =
                |&key: &AreaKey| terrain.record_in(terrain.cells_in(key)) != was.record_in(was.cells_in(key));
            changed.extend(terrain.all_areas().into_iter().filter(has_new_record));
        }
        changed.extend(last.stale.iter().filter(|(of, _)| *of == id).map(|(_, key)| key));
        let present = HashSet::<_>::from_iter(atomic::names_in(&last.areas));
        changed.extend(manifest.files.iter().filter(|&&key| {
            let name = manifest.file_name(key);
            manifest.is_version_1 || !is_checked && last.was_touched(&name) || !present.contains(&companion_name(&name))
        }));
        changed
    });
    let keys: BTreeSet<_> = match (&changed, old_files) {
        (Some(changed), Some(files)) if entity.extension().sparse => files.iter().chain(changed).copied().collect(),
        _ => terrain.all_areas().into_iter().collect(),
    };
    let mut manifest = Manifest::new(terrain, prefix);
    let mut actions = BTreeMap::new();
    for key in keys.into_iter().filter(|&key| terrain.cells_in(key).count() > 0) {
        let is_kept =
            old_files.is_some_and(|it| it.contains(&key)) && changed.as_ref().is_some_and(|it| !it.contains(&key));
        let is_needed = || {
            let is_added = terrain.areas().is_some_and(|areas| areas.added.contains(&key));
            let is_planted = terrain.scatter.count_in(key) > 0;
            !entity.extension().sparse
                || is_added
                || is_planted
                || terrain.record_in(terrain.cells_in(key)).is_some()
                || !terrain.is_unwritten(key)
        };
        if is_kept || is_needed() {
            actions.insert(
                key,
                if is_kept || terrain.trouble(key).is_some() { AreaAction::Kept } else { AreaAction::Written },
            );
            manifest.files.insert(key);
        }
    }
    Plan { id, manifest, inputs: Inputs::new(entity, terrain), actions }
}

/// Returns each streamed terrain with the prefix of its files: the one that it had, none for the first, or its UUID.
pub(super) fn with_prefixes(level: &Level, known: impl Fn(Uuid) -> Option<String>) -> Vec<(&Entity, &Terrain, String)> {
    let streamed: Vec<_> = level.placed_terrains().into_iter().filter(|(.., terrain)| terrain.is_streamed()).collect();
    let ids = || streamed.iter().map(|(entity, ..)| entity.id);
    let plain = ids().find(|&id| known(id).is_some_and(|it| it.is_empty())).or(ids().find(|&id| known(id).is_none()));
    let prefix = |id: Uuid| match known(id) {
        _ if Some(id) == plain => String::new(),
        Some(own) if !own.is_empty() => own,
        _ => format!("{}_", id.simple()),
    };
    streamed.iter().map(|&(entity, _, terrain)| (entity.as_ref(), terrain, prefix(entity.id))).collect()
}

/// An area's file that is staged.
struct Added {
    contents: Contents,
    /// It is a copy of the last one of that name.
    is_copy: bool,
}

/// A save that is all on disk, and not yet in place.
pub(crate) struct Saving<'a> {
    state: MutexGuard<'a, LedgerState>,
    new: OnDisk,
    main: Staged,
    /// It is `None` for a plain level.
    companion: Option<Staged>,
    /// It is `None` if no area is touched.
    transaction: Option<Transaction>,
    added: BTreeMap<String, Added>,
    /// The areas that the level no longer has, with their companions.
    removed: Vec<String>,
    /// The removed files that git tracks, which are left empty rather than deleted.
    emptied: HashSet<String>,
    unreadable_areas: HashSet<String>,
    warnings: Vec<String>,
    /// Last, so that it is let go once the rest has been cleared away.
    _lock: FolderLock,
}

impl Ledger {
    /// Writes a save beside the files that it will replace. It refuses to replace a file that another program has
    /// written since it was read, and keeps other writers waiting until the save is committed or dropped. `cache` is
    /// the folder of the caches of all levels.
    pub(crate) fn stage(&self, level: &Level, path: &Path, cache: Option<PathBuf>) -> Result<Saving<'_>, FileError> {
        // Half-derived ground is never written as finished.
        let level = &mut level.clone();
        if !level.is_derived() {
            level.derive_and_settle().map_err(|fault| FileError::new(path, fault))?;
        }
        let level = &*level;
        let own = resolved(path);
        let state = locked(&self.0);
        let lock = FolderLock::take(atomic::folder_of(&own))?;
        transaction::finish(&own)?;
        let last = state.last.as_ref();
        let in_place = last.filter(|last| last.path == own);
        if in_place.is_some_and(OnDisk::is_touched) {
            return Err(FileError::outdated(path));
        }
        let terrains = with_prefixes(level, |id| Some(last?.manifests.get(&id)?.prefix.clone()));
        let plans: Vec<_> = terrains
            .into_iter()
            .map(|(entity, terrain, prefix)| plan(level, entity, terrain, prefix, last, in_place.is_some()))
            .collect();
        let new = OnDisk {
            areas: areas_folder(&own),
            cache: Cache::new(cache, &own),
            level: level.clone(),
            manifests: plans.iter().map(|plan| (plan.id, Arc::new(plan.manifest.clone()))).collect(),
            stale: BTreeSet::new(),
            stamps: Default::default(),
            path: own.clone(),
        };
        if in_place.is_none() {
            destination::check(if path.is_symlink() { &own } else { path }, &new.manifests)?;
        }

        let mut needs_companion = false;
        let main = Staged::new(path, |out| {
            needs_companion = main_file::write(level, &new.manifests, None, out)?;
            Ok(())
        })?;
        // Git would stop at a companion that one branch has deleted and another has changed.
        let copy = companion::path_of(&own);
        let keeps_companion = needs_companion || copy.exists() && git_command::is_tracked(&copy);
        let companion = keeps_companion.then(|| main.copy_for(&copy)).transpose()?;

        let wanted: HashSet<_> = new.files().map(|(_, name)| name).collect();
        let old_names = match in_place {
            Some(last) if last.areas == new.areas => last.files().map(|(_, name)| name).collect(),
            // The world that it replaces goes whole.
            None if own.exists() => atomic::names_in(&new.areas).filter(|name| super::is_area_name(name)).collect(),
            _ => Vec::new(),
        };
        let gone = old_names.into_iter().filter(|name| !wanted.contains(name));
        let removed: Vec<_> = gone.flat_map(|name| [companion_name(&name), name]).collect();
        let tracked = if removed.is_empty() { HashSet::new() } else { git_command::tracked_in(&new.areas) };
        let emptied: HashSet<_> = removed.iter().filter(|name| tracked.contains(*name)).cloned().collect();

        let transaction = (!plans.is_empty() || !removed.is_empty()).then(|| Transaction::begin(&own)).transpose()?;
        let mut added = BTreeMap::new();
        let mut unreadable_areas = HashSet::new();
        let mut warnings = Vec::new();
        if let Some(transaction) = &transaction {
            for name in &emptied {
                transaction.add(name, |out| area_file::write_removed(out))?;
            }
            for plan in &plans {
                let stage = |(&key, &action): (&AreaKey, &AreaAction)| {
                    new.stage_area(transaction, plan, key, action, last).transpose()
                };
                added.extend(plan.actions.par_iter().filter_map(stage).collect::<Result<Vec<_>, _>>()?);
                for &key in plan.actions.keys() {
                    if let Some(trouble) = level.terrains()[&plan.id].trouble(key) {
                        unreadable_areas.insert(plan.manifest.file_name(key));
                        warnings.push(format!("saved without {trouble}"));
                    }
                }
            }
        }
        warnings.truncate(8);
        // Git and the engine take no lock, and staging may have taken a while.
        if in_place.is_some_and(OnDisk::is_touched) {
            return Err(FileError::outdated(path));
        }
        Ok(Saving {
            state,
            new,
            main,
            companion,
            transaction,
            added,
            removed,
            emptied,
            unreadable_areas,
            warnings,
            _lock: lock,
        })
    }
}

fn companion_name(name: &str) -> String {
    format!("{name}.{}", companion::EXTENSION)
}

impl OnDisk {
    fn stage_area(
        &self,
        transaction: &Transaction,
        plan: &Plan,
        key: AreaKey,
        action: AreaAction,
        last: Option<&OnDisk>,
    ) -> Result<Option<(String, Added)>, FileError> {
        let name = plan.manifest.file_name(key);
        let terrain = &self.level.terrains()[&plan.id];
        let contents_of = |path: &Path| Contents::of(path).map_err(|error| not_written(path, error));
        if let Some(last) = last.filter(|_| action == AreaAction::Kept) {
            let old = last.areas.join(&name);
            if last.areas == self.areas {
                return Ok(None);
            } else if old.is_file() && !last.was_touched(&name) {
                let contents = contents_of(&transaction.add_copy(&name, &old)?)?;
                if companion::path_of(&old).is_file() {
                    transaction.add_copy(&companion_name(&name), &companion::path_of(&old))?;
                }
                self.cache.copy_from(&last.cache, &name);
                return Ok(Some((name, Added { contents, is_copy: true })));
            }
        }
        // Read first, so that damage that is only found now is not written out as flat ground.
        let _held = terrain.store().map(|store| store.area(key));
        let is_replaced = || last.is_some_and(|last| last.was_touched(&name));
        match terrain.trouble(key) {
            Some(_) if action == AreaAction::Kept && !is_replaced() => return Ok(None),
            Some(trouble) => return Err(FileError::new(&self.path, format!("was not written: {trouble}"))),
            None => {}
        }
        let file = transaction.add(&name, |out| area_file::write(&self.level, plan.id, key, out))?;
        // An edited tile may have failed to come back from the spill file just now.
        if let Some(trouble) = terrain.trouble(key) {
            return Err(FileError::new(&self.path, format!("was not written; save again to go without {trouble}")));
        }
        transaction.add_copy(&companion_name(&name), &file)?;
        let contents = contents_of(&file)?;
        self.cache.write_scatter(&name, contents, &terrain.scatter, key);
        self.cache.write_owned_sums(&name, contents, &owned_sums(terrain, key));
        let record = terrain.record_in(terrain.cells_in(key));
        self.cache.write(&name, &Head::with_mips(terrain, key, contents, plan.inputs.of(terrain, key), record));
        Ok(Some((name, Added { contents, is_copy: false })))
    }
}

impl Saving<'_> {
    /// Keeps the level that is about to be replaced as `backup`.
    pub(crate) fn back_up_old(&self, backup: &Path) -> Result<(), FileError> {
        let in_place = self.state.last.as_ref().filter(|last| last.path == self.new.path);
        let areas = &in_place.unwrap_or(&self.new).areas;
        let replaced = self.added.keys().chain(&self.removed).map(String::as_str).filter(|_| *areas == self.new.areas);
        let old = backup::Old {
            main: &self.new.path,
            areas,
            replaced: replaced.collect(),
            unreadable_areas: &self.unreadable_areas,
        };
        backup::back_up(&old, backup)
    }

    /// Puts the files in place, and returns warnings.
    pub(crate) fn commit(mut self) -> Result<Vec<String>, FileError> {
        let stores: Vec<_> = self.state.stores.iter().filter_map(Weak::upgrade).collect();
        let removed = HashSet::<_>::from_iter(&self.removed);
        let mut copies = Vec::new();
        if let Some(last) = &self.state.last {
            for (key, name) in last.files() {
                let old = last.areas.join(&name);
                match self.added.get(&name) {
                    Some(added) if added.is_copy => copies.push((key, old, self.new.areas.join(name))),
                    None if last.areas == self.new.areas && !removed.contains(&name) => {}
                    _ => {
                        for store in &stores {
                            store.release_file(key, &old, None).map_err(|error| not_written(&self.new.path, error))?;
                        }
                    }
                }
            }
        }
        let has_companion = self.companion.is_some();
        if let Some(transaction) = self.transaction {
            self.removed.retain(|name| !self.emptied.contains(name));
            transaction.commit(self.main, self.companion, self.removed)?;
        } else {
            // The level first: with its mark, it does not depend on its companion.
            self.main.commit()?;
            self.companion.map(Staged::commit).transpose()?;
        }
        if !has_companion {
            std::fs::remove_file(companion::path_of(&self.new.path)).ok();
        }
        for (key, old, new) in &copies {
            for store in &stores {
                store.release_file(*key, old, Some(new)).ok();
            }
        }
        // A file that this save left alone keeps its stamp, so a change that came meanwhile is still noticed.
        let in_place = self.state.last.as_ref().filter(|last| last.areas == self.new.areas);
        let is_left_alone = |name: &str| name != MAIN && !self.added.contains_key(name);
        self.new.note_stamps(|name| *in_place.filter(|_| is_left_alone(name))?.stamps.get(name)?);
        for (name, added) in &self.added {
            if let Some(&Some(stamp)) = self.new.stamps.get(name) {
                self.new.cache.restamp(name, Contents { stamp, ..added.contents });
            }
        }
        if self.new.level.has_placers() && !self.new.manifests.is_empty() {
            self.new.cache.note_settled(&self.new.level.identity());
        }
        self.state.last = Some(self.new);
        Ok(self.warnings)
    }
}
