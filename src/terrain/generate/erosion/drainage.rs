//! How much ground drains through each sample.
//!
//! A priority flood from the border (Barnes, Lehman and Mulla, 2014) gives every hollow a way out
//! and puts the samples in order. Rain then runs down that order, shared among the lower neighbours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::AROUND;
use super::resize::reduced;
use crate::grid::Grid;
use crate::terrain::noise::Noise;

/// The flood runs on one core, so larger ground is reduced to about this many samples.
const MOST_SAMPLES: f64 = 1025.0 * 1025.0;

/// The flow map: 128 where as much drains as from a strip a third of the way across the terrain,
/// and 20 more for each doubling.
pub(crate) fn drainage(heights: &Grid<f32>) -> Grid<u8> {
    let size = reduced(heights.size, (heights.samples.len() as f64 / MOST_SAMPLES).sqrt().max(1.0));
    let ground = heights.resampled(size, heights.step_to(size));
    let strip = (size.element_product() as f32).sqrt().max(128.0) / 3.0;
    let [low, high] = ground.range();
    let level_below = (0.004 * (high - low) / strip).max(1e-20);
    // Over a plain the shortest way is along the grid. A swell too faint to matter on a hillside makes it wind.
    let swell = Noise::new(5, 20.0, 2);
    let area =
        drained_area(&Grid::from_fn(size, |at| ground.at(at) + 120.0 * level_below * swell.at(at.as_dvec2()) as f32));
    let flow = Grid::from_fn(size, |at| {
        // Water crosses level ground by no path in particular, so there the map fades.
        let tilt = (ground.gradient(at, DVec2::ONE).length() as f32 / level_below).min(1.0);
        let near: f32 = AROUND[..4].iter().map(|&step| area.at(at + step)).sum();
        128.0 + 20.0 * libm::log2f((0.5 * area.at(at) + 0.125 * near) * tilt * tilt / strip + 1e-9)
    });
    let flow = flow.resampled(heights.size, flow.step_to(heights.size));
    Grid::from_fn(heights.size, |at| flow.at(at) as u8)
}

/// In samples.
fn drained_area(ground: &Grid<f32>) -> Grid<f32> {
    let (levels, order) = flood(ground);
    let offsets = AROUND.map(|step| (step.y * levels.size.x + step.x) as isize);
    let mut area = Grid { size: levels.size, samples: vec![1.0_f32; levels.samples.len()] };
    for index in order.into_iter().rev().map(|index| index as usize) {
        let mut weights = [0.0; 8];
        let mut total = 0.0;
        for way in 0..8 {
            let drop =
                levels.samples[index].saturating_sub(levels.samples[index.wrapping_add_signed(offsets[way])]) as f32;
            weights[way] = drop * drop * if way < 4 { 1.0 } else { 0.5 };
            total += weights[way];
        }
        let share = area.samples[index] / total.max(0.5);
        for way in 0..8 {
            area.samples[index.wrapping_add_signed(offsets[way])] += share * weights[way];
        }
    }
    area
}

/// Heights as whole numbers with the hollows filled, and the inner samples from the lowest up.
fn flood(ground: &Grid<f32>) -> (Grid<u32>, Vec<u32>) {
    let [low, high] = ground.range();
    let size = ground.size;
    let scale = f64::from(1 << 30) / (f64::from(high) - f64::from(low)).max(1e-9);
    let mut levels = Grid::from_fn(size, |at| ((f64::from(ground.at(at)) - f64::from(low)) * scale) as u32);
    let mut reached = Grid::from_fn(size, |at| at.min_element() == 0 || (size - at).min_element() == 1);
    let entry = |level: u32, index: usize| Reverse(u64::from(level) << 32 | index as u64);
    let mut shore: BinaryHeap<_> = (0..levels.samples.len())
        .filter(|&index| reached.samples[index])
        .map(|index| entry(levels.samples[index], index))
        .collect();
    let border = reached.clone();
    let mut order = Vec::with_capacity(levels.samples.len());
    while let Some(Reverse(lowest)) = shore.pop() {
        let level = (lowest >> 32) as u32;
        let index = lowest as u32 as usize;
        if !border.samples[index] {
            order.push(index as u32);
        }
        for step in AROUND {
            // A step off one side lands on the other side's border, which is reached already.
            let next = index.wrapping_add_signed((step.y * size.x + step.x) as isize);
            if reached.samples.get(next) == Some(&false) {
                reached.samples[next] = true;
                if levels.samples[next] <= level {
                    // A lake is tilted least where it is deepest, so that the river follows its bed.
                    let shallow = 1.0 / (1.0 + (level - levels.samples[next]) as f32 * 3e-7);
                    let tilt = (4.0 + 400.0 * shallow) * step.as_vec2().length();
                    levels.samples[next] = level.saturating_add(tilt as u32);
                }
                shore.push(entry(levels.samples[next], next));
            }
        }
    }
    (levels, order)
}
