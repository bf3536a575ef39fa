//! The window's guard against lost work: its journal, the offer to recover, and changes made by another program.

use super::{Arrival, Files, Intent};
use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::task::Task;
use crate::app::teamwork::Merging;
use crate::app::theme;
use crate::app::widgets::{buttons, hint, modal};
use crate::editor::Editor;
use crate::editor::session::journal::Journal;
use crate::editor::session::project::Opened;
use crate::editor::session::recovery::{Leftover, Restored, Session};
use crate::jobs::Progress;
use crate::level::Fault;
use crate::storage::{FileError, git};

type Findings = (Vec<Leftover>, Vec<FileError>);

pub(super) enum Question {
    Recover(Vec<Leftover>),
    Restoring(Task<(Restored, Session)>),
    /// The level's file is not what was read.
    Outdated,
    MergingWithFile(Task<(Opened, Merging)>),
}

#[derive(Default)]
pub(super) struct Safety {
    pub journal: Option<Journal>,
    pub question: Option<Question>,
    /// Waits while the open level is saved or given up.
    pub chosen: Option<Leftover>,
    /// With whether the user asked.
    searching: Option<(bool, Task<Findings>)>,
    checking: Option<Task<bool>>,
    /// The user knows that the file has changed, and is asked again only on saving.
    knows_of_change: bool,
    was_focused: bool,
    has_started: bool,
    reported: Option<Fault>,
}

impl Files {
    /// For the level that has just been opened. The last one was saved or given up.
    pub(crate) fn start_journal(&mut self, context: &mut EditorContext, recovered: Option<Session>) {
        let old =
            std::mem::replace(&mut self.safety, Safety { has_started: true, was_focused: true, ..Safety::default() });
        let is_first = !old.has_started;
        if let Some(journal) = old.journal {
            journal.close();
        }
        drop((old.question, old.chosen));
        if recovered.is_none() {
            if let Some(path) = self.path.as_ref().filter(|path| self.places.is_open_elsewhere(path)) {
                context.log.warn(format!(
                    "{} is open in another Landwright too. Whichever saves second will be offered a merge",
                    path.display()
                ));
            }
            if is_first || self.path.is_some() {
                self.search_for_work(false, is_first);
            }
        }
        let ctx = self.ctx.clone();
        match recovered.map_or_else(|| self.places.new_session(self.path.as_deref()), Ok) {
            Ok(session) => {
                self.safety.journal =
                    Some(Journal::start(session, &context.editor, self.path.as_deref(), move || ctx.request_repaint()))
            }
            Err(error) => context.log.warn(format!("{error}. There is no journal, so save often")),
        }
    }

    pub(crate) fn search_for_work(&mut self, is_asked: bool, of_any_level: bool) {
        let places = self.places.clone();
        let path = self.path.clone();
        let search = move |_: &Progress| {
            let (mut found, mut errors) = places.leftovers(path.as_deref());
            let stopped = "git has stopped at a conflict here, and the file lacks the other side's work. Choose File > Merge With before you commit";
            errors
                .extend(path.as_ref().filter(|path| git::has_conflict(path)).map(|path| FileError::new(path, stopped)));
            found.retain(|leftover| of_any_level || path.as_ref().is_some_and(|path| leftover.is_of(path)));
            Ok((found, errors))
        };
        self.safety.searching = Some((is_asked, Task::spawn(&self.ctx, search)));
    }

    pub(crate) fn journal_edits(&mut self, context: &EditorContext) {
        if let Some(journal) = &mut self.safety.journal {
            journal.record(&context.editor);
        }
    }

    /// For the status bar, with its tooltip.
    pub(crate) fn journal_state(&self, context: &EditorContext) -> (&'static str, &'static str) {
        match self.safety.journal.as_ref().map(Journal::is_current) {
            _ if !context.editor.is_unsaved() => ("No unsaved edits", "There is nothing to lose."),
            Some(Ok(true)) => (
                "Unsaved, journalled",
                "Every finished edit is on disk. After a crash, the next start offers to restore it.",
            ),
            Some(Ok(false)) => ("Unsaved, journalling…", "The last edit is being written to the journal."),
            _ => ("Unsaved, not journalled", "The journal cannot be written, so only saving keeps your edits."),
        }
    }

    pub(super) fn restore_chosen(&mut self) {
        let places = self.places.clone();
        let restore =
            |leftover: Leftover| Task::spawn(&self.ctx, move |_| Ok((leftover.restore(&places)?, leftover.session)));
        self.safety.question = self.safety.chosen.take().map(restore).map(Question::Restoring);
    }

    fn offer_recovery(&mut self, ctx: &egui::Context, mut found: Vec<Leftover>) -> Option<Question> {
        let mut answer = None;
        let open = modal(ctx, "Recover unsaved work?", 520.0, |ui| {
            hint(ui, "Landwright was cut off before these were saved. Restoring one changes no file until you save.");
            egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                for (index, leftover) in found.iter().enumerate() {
                    ui.separator();
                    ui.add(egui::Label::new(leftover.describe()).wrap());
                    ui.horizontal(|ui| {
                        let restore =
                            ui.add(egui::Button::new("Restore").fill(theme::ACCENT).min_size(egui::vec2(84.0, 26.0)));
                        let is_entered = index == 0 && ui.input(|input| input.key_pressed(egui::Key::Enter));
                        answer = answer
                            .or((restore.on_hover_text("Opens it as it was after that edit.").clicked() || is_entered)
                                .then_some((index, true)));
                        let discard = ui.add(egui::Button::new("Discard").min_size(egui::vec2(84.0, 26.0)));
                        answer = answer.or(discard
                            .on_hover_text("Deletes this work for good.")
                            .clicked()
                            .then_some((index, false)));
                    });
                }
            });
            ui.separator();
            ui.button("Decide later").on_hover_text("Keeps it. File > Recover Work asks again.").clicked()
        });
        match answer.map(|(index, restores)| (found.remove(index), restores)) {
            Some((leftover, true)) => {
                self.safety.chosen = Some(leftover);
                self.request(Intent::Recover);
                return None;
            }
            Some((leftover, false)) => leftover.session.remove(),
            None => {}
        }
        (open && !found.is_empty()).then_some(Question::Recover(found))
    }

    fn ask_about_change(&mut self, ctx: &egui::Context, context: &mut EditorContext) -> Option<Question> {
        let path = self.path.clone()?;
        let mut answer = None;
        // Saving over a world would leave some of each side's areas.
        let is_whole = context.editor.saved_level().terrains().values().all(|terrain| !terrain.is_streamed());
        let choices = ["Merge", "Reload", "Save As…", "Not now", "Overwrite"];
        let open = modal(ctx, "The file has changed", 520.0, |ui| {
            ui.add(
                egui::Label::new(format!("Another program has changed {} since it was read.", path.display())).wrap(),
            );
            hint(ui, "Merge keeps both its changes and yours. Reload gives yours up.");
            answer = buttons(ui, &choices[..4 + usize::from(is_whole)], None);
            answer.is_some()
        });
        self.safety.knows_of_change = true;
        match answer {
            Some(0) => {
                context.leave_preview();
                context.end_gesture();
                context.finish_ground_within(std::time::Duration::MAX);
                let places = self.places.clone();
                let base = context.editor.saved_level().clone();
                let mine = context.editor.level().clone();
                return Some(Question::MergingWithFile(Task::spawn(ctx, move |_| {
                    let opened = places.open(&path)?;
                    let merging = Merging::onto_file(base, mine, opened.editor.level().clone());
                    Ok((opened, merging.map_err(|fault| FileError::new(&path, fault))?))
                })));
            }
            Some(1) => self.intent = Some((Intent::Open(path), true)),
            Some(2) => context.request(Action::SaveAs),
            Some(4) => {
                context.editor.assets.ledger.accept_files();
                self.save(context);
            }
            _ => {}
        }
        open.then_some(Question::Outdated)
    }

    pub(super) fn show_question(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        self.safety.question = match self.safety.question.take() {
            Some(Question::Recover(found)) => self.offer_recovery(ctx, found),
            Some(Question::Outdated) => self.ask_about_change(ctx, context),
            waiting => waiting.filter(|_| modal(ctx, "Reading…", 240.0, |ui| ui.button("Cancel").clicked())),
        };
    }

    /// A change on disk is looked for whenever the window comes back to the front.
    fn watch(&mut self, context: &mut EditorContext) {
        let is_free = !self.is_modal() && self.saving.is_none();
        let is_focused = self.ctx.input(|input| input.focused);
        let safety = &mut self.safety;
        if !std::mem::replace(&mut safety.was_focused, is_focused) && is_focused && is_free && !safety.knows_of_change {
            let places = self.places.clone();
            let assets = context.editor.assets.clone();
            safety.checking = Some(Task::spawn(&self.ctx, move |_| Ok(places.is_changed_on_disk(&assets))));
        }
        if let Some(is_changed) = safety.checking.as_ref().and_then(Task::finished) {
            safety.checking = None;
            if is_free && matches!(is_changed, Ok(true)) {
                safety.question = Some(Question::Outdated);
            }
        }
        if let Some((is_asked, Ok((found, errors)))) =
            safety.searching.as_ref().filter(|_| is_free).and_then(|it| Some((it.0, it.1.finished()?)))
        {
            safety.searching = None;
            errors.into_iter().for_each(|error| context.log.warn(error));
            if !found.is_empty() {
                safety.question = Some(Question::Recover(found));
            } else if is_asked {
                context.log.tell("There is no unsaved work to recover");
            }
        }
        let failure = safety.journal.as_ref().and_then(|journal| journal.is_current().err());
        if std::mem::replace(&mut safety.reported, failure.clone()) != failure
            && let Some(failure) = failure
        {
            context.log.error(format!("Your edits are not being journalled: {failure}"));
        }
    }

    pub(super) fn poll_safety(&mut self, context: &mut EditorContext) -> Option<Arrival> {
        self.watch(context);
        let result = match &self.safety.question {
            Some(Question::Restoring(task)) => {
                task.finished()?.map(|(restored, session)| Arrival::Restored(restored, session))
            }
            Some(Question::MergingWithFile(task)) => task.finished()?.map(|(opened, merging)| {
                self.adopt_changed_file(opened, context);
                Arrival::MergedFile(merging)
            }),
            _ => return None,
        };
        self.safety.question = None;
        result.map_err(|error| context.log.error(error)).ok()
    }

    /// The file, as another program left it, becomes the saved level.
    fn adopt_changed_file(&mut self, Opened { editor: file, path, .. }: Opened, context: &mut EditorContext) {
        self.safety.knows_of_change = false;
        context.editor.assets.ledger.take_over(&file.assets.ledger);
        context.editor.assets.load(&self.places.content_of(&path), file.level());
        context.editor.mark_saved(file.level().clone());
    }

    /// For when the saved level has been replaced by the file's.
    pub(crate) fn rebase_journal(&mut self, editor: &Editor) {
        if let Some(journal) = &mut self.safety.journal {
            journal.rebase(editor);
        }
    }
}
