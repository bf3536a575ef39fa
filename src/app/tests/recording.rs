//! File > Record Script: what is done with the mouse replays to the same level.

use glam::ivec2;

use super::*;
use crate::editor::script;
use crate::storage::tests::transfer::png;

impl Window {
    fn start_recording(&mut self) {
        self.command("record script");
        self.enter("run");
        assert!(self.context().editor.recording.is_some());
    }

    /// Stops recording, runs the script on a level's file, and checks that it gives the window's level.
    /// Returns the script's ops.
    fn replay_on(&mut self, start: &str) -> Vec<String> {
        self.command("record script");
        self.until(|app| app.context.log.entries.iter().any(|entry| entry.text.starts_with("Wrote")));
        let text = std::fs::read_to_string(self.home.path().join("run.jsonl")).unwrap();
        let mut replayed = self.app().files.places.clone().open(&self.home.path().join(start)).unwrap().editor;
        for (_, command) in script::parse(&text).unwrap() {
            replayed.apply(&command).unwrap();
        }
        let made = self.context().editor.level();
        assert_eq!(replayed.level().state_hash(), made.state_hash(), "{text}");
        assert_eq!(replayed.level().identity(), made.identity(), "{text}");
        let op_of = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["op"].as_str().unwrap().to_owned();
        text.lines().map(op_of).collect()
    }
}

#[test]
fn a_recorded_run_of_every_tool_replays_to_the_same_hash() {
    let mut window = Window::new();
    let picture = png(ivec2(2, 2), png::ColorType::Grayscale, png::BitDepth::Eight, &[0, 255, 90, 0]);
    std::fs::write(window.home.path().join("shape.png"), picture).unwrap();
    window.save_as("start");
    window.start_recording();

    window.work("generate");
    window.key(Modifiers::NONE, Key::T);
    window.draw("road", &[[-20.0, 10.0], [0.0, 14.0], [20.0, 8.0]]);
    let point = window.showing(window.features()[1].points[1]);
    window.drag(PointerButton::Primary, Modifiers::NONE, point, point + vec2(0.0, 30.0));
    window.command("house");
    window.click_at(window.on_ground(0.0, -2.0));
    window.key(Modifiers::COMMAND, Key::D);
    window.key(Modifiers::COMMAND, Key::Num1);

    // A stroke that rests, is inverted on its way, leaves the ground and comes back.
    window.key(Modifiers::NONE, Key::Num1);
    let start = window.on_ground(-5.0, 0.0);
    window.frame([Event::PointerMoved(start), left(start, true), Event::PointerMoved(window.on_ground(3.0, -3.0))]);
    window.frame_s = 0.2;
    (0..3).for_each(|_| window.frame([]));
    window.frame_s = 1.0 / 60.0;
    window.frame([Event::ModifiersChanged(Modifiers::SHIFT), Event::PointerMoved(window.at(330.0, 0.0))]);
    window.frame([Event::PointerMoved(window.on_ground(10.0, -20.0))]);
    window.frame([left(window.on_ground(10.0, -20.0), false), Event::ModifiersChanged(Modifiers::NONE)]);

    window.command("stamp heightmap");
    window.enter("shape.png");
    window.until(|app| app.context.stamp_image.is_some());
    for kind in crate::tools::stroke::BrushKind::ALL {
        window.app().context.request(Action::Take(ToolKind::Brush(kind)));
        window.settle();
        let offset = kind as u8 as f32 * 25.0 - 150.0;
        window.drag(PointerButton::Primary, Modifiers::NONE, window.at(-90.0, offset), window.at(90.0, offset));
    }
    window.stroke();
    window.key(Modifiers::COMMAND, Key::Z);
    window.work("erosion");
    window.work("auto-paint");

    let ops = window.replay_on("start.jarviglevel");
    for op in ["add_feature", "set_feature", "spawn", "duplicate", "scatter"] {
        assert!(ops.iter().any(|recorded| recorded == op), "{op} is not among {ops:?}");
    }
    assert_eq!(ops.iter().filter(|op| *op == "stroke").count(), 13);
    assert!(!ops.iter().any(|op| op == "patch" || op == "undo"), "{ops:?}");
}

#[test]
fn an_undo_to_before_the_recording_replays_as_a_patch() {
    let mut window = Window::new();
    window.hill();
    window.save_as("start");
    window.start_recording();
    window.stroke();
    (0..2).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    window.stroke();
    assert_eq!(window.replay_on("start.jarviglevel"), ["patch", "stroke"]);
}

#[test]
fn a_recording_replaces_only_a_script_and_is_kept_when_its_file_cannot_be_written() {
    let mut window = Window::new();
    let file = window.home.path().join("run.jsonl");
    let record_over = |window: &mut Window, old: &str| {
        std::fs::write(&file, old).unwrap();
        window.command("record script");
        window.enter("run");
        window.click("Replace");
        window.context().editor.recording.is_some()
    };
    assert!(!record_over(&mut window, "{\"survey\": 1}\n"));
    assert!(record_over(&mut window, "\n{\"op\": \"undo\"}\n"));
    window.app().context.run(crate::editor::tests::edit(serde_json::json!({"op": "set_water", "level": -1})));
    window.app().context.finish_edits();

    std::fs::write(&file, "notes").unwrap();
    window.command("record script");
    window.until(|app| app.context.log.entries.iter().any(|entry| entry.text.ends_with(" instead")));
    let told = window.last_log().to_owned();
    let rescued = told.split_once("The script is in ").unwrap().1.trim_end_matches(" instead");
    assert!(std::fs::read_to_string(rescued).unwrap().contains("set_water"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "notes");
}

#[test]
fn a_script_is_on_disk_while_it_is_being_recorded() {
    let mut window = Window::new();
    let file = window.home.path().join("run.jsonl");
    let has_water = || std::fs::read_to_string(&file).ok().map(|text| text.contains("set_water"));
    window.start_recording();
    window.app().context.run(crate::editor::tests::edit(serde_json::json!({"op": "set_water", "level": -1})));
    window.until(|_| has_water() == Some(true));
    window.key(Modifiers::COMMAND, Key::Z);
    window.until(|_| has_water() == Some(false));
    assert!(window.context().editor.recording.is_some());
}
