//! A thermal step against a copy, and hydraulic erosion on two threads against one.

use std::hint::black_box;
use std::time::Instant;

use glam::{DVec2, IVec2};

use super::Failure;
use super::{Benchmark, race};
use crate::grid::{Grid, Layout};
use crate::jobs::Progress;
use crate::terrain::generate::erosion::{Hydraulic, Thermal};
use crate::terrain::generate::landform::{Landform, LandformParams};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "thermal",
        what: "a step of thermal erosion on 2049 x 2049",
        baseline: "a memcpy of the field",
        unit: "us",
        goal: 4.0,
        measure: thermal,
    },
    Benchmark {
        name: "hydraulic",
        what: "hydraulic erosion of 513 x 513 on two threads, for each million samples",
        baseline: "the same on one thread",
        unit: "s",
        // A speed-up of 1.7, cut short so that it prints well.
        goal: 0.588,
        measure: hydraulic,
    },
];

fn mountains() -> Result<Grid<f32>, Failure> {
    let layout = Layout::new(DVec2::splat(512.0), 1.0, 64.0)?;
    let (size_m, height_m) = Landform::Mountains.usual(512.0);
    Ok(LandformParams { kind: Landform::Mountains, seed: 1, size_m, height_m, origin: Default::default() }
        .heights(&layout, layout.rect()))
}

fn thermal() -> Result<[f64; 2], Failure> {
    let mut heights = mountains()?.resampled(IVec2::splat(2049), DVec2::splat(0.25));
    let progress = Progress::default();
    let (from, mut to) = (heights.samples.clone(), heights.samples.clone());
    let mut step =
        || drop(black_box(Thermal { talus: 0.1, steps: 1, ..Thermal::default() }.run(&mut heights, &progress)));
    Ok(race([&mut step, &mut || black_box(&mut to).copy_from_slice(&from)]))
}

/// The best of three turns each, because `race` would take too long over runs of a second.
fn hydraulic() -> Result<[f64; 2], Failure> {
    if std::thread::available_parallelism()?.get() < 2 {
        return Err("it needs two cores".into());
    }
    let ground = mountains()?;
    let mut best = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (threads, best) in [2, 1].into_iter().zip(&mut best) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let mut heights = ground.clone();
            let began = Instant::now();
            pool.install(|| Hydraulic::default().run(&mut heights, 1.0, &Progress::default()))?;
            *best = best.min(began.elapsed().as_secs_f64() * 1e6 / heights.samples.len() as f64);
        }
    }
    Ok(best)
}
