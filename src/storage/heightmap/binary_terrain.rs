//! The Virtual Terrain Project's `.bt`: a header, and then columns from the west, each from the south.

use glam::dvec2;

use super::companions::{self, Declared};
use super::length::{FOOT_M, SURVEY_FOOT_M};
use super::system::{System, Unit};
use super::{Raster, Reading, Values};
use crate::grid::Grid;
use crate::level::Fault;

pub(super) const SIGNATURE: &[u8] = b"binterr";
const HEADER_BYTES: usize = 256;

fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[at + index])
}

pub(super) fn read(reading: &mut Reading<'_>) -> Result<Raster, Fault> {
    let bytes = reading.contents()?;
    let truncated = || Fault::new("is too short for its samples; it may have been truncated");
    let (header, body) = bytes.split_at_checked(HEADER_BYTES).ok_or_else(truncated)?;
    if !matches!(header[7..10], [b'1', b'.', b'1'..=b'3']) {
        return Err(Fault::new("is a .bt of a version other than 1.1 to 1.3; save it again as 1.3"));
    }
    let [columns, rows] = [10, 14].map(|at| u32::from_le_bytes(field(header, at)));
    let [depth, is_float, unit] = [18, 20, 22].map(|at| u16::from_le_bytes(field(header, at)));
    let [west, east, south, north] = [28, 36, 44, 52].map(|at| f64::from_le_bytes(field(header, at)));
    let value: fn(&[u8], usize) -> f64 = match (depth, is_float) {
        (2, 0) => |body, at| i16::from_le_bytes(field(body, at)).into(),
        (4, 0) => |body, at| i32::from_le_bytes(field(body, at)).into(),
        (4, _) => |body, at| f32::from_le_bytes(field(body, at)).into(),
        _ => return Err(Fault::new(format!("has {depth} bytes to a sample, and a .bt has 2 or 4"))),
    };
    let in_header = match unit {
        0 => System::wgs84(),
        2 => System { unit: Unit::Length(FOOT_M), ..System::default() },
        3 => System { unit: Unit::Length(SURVEY_FOOT_M), ..System::default() },
        _ => System { unit: Unit::Length(1.0), ..System::default() },
    };
    let counts = dvec2(columns.into(), rows.into());
    let transform = [west, (east - west) / counts.x, 0.0, north, 0.0, (south - north) / counts.y];
    reading.locate(Some(transform), companions::system_beside(reading.named)?.or(Some(in_header)), counts)?;
    let size = reading.admit(columns.into(), rows.into())?;
    reading.check_fits_memory(size, "a .bt")?;
    let depth = usize::from(depth);
    if body.len() < columns as usize * rows as usize * depth {
        return Err(truncated());
    }
    let unit_m = Some(f64::from(f32::from_le_bytes(field(header, 62)))).filter(|metres| metres.is_normal());
    let convert =
        reading.take_declared(Declared { no_data: Some(-32768.0), unit_m, ..Declared::default() }).converter();
    let grid = Grid::from_fn(size, |at| {
        convert(value(body, (at.x as usize * rows as usize + (size.y - 1 - at.y) as usize) * depth))
    });
    Ok(Raster { grid: grid.into(), values: Values::Metres })
}
