//! A level on disk: its main file, and for each streamed terrain the area files in `NAME.areas/`.
//!
//! The main file has every entity, and is a level that the engine loads. An area file has only ground: its
//! layers, which are authored, and the finished samples, which opening derives again if they are out of date.

mod area_file;
mod backup;
mod cache;
mod destination;
pub(crate) mod for_diff;
mod main_file;
mod manifest;
pub(crate) mod merged;
mod open;
mod plants;
mod save;
mod stamp;
mod store;
#[cfg(test)]
mod tests;
mod transaction;
mod view;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use uuid::Uuid;

use super::level_file;
use crate::grid::AreaKey;
use crate::grid::paging::locked;
use crate::level::Level;
use manifest::Manifest;
pub(crate) use manifest::is_area_name;
use stamp::Stamp;
pub(crate) use view::shown_cells;

/// Remembers what a level's files hold, so that a save can leave alone those that it would not change.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<LedgerState>);

#[derive(Default)]
struct LedgerState {
    last: Option<OnDisk>,
    /// They read the files as they were at opening, for as long as undo may go back there.
    stores: Vec<Weak<store::Store>>,
}

/// The manifest of each streamed terrain, by its UUID.
type Manifests = BTreeMap<Uuid, Arc<Manifest>>;

struct OnDisk {
    path: PathBuf,
    areas: PathBuf,
    level: Level,
    manifests: Manifests,
    /// The areas whose files lag behind `level`, after a merge or a save in the engine.
    stale: BTreeSet<(Uuid, AreaKey)>,
    cache: cache::Cache,
    /// The stamp of each area's file by name, and of the main file under [`MAIN`].
    stamps: HashMap<String, Option<Stamp>>,
}

const MAIN: &str = "";

impl OnDisk {
    fn files(&self) -> impl Iterator<Item = (AreaKey, String)> {
        self.manifests.values().flat_map(|manifest| manifest.files.iter().map(|&key| (key, manifest.file_name(key))))
    }

    fn stamp_of(&self, name: &str) -> Option<Stamp> {
        Stamp::of(&if name == MAIN { self.path.clone() } else { self.areas.join(name) }).ok()
    }

    /// It looks only at the files whose stamps are not `known`.
    fn note_stamps(&mut self, known: impl Fn(&str) -> Option<Stamp>) {
        let names = self.files().map(|(_, name)| name).chain([MAIN.to_owned()]);
        self.stamps = names.map(|name| (name.clone(), known(&name).or_else(|| self.stamp_of(&name)))).collect();
    }

    /// A file that is gone has nothing to lose.
    fn was_touched(&self, name: &str) -> bool {
        self.stamp_of(name).is_some_and(|now| self.stamps.get(name).is_some_and(|then| *then != Some(now)))
    }

    fn is_touched(&self) -> bool {
        self.stamps.keys().any(|name| self.was_touched(name))
    }
}

impl Ledger {
    /// The level as it was last read or written, if another program has written any of its files since.
    pub(crate) fn touched(&self) -> Option<(PathBuf, Level)> {
        let state = locked(&self.0);
        let last = state.last.as_ref().filter(|last| last.is_touched())?;
        Some((last.path.clone(), last.level.clone()))
    }

    /// The level just as its files hold it.
    pub(crate) fn stored_level(&self) -> Option<Level> {
        Some(locked(&self.0).last.as_ref()?.level.clone())
    }

    /// Takes the files as they are now for ours, to be replaced.
    pub(crate) fn accept_files(&self) {
        if let Some(last) = &mut locked(&self.0).last {
            last.note_stamps(|_| None);
        }
    }

    /// Takes the files for ours as a later opening found them, which gave the same level.
    pub(crate) fn accept_files_of(&self, later: &Self) {
        if let Some((last, found)) = locked(&self.0).last.as_mut().zip(locked(&later.0).last.take()) {
            *last = OnDisk { level: last.level.clone(), ..found };
        }
    }

    /// Goes on from a later opening of the same file.
    pub(crate) fn take_over(&self, other: &Self) {
        let ours = &mut *locked(&self.0);
        let theirs = &mut *locked(&other.0);
        ours.last = theirs.last.take();
        ours.stores.append(&mut theirs.stores);
    }
}

/// The canonical path of a file, however it was reached. The file need not exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(super::atomic::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

/// No two levels of one folder share theirs, as `w.jarviglevel` and `w.new` would by their stem.
pub(crate) fn areas_folder(level: &Path) -> PathBuf {
    if level.extension().is_some_and(|it| it.eq_ignore_ascii_case(level_file::EXTENSION)) {
        return level.with_extension("areas");
    }
    let mut name = level.as_os_str().to_owned();
    name.push("_areas");
    name.into()
}

/// Where each area's file is.
#[derive(Clone, Default)]
pub(crate) struct AreaPaths {
    pub folder: PathBuf,
    /// By name, the files of another version of the level that are not the same as those in `folder`.
    pub elsewhere: HashMap<String, PathBuf>,
}

impl AreaPaths {
    fn of(&self, name: &str) -> PathBuf {
        self.elsewhere.get(name).cloned().unwrap_or_else(|| self.folder.join(name))
    }
}
