//! Samples on a grid: rectangles, tiles, plain arrays and paging. It knows no terrain.

mod area;
pub(crate) mod array;
pub(crate) mod layout;
pub(crate) mod paging;
pub(crate) mod tile;
pub(crate) mod tile_map;

pub(crate) use area::{AREA, AreaKey, MAX_AREA};
pub(crate) use array::Grid;
pub(crate) use layout::{Layout, LayoutError, MAX_QUADS, MAX_WORLD_QUADS, SampleRect};
pub(crate) use tile::{Sample, TILE, TileKey};
pub(crate) use tile_map::TileMap;
