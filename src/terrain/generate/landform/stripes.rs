//! Waves of length 1 that restart at scattered points, so that their direction may turn from place to place.

use glam::{DVec2, dvec2};
use xxhash_rust::xxh3::xxh3_64;

use super::lanes::{LANES, Places, each};

/// A cell and those around it.
const STEPS: [[i64; 2]; 9] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// Where the point is of the cell that is one step from `home`, from that cell's middle.
#[inline(always)]
fn point_of(home: DVec2, [x, z]: [i64; 2]) -> DVec2 {
    let key = ((home.y as i64) << 32).wrapping_add(home.x as i64);
    let hash = xxh3_64(&key.wrapping_add((z << 32) + x).to_le_bytes());
    (dvec2(f64::from(hash as u8), f64::from((hash >> 8) as u8)) / 255.0 - 0.5) * 0.6
}

/// At each place, the height and the slope of waves that travel along `across`.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
pub(super) fn stripes(at: &Places, across: &Places) -> Places {
    let homes = each(|lane| at[lane].round());
    // Neighbours mostly share a cell, and so its points.
    let mut points = [[DVec2::ZERO; LANES]; STEPS.len()];
    let mut start = 0;
    for run in homes.chunk_by(|a, b| a == b) {
        for (step, points) in STEPS.into_iter().zip(&mut points) {
            points[start..][..run.len()].fill(point_of(run[0], step));
        }
        start += run.len();
    }
    let [x, y] = [each(|lane| at[lane].x - homes[lane].x), each(|lane| at[lane].y - homes[lane].y)];
    let [across_x, across_y] = [each(|lane| across[lane].x), each(|lane| across[lane].y)];
    let [mut height, mut slope, mut total] = [[0.0; LANES]; 3];
    for (step, points) in STEPS.iter().zip(&points) {
        for lane in 0..LANES {
            let from = [x[lane] - step[0] as f64 - points[lane].x, y[lane] - step[1] as f64 - points[lane].y];
            // No farther than the nine cells are sure to reach.
            let closeness = 1.44 - (from[0] * from[0] + from[1] * from[1]);
            let weight = if closeness > 0.0 { (closeness * closeness) * (closeness * closeness) } else { 0.0 };
            let turns = from[0] * across_x[lane] + from[1] * across_y[lane] + 8.5;
            let phase = (turns - turns.trunc()) * 2.0 - 1.0;
            let zigzag = 1.0 - 2.0 * phase.abs();
            height[lane] += weight * (zigzag * (1.25 - 0.25 * zigzag * zigzag));
            slope[lane] += weight * (-4.0 * phase * (1.0 - phase.abs()));
            total[lane] += weight;
        }
    }
    each(|lane| dvec2(height[lane], slope[lane]) / total[lane])
}
