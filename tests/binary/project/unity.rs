//! The `unity` target. Its script is compiled, and run against a stand-in for Unity.

use glam::{DQuat, DVec3, Vec3Swizzles, dvec3};

use super::{HOLE, beacon_corner, dressed, files_under, parsed, vertices_of};
use crate::readers::{on_path, result, run, script};

/// From Unity's space to ours, or back.
const MIRROR: DVec3 = dvec3(1.0, 1.0, -1.0);

#[test]
fn the_script_builds_terrains_with_their_trees_and_the_props() {
    let folder = dressed();
    assert!(folder.export("unity", "Assets/My-Land").contains("Tools > Landwright > Build a_"));
    folder.assert_valid_glbs("Assets");
    // The importer negates X. The house's chimney stands at +X and -Z, and so must come out at +X and +Z.
    let house = files_under(&folder.path("Assets"))
        .into_iter()
        .find(|it| it.to_string_lossy().contains("Models/house_"))
        .unwrap();
    let top = vertices_of(&std::fs::read(house).unwrap()).into_iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    assert!(-top.x > 1.9 && top.z > 0.4, "{top}");

    let Some((compiler, mono)) = on_path("mcs").zip(on_path("mono")) else { return };
    let sources = [script("Unity.cs"), folder.path("Assets/My-Land/Editor/BuildLevel.cs")];
    run(
        compiler,
        &[
            &"-warnaserror",
            &"-r:System.Runtime.Serialization",
            &"-r:System.Xml",
            &"-out:build.exe",
            &sources[0],
            &sources[1],
        ],
        &folder.path(""),
    );
    let found = result(&run(mono, &[&"build.exe"], &folder.path("")));
    let (mut vertices, mut feet) = (Vec::new(), Vec::new());
    for terrain in found["terrains"].as_array().unwrap() {
        let [corner, size]: [DVec3; 2] = ["corner", "size"].map(|key| parsed(&terrain[key]));
        let quads = parsed::<usize>(&terrain["side"]) - 1;
        let heights: Vec<f64> = parsed(&terrain["heights"]);
        for (cell, _) in
            parsed::<Vec<u8>>(&terrain["ground"]).into_iter().enumerate().filter(|(_, is_ground)| *is_ground == 1)
        {
            let (x, z) = (cell % quads, cell / quads);
            vertices.push(
                (corner + size * dvec3(x as f64 / quads as f64, heights[z * (quads + 1) + x], z as f64 / quads as f64))
                    * MIRROR,
            );
        }
        feet.extend(
            parsed::<Vec<[f64; 4]>>(&terrain["trees"])
                .iter()
                .map(|tree| (corner + size * DVec3::from_slice(tree)) * MIRROR),
        );
        assert!(parsed::<usize>(&terrain["cover"]) > 10_000);
    }
    assert!(
        (160 * 96 * 9 / 10..160 * 96).contains(&vertices.len())
            && vertices.iter().all(|at| at.xz().distance(HOLE) > 3.0)
    );
    folder.assert_on_ground(&Vec::from_iter(vertices.into_iter().step_by(37)), 1e-3);
    folder.assert_plants(&feet, 1.5);
    let (position, rotation, scale): (DVec3, DQuat, DVec3) = parsed(&found["beacon"]);
    assert!(((position + rotation * (scale * MIRROR / 2.0)) * MIRROR).distance(beacon_corner()) < 1e-3);
}
