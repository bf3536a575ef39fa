//! Textures as files. Each is encoded once, however many meshes use it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::assets::model::Texture;
use crate::storage::library::locked;

const JPEG_QUALITY: u8 = 90;

/// A PNG or a JPEG.
#[derive(Clone)]
pub(super) struct Picture(pub Arc<[u8]>);

fn encoded(texture: &Texture, channels: usize, encoder: impl ImageEncoder) {
    let kind = if channels == 4 { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
    let mut bytes = Vec::with_capacity(texture.pixels.len() * channels);
    for pixel in &texture.pixels {
        bytes.extend_from_slice(&pixel[..channels]);
    }
    encoder.write_image(&bytes, texture.size[0], texture.size[1], kind).expect("a texture can be encoded in memory");
}

impl Picture {
    /// It has an alpha channel only if it needs one.
    pub(super) fn png(texture: &Texture) -> Self {
        let mut file = Vec::new();
        let is_opaque = texture.pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        encoded(texture, if is_opaque { 3 } else { 4 }, PngEncoder::new(&mut file));
        Self(file.into())
    }

    pub(super) fn jpeg(texture: &Texture) -> Self {
        let mut file = Vec::new();
        encoded(texture, 3, JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY));
        Self(file.into())
    }

    pub(super) fn is_png(&self) -> bool {
        self.0.starts_with(b"\x89PNG")
    }

    /// It follows from the contents, so that a picture is in a folder once.
    pub(super) fn file_name(&self) -> String {
        format!("{:016x}.{}", xxhash_rust::xxh3::xxh3_64(&self.0), if self.is_png() { "png" } else { "jpg" })
    }
}

/// By the texture's address, which stays its own because it is held here.
#[derive(Default)]
pub(super) struct Pictures(Mutex<HashMap<usize, (Arc<Texture>, Picture)>>);

impl Pictures {
    /// A PNG, unless it was first asked for with [`Self::encoded_by`].
    pub(super) fn of(&self, texture: &Arc<Texture>) -> Picture {
        self.encoded_by(texture, Picture::png)
    }

    pub(super) fn encoded_by(&self, texture: &Arc<Texture>, encode: impl FnOnce(&Texture) -> Picture) -> Picture {
        let address = Arc::as_ptr(texture).addr();
        if let Some((_, known)) = locked(&self.0).get(&address) {
            return known.clone();
        }
        let picture = encode(texture);
        locked(&self.0).entry(address).or_insert((texture.clone(), picture)).1.clone()
    }
}
