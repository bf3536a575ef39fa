//! Tests over real files, which live outside the project at `LANDWRIGHT_CORPUS`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Folder, report_skipped};

pub(crate) fn corpus() -> Option<PathBuf> {
    let corpus = std::env::var_os("LANDWRIGHT_CORPUS").map(PathBuf::from);
    if corpus.is_none() {
        report_skipped("what needs LANDWRIGHT_CORPUS, which is not set");
    }
    corpus
}

/// The checker that stands for the engine's reader lies beside the corpus.
pub(crate) fn check_with_engine_rules(level: &Path) {
    let Some(corpus) = corpus() else { return };
    let output = Command::new("python3").arg(corpus.join("../tools/check_level.py")).arg(level).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn the_engines_levels_save_byte_for_byte_and_take_a_terrain() {
    let (Some(corpus), folder) = (corpus(), Folder::new()) else { return };
    for name in ["LightingLab.jarviglevel", "PrimitiveMannequin.jarviglevel"] {
        std::fs::copy(corpus.join("levels").join(name), folder.path(name)).unwrap();
        folder.run(&format!("apply {name} - -o copy.jarviglevel"), "");
        assert!(folder.read("copy.jarviglevel") == folder.read(name), "{name}");

        folder.run(&format!("apply {name} - -o copy.jarviglevel"), r#"{"op": "add_terrain", "name": "\b😀"}"#);
        assert_eq!(folder.json("info copy.jarviglevel --json", "")[0]["format_version"], 4);
        check_with_engine_rules(&folder.path("copy.jarviglevel"));
    }
}

#[test]
fn the_engines_mannequin_stands_up_and_its_elbow_stops_at_the_limit() {
    let (Some(corpus), folder) = (corpus(), Folder::new()) else { return };
    std::fs::copy(corpus.join("levels/PrimitiveMannequin.jarviglevel"), folder.path("rig")).unwrap();
    let script = r#"
        {"op": "where", "entity": "Head"}
        {"op": "transform", "entity": "Forearm.L", "rotation": [0, 0, 1, 0]}
        {"op": "where", "entity": "Hand.L"}"#;
    let answers = folder.json("apply rig - -o rig", script);
    let metres = |answer: usize, axis: usize| answers[answer]["position"][axis].as_f64().unwrap();
    // Sums of the file's own offsets; the elbow's limit is 140 degrees.
    assert!(
        (metres(0, 1) - 1.59).abs() < 1e-9 && (metres(1, 0) - 0.52 - 0.22 * 140_f64.to_radians().cos()).abs() < 1e-9
    );
    check_with_engine_rules(&folder.path("rig"));
}

#[test]
fn real_models_import_with_their_true_triangles() {
    let (Some(corpus), folder) = (corpus(), Folder::new()) else { return };
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(corpus.join("props/manifest.json")).unwrap()).unwrap();
    folder.run("new Game.jarvigproject --size 64", "");
    for (index, model) in
        manifest["files"].as_array().unwrap().iter().filter(|file| file["truth"]["triangles"].is_number()).enumerate()
    {
        let spawn =
            serde_json::json!({"op": "spawn", "model": corpus.join("props").join(model["file"].as_str().unwrap())});
        folder.run("apply Game.jarvigproject - -o Content/Levels/Main.jarviglevel", &spawn.to_string());
        let catalog: serde_json::Value =
            serde_json::from_slice(&folder.read("Content/Assets/catalog.jarvigassets")).unwrap();
        assert_eq!(catalog["assets"][index]["triangles"], model["truth"]["triangles"]);
    }
    assert_eq!(folder.json("info Game.jarvigproject --json", "")[0]["entities"], 6);
    check_with_engine_rules(&folder.path("Content/Levels/Main.jarviglevel"));
}
