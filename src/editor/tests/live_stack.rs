//! That a live stack is always what a build from nothing gives: after any edits, in files, in areas and in merges.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::features::ground;
use super::{bytes, edit, run, runs_of, try_run, with_terrain};
use crate::editor::Editor;
use crate::editor::deriving::Deriving;
use crate::editor::session::project::Places;
use crate::grid::AreaKey;
use crate::level::Level;
use crate::level::versioning::merge::{Choice, merge};
use crate::property_test::check;
use crate::storage::level_file;
use crate::terrain::Terrain;

const KINDS: [&str; 11] =
    ["river", "lake", "row", "landform", "erosion", "paint_rules", "biome", "sculpt", "paint", "road", "copy"];

fn any_mask(rng: &mut Rng) -> Value {
    match rng.u8(..12) {
        0 => json!({"slope": [null, 20], "fade": {"slope": 5}}),
        1 => json!({"height": [4, null], "fade": {"height": 2}}),
        2 => json!({"curvature": [0, null], "fade": {"curvature": 2}}),
        3 => json!({"aspect": [-60, 60]}),
        4 => json!({"flow": [null, 0.4], "fade": {"flow": 0.2}}),
        5 => json!({"deposit": [null, 0.2]}),
        6 => json!({"class": 0, "weight": [0.5, null], "fade": {"weight": 0.3}}),
        7 => json!({"noise": [0.4, null], "size": 20}),
        8 => json!({"road": [6, null], "fade": {"road": 3}}),
        9 => json!({"water": [null, 9], "fade": {"water": 2}}),
        10 => json!({"field": [0.3, null], "hedge": [2, null], "size": 25}),
        _ => json!({}),
    }
}

/// An edit of a live stack, within 70 m of the centre. Some are refused.
pub(super) fn stack_edit(rng: &mut Rng) -> Value {
    let kind = rng.choice(KINDS).unwrap();
    let id = format!("{kind}{}", if rng.u8(..4) == 0 { " 2" } else { "" });
    let [a, b, c] = [(); 3].map(|()| [rng.i8(-60..60), rng.i8(-60..60)]);
    let own = match kind {
        "landform" => json!({"shape": rng.choice(["hills", "canyon"]), "seed": rng.u8(..3), "size": 70, "height": 12}),
        "erosion" => {
            json!({"method": rng.choice(["hydraulic", "thermal"]), "strength": rng.u8(1..3), "talus": 0.1, "steps": 6})
        }
        "paint_rules" => json!({"ragged": 0.4, "rules": [
            {"class": 2, "slope": [rng.u8(5..25), null], "fade": {"slope": 6}},
            {"class": 1, "flow": [0.4, null], "opacity": 0.7},
        ]}),
        "biome" => {
            json!({"models": ["pine", "bush"], "density": 4, "spacing": rng.u8(..6), "clusters": 0.5, "seed": rng.u8(..3)})
        }
        "road" | "river" | "row" => json!({"points": [a, b]}),
        "lake" => json!({"points": [a]}),
        "copy" => json!({"points": [a], "from": b, "radius": 14, "rotation": rng.u8(..)}),
        _ => json!({}),
    };
    let with = |mut line: Value, more: Value| {
        line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        line
    };
    let set = |fields| with(json!({"op": "set_feature", "id": id}), fields);
    let stroke = |fields| with(json!({"op": "stroke", "points": [a, b], "radius": 11, "strength": 1}), fields);
    match rng.u8(..34) {
        0..10 => with(json!({"op": "add_feature", "id": id, "kind": kind, "index": rng.u8(..2)}), own),
        10..12 => set(own),
        12..15 => set(json!({"only": any_mask(rng)})),
        15 => set(json!({"points": [a, b, c], "blend": 5})),
        16 => set(json!({"opacity": rng.choice([0.0, 0.5, 1.0])})),
        17 => set(json!({"index": rng.u8(..4)})),
        18 => set(json!({"enabled": rng.bool(), "solo": rng.u8(..4) == 0})),
        19 => json!({"op": rng.choice(["delete_feature", "bake_feature", "duplicate_feature"]), "id": id}),
        20..24 => stroke(
            json!({"tool": rng.choice(["sculpt", "smooth"]), "layer": rng.choice([None, Some("base"), Some("sculpt")])}),
        ),
        24..27 => stroke(json!({
            "tool": "paint", "class": rng.u8(..4), "opacity": 0.5,
            "mode": rng.choice(["paint", "paint", "erase", "blur"]), "layer": rng.choice([None, Some("base"), Some("paint")]),
        })),
        27 => stroke(json!({"tool": "paint", "layer": id, "mask": true, "opacity": 0.7})),
        28 => json!({"op": "scatter", "points": [a, b], "erase": true, "radius": 9}),
        29 => json!({"op": "scatter", "points": [a], "restore": true, "radius": 30}),
        30 => json!({"op": "set_water", "level": rng.choice([None, Some(3), Some(5)])}),
        31 => json!({"op": "spawn", "mesh": "cube", "at": a, "scale": [7, 3, 5], "placement": "base"}),
        _ => json!({"op": rng.choice(["undo", "undo", "redo"])}),
    }
}

/// The same layers and entries, with nothing kept of what was derived from them.
fn cold(terrain: &Terrain) -> Terrain {
    let Some(stack) = &terrain.stack else { return terrain.clone() };
    let mut bare =
        Terrain { scatter: terrain.scatter.carried(&terrain.layout, &terrain.layout, |at| at), ..terrain.clone() };
    bare.maps.retain(|channel| !channel.is_derived());
    bare.derivation = Default::default();
    bare.derivation.props = terrain.derivation.props.clone();
    let mut built = bare.with_layers(stack.layers.clone(), &terrain.features().into());
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| built.derive());
    built
}

#[track_caller]
fn assert_same(a: &Terrain, b: &Terrain, after: impl std::fmt::Debug) {
    assert_eq!(a.heights.changes_since(&b.heights, a), [], "heights, after {after:?}");
    assert_eq!(a.paint_changes_since(b), [], "paint, after {after:?}");
    assert!(a.scatter == b.scatter, "plants, after {after:?}");
}

fn add_land(editor: &mut Editor) {
    let lines = [
        json!({"id": "landform", "kind": "landform", "size": 80, "height": 14}),
        json!({"id": "sculpt", "kind": "sculpt"}),
        json!({"id": "erosion", "kind": "erosion"}),
        json!({"id": "paint_rules", "kind": "paint_rules", "rules": [{"class": 2, "slope": [14, null], "fade": {"slope": 4}}]}),
        json!({"id": "biome", "kind": "biome", "models": ["oak"], "only": {"class": 0}}),
        json!({"id": "paint", "kind": "paint"}),
    ];
    for mut line in lines {
        line["op"] = json!("add_feature");
        run(editor, line);
    }
}

fn land() -> Level {
    let mut editor = with_terrain(128.0, 64.0);
    add_land(&mut editor);
    editor.level().clone()
}

pub(super) fn after(level: &Level, lines: &[Value]) -> Level {
    let mut editor = Editor::new(level.clone());
    lines.iter().for_each(|line| drop(run(&mut editor, line.clone())));
    editor.level().clone()
}

pub(super) fn terrain(level: &Level) -> &Terrain {
    level.find_terrain(None).unwrap().2
}

#[test]
fn any_edits_to_a_stack_equal_its_cold_build_and_reopen_with_nothing_to_derive() {
    let start = land();
    check(10, runs_of(40, stack_edit), |lines| {
        let mut editor = Editor::new(start.clone());
        for line in lines {
            if try_run(&mut editor, line.clone()).is_ok() {
                assert_same(ground(&editor), &cold(ground(&editor)), &line);
            }
        }
        let file = bytes(editor.level());
        let reopened = level_file::parse(str::from_utf8(&file).unwrap()).unwrap();
        assert!(terrain(&reopened).stack.as_ref().is_none_or(|stack| !stack.rederived && !stack.overruled));
        assert!(bytes(&reopened) == file);
    });
}

fn places(folder: &Path) -> Places {
    Places { current: Default::default(), user: Some(folder.into()) }
}

/// A strip whose middle is the border between two areas.
fn strip() -> Editor {
    let mut editor = Editor::new(Level::new("Strip").unwrap());
    run(&mut editor, json!({"op": "add_terrain", "size": [1024, 32], "chunk": 32}));
    add_land(&mut editor);
    editor
}

#[test]
fn a_stack_in_areas_that_is_saved_and_reopened_as_it_goes_equals_the_whole() {
    let start = strip().level().clone();
    check(4, runs_of(24, stack_edit), |lines| {
        let folder = tempfile::tempdir().unwrap();
        let (places, path) = (places(folder.path()), folder.path().join("a.jarviglevel"));
        let [mut whole, mut split] = [(); 2].map(|()| Editor::new(start.clone()));
        run(&mut split, json!({"op": "split", "on": true}));
        for lines in lines.chunks(4) {
            places.save_level(split.level(), &split.assets, &path).unwrap();
            let opened = places.open(&path).unwrap();
            assert_eq!(opened.warnings, [""; 0]);
            split = opened.editor;
            for line in lines.iter().filter(|line| !matches!(line["op"].as_str(), Some("undo" | "redo"))) {
                assert_eq!(
                    try_run(&mut whole, line.clone()).is_ok(),
                    try_run(&mut split, line.clone()).is_ok(),
                    "{line}"
                );
                assert_same(ground(&whole), ground(&split), line);
            }
            assert_eq!(whole.level().state_hash(), split.level().state_hash());
        }
    });
}

#[test]
fn opening_a_world_reads_no_area_and_mends_one_from_an_older_stack() {
    let folder = tempfile::tempdir().unwrap();
    let (places, path) = (places(folder.path()), folder.path().join("a.jarviglevel"));
    let mut editor = strip();
    run(&mut editor, json!({"op": "split", "on": true}));
    places.save_level(editor.level(), &editor.assets, &path).unwrap();
    let opened = places.open(&path).unwrap().editor;
    assert!(opened.level().is_derived() && !ground(&opened).store().unwrap().is_resident(AreaKey([1, 0])));

    let area = folder.path().join("a.areas/x0001_z0000.jarviglevel");
    let older = std::fs::read(&area).unwrap();
    run(&mut editor, json!({"op": "set_feature", "id": "landform", "seed": 9}));
    places.save_level(editor.level(), &editor.assets, &path).unwrap();
    std::fs::write(&area, older).unwrap();
    let mended = places.open(&path).unwrap();
    assert!(mended.warnings[0].contains("derived again"), "{:?}", mended.warnings);
    assert_same(ground(&mended.editor), ground(&editor), "opening");
    places.save_level(mended.editor.level(), &mended.editor.assets, &path).unwrap();
    assert_eq!(places.open(&path).unwrap().warnings, [""; 0]);
}

#[test]
fn a_file_is_believed_only_while_its_record_matches() {
    let level = land();
    let mut file: Value = serde_json::from_slice(&bytes(&level)).unwrap();
    let reopen = |file: &Value| level_file::parse(&file.to_string()).unwrap();
    let own = "/entities/2/components/1/landwright";
    // Without its stored plants it has none, so they were not grown anew.
    file.pointer_mut(own).unwrap()["layers"]["scatter"] = json!({});
    assert!(terrain(&level).scatter.count() > 100 && terrain(&reopen(&file)).scatter.count() == 0);
    file.pointer_mut(own).unwrap()["features"][0]["seed"] = json!(7);
    let wanted = after(&level, &[json!({"op": "set_feature", "id": "landform", "seed": 7})]);
    assert_same(terrain(&reopen(&file)), terrain(&wanted), "an edit of the text");
}

#[test]
fn heights_that_another_program_changed_win_over_a_live_stack() {
    let level = land();
    let raised =
        after(&level, &[json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": 5})]);
    let [mut file, other] = [&level, &raised].map(|level| serde_json::from_slice::<Value>(&bytes(level)).unwrap());
    let heights = "/entities/2/components/1/heights";
    *file.pointer_mut(heights).unwrap() = other.pointer(heights).unwrap().clone();
    let reopened = level_file::parse(&file.to_string()).unwrap();
    assert_same(terrain(&reopened), terrain(&raised), "another program's edit");
    assert!(terrain(&reopened).stack.as_ref().unwrap().overruled);
}

#[test]
fn a_deferred_edit_shows_a_draft_and_ends_as_a_direct_one_with_nothing_left_for_undo() {
    let mut editor = with_terrain(512.0, 64.0);
    add_land(&mut editor);
    let before = editor.level().clone();
    let line = json!({"op": "set_feature", "id": "landform", "seed": 3});
    let applied = editor.job(vec![edit(line.clone())]).unwrap().deferring().run(&Default::default()).unwrap();
    editor.commit(applied).unwrap();
    assert!(!editor.level().is_derived());
    let wanted = after(&before, &[line]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jarviglevel");
    places(folder.path()).save_level(editor.level(), &editor.assets, &path).unwrap();
    let saved = crate::storage::tests::open_file(&path).unwrap();
    assert!(!terrain(&saved).stack.as_ref().unwrap().rederived && bytes(&saved) == bytes(&wanted));

    let mut deriving = Deriving::start(&editor, || {});
    while !deriving.show_draft(&mut editor) {
        std::thread::yield_now();
    }
    let draft = terrain(&editor.drawn()).clone();
    assert_eq!(draft.layout.spacing_m, 4.0);
    let miss = |level: &Level| {
        let places = (-20..20).map(|x| glam::dvec2(f64::from(x) * 12.0, 40.0));
        places.map(|at| (draft.height_at(at).unwrap() - terrain(level).height_at(at).unwrap()).abs()).sum::<f64>()
    };
    assert!(miss(&wanted) < miss(&before) / 2.0);
    deriving.finish_within(&mut editor, std::time::Duration::MAX).unwrap().unwrap();
    assert!(editor.undo() && editor.level().is_derived() && editor.redo() && editor.level().is_derived());
    assert_same(terrain(&editor.drawn()), terrain(&wanted), "deriving");
}

#[test]
fn entries_merge_by_id_and_field_with_their_layers_and_glades() {
    let base = land();
    let dab = |x: i32| json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "radius": 9, "strength": 3, "layer": "sculpt"});
    let glade = |x: i32| json!({"op": "scatter", "erase": true, "points": [[x, 20]], "radius": 12});
    let ours = [json!({"op": "set_feature", "id": "landform", "seed": 5}), dab(-30), glade(-4)];
    let theirs = [json!({"op": "set_feature", "id": "landform", "height": 20}), dab(30), glade(4)];
    let merged = merge(&base, &after(&base, &ours), &after(&base, &theirs), &|_| Choice::Ours).unwrap();
    assert!(merged.conflicts.is_empty(), "{:?}", merged.conflicts);
    let both = after(&base, &[[dab(-30), dab(30), glade(-4), glade(4)].as_slice(), &ours[..1], &theirs[..1]].concat());
    let miss =
        |at: glam::DVec2| (terrain(&merged.level).height_at(at).unwrap() - terrain(&both).height_at(at).unwrap()).abs();
    assert!((-50..50).all(|x| miss(glam::dvec2(x.into(), 0.0)) < 0.1));
    assert_same(terrain(&merged.level), &cold(terrain(&merged.level)), "a merge");
    assert!(
        [-10.0, 10.0].iter().all(|&x| terrain(&merged.level).instance_near(glam::dvec2(x, 20.0), 5.0, None).is_none())
    );
}

#[test]
fn deleting_a_layer_that_the_other_side_worked_in_is_a_conflict() {
    let dab = |x: i32| json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[x, 0]], "layer": "paint"});
    let base = after(&land(), &[dab(-30)]);
    let [ours, theirs] = [json!({"op": "delete_feature", "id": "paint"}), dab(30)].map(|line| after(&base, &[line]));
    for (choice, wanted) in [(Choice::Ours, &ours), (Choice::Theirs, &theirs)] {
        let merged = merge(&base, &ours, &theirs, &|_| choice).unwrap();
        assert_eq!(
            Vec::from_iter(merged.conflicts.iter().map(|it| &it.cause)),
            ["ours deleted it, and theirs worked in it"]
        );
        assert_same(terrain(&merged.level), terrain(wanted), choice);
    }
}

#[test]
fn the_stored_stack_and_recipe_of_version_1_open_whole() {
    let mut editor =
        Editor::new(crate::storage::tests::open_file("tests/fixtures/live-v1.jarviglevel".as_ref()).unwrap());
    assert!(!ground(&editor).stack.as_ref().unwrap().rederived && ground(&editor).scatter.count() > 0);
    assert_same(ground(&editor), &cold(ground(&editor)), "opening");
    run(&mut editor, json!({"op": "add_recipe", "file": "tests/fixtures/recipe-v1.lwrecipe"}));
    assert!(ground(&editor).features().iter().any(|feature| feature.id == "Woods 2"));
}
