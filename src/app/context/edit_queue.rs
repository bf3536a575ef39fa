//! How the window changes the level: every edit runs as a job, in the order that they were asked for.
//!
//! The window waits a moment for each, so a quick edit is there in the same frame. A slow one goes on in the
//! background, while the window draws and shows its progress. Only a brush's dabs are made on the window's thread.
//!
//! An edit leaves a stack that is slow to derive as it is. That is then derived in the background, while the user goes
//! on: a newer change starts it afresh, and only what needs the finished ground waits for it.

use crate::editor::deriving::Deriving;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::EditorContext;
use crate::app::actions::ToolKind;
use crate::editor::edit_job::Applied;
use crate::editor::ops::apply::Report;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::transaction::EditError;
use crate::jobs::{Job, Progress};

/// Half a frame at 60 frames a second.
const PATIENCE: Duration = Duration::from_millis(8);

/// What a preview does when its edits are refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnRefusal {
    /// The last preview stays.
    Ignore,
    /// The last preview stays, and the log says why.
    Warn,
    /// The preview is taken back, and [`EditQueue::failure`] says why.
    Withdraw,
}

/// What follows an edit that worked.
type Then = Box<dyn FnOnce(&mut EditorContext)>;

enum Purpose {
    Preview(OnRefusal),
    Commit(Then),
}

enum Request {
    Edits(Vec<Edit>, Purpose),
    EndGesture,
    /// It runs once the ground is derived.
    OnFinishedGround(Then),
}

struct Running {
    job: Job<Result<Applied, EditError>>,
    purpose: Purpose,
    label: String,
    started: Instant,
}

pub(crate) struct EditQueue {
    ctx: egui::Context,
    running: Option<Running>,
    waiting: VecDeque<Request>,
    /// With when it began.
    deriving: Option<(Deriving, Instant)>,
    /// Why the last preview was withdrawn.
    failure: Option<EditError>,
    /// How long the window waits for an edit that it has just started.
    pub patience: Duration,
}

impl EditQueue {
    pub(super) fn new(ctx: &egui::Context) -> Self {
        Self {
            ctx: ctx.clone(),
            running: None,
            waiting: VecDeque::new(),
            deriving: None,
            failure: None,
            patience: PATIENCE,
        }
    }

    /// The window that its jobs wake.
    pub(crate) fn ctx(&self) -> &egui::Context {
        &self.ctx
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_none() && self.deriving.is_none()
    }

    /// Whether a step is on its way. Input waits meanwhile, since it should meet the level after that step.
    pub(crate) fn is_committing(&self) -> bool {
        let is_preview = |request: &Request| matches!(request, Request::Edits(_, Purpose::Preview(_)));
        self.running.as_ref().is_some_and(|running| matches!(running.purpose, Purpose::Commit(_)))
            || !self.waiting.iter().all(is_preview)
    }

    /// The running edit's name, its progress, and how long it has run.
    pub(crate) fn running(&self) -> Option<(&str, &Progress, Duration)> {
        let edit = self.running.as_ref().map(|it| (&*it.label, it.job.progress(), it.started.elapsed()));
        edit.or(self
            .deriving
            .as_ref()
            .map(|(it, started)| ("Waiting for the ground", it.progress(), started.elapsed())))
    }

    /// How far the stack has come, while it is being derived.
    pub(crate) fn deriving(&self) -> Option<&Progress> {
        self.deriving.as_ref().map(|(deriving, _)| deriving.progress())
    }

    pub(crate) fn failure(&self) -> Option<&EditError> {
        self.failure.as_ref()
    }
}

impl EditorContext {
    /// Makes an edit as one step, and selects what it adds. A refusal goes to the log.
    pub(crate) fn run(&mut self, edit: Edit) {
        self.run_then(edit, |_| {});
    }

    /// As [`Self::run`]. If the edit works, `then` runs right after it.
    pub(crate) fn run_then(&mut self, edit: Edit, then: impl FnOnce(&mut Self) + 'static) {
        self.run_all_then(vec![edit], then);
    }

    /// As [`Self::run_then`], for any number of edits that make one step.
    pub(crate) fn run_all_then(&mut self, edits: Vec<Edit>, then: impl FnOnce(&mut Self) + 'static) {
        if edits.is_empty() { then(self) } else { self.enqueue(Request::Edits(edits, Purpose::Commit(Box::new(then)))) }
    }

    /// Shows edits in place of what the gesture showed before. Previews that have not started yet are skipped.
    pub(crate) fn preview(&mut self, edits: Vec<Edit>, on_refusal: OnRefusal) {
        if !edits.is_empty() {
            self.edits.waiting.pop_back_if(|last| matches!(last, Request::Edits(_, Purpose::Preview(_))));
            self.enqueue(Request::Edits(edits, Purpose::Preview(on_refusal)));
        }
    }

    /// Runs `then` after the edits so far, once their ground is derived.
    pub(crate) fn on_finished_ground(&mut self, then: impl FnOnce(&mut Self) + 'static) {
        self.enqueue(Request::OnFinishedGround(Box::new(then)));
    }

    /// Keeps the gesture as one step, once its last preview is there.
    pub(crate) fn end_gesture(&mut self) {
        self.enqueue(Request::EndGesture);
    }

    pub(crate) fn cancel_gesture(&mut self) {
        if !self.edits.is_committing() {
            self.cancel_edits();
        }
    }

    /// Gives up the gesture, and every edit that has not finished.
    pub(crate) fn cancel_edits(&mut self) {
        self.edits.waiting.clear();
        self.edits.running = None;
        self.edits.failure = None;
        self.editor.cancel_gesture();
    }

    /// Takes in the edits that have finished. Call it once a frame.
    pub(crate) fn poll_edits(&mut self) {
        self.advance(Duration::ZERO, self.edits.patience);
    }

    /// Waits for every edit, for work that is about to use the editor directly.
    pub(crate) fn finish_edits(&mut self) {
        self.advance(Duration::MAX, Duration::MAX);
    }

    /// As [`Self::finish_edits`], and then it waits at most this long for the ground.
    pub(crate) fn finish_ground_within(&mut self, patience: Duration) {
        self.finish_edits();
        self.derive_within(patience);
    }

    /// Keeps the derivation going, and waits at most `patience` for it.
    fn derive_within(&mut self, patience: Duration) {
        let Self { editor, edits, .. } = self;
        if let Some((deriving, _)) = &mut edits.deriving {
            deriving.show_draft(editor);
        }
        let is_waiting = !patience.is_zero();
        edits.deriving.take_if(|(it, _)| it.is_overtaken(editor) || is_waiting && !it.is_of(editor.level()));
        if editor.level().is_derived() {
            return editor.show_drafts(Default::default());
        } else if edits.running.is_some() || editor.stroke_brush().is_some() {
            // Either works from the level as it is.
            return;
        }
        let ctx = edits.ctx.clone();
        let start = || (Deriving::start(editor, move || ctx.request_repaint()), Instant::now());
        let Some(result) = edits.deriving.get_or_insert_with(start).0.finish_within(editor, patience) else { return };
        edits.deriving = None;
        edits.ctx.request_repaint();
        match result {
            Ok(()) if editor.level().is_derived() => editor.show_drafts(Default::default()),
            Ok(()) => {}
            Err(error) => {
                self.log.error(format!("The stack could not be worked out, so the change was taken back: {error}"));
                self.cancel_edits();
                while !self.editor.level().is_derived() && self.editor.undo() {}
            }
        }
    }

    /// Whether the next request must wait for the ground.
    fn awaits_ground(&self) -> bool {
        match self.edits.waiting.front() {
            Some(Request::Edits(edits, Purpose::Preview(_))) => {
                // While a gesture shows something else, the edit's own job derives the level beneath it.
                let level = self.editor.level();
                edits.iter().any(Edit::reads_ground)
                    && level.is_clone_of(self.editor.settled_level())
                    && !level.is_derived()
            }
            Some(Request::Edits(edits, _)) => edits.iter().any(Edit::reads_ground) && !self.editor.level().is_derived(),
            Some(Request::OnFinishedGround(_)) => !self.editor.level().is_derived(),
            Some(Request::EndGesture) | None => false,
        }
    }

    /// Forgets what the level no longer has. Call it after any step.
    pub(crate) fn follow_step(&mut self) {
        if self.tool() == ToolKind::Extend && self.chosen_feature().is_none() {
            self.put_down_tool();
        }
        self.selection.retain(|&id| self.editor.level().entity(id).is_some());
    }

    fn enqueue(&mut self, request: Request) {
        self.edits.waiting.push_back(request);
        self.poll_edits();
    }

    /// Works through the queue. It waits `patience` for the running job, and `then_patience` for each that it starts.
    fn advance(&mut self, mut patience: Duration, then_patience: Duration) {
        loop {
            if let Some(running) = self.edits.running.take() {
                let Some(result) = running.job.finished_within(patience) else {
                    self.edits.running = Some(running);
                    return self.derive_within(Duration::ZERO);
                };
                self.finish(result.unwrap_or_else(|stopped| Err(stopped.into())), running.purpose);
                continue;
            }
            if self.awaits_ground() {
                self.derive_within(if patience == Duration::MAX { patience } else { Duration::ZERO });
                if self.awaits_ground() {
                    return;
                }
            }
            match self.edits.waiting.pop_front() {
                Some(Request::Edits(edits, purpose)) => self.start(edits, purpose),
                Some(Request::EndGesture) => self.editor.end_gesture(),
                Some(Request::OnFinishedGround(then)) => then(self),
                None => return self.derive_within(Duration::ZERO),
            }
            patience = then_patience;
        }
    }

    fn start(&mut self, edits: Vec<Edit>, purpose: Purpose) {
        if let Purpose::Commit(_) = purpose {
            self.editor.end_gesture();
        }
        self.edits.failure = None;
        let label = edits[0].label();
        match self.editor.job(edits) {
            Ok(work) => {
                let ctx = self.edits.ctx.clone();
                let job = Job::spawn(move || ctx.request_repaint(), |progress| work.deferring().run(progress));
                self.edits.running = Some(Running { job, purpose, label, started: Instant::now() });
            }
            Err(fault) => self.finish(Err(fault.into()), purpose),
        }
    }

    fn finish(&mut self, result: Result<Applied, EditError>, purpose: Purpose) {
        match purpose {
            Purpose::Commit(then) => match result.and_then(|applied| Ok(self.editor.commit(applied)?)) {
                Ok(Report { made, notes }) => {
                    if !made.is_empty() {
                        self.selection = made.into_iter().collect();
                        // What is new should not be born out of sight.
                        if !self.view.hidden.all_but.is_empty() {
                            self.view.hidden.all_but.extend(&self.selection);
                        }
                    }
                    self.follow_step();
                    then(self);
                    notes.iter().for_each(|note| self.log.note(note));
                }
                Err(error) => self.log.error(error),
            },
            Purpose::Preview(on_refusal) => {
                if let Err(error) = result.and_then(|applied| Ok(self.editor.show(applied)?)) {
                    self.refuse_preview(error, on_refusal);
                }
            }
        }
    }

    fn refuse_preview(&mut self, error: EditError, on_refusal: OnRefusal) {
        let is_refusal = matches!(error, EditError::Refused(_));
        if on_refusal == OnRefusal::Withdraw || !is_refusal {
            self.editor.cancel_gesture();
        }
        match on_refusal {
            OnRefusal::Withdraw if self.edits.is_committing() => self.log.error(error),
            OnRefusal::Withdraw => self.edits.failure = Some(error),
            OnRefusal::Ignore if is_refusal => {}
            OnRefusal::Ignore | OnRefusal::Warn => self.log.warn(error),
        }
    }
}
