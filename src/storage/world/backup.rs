//! Keeps the level that a save replaces, whole: with its companion and all of its areas.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::{areas_folder, transaction};
use crate::storage::temporary::Temporary;
use crate::storage::{FileError, atomic, companion, level_file};

/// The files of a level that is about to be saved.
pub(super) struct Old<'a> {
    pub main: &'a Path,
    pub areas: &'a Path,
    /// The areas that the save replaces or removes.
    pub replaced: HashSet<&'a str>,
    /// The areas that are missing or damaged, of which the backup may have a good copy.
    pub unreadable_areas: &'a HashSet<String>,
}

/// A link needs no room, but only suits a file that is about to go: another program might write into one that stays.
fn keep(old: &Path, backup: &Path, may_link: bool) -> io::Result<()> {
    fs::create_dir_all(atomic::folder_of(backup))?;
    let temporary = Temporary::new_in(atomic::folder_of(backup))?;
    if !may_link || fs::hard_link(old, &temporary.path).is_err() {
        let mut original = File::open(old)?;
        let mut copy = File::create_new(&temporary.path)?;
        io::copy(&mut original, &mut copy)?;
        copy.set_modified(original.metadata()?.modified()?)?;
    }
    atomic::rename(&temporary.path, backup)
}

fn is_kept(old: &Path, backup: &Path) -> bool {
    let [old, backup] = [old, backup].map(|path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok());
    old.is_some() && old == backup
}

/// The companion goes along only where the file needs it, after a save in the engine.
fn keep_with_companion(old: &Path, backup: &Path, may_link: bool) -> io::Result<()> {
    let [companion, kept] = [old, backup].map(companion::path_of);
    if companion.is_file() && !companion::looks_marked(old) {
        keep(&companion, &kept, false)?;
    } else {
        fs::remove_file(kept).ok();
    }
    keep(old, backup, may_link)
}

/// Levels of one name share a backup's name. Another level's backup is kept, with its UUID in its name.
fn make_way(backup: &Path, replaced: &Path) -> io::Result<()> {
    let [Some(other), Some(own)] = [backup, replaced].map(level_file::peek_uuid) else { return Ok(()) };
    if other != own {
        let aside = backup.with_extension(format!("{other}.{}", level_file::EXTENSION));
        fs::remove_dir_all(areas_folder(&aside)).ok();
        for place in [areas_folder, companion::path_of, Path::to_owned] {
            if place(backup).exists() {
                atomic::rename(&place(backup), &place(&aside))?;
            }
        }
    }
    Ok(())
}

/// It costs by the areas that differ from the last backup's.
pub(super) fn back_up(old: &Old<'_>, backup: &Path) -> Result<(), FileError> {
    let copy = || {
        make_way(backup, old.main)?;
        let kept = areas_folder(backup);
        let names: HashSet<_> = atomic::names_in(old.areas).filter(|name| super::is_area_name(name)).collect();
        let is_wanted = |name: &&String| {
            let has_better = old.unreadable_areas.contains(*name) && kept.join(name).exists();
            !has_better && !is_kept(&old.areas.join(name), &kept.join(name))
        };
        for name in names.par_iter().filter(is_wanted).collect::<Vec<_>>() {
            keep_with_companion(&old.areas.join(name), &kept.join(name), old.replaced.contains(name.as_str()))?;
        }
        keep_with_companion(old.main, backup, true)?;
        for name in transaction::area_files(&kept) {
            let area = name.strip_suffix(&format!(".{}", companion::EXTENSION)).unwrap_or(&name);
            if !names.contains(area) && !old.unreadable_areas.contains(area) {
                fs::remove_file(kept.join(&name))?;
            }
        }
        // Only if it is empty.
        fs::remove_dir(kept).ok();
        Ok(())
    };
    if old.main.is_file() { copy().map_err(|error| atomic::not_written(backup, error)) } else { Ok(()) }
}
