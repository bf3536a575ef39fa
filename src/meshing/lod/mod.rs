//! Level of detail: which meshes a view needs of a terrain, and keeping them up to date.
//!
//! All of it runs on the mesher's worker, which is where areas are read.

pub(crate) mod shadow_heights;
mod stitch;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

pub(crate) use tree::Node;

use super::blend::{self, ChunkPaint};
use super::chunk::ChunkMesh;
use super::chunk::batch::InstanceBatch;
use crate::grid::{Layout, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::query::surface::OPENNESS_REACH;
use crate::terrain::stream::area_mips::TOP_LEVEL;
use crate::terrain::stream::overview::Overview;
use crate::terrain::stream::resident::ResidentSet;
use shadow_heights::{Patch, Window};

/// How a terrain is looked at, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LocalLodView {
    pub eye: DVec3,
    pub pixels_per_radian: f64,
    /// The most that the ground may be drawn wrong by. Without it, the level of detail is off.
    pub error_px: Option<f64>,
    /// The brush's place and radius.
    pub brush: Option<(DVec2, f64)>,
}

impl LocalLodView {
    /// The samples that the eye and the brush move by.
    const STEP: f64 = 16.0;
    /// Rounds the eye and the brush to steps, so that a small move starts no job.
    pub(crate) fn rounded(self, layout: &Layout) -> Self {
        let step = Self::STEP * layout.spacing_m;
        let brush =
            self.brush.map(|(at, radius_m)| ((at / step).round() * step, (radius_m / step + 1.0).ceil() * step));
        Self { eye: (self.eye / step).round() * step, brush, ..self }
    }

    /// The samples under the eye and the brush.
    pub(crate) fn places(&self, layout: &Layout) -> Vec<glam::IVec2> {
        let places = [self.eye.xz()].into_iter().chain(self.brush.map(|(at, _)| at));
        places.map(|at| layout.to_grid(layout.clamp(at)).floor().as_ivec2()).collect()
    }
}

/// The changes that take the drawn terrain from one state to the next.
pub(crate) struct Update {
    pub layout: Layout,
    /// Every node that is drawn from now on.
    pub nodes: BTreeSet<Node>,
    /// The meshes of the nodes that are new or changed.
    pub meshes: Vec<ChunkMesh>,
    /// The paint of the nodes that are new or were painted.
    pub paints: Vec<(Node, ChunkPaint)>,
    /// The plants of the nodes in which only those have changed.
    pub plants: Vec<(Node, Vec<InstanceBatch>)>,
    pub shades: Vec<(Window, Vec<Patch>)>,
    pub resident: Option<Arc<ResidentSet>>,
}

/// The state of what is on screen of one terrain.
pub(crate) struct LodState {
    overview: Overview,
    tree: tree::Tree,
    leaves: tree::Leaves,
    windows: Vec<Window>,
    resident: Option<Arc<ResidentSet>>,
    /// How many areas and pages were known to be unreadable when it was made.
    failures: usize,
}

fn failures(terrain: &Terrain) -> usize {
    terrain.store().map_or(0, |store| store.troubles().len()) + crate::grid::paging::losses()
}

/// The nodes of all levels that some changes reach. `reach` is in a level's own samples, and the changes have been grown
/// by that of the finest already.
fn nodes_reached(changes: &[SampleRect], reach: i32, layout: &Layout) -> HashSet<Node> {
    let at_level = |level: u8| {
        changes.iter().flat_map(move |rect| Node::covering(rect.grown((reach << level) - reach + 1), level, layout))
    };
    (0..=TOP_LEVEL).flat_map(at_level).collect()
}

impl LodState {
    pub(crate) fn new(terrain: &Terrain) -> Self {
        let (tree, leaves) = Default::default();
        Self {
            overview: Overview::new(terrain),
            tree,
            leaves,
            windows: Vec::new(),
            resident: None,
            failures: failures(terrain),
        }
    }

    pub(crate) fn update(&mut self, terrain: &Terrain, view: &LocalLodView, cancelled: &AtomicBool) -> Update {
        loop {
            let known = self.failures;
            let update = self.update_once(terrain, view, cancelled);
            if failures(terrain) == known {
                return update;
            }
            // An area turned out to be unreadable, and may have been meshed as level ground. It must be a gap.
            *self = Self::new(terrain);
        }
    }

    fn update_once(&mut self, terrain: &Terrain, view: &LocalLodView, cancelled: &AtomicBool) -> Update {
        let layout = terrain.layout;
        let shown = &self.overview.of;
        let changes = terrain.mesh_changes_since(shown);
        let painted = if changes.is_some() { terrain.drawn_paint_changes_since(shown) } else { Vec::new() };
        let planted = if changes.is_some() { terrain.scatter_changes_since(shown) } else { Vec::new() };
        let is_changed = changes.as_ref().is_none_or(|changes| !changes.is_empty()) || !painted.is_empty();
        let stale = self.catch_up(terrain, changes.as_deref());
        let overview = &self.overview;
        let places = view.places(&layout);
        self.resident = terrain
            .is_streamed()
            .then(|| ResidentSet::new(overview, &places, self.resident.as_deref(), is_changed).into());

        let leaves = self.tree.choose(overview, view);
        let (wanted, kept): (Vec<_>, Vec<_>) =
            leaves.iter().partition(|(node, sides)| stale.contains(node) || self.leaves.get(node) != Some(sides));
        let wanted = wanted.into_par_iter().filter(|_| !cancelled.load(Ordering::Relaxed));
        let meshes = wanted.map(|(&node, &coarser)| stitch::mesh(overview, node, coarser)).collect();
        let at_level = |level| planted.iter().flat_map(move |&cells| Node::covering(cells, level, &layout));
        let replanted: HashSet<_> = (0..=TOP_LEVEL).flat_map(at_level).collect();
        let wanted =
            kept.into_par_iter().filter(|(node, _)| replanted.contains(node) && !cancelled.load(Ordering::Relaxed));
        let plants = wanted.map(|(&node, _)| (node, stitch::plants(overview, node))).collect();
        let repainted = nodes_reached(&painted, blend::REACH, &layout);
        let wanted: Vec<_> =
            leaves.keys().filter(|node| repainted.contains(node) || !self.leaves.contains_key(node)).collect();
        let wanted = wanted.into_par_iter().filter(|_| !cancelled.load(Ordering::Relaxed));
        let paints = wanted.map(|&node| (node, stitch::paint(overview, node))).collect();
        let windows = shadow_heights::windows(overview, places[0], self.tree.nearest_m, &self.windows);
        let shade = |(index, &window): (usize, &Window)| {
            (window, window.patches(overview, changes.as_deref().filter(|_| self.windows.get(index) == Some(&window))))
        };
        let shades = windows.iter().enumerate().map(shade).collect();
        self.leaves = leaves;
        self.windows = windows;
        Update {
            layout,
            nodes: self.leaves.keys().copied().collect(),
            meshes,
            paints,
            plants,
            shades,
            resident: self.resident.clone(),
        }
    }

    /// Returns the nodes that the changes reach. Without `changes`, all of them do.
    fn catch_up(&mut self, terrain: &Terrain, changes: Option<&[SampleRect]>) -> HashSet<Node> {
        let layout = &terrain.layout;
        let shown = &self.overview.of;
        let Some(changes) = changes else {
            let mut overview = Overview::new(terrain);
            let is_same_ground = layout.same_grid(&shown.layout);
            if is_same_ground {
                let samples = [terrain.changes_since(shown), terrain.hole_changes_since(shown)].concat();
                overview = std::mem::replace(&mut self.overview, overview);
                overview.catch_up(terrain, &samples);
            }
            *self = Self { overview, resident: self.resident.take(), ..Self::new(terrain) };
            return HashSet::new();
        };
        let samples = [terrain.changes_since(shown), terrain.hole_changes_since(shown)].concat();
        self.overview.catch_up(terrain, &samples);
        let stale = nodes_reached(changes, OPENNESS_REACH, layout);
        self.tree.measures.retain(|node, _| !stale.contains(node));
        stale
    }
}
