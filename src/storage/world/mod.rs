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

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use uuid::Uuid;

use crate::level::Level;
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
}

/// One name for a file, however it was reached. It need not exist.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(super::atomic::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn areas_folder(level: &Path) -> PathBuf {
    level.with_extension("areas")
}
