//! The layers of a terrain that has features: a base, the features in order, sculpting, and paint.
//!
//! A terrain's `heights` and `paint` are always the finished ground, so nothing that reads it knows of
//! layers. A change to a layer composes only the tiles that it touches again.

pub(crate) mod features;
pub(crate) mod stamp;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Terrain;
use crate::grid::{AreaKey, Sample, SampleRect, TileKey, TileMap};
use features::{Feature, differing_ranges};

/// Where an edit goes when there are features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layer {
    /// Over the features.
    #[default]
    Sculpt,
    /// Beneath them.
    Base,
}

/// All that a stack is made from, besides its features.
#[derive(Clone)]
pub(crate) struct Layers {
    pub base: TileMap<f32>,
    /// What is added over the features. Wide enough that the sum is exactly the height that a brush left.
    pub sculpt: TileMap<f64>,
    pub paint: TileMap<u8>,
    /// 1 where `paint` was put over a feature's own class.
    pub overpainted: TileMap<u8>,
}

#[derive(Clone)]
pub(crate) struct Stack {
    features: Arc<[Feature]>,
    pub layers: Layers,
    /// The base after the features.
    pub(super) shaped: TileMap<f32>,
    /// The class that the features paint, plus one. 0 where they paint none.
    pub(super) covering: TileMap<u16>,
    /// Another program had changed the file's finished ground, and that was kept.
    pub overruled: bool,
    /// The file's finished ground was older than its layers or features, and was composed again.
    pub rederived: bool,
}

impl Layers {
    /// Those of ground that has nothing on top of it.
    pub(crate) fn beneath(terrain: &Terrain) -> Self {
        let (base, paint) = (terrain.heights.clone(), terrain.paint.clone());
        Self { base, sculpt: TileMap::filled(0.0), paint, overpainted: TileMap::filled(0) }
    }

    pub(crate) fn changes_since(&self, older: &Self, ground: &Terrain) -> Vec<SampleRect> {
        let paints = [(&self.paint, &older.paint), (&self.overpainted, &older.overpainted)];
        let mut changes = self.base.changes_since(&older.base, ground);
        changes.extend(self.sculpt.changes_since(&older.sculpt, ground));
        changes.extend(paints.into_iter().flat_map(|(new, old)| new.changes_since(old, ground)));
        changes
    }
}

impl Stack {
    /// A stack whose maps are yet to be filled with the work of `features`.
    pub(super) fn uncomposed(layers: Layers, features: &Arc<[Feature]>) -> Self {
        Self { features: features.clone(), ..Self::new(layers) }
    }

    fn new(layers: Layers) -> Self {
        let (shaped, covering) = (layers.base.clone(), TileMap::filled(0));
        Self { features: Arc::default(), shaped, covering, layers, overruled: false, rederived: false }
    }
}

/// How many tiles are composed at once.
const BATCH_TILES: usize = 256;

/// Tiles, by row and column.
type Tiles = BTreeSet<(i32, i32)>;

fn tiles_of(rects: impl IntoIterator<Item = SampleRect>) -> Tiles {
    rects.into_iter().flat_map(TileKey::covering).map(|TileKey(key)| (key.y, key.x)).collect()
}

impl Terrain {
    pub(crate) fn features(&self) -> &[Feature] {
        self.stack.as_ref().map_or(&[], |stack| &stack.features)
    }

    /// Ground composed from its layers.
    pub(crate) fn with_layers(&self, layers: Layers, features: &Arc<[Feature]>) -> Self {
        let (heights, paint) = (layers.base.clone(), layers.paint.clone());
        let stack = Stack::uncomposed(layers, features);
        let mut terrain = Self { heights, paint, stack: Some(stack), ..self.clone() };
        // Elsewhere the base is the ground already.
        let sculpted = terrain.stack.iter().flat_map(|it| it.layers.sculpt.changes_since(&TileMap::filled(0.0), self));
        terrain.compose(&tiles_of(features.iter().flat_map(|feature| self.footprint_of(feature)).chain(sculpted)));
        terrain.stack.take_if(|_| features.is_empty());
        terrain
    }

    /// Takes on a level's features. Without any, the sculpting joins the base and the terrain is plain again.
    pub(crate) fn set_features(&mut self, features: &Arc<[Feature]>) {
        let old = self.stack.as_ref().map(|stack| stack.features.clone()).unwrap_or_default();
        let [removed, added] = differing_ranges(&old, features, Feature::eq);
        if removed.is_empty() && added.is_empty() {
            return;
        }
        // Features that only go on top start from what the others have left, however many those are.
        let already_shaped = if added.start == old.len() { old.len() } else { 0 };
        let enabled = old[removed].iter().chain(&features[added]).filter(|feature| feature.enabled);
        let tiles = tiles_of(enabled.flat_map(|feature| self.footprint_of(feature)));
        let stack = self.stack.take().unwrap_or_else(|| Stack::new(Layers::beneath(self)));
        self.stack = Some(Stack { features: features.clone(), ..stack });
        self.compose_from(already_shaped, &tiles);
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
        self.compose(&tiles_of(rects));
    }

    /// Gives each sample that differs between `before` and `after` its value in `after`, as a brush would.
    pub(crate) fn take_edits(&mut self, before: &Self, after: &Self) {
        fn overlay<T: Sample + PartialEq>(own: &mut TileMap<T>, [old, new]: [&TileMap<T>; 2], rect: SampleRect) {
            let mut samples = own.read(rect);
            for (sample, (old, new)) in samples.iter_mut().zip(old.read(rect).into_iter().zip(new.read(rect))) {
                if old != new {
                    *sample = new;
                }
            }
            own.write_changed(rect, &samples);
        }
        self.edit(Layer::Sculpt, |ground| {
            for rect in after.changes_since(before) {
                overlay(&mut ground.heights, [&before.heights, &after.heights], rect);
                overlay(&mut ground.paint, [&before.paint, &after.paint], rect);
            }
        });
    }

    /// Where erosion goes unless it is told: beneath the features, which it would spoil, unless there is sculpting to wear down.
    pub(crate) fn layer_to_erode(&self, region: SampleRect) -> Layer {
        let is_sculpted = |stack: &Stack| {
            self.bands().any(|band| stack.layers.sculpt.read(band.within(region)).iter().any(|&by| by != 0.0))
        };
        if self.stack.as_ref().is_some_and(is_sculpted) { Layer::Sculpt } else { Layer::Base }
    }

    /// One layer as plain ground: the finished ground, or the base.
    pub(crate) fn layer(&self, layer: Layer) -> Self {
        let (heights, paint) = match (&self.stack, layer) {
            (Some(stack), Layer::Base) => (&stack.layers.base, &stack.layers.paint),
            _ => (&self.heights, &self.paint),
        };
        Self { heights: heights.clone(), paint: paint.clone(), stack: None, ..self.clone() }
    }

    /// The one way to write samples: `change` sees plain ground, and what it does is kept in `layer`.
    pub(crate) fn edit<T>(&mut self, layer: Layer, change: impl FnOnce(&mut Self) -> T) -> T {
        if self.stack.is_none() {
            return change(self);
        }
        let before = self.layer(layer);
        let mut after = before.clone();
        let result = change(&mut after);
        let changes = after.changes_since(&before);
        self.maps = std::mem::take(&mut after.maps);
        self.page();
        match (&mut self.stack, layer) {
            (Some(stack), Layer::Base) if !changes.is_empty() => {
                (stack.layers.base, stack.layers.paint) = (after.heights, after.paint);
                self.compose(&tiles_of(changes));
            }
            _ => self.absorb(&after, changes),
        }
        result
    }

    /// Makes the finished ground that of `wanted`, by changing the sculpting and the paint over the features.
    pub(crate) fn match_ground(&mut self, wanted: &Self) {
        self.absorb(wanted, wanted.changes_since(self));
    }

    fn absorb(&mut self, wanted: &Self, changes: Vec<SampleRect>) {
        let Some(Stack { layers, shaped, covering, .. }) = self.stack.as_mut().filter(|_| !changes.is_empty()) else {
            return;
        };
        for rect in changes {
            let (heights, old_heights, shaped) =
                (wanted.heights.read(rect), self.heights.read(rect), shaped.read(rect));
            let mut sculpt = layers.sculpt.read(rect);
            for slot in (0..rect.count()).filter(|&slot| heights[slot] != old_heights[slot]) {
                sculpt[slot] = f64::from(heights[slot]) - f64::from(shaped[slot]);
            }
            layers.sculpt.write_changed(rect, &sculpt);

            let (classes, old_classes, covering) =
                (wanted.paint.read(rect), self.paint.read(rect), covering.read(rect));
            let (mut paint, mut overpainted) = (layers.paint.read(rect), layers.overpainted.read(rect));
            for slot in (0..rect.count()).filter(|&slot| classes[slot] != old_classes[slot]) {
                // Painting a road's own class back on gives the sample back to the road.
                let is_features = covering[slot] == u16::from(classes[slot]) + 1;
                overpainted[slot] = u8::from(covering[slot] != 0 && !is_features);
                paint[slot] = if is_features { paint[slot] } else { classes[slot] };
            }
            layers.paint.write_changed(rect, &paint);
            layers.overpainted.write_changed(rect, &overpainted);
        }
        (self.heights, self.paint) = (wanted.heights.clone(), wanted.paint.clone());
    }

    /// Works a feature into the base. The ground stays as it is: where features beneath overlap it,
    /// the sculpt layer makes up for the change of order.
    pub(crate) fn bake(&mut self, feature: &Feature, others: &Arc<[Feature]>) {
        let finished = self.layer(Layer::Sculpt);
        let mut baked = self.layer(Layer::Base);
        baked.set_features(&Arc::from([feature.clone()]));
        self.edit(Layer::Base, |base| (base.heights, base.paint) = (baked.heights, baked.paint));
        self.set_features(others);
        match self.stack {
            Some(_) => self.match_ground(&finished),
            None => *self = finished,
        }
    }

    /// Moves the sculpting into the base, so that the features cut through it.
    pub(crate) fn merge_sculpt(&mut self) {
        if let Some(Stack { layers, features, .. }) = &self.stack {
            let base = self.with_layers(layers.clone(), &Arc::default());
            *self = self.with_layers(Layers::beneath(&base), features);
        }
    }

    /// The height that the first `count` features leave at a place, before any sculpting.
    pub(crate) fn height_beneath(&self, count: usize, at: glam::DVec2) -> f64 {
        let (at, mut ground) = (self.layout.clamp(at), self.layer(Layer::Base));
        let rect = self.layout.samples_between(at, at);
        match &self.stack {
            None => {}
            Some(stack) if count >= stack.features.len() => ground.heights = stack.shaped.clone(),
            Some(stack) => {
                let mut heights = ground.heights.read(rect);
                let mut classes = vec![None; rect.count()];
                for feature in
                    stack.features[..count].iter().filter(|it| it.enabled && it.may_reach(&self.layout, rect))
                {
                    feature.shape(&self.layout, rect, &mut heights, &mut classes);
                }
                ground.heights.write(rect, &heights);
            }
        }
        ground.height_at(at).unwrap_or_default()
    }

    fn compose(&mut self, tiles: &Tiles) {
        self.compose_from(0, tiles);
    }

    /// Works out the finished ground of `tiles`. `shaped` and `covering` must hold the work of the first
    /// `already_shaped` features there, unless that is zero.
    fn compose_from(&mut self, already_shaped: usize, tiles: &Tiles) {
        self.page();
        let has_ground =
            |&&(row, column): &&(i32, i32)| !self.parts_in(TileKey(glam::ivec2(column, row)).rect()).is_empty();
        let mut work: BTreeMap<_, Vec<&Feature>> =
            tiles.iter().filter(has_ground).map(|&tile| (tile, Vec::new())).collect();
        let Some(features) = self.stack.as_ref().map(|stack| stack.features.clone()) else { return };
        let rects = tiles.iter().map(|&(row, column)| TileKey(glam::ivec2(column, row)).rect());
        let Some(bounds) = rects.reduce(SampleRect::union) else { return };
        for feature in features[already_shaped..].iter().filter(|it| it.enabled && it.may_reach(&self.layout, bounds)) {
            for tile in tiles_of(self.footprint_of(feature)) {
                work.entry(tile).and_modify(|features| features.push(feature));
            }
        }
        let (layout, Some(stack)) = (&self.layout, &mut self.stack) else { return };
        let layers = &stack.layers;
        let start = (already_shaped > 0).then(|| (stack.shaped.clone(), stack.covering.clone()));
        let compose_tile = |&((row, column), ref features): &((i32, i32), Vec<&Feature>)| {
            let rect = TileKey(glam::ivec2(column, row)).rect().within(layout.rect());
            let (mut shaped, mut classes) = match &start {
                Some((shaped, covering)) => {
                    let class = |plus_one: u16| plus_one.checked_sub(1).map(|class| class as u8);
                    (shaped.read(rect), covering.read(rect).into_iter().map(class).collect())
                }
                None => (layers.base.read(rect), vec![None; rect.count()]),
            };
            features.iter().for_each(|feature| feature.shape(layout, rect, &mut shaped, &mut classes));
            let sculpted =
                |(&height, by): (&f32, f64)| if by == 0.0 { height } else { (f64::from(height) + by) as f32 };
            let heights: Vec<_> = shaped.iter().zip(layers.sculpt.read(rect)).map(sculpted).collect();
            let painted = layers.paint.read(rect).into_iter().zip(layers.overpainted.read(rect)).zip(&classes);
            let paint: Vec<_> =
                painted.map(|((own, over), class)| class.filter(|_| over == 0).unwrap_or(own)).collect();
            let covering: Vec<_> = classes.iter().map(|class| class.map_or(0, |class| u16::from(class) + 1)).collect();
            (rect, shaped, covering, heights, paint)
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
        for (rect, shaped, covering, heights, paint) in batches {
            stack.shaped.write_changed(rect, &shaped);
            stack.covering.write_changed(rect, &covering);
            self.heights.write_changed(rect, &heights);
            self.paint.write_changed(rect, &paint);
        }
    }
}
