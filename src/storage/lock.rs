//! Keeps two programs from replacing files in one folder at once.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use super::FileError;

thread_local! {
    static HELD: RefCell<HashSet<PathBuf>> = RefCell::default();
}

/// Held while a file is checked and replaced. The system lets go of it when the process ends, however that happens.
pub(crate) struct FolderLock {
    /// `None` if this thread has the lock already, and where nobody can lock: in a folder that is missing or
    /// read-only, or on a disk without locks.
    held: Option<(PathBuf, File)>,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl FolderLock {
    /// Waits for any other holder, be it a process or a thread.
    pub(crate) fn take(folder: &Path) -> Result<Self, FileError> {
        use io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem, Unsupported};
        let mut taken = Self { held: None, _stays_on_its_thread: PhantomData };
        let Ok(own) = folder.canonicalize() else { return Ok(taken) };
        if HELD.with_borrow(|held| held.contains(&own)) {
            return Ok(taken);
        }
        match lock(&own) {
            Ok(file) => {
                HELD.with_borrow_mut(|held| held.insert(own.clone()));
                taken.held = Some((own, file));
            }
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied | ReadOnlyFilesystem | Unsupported) => {}
            Err(error) => return Err(FileError::new(folder, format!("cannot be locked: {error}"))),
        }
        Ok(taken)
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if let Some((folder, file)) = &self.held {
            HELD.with_borrow_mut(|held| held.remove(folder));
            // A child process that is just starting may have a copy of the handle.
            file.unlock().ok();
        }
    }
}

#[cfg(not(windows))]
fn lock(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    // Network disks refuse to lock a folder, each with an error of its own.
    folder.lock().map_err(|_| io::ErrorKind::Unsupported)?;
    Ok(folder)
}

/// Windows cannot lock a folder. A file that is shared with nobody does, and goes when it is closed.
#[cfg(windows)]
fn lock(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;

    let mut options = File::options();
    options.write(true).create(true).truncate(false).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    // Access is also denied for the moment in which the last holder's file is being deleted.
    let mut denials = 0;
    loop {
        match options.open(folder.join(".landwright.lock")) {
            Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => denials = 0,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && denials < 20 => denials += 1,
            result => return result,
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
