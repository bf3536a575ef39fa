//! Pictures, each with the `.import` file that tells Godot how to take it.

use super::text::{HOME, Text};
use crate::export::pictures::Picture;
use crate::export::project::error::Result;
use crate::export::project::folder::Files;

/// Compressed for the graphics card, with mips, and with nothing done to its channels.
const SETTINGS: &str = "compress/mode=2\ncompress/high_quality=true\nmipmaps/generate=true\n";

fn add(files: &mut Files<'_>, path: &str, picture: &Picture, [importer, kind]: [&str; 2], more: &str) -> Result<()> {
    files.add(&format!("{HOME}/{path}"), &picture.0)?;
    let import = format!("[remap]\n\nimporter=\"{importer}\"\ntype=\"{kind}\"\n\n[params]\n\n{SETTINGS}{more}");
    files.add_starter(&format!("{HOME}/{path}.import"), import)
}

/// `is_packed` says that its alpha is data, and no transparency.
pub(super) fn add_texture(files: &mut Files<'_>, path: &str, picture: &Picture, is_packed: bool) -> Result<()> {
    let more = format!("compress/normal_map=2\nprocess/fix_alpha_border={}\ndetect_3d/compress_to=0\n", !is_packed);
    add(files, path, picture, ["texture", "CompressedTexture2D"], &more)
}

/// `picture` has its slices one below the other.
pub(super) fn add_array(files: &mut Files<'_>, path: &str, picture: &Picture, slices: usize) -> Result<()> {
    let more = format!("slices/horizontal=1\nslices/vertical={slices}\n");
    add(files, path, picture, ["2d_array_texture", "CompressedTexture2DArray"], &more)
}

/// Adds a model's picture, and refers to it.
pub(super) fn linked(files: &mut Files<'_>, text: &mut Text, picture: &Picture) -> Result<String> {
    let path = format!("textures/{}", picture.file_name());
    add_texture(files, &path, picture, false)?;
    Ok(text.external("Texture2D", &path))
}
