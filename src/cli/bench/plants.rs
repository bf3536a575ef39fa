//! Frames of a forest.

use std::path::PathBuf;
use std::time::Instant;

use glam::{dvec3, uvec2};
use serde_json::json;

use super::world::{budget_mb, open, workshop};
use super::{Benchmark, Failure, NO_PEAK, edit, race, run_in};
use crate::editor::Editor;
use crate::editor::settings::Settings;
use crate::level::Level;
use crate::meshing::worker::Mesher;
use crate::render::gpu::Gpu;
use crate::render::{Renderer, View};
use crate::tools::camera::Camera;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "forest-frame",
        what: "a high frame of 1280 x 720 from eye height, with 30,000 built-in trees on 1 km2",
        baseline: "the same with 3,000",
        unit: "ms",
        goal: 2.0,
        measure: || {
            let [mut many, mut few] = [Forest::new(30_000.0)?, Forest::new(3_000.0)?];
            Ok(race([&mut || many.draw(), &mut || few.draw()]).map(|microseconds| microseconds / 1e3))
        },
    },
    Benchmark {
        name: "forest-triangles",
        what: "the triangles of all passes of that frame",
        baseline: "three million",
        unit: "thousand",
        goal: 1.0,
        measure: || Ok([Forest::new(30_000.0)?.renderer.counts.all_triangles as f64 / 1e3, 3e3]),
    },
    Benchmark {
        name: "plants-frame",
        what: "the UI thread's share of that frame, in a world of 268 km2 with 10,000,000 trees",
        baseline: "the same with 100,000",
        unit: "ms",
        goal: 1.5,
        measure: || {
            let mut forests = [Forest::of(open(&planted_world(MANY)?)?)?, Forest::of(open(&planted_world(100_000)?)?)?];
            let mut turns = Vec::from_iter((0..9).map(|_| forests.each_mut().map(Forest::ui_thread_ms)));
            Ok([0, 1].map(|side| turns.select_nth_unstable_by(4, |a, b| a[side].total_cmp(&b[side])).1[side]))
        },
    },
    Benchmark {
        name: "plants-memory",
        what: "the peak memory of opening that world and drawing it from 300 m",
        baseline: "the budget",
        unit: "MB",
        goal: 1.0,
        measure: || {
            let arguments = format!("render plants-{MANY}.jarviglevel -o view.png --eye 0,300,0 --target 900,0,900");
            Ok([run_in(&planted_world(MANY)?.with_file_name(""), &arguments, "")?.ok_or(NO_PEAK)?, budget_mb()])
        },
    },
];

const MANY: u32 = 10_000_000;

pub(super) fn scatter(trees: f64, side_m: f64) -> serde_json::Value {
    json!({"op": "scatter", "models": ["pine", "oak", "birch"], "density": 100.0 * trees / side_m.powi(2), "spacing": 0})
}

/// The level's file, which is made at the first call.
fn planted_world(trees: u32) -> Result<PathBuf, Failure> {
    let (folder, name) = (workshop()?, format!("plants-{trees}.jarviglevel"));
    if !folder.join(&name).exists() {
        std::fs::create_dir_all(folder.join("Saved"))?;
        run_in(&folder, &format!("new {name} --size 16384 --spacing 2"), "")?;
        run_in(&folder, &format!("apply {name} - -o {name}"), &scatter(trees.into(), 16_384.0).to_string())?;
    }
    Ok(folder.join(name))
}

struct Forest {
    editor: Editor,
    renderer: Renderer,
    view: View,
}

impl Forest {
    fn new(trees: f64) -> Result<Self, Failure> {
        let mut editor = Editor::new(Level::with_terrain("Bench", crate::level::TerrainPlan::default())?);
        let grid = json!({"width_m": 1024, "depth_m": 1024, "spacing_m": 2, "chunk_m": 128});
        for line in
            [json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": grid}), scatter(trees, 1024.0)]
        {
            editor.apply(&edit(line)?.into())?;
        }
        Self::of(editor)
    }

    /// It has been drawn once.
    fn of(editor: Editor) -> Result<Self, Failure> {
        let camera = Camera::looking(dvec3(0.0, 1.7, 480.0), dvec3(0.0, 1.7, 0.0));
        let view = Settings::default().clean_view(camera, uvec2(1280, 720));
        let mut renderer = Renderer::new(Gpu::headless()?);
        renderer.install(Mesher::default().build_now(editor.level(), view.lod_view()));
        let mut forest = Self { editor, renderer, view };
        forest.draw();
        Ok(forest)
    }

    fn draw(&mut self) {
        self.renderer.time(&self.editor.scene(), &self.view);
    }

    /// The time until a frame has been handed to the GPU.
    fn ui_thread_ms(&mut self) -> f64 {
        let began = Instant::now();
        self.renderer.draw(&self.editor.scene(), &self.view);
        let taken = began.elapsed();
        self.renderer.wait();
        taken.as_secs_f64() * 1e3
    }
}
