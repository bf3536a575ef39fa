//! TIFF and GeoTIFF: one band, or an RGB picture.

use std::fs::File;
use std::io::BufReader;

use glam::{IVec2, dvec2};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::companions::{Declared, number};
use super::length::metres_in;
use super::{Raster, Reading, Values, colour, geotiff, tiff_mask};
use crate::grid::SampleRect;
use crate::level::Fault;
use crate::terrain::sample_window::SampleWindow;

type Tiff = Decoder<BufReader<File>>;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

fn failed(error: tiff::TiffError) -> Fault {
    match error {
        tiff::TiffError::IoError(_) => Fault::new("is damaged or ends too soon; it may have been truncated"),
        other => Fault::new(format!("is not a TIFF that can be read: {other}")),
    }
}

pub(crate) fn read(reading: &mut Reading<'_>, file: File) -> Result<Raster, Fault> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 1 << 31;
    limits.intermediate_buffer_size = 1 << 31;
    let mut tiff = Decoder::new(BufReader::new(file)).map_err(failed)?.with_limits(limits);
    let (width, height) = tiff.dimensions().map_err(failed)?;
    check_codec(&mut tiff)?;
    let (transform, system) = geotiff::read(&mut tiff);
    reading.locate(transform, system, dvec2(width.into(), height.into()))?;
    let size = reading.admit(width.into(), height.into())?;

    let is_picture =
        matches!(tiff.colortype().map_err(failed)?, tiff::ColorType::RGB(8 | 16) | tiff::ColorType::RGBA(8 | 16));
    let mut raster =
        if is_picture { read_picture(reading, &mut tiff, size)? } else { read_heights(reading, &mut tiff, size)? };
    if let Some(mask) = tiff_mask::read(&mut tiff, reading.named, size, reading.progress)? {
        clear_where_zero(&mut raster.grid, &mask.map(f32::from));
    }
    Ok(raster)
}

fn check_codec(tiff: &mut Tiff) -> Result<(), Fault> {
    let codec = match tiff.find_tag_unsigned::<u16>(Tag::Compression).map_err(failed)?.unwrap_or(1) {
        1 | 5 | 7 | 8 | 32773 | 32946 | 50000 => return Ok(()),
        2..=4 => "a fax code",
        6 => "the old form of JPEG",
        33003 | 33005 | 34712 => "JPEG 2000",
        34887 => "LERC",
        34925 => "LZMA",
        50001 => "WebP",
        50002 | 52546 => "JPEG XL",
        _ => "an unusual method",
    };
    Err(Fault::new(format!(
        "is compressed with {codec}, which Landwright cannot read; save it again with Deflate, as `gdal_translate -co COMPRESS=DEFLATE IN OUT` does"
    )))
}

fn clear_where_zero(heights: &mut SampleWindow<f32>, mask: &SampleWindow<f32>) {
    let mut masks = mask.strips();
    heights.change(|heights| {
        let pixels = heights.iter_mut().zip(masks.next().into_iter().flat_map(|strip| strip.samples));
        for (height, _) in pixels.filter(|(_, mask)| *mask == 0.0) {
            *height = f32::NAN;
        }
    });
}

fn read_picture(reading: &mut Reading<'_>, tiff: &mut Tiff, size: IVec2) -> Result<Raster, Fault> {
    reading.check_fits_memory(size, "a colour TIFF")?;
    let count = if matches!(tiff.colortype().map_err(failed)?, tiff::ColorType::RGBA(_)) { 4 } else { 3 };
    let mut pixels = vec![[1; 4]; size.x as usize * size.y as usize];
    let mut full = 1.0;
    for band in 0..count {
        let (values, greatest) = read_band(reading, tiff, size, band, &|value| value as f32)?;
        full = greatest;
        for (pixel, value) in pixels.iter_mut().zip(values.grid().samples) {
            pixel[band] = value as u16;
        }
    }
    colour::decode(reading, size, &pixels, full as u16)
}

/// What GDAL's tags declare about a band, which counts from 0.
fn declared_in(tiff: &mut Tiff, band: usize) -> Declared {
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let document = roxmltree::Document::parse(&metadata).ok();
    let item = |role: &str| {
        let is_own =
            |it: &roxmltree::Node<'_, '_>| it.attribute("sample").is_none_or(|sample| sample == band.to_string());
        document.as_ref()?.descendants().filter(is_own).find(|it| it.attribute("role") == Some(role))?.text()
    };
    Declared {
        no_data: tiff.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| number(&text)),
        scale: item("scale").and_then(number),
        offset: item("offset").and_then(number),
        unit_m: item("unittype").and_then(metres_in),
        is_depth: false,
    }
}

fn read_heights(reading: &mut Reading<'_>, tiff: &mut Tiff, size: IVec2) -> Result<Raster, Fault> {
    let bands = tiff.find_tag_unsigned::<usize>(Tag::SamplesPerPixel).map_err(failed)?.unwrap_or(1);
    let band = match reading.channel.take() {
        None => 0,
        Some(name) => (0..bands)
            .find(|band| name == (band + 1).to_string())
            .ok_or_else(|| Fault::new(format!("has no band {name:?}; --channel takes a number from 1 to {bands}")))?,
    };
    let extra = tiff.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();
    let alpha =
        extra.iter().position(|kind| matches!(kind, 1 | 2)).map(|index| index + bands.saturating_sub(extra.len()));
    if bands > 1 + usize::from(alpha.is_some()) && reading.options.channel.is_none() {
        reading.note(format!("the first of its {bands} bands was read; --channel names another"));
    }
    // The stored values are converted here, before they are rounded to f32.
    let declared = reading.take_declared(declared_in(tiff, band));
    let (mut grid, full) = read_band(reading, tiff, size, band, &declared.converter())?;
    if let Some(alpha) = alpha.filter(|&alpha| alpha != band) {
        clear_where_zero(&mut grid, &read_band(reading, tiff, size, alpha, &|alpha| alpha as f32)?.0);
    }
    let is_bare = reading.georeference.is_none() && declared.unit_m.is_none();
    let values = if declared.conversion().is_some() {
        Values::Metres
    } else if is_bare && [255.0, 65535.0].contains(&full) {
        // So a paint or a terrain program writes it.
        Values::Codes(full)
    } else {
        if is_bare && reading.options.range.is_none() && full > 1.0 {
            reading.warn(
                "it has no georeference, and its whole numbers were taken as metres; if they are codes, give --range",
            );
        }
        Values::MetresOr(full)
    };
    Ok(Raster { grid, values })
}

/// Reads one band. Returns it with the greatest value of its type, or with 1 for floats.
fn read_band(
    reading: &Reading<'_>,
    tiff: &mut Tiff,
    size: IVec2,
    band: usize,
    convert: &impl Fn(f64) -> f32,
) -> Result<(SampleWindow<f32>, f64), Fault> {
    let tags = if tiff.get_chunk_type() == ChunkType::Tile {
        [Tag::TileOffsets, Tag::TileByteCounts]
    } else {
        [Tag::StripOffsets, Tag::StripByteCounts]
    };
    let [offsets, lengths] =
        [tiff.get_tag_u64_vec(tags[0]).map_err(failed)?, tiff.get_tag_u64_vec(tags[1]).map_err(failed)?];
    if offsets.iter().zip(&lengths).any(|(offset, length)| offset.saturating_add(*length) > reading.length) {
        return Err(Fault::new("ends before its last pixels; it may have been truncated"));
    }
    let short = |tiff: &mut Tiff, tag| tiff.find_tag_unsigned::<u16>(tag).ok().flatten();
    let planar = short(tiff, Tag::PlanarConfiguration) == Some(2);
    let inverted = short(tiff, Tag::PhotometricInterpretation) == Some(0);
    let [width, height] = size.to_array().map(|side| side as usize);
    let (chunk_width, chunk_height) = tiff.chunk_dimensions();
    let [chunk_width, chunk_height] = [chunk_width, chunk_height].map(|side| side.max(1) as usize);
    let may_be_swapped =
        short(tiff, Tag::Predictor) == Some(3) && tiff.byte_order() == tiff::tags::ByteOrder::BigEndian;
    let across = width.div_ceil(chunk_width);
    let chunks = across * height.div_ceil(chunk_height);
    let mut samples = SampleWindow::filled(size, 0.0);
    let mut full = 1.0;
    for chunk in 0..chunks {
        reading.progress.report("Reading", chunk, chunks)?;
        let index = chunk + if planar { band * chunks } else { 0 };
        let left = chunk % across * chunk_width;
        let top = chunk / across * chunk_height;
        let columns = chunk_width.min(width - left);
        let rows = chunk_height.min(height - top);
        // A sparse file leaves out the chunks that hold no data.
        let values;
        if *lengths.get(index).ok_or_else(|| Fault::new("lacks some of its strips or tiles"))? == 0 {
            values = vec![f64::NAN; columns * rows];
        } else {
            let mut chunk = tiff.read_chunk(index as u32).map_err(failed)?;
            if may_be_swapped {
                unswap(&mut chunk);
            }
            (values, full) = numbers(chunk);
        }
        let bands = values.len() / (columns * rows);
        let first = if planar || bands == 1 { 0 } else { band };
        if first >= bands {
            return Err(Fault::new("packs its pixels into fewer than 8 bits, which is too few for heights"));
        }
        // The crate turns a white-is-zero picture over, but these are heights.
        let height = |&value: &f64| convert(if inverted { full - value } else { value });
        let heights: Vec<_> = match bands {
            1 => values[..columns * rows].iter().map(height).collect(),
            _ => values.iter().skip(first).step_by(bands).take(columns * rows).map(height).collect(),
        };
        let min = IVec2::new(left as i32, top as i32);
        samples.write(SampleRect { min, max: min + IVec2::new(columns as i32, rows as i32) }, &heights);
    }
    Ok((samples, full))
}

/// Some releases of libtiff write big-endian floats with the predictor in the wrong order. Such
/// numbers are absurd, and the right ones are not.
fn unswap(chunk: &mut DecodingResult) {
    let DecodingResult::F32(values) = chunk else { return };
    let swapped = |value: &f32| f32::from_bits(value.to_bits().swap_bytes());
    let absurd =
        |value: f32| value != 0.0 && !value.is_nan() && !(1e-12..1e6).contains(&value.abs()) && value.abs() < 3e38;
    if values.iter().filter(|value| absurd(swapped(value))).count() * 4
        < values.iter().filter(|&&value| absurd(value)).count()
    {
        for value in values.iter_mut() {
            *value = swapped(value);
        }
    }
}

fn numbers(chunk: DecodingResult) -> (Vec<f64>, f64) {
    fn widen<T: Into<f64>>(values: Vec<T>, full: impl Into<f64>) -> (Vec<f64>, f64) {
        (values.into_iter().map(Into::into).collect(), full.into())
    }
    match chunk {
        DecodingResult::U8(values) => widen(values, u8::MAX),
        DecodingResult::U16(values) => widen(values, u16::MAX),
        DecodingResult::U32(values) => widen(values, u32::MAX),
        DecodingResult::I8(values) => widen(values, i8::MAX),
        DecodingResult::I16(values) => widen(values, i16::MAX),
        DecodingResult::I32(values) => widen(values, i32::MAX),
        DecodingResult::F16(values) => widen(values, 1),
        DecodingResult::F32(values) => widen(values, 1),
        DecodingResult::F64(values) => (values, 1.0),
        DecodingResult::U64(values) => (values.into_iter().map(|value| value as f64).collect(), u64::MAX as f64),
        DecodingResult::I64(values) => (values.into_iter().map(|value| value as f64).collect(), i64::MAX as f64),
    }
}
