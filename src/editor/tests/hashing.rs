//! Hashes and patches, over the same random edits.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{bytes, run, runs_of, soft_paint_or_hole, try_run, with_terrain};
use crate::level::Level;
use crate::level::versioning::hashes::Hashes;
use crate::property_test::check;
use crate::storage::tests::open_file;
use crate::storage::{level_file, patch};

/// On a terrain of 128 m. Some of them are refused.
pub(super) fn any_edit(rng: &mut Rng) -> Value {
    let mut place = || [rng.i8(-70..70), rng.i8(-70..70)];
    let ([a, b], id) = ([place(), place()], format!("f{}", rng.u8(..3)));
    let model = "tests/fixtures/model-v1.glb";
    match rng.u8(..46) {
        36.. => super::live_stack::stack_edit(rng),
        32 => {
            json!({"op": "set_species", "model": "pine", "density": rng.u8(1..6), "sink": rng.u8(..2), "reset": rng.bool()})
        }
        33 => json!({"op": "set_instance", "at": a, "to": b, "size": 2}),
        34 => json!({"op": "delete_instance", "at": a}),
        35 => json!({"op": "set_haze", "haze": rng.u8(..3)}),
        30 => json!({"op": "scatter", "models": [model], "points": [a]}),
        31 => json!({"op": "set_model", "model": model, "scale": rng.u8(1..3), "sink": rng.u8(..2)}),
        24.. => soft_paint_or_hole(rng),
        0..3 => json!({"op": "undo"}),
        3 => json!({"op": "redo"}),
        4 | 5 => json!({"op": "add_feature", "id": id, "kind": "road", "points": [a, b]}),
        6 => json!({"op": "delete_feature", "id": id}),
        7 => json!({"op": "set_feature", "id": id, "width": rng.u8(2..9)}),
        8 => json!({"op": "scatter", "models": ["pine"], "points": [a], "erase": rng.u8(..3) == 0}),
        9 => json!({"op": "erode", "kind": "hydraulic", "region": {"min": [-20, -20], "max": [30, 30]}}),
        10 => json!({"op": "spawn", "name": id, "mesh": "cube", "at": a, "placement": "incline"}),
        11 => json!({"op": "delete", "entity": id}),
        12 => json!({"op": "set_water", "level": rng.i8(-2..2)}),
        13 => json!({"op": "split", "on": rng.bool()}),
        14 if rng.bool() => json!({"op": "add_area", "area": [-1, 0]}),
        14 => json!({"op": "remove_area", "area": [-1, 0]}),
        15 if rng.bool() => json!({"op": "crop", "min": [-64, -64], "max": [64, 0]}),
        _ => json!({
            "op": "stroke", "tool": rng.choice(["sculpt", "sculpt", "smooth", "paint"]), "points": [a, b],
            "radius": rng.u8(2..20), "class": rng.u8(..4), "layer": rng.choice(["sculpt", "base"]),
        }),
    }
}

fn hashes(level: &Level) -> (u128, u64) {
    (level.state_hash(), Hashes::recompute(level).sync())
}

#[test]
fn the_updated_hash_is_the_recomputed_one_and_changes_exactly_when_the_state_does() {
    check(6, runs_of(50, any_edit), |edits| {
        let mut editor = with_terrain(128.0, 64.0);
        let (mut tree, mut seen) = (Hashes::default(), Vec::new());
        for edit in edits {
            let before = editor.level().clone();

            try_run(&mut editor, edit.clone()).ok();
            tree.update(editor.level());
            let leaves = |hashes: &Hashes| Vec::from_iter(hashes.0.values().map(|tree| tree.leaves().clone()));
            assert_eq!(leaves(&tree), leaves(&Hashes::recompute(editor.level())));
            seen.push((editor.level().state_hash(), tree.sync()));
            let [new, old] = [editor.level(), &before].map(|level| level.find_terrain(None).unwrap().2);
            assert!(
                new.changes_since(old).is_empty() && new.scatter == old.scatter
                    || hashes(editor.level()) != hashes(&before),
                "{edit} changed {:?}",
                new.changes_since(old)
            );
        }
        assert!(seen.iter().all(|a| seen.iter().all(|b| (a.0 == b.0) == (a.1 == b.1))));
    });
}

#[test]
fn a_patch_takes_any_level_to_the_next_and_a_saved_level_keeps_its_hashes() {
    check(6, runs_of(48, any_edit), |edits| {
        let (folder, places) = (
            tempfile::tempdir().unwrap(),
            crate::editor::session::project::Places { current: Default::default(), user: None },
        );
        let (file, saved) = (folder.path().join("step.patch"), folder.path().join("a.jarviglevel"));
        let mut editor = with_terrain(128.0, 64.0);
        let mut copy = editor.level().clone();
        for edits in edits.chunks(3) {
            let before = editor.level().clone();

            edits.iter().for_each(|edit| drop(try_run(&mut editor, edit.clone())));
            patch::stage(&before, editor.level(), &file).unwrap().commit().unwrap();
            copy = patch::apply(&copy, &file).unwrap_or_else(|error| panic!("{error}: {edits:?}"));
            copy.derive();
            assert!(bytes(&copy) == bytes(editor.level()), "{edits:?}");
            places.save_level(editor.level(), &editor.assets, &saved).unwrap();
            assert_eq!(hashes(&open_file(&saved).unwrap()), hashes(editor.level()), "{edits:?}");
        }
    });
}

#[test]
fn a_patch_is_as_small_as_its_change_and_refuses_other_levels_and_damage() {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), with_terrain(512.0, 64.0));
    let file = folder.path().join("dab.patch");
    run(&mut editor, json!({"op": "generate", "kind": "hills"}));
    let before = editor.level().clone();
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[20, 20]]}));
    patch::stage(&before, editor.level(), &file).unwrap().commit().unwrap();
    let (whole, refusal) =
        (std::fs::read(&file).unwrap(), |level| patch::apply(level, &file).err().unwrap().to_string());
    assert!(whole.len() < 17_000);
    assert!(
        refusal(editor.level()).contains("already")
            && refusal(editor.saved_level()).contains("not made for this level")
    );
    std::fs::write(&file, &whole[..whole.len() - 3]).unwrap();
    assert!(refusal(&before).contains("ends too soon"));
}

#[test]
fn hashes_do_not_depend_on_spelling_storage_or_absent_tiles() {
    let (mut editor, dab) =
        (with_terrain(128.0, 64.0), json!({"op": "stroke", "tool": "paint", "points": [[0, 0]], "class": 3}));
    let flat = hashes(editor.level());
    let respelled = String::from_utf8(bytes(editor.level())).unwrap().replace(": 128,", ": 1.28e2,");
    assert_eq!(hashes(&level_file::parse(&respelled).unwrap()), flat);
    run(&mut editor, dab);
    assert!(editor.is_unsaved() && hashes(editor.level()) != flat);
    run(&mut editor, json!({"op": "stroke", "tool": "paint", "points": [[0, 0]], "class": 0}));
    assert!(!editor.is_unsaved() && hashes(editor.level()) == flat);
    run(&mut editor, json!({"op": "split", "on": true}));
    assert_eq!(hashes(editor.level()), flat);
}

#[test]
fn the_fixtures_keep_their_recorded_hashes() {
    let found = ["v4", "stack-v1", "dressed-v1", "world-v1"].map(|name| {
        let level =
            open_file(format!("{}/tests/fixtures/{name}.jarviglevel", env!("CARGO_MANIFEST_DIR")).as_ref()).unwrap();
        format!("{:032x} {:016x} {:016x}", level.state_hash(), hashes(&level).1, Hashes::recompute(&level).stack())
    });
    assert_eq!(
        found,
        [
            "e0e79be239c6565fb53194b8009fd397 c45061fb0d1ca463 c77b3abb6f87acd9",
            "7d573919aabb68dc67e03ba629738a79 cfa32beceb053d9c 847dacfd9123a45c",
            "ca0d465855d3a8ed06c85256f9746578 0275fd6f9b386872 c77b3abb6f87acd9",
            "738608765328e6556b110f293a80219a 30339f55cb47dc7e d98ae0e78560cd4a"
        ]
    );
}

#[test]
fn hashing_a_streamed_world_reads_no_area_that_is_unchanged() {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), with_terrain(1024.0, 64.0));
    let (places, path) = (
        crate::editor::session::project::Places { current: Default::default(), user: Some(folder.path().into()) },
        folder.path().join("a.jarviglevel"),
    );
    run(&mut editor, json!({"op": "split", "on": true}));
    run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 400}));
    places.save_level(editor.level(), &editor.assets, &path).unwrap();
    let mut opened = places.open(&path).unwrap().editor;
    let mut tree = Hashes::recompute(opened.level());
    for editor in [&mut opened, &mut editor] {
        run(editor, json!({"op": "stroke", "tool": "sculpt", "points": [[-20, -20]]}));
    }
    tree.update(opened.level());
    let terrain = opened.level().find_terrain(None).unwrap().2;
    assert_eq!(terrain.all_areas().into_iter().filter(|&key| terrain.store().unwrap().is_resident(key)).count(), 1);
    assert_eq!(tree.sync(), hashes(editor.level()).1);
}
