//! Soft dabs, and frames with many materials.

use glam::{DVec2, DVec3, IVec2, dvec3, uvec2};
use serde_json::json;

use super::terrain::{PLAIN, bumpy_level, dabs, plain_dabs};
use super::{Benchmark, Failure, edit, race};
use crate::assets::finishes::sets_of;
use crate::editor::Editor;
use crate::editor::ops::live_stroke::BrushEdit;
use crate::editor::settings::{Settings, Workspace};
use crate::grid::Grid;
use crate::level::{Level, TerrainPlan};
use crate::meshing::worker::Mesher;
use crate::render::Renderer;
use crate::render::gpu::Gpu;
use crate::storage::picture;
use crate::terrain::palette::{Finish, MapKind};
use crate::terrain::weights::{Mix, Shares};
use crate::tools::camera::Camera;
use crate::tools::stroke::{BrushKind, PathStep};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "paint-dab",
        what: "a soft dab of radius 128 over four mixed classes, with copy-on-write and dirty marking",
        baseline: PLAIN,
        unit: "us",
        goal: 4.0,
        measure: || {
            Ok(race([
                &mut dabs(painted(bumpy_level(2048.0)?, |at| four_from(1, at))?, BrushKind::Paint)?,
                &mut plain_dabs(),
            ]))
        },
    },
    Benchmark {
        name: "paint-meshes",
        what: "shapes meshed again in a soft stroke of radius 128 m over the sample's hills and woods",
        baseline: "chunks whose paint was renewed",
        unit: "chunks",
        goal: 0.0,
        measure: remeshed,
    },
    Benchmark {
        name: "paint-memory",
        what: "the samples of 2049 x 2049 with hills and hard paint, in memory",
        baseline: "its heights and its classes alone",
        unit: "MB",
        goal: 1.0,
        measure: hard_memory,
    },
    Benchmark {
        name: "paint-materials",
        what: "a frame of 1280 x 720 from 12 m up, over soft patches of 32 texture sets",
        baseline: "the same patches of 4",
        unit: "ms",
        goal: 1.25,
        measure: || frames([&|at| patches(32, at), &|at| patches(4, at)]),
    },
    Benchmark {
        name: "paint-one",
        what: "that frame with one material in each pixel",
        baseline: "with four in each",
        unit: "ms",
        goal: 0.6,
        measure: || frames([&|_| Mix::hard(1), &|at| four_from(0, at)]),
    },
];

/// Four classes from `first` on, in shares that change from sample to sample.
fn four_from(first: u8, at: IVec2) -> Mix {
    let share = |class: u8| (first + class, 20.0 + ((at.x + at.y * i32::from(class)) % 16) as f32);
    Shares::from_iter([0, 1, 2, 3].map(share)).mix()
}

/// Squares of 12 samples, which fade into the next along X.
fn patches(classes: i32, at: IVec2) -> Mix {
    let class = |column: i32| ((column + at.y / 12 * 5) % classes) as u8;
    Mix::hard(class(at.x / 12)).painted(class(at.x / 12 + 1), ((at.x % 12 - 7) as f32 / 5.0).max(0.0))
}

fn painted(mut level: Level, paint: impl Fn(IVec2) -> Mix + Sync) -> Result<Level, Failure> {
    if let Some(terrain) = level.terrain_mut(level.find_terrain(None)?.0) {
        let all = terrain.layout.rect();
        terrain.write_mixes(all, &Grid::from_fn(all.size(), paint).samples);
    }
    Ok(level)
}

fn remeshed() -> Result<[f64; 2], Failure> {
    let mut editor = crate::editor::sample::island()?;
    let (id, ..) = editor.level().find_terrain(None)?;
    let mut settings = Settings::default();
    settings.radius = 128.0;
    // Clay over the hills in the north. No cliff is there.
    settings.own.paint_class = 7;
    let lod_view = settings.view(crate::editor::sample::view(), uvec2(1280, 720)).lod_view();
    let mut mesher = Mesher::default();
    for _ in 0..2 {
        mesher.build_now(editor.level(), lod_view);
    }
    let place = |step: u32| DVec2::new(f64::from(step) * 32.0 - 300.0, 0.0);
    editor.begin_stroke(Workspace::Land, BrushEdit::Stroke(settings.stroke(BrushKind::Paint, id, vec![place(0)])))?;
    let mut counts = [0.0; 2];
    for step in 1..20 {
        editor.continue_stroke(PathStep::Move(place(step)));
        editor.follow_stroke();
        let update = &mesher.build_now(editor.level(), lod_view)[&id];
        counts[0] += update.meshes.len() as f64;
        counts[1] += update.paints.len() as f64;
    }
    Ok(counts)
}

fn hard_memory() -> Result<[f64; 2], Failure> {
    let mut editor = Editor::new(super::terrain::hilly()?);
    let stroke = json!({"op": "stroke", "tool": "paint", "class": 3, "radius": 900, "points": [[-500, 0], [500, 0]]});
    editor.apply(&edit(stroke)?.into())?;
    let terrain = editor.level().find_terrain(None)?.2;
    let plain = terrain.heights.bytes_not_in(None) + terrain.paint.bytes_not_in(None);
    Ok([terrain.bytes_not_in(None), plain].map(|bytes| bytes as f64 / 1e6))
}

/// An editor whose classes 0 to 31 have texture sets of their own, made from the built-in ones.
fn with_materials() -> Result<Editor, Failure> {
    let folder = tempfile::tempdir()?;
    let mut editor = Editor::new(Level::with_terrain("Bench", TerrainPlan::default())?);
    for class in 0..32_u8 {
        let finish = [Finish::Grass, Finish::Dirt, Finish::Rock, Finish::Sand][usize::from(class % 4)];
        let sets = sets_of(finish).ok_or("the finish has no set")?;
        let set = sets[0].get().ok_or("the finish has no set")?;
        let file = |kind: MapKind| folder.path().join(format!("set{class}_{}.png", kind.key()));
        for kind in MapKind::ALL {
            picture::write_png(&file(kind), &set.map(kind, glam::vec3(0.1 + f32::from(class) / 128.0, 0.2, 0.1)))?;
        }
        editor.apply(&edit(json!({"op": "set_class", "class": class, "material": file(MapKind::Color)}))?.into())?;
    }
    Ok(editor)
}

/// The milliseconds of a frame with each paint, up to when the GPU has finished it.
fn frames(paints: [&(dyn Fn(IVec2) -> Mix + Sync); 2]) -> Result<[f64; 2], Failure> {
    let editor = with_materials()?;
    let gpu = Gpu::headless()?;
    let mut settings = Settings::default();
    settings.mode = Workspace::Level;
    settings.own.ground_cover = false;
    let view = settings.view(Camera::looking(dvec3(0.0, 12.0, 60.0), DVec3::Z * 42.0), uvec2(1280, 720));
    let frame = |paint| {
        let level = painted(editor.level().clone(), paint)?;
        let scene = crate::scene::Scene::new(&level, &editor.assets);
        let mut renderer = Renderer::new(gpu.clone());
        renderer.install(Mesher::default().build_now(&level, view.lod_view()));
        let view = &view;
        let gpu = &gpu;
        let mut draw = move || {
            renderer.draw(&scene, view);
            gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
        };
        draw();
        Ok::<_, Failure>(draw)
    };
    Ok(race([&mut frame(paints[0])?, &mut frame(paints[1])?]).map(|microseconds| microseconds / 1e3))
}
