//! A level on disk: its main file, and for each streamed terrain the area files in `NAME.areas/`.
//!
//! The main file stays a level that the engine loads. In place of a streamed terrain it has an entity with
//! only a Transform, whose `landwright` key holds the Terrain component and the list of its files.

mod area_file;
mod cache;
mod manifest;
mod open;
mod save;
mod store;
mod transaction;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use uuid::Uuid;

use crate::level::Level;
use crate::terrain::paging::locked;
use manifest::Manifest;

/// What a level's files hold, so that a save can leave alone those that it would not change.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<Accounts>);

#[derive(Default)]
struct Accounts {
    last: Option<OnDisk>,
    /// They read the files as they were at opening, for as long as undo may go back there.
    stores: Vec<Weak<store::Store>>,
}

struct OnDisk {
    path: PathBuf,
    level: Level,
    manifests: BTreeMap<Uuid, Arc<Manifest>>,
    /// The file that each entity came from or went to, if that is an area's.
    homes: save::Homes,
    cache: cache::Cache,
    stamps: Stamps,
}

/// Of the main file, under no name, and of each area's.
type Stamps = HashMap<String, Option<cache::Stamp>>;

impl OnDisk {
    fn stamp_of(&self, name: &str) -> Option<cache::Stamp> {
        cache::Stamp::of(&if name.is_empty() { self.path.clone() } else { areas_folder(&self.path).join(name) }).ok()
    }

    fn note_stamps(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            self.stamps.insert(name.clone(), self.stamp_of(&name));
        }
    }

    /// A file that is gone has nothing to lose.
    fn was_touched(&self, name: &str) -> bool {
        self.stamp_of(name).is_some_and(|now| self.stamps.get(name).is_some_and(|then| *then != Some(now)))
    }
}

impl Ledger {
    /// The level as it was last read or written, if another program has written any of its files since.
    pub(crate) fn touched(&self) -> Option<(PathBuf, Level)> {
        let accounts = locked(&self.0);
        let last = accounts.last.as_ref().filter(|last| last.stamps.keys().any(|name| last.was_touched(name)))?;
        Some((last.path.clone(), last.level.clone()))
    }

    /// Takes the files as they are now for ours, to be replaced.
    pub(crate) fn accept_files(&self) {
        if let Some(last) = &mut locked(&self.0).last {
            last.note_stamps(Vec::from_iter(last.stamps.keys().cloned()));
        }
    }

    /// Goes on from a later opening of the same file.
    pub(crate) fn take_over(&self, other: &Self) {
        let (ours, theirs) = (&mut *locked(&self.0), &mut *locked(&other.0));
        ours.last = theirs.last.take();
        ours.stores.append(&mut theirs.stores);
    }
}

/// One name for a file, however it was reached. It need not exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(super::atomic::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn areas_folder(level: &Path) -> PathBuf {
    level.with_extension("areas")
}
