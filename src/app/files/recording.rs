//! The file that File > Record Script writes to.

use std::path::PathBuf;

use uuid::Uuid;

use crate::app::context::EditorContext;
use crate::app::task::{Task, TaskError};
use crate::editor::recording::{EXTENSION, Recording, check_replaceable};
use crate::editor::session::project::Places;
use crate::level::Fault;
use crate::storage::atomic;

#[derive(Default)]
pub(super) struct ScriptFile {
    path: PathBuf,
    /// The folder for a script that cannot be written to its path.
    rescue_folder: PathBuf,
    /// Gives the words for the log.
    writing: Option<Task<String>>,
    /// Writes the steps so far, so that a crash leaves them. The last write reports any failure.
    keeping_up: Option<Task<()>>,
}

impl ScriptFile {
    pub(super) fn start(&mut self, path: PathBuf, places: &Places, context: &mut EditorContext) {
        if let Err(error) = check_replaceable(&path) {
            return context.log.error(error);
        }
        self.rescue_folder = places.saved_folder(None).unwrap_or_else(std::env::temp_dir).join("Recordings");
        context.editor.recording = Some(Recording::default());
        context.log.tell("Recording. The script starts from the level as it is now; File > Record Script stops it");
        self.path = path;
    }

    pub(super) fn stop(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        let Some(recording) = context.editor.recording.take() else { return };
        self.wait(context);
        let earlier = self.keeping_up.take();
        let path = self.path.clone();
        let rescue = self.rescue_folder.join(Uuid::new_v4().to_string()).with_extension(EXTENSION);
        self.writing = Some(Task::spawn(ctx, move |_| {
            earlier.map(Task::wait);
            if let Err(error) = recording.write(&path) {
                atomic::make_folder_for(&rescue)?;
                recording.write(&rescue)?;
                return Err(Fault::new(format!("{error}. The script is in {} instead", rescue.display())).into());
            }
            Ok(format!("Wrote {}. Steps recorded: {}", path.display(), recording.step_count()))
        }));
    }

    pub(super) fn poll(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        self.keeping_up.take_if(|task| task.finished().is_some());
        if self.keeping_up.is_none()
            && self.writing.is_none()
            && let Some(recording) = context.editor.recording.as_mut().and_then(Recording::take_changed)
        {
            let path = self.path.clone();
            self.keeping_up = Some(Task::spawn(ctx, move |_| Ok(recording.write(&path)?)));
        }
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
