//! The command palette: every command, found by typing.

use egui::{Key, Modifiers, Ui};

use crate::app::actions::{Action, menus};
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::app::widgets::hint;

const ROWS: usize = 9;

#[derive(Default)]
pub(crate) struct CommandPalette {
    typed: String,
    chosen: usize,
    is_pointing: bool,
}

/// Those that have every word, with their menus. A word in the name counts for more than one in the tooltip.
fn matches(typed: &str) -> Vec<(Action, String)> {
    let typed = typed.trim().to_lowercase();
    let rank = |(action, menu): &(Action, String)| {
        let label = action.spec().label.to_lowercase();
        let help = action.spec().help;
        let has_all = |text: String| typed.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let ways = [
            label.trim_end_matches('…') == typed,
            label.starts_with(&typed),
            has_all(label.clone()),
            has_all(format!("{menu} {label}")),
            has_all(format!("{menu} {label} {help}")),
        ];
        ways.into_iter().position(|found| found)
    };
    let mut found = Vec::new();
    for entry in menus::flattened(menus::all(), "").into_iter().filter(|entry| rank(entry).is_some()) {
        if found.iter().all(|(known, _)| *known != entry.0) {
            found.push(entry);
        }
    }
    found.sort_by_cached_key(rank);
    found
}

impl CommandPalette {
    /// Returns whether it is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &EditorContext) -> bool {
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.typed)
                .hint_text("Type what you want to do")
                .desired_width(f32::INFINITY),
        );
        field.request_focus();
        let is_retyped = field.accessible_name("Command").changed();
        let found = matches(&self.typed);
        self.chosen = if is_retyped {
            0
        } else {
            (self.chosen + usize::from(down)).saturating_sub(up.into()).min(found.len().saturating_sub(1))
        };
        let mut picked = enter.then_some(self.chosen);
        let rows = ROWS.min((ui.ctx().content_rect().height() as usize).saturating_sub(170) / 27).max(1);
        // A pointer that merely rests under the list does not choose what is explained.
        let is_pointing = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        self.is_pointing = (self.is_pointing || is_pointing) && !(is_retyped || up || down);
        ui.add_space(6.0);
        // Of a fixed height, so that the field stays where it is.
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 0.0),
            egui::Layout::top_down_justified(egui::Align::Min),
            |ui| {
                let mut explained = self.chosen;
                ui.set_min_height(27.0 * rows as f32 + 36.0);
                for (index, (action, menu)) in
                    found.iter().enumerate().skip((self.chosen + 1).saturating_sub(rows)).take(rows)
                {
                    let spec = action.spec();
                    let colour = if context.refusal(action).is_some() { theme::MUTED } else { theme::TEXT };
                    let aside = format!("{}    {menu}", spec.keys(ui.ctx()).first().map_or("", String::as_str));
                    let row =
                        egui::Button::selectable(index == self.chosen, egui::RichText::new(spec.label).color(colour))
                            .shortcut_text(egui::RichText::new(aside).color(if index == self.chosen {
                                theme::TEXT
                            } else {
                                theme::MUTED
                            }));
                    let row = ui.add(row);
                    explained = if row.hovered() && self.is_pointing { index } else { explained };
                    picked = picked.or(row.clicked().then_some(index));
                }
                let words = found
                    .get(explained)
                    .map(|(action, _)| context.refusal(action).unwrap_or_else(|| action.spec().help.into()));
                hint(ui, words.as_deref().unwrap_or("No command has those words."));
            },
        );
        let picked = picked.and_then(|index| found.get(index));
        if let Some((action, _)) = picked {
            context.request(action.clone());
        }
        picked.is_some()
    }
}
