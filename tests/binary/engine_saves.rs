//! A save in the engine costs nothing, and its edits are kept.

use serde_json::{Value, json};

use super::Folder;
use super::helpers::{dab, named, sculpt_in_engine};

const MAP: &str = "map.jarviglevel";
const AREAS: [&str; 2] = ["map.areas/x0000_z0000.jarviglevel", "map.areas/x0001_z0000.jarviglevel"];

/// With one of everything that the engine drops, and a copy of it as `before.jarviglevel`.
fn dressed(is_split: bool) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("new {MAP} --size 1024x64"), "");
    folder.edit(
        MAP,
        &[
            json!({"op": "split", "on": is_split}),
            json!({"op": "add_feature", "id": "lane", "kind": "road", "points": [[-90, 5, 0], [90, 5, 0]]}),
            dab(-50, 2.0),
            json!({"op": "set_class", "class": 2, "name": "Slate"}),
            json!({"op": "set_water", "level": -1.1}),
            json!({"op": "scatter", "models": ["pine"], "points": [[-200, 0], [200, 0]]}),
            json!({"op": "spawn", "name": "Box", "mesh": "cube", "at": [-200, 0], "placement": "incline"}),
            json!({"op": "spawn", "name": "Stain", "kind": "decal", "at": [9, 9]}),
            json!({"op": "add_terrain", "name": "Islet", "size": [64, 64], "height": 3, "at": [0, 0, 200]}),
            json!({"op": "add_terrain", "name": "Far", "size": [64, 64], "at": [0, 0, 900]}),
            json!({"op": "split", "terrain": "Far", "on": true}),
            json!({"op": "spawn", "name": "Hut", "mesh": "cube", "at": [0, 0], "terrain": "Islet"}),
            json!({"op": "regroup", "entity": "Hut", "parent": "Islet"}),
            json!({"op": "regroup", "entity": "Stain", "parent": "Box"}),
        ],
    );
    folder.run(&format!("apply {MAP} - -o before.jarviglevel"), "");
    folder
}

fn position(folder: &Folder, name: &str) -> Value {
    folder.ask(MAP, json!({"op": "where", "entity": name}))["position"].clone()
}

#[test]
fn all_of_ours_comes_back_without_the_saved_folder_and_the_next_save_writes_the_same_bytes() {
    for is_split in [false, true] {
        let folder = dressed(is_split);
        let files: Vec<_> = [MAP].into_iter().chain(AREAS.into_iter().filter(|_| is_split)).collect();
        let before: Vec<_> = files.iter().map(|file| folder.read(file)).collect();
        for file in &files {
            folder.save_in_engine(file, |_| {});
            assert!(!String::from_utf8(folder.read(file)).unwrap().contains("landwright"));
        }
        std::fs::remove_dir_all(folder.path("Saved")).unwrap();
        assert!(folder.warnings(MAP).contains("the engine has saved it"));
        folder.assert_same("before.jarviglevel", MAP, "restored");
        folder.edit(MAP, &[]);
        assert_eq!(folder.warnings(MAP), "");
        assert!(files.iter().zip(before).all(|(file, bytes)| folder.read(file) == bytes), "{is_split}");
    }
}

#[test]
fn the_engines_edits_lie_on_top() {
    for is_split in [false, true] {
        let folder = dressed(is_split);
        folder.save_in_engine(MAP, |entities| {
            sculpt_in_engine(entities, |x, _, height| if (0.0..20.0).contains(&x) { height + 1.0 } else { height });
            named(entities, "Terrain")["components"][1]["roughness"] = json!(0.25);
            named(entities, "Box")["components"][0]["translation"][0] = json!(10);
            entities.retain(|entity| entity["name"] != "Sun");
        });
        assert_eq!([-50.0, -1.0, 10.0].map(|x| folder.height(MAP, x, 0.0)), [7.0, 5.0, 6.0]);
        assert_eq!(position(&folder, "Box"), json!([10.0, 6.0, 0.0]), "it follows the ground");
        folder.edit(MAP, &[json!({"op": "delete_feature", "id": "lane"})]);
        assert_eq!([-50.0, -1.0, 10.0].map(|x| folder.height(MAP, x, 0.0)), [2.0, 0.0, 1.0]);
        let text = String::from_utf8(folder.read(MAP)).unwrap();
        assert!(text.contains("\"roughness\": 0.25") && !text.contains("\"Sun\"") && text.contains("Stain"));

        folder.save_in_engine(MAP, |entities| named(entities, "Box")["components"][0]["translation"][1] = json!(9));
        assert_eq!(position(&folder, "Box")[1], 9.0, "a new height is kept");
        folder.save_in_engine(MAP, |entities| entities.retain(|entity| entity["name"] != "Box"));
        assert_eq!(position(&folder, "Stain")[0], 9.0);
    }
}

#[test]
fn edits_to_an_area_in_the_engine_reach_its_world() {
    let folder = dressed(true);
    folder.save_in_engine(AREAS[0], |entities| {
        sculpt_in_engine(entities, |x, _, height| if x > -10.0 { height + 1.0 } else { height });
        entities[1]["components"][1]["metallic"] = json!(0.5);
        let transform = entities[1]["components"][0].clone();
        let probe = json!({"type": "ReflectionProbe", "version": 1, "enabled": true, "radius_m": 4, "intensity": 1, "priority": 0, "resolution": 64});
        entities.push(json!({"uuid": "2f6f8b0e-0c1d-4a5b-9c3d-7e8f9a0b1c2d", "name": "Probe", "parent_uuid": null, "components": [transform, probe]}));
    });
    assert!(folder.warnings(MAP).contains("the engine has saved x0000_z0000"));
    for _ in 0..2 {
        assert_eq!([-50.0, -5.0, 0.0, 1.0].map(|x| folder.height(MAP, x, 0.0)), [7.0, 6.0, 6.0, 5.0]);
        assert_eq!(position(&folder, "Probe")[0], -256.0);
        assert_eq!(
            folder.ask(MAP, json!({"op": "scattered"})),
            folder.ask("before.jarviglevel", json!({"op": "scattered"}))
        );
        folder.edit(MAP, &[]);
    }
    assert!(String::from_utf8(folder.read(AREAS[1])).unwrap().contains("\"metallic\": 0.5"));
}

#[test]
fn an_area_that_is_edited_as_a_level_of_its_own_keeps_its_worlds_layers() {
    let folder = dressed(true);
    // The area's own centre is at -256.
    folder.edit(AREAS[0], &[dab(236, 1.0)]);
    assert_eq!([-50.0, -20.0].map(|x| folder.height(MAP, x, 0.0)), [7.0, 6.0]);
    folder.edit(MAP, &[json!({"op": "delete_feature", "id": "lane"})]);
    assert_eq!([-50.0, -20.0].map(|x| folder.height(MAP, x, 0.0)), [2.0, 1.0]);
}

#[test]
fn a_worlds_main_file_shows_its_ground_in_place() {
    for (size, grown, shown) in [("1024x512", [2, 0], 1536), ("1024x512", [0, 1], 1024), ("5120x64", [10, 0], 512)] {
        let folder = Folder::new();
        folder.run(&format!("new {MAP} --size {size}"), "");
        let west = 20 - size.split('x').next().unwrap().parse::<i32>().unwrap() / 2;
        folder.edit(MAP, &[json!({"op": "add_area", "area": grown}), dab(west, 3.0)]);
        folder.save_in_engine(MAP, |entities| {
            assert_eq!(named(entities, "Terrain")["components"][1]["width_m"], shown);
            let found = std::cell::Cell::new(0.0);
            sculpt_in_engine(entities, |x, z, height| {
                found.set(if [x, z] == [west.into(), 0.0] { height } else { found.get() });
                height
            });
            assert_eq!(found.get(), 3.0);
            entities.retain(|entity| entity["name"] != "Terrain");
        });
        assert_eq!(folder.height(MAP, west.into(), 0.0), 3.0, "deleting the part that it shows deletes no world");
    }
}

#[test]
fn a_plain_level_is_one_file_and_a_damaged_companion_is_never_overwritten() {
    let folder = Folder::new();
    let companion = folder.path("map.jarviglevel.landwright");
    folder.run(&format!("new {MAP} --size 64"), "");
    folder.edit(MAP, &[dab(0, 1.0), json!({"op": "spawn", "mesh": "cube"})]);
    assert!(!companion.exists());
    folder.edit(MAP, &[json!({"op": "set_water", "level": 0})]);
    assert!(std::fs::read(&companion).unwrap() == folder.read(MAP));
    folder.edit(MAP, &[json!({"op": "set_water", "level": null})]);
    assert!(!companion.exists());

    folder.edit(MAP, &[json!({"op": "set_water", "level": 0})]);
    std::fs::write(&companion, &folder.read(MAP)[..900]).unwrap();
    assert_eq!(folder.warnings(MAP), "", "a file that has its mark needs no companion");
    folder.save_in_engine(MAP, |_| {});
    assert!(folder.refusal(&format!("apply {MAP} - -o {MAP}"), "").contains("its companion cannot be read"));
}
