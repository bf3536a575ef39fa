//! The trait of a pass, and what a pass is given.

use super::frame::{Sea, Shadows};
use super::frustum::Frustum;
use super::gpu::Gpu;
use super::gpu::draw_list::{Draw, DrawList};
use super::gpu::pipelines::{Compiler, Defs, Pipelines};
use super::gpu::targets::Targets;
use super::ground::{GroundLayouts, TerrainDraw};
use super::models::ModelStore;
use super::view::View;
use crate::scene::Scene;

/// Draws one kind of thing.
pub(super) trait Pass {
    /// Describes its pipelines. They are compiled when a frame first needs them.
    fn new(setup: &Setup<'_>) -> Self
    where
        Self: Sized;

    /// Adds its draws for one frame to `frame.draws`, in whichever phases they belong to.
    fn prepare(&mut self, frame: &mut Frame<'_>);
}

/// What a pass describes its pipelines with.
pub(super) struct Setup<'a> {
    pub compiler: Compiler,
    pub ground: &'a GroundLayouts,
    pub models: &'a ModelStore,
}

/// One frame in the making.
pub(super) struct Frame<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    pub view: &'a View,
    pub frustum: Frustum,
    /// Nearest to the eye first.
    pub terrains: &'a [TerrainDraw<'a>],
    /// The terrain shadow that falls on things that belong to no terrain. It is that of the nearest one.
    pub terrain_shadow: &'a wgpu::BindGroup,
    pub sea: Option<Sea<'a>>,
    pub shadows: &'a Shadows,
    pub targets: &'a Targets,
    pub models: &'a mut ModelStore,
    /// Plants are impostors from this many times their extent away. The pass that draws them sets it.
    pub plant_reach: f64,
    pub draws: DrawList,
    pub counts: Counts,
}

impl Frame<'_> {
    /// Adds draws of a terrain's chunks, and counts them.
    pub(super) fn add_chunks(&mut self, pipelines: &mut Pipelines, defs: Defs<'_>, draws: Vec<Draw>) {
        for draw in draws {
            self.counts.ground_draws += 1;
            self.counts.triangles += draw.geometry.corner_count() as usize / 3;
            self.draws.add(pipelines, defs, draw);
        }
    }

    /// The shader defs of `terrain.wgsl`.
    pub(super) fn ground_defs(&self, terrain: &TerrainDraw<'_>) -> [(&'static str, bool); 7] {
        let parts = terrain.parts;
        [
            self.sea_def(),
            self.casters_def(),
            ("DETAIL", parts.detail),
            ("DECALS", parts.decals),
            ("AIDS", parts.aids),
            ("EXTRA_AIDS", parts.extra_aids),
            ("REFERENCE", parts.image),
        ]
    }

    /// The shader def with which `lib/sea.wgsl` shows surfaces through the sea.
    pub(super) fn sea_def(&self) -> (&'static str, bool) {
        ("SEA", self.sea.is_some())
    }

    /// The shader def with which `lib/shadows.wgsl` reads the shadow maps.
    pub(super) fn casters_def(&self) -> (&'static str, bool) {
        ("CASTERS", !self.shadows.views.is_empty())
    }
}

/// What a frame drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub chunks: usize,
    /// The triangles of the ground, its cliffs and its rivers.
    pub triangles: usize,
    pub ground_bytes: usize,
    pub prop_draws: usize,
    pub cover_draws: usize,
    pub scattered: usize,
    pub scatter_triangles: usize,
    pub scatter_draws: usize,
    pub ground_draws: usize,
    /// The samples of terrain shadow that were worked out and uploaded again.
    pub shadow_samples: usize,
    /// Of Einstein detail: the patches that are new in this frame, the triangles that it drew, and all that it keeps.
    pub patches_made: usize,
    pub detail_triangles: usize,
    pub detail_bytes: usize,
    /// These three are of all passes.
    pub all_draws: usize,
    pub all_triangles: usize,
    pub all_bytes: usize,
}
