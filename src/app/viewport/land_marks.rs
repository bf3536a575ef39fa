//! What Land paints over the picture: features and their points, the ruler, a region, and mirrored brushes.

use egui::{Align2, Color32, Painter, Pos2, Stroke, Ui, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};

use super::handles::{Grip, Marks, draped, grip_at, on_ground, ring};
use super::land::Purpose;
use super::overlay::caption;
use super::{Drag, Viewport};
use crate::app::context::EditorContext;
use crate::app::land::ActiveTool;
use crate::app::theme;
use crate::editor::ops::erode::Region;
use crate::editor::ops::landscape::Measure;
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind};
use crate::tools::gizmo::Screen;
use crate::tools::stroke::BrushKind;

const CHOSEN: Color32 = Color32::from_rgb(255, 200, 70);
/// A road that is steeper than this is marked in red.
const STEEP_GRADE: f64 = 0.15;

/// Paints in a terrain's own metres.
pub(super) struct Pen<'a> {
    pub painter: &'a Painter,
    screen: Screen,
    pub pose: Pose,
}

impl Pen<'_> {
    fn in_window(&self, pixel: DVec2) -> Pos2 {
        self.painter.clip_rect().min + vec2(pixel.x as f32, pixel.y as f32)
    }

    pub(super) fn place(&self, at: DVec3) -> Option<Pos2> {
        self.screen.camera.project(self.pose.to_outer(at), self.screen.size).map(|pixel| self.in_window(pixel))
    }

    /// With a dark edge, so that it shows on snow and in shadow alike.
    pub(super) fn line(&self, line: &[DVec3], width: f32, colour: Color32) {
        let Screen { camera, size } = self.screen;
        let piece = |it: &[DVec3]| camera.project_segment(self.pose.to_outer(it[0]), self.pose.to_outer(it[1]), size);
        let pieces: Vec<_> = line.windows(2).filter_map(piece).map(|ends| ends.map(|it| self.in_window(it))).collect();
        for stroke in [Stroke::new(width + 1.5, Color32::from_black_alpha(110)), Stroke::new(width, colour)] {
            self.painter.extend(pieces.iter().map(|&ends| egui::Shape::line_segment(ends, stroke)));
        }
    }

    fn dot(&self, at: DVec3, radius: f32, colour: Color32) {
        self.place(at).map(|place| self.painter.circle(place, radius, colour, (1.2, Color32::BLACK)));
    }

    fn measurement(&self, ends: [DVec3; 2]) {
        self.line(&ends, 1.5, Color32::WHITE);
        ends.into_iter().for_each(|end| self.dot(end, 4.0, Color32::WHITE));
        let Measure { distance, run, rise, grade } = Measure::between(ends);
        let grade = grade.map_or(String::new(), |grade| {
            format!("\nGrade {:.1}% ({:.1}°)", grade * 100.0, grade.atan().to_degrees())
        });
        let words = format!("Distance {distance:.2} m ({run:.2} m level)\nRise {rise:+.2} m{grade}");
        if let Some(place) = self.place(ends[1]) {
            let (room, gap) = (self.painter.clip_rect().right() - place.x > 240.0, vec2(20.0, -14.0));
            match room {
                true => caption(self.painter, Align2::LEFT_BOTTOM, place + gap, words),
                false => caption(self.painter, Align2::RIGHT_BOTTOM, place + gap * vec2(-1.0, 1.0), words),
            }
        }
    }

    fn chosen(&self, feature: &Feature, marks: &Marks, point: Option<usize>) {
        self.line(&marks.line, 2.0, CHOSEN);
        let (grades, mut labelled): (Vec<_>, Vec<Pos2>) = (feature.centreline.grades().collect(), Vec::new());
        for &(grip, at) in &marks.grips {
            let Grip::After(span) = grip else {
                self.dot(at, 5.5, if point.map(Grip::Point) == Some(grip) { Color32::WHITE } else { CHOSEN });
                continue;
            };
            self.dot(at, 3.0, theme::TEXT);
            let has_room = |place: &Pos2| labelled.iter().all(|other| other.distance(*place) > 44.0);
            if let Some((grade, place)) = grades.get(span).zip(self.place(at).filter(has_room)) {
                let colour =
                    if feature.kind == FeatureKind::Road && *grade > STEEP_GRADE { theme::ERROR } else { theme::TEXT };
                let text = self.painter.layout_no_wrap(
                    format!("{:.0}%", grade * 100.0),
                    egui::FontId::proportional(11.0),
                    colour,
                );
                let rect = Align2::CENTER_BOTTOM.anchor_size(place - vec2(0.0, 8.0), text.size());
                self.painter.rect_filled(rect.expand2(vec2(3.0, 1.0)), 3.0, Color32::from_black_alpha(190));
                self.painter.galley(rect.min, text, colour);
                labelled.push(place);
            }
        }
    }
}

impl Viewport {
    pub(super) fn pen<'a>(
        &self,
        painter: &'a Painter,
        context: &EditorContext,
        terrain: uuid::Uuid,
    ) -> Option<(Pen<'a>, Terrain)> {
        let drawn = context.editor.drawn();
        let (entity, terrain) = drawn.terrain_entity(terrain).ok()?;
        Some((
            Pen { painter, screen: self.screen(context), pose: context.editor.level().pose(entity) },
            terrain.clone(),
        ))
    }

    pub(super) fn paint_land_marks(&self, ui: &Ui, painter: &Painter, context: &EditorContext) {
        if let Some(&ActiveTool::Ruler(Some(ends))) = context.hand() {
            Pen { painter, screen: self.screen(context), pose: Pose::default() }.measurement(ends);
        }
        if context.hand().is_some() && self.pointer.is_some() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        self.paint_brush_marks(painter, context);
        let Some((id, record, _)) = context.ground().filter(|_| context.filter().terrain) else { return };
        let Some((pen, ref terrain)) = self.pen(painter, context, id) else { return };
        if let Some(work) = &context.land.work {
            if let Some(Region { min, max }) = work.region() {
                pen.line(&draped(terrain, &[min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)]), 2.0, CHOSEN);
            }
            return;
        }
        if context.brush().is_some()
            || matches!(context.hand(), Some(ActiveTool::Ruler(_) | ActiveTool::PickHeight | ActiveTool::AddArea))
        {
            return;
        }
        let pointer = self.pointer.filter(|_| self.drag.is_none() && context.hand().is_none());
        let hovered = pointer.and_then(|pointer| grip_at(context, pen.screen, self.inside(pointer))).map(|it| &it.0.id);
        hovered.inspect(|_| ui.ctx().set_cursor_icon(egui::CursorIcon::Grab));
        let chosen = context.chosen_feature().map(|(_, feature)| feature);
        for feature in record.features.iter().filter(|feature| chosen.is_none_or(|chosen| chosen.id != feature.id)) {
            let strength = if hovered == Some(&feature.id) {
                1.0
            } else if feature.enabled {
                0.6
            } else {
                0.25
            };
            pen.line(&Marks::of(feature, terrain).line, 1.2, Color32::WHITE.gamma_multiply(strength));
        }
        chosen.inspect(|feature| pen.chosen(feature, &Marks::of(feature, terrain), context.land.point));

        let drawn = match context.hand() {
            Some(ActiveTool::Drawing(_, points)) => points.clone(),
            Some(_) => chosen.and_then(|feature| feature.points.last()).map(|last| last.xz()).into_iter().collect(),
            None => return,
        };
        let pointed = self.ground_under_pointer(context).filter(|hit| hit.terrain == id).map(|hit| hit.local);
        let line: Vec<_> = drawn.iter().map(|&at| on_ground(terrain, at)).chain(pointed).collect();
        pen.line(&line, 1.2, CHOSEN);
        line.into_iter().for_each(|at| pen.dot(at, 4.0, CHOSEN));
    }

    /// Each that is still open, with its number. The one in hand is the brightest.
    pub(super) fn paint_conflicts(&self, painter: &Painter, context: &EditorContext) {
        for (number, conflict, is_current) in context.open_conflicts().into_iter().take(200) {
            let colour = if is_current { CHOSEN } else { theme::ERROR };
            let Some((id, pose)) = conflict.entity.zip(context.pose_of_conflict(conflict)) else { continue };
            let place = match conflict.outline.zip(self.pen(painter, context, id)) {
                Some(([min, max], (pen, terrain))) => {
                    let (min, max) = (min - terrain.layout.spacing_m, max + terrain.layout.spacing_m);
                    pen.line(&draped(&terrain, &[min, max.with_y(min.y), max, min.with_y(max.y)]), 2.5, colour);
                    pen.place(on_ground(&terrain, min))
                }
                None => Pen { painter, screen: self.screen(context), pose }.place(DVec3::ZERO),
            };
            if let Some(place) = place {
                painter.circle(place, 10.0, Color32::from_black_alpha(210), (2.0, colour));
                painter.text(place, Align2::CENTER_CENTER, number, egui::FontId::proportional(12.0), Color32::WHITE);
            }
        }
    }

    fn paint_brush_marks(&self, painter: &Painter, context: &EditorContext) -> Option<()> {
        let (cursor, radius) = (self.cursor(context)?, context.settings.radius);
        let (pen, ref terrain) = self.pen(painter, context, cursor.terrain)?;
        for flip in context.settings.own.brush.mirror.flips().into_iter().skip(1) {
            pen.line(&draped(terrain, &ring(cursor.at * flip, radius)), 1.2, CHOSEN);
        }
        if context.brush() == Some(BrushKind::Stamp) {
            let north =
                DVec2::from_angle(context.settings.own.brush.rotation_deg.to_radians()).rotate(DVec2::NEG_Y) * radius;
            pen.line(
                &[0.0, 0.25, 0.5, 0.75, 1.0].map(|share| on_ground(terrain, cursor.at + north * share)),
                1.2,
                CHOSEN,
            );
        }
        if let Some((_, Drag::Pull(pull))) = &self.drag
            && pull.purpose == Purpose::Placed(BrushKind::Ramp)
        {
            pen.measurement(pull.ends.map(|at| on_ground(terrain, at)));
        }
        Some(())
    }
}
