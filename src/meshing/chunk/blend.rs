//! Paint as it is drawn. Each class is blurred into a weight, and a border lies where two weights
//! are equal, which is a smooth curve however the samples step.

use glam::IVec2;

use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::stack::features::{FeatureKind, Piece};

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
            self.weights[rank] = weights;
            self.classes[rank] = class;
        }
    }
}

impl Terrain {
    /// For the cells between these samples, row by row.
    pub(super) fn blends(&self, rect: SampleRect) -> Vec<CellBlend> {
        let wide = rect.grown(REACH);
        let cells = rect.size() - 1;
        let inside = wide.within(self.layout.rect());
        let paint = Grid { size: inside.size(), samples: self.paint.read(inside) }
            .window(SampleRect { min: wide.min - inside.min, max: wide.max - inside.min });
        let mut present = [false; 256];
        for &class in paint.samples.iter() {
            present[usize::from(class)] = true;
        }
        let classes: Vec<_> = (0..=u8::MAX).filter(|&class| present[usize::from(class)]).collect();

        let count = cells.element_product() as usize;
        if let [only] = classes[..] {
            return vec![CellBlend { weights: [[255; 4], [0; 4], [0; 4]], classes: [only, 0, 0, 0] }; count];
        }
        let mut blends = vec![CellBlend::default(); count];
        let width = rect.size().x as usize;
        let roads = self.pieces_near(FeatureKind::Road, wide);
        let all: Vec<_> = classes.iter().map(|&class| weights(&paint, class, rect.size())).collect();
        let own = self.paint.read(rect);
        let own_weight = |(slot, class): (usize, &u8)| all[classes.partition_point(|other| other < class)][slot];
        let own_weights: Vec<_> = own.iter().enumerate().map(own_weight).collect();
        for (&class, mut weights) in classes.iter().zip(all) {
            // What a thin class has gained at its own samples, the others give up.
            for ((weight, _), taken) in
                weights.iter_mut().zip(&own).zip(&own_weights).filter(|((_, own), _)| **own != class)
            {
                *weight = (*weight).min(255 - taken);
            }
            self.straighten_roads(&roads, class, rect, &mut weights);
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

    /// Takes out what the samples make of a road's edges, and puts in where they really are.
    fn straighten_roads(&self, roads: &[Piece<'_>], class: u8, rect: SampleRect, drawn: &mut [u8]) {
        let mut roads = roads.iter().filter(|piece| piece.feature.params.class() == Some(class)).peekable();
        if roads.peek().is_none() {
            return;
        }
        let wide = rect.grown(REACH);
        let mut outside = Grid { size: wide.size(), samples: vec![f64::MAX; wide.count()] };
        for piece in roads {
            for sample in self.around_piece(piece).within(wide).squares(1) {
                let slot = &mut outside.samples[(sample - wide.min).dot(IVec2::new(1, wide.size().x)) as usize];
                *slot = slot.min(piece.beside(self.layout.position(sample)).0 / self.layout.spacing_m);
            }
        }
        let sampled =
            Grid { size: wide.size(), samples: outside.samples.iter().map(|&out| u8::from(out <= 1e-9)).collect() };
        for ((weight, sampled), sample) in drawn.iter_mut().zip(weights(&sampled, 1, rect.size())).zip(rect.squares(1))
        {
            let exact = (127.5 - 56.0 * outside.at(sample - wide.min)).clamp(0.0, 255.0);
            // Where the paint is not the road's own, as under a river, it has the say.
            let trust = (1.0 - f64::from(weight.abs_diff(sampled)) / 64.0).max(0.0);
            *weight = (f64::from(*weight) + (exact - f64::from(sampled)) * trust) as u8;
        }
    }
}

/// `paint` has a border of [`REACH`] around `size` samples.
fn weights(paint: &Grid<u8>, class: u8, size: IVec2) -> Vec<u8> {
    let width = size.x as usize;
    let stride = paint.size.x as usize;
    let reach = REACH as usize;
    let mut weights = Vec::with_capacity(width * size.y as usize);
    let mut columns = vec![0; stride];
    for rows in paint.samples.windows(KERNEL.len() * stride).step_by(stride) {
        columns.fill(0);
        for (row, tap) in rows.chunks_exact(stride).zip(KERNEL) {
            for (sum, &found) in columns.iter_mut().zip(row) {
                *sum += tap * u32::from(found == class);
            }
        }
        weights.extend(columns.array_windows::<9>().zip(&rows[reach * stride + reach..]).map(|(run, &own)| {
            let weight = ((0..run.len()).map(|tap| run[tap] * KERNEL[tap]).sum::<u32>() * 255) >> 16;
            // The blur alone would wipe out what is thin.
            (if own == class && weight < THIN { THIN + (THIN - weight) * 3 / 2 } else { weight }).min(255) as u8
        }));
    }
    weights
}
