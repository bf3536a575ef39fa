//! Buttons, menu items and checkboxes for actions. They read the context, and ask for the action when clicked.

use egui::{Button, Color32, Response, Stroke, Ui, vec2};

use super::actions::{Action, Switch};
use super::context::EditorContext;
use super::theme;
use super::widgets::paint_icon;

/// Adds the tooltip, and queues the action when it is clicked.
fn offer(ui: &mut Ui, context: &EditorContext, action: Action, add: impl FnOnce(&mut Ui) -> Response) -> Response {
    let spec = action.spec();
    let refusal = context.refusal(&action);
    let keys = spec.keys(ui.ctx()).first().map(|keys| format!("  ({keys})")).unwrap_or_default();
    let named = |words: &str| format!("{}{keys}\n{words}", spec.label.trim_end_matches('…'));
    let response = (ui.add_enabled_ui(refusal.is_none(), |ui| add(ui)).inner)
        .on_hover_text(named(spec.help))
        .on_disabled_hover_text(named(&refusal.unwrap_or_default()));
    if response.clicked() {
        context.request(action);
    }
    response
}

pub(crate) fn menu_item(ui: &mut Ui, context: &EditorContext, action: Action) {
    let spec = action.spec();
    let on = context.is_on(&action);
    let step = match action {
        Action::Undo => context.editor.undo_label(),
        Action::Redo => context.editor.history().redo_label(),
        _ => None,
    };
    let label = step.map_or(spec.label.to_owned(), |step| format!("{} {step}", spec.label));
    let keys = spec.keys(ui.ctx()).into_iter().next().unwrap_or_default();
    offer(ui, context, action, |ui| {
        let response = ui.add(Button::new((gap(12.0), &label)).shortcut_text(keys)).accessible_name(&label);
        if on == Some(true) {
            let at = response.rect.left_center() + vec2(8.0, 0.0);
            ui.painter().line(
                vec![at - vec2(4.0, 0.0), at + vec2(-1.0, 3.5), at + vec2(5.0, -4.0)],
                Stroke::new(1.5, theme::TEXT),
            );
        }
        response
    });
}

/// Room inside a button for something that we paint.
fn gap(width: f32) -> egui::Atom<'static> {
    egui::AtomExt::atom_size(egui::Atom::default(), vec2(width, 16.0))
}

/// An action's icon, with its name if `named`.
pub(crate) fn tool_button(ui: &mut Ui, context: &EditorContext, action: Action, named: bool) {
    let spec = action.spec();
    let on = context.is_on(&action).unwrap_or_default();
    offer(ui, context, action, |ui| {
        let button =
            if named { Button::selectable(on, (gap(18.0), spec.label)) } else { Button::selectable(on, gap(18.0)) };
        let response = ui.add(button.min_size(vec2(0.0, 28.0))).accessible_name(spec.label);
        let centre = response.rect.left_center() + vec2(ui.spacing().button_padding.x + 9.0, 0.0);
        if let Some(icon) = spec.icon {
            paint_icon(ui.painter(), icon, centre, 17.0, if on { Color32::WHITE } else { theme::TEXT });
        }
        response
    });
}

pub(crate) fn text_button(ui: &mut Ui, context: &EditorContext, action: Action, min_width: f32) {
    let button = Button::new(action.spec().label).selected(context.is_on(&action).unwrap_or_default());
    let button = button.wrap_mode(egui::TextWrapMode::Extend);
    offer(ui, context, action, |ui| ui.add(button.min_size(vec2(min_width, 0.0))));
}

pub(crate) fn checkbox(ui: &mut Ui, context: &EditorContext, switch: Switch) {
    let action = Action::Toggle(switch);
    let label = action.spec().label;
    offer(ui, context, action, |ui| ui.checkbox(&mut switch.is_on(&context.settings), label));
}

pub(crate) fn switches(ui: &mut Ui, context: &EditorContext, switches: &[Switch]) {
    ui.columns(2, |columns| {
        switches.iter().enumerate().for_each(|(index, &switch)| checkbox(&mut columns[index % 2], context, switch))
    });
}
