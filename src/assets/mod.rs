//! Models, textures and materials, in memory.

pub(crate) mod builtin;
pub(crate) mod material;
pub(crate) mod model;
pub(crate) mod shapes;
