//! Keeps a stroke to the ground that its brush is limited to.

use std::collections::HashSet;

use glam::IVec2;

use super::shaping::box_means;
use crate::grid::{Grid, SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::{ChannelSample, MapId, Resampling, with_typed_map};
use crate::terrain::generate::paint_rules::BrushMask;

/// Samples over which a change of height fades out, inside the limit, so that it leaves no wall.
const FEATHER: i32 = 2;
/// 64 MB of them. Past it, tiles are judged again when they are needed.
const MAX_EVALUATED_TILES: usize = 4096;

/// Judges the ground as the stroke found it, a tile at a time as the stroke reaches it.
pub(super) struct MaskCache {
    mask: BrushMask,
    ground: Terrain,
    /// 0 outside the limits, and above 0 inside.
    shares: TileMap<f32>,
    evaluated: HashSet<IVec2>,
}

impl MaskCache {
    pub(super) fn new(mask: BrushMask, ground: &Terrain) -> Option<Self> {
        let cache = || Self { mask, ground: ground.clone(), shares: TileMap::filled(0.0), evaluated: HashSet::new() };
        (mask != BrushMask::default()).then(cache)
    }

    fn evaluate(&mut self, key: TileKey) {
        let all = self.ground.layout.rect();
        let tile = key.rect().within(all);
        let around = key.rect().grown(FEATHER).within(all);
        let passes = self.mask.passes(&self.ground, around);
        let means = box_means(&Grid::from_fn(passes.size, |sample| f32::from(passes.at(sample))), FEATHER as u32);
        let share = |sample: IVec2| {
            if passes.at(sample - around.min) { (means.at(sample - around.min) * 2.0 - 1.0).max(0.1) } else { 0.0 }
        };
        self.shares.write(tile, &tile.squares(1).map(share).collect::<Vec<_>>());
    }

    /// Takes back what a dab did within `rect` that the limits do not allow.
    pub(super) fn restrain(&mut self, terrain: &mut Terrain, old: &Terrain, rect: SampleRect) {
        if self.evaluated.len() > MAX_EVALUATED_TILES {
            self.evaluated.clear();
            self.shares = TileMap::filled(0.0);
        }
        for key in TileKey::covering(rect) {
            if self.evaluated.insert(key.0) {
                self.evaluate(key);
            }
        }
        let shares = self.shares.read(rect);
        let written = std::mem::replace(terrain, old.clone());
        for (id, new, old) in written.written_maps(old) {
            let fades = match id {
                MapId::Channel(channel) => channel.resampling() != Resampling::Nearest,
                _ => id == MapId::FinishedHeights,
            };
            let Some(map) = terrain.map_or_insert(id) else { continue };
            with_typed_map!(new, |new| {
                let allowed = allowed_samples(new.read(rect), &old.as_map().read(rect), &shares, fades);
                map.as_map_mut().write_changed(rect, &allowed);
            });
        }
    }
}

/// Takes each new sample back toward the old one by its share. Samples that cannot fade change wholly or not at all.
fn allowed_samples<T: ChannelSample>(mut samples: Vec<T>, old: &[T], shares: &[f32], fades: bool) -> Vec<T> {
    for ((sample, &old), &share) in samples.iter_mut().zip(old).zip(shares).filter(|(_, share)| **share < 1.0) {
        if share == 0.0 || *sample == old {
            *sample = old;
        } else if fades {
            let [old, new] = [old, *sample].map(|sample| sample.into() as f32);
            *sample = T::from_f64((old + (new - old) * share).into());
        }
    }
    samples
}
