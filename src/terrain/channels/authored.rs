//! A terrain's authored samples in one form, whether or not it has a stack, for hashing, patching and merging.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::maps::MapId;
use super::plane::{ChannelSample, Plane};
use super::table::{BASE, Channel, OVERPAINT, OVERPAINTED, PAINT, SCULPT, TypedChannel, WEIGHTS};
use crate::grid::{AreaKey, SampleRect, TileKey, TileMap};
use crate::terrain::Terrain;
use crate::terrain::stack::Layers;
use crate::terrain::stack::features::Feature;

/// A map for every authored channel.
#[derive(Clone)]
pub(crate) struct Channels(BTreeMap<Channel, Box<dyn Plane>>);

impl Default for Channels {
    fn default() -> Self {
        Self(Channel::ALL.map(|channel| (channel, channel.default_map())).into())
    }
}

impl Channels {
    pub(crate) fn get(&self, channel: Channel) -> &dyn Plane {
        match channel {
            Channel::Owned(kind, _) if !self.0.contains_key(&channel) => kind.zeros(),
            _ => &*self.0[&channel],
        }
    }

    pub(crate) fn get_mut(&mut self, channel: Channel) -> &mut dyn Plane {
        &mut **self.0.entry(channel).or_insert_with(|| channel.default_map())
    }

    fn typed<T: ChannelSample>(&self, channel: TypedChannel<T>) -> TileMap<T> {
        self.get(channel.channel).as_map().clone()
    }

    /// The channels of the stack.
    pub(crate) fn layers(&self) -> Layers {
        Layers {
            base: self.typed(BASE),
            sculpt: self.typed(SCULPT),
            paint: self.typed(PAINT),
            weights: self.typed(WEIGHTS),
            overpainted: self.typed(OVERPAINTED),
            overpaint: self.typed(OVERPAINT),
        }
    }

    /// Sets `rect` of every channel to what `fill` gives, except for the rectangles in `kept`.
    pub(crate) fn refill(&mut self, rect: SampleRect, kept: &[SampleRect], fill: impl Fn(Channel) -> Vec<u8>) {
        for (&channel, map) in &mut self.0 {
            let kept: Vec<_> = kept.iter().map(|&part| (part, map.bytes(part))).collect();
            map.put(rect, &fill(channel));
            for (part, bytes) in kept {
                map.put(part, &bytes);
            }
        }
    }
}

impl Terrain {
    /// The map that holds a channel's samples. Without a stack, the finished ground is the base and the paint.
    pub(crate) fn channel(&self, channel: Channel) -> Option<&dyn Plane> {
        self.map(match channel {
            Channel::Base if self.stack.is_none() => MapId::FinishedHeights,
            Channel::Paint if self.stack.is_none() => MapId::FinishedPaint,
            Channel::Weights if self.stack.is_none() => MapId::FinishedWeights,
            _ => MapId::Channel(channel),
        })
    }

    /// Its authored channels, in order.
    pub(crate) fn channel_list(&self) -> impl Iterator<Item = Channel> {
        let owned = self.maps.iter().map(|(channel, _)| channel).filter(|it| matches!(it, Channel::Owned(..)));
        Channel::ALL.into_iter().chain(owned.filter(|channel| !channel.is_derived()))
    }

    /// The authored channels that either of two terrains has.
    pub(crate) fn channels_with(&self, other: &Self) -> BTreeSet<Channel> {
        self.channel_list().chain(other.channel_list()).collect()
    }

    /// A channel that the terrain lacks has its default map.
    pub(crate) fn channel_or_default(&self, channel: Channel) -> Box<dyn Plane> {
        let mut map = self.channel(channel).map_or_else(|| channel.default_map(), Plane::boxed);
        if self.is_streamed() {
            map.page();
        }
        map
    }

    pub(crate) fn channels(&self) -> Channels {
        Channels(self.channel_list().map(|channel| (channel, self.channel_or_default(channel))).collect())
    }

    /// Rectangles around the samples in which one channel differs from that of an older terrain on the same grid.
    pub(crate) fn channel_changes_since(&self, older: &Self, channel: Channel) -> Vec<SampleRect> {
        match [self, older].map(|it| it.channel(channel)) {
            [None, None] => return Vec::new(),
            [Some(new), Some(old)] if new.has_origin_of(old) => return self.changes_between(new, old),
            _ => {}
        }
        let [new, old] = [self, older].map(|it| it.channel_or_default(channel));
        if new.source_id().or(old.source_id()).is_none() || new.has_origin_of(&*old) {
            return self.changes_between(&*new, &*old);
        }
        // The sums tell without reading any area.
        let differs = |key: &AreaKey| self.area_sum(*key, channel) != older.area_sum(*key, channel);
        self.all_areas().into_iter().filter(differs).map(|key| self.cells_in(key).corners()).collect()
    }

    /// Rectangles around the samples of an owned channel that are not zero.
    pub(crate) fn used_parts(&self, channel: Channel) -> Vec<SampleRect> {
        self.channel_changes_since(&Self { maps: Default::default(), ..self.clone() }, channel)
    }

    /// Gives one of its owned channels the samples of one of another terrain's. It then needs none of that one's files.
    pub(crate) fn copy_channel(&mut self, channel: Channel, (other, source): (&Self, Channel)) {
        self.maps.retain(|own| own != channel);
        let Some(theirs) = other.channel(source) else { return };
        // Derived channels have no sums.
        let parts = if source.is_derived() { other.parts() } else { other.used_parts(source) };
        if let Some(ours) = self.map_or_insert(MapId::Channel(channel)) {
            parts.into_iter().for_each(|part| ours.copy_from(theirs, part));
        }
    }

    /// Takes on channels that differ from its own only within `rects`, and then a level's features. Of the channels
    /// beside the stack, it keeps a map for those in `present`.
    pub(crate) fn set_channels(
        &mut self,
        channels: Channels,
        present: &BTreeSet<Channel>,
        rects: Vec<SampleRect>,
        features: &Arc<[Feature]>,
    ) {
        let kept = present.iter().filter(|channel| !channel.is_in_stack() && !channel.is_derived());
        let derived = self.maps.iter().filter(|(channel, _)| channel.is_derived());
        let maps = kept.map(|&channel| (channel, channels.get(channel))).chain(derived);
        self.maps = maps.map(|(channel, map)| (channel, map.boxed())).collect();
        let layers = channels.layers();
        let is_plain = |&rect: &SampleRect| {
            layers.sculpt.read(rect).iter().all(|&by| by == 0.0) && layers.overpaint.is_blank_in(rect)
        };
        if self.stack.is_none() && features.is_empty() && rects.iter().all(is_plain) {
            self.heights = layers.base;
            self.paint = layers.paint;
            self.weights = layers.weights;
        } else {
            self.set_layers(layers, rects, features);
        }
    }

    /// The tiles in which a channel may differ from that of another terrain on the same grid, area by area.
    /// It reads no area that is as it was opened.
    pub(crate) fn tiles_unlike(&self, other: &Self) -> Vec<(TileKey, Channel)> {
        let [ours, theirs] = [self, other].map(Self::channels);
        let has_same_origin = |channel| ours.get(channel).has_origin_of(theirs.get(channel));
        let added_or_removed = self.areas_added_or_removed_since(other);
        let tiles_of_area = |key: AreaKey| [self, other].map(|side| TileKey::covering(side.cells_in(key).corners()));
        let mut tiles = Vec::new();
        for channel in self.channels_with(other) {
            let mut areas = BTreeSet::from_iter(added_or_removed.iter().copied());
            let mut unshared = Vec::new();
            if has_same_origin(channel) {
                unshared = ours.get(channel).unshared(theirs.get(channel));
            } else {
                // Pointers tell nothing about maps that were not made from one map.
                let differs = |key: &AreaKey| self.area_sum(*key, channel) != other.area_sum(*key, channel);
                areas.extend(self.all_areas().into_iter().filter(differs));
            }
            let of_areas = areas.into_iter().flat_map(tiles_of_area).flatten();
            tiles.extend(of_areas.chain(unshared).map(|tile| (tile, channel)));
        }
        tiles.sort_by_key(|(tile, channel)| (AreaKey::of(tile.rect().min), tile.0.to_array(), *channel));
        tiles.dedup();
        tiles
    }
}
