//! The mark in the status bar, and its panel.

use super::*;
use crate::editor::tests::{bytes, run};
use crate::storage::level_file;

impl Window {
    fn wait_for_label(&mut self, label: &str) {
        self.wait_for(label, |window| window.harness.query_by_label(label).is_some());
    }
}

#[test]
fn the_mark_follows_edits_and_the_panel_selects_what_is_at_fault() {
    let mut window = Window::new();
    window.wait_for_label("JARVIG: ready");
    run(&mut window.app().context.editor, serde_json::json!({"op": "spawn", "kind": "decal"}));
    window.wait_for_label("JARVIG: 1 not shown");

    let text = String::from_utf8(bytes(window.context().editor.level())).unwrap().replace("standard_white", "grass");
    window.app().context.editor.step_to("Merge", level_file::parse(&text).unwrap());
    window.wait_for_label("JARVIG: 1 refused");
    window.click("JARVIG: 1 refused");
    let finding = "\"Terrain\": Terrain > material: must be standard_white or bootstrap_near or bootstrap_far";
    window.wait_for_label(finding);
    window.click(finding);
    assert_eq!(Vec::from_iter(window.context().selected().map(|entity| entity.name.as_str())), ["Terrain"]);
    window.key(Modifiers::COMMAND, Key::Z);
    window.wait_for_label("JARVIG: 1 not shown");
}
