//! Keeps the chunk meshes in step with the level.
//!
//! One job runs at a time, on copies of the terrains. Its batch is installed whole, even if the
//! level has moved on, since dropping it would freeze the picture during a drag. The next job then
//! meshes whatever still differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use rayon::prelude::*;
use uuid::Uuid;

use crate::level::Level;
use crate::terrain::{ChunkKey, ChunkMesh, Layout, Terrain};

type Terrains = BTreeMap<Uuid, Terrain>;
type Dirty = BTreeMap<Uuid, BTreeSet<ChunkKey>>;

/// Every terrain that exists, with its changed chunks. If the layout's meshes differ, that is all.
pub(crate) type Batch = BTreeMap<Uuid, (Layout, Vec<ChunkMesh>)>;

struct Job {
    terrains: Terrains,
    dirty: Dirty,
    cancelled: Arc<AtomicBool>,
    result: Receiver<Batch>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Dropping it cancels its job.
#[derive(Default)]
pub(crate) struct Mesher {
    shown: Terrains,
    job: Option<Job>,
}

impl Mesher {
    /// The finished job's batch, which the caller must install. Call it at a frame boundary.
    pub(crate) fn take_finished(&mut self) -> Option<Batch> {
        let batch = match self.job.as_ref()?.result.try_recv() {
            Err(TryRecvError::Empty) => return None,
            other => other.ok(),
        };
        let terrains = std::mem::take(&mut self.job.take()?.terrains);
        batch.inspect(|_| self.shown = terrains)
    }

    /// Starts on what differs from the picture, unless a job is running. `wake` runs when it ends.
    pub(crate) fn start(&mut self, level: &Level, wake: impl FnOnce() + Send + 'static) {
        if self.job.is_some() || self.shows(level) {
            return;
        }
        let (terrains, dirty) = (level.terrains().clone(), dirty_since(level, &self.shown));
        let (sender, result) = channel();
        let cancelled = Arc::new(AtomicBool::new(false));
        self.job = Some(Job { terrains: terrains.clone(), dirty: dirty.clone(), cancelled: cancelled.clone(), result });
        rayon::spawn(move || {
            if sender.send(build(&terrains, &dirty, &cancelled)).is_ok() {
                wake();
            }
        });
    }

    /// Catches up on the calling thread.
    pub(crate) fn build_now(&mut self, level: &Level) -> Batch {
        self.job = None;
        let batch = build(level.terrains(), &dirty_since(level, &self.shown), &AtomicBool::new(false));
        self.shown = level.terrains().clone();
        batch
    }

    pub(crate) fn shows(&self, level: &Level) -> bool {
        let same =
            |(id, terrain): (&Uuid, &Terrain)| self.shown.get(id).is_some_and(|shown| shown.is_clone_of(terrain));
        self.shown.len() == level.terrains().len() && level.terrains().iter().all(same)
    }

    /// The chunks in the running job, and those that have changed since it began.
    pub(crate) fn waiting(&self, level: &Level) -> usize {
        let mut dirty = dirty_since(level, self.job.as_ref().map_or(&self.shown, |job| &job.terrains));
        for (id, keys) in self.job.iter().flat_map(|job| &job.dirty) {
            dirty.entry(*id).or_default().extend(keys);
        }
        dirty.values().map(BTreeSet::len).sum()
    }
}

fn dirty_since(level: &Level, older: &Terrains) -> Dirty {
    level.terrains().iter().map(|(id, terrain)| (*id, terrain.dirty_dressed_chunks(older.get(id)))).collect()
}

fn build(terrains: &Terrains, dirty: &Dirty, cancelled: &AtomicBool) -> Batch {
    let meshes = |terrain: &Terrain, keys: &BTreeSet<ChunkKey>| {
        keys.par_iter().filter(|_| !cancelled.load(Ordering::Relaxed)).map(|&key| terrain.dressed_mesh(key)).collect()
    };
    terrains.iter().map(|(id, terrain)| (*id, (terrain.layout, meshes(terrain, &dirty[id])))).collect()
}
