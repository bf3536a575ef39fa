//! The terrains on the GPU. The passes for terrain, water and scatter all draw from here.

mod aids;
mod chunk;
mod decals;
mod draw;
mod materials;
mod pictures;
mod seedbed;
mod shadow;
mod shadow_sweep;
mod shown;
mod store;

pub(super) use chunk::Chunk;
pub(super) use draw::{GroundLayouts, TerrainDraw};
pub(super) use shown::{ShownTerrain, pattern_phase};
pub(super) use store::GroundStore;
