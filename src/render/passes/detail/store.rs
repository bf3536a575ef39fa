//! One terrain's patches of Einstein detail on the GPU, and the job that keeps them up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec2;
use wgpu::{BindingResource, BufferUsages};

use crate::grid::SampleRect;
use crate::meshing::detail::patch::Patch;
use crate::meshing::detail::relief::Relief;
use crate::meshing::detail::select::{MAX_BYTES, MAX_PATCHES, PatchKey};
use crate::render::gpu::background::{Background, Deferred};
use crate::render::gpu::{Gpu, bytes_of};

/// The most patches that one job makes, so that the nearest show soon.
const BATCH: usize = 96;
/// No patch is larger, even with all of its rows of hats on each plane.
const LARGEST_BYTES: usize = 3 << 20;

pub(super) struct GpuPatch {
    pub quads: i32,
    pub vertices: wgpu::Buffer,
    uniform: wgpu::Buffer,
    kites: wgpu::TextureView,
    /// With the chunk's textures that it was made for.
    group: Option<([wgpu::TextureView; 3], wgpu::BindGroup)>,
}

impl GpuPatch {
    fn new(gpu: &Gpu, patch: &Patch, quads: i32) -> Self {
        let size = patch.kites_size;
        let kites = gpu.writable_texture("detail kites", size.as_uvec2(), wgpu::TextureFormat::R32Uint);
        gpu.write_texels(&kites, SampleRect { min: IVec2::ZERO, max: size }, &patch.kites, size.x);
        Self {
            quads,
            vertices: gpu.buffer("detail vertices", BufferUsages::VERTEX, &patch.vertices),
            uniform: gpu.buffer("detail patch", BufferUsages::UNIFORM, &[patch.uniform]),
            kites,
            group: None,
        }
    }

    /// `chunk` is the paint, the roads and the ground of the chunk that it lies on.
    pub(super) fn group(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        chunk: [&wgpu::TextureView; 3],
    ) -> wgpu::BindGroup {
        self.group.take_if(|(known, _)| known.each_ref() != chunk);
        let new = || {
            let views = chunk.into_iter().chain([&self.kites]).map(BindingResource::TextureView);
            let resources = views.chain([self.uniform.as_entire_binding()]).collect();
            (chunk.map(Clone::clone), gpu.group("detail patch", layout, resources))
        };
        self.group.get_or_insert_with(new).1.clone()
    }

    fn bytes(&self) -> usize {
        self.vertices.size() as usize + bytes_of(&self.kites)
    }
}

struct Kept {
    /// It is `None` where the ground is smooth.
    patch: Option<GpuPatch>,
    /// It is drawn until its successor is there.
    is_stale: bool,
}

/// What one job has found and made.
struct Made {
    relief: Arc<Relief>,
    stale: BTreeSet<PatchKey>,
    patches: Vec<(PatchKey, Option<GpuPatch>)>,
}

#[derive(Default)]
pub(super) struct PatchStore {
    kept: BTreeMap<PatchKey, Kept>,
    /// What those that are not stale were made from, and their quads.
    source: Option<(Arc<Relief>, i32)>,
    job: Option<(Deferred<Made>, i32)>,
}

impl PatchStore {
    pub(super) fn has(&self, key: PatchKey) -> bool {
        self.kept.contains_key(&key)
    }

    pub(super) fn patch(&mut self, key: PatchKey) -> Option<&mut GpuPatch> {
        self.kept.get_mut(&key)?.patch.as_mut()
    }

    pub(super) fn bytes(&self) -> usize {
        self.kept.values().flat_map(|kept| &kept.patch).map(GpuPatch::bytes).sum()
    }

    /// Takes what a job has made, and starts one for whatever of `wanted` is missing or out of date. It never waits for
    /// a job. Returns how many patches are new.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        background: &Background,
        relief: &Arc<Relief>,
        quads: i32,
        wanted: &[PatchKey],
    ) -> usize {
        let mut count = 0;
        loop {
            if let Some((job, quads)) = self.job.take() {
                match job.take() {
                    Ok(made) => count += self.install(made, quads),
                    Err(job) => self.job = Some((job, quads)),
                }
            }
            let needed = self.keep_within_budget(wanted);
            let is_current =
                self.source.as_ref().is_some_and(|(source, own)| Arc::ptr_eq(source, relief) && *own == quads);
            let is_fresh = |key: &PatchKey| self.kept.get(key).is_some_and(|kept| !kept.is_stale);
            if self.job.is_some() || is_current && needed.iter().all(is_fresh) {
                return count;
            }
            let needed = Vec::from_iter(needed.iter().map(|key| (*key, is_fresh(key))));
            let kept = Vec::from_iter(self.kept.keys().copied());
            let older = self.source.clone().filter(|(_, own)| *own == quads).map(|(source, _)| source);
            let (gpu, relief) = (gpu.clone(), relief.clone());
            self.job = Some((background.start(move || make(&gpu, relief, older, quads, &kept, &needed)), quads));
        }
    }

    fn install(&mut self, made: Made, quads: i32) -> usize {
        for (key, kept) in &mut self.kept {
            kept.is_stale |= made.stale.contains(key);
        }
        self.source = Some((made.relief, quads));
        let count = made.patches.len();
        self.kept.extend(made.patches.into_iter().map(|(key, patch)| (key, Kept { patch, is_stale: false })));
        count
    }

    /// Frees all but the most urgent of `wanted` that fit, and returns those. One that is yet to be made counts as nothing.
    fn keep_within_budget<'a>(&mut self, wanted: &'a [PatchKey]) -> &'a [PatchKey] {
        let mut bytes = 0;
        let fits = |key: &&PatchKey| {
            let own = self.kept.get(key).and_then(|kept| kept.patch.as_ref()).map_or(0, GpuPatch::bytes);
            // Room is left for one more, so that none is made only to be freed again.
            let has_room = bytes + LARGEST_BYTES <= MAX_BYTES;
            bytes += own;
            has_room
        };
        let needed = &wanted[..wanted.iter().take(MAX_PATCHES).take_while(fits).count()];
        let keys = BTreeSet::from_iter(needed);
        self.kept.retain(|key, _| keys.contains(key));
        needed
    }
}

/// The job. `needed` says of each patch whether it was up to date for `older`.
fn make(
    gpu: &Gpu,
    relief: Arc<Relief>,
    older: Option<Arc<Relief>>,
    quads: i32,
    kept: &[PatchKey],
    needed: &[(PatchKey, bool)],
) -> Made {
    let changes = older.and_then(|older| relief.changes_since(&older));
    let has_changed = |key: &&PatchKey| {
        let rect = SampleRect { min: key.corner().as_ivec2() - 1, max: (key.corner() + key.cells()).as_ivec2() + 2 };
        changes.as_ref().is_none_or(|changes| changes.iter().any(|change| change.meets(rect)))
    };
    let stale = BTreeSet::from_iter(kept.iter().filter(has_changed).copied());
    let due = needed.iter().filter(|(key, is_fresh)| !is_fresh || stale.contains(key)).take(BATCH);
    let patch =
        |&(key, _): &(PatchKey, bool)| (key, relief.patch(key, quads).map(|patch| GpuPatch::new(gpu, &patch, quads)));
    let patches = due.map(patch).collect();
    Made { relief, stale, patches }
}
