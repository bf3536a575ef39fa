//! Keeps `workspace.json` in step with the settings.

use std::path::PathBuf;

use crate::app::desk::Desk;
use crate::app::task::Task;
use crate::editor::project::load_settings;
use crate::editor::settings::Settings;
use crate::storage::json;

/// A slider's drag becomes one write.
const DELAY_S: f64 = 0.5;

#[derive(Default)]
pub(crate) struct SettingsFile {
    path: Option<PathBuf>,
    written: Settings,
    due: Option<f64>,
    writing: Option<Task<()>>,
}

impl SettingsFile {
    /// Moves to another project's file. With `adopt` its settings are taken up; otherwise, as after
    /// Save As, the present ones stay and replace them at their next change.
    pub(crate) fn switch_to(&mut self, path: Option<PathBuf>, desk: &mut Desk, adopt: bool) {
        if path == self.path {
            return;
        }
        self.flush(desk);
        let stored = path.as_deref().map(load_settings).transpose().map_err(|notice| desk.log.warn(notice));
        if adopt {
            desk.settings = stored.ok().flatten().flatten().unwrap_or_default();
        }
        (self.path, self.written) = (path, desk.settings.clone());
    }

    pub(crate) fn poll(&mut self, ctx: &egui::Context, desk: &mut Desk) {
        if let Some(result) = self.writing.as_ref().and_then(Task::finished) {
            self.writing = None;
            result.unwrap_or_else(|error| desk.log.warn(error));
        }
        let Some(path) = self.path.clone().filter(|_| self.writing.is_none() && desk.settings != self.written) else {
            return;
        };
        let now = ctx.input(|input| input.time);
        let due = *self.due.get_or_insert(now + DELAY_S);
        if now < due {
            return ctx.request_repaint_after_secs((due - now) as f32 + 0.02);
        }
        let settings = desk.settings.clone();
        (self.due, self.written) = (None, settings.clone());
        self.writing = Some(Task::spawn(ctx, move || json::write_typed(&path, &settings)));
    }

    pub(crate) fn flush(&mut self, desk: &mut Desk) {
        self.writing.take().map(Task::wait);
        if let Some(path) = self.path.as_ref().filter(|_| desk.settings != self.written) {
            json::write_typed(path, &desk.settings).unwrap_or_else(|error| desk.log.warn(error));
        }
    }
}
