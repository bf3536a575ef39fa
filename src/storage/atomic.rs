//! Writes a file so that a reader, a kill or a full disk finds the old one or the new one, whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::FileError;

pub(crate) type Sink<'a> = BufWriter<&'a File>;

/// New contents, safely on disk beside the file that they will replace. Dropping it removes them.
pub(crate) struct Staged {
    /// Closed, since an export may stage more files than a process may hold open.
    temporary: tempfile::TempPath,
    target: PathBuf,
}

pub(crate) fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    Staged::new(path, contents)?.commit()
}

pub(super) fn not_written(path: &Path, error: io::Error) -> FileError {
    // The temporary file's name means nothing to the user.
    let said = error.to_string();
    FileError::new(path, format!("was not written: {}", said.split(" at path ").next().unwrap_or(&said)))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_beside<T>(path: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".landwright-").suffix(".tmp").make_in(folder_of(path), make)
}

/// Returns what is known of the file that is there.
pub(super) fn check_replaceable(target: &Path) -> io::Result<Option<fs::Metadata>> {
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
        let temporary = temporary_beside(&target, |path| File::create_new(path))?;
        let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
        contents(&mut out)?;
        let file = out.into_inner()?;
        if let Some(old) = old {
            // Some shared drives have no permissions to set, and the contents matter more.
            file.set_permissions(old.permissions()).ok();
        }
        file.sync_all()?;
        Ok(Self { temporary: temporary.into_temp_path(), target })
    }

    /// Leaves the new contents under another name on the same disk, to be put in place later.
    pub(super) fn park(self, at: &Path) -> Result<(), FileError> {
        self.temporary.persist(at).map_err(|failed| not_written(&self.target, failed.error))
    }

    pub(crate) fn commit(self) -> Result<(), FileError> {
        let target = self.target.clone();
        self.rename().map_err(|error| not_written(&target, error))
    }

    fn rename(self) -> io::Result<()> {
        self.temporary.persist(&self.target)?;
        sync_folder(folder_of(&self.target));
        Ok(())
    }
}

pub(crate) fn make_folder_for(path: &Path) -> Result<(), FileError> {
    fs::create_dir_all(folder_of(path)).map_err(|error| not_written(path, error))
}

/// Makes renames outlive a power cut, on the systems that can sync a folder.
pub(super) fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

/// Keeps a file that is about to be replaced, if there is one, as `backup`.
pub(super) fn back_up(old: &Path, backup: &Path) -> Result<(), FileError> {
    let keep = || {
        fs::create_dir_all(folder_of(backup))?;
        // A link needs no room on the disk. It fails across disks, where a copy does.
        match temporary_beside(backup, |link| fs::hard_link(old, link)) {
            Ok(link) => link.persist(backup).map_err(|failed| failed.error),
            Err(_) => Staged::stage(backup, |out| io::copy(&mut File::open(old)?, out).map(drop))?.rename(),
        }
    };
    if old.exists() { keep().map_err(|error| not_written(backup, error)) } else { Ok(()) }
}
