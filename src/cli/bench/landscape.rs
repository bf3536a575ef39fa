//! That a feature costs by its own area, and a wide Smooth no more than a narrow one.

use std::hint::black_box;

use glam::DVec2;
use serde_json::json;

use super::terrain::bumpy;
use super::{Benchmark, Failure, race};
use crate::editor::{Editor, script};
use crate::level::{Level, TerrainPlan};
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
    let (id, ground) = (level.find_terrain(None)?.0, bumpy(size_m)?);
    level.terrain_mut(id).into_iter().for_each(|terrain| *terrain = ground.clone());
    let road = |op: &str, z: u8| {
        let points = json!([[-200, 2, -60], [-80, 6, 20], [40, 9, z], [200, 3, 80]]);
        script::parse_line(&json!({"op": op, "id": "road", "kind": "road", "points": points}).to_string())
    };
    let mut editor = Editor::new(level);
    editor.apply(&road("add_feature", 0)?)?;
    let mut moves = (1..40).map(|z| road("set_feature", z)).collect::<Result<Vec<_>, _>>()?.into_iter().cycle();
    Ok(move || {
        let shown = editor.level().terrains()[&id].clone();
        black_box(editor.preview(moves.next().as_slice()).is_ok());
        black_box(editor.level().terrains()[&id].dirty_chunks(Some(&shown)));
    })
}

fn smoothing(smooth_width: u32) -> Result<impl FnMut(), Failure> {
    let mut terrain = bumpy(512.0)?;
    let brush = Brush { kind: BrushKind::Smooth, radius_m: 128.0, flow: 0.001, smooth_width, ..Brush::default() };
    Ok(move || brush.draw(&mut terrain, &[DVec2::ZERO]))
}
