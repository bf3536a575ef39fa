//! What an export makes up or loses, and how its report tells that.

use glam::{DVec3, Vec3Swizzles};
use serde_json::{Value, json};

use super::files_under;
use crate::Folder;

fn level_with(lines: &[Value]) -> Folder {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 128", "");
    folder.edit("a.jarviglevel", lines);
    folder
}

#[test]
fn a_made_up_start_is_on_the_nearest_free_ground() {
    let pit =
        json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": 4, "invert": true});
    let obstacles = [
        (vec![json!({"op": "stroke", "tool": "hole", "points": [[0, 0]], "radius": 8})], 8.0..12.0),
        (vec![pit.clone(), json!({"op": "set_water", "level": -0.5})], 8.0..20.0),
        (
            vec![pit, json!({"op": "add_feature", "id": "Lake", "kind": "lake", "points": [[0, 0]], "level": -0.5})],
            8.0..20.0,
        ),
        (vec![json!({"op": "spawn", "mesh": "cube", "at": [0, 1, 0], "scale": [10, 4, 10]})], 5.0..7.0),
    ];
    for (lines, distances_m) in obstacles {
        let folder = level_with(&lines);
        assert!(folder.export("gltf", "out").contains("no player start, so one was made up"));
        let file = gltf::Gltf::from_slice(&folder.read("out/level.glb")).unwrap();
        let start = file.nodes().find(|node| node.name() == Some("Player Start")).unwrap();
        let at = DVec3::from(start.transform().decomposed().0.map(f64::from));
        assert!(distances_m.contains(&at.xz().length()) && at.y >= -0.5, "{at} after {lines:?}");
        assert!((folder.height("a.jarviglevel", at.x, at.z) - at.y).abs() < 1e-4);
    }
    let flooded = level_with(&[json!({"op": "set_water", "level": 3})]);
    assert!(flooded.export("gltf", "out").contains("there is no dry, walkable ground"));
}

#[test]
fn each_bridge_is_counted_and_what_is_lost_is_told() {
    let river = |x: i32| json!({"op": "add_feature", "id": format!("r{x}"), "kind": "river", "points": [[x, -50], [x, 50]], "width": 6});
    let folder = level_with(&[
        river(-30),
        river(30),
        json!({"op": "add_feature", "id": "Lane", "kind": "road", "points": [[-60, 0], [60, 0]]}),
        json!({"op": "add_feature", "id": "Fence", "kind": "row", "points": [[-10, 30], [10, 30]]}),
        json!({"op": "spawn", "kind": "character", "at": [0, 14]}),
        json!({"op": "spawn", "kind": "reflection_probe", "at": [0, 20]}),
    ]);
    let report = folder.export("gltf", "out");
    for words in ["2 bridges, 1 row", "with no joints", "reflection probes are left out"] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn a_texture_set_keeps_its_size_up_to_a_limit_that_is_told() {
    for (side, exported) in [(256, 256), (2048, 1024)] {
        let folder = level_with(&[]);
        image::RgbImage::from_pixel(side, side, image::Rgb([90, 120, 60])).save(folder.path("moss.png")).unwrap();
        folder.edit("a.jarviglevel", &[json!({"op": "set_class", "class": 0, "material": "moss.png"})]);
        assert_eq!(folder.export("unity", "out").contains("at most 1024 pixels"), exported < side);
        let sizes =
            files_under(&folder.path("out/Textures")).into_iter().map(|it| image::image_dimensions(it).unwrap());
        assert_eq!(Vec::from_iter(sizes), [(exported, exported); 3]);
    }
}
