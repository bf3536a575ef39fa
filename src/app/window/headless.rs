//! The window's frames without a display or a GPU, so that benchmarks time what the window runs.

use std::time::{Duration, Instant};

use egui::{Event, Pos2, Rect, vec2};
use glam::{DVec3, dvec2};

use super::App;
use crate::editor::Editor;
use crate::editor::ops::edit::Edit;
use crate::editor::session::project::{Opened, Places};
use crate::editor::settings::Settings;
use crate::tools::camera::Camera;

/// A window of 1280 x 720 points that does everything but draw.
pub(crate) struct Headless {
    app: App,
    ctx: egui::Context,
    began: Instant,
    /// Its project, which holds its journal.
    _folder: tempfile::TempDir,
}

impl Headless {
    /// Opens a level, with the camera at rest and every mesh there.
    pub(crate) fn new(editor: Editor, settings: Settings, camera: Camera) -> std::io::Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join("Saved"))?;
        let places = Places { current: folder.path().to_owned(), user: None };
        let path = folder.path().join("Level.jarviglevel");
        places.save_level(editor.level(), &editor.assets, &path).map_err(std::io::Error::other)?;

        let ctx = egui::Context::default();
        let mut app = App::new(&ctx, None, places, Some(Opened { editor, path, warnings: Vec::new() }));
        app.context.settings = settings;
        app.context.camera = camera;
        app.context.wants_framing = false;
        let mut window = Self { app, ctx, began: Instant::now(), _folder: folder };
        window.settle();
        Ok(window)
    }

    /// Runs frames until no work is left in the background.
    pub(crate) fn settle(&mut self) {
        for _ in 0..3 {
            self.frame();
            while self.app.viewport.is_meshing() || crate::jobs::running() > 0 {
                std::thread::sleep(Duration::from_millis(2));
                self.frame();
            }
        }
    }

    pub(crate) fn frame(&mut self) {
        self.frame_with(Vec::new());
    }

    /// Runs a frame in which the pointer goes there.
    pub(crate) fn move_pointer(&mut self, to: Pos2) {
        self.frame_with(vec![Event::PointerMoved(to)]);
    }

    /// Runs a frame in which the left button goes down.
    pub(crate) fn press(&mut self, pos: Pos2) {
        let button = egui::PointerButton::Primary;
        self.frame_with(vec![Event::PointerButton { pos, button, pressed: true, modifiers: egui::Modifiers::NONE }]);
    }

    fn frame_with(&mut self, events: Vec<Event>) {
        let mut input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0))),
            time: Some(self.began.elapsed().as_secs_f64()),
            events,
            ..Default::default()
        };
        eframe::App::raw_input_hook(&mut self.app, &self.ctx, &mut input);
        self.ctx.run_ui(input, |ui| self.app.frame(ui, None)).textures_delta.clear();
    }

    /// Makes an edit as a panel does, and waits for it.
    pub(crate) fn edit(&mut self, edit: Edit) {
        self.app.context.run(edit);
        self.app.context.finish_ground_within(std::time::Duration::MAX);
    }

    pub(crate) fn editor(&self) -> &Editor {
        &self.app.context.editor
    }

    /// Where a place in the scene shows in the window.
    pub(crate) fn showing(&self, point: DVec3) -> Option<Pos2> {
        let rect = self.app.viewport.rect;
        let at = self.app.context.camera.project(point, dvec2(rect.width().into(), rect.height().into()))?;
        Some(rect.min + vec2(at.x as f32, at.y as f32)).filter(|&place| rect.contains(place))
    }

    /// How many batches of meshes have been started, and how many of them installed.
    pub(crate) fn batches(&self) -> [u64; 2] {
        self.app.viewport.batches
    }

    /// How many rows the outliner laid out in the last frame.
    pub(crate) fn outliner_rows(&self) -> usize {
        self.app.outliner.laid_out
    }
}
