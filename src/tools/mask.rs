//! Keeps a stroke to the ground that its brush is limited to.

use std::collections::HashSet;

use glam::IVec2;

use super::brush_params::Brush;
use super::shaping::box_means;
use crate::grid::{SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::{ChannelSample, MapId, Resampling, with_typed_map};
use crate::terrain::generate::paint_rules::BrushMask;

/// Samples over which a change of height fades out, inside the limit, so that it leaves no wall.
const FEATHER: i32 = 2;
/// This many take 64 MB. Past it they are dropped, and evaluated again when they are needed.
const MAX_EVALUATED_TILES: usize = 4096;

/// Judges the ground as the stroke found it, a tile at a time as the stroke reaches it.
pub(super) struct MaskCache {
    mask: BrushMask,
    ground: Terrain,
    /// The paint of the brush's layer as the stroke found it, and as it would be without the limits. Soft paint is
    /// kept between the two, so that more dabs do not harden a soft edge.
    paint: Option<[Terrain; 2]>,
    /// 0 outside the limits, and above 0 inside.
    shares: TileMap<f32>,
    evaluated: HashSet<IVec2>,
}

impl MaskCache {
    /// `painted` is the plain ground that the brush's dabs go on.
    pub(super) fn new(brush: &Brush, ground: &Terrain, painted: &Terrain) -> Option<Self> {
        let mask = brush.only;
        let paint = brush.paints_softly().then(|| [(); 2].map(|()| painted.clone()));
        let cache =
            || Self { mask, ground: ground.clone(), paint, shares: TileMap::filled(0.0), evaluated: HashSet::new() };
        (!mask.is_open()).then(cache)
    }

    fn evaluate(&mut self, key: TileKey) {
        let all = self.ground.layout.rect();
        let tile = key.rect().within(all);
        let around = key.rect().grown(FEATHER).within(all);
        if self.mask.is_soft() {
            return self.shares.write(tile, &self.mask.shares(&self.ground, tile).samples);
        }
        let passes = self.mask.shares(&self.ground, around);
        let means = box_means(&passes, FEATHER as u32);
        let share =
            |sample: IVec2| (means.at(sample - around.min) * 2.0 - 1.0).max(0.1).min(passes.at(sample - around.min));
        self.shares.write(tile, &tile.squares(1).map(share).collect::<Vec<_>>());
    }

    fn shares(&mut self, rect: SampleRect) -> Vec<f32> {
        if self.evaluated.len() > MAX_EVALUATED_TILES {
            self.evaluated.clear();
            self.shares = TileMap::filled(0.0);
        }
        for key in TileKey::covering(rect) {
            if self.evaluated.insert(key.0) {
                self.evaluate(key);
            }
        }
        self.shares.read(rect)
    }

    /// Makes a dab that stays within `rect`, as far as the limits allow.
    pub(super) fn restrain(&mut self, terrain: &mut Terrain, rect: SampleRect, dab: impl FnOnce(&mut Terrain)) {
        let shares = self.shares(rect);
        if let Some([before, free]) = &mut self.paint {
            dab(free);
            let mixes = before.mixes(rect).samples.into_iter().zip(free.mixes(rect).samples).zip(shares);
            return terrain
                .write_mixes(rect, &mixes.map(|((old, new), share)| old.toward(new, share)).collect::<Vec<_>>());
        }
        let mut written = terrain.clone();
        dab(&mut written);
        let old = terrain.clone();
        // What cannot fade changes up to the limits themselves, which lie halfway through a soft edge.
        let least = if self.mask.is_soft() { 0.5 } else { f32::MIN_POSITIVE };
        for (id, new, old) in written.written_maps(&old) {
            let fades = match id {
                MapId::Channel(channel) => matches!(channel.resampling(), Resampling::Blended { .. }),
                _ => id == MapId::FinishedHeights,
            };
            let Some(map) = terrain.map_or_insert(id) else { continue };
            with_typed_map!(new, |new| {
                let allowed =
                    allowed_samples(new.read(rect), &old.as_map().read(rect), &shares, (!fades).then_some(least));
                map.as_map_mut().write_changed(rect, &allowed);
            });
        }
    }
}

/// Takes each new sample back toward the old one by its share. With `least`, a sample cannot fade, and
/// changes wholly if its share is that much.
fn allowed_samples<T: ChannelSample>(mut samples: Vec<T>, old: &[T], shares: &[f32], least: Option<f32>) -> Vec<T> {
    for ((sample, &old), &share) in samples.iter_mut().zip(old).zip(shares).filter(|(_, share)| **share < 1.0) {
        if share == 0.0 || least.is_some_and(|least| share < least) || *sample == old {
            *sample = old;
        } else if least.is_none() {
            let [old, new] = [old, *sample].map(|sample| sample.to_f64() as f32);
            *sample = T::from_f64((old + (new - old) * share).into());
        }
    }
    samples
}
