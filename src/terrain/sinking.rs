//! Moves sculpting from the top layer to beneath the drawn features, so that those cut through it.

use std::collections::BTreeSet;

use glam::{DVec2, Vec3Swizzles};

use super::stack::features::{EntryKey, Feature, nearest_on};
use crate::grid::{SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::Owned;
use crate::terrain::noise::ease;

/// What leaves the top layer: for each rectangle, the metres at each of its samples.
pub(crate) type Sculpting = Vec<(SampleRect, Vec<f64>)>;

/// How far each sample of `rect` is from a path's line. It is exact up to `reach_m`.
fn distances(terrain: &Terrain, path: &Feature, rect: SampleRect, reach_m: f64) -> Vec<f64> {
    let [min, max] = [rect.min, rect.max].map(|corner| terrain.layout.position(corner));
    let pieces = path.centreline.line.array_windows().map(|[from, to]| [from.xz(), to.xz()]);
    let is_near = |[a, b]: &[DVec2; 2]| a.min(*b).cmple(max + reach_m).all() && a.max(*b).cmpge(min - reach_m).all();
    let near = Vec::from_iter(pieces.filter(is_near));
    let distance = |at| near.iter().map(|&[from, to]| nearest_on(from, to, at).1).fold(f64::MAX, f64::min);
    rect.squares(1).map(|sample| distance(terrain.layout.position(sample))).collect()
}

impl Terrain {
    /// All of the top layer.
    pub(crate) fn sculpting(&self) -> Sculpting {
        let Some(sculpt) = self.stack.as_ref().map(|stack| &stack.layers.sculpt) else { return Vec::new() };
        sculpt.changes_since(&TileMap::filled(0.0), self).into_iter().map(|rect| (rect, sculpt.read(rect))).collect()
    }

    /// The top layer within a path's reach. It fades out over as far again, so that other roads there get no step.
    /// What lies on the `old` version of the path was put there on purpose, and is left out.
    pub(crate) fn sculpting_over(&self, path: &Feature, old: Option<&Feature>) -> Sculpting {
        let Some(sculpt) = self.stack.as_ref().map(|stack| &stack.layers.sculpt) else { return Vec::new() };
        let reach_m = path.reach_m();
        let fade = (reach_m / self.layout.spacing_m).ceil() as i32;
        let tiles = self.footprint_of(path).flat_map(|rect| TileKey::covering(rect.grown(fade)));
        let tiles = BTreeSet::from_iter(tiles.map(|TileKey(key)| key.to_array()));
        let rects = tiles.into_iter().map(|key| TileKey(key.into()).rect().within(self.layout.rect()));
        let part = |rect| {
            let mut metres = sculpt.read(rect);
            for (by, distance) in metres.iter_mut().zip(distances(self, path, rect, 2.0 * reach_m)) {
                *by *= ease((2.0 - distance / reach_m).clamp(0.0, 1.0));
            }
            if let Some(old) = old {
                let pairs = metres.iter_mut().zip(distances(self, old, rect, old.reach_m()));
                pairs.filter(|(_, distance)| *distance <= old.reach_m()).for_each(|(by, _)| *by = 0.0);
            }
            metres.iter().any(|&by| by != 0.0).then_some((rect, metres))
        };
        rects.filter(|&rect| rect.count() > 0 && !sculpt.is_blank_in(rect)).filter_map(part).collect()
    }

    /// Moves some of the top layer into a sculpt layer, or else into the base.
    pub(crate) fn sink(&mut self, sculpting: &Sculpting, layer: Option<EntryKey>) {
        let Some(stack) = &self.stack else { return };
        let (mut layers, features) = (stack.layers.clone(), self.features().into());
        for &(rect, ref metres) in sculpting {
            let rest = layers.sculpt.read(rect).into_iter().zip(metres).map(|(all, by)| all - by);
            layers.sculpt.write_changed(rect, &Vec::from_iter(rest));
            if let Some(key) = layer {
                let layer = self.owned_mut::<f64>(Owned::Raised, key);
                let sums = layer.read(rect).into_iter().zip(metres).map(|(old, by)| old + by);
                layer.write_changed(rect, &Vec::from_iter(sums));
            } else {
                let sums = layers.base.read(rect).into_iter().zip(metres).map(|(old, by)| (f64::from(old) + by) as f32);
                layers.base.write_changed(rect, &Vec::from_iter(sums));
            }
        }
        self.set_layers(layers, sculpting.iter().map(|(rect, _)| *rect).collect(), &features);
    }
}
