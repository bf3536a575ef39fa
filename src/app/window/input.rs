//! Hands raw events, in the order that they came, to the shortcuts and the viewport.
//!
//! egui's own drag flags are of no use for strokes: a slow frame holds many moves, or a whole drag.

use crate::app::actions::bindings::Bindings;
use crate::app::actions::menus;
use egui::{Event, Key};

use super::App;
use crate::app::actions::Action;
use crate::app::dialogs::{Dialog, is_edit_slow};
use crate::app::widgets::is_background;

#[derive(Default)]
pub(crate) struct Input {
    /// Events held back for the next frame.
    later: Vec<Event>,
    /// As the last frame ended. egui has dropped the focus by the time that it reports the Escape or
    /// the click which did so.
    pub typing: bool,
    menu_open: bool,
    dialog_open: bool,
    /// No events go through in the next frame. egui ignores them for one frame after a dialog or menu has closed.
    shielded: bool,
    /// For how many more frames typing waits for a field that the last click or command may have opened.
    field_due: u8,
}

impl Input {
    /// Lets one click or command key through a frame. Widgets see a frame's input all at once, so
    /// on a slow frame what follows a click would reach the window as it was before the click.
    pub(crate) fn pace(&mut self, ctx: &egui::Context, events: &mut Vec<Event>, viewport: egui::Rect) {
        events.splice(..0, self.later.drain(..));
        self.field_due = if self.typing { 0 } else { self.field_due.saturating_sub(1) };
        if self.shielded || self.field_due > 0 && events.iter().any(|event| matches!(event, Event::Text(_))) {
            self.later = std::mem::take(events);
        }
        // What ends a spell of typing waits until the field has taken in its text and let go.
        let ends_typing = |event: &Event| match event {
            Event::PointerButton { pos, pressed: true, .. } => viewport.contains(*pos) && is_background(ctx, *pos),
            _ => shortcut(ctx, event).is_some_and(|action| action.works_while_typing()),
        };
        if let Some(first) = events.iter().position(ends_typing).filter(|_| self.typing) {
            self.later = events.split_off(first);
            if events.is_empty() {
                ctx.memory_mut(|memory| memory.stop_text_input());
            }
        }
        let ends_something = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => !pressed,
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
                modifiers.command || matches!(key, Key::Enter | Key::Escape | Key::Tab)
            }
            _ => false,
        };
        if let Some(last) = events.iter().position(ends_something).filter(|last| last + 1 < events.len()) {
            self.later.splice(..0, events.split_off(last + 1));
        }
        let is_in_viewport = |event: &Event| matches!(event, Event::PointerButton { pos, .. } if viewport.contains(*pos) && is_background(ctx, *pos));
        if events.iter().any(|event| ends_something(event) && !is_in_viewport(event)) {
            self.field_due = 3;
        }
    }

    /// `awaits_edit` holds all input back, so that it meets the level after the step that is on its way.
    pub(crate) fn note_focus(&mut self, ctx: &egui::Context, dialog_open: bool, awaits_edit: bool) {
        let menu_open = ctx.any_popup_open();
        self.shielded = awaits_edit || self.dialog_open && !dialog_open || self.menu_open && !menu_open;
        self.typing = ctx.text_edit_focused();
        self.menu_open = menu_open;
        self.dialog_open = dialog_open;
        if self.shielded || !self.later.is_empty() {
            ctx.request_repaint();
        }
    }
}

fn shortcut(ctx: &egui::Context, event: &Event) -> Option<Action> {
    // The system's own shortcuts for the clipboard arrive as events of their own.
    match event {
        Event::Cut => return Some(Action::Cut),
        Event::Copy => return Some(Action::Copy),
        _ => {}
    }
    let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return None };
    let bindings = Bindings::of(ctx);
    let matches = |action: &Action| {
        action
            .spec()
            .chords(&bindings)
            .iter()
            .any(|chord| chord.logical_key == key && modifiers.matches_exact(chord.modifiers))
    };
    menus::commands()
        .into_iter()
        .find(matches)
        .filter(|action| (!repeat || action.repeats()) && !matches!(action, Action::Cut | Action::Copy | Action::Paste))
}

impl App {
    pub(crate) fn is_modal(&self) -> bool {
        self.dialog.is_some() || self.files.is_modal() || !self.files.waiting.is_empty() || is_edit_slow(&self.context)
    }

    pub(crate) fn handle_input(&mut self, ctx: &egui::Context) {
        let (events, dropped) = ctx.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        if let Some(Dialog::Splat(splatting)) = &mut self.dialog {
            for file in &dropped {
                splatting.add(ctx, file.path().to_owned());
            }
        } else if !dropped.is_empty() && !self.files.is_modal() {
            self.dialog.take_if(|dialog| !dialog.waits_for_file());
            self.context.cancel_preview();
            self.files.take_dropped(dropped.iter().map(|file| file.path().to_owned()).collect(), &self.context);
        }
        self.viewport.begin_input(ctx, &mut self.context);
        for event in &events {
            let modal = self.is_modal();
            let Input { typing, menu_open, .. } = &self.input;
            let typing = *typing;
            let free = !modal && !menu_open;
            let keys_free = !modal && !typing && !self.viewport.has_the_keys();
            match (event, shortcut(ctx, event).filter(|action| keys_free || !modal && action.works_while_typing())) {
                (_, Some(action @ Action::Gizmo(_))) => {
                    // These letters also fly, and may go down just before the button that looks.
                    self.viewport.handle(ctx, &mut self.context, event, free, free);
                    if self.context.refusal(&action).is_none() {
                        self.perform(ctx, action);
                    }
                }
                (_, Some(action)) => self.perform(ctx, action),
                (Event::Paste(text), _) if keys_free => self.paste(text),
                (Event::Key { key: Key::Escape, pressed: true, .. }, _) if typing => self.context.cancel_field(),
                _ => self.viewport.handle(ctx, &mut self.context, event, free, free && !typing),
            }
        }
        if self.is_modal() {
            self.viewport.release_all(&mut self.context);
        }
        self.viewport.end_input(ctx, &mut self.context);
    }
}
