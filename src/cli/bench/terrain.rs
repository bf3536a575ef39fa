//! Dabs and meshing against the plain loop.

use std::hint::black_box;

use glam::{DVec2, dvec2};

use super::Failure;
use super::{Benchmark, race};
use crate::editor::Editor;
use crate::editor::ops::live_stroke::BrushEdit;
use crate::editor::settings::{Settings, Workspace};
use crate::grid::{Grid, Layout};
use crate::level::{Level, TerrainPlan};
use crate::meshing::worker::{LodView, Mesher};
use crate::terrain::Terrain;
use crate::terrain::generate::landform::{Landform, LandformParams};
use crate::tools::stroke::{BrushKind, PathStep};

const RADIUS: f32 = 128.0;
pub(super) const PLAIN: &str = "the plain loop, radius 128";

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "sculpt",
        what: "a dab of a held Sculpt stroke of radius 128 on 2049 x 2049, with copy-on-write and dirty marking",
        baseline: PLAIN,
        unit: "us",
        goal: 2.0,
        measure: || Ok(race([&mut dabs(bumpy_level(2048.0)?, BrushKind::Sculpt)?, &mut plain_dabs()])),
    },
    Benchmark {
        name: "smooth",
        what: "a smooth dab, likewise",
        baseline: PLAIN,
        unit: "us",
        goal: 4.0,
        measure: || Ok(race([&mut dabs(bumpy_level(2048.0)?, BrushKind::Smooth)?, &mut plain_dabs()])),
    },
    Benchmark {
        name: "mesh",
        what: "the mesher's job for all of 2049 x 2049 at full detail, on one thread, for each sample",
        baseline: "the plain loop, for each sample",
        unit: "ns",
        goal: 10.0,
        measure: meshing,
    },
    Benchmark {
        name: "generate",
        what: "generating mountains, the slowest landform, over 1025 x 1025 on one thread, for each sample",
        baseline: "the plain loop, for each sample",
        unit: "ns",
        goal: 400.0,
        measure: generating,
    },
    Benchmark {
        name: "dab-size",
        what: "that sculpt dab on 2049 x 2049",
        baseline: "the same on 513 x 513",
        unit: "us",
        goal: 1.5,
        measure: || {
            Ok(race([
                &mut dabs(bumpy_level(2048.0)?, BrushKind::Sculpt)?,
                &mut dabs(bumpy_level(512.0)?, BrushKind::Sculpt)?,
            ]))
        },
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

pub(super) fn bumpy_level(size_m: f64) -> Result<Level, Failure> {
    let mut level = Level::with_terrain("Bench", TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() })?;
    if let Some(terrain) = level.terrain_mut(level.find_terrain(None)?.0) {
        terrain.heights = bumpy(size_m)?.heights;
    }
    Ok(level)
}

/// Dabs as the window makes them, at their worst: one a frame, so that each copies all the tiles that it writes.
pub(super) fn dabs(level: Level, kind: BrushKind) -> Result<impl FnMut(), Failure> {
    let mut editor = Editor::new(level);
    let (id, ..) = editor.level().find_terrain(None)?;
    let mut settings = Settings::default();
    settings.radius = RADIUS.into();
    settings.strength = 0.001;
    settings.own.flow = 0.01;
    settings.own.brush.opacity = 0.002;
    editor.begin_stroke(Workspace::Land, BrushEdit::Stroke(settings.stroke(kind, id, vec![DVec2::ZERO])))?;
    let mut centres = centres();
    Ok(move || {
        let shown = editor.level().terrains()[&id].clone();
        editor.continue_stroke(PathStep::Jump(centres.next().unwrap_or_default()));
        editor.continue_stroke(PathStep::Hold(1));
        editor.follow_stroke();
        black_box(editor.level().terrains()[&id].dirty_full_chunks(Some(&shown)));
    })
}

/// The yardstick: a square root and a cubic over a disc of one flat array, as the compiler vectorises it.
pub(super) fn plain_dabs() -> impl FnMut() {
    let mut heights = vec![1.0_f32; 2049 * 2049];
    let mut centres = centres();
    move || {
        let centre = (centres.next().unwrap_or_default() + 1024.0).as_vec2();
        let (radius, strength) = black_box((RADIUS, 0.001));
        let per_radius = 1.0 / radius;
        for z in (centre.y - radius).ceil() as usize..=(centre.y + radius) as usize {
            let down = (z as f32 - centre.y).powi(2);
            let half = (radius * radius - down).max(0.0).sqrt();
            let first = (centre.x - half) as usize + 1;
            let end = (centre.x + half) as usize + 1;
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
    let level = bumpy_level(2048.0)?;
    let terrain = level.find_terrain(None)?.2;
    let full_detail = LodView { eye: glam::DVec3::ZERO, pixels_per_radian: 600.0, error_px: None, brush: None };
    for_each_sample(&terrain.layout, || drop(black_box(Mesher::default().build_now(&level, full_detail))))
}

fn generating() -> Result<[f64; 2], Failure> {
    let layout = Layout::new(DVec2::splat(1024.0), 1.0, 64.0)?;
    let (size_m, height_m) = Landform::Mountains.usual(1024.0);
    let landform = LandformParams { kind: Landform::Mountains, seed: 1, size_m, height_m, origin: DVec2::ZERO };
    for_each_sample(&layout, || drop(black_box(landform.heights(&layout, layout.rect()))))
}

/// The nanoseconds that some work on one thread and the plain loop take for a sample.
fn for_each_sample(layout: &Layout, work: impl Fn() + Sync) -> Result<[f64; 2], Failure> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let [ours, plain] = race([&mut || one_thread.install(&work), &mut plain_dabs()]);
    Ok([ours * 1e3 / layout.rect().count() as f64, plain * 1e3 / f64::from(std::f32::consts::PI * RADIUS * RADIUS)])
}
