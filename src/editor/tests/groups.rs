//! Rigid groups, blocks, prefabs, and lining things up.

use glam::DQuat;

use super::live_stack::after;
use super::paths::land;
use super::*;
use crate::level::versioning::merge::{Choice, merge};

const WALLS: [(&str, [f64; 3]); 3] = [("West", [-3.0, 1.0, 0.0]), ("East", [3.0, 1.0, 0.0]), ("Roof", [0.0, 2.5, 2.0])];

/// Three cubes of 2 m that follow level ground, grouped as "Room".
fn room() -> Editor {
    let mut editor = with_terrain(128.0, 64.0);
    for (name, at) in WALLS {
        run(&mut editor, json!({"op": "spawn", "name": name, "mesh": "cube", "at": at, "scale": [2, 2, 2]}));
        run(&mut editor, json!({"op": "set_placement", "entity": name, "kind": "surface"}));
    }
    run(&mut editor, json!({"op": "group", "entity": WALLS.map(|it| it.0), "name": "Room"}));
    editor
}

fn place_of(level: &Level, name: &str) -> DVec3 {
    level.pose(level.find(name).unwrap()).position
}

#[track_caller]
fn assert_walls(level: &Level, moved: impl Fn(DVec3) -> DVec3) {
    for (name, at) in WALLS {
        assert!(place_of(level, name).distance(moved(at.into())) < 1e-5, "{name}: {}", place_of(level, name));
    }
}

fn raise(by: f64) -> Value {
    json!({"op": "stroke", "tool": "sculpt", "points": [[0, 1]], "radius": 4, "strength": by})
}

#[test]
fn a_group_follows_the_ground_moves_turns_and_scales_as_one() {
    let mut editor = room();
    assert_walls(editor.level(), |at| at);
    let origin = dvec3(0.0, 0.0, 1.0);
    assert_eq!(place_of(editor.level(), "Room"), origin);
    assert_walls(&after(editor.level(), &[raise(3.0)]), |at| at + DVec3::Y * 3.0);

    let turn = DQuat::from_rotation_y(1.0);
    run(&mut editor, json!({"op": "place", "entity": "Room", "position": [20, 0, 5], "rotation": turn}));
    run(&mut editor, json!({"op": "transform", "entity": "Room", "scale": [2, 3, 1]}));
    assert_walls(editor.level(), |at| dvec3(20.0, 0.0, 5.0) + turn * ((at - origin) * dvec3(2.0, 3.0, 1.0)));
    assert_eq!(editor.level().find("Roof").unwrap().transform.scale, dvec3(4.0, 6.0, 2.0));

    run(&mut editor, json!({"op": "duplicate", "entity": "Room", "offset": [0, 0, -30]}));
    assert!((place_of(editor.level(), "Roof 2") - place_of(editor.level(), "Roof")).distance(DVec3::Z * -30.0) < 1e-9);
    let reopened = level_file::parse(str::from_utf8(&bytes(editor.level())).unwrap()).unwrap();
    assert!(
        reopened.entities().all(|it| it.engine_refusals().is_empty()) && reopened.find("Room 2").unwrap().is_group()
    );
}

#[test]
fn a_group_keeps_its_shape_when_the_land_is_stretched() {
    let mut editor = room();
    run(&mut editor, json!({"op": "place", "entity": "Room", "position": [10, 0, 1]}));
    run(&mut editor, json!({"op": "resize", "width": 256}));
    assert_walls(editor.level(), |at| at + dvec3(20.0, 0.0, 1.0));
}

#[test]
fn ungrouping_leaves_all_in_place_and_bad_groups_are_refused() {
    let mut editor = room();
    for (line, words) in [
        (json!({"op": "group", "entity": ["Room", "Terrain"]}), "Terrain: cannot be in a group"),
        (json!({"op": "group", "entity": []}), "lists nothing"),
        (json!({"op": "ungroup", "entity": "West"}), "is not a group"),
        (json!({"op": "set_placement", "entity": "West", "kind": "base"}), "follows its group"),
        (json!({"op": "spawn", "block": "box", "mesh": "cube"}), "exactly one of"),
    ] {
        let message = try_run(&mut editor, line).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    run(&mut editor, json!({"op": "ungroup", "entity": "Room"}));
    assert!(editor.level().find("Room").is_err());
    assert_walls(editor.level(), |at| at);
}

#[test]
fn one_branch_moves_a_group_while_the_other_changes_its_inside_or_its_ground() {
    let base = room().level().clone();
    let moved = after(&base, &[json!({"op": "place", "entity": "Room", "position": [10, 0, 1]})]);
    let inside = after(
        &base,
        &[
            json!({"op": "place", "entity": "Roof", "position": [0, 4, 2]}),
            json!({"op": "spawn", "name": "Lamp", "kind": "point_light", "at": [1, 2, 0]}),
            json!({"op": "regroup", "entity": "Lamp", "parent": "Room"}),
            raise(2.0),
        ],
    );
    for [ours, theirs] in [[&moved, &inside], [&inside, &moved]] {
        let merged = merge(&base, ours, theirs, &|_| Choice::Ours).unwrap();
        assert!(merged.conflicts.is_empty(), "{:?}", merged.conflicts);
        for (name, at) in [("West", [7.0, 1.0, 0.0]), ("Roof", [10.0, 4.0, 2.0]), ("Lamp", [11.0, 2.0, 0.0])] {
            assert!(
                place_of(&merged.level, name).distance(at.into()) < 1e-6,
                "{name}: {}",
                place_of(&merged.level, name)
            );
        }
    }
}

fn walked(editor: &mut Editor, from: [f64; 2], seconds: f64) -> DVec3 {
    let answer = run(editor, json!({"op": "play", "from": from, "walk": [0, -1], "seconds": seconds}));
    serde_json::from_value(answer["position"].clone()).unwrap()
}

#[test]
fn stairs_and_wedges_are_climbed_a_doorway_is_passed_and_the_rest_block() {
    let mut editor = with_terrain(128.0, 64.0);
    for (block, x) in [("stairs", 0), ("wedge", 10), ("doorway", 20), ("cylinder", 30), ("box", 40)] {
        run(&mut editor, json!({"op": "spawn", "name": block, "block": block, "at": [x, 0], "stand": true}));
    }
    // Each is 2 m high and 4 m long.
    assert!([0.0, 10.0].map(|x| walked(&mut editor, [x, 4.0], 1.95).y).iter().all(|y| (1.85..=2.0).contains(y)));
    let stopped = [20.0, 21.2, 30.0, 40.0].map(|x| walked(&mut editor, [x, 4.0], 1.6).z > 0.0);
    assert_eq!(stopped, [false, true, true, true]);

    // Stretched, it has more steps, and the door keeps its size.
    run(&mut editor, json!({"op": "transform", "entity": "stairs", "translation": [0, 3, 0], "scale": [2, 6, 12]}));
    run(&mut editor, json!({"op": "transform", "entity": "doorway", "scale": [9, 3, 0.25]}));
    assert!(walked(&mut editor, [0.0, 8.0], 4.6).y > 5.7 && walked(&mut editor, [21.2, 4.0], 1.6).z > 0.0);
    assert!(editor.level().entities().all(|it| it.engine_refusals().is_empty()));
}

#[test]
fn changing_a_prefab_renews_its_copies_where_they_stand() {
    let (mut editor, folder) = (room(), tempfile::tempdir().unwrap());
    let file = folder.path().join("Hut.lwprefab");
    let save = |editor: &mut Editor| {
        run(editor, json!({"op": "save_prefab", "entity": "Room", "file": file}));
        run(editor, json!({"op": "update_prefab", "file": file, "source": "Room"}));
    };
    save(&mut editor);
    run(
        &mut editor,
        json!({"op": "spawn", "prefab": file, "at": [30, 0], "rotation": [0, 1, 0, 0], "placement": "surface"}),
    );
    assert!(place_of(editor.level(), "Roof 2").distance(dvec3(30.0, 2.5, -1.0)) < 1e-9);
    let roof = editor.level().find("Roof 2").unwrap().id;

    run(&mut editor, json!({"op": "place", "entity": "Roof", "position": [1, 5, 2]}));
    run(&mut editor, json!({"op": "delete", "entity": "West"}));
    save(&mut editor);
    assert!(place_of(editor.level(), &roof.to_string()).distance(dvec3(29.0, 5.0, -1.0)) < 1e-9);
    assert!(editor.level().find("West 2").is_err());

    let copy = editor.level().find(&roof.to_string()).unwrap().parent;
    run(&mut editor, json!({"op": "group", "entity": ["Room", copy], "name": "Both"}));
    let nested = try_run(&mut editor, json!({"op": "save_prefab", "entity": "Both", "file": file}));
    assert!(nested.unwrap_err().to_string().contains("cannot hold itself"));

    std::fs::write(&file, "{}").unwrap();
    assert!(
        try_run(&mut editor, json!({"op": "spawn", "prefab": file}))
            .unwrap_err()
            .to_string()
            .contains("Hut.lwprefab: schema")
    );
}

#[test]
fn a_prefab_of_version_1_opens() {
    let mut editor = with_terrain(64.0, 64.0);
    run(&mut editor, json!({"op": "spawn", "prefab": "tests/fixtures/prefab-v1.lwprefab", "at": [5, 0]}));
    assert_eq!(place_of(editor.level(), "Post"), dvec3(5.0, 1.5, 2.0));
}

#[test]
fn things_are_lined_up_by_their_boxes_and_spaced_by_their_gaps() {
    let mut editor = with_terrain(64.0, 64.0);
    for (name, at, size) in [("a", [0, 1, 0], 2), ("b", [3, 5, 1], 4), ("c", [20, 9, 2], 6)] {
        run(&mut editor, json!({"op": "spawn", "name": name, "mesh": "cube", "at": at, "scale": ([size; 3])}));
    }
    run(&mut editor, json!({"op": "align", "entity": ["a", "b", "c"], "axis": "y", "to": "min"}));
    run(&mut editor, json!({"op": "distribute", "entity": ["c", "a", "b"], "axis": "x"}));
    let places = ["a", "b", "c"].map(|name| place_of(editor.level(), name).to_array());
    assert_eq!(places, [[0.0, 1.0, 0.0], [9.0, 2.0, 1.0], [20.0, 3.0, 2.0]]);
}

#[test]
fn the_player_is_drawn_on_the_triangles_of_coarse_ground() {
    // Each cell is a saddle, whose middle is 4 m from its diagonal.
    let editor = land(64.0, |at| if (at.x + at.y) % 2.0 == 0.0 { 8.0 } else { 0.0 });
    let start = crate::space::Pose { position: dvec3(0.5, 4.0, 0.5), ..Default::default() };
    let play = play::Play::starting_at(editor.scene(), start);
    assert_eq!((play.feet.y, play.drawn_feet().y), (4.0, 8.0));
    assert!(play.camera(false).eye.y > 9.0);
}
