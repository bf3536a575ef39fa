//! The files of a level that git is merging.
//!
//! Git takes a file that only one side has changed as it is, and asks for the others. Opening derives the finished
//! ground again. Whatever else the files that git took lack of the merged level goes into the main file, as a patch.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::Cache;
use super::manifest::Manifest;
use super::open::Opening;
use super::save::with_prefixes;
use super::{AreaPaths, Manifests, area_file, main_file, resolved};
use crate::level::Level;
use crate::storage::atomic::not_written;
use crate::storage::{FileError, patch};

/// One side of a merge.
pub(crate) struct Version {
    pub level: Level,
    manifests: Manifests,
    paths: AreaPaths,
    cache: Cache,
}

impl Version {
    /// `working` is the level in the working tree, whose cache under `cache` serves for the areas that are the same.
    pub(crate) fn open(
        main: &Path,
        paths: AreaPaths,
        working: &Path,
        cache: Option<PathBuf>,
    ) -> Result<Self, FileError> {
        let cache = Cache::new(cache, &resolved(working));
        let (level, opening) = Opening::read(main, &paths, &cache)?;
        level.check_readable().map_err(|cause| FileError::new(working, cause))?;
        Ok(Self { level, manifests: opening.manifests, paths, cache })
    }
}

/// Where the working tree gets an area's file from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Ours,
    Theirs,
    /// Both sides have changed it.
    Driver,
}

fn write_file<T>(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<(), FileError> {
    let write = || {
        let mut out = BufWriter::new(File::create(path)?);
        contents(&mut out)?;
        out.flush()
    };
    write().map_err(|error| not_written(path, error))
}

/// Writes a level that is all in one file.
pub(crate) fn write_whole(level: &Level, path: &Path) -> Result<(), FileError> {
    write_file(path, |out| main_file::write(level, &Manifests::new(), None, out))
}

pub(crate) fn write_removed_area(path: &Path) -> Result<(), FileError> {
    write_file(path, area_file::write_removed)
}

/// Writes the main file as `main`, and beside it each area of the merged level whose origin is the driver.
pub(crate) fn write(
    merged: &Level,
    [ours, theirs]: [&Version; 2],
    origin_of: impl Fn(&str) -> Origin,
    main: &Path,
) -> Result<(), FileError> {
    let mut paths = AreaPaths { folder: ours.paths.folder.clone(), ..AreaPaths::default() };
    let mut manifests = Manifests::new();
    let known = |id| Some(ours.manifests.get(&id).or(theirs.manifests.get(&id))?.prefix.clone());
    for (entity, terrain, prefix) in with_prefixes(merged, known) {
        let id = entity.id;
        let mut manifest = Manifest::new(terrain, prefix);
        let sides = [ours, theirs].into_iter().filter_map(|side| side.manifests.get(&id));
        let keys: BTreeSet<_> = sides.flat_map(|side| side.files.iter().copied()).collect();
        for key in keys.into_iter().filter(|&key| terrain.cells_in(key).count() > 0) {
            let name = manifest.file_name(key);
            let file = match origin_of(&name) {
                Origin::Driver => {
                    let file = main.with_file_name(&name);
                    write_file(&file, |out| area_file::write(merged, id, key, out))?;
                    file
                }
                origin => {
                    let side = if origin == Origin::Ours { ours } else { theirs };
                    let is_listed = side
                        .manifests
                        .get(&id)
                        .is_some_and(|it| it.files.contains(&key) && it.prefix == manifest.prefix);
                    let fits = side.level.terrains().get(&id).is_some_and(|own| {
                        own.layout.same_grid(&terrain.layout) && own.cells_in(key) == terrain.cells_in(key)
                    });
                    if !is_listed || !fits {
                        continue;
                    }
                    side.paths.of(&name)
                }
            };
            if file != paths.of(&name) {
                paths.elsewhere.insert(name, file);
            }
            manifest.files.insert(key);
        }
        manifests.insert(id, Arc::new(manifest));
    }
    write_file(main, |out| main_file::write(merged, &manifests, None, out))?;
    if manifests.is_empty() {
        return Ok(());
    }

    let (left_by_git, _) = Opening::read(main, &paths, &ours.cache)?;
    let mut wanted = left_by_git.clone();
    for id in manifests.keys() {
        let terrain = &merged.terrains()[id];
        if let Some(own) = wanted.terrain_mut(*id).filter(|own| own.leaves() != terrain.leaves()) {
            *own = terrain.clone();
        }
    }
    if !wanted.is_clone_of(&left_by_git) {
        let pending = patch::embedded(&left_by_git, &wanted).map_err(|error| not_written(main, error))?;
        write_file(main, |out| main_file::write(merged, &manifests, Some(&pending), out))?;
    }
    // An area that failed while it was being read would have gone out as flat ground.
    merged.check_readable().and_then(|()| left_by_git.check_readable()).map_err(|cause| FileError::new(main, cause))
}
