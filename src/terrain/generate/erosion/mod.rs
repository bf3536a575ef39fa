//! Weathering of plain grids: loose ground that slides, and running water that cuts and fills.
//!
//! Every sweep reads only the sweep before it and adds in a fixed order, so the bits do not depend
//! on the number of threads or on the width of the processor's vectors.

mod drainage;
mod hydraulic;
mod resize;
mod sweep;
#[cfg(test)]
mod tests;
mod thermal;

pub(crate) use drainage::drainage;
pub(crate) use hydraulic::{Hydraulic, weather};
pub(crate) use thermal::Thermal;

use glam::{IVec2, ivec2};

use crate::grid::Grid;

/// The four sides, then the four corners.
const AROUND: [IVec2; 8] =
    [ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1), ivec2(-1, -1), ivec2(1, -1), ivec2(-1, 1), ivec2(1, 1)];

/// What running water leaves behind, for paint. Both have the size of the heights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ErosionGrids {
    /// The area that drains through a sample, on a log scale. Channels are 128 and up.
    pub flow: Grid<u8>,
    /// The depth of settled sediment. Fans and valley floors are 128 and up.
    pub deposit: Grid<u8>,
}

fn within(field: &str, value: f32, most: f32) -> Result<(), String> {
    if (0.0..=most).contains(&value) { Ok(()) } else { Err(format!("{field} must be from 0 to {most}, not {value}")) }
}

// One instruction each, which `f32::max` and `f32::min` are not. They also settle the sign of a zero.
#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
