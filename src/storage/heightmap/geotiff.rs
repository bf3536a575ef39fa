//! The tags and keys with which a GeoTIFF says where it lies.

use std::io::{Read, Seek};

use glam::{DVec2, dvec2};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::length::{FOOT_M, SURVEY_FOOT_M};
use super::system::{MODEL_TYPE, PROJECTED_SYSTEM, RASTER_TYPE, System, Unit, feet_of, is_listed, key_of};
use crate::level::heightfield::Georeference;

const PROJECTION_METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLEL: u16 = 3078;
const FALSE_NORTHING: u16 = 3083;
const SCALE_AT_ORIGIN: u16 = 3092;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
/// A value of [`PROJECTION_METHOD`].
const MERCATOR: u16 = 7;

/// The metres in a unit with this EPSG code.
fn length_m(code: u16) -> Option<f64> {
    let known = [(9001, 1.0), (9002, FOOT_M), (9003, SURVEY_FOOT_M), (9036, 1000.0), (1033, 0.01), (1025, 0.001)];
    known.into_iter().find(|&(known, _)| known == code).map(|(_, metres)| metres)
}

/// Returns its transform, for pixels as areas, and its system.
pub(super) fn read(tiff: &mut Decoder<impl Read + Seek>) -> (Option<[f64; 6]>, Option<System>) {
    let [scale, tie, matrix, doubles] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag, Tag::GeoDoubleParamsTag]
            .map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
    let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let text = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
    let mut transform = match (&scale[..], &tie[..], &matrix[..]) {
        ([dx, dy, ..], [column, row, _, x, y, ..], _) => Some([x - column * dx, *dx, 0.0, y + row * dy, 0.0, -dy]),
        (_, _, [xx, xy, _, x, yx, yy, _, y, ..]) => Some([*x, *xx, *xy, *y, *yx, *yy]),
        ([dx, dy, ..], ..) => Some([0.0, *dx, 0.0, 0.0, 0.0, -dy]),
        _ => None,
    };
    if let Some(transform) = transform.as_mut().filter(|_| key_of(&keys, RASTER_TYPE) == Some(2)) {
        let at_points = Georeference::unnamed(*transform);
        *transform = at_points.regridded(dvec2(-0.5, -0.5), DVec2::ONE).transform;
    }
    let doubles = doubles.into_iter().map(|number| if number.is_finite() { number } else { 0.0 }).collect();
    (transform, Some(system_of(&keys, doubles, text)).filter(|system| system.unit != Unit::Unstated))
}

fn unit_of(keys: &[u16], doubles: &[f64], known: Option<&System>) -> Unit {
    let key = |wanted| key_of(keys, wanted);
    let double = |wanted| doubles.get(usize::from(key(wanted)?)).copied();
    let stated_m =
        key(LINEAR_UNIT).and_then(length_m).or(double(LINEAR_UNIT_SIZE)).or_else(|| feet_of(key(PROJECTED_SYSTEM)?));
    match (key(MODEL_TYPE), known.map(|system| system.unit)) {
        (Some(2), _) => Unit::Degree,
        (_, Some(unit @ (Unit::Mercator { .. } | Unit::Degree))) => unit,
        _ if key(PROJECTION_METHOD) == Some(MERCATOR) => Unit::Mercator {
            metres: stated_m.unwrap_or(1.0),
            scale: double(SCALE_AT_ORIGIN).unwrap_or(1.0) * double(STANDARD_PARALLEL).unwrap_or(0.0).to_radians().cos(),
            false_northing: double(FALSE_NORTHING).unwrap_or(0.0),
        },
        (model, known) => stated_m.map(Unit::Length).or(known).or(model.map(|_| Unit::Length(1.0))).unwrap_or_default(),
    }
}

fn system_of(keys: &[u16], doubles: Vec<f64>, text: String) -> System {
    let key = |wanted| key_of(keys, wanted);
    let cited = System::cited(&text);
    let by_code = key(PROJECTED_SYSTEM).and_then(System::of_code);
    let unit = unit_of(keys, &doubles, by_code.as_ref().or(cited.as_ref()));
    if let Some(cited) = cited.filter(|cited| cited.height_unit_m.is_some()) {
        return System { unit, ..cited };
    }
    let height_unit_m = key(VERTICAL_UNIT).and_then(length_m).or_else(|| feet_of(key(VERTICAL_SYSTEM)?));
    let is_depth = key(VERTICAL_SYSTEM).is_some_and(|code| is_listed(code, "depth"));

    // What we keep always has pixels as areas, and heights in metres upward.
    let is_converted = is_depth || height_unit_m.is_some_and(|metres| metres != 1.0);
    let mut entries: Vec<[u16; 4]> = keys.as_chunks().0.iter().skip(1).copied().collect();
    entries.retain(|entry| !is_converted || !(VERTICAL_SYSTEM..=VERTICAL_UNIT).contains(&entry[0]));
    for entry in entries.iter_mut().filter(|entry| entry[0] == RASTER_TYPE) {
        entry[3] = 1;
    }
    let keys =
        keys.first_chunk::<3>().map(|version| [version, &[entries.len() as u16][..], entries.as_flattened()].concat());
    System { unit, height_unit_m, is_depth, keys: keys.unwrap_or_default(), doubles, text }
}
