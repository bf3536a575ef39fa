//! The `jarvig` target, checked by the engine's rules as `check` has them.

use glam::{DVec3, Vec3Swizzles};
use serde_json::{Value, json};

use super::{dressed, files_under, parsed, vertices_of};
use crate::Folder;

/// The vertices, in the scene, of the entities of a baked level whose names hold a word.
fn vertices(folder: &Folder, level: &Value, word: &str) -> Vec<DVec3> {
    let entities =
        level["entities"].as_array().unwrap().iter().filter(|it| it["name"].as_str().unwrap().contains(word));
    let placed = entities.flat_map(|entity| {
        let at: DVec3 = parsed(&entity["components"][0]["translation"]);
        let file = folder
            .read(&format!("out/Content/Meshes/{}.glb", entity["components"][1]["mesh"]["name"].as_str().unwrap()));
        let gltf = ::gltf::Gltf::from_slice(&file).unwrap();
        let is_jpeg = |image: ::gltf::Image<'_>| {
            matches!(image.source(), ::gltf::image::Source::View { mime_type: "image/jpeg", .. })
        };
        assert!(gltf.materials().len() == 1 && gltf.images().all(is_jpeg));
        vertices_of(&file).into_iter().map(move |vertex| vertex + at)
    });
    placed.collect()
}

#[test]
fn the_baked_project_has_a_skin_and_plants_on_the_same_ground() {
    let folder = dressed();
    folder.export("jarvig", "out");
    folder.assert_valid_glbs("out");
    let checked = folder.run("check out/Baked.jarvigproject --json", "");
    let text = String::from_utf8(folder.read("out/Content/Levels/Main.jarviglevel")).unwrap();
    assert!(!text.contains("\"landwright\""), "{checked}");
    let level: Value = serde_json::from_str(&text).unwrap();
    let skin = vertices(&folder, &level, "_skin");
    folder.assert_on_ground(&Vec::from_iter(skin.into_iter().step_by(37).map(|at| at - DVec3::Y * 0.03)), 1e-3);
    for (x, z) in [(100.0, -40.0), (-120.0, 50.0)] {
        assert_eq!(folder.height("out/Content/Levels/Main.jarviglevel", x, z), folder.height("a.jarviglevel", x, z));
    }
    assert!(["_water", "_cliffs", "Fence"].iter().all(|word| !vertices(&folder, &level, word).is_empty()));

    // Each plant reaches from the ground up.
    let plants = vertices(&folder, &level, "_plants");
    folder.run("export a.jarviglevel -o plants.csv", "");
    for line in String::from_utf8(folder.read("plants.csv")).unwrap().lines().skip(1) {
        let at = DVec3::from_slice(&Vec::from_iter(line.split(',').skip(1).take(3).map(|it| it.parse().unwrap())))
            + super::TERRAIN_AT;
        let heights =
            || plants.iter().filter(|vertex| vertex.xz().distance(at.xz()) < 1.0).map(|vertex| vertex.y - at.y);
        assert!(heights().any(|it| it < 0.05) && heights().any(|it| it > 0.3), "nothing stands at {at}");
    }
    // Opening it here changes nothing that the next export would then take for the user's.
    folder.edit("a.jarviglevel", &[json!({"op": "delete", "entity": "Beacon"})]);
    let again = folder.output("export a.jarviglevel --project jarvig -o out", "");
    assert!(
        again.stderr.is_empty() && String::from_utf8_lossy(&again.stdout).contains(": 1 file written"),
        "{again:?}"
    );
}

#[test]
fn a_world_becomes_levels_that_each_have_a_start_and_a_sun() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    let strip = json!({"op": "add_terrain", "size": [2112, 8], "chunk": 8, "height": 3});
    let cube = json!({"op": "spawn", "mesh": "cube", "name": "Far", "at": [1040, 3, 0]});
    folder.edit("a.jarviglevel", &[json!({"op": "delete", "entity": "Terrain"}), strip, cube]);
    assert!(folder.export("jarvig", "out").contains("there are 3 levels"));
    for (index, file) in files_under(&folder.path("out/Content/Levels")).iter().enumerate() {
        let name = format!("out/Content/Levels/Main_x{index}_z0.jarviglevel");
        folder.run(&format!("check {name}"), "");
        let text = std::fs::read_to_string(file).unwrap();
        assert!(
            text.contains("PlayerStart")
                && text.contains("DirectionalLight")
                && text.contains("\"Far\"") == (index == 2)
        );
        let feet: DVec3 = parsed(&folder.ask(&name, json!({"op": "play", "seconds": 1}))["position"]);
        assert!((3.0..3.05).contains(&feet.y), "{feet}");
    }
    std::fs::create_dir(folder.path("mine")).unwrap();
    std::fs::copy("tests/fixtures/project-v1.jarvigproject", folder.path("mine/Game.jarvigproject")).unwrap();
    assert!(
        folder
            .refusal("export a.jarviglevel --project jarvig -o mine", "")
            .contains("holds a JARVIG project of your own")
    );
    assert_eq!(files_under(&folder.path("mine")).len(), 1);
}
