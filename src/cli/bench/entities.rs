//! How the cost of a level grows with its entities.

use std::hint::black_box;

use glam::{DVec3, dvec3, uvec2};

use super::{Benchmark, Failure, race};
use crate::editor::Editor;
use crate::editor::ops::command::{Command, Place, Several, Spawn};
use crate::editor::settings::{Settings, Workspace};
use crate::level::Level;
use crate::render::gpu::Gpu;
use crate::render::{Renderer, View};
use crate::scene::{Filter, Scene};
use crate::space::Ray;
use crate::storage::level_file;
use crate::tools::camera::Camera;

const COUNTS: [usize; 2] = [10_000, 1_000];
const FEWER: &str = "the same with 1,000";
/// For each entity, linear growth is a ratio of 1. The rest is room for caches that the larger level outgrows.
const LINEAR: f64 = 1.5;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "entities-load",
        what: "loading 10,000 entities, for each",
        baseline: FEWER,
        unit: "ns",
        goal: LINEAR,
        measure: || for_each_entity(loading),
    },
    Benchmark {
        name: "entities-pick",
        what: "a pick among 10,000 entities, for each",
        baseline: FEWER,
        unit: "ns",
        goal: LINEAR,
        measure: || for_each_entity(picking),
    },
    Benchmark {
        name: "entities-undo",
        what: "undo and redo of a delete among 10,000 entities, for each",
        baseline: FEWER,
        unit: "ns",
        goal: LINEAR,
        measure: || for_each_entity(|editor| undoing(editor, false)),
    },
    Benchmark {
        name: "entities-stage",
        what: "that undo and redo, with the scene made ready for the next picture, for each",
        baseline: FEWER,
        unit: "ns",
        // It reads every entity, and only the smaller level fits in a core's own cache.
        goal: 2.0,
        measure: || for_each_entity(|editor| undoing(editor, true)),
    },
    Benchmark {
        name: "entities-rows",
        what: "outliner rows laid out for 10,000 entities",
        baseline: FEWER,
        unit: "rows",
        goal: 1.0,
        measure: || for_both(|editor| Ok(crate::app::rows_laid_out(editor.level().clone()) as f64)),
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

fn for_each_entity(make: fn(Editor) -> Result<Workload, Failure>) -> Result<[f64; 2], Failure> {
    let [mut many, mut few] = for_both(make)?;
    let times = race([&mut many, &mut few]);
    Ok([0, 1].map(|index| times[index] * 1e3 / COUNTS[index] as f64))
}

fn crowd(count: usize) -> Result<Editor, Failure> {
    let mut editor = Editor::new(Level::new("Crowd")?);
    for index in 0..count {
        let (name, mesh) = (Some(index.to_string()), Some(["cube", "floor", "near_triangle"][index % 3].into()));
        let at = Some(Place::Scene(dvec3((index % 100) as f64, 0.0, (index / 100) as f64) * 5.0));
        editor.apply(&Command::Spawn(Spawn { name, mesh, at, ..Spawn::default() }))?;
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
    let (scene, ray) = (
        Scene::new(editor.level(), &editor.assets),
        Ray { from: dvec3(-3.0, 3.0, -3.0), direction: dvec3(1.0, -1.0, 1.0).normalize() },
    );
    scene.ray(editor.level(), Filter::ALL, ray).ok_or("the pick missed")?;
    Ok(Box::new(move || {
        black_box(scene.ray(editor.level(), Filter::ALL, black_box(ray)));
    }))
}

fn undoing(mut editor: Editor, scenes: bool) -> Result<Workload, Failure> {
    editor.apply(&Command::Delete { entity: Several::One("0".into()) })?;
    let mut scene = Scene::new(editor.level(), &editor.assets);
    Ok(Box::new(move || {
        for command in [Command::Undo {}, Command::Redo {}] {
            black_box(editor.apply(&command).is_ok());
            if scenes {
                black_box(&mut scene).update(editor.level(), &editor.assets);
            }
        }
    }))
}

fn draw_calls(editor: Editor) -> Result<f64, Failure> {
    let (scene, mut settings) = (Scene::new(editor.level(), &editor.assets), Settings::default());
    let mut camera = Camera::looking(DVec3::ONE, DVec3::ZERO);
    camera.frame(scene.overview(editor.level(), Filter::ALL), 1.0);
    settings.mode = Workspace::Level;
    let mut renderer = Renderer::new(Gpu::headless()?);
    renderer.draw(editor.level(), &scene, &View::new(camera, uvec2(256, 256), settings));
    renderer.read()?;
    Ok(renderer.counts.prop_draws as f64)
}
