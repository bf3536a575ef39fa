//! Samples on a grid: rectangles, tiles, plain arrays and paging. It knows no terrain.

pub(crate) mod array;
pub(crate) mod layout;
pub(crate) mod paging;
pub(crate) mod tiles;

pub(crate) use array::Grid;
pub(crate) use layout::{Layout, LayoutError, MAX_QUADS, MAX_WORLD_QUADS, SampleRect};
pub(crate) use tiles::{Sample, TILE, TileKey, TileMap};
