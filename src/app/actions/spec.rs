//! How an action is shown: its name, its tooltip, its shortcuts and its icon.

use super::bindings::Bindings;
use egui::KeyboardShortcut;
use egui::{Key, Modifiers};

use crate::render::icons::Icon;

pub(crate) struct Spec {
    pub label: &'static str,
    pub help: &'static str,
    pub shortcuts: Vec<KeyboardShortcut>,
    pub icon: Option<Icon>,
}

pub(super) fn spec(label: &'static str, help: &'static str) -> Spec {
    Spec { label, help, shortcuts: Vec::new(), icon: None }
}

impl Spec {
    /// Its shortcuts, as the user has them.
    pub(crate) fn chords(&self, bindings: &Bindings) -> Vec<KeyboardShortcut> {
        bindings.own.get(self.label).map_or_else(|| self.shortcuts.clone(), |own| Vec::from_iter(*own))
    }

    /// Those as this system spells them.
    pub(crate) fn keys(&self, ctx: &egui::Context) -> Vec<String> {
        let spell = |chord| ctx.format_shortcut(chord).replace("OpenBracket", "[").replace("CloseBracket", "]");
        self.chords(&Bindings::of(ctx)).iter().map(spell).collect()
    }

    pub(super) fn chord(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.shortcuts.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    pub(super) fn key(self, key: Key) -> Self {
        self.chord(Modifiers::NONE, key)
    }

    pub(super) fn ctrl(self, key: Key) -> Self {
        self.chord(Modifiers::COMMAND, key)
    }

    pub(super) fn ctrl_shift(self, key: Key) -> Self {
        self.chord(Modifiers::COMMAND | Modifiers::SHIFT, key)
    }

    pub(super) fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }
}
