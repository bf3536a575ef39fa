//! Fewer triangles for the same ground, within a stated error at every sample.
//!
//! The ground is cut into rectangles. Each is a fan from its middle sample to every corner of any
//! rectangle that lies on its edge, so there are no cracks. One that misses a sample by too much, or
//! holds two paint classes, is cut in four. That puts new corners on its neighbours' edges, so all are
//! checked again until none fails.

use glam::{IVec2, ivec2};
use rayon::prelude::*;

use crate::grid::Grid;
use crate::jobs::{Cancelled, Progress};

/// The first and the last sample.
type Patch = [IVec2; 2];

/// Triangles that face up, by their samples. With no `error_m`, two for each cell.
pub(crate) fn triangles<Class: Copy + PartialEq + Send + Sync>(
    heights: &Grid<f32>,
    paint: &Grid<Class>,
    error_m: Option<f64>,
    progress: &Progress,
) -> Result<Vec<[IVec2; 3]>, Cancelled> {
    let Some(error_m) = error_m else {
        return Ok(crate::grid::SampleRect { min: IVec2::ZERO, max: heights.size - 1 }
            .squares(1)
            .flat_map(cell_triangles)
            .collect());
    };
    let mut used = Grid::from_fn(heights.size, |_| false);
    let mut patches = vec![[IVec2::ZERO, heights.size - 1]];
    for round in 0.. {
        progress.report("Simplifying", round, round.max(13) + 1)?;
        for corner in patches.iter().flat_map(|&patch| corners(patch)) {
            used.samples[(corner.y * heights.size.x + corner.x) as usize] = true;
        }
        let pieces =
            |&patch: &Patch| if fits(patch, heights, paint, &used, error_m) { vec![patch] } else { cut(patch) };
        let next: Vec<_> = patches.par_iter().flat_map_iter(pieces).collect();
        if std::mem::replace(&mut patches, next).len() == patches.len() {
            break;
        }
    }
    let fan = |[min, max]: Patch| match max - min {
        IVec2::ONE => cell_triangles(min).to_vec(),
        _ => sides([min, max])
            .into_iter()
            .flat_map(|side| {
                stops(side, &used).windows(2).map(|pair| [(min + max) / 2, pair[0], pair[1]]).collect::<Vec<_>>()
            })
            .collect(),
    };
    Ok(patches.into_iter().flat_map(fan).collect())
}

fn cell_triangles(cell: IVec2) -> [[IVec2; 3]; 2] {
    [[cell, cell + 1, cell + IVec2::X], [cell, cell + IVec2::Y, cell + 1]]
}

/// Anticlockwise from above.
fn corners([min, max]: Patch) -> [IVec2; 4] {
    [min, ivec2(min.x, max.y), max, ivec2(max.x, min.y)]
}

fn sides(patch: Patch) -> [[IVec2; 2]; 4] {
    [0, 1, 2, 3].map(|index| [corners(patch)[index], corners(patch)[(index + 1) % 4]])
}

/// The samples along a side that are corners of some patch.
fn stops([from, to]: [IVec2; 2], used: &Grid<bool>) -> Vec<IVec2> {
    (0..=(to - from).abs().max_element())
        .map(|step| from + (to - from).signum() * step)
        .filter(|&sample| used.at(sample))
        .collect()
}

fn cut([min, max]: Patch) -> Vec<Patch> {
    let halves =
        |from: i32, to: i32| [[from, from.midpoint(to)], [from.midpoint(to), to]].into_iter().filter(|[a, b]| a < b);
    halves(min.y, max.y)
        .flat_map(|[top, bottom]| {
            halves(min.x, max.x).map(move |[left, right]| [ivec2(left, top), ivec2(right, bottom)])
        })
        .collect()
}

fn fits<Class: Copy + PartialEq + Send + Sync>(
    [min, max]: Patch,
    heights: &Grid<f32>,
    paint: &Grid<Class>,
    used: &Grid<bool>,
    error_m: f64,
) -> bool {
    // A strip has no middle sample to fan from, and a single cell is exact.
    if (max - min).min_element() == 1 {
        return max - min == IVec2::ONE;
    }
    let centre = (min + max) / 2;
    let height = |sample| f64::from(heights.at(sample));
    // The fan's height at each whole step along each side.
    let rims = sides([min, max]).map(|side| {
        let between = |pair: &[IVec2]| {
            let steps = (pair[1] - pair[0]).abs().max_element();
            let from = height(pair[0]);
            let to = height(pair[1]);
            (0..steps).map(move |step| from + (to - from) * f64::from(step) / f64::from(steps))
        };
        stops(side, used).windows(2).flat_map(between).chain([height(side[1]); 2]).collect::<Vec<_>>()
    });
    crate::grid::SampleRect { min, max: max + 1 }.squares(1).filter(|&sample| sample != centre).all(|sample| {
        // The share of the way to the rim, and where on the rim the line from the centre ends.
        let offset = (sample - centre).as_dvec2();
        let shares = offset / (IVec2::select(sample.cmplt(centre), min, max) - centre).as_dvec2();
        let on_rim = centre.as_dvec2() + offset / shares.max_element();
        let (side, along) = match (shares.x >= shares.y, offset.x < 0.0, offset.y < 0.0) {
            (true, true, _) => (0, on_rim.y - f64::from(min.y)),
            (false, _, false) => (1, on_rim.x - f64::from(min.x)),
            (true, false, _) => (2, f64::from(max.y) - on_rim.y),
            (false, _, true) => (3, f64::from(max.x) - on_rim.x),
        };
        let step = along.max(0.0) as usize;
        let share = along.max(0.0).fract();
        let rim = rims[side][step] * (1.0 - share) + rims[side][step + 1] * share;
        let drawn = height(centre) + (rim - height(centre)) * shares.max_element();
        (drawn - height(sample)).abs() <= error_m && paint.at(sample) == paint.at(centre)
    })
}
