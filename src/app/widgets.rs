//! The controls that panels share. Each has a label for screen readers and a tooltip.

use std::ops::RangeInclusive;

use egui::{Button, Color32, DragValue, Pos2, Response, Sense, Stroke, Ui, vec2};

use super::actions::{Action, Switch};
use super::context::EditorContext;
use super::theme;
use crate::render::icons::Icon;

const LABEL_WIDTH: f32 = 98.0;

pub(crate) fn paint_icon(painter: &egui::Painter, icon: Icon, centre: Pos2, side: f32, colour: Color32) {
    for stroke in icon.strokes() {
        let points: Vec<_> = stroke.iter().map(|point| centre + vec2(point.x, point.y) * side / 20.0).collect();
        // Piece by piece, as a sharp corner of one path would grow a spike.
        painter.extend(points.windows(2).map(|pair| egui::Shape::line_segment([pair[0], pair[1]], (1.3, colour))));
    }
}

/// Adds the tooltip, and queues the action when it is clicked.
fn offer(
    ui: &mut Ui,
    context: &mut EditorContext,
    action: Action,
    add: impl FnOnce(&mut Ui, &mut EditorContext) -> Response,
) -> Response {
    let (spec, refusal) = (action.spec(), action.refusal(context));
    let keys = spec.keys(ui.ctx()).first().map(|keys| format!("  ({keys})")).unwrap_or_default();
    let named = |words: &str| format!("{}{keys}\n{words}", spec.label.trim_end_matches('…'));
    let response = (ui.add_enabled_ui(refusal.is_none(), |ui| add(ui, context)).inner)
        .on_hover_text(named(spec.help))
        .on_disabled_hover_text(named(&refusal.unwrap_or_default()));
    if response.clicked() {
        context.requests.push(action);
    }
    response
}

pub(crate) fn menu_item(ui: &mut Ui, context: &mut EditorContext, action: Action) {
    let (spec, on) = (action.spec(), action.is_on(context));
    let step = match action {
        Action::Undo => context.editor.undo_label(),
        Action::Redo => context.editor.history().redo_label(),
        _ => None,
    };
    let label = step.map_or(spec.label.to_owned(), |step| format!("{} {step}", spec.label));
    let keys = spec.keys(ui.ctx()).into_iter().next().unwrap_or_default();
    offer(ui, context, action, |ui, _| {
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
pub(crate) fn tool_button(ui: &mut Ui, context: &mut EditorContext, action: Action, named: bool) {
    let (spec, on) = (action.spec(), action.is_on(context).unwrap_or_default());
    offer(ui, context, action, |ui, _| {
        let button =
            if named { Button::selectable(on, (gap(18.0), spec.label)) } else { Button::selectable(on, gap(18.0)) };
        let response = ui.add(button.min_size(vec2(0.0, 28.0))).accessible_name(spec.label);
        let centre = response.rect.left_center() + vec2(ui.spacing().button_padding.x + 9.0, 0.0);
        spec.icon.inspect(|&icon| {
            paint_icon(ui.painter(), icon, centre, 17.0, if on { Color32::WHITE } else { theme::TEXT })
        });
        response
    });
}

pub(crate) fn text_button(ui: &mut Ui, context: &mut EditorContext, action: Action, min_width: f32) {
    let button = Button::new(action.spec().label).selected(action.is_on(context).unwrap_or_default());
    let button = button.wrap_mode(egui::TextWrapMode::Extend);
    offer(ui, context, action, |ui, _| ui.add(button.min_size(vec2(min_width, 0.0))));
}

pub(crate) fn checkbox(ui: &mut Ui, context: &mut EditorContext, switch: Switch) {
    let action = Action::Toggle(switch);
    let label = action.spec().label;
    offer(ui, context, action, |ui, context| ui.checkbox(&mut { *switch.value(&mut context.settings) }, label));
}

pub(crate) fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().indent = 18.0;
    let open = super::layout::with_sections(ui.ctx(), |sections| sections.get(title).copied()).unwrap_or(open);
    let shown = egui::CollapsingHeader::new(title).open(Some(open)).show_unindented(ui, |ui| {
        body(ui);
        ui.add_space(4.0);
    });
    if shown.header_response.clicked() {
        super::layout::with_sections(ui.ctx(), |sections| sections.insert(title.to_owned(), !open));
        ui.ctx().request_repaint();
    }
}

/// A label with its tooltip, and a control beside it.
pub(crate) fn row<R>(ui: &mut Ui, label: &str, help: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(LABEL_WIDTH, ui.spacing().interact_size.y), Sense::hover());
        let font = egui::TextStyle::Body.resolve(ui.style());
        ui.painter().text(rect.left_center(), egui::Align2::LEFT_CENTER, label, font, theme::MUTED);
        response.on_hover_text(help);
        ui.push_id(label, control).inner
    });
    row.inner
}

/// Shows up to four decimals, and reads a decimal comma.
pub(crate) fn number_field(value: &mut f64, range: RangeInclusive<f64>) -> DragValue<'_> {
    let span = range.end() - range.start();
    let speed = (value.abs() * 0.005).clamp(0.01, 1.0).min(span / 200.0).max(if span > 0.0 { 0.0 } else { 0.01 });
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .custom_formatter(|number, _| rounded(number).to_string())
        .custom_parser(|text| text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite()))
}

pub(crate) fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

pub(crate) fn number_row(
    ui: &mut Ui,
    label: &str,
    help: &str,
    value: &mut f64,
    range: RangeInclusive<f64>,
    unit: &str,
) {
    let field = number_field(value, range).suffix(unit).min_size(vec2(84.0, 0.0));
    row(ui, label, help, |ui| ui.add(field).accessible_name(label).on_hover_text(help));
}

pub(crate) fn hint(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(egui::RichText::new(text).small().color(theme::MUTED)).wrap());
}

/// A wide range of lengths is spread out by ratios.
pub(crate) fn slider_row(
    ui: &mut Ui,
    label: &str,
    help: &str,
    value: &mut f64,
    range: RangeInclusive<f64>,
    unit: &str,
) {
    row(ui, label, help, |ui| {
        // The number first, and the slider in what is left, so that a long number does not widen the panel.
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(number_field(value, range.clone()).suffix(unit).min_size(vec2(72.0, 0.0)))
                .accessible_name(label)
                .on_hover_text(help);
            ui.spacing_mut().slider_width = (ui.available_width() - 2.0).max(10.0);
            let is_wide = *range.start() >= 0.0 && *range.end() >= 100.0 && unit != "°";
            let slider = egui::Slider::new(value, range).logarithmic(is_wide).smallest_positive(0.01);
            ui.add(slider.show_value(false).clamping(egui::SliderClamping::Edits))
                .accessible_name(format!("{label} slider"))
                .on_hover_text(help);
        });
    });
}

pub(crate) const ROW_HEIGHT: f32 = 21.0;

/// One row of a list, which can be clicked and dragged.
pub(crate) fn list_row(
    ui: &mut Ui,
    rect: egui::Rect,
    id: impl std::hash::Hash + std::fmt::Debug,
    indent: f32,
    icon: Icon,
    name: &str,
    selected: bool,
) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(id), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, selected, name));
    let painter = ui.painter_at(rect);
    if selected || response.hovered() {
        painter.rect_filled(rect, 3.0, if selected { theme::ACCENT } else { theme::RAISED });
    }
    let start = rect.left_center() + vec2(indent, 0.0);
    paint_icon(&painter, icon, start + vec2(8.0, 0.0), 13.0, if selected { Color32::WHITE } else { theme::MUTED });
    let font = egui::TextStyle::Body.resolve(ui.style());
    painter.text(
        start + vec2(21.0, 0.0),
        egui::Align2::LEFT_CENTER,
        name.replace(char::is_control, " "),
        font,
        theme::TEXT,
    );
    response
}

/// Gives a text field the keyboard, with all of its text selected.
pub(crate) fn start_typing(ui: &Ui, mut field: egui::text_edit::TextEditOutput) {
    field.response.response.request_focus();
    field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
    field.state.store(ui.ctx(), field.response.response.id);
}
