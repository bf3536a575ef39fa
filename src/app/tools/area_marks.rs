//! Areas over the picture: their outlines, their states, and the damaged ones.

use egui::{Align2, Color32, FontId, Painter, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::overlay::{Overlay, Pen, caption};
use crate::app::context::EditorContext;
use crate::app::context::streaming::AreaState;
use crate::grid::{AREA, AreaKey, SampleRect};
use crate::terrain::Terrain;

/// How many areas from the eye's are outlined.
const REACH: i32 = 16;

/// The height of the ground nearest a place, for what has none of its own.
pub(super) fn height_near(terrain: &Terrain, at: DVec2) -> f64 {
    let cell = terrain.layout.to_grid(at).floor().as_ivec2();
    let around = terrain
        .areas_in(AreaKey::of(cell).cells().grown(AREA))
        .into_iter()
        .filter(|&key| terrain.trouble(key).is_none());
    let nearest =
        around.map(|key| terrain.cells_in(key).nearest(cell)).min_by_key(|on| (on - cell).abs().max_element());
    let height = terrain.drawn_height_at(at).or_else(|| terrain.drawn_height_at(terrain.layout.position(nearest?)));
    height.unwrap_or_else(|| terrain.drawn_range()[0].into())
}

/// A little inside, so that neighbours' outlines both show.
pub(super) fn outline(terrain: &Terrain, cells: SampleRect, steps: i32) -> Vec<DVec3> {
    let [min, max] = [cells.min + 4, cells.max - 4].map(|sample| terrain.layout.position(sample));
    let corners = [min, max.with_y(min.y), max, min.with_y(max.y), min];
    let side = |ends: &[DVec2]| {
        (0..=steps).map(|step| ends[0].lerp(ends[1], f64::from(step) / f64::from(steps))).collect::<Vec<_>>()
    };
    corners.windows(2).flat_map(side).map(|at| DVec3::ZERO.with_xz(at).with_y(height_near(terrain, at))).collect()
}

pub(super) fn label(pen: &Pen<'_>, terrain: &Terrain, key: AreaKey, words: String) {
    let centre = terrain.layout.position(key.cells().min + AREA / 2);
    if let Some(place) = pen.place(DVec3::ZERO.with_xz(centre).with_y(height_near(terrain, centre))) {
        caption(pen.painter, Align2::CENTER_CENTER, place, words);
    }
}

/// Outlines the areas around the eye. With `shows_states` their colours tell their states.
pub(crate) fn paint_outlines(context: &EditorContext, overlay: &Overlay<'_>, shows_states: bool) {
    let Some(id) = context.terrain() else { return };
    let Some((pen, ref terrain)) = overlay.on_terrain(context, id) else { return };
    let eye = pen.pose.to_local(context.camera.eye);
    let state_of = context.area_states(id, terrain);
    let foot = terrain.layout.clamp(eye.xz());
    let under = terrain.layout.to_grid(foot).as_ivec2();
    // Outlines show through hills, so those that are seen along the ground would be a tangle.
    let reach = ((eye.y - height_near(terrain, foot)) * 3.0 / terrain.layout.spacing_m) as i32;
    for key in terrain.areas_in(SampleRect { min: under, max: under + 1 }.grown(reach.clamp(AREA / 2, REACH * AREA))) {
        let state = if shows_states { state_of(key) } else { AreaState::Stored };
        let steps = if (key.cells().min - under).abs().max_element() < 3 * AREA { 32 } else { 4 };
        let width = if state == AreaState::Stored { 1.0 } else { 1.5 };
        pen.line(&outline(terrain, terrain.cells_in(key), steps), width, state.colour());
    }
    if shows_states {
        legend(overlay.painter);
    }
}

/// Whether the view asks for the states of the current terrain's areas.
pub(crate) fn shows_states(context: &EditorContext) -> bool {
    context.settings.own.show_areas && context.ground().is_some_and(|(.., terrain)| terrain.is_streamed())
}

/// Outlines and names the areas that cannot be read.
pub(crate) fn paint_damaged(context: &EditorContext, overlay: &Overlay<'_>) {
    let Some((pen, ref terrain)) = context.terrain().and_then(|id| overlay.on_terrain(context, id)) else { return };
    let troubles = terrain.store().map(|store| store.troubles()).unwrap_or_default();
    for &key in troubles.keys().take(64) {
        pen.line(&outline(terrain, terrain.cells_in(key), 8), 2.5, AreaState::Damaged.colour());
    }
    for &key in troubles.keys().take(64) {
        label(&pen, terrain, key, format!("{}\ncannot be read", key.name()));
    }
}

fn legend(painter: &Painter) {
    let corner = painter.clip_rect().right_top() + vec2(-140.0, 92.0);
    painter.rect_filled(egui::Rect::from_min_size(corner, vec2(132.0, 88.0)), 4.0, Color32::from_black_alpha(190));
    for (row, state) in AreaState::ALL.into_iter().enumerate() {
        painter.text(
            corner + vec2(8.0, 5.0 + 16.0 * row as f32),
            Align2::LEFT_TOP,
            state.name(),
            FontId::proportional(12.0),
            state.colour(),
        );
    }
}
