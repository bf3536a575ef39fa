//! Crop, resample, resize and a replacing import, and the limits of height.

use glam::{DVec3, IVec2, dvec3};
use serde_json::{Value, json};

use super::{bytes, run, with_terrain};
use crate::editor::Editor;
use crate::grid::Grid;
use crate::level::extension::TerrainExtension;

fn position(editor: &mut Editor, entity: &str) -> DVec3 {
    serde_json::from_value(run(editor, json!({"op": "where", "entity": entity}))["position"].clone()).unwrap()
}

fn probe(editor: &mut Editor, x: f64, z: f64) -> (f64, u64) {
    let answer = run(editor, json!({"op": "probe", "at": [x, z]}));
    (answer["height"].as_f64().unwrap(), answer["class"].as_u64().unwrap())
}

fn record(editor: &Editor) -> &TerrainExtension {
    editor.level().find("Terrain").unwrap().extension()
}

fn run_all(editor: &mut Editor, commands: impl IntoIterator<Item = Value>) {
    for command in commands {
        run(editor, command);
    }
}

#[track_caller]
fn assert_at(editor: &mut Editor, entity: &str, expected: DVec3) {
    let found = position(editor, entity);
    assert!(found.distance(expected) < 1e-4, "{entity} is at {found}, and not at {expected}");
}

/// A pad 10 m high about [80, 80], with things of every kind on it.
fn village(in_areas: bool) -> Editor {
    let mut editor = with_terrain(256.0, 64.0);
    run_all(
        &mut editor,
        [
            json!({"op": "split", "on": in_areas}),
            json!({"op": "add_feature", "id": "pad", "kind": "pad", "height": 10, "points": [[48, 48], [112, 48], [112, 112], [48, 112]]}),
            json!({"op": "spawn", "name": "House", "mesh": "cube", "at": [80, 80], "scale": [6, 4, 6], "stand": true}),
            json!({"op": "spawn", "name": "Chimney", "mesh": "cube", "at": [82, 14.5, 80]}),
            json!({"op": "spawn", "name": "Well", "mesh": "cube", "at": [60, 100], "stand": true}),
            json!({"op": "regroup", "entity": ["Chimney", "Well"], "parent": "House"}),
            json!({"op": "spawn", "name": "Start", "kind": "player_start", "at": [100, 60], "placement": {"offset": 1}}),
            json!({"op": "spawn", "name": "Middle", "kind": "player_start", "at": [0, 0], "placement": "surface"}),
            json!({"op": "spawn", "name": "Guard", "kind": "character", "at": [64, 64]}),
            json!({"op": "spawn", "name": "Mark", "kind": "decal", "at": [96, 96]}),
            json!({"op": "spawn", "name": "Beacon", "mesh": "cube", "at": [500, 3, 0]}),
        ],
    );
    editor
}

#[test]
fn resizing_takes_along_all_that_stands_on_the_ground_in_one_step() {
    for in_areas in [false, true] {
        let mut editor = village(in_areas);
        let [guard, elbow] = ["Guard", "Elbow.L"].map(|name| position(&mut editor, name));
        run(&mut editor, json!({"op": "resize", "width": 128, "height_scale": 3}));
        assert_eq!(probe(&mut editor, 40.0, 40.0).0, 30.0);
        assert_at(&mut editor, "House", dvec3(40.0, 32.0, 40.0));
        assert_at(&mut editor, "Chimney", dvec3(42.0, 34.5, 40.0));
        assert_at(&mut editor, "Well", dvec3(30.0, 30.5, 50.0));
        assert_at(&mut editor, "Start", dvec3(50.0, 31.0, 30.0));
        assert_at(&mut editor, "Middle", DVec3::ZERO);
        assert_at(&mut editor, "Guard", guard + dvec3(-32.0, 20.0, -32.0));
        assert_at(&mut editor, "Elbow.L", elbow + dvec3(-32.0, 20.0, -32.0));
        assert_at(&mut editor, "Mark", dvec3(48.0, 30.0, 48.0));
        assert_at(&mut editor, "Beacon", dvec3(500.0, 3.0, 0.0));
        assert_eq!(editor.level().find("Mark").unwrap().transform.scale, dvec3(4.0, 1.0, 4.0));
        run(&mut editor, json!({"op": "undo"}));
        assert_at(&mut editor, "House", dvec3(80.0, 12.0, 80.0));
        assert_eq!(probe(&mut editor, 80.0, 80.0).0, 10.0);
    }
}

#[test]
fn cropping_and_resampling_move_no_entity_and_a_crop_names_those_that_it_leaves_behind() {
    let mut editor = village(false);
    let names = ["House", "Chimney", "Well", "Start", "Guard", "Mark", "Beacon", "Middle"];
    let before = names.map(|name| position(&mut editor, name));
    run(&mut editor, json!({"op": "crop", "min": [30, 20], "max": [128, 128]}));
    assert!(editor.take_warnings()[0].ends_with("1 of them"));
    run(&mut editor, json!({"op": "resample", "spacing": 2}));
    for (name, before) in names.into_iter().zip(before) {
        assert_at(&mut editor, name, before);
    }
}

#[test]
fn a_crop_keeps_the_bits_of_sculpted_ground() {
    let mut editor = village(false);
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "set_height", "height": 0.001, "points": [[80, 80]], "radius": 40}),
    );
    let heights = |editor: &Editor, first: i32| {
        let rect = crate::grid::SampleRect { min: IVec2::splat(first), max: IVec2::splat(first + 129) };
        editor.level().find_terrain(None).unwrap().2.heights.read(rect)
    };
    let before = heights(&editor, 128);
    run(&mut editor, json!({"op": "crop", "min": [0, 0], "max": [128, 128]}));
    assert!(heights(&editor, 0) == before);
}

#[test]
fn rules_cliff_steps_and_a_boat_follow_a_resize() {
    let mut editor = with_terrain(64.0, 64.0);
    run_all(
        &mut editor,
        [
            json!({"op": "set_class", "class": 2, "cliff_step": 1.5}),
            json!({"op": "auto_paint", "rules": [{"class": 4, "height": [10, null], "slope": [0, 45]}]}),
            json!({"op": "set_water", "level": 5}),
            json!({"op": "spawn", "name": "Boat", "mesh": "cube", "at": [8, 5.2, 0]}),
            json!({"op": "resize", "width": 32, "height_scale": 2}),
        ],
    );
    assert_at(&mut editor, "Boat", dvec3(4.0, 10.2, 0.0));
    let rule = record(&editor).auto_paint.as_ref().unwrap().rules[0];
    assert_eq!(rule.height.0, [Some(20.0), None]);
    // A rise of 1 in 1 has become 4 in 1.
    assert!((rule.slope.0[1].unwrap() - 75.963_757).abs() < 1e-5);
    assert_eq!(record(&editor).palette.entry(2).unwrap().cliff_step, Some(3.0));
    run(&mut editor, json!({"op": "resample", "spacing": 0.125}));
    assert_eq!(record(&editor).palette.entry(2).unwrap().cliff_step, Some(0.75));
}

#[test]
fn a_new_area_continues_the_natural_ground_after_a_crop_and_a_resize() {
    let [mut reshaped, mut wide] = [1024.0, 2048.0].map(|size_m| with_terrain(size_m, 64.0));
    for editor in [&mut reshaped, &mut wide] {
        run(editor, json!({"op": "generate", "kind": "dunes", "size": 300, "height": 40}));
    }
    run_all(
        &mut reshaped,
        [
            json!({"op": "crop", "min": [0, 0], "max": [512, 512]}),
            json!({"op": "resize", "width": 1024, "height_scale": 3}),
            json!({"op": "add_area", "area": [1, 0]}),
        ],
    );
    assert!((probe(&mut reshaped, 1200.0, 100.0).0 - 3.0 * probe(&mut wide, 856.0, 306.0).0).abs() < 1e-3);
}

#[test]
fn a_replacing_import_changes_only_the_base() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new.r32");
    // The same size, another resolution, and twice the size.
    for (samples, spacing_m, across) in [(257, 1.0, 1.0), (33, 8.0, 1.0), (257, 2.0, 2.0)] {
        std::fs::write(&file, bytemuck::cast_slice(&Grid::from_fn(IVec2::splat(samples), |_| 7.0_f32).samples))
            .unwrap();
        let mut editor = village(false);
        run_all(
            &mut editor,
            [
                json!({"op": "add_feature", "id": "lane", "kind": "road", "width": 20, "points": [[-120, 2, -64], [120, 2, -64]]}),
                json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[-64, -64]], "radius": 9}),
                json!({"op": "stroke", "tool": "sculpt", "points": [[-64, 64]], "radius": 60, "strength": 5}),
                json!({"op": "spawn", "name": "Rock", "mesh": "cube", "at": [-64, 64], "stand": true}),
            ],
        );
        let before = bytes(editor.level());
        run(
            &mut editor,
            json!({"op": "import", "file": file, "replace": "Terrain", "options": {"spacing": spacing_m, "byte_order": "le"}}),
        );
        let mut at = |x: f64, z: f64| probe(&mut editor, x * across, z * across);
        assert_eq!([at(-64.0, -64.0), at(64.0, -64.0), at(0.0, -16.0)], [(2.0, 3), (2.0, 5), (7.0, 0)]);
        let hill = at(-64.0, 64.0).0;
        assert!((hill - 12.0).abs() < 0.05);
        assert_at(&mut editor, "Rock", dvec3(-64.0 * across, hill + 0.5, 64.0 * across));
        assert_at(&mut editor, "Middle", dvec3(0.0, 7.0, 0.0));
        assert_at(&mut editor, "House", dvec3(80.0 * across, 12.0, 80.0 * across));
        run(&mut editor, json!({"op": "undo"}));
        assert!(bytes(editor.level()) == before);
    }
}

#[test]
fn roads_and_pads_follow_a_new_base_that_is_far_from_the_old() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("high.r32");
    std::fs::write(&file, bytemuck::cast_slice(&Grid::from_fn(IVec2::splat(257), |_| 900.0_f32).samples)).unwrap();
    let mut editor = with_terrain(256.0, 1.0);
    run_all(
        &mut editor,
        [
            json!({"op": "add_feature", "id": "lane", "kind": "road", "points": [[-120, 2, -64], [120, 2, -64]]}),
            json!({"op": "add_feature", "id": "yard", "kind": "pad", "height": 3, "points": [[0, 0], [40, 0], [0, 40]]}),
            json!({"op": "spawn", "name": "Rock", "mesh": "cube", "at": [10, 10], "stand": true}),
            json!({"op": "import", "file": file, "replace": "Terrain", "options": {"spacing": 1, "byte_order": "le"}}),
        ],
    );
    assert_eq!([probe(&mut editor, 0.0, -64.0).0, probe(&mut editor, 10.0, 10.0).0], [902.0, 903.0]);
    assert_at(&mut editor, "Rock", dvec3(10.0, 903.5, 10.0));
}

#[test]
fn a_large_terrain_has_room_for_a_mountain() {
    let mut editor = with_terrain(2048.0, 64.0);
    run(&mut editor, json!({"op": "stroke", "tool": "stamp", "shape": "mountain", "points": [[0, 0]], "radius": 900}));
    assert_eq!((probe(&mut editor, 0.0, 0.0).0, editor.take_warnings()), (450.0, Vec::new()));
}

#[test]
fn every_brush_says_when_it_is_clamped_and_only_then() {
    let brushes = [
        json!({"tool": "sculpt", "strength": 9}),
        json!({"tool": "sculpt", "strength": 9, "invert": true}),
        json!({"tool": "set_height", "height": 9}),
        json!({"tool": "noise", "strength": 30}),
        json!({"tool": "stamp", "height": 9}),
        json!({"tool": "cliff", "step": 9}),
    ];
    for mut stroke in brushes {
        (stroke["op"], stroke["points"], stroke["radius"]) = (json!("stroke"), json!([[0, 0]]), json!(20));
        let mut editor = with_terrain(64.0, 64.0);
        run_all(&mut editor, [stroke.clone(), json!({"op": "undo"})]);
        assert_eq!(editor.take_warnings(), [""; 0], "{stroke}");
        let limits = json!({"height_min": -2, "height_max": 2});
        run(&mut editor, json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": limits}));
        // The second finds the ground at the limit already.
        for _ in 0..2 {
            run(&mut editor, stroke.clone());
            assert!(editor.take_warnings()[0].contains("clamped to the terrain's limits, -2 m to 2 m"), "{stroke}");
        }
    }
}

#[test]
fn features_and_erosion_are_never_clamped() {
    let mut editor = with_terrain(64.0, 64.0);
    run_all(
        &mut editor,
        [
            json!({"op": "add_feature", "id": "a", "kind": "pad", "height": 900, "points": [[-99, -99], [99, -99], [0, 300]]}),
            json!({"op": "bake_feature", "id": "a"}),
            json!({"op": "erode", "kind": "thermal", "steps": 2}),
        ],
    );
    assert_eq!((probe(&mut editor, 0.0, 0.0).0, editor.take_warnings()), (900.0, Vec::new()));
}
