//! Image files.

use std::path::Path;

use image::ImageEncoder;

use super::{FileError, atomic};
use crate::level::model::Texture;

pub(crate) fn write_png(path: &Path, picture: &Texture) -> Result<(), FileError> {
    let [width, height] = picture.size;
    atomic::write(path, |out| {
        image::codecs::png::PngEncoder::new(out)
            .write_image(picture.pixels.as_flattened(), width, height, image::ExtendedColorType::Rgba8)
            .map_err(std::io::Error::other)
    })
}
