//! Temporary files beside the ones that they will replace, and the clearing of those that a kill has left.
//!
//! While a process has any in a folder, it holds a lock on a marker there, `.landwright-OWNER.tmp`, and names
//! them `.landwright-OWNER-NUMBER.tmp`. One whose marker nobody holds is a leftover.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Weak};

use crate::grid::paging::locked;

const PREFIX: &str = ".landwright-";
const SUFFIX: &str = ".tmp";

static MARKERS: LazyLock<Mutex<HashMap<PathBuf, Weak<Marker>>>> = LazyLock::new(Mutex::default);

struct Marker {
    owner: String,
    path: PathBuf,
    issued: AtomicUsize,
    _lock: File,
}

impl Marker {
    fn of(folder: &Path) -> io::Result<Arc<Self>> {
        let mut markers = locked(&MARKERS);
        if let Some(marker) = markers.get(folder).and_then(Weak::upgrade) {
            return Ok(marker);
        }
        clear_leftovers(folder);
        let marker = Arc::new(Self::new(folder)?);
        markers.retain(|_, marker| marker.strong_count() > 0);
        markers.insert(folder.to_owned(), Arc::downgrade(&marker));
        Ok(marker)
    }

    fn new(folder: &Path) -> io::Result<Self> {
        loop {
            let owner = uuid::Uuid::new_v4().simple().to_string();
            let path = folder.join(format!("{PREFIX}{owner}{SUFFIX}"));
            let lock = File::create_new(&path)?;
            // On a disk without locks, nobody can tell a leftover either, and so nothing is cleared.
            lock.lock().ok();
            // Another process may have cleared it just before it was locked.
            if path.exists() {
                return Ok(Self { owner, path, issued: AtomicUsize::new(0), _lock: lock });
            }
        }
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// An unused name. Dropping it removes the file, if that is still there.
pub(crate) struct Temporary {
    pub path: PathBuf,
    _marker: Arc<Marker>,
}

impl Temporary {
    pub(crate) fn new_in(folder: &Path) -> io::Result<Self> {
        let marker = Marker::of(folder)?;
        let number = marker.issued.fetch_add(1, Ordering::Relaxed);
        Ok(Self { path: folder.join(format!("{PREFIX}{}-{number}{SUFFIX}", marker.owner)), _marker: marker })
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// Removes the temporary files of processes that have ended.
pub(crate) fn clear_leftovers(folder: &Path) {
    for name in super::folder::names_in(folder) {
        let Some(middle) = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX)) else { continue };
        let owner = middle.split('-').next().unwrap_or(middle);
        let marker = File::options().write(true).open(folder.join(format!("{PREFIX}{owner}{SUFFIX}")));
        let is_abandoned = match &marker {
            Ok(marker) => marker.try_lock().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if is_abandoned {
            fs::remove_file(folder.join(&name)).ok();
        }
    }
}
