//! The history, the shortcuts, the browser, and the viewport's own buttons.

use crate::terrain::tests::bits;
use glam::DVec3;
use serde_json::json;

use super::*;
use crate::editor::tests::run;

impl Window {
    /// Drags a tile of the Browser into the viewport.
    pub(super) fn drag_from_browser(&mut self, name: &str, to: Pos2) {
        self.command("browser");
        self.click("Search the browser");
        self.enter(name);
        self.until_shown(&format!("Browse {name}"));
        let from = self.harness.get_by_label(&format!("Browse {name}")).rect().center();
        let moves = [from, from + vec2(20.0, 0.0), to].map(Event::PointerMoved);
        for event in [moves[0].clone(), left(from, true), moves[1].clone(), moves[2].clone(), left(to, false)] {
            self.frame([event]);
        }
        self.settle();
    }
}

#[test]
fn a_click_in_the_history_goes_back_and_forth() {
    let mut window = Window::new();
    let grounds = [(); 3].map(|()| {
        window.stroke();
        bits(window.terrain())
    });
    window.click("History");
    for step in [1, 3, 2] {
        window.click(&format!("{step}. Sculpt"));
        assert!(bits(window.terrain()) == grounds[step - 1]);
    }
}

#[test]
fn a_shortcut_is_rebound_takes_its_keys_from_another_and_is_kept() {
    let mut window = Window::new();
    window.command("shortcuts…");
    window.click("Search commands");
    window.enter("wireframe");
    window.click("Keys of Wireframe");
    window.key(Modifiers::NONE, Key::T);
    window.click("Close");
    window.save_as("keys");
    let mut window = window.restart("keys.jarviglevel");
    window.key(Modifiers::NONE, Key::T);
    assert!(window.context().settings.own.wireframe && !window.context().camera.top_down);
}

#[test]
fn a_material_a_stamp_and_a_model_are_dragged_from_the_browser() {
    let mut window = Window::new();
    let middle = window.on_screen(DVec3::ZERO);
    window.drag_from_browser("sand", middle);
    assert_eq!(window.terrain().class_at(glam::DVec2::ZERO), Some(3));
    window.drag_from_browser("Volcano", middle);
    assert_eq!(window.terrain().features().len(), 1);
    window.drag_from_browser("Lamp", middle);
    assert_eq!(window.selected(), ["Lamp"]);
}

#[test]
fn a_material_that_is_dropped_on_a_prop_paints_nothing() {
    let mut window = Window::dressed();
    let before = window.context().editor.history().steps().0.len();
    window.drag_from_browser("sand", window.on_screen(window.pose_of("Cube").position));
    assert_eq!(window.context().editor.history().steps().0.len(), before);
}

#[test]
fn duplicate_acts_on_the_chosen_road_and_not_on_a_prop_that_was_selected_before() {
    let mut window = Window::new();
    run(&mut window.app().context.editor, json!({"op": "spawn", "mesh": "cube", "at": [0, 0]}));
    run(
        &mut window.app().context.editor,
        json!({"op": "add_feature", "id": "Lane", "kind": "road", "points": [[-9, 9], [9, 9]]}),
    );
    window.select("Cube");
    window.click("Lane");
    window.key(Modifiers::COMMAND, Key::D);
    assert_eq!((window.terrain().features().len(), window.context().editor.level().entities().len()), (2, 4));
    assert_eq!(window.context().chosen_feature().unwrap().1.id, "Lane 2");
    window.click("Props are hidden");
    assert!(window.context().filter().props);
}

#[test]
fn the_axes_turn_the_view_and_a_typed_size_needs_no_apply() {
    let mut window = Window::new();
    window.look_down_on(0.0, 0.0, 20.0);
    window.click("Look from +X");
    assert!(window.context().camera.forward().distance(DVec3::NEG_X) < 1e-9);
    assert!(window.context().camera.eye.y >= 2.0);
    window.click("World");
    window.click("Width");
    window.enter("96");
    assert_eq!(window.terrain().layout.size_m.x, 96.0);
}

#[test]
fn typing_that_comes_in_the_frame_of_its_command_is_kept() {
    let mut window = Window::new();
    let [open, enter] = [key_event(Key::K, true, Modifiers::COMMAND), key_event(Key::Enter, true, Modifiers::NONE)];
    window.frame([open, Event::Text("wirefr".into()), enter]);
    window.until(|app| app.context.settings.own.wireframe);
}

#[test]
fn the_first_brush_can_be_seen_and_the_log_is_of_this_level_alone() {
    let mut window = Window::start(tempfile::tempdir().unwrap(), None);
    window.settle();
    assert!((12.0..60.0).contains(&window.context().settings.radius));
    window.app().context.log.warn("of the last level");
    window.key(Modifiers::COMMAND, Key::N);
    window.click("Create");
    assert!(window.context().log.entries.iter().all(|entry| entry.text != "of the last level"));
}
