//! The ruler, which reads distance, rise and grade between two places on the ground.

use std::cell::Cell;
use std::rc::Rc;

use egui::CursorIcon;
use glam::{DVec3, Vec3Swizzles};

use super::Tool;
use super::overlay::Overlay;
use super::pointer::{GroundLine, Pointer};
use super::{Drag, Hints};
use crate::app::context::EditorContext;
use crate::space::Pose;

/// The ends of the last measurement, in the scene frame. The drag writes them, and they stay after it.
type Ends = Rc<Cell<Option<[DVec3; 2]>>>;

#[derive(Default)]
pub(crate) struct Ruler {
    pub ends: Ends,
}

impl Tool for Ruler {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let line = GroundLine::from(context, pointer.ground(context)?);
        self.ends.set(None);
        Some(Box::new(Measuring { line, ends: self.ends.clone() }))
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Drag from one place on the ground to another")
    }

    fn paint(&self, _: &EditorContext, overlay: &Overlay<'_>) {
        overlay.set_cursor(CursorIcon::Crosshair);
        if let Some(ends) = self.ends.get() {
            overlay.pen(Pose::default()).measurement(ends);
        }
    }
}

struct Measuring {
    line: GroundLine,
    ends: Ends,
}

impl Drag for Measuring {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.line.pull_to(context, pointer);
        self.ends.set(self.line.in_scene().filter(|[from, to]| from.xz() != to.xz()));
    }
}
