//! Einstein detail: its lookup far out, and its patches under a walking camera.

use std::hint::black_box;
use std::time::Instant;

use glam::{DVec2, dvec2, dvec3, uvec2};
use serde_json::json;

use super::{Benchmark, Failure, edit, race};
use crate::editor::Editor;
use crate::editor::queries::relief_of;
use crate::editor::settings::Settings;
use crate::level::{Level, TerrainPlan};
use crate::meshing::detail::select::MAX_BYTES;
use crate::meshing::worker::Mesher;
use crate::render::gpu::Gpu;
use crate::render::{Counts, Renderer};
use crate::tools::camera::Camera;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "detail-far",
        what: "10,000 lookups of Einstein detail 1,000 km out",
        baseline: "the same at the origin",
        unit: "us",
        goal: 1.1,
        measure: lookups,
    },
    Benchmark {
        name: "detail-still",
        what: "the patches made in five frames of a still camera",
        baseline: "those made before them",
        unit: "patches",
        goal: 0.0,
        measure: || {
            let mut walk = Walk::new(512.0)?;
            let first = walk.frame(0.0).0.patches_made;
            Ok([(0..5).map(|_| walk.frame(0.0).0.patches_made).sum::<usize>() as f64, first as f64])
        },
    },
    Benchmark {
        name: "detail-triangles",
        what: "the most triangles of detail in a high frame of 1280 x 720, on a walk of 40 m over 4097 x 4097",
        baseline: "a million",
        unit: "thousand",
        goal: 1.0,
        measure: || Ok([most_on_walk(4096.0, |counts| counts.detail_triangles)? / 1e3, 1e3]),
    },
    Benchmark {
        name: "detail-memory",
        what: "the most memory of patches on that walk",
        baseline: "their budget",
        unit: "MB",
        goal: 1.0,
        measure: || Ok([most_on_walk(4096.0, |counts| counts.detail_bytes)?, MAX_BYTES as f64].map(|bytes| bytes / 1e6)),
    },
    Benchmark {
        name: "detail-world",
        what: "that memory",
        baseline: "the same on 513 x 513",
        unit: "MB",
        goal: 1.1,
        measure: || {
            let most = |size_m| most_on_walk(size_m, |counts| counts.detail_bytes);
            Ok([most(4096.0)? / 1e6, most(512.0)? / 1e6])
        },
    },
    Benchmark {
        name: "detail-frame",
        what: "the UI thread's share of a frame on that walk, with patches made in the background",
        baseline: "a frame at 60 a second",
        unit: "ms",
        goal: 1.0,
        measure: || {
            let mut walk = Walk::new(4096.0)?;
            walk.renderer = Renderer::interactive(Gpu::headless()?, || {});
            let frames = (0..200).map(|step| walk.frame(f64::from(step) / 20.0));
            let mut times = Vec::from_iter(frames.filter(|(counts, _)| counts.detail_triangles > 0).take(11));
            times.sort_by(|a, b| a.1.total_cmp(&b.1));
            Ok([times.get(times.len() / 2).ok_or("no detail was drawn")?.1, 1e3 / 60.0])
        },
    },
];

fn detailed(plan: TerrainPlan) -> Result<Editor, Failure> {
    let mut editor = Editor::new(Level::with_terrain("Bench", plan)?);
    let on = json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": {"einstein": true}});
    editor.apply(&edit(on)?.into())?;
    Ok(editor)
}

fn lookups() -> Result<[f64; 2], Failure> {
    let plan = TerrainPlan { size_m: DVec2::splat(2_048_000.0), spacing_m: 4000.0, chunk_m: 256_000.0, height_m: 0.0 };
    let editor = detailed(plan)?;
    let relief = relief_of(editor.level(), &editor.assets, editor.level().find_terrain(None)?.0).ok_or("it is off")?;
    let around = |middle: DVec2| {
        for index in 0..10_000 {
            black_box(relief.at(middle + dvec2((index % 100).into(), (index / 100).into()) * 0.97 - 48.0, 2));
        }
    };
    Ok(race([&mut || around(dvec2(800e3, 600e3)), &mut || around(DVec2::ZERO)]))
}

struct Walk {
    editor: Editor,
    mesher: Mesher,
    renderer: Renderer,
}

impl Walk {
    fn new(size_m: f64) -> Result<Self, Failure> {
        let editor = detailed(TerrainPlan { size_m: DVec2::splat(size_m), ..Default::default() })?;
        Ok(Self { editor, mesher: Mesher::default(), renderer: Renderer::new(Gpu::headless()?) })
    }

    /// What a frame drew, and the milliseconds until it had been handed to the GPU.
    fn frame(&mut self, walked_m: f64) -> (Counts, f64) {
        let eye = dvec3(0.6 * walked_m, 1.7, -0.8 * walked_m);
        let mut view =
            Settings::default().clean_view(Camera::looking(eye, eye + dvec3(0.6, -0.4, -0.8)), uvec2(1280, 720));
        view.options.ground_cover = false;
        self.renderer.install(self.mesher.build_now(self.editor.level(), view.lod_view()));
        let began = Instant::now();
        let is_drawn = self.renderer.draw(&self.editor.scene(), &view).is_some();
        let taken_ms = began.elapsed().as_secs_f64() * 1e3;
        self.renderer.wait();
        if !is_drawn {
            // Its shaders are being compiled.
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        (self.renderer.counts, taken_ms)
    }
}

fn most_on_walk(size_m: f64, figure: fn(Counts) -> usize) -> Result<f64, Failure> {
    let mut walk = Walk::new(size_m)?;
    Ok((0..4).map(|step| figure(walk.frame(f64::from(step) * 13.3).0)).max().unwrap_or(0) as f64)
}
