//! Keeps two programs from writing in one folder at once.

use std::fs::File;
use std::path::Path;

use super::FileError;

/// Held while a file is checked and replaced. The system lets go of it when the process ends, however that happens.
pub(crate) struct FolderLock {
    _held: Option<File>,
}

impl FolderLock {
    /// Waits for any other holder, in this process too.
    pub(crate) fn take(folder: &Path) -> Result<Self, FileError> {
        Ok(Self { _held: File::open(folder).ok().filter(|folder| folder.lock().is_ok()) })
    }
}
