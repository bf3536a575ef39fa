//! How the cost of a level grows with its entities.

use std::hint::black_box;

use glam::{DVec3, dvec3, uvec2};

use super::Failure;
use super::{Benchmark, race};
use crate::app::Headless;
use crate::editor::Editor;
use crate::editor::ops::arguments::{Place, Several};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::spawn::Spawn;
use crate::editor::settings::{Settings, Workspace};
use crate::level::Level;
use crate::render::Renderer;
use crate::render::gpu::Gpu;
use crate::scene::{Filter, Scene};
use crate::space::Ray;
use crate::storage::level_file;
use crate::tools::camera::Camera;

const COUNTS: [usize; 2] = [10_000, 1_000];
const FAR_COUNTS: [usize; 2] = [100_000, 1_000];
const FEWER: &str = "the same with 1,000";
/// A cost that does not grow has a ratio of 1. The rest is room for caches that the larger level outgrows.
const LEVEL: f64 = 1.5;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "entities-load",
        what: "loading 10,000 entities, for each",
        baseline: FEWER,
        unit: "ns",
        goal: LEVEL,
        measure: || race_at(COUNTS, loading).map(|times| [0, 1].map(|side| times[side] * 1e3 / COUNTS[side] as f64)),
    },
    Benchmark {
        name: "entities-pick",
        what: "a pick among 10,000 entities",
        baseline: FEWER,
        unit: "us",
        goal: LEVEL,
        measure: || race_at(COUNTS, picking),
    },
    Benchmark {
        name: "entities-undo",
        what: "undo and redo of a delete among 10,000 entities",
        baseline: FEWER,
        unit: "us",
        goal: LEVEL,
        measure: || race_at(COUNTS, |editor| undoing(editor, false)),
    },
    Benchmark {
        name: "entities-stage",
        what: "that undo and redo, with the scene made ready for the next picture",
        baseline: FEWER,
        unit: "us",
        goal: LEVEL,
        measure: || race_at(COUNTS, |editor| undoing(editor, true)),
    },
    Benchmark {
        name: "entities-edit",
        what: "moving one of 100,000 entities, with the scene made ready for the next picture",
        baseline: FEWER,
        unit: "us",
        goal: LEVEL,
        measure: || race_at(FAR_COUNTS, moving),
    },
    Benchmark {
        name: "entities-frame",
        what: "that move in the window, with its journal and all of the next frame but for the drawing",
        baseline: FEWER,
        unit: "us",
        goal: LEVEL,
        measure: || race_at(FAR_COUNTS, moving_in_window),
    },
    Benchmark {
        name: "entities-rows",
        what: "outliner rows laid out for 10,000 entities",
        baseline: FEWER,
        unit: "rows",
        goal: 1.0,
        measure: || for_both(|editor| Ok(window_on(editor)?.outliner_rows() as f64)),
    },
    Benchmark {
        name: "entities-draws",
        what: "draw calls for 10,000 entities of three models, all in view",
        baseline: FEWER,
        unit: "calls",
        goal: 1.0,
        measure: || for_both(draw_calls),
    },
];

type Workload = Box<dyn FnMut()>;

fn for_both<T>(make: impl Fn(Editor) -> Result<T, Failure>) -> Result<[T; 2], Failure> {
    Ok([make(crowd(COUNTS[0])?)?, make(crowd(COUNTS[1])?)?])
}

fn race_at([many, few]: [usize; 2], make: fn(Editor) -> Result<Workload, Failure>) -> Result<[f64; 2], Failure> {
    Ok(race([&mut make(crowd(many)?)?, &mut make(crowd(few)?)?]))
}

fn crowd(count: usize) -> Result<Editor, Failure> {
    let mut editor = Editor::new(Level::new("Crowd")?);
    for index in 0..count {
        let name = Some(index.to_string());
        let mesh = Some(["cube", "floor", "near_triangle"][index % 3].into());
        let at = Some(Place::Scene(dvec3((index % 100) as f64, 0.0, (index / 100) as f64) * 5.0));
        editor.apply(&Edit::Spawn(Spawn { name, mesh, at, ..Spawn::default() }).into())?;
    }
    Ok(Editor::new(editor.level().clone()))
}

fn loading(editor: Editor) -> Result<Workload, Failure> {
    let mut bytes = Vec::new();
    level_file::write(editor.level(), &mut bytes)?;
    let text = String::from_utf8(bytes)?;
    level_file::parse(&text)?;
    Ok(Box::new(move || drop(black_box(level_file::parse(&text)))))
}

fn picking(editor: Editor) -> Result<Workload, Failure> {
    let scene = Scene::new(editor.level(), &editor.assets);
    let ray = Ray { from: dvec3(-3.0, 3.0, -3.0), direction: dvec3(1.0, -1.0, 1.0).normalize() };
    scene.ray(ray, Filter::ALL).ok_or("the pick missed")?;
    Ok(Box::new(move || {
        black_box(scene.ray(black_box(ray), Filter::ALL));
    }))
}

fn undoing(mut editor: Editor, with_scene: bool) -> Result<Workload, Failure> {
    editor.apply(&Edit::Delete { entity: Several::One("0".into()) }.into())?;
    Ok(Box::new(move || {
        for step in [Editor::undo, Editor::redo] {
            black_box(step(&mut editor));
            if with_scene {
                black_box(editor.scene());
            }
        }
    }))
}

/// Endless moves, each of another of the first thousand entities.
fn moves() -> impl FnMut() -> Edit {
    let mut turn = 0;
    move || {
        turn += 1;
        let position = dvec3(f64::from(turn % 97) * 5.0, f64::from(turn), 20.0);
        Edit::Place { entity: (turn * 37 % 1000).to_string(), position: Some(position), rotation: None }
    }
}

fn moving(mut editor: Editor) -> Result<Workload, Failure> {
    let mut next_move = moves();
    editor.apply(&next_move().into())?;
    Ok(Box::new(move || {
        black_box(editor.apply(&next_move().into()).is_ok());
        black_box(editor.scene());
    }))
}

fn window_on(editor: Editor) -> Result<Headless, Failure> {
    let mut settings = Settings::default();
    settings.mode = Workspace::Level;
    Ok(Headless::new(editor, settings, Camera::looking(dvec3(20.0, 30.0, 60.0), DVec3::ZERO))?)
}

fn moving_in_window(editor: Editor) -> Result<Workload, Failure> {
    let mut window = window_on(editor)?;
    let mut next_move = moves();
    // The first edit starts the journal, which hashes the level once.
    window.edit(next_move());
    window.settle();
    Ok(Box::new(move || {
        window.edit(next_move());
        window.frame();
    }))
}

fn draw_calls(editor: Editor) -> Result<f64, Failure> {
    let scene = Scene::new(editor.level(), &editor.assets);
    let mut settings = Settings::default();
    let mut camera = Camera::looking(DVec3::ONE, DVec3::ZERO);
    camera.frame(scene.overview(Filter::ALL), 1.0);
    settings.mode = Workspace::Level;
    let mut renderer = Renderer::new(Gpu::headless()?);
    renderer.draw(&scene, &settings.view(camera, uvec2(256, 256)));
    renderer.read()?;
    Ok(renderer.counts.prop_draws as f64)
}
