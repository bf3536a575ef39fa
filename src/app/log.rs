//! The log panel. Its newest entries also show for a moment over the viewport, and all go to the log file.

use std::fmt::Display;

use egui::{Align2, Color32, RichText, ScrollArea};

use super::theme;

const KEPT: usize = 200;
const LINE_HEIGHT: f32 = 16.0;

pub(crate) struct Entry {
    pub text: String,
    colour: Color32,
    repeats: u32,
    notice_until: f64,
}

#[derive(Default)]
pub(crate) struct Log {
    pub entries: Vec<Entry>,
    now: f64,
}

impl Log {
    pub(crate) fn tick(&mut self, ctx: &egui::Context) {
        self.now = ctx.input(|input| input.time);
    }

    /// For another level. The log file keeps everything.
    pub(crate) fn clear(&mut self) {
        self.entries.clear();
    }

    /// Goes into the log without a notice.
    pub(crate) fn note(&mut self, text: impl Display) {
        tracing::info!("{text}");
        self.push(text, theme::MUTED, 0.0);
    }

    pub(crate) fn tell(&mut self, text: impl Display) {
        tracing::info!("{text}");
        self.push(text, theme::TEXT, 2.5);
    }

    pub(crate) fn warn(&mut self, text: impl Display) {
        tracing::warn!("{text}");
        self.push(text, theme::WARNING, 5.0);
    }

    pub(crate) fn error(&mut self, text: impl Display) {
        tracing::error!("{text}");
        self.push(text, theme::ERROR, 10.0);
    }

    fn push(&mut self, text: impl Display, colour: Color32, notice_s: f64) {
        let text = text.to_string();
        let repeats = self.entries.pop_if(|last| last.text == text).map_or(0, |last| last.repeats);
        self.entries.push(Entry { text, colour, repeats: repeats + 1, notice_until: self.now + notice_s });
        self.entries.drain(..self.entries.len().saturating_sub(KEPT));
    }

    pub(crate) fn show(&self, ui: &mut egui::Ui) {
        ui.add_space(3.0);
        // As many whole lines as fit, so that none is cut in half.
        let room = ui.available_height();
        let height = (room / LINE_HEIGHT).floor().max(1.0) * LINE_HEIGHT;
        let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).max_height(height);
        area.stick_to_bottom(true).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for entry in &self.entries {
                let times = if entry.repeats > 1 { format!("  ({} times)", entry.repeats) } else { String::new() };
                let text = RichText::new(format!("{}{times}", entry.text))
                    .color(entry.colour)
                    .size(12.5)
                    .line_height(Some(LINE_HEIGHT));
                ui.add(egui::Label::new(text).selectable(true).wrap());
            }
        });
        ui.take_available_space();
    }

    pub(crate) fn show_notices(&self, ctx: &egui::Context, over: egui::Rect) {
        let mut bottom = over.center_bottom() - egui::vec2(0.0, 44.0);
        let painter = ctx.layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("notices")));
        for entry in self.entries.iter().rev().filter(|entry| entry.notice_until > self.now).take(3) {
            let font = egui::FontId::proportional(13.5);
            let text =
                painter.layout(entry.text.clone(), font, entry.colour, (over.width() - 80.0).clamp(120.0, 560.0));
            let rect = Align2::CENTER_BOTTOM.anchor_size(bottom, text.size());
            painter.add(theme::bubble().paint(rect));
            painter.galley(rect.min, text, entry.colour);
            bottom.y = rect.top() - 20.0;
            ctx.request_repaint_after_secs((entry.notice_until - self.now) as f32 + 0.05);
        }
    }
}
