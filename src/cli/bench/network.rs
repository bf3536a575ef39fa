//! That a road costs by its own neighbours, and how long a route takes.

use std::hint::black_box;
use std::time::Instant;

use glam::DVec2;
use serde_json::json;

use super::{Benchmark, Failure, edit, race};
use crate::editor::Editor;
use crate::level::{Level, TerrainPlan};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "roads-drag",
        what: "moving a point of a road that crosses two others, among 1,000 roads on 2049 x 2049",
        baseline: "the same among 10",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut drag_among(1000)?, &mut drag_among(10)?])),
    },
    Benchmark {
        name: "roads-route",
        what: "a route at 10% from one corner of mountains on 1025 x 1025 to the other",
        baseline: "eroding them",
        unit: "ms",
        goal: 1.0,
        measure: route,
    },
];

fn mountains(size_m: f64, height_m: f64) -> Result<Editor, Failure> {
    let plan = TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() };
    let mut editor = Editor::new(Level::with_terrain("Bench", plan)?);
    editor.apply(&edit(json!({"op": "generate", "kind": "mountains", "size": 700, "height": height_m}))?.into())?;
    Ok(editor)
}

fn drag_among(count: usize) -> Result<impl FnMut(), Failure> {
    let mut editor = mountains(2048.0, 20.0)?;
    let dragged = |op: &str, z: i32| {
        edit(json!({"op": op, "id": "dragged", "kind": "road", "points": [[-100, 900], [0, 900 + z], [100, 900]]}))
    };
    for index in 0..count as i32 - 1 {
        // Two cross the dragged one, and the others cross in pairs.
        let (x, z) = (index / 2 % 25 * 76 - 950, index / 50 * 76 - 950);
        let points = match index {
            0 | 1 => json!([[index * 100 - 50, 840], [index * 100 - 50, 980]]),
            _ if index % 2 == 0 => json!([[x - 30, z], [x + 30, z]]),
            _ => json!([[x, z - 30], [x, z + 30]]),
        };
        let road = json!({"op": "add_feature", "id": index.to_string(), "kind": "road", "points": points});
        editor.apply(&edit(road)?.into())?;
    }
    editor.apply(&dragged("add_feature", 0)?.into())?;
    let mut moves = (1..30).map(|z| dragged("set_feature", z)).collect::<Result<Vec<_>, _>>()?.into_iter().cycle();
    Ok(move || {
        let shown = editor.level().terrains().clone();
        let applied = editor.job(Vec::from_iter(moves.next())).ok().and_then(|job| job.run(&Default::default()).ok());
        black_box(applied.map(|applied| editor.show(applied)));
        for (id, terrain) in editor.scene().level().terrains() {
            black_box(terrain.dirty_full_chunks(shown.get(id)));
        }
    })
}

fn route() -> Result<[f64; 2], Failure> {
    let start = mountains(1024.0, 160.0)?.level().clone();
    let timed = |line| -> Result<f64, Failure> {
        let (mut editor, command) = (Editor::new(start.clone()), edit(line)?.into());
        let began = Instant::now();
        editor.apply(&command)?;
        Ok(began.elapsed().as_secs_f64() * 1e3)
    };
    let route = json!({"op": "route", "id": "Pass", "from": [-480, -480], "to": [480, 480]});
    Ok([timed(route)?, timed(json!({"op": "erode", "kind": "hydraulic"}))?])
}
