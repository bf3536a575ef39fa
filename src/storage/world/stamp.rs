//! Tells whether a file is still the same one.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};

/// While it stays the same, so do the contents. It may also change when they do not.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct Stamp {
    length: u64,
    modified_ns: u64,
    /// Values that a program does not set even if it copies files with their times.
    origin: [u64; 2],
}

fn nanoseconds(time: io::Result<SystemTime>) -> u64 {
    time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default().as_nanos() as u64
}

/// The inode, and when it last changed.
#[cfg(unix)]
fn origin(_: &Path, file: &Metadata) -> io::Result<[u64; 2]> {
    use std::os::unix::fs::MetadataExt;
    Ok([file.ino(), file.ctime().wrapping_mul(1_000_000_000).wrapping_add(file.ctime_nsec()) as u64])
}

/// When the file was made, and when it last changed.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no stable call for the time of the last change")]
fn origin(path: &Path, _: &Metadata) -> io::Result<[u64; 2]> {
    use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
    use windows_sys::Win32::Storage::FileSystem as fs;

    let file = File::options().access_mode(fs::FILE_READ_ATTRIBUTES).open(path)?;
    let mut info = fs::FILE_BASIC_INFO::default();
    let size = size_of_val(&info) as u32;
    // SAFETY: the handle is open, and `info` is the structure that `FileBasicInfo` fills, with its size.
    let done = unsafe {
        fs::GetFileInformationByHandleEx(file.as_raw_handle(), fs::FileBasicInfo, (&raw mut info).cast(), size)
    };
    if done == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok([info.CreationTime as u64, info.ChangeTime as u64])
}

impl Stamp {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        Ok(Self { length: file.len(), modified_ns: nanoseconds(file.modified()), origin: origin(path, &file)? })
    }
}

/// A file's bytes, known by their hash, and a stamp that it had with them.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Contents {
    pub stamp: Stamp,
    pub hash: u64,
}

impl Contents {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let stamp = Stamp::of(path)?;
        let mut file = BufReader::with_capacity(1 << 17, File::open(path)?);
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(Self { stamp, hash: hasher.digest() })
    }

    /// Whether a file holds these contents. The file is read only if it has another stamp, which is then kept.
    pub(super) fn are_in(&mut self, path: &Path) -> bool {
        if Stamp::of(path).is_ok_and(|stamp| stamp == self.stamp) {
            return true;
        }
        let found = Self::of(path).ok().filter(|found| found.hash == self.hash);
        *self = found.unwrap_or(*self);
        found.is_some()
    }
}
