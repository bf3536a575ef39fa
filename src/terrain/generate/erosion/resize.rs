//! Fields taken to coarser and finer grids over the same ground.

use glam::{DVec2, IVec2, ivec2};
use rayon::prelude::*;

use crate::grid::Grid;

/// The size of a grid whose cells are `by` times as wide.
pub(super) fn reduced(size: IVec2, by: f64) -> IVec2 {
    ((size - 1).as_dvec2() / by).round().as_ivec2().max(IVec2::ONE) + 1
}

/// Blends the four values around `place`, which must not be negative.
#[inline]
pub(super) fn between(place: DVec2, value: impl Fn(IVec2) -> f32) -> f32 {
    let corner = place.as_ivec2();
    let part = (place - corner.as_dvec2()).as_vec2();
    let row = |z| {
        let west = value(corner + ivec2(0, z));
        west + (value(corner + ivec2(1, z)) - west) * part.x
    };
    let north = row(0);
    north + (row(1) - north) * part.y
}

/// By Catmull-Rom splines, because straight blending would leave the coarse cells showing as facets.
pub(super) fn enlarged(coarse: &Grid<f32>, size: IVec2) -> Grid<f32> {
    if coarse.size == size {
        return coarse.clone();
    }
    let step = coarse.step_to(size);
    let split = |place: f64| (place as i32, (place - f64::from(place as i32)) as f32);
    let spline = |[a, b, c, d]: [f32; 4], t: f32| {
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    };
    let wide = Grid::from_fn(ivec2(size.x, coarse.size.y), |at| {
        let (x, t) = split(f64::from(at.x) * step.x);
        spline([x - 1, x, x + 1, x + 2].map(|x| coarse.at(ivec2(x, at.y))), t)
    });
    let width = size.x as usize;
    let mut samples = vec![0.0; width * size.y as usize];
    samples.par_chunks_mut(width).enumerate().for_each(|(z, row)| {
        let (z, t) = split(z as f64 * step.y);
        let from = |z: i32| &wide.samples[z.clamp(0, wide.size.y - 1) as usize * width..][..row.len()];
        let a = from(z - 1);
        let b = from(z);
        let c = from(z + 1);
        let d = from(z + 2);
        for x in 0..row.len() {
            row[x] = spline([a[x], b[x], c[x], d[x]], t);
        }
    });
    Grid { size, samples }
}
