//! Keeps what a tool does to plain ground in the right layer of the stack.

use std::sync::Arc;

use super::features::Feature;
use super::layers::{Layer, Layers, Stack};
use crate::grid::{Sample, SampleRect, TileMap};
use crate::terrain::Terrain;

impl Terrain {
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
                stack.layers.base = after.heights;
                stack.layers.paint = after.paint;
                self.recompose(changes);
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
            let heights = wanted.heights.read(rect);
            let old_heights = self.heights.read(rect);
            let shaped = shaped.read(rect);
            let mut sculpt = layers.sculpt.read(rect);
            for slot in (0..rect.count()).filter(|&slot| heights[slot] != old_heights[slot]) {
                sculpt[slot] = f64::from(heights[slot]) - f64::from(shaped[slot]);
            }
            layers.sculpt.write_changed(rect, &sculpt);

            let classes = wanted.paint.read(rect);
            let old_classes = self.paint.read(rect);
            let covering = covering.read(rect);
            let mut paint = layers.paint.read(rect);
            let mut overpainted = layers.overpainted.read(rect);
            for slot in (0..rect.count()).filter(|&slot| classes[slot] != old_classes[slot]) {
                // Painting a road's own class back on gives the sample back to the road.
                let is_features = covering[slot] == u16::from(classes[slot]) + 1;
                overpainted[slot] = u8::from(covering[slot] != 0 && !is_features);
                paint[slot] = if is_features { paint[slot] } else { classes[slot] };
            }
            layers.paint.write_changed(rect, &paint);
            layers.overpainted.write_changed(rect, &overpainted);
        }
        self.heights = wanted.heights.clone();
        self.paint = wanted.paint.clone();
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
}
