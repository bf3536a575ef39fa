//! That a feature and a dab among objects cost by their own area, and a wide Smooth no more than a narrow one.

use std::hint::black_box;

use glam::DVec2;
use serde_json::json;

use super::Failure;
use super::terrain::bumpy;
use super::{Benchmark, edit, preview, race};
use crate::editor::{Editor, script};
use crate::level::{Level, TerrainPlan};
use crate::terrain::scatter::ScatterParams;
use crate::tools::stroke::{Brush, BrushKind};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "road-drag",
        what: "moving a point of a 450 m road on 2049 x 2049, with dirty marking",
        baseline: "the same on 513 x 513",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut road_drag(2048.0)?, &mut road_drag(512.0)?])),
    },
    Benchmark {
        name: "scatter-dab",
        what: "erasing and replanting a radius of 16 m among 200,000 instances, with dirty marking",
        baseline: "the same among 3,000, as dense",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut scatter_dab(2048.0)?, &mut scatter_dab(256.0)?])),
    },
    Benchmark {
        name: "scatter-sculpt",
        what: "a sculpt dab of radius 16 m under 200,000 instances, with its chunks and their instances rebuilt",
        baseline: "the same under 3,000, as dense",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut sculpt_under(forest(2048.0)?, true)?, &mut sculpt_under(forest(256.0)?, true)?])),
    },
    Benchmark {
        name: "placers",
        what: "that dab among 16,384 entities with placers, which it carries along",
        baseline: "the same among 256, as dense",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut sculpt_under(town(2048.0)?, false)?, &mut sculpt_under(town(256.0)?, false)?])),
    },
    Benchmark {
        name: "smooth-width",
        what: "a smooth dab of radius 128 with a width of 100",
        baseline: "the same with a width of 2",
        unit: "us",
        goal: 1.2,
        measure: || Ok(race([&mut smoothing(100)?, &mut smoothing(2)?])),
    },
];

fn road_drag(size_m: f64) -> Result<impl FnMut(), Failure> {
    let mut level = Level::with_terrain("Bench", TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() })?;
    let id = level.find_terrain(None)?.0;
    let ground = bumpy(size_m)?;
    level.terrain_mut(id).into_iter().for_each(|terrain| *terrain = ground.clone());
    let road = |op: &str, z: u8| {
        let points = json!([[-200, 2, -60], [-80, 6, 20], [40, 9, z], [200, 3, 80]]);
        edit(json!({"op": op, "id": "road", "kind": "road", "points": points}))
    };
    let mut editor = Editor::new(level);
    editor.apply(&road("add_feature", 0)?.into())?;
    let mut moves = (1..40).map(|z| road("set_feature", z)).collect::<Result<Vec<_>, _>>()?.into_iter().cycle();
    Ok(move || {
        let shown = editor.level().terrains()[&id].clone();
        black_box(moves.next().map(|moved| preview(&mut editor, &moved).is_ok()));
        black_box(editor.level().terrains()[&id].dirty_chunks(Some(&shown)));
    })
}

fn smoothing(smooth_width: u32) -> Result<impl FnMut(), Failure> {
    let mut terrain = bumpy(512.0)?;
    let brush = Brush { kind: BrushKind::Smooth, radius_m: 128.0, flow: 0.001, smooth_width, ..Brush::default() };
    Ok(move || brush.draw(&mut terrain, &[DVec2::ZERO]))
}

fn level_after(size_m: f64, lines: impl IntoIterator<Item = serde_json::Value>) -> Result<Level, Failure> {
    let mut editor =
        Editor::new(Level::with_terrain("Bench", TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() })?);
    for line in lines {
        editor.apply(&script::parse_line(&line.to_string())?)?;
    }
    Ok(editor.level().clone())
}

fn forest(size_m: f64) -> Result<Level, Failure> {
    level_after(size_m, [json!({"op": "scatter", "models": ["pine"], "density": 4.77, "spacing": 0})])
}

fn town(size_m: f64) -> Result<Level, Failure> {
    let along = move || (0..size_m as i32 / 16).map(move |index| f64::from(index) * 16.0 - size_m / 2.0);
    let house = |x, z| json!({"op": "spawn", "mesh": "cube", "at": [x, z], "scale": [6, 3, 4], "placement": "base"});
    level_after(size_m, along().flat_map(|z| along().map(move |x| house(x, z))))
}

fn scatter_dab(size_m: f64) -> Result<impl FnMut(), Failure> {
    let shown = forest(size_m)?.find_terrain(None)?.2.clone();
    let scatter_params = ScatterParams { density: 4.77, ..ScatterParams::default() };
    let brushes = [true, false].map(|invert| Brush {
        kind: BrushKind::Scatter,
        radius_m: 16.0,
        invert,
        scatter_params: scatter_params.clone(),
        ..Brush::default()
    });
    Ok(move || {
        let mut terrain = shown.clone();
        brushes.iter().for_each(|brush| brush.draw(&mut terrain, &[DVec2::ZERO]));
        black_box(terrain.dirty_full_chunks(Some(&shown)));
    })
}

fn sculpt_under(level: Level, meshes: bool) -> Result<impl FnMut(), Failure> {
    let (id, _, shown) = level.find_terrain(None)?;
    let dab = edit(json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 16}))?;
    let shown = shown.clone();
    let mut editor = Editor::new(level);
    Ok(move || {
        black_box(preview(&mut editor, &dab).is_ok());
        let terrain = &editor.level().terrains()[&id];
        let dirty = terrain.dirty_full_chunks(Some(&shown));
        dirty.into_iter().filter(|_| meshes).for_each(|key| drop(black_box(terrain.full_mesh(key))));
    })
}
