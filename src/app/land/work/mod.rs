//! Generate, Erode and Auto-Paint: each runs in the background and shows its result on the ground,
//! while the camera stays free. Apply keeps it, and Cancel drops it.

mod erode;
mod generate;
mod rules;

use egui::Ui;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::task::Job;
use crate::app::theme;
use crate::app::widgets::hint;
use crate::editor::ops::erode::Region;
use crate::editor::preview_job::PreviewResult;
use crate::editor::script;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorkKind {
    Generate,
    Erode,
    AutoPaint,
}

enum Form {
    Generate(generate::Form),
    Erode(erode::Form),
    AutoPaint(rules::Form),
}

pub(crate) struct PreviewPanel {
    pub kind: WorkKind,
    terrain: Uuid,
    form: Form,
    /// What is running, as a script's line.
    job: Option<(Value, Option<Job<PreviewResult>>)>,
    /// The line that ran last, and why it failed if it did.
    shown: Option<(Value, Option<String>)>,
    /// Apply was chosen before the result was there.
    applying: bool,
}

impl PreviewPanel {
    pub(crate) fn new(kind: WorkKind, context: &EditorContext) -> Option<Self> {
        let ((terrain, record, _), ground) = (context.ground()?, &context.resident_ground()?);
        let form = match kind {
            WorkKind::Generate => Form::Generate(generate::Form::new(record, ground)),
            WorkKind::Erode => Form::Erode(erode::Form::new(ground)),
            WorkKind::AutoPaint => Form::AutoPaint(rules::Form::new(record, ground)),
        };
        Some(Self { kind, terrain, form, job: None, shown: None, applying: false })
    }

    /// Where erosion works, which a drag in the viewport sets.
    pub(crate) fn region(&self) -> Option<Region> {
        if let Form::Erode(form) = &self.form { form.region } else { None }
    }

    pub(crate) fn set_region(&mut self, region: Region) {
        if let Form::Erode(form) = &mut self.form {
            form.region = Some(region);
        }
    }

    /// Whether the ground shows what the form asks for.
    pub(crate) fn is_settled(&self) -> bool {
        self.job.is_none() && self.shown.is_some()
    }

    /// Returns whether it stays open.
    fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) -> bool {
        ui.heading(Action::Work(self.kind).spec().label.trim_end_matches('…'));
        let mut wanted = Value::Null;
        egui::ScrollArea::vertical().max_height(ui.available_height() - 100.0).show(ui, |ui| {
            wanted = match &mut self.form {
                Form::Generate(form) => form.show(ui, context),
                Form::Erode(form) => form.show(ui, context),
                Form::AutoPaint(form) => form.show(ui, context),
            };
        });
        wanted["terrain"] = json!(self.terrain);
        ui.add_space(8.0);
        let failure = self.shown.as_ref().filter(|(line, _)| *line == wanted).and_then(|(_, failure)| failure.clone());
        let mut cancelled = false;
        ui.horizontal(|ui| {
            let button = |label| egui::Button::new(label).min_size(egui::vec2(84.0, 26.0));
            let apply = ui.add_enabled(failure.is_none(), button("Apply").fill(theme::ACCENT));
            let apply = apply.on_hover_text("Keeps the result, as one undo step.");
            self.applying |= apply.on_disabled_hover_text(failure.as_deref().unwrap_or_default()).clicked();
            cancelled = ui.add(button("Cancel")).on_hover_text("Stops, and leaves the ground as it was.").clicked();
        });
        self.keep_up(ui, context, &wanted);
        match &self.shown {
            _ if cancelled => context.editor.cancel_gesture(),
            Some((line, None)) if *line == wanted && self.applying => context.editor.end_gesture(),
            Some((line, Some(failure))) if *line == wanted => {
                ui.add(egui::Label::new(egui::RichText::new(failure).color(theme::ERROR)).wrap());
                self.applying = false;
                return true;
            }
            _ => {
                if self.is_settled() {
                    hint(ui, "This is a preview. Look around it as usual.");
                }
                return true;
            }
        }
        ui.ctx().request_repaint();
        false
    }

    /// One job at a time, and the next is for what the form says by then.
    fn keep_up(&mut self, ui: &mut Ui, context: &mut EditorContext, wanted: &Value) {
        if let Some((line, job)) = &mut self.job {
            let outdated = line != wanted && self.kind == WorkKind::Erode;
            if let Some(result) = Job::poll(job, ui) {
                let failure =
                    result.and_then(|tried| context.editor.show(tried).map_err(|fault| fault.to_string())).err();
                failure.iter().for_each(|_| context.editor.cancel_gesture());
                self.shown = self.job.take().map(|(line, _)| (line, failure));
            }
            self.job.take_if(|_| outdated);
        }
        let is_held = self.kind == WorkKind::Erode && ui.input(|input| input.pointer.primary_down());
        if self.job.is_none() && self.shown.as_ref().is_none_or(|(line, _)| line != wanted) && !is_held {
            let preview_job =
                script::parse_line(&wanted.to_string()).map(|command| context.editor.preview_job(command));
            let job = Job::spawn(ui.ctx(), move |progress| {
                progress.report("Working", 0, 1)?;
                preview_job.and_then(|preview_job| preview_job.run(progress)).map_err(|fault| fault.to_string())
            });
            self.job = Some((wanted.clone(), Some(job)));
            ui.ctx().request_repaint();
        }
    }
}

/// Takes the inspector's place while there is work. Returns whether there is.
pub(crate) fn show(ui: &mut Ui, context: &mut EditorContext) -> bool {
    let Some(mut work) = context.land.work.take() else { return false };
    ui.add_space(4.0);
    if work.show(ui, context) {
        context.land.work = Some(work);
    }
    true
}

impl EditorContext {
    /// For going on to something else. A result that is on show is kept, since undo can still take it back.
    pub(crate) fn leave_work(&mut self) {
        if let Some(work) = self.land.work.take() {
            let name = Action::Work(work.kind).spec().label.trim_end_matches('…');
            if work.job.is_none() && matches!(work.shown, Some((_, None))) {
                self.editor.end_gesture();
                self.log.tell(format!("{name} was applied. Undo takes it back"));
            } else {
                self.editor.cancel_gesture();
                self.log.tell(format!("{name} had no result yet, and was cancelled"));
            }
        }
    }

    pub(crate) fn cancel_work(&mut self) {
        if self.land.work.take().is_some() {
            self.editor.cancel_gesture();
        }
    }
}
