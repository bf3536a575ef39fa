//! Areas over the picture: their states, the damaged ones, and the one that Add Area would make.

use egui::{Align2, Color32, FontId, Painter, Pos2, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Viewport;
use super::land_marks::Pen;
use super::overlay::caption;
use crate::app::context::EditorContext;
use crate::app::land::ActiveTool;
use crate::app::streaming::AreaState;
use crate::editor::ops::growth::AddArea;
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stream::areas::{AREA, AreaKey};

/// How many areas from the eye's are outlined.
const REACH: i32 = 16;

/// The height of the ground nearest a place, for what has none of its own.
fn height_near(terrain: &Terrain, at: DVec2) -> f64 {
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
fn outline(terrain: &Terrain, cells: SampleRect, steps: i32) -> Vec<DVec3> {
    let [min, max] = [cells.min + 4, cells.max - 4].map(|sample| terrain.layout.position(sample));
    let corners = [min, max.with_y(min.y), max, min.with_y(max.y), min];
    let side = |ends: &[DVec2]| {
        (0..=steps).map(|step| ends[0].lerp(ends[1], f64::from(step) / f64::from(steps))).collect::<Vec<_>>()
    };
    corners.windows(2).flat_map(side).map(|at| DVec3::ZERO.with_xz(at).with_y(height_near(terrain, at))).collect()
}

fn label(pen: &Pen<'_>, terrain: &Terrain, key: AreaKey, words: String) {
    let centre = terrain.layout.position(key.cells().min + AREA / 2);
    if let Some(place) = pen.place(DVec3::ZERO.with_xz(centre).with_y(height_near(terrain, centre))) {
        caption(pen.painter, Align2::CENTER_CENTER, place, words);
    }
}

impl Viewport {
    /// The area that is pointed at, if it is not all ground yet.
    pub(super) fn area_to_add(&self, context: &EditorContext, place: Pos2) -> Option<AreaKey> {
        let (terrain, level) = (context.resident_ground()?, context.editor.level());
        let ray = level.pose(level.entity(context.terrain()?)?).ray_to_local(self.ray(context, place));
        let on_plane = |height: f64| {
            Some((height - ray.from.y) / ray.direction.y).filter(|it| (0.0..1e9).contains(it)).map(|it| ray.at(it).xz())
        };
        let on_ground = terrain.ray(ray.from, ray.direction).map(|distance| ray.at(distance).xz());
        let at = on_ground.or_else(|| on_plane(height_near(&terrain, on_plane(terrain.drawn_range()[0].into())?)))?;
        let key = AreaKey::of(terrain.layout.to_grid(at).floor().as_ivec2());
        // Only beside the ground, or a click near the horizon would land kilometres away.
        let is_beside = !terrain.areas_in(key.cells().grown(AREA)).is_empty();
        (is_beside && terrain.cells_in(key) != key.cells()).then_some(key)
    }

    pub(super) fn paint_areas(&self, painter: &Painter, context: &EditorContext) -> Option<()> {
        let id = context.terrain()?;
        let (pen, ref terrain) = self.pen(painter, context, id)?;
        let (is_adding, shows_states) =
            (context.hand() == Some(&ActiveTool::AddArea), context.settings.own.show_areas && terrain.is_streamed());
        if is_adding || shows_states {
            let (eye, state_of) = (pen.pose.to_local(context.camera.eye), context.area_states(id, terrain));
            let under = terrain.layout.to_grid(terrain.layout.clamp(eye.xz())).as_ivec2();
            // Outlines show through hills, so those that are seen along the ground would be a tangle.
            let reach = ((eye.y - height_near(terrain, terrain.layout.clamp(eye.xz()))) * 3.0
                / terrain.layout.spacing_m) as i32;
            for key in
                terrain.areas_in(SampleRect { min: under, max: under + 1 }.grown(reach.clamp(AREA / 2, REACH * AREA)))
            {
                let state = if shows_states { state_of(key) } else { AreaState::Stored };
                let steps = if (key.cells().min - under).abs().max_element() < 3 * AREA { 32 } else { 4 };
                let width = if state == AreaState::Stored { 1.0 } else { 1.5 };
                pen.line(&outline(terrain, terrain.cells_in(key), steps), width, state.colour());
            }
            shows_states.then(|| legend(painter));
        }
        let troubled: Vec<_> =
            terrain.store().map(|store| store.troubles()).unwrap_or_default().into_keys().take(64).collect();
        troubled
            .iter()
            .for_each(|&key| pen.line(&outline(terrain, terrain.cells_in(key), 8), 2.5, AreaState::Damaged.colour()));
        troubled.iter().for_each(|&key| label(&pen, terrain, key, format!("{}\ncannot be read", key.name())));
        let key = self.area_to_add(context, self.pointer.filter(|_| is_adding)?)?;
        AddArea::filling(terrain, key)
            .into_iter()
            .for_each(|key| pen.line(&outline(terrain, key.cells(), 16), 2.5, Color32::WHITE));
        label(&pen, terrain, key, format!("Add area {}, {}", key.0[0], key.0[1]));
        Some(())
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
