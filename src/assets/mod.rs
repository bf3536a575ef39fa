//! Models, textures and materials, in memory.

pub(crate) mod builtin;
mod cut_out;
pub(crate) mod detail;
pub(crate) mod finishes;
mod footing;
pub(crate) mod ground_material;
pub(crate) mod height_mips;
pub(crate) mod hull;
pub(crate) mod import_settings;
pub(crate) mod impostor;
pub(crate) mod material;
pub(crate) mod model;
pub(crate) mod noise_field;
mod plants;
pub(crate) use plants::built::{masonry, timber};
pub(crate) use plants::cover::cover_patch;
pub(crate) mod raster;
pub(crate) mod resample;
pub(crate) mod shapes;
mod solids;
pub(crate) mod texture_set;
