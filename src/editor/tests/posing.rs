use std::f64::consts::FRAC_PI_2;

use super::*;

pub(crate) fn place_of(editor: &mut Editor, name: &str) -> (DVec3, DQuat) {
    let answer = run(editor, json!({"op": "where", "entity": name}));
    serde_json::from_value(json!([answer["position"], answer["rotation"]])).unwrap()
}

#[track_caller]
pub(crate) fn assert_at(editor: &mut Editor, name: &str, expected: DVec3) {
    let (position, _) = place_of(editor, name);
    assert!(position.distance(expected) < 1e-9, "{name} is at {position}, not {expected}");
}

/// "Arm", resting a quarter turn about Y on "Base", with "Tip" fixed one metre along its X.
fn arm(joint: Value) -> Editor {
    let mut editor = Editor::new(Level::new("Rig").unwrap());
    let quarter = DQuat::from_rotation_y(FRAC_PI_2);
    for command in [
        json!({"op": "spawn", "name": "Base", "mesh": "cube", "at": [10, 0, 0], "scale": [3, 3, 3]}),
        json!({"op": "spawn", "name": "Arm", "mesh": "cube", "at": [10, 2, 0], "rotation": quarter}),
        json!({"op": "spawn", "name": "Tip", "mesh": "cube", "at": [10, 2, -1]}),
        json!({"op": "regroup", "entity": "Arm", "parent": "Base"}),
        json!({"op": "regroup", "entity": "Tip", "parent": "Arm"}),
        json!({"op": "add_joint", "entity": ["Arm", "Tip"], "kind": "Fixed"}),
        json!({"op": "set", "entity": "Arm", "component": "Joint", "fields": joint}),
    ] {
        run(&mut editor, command);
    }
    editor
}

#[test]
fn each_kind_of_joint_clamps_a_turn_as_it_must() {
    let (x, y, z) = (DQuat::from_rotation_x, DQuat::from_rotation_y, DQuat::from_rotation_z);
    let hinge = json!({"kind": "Hinge", "axis": [0, 0, 1], "hinge_min_rad": 0, "hinge_max_rad": 2.4});
    let ball =
        json!({"kind": "Ball", "axis": [1, 0, 0], "swing_rad": 0.5, "twist_min_rad": -0.1, "twist_max_rad": 0.2});
    let universal = json!({"kind": "Universal", "axis": [0, 0, 1], "secondary_axis": [0, 1, 0], "primary_max_rad": 0.4, "secondary_min_rad": -0.3});
    let diagonal = |angle| DQuat::from_axis_angle(dvec3(0.0, 0.6, 0.8), angle);
    let cases = [
        (json!({}), z(1.0), z(0.0)),
        (hinge.clone(), z(1.0), z(1.0)),
        (hinge.clone(), z(-0.5), z(0.0)),
        (hinge.clone(), z(3.3), z(2.4)),
        (hinge, x(0.4) * z(1.0), z(1.0)),
        (ball.clone(), z(0.3) * x(0.1), z(0.3) * x(0.1)),
        (ball, diagonal(2.0) * x(1.0), diagonal(0.5) * x(0.2)),
        (universal.clone(), z(0.2) * y(0.7), z(0.2) * y(0.7)),
        (universal.clone(), z(1.0) * y(-1.0), z(0.4) * y(-0.3)),
        (universal, x(0.5), z(0.0)),
        (json!({"kind": "Prismatic"}), z(1.0), z(0.0)),
    ];
    for (joint, asked, allowed) in cases {
        let (mut editor, rest) = (arm(joint.clone()), y(FRAC_PI_2));
        run(
            &mut editor,
            json!({"op": "transform", "entity": "Arm", "rotation": rest * asked, "translation": [5, 2, 5]}),
        );
        assert!(place_of(&mut editor, "Arm").1.dot(rest * allowed).abs() > 1.0 - 1e-10, "{joint} asked for {asked}");
        assert_at(&mut editor, "Tip", dvec3(10.0, 2.0, 0.0) + rest * allowed * DVec3::X);
    }
}

#[test]
fn a_slide_keeps_to_its_axis_in_the_rest_frame_and_to_its_ends() {
    let mut editor = arm(json!({"kind": "Prismatic", "axis": [1, 0, 0], "linear_max_m": 0.5}));
    run(&mut editor, json!({"op": "transform", "entity": "Arm", "translation": [4, 4, -3]}));
    assert_at(&mut editor, "Arm", dvec3(10.0, 2.0, -0.5));
}

#[test]
fn only_a_joint_follows_its_parent_and_adding_or_removing_one_moves_nothing() {
    let mut editor = arm(json!({}));
    run(&mut editor, json!({"op": "remove_joint", "entity": "Tip"}));
    assert_at(&mut editor, "Tip", dvec3(10.0, 2.0, -1.0));
    run(
        &mut editor,
        json!({"op": "transform", "entity": "Base", "translation": [0, 0, 0], "rotation": DQuat::from_rotation_z(FRAC_PI_2)}),
    );
    assert_at(&mut editor, "Arm", dvec3(-2.0, 0.0, 0.0));
    assert_at(&mut editor, "Tip", dvec3(10.0, 2.0, -1.0));
    run(&mut editor, json!({"op": "regroup", "entity": "Arm", "parent": "Sun"}));
    assert_at(&mut editor, "Arm", dvec3(-2.0, 0.0, 0.0));
}

#[test]
fn tighter_limits_pull_the_pose_in_and_a_new_rest_pose_is_returned_to() {
    let mut editor = arm(json!({"kind": "Hinge", "axis": [0, 0, 1], "hinge_max_rad": 3}));
    run(&mut editor, json!({"op": "pose", "entity": "Arm", "values": [9]}));
    run(
        &mut editor,
        json!({"op": "set", "entity": "Arm", "component": "Joint", "fields": {"hinge_max_rad": FRAC_PI_2}}),
    );
    assert_at(&mut editor, "Tip", dvec3(10.0, 3.0, 0.0));
    run(&mut editor, json!({"op": "set_rest", "entity": "Base"}));
    // The stops stay where they were: straight up, and straight down.
    for (angle, height) in [(9, 3.0), (-9, 1.0)] {
        run(&mut editor, json!({"op": "pose", "entity": "Arm", "values": [angle]}));
        assert_at(&mut editor, "Tip", dvec3(10.0, height, 0.0));
    }
    run(&mut editor, json!({"op": "return_to_rest", "entity": "Arm"}));
    assert_at(&mut editor, "Tip", dvec3(10.0, 3.0, 0.0));
}

#[test]
fn the_mannequin_stands_on_its_feet_and_mirrors_exactly() {
    let mut editor = Editor::new(Level::new("Rig").unwrap());
    run(&mut editor, json!({"op": "spawn", "kind": "character", "at": [0, 5, 0]}));
    let scene = scene::Scene::new(editor.level(), &editor.assets);
    let bounds = scene.overview(scene::Filter::ALL);
    assert!((bounds.min.y - 5.0).abs() < 1e-6 && (bounds.max.y - 6.8).abs() < 0.01, "{bounds:?}");

    for (joint, values) in [
        ("Waist", json!([0.3, 0.2, 0.1])),
        ("Shoulder.L", json!([0.4, 0.9, -0.5])),
        ("Elbow.L", json!([1])),
        ("Wrist.L", json!([0.2, 0.5])),
    ] {
        run(&mut editor, json!({"op": "pose", "entity": joint, "values": values}));
    }
    let reflected = |editor: &mut Editor, name| place_of(editor, name).0 * dvec3(-1.0, 1.0, 1.0);
    let (left, right) = (reflected(&mut editor, "Hand.L"), reflected(&mut editor, "Hand.R"));
    run(&mut editor, json!({"op": "mirror_pose", "entity": "Mannequin", "swap": true}));
    assert_at(&mut editor, "Hand.R", left);
    assert_at(&mut editor, "Hand.L", right);

    run(&mut editor, json!({"op": "pose", "entity": "Waist", "values": [0, 0, 0]}));
    let right = reflected(&mut editor, "Hand.R");
    run(&mut editor, json!({"op": "mirror_pose", "entity": "Shoulder.R"}));
    assert_at(&mut editor, "Hand.L", right);
    assert!(reflected(&mut editor, "Hand.R").distance(right) < 1e-9);
}

#[test]
fn a_joints_twin_is_found_by_its_name() {
    let twins = ["Hand.L", "hand_r 2", "LeftArm", "Leg", "L"].map(crate::level::rig::other_side);
    assert_eq!(
        twins.each_ref().map(Option::as_deref),
        [Some("Hand.R"), Some("hand_l 2"), Some("RightArm"), None, Some("R")]
    );
}
