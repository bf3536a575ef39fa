//! The hashes of a terrain's samples and scatter.
//!
//! Both hashes are made of *pieces*: what one area has of one tile, in one channel. A piece whose samples all have the
//! channel's default counts as absent. So no hash depends on how the ground is stored or on which channels exist, and
//! an area's share can be cached with its file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::IVec2;
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::plane::Plane;
use super::table::{Channel, SCATTER_ID};
use crate::grid::{AreaKey, SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::scatter::{Plot, Scatter};

/// A field, and the row and column of a square of 32 x 32 tiles.
pub(crate) type LeafKey = (u8, i32, i32);
pub(crate) type Leaves = BTreeMap<LeafKey, u64>;

fn leaf_of(field: u8, AreaKey([x, z]): AreaKey) -> LeafKey {
    (field, z >> 2, x >> 2)
}

/// Zero if every sample is `default`, and never zero otherwise.
fn content(bytes: &[u8], default: &[u8]) -> u64 {
    // Samples are all the same exactly if their bytes equal themselves when they are shifted by one sample.
    let is_uniform = bytes.strip_prefix(default).is_some_and(|rest| bytes.starts_with(rest));
    if is_uniform || bytes.is_empty() { 0 } else { xxh3_64(bytes) | 1 }
}

/// `tag` is that of a channel.
fn combine(tag: u64, area: AreaKey, tile: TileKey, content: u64) -> u64 {
    let place = [(tag & 255) as i32, area.0[0], area.0[1], tile.0.x, tile.0.y].map(i32::to_le_bytes);
    if content == 0 { 0 } else { xxh3_64_with_seed(place.as_flattened(), content ^ (tag >> 8)) }
}

fn plot_hash(plot: Plot) -> (LeafKey, u64) {
    let area = AreaKey::of(plot.tile.rect().min);
    let content = xxh3_64_with_seed(&plot.bytes(), xxh3_64(plot.model.as_bytes())) | 1;
    (leaf_of(SCATTER_ID, area), combine(SCATTER_ID.into(), area, plot.tile, content))
}

impl Scatter {
    /// An area's share of the sync hash. It reads no area that is as it was opened.
    pub(crate) fn hash_in(&self, key: AreaKey) -> u64 {
        let of_plots = || self.hand_plots(key.cells()).map(|plot| plot_hash(plot).1).fold(0, u64::wrapping_add);
        self.as_stored(key).map_or_else(of_plots, |stored| stored.hash())
    }
}

fn add(leaves: &mut Leaves, (key, amount): (LeafKey, u64)) {
    let sum = leaves.get(&key).map_or(amount, |sum| sum.wrapping_add(amount));
    if sum == 0 {
        leaves.remove(&key)
    } else {
        leaves.insert(key, sum)
    };
}

impl Terrain {
    /// Whether the store has any of an area's channel, be it only a neighbour's border.
    fn is_from_store(&self, plane: &dyn Plane, key: AreaKey) -> bool {
        plane.source_id().is_some()
            && self.store().is_some_and(|store| store.has_file(key) || store.cells_in(key) != self.cells_in(key))
    }

    fn pieces(&self, channel: Channel, key: AreaKey) -> Vec<u64> {
        let Some(plane) = self.channel(channel) else { return Vec::new() };
        let own = self.cells_in(key).corners();
        let mut blanks = HashMap::<IVec2, u64>::new();
        let is_blank = !plane.is_written(own) && !self.is_from_store(plane, key);
        let blank = plane.blank_bytes();
        let default = channel.default_bytes();
        if is_blank && blank == default {
            return Vec::new();
        }
        let piece = |tile: TileKey| {
            let rect = tile.rect().within(own);
            let content = if is_blank {
                *blanks.entry(rect.size()).or_insert_with(|| content(&blank.repeat(rect.count()), &default))
            } else {
                content(&plane.bytes(rect), &default)
            };
            combine(channel.tag(), key, tile, content)
        };
        TileKey::covering(own).map(piece).filter(|&piece| piece != 0).collect()
    }

    /// An area's share of the sync hash, for one channel. It reads no area that is as it was opened.
    pub(crate) fn area_sum(&self, key: AreaKey, channel: Channel) -> u64 {
        let own = self.cells_in(key).corners();
        let store = self.store().filter(|store| store.cells_in(key).corners() == own);
        match store.zip(self.channel(channel)) {
            Some((store, plane)) if self.is_from_store(plane, key) && !plane.is_written(own) => store.sum(key, channel),
            _ => self.pieces(channel, key).into_iter().fold(0, u64::wrapping_add),
        }
    }

    /// The sum of [`Self::area_sum`] over all channels.
    pub(crate) fn samples_hash(&self, key: AreaKey) -> u64 {
        self.channel_list().map(|channel| self.area_sum(key, channel)).fold(0, u64::wrapping_add)
    }

    /// A hash of all that was authored in one area. It reads no area that is as it was opened.
    pub(crate) fn area_hash(&self, key: AreaKey) -> u64 {
        self.samples_hash(key).wrapping_add(self.scatter.hash_in(key))
    }

    fn area_leaves(&self, key: AreaKey) -> impl Iterator<Item = (LeafKey, u64)> {
        self.channel_list().map(move |channel| (leaf_of(channel.id(), key), self.area_sum(key, channel)))
    }

    /// Works out the leaves from scratch.
    pub(crate) fn leaves(&self) -> Leaves {
        let mut leaves = Leaves::new();
        let areas = self.all_areas().into_par_iter().flat_map_iter(|key| self.area_leaves(key));
        let plots = self.scatter.areas().map(|key| (leaf_of(SCATTER_ID, key), self.scatter.hash_in(key)));
        for share in areas.collect::<Vec<_>>().into_iter().chain(plots) {
            add(&mut leaves, share);
        }
        leaves
    }

    /// Takes the leaves of `older`, on the same grid, to this one's. It costs by the tiles written since.
    pub(crate) fn update_leaves(&self, older: &Self, leaves: &mut Leaves) {
        let added_or_removed = BTreeSet::from_iter(self.areas_added_or_removed_since(older));
        let [new, old] = [self, older].map(Self::channels);
        let mut swap = |(key, ours): (LeafKey, u64), theirs: u64| add(leaves, (key, ours.wrapping_sub(theirs)));
        for &key in &added_or_removed {
            for channel in self.channels_with(older) {
                swap((leaf_of(channel.id(), key), self.area_sum(key, channel)), older.area_sum(key, channel));
            }
        }
        for (tile, channel) in self.tiles_unlike(older) {
            let near = self.areas_in(SampleRect { min: tile.rect().min - 1, ..tile.rect() });
            for key in near.into_iter().filter(|key| !added_or_removed.contains(key)) {
                let rect = tile.rect().within(self.cells_in(key).corners());
                let piece = |plane: &dyn Plane| {
                    combine(channel.tag(), key, tile, content(&plane.bytes(rect), &channel.default_bytes()))
                };
                swap((leaf_of(channel.id(), key), piece(new.get(channel))), piece(old.get(channel)));
            }
        }
        for rect in self.scatter.changed_tiles(&older.scatter).into_iter().map(TileKey::rect) {
            for plot in self.scatter.hand_plots(rect) {
                swap(plot_hash(plot), 0);
            }
            for (key, theirs) in older.scatter.hand_plots(rect).map(plot_hash) {
                swap((key, 0), theirs);
            }
        }
    }

    /// Feeds every piece in order, read afresh.
    pub(crate) fn hash_state(&self, hasher: &mut Xxh3) {
        let mut keys = self.all_areas();
        keys.sort();
        let of_area =
            |key: &AreaKey| Vec::from_iter(self.channel_list().flat_map(|channel| self.pieces(channel, *key)));
        let pieces = keys.chunks(64).flat_map(|keys| keys.par_iter().flat_map_iter(of_area).collect::<Vec<_>>());
        let plots =
            BTreeMap::from_iter(self.scatter.hand_plots(self.layout.cells).map(|it| (it.slot(), plot_hash(it).1)));
        for piece in pieces.chain(plots.into_values()) {
            hasher.update(&piece.to_le_bytes());
        }
    }
}
