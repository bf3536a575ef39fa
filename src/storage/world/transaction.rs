//! Replaces a main file and any of its areas together.
//!
//! The new files are first all written to `NAME.areas/.saving/`. The record that then appears there decides
//! it: without one the old world is whole, and with one the next opening finishes the moves.
//! All of it is done under the lock of the level's folder.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::areas_folder;
use super::manifest::is_area_or_companion;
use crate::storage::atomic::{self, Staged, names_in, not_written, sync_folder};
use crate::storage::{FileError, companion, json};

const FOLDER: &str = ".saving";
const RECORD: &str = "commit.json";
const MAIN: &str = "main";

#[derive(Serialize, Deserialize)]
struct CommitRecord {
    version: u32,
    removed: Vec<String>,
}

/// Dropping it before its commit takes its files away.
pub(super) struct Transaction {
    level: PathBuf,
    staging: PathBuf,
}

/// With their companions.
pub(super) fn area_files(folder: &Path) -> Vec<String> {
    names_in(folder).filter(|name| is_area_or_companion(name)).collect()
}

/// Finishes a save that was decided, and clears away one that was not.
pub(super) fn finish(level: &Path) -> Result<(), FileError> {
    let folder = areas_folder(level);
    let staging = folder.join(FOLDER);
    let record = folder.join(FOLDER).join(RECORD);
    if !record.exists() {
        if fs::remove_dir_all(&staging).is_ok() {
            // Only if it is empty.
            fs::remove_dir(&folder).ok();
        }
        return Ok(());
    }
    let CommitRecord { removed, .. } = json::read_typed(&record)?;
    let moves = || {
        for name in area_files(&staging) {
            atomic::rename(&staging.join(&name), &folder.join(&name))?;
        }
        let main = staging.join(MAIN);
        for (from, to) in [(main.clone(), level.to_owned()), (companion::path_of(&main), companion::path_of(level))] {
            if from.exists() {
                atomic::rename(&from, &to)?;
            }
        }
        for name in removed.iter().filter(|name| is_area_or_companion(name) && !name.contains(['/', '\\'])) {
            fs::remove_file(folder.join(name)).ok();
        }
        [&folder, atomic::folder_of(level)].into_iter().for_each(sync_folder);
        fs::remove_file(&record)
    };
    moves().map_err(|error| {
        FileError::new(
            level,
            format!("its last save is safe in {}, but could not be put in place: {error}", staging.display()),
        )
    })?;
    fs::remove_dir_all(&staging).ok();
    Ok(())
}

impl Transaction {
    pub(super) fn begin(level: &Path) -> Result<Self, FileError> {
        let folder = areas_folder(level);
        let staging = areas_folder(level).join(FOLDER);
        fs::create_dir_all(&staging).map_err(|error| not_written(&folder, error))?;
        Ok(Self { level: level.to_owned(), staging })
    }

    /// Returns where the file is until the commit.
    pub(super) fn add(
        &self,
        name: &str,
        contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<PathBuf, FileError> {
        let staged = self.staging.join(name);
        let target = areas_folder(&self.level).join(name);
        let write = || {
            atomic::check_replaceable(&target)?;
            let mut out = BufWriter::with_capacity(1 << 16, File::create(&staged)?);
            contents(&mut out)?;
            out.into_inner()?.sync_all()
        };
        write().map_err(|error| not_written(&target, error)).map(|()| staged)
    }

    pub(super) fn add_copy(&self, name: &str, original: &Path) -> Result<PathBuf, FileError> {
        self.add(name, |out| io::copy(&mut File::open(original)?, out).map(drop))
    }

    /// `copy` is the main file's companion.
    pub(super) fn commit(self, main: Staged, copy: Option<Staged>, removed: Vec<String>) -> Result<(), FileError> {
        if let Some(copy) = copy {
            copy.park(&companion::path_of(&self.staging.join(MAIN)))?;
        }
        main.park(&self.staging.join(MAIN))?;
        sync_folder(&self.staging);
        json::write_typed(&self.staging.join(RECORD), &CommitRecord { version: 1, removed })?;
        finish(&self.level)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.staging.join(RECORD).exists() {
            fs::remove_dir_all(&self.staging).ok();
            // Only if it is empty.
            fs::remove_dir(areas_folder(&self.level)).ok();
        }
    }
}
