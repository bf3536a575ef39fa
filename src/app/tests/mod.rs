//! Drives the real app with injected input, and no X server.

mod blockout;
mod days_work;
mod engine_check;
mod files;
mod interface;
mod jobs;
mod land;
mod landscape;
mod level;
mod paint;
mod recording;
mod shell;
mod surface;
mod transfer;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::actions::{self, Action, ToolKind};
use super::context::EditorContext;
use super::teamwork;
use super::window::App;
use crate::editor::session::project::Places;
use crate::editor::settings::Workspace;
use crate::editor::{Editor, UNTITLED};
use crate::level::{Level, TerrainPlan};
use crate::terrain::Terrain;

pub(crate) struct Window {
    harness: Harness<'static, App>,
    home: tempfile::TempDir,
    time: f64,
    frame_s: f64,
}

impl Window {
    /// With a small terrain, which a software renderer draws quickly.
    fn new() -> Self {
        let level = Level::with_terrain(
            UNTITLED,
            TerrainPlan { size_m: glam::DVec2::splat(64.0), chunk_m: 32.0, ..Default::default() },
        );
        let mut window = Self::start(tempfile::tempdir().unwrap(), None);
        window.app().context.replace_editor(Editor::new(level.unwrap()));
        window.app().start_over(None);
        window.app().shows_start = false;
        window.settle();
        window
    }

    /// Starts in `home`, which is a project.
    fn start(home: tempfile::TempDir, level: Option<&str>) -> Self {
        std::fs::create_dir_all(home.path().join("Saved")).unwrap();
        let places = Places { current: home.path().to_owned(), user: Some(home.path().join("user")) };
        let opened = level.map(|name| places.open(&home.path().join(name)).unwrap());
        let harness = Harness::builder().with_size([1280.0, 720.0]).wgpu().build_eframe(|context| {
            let mut app = App::new(&context.egui_ctx, context.wgpu_render_state.clone(), places, opened);
            app.files.native_dialogs = false;
            // So that a test finds an edit made in the same frame, however busy the machine is.
            app.context.edits.patience = std::time::Duration::MAX;
            app
        });
        Self { harness, home, time: 100.0, frame_s: 1.0 / 60.0 }
    }

    fn app(&mut self) -> &mut App {
        self.harness.state_mut()
    }

    fn context(&self) -> &EditorContext {
        &self.harness.state().context
    }

    fn terrain(&self) -> &Terrain {
        self.context().editor.level().find_terrain(None).unwrap().2
    }

    fn last_log(&self) -> &str {
        &self.context().log.entries.last().unwrap().text
    }

    /// One frame with these events.
    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.time += self.frame_s;
        self.harness.input_mut().time = Some(self.time);
        let (mut input, ctx) = (std::mem::take(self.harness.input_mut()), self.harness.ctx.clone());
        input.events.extend(events);
        // The harness does not call it.
        eframe::App::raw_input_hook(self.app(), &ctx, &mut input);
        *self.harness.input_mut() = input;
        self.harness.step();
    }

    /// Runs frames until background work has brought about `done`.
    fn until(&mut self, done: impl Fn(&App) -> bool) {
        self.wait_for("it", |window| done(window.harness.state()));
    }

    fn wait_for(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let (began, mut frames) = (std::time::Instant::now(), 0);
        while !done(self) {
            frames += 1;
            // Some things take time and others frames, which are slow on a busy machine.
            let may_go_on = frames < 200 || began.elapsed().as_secs() < 120;
            assert!(may_go_on, "{what:?} never came; the log ends with {:?}", self.last_log());
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.frame([]);
        }
    }

    fn settle(&mut self) {
        (0..3).for_each(|_| self.frame([]));
        self.until(|app| {
            app.viewport.chunks_waiting(&app.context) == 0
                && app.viewport.renderer().is_none_or(|renderer| renderer.is_settled())
        });
    }

    /// A place in the viewport, in points from its centre.
    fn at(&self, right: f32, down: f32) -> Pos2 {
        self.harness.state().viewport.rect.center() + vec2(right, down)
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([Event::ModifiersChanged(modifiers), key_event(key, true, modifiers)]);
        self.frame([key_event(key, false, modifiers), Event::ModifiersChanged(Modifiers::NONE)]);
        self.settle();
    }

    fn click_at(&mut self, place: Pos2) {
        self.frame([Event::PointerMoved(place)]);
        [true, false].into_iter().for_each(|down| self.frame([left(place, down)]));
        self.settle();
    }

    fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().scroll_to_me();
        (0..30).for_each(|_| self.frame([]));
        self.click_at(self.harness.get_all_by_label(label).last().unwrap().rect().center());
    }

    /// As a click in the outliner does.
    fn select(&mut self, name: &str) {
        let id = self.context().editor.level().find(name).unwrap().id;
        self.context().request_change(super::context::Change::Selection([id].into()));
        self.settle();
    }

    /// Types over whatever the focused field holds, and presses Enter.
    fn enter(&mut self, text: &str) {
        self.key(Modifiers::COMMAND, Key::A);
        self.frame([Event::Text(text.into())]);
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// Press, move and release within one frame, as on a slow machine.
    fn drag(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        let [press, release] =
            [(from, true), (to, false)].map(|(pos, pressed)| Event::PointerButton { pos, button, pressed, modifiers });
        self.frame([
            Event::PointerMoved(from),
            press,
            Event::PointerMoved(to),
            release,
            Event::ModifiersChanged(Modifiers::NONE),
        ]);
        self.settle();
    }

    fn stroke(&mut self) {
        self.drag(PointerButton::Primary, Modifiers::NONE, self.at(-60.0, 0.0), self.at(60.0, 0.0));
    }

    /// The pixels of the viewport, as the window shows them.
    fn picture(&mut self) -> Vec<[u8; 4]> {
        self.settle();
        let (image, rect) = (self.harness.render().unwrap(), self.harness.state().viewport.rect);
        let inside = image.enumerate_pixels().filter(|(x, y, _)| rect.contains(egui::pos2(*x as f32, *y as f32)));
        inside.map(|(.., pixel)| pixel.0).collect()
    }
}

fn key_event(key: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
}

fn left(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}
