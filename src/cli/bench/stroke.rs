//! A held stroke over the sample island, at 60 frames a second: all that the window does, but for drawing.

use std::hint::black_box;
use std::time::{Duration, Instant};

use glam::{DVec2, uvec2};

use super::{Benchmark, Failure};
use crate::editor::sample;
use crate::editor::settings::{Settings, Workspace};
use crate::meshing::worker::Mesher;
use crate::render::{Cursor, View};
use crate::terrain::query::minimap::MinimapCache;
use crate::tools::stroke::BrushKind;

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 300;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "stroke-lag",
        what: "how far the picture is behind the heights at most, in a held stroke of radius 128 m over the sample",
        baseline: "one frame",
        unit: "frames",
        goal: 2.0,
        measure: || Ok([held()?[0], 1.0]),
    },
    Benchmark {
        name: "stroke-uploads",
        what: "chunks made anew in that stroke, in the batches that keep their levels of detail",
        baseline: "those that its dabs touched",
        unit: "chunks",
        goal: 1.0,
        measure: || held().map(|[_, made, touched]| [made, touched]),
    },
];

/// The most frames between a dab and its showing, the chunks that were made, and those that were touched.
fn held() -> Result<[f64; 3], Failure> {
    let (mut editor, mut mesher, mut settings) = (sample::island()?, Mesher::default(), Settings::default());
    settings.radius = 128.0;
    let (id, brush, place) = (editor.level().find_terrain(None)?.0, settings.brush(BrushKind::Sculpt), |frame: u32| {
        DVec2::new(f64::from(frame) * 2.0 - 300.0, 150.0)
    });
    let lod_view = |frame| {
        View {
            cursor: Some(Cursor { terrain: id, at: place(frame), lowering: false }),
            ..View::new(sample::view(), uvec2(1280, 720), settings.clone())
        }
        .lod_view()
    };
    let (mut nodes, mut meshed) =
        (mesher.build_now(editor.level(), lod_view(0))[&id].nodes.clone(), editor.level().terrains()[&id].clone());
    let (mut chart, mut running, mut unshown) = (MinimapCache::new(&meshed), None, None);
    let ([mut lag, mut made, mut touched, mut touching], began) = ([0; 4], Instant::now());
    editor.begin_stroke(Workspace::Land, id, brush, place(0))?;
    for frame in 1..FRAMES {
        std::thread::sleep((began + FRAME * frame).saturating_duration_since(Instant::now()));
        if let Some(update) = mesher.take_finished().and_then(|mut batch| batch.remove(&id)) {
            lag = lag.max(running.take().map_or(0, |dabbed| frame - dabbed) as usize);
            // A chunk beside one that was split or joined is stitched anew.
            if update.nodes == nodes {
                (made, touched) = (made + update.meshes.len(), touched + touching);
            }
            nodes = update.nodes;
        }
        let before = editor.level().terrains()[&id].clone();
        editor.stroke_mut().into_iter().for_each(|(stroke, terrain)| stroke.move_to(terrain, place(frame)));
        editor.follow_stroke();
        let terrain = &editor.level().terrains()[&id];
        unshown = unshown.or((!terrain.is_clone_of(&before)).then_some(frame));
        if !mesher.is_busy() {
            let (dirty, side) = (
                terrain.dirty_dressed_chunks(Some(&std::mem::replace(&mut meshed, terrain.clone()))),
                terrain.layout.mesh_quads(),
            );
            touching = nodes
                .iter()
                .filter(|node| {
                    dirty.iter().any(|key| node.cells(&terrain.layout).holds(glam::IVec2::from(key.0) * side))
                })
                .count();
            mesher.start(editor.level(), lod_view(frame), || {});
            running = unshown.take();
        }
        black_box(chart.update(terrain));
    }
    Ok([lag, made, touched].map(|count| count as f64))
}
