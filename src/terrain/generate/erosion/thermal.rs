//! Ground that stands too far above a neighbour slides down to it.

use rayon::prelude::*;
use serde::Deserialize;

use super::{ErosionError, MAX_STEPS, max, min, within};
use crate::grid::Grid;
use crate::jobs::Progress;

const BAND_ROWS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Thermal {
    /// The difference between neighbours, in metres, that stands.
    pub talus: f32,
    /// A quarter of this share of the excess slides to each neighbour in a step.
    pub rate: f32,
    pub steps: u32,
}

impl Default for Thermal {
    fn default() -> Self {
        Self { talus: 0.6, rate: 0.5, steps: 50 }
    }
}

impl Thermal {
    pub(crate) fn check(&self) -> Result<(), ErosionError> {
        if !(self.talus >= 0.0 && self.talus.is_finite()) {
            return Err(ErosionError::Talus(self.talus));
        }
        if self.steps > MAX_STEPS {
            return Err(ErosionError::TooManySteps(self.steps));
        }
        within("rate", self.rate, 1.0)
    }

    /// A cancelled run leaves `heights` after a whole number of steps.
    pub(crate) fn run(&self, heights: &mut Grid<f32>, progress: &Progress) -> Result<(), ErosionError> {
        self.check()?;
        for step in 0..self.steps {
            progress.report("Thermal erosion", step as usize, self.steps as usize)?;
            self.step(heights);
        }
        Ok(())
    }

    /// In place, which halves the traffic to memory: each band keeps the old rows that it still needs.
    fn step(&self, heights: &mut Grid<f32>) {
        let width = heights.size.x as usize;
        let rows = heights.size.y as usize;
        // Past the border a sample meets itself, so nothing crosses.
        let row = |z: usize| heights.samples[z.min(rows - 1) * width..][..width].to_vec();
        let outside: Vec<_> =
            (0..rows).step_by(BAND_ROWS).map(|z| [z.saturating_sub(1), z + BAND_ROWS].map(row)).collect();
        heights.samples.par_chunks_mut(BAND_ROWS * width).zip(outside).for_each(|(band, [mut north, last])| {
            let mut old = vec![0.0; width + 2];
            for start in (0..band.len()).step_by(width) {
                let (row, rest) = band[start..].split_at_mut(width);
                old[1..=width].copy_from_slice(row);
                old[0] = row[0];
                old[width + 1] = row[width - 1];
                slide(row, &old, &mut north, rest.get(..width).unwrap_or(&last), self.talus, self.rate / 4.0);
            }
        });
    }
}

/// `old` is `row` with one more sample at each end. `north` is left ready for the next row.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn slide(row: &mut [f32], old: &[f32], north: &mut [f32], south: &[f32], talus: f32, share: f32) {
    let count = row.len();
    let west = &old[..count];
    let own = &old[1..][..count];
    let east = &old[2..][..count];
    let north = &mut north[..count];
    let south = &south[..count];
    for x in 0..count {
        let height = own[x];
        let excess = |other: f32| {
            let rise = other - height;
            rise - min(max(rise, -talus), talus)
        };
        let gain = share * ((excess(west[x]) + excess(east[x])) + (excess(north[x]) + excess(south[x])));
        row[x] = if gain == 0.0 { height } else { height + gain };
        north[x] = height;
    }
}
