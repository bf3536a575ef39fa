//! The mesh of one leaf: at its level, with gaps where there is no ground, and closed against coarser neighbours.

use glam::IVec2;

use super::tree::{Node, SIDES};
use crate::grid::{AreaKey, SampleRect};
use crate::meshing::blend::{self, ChunkPaint};
use crate::meshing::chunk::batch::InstanceBatch;
use crate::meshing::chunk::{ChunkKey, ChunkMesh};
use crate::terrain::Terrain;
use crate::terrain::query::cliffs::FINE;
use crate::terrain::query::surface::OPENNESS_REACH;
use crate::terrain::stream::area_mips::MIPS_LEVEL;
use crate::terrain::stream::overview::Overview;

/// The paint of one leaf.
pub(crate) fn paint(overview: &Overview, node: Node) -> ChunkPaint {
    let terrain = &overview.of;
    let shift = i32::from(node.level);
    let cells = node.cells(&terrain.layout);
    let own = SampleRect { min: cells.min >> shift, max: cells.max >> shift }
        .corners()
        .within(terrain.layout.at_level(node.level).rect());
    if node.level == 0 && !terrain.is_streamed() {
        terrain.chunk_paint(own)
    } else {
        overview.copy_paint(node.level, own.grown(blend::REACH)).chunk_paint(own)
    }
}

/// The ground around a leaf at its level, unless the terrain itself serves.
fn copy_around(overview: &Overview, node: Node) -> Option<Terrain> {
    let shift = i32::from(node.level);
    let cells = node.cells(&overview.of.layout);
    let own = SampleRect { min: cells.min >> shift, max: cells.max >> shift }.corners();
    (node.level > 0 || overview.of.is_streamed())
        .then(|| overview.copy_shape(node.level, own.grown(OPENNESS_REACH + 1)))
}

/// The plants of one leaf, as its mesh has them.
pub(crate) fn plants(overview: &Overview, node: Node) -> Vec<InstanceBatch> {
    plants_on(&overview.of, copy_around(overview, node).as_ref(), node)
}

fn plants_on(terrain: &Terrain, copy: Option<&Terrain>, node: Node) -> Vec<InstanceBatch> {
    let cells = node.cells(&terrain.layout);
    let batches = if node.level == 0 {
        let ground = copy.unwrap_or(terrain);
        ground.planted(cells.within(ground.layout.cells))
    } else {
        // The true ground is not read for the far parts of a streamed terrain.
        let is_far = node.level > MIPS_LEVEL && terrain.is_streamed();
        terrain.planted_at_level(cells, node.level, copy.filter(|_| is_far))
    };
    batches.iter().filter_map(|(species, all)| InstanceBatch::new(&terrain.layout, species, all)).collect()
}

pub(crate) fn mesh(overview: &Overview, node: Node, coarser: [bool; 4]) -> ChunkMesh {
    let terrain = &overview.of;
    let shift = i32::from(node.level);
    let cells = node.cells(&terrain.layout);
    let copy = copy_around(overview, node);
    let mut mesh = copy.as_ref().unwrap_or(terrain).full_mesh(ChunkKey(node.at));
    mesh.level = node.level;
    if node.level > 0 {
        mesh.extras.batches = plants_on(terrain, copy.as_ref(), node);
    }
    if terrain.is_streamed() {
        let readable = overview.readable(cells);
        let has = |cell: IVec2| {
            let key = AreaKey::of(cell << shift);
            terrain.cells_in(key).holds(cell << shift) && terrain.trouble(key).is_none()
        };
        let own = cells.within(terrain.layout.cells);
        if readable.iter().map(|&key| terrain.cells_in(key).within(own).count()).sum::<usize>() < own.count() {
            mesh.keep_only(has);
        }
    }
    for (side, _) in SIDES.into_iter().zip(coarser).filter(|(_, is_coarser)| *is_coarser) {
        mesh.stitch(side);
    }
    mesh
}

impl ChunkMesh {
    /// Moves all that is on one side, cliffs too, onto the even sample at or before it. That is what the
    /// coarser neighbour has, and drawing corners together cannot open a surface that was closed.
    fn stitch(&mut self, side: IVec2) {
        let across = usize::from(side.x == 0);
        let last = self.rect.size() - 1;
        let along = 1 - across;
        let line = if side.element_sum() < 0 { 0 } else { last[across] };
        // The last sample of a terrain is in every level.
        let kept = |index: i32| {
            let mut sample = IVec2::splat(line);
            sample[along] = if index >= last[along] { last[along] } else { index.max(0) & !1 };
            sample
        };
        let slot = |sample: IVec2| (sample.y * (last.x + 1) + sample.x) as usize;
        for index in (1..last[along]).step_by(2) {
            let mut odd = kept(index);
            let even = slot(kept(index));
            odd[along] = index;
            self.vertices[slot(odd)] = self.vertices[even];
            if !self.extras.water.is_empty() {
                self.extras.water[slot(odd)] = self.extras.water[even];
            }
        }
        for vertex in self.extras.cliffs.iter_mut().filter(|vertex| vertex.at[across] == line * FINE) {
            let sample = kept(vertex.at[along].div_euclid(FINE));
            vertex.at = sample * FINE;
            vertex.height = self.vertices[slot(sample)].height;
        }
    }
}
