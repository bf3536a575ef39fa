use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::terrain::tests::bits;

impl Window {
    pub(crate) fn save_as(&mut self, name: &str) {
        self.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.enter(name);
        self.until(|app| app.context.log.entries.iter().any(|entry| entry.text.contains(name)));
    }

    pub(crate) fn restart(mut self, level: &str) -> Self {
        eframe::App::on_exit(self.app());
        let mut window = Self::start(self.home, Some(level));
        window.settle();
        window
    }

    pub(crate) fn drop_file(&mut self, path: &Path) {
        #[derive(Debug)]
        struct Dropped(PathBuf);
        impl egui::DroppedFile for Dropped {
            fn path(&self) -> &Path {
                &self.0
            }

            fn bytes(&self) -> Result<Vec<u8>, String> {
                fs::read(&self.0).map_err(|error| error.to_string())
            }
        }
        self.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path.to_owned())));
        self.settle();
        self.until(|app| !app.files.is_sorting());
        self.settle();
    }
}

#[test]
fn work_and_settings_survive_a_save_and_a_restart() {
    let mut window = Window::new();
    window.stroke();
    window.click("Overlays");
    window.click("Chunk boundaries");
    window.key(Modifiers::NONE, Key::Escape);
    window.save_as("hill");
    assert_eq!(window.app().title, "hill - Landwright");
    let ground = bits(window.terrain());

    let mut window = window.restart("hill.jarviglevel");
    assert!(bits(window.terrain()) == ground && window.context().settings.chunks);
    assert_eq!(window.app().files.recent.clone(), [window.home.path().join("hill.jarviglevel")]);
}

#[test]
fn unsaved_work_is_dropped_only_when_the_user_says_so() {
    let mut window = Window::new();
    window.stroke();
    let viewport = window.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    viewport.events.push(egui::ViewportEvent::Close);
    window.settle();
    window.click("Cancel");
    assert!(!window.app().files.may_quit && window.context().editor.is_unsaved());

    let other = window.home.path().join("v4.jarviglevel");
    fs::copy("tests/fixtures/v4.jarviglevel", &other).unwrap();
    window.drop_file(&other);
    window.click("Save changes");
    window.enter("kept");
    window.until(|app| app.title == "Version 4 (v4) - Landwright");
    assert!(window.home.path().join("kept.jarviglevel").exists());
}

#[test]
fn a_failed_open_or_save_leaves_the_work_open() {
    let mut window = Window::new();
    let broken = window.home.path().join("broken.jarviglevel");
    fs::write(&broken, "{\n\"schema\": ").unwrap();
    window.stroke();
    window.drop_file(&broken);
    window.click("Discard");
    window.until(|app| !app.files.is_modal());
    assert!(window.last_log().contains("broken.jarviglevel: line 2"), "{}", window.last_log());
    assert!(window.context().editor.is_unsaved());

    window.save_as(&"long".repeat(99));
    assert!(
        window.last_log().ends_with("Your work is still open; try Save As") && window.context().editor.is_unsaved()
    );
}

#[test]
fn what_is_being_typed_is_saved_whole_and_escape_takes_it_back() {
    let mut window = Window::new();
    window.save_as("typed");
    window.select("Terrain");
    let save = key_event(Key::S, true, Modifiers::COMMAND);
    for (label, text, saved) in
        [("Name", "Ridge", "\"name\": \"Ridge\""), ("Height max", "123", "\"height_max\": 123,")]
    {
        window.click(label);
        window.key(Modifiers::COMMAND, Key::A);
        window.frame([Event::Text(text.into()), save.clone(), key_event(Key::S, false, Modifiers::COMMAND)]);
        window.settle();
        window.until(|app| !app.context.editor.is_unsaved());
        assert!(fs::read_to_string(window.home.path().join("typed.jarviglevel")).unwrap().contains(saved));
    }
    window.click("Height max");
    window.frame([Event::Text("77".into())]);
    window.key(Modifiers::NONE, Key::Escape);
    assert_eq!((window.terrain().limits[1], window.context().editor.is_unsaved()), (123.0, false));
}

#[test]
fn new_project_writes_its_folders_and_opens_its_level() {
    let mut window = Window::new();
    window.click("File");
    window.click("New Project…");
    window.click("Width");
    window.enter("128");
    window.enter("Quest");
    window.until(|app| app.title == "Main - Landwright");
    assert_eq!(window.terrain().layout.size_m.x, 128.0);
    for name in [
        "Quest.jarvigproject",
        "Content/Levels/Main.jarviglevel",
        "Content/Assets/catalog.jarvigassets",
        "Saved/Editor",
        "Config",
    ] {
        assert!(window.home.path().join("Quest").join(name).exists(), "{name}");
    }
}

#[test]
fn the_projects_models_are_offered_after_new_and_at_the_start() {
    let mut window = Window::new();
    let has_sign = |app: &App| app.context.editor.assets.all().iter().any(|asset| asset.name == "sign");
    window.save_as("first");
    let sign = crate::storage::tests::models::write_sign(window.home.path());
    window.drop_file(&sign);
    window.until_shown("2 triangles");
    window.click("Import");
    window.until(|app| !app.is_modal());
    let catalog = window.home.path().join("Content/Assets/catalog.jarvigassets");
    window.until(|_| catalog.exists());
    window.key(Modifiers::COMMAND, Key::N);
    window.click("Create");
    window.until(|app| app.files.path.is_none());
    window.until(has_sign);

    let mut window = Window::start(window.home, None);
    window.until(has_sign);
}
