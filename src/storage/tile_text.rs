//! How a level file spells samples and the names of tiles.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use glam::{IVec2, ivec2};

use crate::grid::{Layout, TileKey};

/// It writes standard base64, and reads it with or without padding.
pub(crate) fn base64() -> impl Engine {
    let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    base64::engine::Simd::standard(lenient.with_decode_allow_trailing_bits(true))
}

/// A tile's name is its column and row in its own file.
pub(crate) fn tile_name(key: TileKey, layout: &Layout) -> String {
    let IVec2 { x, y } = key.0 - TileKey::of(layout.cells.min).0;
    format!("{x},{y}")
}

pub(crate) fn tile_named(name: &str) -> Option<IVec2> {
    name.split_once(',').and_then(|(x, z)| Some(ivec2(x.parse().ok()?, z.parse().ok()?)))
}
