//! A brush dragged with the pointer.
//!
//! The pointer's path is traced on the ground as it was at the press. So the path does not depend on
//! the dabs made so far, and a resting brush does not climb its own hill toward the eye.

use egui::Modifiers;
use glam::{DVec2, DVec3};
use uuid::Uuid;

use crate::app::context::{EditorContext, OnRefusal};
use crate::app::tools::Drag;
use crate::app::tools::overlay::Overlay;
use crate::app::tools::pointer::{GroundLine, Pointer, aim, aimed_level, on_ground};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::live_stroke::BrushEdit;
use crate::editor::ops::scatter::ScatterEdit;
use crate::editor::ops::strokes::StrokeEdit;
use crate::level::Level;
use crate::tools::gizmo::Screen;
use crate::tools::stroke::{BrushKind, PaintMode, PathStep, Pen};

/// A move is traced in steps of this many points, so that how often the mouse reports hardly matters.
const TRACE_STEP: f64 = 2.0;
/// A step that lands this many times its own width away went over a ridge, not along the ground.
const LEAP: f64 = 60.0;

/// The drag of a brush that makes dabs along its path.
pub(super) struct DabDrag {
    kind: BrushKind,
    ground: Level,
    /// The terrain that the stroke began on.
    terrain: Option<Uuid>,
    /// Where in the viewport the path has been traced to.
    traced_to: DVec2,
    /// The last hit and the brush's place for it, unless the pointer is off that terrain.
    contact: Option<(DVec3, DVec2)>,
    /// The pen's pressure that the stroke last had, if it is made with one.
    pressure: Option<f64>,
    now: f64,
    still_since: f64,
}

impl DabDrag {
    pub(super) fn begin(context: &mut EditorContext, kind: BrushKind, pointer: &Pointer) -> Self {
        context.finish_edits();
        let mut drag = Self {
            kind,
            ground: aimed_level(context).into_owned(),
            pressure: pointer.pressure.filter(|_| context.settings.own.brush.pen != Pen::Off),
            terrain: None,
            traced_to: pointer.at,
            contact: None,
            now: pointer.now,
            still_since: pointer.now,
        };
        drag.touch(context, pointer);
        drag
    }

    /// Brings the stroke to the ground that the path has been traced to, beginning it if need be.
    fn touch(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        let Screen { camera, size } = pointer.screen;
        let ray = camera.ray(self.traced_to, size);
        let hit = match self.terrain {
            Some(id) => self.ground.ray_on_terrain(id, ray),
            None => self.ground.ray_on_ground(ray),
        };
        let is_in_view = self.traced_to.cmpge(DVec2::ZERO).all() && self.traced_to.cmple(size).all();
        let Some(hit) = hit.filter(|_| is_in_view) else {
            self.contact = None;
            return;
        };
        let at = aim(&self.ground, &context.settings, hit);
        let last = self.contact.replace((hit.point, at));
        if self.terrain.replace(hit.terrain).is_none() {
            let invert = pointer.modifiers.shift;
            let edit = match self.kind {
                BrushKind::Scatter => BrushEdit::Scatter(ScatterEdit {
                    pressure: self.pressure,
                    restore: context.restores_plants && !invert,
                    ..context.settings.scatter(hit.terrain, Some(vec![at]), invert)
                }),
                kind => {
                    let mut stroke = context.stroke(kind, hit.terrain, vec![at]);
                    // Inverting does nothing to hard paint.
                    if invert && kind == BrushKind::Paint && stroke.opacity.is_none() && !stroke.mask {
                        stroke.mode.get_or_insert(PaintMode::Erase);
                    }
                    BrushEdit::Stroke(StrokeEdit { invert, pressure: self.pressure, ..stroke })
                }
            };
            if let Err(error) = context.editor.begin_stroke(context.settings.mode, edit) {
                context.log.warn(error);
            }
        } else if let Some(brush) = context.editor.stroke_brush() {
            let step_m = camera.view_height_at(hit.point) / size.y * TRACE_STEP;
            let is_joined =
                last.is_some_and(|(point, _)| point.distance(hit.point) < (LEAP * step_m).max(brush.radius_m));
            context.editor.continue_stroke(if is_joined { PathStep::Move(at) } else { PathStep::Jump(at) });
        }
    }
}

impl Drag for DabDrag {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        if let Some((last, pressure)) =
            self.pressure.as_mut().zip(pointer.pressure).filter(|(last, new)| **last != *new)
        {
            *last = pressure;
            context.editor.continue_stroke(PathStep::Pressure(pressure));
        }
        let from = self.traced_to;
        let steps = (from.distance(pointer.at) / TRACE_STEP).ceil() as u32;
        for step in 1..=steps {
            self.traced_to = from.lerp(pointer.at, f64::from(step) / f64::from(steps));
            self.still_since = self.now;
            self.touch(context, pointer);
        }
    }

    /// Makes the dabs of a resting pointer. Events carry no time, so the gap between two frames that
    /// both have pointer events counts as movement, however slow the frames are.
    fn advance(&mut self, context: &mut EditorContext, now: f64, has_pointer_events: bool) {
        let was_resting = self.still_since < self.now;
        self.now = now;
        if self.contact.is_some() && (was_resting || !has_pointer_events) {
            context.editor.rest_stroke(now - self.still_since);
        }
    }

    fn update(&mut self, context: &mut EditorContext, _: &Pointer) {
        context.editor.follow_stroke();
    }

    fn modifiers_changed(&mut self, context: &mut EditorContext, modifiers: Modifiers) {
        let differs = context.editor.stroke_brush().is_some_and(|brush| brush.invert != modifiers.shift);
        if differs && !self.kind.spec().is_idempotent {
            context.editor.continue_stroke(PathStep::Invert(modifiers.shift));
        }
    }

    fn acts_at_rest(&self) -> bool {
        true
    }

    fn brush_place(&self) -> Option<(Uuid, DVec2)> {
        self.terrain.zip(self.contact.map(|(_, at)| at))
    }
}

/// The drag of a brush that is placed whole: a stamp at the pointer, or a ramp from the press to it.
pub(super) struct PlacedDrag {
    kind: BrushKind,
    line: GroundLine,
    /// Whether the level has yet to show the line as it is.
    is_stale: bool,
}

impl PlacedDrag {
    pub(super) fn new(kind: BrushKind, line: GroundLine) -> Self {
        Self { kind, line, is_stale: true }
    }
}

impl Drag for PlacedDrag {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.is_stale |= self.line.pull_to(context, pointer);
    }

    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        let is_ramp = self.kind == BrushKind::Ramp;
        if !std::mem::take(&mut self.is_stale) || is_ramp && !pointer.has_moved {
            return;
        }
        let points = if is_ramp { self.line.ends.to_vec() } else { vec![self.line.ends[1]] };
        let mut stroke = context.stroke(self.kind, self.line.terrain, points);
        stroke.invert = pointer.modifiers.shift;
        if self.kind.spec().fields.contains(&"file") {
            (stroke.file, stroke.image) = context.stamp_image.clone().unzip();
        }
        context.preview(vec![Edit::Stroke(stroke)], OnRefusal::Warn);
    }

    fn brush_place(&self) -> Option<(Uuid, DVec2)> {
        Some((self.line.terrain, self.line.ends[1]))
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if self.kind == BrushKind::Ramp
            && let Some((pen, terrain)) = overlay.on_terrain(context, self.line.terrain)
        {
            pen.measurement(self.line.ends.map(|at| on_ground(&terrain, at)));
        }
    }
}
