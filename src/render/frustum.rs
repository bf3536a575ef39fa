//! What the camera can see.

use glam::{DVec3, DVec4, Vec4Swizzles};

use super::view::View;
use crate::space::Bounds;

/// The four sides of the view. In perspective they also shut out what is behind the eye.
pub(crate) struct Frustum {
    eye: DVec3,
    planes: [DVec4; 4],
}

impl Frustum {
    pub(crate) fn new(view: &View) -> Self {
        let clip = view.camera.clip_from_offset(f64::from(view.size.x) / f64::from(view.size.y));
        let [x, y, w] = [0, 1, 3].map(|row| clip.row(row));
        Self { eye: view.camera.eye, planes: [w + x, w - x, w + y, w - y] }
    }

    pub(crate) fn sees(&self, bounds: Bounds) -> bool {
        let centre = (bounds.centre() - self.eye).extend(1.0);
        self.planes.iter().all(|plane| plane.dot(centre) + plane.xyz().abs().dot(bounds.half()) >= 0.0)
    }
}
