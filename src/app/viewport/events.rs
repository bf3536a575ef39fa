//! Turns raw events into drags, flight and wheel steps.

use egui::{Event, Key, MouseWheelUnit, PointerButton, Pos2};

use super::brush::BrushDrag;
use super::navigation::Move;
use super::{Drag, Viewport};
use crate::app::desk::Desk;

/// A touchpad's scroll, in points, that counts as one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;

impl Viewport {
    /// While this is so, letters fly and are not shortcuts.
    pub(crate) fn is_flying(&self) -> bool {
        matches!(self.drag, Some((_, Drag::Camera(Move::Look))))
    }

    /// The time since the last frame passed before any of this frame's events.
    pub(crate) fn begin_input(&mut self, ctx: &egui::Context, desk: &mut Desk) {
        let now = ctx.input(|input| input.time);
        self.flight.advance(desk, now, self.is_flying(), self.modifiers.shift);
        if let Some((_, Drag::Brush(drag))) = &mut self.drag {
            let moves = |event: &Event| matches!(event, Event::PointerMoved(_) | Event::PointerButton { .. });
            drag.advance(desk, now, ctx.input(|input| input.events.iter().any(moves)));
        }
    }

    pub(crate) fn end_input(&mut self, ctx: &egui::Context, desk: &mut Desk) {
        // A panel's edge reaches a little way into the viewport.
        if self.drag.is_some() && ctx.dragged_id().is_some() {
            desk.editor.cancel_gesture();
            self.drag = None;
        }
        if self.flight.is_moving(self.is_flying()) {
            ctx.request_repaint();
        } else if matches!(self.drag, Some((_, Drag::Brush(_)))) {
            ctx.request_repaint_after_secs(0.02);
        }
    }

    /// Returns whether the event was a press that the viewport took.
    pub(crate) fn handle(
        &mut self,
        ctx: &egui::Context,
        desk: &mut Desk,
        event: &Event,
        pointer_free: bool,
        keys_free: bool,
    ) -> bool {
        let rect = self.rect;
        let is_over = |place: Pos2| {
            pointer_free
                && rect.contains(place)
                && ctx.layer_id_at(place).is_none_or(|layer| layer.order == egui::Order::Background)
        };
        match *event {
            Event::ModifiersChanged(modifiers) => self.set_modifiers(desk, modifiers),
            Event::PointerMoved(place) if self.drag.is_some() => self.drag_to(desk, place),
            Event::PointerMoved(place) => self.pointer = is_over(place).then_some(place),
            Event::PointerGone if self.drag.is_none() => self.pointer = None,
            Event::PointerButton { pos, button, pressed: true, modifiers } if self.drag.is_none() && is_over(pos) => {
                self.pointer = Some(pos);
                self.set_modifiers(desk, modifiers);
                desk.end_field();
                self.drag = self.press(desk, button, pos, ctx.input(|input| input.time)).map(|drag| (button, drag));
                return true;
            }
            Event::PointerButton { pos, button, pressed: false, .. }
                if self.drag.as_ref().is_some_and(|(held, _)| *held == button) =>
            {
                self.drag_to(desk, pos);
                self.end_edit(desk);
                (self.drag, self.pointer) = (None, is_over(pos).then_some(pos));
            }
            Event::MouseWheel { unit, delta, modifiers, .. } if self.pointer.is_some() => {
                // Some systems turn the wheel sideways while Shift is down.
                let turn = if modifiers.shift && delta.y == 0.0 { delta.x } else { delta.y };
                let notches = if unit == MouseWheelUnit::Point { turn / POINTS_PER_NOTCH } else { turn };
                self.wheel(desk, notches.into(), modifiers);
            }
            Event::Zoom(factor) => self.dolly(desk, 1.0 / f64::from(factor)),
            Event::Key { key: Key::Escape, pressed: true, .. } if keys_free => self.escape(desk),
            Event::Key { key, physical_key, pressed, modifiers, .. } => {
                self.flight.set_key(physical_key.unwrap_or(key), key, pressed && keys_free && !modifiers.command);
            }
            Event::WindowFocused(false) => self.release_all(desk),
            _ => {}
        }
        false
    }

    fn set_modifiers(&mut self, desk: &mut Desk, modifiers: egui::Modifiers) {
        self.modifiers = modifiers;
        if let Some((stroke, _)) = desk.editor.stroke_mut() {
            stroke.brush.invert = modifiers.shift;
        }
    }

    fn press(&mut self, desk: &mut Desk, button: PointerButton, place: Pos2, now: f64) -> Option<Drag> {
        if let Some(camera_move) = self.flight.move_for(button, self.modifiers) {
            self.focus_on_ground(desk, if camera_move == Move::Pan { place } else { self.rect.center() });
            return Some(Drag::Camera(camera_move));
        }
        if button != PointerButton::Primary {
            return None;
        }
        let Some(kind) = desk.brush() else {
            desk.selection = self.ground_at(desk, place).map(|hit| hit.terrain).into_iter().collect();
            return None;
        };
        if !desk.filter().terrain {
            desk.log.warn("The terrain is hidden, so the brush has nothing to work on. Turn it on under Visibility");
            return None;
        }
        let mut drag = BrushDrag::new(desk, kind, self.inside(place), now);
        drag.touch(desk, self.size(), self.modifiers.shift);
        Some(Drag::Brush(Box::new(drag)))
    }

    fn drag_to(&mut self, desk: &mut Desk, place: Pos2) {
        let (from, to, size) = (self.inside(self.pointer.unwrap_or(place)), self.inside(place), self.size());
        self.pointer = Some(place);
        match &mut self.drag {
            Some((_, Drag::Camera(camera_move))) => camera_move.apply(&mut desk.camera, to - from, size),
            Some((_, Drag::Brush(drag))) => drag.move_to(desk, to, size, self.modifiers.shift),
            None => {}
        }
    }

    fn wheel(&mut self, desk: &mut Desk, notches: f64, modifiers: egui::Modifiers) {
        let moving_camera = matches!(self.drag, Some((_, Drag::Camera(_))));
        if modifiers.alt || modifiers.ctrl || modifiers.command {
            self.dolly(desk, 0.87_f64.powf(notches));
        } else if desk.brush().is_some() && !moving_camera && self.ground_under_pointer(desk).is_some() {
            desk.scale_brush(notches);
        } else {
            desk.scale_fly_speed(notches);
        }
    }

    fn escape(&mut self, desk: &mut Desk) {
        if self.drag.take_if(|(_, drag)| !matches!(drag, Drag::Camera(_))).is_some() {
            desk.editor.cancel_gesture();
        } else {
            desk.selection.clear();
        }
    }

    /// Ends a drag that edits, and keeps what it did.
    pub(crate) fn end_edit(&mut self, desk: &mut Desk) {
        if self.drag.take_if(|(_, drag)| !matches!(drag, Drag::Camera(_))).is_some() {
            desk.editor.end_gesture();
        }
    }

    /// For when releases will no longer reach us.
    pub(crate) fn release_all(&mut self, desk: &mut Desk) {
        self.end_edit(desk);
        (self.drag, self.pointer, self.modifiers, self.flight) = (None, None, Default::default(), Default::default());
    }
}
