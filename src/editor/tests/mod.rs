mod arranging;
mod crowds;
mod detail;
mod entries;
mod features;
mod groups;
mod growing;
mod hashing;
mod holes;
mod landscape;
mod live_stack;
mod merging;
mod models;
mod network;
mod painting;
mod paths;
mod playing;
mod posing;
mod reaching;
mod recording;
mod recovering;
mod reshaping;
mod scattering;
mod standing;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3, dvec3};
use serde_json::{Value, json};

use super::ops::edit::Edit;
use super::ops::live_stroke::BrushEdit;
use super::script::Command;
use super::session::exporting;
use super::session::project::{Places, load_settings};
use super::*;
use crate::editor::settings::{Settings, Tool, Workspace};
use crate::level::{Fault, Level};
use crate::meshing::blend::ChunkPaint;
use crate::meshing::chunk::ChunkMesh;
use crate::meshing::lod::{Node, Update};
use crate::meshing::worker::{Batch, LodView, Mesher};
use crate::property_test::check;
use crate::scene;
use crate::storage::{json, level_file};
use crate::tools::stroke::BrushKind;
use proptest::strategy::Strategy;
use uuid::Uuid;

pub(crate) fn try_run(editor: &mut Editor, command: Value) -> Result<Outcome, Fault> {
    Ok(editor.apply(&script::parse_line(&command.to_string())?)?)
}

/// Runs a command, and returns its answer if it has one.
pub(crate) fn run(editor: &mut Editor, command: Value) -> Value {
    match try_run(editor, command).unwrap() {
        Outcome::Answer(answer) => answer,
        _ => Value::Null,
    }
}

pub(crate) fn edit(line: Value) -> Edit {
    match script::parse_line(&line.to_string()).unwrap() {
        Command::Edit(edit, _) => *edit,
        other => panic!("{other:?} is no edit"),
    }
}

pub(crate) fn with_terrain(size_m: f64, chunk_m: f64) -> Editor {
    let mut editor = Editor::new(Level::new("Test").unwrap());
    run(&mut editor, json!({"op": "add_terrain", "size": [size_m, size_m], "chunk": chunk_m}));
    Editor::new(editor.level().clone())
}

pub(crate) fn bytes(level: &Level) -> Vec<u8> {
    let mut bytes = Vec::new();
    level_file::write(level, &mut bytes).unwrap();
    bytes
}

/// Runs of at most `most` steps, each made from a generator of its own. A failing run shrinks by losing steps.
fn runs_of<T: std::fmt::Debug>(most: usize, step: fn(&mut Rng) -> T) -> impl Strategy<Value = Vec<T>> {
    let step = proptest::num::u64::ANY.no_shrink().prop_map(move |seed| step(&mut Rng::with_seed(seed)));
    proptest::collection::vec(step, 1..=most)
}

/// For a step that depends on the level that it meets.
fn seed(rng: &mut Rng) -> u64 {
    rng.u64(..)
}

fn random_edit_or_undo(rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 | 1 => json!({"op": "undo"}),
        2 => json!({"op": "redo"}),
        _ => random_edit(rng),
    }
}

/// A soft stroke in any mode, or one of the Hole brush. It stays within 70 m of the centre.
fn soft_paint_or_hole(rng: &mut Rng) -> Value {
    let points = [(); 2].map(|()| [rng.i8(-50..50), rng.i8(-50..50)]);
    let mut line =
        json!({"op": "stroke", "tool": "hole", "points": points, "radius": rng.u8(2..20), "invert": rng.u8(..4) == 0});
    let mode = rng.choice(["paint", "paint", "paint", "erase", "blur", "replace", "hole", "hole"]).unwrap();
    if mode != "hole" {
        line["tool"] = json!("paint");
        line["mode"] = json!(mode);
        line["class"] = json!(rng.u8(..7));
        line["opacity"] = json!(rng.f64());
        line["layer"] = json!(rng.choice(["sculpt", "sculpt", "base"]));
        line["replaces"] = json!((mode == "replace").then_some(0));
    }
    line
}

fn random_edit(rng: &mut Rng) -> Value {
    let set = |fields| json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": fields});
    match rng.u8(..17) {
        12.. => soft_paint_or_hole(rng),
        0 => set(json!({"height_max": rng.u8(1..), "einstein": rng.bool()})),
        1 => set(json!({"chunk_m": rng.choice([8, 40, 80]), "spacing_m": rng.choice([1, 1, 2])})),
        _ => json!({
            "op": "stroke", "tool": rng.choice(["sculpt", "sculpt", "smooth", "flatten", "paint"]),
            "points": (0..rng.usize(1..4)).map(|_| [rng.i8(-90..90), rng.i8(-90..90)]).collect::<Vec<_>>(),
            "radius": rng.f64() * 20.0 + 1.0, "strength": 2, "invert": rng.bool(), "class": rng.u8(..),
        }),
    }
}

#[test]
fn undo_and_redo_give_back_every_snapshot_bit_for_bit() {
    check(8, runs_of(80, random_edit_or_undo), |lines| {
        let mut editor = with_terrain(160.0, 40.0);
        let (mut snapshots, mut at) = (vec![bytes(editor.level())], 0_usize);
        for line in lines {
            run(&mut editor, line.clone());
            match line["op"].as_str() {
                Some("undo") => at = at.saturating_sub(1),
                Some("redo") => at = (at + 1).min(snapshots.len() - 1),
                _ => {
                    at += 1;
                    snapshots.splice(at.., [bytes(editor.level())]);
                }
            }
            assert!(bytes(editor.level()) == snapshots[at]);
            assert!(at > 0 || !editor.is_unsaved());
        }
    });
}

#[test]
fn the_undo_budget_releases_the_oldest_steps() {
    let mut editor = with_terrain(512.0, 64.0);
    editor.set_undo_budget(3 << 20);
    for _ in 0..10 {
        // A dab over everything holds 81 tiles of 16 KB, so two steps fit.
        run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 999, "strength": 1}));
    }
    assert!(editor.history().bytes() <= 3 << 20);
    while try_run(&mut editor, json!({"op": "undo"})).unwrap() != Outcome::Idle("there is nothing to undo") {}
    assert_eq!(run(&mut editor, json!({"op": "probe", "at": [0, 0]}))["height"], 8.0);
}

#[test]
fn a_gesture_is_one_step_or_none_and_only_in_land() {
    let mut editor = with_terrain(64.0, 64.0);
    let (id, ..) = editor.level().find_terrain(None).unwrap();
    let brush = |kind| BrushEdit::Stroke(Settings::default().stroke(kind, id, vec![DVec2::ZERO]));
    let refusal = editor.begin_stroke(Workspace::Level, brush(BrushKind::Sculpt)).unwrap_err();
    assert_eq!(refusal.to_string(), "Sculpt works only in the Land workspace");

    editor.begin_stroke(Workspace::Land, brush(BrushKind::Smooth)).unwrap();
    editor.end_gesture();
    editor.begin_stroke(Workspace::Land, brush(BrushKind::Sculpt)).unwrap();
    assert!(editor.is_unsaved());
    editor.cancel_gesture();
    assert_eq!((editor.history().undo_label(), editor.is_unsaved()), (None, false));
}

#[test]
fn meshes_built_step_by_step_equal_a_full_rebuild() {
    check(3, runs_of(80, random_edit_or_undo), |lines| {
        type Drawn = (BTreeMap<Node, ChunkMesh>, BTreeMap<Node, ChunkPaint>);
        fn install(screen: &mut BTreeMap<Uuid, (crate::grid::Layout, Drawn)>, batch: Batch) {
            for (id, Update { layout, nodes, meshes, paints, plants, .. }) in batch {
                let kept = screen.remove(&id).filter(|(old, _)| old.same_meshes(&layout)).map(|(_, drawn)| drawn);
                let (mut chunks, mut painted) = kept.unwrap_or_default();
                chunks.retain(|node, _| nodes.contains(node));
                chunks.extend(meshes.into_iter().map(|mesh| (mesh.node(), mesh)));
                plants.into_iter().for_each(|(node, batches)| chunks.get_mut(&node).unwrap().extras.batches = batches);
                painted.retain(|node, _| nodes.contains(node));
                painted.extend(paints);
                screen.insert(id, (layout, (chunks, painted)));
            }
        }
        let lod_view = LodView { eye: DVec3::ZERO, pixels_per_radian: 600.0, error_px: None, brush: None };
        let mut editor = with_terrain(160.0, 40.0);
        let (mut mesher, mut screen) = (Mesher::default(), BTreeMap::new());
        for lines in lines.chunks(3) {
            // Edits arrive while a job is running.
            for line in lines {
                run(&mut editor, line.clone());
                mesher.start(editor.level(), lod_view, || {});
            }
            while mesher.waiting(editor.level()) > 0 || !mesher.shows(editor.level(), lod_view) {
                mesher.take_finished().into_iter().for_each(|batch| install(&mut screen, batch));
                mesher.start(editor.level(), lod_view, || {});
                std::thread::yield_now();
            }
            let mut full = BTreeMap::new();
            install(&mut full, Mesher::default().build_now(editor.level(), lod_view));
            assert!(screen == full);
        }
    });
}

#[test]
fn a_ray_picks_the_same_sample_on_a_terrain_turned_and_moved_by_1e9() {
    let mut editor = with_terrain(64.0, 64.0);
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[3, 5]], "radius": 20, "strength": 9}));
    let (from, dir) = (dvec3(-40.0, 30.0, -20.0), dvec3(43.0, -22.0, 27.0));
    let local = |answer: Value| serde_json::from_value::<DVec3>(answer["local"].clone()).unwrap();
    let home = local(run(&mut editor, json!({"op": "ray", "from": from, "dir": dir})));

    let (shift, turn) = (dvec3(1e9, 50.0, -1e9), DQuat::from_scaled_axis(dvec3(0.2, 1.1, -0.1)));
    let fields = json!({"translation": shift, "rotation": turn});
    run(&mut editor, json!({"op": "set", "entity": "Terrain", "component": "Transform", "fields": fields}));
    let away = local(run(&mut editor, json!({"op": "ray", "from": shift + turn * from, "dir": turn * dir})));
    assert!(home.y > 1.0 && home.distance(away) < 1e-5, "{home} and {away}");
}

#[test]
fn a_bad_command_names_its_field_and_changes_nothing() {
    let mut editor = with_terrain(64.0, 64.0);
    let set = |fields| json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": fields});
    let cases = [
        (json!({"op": "dig"}), "unknown op `dig`"),
        (json!({"op": "undo", "steps": 2}), "unknown field `steps`"),
        (
            json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": "big"}),
            "stroke > radius: invalid type",
        ),
        (json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 0}), "radius: must be from 0.001"),
        (json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0], [1e9, 0]]}), "the limit is 1000000"),
        (json!({"op": "stroke", "tool": "sculpt", "points": []}), "points: needs at least one"),
        (json!({"op": "stroke", "tool": "paint", "points": [[0, 0]]}), "class: paint needs one"),
        (json!({"op": "probe", "at": [0, 0], "terrain": "Moon"}), "no terrain \"Moon\""),
        (json!({"op": "ray", "from": [0, 0, 0], "dir": [0, 0, 0]}), "dir: must not be zero"),
        (set(json!({"height_min": 300})), "height_min: must be below height_max"),
        (set(json!({"chunk_m": 48})), "try a chunk of 32 m"),
        (set(json!({"heights": ""})), "changed with a brush"),
        (set(json!({"einstein_collision": true})), "must be false"),
    ];
    for (command, expected) in cases {
        let message = try_run(&mut editor, command).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
    assert!(!editor.is_unsaved());
}

#[test]
fn settings_keep_the_engines_order_and_unknown_keys() {
    let folder = tempfile::tempdir().unwrap();
    let (file, fixture) = (folder.path().join("workspace.json"), Path::new("tests/fixtures/workspace-v1.json"));
    let settings = Settings::read(fixture).unwrap();
    assert_eq!((settings.tool, settings.radius, settings.own.paint_class), (Tool::Paint, 12.5, 3));
    json::write_typed(&file, &settings).unwrap();
    let (written, stored) = (fs::read_to_string(&file).unwrap(), fs::read_to_string(fixture).unwrap());
    assert!(written.starts_with(stored.trim_end_matches(['\n', ' ', '}'])), "{written}");

    fs::write(&file, r#"{"snap": true}"#).unwrap();
    assert_eq!(Settings::read(&file).map(|settings| (settings.snap, settings.major)).unwrap(), (true, 10.0));
}

#[test]
fn damaged_settings_are_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("workspace.json");
    for (damage, kept_as) in [("{\"minor\": 0}", "workspace.damaged.json"), ("{\"gri", "workspace.damaged-2.json")] {
        fs::write(&file, damage).unwrap();
        assert!(load_settings(&file).unwrap_err().to_string().contains(kept_as));
        assert_eq!(fs::read_to_string(folder.path().join(kept_as)).unwrap(), damage);
        assert_eq!(load_settings(&file).unwrap(), None);
    }
}

#[test]
fn settings_and_backups_go_to_the_nearest_project_or_to_the_user() {
    let root = tempfile::tempdir().unwrap();
    let path = |relative: &str| root.path().join(relative);
    ["game/Content/Levels", "loose", "work/Saved"].iter().for_each(|folder| fs::create_dir_all(path(folder)).unwrap());
    fs::write(path("game/Game.jarvigproject"), "{}").unwrap();
    let places = Places { current: path("work"), user: Some(path("user")) };
    let settings_of = |level: Option<&str>| places.settings_file(level.map(Path::new)).unwrap();
    assert_eq!(settings_of(None), path("work/Saved/Editor/workspace.json"));
    assert_eq!(settings_of(Some("../loose/a.jarviglevel")), path("user/Saved/Editor/workspace.json"));

    let (file, first, second) =
        (path("game/Content/Levels/a.jarviglevel"), Level::new("1").unwrap(), Level::new("2").unwrap());
    assert_eq!(
        [&first, &second].map(|level| places.save_level(level, &Default::default(), &file).unwrap().len()),
        [0, 0]
    );
    assert_eq!(fs::read(path("game/Saved/Backup/a.jarviglevel")).unwrap(), bytes(&first));
    assert_eq!(fs::read(&file).unwrap(), bytes(&second));

    // A level of the same name in another folder does not cost this one its backup.
    let namesake = Level::new("3").unwrap();
    (0..2).for_each(|_| {
        drop(places.save_level(&namesake, &Default::default(), &path("game/Content/a.jarviglevel")).unwrap())
    });
    let backups: Vec<_> = fs::read_dir(path("game/Saved/Backup"))
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    assert!(backups.contains(&bytes(&first)) && backups.contains(&bytes(&namesake)));
}

#[test]
fn the_tools_are_rescaled_only_for_ground_of_another_order() {
    let mut settings = Settings::default();
    settings.radius = 17.0;
    let radii = [0.25, 4.0, 74.0, 90.0, 1.0].map(|spacing_m| {
        settings.fit_to_spacing(spacing_m);
        settings.radius
    });
    assert_eq!(radii, [17.0, 17.0, 400.0, 400.0, 4.0]);
}

#[test]
fn a_stored_list_of_recent_levels_still_opens() {
    let places = Places { current: ".".into(), user: Some("tests/fixtures/user-v1".into()) };
    assert_eq!(places.recent_levels(), ["levels/hill.jarviglevel", "levels/coast.jarviglevel"].map(Path::new));
}
