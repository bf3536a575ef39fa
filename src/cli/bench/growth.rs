//! That ten times the ops of one kind take about ten times as long, on a terrain of 1024 m.

use std::time::Instant;

use glam::DVec2;
use serde_json::{Value, json};

use super::Failure;
use super::{Benchmark, NO_PEAK, run_in};
use crate::editor::session::journal::Journal;
use crate::editor::session::project::Places;
use crate::editor::settings::Settings;
use crate::editor::{Editor, script};
use crate::level::{Level, TerrainPlan};

const FEWER: &str = "a tenth of them";
const GOAL: f64 = 15.0;

const fn growth(name: &'static str, what: &'static str, measure: fn() -> Result<[f64; 2], Failure>) -> Benchmark {
    Benchmark { name, what, baseline: FEWER, unit: "ms", goal: GOAL, measure }
}

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    growth("growth-feature", "adding 1,000 short roads", || tenfold(100, &[], road, false)),
    growth("growth-drop", "dropping each of 5,000 entities", || {
        tenfold(500, &[cube], |index| json!({"op": "drop", "entity": index.to_string()}), false)
    }),
    growth("growth-scatter", "5,000 scatter dabs among as many props", || {
        let dab = |index| json!({"op": "scatter", "models": ["pine"], "radius": 4, "points": [place(index).map(|it| it + 6)]});
        tenfold(500, &[cube], dab, false)
    }),
    growth("growth-character", "spawning 500 characters", || {
        tenfold(50, &[], |index| json!({"op": "spawn", "kind": "character", "at": place(index)}), false)
    }),
    growth("growth-duplicate", "duplicating each of 5,000 entities", || {
        tenfold(500, &[cube], |index| json!({"op": "duplicate", "entity": index.to_string()}), false)
    }),
    growth("growth-journal", "spawning 3,000 cubes, each journalled", || tenfold(300, &[], cube, true)),
    growth("growth-regroup", "regrouping 5,000 entities into a chain", || {
        let link = |index: usize| json!({"op": "regroup", "entity": index.to_string(), "parent": index.checked_sub(1).map(|it| it.to_string())});
        tenfold(500, &[cube], link, false)
    }),
    growth("growth-delete", "deleting each of 5,000 entities", || {
        tenfold(500, &[cube], |index| json!({"op": "delete", "entity": index.to_string()}), false)
    }),
    Benchmark {
        name: "growth-memory",
        what: "peak memory of a process that adds those 1,000 roads",
        baseline: "the undo budget",
        unit: "MB",
        goal: 1.0,
        measure: memory,
    },
];

/// The script's line for the op of this number.
type Line = fn(usize) -> Value;

/// Places 14 m apart, row by row, so that more of them lie as close together as fewer do.
fn place(index: usize) -> [i32; 2] {
    [index % 71, index / 71].map(|step| step as i32 * 14 - 500)
}

fn cube(index: usize) -> Value {
    let [x, z] = place(index);
    json!({"op": "spawn", "name": index.to_string(), "mesh": "cube", "at": [x, 5, z]})
}

fn road(index: usize) -> Value {
    let [x, z] = place(index);
    json!({"op": "add_feature", "id": index.to_string(), "kind": "road", "points": [[x, 1, z], [x + 8, 1, z + 3]]})
}

/// Milliseconds for ten times `count` ops, and for `count`: the best of three turns each.
fn tenfold(count: usize, setup: &[Line], op: Line, is_journalled: bool) -> Result<[f64; 2], Failure> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (count, best) in [10 * count, count].into_iter().zip(&mut best) {
            *best = best.min(milliseconds(count, setup, op, is_journalled)?);
        }
    }
    Ok(best)
}

/// Only `op` is timed. Each line of `setup` runs as often before it.
fn milliseconds(count: usize, setup: &[Line], op: Line, is_journalled: bool) -> Result<f64, Failure> {
    let commands = |line: Line| {
        (0..count).map(|index| script::parse_line(&line(index).to_string())).collect::<Result<Vec<_>, _>>()
    };
    let plan = TerrainPlan { size_m: DVec2::splat(1024.0), ..Default::default() };
    let mut editor = Editor::new(Level::with_terrain("Bench", plan)?);
    for &line in setup {
        for command in commands(line)? {
            editor.apply(&command)?;
        }
    }
    let folder = tempfile::tempdir()?;
    let session = Places { current: folder.path().into(), user: Some(folder.path().into()) }.new_session(None)?;
    let mut journal = is_journalled.then(|| Journal::start(session, &editor, None, || {}));

    let commands = commands(op)?;
    let began = Instant::now();
    for command in &commands {
        editor.apply(command)?;
        if let Some(journal) = &mut journal {
            journal.record(&editor);
            journal.flushed().recv().ok();
        }
    }
    Ok(began.elapsed().as_secs_f64() * 1e3)
}

fn memory() -> Result<[f64; 2], Failure> {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("Saved"))?;
    run_in(folder.path(), "new roads.jarviglevel --size 1024", "")?;
    let script: String = (0..1000).map(|index| format!("{}\n", road(index))).collect();
    let peak_mb = run_in(folder.path(), "apply roads.jarviglevel -", &script)?.ok_or(NO_PEAK)?;
    Ok([peak_mb, Settings::default().own.undo_budget_mb.into()])
}
