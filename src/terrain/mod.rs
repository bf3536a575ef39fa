//! The ground: samples in shared tiles, the queries over them, and their CPU meshes.
//!
//! Everything here is in terrain-local metres or in sample indices. Where a terrain stands in the
//! scene is the business of `level`.

pub(crate) mod grid;
mod layout;
mod mesh;
pub(crate) mod palette;
pub(crate) mod progress;
mod ray;
mod repair;
pub(crate) mod simplify;
mod surface;
mod tiles;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use layout::{Layout, LayoutError, MAX_QUADS, SampleRect};
pub(crate) use mesh::{ChunkKey, ChunkMesh, ChunkVertex, chunk_indices};
pub(crate) use surface::SlopeClass;
pub(crate) use tiles::{TILE, TileKey, TileMap};

/// A heightfield with a paint class for each sample. A clone shares every tile.
#[derive(Clone)]
pub(crate) struct Terrain {
    pub layout: Layout,
    /// What a brush clamps to, lowest first. A file may hold samples outside them.
    pub limits: [f32; 2],
    pub heights: TileMap<f32>,
    pub paint: TileMap<u8>,
}

impl Terrain {
    pub(crate) fn flat(layout: Layout, limits: [f32; 2], height: f32) -> Self {
        Self { layout, limits, heights: TileMap::filled(height), paint: TileMap::filled(0) }
    }

    /// The same land on another grid: each place keeps its height, and new ground repeats the edge.
    pub(crate) fn resampled(&self, layout: Layout) -> Self {
        if layout.same_grid(&self.layout) {
            return Self { layout, ..self.clone() };
        }
        let mut new = Self::flat(layout, self.limits, 0.0);
        for z in 0..=layout.quads.y {
            let places = (0..=layout.quads.x).map(|x| self.layout.clamp(layout.position(glam::ivec2(x, z))));
            let (heights, classes): (Vec<_>, Vec<_>) = places
                .map(|at| (self.height_at(at).unwrap_or_default() as f32, self.class_at(at).unwrap_or_default()))
                .unzip();
            let row = SampleRect::rows(z, z + 1, layout.samples().x);
            new.heights.write(row, &heights);
            new.paint.write(row, &classes);
        }
        new
    }

    /// Whether the two are clones with no write in between. Costs a few pointer comparisons.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.layout == other.layout
            && self.limits == other.limits
            && self.heights.is_clone_of(&other.heights)
            && self.paint.is_clone_of(&other.paint)
    }

    /// Tight rectangles, at most one a tile and field, around the samples whose bits differ.
    pub(crate) fn changes_since(&self, older: &Self) -> Vec<SampleRect> {
        let area = self.layout.rect();
        if !self.layout.same_grid(&older.layout) {
            return vec![area];
        }
        let mut changes = self.heights.changes_since(&older.heights, area);
        changes.extend(self.paint.changes_since(&older.paint, area));
        changes
    }

    /// The memory that this terrain holds and `other` does not share.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        self.heights.bytes_not_in(other.map(|other| &other.heights))
            + self.paint.bytes_not_in(other.map(|other| &other.paint))
    }
}
