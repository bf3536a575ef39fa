//! The shortcuts that the user has changed. They are the user's own, whatever the project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use egui::{Key, KeyboardShortcut, Modifiers};
use serde::{Deserialize, Serialize};

use crate::storage::{FileError, json};

pub(crate) const FILE_NAME: &str = "shortcuts.json";

#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings {
    /// By a command's name. `None` takes its keys away.
    pub own: BTreeMap<String, Option<KeyboardShortcut>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Each is like "Ctrl+Shift+K", or empty.
    shortcuts: BTreeMap<String, String>,
}

const MODIFIERS: [(&str, Modifiers); 3] =
    [("Ctrl+", Modifiers::COMMAND), ("Alt+", Modifiers::ALT), ("Shift+", Modifiers::SHIFT)];

/// Only those that mean the same on every system.
pub(crate) fn chord(held: Modifiers, key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers { command: held.command, alt: held.alt, shift: held.shift, ..Modifiers::NONE }, key)
}

fn spelled(chord: KeyboardShortcut) -> String {
    let held = MODIFIERS.into_iter().filter(|(_, it)| chord.modifiers.contains(*it)).map(|(name, _)| name);
    held.chain([chord.logical_key.name()]).collect()
}

fn parsed(mut text: &str) -> Option<KeyboardShortcut> {
    let mut held = Modifiers::NONE;
    while let Some((rest, modifier)) = MODIFIERS.into_iter().find_map(|(name, it)| Some((text.strip_prefix(name)?, it)))
    {
        text = rest;
        held |= modifier;
    }
    Some(KeyboardShortcut::new(held, Key::from_name(text)?))
}

impl Bindings {
    /// Buttons and menus are deep inside panels, so they get these by way of egui's memory.
    pub(crate) fn of(ctx: &egui::Context) -> Arc<Self> {
        ctx.data(|data| data.get_temp(egui::Id::unique("bindings"))).unwrap_or_default()
    }

    pub(crate) fn install(self, ctx: &egui::Context) {
        ctx.data_mut(|data| data.insert_temp(egui::Id::unique("bindings"), Arc::new(self)));
    }

    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let Stored { version, shortcuts } = json::read_typed(path)?;
        if version != 1 {
            return Err(FileError::new(path, format!("version: is {version}, and this Landwright reads 1")));
        }
        let binding = |(name, text): (String, String)| match parsed(&text) {
            None if !text.is_empty() => Err(FileError::new(path, format!("shortcuts > {name}: {text:?} is no key"))),
            chord => Ok((name, chord)),
        };
        Ok(Self { own: shortcuts.into_iter().map(binding).collect::<Result<_, _>>()? })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), FileError> {
        let shortcuts = self.own.iter().map(|(name, chord)| (name.clone(), chord.map(spelled).unwrap_or_default()));
        json::write_typed(path, &Stored { version: 1, shortcuts: shortcuts.collect() })
    }
}
