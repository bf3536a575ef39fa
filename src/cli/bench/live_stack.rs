//! How soon a live stack answers a new seed, and that a dab under it costs by its own area.

use std::hint::black_box;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use glam::DVec2;
use serde_json::{Value, json};

use super::{Benchmark, Failure, edit, race};
use crate::editor::Editor;
use crate::editor::deriving::Deriving;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::live_stroke::BrushEdit;
use crate::editor::settings::Workspace;
use crate::level::{Level, TerrainPlan};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "stack-draft",
        what: "from a new seed to its coarse ground, under erosion, rules and a biome on 1025 x 1025",
        baseline: "from the seed to all of its ground, paint and plants",
        unit: "ms",
        goal: 0.1,
        measure: || reseeding().map(|[draft, whole, _]| [draft, whole]),
    },
    Benchmark {
        name: "stack-seed",
        what: "from that seed to all of its ground, paint and plants",
        baseline: "the ops `generate` and `erode` alone, with `generate` counted four times for its speed in ad47c86",
        unit: "ms",
        goal: 1.0,
        measure: || reseeding().map(|[_, whole, ops]| [whole, ops]),
    },
    Benchmark {
        name: "stack-dab",
        what: "a sculpt dab of radius 16 m under rules and a biome on 4097 x 4097, with its paint and plants",
        baseline: "the same on 513 x 513",
        unit: "us",
        goal: 1.5,
        measure: || Ok(race([&mut dab_under_stack(4096.0)?, &mut dab_under_stack(512.0)?])),
    },
];

fn with_stack(size_m: f64, entries: &[Value]) -> Result<Editor, Failure> {
    let plan = TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() };
    let mut editor = Editor::new(Level::with_terrain("Bench", plan)?);
    for entry in entries {
        editor.apply(&edit(entry.clone())?.into())?;
    }
    Ok(editor)
}

/// Paint rules and a biome.
fn dressing() -> [Value; 2] {
    let rules = json!([
        {"class": 6, "patches": 0.5, "slope": [null, 35], "fade": {"patches": 0.1, "slope": 5}},
        {"class": 2, "slope": [38, null], "fade": {"slope": 8}},
        {"class": 4, "height": [140, null], "fade": {"height": 10}},
    ]);
    [
        json!({"op": "add_feature", "id": "Rules", "kind": "paint_rules", "ragged": 0.5, "rules": rules}),
        json!({"op": "add_feature", "id": "Woods", "kind": "biome", "models": ["pine", "birch"], "clusters": 0.4, "only": {"class": 6}}),
    ]
}

/// Milliseconds to the draft, to the whole, and for the ops. Each is the best of three.
fn reseeding() -> Result<[f64; 3], Failure> {
    static MEASURED: OnceLock<[f64; 3]> = OnceLock::new();
    if let Some(&times) = MEASURED.get() {
        return Ok(times);
    }
    let land = json!({"op": "add_feature", "id": "Land", "kind": "landform", "shape": "mountains"});
    let erosion = json!({"op": "add_feature", "id": "Erosion", "kind": "erosion"});
    let mut editor = with_stack(1024.0, &[[land, erosion], dressing()].concat())?;
    let mut best = [f64::INFINITY; 3];
    let since = |began: Instant| began.elapsed().as_secs_f64() * 1e3;
    for seed in 1..4 {
        let began = Instant::now();
        let job = editor.job(vec![edit(json!({"op": "set_feature", "id": "Land", "seed": seed}))?])?;
        editor.commit(job.deferring().run(&Default::default())?)?;
        let mut deriving = Deriving::start(&editor, || {});
        while !deriving.show_draft(&mut editor) {
            std::thread::sleep(Duration::from_millis(1));
        }
        let draft = since(began);
        deriving.finish_within(&mut editor, Duration::MAX).transpose()?;
        let whole = since(began);

        let began = Instant::now();
        let mut plain = with_stack(1024.0, &[json!({"op": "generate", "kind": "mountains", "seed": seed})])?;
        let generating = since(began);
        plain.apply(&edit(json!({"op": "erode", "kind": "hydraulic"}))?.into())?;
        let times = [draft, whole, since(began) + 3.0 * generating];
        best = std::array::from_fn(|index| best[index].min(times[index]));
    }
    Ok(*MEASURED.get_or_init(|| best))
}

fn dab_under_stack(size_m: f64) -> Result<impl FnMut(), Failure> {
    let [mut rules, woods] = dressing();
    // The same patches on both.
    rules["patch_size"] = json!(32);
    rules["corner"] = json!([0, 0]);
    let land = json!({"op": "add_feature", "id": "Land", "kind": "landform", "size": 300, "height": 40});
    let mut editor = with_stack(size_m, &[land, rules, woods])?;
    let Edit::Stroke(dab) =
        edit(json!({"op": "stroke", "tool": "sculpt", "points": [[20, 20]], "radius": 16, "strength": 5}))?
    else {
        return Err("a stroke is an edit".into());
    };
    Ok(move || {
        black_box(editor.begin_stroke(Workspace::Land, BrushEdit::Stroke(dab.clone())).is_ok());
        editor.follow_stroke();
        editor.cancel_gesture();
    })
}
