//! All the samples that a terrain is made from, alike, for hashing, patching and merging.

pub(crate) mod hashing;
pub(crate) mod regrid;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::stack::Layers;
use super::stack::features::Feature;
use super::stream::areas::AreaKey;
use super::{ErosionMaps, Terrain};
use crate::grid::{Sample, SampleRect, TileKey, TileMap};

/// Their numbers are in hashes, patches and journals, and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Channel {
    Base,
    Sculpt,
    Paint,
    Overpainted,
    Flow,
    Deposit,
}

impl Channel {
    pub(crate) const ALL: [Self; 6] =
        [Self::Base, Self::Sculpt, Self::Paint, Self::Overpainted, Self::Flow, Self::Deposit];
}

/// A map, whatever its samples are. Bytes are little-endian.
pub(crate) trait Plane: Sync {
    fn sample_bytes(&self) -> usize;
    fn bytes(&self, rect: SampleRect) -> Vec<u8>;
    fn put(&mut self, rect: SampleRect, bytes: &[u8]);
    /// Whether `rect` is still all that the map was made with, or all the shelf's.
    fn is_as_it_began(&self, rect: SampleRect) -> bool;
    fn blank_bytes(&self) -> Vec<u8>;
}

fn little_endian<T>(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.chunks_mut(size_of::<T>()).filter(|_| cfg!(target_endian = "big")).for_each(<[u8]>::reverse);
    bytes
}

impl<T: Sample> Plane for TileMap<T> {
    fn sample_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn bytes(&self, rect: SampleRect) -> Vec<u8> {
        little_endian::<T>(bytemuck::cast_slice(&self.read(rect)).to_vec())
    }

    fn put(&mut self, rect: SampleRect, bytes: &[u8]) {
        self.write_changed(rect, &bytemuck::pod_collect_to_vec(&little_endian::<T>(bytes.to_vec())));
    }

    fn is_as_it_began(&self, rect: SampleRect) -> bool {
        !self.is_written(rect)
    }

    fn blank_bytes(&self) -> Vec<u8> {
        little_endian::<T>(bytemuck::bytes_of(&self.blank()).to_vec())
    }
}

/// What a plain terrain lacks is all zero.
#[derive(Clone)]
pub(crate) struct Channels {
    pub layers: Layers,
    pub erosion_maps: ErosionMaps,
}

/// Calls a function that is generic over samples with each pair of maps.
macro_rules! each_pair {
    ($ours:expr, $theirs:expr, |$a:ident, $b:ident| $body:expr) => {
        each_pair!($ours, $theirs, $a, $b, $body; layers.base, layers.sculpt, layers.paint, layers.overpainted, erosion_maps.flow, erosion_maps.deposit)
    };
    ($ours:expr, $theirs:expr, $a:ident, $b:ident, $body:expr; $($group:ident.$map:ident),+) => {
        [$({ let ($a, $b) = (&$ours.$group.$map, &$theirs.$group.$map); $body }),+]
    };
}

impl Channels {
    pub(crate) fn get(&self, channel: Channel) -> &dyn Plane {
        let Self { layers, erosion_maps } = self;
        [
            &layers.base as &dyn Plane,
            &layers.sculpt,
            &layers.paint,
            &layers.overpainted,
            &erosion_maps.flow,
            &erosion_maps.deposit,
        ][channel as usize]
    }

    pub(crate) fn get_mut(&mut self, channel: Channel) -> &mut dyn Plane {
        match channel {
            Channel::Base => &mut self.layers.base,
            Channel::Sculpt => &mut self.layers.sculpt,
            Channel::Paint => &mut self.layers.paint,
            Channel::Overpainted => &mut self.layers.overpainted,
            Channel::Flow => &mut self.erosion_maps.flow,
            Channel::Deposit => &mut self.erosion_maps.deposit,
        }
    }

    pub(crate) fn is_in_store(&self, channel: Channel) -> bool {
        each_pair!(self, self, |ours, _same| ours.is_in_store())[channel as usize]
    }

    /// For each channel, the tiles that the two do not share. `None` where they were not made from one map.
    pub(crate) fn unshared(&self, other: &Self) -> [Option<Vec<TileKey>>; 6] {
        each_pair!(self, other, |ours, theirs| ours.has_ground_of(theirs).then(|| ours.unshared(theirs)))
    }
}

impl Terrain {
    pub(crate) fn channels(&self) -> Channels {
        let mut layers = self.stack.as_ref().map_or_else(|| Layers::beneath(self), |stack| stack.layers.clone());
        let mut erosion_maps = self.erosion_maps.clone().unwrap_or_else(ErosionMaps::none);
        if self.is_streamed() {
            layers.page();
            [&mut erosion_maps.flow, &mut erosion_maps.deposit].into_iter().for_each(TileMap::page);
        }
        Channels { layers, erosion_maps }
    }

    /// Takes on channels that differ from its own within `rects`, and then a level's features.
    pub(crate) fn set_channels(
        &mut self,
        channels: Channels,
        has_erosion_maps: bool,
        rects: Vec<SampleRect>,
        features: &Arc<[Feature]>,
    ) {
        self.erosion_maps = has_erosion_maps.then_some(channels.erosion_maps);
        if self.stack.is_none()
            && features.is_empty()
            && rects.iter().all(|&rect| channels.layers.sculpt.read(rect).iter().all(|&by| by == 0.0))
        {
            (self.heights, self.paint) = (channels.layers.base, channels.layers.paint);
        } else {
            self.set_layers(channels.layers, rects, features);
        }
    }

    /// The tiles in which a channel may differ from that of another terrain on the same grid, area by area.
    /// It reads no area that is as it was opened.
    pub(crate) fn tiles_unlike(&self, other: &Self) -> Vec<(TileKey, Channel)> {
        let unshared = self.channels().unshared(&other.channels());
        let (mut tiles, regrown) = (Vec::new(), self.regrown_since(other));
        let all_of = |key: AreaKey| {
            TileKey::covering(self.cells_in(key).corners()).chain(TileKey::covering(other.cells_in(key).corners()))
        };
        let unlike: Vec<_> = match unshared.iter().all(Option::is_some) {
            true => Vec::new(),
            false => self.all_areas().into_iter().map(|key| (key, self.area_sums(key), other.area_sums(key))).collect(),
        };
        for (channel, unshared) in Channel::ALL.into_iter().zip(unshared) {
            let unlike = unlike
                .iter()
                .filter(|(_, ours, theirs)| unshared.is_none() && ours[channel as usize] != theirs[channel as usize]);
            let areas: BTreeSet<_> = unlike.map(|(key, ..)| *key).chain(regrown.iter().copied()).collect();
            tiles.extend(
                areas.into_iter().flat_map(all_of).chain(unshared.into_iter().flatten()).map(|tile| (tile, channel)),
            );
        }
        tiles.sort_by_key(|(tile, channel)| (AreaKey::of(tile.rect().min), tile.0.to_array(), *channel));
        tiles.dedup();
        tiles
    }

    /// Which samples of `rect` are ground, unless all are.
    pub(crate) fn ground_mask(&self, rect: SampleRect) -> Option<Vec<bool>> {
        let parts = self.parts_in(rect);
        (!parts.contains(&rect)).then(|| rect.squares(1).map(|at| parts.iter().any(|part| part.holds(at))).collect())
    }
}
