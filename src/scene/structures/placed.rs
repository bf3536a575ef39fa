//! What a bridge or a row is made of.

use std::sync::Arc;

use glam::DVec3;

use crate::assets::model::{Model, Part};
use crate::space::Pose;

/// A model in the terrain's frame.
pub(super) struct Placed {
    pub model: Arc<Model>,
    pub pose: Pose,
    /// The real mesh could not be resolved.
    pub stand_in: bool,
}

impl Placed {
    /// The parts' vertices count from `origin`, which keeps them exact far from the terrain's own.
    pub(super) fn of_parts(mut parts: Vec<Part>, origin: DVec3) -> Self {
        parts.retain(|part| !part.indices.is_empty());
        Self { model: Arc::new(Model::new(parts)), pose: Pose { position: origin, ..Pose::default() }, stand_in: false }
    }
}
