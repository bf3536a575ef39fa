//! Exports the level again after each save, where the user has asked for that.

use std::path::Path;

use crate::app::context::EditorContext;
use crate::app::task::Task;
use crate::editor::session::exporting;
use crate::editor::settings::ProjectExport;
use crate::level::Level;
use crate::storage::heightmap::Report;
use crate::storage::library::AssetLibrary;

#[derive(Default)]
pub(super) struct ExportOnSave {
    running: Option<Task<Report>>,
    /// The latest save that is still to be exported.
    waiting: Option<(Level, std::sync::Arc<AssetLibrary>, ProjectExport)>,
}

impl ExportOnSave {
    pub(super) fn saved(&mut self, level: &Level, context: &EditorContext) {
        if let Some(export) = context.settings.export_of(level).filter(|export| export.on_save) {
            self.waiting = Some((level.clone(), context.editor.assets.clone(), export.clone()));
        }
    }

    fn start_next(&mut self, ctx: &egui::Context) {
        if let Some((level, assets, export)) = self.waiting.take_if(|_| self.running.is_none()) {
            self.running = Some(Task::spawn(ctx, move |progress| {
                Ok(exporting::export_project(&level, &assets, export.target, Path::new(&export.folder), progress)?)
            }));
        }
    }

    pub(super) fn poll(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if let Some(result) = self.running.as_ref().and_then(Task::finished) {
            self.running = None;
            match result {
                Ok(Report { notes, warnings }) => {
                    notes.into_iter().take(1).for_each(|note| context.log.tell(note));
                    warnings.into_iter().for_each(|warning| context.log.warn(warning));
                }
                Err(error) => context.log.error(format!("The level was saved, but not exported: {error}")),
            }
        }
        self.start_next(ctx);
    }

    /// Waits until the last save has been exported.
    pub(super) fn finish(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        self.start_next(ctx);
        while let Some(task) = self.running.take() {
            task.wait().map_err(|error| context.log.error(error)).ok();
            self.start_next(ctx);
        }
    }
}
