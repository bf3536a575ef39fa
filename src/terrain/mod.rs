//! The ground: samples in shared tiles, the queries over them, and their CPU meshes.
//!
//! Everything here is in terrain-local metres or in sample indices. Where a terrain stands in the
//! scene is the business of `level`.

pub(crate) mod channels;
pub(crate) mod generate;
pub(crate) mod palette;
pub(crate) mod query;
pub(crate) mod sample_window;
pub(crate) mod scatter;
pub(crate) mod stack;
pub(crate) mod stream;
pub(crate) mod surface_settings;
#[cfg(test)]
pub(crate) mod tests;

use crate::grid::{Layout, SampleRect, TileMap};
pub(crate) use query::ray::ray_on_triangle;
pub(crate) use query::surface::SlopeClass;
use scatter::Scatter;
use stack::Stack;
use stream::{access, areas};
use surface_settings::SurfaceSettings;

use std::sync::Arc;

/// A heightfield with a paint class for each sample. A clone shares every tile.
#[derive(Clone)]
pub(crate) struct Terrain {
    pub layout: Layout,
    /// What a brush clamps to, lowest first. A file may hold samples outside them.
    pub limits: [f32; 2],
    /// The finished ground. Write it and `paint` inside [`Self::edit`].
    pub heights: TileMap<f32>,
    pub paint: TileMap<u8>,
    pub erosion_maps: Option<ErosionMaps>,
    /// There is one exactly while the terrain has features.
    pub stack: Option<Stack>,
    pub scatter: Scatter,
    pub surface: Arc<SurfaceSettings>,
    /// Only in a copy that Flat View draws.
    pub is_flattened: bool,
    /// There are these exactly while it is streamed.
    pub areas: Option<Arc<areas::Areas>>,
    pub store: Option<Arc<dyn areas::AreaStore>>,
    /// Only in a copy that the window reads, which then never waits for the disk.
    pub resident: Option<Arc<stream::resident::ResidentSet>>,
    /// Only while the editor runs a command on it.
    pub log: Option<Arc<access::AccessLog>>,
}

/// What hydraulic erosion left behind, from 0 to 255.
#[derive(Clone)]
pub(crate) struct ErosionMaps {
    pub flow: TileMap<u8>,
    pub deposit: TileMap<u8>,
}

impl ErosionMaps {
    pub(crate) fn none() -> Self {
        Self { flow: TileMap::filled(0), deposit: TileMap::filled(0) }
    }
}

impl Terrain {
    pub(crate) fn flat(layout: Layout, limits: [f32; 2], height: f32) -> Self {
        Self {
            layout,
            limits,
            heights: TileMap::filled(height),
            paint: TileMap::filled(0),
            erosion_maps: None,
            stack: None,
            scatter: Scatter::default(),
            surface: Arc::default(),
            is_flattened: false,
            areas: None,
            store: None,
            resident: None,
            log: None,
        }
    }

    /// Whether the two are clones with no write in between. Costs a few pointer comparisons.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.layout == other.layout
            && self.limits == other.limits
            && self.is_flattened == other.is_flattened
            && alike(&self.areas, &other.areas, |ours, theirs| Arc::ptr_eq(ours, theirs) || ours == theirs)
            && (Arc::ptr_eq(&self.surface, &other.surface) || self.surface == other.surface)
            && self.scatter.is_clone_of(&other.scatter)
            && self.heights.is_clone_of(&other.heights)
            && self.paint.is_clone_of(&other.paint)
            && alike(&self.erosion_maps, &other.erosion_maps, |a, b| {
                a.flow.is_clone_of(&b.flow) && a.deposit.is_clone_of(&b.deposit)
            })
            && alike(&self.stack, &other.stack, Stack::is_clone_of)
    }

    /// Whether every sample of every layer has the same bits in both.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        let same = |ours: &TileMap<u8>, theirs| ours.changes_since(theirs, self).is_empty();
        self.changes_since(other).is_empty()
            && (self.scatter.is_clone_of(&other.scatter) || self.scatter == other.scatter)
            && alike(&self.erosion_maps, &other.erosion_maps, |a, b| {
                same(&a.flow, &b.flow) && same(&a.deposit, &b.deposit)
            })
            && alike(&self.stack, &other.stack, |ours, theirs| {
                ours.layers.changes_since(&theirs.layers, self).is_empty()
            })
    }

    /// Tight rectangles, at most one a tile and field, around the samples whose bits differ.
    pub(crate) fn changes_since(&self, older: &Self) -> Vec<SampleRect> {
        if !self.layout.same_grid(&older.layout) {
            return self.parts();
        }
        let mut changes = self.heights.changes_since(&older.heights, self);
        changes.extend(self.paint.changes_since(&older.paint, self));
        changes.extend(self.regrown_since(older).into_iter().map(|key| key.cells().corners()));
        changes
    }

    /// Rectangles around all that something could stand on differently: ground, cliffs and water.
    pub(crate) fn footing_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        if !self.layout.same_grid(&older.layout) || !self.surface.shapes_like(&older.surface) {
            return vec![self.layout.rect()];
        }
        let has_cliffs = self.surface.has_cliffs() || !self.regrown_since(older).is_empty();
        let samples =
            if has_cliffs { self.changes_since(older) } else { self.heights.changes_since(&older.heights, self) };
        samples.into_iter().map(|rect| rect.grown(2)).chain(self.path_changes_since(older)).collect()
    }

    /// The memory that this terrain holds and `other` does not share.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let old_maps = other.and_then(|other| other.erosion_maps.as_ref());
        let erosion_maps = |erosion_maps: &ErosionMaps| {
            erosion_maps.flow.bytes_not_in(old_maps.map(|old| &old.flow))
                + erosion_maps.deposit.bytes_not_in(old_maps.map(|old| &old.deposit))
        };
        self.heights.bytes_not_in(other.map(|other| &other.heights))
            + self.paint.bytes_not_in(other.map(|other| &other.paint))
            + self.erosion_maps.as_ref().map_or(0, erosion_maps)
            + self.scatter.bytes_not_in(other.map(|other| &other.scatter))
            + self.stack.as_ref().map_or(0, |stack| stack.bytes_not_in(other.and_then(|other| other.stack.as_ref())))
    }
}

fn alike<'a, T>(ours: &'a Option<T>, theirs: &'a Option<T>, same: impl FnOnce(&'a T, &'a T) -> bool) -> bool {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => same(ours, theirs),
        _ => ours.is_none() && theirs.is_none(),
    }
}
