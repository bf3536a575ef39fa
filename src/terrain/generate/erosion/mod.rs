//! Weathering of plain grids: loose ground that slides, and running water that cuts and fills.
//!
//! Every sweep reads only the sweep before it and adds in a fixed order, so the bits do not depend
//! on the number of threads or on the width of the processor's vectors.

mod drainage;
mod ground;
mod hydraulic;
mod resize;
mod sweep;
#[cfg(test)]
mod tests;
mod thermal;

pub(crate) use drainage::drainage;
pub(crate) use ground::{MARGIN, crumbled, rained_on, trace_flow};
pub(crate) use hydraulic::{Hydraulic, weather};
pub(crate) use thermal::Thermal;

use glam::{IVec2, ivec2};

use crate::grid::Grid;
use crate::jobs::Cancelled;

/// The most steps of thermal erosion in one run.
pub(crate) const MAX_STEPS: u32 = 10_000;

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

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum ErosionError {
    #[error("{field} must be from 0 to {most}, not {value}")]
    OutOfRange { field: &'static str, most: f32, value: f32 },
    #[error("steps must be from 0 to {MAX_STEPS}, not {0}")]
    TooManySteps(u32),
    #[error("talus must be 0 m or more, not {0}")]
    Talus(f32),
    #[error("channel_m must be more than 0 m, not {0}")]
    ChannelWidth(f64),
    #[error("sea_level must be a finite height, not {0}")]
    SeaLevel(f32),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

fn within(field: &'static str, value: f32, most: f32) -> Result<(), ErosionError> {
    if (0.0..=most).contains(&value) { Ok(()) } else { Err(ErosionError::OutOfRange { field, most, value }) }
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
