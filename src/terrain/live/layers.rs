//! Keeps what a brush does to a live stack in the layer that it was meant for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::IVec2;

use super::heights::raised;
use crate::grid::paging::locked;
use crate::grid::tile::Tile;
use crate::grid::tile_map::{SourceId, TileSource};
use crate::grid::{Grid, SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::Owned;
use crate::terrain::stack::Layer;
use crate::terrain::stack::features::EntryKey;
use crate::terrain::weights::{Mix, PartialPaint};

/// This many take 64 MB. Past it they are dropped, and worked out again when they are needed.
const MAX_KEPT_TILES: usize = 4096;

/// The heights up to a sculpt layer, each tile worked out when it is first read.
struct HeightsUpTo {
    terrain: Terrain,
    key: EntryKey,
    tiles: Mutex<HashMap<IVec2, Arc<Tile<f32>>>>,
}

impl TileSource<f32> for HeightsUpTo {
    fn tile(&self, key: TileKey) -> Option<Arc<Tile<f32>>> {
        if let Some(known) = locked(&self.tiles).get(&key.0) {
            return Some(known.clone());
        }
        let rect = Some(key.rect().within(self.terrain.layout.rect())).filter(|rect| rect.count() > 0)?;
        let beneath = self.terrain.heights_beneath(self.terrain.index_of_entry(self.key), rect);
        let sums = beneath.into_iter().zip(self.terrain.maps.owned(Owned::Raised, self.key).read(rect));
        let mut map = TileMap::filled(0.0);
        map.write(rect, &Vec::from_iter(sums.map(|(height, by)| raised(height, by))));
        let tile = map.tile(key).into_owned();
        let mut tiles = locked(&self.tiles);
        if tiles.len() >= MAX_KEPT_TILES {
            tiles.clear();
        }
        Some(tiles.entry(key.0).or_insert(tile).clone())
    }

    fn id(&self) -> SourceId {
        SourceId { holder: std::ptr::from_ref(self).addr(), map: 0 }
    }
}

/// The thinnest paint that makes `beneath` into `wanted`. Hard paint stays hard whatever becomes of what is beneath.
fn paint_giving(beneath: Mix, wanted: Mix) -> u64 {
    let thin = PartialPaint::between(beneath, wanted).filter(|_| !wanted.is_hard());
    thin.unwrap_or(PartialPaint::opaque(wanted)).0
}

impl Terrain {
    pub(super) fn index_of_entry(&self, key: EntryKey) -> usize {
        self.features().iter().position(|it| it.kind.is_entry() && it.key == key).unwrap_or_default()
    }

    /// What a brush in a sculpt layer sees: the ground beneath that, with all of the layer on it.
    pub(crate) fn heights_up_to(&self, key: EntryKey) -> TileMap<f32> {
        TileMap::filled(0.0).backed_by(Arc::new(HeightsUpTo { terrain: self.clone(), key, tiles: Mutex::default() }))
    }

    /// `before` is what [`Self::layer`] gave, and `after` what a tool has made of that.
    pub(crate) fn keep_in_layer(&mut self, layer: Layer, before: &Self, after: &Self) {
        match (layer, &mut self.stack) {
            (Layer::Base, Some(stack)) => {
                stack.layers.base = after.heights.clone();
                stack.layers.paint = after.paint.clone();
                stack.layers.weights = after.weights.clone();
                return;
            }
            (Layer::Heights(key), _) => {
                for rect in after.heights.changes_since(&before.heights, self) {
                    let layer = self.owned_mut::<f64>(Owned::Raised, key);
                    let pairs = after.heights.read(rect).into_iter().zip(before.heights.read(rect));
                    let sums = layer.read(rect).into_iter().zip(pairs);
                    let new = sums.map(|(by, (new, old))| by + (f64::from(new) - f64::from(old)));
                    layer.write_changed(rect, &Vec::from_iter(new));
                }
            }
            _ => self.match_heights(after),
        }
        for rect in after.paint_changes_since(before) {
            let wanted = after.mixes(rect).samples;
            let changed = wanted.iter().zip(before.mixes(rect).samples).map(|(&new, old)| (new != old).then_some(new));
            self.give_paint(layer, rect, &Vec::from_iter(changed));
            self.write_mixes(rect, &wanted);
            self.derivation.stale.push(rect);
        }
    }

    /// A paint layer, or else the one on top of the stack.
    fn paint_layer(&self, layer: Layer) -> &TileMap<u64> {
        match (layer, &self.stack) {
            (Layer::Paint(key), _) => self.maps.owned(Owned::Painted, key),
            (_, Some(stack)) => &stack.layers.overpaint,
            (_, None) => Owned::Painted.zeros().as_map(),
        }
    }

    fn write_paint_layer(&mut self, layer: Layer, rect: SampleRect, samples: &[u64]) {
        match (layer, &mut self.stack) {
            (Layer::Paint(key), _) => self.owned_mut(Owned::Painted, key).write_changed(rect, samples),
            (_, Some(stack)) => stack.layers.overpaint.write_changed(rect, samples),
            (_, None) => {}
        }
    }

    /// Changes a layer, so that each sample of `rect` that has a wanted paint shows it.
    fn give_paint(&mut self, layer: Layer, rect: SampleRect, wanted: &[Option<Mix>]) {
        let beneath = match layer {
            _ if wanted.iter().flatten().all(|mix| mix.is_hard()) => vec![Mix::hard(0); rect.count()],
            Layer::Paint(key) => {
                let own = self.index_of_entry(key);
                self.painted(rect, |index| index < own)
            }
            _ => self.painted_by_stack(rect),
        };
        let all = self.paint_layer(layer).read(rect).into_iter().zip(beneath).zip(wanted);
        let new = all.map(|((old, beneath), wanted)| wanted.map_or(old, |wanted| paint_giving(beneath, wanted)));
        self.write_paint_layer(layer, rect, &Vec::from_iter(new));
    }

    /// Whether the Paint brush should lay its strokes with [`Self::lay_paint`].
    pub(crate) fn takes_laid_paint(&self, layer: Layer) -> bool {
        self.is_live() && layer != Layer::Base
    }

    /// Gives `rect` of a layer or a mask what it had in `before`, with `amounts` of a class laid over it or erased.
    /// All of a stroke is kept, even where it matches what is beneath, so it is whole when that changes.
    pub(crate) fn lay_paint(
        &mut self,
        before: &Self,
        layer: Layer,
        rect: SampleRect,
        amounts: &[f32],
        class: u8,
        erases: bool,
    ) {
        if let Layer::Mask(key) = layer {
            let aim = if erases { 0.0 } else { 255.0 };
            let old = before.maps.owned::<u8>(Owned::Mask, key).read(rect).into_iter().map(f32::from);
            let new = old.zip(amounts).map(|(old, amount)| (old + (aim - old) * amount).round() as u8);
            return self.owned_mut(Owned::Mask, key).write_changed(rect, &Vec::from_iter(new));
        }
        let old = Vec::from_iter(before.paint_layer(layer).read(rect).into_iter().map(PartialPaint));
        let new = old.iter().zip(amounts).map(|(&old, &amount)| match amount {
            0.0 => old.0,
            _ if erases => old.erased(class, amount).0,
            _ => old.painted(class, amount).0,
        });
        self.write_paint_layer(layer, rect, &Vec::from_iter(new));
        if erases && !matches!(layer, Layer::Paint(_)) {
            // On top of the stack, a class that comes from beneath is painted out.
            let all = before.mixes(rect).samples.into_iter().zip(old).zip(amounts);
            let wanted = all.map(|((mix, own), &amount)| {
                (amount > 0.0 && !own.has(class) && mix.share(class) > 0.0).then(|| mix.erased(class, amount))
            });
            self.give_paint(layer, rect, &Vec::from_iter(wanted));
        }
    }

    /// Moves the base's paint into a paint layer, wherever it is not what `unpainted` gives for a block.
    pub(crate) fn lift_paint(&mut self, key: EntryKey, unpainted: impl Fn(SampleRect) -> Vec<Mix>) {
        let mut base = self.layer(Layer::Base);
        let ground = base.clone();
        for block in self.blocks(self.layout.rect()) {
            let mut plain = unpainted(block);
            // Paint that was put over a road hides the whole stack already.
            let flags = self.stack.iter().flat_map(|stack| stack.layers.overpainted.read(block));
            for ((plain, own), _) in plain.iter_mut().zip(ground.mixes(block).samples).zip(flags).filter(|it| it.1 != 0)
            {
                *plain = own;
            }
            let pairs = ground.mixes(block).samples.into_iter().zip(&plain);
            let lifted = pairs.map(|(own, &plain)| if own == plain { 0 } else { paint_giving(plain, own) });
            let layer = self.owned_mut::<u64>(Owned::Painted, key);
            let kept =
                layer.read(block).into_iter().zip(lifted).map(|(own, lifted)| if own == 0 { lifted } else { own });
            ground.write_ground(layer, block, &Grid { size: block.size(), samples: kept.collect() });
            base.write_mixes_on_ground(block, &Grid { size: block.size(), samples: plain });
        }
        self.keep_in_layer(Layer::Base, &ground, &base);
    }
}
