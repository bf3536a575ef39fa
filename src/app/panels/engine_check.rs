//! What JARVIG will refuse or not show: a mark in the status bar, and a panel. The checking is done on another thread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Color32, Label, Panel, RichText, Sense, Ui};
use uuid::Uuid;

use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::files::Files;
use crate::app::task::{Task, TaskError};
use crate::app::theme;
use crate::app::widgets::hint;
use crate::editor::Editor;
use crate::editor::session::check;
use crate::editor::session::check::{Finding, Kind};
use crate::editor::session::project::Places;
use crate::level::Level;
use crate::storage::project_file;

/// The panel lists no more, so that it stays quick.
const MAX_ROWS: usize = 100;

/// Reading every model is slow, so these are kept until the project file or the catalog changes.
#[derive(Clone, Default)]
struct ProjectFindings {
    files: Vec<(PathBuf, Option<SystemTime>)>,
    findings: Vec<Finding>,
}

impl ProjectFindings {
    fn renewed(self, places: &Places, level_file: Option<&Path>) -> Self {
        let Some(folder) = level_file.map(|file| places.content_of(file)) else { return Self::default() };
        let dated = |file: PathBuf| {
            let modified = file.metadata().and_then(|file| file.modified()).ok();
            (file, modified)
        };
        let files =
            project_file::find_in(&folder.project).into_iter().chain([folder.catalog_file()]).map(dated).collect();
        if files == self.files { self } else { Self { files, findings: check::project_files(&folder) } }
    }
}

#[derive(Default)]
pub(crate) struct EngineCheck {
    pub is_open: bool,
    /// The level, the saved level and the file that the findings, or the task, are of.
    checked: Option<([Level; 2], Option<PathBuf>)>,
    task: Option<Task<(Vec<Finding>, ProjectFindings)>>,
    project: ProjectFindings,
    /// The gravest first. `None` until the first check ends, or with the reason why it failed.
    findings: Option<Result<Vec<Finding>, TaskError>>,
}

impl EngineCheck {
    /// Opening the panel reads the project's files again.
    pub(crate) fn toggle(&mut self) {
        self.is_open = !self.is_open;
        if self.is_open {
            self.start_over();
        }
    }

    pub(crate) fn start_over(&mut self) {
        *self = Self { is_open: self.is_open, ..Self::default() };
    }

    /// On a frame with no finished edit, this only compares pointers.
    pub(crate) fn keep_up(&mut self, ctx: &egui::Context, editor: &Editor, files: &Files) {
        if let Some(result) = self.task.as_ref().and_then(Task::finished) {
            self.task = None;
            self.findings = Some(result.map(|(findings, project)| {
                self.project = project;
                findings
            }));
        }
        let levels = [editor.settled_level(), editor.saved_level()];
        let is_current = self.checked.as_ref().is_some_and(|(checked, path)| {
            *path == files.path && checked.iter().zip(levels).all(|(then, now)| then.is_clone_of(now))
        });
        if is_current || self.task.is_some() {
            return;
        }
        let ([level, _], path) = self.checked.insert((levels.map(Level::clone), files.path.clone())).clone();
        let assets = editor.assets.clone();
        let places = files.places.clone();
        let project = self.project.clone();
        self.task = Some(Task::spawn(ctx, move |_| {
            let project = project.renewed(&places, path.as_deref());
            let mut findings = check::open_level(&level, &assets);
            findings.extend(project.findings.iter().cloned());
            findings.sort_by_key(|finding| finding.kind);
            Ok((findings, project))
        }));
    }

    pub(crate) fn show_mark(&self, ui: &mut Ui, context: &EditorContext) {
        let (words, colour) = self.mark();
        let button = egui::Button::new(RichText::new(words).size(12.5).color(colour)).small();
        // With an id of its own: what the bar shows before it changes between a press and its release.
        let own_id = egui::UiBuilder::new().scope_id(egui::Id::unique("engine mark"));
        if ui
            .scope_builder(own_id, |ui| ui.add(button))
            .inner
            .on_hover_text(Action::CheckForEngine.spec().help)
            .clicked()
        {
            context.request(Action::CheckForEngine);
        }
    }

    /// Above the inspector.
    pub(crate) fn show_panel(&mut self, ui: &mut Ui, level: &Level, selection: &mut BTreeSet<Uuid>) {
        if !self.is_open {
            return;
        }
        Panel::top("engine check").show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                ui.strong("In JARVIG");
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    if ui.button("Close").on_hover_text("The status bar keeps the count.").clicked() {
                        self.is_open = false;
                    }
                });
            });
            // The inspector beneath needs room too.
            let height = ((ui.ctx().content_rect().height() - 280.0) * 0.5).clamp(30.0, 320.0);
            let list = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            list.auto_shrink([false, true]).show(ui, |ui| match &self.findings {
                None => hint(ui, "Checking…"),
                Some(Err(cause)) => hint(ui, &cause.to_string()),
                Some(Ok(findings)) => {
                    if let Some(clicked) = show_findings(ui, findings) {
                        let ids = clicked.entities.iter().map(|(id, _)| *id);
                        *selection = ids.filter(|&id| level.entity(id).is_some()).collect();
                    }
                }
            });
            ui.add_space(4.0);
        });
    }

    fn mark(&self) -> (String, Color32) {
        let findings = match &self.findings {
            None => return ("JARVIG: checking…".into(), theme::MUTED),
            Some(Err(_)) => return ("JARVIG: not checked".into(), theme::WARNING),
            Some(Ok(findings)) => findings,
        };
        let Some(gravest) = findings.first().map(|finding| finding.kind) else {
            return ("JARVIG: ready".into(), theme::MUTED);
        };
        let count = findings.iter().take_while(|finding| finding.kind == gravest).count();
        let words = if gravest == Kind::Caution { "to check" } else { gravest.words() };
        (format!("JARVIG: {count} {words}"), colour_of(gravest))
    }
}

fn colour_of(kind: Kind) -> Color32 {
    match kind {
        Kind::Refused => theme::ERROR,
        Kind::Caution => theme::WARNING,
        Kind::NotShown => theme::TEXT,
    }
}

/// Returns the one that was clicked.
fn show_findings<'a>(ui: &mut Ui, findings: &'a [Finding]) -> Option<&'a Finding> {
    if findings.is_empty() {
        hint(ui, "The engine will open this level, and show all of it.");
    }
    let mut clicked = None;
    for group in findings[..findings.len().min(MAX_ROWS)].chunk_by(|a, b| a.kind == b.kind) {
        let heading = match group[0].kind {
            Kind::Refused => "It will refuse the level for",
            Kind::Caution => "Check in the engine",
            Kind::NotShown => "It will not show",
        };
        ui.label(RichText::new(heading).color(colour_of(group[0].kind)));
        for finding in group {
            let file = finding.file.as_deref().and_then(Path::file_name).map(|name| format!("{}: ", name.display()));
            let text = RichText::new(file.unwrap_or_default() + &finding.message()).size(12.0).color(theme::MUTED);
            if finding.entities.is_empty() {
                ui.add(Label::new(text).wrap());
            } else if ui.add(Label::new(text).wrap().sense(Sense::click())).on_hover_text("Click to select.").clicked()
            {
                clicked = Some(finding);
            }
        }
    }
    if findings.len() > MAX_ROWS {
        hint(ui, &format!("And {} more, which `landwright check` lists.", findings.len() - MAX_ROWS));
    }
    clicked
}
