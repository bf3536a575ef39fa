//! The dots on a selected block's faces, and the drag that moves one face.

use std::sync::Arc;

use egui::{Align2, Color32, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::context::{EditorContext, OnRefusal};
use crate::app::tools::overlay::{CHOSEN, Overlay, caption};
use crate::app::tools::pointer::Pointer;
use crate::app::tools::snapping::{box_size, corner_near, on_grid};
use crate::app::tools::tool::Drag;
use crate::editor::ops::edit::Edit;
use crate::editor::settings::Workspace;
use crate::level::Entity;
use crate::space::Pose;
use crate::tools::gizmo::Screen;

const REACH_POINTS: f64 = 8.0;
const THINNEST_M: f64 = 0.05;

/// The one selected block, with its pose and its size.
fn block(context: &EditorContext) -> Option<(&Arc<Entity>, Pose, DVec3)> {
    let entity = context.selected().next().filter(|_| context.selection.len() == 1)?;
    let is_free = context.settings.mode == Workspace::Level && !context.is_locked(entity) && !context.is_hidden(entity);
    is_free.then_some((entity, context.drawn_pose(entity), box_size(entity)?))
}

/// Each face's way out and its middle, in the block's own frame.
fn faces(size: DVec3) -> impl Iterator<Item = (DVec3, DVec3)> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(move |out| (out, out * size / 2.0))
}

/// Of two faces whose dots are both under the pointer, it is the one that is turned to the eye.
fn face_at(context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<DVec3> {
    let (_, pose, size) = block(context)?;
    let gap = |(out, middle): (DVec3, DVec3)| {
        let gap = screen.camera.project(pose.to_outer(middle), screen.size)?.distance(pointer);
        let is_behind = (pose.rotation * out).dot(pose.to_outer(middle) - screen.camera.eye) > 0.0;
        (gap < REACH_POINTS).then_some((gap + f64::from(u8::from(is_behind)), out))
    };
    faces(size).filter_map(gap).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, out)| out)
}

pub(super) fn paint(context: &EditorContext, overlay: &Overlay<'_>) {
    let Some((_, pose, size)) = block(context) else { return };
    let hovered = overlay.pointer.and_then(|pointer| face_at(context, overlay.screen, pointer.at));
    for (out, middle) in faces(size) {
        overlay.pen(pose).dot(middle, 4.5, if hovered == Some(out) { Color32::WHITE } else { CHOSEN });
    }
}

pub(super) struct FaceDrag {
    /// As it was.
    entity: Arc<Entity>,
    pose: Pose,
    size: DVec3,
    /// In its own frame.
    out: DVec3,
    /// The length along that, as last shown.
    length_m: f64,
}

impl FaceDrag {
    pub(super) fn begin(context: &EditorContext, pointer: &Pointer) -> Option<Self> {
        let out = face_at(context, pointer.screen, pointer.at)?;
        let (entity, pose, size) = block(context)?;
        Some(Self { entity: entity.clone(), pose, size, out, length_m: size.dot(out.abs()) })
    }

    /// The length that the pointer asks for. The opposite face stays.
    fn wanted_m(&self, context: &EditorContext, pointer: &Pointer) -> Option<f64> {
        let (back, way) = (self.pose.to_outer(-self.out * self.size / 2.0), self.pose.rotation * self.out);
        if let Some(corner) = corner_near(context, pointer, Some(self.entity.id)) {
            return Some((corner - back).dot(way));
        }
        // The place on its line that is nearest the pointer's ray.
        let ray = pointer.ray();
        let across = ray.direction.cross(way.cross(ray.direction));
        let length_m = Some((ray.from - back).dot(across) / way.dot(across)).filter(|it| it.abs() < 1e5)?;
        // A side that is square to the world lands on the world's grid.
        let start_m = if way.xz().abs().max_element() > 1.0 - 1e-9 { back.dot(way) } else { 0.0 };
        Some(on_grid(context, pointer, start_m + length_m) - start_m)
    }
}

impl Drag for FaceDrag {
    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        let wanted_m = self.wanted_m(context, pointer).map(|it| (it.max(THINNEST_M) * 1e6).round() / 1e6);
        let Some(length_m) = wanted_m.filter(|&it| pointer.has_moved && it != self.length_m) else { return };
        self.length_m = length_m;
        let old_m = self.size.dot(self.out.abs());
        let factors = DVec3::select(self.out.cmpeq(DVec3::ZERO), DVec3::ONE, DVec3::splat(length_m / old_m));
        let stored = self.entity.transform;
        let translation = Some(stored.pose.to_outer(self.out * (length_m - old_m) / 2.0));
        let scale = Some((stored.scale * factors * 1e6).round() / 1e6);
        context.preview(
            vec![Edit::Transform { entity: self.entity.id.to_string(), translation, rotation: None, scale }],
            OnRefusal::Warn,
        );
    }

    fn paint(&self, _: &EditorContext, overlay: &Overlay<'_>) {
        if let Some(pointer) = overlay.pointer {
            caption(
                overlay.painter,
                Align2::LEFT_TOP,
                overlay.in_window(pointer.at) + vec2(22.0, 16.0),
                format!("{:.2} m", self.length_m),
            );
        }
    }
}
