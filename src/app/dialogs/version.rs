//! The dialog that asks which version to compare or merge with: a file, or a git revision.

use std::path::{Path, PathBuf};

use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::files::{Files, Purpose};
use crate::app::task::Task;
use crate::app::teamwork::{Comparing, Merging, Teamwork};
use crate::app::theme;
use crate::app::widgets::{buttons, hint};
use crate::editor::settings::Workspace;
use crate::level::Level;
use crate::storage::git;

enum Read {
    Other(Box<Level>),
    Merged(Box<Merging>),
}

pub(crate) struct Picker {
    pub merges: bool,
    /// The other version, and for a merge the base.
    typed: [String; 2],
    listing: Task<Vec<String>>,
    revisions: Vec<String>,
    reading: Option<Task<Read>>,
    problem: Option<String>,
}

impl Picker {
    pub(crate) fn new(ctx: &egui::Context, merges: bool, level: Option<PathBuf>) -> Self {
        let listing = Task::spawn(ctx, move |_| Ok(level.as_deref().map(git::revisions).unwrap_or_default()));
        Self { merges, typed: Default::default(), listing, revisions: Vec::new(), reading: None, problem: None }
    }

    pub(crate) fn take_file(&mut self, field: usize, path: &Path) {
        self.typed[field] = path.display().to_string();
    }

    fn field(
        &mut self,
        ui: &mut Ui,
        field: usize,
        [label, empty]: [&str; 2],
        context: &EditorContext,
        files: &mut Files,
    ) {
        ui.label(label);
        ui.horizontal(|ui| {
            let edit = egui::TextEdit::singleline(&mut self.typed[field])
                .hint_text(empty)
                .desired_width(ui.available_width() - 84.0);
            ui.add(edit).accessible_name(label).on_hover_text("A level's file, or a git branch, tag or commit.");
            if ui.button("Browse…").on_hover_text("Chooses a file.").clicked() {
                files.choose(Purpose::Version(field), context);
            }
        });
    }

    fn read(&self, ctx: &egui::Context, context: &EditorContext, files: &Files) -> Task<Read> {
        let [other, base] = self.typed.each_ref().map(|it| it.trim().trim_matches('"').to_owned());
        let merges = self.merges;
        let places = files.places.clone();
        let path = files.path.clone();
        let assets = context.editor.assets.clone();
        let mine = context.editor.level().clone();
        let saved = context.editor.saved_level().clone();
        Task::spawn(ctx, move |_| {
            let version = |wanted: &str| places.version(path.as_deref(), wanted, &assets);
            let theirs = if other.is_empty() { saved.clone() } else { version(&other)? };
            if !merges {
                return Ok(Read::Other(theirs.into()));
            }
            let ancestor = || git::common_ancestor(path.as_ref()?, &other).ok();
            let base = Some(base)
                .filter(|it| !it.is_empty())
                .or_else(ancestor)
                .ok_or("Choose the base too: the version that both began from")?;
            // Git takes over the areas that only the other side changed, and they may not suit our main file.
            let is_mixed =
                git::STOPPED.contains(&other.as_str()) && mine.is_clone_of(&saved) && mine.check_readable().is_err();
            let mine = if is_mixed { version("HEAD")? } else { mine };
            Ok(Read::Merged(Merging::new(version(&base)?, mine, theirs)?.into()))
        })
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        context: &mut EditorContext,
        files: &mut Files,
        teamwork: &mut Teamwork,
        aspect: f64,
    ) -> bool {
        if let Some(Ok(revisions)) = self.listing.finished() {
            self.typed[0]
                .extend(revisions.first().filter(|it| self.merges && git::STOPPED.contains(&it.as_str())).cloned());
            self.revisions = revisions;
        }
        let empty = if self.merges { "A file, or a git branch" } else { "The level as it was last saved" };
        self.field(ui, 0, ["The other version", empty], context, files);
        ui.horizontal_wrapped(|ui| {
            for revision in self.revisions.iter().filter(|it| !self.merges || *it != "HEAD") {
                ui.button(revision)
                    .on_hover_text("The level as git has it there.")
                    .clicked()
                    .then(|| self.typed[0].clone_from(revision));
            }
        });
        if self.merges {
            self.field(ui, 1, ["The base that both began from", "Their common ancestor in git"], context, files);
            if self.typed[0] == git::STOPPED[1] {
                ui.colored_label(
                    theme::WARNING,
                    "In a rebase the open level is the other branch's. So \"theirs\" is your own commit.",
                );
            }
            hint(ui, "This changes only the open level, as one undo step. It runs no git merge.");
        }
        if let Some(problem) = &self.problem {
            ui.add(egui::Label::new(egui::RichText::new(problem).color(theme::ERROR)).wrap());
        }
        let refusal = self.reading.as_ref().map(|_| "It is being read");
        if let Some(words) = refusal {
            hint(ui, words);
        }
        let refusal =
            refusal.or((self.merges && self.typed[0].trim().is_empty()).then_some("Choose the other version first"));
        let chosen = buttons(ui, &[if self.merges { "Merge" } else { "Compare" }, "Cancel"], refusal);
        if chosen == Some(0) {
            self.reading = Some(self.read(ui.ctx(), context, files));
            self.problem = None;
        }
        let name = self.typed[0].trim();
        let name = if name.is_empty() {
            "the saved level"
        } else {
            name.rsplit(['/', '\\']).next().filter(|it| it.contains('.')).unwrap_or(name)
        };
        match self.reading.as_ref().and_then(Task::finished) {
            Some(Ok(Read::Merged(merging))) => teamwork.take_merge(context, *merging, name),
            Some(Ok(Read::Other(other))) => {
                teamwork.comparing =
                    Some(Comparing::new(name.to_owned(), (!self.typed[0].trim().is_empty()).then_some(*other)));
                context.enter(Workspace::Land, aspect);
            }
            Some(Err(problem)) => {
                self.reading = None;
                self.problem = Some(problem.to_string());
                return false;
            }
            None => return chosen == Some(1),
        }
        true
    }
}
