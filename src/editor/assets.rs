//! The meshes that a level's entities share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::level::components::Shape;
use crate::level::model::Model;

#[derive(Default)]
pub(crate) struct Assets {
    shapes: Mutex<HashMap<Shape, Arc<Model>>>,
}

impl Assets {
    /// `None` for a mesh that cannot be resolved.
    pub(crate) fn model(&self, shape: Shape) -> Option<Arc<Model>> {
        (!matches!(shape, Shape::Asset(_) | Shape::Unknown)).then(|| self.builtin(shape))
    }

    pub(crate) fn builtin(&self, shape: Shape) -> Arc<Model> {
        let mut shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        if shapes.len() > 256 && !shapes.contains_key(&shape) {
            // Dragging a capsule's height makes a new mesh on each frame.
            shapes.retain(|_, model| Arc::strong_count(model) > 1);
        }
        shapes.entry(shape).or_insert_with(|| Arc::new(shape.model())).clone()
    }
}
