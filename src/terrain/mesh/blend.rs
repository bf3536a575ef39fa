//! Paint as it is drawn. Each class is blurred into a weight, and a border lies where two weights
//! are equal, which is a smooth curve however the samples step.

use glam::IVec2;

use crate::terrain::grid::Grid;
use crate::terrain::{SampleRect, Terrain};

/// A bell curve that sums to 256.
const KERNEL: [u32; 9] = [5, 15, 31, 49, 56, 49, 31, 15, 5];
/// How many samples away a class can still be felt.
pub(super) const REACH: i32 = KERNEL.len() as i32 / 2;
/// Beside a straight border a sample's own class weighs more than this. Anything lighter is a line or a speck.
const THIN: u32 = 132;

/// The three heaviest classes of a cell, heaviest first. It is one texel.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct CellBlend {
    /// For each class, at the corners (0, 0), (1, 0), (0, 1) and (1, 1).
    weights: [[u8; 4]; 3],
    classes: [u8; 4],
}

impl CellBlend {
    fn offer(&mut self, class: u8, weights: [u8; 4]) {
        let total = |weights: [u8; 4]| weights.into_iter().map(u32::from).sum::<u32>();
        if let Some(rank) = self.weights.iter().position(|&held| total(weights) > total(held)) {
            self.weights.copy_within(rank..2, rank + 1);
            self.classes.copy_within(rank..2, rank + 1);
            (self.weights[rank], self.classes[rank]) = (weights, class);
        }
    }
}

impl Terrain {
    /// For the cells between these samples, row by row.
    pub(super) fn blends(&self, rect: SampleRect) -> Vec<CellBlend> {
        let (wide, cells) = (rect.grown(REACH), rect.size() - 1);
        let inside = wide.within(self.layout.rect());
        let paint = Grid { size: inside.size(), samples: self.paint.read(inside) }
            .window(SampleRect { min: wide.min - inside.min, max: wide.max - inside.min });
        let mut present = [false; 256];
        paint.samples.iter().for_each(|&class| present[usize::from(class)] = true);
        let classes: Vec<_> = (0..=u8::MAX).filter(|&class| present[usize::from(class)]).collect();

        let count = cells.element_product() as usize;
        if let [only] = classes[..] {
            return vec![CellBlend { weights: [[255; 4], [0; 4], [0; 4]], classes: [only, 0, 0, 0] }; count];
        }
        let (mut blends, width) = (vec![CellBlend::default(); count], rect.size().x as usize);
        for class in classes {
            let weights = weights(&paint, class, rect.size());
            for (row, pair) in blends.chunks_exact_mut(width - 1).zip(weights.windows(2 * width).step_by(width)) {
                for (x, blend) in row.iter_mut().enumerate() {
                    let corners = [pair[x], pair[x + 1], pair[width + x], pair[width + x + 1]];
                    if corners != [0; 4] {
                        blend.offer(class, corners);
                    }
                }
            }
        }
        blends
    }
}

/// `paint` has a border of [`REACH`] around `size` samples.
fn weights(paint: &Grid<u8>, class: u8, size: IVec2) -> Vec<u8> {
    let (width, stride, reach) = (size.x as usize, paint.size.x as usize, REACH as usize);
    let (mut weights, mut columns) = (Vec::with_capacity(width * size.y as usize), vec![0; stride]);
    for rows in paint.samples.windows(KERNEL.len() * stride).step_by(stride) {
        columns.fill(0);
        for (row, tap) in rows.chunks_exact(stride).zip(KERNEL) {
            columns.iter_mut().zip(row).for_each(|(sum, &found)| *sum += tap * u32::from(found == class));
        }
        weights.extend(columns.array_windows::<9>().zip(&rows[reach * stride + reach..]).map(|(run, &own)| {
            let weight = (0..run.len()).map(|tap| run[tap] * KERNEL[tap]).sum::<u32>() * 255 >> 16;
            // The blur alone would wipe out what is thin.
            (if own == class && weight < THIN { THIN + (THIN - weight) * 3 / 2 } else { weight }).min(255) as u8
        }));
    }
    weights
}
