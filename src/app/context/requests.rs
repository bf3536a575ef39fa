//! What a panel asks for. Panels only read the context, and their requests are met once all have been laid out.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{EditorContext, OnRefusal};
use crate::app::actions::Action;
use crate::editor::ops::edit::Edit;
use crate::terrain::stack::Layer;

pub(crate) enum Change {
    /// One undo step.
    Edit(Box<Edit>),
    /// A field's new value, and the widget that has the keyboard.
    Field {
        field: egui::Id,
        focused: Option<egui::Id>,
        edits: Vec<Edit>,
    },
    Selection(BTreeSet<Uuid>),
    /// Chooses the feature with this id.
    Feature(String),
    /// Chooses the sculpt or paint layer with this id.
    Layer(String),
    /// The layer that brushes write to.
    BrushLayer(Layer),
}

impl EditorContext {
    pub(crate) fn request(&self, action: Action) {
        self.actions.borrow_mut().push(action);
    }

    pub(crate) fn has_requests(&self) -> bool {
        !self.actions.borrow().is_empty()
    }

    pub(crate) fn take_requests(&self) -> Vec<Action> {
        self.actions.take()
    }

    pub(crate) fn request_change(&self, change: Change) {
        self.changes.borrow_mut().push(change);
    }

    pub(crate) fn request_edit(&self, edit: Edit) {
        self.request_change(Change::Edit(Box::new(edit)));
    }

    /// Shows a field's new value. One drag, or one spell of typing, is one undo step.
    pub(crate) fn edit_field(&self, ui: &egui::Ui, field: egui::Id, edits: Vec<Edit>) {
        self.request_change(Change::Field { field, focused: ui.memory(|memory| memory.focused()), edits });
    }

    /// Call it after the panels.
    pub(crate) fn make_requested_changes(&mut self, ctx: &egui::Context) {
        for change in self.changes.take() {
            ctx.request_repaint();
            match change {
                Change::Edit(edit) => self.run(*edit),
                Change::Field { field, focused, edits } => {
                    if self.field.is_none_or(|(current, _)| current != field) {
                        self.end_gesture();
                    }
                    self.field = Some((field, focused));
                    self.preview(edits, OnRefusal::Warn);
                }
                Change::Selection(selection) => {
                    self.selection = selection;
                    self.feature = None;
                }
                Change::Feature(id) => self.choose_feature(&id),
                Change::Layer(id) => self.take_layer(&id),
                Change::BrushLayer(layer) => self.write_to(layer),
            }
        }
        self.settle_field(ctx);
    }

    /// Ends a field's edit once it is let go.
    fn settle_field(&mut self, ctx: &egui::Context) {
        let Some((_, focused)) = self.field else { return };
        let typing = ctx.text_edit_focused() && focused == ctx.memory(|memory| memory.focused());
        if !typing && !ctx.input(|input| input.pointer.any_down()) {
            self.end_field();
            ctx.request_repaint();
        }
    }

    pub(crate) fn cancel_field(&mut self) {
        if self.field.take().is_some() {
            self.cancel_gesture();
        }
    }

    pub(crate) fn end_field(&mut self) {
        if self.field.take().is_some() {
            self.end_gesture();
        }
    }
}
