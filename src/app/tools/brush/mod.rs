//! The brushes. One tool serves all of them, by what their [`BrushKind::spec`] says.

mod drag;
mod instance;
mod material;
mod options;
mod paint;
mod scatter;
pub(crate) mod shelf;
mod species;
mod tip;

use crate::terrain::stack::Layer;
use crate::terrain::stack::features::Painted;
use std::time::Duration;

use crate::terrain::Terrain;
use egui::{CursorIcon, Ui};
use glam::{DVec2, Vec3Swizzles};
use uuid::Uuid;

use super::Tool;
use super::overlay::{CHOSEN, Overlay, draped, ring};
use super::pointer::{GroundLine, Pointer, on_ground};
use super::{Drag, Hints};
use crate::app::context::EditorContext;
use crate::editor::queries::Query;
use crate::space::Ray;
use crate::tools::stroke::BrushKind;

pub(super) use options::show_options;

pub(super) struct BrushTool {
    kind: BrushKind,
    /// The next click gives Set Height its height, or Paint its class.
    is_picking: bool,
}

impl BrushTool {
    pub(super) fn new(kind: BrushKind) -> Self {
        Self { kind, is_picking: false }
    }

    /// Whether painting here would turn cliffs into slopes.
    fn flattens_cliffs(&self, context: &EditorContext, (terrain, at): (Uuid, DVec2)) -> bool {
        let terrain = context.editor.level().terrains().get(&terrain);
        let Some(terrain) = terrain.filter(|it| self.kind == BrushKind::Paint && it.surface.has_cliffs()) else {
            return false;
        };
        let reach_m = context.settings.radius.min(128.0 * terrain.layout.spacing_m);
        let under = terrain.layout.samples_between(at - reach_m, at + reach_m);
        terrain.surface.cliff_step(context.settings.own.paint_class).is_infinite()
            && !terrain.broken_cells(under).is_empty()
    }
}

/// Waits a moment for the stack. Erosion alone need not be ready, except for a script, which is replayed with it.
fn is_ground_ready(context: &mut EditorContext) -> bool {
    let is_ready = |context: &EditorContext| {
        let level = context.editor.level();
        level.is_derived()
            || context.editor.recording.is_none() && level.terrains().values().all(Terrain::is_derived_but_for_erosion)
    };
    context.finish_edits();
    if !is_ready(context) {
        context.finish_ground_within(Duration::from_millis(500));
    }
    is_ready(context)
}

impl Tool for BrushTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        if context.is_selecting_instances() {
            return instance::press(context, pointer);
        }
        let hit = pointer.ground(context);
        let Ray { from, direction } = pointer.ray();
        // The press may be on an unreadable area, which is drawn as a hole.
        if hit.is_none()
            && let Err(error) = context.editor.ask(&Query::Ray { terrain: None, from, dir: direction })
        {
            context.log.warn(format!("The stroke was cancelled: {error}"));
            return None;
        }
        if self.kind == BrushKind::Paint && (self.is_picking || pointer.modifiers.command) {
            let hit = hit?;
            context.settings.own.paint_class =
                context.editor.drawn().terrains().get(&hit.terrain)?.class_at(hit.local.xz())?;
            self.is_picking = false;
            return None;
        }
        if self.is_picking || self.kind == BrushKind::SetHeight && pointer.modifiers.command {
            context.settings.own.brush.height_m = (hit?.local.y * 1e3).round() / 1e3;
            self.is_picking = false;
            return None;
        }
        if self.kind == BrushKind::Scatter && pointer.modifiers.command {
            let at = pointer.current_ground(context)?.local.xz();
            context.run_scatter(context.convert_scatter(Some(at)));
            return None;
        }
        if !context.filter().terrain {
            context.log.warn("The terrain is hidden, so the brush has nothing to work on. Turn it on under Visibility");
            return None;
        }
        if let Err(fault) = context.editor.check_brush(self.kind) {
            context.log.warn(fault);
            return None;
        }
        if !is_ground_ready(context) {
            context.log.tell("The stack is still being worked out. The brush works again in a moment");
            return None;
        }
        // What is planted should be seen.
        context.settings.own.show_scatter |= self.kind == BrushKind::Scatter;
        Some(if self.kind.spec().is_placed {
            Box::new(drag::PlacedDrag::new(self.kind, GroundLine::from(context, hit?)))
        } else {
            Box::new(drag::DabDrag::begin(context, self.kind, pointer))
        })
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        show_options(ui, context, self.kind, &mut self.is_picking);
    }

    fn hints(&self, context: &EditorContext, overlay: &Overlay<'_>) -> Hints {
        if context.is_selecting_instances() {
            return instance::hints(context);
        }
        let settings = &context.settings;
        let verb = if self.kind == BrushKind::Stamp { "Click" } else { "Drag" };
        let others = match self.kind {
            BrushKind::Paint => "    Shift: erase    Ctrl + click: pick",
            BrushKind::Hole => "    Shift: close",
            _ => "",
        };
        let work = if self.kind == BrushKind::Paint {
            paint::mode_name(settings.own.brush.paint_mode)
        } else {
            self.kind.name()
        };
        let controls = format!("{verb}: {}{others}    Wheel: radius {:.1} m", work.to_lowercase(), settings.radius);
        if let Layer::Mask(key) = context.layer_of(self.kind)
            && let Some((_, entry)) = context.entry(key)
        {
            let controls = format!(
                "Drag: paint the mask    Shift: erase    Wheel: radius {:.1} m    Escape: done",
                settings.radius
            );
            let work = if entry.mask.painted == Painted::In { "should work" } else { "should not work" };
            return Hints { controls, advice: Some(format!("Paint where {} {work}", entry.id)), aside: None };
        }
        let advice = if self.is_picking {
            Some(if self.kind == BrushKind::Paint {
                "Click the ground whose material you want"
            } else {
                "Click the ground whose height you want"
            })
        } else if overlay.brush_place.is_some_and(|place| self.flattens_cliffs(context, place)) {
            Some("This class has no cliffs, so it turns these into slopes. Tick its Cliff step to keep them")
        } else {
            None
        };
        let aside = if !settings.own.brush.only.is_open() {
            Some("The brush works only within its Limits")
        } else if settings.own.brush.tip.is_some() {
            Some("The brush has a picture as its tip")
        } else if overlay.looked_at(context).is_some_and(|hit| overlay.points_for(settings.radius, hit.point) < 7.0) {
            Some("The brush is tiny from here: turn the wheel to widen it, or Ctrl + wheel to zoom in")
        } else {
            None
        };
        Hints { controls, advice: advice.map(str::to_owned), aside }
    }

    /// The mirrored rings, the tip, and which way a stamp is turned. The renderer draws the brush's own rings on the
    /// ground, which a hole lacks.
    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if self.is_picking {
            overlay.set_cursor(CursorIcon::Crosshair);
        }
        if context.is_selecting_instances() {
            instance::paint(context, overlay);
            return;
        }
        let Some((id, at)) = overlay.brush_place else { return };
        let Some((pen, terrain)) = overlay.on_terrain(context, id) else { return };
        let radius_m = context.settings.radius;
        let brush = &context.settings.own.brush;
        for flip in brush.mirror.flips().into_iter().skip(1) {
            pen.line(&draped(&terrain, &ring(at * flip, radius_m)), 1.2, CHOSEN);
        }
        if terrain.is_hole_at(at) == Some(true) || self.kind == BrushKind::Hole {
            pen.line(&draped(&terrain, &ring(at, radius_m)), 1.2, egui::Color32::WHITE);
        }
        if !self.kind.spec().is_placed && !overlay.is_dragging {
            tip::lay_on_ground(&pen, &terrain, at, &context.settings);
        }
        if self.kind == BrushKind::Stamp {
            let north = DVec2::from_angle(brush.rotation_deg.to_radians()).rotate(DVec2::NEG_Y) * radius_m;
            pen.line(&[0.0, 0.25, 0.5, 0.75, 1.0].map(|share| on_ground(&terrain, at + north * share)), 1.2, CHOSEN);
        }
    }

    fn wheel(&mut self, context: &mut EditorContext, notches: f64, pointer: &Pointer) -> bool {
        if self.kind == BrushKind::Stamp && pointer.modifiers.shift {
            let degrees = &mut context.settings.own.brush.rotation_deg;
            *degrees = (*degrees + notches * 15.0 + 180.0).rem_euclid(360.0) - 180.0;
        } else if pointer.ground(context).is_some() {
            context.scale_brush(notches);
        } else {
            return false;
        }
        true
    }

    fn escape(&mut self, context: &mut EditorContext) {
        if let Some(id) = context.targets.mask.and_then(|key| Some(context.entry(key)?.1.id.clone())) {
            context.choose_feature(&id);
        } else if !std::mem::take(&mut self.is_picking) && !std::mem::take(&mut context.selects_instances) {
            context.selection.clear();
        }
    }
}
