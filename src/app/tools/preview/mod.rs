//! Generate, Erode and Auto-Paint: each shows its result on the ground while its form is filled in, and the camera
//! stays free. Apply keeps the result, and Cancel drops it.

mod erode;
mod generate;
mod rules;

use egui::Ui;
use uuid::Uuid;

use super::Tool;
use super::overlay::Overlay;
use super::pointer::{GroundLine, Pointer};
use super::{Drag, Hints};
use crate::app::actions::{PreviewKind, ToolKind};
use crate::app::context::{EditorContext, OnRefusal};
use crate::app::task::show_progress;
use crate::app::theme;
use crate::app::widgets::hint;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::erode::Erode;
use crate::editor::ops::landscape::Generate;
use crate::editor::ops::paint::AutoPaintEdit;

enum Form {
    Generate(generate::Form),
    Erode(erode::Form),
    AutoPaint(rules::Form),
}

/// The edit that a form stands for.
#[derive(Clone, PartialEq)]
enum Wanted {
    Generate(Generate),
    Erode(Erode),
    AutoPaint(AutoPaintEdit),
}

impl From<Wanted> for Edit {
    fn from(wanted: Wanted) -> Self {
        match wanted {
            Wanted::Generate(generate) => Self::Generate(generate),
            Wanted::Erode(erode) => Self::Erode(erode),
            Wanted::AutoPaint(paint) => Self::AutoPaint(paint),
        }
    }
}

pub(super) struct Preview {
    kind: PreviewKind,
    /// With its terrain. A level without one has no form.
    form: Option<(Uuid, Form)>,
    /// The last edit that was handed over to be previewed.
    asked: Option<Wanted>,
}

impl Preview {
    pub(super) fn new(kind: PreviewKind, context: &EditorContext) -> Self {
        let form = context.ground().zip(context.resident_ground()).map(|((id, extension, _), ground)| {
            let form = match kind {
                PreviewKind::Generate => Form::Generate(generate::Form::new(extension, &ground)),
                PreviewKind::Erode => Form::Erode(erode::Form::new(&ground)),
                PreviewKind::AutoPaint => Form::AutoPaint(rules::Form::new(extension, &ground)),
            };
            (id, form)
        });
        Self { kind, form, asked: None }
    }

    /// Previews what the form says, unless that is on its way already.
    fn keep_up(&mut self, ui: &Ui, context: &mut EditorContext, wanted: Wanted, is_applying: bool) {
        if self.asked.as_ref() == Some(&wanted) {
            return;
        }
        // Erosion is too slow to follow a slider, or to finish a run that is out of date.
        if self.kind == PreviewKind::Erode {
            context.abandon_previews();
            self.asked = None;
            if !is_applying && ui.input(|input| input.pointer.primary_down()) {
                return;
            }
        }
        self.asked = Some(wanted.clone());
        context.preview(vec![wanted.into()], OnRefusal::Withdraw);
        ui.ctx().request_repaint();
    }

    fn erosion(&self) -> Option<&erode::Form> {
        if let Some((_, Form::Erode(form))) = &self.form { Some(form) } else { None }
    }
}

impl Tool for Preview {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        Some(Box::new(self.erosion()?.drag_region(GroundLine::from(context, pointer.current_ground(context)?))))
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        let Some((id, form)) = &mut self.form else { return };
        ui.heading(ToolKind::Preview(self.kind).spec().label.trim_end_matches('…'));
        let terrain = Some(id.to_string());
        let area = egui::ScrollArea::vertical().max_height(ui.available_height() - 100.0);
        let wanted = area.show(ui, |ui| match form {
            Form::Generate(form) => Wanted::Generate(Generate { terrain, ..form.show(ui, context) }),
            Form::Erode(form) => Wanted::Erode(Erode { terrain, ..form.show(ui, context) }),
            Form::AutoPaint(form) => Wanted::AutoPaint(AutoPaintEdit { terrain, ..form.show(ui, context) }),
        });
        ui.add_space(8.0);

        let failure = context.edits.failure().map(ToString::to_string);
        let buttons = ui.horizontal(|ui| {
            let button = |label| egui::Button::new(label).min_size(egui::vec2(84.0, 26.0));
            let apply = ui.add_enabled(failure.is_none(), button("Apply").fill(theme::ACCENT));
            let apply = apply.on_hover_text("Keeps the result, as one undo step.");
            let apply = apply.on_disabled_hover_text(failure.as_deref().unwrap_or_default());
            let cancel = ui.add(button("Cancel")).on_hover_text("Stops, and leaves the ground as it was.");
            (apply.clicked(), cancel.clicked())
        });
        let (is_applying, is_cancelled) = buttons.inner;
        if is_cancelled {
            context.cancel_preview();
            return ui.ctx().request_repaint();
        }
        self.keep_up(ui, context, wanted.inner, is_applying);
        if let Some(failure) = context.edits.failure() {
            ui.add(egui::Label::new(egui::RichText::new(failure.to_string()).color(theme::ERROR)).wrap());
        } else if is_applying {
            context.end_gesture();
            context.put_down_tool();
            ui.ctx().request_repaint();
        } else if let Some((_, progress, _)) = context.edits.running() {
            show_progress(ui, progress);
        } else {
            hint(ui, "This is a preview. Look around it as usual.");
        }
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Preview: choose Apply to keep it")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if let Some(form) = self.erosion() {
            form.paint_region(context, overlay);
        }
    }

    fn escape(&mut self, context: &mut EditorContext) {
        context.cancel_preview();
    }
}
