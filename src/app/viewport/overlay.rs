//! What is painted over the picture: a compass, and a line on what the mouse does.

use egui::{Align2, Color32, FontId, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use crate::app::desk::Desk;
use crate::app::theme;
use crate::editor::settings::Workspace;

pub(crate) fn show(ui: &Ui, desk: &Desk, rect: Rect) {
    let painter = ui.painter_at(rect);
    let centre = rect.right_top() + vec2(-44.0, 44.0);
    painter.circle_filled(centre, 34.0, theme::CHROME.gamma_multiply(0.6));
    for (axis, name, colour) in [(DVec3::X, "X", 0), (DVec3::Y, "Y", 1), (DVec3::Z, "Z", 2)] {
        let in_view = (desk.camera.rotation().inverse() * axis).as_vec3();
        let (arm, colour) = (vec2(in_view.x, -in_view.y), theme::AXES[colour]);
        painter.line_segment([centre, centre + arm * 18.0], Stroke::new(2.0, colour));
        painter.text(centre + arm * 26.0, Align2::CENTER_CENTER, name, FontId::proportional(12.0), colour);
    }

    let tool = match (desk.settings.mode, desk.brush()) {
        (Workspace::Land, _) if desk.editor.level().terrains().is_empty() => {
            "No terrain yet: choose Create Terrain".to_owned()
        }
        (_, Some(kind)) => {
            format!("Drag: {}    Wheel: radius {:.1} m", kind.name().to_lowercase(), desk.settings.radius)
        }
        (_, None) => "Click: select".to_owned(),
    };
    let words = format!("{tool}    Right drag + WASD: fly    Ctrl + wheel: zoom    F1: all controls");
    let text = painter.layout_no_wrap(words, FontId::proportional(12.0), theme::TEXT);
    let place = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + vec2(12.0, -8.0), text.size());
    painter.rect_filled(place.expand2(vec2(6.0, 3.0)), 4.0, Color32::from_black_alpha(190));
    painter.galley(place.min, text, theme::TEXT);
}
