//! The folder that a project is exported to, and updating it in place.
//!
//! New files wait in a folder of their own until all are made, and are then moved in together. A file is replaced or
//! removed only while it is as Landwright wrote it, which the manifest's checksums tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::error::{ProjectError, Result};
use super::manifest::{self, Manifest, Unit};
use super::moves::Moves;
use super::target::Target;
use crate::storage::library::locked;
use crate::storage::lock::FolderLock;
use crate::storage::{FileError, atomic};

/// The engines pass over a name that starts with a dot.
const STAGING: &str = ".landwright-staging";

/// A new file that waits to be moved in.
struct Waiting {
    at: PathBuf,
    /// It is a start for a file that the engine or the user goes on to change, so that is no news.
    is_starter: bool,
}

struct Staging(PathBuf);

impl Drop for Staging {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}

pub(super) struct Folder {
    pub path: PathBuf,
    old: Option<Manifest>,
    new: Mutex<Manifest>,
    waiting: Mutex<BTreeMap<String, Waiting>>,
    /// These three must be dropped in this order.
    staging: Staging,
    _lock: FolderLock,
    made: Moves,
}

/// What an update did to the folder.
#[derive(Default)]
pub(super) struct Changes {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
    /// How many of the user's files stand where new ones would, with the starters.
    pub kept: usize,
    /// Those of them that are no starters.
    pub in_the_way: Vec<String>,
    /// Files that are needed no longer, and that the user has changed.
    pub left_behind: Vec<String>,
}

/// What the makers of files share. Any thread may use it.
#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub path: &'a Path,
    old: Option<&'a Manifest>,
    new: &'a Mutex<Manifest>,
    waiting: &'a Mutex<BTreeMap<String, Waiting>>,
}

/// The files of one unit.
pub(super) struct Files<'a> {
    output: Output<'a>,
    names: Vec<String>,
}

impl Files<'_> {
    /// `name` is counted from the folder, with forward slashes.
    pub(super) fn add(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        self.stage(name, contents.as_ref(), false)
    }

    /// For a file that is the engine's or the user's to change. Once it has been, it stays so without a word.
    pub(super) fn add_starter(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        self.stage(name, contents.as_ref(), true)
    }

    pub(super) fn add_json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.add(name, serde_json::to_string(value)? + "\n")
    }

    fn stage(&mut self, name: &str, contents: &[u8], is_starter: bool) -> Result<()> {
        let Output { path, old, new, waiting } = self.output;
        self.names.push(name.into());
        let sums = vec![xxh3_64(contents)];
        let is_there = old.is_some_and(|old| old.files.get(name) == Some(&sums)) && path.join(name).exists();
        if locked(new).files.insert(name.into(), sums).is_some() || is_there {
            return Ok(());
        }
        let at = path.join(STAGING).join(format!("new-{:016x}", xxh3_64(name.as_bytes())));
        let written =
            File::create_new(&at).and_then(|mut file| file.write_all(contents).and_then(|()| file.sync_all()));
        written.map_err(|error| atomic::not_written(&path.join(name), error))?;
        locked(waiting).insert(name.into(), Waiting { at, is_starter });
        Ok(())
    }
}

impl<'a> Output<'a> {
    /// For files that are so quick to make that they are made every time.
    pub(super) fn files(self) -> Files<'a> {
        Files { output: self, names: Vec::new() }
    }

    /// Whether Landwright has written this file here before.
    pub(super) fn has_written(self, name: &str) -> bool {
        self.old.is_some_and(|old| old.files.contains_key(name))
    }

    /// Whether this export has made a file anew so far, whose name `matches`.
    pub(super) fn has_changed(self, matches: impl Fn(&str) -> bool) -> bool {
        locked(self.waiting).keys().any(|name| matches(name))
    }

    /// Keeps a value for the next export, and returns the one that the last export kept.
    pub(super) fn remember<T: Serialize + DeserializeOwned>(self, name: &str, value: &T) -> Result<Option<T>> {
        let unit = Unit { key: 0, files: Vec::new(), result: serde_json::to_value(value)? };
        locked(self.new).units.insert(name.into(), unit);
        Ok(self.old.and_then(|old| T::deserialize(&old.units.get(name)?.result).ok()))
    }

    /// Runs `make`, unless the last export made this unit from the same `key` and its files are all there.
    pub(super) fn unit<T: Serialize + DeserializeOwned>(
        self,
        name: &str,
        key: u64,
        make: impl FnOnce(&mut Files<'_>) -> Result<T>,
    ) -> Result<T> {
        if let Some(old) = self.old
            && let Some(unit) = old.units.get(name).filter(|unit| unit.key == key)
            && unit.files.iter().all(|file| old.files.contains_key(file) && self.path.join(file).exists())
            && let Ok(result) = T::deserialize(&unit.result)
        {
            let mut new = locked(self.new);
            for file in &unit.files {
                new.files.entry(file.clone()).or_insert_with(|| old.files[file].clone());
            }
            new.units.insert(name.into(), unit.clone());
            return Ok(result);
        }
        let mut files = self.files();
        let result = make(&mut files)?;
        let unit = Unit { key, files: files.names, result: serde_json::to_value(&result)? };
        locked(self.new).units.insert(name.into(), unit);
        Ok(result)
    }
}

/// Whether a file has one of these checksums. Git on Windows changes line ends, and that is no edit.
fn has_checksum(path: &Path, sums: &[u64]) -> bool {
    let is_plain = path.symlink_metadata().is_ok_and(|it| it.is_file());
    is_plain
        && fs::read(path).is_ok_and(|bytes| {
            let as_checked_out = || str::from_utf8(&bytes).map(|text| xxh3_64(text.replace("\r\n", "\n").as_bytes()));
            sums.contains(&xxh3_64(&bytes)) || as_checked_out().is_ok_and(|sum| sums.contains(&sum))
        })
}

impl Folder {
    /// Makes the folder if it is missing. Dropping it without [`Self::commit`] leaves all as it was.
    pub(super) fn open(path: &Path, target: Target, level: &str) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(FileError::new(path, "is a file, and a project needs a folder").into());
        }
        let mut made = Moves::default();
        made.make_folder(path)?;
        let lock = FolderLock::take(path)?;
        let old = Manifest::read(path)?;
        if let Some(old) = old.as_ref().filter(|old| old.target != target) {
            return Err(ProjectError::Taken(format!("an export for {}", old.target.name())));
        }
        // One that is there was left by an export that was killed.
        fs::remove_dir_all(path.join(STAGING)).ok();
        fs::create_dir(path.join(STAGING))?;
        let staging = Staging(path.join(STAGING));
        let new = Manifest::new(target, level).into();
        Ok(Self { path: path.into(), old, new, waiting: Mutex::default(), staging, _lock: lock, made })
    }

    pub(super) fn output(&self) -> Output<'_> {
        Output { path: &self.path, old: self.old.as_ref(), new: &self.new, waiting: &self.waiting }
    }

    /// The name of the level that was last exported here.
    pub(super) fn last_level(&self) -> Option<&str> {
        self.old.as_ref().map(|old| old.level.as_str())
    }

    fn old_sums(&self, name: &str) -> &[u64] {
        self.old.as_ref().and_then(|old| old.files.get(name)).map_or(&[], Vec::as_slice)
    }

    /// Takes out of `waiting` the files whose place holds the user's own, or the same bytes.
    fn spare_users_files(&self, waiting: &mut BTreeMap<String, Waiting>, new: &mut Manifest) -> Changes {
        let mut changes = Changes::default();
        waiting.retain(|name, file| {
            let path = self.path.join(name);
            if path.symlink_metadata().is_err() || has_checksum(&path, self.old_sums(name)) {
                return true;
            }
            if !has_checksum(&path, &new.files[name]) {
                new.files.insert(name.clone(), self.old_sums(name).to_vec());
                changes.kept += 1;
                changes.in_the_way.extend((!file.is_starter).then(|| name.clone()));
            }
            false
        });
        // Those are made again next time, in case the user has given way.
        let blocked = BTreeSet::from_iter(&changes.in_the_way);
        new.units.retain(|_, unit| !unit.files.iter().any(|file| blocked.contains(file)));
        changes
    }

    /// The files to remove. One stays if the user has changed it, or if a file that they changed still names it.
    fn outdated(&self, new: &mut Manifest, changes: &mut Changes) -> Vec<String> {
        let old = self.old.iter().flat_map(|old| &old.files);
        let outdated = old.filter(|(name, _)| !new.files.contains_key(*name) && self.path.join(name).exists());
        let (mut ours, theirs): (Vec<_>, Vec<_>) =
            outdated.partition(|(name, sums)| has_checksum(&self.path.join(name), sums));
        let mut readers = changes.in_the_way.clone();
        while let Some(reader) = readers.pop() {
            let text = fs::read_to_string(self.path.join(reader)).unwrap_or_default();
            for (name, sums) in ours.extract_if(.., |(name, _)| text.contains(name.as_str())) {
                new.files.insert(name.clone(), sums.clone());
                readers.push(name.clone());
            }
        }
        // An engine writes its own settings into the file beside a picture.
        let theirs = theirs.into_iter().filter(|(name, sums)| !sums.is_empty() && !name.ends_with(".import"));
        changes.left_behind = theirs.map(|(name, _)| name.clone()).collect();
        ours.into_iter().map(|(name, _)| name.clone()).collect()
    }

    fn move_in(&self, waiting: &BTreeMap<String, Waiting>, outdated: &[String], new: &Manifest) -> Result<()> {
        let mut moves = Moves::default();
        for (index, name) in waiting.keys().chain(outdated).enumerate() {
            let path = self.path.join(name);
            let mut replace = || {
                if path.exists() {
                    atomic::check_replaceable(&path)?;
                    moves.rename(&path, &self.staging.0.join(format!("old-{index}")))?;
                }
                waiting.get(name).map_or(Ok(()), |file| moves.rename(&file.at, &path))
            };
            replace().map_err(|error| atomic::not_written(&path, error))?;
        }
        new.write(&self.path)?;
        moves.keep();
        Ok(())
    }

    pub(super) fn commit(mut self) -> Result<Changes> {
        let mut new = locked(&self.new).clone();
        let mut waiting = std::mem::take(&mut *locked(&self.waiting));
        let mut changes = self.spare_users_files(&mut waiting, &mut new);
        let outdated = self.outdated(&mut new, &mut changes);
        if !waiting.is_empty() || self.old.as_ref() != Some(&new) {
            // After a kill among the moves, this one tells that the old files and the new are all ours.
            let mut between = new.clone();
            between.units.clear();
            for name in waiting.keys().chain(&outdated) {
                between.files.entry(name.clone()).or_default().extend(self.old_sums(name));
            }
            between.write(&self.path)?;
            if let Err(error) = self.move_in(&waiting, &outdated, &new) {
                match &self.old {
                    Some(old) => old.write(&self.path).ok(),
                    None => fs::remove_file(self.path.join(manifest::FILE)).ok(),
                };
                return Err(error);
            }
        }
        self.made.keep();
        for name in &outdated {
            // Only an empty folder can be removed this way.
            let above = Path::new(name).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
            for folder in above {
                fs::remove_dir(self.path.join(folder)).ok();
            }
        }
        let unchanged = new.files.len() - waiting.len() - changes.kept;
        Ok(Changes { written: waiting.len(), unchanged, removed: outdated.len(), ..changes })
    }
}
