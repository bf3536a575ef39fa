//! Replaces a main file and any of its areas together.
//!
//! The new files are first all written to `NAME.areas/.saving/`. The record that then appears there decides
//! it: without one the old world is whole, and with one the next opening finishes the moves.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::areas_folder;
use super::manifest::is_area_name;
use crate::storage::atomic::{self, Staged, not_written, sync_folder};
use crate::storage::{FileError, json};

const FOLDER: &str = ".saving";
const RECORD: &str = "commit.json";
const MAIN: &str = "main";

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    removed: Vec<String>,
}

/// Dropping it before its commit takes its files away.
pub(super) struct Transaction {
    level: PathBuf,
    staging: PathBuf,
    _alone: Option<File>,
}

/// Waits for any other program that is saving this level, on the systems that can lock a folder.
pub(super) fn alone_in(level: &Path) -> Option<File> {
    File::open(areas_folder(level)).ok().filter(|folder| folder.lock().is_ok())
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

pub(super) fn area_files(folder: &Path) -> Vec<String> {
    names_in(folder).filter(|name| is_area_name(name)).collect()
}

/// Finishes a save that was decided, if there is one.
pub(super) fn finish(level: &Path) -> Result<(), FileError> {
    let folder = areas_folder(level);
    let (staging, record) = (folder.join(FOLDER), folder.join(FOLDER).join(RECORD));
    if !record.exists() {
        return Ok(());
    }
    let Record { removed, .. } = json::read_typed(&record)?;
    let moves = || {
        area_files(&staging).into_iter().try_for_each(|name| fs::rename(staging.join(&name), folder.join(&name)))?;
        if staging.join(MAIN).exists() {
            fs::rename(staging.join(MAIN), level)?;
        }
        removed
            .iter()
            .filter(|name| is_area_name(name) && !name.contains(['/', '\\']))
            .for_each(|name| drop(fs::remove_file(folder.join(name))));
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
        let (folder, staging) = (areas_folder(level), areas_folder(level).join(FOLDER));
        if !folder.is_dir() {
            fs::create_dir(&folder).map_err(|error| not_written(&folder, error))?;
        }
        let alone = alone_in(level);
        finish(level)?;
        fs::remove_dir_all(&staging).ok();
        fs::create_dir(&staging).map_err(|error| not_written(&folder, error))?;
        Ok(Self { level: level.to_owned(), staging, _alone: alone })
    }

    /// Returns where the file is until the commit.
    pub(super) fn add(
        &self,
        name: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, FileError> {
        let (staged, target) = (self.staging.join(name), areas_folder(&self.level).join(name));
        let write = || {
            atomic::check_replaceable(&target)?;
            let mut out = BufWriter::with_capacity(1 << 16, File::create(&staged)?);
            contents(&mut out)?;
            out.into_inner()?.sync_all()
        };
        write().map_err(|error| not_written(&target, error)).map(|()| staged)
    }

    pub(super) fn commit(self, main: Staged, removed: Vec<String>) -> Result<(), FileError> {
        main.park(&self.staging.join(MAIN))?;
        sync_folder(&self.staging);
        json::write_typed(&self.staging.join(RECORD), &Record { version: 1, removed })?;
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
