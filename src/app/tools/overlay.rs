//! Painting over the viewport's picture: lines and dots in a terrain's metres, and captions.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Stroke, vec2};
use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::pointer::{Pointer, on_ground};
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::editor::queries::Measure;
use crate::level::GroundHit;
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::tools::gizmo::Screen;

/// The colour of what is being worked on.
pub(crate) const CHOSEN: Color32 = Color32::from_rgb(255, 200, 70);

/// What a tool paints on in one frame.
pub(crate) struct Overlay<'a> {
    /// Its clip rectangle is the viewport.
    pub painter: &'a Painter,
    pub screen: Screen,
    /// Absent while the pointer is elsewhere.
    pub pointer: Option<Pointer>,
    pub is_dragging: bool,
    /// The terrain that the brush's rings are on, and their place on it.
    pub brush_place: Option<(Uuid, DVec2)>,
}

impl Overlay<'_> {
    /// A place in the viewport, as a place in the window.
    pub(crate) fn in_window(&self, at: DVec2) -> Pos2 {
        self.painter.clip_rect().min + vec2(at.x as f32, at.y as f32)
    }

    /// A pen for places that are given relative to a pose.
    pub(crate) fn pen(&self, pose: Pose) -> Pen<'_> {
        Pen { painter: self.painter, screen: self.screen, pose }
    }

    /// A pen for a terrain's own metres, with the terrain as it is drawn.
    pub(crate) fn on_terrain(&self, context: &EditorContext, id: Uuid) -> Option<(Pen<'_>, Terrain)> {
        let drawn = context.editor.drawn();
        let (entity, terrain) = drawn.terrain_entity(id).ok()?;
        Some((self.pen(drawn.pose(entity)), terrain.clone()))
    }

    /// Sets the mouse's cursor while it is over the viewport.
    pub(super) fn set_cursor(&self, icon: CursorIcon) {
        if self.pointer.is_some() {
            self.painter.ctx().set_cursor_icon(icon);
        }
    }

    /// The ground under the pointer, or else that in the middle of the view.
    pub(crate) fn looked_at(&self, context: &EditorContext) -> Option<GroundHit> {
        let Screen { camera, size } = self.screen;
        let in_the_middle = || context.editor.drawn().ray_on_ground(camera.ray(size / 2.0, size));
        let pointed_at = self.pointer.and_then(|pointer| pointer.ground(context));
        pointed_at.or_else(in_the_middle).filter(|_| context.filter().terrain)
    }

    /// How many points a length takes up at a place in the scene.
    pub(crate) fn points_for(&self, metres: f64, at: DVec3) -> f64 {
        metres / self.screen.camera.view_height_at(at) * self.screen.size.y
    }
}

/// Paints in a terrain's own metres.
pub(crate) struct Pen<'a> {
    pub painter: &'a Painter,
    screen: Screen,
    pub pose: Pose,
}

impl Pen<'_> {
    fn in_window(&self, pixel: DVec2) -> Pos2 {
        self.painter.clip_rect().min + vec2(pixel.x as f32, pixel.y as f32)
    }

    pub(crate) fn place(&self, at: DVec3) -> Option<Pos2> {
        self.screen.camera.project(self.pose.to_outer(at), self.screen.size).map(|pixel| self.in_window(pixel))
    }

    /// With a dark edge, so that it shows on snow and in shadow alike.
    pub(crate) fn line(&self, line: &[DVec3], width: f32, colour: Color32) {
        let Screen { camera, size } = self.screen;
        let piece = |it: &[DVec3]| camera.project_segment(self.pose.to_outer(it[0]), self.pose.to_outer(it[1]), size);
        let pieces: Vec<_> = line.windows(2).filter_map(piece).map(|ends| ends.map(|it| self.in_window(it))).collect();
        for stroke in [Stroke::new(width + 1.5, Color32::from_black_alpha(110)), Stroke::new(width, colour)] {
            self.painter.extend(pieces.iter().map(|&ends| egui::Shape::line_segment(ends, stroke)));
        }
    }

    pub(super) fn dot(&self, at: DVec3, radius: f32, colour: Color32) {
        if let Some(place) = self.place(at) {
            self.painter.circle(place, radius, colour, (1.2, Color32::BLACK));
        }
    }

    /// A line with its length, rise and grade.
    pub(super) fn measurement(&self, ends: [DVec3; 2]) {
        self.line(&ends, 1.5, Color32::WHITE);
        ends.into_iter().for_each(|end| self.dot(end, 4.0, Color32::WHITE));
        let Measure { distance, run, rise, grade } = Measure::between(ends);
        let grade = grade.map_or(String::new(), |grade| {
            format!("\nGrade {:.1}% ({:.1}°)", grade * 100.0, grade.atan().to_degrees())
        });
        let words = format!("Distance {distance:.2} m ({run:.2} m level)\nRise {rise:+.2} m{grade}");
        if let Some(place) = self.place(ends[1]) {
            if self.painter.clip_rect().right() - place.x > 240.0 {
                caption(self.painter, Align2::LEFT_BOTTOM, place + vec2(20.0, -14.0), words);
            } else {
                caption(self.painter, Align2::RIGHT_BOTTOM, place + vec2(-20.0, -14.0), words);
            }
        }
    }
}

pub(crate) fn caption(painter: &Painter, corner: Align2, at: Pos2, words: String) {
    // It leaves room for the minimap below, and for the axes above.
    let room = painter.clip_rect().width() - if corner == Align2::LEFT_BOTTOM { 170.0 } else { 110.0 };
    let text = painter.layout(words, FontId::proportional(12.0), theme::TEXT, room.max(120.0));
    let place = corner.anchor_size(at, text.size());
    painter.rect_filled(place.expand2(vec2(6.0, 3.0)), 4.0, Color32::from_black_alpha(190));
    painter.galley(place.min, text, theme::TEXT);
}

/// A closed line through `corners` that lies on the ground.
pub(crate) fn draped(terrain: &Terrain, corners: &[DVec2]) -> Vec<DVec3> {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let steps = (128 / corners.len().max(1)).max(1) as u32;
    let along =
        sides.flat_map(|(from, to)| (0..steps).map(move |step| from.lerp(*to, f64::from(step) / f64::from(steps))));
    along.chain(corners.first().copied()).map(|at| on_ground(terrain, at)).collect()
}

pub(crate) fn ring(centre: DVec2, radius: f64) -> Vec<DVec2> {
    (0..48).map(|step| centre + DVec2::from_angle(f64::from(step) / 48.0 * std::f64::consts::TAU) * radius).collect()
}
