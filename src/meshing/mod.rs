//! Turns terrains into chunk meshes, at the level of detail that a view needs.

pub(crate) mod blend;
pub(crate) mod chunk;
pub(crate) mod detail;
pub(crate) mod lod;
mod road_edges;
pub(crate) mod simplify;
pub(crate) mod worker;
