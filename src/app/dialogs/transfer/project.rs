//! The dialog that exports the whole level for an engine.

use std::path::{Path, PathBuf};

use egui::Ui;

use super::{one_of, show_report, words};
use crate::app::context::EditorContext;
use crate::app::files::{Files, Purpose};
use crate::app::task::{Task, TaskError};
use crate::app::theme;
use crate::app::widgets::{buttons, hint, row, tick_row};
use crate::editor::session::exporting;
use crate::editor::settings::ProjectExport;
use crate::export::project::Target;
use crate::storage::heightmap::Report;

pub(crate) struct ExportingProject {
    export: ProjectExport,
    /// Where a folder that is typed without a path lies.
    home: PathBuf,
    /// What the folders that it suggests are named after.
    name: String,
    job: Option<Task<Report>>,
    result: Option<Result<Report, TaskError>>,
}

impl ExportingProject {
    pub(crate) fn new(context: &EditorContext, files: &Files) -> Self {
        let level = context.editor.level();
        let file_name = files.path.as_deref().and_then(Path::file_stem).map(|stem| stem.to_string_lossy());
        let name = file_name.as_deref().unwrap_or(level.name()).replace(|letter: char| !letter.is_alphanumeric(), "_");
        let home = match &files.path {
            Some(path) => files.places.content_of(path).project,
            None => files.places.folder_of(None),
        };
        let first = ProjectExport { target: Target::Godot, folder: String::new(), on_save: false };
        let mut dialog = Self { export: first, home, name, job: None, result: None };
        dialog.export.folder = dialog.suggested(Target::Godot);
        if let Some(last) = context.settings.export_of(level) {
            dialog.export = last.clone();
        }
        dialog
    }

    fn suggested(&self, target: Target) -> String {
        format!("{}-{}", self.name, target.key())
    }

    /// File managers copy a path with quotes around it.
    fn folder(&self) -> PathBuf {
        let typed = Path::new(self.export.folder.trim().trim_matches('"'));
        let in_home = typed.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let folder = in_home.unwrap_or_else(|| self.home.join(typed));
        std::path::absolute(&folder).unwrap_or(folder)
    }

    pub(crate) fn take_folder(&mut self, folder: &Path) {
        self.export.folder = folder.to_string_lossy().into_owned();
    }

    fn start(&mut self, ctx: &egui::Context, context: &EditorContext) {
        let (level, assets) = (context.editor.level().clone(), context.editor.assets.clone());
        let (target, folder) = (self.export.target, self.folder());
        self.job = Some(Task::spawn(ctx, move |progress| {
            Ok(exporting::export_project(&level, &assets, target, &folder, progress)?)
        }));
    }

    fn fields(&mut self, ui: &mut Ui, context: &mut EditorContext, files: &mut Files) {
        let was = self.export.clone();
        let targets = Target::ALL.map(|target| (target, target.name()));
        one_of(ui, ["For", "The program that the level goes to."], &mut self.export.target, &targets);
        hint(ui, self.export.target.help());
        if self.export.target != was.target && self.folder() == self.home.join(self.suggested(was.target)) {
            self.export.folder = self.suggested(self.export.target);
        }
        let help = "It is made if it is missing. A name alone lies beside the level, or in its project.";
        row(ui, "Folder", help, |ui| {
            let field = egui::TextEdit::singleline(&mut self.export.folder).desired_width(ui.available_width() - 80.0);
            ui.add(field).accessible_name("Folder").on_hover_text(help);
            if ui.button("Browse…").on_hover_text("Chooses the folder.").clicked() {
                files.choose(Purpose::ExportFolder, context);
            }
        });
        tick_row(ui, "On each save", "Saving the level exports it again, in the background.", &mut self.export.on_save);
        hint(ui, "Exporting again writes only what has changed, and leaves alone any file that you added or changed.");
        // Switching it off needs no further export.
        if was.on_save
            && !self.export.on_save
            && let Some(last) = context.settings.export_of(context.editor.level()).cloned()
        {
            context.settings.remember_export(context.editor.level(), ProjectExport { on_save: false, ..last });
        }
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, files: &mut Files) -> bool {
        if let Some(result) = Task::poll(&mut self.job, ui) {
            if let Ok(report) = &result {
                report.notes.iter().chain(&report.warnings).for_each(|line| context.log.note(line));
                let folder = self.folder().to_string_lossy().into_owned();
                context
                    .settings
                    .remember_export(context.editor.level(), ProjectExport { folder, ..self.export.clone() });
            }
            self.result = Some(result);
        }
        if self.job.is_some() {
            return ui.button("Cancel").on_hover_text("Stops, and leaves the folder as it was.").clicked();
        }
        if let Some(Ok(report)) = &self.result {
            let height = ui.ctx().content_rect().height() - 220.0;
            egui::ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| show_report(ui, report, theme::TEXT));
            let chosen = buttons(ui, &["Close", "Copy text"], None);
            if chosen == Some(1) {
                ui.ctx().copy_text(report.notes.join("\n"));
            }
            return chosen == Some(0);
        }
        self.fields(ui, context, files);
        if let Some(Err(error)) = &self.result {
            words(ui, &error.to_string(), theme::ERROR);
        }
        let chosen =
            buttons(ui, &["Export", "Cancel"], self.export.folder.trim().is_empty().then_some("Name a folder first"));
        if chosen == Some(0) {
            self.result = None;
            self.start(ui.ctx(), context);
        }
        chosen == Some(1)
    }
}
