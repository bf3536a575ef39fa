//! Turns raw events into drags, flight and wheel steps.

use egui::{Event, Key, MouseWheelUnit, PointerButton, Pos2};

use super::brush::BrushDrag;
use super::gizmo::Handling;
use super::navigation::Move;
use super::{Drag, Viewport};
use crate::app::context::EditorContext;
use crate::app::land::ActiveTool;
use crate::editor::settings::Workspace;
use crate::tools::stroke::BrushKind;

/// A touchpad's scroll, in points, that counts as one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;
/// How far the pointer may stray in a click.
const CLICK_POINTS: f32 = 4.0;
/// Generous, since a slow frame may lie between the two presses.
const DOUBLE_CLICK_S: f64 = 1.5;

impl Viewport {
    /// While this is so, letters fly or walk, and are not shortcuts.
    pub(crate) fn has_the_keys(&self) -> bool {
        self.is_flying() || self.is_playing()
    }

    fn is_flying(&self) -> bool {
        matches!(self.drag, Some((_, Drag::Camera(Move::Look))))
    }

    /// The time since the last frame passed before any of this frame's events.
    pub(crate) fn begin_input(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        let now = ctx.input(|input| input.time);
        if let Some(playing) = &mut self.play {
            return playing.advance(&self.flight, now, self.modifiers.shift);
        }
        self.flight.advance(context, now, self.is_flying(), self.modifiers.shift);
        if let Some((_, Drag::Brush(drag))) = &mut self.drag {
            let moves = |event: &Event| matches!(event, Event::PointerMoved(_) | Event::PointerButton { .. });
            drag.advance(context, now, ctx.input(|input| input.events.iter().any(moves)));
        }
    }

    pub(crate) fn end_input(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        self.show_gizmo_drag(context);
        self.show_land_drag(context);
        // A panel's edge reaches a little way into the viewport.
        if self.drag.is_some() && ctx.dragged_id().is_some() {
            if context.land.work.is_none() {
                context.editor.cancel_gesture();
            }
            self.drag = None;
        }
        if self.flight.is_moving(self.has_the_keys())
            || self.play.as_ref().is_some_and(|playing| !playing.play.is_still())
        {
            ctx.request_repaint();
        } else if matches!(self.drag, Some((_, Drag::Brush(_)))) {
            ctx.request_repaint_after_secs(0.02);
        }
    }

    pub(crate) fn handle(
        &mut self,
        ctx: &egui::Context,
        context: &mut EditorContext,
        event: &Event,
        pointer_free: bool,
        keys_free: bool,
    ) {
        if self.handle_play(ctx, context, event, keys_free) {
            return;
        }
        let rect = self.rect;
        let is_over =
            |place: Pos2| pointer_free && rect.contains(place) && crate::app::input::is_background(ctx, place);
        match *event {
            Event::ModifiersChanged(modifiers) => self.set_modifiers(context, modifiers),
            Event::PointerMoved(place) if self.drag.is_some() => self.drag_to(context, place),
            Event::PointerMoved(place) => self.pointer = is_over(place).then_some(place),
            Event::PointerGone if self.drag.is_none() => self.pointer = None,
            Event::PointerButton { pos, button, pressed: true, modifiers } if self.drag.is_none() && is_over(pos) => {
                let now = ctx.input(|input| input.time);
                let is_double =
                    pos.distance(self.pressed_at) <= CLICK_POINTS && now - self.pressed_when < DOUBLE_CLICK_S;
                (self.pointer, self.pressed_at, self.pressed_when, self.has_moved) = (Some(pos), pos, now, false);
                self.set_modifiers(context, modifiers);
                context.end_field();
                self.drag = self.press(context, button, pos, now, is_double).map(|drag| (button, drag));
            }
            Event::PointerButton { pos, button, pressed: false, .. }
                if self.drag.as_ref().is_some_and(|(held, _)| *held == button) =>
            {
                self.drag_to(context, pos);
                match self.drag {
                    Some((_, Drag::Select)) => self.select(context, pos),
                    // A joint's rings cover the limbs around it.
                    Some((_, Drag::Gizmo(_))) if !self.has_moved && context.settings.mode == Workspace::Character => {
                        self.drag = None;
                        context.editor.cancel_gesture();
                        self.select(context, pos);
                    }
                    Some((PointerButton::Secondary, _))
                        if !self.has_moved && context.settings.mode == Workspace::Level =>
                    {
                        self.context_menu = Some(pos)
                    }
                    _ => {}
                }
                self.end_edit(context);
                (self.drag, self.pointer) = (None, is_over(pos).then_some(pos));
            }
            Event::MouseWheel { unit, delta, modifiers, .. } if self.pointer.is_some() => {
                // Some systems turn the wheel sideways while Shift is down.
                let turn = if modifiers.shift && delta.y == 0.0 { delta.x } else { delta.y };
                let notches = if unit == MouseWheelUnit::Point { turn / POINTS_PER_NOTCH } else { turn };
                self.wheel(context, notches.into(), modifiers);
            }
            Event::Zoom(factor) => self.dolly(context, 1.0 / f64::from(factor)),
            Event::Key { key: Key::Escape, pressed: true, .. } if keys_free => self.escape(context),
            Event::Key { key: Key::Enter, pressed: true, .. } if keys_free => {
                if let Some(ActiveTool::Drawing(kind, _)) = context.hand() {
                    context.log.warn(format!("A {} needs at least {} points", kind.name(), kind.fewest_points()));
                }
                context.land.hand.take_if(|hand| *hand == ActiveTool::Extending);
            }
            Event::Key { key, physical_key, pressed, modifiers, .. } => {
                // Flying with the button still is no click.
                self.has_moved |= pressed && self.is_flying();
                self.flight.set_key(physical_key.unwrap_or(key), key, pressed && keys_free && !modifiers.command);
            }
            Event::WindowFocused(false) => self.release_all(context),
            _ => {}
        }
    }

    fn set_modifiers(&mut self, context: &mut EditorContext, modifiers: egui::Modifiers) {
        self.modifiers = modifiers;
        // These two would undo their own stroke.
        let turns = |kind| !matches!(kind, BrushKind::Cliff | BrushKind::Scatter);
        if let Some((stroke, _)) = context.editor.stroke_mut().filter(|(stroke, _)| turns(stroke.brush.kind)) {
            stroke.brush.invert = modifiers.shift;
        }
    }

    fn press(
        &mut self,
        context: &mut EditorContext,
        button: PointerButton,
        place: Pos2,
        now: f64,
        is_double: bool,
    ) -> Option<Drag> {
        if let Some(camera_move) = self.flight.move_for(button, self.modifiers) {
            self.focus_on_ground(context, if camera_move == Move::Pan { place } else { self.rect.center() });
            return Some(Drag::Camera(camera_move));
        }
        if button != PointerButton::Primary {
            return None;
        }
        if let Some(addition) = context.placing {
            context.placing.take_if(|_| !self.modifiers.shift);
            self.add_at(context, addition, place);
            return None;
        }
        if let Some(drag) = self.press_in_land(context, place, is_double) {
            return drag;
        }
        let Some(kind) = context.brush() else {
            let handling = Handling::begin(context, self.screen(context), self.inside(place));
            return Some(handling.map_or(Drag::Select, |handling| Drag::Gizmo(Box::new(handling))));
        };
        if !context.filter().terrain {
            context.log.warn("The terrain is hidden, so the brush has nothing to work on. Turn it on under Visibility");
            return None;
        }
        context.editor.check_brush(kind).map_err(|fault| context.log.warn(fault)).ok()?;
        // What is planted should be seen.
        context.settings.own.show_scatter |= kind == BrushKind::Scatter;
        let mut drag = BrushDrag::new(context, kind, self.inside(place), now);
        drag.touch(context, self.size(), self.modifiers.shift);
        Some(Drag::Brush(Box::new(drag)))
    }

    fn drag_to(&mut self, context: &mut EditorContext, place: Pos2) {
        let (from, to, size) = (self.inside(self.pointer.unwrap_or(place)), self.inside(place), self.size());
        self.pointer = Some(place);
        self.has_moved |= place.distance(self.pressed_at) > CLICK_POINTS;
        match &mut self.drag {
            Some((_, Drag::Gizmo(handling))) => handling.move_to(to),
            Some((_, Drag::Camera(camera_move))) => camera_move.apply(&mut context.camera, to - from, size),
            Some((_, Drag::Brush(drag))) => drag.move_to(context, to, size, self.modifiers.shift),
            Some((_, Drag::Point(drag))) if self.has_moved => drag.pointer = Some(to),
            Some((_, Drag::Pull(_))) => self.pull_to(context, place),
            Some((_, Drag::Select | Drag::Point(_))) | None => {}
        }
    }

    fn wheel(&mut self, context: &mut EditorContext, notches: f64, modifiers: egui::Modifiers) {
        let moving_camera = matches!(self.drag, Some((_, Drag::Camera(_))));
        if modifiers.alt || modifiers.ctrl || modifiers.command {
            self.dolly(context, 0.87_f64.powf(notches));
        } else if context.brush() == Some(BrushKind::Stamp) && modifiers.shift && !moving_camera {
            let degrees = &mut context.settings.own.brush.rotation_deg;
            *degrees = (*degrees + notches * 15.0 + 180.0).rem_euclid(360.0) - 180.0;
        } else if context.brush().is_some() && !moving_camera && self.ground_under_pointer(context).is_some() {
            context.scale_brush(notches);
        } else {
            context.scale_fly_speed(notches);
        }
    }

    /// Gives up the drag, or else the most recent thing that was taken up.
    fn escape(&mut self, context: &mut EditorContext) {
        let dragged = self.drag.take_if(|(_, drag)| !matches!(drag, Drag::Camera(_))).is_some();
        if context.land.work.is_some() {
            context.cancel_work();
        } else if dragged {
            context.editor.cancel_gesture();
        } else if context.placing.take().is_none()
            && context.land.hand.take().is_none()
            && context.land.feature.take().is_none()
        {
            context.selection.clear();
        }
    }

    /// Ends a drag that edits, and keeps what it did.
    pub(crate) fn end_edit(&mut self, context: &mut EditorContext) {
        self.show_gizmo_drag(context);
        self.show_land_drag(context);
        if self.drag.take_if(|(_, drag)| !matches!(drag, Drag::Camera(_))).is_some() && context.land.work.is_none() {
            context.editor.end_gesture();
        }
    }

    /// For when releases will no longer reach us.
    pub(crate) fn release_all(&mut self, context: &mut EditorContext) {
        self.end_edit(context);
        (self.drag, self.pointer, self.modifiers, self.flight) = (None, None, Default::default(), Default::default());
    }
}
