//! Image files.

use std::path::Path;

use image::ImageEncoder;

use super::{FileError, atomic, text};
use crate::assets::model::Texture;

pub(crate) fn write_png(path: &Path, picture: &Texture) -> Result<(), FileError> {
    atomic::write(path, |out| encode_png(picture, out))
}

pub(crate) fn encode_png(picture: &Texture, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let [width, height] = picture.size;
    let encoder = image::codecs::png::PngEncoder::new(out);
    encoder
        .write_image(picture.pixels.as_flattened(), width, height, image::ExtendedColorType::Rgba8)
        .map_err(std::io::Error::other)
}

/// A PNG or JPEG. One that is larger than 4096 pixels a side is scaled down to that.
pub(crate) fn decode(bytes: &[u8]) -> Result<Texture, image::ImageError> {
    const LARGEST: u32 = 4096;
    let mut image = image::load_from_memory(bytes)?;
    if image.width().max(image.height()) > LARGEST {
        image = image.thumbnail(LARGEST, LARGEST);
    }
    Ok(Texture { size: [image.width(), image.height()], pixels: image.into_rgba8().as_raw().as_chunks().0.to_vec() })
}

/// A picture file's bytes, and its pixels.
pub(crate) fn read(path: &Path) -> Result<(Vec<u8>, Texture), FileError> {
    let file = text::read_bytes(path, 64 * text::MEGABYTE)?;
    let texture = decode(&file).map_err(|error| FileError::new(path, format!("must be a PNG or a JPEG: {error}")))?;
    Ok((file, texture))
}
