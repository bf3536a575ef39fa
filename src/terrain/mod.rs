//! The ground: its samples, the stack of features over them, streaming, and the queries that it answers.
//!
//! Everything here is in terrain-local metres or in sample indices. `level` decides where a terrain stands in the scene.

pub(crate) mod channels;
pub(crate) mod generate;
mod holes;
pub(crate) mod live;
pub(crate) mod network;
mod new_area;
pub(crate) mod noise;
pub(crate) mod paint;
pub(crate) mod palette;
pub(crate) mod provenance;
pub(crate) mod query;
pub(crate) mod sample_window;
pub(crate) mod scatter;
pub(crate) mod sinking;
pub(crate) mod stack;
pub(crate) mod stream;
pub(crate) mod surface_settings;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod weights;

use std::sync::Arc;

pub(crate) use query::ray::ray_on_triangle;
pub(crate) use query::surface::SlopeClass;

use crate::grid::tile_map::Extent;
use crate::grid::{Layout, SampleRect, TileMap};
use channels::ChannelMaps;
use scatter::Scatter;
use stack::Stack;
use stream::access::AccessLog;
use stream::areas::Streaming;
use stream::resident::ResidentSet;
use surface_settings::SurfaceSettings;

/// A heightfield with paint. A clone shares every tile.
#[derive(Clone)]
pub(crate) struct Terrain {
    pub layout: Layout,
    /// The heights that a brush clamps to, lowest first. A file may hold samples outside them.
    pub limits: [f32; 2],
    /// The finished ground. Write it, `paint` and `weights` inside [`Self::edit`].
    pub heights: TileMap<f32>,
    /// Each sample's heaviest class.
    pub paint: TileMap<u8>,
    /// Each sample's other classes, as [`weights`] describes.
    pub weights: TileMap<u64>,
    /// The channels that stand beside the stack, such as what erosion left.
    pub maps: ChannelMaps,
    /// It is `Some` exactly while the terrain has features.
    pub stack: Option<Stack>,
    /// What the finished ground follows from, while the stack has entries.
    pub derivation: live::Derivation,
    pub scatter: Scatter,
    pub surface: Arc<SurfaceSettings>,
    /// It is set only in a copy that Flat View draws.
    pub is_flattened: bool,
    /// It is `Some` exactly while the terrain is kept in areas.
    pub streaming: Option<Streaming>,
    /// It is set only in a copy that the window reads, which then never waits for the disk.
    pub resident: Option<Arc<ResidentSet>>,
    /// It is set only while the editor runs a command on the terrain.
    pub log: Option<Arc<AccessLog>>,
}

impl Terrain {
    pub(crate) fn flat(layout: Layout, limits: [f32; 2], height: f32) -> Self {
        Self {
            layout,
            limits,
            heights: TileMap::filled(height),
            paint: TileMap::filled(0),
            weights: channels::WEIGHTS.default_map(),
            maps: ChannelMaps::default(),
            stack: None,
            derivation: Default::default(),
            scatter: Scatter::default(),
            surface: Arc::default(),
            is_flattened: false,
            streaming: None,
            resident: None,
            log: None,
        }
    }

    /// Tight rectangles, at most one a tile and map, around the samples whose height or paint differs.
    pub(crate) fn changes_since(&self, older: &Self) -> Vec<SampleRect> {
        let mut changes = self.engine_changes_since(older);
        if self.layout.same_grid(&older.layout) {
            changes.extend(self.weights.changes_since(&older.weights, self));
        }
        changes
    }

    /// As [`Self::changes_since`], for only what the engine reads: the heights and the heaviest classes.
    pub(crate) fn engine_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        if !self.layout.same_grid(&older.layout) {
            return self.parts();
        }
        let mut changes = self.heights.changes_since(&older.heights, self);
        changes.extend(self.paint.changes_since(&older.paint, self));
        changes.extend(self.areas_added_or_removed_since(older).into_iter().map(|key| key.cells().corners()));
        changes
    }

    /// Rectangles around all that something could stand on differently: ground, cliffs and water.
    pub(crate) fn footing_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        if !self.layout.same_grid(&older.layout) || !self.surface.shapes_like(&older.surface) {
            return vec![self.layout.rect()];
        }
        let has_cliffs = self.surface.has_cliffs() || !self.areas_added_or_removed_since(older).is_empty();
        let samples = if has_cliffs {
            self.engine_changes_since(older)
        } else {
            self.heights.changes_since(&older.heights, self)
        };
        samples.into_iter().map(|rect| rect.grown(2)).chain(self.path_changes_since(older)).collect()
    }
}

impl Extent for Terrain {
    fn bounds(&self) -> SampleRect {
        self.layout.rect()
    }

    fn parts(&self) -> Vec<SampleRect> {
        Self::parts(self)
    }
}
