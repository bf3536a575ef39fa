//! Keeps the samples and the scatter of streamed terrains within the memory budget, which is the whole process's.
//!
//! A page that has not been used lately is dropped. One that exists nowhere else, such as an edited tile or
//! a tile that only undo holds, goes to a spill file first. A page that someone is holding stays.
//!
//! A page that cannot be read back is *lost* until a later read of it works. Its area is then unreadable, as if its
//! file were damaged.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use crate::jobs::{Stopped, catch_panic};

use xxhash_rust::xxh3::xxh3_64;

pub(crate) const DEFAULT_BUDGET_MB: u32 = 1024;
/// Edits that cannot be spilled may fill the whole budget, or this much if that is more.
const LEAST_OVERRUN_BYTES: usize = 1 << 30;

static BUDGET_BYTES: AtomicUsize = AtomicUsize::new((DEFAULT_BUDGET_MB as usize) << 20);
static RESIDENT_BYTES: AtomicUsize = AtomicUsize::new(0);
static LOSSES: AtomicUsize = AtomicUsize::new(0);
/// The last write to the spill file failed.
static CANNOT_SPILL: AtomicBool = AtomicBool::new(false);
/// The resident pages, oldest first, and the length at which the dead ones are next swept out.
static CLOCK: Mutex<(VecDeque<Weak<dyn Evict>>, usize)> = Mutex::new((VecDeque::new(), 0));
static SPILL: LazyLock<Mutex<Spill>> = LazyLock::new(Mutex::default);

thread_local! {
    static WAITS: Cell<usize> = const { Cell::new(0) };
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn set_budget_mb(megabytes: u32) {
    BUDGET_BYTES.store((megabytes as usize) << 20, Relaxed);
}

pub(crate) fn budget_bytes() -> usize {
    BUDGET_BYTES.load(Relaxed)
}

pub(crate) fn resident_bytes() -> usize {
    RESIDENT_BYTES.load(Relaxed)
}

/// The system's temporary folder may be in memory itself.
pub(crate) fn spill_into(folder: PathBuf) {
    locked(&SPILL).folder = Some(folder);
}

/// Why pages had to stay in memory, or could not be read back, once.
pub(crate) fn take_failure() -> Option<String> {
    SPILL.try_lock().ok()?.failure.take()
}

/// How many pages have ever been lost.
pub(crate) fn losses() -> usize {
    LOSSES.load(Relaxed)
}

#[derive(Debug, thiserror::Error)]
#[error("samples that had gone to disk could not be read back")]
pub(crate) struct SamplesLost;

/// `known` is an earlier answer of [`losses`].
pub(crate) fn check_none_lost_since(known: usize) -> Result<(), SamplesLost> {
    if losses() > known { Err(SamplesLost) } else { Ok(()) }
}

/// As [`catch_panic`], and it also fails if samples were lost from the spill file meanwhile.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Stopped> {
    let known = losses();
    let result = catch_panic(work)?;
    check_none_lost_since(known).map_err(|lost| Stopped::Abandoned(lost.to_string()))?;
    Ok(result)
}

/// Stops an edit that would otherwise fill all memory because the disk is full.
pub(crate) fn check_room() {
    if CANNOT_SPILL.load(Relaxed) && resident_bytes() > budget_bytes().max(LEAST_OVERRUN_BYTES) {
        CANNOT_SPILL.store(false, Relaxed);
        crate::jobs::abandon("the memory budget is used up, and the disk has no room for the rest; free some".into());
    }
}

/// Empties the spill file, as a failing disk might.
#[cfg(test)]
pub(crate) fn wipe_spill_file() {
    let spill = locked(&SPILL);
    let file = spill.file.as_ref().unwrap();
    file.set_len(0).and_then(|()| file.set_len(spill.end)).unwrap();
}

/// How often this thread has waited for a page to be read.
pub(crate) fn waits() -> usize {
    WAITS.get()
}

#[derive(Default)]
struct Spill {
    folder: Option<PathBuf>,
    /// It has no name, so it goes when the process does.
    file: Option<File>,
    end: u64,
    /// The offsets of unused runs in the file, by their room.
    free: HashMap<usize, Vec<u64>>,
    failure: Option<String>,
}

/// A run of bytes in the spill file. Dropping it frees the run.
pub(crate) struct Spilled {
    at: u64,
    length: usize,
    checksum: u64,
}

/// The room that a run takes. Lengths are rounded up a little, so that a freed run fits others.
fn room_for(length: usize) -> usize {
    length.next_multiple_of((length.next_power_of_two() / 16).max(1))
}

impl Spilled {
    pub(crate) fn new(bytes: &[u8]) -> io::Result<Self> {
        let Spill { folder, file, end, free, .. } = &mut *locked(&SPILL);
        let file = match file {
            Some(file) => file,
            None => {
                let own = folder
                    .as_ref()
                    .and_then(|it| std::fs::create_dir_all(it).and_then(|()| tempfile::tempfile_in(it)).ok());
                file.insert(own.map_or_else(tempfile::tempfile, Ok)?)
            }
        };
        let at = free.get_mut(&room_for(bytes.len())).and_then(Vec::pop).unwrap_or(*end);
        file.seek(SeekFrom::Start(at)).and_then(|_| file.write_all(bytes))?;
        *end = (*end).max(at + room_for(bytes.len()) as u64);
        Ok(Self { at, length: bytes.len(), checksum: xxh3_64(bytes) })
    }

    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length];
        let mut spill = locked(&SPILL);
        let file = spill.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        file.seek(SeekFrom::Start(self.at))?;
        file.read_exact(&mut bytes)?;
        if xxh3_64(&bytes) != self.checksum {
            return Err(io::Error::other("they have changed there"));
        }
        Ok(bytes)
    }
}

impl Drop for Spilled {
    fn drop(&mut self) {
        locked(&SPILL).free.entry(room_for(self.length)).or_default().push(self.at);
    }
}

pub(crate) trait Pageable: Send + Sync + 'static {
    fn bytes(&self) -> usize;
    /// What to spill, or `None` if it can be read again from where it came.
    fn contents(&self) -> Option<&[u8]>;
}

struct Resident<V>(Arc<V>, usize);

impl<V> Drop for Resident<V> {
    fn drop(&mut self) {
        RESIDENT_BYTES.fetch_sub(self.1, Relaxed);
    }
}

/// A value that may leave memory, and come back when it is asked for.
pub(crate) struct Page<V> {
    /// The value if it is in memory, and its copy in the spill file if there is one.
    state: Mutex<(Option<Resident<V>>, Option<Spilled>)>,
    is_used: AtomicBool,
    is_lost: AtomicBool,
}

impl<V> Default for Page<V> {
    fn default() -> Self {
        Self { state: Mutex::new((None, None)), is_used: false.into(), is_lost: false.into() }
    }
}

impl<V: Pageable> Page<V> {
    pub(crate) fn holding(value: Arc<V>) -> Arc<Self> {
        let page = Arc::new(Self::default());
        page.admit(value);
        page
    }

    pub(crate) fn is_resident(&self) -> bool {
        self.state.try_lock().is_ok_and(|state| state.0.is_some())
    }

    fn resident(&self) -> Option<Arc<V>> {
        self.is_used.store(true, Relaxed);
        locked(&self.state).0.as_ref().map(|resident| resident.0.clone())
    }

    /// `load` is given what was spilled, if anything was. No lock is held meanwhile, since it may use other pages.
    pub(crate) fn get(self: &Arc<Self>, load: impl FnOnce(Option<io::Result<Vec<u8>>>) -> V) -> Arc<V> {
        self.resident().unwrap_or_else(|| {
            WAITS.set(WAITS.get() + 1);
            let spilled = locked(&self.state).1.as_ref().map(Spilled::read);
            self.admit(load(spilled).into())
        })
    }

    /// Reads a page that exists only in memory or in the spill file. Returns `None` if it is lost.
    pub(crate) fn get_spilled(self: &Arc<Self>, decode: impl FnOnce(&[u8]) -> V) -> Option<Arc<V>> {
        let read = {
            let (resident, spilled) = &*locked(&self.state);
            self.is_used.store(true, Relaxed);
            if let Some(Resident(value, _)) = resident {
                return Some(value.clone());
            }
            spilled.as_ref().map_or(Err(io::ErrorKind::NotFound.into()), Spilled::read)
        };
        WAITS.set(WAITS.get() + 1);
        let was_lost = self.is_lost.swap(read.is_err(), Relaxed);
        match read {
            Ok(bytes) => Some(self.admit(decode(&bytes).into())),
            Err(_) if was_lost => None,
            Err(error) => {
                LOSSES.fetch_add(1, Relaxed);
                locked(&SPILL).failure = Some(format!("edits that had gone to disk could not be read back: {error}"));
                None
            }
        }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    /// Changes it in place, if it is resident and nobody else has it. Otherwise `change` comes back.
    pub(crate) fn change<F: FnOnce(&mut V)>(self: &mut Arc<Self>, change: F) -> Result<(), F> {
        let (resident, spilled) = &mut *locked(&self.state);
        match resident.as_mut().filter(|_| Arc::strong_count(self) == 1).and_then(|it| Arc::get_mut(&mut it.0)) {
            Some(value) => change(value),
            None => return Err(change),
        }
        *spilled = None;
        self.is_used.store(true, Relaxed);
        Ok(())
    }

    fn admit(self: &Arc<Self>, value: Arc<V>) -> Arc<V> {
        let value = match &mut locked(&self.state).0 {
            Some(first) => return first.0.clone(),
            empty => {
                let bytes = value.bytes();
                RESIDENT_BYTES.fetch_add(bytes, Relaxed);
                empty.insert(Resident(value, bytes)).0.clone()
            }
        };
        let mut turns = {
            let (pages, sweep_at) = &mut *locked(&CLOCK);
            pages.push_back(Arc::<Self>::downgrade(self));
            if pages.len() > *sweep_at {
                pages.retain(|page| page.strong_count() > 0);
                *sweep_at = 2 * pages.len() + 1024;
            }
            // Bounded, since all that is resident may be held.
            (2 * pages.len()).min(256 + value.bytes() / 256)
        };
        // The rest is for meshes, the GPU's copies, and the strips that whole-terrain work goes by.
        while resident_bytes() > budget_bytes() / 3 && turns > 0 {
            let Some(oldest) = locked(&CLOCK).0.pop_front() else { break };
            if oldest.upgrade().is_some_and(|page| !page.evict()) {
                locked(&CLOCK).0.push_back(oldest);
            }
            turns -= 1;
        }
        value
    }
}

trait Evict: Send + Sync {
    /// Returns whether it is gone from memory.
    fn evict(&self) -> bool;
}

impl<V: Pageable> Evict for Page<V> {
    fn evict(&self) -> bool {
        let Ok(mut state) = self.state.try_lock() else { return false };
        let (Some(Resident(value, _)), spilled) = &mut *state else { return true };
        if self.is_used.swap(false, Relaxed) || Arc::strong_count(value) > 1 {
            return false;
        }
        match value.contents().filter(|_| spilled.is_none()).map(Spilled::new) {
            Some(Err(error)) => {
                CANNOT_SPILL.store(true, Relaxed);
                locked(&SPILL).failure =
                    Some(format!("edits stay in memory, past the budget, since they could not go to disk: {error}"));
                return false;
            }
            Some(Ok(written)) => {
                CANNOT_SPILL.store(false, Relaxed);
                *spilled = Some(written);
            }
            None => {}
        }
        state.0 = None;
        true
    }
}
