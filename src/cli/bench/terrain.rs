//! Dabs and meshing against the plain loop.

use std::hint::black_box;

use glam::{DVec2, dvec2};

use super::{Benchmark, Failure, race};
use crate::grid::{Grid, Layout};
use crate::level::{Level, TerrainPlan};
use crate::terrain::Terrain;
use crate::tools::brush::{Dab, Effect, Falloff};

const RADIUS: f32 = 128.0;
const SCULPT: Effect = Effect::Raise { by_m: 0.001 };
const PLAIN: &str = "the plain loop, radius 128";

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "sculpt",
        what: "a sculpt dab of radius 128 on 2049 x 2049, with copy-on-write and dirty marking",
        baseline: PLAIN,
        unit: "us",
        goal: 2.0,
        measure: || Ok(race([&mut dabs(2048.0, SCULPT)?, &mut plain_dabs()])),
    },
    Benchmark {
        name: "smooth",
        what: "a smooth dab, likewise",
        baseline: PLAIN,
        unit: "us",
        goal: 4.0,
        measure: || Ok(race([&mut dabs(2048.0, Effect::Smooth { flow: 0.01 })?, &mut plain_dabs()])),
    },
    Benchmark {
        name: "mesh",
        what: "meshing all of 2049 x 2049 on one thread, for each sample",
        baseline: "the plain loop, for each sample",
        unit: "ns",
        goal: 10.0,
        measure: meshing,
    },
    Benchmark {
        name: "dab-size",
        what: "that sculpt dab on 2049 x 2049",
        baseline: "the same on 513 x 513",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut dabs(2048.0, SCULPT)?, &mut dabs(512.0, SCULPT)?])),
    },
];

/// Every tile is written, so that none is the cheap shared blank.
pub(super) fn bumpy(size_m: f64) -> Result<Terrain, Failure> {
    let mut terrain = Terrain::flat(Layout::new(DVec2::splat(size_m), 1.0, 64.0)?, [-256.0, 256.0], 0.0);
    let all = terrain.layout.rect();
    terrain
        .heights
        .write(all, &all.squares(1).map(|at| ((at.x * 7 + at.y * 13) % 32) as f32 * 0.1).collect::<Vec<_>>());
    Ok(terrain)
}

/// A plain terrain of 2049 x 2049, with hills and paint all over it.
pub(super) fn hilly() -> Result<Level, Failure> {
    let mut level = Level::with_terrain("Bench", TerrainPlan { size_m: DVec2::splat(2048.0), ..Default::default() })?;
    let heights = Grid::from_fn(glam::IVec2::splat(2049), super::transfer::hills);
    if let Some(terrain) = level.terrain_mut(level.find_terrain(None)?.0) {
        (terrain.heights, terrain.paint) = (heights.tiled(), heights.map(|height| 1 + height as u8 / 50).tiled());
    }
    Ok(level)
}

/// Wanders, so that dabs meet the tiles in every way.
fn centres() -> impl Iterator<Item = DVec2> {
    (0..61).cycle().map(|step| dvec2(f64::from(step) * 2.1 - 64.0, f64::from(step * 17 % 61) * 2.1 - 64.0))
}

/// The worst case: a clone is taken before each dab, so that each copies all the tiles that it writes.
fn dabs(size_m: f64, effect: Effect) -> Result<impl FnMut(), Failure> {
    let (mut terrain, mut centres) = (bumpy(size_m)?, centres());
    Ok(move || {
        let shown = terrain.clone();
        let centre = centres.next().unwrap_or_default();
        Dab { centre, radius_m: RADIUS.into(), falloff: Falloff::Smooth, effect }.apply(&mut terrain);
        black_box(terrain.dirty_chunks(Some(&shown)));
    })
}

/// The yardstick: a square root and a cubic over a disc of one flat array, as the compiler vectorises it.
fn plain_dabs() -> impl FnMut() {
    let (mut heights, mut centres) = (vec![1.0_f32; 2049 * 2049], centres());
    move || {
        let centre = (centres.next().unwrap_or_default() + 1024.0).as_vec2();
        let (radius, strength) = black_box((RADIUS, 0.001));
        let per_radius = 1.0 / radius;
        for z in (centre.y - radius).ceil() as usize..=(centre.y + radius) as usize {
            let down = (z as f32 - centre.y).powi(2);
            let half = (radius * radius - down).max(0.0).sqrt();
            let (first, end) = ((centre.x - half) as usize + 1, (centre.x + half) as usize + 1);
            let start = first as f32 - centre.x;
            for (step, height) in heights[z * 2049..][first..end].iter_mut().enumerate() {
                let across = start + step as i32 as f32;
                let near = 1.0 - (across * across + down).sqrt() * per_radius;
                *height += strength * near * near * (3.0 - 2.0 * near);
            }
        }
        black_box(&mut heights);
    }
}

fn meshing() -> Result<[f64; 2], Failure> {
    let terrain = bumpy(2048.0)?;
    let mut mesh_all = || terrain.dirty_chunks(None).into_iter().for_each(|key| drop(black_box(terrain.mesh(key))));
    let [ours, plain] = race([&mut mesh_all, &mut plain_dabs()]);
    Ok([
        ours * 1e3 / terrain.layout.rect().count() as f64,
        plain * 1e3 / f64::from(std::f32::consts::PI * RADIUS * RADIUS),
    ])
}
