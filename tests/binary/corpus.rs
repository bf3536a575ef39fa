//! Tests over real files, which live outside the project at `LANDWRIGHT_CORPUS`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Folder, report_skipped};

fn corpus() -> Option<PathBuf> {
    let corpus = std::env::var_os("LANDWRIGHT_CORPUS").map(PathBuf::from);
    if corpus.is_none() {
        report_skipped("what needs LANDWRIGHT_CORPUS, which is not set");
    }
    corpus
}

/// The checker that stands for the engine's reader lies beside the corpus.
pub fn check_with_engine_rules(level: &Path) {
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
