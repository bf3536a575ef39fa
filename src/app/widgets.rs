//! Controls that know nothing of a level. Each has a label for screen readers and a tooltip.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use egui::Modal;
use egui::{Color32, DragValue, Id, Key, Pos2, Response, Sense, Ui, vec2};

use super::theme;
use crate::assets::model::Texture;
use crate::render::icons::Icon;

const LABEL_WIDTH: f32 = 98.0;

pub(crate) fn paint_icon(painter: &egui::Painter, icon: Icon, centre: Pos2, side: f32, colour: Color32) {
    for stroke in icon.strokes() {
        let points: Vec<_> = stroke.iter().map(|point| centre + vec2(point.x, point.y) * side / 20.0).collect();
        // Piece by piece, as a sharp corner of one path would grow a spike.
        painter.extend(points.windows(2).map(|pair| egui::Shape::line_segment([pair[0], pair[1]], (1.3, colour))));
    }
}

pub(crate) fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().indent = 18.0;
    let open = with_sections(ui.ctx(), |sections| sections.get(title).copied()).unwrap_or(open);
    let shown = egui::CollapsingHeader::new(title).open(Some(open)).show_unindented(ui, |ui| {
        body(ui);
        ui.add_space(4.0);
    });
    if shown.header_response.clicked() {
        with_sections(ui.ctx(), |sections| sections.insert(title.to_owned(), !open));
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

/// Whether each section is open, by its title.
type Sections = BTreeMap<String, bool>;

/// Sections are deep inside panels, so their states go by way of egui's memory.
pub(crate) fn with_sections<T>(ctx: &egui::Context, change: impl FnOnce(&mut Sections) -> T) -> T {
    ctx.data_mut(|data| change(data.get_temp_mut_or_default(Id::unique("sections"))))
}

/// Shows a modal dialog. Returns false once `body` says that it is done, or on Escape.
pub(crate) fn modal(ctx: &egui::Context, title: &str, width: f32, body: impl FnOnce(&mut Ui) -> bool) -> bool {
    // Below the popups, or a list that was opened before would reopen behind the dialog.
    let area = Modal::default_area(Id::unique(title)).order(egui::Order::Middle);
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
    let shown = Modal::new(Id::unique(title)).area(area).frame(frame).show(ctx, |ui| {
        ui.set_width(width.min(ctx.content_rect().width() - 48.0));
        ui.heading(title);
        ui.add_space(8.0);
        // At a large scale a dialog may be taller than the window.
        let room = ctx.content_rect().height() - 76.0;
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, body).inner
    });
    let open = !shown.inner && !ctx.input(|input| input.key_pressed(Key::Escape));
    if !open {
        ctx.request_repaint();
    }
    open
}

/// A dialog's row of buttons. Returns the one chosen. Enter chooses the first, unless it is refused.
pub(crate) fn buttons(ui: &mut Ui, labels: &[&str], refusal: Option<&str>) -> Option<usize> {
    ui.add_space(10.0);
    let mut chosen = None;
    ui.horizontal(|ui| {
        for (index, label) in labels.iter().enumerate() {
            let button = egui::Button::new(*label).min_size(egui::vec2(84.0, 26.0));
            let button = if index == 0 { button.fill(theme::ACCENT) } else { button };
            let response = ui.add_enabled(index > 0 || refusal.is_none(), button);
            if response.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
                chosen = Some(index);
            }
        }
    });
    chosen.or((refusal.is_none() && ui.input(|input| input.key_pressed(Key::Enter))).then_some(0))
}

/// Takes effect on Enter or on leaving the field, since half of a name is often not a valid one.
pub(crate) fn text_field(ui: &mut Ui, label: &str, stored: &str) -> Option<String> {
    let id = ui.scope_id().with("draft");
    let mut draft = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| stored.to_owned());
    let response = ui
        .add(egui::TextEdit::singleline(&mut draft).desired_width(ui.available_width() - 12.0))
        .accessible_name(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (draft != stored && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(draft)
}

/// Whether no dialog or menu covers a place.
pub(crate) fn is_background(ctx: &egui::Context, place: egui::Pos2) -> bool {
    ctx.layer_id_at(place).is_none_or(|layer| layer.order == egui::Order::Background)
}

pub(crate) fn load_picture(ctx: &egui::Context, picture: &Texture) -> egui::TextureHandle {
    let image =
        egui::ColorImage::from_rgba_unmultiplied(picture.size.map(|side| side as usize), picture.pixels.as_flattened());
    ctx.load_texture("picture", image, Default::default())
}

/// A label, and a box to tick.
pub(crate) fn tick_row(ui: &mut Ui, label: &str, help: &str, value: &mut bool) {
    row(ui, label, help, |ui| ui.add(egui::Checkbox::without_text(value)).accessible_name(label).on_hover_text(help));
}

pub(crate) const SWITCH_WIDTH: f32 = 17.0;

/// Returns whether it was clicked.
pub(crate) fn icon_switch(ui: &mut Ui, icon: Icon, name: &str, help: &str, is_on: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(SWITCH_WIDTH, ROW_HEIGHT), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_on, name));
    let faint = theme::MUTED.gamma_multiply(if response.hovered() { 1.0 } else { 0.4 });
    paint_icon(ui.painter(), icon, rect.center(), 12.0, if is_on { theme::WARNING } else { faint });
    response.on_hover_text(help).clicked()
}
