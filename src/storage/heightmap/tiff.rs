//! TIFF and GeoTIFF: the first band, or an RGB picture.

use std::fs::File;
use std::io::BufReader;

use glam::{IVec2, dvec2};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::geo::{FOOT_M, SURVEY_FOOT_M, Unit, feet_of, unit_in};
use super::{Raster, Reading, Values, colour};
use crate::grid::SampleRect;
use crate::level::Fault;
use crate::level::heightfield::Georeference;
use crate::storage::text;
use crate::terrain::sample_window::SampleWindow;

type Tiff = Decoder<BufReader<File>>;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const PROJECTION: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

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
    let height_unit_m = locate(reading, &mut tiff, dvec2(width.into(), height.into()))?;
    let size = reading.admit(width.into(), height.into())?;

    let is_picture =
        matches!(tiff.colortype().map_err(failed)?, tiff::ColorType::RGB(8 | 16) | tiff::ColorType::RGBA(8 | 16));
    if is_picture {
        reading.check_fits_memory(size, "a colour TIFF")?;
    }
    let declared_beside = || {
        let notes = text::read(&reading.path.with_added_extension("aux.xml"), text::MEGABYTE).ok()?;
        Some(notes.split_once("<NoDataValue")?.1.split(['>', '<']).nth(1)?.to_owned())
    };
    let no_data = tiff
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .or_else(declared_beside)
        .and_then(|text| text.trim().replace(',', ".").parse::<f64>().ok());
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let item = |role: &str| {
        metadata.split_once(&format!("role=\"{role}\">")).and_then(|(_, rest)| rest.split('<').next()).map(str::trim)
    };
    let [scale, offset] = [("scale", 1.0), ("offset", 0.0)]
        .map(|(role, usual)| item(role).and_then(|text| text.parse().ok()).unwrap_or(usual));
    let in_feet = item("unittype")
        .map(str::to_lowercase)
        .filter(|unit| unit.starts_with("ft") || unit.contains("foot") || unit.contains("feet"));
    let unit_m =
        height_unit_m.or(in_feet.map(|unit| if unit.contains("us") { SURVEY_FOOT_M } else { FOOT_M })).unwrap_or(1.0);

    let converted = !is_picture && (scale, offset, unit_m) != (1.0, 0.0, 1.0);
    let convert = |stored: f64| match no_data {
        // A float file often declares the value with more digits than it stores.
        Some(none) if !is_picture && (stored == none || stored == f64::from(none as f32)) => f32::NAN,
        _ if converted => ((stored * scale + offset) * unit_m) as f32,
        _ => stored as f32,
    };
    let (mut grid, full) = read_band(reading, &mut tiff, size, 0, &convert)?;
    let mut values = if converted { Values::Metres } else { Values::MetresOr(full) };
    if is_picture {
        let [green, blue] =
            [read_band(reading, &mut tiff, size, 1, &convert)?.0, read_band(reading, &mut tiff, size, 2, &convert)?.0];
        let bands = [grid, green, blue].map(|band| band.grid().samples);
        let pixel = |index: usize| [bands[0][index] as u16, bands[1][index] as u16, bands[2][index] as u16, 1];
        let pixels: Vec<_> = (0..bands[0].len()).map(pixel).collect();
        Raster { grid, values } = colour::decode(reading, size, &pixels, full as u16)?;
    } else if converted {
        reading.note(format!(
            "its heights were converted to metres as it declares: (value x {scale} + {offset}) x {unit_m:.6}"
        ));
    } else if reading.georeference.is_none() && reading.options.range.is_none() && full > 1.0 {
        reading.warn(
            "it has no georeference, and its whole numbers were taken as metres; if they are codes, give --range",
        );
    }
    let extra = tiff.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();
    if let (false, Some(index)) = (is_picture, extra.iter().position(|kind| matches!(kind, 1 | 2))) {
        let (alpha, _) = read_band(reading, &mut tiff, size, 1 + index, &|alpha| alpha as f32)?;
        let mut alphas = alpha.strips();
        grid.change(|heights| {
            let pixels = heights.iter_mut().zip(alphas.next().into_iter().flat_map(|strip| strip.samples));
            for (height, _) in pixels.filter(|(_, alpha)| *alpha == 0.0) {
                *height = f32::NAN;
            }
        });
    }
    if has_mask(&mut tiff) || reading.path.with_added_extension("msk").is_file() {
        reading.warn(
            "it has a mask, which is not read, so masked pixels keep their values; declare a no-data value instead",
        );
    }
    Ok(Raster { grid, values })
}

/// GDAL keeps a mask as a further image in the file.
fn has_mask(tiff: &mut Tiff) -> bool {
    let mut next = tiff.image_ifd().directory().next();
    // A damaged file's images may form a ring.
    (0..64)
        .map_while(|_| {
            let directory = tiff.read_directory(next?).ok()?;
            next = directory.next();
            Some(tiff.read_directory_tags(&directory).find_tag_unsigned::<u32>(Tag::NewSubfileType).ok().flatten())
        })
        .flatten()
        .any(|kind| kind & 4 != 0)
}

/// One band, and the greatest value of its type, or 1 for floats.
fn read_band(
    reading: &Reading<'_>,
    tiff: &mut Tiff,
    size: IVec2,
    band: usize,
    convert: &dyn Fn(f64) -> f32,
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
    let number = |tiff: &mut Tiff, tag| tiff.find_tag_unsigned::<u16>(tag).ok().flatten();
    let planar = number(tiff, Tag::PlanarConfiguration) == Some(2);
    let inverted = number(tiff, Tag::PhotometricInterpretation) == Some(0);
    let [width, height] = size.to_array().map(|side| side as usize);
    let (chunk_width, chunk_height) = tiff.chunk_dimensions();
    let [chunk_width, chunk_height] = [chunk_width, chunk_height].map(|side| side.max(1) as usize);
    let may_be_swapped =
        number(tiff, Tag::Predictor) == Some(3) && tiff.byte_order() == tiff::tags::ByteOrder::BigEndian;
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
        let mut values = vec![f64::NAN; columns * rows];
        if *lengths.get(index).ok_or_else(|| Fault::new("lacks some of its strips or tiles"))? > 0 {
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
        let heights: Vec<_> = values.iter().skip(first).step_by(bands).take(columns * rows).map(height).collect();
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

/// Reads the georeference. Returns the metres in a unit of height, if the keys state that.
fn locate(reading: &mut Reading<'_>, tiff: &mut Tiff, size: glam::DVec2) -> Result<Option<f64>, Fault> {
    let mut numbers = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
    let scale = numbers(Tag::ModelPixelScaleTag);
    let tie = numbers(Tag::ModelTiepointTag);
    let matrix = numbers(Tag::ModelTransformationTag);
    let doubles = numbers(Tag::GeoDoubleParamsTag);
    let transform = match (&scale[..], &tie[..], &matrix[..]) {
        ([dx, dy, ..], [column, row, _, x, y, ..], _) => [x - column * dx, *dx, 0.0, y + row * dy, 0.0, -dy],
        (_, _, [xx, xy, _, x, yx, yy, _, y, ..]) => [*x, *xx, *xy, *y, *yx, *yy],
        ([dx, dy, ..], ..) => [0.0, *dx, 0.0, 0.0, 0.0, -dy],
        _ => return reading.locate_by_world_file("tfw", size).map(|()| None),
    };
    let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let text = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
    let mut entries: Vec<[u16; 4]> = keys.as_chunks().0.iter().skip(1).copied().collect();
    let key = |wanted| entries.iter().find(|entry| entry[0] == wanted).map(|entry| entry[3]);
    let length_m = |code| {
        [(9001, 1.0), (9002, FOOT_M), (9003, SURVEY_FOOT_M), (9036, 1000.0)]
            .into_iter()
            .find(|(known, _)| Some(*known) == code)
            .map(|(_, metres)| metres)
    };
    let stated = length_m(key(LINEAR_UNIT))
        .or_else(|| doubles.get(usize::from(key(LINEAR_UNIT_SIZE)?)).copied())
        .or_else(|| feet_of(key(PROJECTION)?));
    let unit = match (key(MODEL_TYPE), key(PROJECTION)) {
        (Some(2), _) => Unit::Degree,
        (_, Some(3857 | 3785)) => Unit::Mercator,
        // A compound system's name has its vertical part after a plus.
        (model, _) => stated
            .map(Unit::Length)
            .or_else(|| unit_in(text.split(" + ").next()?))
            .unwrap_or(if model.is_some() { Unit::Length(1.0) } else { Unit::Unstated }),
    };
    let vertical_m = length_m(key(VERTICAL_UNIT)).or_else(|| feet_of(key(VERTICAL_SYSTEM)?));
    if matches!(unit, Unit::Length(0.3..0.31))
        && vertical_m.is_none()
        && reading.options.height_scale.is_none()
        && reading.sidecar.is_none()
    {
        reading.warn("its cells are in feet; unless it declares otherwise its heights were taken as metres, and --height-scale 0.3048 takes them as feet");
    }

    // What we keep always has pixels as areas and heights in metres.
    let at_points = key(RASTER_TYPE) == Some(2);
    entries.retain(|entry| {
        vertical_m.is_none_or(|metres| metres == 1.0) || !(VERTICAL_SYSTEM..=VERTICAL_UNIT).contains(&entry[0])
    });
    for entry in entries.iter_mut().filter(|entry| entry[0] == RASTER_TYPE) {
        entry[3] = 1;
    }
    let keys = keys
        .first_chunk::<3>()
        .map(|version| [version, &[entries.len() as u16][..], entries.as_flattened()].concat())
        .unwrap_or_default();
    let doubles = doubles.into_iter().map(|number| if number.is_finite() { number } else { 0.0 }).collect();
    let place = Georeference { transform, keys, doubles, text };
    reading.locate(if at_points { place.regridded(dvec2(-0.5, -0.5), glam::DVec2::ONE) } else { place }, unit, size)?;
    Ok(vertical_m)
}
