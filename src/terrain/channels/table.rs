//! The table of channels: every per-sample layer that is authored.
//!
//! To add a channel, add a row with an unused id. Saving, undo, hashing, patches, merging, streaming, regridding and
//! the brush mask then handle it, and a tool writes it through [`super::ChannelMaps`]. A terrain that has no map for
//! a channel, or only default samples in it, hashes as it did before the channel existed.

use super::owned::Owned;
use super::plane::{ChannelSample, Plane};
use super::resampling::Resampling;
use crate::grid::TileMap;
use crate::terrain::stack::features::EntryKey;

/// Channels that together say one thing about a sample. A merge takes all of them from the same side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MergeGroup {
    Heights,
    Paint,
    Erosion,
    Holes,
    Owned(Owned, EntryKey),
}

/// What a merge does where both sides have changed a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnClash {
    /// It reports a conflict under this name. `can_add` offers the sum of the two changes as a way out.
    Conflict {
        name: &'static str,
        can_add: bool,
    },
    KeepOurs,
    /// The two changes always go together.
    Combine,
}

impl MergeGroup {
    pub(crate) fn on_clash(self) -> OnClash {
        match self {
            Self::Heights => OnClash::Conflict { name: "heights", can_add: true },
            Self::Paint => OnClash::Conflict { name: "paint", can_add: false },
            Self::Holes => OnClash::Conflict { name: "holes", can_add: false },
            // What erosion left is only a help to painting.
            Self::Erosion => OnClash::KeepOurs,
            Self::Owned(Owned::Raised, _) => OnClash::Conflict { name: "a layer's heights", can_add: true },
            Self::Owned(Owned::Painted, _) => OnClash::Conflict { name: "a layer's paint", can_add: false },
            Self::Owned(Owned::Mask, _) => OnClash::Conflict { name: "a mask", can_add: false },
            Self::Owned(..) => OnClash::Combine,
        }
    }

    pub(crate) fn channels(self) -> impl Iterator<Item = Channel> {
        let owned = if let Self::Owned(kind, key) = self { Some(Channel::Owned(kind, key)) } else { None };
        Channel::ALL.into_iter().filter(move |channel| channel.group() == self).chain(owned)
    }
}

/// A channel together with the type of its samples.
#[derive(Clone, Copy)]
pub(crate) struct TypedChannel<T> {
    pub channel: Channel,
    /// The value of every sample of a terrain that has no map for the channel.
    pub default: T,
}

impl<T: ChannelSample> TypedChannel<T> {
    pub(crate) fn default_map(self) -> TileMap<T> {
        self.default.everywhere()
    }
}

/// Declares [`Channel`], and a [`TypedChannel`] constant for each row.
macro_rules! channels {
    ($(
        $(#[$doc:meta])*
        $constant:ident, $variant:ident: $type:ty =
            { id: $id:literal, key: $key:literal, default: $default:literal, resampling: $resampling:expr, group: $group:ident };
    )+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub(crate) enum Channel {
            $($(#[$doc])* $variant,)+
            /// A terrain has any number of these.
            Owned(Owned, EntryKey),
        }

        $(pub(crate) const $constant: TypedChannel<$type> = TypedChannel { channel: Channel::$variant, default: $default };)+

        impl Channel {
            /// Those that every terrain has, in the order of their ids.
            pub(crate) const ALL: [Self; [$($id),+].len()] = [$(Self::$variant),+];

            /// Owned channels of one kind share it.
            pub(crate) const fn id(self) -> u8 {
                match self {
                    $(Self::$variant => $id,)+
                    Self::Owned(kind, _) => kind as u8,
                }
            }

            /// Its name in files.
            pub(crate) fn key(self) -> String {
                match self {
                    $(Self::$variant => $key.to_owned(),)+
                    Self::Owned(kind, key) => format!("{}:{key}", kind.name()),
                }
            }

            pub(crate) fn resampling(self) -> Resampling {
                use Resampling::*;
                match self {
                    $(Self::$variant => $resampling,)+
                    Self::Owned(kind, _) => kind.resampling(),
                }
            }

            pub(crate) fn group(self) -> MergeGroup {
                match self {
                    $(Self::$variant => MergeGroup::$group,)+
                    Self::Owned(kind, key) => MergeGroup::Owned(kind, key),
                }
            }

            /// A map in which every sample has the default.
            pub(crate) fn default_map(self) -> Box<dyn Plane> {
                match self {
                    $(Self::$variant => Box::new($constant.default_map()),)+
                    Self::Owned(kind, _) => kind.zeros().boxed(),
                }
            }

            /// The default sample, in little-endian bytes.
            pub(crate) fn default_bytes(self) -> Vec<u8> {
                match self {
                    $(Self::$variant => $constant.default.to_le_bytes().into(),)+
                    Self::Owned(kind, _) => kind.zeros().blank_bytes(),
                }
            }
        }
    };
}

// Ids and keys are in hashes, patches, journals and levels, so they never change.
channels! {
    /// The heights beneath the features.
    BASE, Base: f32 = { id: 0, key: "base", default: 0.0, resampling: Blended { is_height: true }, group: Heights };
    /// What is added to the heights over the features.
    SCULPT, Sculpt: f64 = { id: 1, key: "sculpt", default: 0.0, resampling: Blended { is_height: true }, group: Heights };
    /// The class that was painted, whether or not a feature covers it.
    PAINT, Paint: u8 = { id: 2, key: "paint", default: 0, resampling: Nearest, group: Paint };
    /// 1 where the paint was put over a feature's own class.
    OVERPAINTED, Overpainted: u8 = { id: 3, key: "overpainted", default: 0, resampling: Nearest, group: Paint };
    /// How much water hydraulic erosion ran through a sample.
    FLOW, Flow: u8 = { id: 4, key: "flow", default: 0, resampling: Nearest, group: Erosion };
    /// How much sediment hydraulic erosion left on a sample.
    DEPOSIT, Deposit: u8 = { id: 5, key: "deposit", default: 0, resampling: Nearest, group: Erosion };
    /// The lighter classes that go with the paint. It is regridded together with that.
    WEIGHTS, Weights: u64 = { id: 7, key: "weights", default: 0, resampling: Nearest, group: Paint };
    /// The soft paint that was put over a feature's own, and lets some of that show.
    OVERPAINT, Overpaint: u64 = { id: 8, key: "overpaint", default: 0, resampling: Nearest, group: Paint };
    /// 1 where a cell is a hole.
    HOLES, Holes: u8 = { id: 9, key: "holes", default: 0, resampling: ByCell, group: Holes };
}

/// Hashes count the scatter under this id, so no channel may have it.
pub(crate) const SCATTER_ID: u8 = 6;

/// Every id is below this, since a patch uses the higher bits of the byte that holds one.
pub(crate) const ID_LIMIT: u8 = 64;

const _: () = {
    let mut index = 1;
    while index < Channel::ALL.len() {
        let id = Channel::ALL[index].id();
        assert!(id > Channel::ALL[index - 1].id() && id != SCATTER_ID && id < Owned::ALL[0] as u8);
        index += 1;
    }
};

impl Channel {
    pub(crate) fn with_id(id: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|channel| channel.id() == id)
    }

    /// Whether it is one of the layers from which the stack composes the finished ground.
    pub(crate) fn is_in_stack(self) -> bool {
        matches!(self, Self::Base | Self::Sculpt | Self::Paint | Self::Overpainted | Self::Weights | Self::Overpaint)
    }

    /// Whether it holds what an entry has worked out. Files keep such a channel, but nothing hashes or merges it.
    pub(crate) fn is_derived(self) -> bool {
        matches!(self, Self::Owned(Owned::Worn | Owned::Drained | Owned::Settled, _))
    }

    /// Whether a file may hold any bits at all in it.
    pub(crate) fn is_bits(self) -> bool {
        matches!(self, Self::Owned(Owned::Cleared, _))
    }

    /// A number that no other channel has.
    pub(crate) fn tag(self) -> u64 {
        let owner = if let Self::Owned(_, key) = self { key.0 } else { 0 };
        u64::from(owner) << 8 | u64::from(self.id())
    }

    /// The reverse of [`Self::key`].
    pub(crate) fn named(name: &str) -> Option<Self> {
        let Some((kind, key)) = name.split_once(':') else {
            return Self::ALL.into_iter().find(|channel| channel.key() == name);
        };
        Some(Self::Owned(Owned::ALL.into_iter().find(|it| it.name() == kind)?, key.to_owned().try_into().ok()?))
    }

    /// The channels that stand beside the stack, and that a terrain holds in its [`super::ChannelMaps`].
    pub(crate) fn beside_stack() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|channel| !channel.is_in_stack())
    }
}

impl From<Channel> for String {
    fn from(channel: Channel) -> Self {
        channel.key()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is no channel")]
pub(crate) struct UnknownChannel(String);

impl TryFrom<String> for Channel {
    type Error = UnknownChannel;

    fn try_from(name: String) -> Result<Self, UnknownChannel> {
        Self::named(&name).ok_or(UnknownChannel(name))
    }
}
