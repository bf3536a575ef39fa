//! The dialog that gives commands other keys.

use egui::{Event, Key, Ui};

use crate::app::actions::bindings::{self, Bindings, FILE_NAME};
use crate::app::actions::{Action, menus};
use crate::app::context::EditorContext;
use crate::app::files::Files;
use crate::app::widgets::hint;

#[derive(Default)]
pub(crate) struct Shortcuts {
    search: String,
    /// The command that the next keys are for.
    listening: Option<&'static str>,
}

/// The system makes events of its own of these commands' keys.
fn is_fixed(action: &Action) -> bool {
    matches!(action, Action::Cut | Action::Copy | Action::Paste)
}

/// The viewport flies and finishes by these.
const RESERVED: [Key; 9] = [
    Key::Enter,
    Key::Tab,
    Key::Space,
    Key::ArrowUp,
    Key::ArrowDown,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::PageUp,
    Key::PageDown,
];

impl Shortcuts {
    /// Takes the next key, before anything else sees it.
    fn listen(&mut self, ui: &Ui, context: &mut EditorContext, bindings: &mut Bindings) {
        let Some(label) = self.listening else { return };
        let pressed = ui.input_mut(|input| {
            let is_modifier =
                |key: Key| ["Shift", "Control", "Alt", "Super"].iter().any(|it| key.name().starts_with(it));
            let pressed = input.events.iter().find_map(|event| match *event {
                Event::Key { key, pressed: true, modifiers, .. } if !is_modifier(key) => {
                    Some(bindings::chord(modifiers, key))
                }
                _ => None,
            });
            input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
            pressed
        });
        let Some(chord) = pressed else { return };
        self.listening = None;
        match chord.logical_key {
            Key::Escape => {}
            Key::Backspace => drop(bindings.own.insert(label.to_owned(), None)),
            key if RESERVED.contains(&key) => context.log.warn(format!("{} belongs to the viewport", key.name())),
            _ => {
                for spec in menus::commands().iter().map(Action::spec).filter(|it| it.label != label) {
                    if spec.chords(bindings).contains(&chord) {
                        let other = spec.chords(bindings).into_iter().find(|it| *it != chord);
                        bindings.own.insert(spec.label.to_owned(), other);
                        context.log.warn(format!("{} had those keys, and has them no more", spec.label));
                    }
                }
                bindings.own.insert(label.to_owned(), Some(chord));
            }
        }
    }

    /// Returns whether the dialog is done.
    pub(super) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, files: &Files) -> bool {
        let old = Bindings::of(ui.ctx());
        let mut bindings = Bindings::clone(&old);
        self.listen(ui, context, &mut bindings);
        ui.add(egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY))
            .accessible_name("Search commands");
        let search = self.search.trim().to_lowercase();
        let height = (ui.ctx().content_rect().height() - 240.0).clamp(60.0, 360.0);
        egui::ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let specs = menus::commands().into_iter().filter(|it| !is_fixed(it)).map(|it| it.spec());
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                for spec in specs.filter(|it| it.label.to_lowercase().contains(&search)) {
                    let is_listening = self.listening == Some(spec.label);
                    let keys = if is_listening { "Press the keys…".into() } else { spec.keys(ui.ctx()).join(", ") };
                    let row = ui.add(egui::Button::selectable(is_listening, spec.label).shortcut_text(keys));
                    if row.accessible_name(format!("Keys of {}", spec.label)).on_hover_text(spec.help).clicked() {
                        self.listening = Some(spec.label);
                    }
                }
            });
        });
        hint(ui, "Click a command, and press its keys. Backspace takes them away.");
        let is_done = ui.horizontal(|ui| {
            let is_done = ui.button("Close").clicked();
            if ui.add_enabled(!old.own.is_empty(), egui::Button::new("Reset All")).clicked() {
                bindings.own.clear();
            }
            is_done
        });
        if bindings.own != old.own {
            if let Some(Err(error)) = files.places.user.as_ref().map(|folder| bindings.write(&folder.join(FILE_NAME))) {
                context.log.warn(error);
            }
            bindings.install(ui.ctx());
        }
        is_done.inner
    }
}
