//! Hands raw events, in the order that they came, to the shortcuts and the viewport.
//!
//! egui's own drag flags are of no use for strokes: a slow frame holds many moves, or a whole drag.

use egui::{Event, Key};

use super::App;
use super::actions::Action;
use super::files::Intent;

#[derive(Default)]
pub(crate) struct Input {
    /// Events held back for the next frame.
    later: Vec<Event>,
    /// As the last frame ended. egui has dropped the focus by the time that it reports the Escape or
    /// the click which did so.
    typing: bool,
    menu_open: bool,
}

impl Input {
    /// Lets one click or command key through a frame. Widgets see a frame's input all at once, so
    /// on a slow frame what follows a click would reach the window as it was before the click.
    pub(crate) fn pace(&mut self, ctx: &egui::Context, events: &mut Vec<Event>) {
        events.splice(..0, self.later.drain(..));
        let ends_something = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => !pressed,
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
                modifiers.command || matches!(key, Key::Enter | Key::Escape | Key::Tab)
            }
            _ => false,
        };
        if let Some(last) = events.iter().position(ends_something).filter(|last| last + 1 < events.len()) {
            self.later = events.split_off(last + 1);
            ctx.request_repaint();
        }
    }

    pub(crate) fn note_focus(&mut self, ctx: &egui::Context) {
        (self.typing, self.menu_open) = (ctx.text_edit_focused(), ctx.any_popup_open());
    }
}

fn shortcut(event: &Event) -> Option<Action> {
    let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return None };
    let matches = |action: &Action| {
        action.spec().shortcuts.iter().any(|chord| chord.logical_key == key && modifiers.matches_exact(chord.modifiers))
    };
    Action::with_shortcuts().into_iter().find(matches).filter(|action| !repeat || action.repeats())
}

impl App {
    fn is_modal(&self) -> bool {
        self.dialog.is_some() || self.files.is_modal()
    }

    pub(super) fn handle_input(&mut self, ctx: &egui::Context) {
        let (events, dropped) = ctx.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        if let Some(file) = dropped.first().filter(|_| !self.files.is_modal()) {
            self.dialog = None;
            self.files.request(Intent::Open(file.path().to_owned()));
        }
        self.viewport.begin_input(ctx, &mut self.desk);
        for event in &events {
            let (modal, Input { typing, menu_open, .. }) = (self.is_modal(), &self.input);
            let keys_free = !modal && !typing && !self.viewport.is_flying();
            match shortcut(event).filter(|action| keys_free || !modal && action.works_while_typing()) {
                Some(action) => self.perform(ctx, action),
                None => {
                    let free = !modal && !menu_open;
                    if self.viewport.handle(ctx, &mut self.desk, event, free, free && !typing) {
                        // The viewport took a press, and with it the keyboard.
                        ctx.memory_mut(|memory| memory.stop_text_input());
                        self.input.typing = false;
                    }
                }
            }
        }
        if self.is_modal() {
            self.viewport.release_all(&mut self.desk);
        }
        self.viewport.end_input(ctx, &mut self.desk);
    }
}
