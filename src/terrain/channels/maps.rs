//! The maps that one terrain holds, and how code that is written once over all of them finds each.

use std::collections::{BTreeMap, BTreeSet};

use super::owned::Owned;
use super::plane::{ChannelSample, Plane, with_typed_map};
use super::table::{Channel, ID_LIMIT, MergeGroup, TypedChannel};
use crate::grid::{SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::stack::Stack;
use crate::terrain::stack::features::EntryKey;

/// A terrain's maps for the channels beside the stack. A channel has none until something writes it.
#[derive(Clone, Default)]
pub(crate) struct ChannelMaps(BTreeMap<Channel, Box<dyn Plane>>);

impl ChannelMaps {
    pub(crate) fn get<T: ChannelSample>(&self, channel: TypedChannel<T>) -> Option<&TileMap<T>> {
        self.0.get(&channel.channel).map(|map| map.as_map())
    }

    /// The channels that have a map.
    pub(crate) fn channels(&self) -> BTreeSet<Channel> {
        self.0.keys().copied().collect()
    }

    /// Those of them that are not derived.
    pub(crate) fn authored(&self) -> BTreeSet<Channel> {
        self.0.keys().copied().filter(|channel| !channel.is_derived()).collect()
    }

    /// It is all zeros if it was never written. `T` must be the type of that kind's samples.
    pub(crate) fn owned<T: ChannelSample>(&self, kind: Owned, key: EntryKey) -> &TileMap<T> {
        self.0.get(&Channel::Owned(kind, key)).map_or(kind.zeros(), |map| &**map).as_map()
    }

    pub(crate) fn insert(&mut self, channel: Channel, map: Box<dyn Plane>) {
        self.0.insert(channel, map);
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(Channel) -> bool) {
        self.0.retain(|&channel, _| keeps(channel));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Channel, &dyn Plane)> {
        self.0.iter().map(|(&channel, map)| (channel, &**map))
    }

    pub(crate) fn remove_group(&mut self, group: MergeGroup) {
        self.0.retain(|channel, _| channel.group() != group);
    }
}

impl FromIterator<(Channel, Box<dyn Plane>)> for ChannelMaps {
    fn from_iter<I: IntoIterator<Item = (Channel, Box<dyn Plane>)>>(maps: I) -> Self {
        Self(maps.into_iter().collect())
    }
}

/// Names one of a terrain's maps, be it authored or derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapId {
    FinishedHeights,
    FinishedPaint,
    FinishedWeights,
    /// What the stack keeps of the features' work.
    Shaped,
    Covering,
    Shoulders,
    Channel(Channel),
}

impl MapId {
    /// All but those of owned channels.
    fn fixed() -> impl Iterator<Item = Self> {
        let derived = [
            Self::FinishedHeights,
            Self::FinishedPaint,
            Self::FinishedWeights,
            Self::Shaped,
            Self::Covering,
            Self::Shoulders,
        ];
        derived.into_iter().chain(Channel::ALL.map(Self::Channel))
    }

    /// The maps of plain ground, which are those that a brush can write.
    pub(crate) fn of_plain_ground() -> impl Iterator<Item = Self> {
        [Self::FinishedHeights, Self::FinishedPaint, Self::FinishedWeights]
            .into_iter()
            .chain(Channel::beside_stack().map(Self::Channel))
    }

    /// A number that no other map of a terrain has.
    pub(crate) fn tag(self) -> u64 {
        let beyond_channels = match self {
            Self::Channel(channel) => return channel.tag(),
            Self::FinishedHeights => 0,
            Self::FinishedPaint => 1,
            Self::Shaped => 2,
            Self::Covering => 3,
            Self::FinishedWeights => 4,
            Self::Shoulders => 5,
        };
        u64::from(ID_LIMIT) + beyond_channels
    }
}

/// The body of [`Terrain::map`] and of [`Terrain::map_mut`], which differ only in how they borrow.
macro_rules! find_map {
    ($terrain:ident, $id:ident, $get:ident, $($borrow:tt)+) => {
        Some(match ($id, $($borrow)+ $terrain.stack) {
            (MapId::FinishedHeights, _) => $($borrow)+ $terrain.heights,
            (MapId::FinishedPaint, _) => $($borrow)+ $terrain.paint,
            (MapId::FinishedWeights, _) => $($borrow)+ $terrain.weights,
            (MapId::Shaped, Some(Stack { shaped, .. })) => shaped,
            (MapId::Covering, Some(Stack { covering, .. })) => covering,
            (MapId::Shoulders, Some(Stack { shoulders, .. })) => shoulders,
            (MapId::Channel(Channel::Base), Some(Stack { layers, .. })) => $($borrow)+ layers.base,
            (MapId::Channel(Channel::Sculpt), Some(Stack { layers, .. })) => $($borrow)+ layers.sculpt,
            (MapId::Channel(Channel::Paint), Some(Stack { layers, .. })) => $($borrow)+ layers.paint,
            (MapId::Channel(Channel::Overpainted), Some(Stack { layers, .. })) => $($borrow)+ layers.overpainted,
            (MapId::Channel(Channel::Weights), Some(Stack { layers, .. })) => $($borrow)+ layers.weights,
            (MapId::Channel(Channel::Overpaint), Some(Stack { layers, .. })) => $($borrow)+ layers.overpaint,
            (MapId::Channel(channel), _) => $($borrow)+ **$terrain.maps.0.$get(&channel)?,
            (MapId::Shaped | MapId::Covering | MapId::Shoulders, None) => return None,
        })
    };
}

impl Terrain {
    /// `None` for a map of the stack if there is no stack, and for another channel that was never written.
    pub(crate) fn map(&self, id: MapId) -> Option<&dyn Plane> {
        find_map!(self, id, get, &)
    }

    pub(crate) fn map_mut(&mut self, id: MapId) -> Option<&mut dyn Plane> {
        find_map!(self, id, get_mut, &mut)
    }

    /// As [`Self::map_mut`], but a channel beside the stack gets a default map if it has none.
    pub(crate) fn map_or_insert(&mut self, id: MapId) -> Option<&mut dyn Plane> {
        if let MapId::Channel(channel) = id
            && !channel.is_in_stack()
            && self.map(id).is_none()
        {
            self.maps.0.insert(channel, channel.default_map());
            self.page();
        }
        self.map_mut(id)
    }

    /// The map of a channel beside the stack, for writing. It is created if the terrain has none.
    pub(crate) fn channel_mut<T: ChannelSample>(&mut self, channel: TypedChannel<T>) -> &mut TileMap<T> {
        let map = self.map_or_insert(MapId::Channel(channel.channel));
        map.expect("the stack's layers are written through `Terrain::edit`").as_map_mut()
    }

    /// As [`Self::channel_mut`], for an owned channel.
    pub(crate) fn owned_mut<T: ChannelSample>(&mut self, kind: Owned, key: EntryKey) -> &mut TileMap<T> {
        self.channel_mut(TypedChannel { channel: Channel::Owned(kind, key), default: T::zeroed() })
    }

    /// The names of the maps that it may hold.
    pub(crate) fn map_ids(&self) -> impl Iterator<Item = MapId> + use<> {
        let owned = self.maps.0.keys().filter(|channel| matches!(channel, Channel::Owned(..)));
        MapId::fixed().chain(Vec::from_iter(owned.copied().map(MapId::Channel)))
    }

    pub(crate) fn has_erosion_maps(&self) -> bool {
        self.maps.0.keys().any(|channel| channel.group() == MergeGroup::Erosion)
    }

    /// Every map that it holds.
    pub(crate) fn all_maps(&self) -> impl Iterator<Item = (MapId, &dyn Plane)> {
        self.map_ids().filter_map(|id| Some((id, self.map(id)?)))
    }

    /// Tight rectangles around the ground on which two maps differ.
    pub(crate) fn changes_between(&self, new: &dyn Plane, old: &dyn Plane) -> Vec<SampleRect> {
        with_typed_map!(new, |new| new.changes_since(old.as_map(), self))
    }

    /// Whether the two are clones with no write in between. It costs a few comparisons of pointers.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.layout == other.layout
            && self.limits == other.limits
            && self.is_flattened == other.is_flattened
            && self.has_areas_of(other)
            && (std::sync::Arc::ptr_eq(&self.surface, &other.surface) || self.surface == other.surface)
            && self.scatter.is_clone_of(&other.scatter)
            && (self.stack.is_none() || std::ptr::eq(self.features(), other.features()))
            && self.maps.0.len() == other.maps.0.len()
            && self.map_ids().all(|id| self.has_same_map(other, id, |ours, theirs| ours.is_clone_of(theirs)))
    }

    /// Whether the finished ground, the scatter and every channel have the same bits in both.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        let has_same_samples = |channel| {
            self.has_same_map(other, MapId::Channel(channel), |ours, theirs| {
                self.changes_between(ours, theirs).is_empty()
            })
        };
        self.changes_since(other).is_empty()
            && (self.scatter.is_clone_of(&other.scatter) || self.scatter == other.scatter)
            && self.channels_with(other).into_iter().all(has_same_samples)
    }

    /// Whether neither terrain has this map, or both have and `same` holds for the two.
    fn has_same_map(&self, other: &Self, id: MapId, same: impl FnOnce(&dyn Plane, &dyn Plane) -> bool) -> bool {
        match (self.map(id), other.map(id)) {
            (Some(ours), Some(theirs)) => same(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    /// The memory that this terrain holds and `other` does not share.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let of_maps = self.all_maps().map(|(id, map)| map.bytes_not_in(other.and_then(|other| other.map(id))));
        of_maps.sum::<usize>() + self.scatter.bytes_not_in(other.map(|other| &other.scatter))
    }

    /// Takes some samples of every map from another part of the same terrain.
    pub(crate) fn copy_from(&mut self, other: &Self, rect: SampleRect) {
        for (id, theirs) in other.all_maps() {
            if let Some(ours) = self.map_or_insert(id) {
                ours.copy_from(theirs, rect);
            }
        }
    }

    /// The maps of plain ground that are not clones of those of `older`. Each comes with the older map, which is the
    /// default one if `older` has none.
    pub(crate) fn written_maps<'a>(
        &'a self,
        older: &'a Self,
    ) -> impl Iterator<Item = (MapId, &'a dyn Plane, Box<dyn Plane>)> {
        MapId::of_plain_ground().filter_map(|id| {
            let new = self.map(id)?;
            match (older.map(id), id) {
                (Some(old), _) => (!new.is_clone_of(old)).then(|| (id, new, old.boxed())),
                (None, MapId::Channel(channel)) => Some((id, new, channel.default_map())),
                (None, _) => None,
            }
        })
    }
}
