//! The axes in the viewport's corner. A click on one looks along it.

use egui::{Align2, FontId, Pos2, Rect, Sense, Stroke, vec2};
use glam::DVec3;

use crate::app::context::EditorContext;
use crate::app::theme;

const RADIUS: f32 = 36.0;

/// Returns the side that the user wants to look from.
pub(super) fn show(ctx: &egui::Context, context: &EditorContext, centre: Pos2) -> Option<DVec3> {
    let area = egui::Area::new(egui::Id::unique("compass")).order(egui::Order::Middle).fade_in(false);
    let shown = area.fixed_pos(centre - vec2(RADIUS, RADIUS)).show(ctx, |ui| {
        ui.allocate_exact_size(vec2(RADIUS, RADIUS) * 2.0, Sense::hover());
        ui.painter().circle_filled(centre, RADIUS, theme::CHROME.gamma_multiply(0.6));
        let in_view = |side: DVec3| (context.camera.rotation().inverse() * side).as_vec3();
        let mut ends = Vec::from_iter((0..3).flat_map(|axis| [-1.0, 1.0].map(|sign| (axis, DVec3::AXES[axis] * sign))));
        // The nearest come last, and so lie on top.
        ends.sort_by(|a, b| in_view(a.1).z.total_cmp(&in_view(b.1).z));
        let mut wanted = None;
        for (axis, side) in ends {
            let (at, colour) = (centre + vec2(in_view(side).x, -in_view(side).y) * 27.0, theme::AXES[axis]);
            let is_positive = side[axis] > 0.0;
            let name = format!("Look from {}{}", if is_positive { "+" } else { "-" }, ["X", "Y", "Z"][axis]);
            let end =
                ui.interact(Rect::from_center_size(at, vec2(16.0, 16.0)), ui.scope_id().with(&name), Sense::click());
            end.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
            let rim = Stroke::new(1.5, if end.hovered() { egui::Color32::WHITE } else { colour });
            if is_positive {
                ui.painter().line_segment([centre, at], Stroke::new(2.0, colour));
                ui.painter().circle(at, 7.0, colour, rim);
                ui.painter().text(
                    at,
                    Align2::CENTER_CENTER,
                    ["X", "Y", "Z"][axis],
                    FontId::proportional(11.0),
                    theme::CHROME,
                );
            } else {
                ui.painter().circle(at, 4.5, theme::CHROME, rim);
            }
            wanted = wanted.or(end.on_hover_text(name).clicked().then_some(side));
        }
        wanted
    });
    shown.inner
}
