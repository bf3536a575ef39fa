use super::posing::{assert_at, place_of};
use super::*;

fn hill() -> Editor {
    let mut editor = with_terrain(64.0, 64.0);
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 10, "strength": 4}));
    editor
}

#[test]
fn things_are_added_on_the_ground_and_dropped_onto_what_is_under_them() {
    let mut editor = hill();
    run(&mut editor, json!({"op": "spawn", "mesh": "cube", "at": [0, 0], "scale": [2, 2, 2], "stand": true}));
    assert_at(&mut editor, "Cube", dvec3(0.0, 5.0, 0.0));
    for (name, from, to) in [("Over", dvec3(0.2, 30.0, 0.0), 6.5), ("Under", dvec3(20.0, -9.0, 0.0), 0.5)] {
        run(&mut editor, json!({"op": "spawn", "name": name, "mesh": "sphere", "at": from}));
        run(&mut editor, json!({"op": "drop", "entity": name}));
        assert_at(&mut editor, name, from.with_y(to));
    }
    run(&mut editor, json!({"op": "spawn", "kind": "character", "at": [-20, 7, 0]}));
    run(&mut editor, json!({"op": "drop", "entity": "Mannequin"}));
    assert!((place_of(&mut editor, "Mannequin").0.y - 0.98).abs() < 1e-6);
}

#[test]
fn a_copied_limb_and_terrain_paste_into_another_level_where_they_were() {
    let mut source = hill();
    run(&mut source, json!({"op": "spawn", "kind": "character", "at": [3, 0, 4], "rotation": [0, 1, 0, 1]}));
    let copied = run(&mut source, json!({"op": "copy", "entity": ["Elbow.L", "Terrain"]}));
    let mut target = Editor::new(Level::new("Other").unwrap());
    (0..2).for_each(|_| drop(run(&mut target, json!({"op": "paste", "entities": copied["entities"]}))));
    assert_at(&mut target, "Hand.L 2", place_of(&mut source, "Hand.L").0);
    assert_eq!(run(&mut target, json!({"op": "probe", "at": [0, 0], "terrain": "Terrain 2"}))["height"], 4.0);
}

#[test]
fn an_edit_that_the_engine_would_refuse_is_refused() {
    let mut editor = hill();
    run(&mut editor, json!({"op": "spawn", "kind": "character"}));
    run(&mut editor, json!({"op": "spawn", "kind": "spot_light"}));
    let set =
        |entity, component, fields| json!({"op": "set", "entity": entity, "component": component, "fields": fields});
    let cases = [
        (json!({"op": "regroup", "entity": "Waist", "parent": "Head"}), "under itself"),
        (json!({"op": "delete", "entity": "World Settings"}), "cannot do without"),
        (json!({"op": "transform", "entity": "Terrain", "scale": [2, 2, 2]}), "a terrain's scale is 1"),
        (json!({"op": "transform", "entity": "Sun", "rotation": [0, 0, 0, 0]}), "must not be zero"),
        (json!({"op": "spawn", "mesh": "teapot"}), "must be one of cube"),
        (json!({"op": "spawn", "model": "nowhere.glb"}), "nowhere.glb: cannot be read"),
        (json!({"op": "spawn", "mesh": "cube", "at": [99, 0]}), "outside the terrain"),
        (json!({"op": "set_startup_camera", "entity": "Sun"}), "has no Camera"),
        (set("Spot Light", "SpotLight", json!({"inner_radians": 1})), "must not exceed outer_radians"),
        (set("Knee.L", "Joint", json!({"hinge_min_rad": 3})), "must not exceed hinge_max_rad"),
        (
            set("Head", "MeshRenderer", json!({"material": {"scheme": "jarvig.material", "name": "../x"}})),
            "no slash or dot",
        ),
    ];
    for (command, expected) in cases {
        let message = try_run(&mut editor, command).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

#[test]
fn any_run_of_edits_saves_a_level_that_opens_and_undoes_to_the_start() {
    check(6, runs_of(150, seed), |seeds| {
        let mut editor = with_terrain(8.0, 8.0);
        let (start, mut made) = (bytes(editor.level()), 0);
        let mut scene = scene::Scene::new(editor.level(), &editor.assets);
        for &seed in &seeds {
            let mut rng = Rng::with_seed(seed);
            let names: Vec<_> = editor.level().entities().map(|entity| entity.name.clone()).collect();
            let [one, other] = [(); 2].map(|()| rng.choice(&names).unwrap());
            let (at, turn) = ([(); 3].map(|()| rng.i8(-3..4)), [(); 4].map(|()| rng.f64() - 0.5));
            let commands = [
                json!({"op": "spawn", "mesh": "capsule", "at": at}),
                json!({"op": "spawn", "kind": rng.choice(["camera", "player_start", "spot_light", "character"]), "at": at}),
                json!({"op": "transform", "entity": one, "translation": at, "rotation": turn}),
                json!({"op": "place", "entity": one, "position": at}),
                json!({"op": "regroup", "entity": one, "parent": other}),
                json!({"op": "add_joint", "entity": one, "kind": rng.choice(["Hinge", "Ball", "Universal", "Prismatic"])}),
                json!({"op": rng.choice(["duplicate", "delete", "drop", "remove_joint", "set_rest", "mirror_pose"]), "entity": one}),
                json!({"op": "set_startup_camera", "entity": one}),
                json!({"op": "spawn", "block": rng.choice(["box", "wedge", "stairs", "cylinder", "doorway"]), "at": at}),
                json!({"op": "group", "entity": [one, other], "placement": rng.choice([None, Some("plane")])}),
                json!({"op": "transform", "entity": one, "scale": at.map(|it| 1.0 + f64::from(it) / 4.0)}),
                json!({"op": "ungroup", "entity": one}),
            ];
            made += usize::from(try_run(&mut editor, rng.choice(commands).unwrap()).is_ok());
            scene.update(editor.level(), &editor.assets);
            let staged = scene.instances().map(|instance| (instance.entity.json(), instance.pose));
            assert!(staged.eq(editor.level().entities().map(|entity| (entity.json(), editor.level().pose(entity)))));
        }
        let saved = bytes(editor.level());
        let reopened = level_file::parse(str::from_utf8(&saved).unwrap()).unwrap();
        assert!(made >= seeds.len() / 3 && bytes(&reopened) == saved, "it made {made} edits");
        for entity in reopened.entities() {
            let (pose, allowed) =
                (entity.transform.pose, entity.joint.as_ref().map(|joint| joint.clamp(entity.transform.pose)));
            let obeys = |allowed: crate::space::Pose| {
                allowed.position.distance(pose.position) < 1e-8
                    && allowed.rotation.dot(pose.rotation).abs() > 1.0 - 1e-9
            };
            assert!(allowed.is_none_or(obeys), "{} is outside its limits", entity.name);
        }
        (0..made).for_each(|_| drop(run(&mut editor, json!({"op": "undo"}))));
        assert!(bytes(editor.level()) == start && !editor.is_unsaved());
    });
}

#[test]
fn names_are_numbered_in_turn_and_follow_a_rename() {
    let mut editor = Editor::new(Level::new("Names").unwrap());
    (0..7).for_each(|_| drop(run(&mut editor, json!({"op": "spawn", "mesh": "cube"}))));
    run(&mut editor, json!({"op": "rename", "entity": "Cube 7", "name": "Cube"}));
    run(&mut editor, json!({"op": "duplicate", "entity": "Cube 3"}));
    let names: Vec<_> = editor.level().entities().skip(2).map(|entity| entity.name.as_str()).collect();
    assert_eq!(names, ["Cube", "Cube 2", "Cube 3", "Cube 4", "Cube 5", "Cube 6", "Cube", "Cube 7"]);
    assert!(editor.level().find("Cube").unwrap_err().to_string().starts_with("more than one entity is named"));
}
