//! Keeps `workspace.json` in step with the settings.

use std::path::PathBuf;

use crate::app::context::EditorContext;
use crate::app::task::Task;
use crate::editor::session::project::load_settings;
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
    pub(crate) fn switch_to(&mut self, path: Option<PathBuf>, context: &mut EditorContext, adopt: bool) {
        if path == self.path {
            return;
        }
        self.flush(context);
        let stored = path.as_deref().map(load_settings).transpose().map_err(|notice| context.log.warn(notice));
        if adopt {
            context.settings = stored.ok().flatten().flatten().unwrap_or_default();
        }
        self.path = path;
        self.written = context.settings.clone();
    }

    pub(crate) fn poll(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if let Some(result) = self.writing.as_ref().and_then(Task::finished) {
            self.writing = None;
            result.unwrap_or_else(|error| context.log.warn(error));
        }
        let Some(path) = self.path.clone().filter(|_| self.writing.is_none() && context.settings != self.written)
        else {
            return;
        };
        let now = ctx.input(|input| input.time);
        let due = *self.due.get_or_insert(now + DELAY_S);
        if now < due {
            return ctx.request_repaint_after_secs((due - now) as f32 + 0.02);
        }
        let settings = context.settings.clone();
        self.due = None;
        self.written = settings.clone();
        self.writing = Some(Task::spawn(ctx, move |_| Ok(json::write_typed(&path, &settings)?)));
    }

    pub(crate) fn flush(&mut self, context: &mut EditorContext) {
        self.writing.take().map(Task::wait);
        if let Some(path) = self.path.as_ref().filter(|_| context.settings != self.written) {
            json::write_typed(path, &context.settings).unwrap_or_else(|error| context.log.warn(error));
        }
    }
}
