//! The one dark theme.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub(crate) const CHROME: Color32 = Color32::from_rgb(22, 24, 29);
pub(crate) const PANEL: Color32 = Color32::from_rgb(32, 35, 41);
pub(crate) const RAISED: Color32 = Color32::from_rgb(50, 54, 63);
pub(crate) const TEXT: Color32 = Color32::from_rgb(222, 226, 232);
pub(crate) const MUTED: Color32 = Color32::from_rgb(150, 157, 169);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(52, 108, 178);
pub(crate) const WARNING: Color32 = Color32::from_rgb(245, 195, 90);
pub(crate) const ERROR: Color32 = Color32::from_rgb(255, 128, 118);
/// X, Y and Z.
pub(crate) const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(130, 215, 90), Color32::from_rgb(90, 155, 255)];

pub(crate) fn apply(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.style_mut_of(egui::Theme::Dark, |style| {
        for (text, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.spacing.tooltip_width = 320.0;
        style.interaction.selectable_labels = false;
        // Each step of an animation is a frame, which a software renderer makes slow.
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = CHROME;
        visuals.warn_fg_color = WARNING;
        visuals.error_fg_color = ERROR;
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        visuals.slider_trailing_fill = true;
        visuals.collapsing_header_frame = true;
        visuals.indent_has_left_vline = false;
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, Color32::from_rgb(46, 50, 58));
        for (widget, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, Color32::from_rgb(66, 72, 84)),
            (&mut widgets.active, Color32::from_rgb(78, 86, 100)),
            (&mut widgets.open, RAISED),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.fg_stroke.color = TEXT;
            widget.corner_radius = CornerRadius::same(4);
            widget.expansion = 0.0;
        }
        widgets.active.fg_stroke.color = Color32::WHITE;
    });
}

pub(crate) fn bar(fill: Color32) -> Frame {
    Frame::NONE.fill(fill).inner_margin(Margin::symmetric(8, 4))
}

/// For words that float over the viewport.
pub(crate) fn bubble() -> Frame {
    Frame::NONE.fill(CHROME.gamma_multiply(0.92)).corner_radius(6).inner_margin(Margin::symmetric(12, 7))
}
