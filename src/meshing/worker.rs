//! Keeps the chunk meshes in step with the level and the view.
//!
//! One job runs at a time, on copies of the terrains. Its batch is installed whole, even if the
//! level has moved on, since dropping it would freeze the picture during a drag. The next job then
//! meshes whatever still differs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, LazyLock};

use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::lod::{LocalLodView, LodState, Update};
use crate::jobs::{Stopped, catch_panic};
use crate::level::Level;
use crate::terrain::Terrain;

/// Its own, so that a brush never queues behind a read from the disk.
static POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().panic_handler(drop).build().expect("the system starts threads"));

/// How a level is looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LodView {
    pub eye: DVec3,
    pub pixels_per_radian: f64,
    /// Without it, the level of detail is off.
    pub error_px: Option<f64>,
    /// Its terrain, its place on that, and its radius.
    pub brush: Option<(Uuid, DVec2, f64)>,
}

type ViewedTerrains = BTreeMap<Uuid, (Terrain, LocalLodView)>;
type LodStates = BTreeMap<Uuid, LodState>;

/// For every terrain that exists.
pub(crate) type Batch = BTreeMap<Uuid, Update>;

struct Job {
    viewed_terrains: ViewedTerrains,
    chunks: usize,
    cancelled: Arc<AtomicBool>,
    result: Receiver<Result<(Batch, LodStates), Stopped>>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Dropping it cancels its job.
#[derive(Default)]
pub(crate) struct Mesher {
    shown: ViewedTerrains,
    /// A job has them while it runs.
    states: LodStates,
    job: Option<Job>,
    /// Why the last job failed, until that is taken.
    failure: Option<String>,
}

impl Mesher {
    /// The finished job's batch, which the caller must install. Call it at a frame boundary.
    pub(crate) fn take_finished(&mut self) -> Option<Batch> {
        let result = match self.job.as_ref()?.result.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Stopped::Abandoned("its worker stopped".to_owned())),
        };
        // After a failure too, so that the same job is not tried on every frame. The next starts afresh.
        self.shown = std::mem::take(&mut self.job.take()?.viewed_terrains);
        match result {
            Ok((batch, states)) => {
                self.states = states;
                Some(batch)
            }
            Err(cause) => {
                self.failure = Some(format!("The ground could not be drawn, and the level is unharmed: {cause}"));
                None
            }
        }
    }

    pub(crate) fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }

    /// Starts on what differs from the picture, unless a job is running. `wake` runs when it ends.
    pub(crate) fn start(&mut self, level: &Level, lod_view: LodView, wake: impl FnOnce() + Send + 'static) {
        if self.job.is_some() || self.shows(level, lod_view) {
            return;
        }
        let viewed_terrains = viewed_terrains(level, lod_view);
        let mut states = std::mem::take(&mut self.states);
        let (sender, result) = channel();
        let cancelled = Arc::new(AtomicBool::new(false));
        let chunks = dirty_since(level, &self.shown).max(1);
        self.job = Some(Job { viewed_terrains: viewed_terrains.clone(), chunks, cancelled: cancelled.clone(), result });
        POOL.spawn(move || {
            let result = catch_panic(|| (build(&viewed_terrains, &mut states, &cancelled), states));
            if sender.send(result).is_ok() {
                wake();
            }
        });
    }

    /// Catches up before it returns.
    pub(crate) fn build_now(&mut self, level: &Level, lod_view: LodView) -> Batch {
        self.job = None;
        self.shown = viewed_terrains(level, lod_view);
        build(&self.shown, &mut self.states, &AtomicBool::new(false))
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub(crate) fn shows(&self, level: &Level, lod_view: LodView) -> bool {
        let same = |(id, (terrain, view)): (Uuid, (Terrain, LocalLodView))| {
            self.shown.get(&id).is_some_and(|shown| view == shown.1 && terrain.is_clone_of(&shown.0))
        };
        self.shown.len() == level.terrains().len() && viewed_terrains(level, lod_view).into_iter().all(same)
    }

    /// The chunks in the running job, and those that have changed since it began.
    pub(crate) fn waiting(&self, level: &Level) -> usize {
        match &self.job {
            Some(job) => job.chunks + dirty_since(level, &job.viewed_terrains),
            None => dirty_since(level, &self.shown),
        }
    }
}

fn viewed_terrains(level: &Level, lod_view: LodView) -> ViewedTerrains {
    let subject = |(entity, pose, terrain): (&Arc<crate::level::Entity>, crate::space::Pose, &Terrain)| {
        let LodView { pixels_per_radian, error_px, .. } = lod_view;
        let eye = pose.to_local(lod_view.eye);
        let brush = lod_view.brush.filter(|(id, ..)| *id == entity.id).map(|(_, at, radius_m)| (at, radius_m));
        let view = LocalLodView { eye, pixels_per_radian, error_px, brush }.rounded(&terrain.layout);
        (entity.id, (Terrain { resident: None, ..terrain.clone() }, view))
    };
    level.placed_terrains().into_iter().map(subject).collect()
}

/// Comparing a streamed terrain's samples may read the disk, so there it counts areas by their pointers.
fn dirty_since(level: &Level, older: &ViewedTerrains) -> usize {
    let count = |(id, terrain): (&Uuid, &Terrain)| match older.get(id).map(|(shown, _)| shown) {
        Some(shown) if terrain.is_streamed() || shown.is_streamed() => terrain.areas_written_since(shown).len(),
        None if terrain.is_streamed() => 1,
        shown => terrain.dirty_full_chunks(shown).len(),
    };
    level.terrains().iter().map(count).sum()
}

fn build(viewed_terrains: &ViewedTerrains, states: &mut LodStates, cancelled: &AtomicBool) -> Batch {
    states.retain(|id, _| viewed_terrains.contains_key(id));
    let update = |(&id, (terrain, view)): (&Uuid, &(Terrain, LocalLodView))| {
        (id, states.entry(id).or_insert_with(|| LodState::new(terrain)).update(terrain, view, cancelled))
    };
    viewed_terrains.iter().map(update).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_job_is_reported_once_and_the_next_meshes_everything() {
        let editor = crate::editor::tests::with_terrain(64.0, 64.0);
        let lod_view = LodView { eye: DVec3::ZERO, pixels_per_radian: 600.0, error_px: None, brush: None };
        let job = Job {
            viewed_terrains: viewed_terrains(editor.level(), lod_view),
            chunks: 1,
            cancelled: Arc::default(),
            result: channel().1,
        };
        let mut mesher = Mesher { job: Some(job), ..Mesher::default() };
        assert!(mesher.take_finished().is_none() && mesher.take_failure().is_some());
        mesher.start(editor.level(), lod_view, || {});
        assert!(!mesher.is_busy() && mesher.take_failure().is_none());
        assert_eq!(mesher.build_now(editor.level(), lod_view).values().next().unwrap().meshes.len(), 1);
    }
}
