use std::slice::from_ref;

use glam::dvec2;
use serde_json::{Value, json};

use super::hashing::any_edit;
use super::{run, runs_of, try_run, with_terrain};
use crate::editor::Editor;
use crate::level::Level;
use crate::level::versioning::difference::Difference;
use crate::level::versioning::merge::{Choice, Merged, merge};
use crate::property_test::check;

fn after(level: &Level, edits: &[Value]) -> Level {
    let mut editor = Editor::new(level.clone());
    edits.iter().for_each(|edit| drop(run(&mut editor, edit.clone())));
    editor.level().clone()
}

fn base(edits: &[Value]) -> Level {
    after(with_terrain(128.0, 64.0).level(), edits)
}

fn merged(base: &Level, ours: &[Value], theirs: &[Value], choice: Choice) -> Merged {
    merge(base, &after(base, ours), &after(base, theirs), &|_| choice).unwrap()
}

fn dab(x: f64, strength: f64) -> Value {
    json!({"op": "stroke", "tool": "sculpt", "points": [[x, 10]], "radius": 4, "strength": strength})
}

fn road(id: &str, z: f64) -> Value {
    json!({"op": "add_feature", "id": id, "kind": "road", "points": [[-50, 1, z], [50, 2, z]]})
}

fn height(level: &Level, x: f64) -> f64 {
    level.find_terrain(None).unwrap().2.height_at(dvec2(x, 10.0)).unwrap()
}

#[test]
fn separate_changes_give_what_doing_both_gives_even_within_one_tile() {
    let house = json!({"op": "spawn", "name": "House", "mesh": "cube", "at": [14, 10], "scale": [12, 3, 3], "placement": "plane"});
    let base = base(&[road("old", -40.0), house]);
    let paint = |class: u8, x: i32| json!({"op": "stroke", "tool": "paint", "points": [[x, 10]], "class": class});
    let ours = [
        dab(10.0, 2.0),
        paint(2, 18),
        json!({"op": "set_feature", "id": "old", "width": 9}),
        json!({"op": "set_water", "level": -3}),
    ];
    let theirs =
        [dab(18.0, 5.0), paint(3, 10), road("new", 40.0), json!({"op": "rename", "entity": "House", "name": "Hall"})];
    let (Merged { level, conflicts, .. }, both) =
        (merged(&base, &ours, &theirs, Choice::Ours), after(&after(&base, &ours), &theirs));
    assert!(conflicts.is_empty(), "{conflicts:?}");
    assert_eq!(level.state_hash(), both.state_hash());
    let [settled, wanted] = [&level, &both].map(|level| level.find("Hall").unwrap().transform.pose);
    assert!(settled.position.distance(wanted.position) < 1e-9 && settled.rotation.abs_diff_eq(wanted.rotation, 1e-9));
    assert!(Difference::between(&both, &level).terrains.is_empty());
}

#[test]
fn a_conflict_is_placed_and_each_resolution_settles_only_its_samples() {
    for base in [base(&[]), base(&[road("old", -40.0)])] {
        let (ours, theirs) = ([dab(10.0, 2.0), dab(-30.0, 1.0)], [dab(10.0, 5.0), dab(40.0, 3.0)]);
        for (choice, wanted) in [(Choice::Ours, 2.0), (Choice::Theirs, 5.0), (Choice::Add, 7.0)] {
            let Merged { level, conflicts, .. } = merged(&base, &ours, &theirs, choice);
            assert_eq!(
                Vec::from_iter(conflicts.iter().map(|it| it.outline.unwrap())),
                [[dvec2(7.0, 7.0), dvec2(13.0, 13.0)]]
            );
            assert_eq!([-30.0, 10.0, 40.0].map(|x| height(&level, x)), [1.0, wanted, 3.0]);
        }
        assert!(merged(&base, &ours, &ours, Choice::Ours).conflicts.is_empty());
    }
}

#[test]
fn entities_merge_by_field_with_keys_that_we_do_not_know() {
    let base = base(&[json!({"op": "spawn", "name": "Box", "mesh": "cube", "at": [0, 0, 0]})]);
    let with = |level: &Level, extra: Value| {
        let mut level = level.clone();
        level.put(level.find("Box").unwrap().with(extra).unwrap()).unwrap();
        level
    };
    let ours = with(
        &after(&base, &[json!({"op": "transform", "entity": "Box", "scale": [2, 2, 2]})]),
        json!({"tags": {"a": 1}}),
    );
    let theirs = with(
        &after(&base, &[json!({"op": "transform", "entity": "Box", "translation": [1, 2, 3]})]),
        json!({"tags": {"b": 2}}),
    );
    let Merged { level, conflicts, .. } = merge(&base, &ours, &theirs, &|_| Choice::Ours).unwrap();
    let entity = level.find("Box").unwrap();
    assert!(conflicts.is_empty() && entity.transform.scale.x == 2.0 && entity.transform.pose.position.z == 3.0);
    assert_eq!(entity.json()["tags"].to_value(), json!({"a": 1, "b": 2}));

    let (moved, deleted) = (
        |x: i32| [json!({"op": "transform", "entity": "Box", "translation": [x, 0, 0]})],
        [json!({"op": "delete", "entity": "Box"})],
    );
    assert_eq!(
        merged(&base, &moved(1), &moved(2), Choice::Ours).conflicts[0].place,
        "\"Box\" > Transform > translation"
    );
    let [one, two] = [1, 2].map(|x| merged(&base, &moved(x), &[], Choice::Ours).level);
    assert_eq!(
        crate::level::versioning::difference::Difference::between(&one, &two).lines(),
        ["entity \"Box\" changed: Transform > translation from [1, 0, 0] to [2, 0, 0]"]
    );
    let gone = merged(&base, &moved(1), &deleted, Choice::Theirs);
    assert!(gone.conflicts.len() == 1 && gone.level.find("Box").is_err());
    assert!(merged(&base, &[], &deleted, Choice::Ours).level.find("Box").is_err());
}

#[test]
fn scatter_growth_and_features_of_one_name_keep_both_sides() {
    let plant = |x: i32, erase: bool| json!({"op": "scatter", "models": ["pine"], "points": [[x, 0]], "radius": 12, "erase": erase});
    let (base, grow) = (base(&[plant(0, false)]), |x: i32, z: i32| json!({"op": "add_area", "area": [x, z]}));
    let (ours, theirs) =
        ([plant(0, true), road("road 1", 30.0), grow(-1, 0)], [plant(40, false), road("road 1", -30.0), grow(0, -1)]);
    let Merged { level, conflicts, .. } = merged(&base, &ours, &theirs, Choice::Add);
    let (terrain, count) =
        (level.find_terrain(None).unwrap().2, |level: &Level| level.find_terrain(None).unwrap().2.scatter.count());
    assert_eq!((conflicts.len(), terrain.features().len(), terrain.all_areas().len()), (1, 2, 3));
    assert!(count(&level) == count(&after(&base, &theirs)) - count(&base) && terrain.surface.species.len() == 1);
}

#[test]
fn an_instance_that_both_sides_changed_is_a_conflict_and_stays_one() {
    let base = base(&[
        json!({"op": "scatter", "models": ["pine"], "points": [[0, 0]], "radius": 1, "density": 900}),
        json!({"op": "set_species", "model": "pine", "tint": 2}),
    ]);
    let scatter = |level: &Level| level.find_terrain(None).unwrap().2.scatter.clone();
    let sized = |size: f64| json!({"op": "set_instance", "at": [0, 0], "size": size});
    let moved = |x: f64| json!({"op": "set_instance", "at": [0, 0], "to": [x, 9]});
    let erased = json!({"op": "scatter", "erase": true});
    let edits = [sized(2.0), sized(3.0), moved(-20.0), moved(20.0), erased];
    for (ours, theirs) in edits.iter().flat_map(|a| edits.iter().filter(move |b| a != *b).map(move |b| (a, b))) {
        for (choice, winner) in [(Choice::Ours, ours), (Choice::Theirs, theirs)] {
            let Merged { level, conflicts, .. } = merged(&base, from_ref(ours), from_ref(theirs), choice);
            assert!(conflicts.len() == 1 && scatter(&level) == scatter(&after(&base, from_ref(winner))), "{winner}");
        }
    }
    let same = merged(&base, &[moved(5.0)], &[moved(5.0)], Choice::Ours);
    assert!(same.conflicts.is_empty() && scatter(&same.level).count() == 1);
}

#[test]
fn a_new_layout_merges_with_any_change_but_one_to_the_ground() {
    let base = base(&[]);
    let resampled = after(&base, &[json!({"op": "resample", "spacing": 2})]);
    let furnished = after(&base, &[json!({"op": "spawn", "name": "Crate", "mesh": "cube"})]);
    let level = merge(&base, &furnished, &resampled, &|_| Choice::Ours).unwrap().level;
    assert_eq!(level.find_terrain(None).unwrap().2.layout.spacing_m, 2.0);
    assert!(level.find("Crate").is_ok());

    let refusal = merge(&base, &after(&base, &[dab(0.0, 1.0)]), &resampled, &|_| Choice::Ours).err().unwrap();
    assert!(refusal.to_string().contains("different layouts"), "{refusal}");
}

#[test]
fn two_changes_that_the_engine_refuses_together_are_a_conflict() {
    let set = |fields: Value| json!({"op": "set", "entity": "Eye", "component": "Camera", "fields": fields});
    let eye = json!({"op": "spawn", "name": "Eye", "kind": "camera"});
    let base = base(&[eye, set(json!({"projection": "Orthographic", "far_m": 100}))]);
    let (ours, theirs) = (set(json!({"near_m": 50})), set(json!({"far_m": 20})));
    let Merged { level, conflicts, .. } = merged(&base, &[ours], &[theirs], Choice::Ours);
    assert_eq!(conflicts.len(), 1);
    assert!(level.entities().all(|entity| entity.engine_refusals().is_empty()));
}

#[test]
fn merging_with_a_side_that_did_nothing_gives_the_other_side() {
    check(3, runs_of(75, any_edit), |edits| {
        let mut editor = with_terrain(128.0, 64.0);
        for edits in edits.chunks(3) {
            let base = editor.level().clone();

            edits.iter().filter(|edit| edit["op"] != "crop").for_each(|edit| drop(try_run(&mut editor, edit.clone())));
            let Merged { level, conflicts, .. } = merge(&base, &base, editor.level(), &|_| Choice::Ours).unwrap();
            assert!(conflicts.is_empty() && level.identity() == editor.level().identity(), "{edits:?}");
            assert!(Difference::between(editor.level(), &level).identical);
        }
    });
}

#[test]
fn a_difference_counts_samples_and_volumes() {
    let (old, dabs) = (base(&[]), [dab(0.0, 2.0), dab(40.0, -1.0)]);
    let found = json!(Difference::between(&old, &after(&old, &dabs)));
    let heights = &found["terrains"][0]["heights"];
    let weight: f64 = (-4..=4)
        .flat_map(|x| (-4..=4).map(move |z| f64::from(x).hypot(f64::from(z))))
        .filter(|&d| d < 4.0)
        .map(|d| 0.5 + 0.5 * (d * std::f64::consts::PI / 4.0).cos())
        .sum();
    assert!(
        (heights["filled_m3"].as_f64().unwrap() - 2.0 * weight).abs() < 1e-3
            && (heights["cut_m3"].as_f64().unwrap() - weight).abs() < 1e-3
    );
    assert_eq!((&heights["samples"], heights["places"].as_array().unwrap().len()), (&json!(90), 2));
    assert!(
        Difference::between(&old, &after(&old, &[road("lane", 0.0)]))
            .lines()
            .contains(&"  feature \"lane\" added".into())
    );
}
