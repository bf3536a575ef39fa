//! Paint as it is drawn: four classes for each cell, with their weights at its corners.
//!
//! Soft paint is drawn as it is stored. Where the paint steps from one sample to the next, each class is blurred and
//! steepened again, so that the border is a smooth curve however the samples step.

use glam::IVec2;

use super::road_edges::{RoadEdge, RoadTexel};
use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::stack::features::FeatureKind;
use crate::terrain::weights::Mix;

/// A bell curve that sums to 256.
const KERNEL: [f32; 9] = [5.0, 15.0, 31.0, 49.0, 56.0, 49.0, 31.0, 15.0, 5.0];
const BLUR: i32 = KERNEL.len() as i32 / 2;
/// How many samples away a sample's paint can still be felt.
pub(super) const REACH: i32 = BLUR + 1;
/// Beside a straight border a sample's own class weighs more than this. Anything lighter is a line or a speck.
const THIN: f32 = 0.52;
/// The changes of a share between neighbours from which a border begins to count as hard, and is wholly so.
const STEP: [f32; 2] = [0.55, 0.85];
/// How much of its distance from the heaviest other class a blurred weight gains.
const STEEPENING: f32 = 0.3;
/// How much a blurred weight changes from one sample to the next at a straight border.
const EDGE_SLOPE: f32 = 0.22;
/// The samples over which such a border fades to each side, once it is steepened.
const SMOOTHED_SHOULDER: f32 = 0.5 / EDGE_SLOPE / (1.0 + 2.0 * STEEPENING);
/// How many times the shader narrows a crisp border that is wholly hard.
const CRISP_POWER: f32 = 14.0;
/// The largest number in the six bits of a corner.
const FULL: f32 = 63.0;

/// One cell, and one texel. Each word has a class in its high byte, under which lie six bits for each of the corners
/// (0, 0), (1, 0), (0, 1) and (1, 1). The first three words have their class's weights there, and the fourth class has
/// what is left. The last word has how hard the paint is. The heaviest class comes first.
type CellBlend = [u32; 4];

/// The paint of one chunk.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChunkPaint {
    /// It is 1 x 1 if the whole chunk has one class.
    pub size: IVec2,
    pub cells: Vec<CellBlend>,
    /// One for each sample, or none if no road is near.
    pub roads: Vec<RoadTexel>,
    /// Those that it has any of.
    pub classes: Vec<u8>,
}

/// A value for each sample of a rectangle, row by row.
type Field = Vec<f32>;

/// The heaviest classes of a cell so far.
#[derive(Clone, Copy, Default)]
struct Heaviest {
    classes: [u8; 4],
    totals: [f32; 4],
}

impl Heaviest {
    /// `index` is the class's place among those of the chunk.
    fn offer(&mut self, index: u8, total: f32) {
        if let Some(rank) = self.totals.iter().position(|&held| total > held) {
            for lower in (rank + 1..4).rev() {
                self.totals[lower] = self.totals[lower - 1];
                self.classes[lower] = self.classes[lower - 1];
            }
            self.totals[rank] = total;
            self.classes[rank] = index;
        }
    }
}

impl Terrain {
    /// The paint of the cells between these samples.
    pub(crate) fn chunk_paint(&self, rect: SampleRect) -> ChunkPaint {
        let wide = rect.grown(REACH);
        let all = self.layout.rect();
        let paint = self.paint.window(all, wide);
        let soft = (!self.weights.is_blank_in(wide.within(all))).then(|| self.weights.window(all, wide));
        let soft = soft.filter(|weights| weights.samples.iter().any(|&weights| weights != 0));
        let is_soft = soft.is_some();
        let mut roads = self.pieces_near(FeatureKind::Road, wide);
        roads.retain(|piece| !piece.is_open() && piece.feature.params.class().is_some());
        if !is_soft && roads.is_empty() && paint.samples.iter().all(|&class| class == paint.samples[0]) {
            let class = u32::from(paint.samples[0]) << 24;
            return ChunkPaint {
                size: IVec2::ONE,
                cells: vec![[class | 0xff_ffff, class, class, class]],
                roads: Vec::new(),
                classes: vec![paint.samples[0]],
            };
        }
        let mixes = soft.map_or_else(|| paint.map(Mix::hard), |weights| Grid::mixed(&paint, &weights));
        let mut is_present = [false; 256];
        for (class, _) in mixes.samples.iter().flat_map(|mix| mix.shares()) {
            is_present[usize::from(class)] = true;
        }
        for class in roads.iter().filter_map(|piece| piece.feature.params.class()) {
            is_present[usize::from(class)] = true;
        }
        let classes: Vec<_> = (0..=u8::MAX).filter(|&class| is_present[usize::from(class)]).collect();
        let shares: Vec<_> = classes.iter().map(|&class| mixes.map(|mix| mix.share(class))).collect();
        let inner = |grid: &Grid<f32>, by: i32| grid.window(grid.rect().grown(-by));
        let mut hardness = if is_soft { hardness(&shares) } else { vec![1.0; rect.count()] };
        let mut weights: Vec<_> = shares.iter().map(|shares| inner(shares, REACH).samples).collect();
        let edges: Vec<_> = classes.iter().map(|&class| self.road_edges(&roads, class, rect.grown(BLUR))).collect();
        let mut smoothing = hardness.clone();
        for edges in edges.iter().flatten() {
            allow_for_shoulders(edges, &mut smoothing, &mut hardness);
        }
        if smoothing.iter().any(|&smoothing| smoothing > 0.0) {
            let mut smooth: Vec<_> = shares.iter().map(|shares| blurred(&inner(shares, 1))).collect();
            keep_thin_lines(&weights, &mut smooth);
            for (edges, smooth) in edges.iter().zip(&mut smooth) {
                if let Some(edges) = edges {
                    straighten(edges, smooth);
                }
            }
            steepen(&mut smooth);
            for (weights, smooth) in weights.iter_mut().zip(smooth) {
                for ((weight, smooth), smoothing) in weights.iter_mut().zip(smooth).zip(&smoothing) {
                    *weight += (smooth - *weight) * smoothing;
                }
            }
        }
        let cells = cell_blends(&classes, &weights, &hardness, rect.size());
        let roads = self.road_texels(&roads, rect, |sample| mixes.at(sample - wide.min));
        ChunkPaint { size: rect.size() - 1, cells, roads, classes }
    }
}

/// A shoulder that is too narrow for the samples would step along them. So it is smoothed as a hard edge is, and the
/// shader narrows it again. `edges` have a border of [`BLUR`] samples.
fn allow_for_shoulders(edges: &Grid<RoadEdge>, smoothing: &mut [f32], hardness: &mut [f32]) {
    let edges = edges.window(edges.rect().grown(-BLUR)).samples;
    for ((edge, smoothing), hardness) in edges.into_iter().zip(smoothing).zip(hardness) {
        if edge.shoulder > 0.0 && edge.shoulder < SMOOTHED_SHOULDER {
            let nearness = (3.0 - edge.outside.abs()).clamp(0.0, 1.0);
            let narrowing = ((SMOOTHED_SHOULDER / edge.shoulder - 1.0) / CRISP_POWER).min(1.0);
            *smoothing = smoothing.max(nearness);
            *hardness += (narrowing - *hardness) * nearness;
        }
    }
}

/// Takes out what the samples make of a road's edges, and puts in where they really are.
fn straighten(edges: &Grid<RoadEdge>, drawn: &mut [f32]) {
    let own = edges.window(edges.rect().grown(-BLUR));
    let mut sampled = [blurred(&edges.map(|edge| edge.paint))];
    keep_thin_lines(&[own.map(|edge| edge.paint).samples], &mut sampled);
    for ((weight, &sampled), edge) in drawn.iter_mut().zip(&sampled[0]).zip(own.samples) {
        let exact = (0.5 - EDGE_SLOPE * edge.outside).clamp(0.0, 1.0);
        // Where the paint is not the road's own, as under a river, it has the say.
        let trust = (1.0 - (*weight - sampled).abs() * 4.0).max(0.0);
        *weight = (*weight + (exact - sampled) * trust).clamp(0.0, 1.0);
    }
}

/// The result lacks a border of [`BLUR`] samples.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blurred(grid: &Grid<f32>) -> Field {
    let stride = grid.size.x as usize;
    let width = stride + 1 - KERNEL.len();
    let mut result = vec![0.0; width * (grid.size.y as usize + 1 - KERNEL.len())];
    let mut columns = vec![0.0; stride];
    for (line, rows) in result.chunks_exact_mut(width).zip(grid.samples.windows(KERNEL.len() * stride).step_by(stride))
    {
        columns.fill(0.0);
        for (row, tap) in rows.chunks_exact(stride).zip(KERNEL) {
            for (sum, share) in columns.iter_mut().zip(row) {
                *sum += tap * share;
            }
        }
        for (shift, tap) in KERNEL.into_iter().enumerate() {
            for (sum, column) in line.iter_mut().zip(&columns[shift..]) {
                *sum += tap / 65536.0 * column;
            }
        }
    }
    result
}

/// How near each sample is to a step in the paint, from 0 to 1. `shares` have a border of [`REACH`] samples.
fn hardness(shares: &[Grid<f32>]) -> Field {
    let stride = shares[0].size.x as usize;
    let size = shares[0].size - 2;
    let mut steps = Grid { size, samples: vec![0.0_f32; size.element_product() as usize] };
    for grid in shares {
        for (steps, rows) in
            steps.samples.chunks_exact_mut(stride - 2).zip(grid.samples.windows(3 * stride).step_by(stride))
        {
            for beside in [1, stride, stride + 2, 2 * stride + 1] {
                for ((step, own), other) in steps.iter_mut().zip(&rows[stride + 1..]).zip(&rows[beside..]) {
                    *step = step.max((own - other).abs());
                }
            }
        }
    }
    let steps = steps.map(|step| ((step - STEP[0]) / (STEP[1] - STEP[0])).clamp(0.0, 1.0));
    blurred(&steps).into_iter().map(|near| (near * 6.0).min(1.0)).collect()
}

/// The blur alone would wipe out what is thin. What a thin class gains at its own samples, the others give up.
fn keep_thin_lines(shares: &[Field], blurred: &mut [Field]) {
    let mut room = vec![1.0_f32; blurred[0].len()];
    for (shares, blurred) in shares.iter().zip(blurred.iter_mut()) {
        for ((&share, weight), room) in shares.iter().zip(blurred).zip(&mut room) {
            if share > 0.5 && *weight < THIN {
                *weight = (THIN + (THIN - *weight) * 1.5).min(share);
                *room = 1.0 - *weight;
            }
        }
    }
    for (shares, blurred) in shares.iter().zip(blurred) {
        for ((&share, weight), &room) in shares.iter().zip(blurred).zip(&room) {
            *weight = if share > 0.5 { *weight } else { weight.min(room) };
        }
    }
}

/// Narrows the borders, and leaves them where they are.
fn steepen(weights: &mut [Field]) {
    let mut first = vec![0.0_f32; weights[0].len()];
    let mut second = first.clone();
    for weights in weights.iter() {
        for ((&weight, first), second) in weights.iter().zip(&mut first).zip(&mut second) {
            *second = second.max(weight.min(*first));
            *first = first.max(weight);
        }
    }
    for weights in weights {
        for ((weight, &first), &second) in weights.iter_mut().zip(&first).zip(&second) {
            let rival = if *weight == first { second } else { first };
            *weight = (*weight + STEEPENING * (*weight - rival)).clamp(0.0, 1.0);
        }
    }
}

/// `weights` has a field for each of `classes`, and all fields have `size` samples.
fn cell_blends(classes: &[u8], weights: &[Field], hardness: &[f32], size: IVec2) -> Vec<CellBlend> {
    let width = size.x as usize;
    let firsts = (0..size.y as usize - 1).flat_map(|z| z * width..(z + 1) * width - 1);
    let blend = |first: usize| {
        let corners = |field: &[f32]| [field[first], field[first + 1], field[first + width], field[first + width + 1]];
        let mut heaviest = Heaviest::default();
        for (index, field) in weights.iter().enumerate() {
            heaviest.offer(index as u8, corners(field).iter().sum());
        }
        let class = |rank: usize| u32::from(classes[usize::from(heaviest.classes[rank])]) << 24;
        if heaviest.totals[1] == 0.0 {
            return [class(0) | 0xff_ffff, class(0), class(0), class(0)];
        }
        let kept = [0, 1, 2, 3].map(|rank| {
            if heaviest.totals[rank] > 0.0 { corners(&weights[usize::from(heaviest.classes[rank])]) } else { [0.0; 4] }
        });
        let mut words = [0, 1, 2, 3].map(class);
        for (corner, hardness) in corners(hardness).into_iter().enumerate() {
            // Rounding the running sum makes the weights add up exactly.
            let scale = FULL / kept.iter().map(|weights| weights[corner]).sum::<f32>().max(1e-9);
            let mut sum = 0.0;
            let mut given = 0;
            for (word, weights) in words.iter_mut().zip(&kept).take(3) {
                sum += weights[corner];
                let rounded = (sum * scale + 0.5) as u32;
                *word |= (rounded - given) << (6 * corner);
                given = rounded;
            }
            words[3] |= ((hardness * FULL + 0.5) as u32) << (6 * corner);
        }
        words
    };
    firsts.map(blend).collect()
}
