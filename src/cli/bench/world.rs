//! A dense world of 16,385 x 16,385 samples against smaller ones. They take 4 GB of the temporary folder.

use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use base64::Engine;
use glam::{DVec2, DVec3, IVec2, dvec3, uvec2};
use rayon::prelude::*;
use serde_json::json;

use super::transfer::hills;
use super::{Benchmark, Failure, NO_PEAK, race, run_in};
use crate::editor::script::Command;
use crate::editor::script::HistoryStep;
use crate::editor::session::project::Places;
use crate::editor::settings::Settings;
use crate::editor::{Editor, script};
use crate::grid::paging::{self, locked};
use crate::grid::{AreaKey, Grid, SampleRect};
use crate::level::Level;
use crate::level::versioning::hashes::Hashes;
use crate::meshing::worker::Mesher;
use crate::render::gpu::Gpu;
use crate::render::{Counts, Cursor, Renderer};
use crate::scene::Filter;
use crate::storage::level_file;
use crate::tools::camera::Camera;

const LARGE: i32 = 16_385;
const SMALL: i32 = 4097;
const ON_SMALL: &str = "the same on 4097 x 4097";
const ON_ONE_FILE: &str = "the same over 2049 x 2049";
const BUDGET: &str = "the budget";
const STROKE: &str = r#"{"op": "stroke", "tool": "sculpt", "radius": 128, "points": [[-8192, -8192], [8192, 8192]]}
{"op": "undo"}"#;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "world-open",
        what: "opening 16385 x 16385, to its first whole picture",
        baseline: ON_SMALL,
        unit: "ms",
        goal: 1.5,
        measure: || first_pictures([world(LARGE)?, world(SMALL)?]),
    },
    Benchmark {
        name: "world-dab",
        what: "a sculpt dab of radius 128 on it, as an undo step",
        baseline: ON_SMALL,
        unit: "us",
        goal: 1.5,
        measure: || dabs([world(LARGE)?, world(SMALL)?]),
    },
    Benchmark {
        name: "world-save",
        what: "saving it with one area edited",
        baseline: ON_SMALL,
        unit: "ms",
        goal: 1.5,
        measure: || saves([world(LARGE)?, world(SMALL)?]),
    },
    Benchmark {
        name: "world-triangles",
        what: "triangles drawn over all of it at 1280 x 720",
        baseline: ON_ONE_FILE,
        unit: "thousand",
        goal: 2.0,
        measure: || counted(None, |counts| counts.triangles as f64 / 1e3),
    },
    Benchmark {
        name: "world-horizon",
        what: "the same from 300 m over its middle, toward the horizon",
        baseline: ON_ONE_FILE,
        unit: "thousand",
        goal: 2.0,
        measure: || counted(Some(low_over(DVec2::ZERO)), |counts| counts.triangles as f64 / 1e3),
    },
    Benchmark {
        name: "world-gpu",
        what: "the chunks' GPU memory for the view over all of it",
        baseline: ON_ONE_FILE,
        unit: "MB",
        goal: 2.0,
        measure: || counted(None, |counts| counts.ground_bytes as f64 / 1e6),
    },
    Benchmark {
        name: "world-hash",
        what: "bringing the sync hash up to a dab of radius 32 on it",
        baseline: ON_SMALL,
        unit: "us",
        goal: 2.0,
        measure: || Ok(race([&mut hash_updates(LARGE)?, &mut hash_updates(SMALL)?])),
    },
    Benchmark {
        name: "hash",
        what: "that update on 4097 x 4097",
        baseline: "recomputing it from every sample, in memory",
        unit: "us",
        goal: 0.01,
        measure: hashes,
    },
    Benchmark {
        name: "world-row",
        what: "bringing in a row of three areas, on all cores as the editor does",
        baseline: "reading those files and decoding their base64, on all cores too",
        unit: "ms",
        goal: 2.0,
        measure: rows,
    },
    Benchmark {
        name: "world-waits",
        what: "the window's thread waiting for the disk, in a flight from corner to corner",
        baseline: "its frames",
        unit: "times",
        goal: 0.0,
        measure: flight,
    },
    Benchmark {
        name: "world-flight",
        what: "peak memory in that flight, with all that a software renderer holds",
        baseline: BUDGET,
        unit: "MB",
        goal: 1.0,
        measure: || peak_of("bench world-waits", ""),
    },
    Benchmark {
        name: "world-import",
        what: "peak memory of importing it",
        baseline: BUDGET,
        unit: "MB",
        goal: 1.0,
        measure: || peak_of("import 16385.r16 -o again.jarviglevel", ""),
    },
    Benchmark {
        name: "world-stroke",
        what: "peak memory of a stroke across all of it, and its undo",
        baseline: BUDGET,
        unit: "MB",
        goal: 1.0,
        measure: || peak_of("apply 16385.jarviglevel -", STROKE),
    },
    Benchmark {
        name: "world-export",
        what: "peak memory of exporting it",
        baseline: BUDGET,
        unit: "MB",
        goal: 1.0,
        measure: || peak_of("export 16385.jarviglevel -o out.png", ""),
    },
];

/// Names a folder in which the worlds are kept for the next run.
pub(super) const KEPT: &str = "LANDWRIGHT_BENCH_WORLDS";
/// Kept from one benchmark to the next.
static WORKSHOP: Mutex<Option<tempfile::TempDir>> = Mutex::new(None);

pub(super) fn clear_away() {
    locked(&WORKSHOP).take();
}

pub(super) fn budget_mb() -> f64 {
    (paging::budget_bytes() >> 20) as f64
}

/// The folder in which the worlds are made.
pub(super) fn workshop() -> Result<PathBuf, Failure> {
    let mut workshop = locked(&WORKSHOP);
    Ok(match std::env::var_os(KEPT) {
        Some(folder) => PathBuf::from(folder),
        None => {
            workshop.take().map_or_else(tempfile::tempdir, Ok).map(|made| workshop.insert(made).path().to_owned())?
        }
    })
}

/// The level's file, which is made at the first call.
pub(super) fn world(side: i32) -> Result<PathBuf, Failure> {
    world_named(&side.to_string(), side)
}

pub(super) fn world_named(name: &str, side: i32) -> Result<PathBuf, Failure> {
    let folder = &workshop()?;
    let level = folder.join(format!("{name}.jarviglevel"));
    if !level.exists() {
        std::fs::create_dir_all(folder.join("Saved"))?;
        let mut raw = std::fs::File::create(folder.join(format!("{side}.r16")))?;
        for band in (SampleRect { min: IVec2::ZERO, max: IVec2::splat(side) }).bands(256) {
            // The same ground in the middle of each size.
            let code = |at: IVec2| ((hills((band.min + at + (LARGE - side) / 2).abs()) * 255.0) as u16).to_le_bytes();
            raw.write_all(Grid::from_fn(band.size(), code).samples.as_flattened())?;
        }
        run_in(folder, &format!("import {side}.r16 -o {name}.jarviglevel"), "")?;
    }
    Ok(level)
}

pub(super) fn open(level: &Path) -> Result<Editor, Failure> {
    let mut editor = Places::of_process().open(level)?.editor;
    editor.resident_sets = Some(Default::default());
    Ok(editor)
}

fn peak_of(arguments: &str, input: &str) -> Result<[f64; 2], Failure> {
    let peak = run_in(&world(LARGE)?.with_file_name(""), arguments, input)?;
    Ok([peak.ok_or(NO_PEAK)?, budget_mb()])
}

fn low_over(at: DVec2) -> Camera {
    Camera::looking(dvec3(at.x, 300.0, at.y), dvec3(at.x + 700.0, 100.0, at.y + 700.0))
}

/// Without a camera, all of it is framed.
fn first_picture(renderer: &mut Renderer, level: &Path, camera: Option<Camera>) -> Result<Counts, Failure> {
    let editor = open(level)?;
    let mut view = Settings::default().view(camera.unwrap_or_default(), uvec2(1280, 720));
    let level = &editor.drawn();
    let scene = editor.scene();
    if camera.is_none() {
        view.camera.frame(scene.overview(Filter::ALL), 16.0 / 9.0);
    }
    renderer.install(Mesher::default().build_now(level, view.lod_view()));
    renderer.draw(&scene, &view);
    renderer.read()?;
    renderer.install(Default::default());
    Ok(renderer.counts)
}

/// In milliseconds. Each is given the number of its turn, and returns when what counts began.
fn in_turns(mut works: [&mut dyn FnMut(i32) -> Result<Instant, Failure>; 2]) -> Result<[f64; 2], Failure> {
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..9 {
        for (work, times) in works.iter_mut().zip(&mut times) {
            times.push(work(turn)?.elapsed().as_secs_f64() * 1e3);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(4, f64::total_cmp).1))
}

pub(super) fn first_pictures([large, small]: [PathBuf; 2]) -> Result<[f64; 2], Failure> {
    let gpu = Gpu::headless()?;
    let opening = |level: PathBuf| {
        let mut renderer = Renderer::new(gpu.clone());
        move |_| {
            let began = Instant::now();
            first_picture(&mut renderer, &level, None).map(|_| began)
        }
    };
    in_turns([&mut opening(large), &mut opening(small)])
}

fn counted(camera: Option<Camera>, figure: fn(Counts) -> f64) -> Result<[f64; 2], Failure> {
    let mut renderer = Renderer::new(Gpu::headless()?);
    let mut count = |side| first_picture(&mut renderer, &world(side)?, camera).map(figure);
    Ok([count(LARGE)?, count(2049)?])
}

fn dab_at(x: i32, z: i32) -> Result<Command, Failure> {
    Ok(script::parse_line(&json!({"op": "stroke", "tool": "sculpt", "radius": 128, "points": [[x, z]]}).to_string())?)
}

pub(super) fn dabs([large, small]: [PathBuf; 2]) -> Result<[f64; 2], Failure> {
    let dabbing = |level: PathBuf| {
        let mut editor = open(&level)?;
        let commands = [dab_at(9, -20)?, Command::History(HistoryStep::Undo {})];
        Ok::<_, Failure>(move || commands.iter().for_each(|command| drop(black_box(editor.apply(command)))))
    };
    Ok(race([&mut dabbing(large)?, &mut dabbing(small)?]))
}

/// Back and forth between the level before a dab and after it.
fn hash_updates(side: i32) -> Result<impl FnMut(), Failure> {
    let mut editor = open(&world(side)?)?;
    editor.apply(&script::parse_line(r#"{"op": "stroke", "tool": "sculpt", "radius": 32, "points": [[9, -20]]}"#)?)?;
    let mut hashes = Hashes::recompute(editor.saved_level());
    let mut levels = [editor.saved_level().clone(), editor.level().clone()];
    Ok(move || {
        levels.reverse();
        hashes.update(&levels[0]);
        black_box(hashes.sync());
    })
}

fn hashes() -> Result<[f64; 2], Failure> {
    let mut editor = Editor::new(Level::new("Bench")?);
    editor.apply(&script::parse_line(
        &json!({"op": "import", "file": world(SMALL)?.with_extension("r16")}).to_string(),
    )?)?;
    Ok(race([&mut hash_updates(SMALL)?, &mut || {
        black_box(Hashes::recompute(editor.level()).sync());
    }]))
}

pub(super) fn saves([large, small]: [PathBuf; 2]) -> Result<[f64; 2], Failure> {
    let saving = |level: PathBuf| {
        let mut editor = open(&level)?;
        let places = Places::of_process();
        Ok::<_, Failure>(move |_| {
            editor.apply(&dab_at(256, 256)?)?;
            let began = Instant::now();
            Ok(places.save_level(editor.level(), &editor.assets, &level).map(|_| began)?)
        })
    };
    in_turns([&mut saving(large)?, &mut saving(small)?])
}

fn rows() -> Result<[f64; 2], Failure> {
    let level = world(LARGE)?;
    let row = |turn: i32| [4, 5, 6].map(|x| AreaKey([x, turn]));
    let store = open(&level)?.level().find_terrain(None)?.2.store().cloned().ok_or("it has no areas")?;
    let mut ours = |turn| {
        let began = Instant::now();
        black_box(row(turn).into_par_iter().map(|key| store.area(key)).collect::<Vec<_>>());
        Ok(began)
    };
    let mut bare = |turn| {
        let began = Instant::now();
        row(turn).into_par_iter().try_for_each(|key| {
            let text = std::fs::read_to_string(
                level.with_extension("areas").join(key.name()).with_extension(level_file::EXTENSION),
            )?;
            for letters in text.split('"').filter(|piece| piece.len() > 100_000) {
                black_box(level_file::base64().decode(letters).map_err(std::io::Error::other)?);
            }
            Ok::<_, std::io::Error>(())
        })?;
        Ok(began)
    };
    in_turns([&mut ours, &mut bare])
}

/// What the window's thread does in a frame, but for drawing. Returns its waits, and the frames.
fn flight() -> Result<[f64; 2], Failure> {
    const FRAMES: i32 = 900;
    let mut editor = open(&world(LARGE)?)?;
    let mut mesher = Mesher::default();
    let id = editor.level().find_terrain(None)?.0;
    let gpu = Gpu::headless()?;
    let waits = paging::waits();
    let mut renderer = Renderer::new(gpu.clone());
    for frame in 0..=FRAMES {
        if let Some(batch) = mesher.take_finished() {
            editor.resident_sets =
                Some(batch.iter().filter_map(|(id, update)| Some((*id, update.resident.clone()?))).collect());
            renderer.install(batch);
        }
        let camera = low_over(DVec2::splat(16_384.0 * (f64::from(frame) / f64::from(FRAMES) - 0.5)));
        let mut view = Settings::default().view(camera, uvec2(1280, 720));
        let level = editor.drawn();
        let hit = level.ray_on_ground(camera.ray(DVec2::splat(0.5), DVec2::ONE));
        view.cursor = hit.map(|hit| Cursor { terrain: id, at: DVec2::new(hit.local.x, hit.local.z), lowering: false });
        black_box((level.ground_under(camera.eye), hit.and_then(|hit| level.ground_under(hit.point + DVec3::Y))));
        mesher.start(&level, view.lod_view(), || {});
        black_box(mesher.waiting(&level));
        if frame % 60 == 0 {
            renderer.draw(&editor.scene(), &view);
            renderer.read()?;
        }
        // As the window's own painting does. Until then, uploads wait in memory.
        gpu.queue.submit([]);
        std::thread::sleep(Duration::from_millis(16));
    }
    Ok([(paging::waits() - waits) as f64, FRAMES.into()])
}
