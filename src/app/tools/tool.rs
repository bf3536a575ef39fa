//! What every tool provides, and every drag that a tool starts.

use crate::scene::SceneInstance;
use std::any::Any;

use egui::{Modifiers, Ui};
use glam::DVec2;
use uuid::Uuid;

use super::overlay::Overlay;
use super::pointer::Pointer;
use crate::app::context::EditorContext;

/// A tool's words over the viewport.
#[derive(Default)]
pub(crate) struct Hints {
    /// What the mouse does, at the foot. Four spaces separate one from the next.
    pub controls: String,
    /// What to do next, at the top.
    pub advice: Option<String>,
    /// Shown there only when neither the tool nor the viewport has advice.
    pub aside: Option<&'static str>,
}

impl Hints {
    /// For a tool that is used until Escape.
    pub(super) fn until_escape(advice: &str) -> Self {
        Self { controls: "Escape: stop".into(), advice: Some(advice.into()), aside: None }
    }
}

pub(crate) trait Tool: Any {
    /// The left button went down. The drag, if there is one, gets the pointer until the button comes up.
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>>;

    /// Its part of the inspector.
    fn options(&mut self, _ui: &mut Ui, _context: &mut EditorContext) {}

    fn hints(&self, context: &EditorContext, overlay: &Overlay<'_>) -> Hints;

    /// Its marks over the picture.
    fn paint(&self, _context: &EditorContext, _overlay: &Overlay<'_>) {}

    /// What a click would add, to be drawn in the scene.
    fn ghost(&mut self, _context: &EditorContext, _pointer: &Pointer) -> Option<Vec<SceneInstance>> {
        None
    }

    /// Returns whether the tool has used this turn of the wheel.
    fn wheel(&mut self, _context: &mut EditorContext, _notches: f64, _pointer: &Pointer) -> bool {
        false
    }

    fn enter(&mut self, _context: &mut EditorContext) {}

    /// Escape, with no drag under way. It gives up the most recent thing that was taken up.
    fn escape(&mut self, context: &mut EditorContext) {
        if !context.put_down_tool() && context.feature.take().is_none() {
            context.selection.clear();
        }
    }
}

pub(crate) trait Drag {
    /// For every move of the pointer, of which a frame may have many.
    fn move_to(&mut self, _context: &mut EditorContext, _pointer: &Pointer) {}

    /// Before a frame's events, for the time that has passed since the last frame.
    fn advance(&mut self, _context: &mut EditorContext, _now: f64, _has_pointer_events: bool) {}

    /// After a frame's events and before the end, for work that only the pointer's last place matters to.
    fn update(&mut self, _context: &mut EditorContext, _pointer: &Pointer) {}

    fn modifiers_changed(&mut self, _context: &mut EditorContext, _modifiers: Modifiers) {}

    /// Whether it needs frames while the pointer is still.
    fn acts_at_rest(&self) -> bool {
        false
    }

    /// The button came up.
    fn release(&mut self, context: &mut EditorContext, _pointer: &Pointer) {
        self.end(context);
    }

    /// Keeps what it did. Something else than a release may end it, such as a shortcut.
    fn end(&mut self, context: &mut EditorContext) {
        context.end_gesture();
    }

    fn cancel(&mut self, context: &mut EditorContext) {
        context.cancel_gesture();
    }

    /// The terrain that the brush's rings are on, and their place on it.
    fn brush_place(&self) -> Option<(Uuid, DVec2)> {
        None
    }

    fn paint(&self, _context: &EditorContext, _overlay: &Overlay<'_>) {}
}
