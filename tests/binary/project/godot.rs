//! The `godot` and `terrain3d` targets. Godot 4 does not run here, so its files are parsed and their names checked
//! against its API, and Godot 3's physics takes the shapes.

use glam::{DVec3, IVec2, Vec3Swizzles, dvec3};
use serde_json::{Value, json};

use super::{HOLE, SPACING_M, beacon_corner, dressed, files_under, parsed, places};
use crate::Folder;
use crate::readers::{on_path, python_with, result, run, script};

/// What the project in `out` holds.
fn read(folder: &Folder) -> Option<Value> {
    let python = python_with("godot_parser")?;
    std::fs::write(folder.path("api.json"), &*gdextension_api::version_4_4::load_extension_api_json()).unwrap();
    Some(result(&run(python, &[&script("godot.py"), &"out", &"api.json"], &folder.path(""))))
}

fn exported_scene(folder: &Folder) -> String {
    String::from_utf8(folder.read("out/landwright/exported.tscn")).unwrap()
}

/// Terrain3D's list of textures and meshes, as the scene names it.
fn assets_file(folder: &Folder) -> std::path::PathBuf {
    let scene = exported_scene(folder);
    let path = scene.split_once("Terrain3DAssets\" path=\"res://").unwrap().1.split('"').next().unwrap();
    folder.path("out").join(path)
}

#[test]
fn the_project_has_the_level_and_real_physics_finds_its_ground() {
    let folder = dressed();
    folder.export("godot", "out");
    let Some(found) = read(&folder) else { return };
    folder.assert_on_ground(&parsed::<Vec<DVec3>>(&found["drawn"]), 1e-4);
    folder.assert_plants(&parsed::<Vec<DVec3>>(&found["plants"]), 0.8);
    assert!(parsed::<DVec3>(&found["beacon"]).distance(beacon_corner()) < 1e-3);
    let names: Vec<String> = parsed(&found["names"]);
    for name in [
        "Water",
        "Decals",
        "Cliffs",
        "Cover",
        "Fence",
        "River",
        "Eye",
        "Sun",
        "PlayerStart",
        "Player",
        "a_] _ ___b_ _s_[node]'",
    ] {
        assert!(names.iter().any(|it| it == name), "there is no {name} among {names:?}");
    }

    let Some(godot) = on_path("godot3-server") else { return };
    std::fs::create_dir(folder.path("three")).unwrap();
    std::fs::write(folder.path("three/project.godot"), "config_version=4\n").unwrap();
    std::fs::write(
        folder.path("three/shapes.json"),
        json!({"shapes": found["shapes"], "places": places(), "spacing": SPACING_M}).to_string(),
    )
    .unwrap();
    std::fs::copy(script("godot3.gd"), folder.path("three/test.gd")).unwrap();
    folder.assert_heights(&result(&run(godot, &[&"--path", &"three", &"-s", &"test.gd"], &folder.path(""))), 0.02);
}

/// Godot's language is GLSL with hints on its uniforms, and with its own names for what goes in and out.
#[test]
fn the_shader_compiles_as_glsl() {
    let Some(compiler) = on_path("glslangValidator") else { return };
    let folder = Folder::new();
    let plain = |line: &str| match line.split(' ').next() {
        Some("shader_type") => String::new(),
        Some("uniform") => format!("{};", line.split([':', '=', ';']).next().unwrap()),
        _ => line.replace("varying ", ""),
    };
    let body =
        Vec::from_iter(include_str!("../../../assets/export/godot/ground.gdshader").lines().map(plain)).join("\n");
    // GLSL ES converts no number by itself, and nor does Godot.
    let head = "#version 300 es\nprecision highp float; precision highp sampler2DArray; vec4 COLOR; vec2 UV; \
        vec3 VERTEX, NORMAL, ALBEDO; float ROUGHNESS, AO, SPECULAR; mat4 VIEW_MATRIX, MODEL_MATRIX;";
    let compiles = |body: &str| {
        std::fs::write(
            folder.path("ground.frag"),
            format!("{head}\n{body}\nvoid main() {{ vertex(); fragment(); }}\n"),
        )
        .unwrap();
        std::process::Command::new(&compiler).arg(folder.path("ground.frag")).output().unwrap()
    };
    assert!(compiles(&body).status.success(), "{}", String::from_utf8_lossy(&compiles(&body).stdout));
    assert!(!compiles(&body.replace("2.0 * spacing_m", "2 * spacing_m")).status.success());
}

#[test]
fn a_large_world_is_streamed_by_placeholders() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let strip = json!({"op": "add_terrain", "size": [257 * 128, 2], "chunk": 2});
    folder.edit("a.jarviglevel", &[json!({"op": "delete", "entity": "Terrain"}), strip]);
    folder.export("godot", "out");
    let scene = exported_scene(&folder);
    assert_eq!((scene.matches("instance_placeholder=").count(), scene.matches("PackedScene").count()), (257, 0));
    assert!(scene.contains("instance_placeholder=\"res://landwright/tiles/ground_x256_z0.tscn\""));
    assert!(folder.path("out/landwright/tiles/ground_x256_z0.tscn").exists());
}

#[test]
fn terrain3d_gets_regions_a_control_map_and_instances() {
    let folder = dressed();
    assert!(folder.export("terrain3d", "out").contains("install Terrain3D"));
    let bytes = |path: &Value| folder.read(&path.as_str().unwrap().replace("res://", "out/"));
    let index: Value = serde_json::from_slice(&folder.read("out/landwright/terrain3d/index.json")).unwrap();
    let side: i32 = parsed(&index["region_size"]);
    let mut vertices = Vec::new();
    for region in index["regions"].as_array().unwrap() {
        let heights: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes(&region["height"]));
        let controls: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes(&region["control"]));
        assert_eq!([heights.len(), controls.len()], [(side * side) as usize; 2]);
        let first = IVec2::new(parsed(&region["x"]), parsed(&region["z"])) * side;
        let place = |index: i32| (first + IVec2::new(index % side, index / side)).as_dvec2() * SPACING_M;
        let all = (0..)
            .zip(heights)
            .zip(controls)
            .map(|((index, y), control)| (dvec3(place(index).x, y.into(), place(index).y), control));
        vertices.extend(all.filter(|(_, control)| control & 4 == 0));
    }
    folder.assert_on_ground(&Vec::from_iter(vertices.iter().step_by(37).map(|it| it.0)), 1e-4);
    assert!(vertices.len() > 160 * 96 * 9 / 10 && vertices.iter().all(|(at, _)| at.xz().distance(HOLE) > 4.0));
    // The classes in use are grass, dirt, rock, sand and road, and sand was painted here.
    let base_at = |x: f64, z: f64| vertices.iter().find(|(at, _)| at.x == x && at.z == z).unwrap().1 >> 27;
    let assets = std::fs::read_to_string(assets_file(&folder)).unwrap();
    assert!(
        assets.contains(&format!("[node]'\"\nid = {}\n", base_at(160.0, 40.0))) && base_at(160.0, -40.0) == 0,
        "{assets}"
    );

    let mut feet = Vec::new();
    for entry in index["instances"].as_array().unwrap() {
        let rows: Vec<[f32; 12]> = bytemuck::pod_collect_to_vec(&bytes(&entry["file"]));
        assert_eq!(
            entry["batches"].as_array().unwrap().iter().map(|it| parsed::<usize>(&it["count"])).sum::<usize>(),
            rows.len()
        );
        feet.extend(rows.iter().map(|it| dvec3(it[3].into(), it[7].into(), it[11].into())));
    }
    folder.assert_plants(&feet, 1.2);
    if let Some(found) = read(&folder) {
        assert!(parsed::<DVec3>(&found["beacon"]).distance(beacon_corner()) < 1e-3 && found["plants"] == json!([]));
    }

    folder.edit("a.jarviglevel", &[json!({"op": "resize", "width": 32})]);
    assert!(
        folder
            .refusal("export a.jarviglevel --project terrain3d -o out", "")
            .contains("a spacing from 0.25 m to 100 m, and this has 0.2 m")
    );
}

#[test]
fn changes_arrive_after_godot_has_saved_what_the_user_opens() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    folder.export("terrain3d", "out");
    for path in [folder.path("out/main.tscn"), folder.path("out/landwright/level.tscn"), assets_file(&folder)] {
        let saved = std::fs::read_to_string(&path).unwrap().replacen(']', " uid=\"uid://b4\"]", 1);
        std::fs::write(path, saved).unwrap();
    }
    let paint = json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[0, 0]]});
    folder.edit("a.jarviglevel", &[paint, json!({"op": "spawn", "mesh": "cube", "name": "Crate", "at": [9, 9]})]);
    assert!(!folder.export("terrain3d", "out").contains("kept"));
    assert!(std::fs::read_to_string(assets_file(&folder)).unwrap().contains("sand_3"));
    let Some(found) = read(&folder) else { return };
    assert!(parsed::<Vec<String>>(&found["names"]).contains(&"Crate".into()));
}

/// A release has the index but not the maps, so building there would leave no regions.
#[test]
fn a_released_game_never_builds_regions() {
    let script = include_str!("../../../assets/export/godot/build_terrain3d.gd");
    for function in ["_ready", "build"] {
        let body = script.split_once(&format!("func {function}() -> void:")).unwrap().1;
        let lines = body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert_eq!(Vec::from_iter(lines.take(2)), ["if not OS.has_feature(\"editor\"):", "return"]);
    }
}

#[test]
fn a_probe_arrives_and_every_shape_is_used() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let lines = [
        json!({"op": "set_water", "level": -1}),
        json!({"op": "spawn", "mesh": "cube", "at": [9, 9]}),
        json!({"op": "spawn", "kind": "reflection_probe", "at": [3, 4, 5]}),
    ];
    folder.edit("a.jarviglevel", &lines);
    folder.export("godot", "out");
    let scene = exported_scene(&folder);
    assert!(scene.contains("type=\"ReflectionProbe\"") && scene.contains("size = Vector3(16, 16, 16)"), "{scene}");
    let shapes =
        Vec::from_iter(files_under(&folder.path("out")).into_iter().filter_map(|path| {
            Some(path.file_name()?.to_str()?.to_owned()).filter(|name| name.ends_with("_shape.tres"))
        }));
    assert!(shapes.len() == 1 && scene.contains(&shapes[0]), "{shapes:?}");
    read(&folder);
}
