//! The `gltf` target, in Blender, three.js and Khronos's validator.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, DVec3, dvec2};
use serde_json::json;

use super::{EYE, beacon_corner, dressed, eye_rotation, files_under, parsed, places};
use crate::Folder;
use crate::readers::{installed, on_path, python_with, result, run, script};

const SIZE: [&str; 2] = ["192", "108"];

/// The middle of the red beacon's pixels, and of the purple decal's.
fn landmarks(png: &[u8]) -> [DVec2; 2] {
    let picture = image::load_from_memory(png).unwrap().into_rgb8();
    [false, true].map(|is_purple| {
        let is_mark = |[red, green, blue]: [f64; 3]| {
            red > 90.0 && red > 1.7 * green && (blue > 0.7 * red) == is_purple && (is_purple || red > 190.0)
        };
        let pixels = picture.enumerate_pixels().filter(|(_, _, pixel)| is_mark(pixel.0.map(f64::from)));
        let found = Vec::from_iter(pixels.map(|(x, y, _)| dvec2(x.into(), y.into())));
        assert!(found.len() > 20, "{} pixels", found.len());
        found.iter().sum::<DVec2>() / found.len() as f64
    })
}

#[track_caller]
fn assert_shows_what_we_show(folder: &Folder, png: &[u8]) {
    let [eye, target] =
        [EYE, EYE + eye_rotation() * DVec3::NEG_Z * 100.0].map(|at| format!("{},{},{}", at.x, at.y, at.z));
    let view = format!("--size {} --quality low --clean --eye {eye} --target {target}", SIZE.join("x"));
    folder.run(&format!("render a.jarviglevel -o ours.png {view}"), "");
    for (ours, theirs) in landmarks(&folder.read("ours.png")).into_iter().zip(landmarks(png)) {
        assert!(ours.distance(theirs) < 1.5, "ours is at {ours}, and theirs at {theirs}");
    }
}

#[test]
fn blender_finds_the_ground_the_plants_and_the_view() {
    let folder = dressed();
    folder.export("gltf", "out");
    folder.assert_valid_glbs("out");
    let Some(python) = python_with("bpy") else { return };
    std::fs::write(folder.path("places.json"), json!(places()).to_string()).unwrap();
    let picture = folder.path("blender.png");
    let found = result(&run(
        python,
        &[&script("blender.py"), &"out/level.glb", &"places.json", &picture, &SIZE[0], &SIZE[1]],
        &folder.path(""),
    ));
    folder.assert_heights(&found["heights"], 1e-3);
    folder.assert_plants(&parsed::<Vec<DVec3>>(&found["plants"]), 0.8);
    assert!(parsed::<DVec3>(&found["beacon"]).distance(beacon_corner()) < 1e-3, "{}", found["beacon"]);
    assert_eq!(found["lights"], json!(["POINT", "SPOT", "SUN"]));
    assert_shows_what_we_show(&folder, &folder.read("blender.png"));
}

#[test]
fn three_js_draws_the_plants_and_the_view() {
    let Some((three, chromium)) = installed("node_modules/three").zip(on_path("chromium")) else { return };
    let folder = dressed();
    folder.export("gltf", "out");
    let page = std::fs::read_to_string(script("three.html"))
        .unwrap()
        .replace("\"THREE/", &format!("\"file://{}/", three.display()));
    std::fs::write(folder.path("out/page.html"), page.replace("WIDTH", SIZE[0]).replace("HEIGHT", SIZE[1])).unwrap();
    let flags = "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --allow-file-access-from-files --disable-quic \
        --no-first-run --disable-background-networking --disable-component-update --disable-sync --user-data-dir=browser \
        --virtual-time-budget=60000 --dump-dom";
    let mut flags = Vec::from_iter(flags.split_whitespace().map(str::to_owned));
    // Chromium does not start as root with its sandbox.
    flags.extend((run("id", &[&"-u"], &folder.path("")).trim() == "0").then(|| "--no-sandbox".into()));
    flags.push(format!("file://{}", folder.path("out/page.html").display()));
    let found = result(&run(chromium, &Vec::from_iter(flags.iter().map(|it| it as _)), &folder.path("")));
    folder.assert_plants(&parsed::<Vec<DVec3>>(&found["plants"]), 0.8);
    assert_shows_what_we_show(&folder, &BASE64_STANDARD.decode(found["png"].as_str().unwrap()).unwrap());
}

#[test]
fn large_ground_goes_in_tiles_that_share_their_pictures() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let strip = json!({"op": "add_terrain", "size": [4352, 8], "chunk": 8});
    folder.edit("a.jarviglevel", &[json!({"op": "delete", "entity": "Terrain"}), strip]);
    folder.export("gltf", "out");
    let index: serde_json::Value = serde_json::from_slice(&folder.read("out/tiles.json")).unwrap();
    assert_eq!(index[16], json!({"file": "tiles/ground_x16_z0.glb", "corner": [1920.0, 0.0, -4.0], "side_m": 256.0}));
    assert_eq!(
        [files_under(&folder.path("out/tiles")).len(), files_under(&folder.path("out/textures")).len()],
        [17, 3]
    );
    folder.assert_valid_glbs("out");
}

#[test]
fn a_dark_texture_is_not_brightened_into_the_paint_beside_it() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let lines = [
        json!({"op": "set_class", "class": 0, "color": [0.05, 0.1, 0.02], "grass": 0, "flowers": 0, "pebbles": 0}),
        json!({"op": "set_class", "class": 3, "color": [0.9, 0.9, 0.9], "finish": "plain"}),
        json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[-9, -4], [9, 5]], "radius": 5, "opacity": 1}),
    ];
    folder.edit("a.jarviglevel", &lines);
    folder.export("gltf", "out");
    let file = gltf::Gltf::from_slice(&folder.read("out/level.glb")).unwrap();
    let ground = file.meshes().find(|mesh| mesh.name().is_some_and(|name| name.starts_with("Ground"))).unwrap();
    let grass = ground.primitives().find(|it| it.material().normal_texture().is_some()).unwrap();
    let colours = grass.reader(|_| file.blob.as_deref()).read_colors(0).unwrap().into_rgb_f32();
    let brightest = colours.flatten().fold(0.0, f32::max);
    assert!(brightest < 0.7, "{brightest}");
}
