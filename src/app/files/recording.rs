//! The file that File > Record Script writes to.

use std::path::PathBuf;

use crate::app::context::EditorContext;
use crate::app::task::{Task, TaskError};
use crate::editor::recording::Recording;

#[derive(Default)]
pub(super) struct ScriptFile {
    path: PathBuf,
    /// Gives the words for the log.
    writing: Option<Task<String>>,
}

impl ScriptFile {
    pub(super) fn start(&mut self, path: PathBuf, context: &mut EditorContext) {
        context.editor.recording = Some(Recording::default());
        context.log.tell("Recording. The script starts from the level as it is now; File > Record Script stops it");
        self.path = path;
    }

    pub(super) fn stop(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        let Some(recording) = context.editor.recording.take() else { return };
        self.wait(context);
        let path = self.path.clone();
        self.writing = Some(Task::spawn(ctx, move |_| {
            recording.write(&path)?;
            Ok(format!("Wrote {}. Steps recorded: {}", path.display(), recording.step_count()))
        }));
    }

    pub(super) fn poll(&mut self, context: &mut EditorContext) {
        if let Some(result) = self.writing.as_ref().and_then(Task::finished) {
            self.writing = None;
            report(result, context);
        }
    }

    /// Stops, and waits until the script is written.
    pub(super) fn finish(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        self.stop(ctx, context);
        self.wait(context);
    }

    fn wait(&mut self, context: &mut EditorContext) {
        if let Some(task) = self.writing.take() {
            report(task.wait(), context);
        }
    }
}

fn report(result: Result<String, TaskError>, context: &mut EditorContext) {
    match result {
        Ok(words) => context.log.tell(words),
        Err(error) => context.log.error(error),
    }
}
