//! Derives the finished ground from the layers and the features, for the tiles that a change touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::features::{Cover, Feature, differing};
use super::layers::{Layer, Layers, Stack};
use crate::grid::{AreaKey, SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::weights::no_weights;

/// How many tiles are composed at once.
const BATCH_TILES: usize = 256;

/// A set of tiles, each as its row and its column.
type Tiles = BTreeSet<(i32, i32)>;

fn tiles_of(rects: impl IntoIterator<Item = SampleRect>) -> Tiles {
    rects.into_iter().flat_map(TileKey::covering).map(|TileKey(key)| (key.y, key.x)).collect()
}

impl Terrain {
    pub(crate) fn features(&self) -> &[Feature] {
        self.stack.as_ref().map_or(&[], |stack| &stack.features)
    }

    /// Whether its stack has entries.
    pub(crate) fn is_live(&self) -> bool {
        self.stack.as_ref().is_some_and(|stack| stack.is_live)
    }

    /// This terrain with its ground composed from these layers and features. Entries are left to [`Self::derive`].
    pub(crate) fn with_layers(&self, layers: Layers, features: &Arc<[Feature]>) -> Self {
        let heights = layers.base.clone();
        let paint = layers.paint.clone();
        let weights = layers.weights.clone();
        let overpainted = layers.overpaint.changes_since(&no_weights(), self);
        let stack = Stack::uncomposed(layers, features);
        let derivation = self.derivation.without_ground();
        let mut terrain = Self { heights, paint, weights, stack: Some(stack), derivation, ..self.clone() };
        let drawn = features.iter().filter(|feature| !feature.kind.is_entry());
        // Elsewhere the base is the ground already.
        let sculpted = terrain.stack.iter().flat_map(|it| it.layers.sculpt.changes_since(&TileMap::filled(0.0), self));
        let tiles = tiles_of(drawn.flat_map(|feature| self.footprint_of(feature)).chain(sculpted).chain(overpainted));
        terrain.compose_from(0, &tiles, self.layout.rect());
        terrain.stack.take_if(|_| features.is_empty());
        terrain
    }

    /// Takes on a level's features. Without any, the sculpting joins the base and the terrain is plain again.
    pub(crate) fn set_features(&mut self, features: &Arc<[Feature]>) {
        let old = self.stack.as_ref().map(|stack| stack.features.clone()).unwrap_or_default();
        let [removed, added] = differing(&old, features, Feature::eq);
        if removed.is_empty() && added.is_empty() {
            return;
        }
        if self.is_live() || added.iter().any(|feature| feature.kind.is_entry()) {
            return self.set_live_features(features);
        }
        // A path that has a fit must know where the beds of the others are.
        let is_only_on_top = added.iter().all(|it| it.fit.is_none()) && features.starts_with(&old);
        let enabled = removed.into_iter().chain(added).filter(|feature| feature.enabled);
        let footprints: Vec<_> = enabled.flat_map(|feature| self.footprint_of(feature)).collect();
        let bounds = footprints.iter().copied().reduce(SampleRect::union).unwrap_or(self.layout.rect());
        let tiles = tiles_of(footprints);
        let stack = self.stack.take().unwrap_or_else(|| Stack::new(Layers::beneath(self)));
        self.stack = Some(stack.with_features(features));
        // Features on top start from what the others have left, however many those are.
        self.compose_from(if is_only_on_top { old.len() } else { 0 }, &tiles, bounds);
        self.stack.take_if(|_| features.is_empty());
    }

    /// Takes on layers that differ from its own within `rects`, and then a level's features.
    pub(crate) fn set_layers(&mut self, layers: Layers, rects: Vec<SampleRect>, features: &Arc<[Feature]>) {
        let stack = self.stack.take().unwrap_or_else(|| Stack::new(Layers::beneath(self)));
        self.stack = Some(Stack { layers, ..stack });
        self.compose(&tiles_of(rects));
        self.set_features(features);
        self.stack.take_if(|_| features.is_empty());
    }

    /// Composes the ground of `rects` from the layers and features, whatever it holds now.
    pub(crate) fn recompose(&mut self, rects: Vec<SampleRect>) {
        if self.is_live() {
            self.derivation.distrust(rects);
        } else {
            self.compose(&tiles_of(rects));
        }
    }

    /// The height that the first `count` features leave at a place, before any sculpting.
    pub(crate) fn height_beneath(&self, count: usize, at: glam::DVec2) -> f64 {
        let at = self.layout.clamp(at);
        let mut ground = self.layer(Layer::Base);
        let rect = self.layout.samples_between(at, at);
        match &self.stack {
            None => {}
            Some(stack) if count >= stack.features.len() => ground.heights = stack.shaped.clone(),
            Some(stack) if stack.is_live => ground.heights.write(rect, &self.heights_beneath(count, rect)),
            Some(stack) => {
                let mut heights = ground.heights.read(rect);
                let mut covers = vec![Cover::default(); rect.count()];
                let mut beds = Vec::new();
                for feature in
                    stack.features[..count].iter().filter(|it| it.enabled && it.may_reach(&self.layout, rect))
                {
                    feature.shape(&self.layout, rect, &mut heights, &mut covers, &mut beds);
                }
                ground.heights.write(rect, &heights);
            }
        }
        ground.height_at(at).unwrap_or_default()
    }

    fn compose(&mut self, tiles: &Tiles) {
        if !self.is_live() {
            self.compose_from(0, tiles, self.layout.rect());
        }
    }

    /// Works out the finished ground of the parts of `tiles` that lie in `within`. The stack's own maps must hold
    /// the work of the first `already_shaped` features there, unless that is zero.
    fn compose_from(&mut self, already_shaped: usize, tiles: &Tiles, within: SampleRect) {
        self.page();
        let has_ground =
            |&&(row, column): &&(i32, i32)| !self.parts_in(TileKey(glam::ivec2(column, row)).rect()).is_empty();
        let mut work: BTreeMap<_, Vec<&Feature>> =
            tiles.iter().filter(has_ground).map(|&tile| (tile, Vec::new())).collect();
        let Some(features) = self.stack.as_ref().map(|stack| stack.features.clone()) else { return };
        let rects = tiles.iter().map(|&(row, column)| TileKey(glam::ivec2(column, row)).rect());
        let Some(bounds) = rects.reduce(SampleRect::union) else { return };
        for feature in features[already_shaped..]
            .iter()
            .filter(|it| it.enabled && !it.kind.is_entry() && it.may_reach(&self.layout, bounds.within(within)))
        {
            for tile in tiles_of(self.footprint_of(feature)) {
                work.entry(tile).and_modify(|features| features.push(feature));
            }
        }
        let Some(start) = self.stack.clone() else { return };
        let layout = self.layout;
        let layers = &start.layers;
        let compose_tile = |&((row, column), ref features): &((i32, i32), Vec<&Feature>)| {
            let rect = TileKey(glam::ivec2(column, row)).rect().within(within);
            let (mut shaped, mut covers) = if already_shaped > 0 {
                (start.shaped.read(rect), start.read_covers(rect))
            } else {
                (layers.base.read(rect), vec![Cover::default(); rect.count()])
            };
            let mut beds = Vec::new();
            for feature in features.iter() {
                feature.shape(&layout, rect, &mut shaped, &mut covers, &mut beds);
            }
            let sculpted =
                |(&height, by): (&f32, f64)| if by == 0.0 { height } else { (f64::from(height) + by) as f32 };
            let heights: Vec<_> = shaped.iter().zip(layers.sculpt.read(rect)).map(sculpted).collect();
            let finished =
                layers.read_paint(rect).into_iter().zip(&covers).map(|(paint, &cover)| paint.finished(cover));
            let paint: Vec<_> = finished.collect();
            (rect, shaped, covers, heights, paint)
        };
        // Area by area, and in batches, so that a large terrain is never all in memory.
        let mut work = Vec::from_iter(work);
        work.sort_by_key(|((row, column), _)| AreaKey::of(TileKey(glam::ivec2(*column, *row)).rect().min));
        let batches = work.chunks(BATCH_TILES).enumerate().flat_map(|(index, batch)| {
            // Loading one area composes less than a batch, and should not show as a stage of whatever needed it.
            if work.len() > BATCH_TILES {
                crate::jobs::checkpoint("Composing the stack", index * BATCH_TILES, work.len());
            }
            batch.par_iter().map(compose_tile).collect::<Vec<_>>()
        });
        for (rect, shaped, covers, heights, paint) in batches {
            if let Some(stack) = &mut self.stack {
                stack.shaped.write_changed(rect, &shaped);
                stack.write_covers(rect, &covers);
            }
            self.heights.write_changed(rect, &heights);
            self.write_mixes(rect, &paint);
        }
    }
}
