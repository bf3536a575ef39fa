//! Writes a terrain for other programs. All the files of one export appear together, or none does.
//!
//! `subject` gathers from the scene what there is to write, `plan` lays it out in files, and one of the `formats`
//! writes each. `run` takes those steps, and `target` says which existing files may be replaced. `project` writes a whole level instead.

mod batch;
mod formats;
mod gltf;
mod ground_mesh;
mod look;
mod map_choice;
mod maps;
mod options;
mod pictures;
mod plan;
mod presets;
pub(crate) mod project;
mod raster;
mod run;
mod subject;
mod target;

pub(crate) use formats::Format;
pub(crate) use map_choice::Map;
pub(crate) use options::ExportOptions;
pub(crate) use presets::Preset;
pub(crate) use run::export_terrain;
pub(crate) use target::{check_picture, is_same_file};
