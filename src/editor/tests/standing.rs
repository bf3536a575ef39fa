//! Placers, Flat View, the Cliff brush, water and decals.

use glam::{Vec3Swizzles, dvec2};

use super::*;
use crate::level::typed;
use crate::space::Pose;

/// 128 m of ground of this shape.
pub(super) fn shaped(height: impl FnMut(DVec2) -> f64) -> Editor {
    let mut level = with_terrain(128.0, 32.0).level().clone();
    let terrain = level.terrain_mut(level.find_terrain(None).unwrap().0).unwrap();
    terrain.heights = crate::terrain::tests::shaped(DVec2::splat(128.0), 1.0, 32.0, height).heights;
    Editor::new(level)
}

fn slope() -> Editor {
    shaped(|at| 20.0 + at.x / 2.0 + at.y / 4.0)
}

fn pose(editor: &Editor, name: &str) -> Pose {
    editor.level().pose(editor.level().find(name).unwrap())
}

fn put(editor: &mut Editor, name: &str, at: [f64; 2], placement: Value) {
    run(
        editor,
        json!({"op": "spawn", "name": name, "mesh": "cube", "at": at, "scale": [8, 2, 4], "placement": placement}),
    );
}

fn dab(editor: &mut Editor, at: [f64; 2], strength: f64) {
    run(editor, json!({"op": "stroke", "tool": "sculpt", "points": [at], "radius": 6, "strength": strength}));
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < 1e-5, "{found} is not {expected}");
}

#[test]
fn each_placer_stands_as_it_should_on_a_slope() {
    let normal = dvec3(-0.5, 1.0, -0.25).normalize();
    let expected = [
        ("surface", 27.0, DVec3::Y),
        ("incline", 27.0, normal),
        ("base", 27.0 - 4.0 / 2.0 - 2.0 / 4.0, DVec3::Y),
        ("line", 27.0, dvec3(-0.5, 1.0, 0.0).normalize()),
        ("plane", 27.0, normal),
    ];
    let mut editor = slope();
    for (kind, height, up) in expected {
        put(&mut editor, kind, [10.0, 8.0], json!(kind));
        assert_near(pose(&editor, kind).position, dvec3(10.0, height, 8.0));
        assert_near(pose(&editor, kind).rotation * DVec3::Y, up);
        run(&mut editor, json!({"op": "set_placement", "entity": kind, "offset": 2}));
        assert!(((pose(&editor, kind).position.y - height) * up.y - 2.0).abs() < 1e-6, "{kind}");
    }
    let askew = DQuat::from_rotation_x(0.3);
    run(&mut editor, json!({"op": "transform", "entity": "plane", "rotation": askew}));
    assert!(editor.level().find("plane").unwrap().upright().abs_diff_eq(askew, 1e-9));
    // Turned a quarter, its length lies along Z.
    run(
        &mut editor,
        json!({"op": "transform", "entity": "line", "rotation": DQuat::from_rotation_y(90_f64.to_radians())}),
    );
    assert_near(pose(&editor, "line").rotation * DVec3::Y, dvec3(0.0, 1.0, -0.25).normalize());
    run(&mut editor, json!({"op": "set_placement", "entity": "line", "kind": "surface"}));
    assert_near(pose(&editor, "line").rotation * DVec3::X, DVec3::NEG_Z);
}

#[test]
fn a_placer_stands_on_the_drawn_triangles_and_base_finds_a_dip_between_its_corners() {
    let mut editor = shaped(|at| {
        [(dvec2(1.0, 1.0), 8.0), (dvec2(21.0, 2.0), -3.0)].iter().find(|it| it.0 == at).map_or(0.0, |it| it.1)
    });
    put(&mut editor, "twisted", [0.5, 0.5], json!("surface"));
    put(&mut editor, "house", [20.0, 0.0], json!("base"));
    assert_eq!(["twisted", "house"].map(|name| pose(&editor, name).position.y), [4.0, -3.0]);
}

#[test]
fn every_change_of_ground_carries_a_still_entity_in_the_same_undo_step() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ground.asc");
    fs::write(&file, "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 128\n7 7\n7 7\n").unwrap();
    let edits = [
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "strength": 3}),
        json!({"op": "erode", "kind": "thermal", "talus": 0, "steps": 4}),
        json!({"op": "add_feature", "id": "r", "kind": "road", "points": [[-30, 5, 0], [30, 5, 0]]}),
        json!({"op": "set_feature", "id": "r", "points": [[-30, 5, 40], [30, 5, 40]]}),
        json!({"op": "generate", "kind": "hills"}),
        json!({"op": "transform", "entity": "Terrain", "translation": [0, 3, 0]}),
        json!({"op": "import", "file": file, "replace": "Terrain"}),
    ];
    let mut editor = slope();
    put(&mut editor, "hut", [0.0, 0.0], json!({"kind": "surface", "offset": 1}));
    for edit in edits {
        let (before, was) = (bytes(editor.level()), pose(&editor, "hut").position);
        run(&mut editor, edit.clone());
        let under = run(&mut editor, json!({"op": "ray", "from": [0, 500, 0], "dir": [0, -1, 0]}))["hit"].clone();
        assert_near(pose(&editor, "hut").position, typed::<DVec3>(under).unwrap() + DVec3::Y);
        assert!(pose(&editor, "hut").position != was, "{edit}");
        run(&mut editor, json!({"op": "undo"}));
        assert!(bytes(editor.level()) == before, "{edit}");
        run(&mut editor, json!({"op": "redo"}));
    }
}

#[test]
fn only_the_entities_on_changed_ground_are_visited_and_none_is_missed() {
    let (mut editor, mut rng) = (slope(), Rng::with_seed(4));
    for index in 0..300 {
        let (at, kind) =
            ([(); 2].map(|()| rng.f64() * 120.0 - 60.0), ["surface", "incline", "base", "line", "plane"][index % 5]);
        let scale = [if index % 50 == 2 { 70.0 } else { 3.0 }, 1.0, 2.0];
        run(&mut editor, json!({"op": "spawn", "mesh": "cube", "at": at, "scale": scale, "placement": kind}));
    }
    for _ in 0..12 {
        let before = editor.level().clone();
        dab(&mut editor, [(); 2].map(|()| rng.f64() * 120.0 - 60.0), -4.0);
        assert!(editor.level().followers_on_changes(&before).len() < 30);
        for entity in editor.level().entities().filter(|entity| entity.placement().is_some()) {
            assert_near(entity.transform.pose.position, editor.level().standing(entity).unwrap().position);
        }
    }
}

#[test]
fn a_slide_keeps_the_offset_a_lift_changes_it_and_a_scaled_thing_stays_standing() {
    let mut editor = slope();
    run(
        &mut editor,
        json!({"op": "spawn", "name": "box", "mesh": "cube", "at": [0, 0], "stand": true, "placement": "surface"}),
    );
    let mut after = |fields: Value| {
        run(&mut editor, fields);
        pose(&editor, "box").position.y
    };
    assert_eq!(after(json!({"op": "place", "entity": "box", "position": [10, 20.5, 0]})), 25.5);
    assert_eq!(after(json!({"op": "transform", "entity": "box", "scale": [1, 4, 1]})), 27.0);
    assert_eq!(after(json!({"op": "transform", "entity": "box", "translation": [10, 30, 0]})), 30.0);
    assert_eq!(after(json!({"op": "place", "entity": "box", "position": [0, 30, 0]})), 25.0);
    assert_eq!(after(json!({"op": "drop", "entity": "box"})), 22.0);
    assert_eq!(after(json!({"op": "set_placement", "entity": "box", "kind": null})), 22.0);
    assert_eq!(after(json!({"op": "generate", "kind": "hills"})), 22.0);
}

#[test]
fn flat_view_moves_what_is_drawn_at_once_and_nothing_that_is_stored() {
    let mut editor = slope();
    put(&mut editor, "hut", [10.0, 8.0], json!({"kind": "incline", "offset": 1}));
    let ask = |editor: &mut Editor| (bytes(editor.level()), run(editor, json!({"op": "probe", "at": [3, 3]})));
    let stored = ask(&mut editor);
    run(&mut editor, json!({"op": "flat_view", "on": true}));
    assert!(ask(&mut editor) == stored);
    let drawn = run(&mut editor, json!({"op": "where", "entity": "hut"}))["drawn"].clone();
    assert_near(typed(drawn["position"].clone()).unwrap(), dvec3(10.0, 1.0, 8.0));
    assert_near(typed::<DQuat>(drawn["rotation"].clone()).unwrap() * DVec3::Y, DVec3::Y);
    assert_eq!(run(&mut editor, json!({"op": "ray", "from": [1, 90, 1], "dir": [0, -1, 0]}))["distance"], 90.0);

    let refusal = try_run(&mut editor, json!({"op": "stroke", "tool": "smooth", "points": [[0, 0]]})).unwrap_err();
    assert!(refusal.to_string().contains("Flat View") && ask(&mut editor) == stored);
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "points": [[3, 3]], "class": 2}));
    put(&mut editor, "shed", [-10.0, 0.0], json!("surface"));
    assert_eq!((ask(&mut editor).1["class"].clone(), pose(&editor, "shed").position.y), (json!(2), 15.0));
}

#[test]
fn a_placer_chooses_the_waters_surface_or_its_bottom() {
    let mut editor = slope();
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "r", "kind": "river", "depth": 5, "points": [[30, 30, -40], [30, 30, 40]]}),
    );
    for (name, x, water) in
        [("boat", -20.0, "surface"), ("wreck", -20.0, "bottom"), ("raft", 30.0, "surface"), ("ford", 30.0, "bottom")]
    {
        put(&mut editor, name, [x, 0.0], json!({"water": water}));
    }
    let heights = |editor: &Editor| ["boat", "wreck", "raft", "ford"].map(|name| pose(editor, name).position.y);
    assert_eq!(heights(&editor), [10.0, 10.0, 29.0, 25.0]);
    run(&mut editor, json!({"op": "set_water", "level": 14}));
    run(&mut editor, json!({"op": "set_feature", "id": "r", "water": false}));
    assert_eq!(heights(&editor), [14.0, 10.0, 25.0, 25.0]);
    let waters = [-20, 10].map(|x| run(&mut editor, json!({"op": "probe", "at": [x, 0]}))["water"].clone());
    assert_eq!(waters, [json!(14.0), Value::Null]);
}

#[test]
fn one_cliff_stroke_makes_level_tiers_with_rock_all_round_and_leaves_the_paint_inside() {
    let mut editor = shaped(|_| 1.0);
    let before = bytes(editor.level());
    run(
        &mut editor,
        json!({"op": "stroke", "tool": "cliff", "points": [[-15, 0], [15, 0]], "radius": 24, "step": 5, "tiers": 2}),
    );
    let terrain = editor.level().find_terrain(None).unwrap().2.clone();
    assert_eq!([0.0, 16.0, 25.0].map(|z| terrain.height_at(dvec2(0.0, z)).unwrap()), [10.0, 5.0, 1.0]);
    for (cell, axis) in
        terrain.layout.rect().grown(-1).squares(1).flat_map(|cell| glam::IVec2::AXES.map(|axis| (cell, axis)))
    {
        assert_eq!(
            terrain.is_broken(cell, axis),
            terrain.heights.get(cell) != terrain.heights.get(cell + axis),
            "{cell}"
        );
    }
    assert!((-15..=15).all(|x| terrain.class_at(dvec2(x.into(), 0.0)) == Some(0)));
    run(&mut editor, json!({"op": "undo"}));
    assert!(bytes(editor.level()) == before);
}

#[test]
fn a_cliff_step_moves_what_stands_beside_the_edge_and_no_stored_height() {
    let mut editor = shaped(|at| if at.x > 0.0 { 8.0 } else { 0.0 });
    put(&mut editor, "hut", [0.95, 0.0], json!("surface"));
    run(&mut editor, json!({"op": "set_class", "class": 0, "cliff_step": 2}));
    assert_near(pose(&editor, "hut").position, dvec3(0.95, 8.0, 0.0));
    assert_eq!(run(&mut editor, json!({"op": "probe", "at": [0.75, 0]}))["height"], 6.0);
}

#[test]
fn a_released_dressed_level_opens_whole() {
    let mut editor =
        Editor::new(crate::storage::tests::open_file(Path::new("tests/fixtures/dressed-v1.jarviglevel")).unwrap());
    assert!(bytes(editor.level()) == fs::read("tests/fixtures/dressed-v1.jarviglevel").unwrap());
    let decal = editor.level().find("Mark").unwrap().decal().unwrap().clone();
    assert_eq!((decal.color, decal.opacity, decal.round), (dvec3(0.0, 0.5, 1.0), 0.5, false));
    let terrain = editor.level().find_terrain(None).unwrap().2;
    assert!(!terrain.broken_cells(terrain.layout.rect()).is_empty() && terrain.scatter.count() > 20);
    run(&mut editor, json!({"op": "stroke", "tool": "set_height", "points": [[-8, -8]], "radius": 1e5, "height": 3}));
    let log = pose(&editor, "Log");
    assert!((log.position.y - 3.5).abs() < 1e-3 && log.position.xz() == dvec2(-8.0, -8.0));
}
