//! The palette, the panels, and the offers that keep work from being lost.

use serde_json::json;

use super::*;
use crate::app::actions::{Switch, menus};
use crate::editor::tests::run;

impl Window {
    /// By way of the command palette.
    pub(super) fn command(&mut self, words: &str) {
        self.key(Modifiers::COMMAND, Key::K);
        self.enter(words);
    }

    /// Ends it with no chance to save or tidy up, and starts it again.
    fn restarted(self, level: Option<&str>) -> Self {
        let Self { harness, home, .. } = self;
        drop(harness);
        let mut window = Self::start(home, level);
        window.settle();
        window
    }
}

#[test]
fn every_shortcut_and_switch_is_in_a_menu_and_the_palette_finds_each_by_name() {
    let listed: Vec<_> = menus::flattened(menus::all(), "").into_iter().map(|(action, _)| action).collect();
    let switches = Switch::DEBUG.into_iter().chain(Switch::VISIBILITY).chain(Switch::JOINTS).map(Action::Toggle);
    for action in Action::with_shortcuts().into_iter().chain(switches) {
        assert!(listed.contains(&action) && !action.spec().help.is_empty(), "{action:?}");
    }
    let mut window = Window::new();
    window.command("wirefr");
    assert!(window.context().settings.own.wireframe && window.app().dialog.is_none());
    window.command("bake");
    assert_eq!(window.last_log(), "Choose a feature first, in Land's Stack panel");
}

#[test]
fn panels_and_sections_come_back_as_they_were_left() {
    let mut window = Window::new();
    let edge = window.app().viewport.rect.right_center() + vec2(1.0, 0.0);
    window.frame([Event::PointerMoved(edge)]);
    window.frame([left(edge, true)]);
    (1..=8).for_each(|step| window.frame([Event::PointerMoved(edge - vec2(step as f32 * 10.0, 0.0))]));
    window.frame([]);
    window.frame([left(edge - vec2(80.0, 0.0), false)]);
    window.click("World");
    window.click("Reference image");
    let rect = window.app().viewport.rect;
    assert!(rect.right() < edge.x - 60.0);
    eframe::App::on_exit(window.app());
    let mut window = window.restarted(None);
    assert!(
        (window.app().viewport.rect.right() - rect.right()).abs() < 2.0
            && window.context().settings.own.layout.sections["Reference image"]
    );
}

#[test]
fn after_a_crash_the_next_start_offers_the_work_of_an_untitled_level() {
    let mut window = Window::new();
    window.stroke();
    let (wanted, mut window) = (window.context().editor.level().identity(), window.restarted(None));
    window.until_shown("Recover unsaved work?");
    window.click("Restore");
    window.until(|app| app.context.editor.is_unsaved());
    assert_eq!(window.context().editor.level().identity(), wanted);
}

#[test]
fn a_file_that_changed_on_disk_is_merged_and_its_conflict_resolved() {
    for is_split in [false, true] {
        let (mut window, dab) = (
            Window::new(),
            |x: i32, by: i32| json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "strength": by}),
        );
        run(&mut window.app().context.editor, json!({"op": "split", "on": is_split}));
        window.save_as("shared");
        let (places, path) = (window.app().files.places.clone(), window.home.path().join("shared.jarviglevel"));
        let mut other = places.open(&path).unwrap().editor;
        [dab(0, 5), dab(20, 3)].into_iter().for_each(|edit| drop(run(&mut other, edit)));
        places.save_level(other.level(), &other.assets, &path).unwrap();
        [dab(0, 2), dab(-20, 1)].into_iter().for_each(|edit| drop(run(&mut window.app().context.editor, edit)));
        window.key(Modifiers::COMMAND, Key::S);
        window.until_shown("The file has changed");
        window.click("Merge");
        window.until_shown("Conflict 1 of 1");
        let heights = |level: &Level| {
            [-20.0, 0.0, 20.0].map(|x| level.find_terrain(None).unwrap().2.height_at(glam::dvec2(x, 0.0)).unwrap())
        };
        assert_eq!(heights(window.context().editor.level()), [1.0, 2.0, 3.0]);
        window.click("Add both");
        window.until(|app| app.context.editor.undo_label() == Some("Resolve Conflict"));
        window.key(Modifiers::COMMAND, Key::Z);
        window.until_shown("Keep mine for the 1 still open");
        window.key(Modifiers::COMMAND, Key::Y);
        window.until_shown("Done");
        window.key(Modifiers::COMMAND, Key::S);
        window.until(|app| !app.context.editor.is_unsaved());
        assert_eq!(heights(places.open(&path).unwrap().editor.level()), [1.0, 7.0, 3.0]);
    }
}

#[test]
fn the_other_side_is_taken_at_every_open_conflict_in_one_step() {
    let mut window = Window::new();
    let dabbed = |by: i32| {
        let mut editor = Editor::new(window.context().editor.level().clone());
        for x in [-20, 20] {
            run(&mut editor, json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "strength": by}));
        }
        editor.level().clone()
    };
    let (mine, theirs) = (dabbed(2), dabbed(5));
    let merging = teamwork::Merging::onto_file(window.context().editor.level().clone(), mine, theirs.clone()).unwrap();
    let App { teamwork, context, .. } = window.app();
    teamwork.take_merge(context, merging, "theirs");
    window.settle();
    window.click("Take theirs for the 2 still open");
    window.until(|app| app.context.editor.undo_label() == Some("Resolve Conflict"));
    assert_eq!(window.context().editor.level().identity(), theirs.identity());
}

#[test]
fn input_that_follows_the_palette_within_one_frame_is_not_lost() {
    let mut window = Window::new();
    window.key(Modifiers::COMMAND, Key::K);
    let place = window.at(0.0, 200.0);
    window.frame([
        Event::Text("wirefr".into()),
        key_event(Key::Enter, true, Modifiers::NONE),
        Event::PointerMoved(place),
        left(place, true),
        left(place, false),
    ]);
    window.settle();
    assert!(window.context().settings.own.wireframe && window.context().editor.is_unsaved());
}
