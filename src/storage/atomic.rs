//! Writes a file so that a reader, a kill or a full disk finds the old one or the new one, whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::FileError;
pub(crate) use super::folder::{folder_of, names_in};
use super::temporary::Temporary;

pub(crate) type Sink<'a> = BufWriter<&'a File>;

/// New contents, safely on disk beside the file that they will replace. Dropping it removes them.
pub(crate) struct Staged {
    /// Closed, since an export may stage more files than a process may hold open.
    temporary: Temporary,
    target: PathBuf,
}

pub(crate) fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    Staged::new(path, contents)?.commit()
}

pub(crate) fn not_written(path: &Path, error: io::Error) -> FileError {
    FileError::new(path, format!("was not written: {error}"))
}

/// Replaces `to`. On Windows that fails while a virus scanner or an indexer has either file open, so it waits for them.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(10);
    // Access denied, and a sharing or a lock violation.
    let is_held = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33));
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_held(&error) && began.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(25))
            }
            result => return result,
        }
    }
}

/// Returns what is known of the file that is there.
pub(crate) fn check_replaceable(target: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::metadata(target).ok() {
        Some(old) if !old.is_file() => Err(io::Error::other("it is not a plain file")),
        // A rename would get past the file's own protection, which version control relies on.
        Some(old) if old.permissions().readonly() && File::options().write(true).open(target).is_err() => {
            Err(io::Error::other("it is read-only"))
        }
        None if !folder_of(target).is_dir() => Err(io::Error::other("its folder does not exist")),
        old => Ok(old),
    }
}

/// Refuses a path that holds a file of another kind: one that does not begin with `signature`.
pub(crate) fn check_kind(path: &Path, signature: &[u8], kind: &str) -> Result<(), FileError> {
    let mut start = Vec::new();
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(signature.len() as u64).read_to_end(&mut start));
        read.map_err(|error| not_written(path, error))?;
    }
    if start.is_empty() || start == signature {
        return Ok(());
    }
    Err(FileError::new(path, format!("is there already and is not {kind}, so it was not replaced")))
}

impl Staged {
    pub(crate) fn new(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self, FileError> {
        Self::seekable(path, |out| contents(out))
    }

    pub(crate) fn seekable(
        path: &Path,
        contents: impl FnOnce(&mut Sink<'_>) -> io::Result<()>,
    ) -> Result<Self, FileError> {
        Self::stage(path, contents).map_err(|error| not_written(path, error))
    }

    fn stage(path: &Path, contents: impl FnOnce(&mut Sink<'_>) -> io::Result<()>) -> io::Result<Self> {
        // Through a link, the file behind it is the one to replace.
        let target = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
        let old = check_replaceable(&target)?;
        let temporary = Temporary::new_in(folder_of(&target))?;
        let file = File::create_new(&temporary.path)?;
        let mut out = BufWriter::with_capacity(1 << 16, &file);
        contents(&mut out)?;
        out.into_inner()?;
        if let Some(old) = old {
            // Some shared drives have no permissions to set, and the contents matter more.
            file.set_permissions(old.permissions()).ok();
        }
        file.sync_all()?;
        Ok(Self { temporary, target })
    }

    /// The same contents, for another file.
    pub(crate) fn copy_for(&self, path: &Path) -> Result<Self, FileError> {
        Self::seekable(path, |out| io::copy(&mut File::open(&self.temporary.path)?, out).map(drop))
    }

    /// Leaves the new contents under another name on the same disk, to be put in place later.
    pub(crate) fn park(self, at: &Path) -> Result<(), FileError> {
        rename(&self.temporary.path, at).map_err(|error| not_written(&self.target, error))
    }

    pub(crate) fn commit(self) -> Result<(), FileError> {
        rename(&self.temporary.path, &self.target).map_err(|error| not_written(&self.target, error))?;
        sync_folder(folder_of(&self.target));
        Ok(())
    }
}

pub(crate) fn make_folder_for(path: &Path) -> Result<(), FileError> {
    fs::create_dir_all(folder_of(path)).map_err(|error| not_written(path, error))
}

/// Makes renames outlive a power cut, on the systems that can sync a folder.
pub(crate) fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}
