//! Keeps what a tool does to plain ground in the right layer of the stack.

use std::sync::Arc;

use super::features::Feature;
use super::layers::{Layer, Layers, Stack};
use crate::grid::SampleRect;
use crate::terrain::Terrain;

impl Terrain {
    /// Gives each sample whose height or class differs between `before` and `after` that of `after`, as a hard brush would.
    pub(crate) fn take_edits(&mut self, before: &Self, after: &Self) {
        self.edit(Layer::Sculpt, |ground| {
            for rect in after.engine_changes_since(before) {
                let mut heights = ground.heights.read(rect);
                let edited = before.heights.read(rect).into_iter().zip(after.heights.read(rect));
                for (height, (old, new)) in heights.iter_mut().zip(edited) {
                    if old != new {
                        *height = new;
                    }
                }
                ground.heights.write_changed(rect, &heights);
                ground.take_class_changes(before, after, rect);
            }
        });
    }

    /// The base as plain ground, with the entries and the sculpting of `rect` on it, and no other feature.
    pub(crate) fn sculpted_base(&self, rect: SampleRect) -> Self {
        let mut ground = self.layer(Layer::Base);
        let Some(stack) = &self.stack else { return ground };
        for part in self.parts_in(rect) {
            if stack.is_live {
                ground.heights.write_changed(part, &self.heights_of_entries(part));
            }
            let sculpt = stack.layers.sculpt.read(part);
            if sculpt.iter().any(|&by| by != 0.0) {
                let beneath = if stack.is_live { &ground.heights } else { &stack.layers.base };
                let sums = beneath.read(part).into_iter().zip(sculpt);
                ground
                    .heights
                    .write_changed(part, &Vec::from_iter(sums.map(|(base, by)| (f64::from(base) + by) as f32)));
            }
        }
        ground
    }

    /// Raises and lowers this plain ground by as much as `after` differs from `before`.
    pub(crate) fn add_change(&mut self, before: &Self, after: &Self) {
        for rect in after.heights.changes_since(&before.heights, self) {
            let mut heights = self.heights.read(rect);
            let pairs = before.heights.read(rect).into_iter().zip(after.heights.read(rect));
            for (height, (old, new)) in heights.iter_mut().zip(pairs).filter(|(_, (old, new))| old != new) {
                *height = if *height == old { new } else { *height + (new - old) };
            }
            self.heights.write_changed(rect, &heights);
        }
    }

    /// One layer as plain ground: the base, the heights up to a sculpt layer, or else the finished ground.
    pub(crate) fn layer(&self, layer: Layer) -> Self {
        let (heights, paint, weights) = match (&self.stack, layer) {
            (Some(Stack { layers, .. }), Layer::Base) => (&layers.base, &layers.paint, &layers.weights),
            _ => (&self.heights, &self.paint, &self.weights),
        };
        let heights = if let Layer::Heights(key) = layer { self.heights_up_to(key) } else { heights.clone() };
        let derivation = Default::default();
        Self { heights, paint: paint.clone(), weights: weights.clone(), stack: None, derivation, ..self.clone() }
    }

    /// The one way to write samples: `change` sees plain ground, and what it does is kept in `layer`.
    pub(crate) fn edit<T>(&mut self, layer: Layer, change: impl FnOnce(&mut Self) -> T) -> T {
        if self.stack.is_none() {
            return change(self);
        }
        let before = self.layer(layer);
        let mut after = before.clone();
        let result = change(&mut after);

        self.maps = std::mem::take(&mut after.maps);
        self.page();
        if self.is_live() {
            self.keep_in_layer(layer, &before, &after);
            return result;
        }
        if layer != Layer::Base {
            self.match_ground(&after);
            return result;
        }
        let changes = after.changes_since(&before);
        if let Some(stack) = self.stack.as_mut().filter(|_| !changes.is_empty()) {
            stack.layers.base = after.heights;
            stack.layers.paint = after.paint;
            stack.layers.weights = after.weights;
            self.recompose(changes);
        }
        result
    }

    /// Makes the finished ground that of `wanted`, by changing the sculpting and the paint over the features.
    fn match_ground(&mut self, wanted: &Self) {
        self.match_heights(wanted);
        self.match_paint(wanted);
    }

    pub(in crate::terrain) fn match_heights(&mut self, wanted: &Self) {
        let changes = wanted.heights.changes_since(&self.heights, self);
        let Some(Stack { layers, shaped, .. }) = self.stack.as_mut().filter(|_| !changes.is_empty()) else { return };
        for rect in changes {
            let heights = wanted.heights.read(rect);
            let old_heights = self.heights.read(rect);
            let shaped = shaped.read(rect);
            let mut sculpt = layers.sculpt.read(rect);
            for slot in (0..rect.count()).filter(|&slot| heights[slot] != old_heights[slot]) {
                sculpt[slot] = f64::from(heights[slot]) - f64::from(shaped[slot]);
            }
            layers.sculpt.write_changed(rect, &sculpt);
        }
        self.heights = wanted.heights.clone();
    }

    fn match_paint(&mut self, wanted: &Self) {
        let changes = wanted.paint_changes_since(self);
        if changes.is_empty() {
            return;
        }
        let old = self.layer(Layer::Sculpt);
        self.take_paint(wanted);
        for rect in changes {
            let Some(stack) = &mut self.stack else { return };
            if stack.is_paint_plain_in(rect) {
                stack.layers.paint.copy_from(&wanted.paint, rect);
                stack.layers.weights.copy_from(&wanted.weights, rect);
                continue;
            }
            let covers = stack.read_covers(rect);
            let mut layered = stack.layers.read_paint(rect);
            let mut finished = wanted.mixes(rect).samples;
            for (slot, old) in old.mixes(rect).samples.into_iter().enumerate() {
                if finished[slot] != old {
                    layered[slot] = layered[slot].giving(finished[slot], covers[slot]);
                    finished[slot] = layered[slot].finished(covers[slot]);
                }
            }
            stack.layers.write_paint(rect, &layered);
            self.write_mixes(rect, &finished);
        }
    }

    /// Works a feature into the base. The ground stays as it is: where features beneath overlap it,
    /// the sculpt layer makes up for the change of order.
    pub(crate) fn bake(&mut self, feature: &Feature, others: &Arc<[Feature]>) {
        if self.is_live() {
            return self.bake_live(feature, others);
        }
        let finished = self.layer(Layer::Sculpt);
        let mut baked = self.layer(Layer::Base);
        baked.set_features(&Arc::from([feature.clone()]));
        self.edit(Layer::Base, |base| {
            base.take_paint(&baked);
            base.heights = baked.heights;
        });
        self.set_features(others);
        match self.stack {
            Some(_) => self.match_ground(&finished),
            None => *self = finished,
        }
    }

    /// Moves the top layer into the base of a stack that has no entries, so that the features cut through it.
    pub(crate) fn merge_sculpt(&mut self) {
        if let Some(Stack { layers, features, .. }) = &self.stack {
            let base = self.with_layers(layers.clone(), &Arc::default());
            *self = self.with_layers(Layers::beneath(&base), features);
        }
    }
}
