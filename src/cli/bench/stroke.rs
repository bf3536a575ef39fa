//! A held stroke over the sample island, at 60 frames a second.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, uvec2};

use super::Benchmark;
use super::Failure;
use crate::app::Headless;
use crate::editor::ops::live_stroke::BrushEdit;
use crate::editor::sample;
use crate::editor::settings::{Settings, Workspace};
use crate::meshing::worker::Mesher;
use crate::render::{Cursor, View};
use crate::tools::stroke::{BrushKind, PathStep};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 300;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "stroke-lag",
        what: "how far the picture is behind the heights at most, in a held stroke of radius 128 m over the sample",
        baseline: "one frame",
        unit: "frames",
        goal: 2.0,
        measure: || Ok([lag(settings())?.into(), 1.0]),
    },
    Benchmark {
        name: "stack-lag",
        what: "the same with a radius of 32 m, and so for the sample's rules and biomes under a usual brush",
        baseline: "one frame",
        unit: "frames",
        goal: 3.0,
        measure: || {
            let mut settings = settings();
            settings.radius = 32.0;
            Ok([lag(settings)?.into(), 1.0])
        },
    },
    Benchmark {
        name: "stroke-uploads",
        what: "chunks made anew in that stroke, in the batches that keep their levels of detail",
        baseline: "those that its dabs touched",
        unit: "chunks",
        goal: 1.0,
        measure: uploads,
    },
];

fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.radius = 128.0;
    settings
}

/// Where the brush is in a frame.
fn place(frame: u32) -> DVec2 {
    DVec2::new(f64::from(frame) * 2.0 - 300.0, 150.0)
}

fn wait_for_frame(began: Instant, frame: u32) {
    std::thread::sleep((began + FRAME * frame).saturating_duration_since(Instant::now()));
}

/// The most sixtieths of a second between a dab and its showing, in the window's own frames.
fn lag(settings: Settings) -> Result<u32, Failure> {
    let mut window = Headless::new(sample::island()?, settings, sample::view())?;
    let (id, _, terrain) = window.editor().level().find_terrain(None)?;
    let pointer = |frame| {
        let height = terrain.height_at(place(frame))?;
        window.showing(DVec3::Y.with_xz(place(frame)).with_y(height))
    };
    let path: Vec<_> = (0..FRAMES).map(pointer).collect::<Option<_>>().ok_or("the stroke leaves the viewport")?;
    window.move_pointer(path[0]);
    window.settle();

    window.press(path[0]);
    // For each dab that is not on show yet: the batch that will hold it, and when its frame began.
    let mut unshown: Vec<(u64, Instant)> = Vec::new();
    let mut most = Duration::ZERO;
    let mut dabs = 0;
    let began = Instant::now();
    for frame in 1..FRAMES {
        wait_for_frame(began, frame);
        let now = Instant::now();
        let before = window.editor().level().terrains()[&id].clone();
        let [started, _] = window.batches();
        window.move_pointer(path[frame as usize]);
        if !window.editor().level().terrains()[&id].is_clone_of(&before) {
            unshown.push((started + 1, now));
            dabs += 1;
        }
        most = most.max(unshown.first().map_or(Duration::ZERO, |(_, dabbed)| now - *dabbed));
        unshown.retain(|(batch, _)| *batch > window.batches()[1]);
    }
    if dabs == 0 { Err("the stroke made no dab".into()) } else { Ok(most.div_duration_f64(FRAME).round() as u32) }
}

/// The chunks that were made, and those that the dabs touched.
fn uploads() -> Result<[f64; 2], Failure> {
    let mut editor = sample::island()?;
    let mut mesher = Mesher::default();
    let (id, ..) = editor.level().find_terrain(None)?;
    let lod_view = |frame| {
        let cursor = Some(Cursor { terrain: id, at: place(frame), lowering: false });
        View { cursor, ..settings().view(sample::view(), uvec2(1280, 720)) }.lod_view()
    };
    let mut nodes = mesher.build_now(editor.level(), lod_view(0))[&id].nodes.clone();
    let mut meshed = editor.level().terrains()[&id].clone();
    let [mut made, mut touched] = [0; 2];

    editor
        .begin_stroke(Workspace::Land, BrushEdit::Stroke(settings().stroke(BrushKind::Sculpt, id, vec![place(0)])))?;
    for frame in 1..FRAMES {
        editor.continue_stroke(PathStep::Move(place(frame)));
        editor.follow_stroke();
        let terrain = &editor.level().terrains()[&id];
        let dirty = terrain.dirty_full_chunks(Some(&std::mem::replace(&mut meshed, terrain.clone())));
        let corners: Vec<_> = dirty.iter().map(|key| IVec2::from(key.0) * terrain.layout.mesh_quads()).collect();
        let Some(update) = mesher.build_now(editor.level(), lod_view(frame)).remove(&id) else { continue };
        // A chunk beside one that was split or joined is stitched anew.
        if update.nodes == nodes {
            made += update.meshes.len() + update.plants.len();
            touched +=
                nodes.iter().filter(|node| corners.iter().any(|&at| node.cells(&terrain.layout).holds(at))).count();
        }
        nodes = update.nodes;
    }
    Ok([made as f64, touched as f64])
}
