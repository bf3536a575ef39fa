//! Image files.

use std::path::Path;

use image::ImageEncoder;

use super::{FileError, atomic, text};
use crate::assets::model::Texture;

/// The PNG text chunk that marks a render or a map as ours. Their colours can pass for encoded heights.
pub(crate) const SIGNATURE: [&str; 2] = ["Software", "Landwright"];

pub(crate) fn write_png(path: &Path, picture: &Texture) -> Result<(), FileError> {
    atomic::write(path, |out| encode_signed_png(picture, out))
}

/// For a picture that Landwright has drawn, and may draw over.
pub(crate) fn encode_signed_png(picture: &Texture, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let mut encoder = png::Encoder::new(out, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(SIGNATURE[0].into(), SIGNATURE[1].into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.pixels.as_flattened())?;
    Ok(writer.finish()?)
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
