//! The `unreal` target. Its script is type-checked and run against a mock, and the landscape is laid out by the
//! report's own numbers.

use glam::{DQuat, DVec3, Vec3Swizzles, dvec3};
use serde_json::json;

use super::{HOLE, beacon_corner, dressed, files_under, parsed, vertices_of};
use crate::Folder;
use crate::readers::{python_with, result, run, script};

fn ours(at: DVec3) -> DVec3 {
    at.xzy() / 100.0
}

fn number(report: &str, label: &str) -> f64 {
    report.split_once(&format!("{label}: ")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn the_landscape_and_what_the_script_places_fit_together() {
    let folder = dressed();
    let report = folder.export("unreal", "out");
    folder.assert_valid_glbs("out");
    let map = |name: &str| image::load_from_memory(&folder.read(&format!("out/Landscape/{name}.png"))).unwrap();
    let (heights, holes) = (map("heights").into_luma16(), map("holes").into_luma8());
    let quads = number(&report, "Section Size")
        * number(&report, "Sections Per Component")
        * number(&report, "Number of Components");
    assert_eq!(f64::from(heights.width()), quads + 1.0);
    assert!(number(&report, "Section Size") >= 63.0, "{report}");
    let [scale, middle] = ["Scale", "Location"]
        .map(|label| DVec3::from(["X", "Y", "Z"].map(|axis| number(&report, &format!("{label} {axis}")))));
    let half = dvec3((heights.width() - 1).into(), (heights.height() - 1).into(), 0.0) / 2.0;
    let shown = heights.enumerate_pixels().filter(|&(x, y, _)| holes.get_pixel(x, y).0 == [0]);
    let vertices = Vec::from_iter(shown.map(|(x, y, code)| {
        ours(middle + scale * (dvec3(x.into(), y.into(), (f64::from(code.0[0]) - 32768.0) / 128.0) - half))
    }));
    assert!(vertices.len() > 160 * 96 * 9 / 10 && vertices.iter().all(|at| at.xz().distance(HOLE) > 4.0));
    folder.assert_on_ground(&Vec::from_iter(vertices.into_iter().step_by(37)), 2e-3);
    let layers = report
        .lines()
        .filter_map(|line| line.trim().strip_prefix("Layer ")?.split(':').next())
        .filter(|&name| name != "bare");
    let weights = Vec::from_iter(layers.map(|name| map(name).into_luma8()));
    assert!(
        weights.len() > 3
            && (0..weights[0].len()).all(|at| weights.iter().map(|it| u32::from(it.as_raw()[at])).sum::<u32>() == 255)
    );

    let Some(python) = python_with("unreal") else { return };
    let found = result(&run(&python, &[&script("unreal_editor.py"), &"out"], &folder.path("")));
    folder.assert_plants(
        &Vec::from_iter(parsed::<Vec<[f64; 10]>>(&found["plants"]).iter().map(|it| ours(DVec3::from_slice(it)))),
        0.8,
    );
    let actor = |name: &str| {
        let numbers: [f64; 10] = parsed(&found["actors"][format!("LW {name}")]);
        (DVec3::from_slice(&numbers), DQuat::from_slice(&numbers[3..]), DVec3::from_slice(&numbers[7..]))
    };
    let (location, rotation, scale) = actor("Beacon");
    assert!(ours(location + rotation * (scale * 50.0)).distance(beacon_corner()) < 1e-6);
    let looks = super::eye_rotation();
    assert!(
        (actor("Eye").1 * DVec3::X).xzy().distance(looks * DVec3::NEG_Z) < 1e-6
            && (actor("Eye").1 * DVec3::Z).xzy().distance(looks * DVec3::Y) < 1e-6
    );
    let levels = found["levels_of_detail"].as_object().unwrap();
    let (pine, coarser) = levels.iter().find(|(name, _)| name.starts_with("pine_")).unwrap();
    let vertices = |stem: &str| vertices_of(&folder.read(&format!("out/Models/{stem}.glb"))).len();
    assert!(vertices(coarser["1"].as_str().unwrap()) < vertices(pine), "{levels:?}");
    let files = ["out/Models", "out/Textures"].map(|it| files_under(&folder.path(it)).len());
    assert_eq!(found["imports"].as_array().unwrap().len(), files[0] + files[1]);
    run(python, &[&"-m", &"mypy", &"--strict", &"--follow-imports=silent", &"out/build_level.py"], &folder.path(""));
}

#[test]
fn a_large_landscape_goes_in_equal_tiles() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    folder.edit(
        "a.jarviglevel",
        &[json!({"op": "delete", "entity": "Terrain"}), json!({"op": "add_terrain", "size": [2112, 64]})],
    );
    let report = folder.export("unreal", "out");
    let sizes = Vec::from_iter(
        files_under(&folder.path("out/Landscape/heights")).iter().map(|it| image::image_dimensions(it).unwrap()),
    );
    assert!(report.contains("heights_x0_y0.png") && sizes.len() > 1 && sizes.iter().all(|size| *size == sizes[0]));
    assert!(number(&report, "Section Size") >= 63.0, "{report}");
    assert_eq!(f64::from(sizes[0].0) * sizes.len() as f64, number(&report, "Resolution"));
}

#[test]
fn a_later_export_tells_only_what_to_do_again() {
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    folder.export("unreal", "out");
    assert!(folder.export("unreal", "out").contains("nothing is to be imported again"));
    let after = |edit| {
        folder.edit("a.jarviglevel", &[edit]);
        let output = folder.output("export a.jarviglevel --project unreal -o out", "");
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap())
    };
    let sculpt =
        |metres| json!({"op": "stroke", "tool": "sculpt", "points": [[0, 0]], "radius": 20, "strength": metres});
    let [report, warnings] = after(sculpt(1));
    assert!(report.contains("Heightmap File: Landscape/heights.png") && warnings.is_empty(), "{report}{warnings}");
    assert!(["Section Size", "grass_0", "holes.png", "Open World"].iter().all(|it| !report.contains(it)), "{report}");

    let [report, _] = after(json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[9, 9]], "radius": 4}));
    assert!(report.contains("Layer grass_0: Landscape/") && report.contains("Layer sand_3: a new"), "{report}");
    assert!(report.contains("build_level.py") && !report.contains("heights.png"), "{report}");

    let [_, warnings] = after(sculpt(90));
    let readme = String::from_utf8(folder.read("out/README.txt")).unwrap();
    assert!(warnings.contains("scale or place has changed"), "{warnings}");
    assert_eq!(number(&warnings, "Location Z"), number(&readme, "Location Z"));

    folder.edit("a.jarviglevel", &[json!({"op": "delete", "entity": "Terrain"})]);
    let [report, warnings] = after(json!({"op": "add_terrain", "size": [256, 64]}));
    assert!(warnings.contains("size has changed") && report.contains("Section Size"), "{report}{warnings}");
}

#[test]
fn running_the_script_again_replaces_unloaded_actors_and_keeps_the_old_material() {
    let Some(python) = python_with("unreal") else { return };
    let folder = Folder::new();
    folder.run("new a.jarviglevel --size 64", "");
    folder.export("unreal", "first");
    std::fs::create_dir(folder.path("second")).unwrap();
    let [from, to] = ["first", "second"].map(|it| folder.path(it).join(".landwright-export.json"));
    std::fs::copy(from, to).unwrap();
    folder.edit("a.jarviglevel", &[json!({"op": "stroke", "tool": "paint", "class": 3, "points": [[0, 0]]})]);
    folder.export("unreal", "second");
    let found = result(&run(python, &[&script("unreal_editor.py"), &"first", &"first", &"second"], &folder.path("")));
    let count =
        |list: &str, word: &str| parsed::<Vec<String>>(&found[list]).iter().filter(|it| it.contains(word)).count();
    assert_eq!([count("labels", "Player Start"), count("assets", "M_Landscape_Old")], [1, 1], "{found}");
}
