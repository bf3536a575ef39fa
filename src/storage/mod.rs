//! Files: how they are read as people save them, and written so that none is ever half there.

pub(crate) mod atomic;
mod bulk;
pub(crate) mod catalog;
mod channel_list;
pub(crate) mod clipboard;
pub(crate) mod companion;
mod companion_mark;
mod derived;
mod folder;
mod frames;
pub(crate) mod git;
mod git_command;
pub(crate) mod heightmap;
pub(crate) mod journal;
pub(crate) mod json;
mod layers;
pub(crate) mod level_file;
pub(crate) mod library;
pub(crate) mod lock;
pub(crate) mod masks;
pub(crate) mod models;
pub(crate) mod patch;
pub(crate) mod picture;
pub(crate) mod prefab;
pub(crate) mod project_file;
pub(crate) mod recipe;
mod samples;
mod scatter;
mod stand_in;
mod temporary;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod text;
pub(crate) mod texture_sets;
mod tile_text;
mod tiles;
pub(crate) mod world;

use std::path::{Path, PathBuf};

/// What went wrong with which file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(crate) struct FileError {
    path: PathBuf,
    cause: String,
}

const OUTDATED: &str = "was changed by another program since it was read, so it was not replaced";

impl From<FileError> for crate::level::Fault {
    fn from(error: FileError) -> Self {
        Self::new(error.to_string())
    }
}

impl FileError {
    pub(crate) fn outdated(path: &Path) -> Self {
        Self::new(path, OUTDATED)
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.cause == OUTDATED
    }

    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
