//! Exporting again: what is rewritten, what is removed, and what is never touched.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{dressed, files_under};
use crate::Folder;

const TARGETS: [&str; 6] = ["gltf", "godot", "terrain3d", "unity", "unreal", "jarvig"];
const MANIFEST: &str = ".landwright-export.json";

/// A hash of each file, by its path in the folder.
fn contents(folder: &Folder, out: &str) -> BTreeMap<PathBuf, u64> {
    let entry = |path: PathBuf| {
        (path.strip_prefix(folder.path(out)).unwrap().into(), xxhash_rust::xxh3::xxh3_64(&fs::read(&path).unwrap()))
    };
    files_under(&folder.path(out)).into_iter().map(entry).collect()
}

/// A strip of a world, in plain colours so that it is quick.
fn small_world() -> Folder {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let mut lines = vec![
        json!({"op": "delete", "entity": "Terrain"}),
        json!({"op": "add_terrain", "name": "Land", "size": [1088, 16], "chunk": 16}),
        json!({"op": "split", "on": true}),
        json!({"op": "stroke", "tool": "noise", "points": [[-540, 0], [540, 0]], "radius": 40, "strength": 0.2}),
        json!({"op": "scatter", "models": ["rock"], "density": 0.2}),
    ];
    lines.extend((0..7).map(|class| json!({"op": "set_class", "class": class, "finish": "plain"})));
    folder.edit("a.jarviglevel", &lines);
    folder
}

fn random_edit(rng: &mut fastrand::Rng, step: usize) -> Value {
    // Often on the border of a tile or an area.
    let x = if rng.bool() { 128 * rng.i32(1..8) - 544 + rng.i32(-3..3) } else { rng.i32(-500..500) };
    let line = json!([[x - 20, -4], [x + 20, 4]]);
    match step % 9 {
        0 => json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "radius": 6, "strength": rng.i32(1..90)}),
        1 => {
            json!({"op": "stroke", "tool": "paint", "class": rng.u8(1..5), "points": [[x, 0]], "radius": 6, "opacity": 0.6})
        }
        2 => json!({"op": "stroke", "tool": "hole", "points": [[x, 0]], "radius": 2}),
        3 => json!({"op": "add_feature", "id": format!("r{step}"), "kind": "river", "points": line, "width": 3}),
        4 => json!({"op": "spawn", "kind": "decal", "at": [x, 0]}),
        5 => json!({"op": "scatter", "erase": true, "points": [[x, 0]], "radius": 150}),
        6 => json!({"op": "set_class", "class": 0, "color": [rng.f32(), 0.5, 0.1], "pebbles": 0.3}),
        7 => json!({"op": "spawn", "model": "house", "at": [x, 0], "placement": "base"}),
        _ => json!({"op": "set_feature", "id": format!("r{}", step - 5), "enabled": false}),
    }
}

#[test]
fn after_any_edit_an_updated_folder_equals_a_fresh_one() {
    let folder = small_world();
    let rng = &mut fastrand::Rng::with_seed(20);
    for step in 0..10 {
        let edit = random_edit(rng, step);
        folder.edit("a.jarviglevel", std::slice::from_ref(&edit));
        for target in TARGETS {
            // The end of the folder's path is in some files.
            let [updated, fresh] = ["updated", "fresh"].map(|parent| {
                folder.export(target, &format!("{parent}/for/{target}"));
                contents(&folder, &format!("{parent}/for/{target}"))
            });
            let differing = Vec::from_iter(
                updated.keys().chain(fresh.keys()).filter(|path| updated.get(*path) != fresh.get(*path)),
            );
            assert!(differing.is_empty(), "{target} after {edit}: {differing:?}");
        }
        fs::remove_dir_all(folder.path("fresh")).unwrap();
    }
}

#[test]
fn one_dab_rewrites_only_its_tile() {
    let folder = small_world();
    folder.export("godot", "out");
    let times = || {
        Vec::from_iter(
            files_under(&folder.path("out")).into_iter().map(|it| (it.metadata().unwrap().modified().unwrap(), it)),
        )
    };
    let before = times();
    assert!(folder.export("godot", "out").contains("0 files written"));
    assert_eq!(times(), before);
    folder.edit("a.jarviglevel", &[json!({"op": "stroke", "tool": "sculpt", "points": [[-220, 0]], "radius": 4})]);
    folder.export("godot", "out");
    let rewritten = Vec::from_iter(
        times()
            .into_iter()
            .filter(|it| !before.contains(it))
            .map(|it| it.1.file_name().unwrap().to_str().unwrap().to_owned()),
    );
    assert!(
        rewritten.len() > 2 && rewritten.iter().all(|name| name == MANIFEST || name.starts_with("ground_x2_z0")),
        "{rewritten:?}"
    );
}

#[test]
fn the_users_files_are_never_touched() {
    let folder = dressed();
    fs::create_dir(folder.path("out")).unwrap();
    fs::write(folder.path("out/project.godot"), "mine").unwrap();
    assert!(folder.export("godot", "out").contains("put landwright/level.tscn into a scene"));
    let path = |name: &str| folder.path(&format!("out/landwright/{name}"));
    let append = |name: &str| fs::write(path(name), fs::read_to_string(path(name)).unwrap() + "; mine\n").unwrap();
    let model =
        |word: &str| files_under(&path("models")).iter().filter(|it| it.to_string_lossy().contains(word)).count();
    fs::write(path("models/mine.tres"), "mine").unwrap();
    append("exported.tscn");
    append("tiles/ground_x0_z0_decals.tres");
    fs::remove_file(path("scripts/player.gd")).unwrap();
    // As git checks it out on Windows.
    fs::write(
        path("tiles/ground_x1_z0.tscn"),
        fs::read_to_string(path("tiles/ground_x1_z0.tscn")).unwrap().replace('\n', "\r\n"),
    )
    .unwrap();
    assert_eq!([model("/pine_"), model("/cube_")], [3, 1]);

    folder.edit(
        "a.jarviglevel",
        &[json!({"op": "scatter", "erase": true}), json!({"op": "delete", "entity": ["Beacon", "Stain"]})],
    );
    let output = folder.output("export a.jarviglevel --project godot -o out", "");
    let [report, warnings] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(report.contains("2 kept as yours") && warnings.contains("changes did not arrive"), "{report}{warnings}");
    assert!(
        warnings.contains("changed them: landwright/exported.tscn.")
            && warnings.contains("changed them: landwright/tiles/ground_x0_z0_decals.tres"),
        "{warnings}"
    );
    for name in ["../project.godot", "models/mine.tres", "exported.tscn", "tiles/ground_x0_z0_decals.tres"] {
        assert!(fs::read_to_string(path(name)).unwrap().trim_end().ends_with("mine"), "{name}");
    }
    // The scene that was kept still needs the cube's mesh.
    assert_eq!([model("/pine_"), model("/cube_")], [0, 1]);
    assert!(
        path("scripts/player.gd").exists()
            && !fs::read_to_string(path("tiles/ground_x1_z0.tscn")).unwrap().contains("MultiMesh")
    );

    fs::remove_file(path("exported.tscn")).unwrap();
    folder.export("godot", "out");
    assert!(model("/cube_") == 0 && !fs::read_to_string(path("exported.tscn")).unwrap().contains("Beacon"));
}

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let folder = small_world();
    // A file stands where a folder must go, which shows only after other files have been moved in.
    fs::create_dir(folder.path("new")).unwrap();
    fs::write(folder.path("new/Models"), "mine").unwrap();
    assert!(folder.refusal("export a.jarviglevel --project unity -o new", "").contains("was not written"));
    assert_eq!(fs::read_dir(folder.path("new")).unwrap().count(), 1);

    folder.export("unreal", "out");
    fs::remove_dir_all(folder.path("out/Plants")).unwrap();
    fs::write(folder.path("out/Plants"), "mine").unwrap();
    let before = contents(&folder, "out");
    folder.edit("a.jarviglevel", &[json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]]})]);
    assert!(folder.refusal("export a.jarviglevel --project unreal -o out", "").contains("Plants"));
    assert!(folder.refusal("export a.jarviglevel --project godot -o out", "").contains("holds an export for Unreal"));
    assert_eq!(contents(&folder, "out"), before);

    let area = files_under(&folder.path("a.areas"))
        .into_iter()
        .find(|it| it.extension().is_some_and(|it| it == "jarviglevel"))
        .unwrap();
    fs::remove_file(area).unwrap();
    folder.refusal("export a.jarviglevel --project godot -o deep/down", "");
    assert!(!folder.path("deep").exists());
}

#[test]
fn a_manifest_of_version_1_is_read_and_one_that_leads_outside_is_refused() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    fs::create_dir(folder.path("out")).unwrap();
    let manifest = fs::read_to_string("tests/fixtures/project-export-v1.json").unwrap();
    fs::write(folder.path("out/old.glb"), "old").unwrap();
    fs::write(folder.path(&format!("out/{MANIFEST}")), manifest.replace("old.glb", "../a.jarviglevel")).unwrap();
    assert!(folder.refusal("export a.jarviglevel --project gltf -o out", "").contains("outside its folder"));
    fs::write(folder.path(&format!("out/{MANIFEST}")), manifest).unwrap();
    assert!(folder.export("gltf", "out").contains("1 file written, 0 unchanged, 1 removed"));
}

#[test]
fn a_level_with_no_terrain_or_with_several_goes_to_every_target() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let turned = json!({"op": "transform", "entity": "Second", "rotation": [0, 0.6, 0, 0.8]});
    let plain = json!({"op": "set_class", "class": 0, "finish": "plain", "terrain": "Second"});
    let several = [json!({"op": "add_terrain", "name": "Second", "size": [64, 64], "at": [200, 0, 0]}), turned, plain];
    for lines in
        [&several[..], &[json!({"op": "delete", "entity": "Terrain"})], &[json!({"op": "delete", "entity": "Second"})]]
    {
        folder.edit("a.jarviglevel", lines);
        let terrains = String::from_utf8(folder.read("a.jarviglevel")).unwrap().matches("\"spacing_m\"").count();
        for target in TARGETS {
            let report = folder.export(target, target);
            assert_eq!(report.contains(&format!("{terrains} ground tile")), terrains > 0, "{report}");
            let is_turned = terrains == 1 && ["terrain3d", "unity", "unreal"].contains(&target);
            assert_eq!(report.contains("whole level is turned"), is_turned, "{report}");
        }
    }
    folder.assert_valid_glbs("gltf");
}

#[test]
fn each_export_has_a_name_of_its_own_that_lasts() {
    let folder = small_world();
    let name = |target: &str, out: &str| {
        folder.export(target, out);
        let (file, before) =
            if target == "unity" { ("Editor/BuildLevel.cs", "namespace ") } else { ("README.txt", "/Game/") };
        let text = String::from_utf8(folder.read(&format!("{out}/{file}"))).unwrap();
        text.split_once(before).unwrap().1.lines().next().unwrap().to_owned()
    };
    for (target, root) in [("unity", "Assets"), ("unreal", "U")] {
        let ends = ["Forest/Export", "Desert/Export", "森", "砂"];
        let names = ends.map(|end| name(target, &format!("mine/{root}/{end}")));
        assert_eq!(std::collections::BTreeSet::from_iter(&names).len(), 4, "{names:?}");
        assert_eq!(name(target, &format!("theirs/{root}/Forest/Export")), names[0]);
        fs::rename(folder.path(&format!("mine/{root}/Forest")), folder.path(target)).unwrap();
        assert_eq!(name(target, &format!("{target}/Export")), names[0]);
    }
}
