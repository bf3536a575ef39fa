//! GeoTIFF heightmaps of 32-bit floats.

use std::io;

use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::spec::{FormatSpec, Writer};
use crate::export::raster::Raster;
use crate::storage::atomic::Sink;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "GeoTIFF, float",
    extensions: &["tif", "tiff"],
    is_header: Some(|head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])),
    writer: Writer::Heightmap { holds_codes: false, write },
};

/// From this many samples on, the file may pass the 4 GB of a classic TIFF.
const BIG_TIFF_SAMPLES: usize = 1_000_000_000;

fn write(raster: &Raster<'_>, out: &mut Sink<'_>) -> io::Result<()> {
    let written = if raster.rect.count() < BIG_TIFF_SAMPLES {
        encode(raster, TiffEncoder::new(out))
    } else {
        encode(raster, TiffEncoder::new_big(out))
    };
    written.map_err(io::Error::other)
}

fn encode<Kind: TiffKind>(
    raster: &Raster<'_>,
    encoder: tiff::TiffResult<TiffEncoder<&mut Sink<'_>, Kind>>,
) -> tiff::TiffResult<()> {
    let mut encoder = encoder?;
    let mut image = encoder.new_image::<Gray32Float>(raster.rect.size().x as u32, raster.rect.size().y as u32)?;
    image.rows_per_strip(1)?;
    let tags = image.encoder();
    let [x, xx, xy, y, yx, yy] = raster.transform();
    if xy == 0.0 && yx == 0.0 {
        tags.write_tag(Tag::ModelPixelScaleTag, &[xx, -yy, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        tags.write_tag(
            Tag::ModelTransformationTag,
            [[xx, xy, 0.0, x], [yx, yy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].as_flattened(),
        )?;
    }
    if let Some(place) = raster.sidecar.georeference.as_ref().and_then(|place| place.with_keys()) {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &place.keys[..])?;
        if !place.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &place.doubles[..])?;
        }
        if !place.text.is_empty() {
            // Each byte stays one byte, since the keys point into the text.
            let text: String =
                place.text.bytes().map(|byte| if (1..128).contains(&byte) { byte as char } else { '?' }).collect();
            tags.write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
        }
    }
    for strip in raster.floats() {
        strip?.chunks(raster.rect.size().x as usize).try_for_each(|row| image.write_strip(row))?;
    }
    image.finish()
}
