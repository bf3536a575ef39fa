//! Moving the camera.

use std::collections::HashMap;

use egui::{Key, PointerButton, Pos2};
use glam::{DVec2, DVec3};

use super::Viewport;
use crate::app::context::EditorContext;
use crate::tools::camera::Camera;

pub(crate) const RADIANS_PER_POINT: f64 = 0.0045;
/// After a stall the camera goes on from where it was, rather than leaping.
pub(crate) const LONGEST_STEP_S: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    Look,
    Pan,
    Orbit,
}

impl Move {
    pub(crate) fn apply(self, camera: &mut Camera, by: DVec2, view_size: DVec2) {
        match self {
            Self::Look if !camera.top_down => camera.look(by * RADIANS_PER_POINT),
            Self::Orbit if !camera.top_down => camera.orbit(by * RADIANS_PER_POINT),
            _ => camera.pan(by / view_size.y),
        }
    }
}

/// The keys that are down, by their place on the keyboard and with their letter.
#[derive(Default)]
pub(crate) struct Flight {
    held: HashMap<Key, Key>,
    last_time: f64,
}

impl Flight {
    pub(crate) fn set_key(&mut self, place: Key, letter: Key, down: bool) {
        if down {
            self.held.insert(place, letter);
        } else {
            self.held.remove(&place);
        }
    }

    pub(crate) fn holds(&self, place: Key) -> bool {
        self.held.contains_key(&place)
    }

    pub(crate) fn move_for(&self, button: PointerButton, modifiers: egui::Modifiers) -> Option<Move> {
        let holds = |wanted| self.held.values().any(|&letter| letter == wanted);
        match button {
            PointerButton::Secondary => Some(Move::Look),
            PointerButton::Middle => Some(Move::Pan),
            PointerButton::Primary if holds(Key::Space) => Some(Move::Pan),
            PointerButton::Primary if holds(Key::Z) => Some(Move::Look),
            PointerButton::Primary if holds(Key::C) || modifiers.alt => Some(Move::Orbit),
            _ => None,
        }
    }

    /// Right, up and ahead.
    fn heading(&self, looking: bool) -> DVec3 {
        let keys = [
            (Key::D, Key::ArrowRight, DVec3::X),
            (Key::A, Key::ArrowLeft, DVec3::NEG_X),
            (Key::E, Key::PageUp, DVec3::Y),
            (Key::Q, Key::PageDown, DVec3::NEG_Y),
            (Key::W, Key::ArrowUp, DVec3::Z),
            (Key::S, Key::ArrowDown, DVec3::NEG_Z),
        ];
        let held = keys
            .iter()
            .filter(|(letter, arrow, _)| looking && self.held.contains_key(letter) || self.held.contains_key(arrow));
        held.map(|(.., direction)| direction).sum::<DVec3>().normalize_or_zero()
    }

    pub(crate) fn is_moving(&self, looking: bool) -> bool {
        self.heading(looking) != DVec3::ZERO
    }

    pub(crate) fn advance(&mut self, context: &mut EditorContext, now: f64, looking: bool, fast: bool) {
        let seconds = (now - std::mem::replace(&mut self.last_time, now)).clamp(0.0, LONGEST_STEP_S);
        if self.is_moving(looking) {
            context
                .camera
                .fly(self.heading(looking) * seconds * context.settings.own.fly_speed * if fast { 4.0 } else { 1.0 });
        }
    }
}

impl Viewport {
    /// Brings the pivot to the depth of what is at a place, so that moves keep pace with what is there.
    pub(super) fn focus_on_ground(&self, context: &mut EditorContext, place: Pos2) {
        if let Some(point) = self.pointer_at(context, place).surface(context).filter(|_| !context.camera.top_down) {
            context.camera.distance_m = (point - context.camera.eye).dot(context.camera.forward()).max(0.1);
        }
    }

    /// Toward what is under the pointer.
    pub(super) fn dolly(&self, context: &mut EditorContext, factor: f64) {
        let Some(pointer) = self.pointer else { return };
        self.focus_on_ground(context, pointer);
        let ray = self.pointer_at(context, pointer).ray();
        let camera = &mut context.camera;
        let point = ray.at((camera.pivot() - ray.from).dot(camera.forward()) / ray.direction.dot(camera.forward()));
        camera.dolly(point, factor);
    }

    pub(crate) fn toggle_top_down(&self, context: &mut EditorContext) {
        self.focus_on_ground(context, self.rect.center());
        context.camera.set_top_down(!context.camera.top_down);
    }
}
