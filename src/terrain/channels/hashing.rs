//! The hashes of a terrain's samples and scatter.
//!
//! Both hashes are made of *pieces*: what one area has of one tile, in one channel. A piece whose samples all have the
//! channel's default counts as absent. So no hash depends on how the ground is stored or on which channels exist, and
//! an area's share can be cached with its file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::IVec2;
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::authored::{Channels, index_of};
use super::plane::Plane;
use super::table::{Channel, SCATTER_ID};
use crate::grid::{AreaKey, SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::scatter::{Plot, Scatter};

/// An area's share of the sync hash for each channel, in the order of [`Channel::ALL`].
pub(crate) type Sums = [u64; Channel::ALL.len()];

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

fn combine(field: u8, area: AreaKey, tile: TileKey, content: u64) -> u64 {
    let place = [field.into(), area.0[0], area.0[1], tile.0.x, tile.0.y].map(i32::to_le_bytes);
    if content == 0 { 0 } else { xxh3_64_with_seed(place.as_flattened(), content) }
}

fn plot_hash(plot: Plot) -> (LeafKey, u64) {
    let area = AreaKey::of(plot.tile.rect().min);
    let content = xxh3_64_with_seed(&plot.bytes(), xxh3_64(plot.model.as_bytes())) | 1;
    (leaf_of(SCATTER_ID, area), combine(SCATTER_ID, area, plot.tile, content))
}

impl Scatter {
    /// An area's share of the sync hash. It reads no area that is as it was opened.
    pub(crate) fn hash_in(&self, key: AreaKey) -> u64 {
        let of_plots = || self.plots(key.cells()).map(|plot| plot_hash(plot).1).fold(0, u64::wrapping_add);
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
    fn is_from_store(&self, channels: &Channels, channel: Channel, key: AreaKey) -> bool {
        channels.get(channel).source_id().is_some()
            && self.store().is_some_and(|store| store.has_file(key) || store.cells_in(key) != self.cells_in(key))
    }

    fn pieces(&self, channels: &Channels, channel: Channel, key: AreaKey) -> Vec<u64> {
        let plane = channels.get(channel);
        let own = self.cells_in(key).corners();
        let mut blanks = HashMap::<IVec2, u64>::new();
        let is_blank = !plane.is_written(own) && !self.is_from_store(channels, channel, key);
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
            combine(channel.id(), key, tile, content)
        };
        TileKey::covering(own).map(piece).filter(|&piece| piece != 0).collect()
    }

    /// It reads no area that is as it was opened.
    pub(crate) fn area_sums(&self, key: AreaKey) -> Sums {
        let channels = self.channels();
        let own = self.cells_in(key).corners();
        let stored = self.store().filter(|store| store.cells_in(key).corners() == own).map(|store| store.sums(key));
        Channel::ALL.map(|channel| match stored {
            Some(sums) if self.is_from_store(&channels, channel, key) && !channels.get(channel).is_written(own) => {
                sums.map_or(0, |sums| sums[index_of(channel)])
            }
            _ => self.pieces(&channels, channel, key).into_iter().fold(0, u64::wrapping_add),
        })
    }

    /// A hash of all that was authored in one area. It reads no area that is as it was opened.
    pub(crate) fn area_hash(&self, key: AreaKey) -> u64 {
        self.area_sums(key).into_iter().fold(self.scatter.hash_in(key), u64::wrapping_add)
    }

    fn area_leaves(&self, key: AreaKey) -> impl Iterator<Item = (LeafKey, u64)> + use<> {
        Channel::ALL.into_iter().zip(self.area_sums(key)).map(move |(channel, sum)| (leaf_of(channel.id(), key), sum))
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
            for (ours, (_, theirs)) in self.area_leaves(key).zip(older.area_leaves(key)) {
                swap(ours, theirs);
            }
        }
        for (tile, channel) in self.tiles_unlike(older) {
            let near = self.areas_in(SampleRect { min: tile.rect().min - 1, ..tile.rect() });
            for key in near.into_iter().filter(|key| !added_or_removed.contains(key)) {
                let rect = tile.rect().within(self.cells_in(key).corners());
                let piece = |plane: &dyn Plane| {
                    combine(channel.id(), key, tile, content(&plane.bytes(rect), &channel.default_bytes()))
                };
                swap((leaf_of(channel.id(), key), piece(new.get(channel))), piece(old.get(channel)));
            }
        }
        for rect in self.scatter.changed_tiles(&older.scatter).into_iter().map(TileKey::rect) {
            for plot in self.scatter.plots(rect) {
                swap(plot_hash(plot), 0);
            }
            for (key, theirs) in older.scatter.plots(rect).map(plot_hash) {
                swap((key, 0), theirs);
            }
        }
    }

    /// Feeds every piece in order, read afresh.
    pub(crate) fn hash_state(&self, hasher: &mut Xxh3) {
        let channels = self.channels();
        let mut keys = self.all_areas();
        keys.sort();
        let of_area = |key: &AreaKey| Channel::ALL.map(|channel| self.pieces(&channels, channel, *key)).concat();
        let pieces = keys.chunks(64).flat_map(|keys| keys.par_iter().flat_map_iter(of_area).collect::<Vec<_>>());
        let plots = BTreeMap::from_iter(self.scatter.plots(self.layout.cells).map(|it| (it.slot(), plot_hash(it).1)));
        for piece in pieces.chain(plots.into_values()) {
            hasher.update(&piece.to_le_bytes());
        }
    }
}
