//! The kinds of channel that a terrain has any number of: one for each entry of its stack, or for each species.

use std::sync::LazyLock;

use super::plane::Plane;
use super::resampling::Resampling;
use crate::grid::TileMap;
use crate::terrain::weights::no_weights;

/// Each has zero as its default. The numbers are ids, as those of the table are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Owned {
    /// The f64 heights that a sculpt layer adds.
    Raised = 32,
    /// The `PartialPaint` of a paint layer.
    Painted = 33,
    /// A u8: how much of an entry's mask was painted by hand.
    Mask = 34,
    /// A u64 with a bit for each of a cell's 8 x 8 parts, which is set where a species was erased by hand.
    Cleared = 35,
    /// The f32 change of height that an erosion entry has worked out.
    Worn = 36,
    /// These two are the u8 flow and deposit that go with it.
    Drained = 37,
    Settled = 38,
}

impl Owned {
    pub(crate) const ALL: [Self; 7] =
        [Self::Raised, Self::Painted, Self::Mask, Self::Cleared, Self::Worn, Self::Drained, Self::Settled];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Raised => "raised",
            Self::Painted => "painted",
            Self::Mask => "mask",
            Self::Cleared => "cleared",
            Self::Worn => "worn",
            Self::Drained => "drained",
            Self::Settled => "settled",
        }
    }

    pub(super) fn resampling(self) -> Resampling {
        match self {
            Self::Raised | Self::Worn => Resampling::Blended { is_height: true },
            Self::Mask => Resampling::Blended { is_height: false },
            Self::Cleared => Resampling::ByCell,
            Self::Painted | Self::Drained | Self::Settled => Resampling::Nearest,
        }
    }

    /// The map of a channel that was never written.
    pub(crate) fn zeros(self) -> &'static dyn Plane {
        static F64: LazyLock<TileMap<f64>> = LazyLock::new(|| TileMap::filled(0.0));
        static F32: LazyLock<TileMap<f32>> = LazyLock::new(|| TileMap::filled(0.0));
        static U64: LazyLock<TileMap<u64>> = LazyLock::new(no_weights);
        static U8: LazyLock<TileMap<u8>> = LazyLock::new(|| TileMap::filled(0));
        match self {
            Self::Raised => &*F64,
            Self::Worn => &*F32,
            Self::Painted | Self::Cleared => &*U64,
            Self::Mask | Self::Drained | Self::Settled => &*U8,
        }
    }
}
