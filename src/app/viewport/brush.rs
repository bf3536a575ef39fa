//! A brush dragged with the pointer.
//!
//! The pointer's path is traced on the ground as it was at the press. So the path does not depend on
//! the dabs made so far, and a resting brush does not climb its own hill toward the eye.

use glam::{DVec2, DVec3, Vec3Swizzles};
use uuid::Uuid;

use crate::app::context::EditorContext;
use crate::editor::settings::Settings;
use crate::level::{GroundHit, Level};
use crate::tools::stroke::BrushKind;

/// A move is traced in steps of this many points, so that how often the mouse reports hardly matters.
const TRACE_STEP: f64 = 2.0;
/// A step that lands this many times its own width away went over a ridge, not along the ground.
const LEAP: f64 = 60.0;

/// Where the brush goes for a hit, in the terrain's own X and Z. Snap is to the world's minor grid.
pub(crate) fn aim(level: &Level, settings: &Settings, hit: GroundHit) -> DVec2 {
    match level.entity(hit.terrain).filter(|_| settings.snap) {
        Some(entity) => {
            let snapped = ((hit.point / settings.minor).round() * settings.minor).with_y(hit.point.y);
            level.pose(entity).to_local(snapped).xz()
        }
        None => hit.local.xz(),
    }
}

pub(crate) struct BrushDrag {
    kind: BrushKind,
    ground: Level,
    /// The terrain that the stroke began on.
    terrain: Option<Uuid>,
    pointer: DVec2,
    /// The last hit and the brush's place for it, unless the pointer is off that terrain.
    contact: Option<(DVec3, DVec2)>,
    now: f64,
    still_since: f64,
}

impl BrushDrag {
    pub(crate) fn new(context: &EditorContext, kind: BrushKind, pointer: DVec2, now: f64) -> Self {
        Self {
            kind,
            ground: context.editor.drawn().into_owned(),
            terrain: None,
            pointer,
            contact: None,
            now,
            still_since: now,
        }
    }

    pub(crate) fn place(&self) -> Option<(Uuid, DVec2)> {
        self.terrain.zip(self.contact.map(|(_, at)| at))
    }

    /// Makes the dabs of a resting pointer. Events carry no time, so the gap between two frames that
    /// both have pointer events counts as movement, however slow the frames are.
    pub(crate) fn advance(&mut self, context: &mut EditorContext, now: f64, has_pointer_events: bool) {
        let was_resting = self.still_since < self.now;
        self.now = now;
        if self.contact.is_some() && (was_resting || !has_pointer_events) {
            context.editor.continue_stroke(|stroke, terrain| stroke.rest(terrain, now - self.still_since));
        }
    }

    pub(crate) fn move_to(&mut self, context: &mut EditorContext, to: DVec2, view_size: DVec2, invert: bool) {
        let from = self.pointer;
        let steps = (from.distance(to) / TRACE_STEP).ceil() as u32;
        for step in 1..=steps {
            self.pointer = from.lerp(to, f64::from(step) / f64::from(steps));
            self.still_since = self.now;
            self.touch(context, view_size, invert);
        }
    }

    /// Brings the stroke to the ground under the pointer, beginning it if need be.
    pub(crate) fn touch(&mut self, context: &mut EditorContext, view_size: DVec2, invert: bool) {
        let ray = context.camera.ray(self.pointer, view_size);
        let hit = self.terrain.map_or_else(|| self.ground.ray_on_ground(ray), |id| self.ground.ray_on_terrain(id, ray));
        let in_view = self.pointer.cmpge(DVec2::ZERO).all() && self.pointer.cmple(view_size).all();
        let Some(hit) = hit.filter(|_| in_view) else { return self.contact = None };
        let at = aim(&self.ground, &context.settings, hit);
        let last = self.contact.replace((hit.point, at));

        if self.terrain.replace(hit.terrain).is_none() {
            let brush = context.brush_of(self.kind, invert);
            context
                .editor
                .begin_stroke(context.settings.mode, hit.terrain, brush, at)
                .unwrap_or_else(|fault| context.log.warn(fault));
        } else {
            let step_m = context.camera.view_height_at(hit.point) / view_size.y * TRACE_STEP;
            context.editor.continue_stroke(|stroke, terrain| {
                match last.filter(|(point, _)| point.distance(hit.point) < (LEAP * step_m).max(stroke.brush.radius_m)) {
                    Some(_) => stroke.move_to(terrain, at),
                    None => stroke.jump_to(at),
                }
            });
        }
    }
}
