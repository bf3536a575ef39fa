//! Where a block's corner or face goes: to a corner of another block that is near the pointer, or else onto the grid.

use glam::DVec3;
use uuid::Uuid;

use super::pointer::Pointer;
use crate::app::context::EditorContext;
use crate::assets::shapes::Shape;
use crate::level::Entity;
use crate::space::{Bounds, Pose};

const REACH_POINTS: f64 = 10.0;

/// The size of a block or a plain cube, which is centred on its origin.
pub(super) fn box_size(entity: &Entity) -> Option<DVec3> {
    let solid = entity
        .solid
        .as_ref()
        .filter(|solid| entity.block().is_some() || solid.shape == Shape::Cube && !entity.is_group())?;
    Some(solid.size * entity.transform.scale).filter(|_| entity.joint.is_none())
}

/// The corner that is nearest the pointer in the picture, of the boxes that are not `own` or in it. Ctrl turns it off.
pub(super) fn corner_near(context: &EditorContext, pointer: &Pointer, own: Option<Uuid>) -> Option<DVec3> {
    let (scene, ray, screen) = (context.scene(), pointer.ray(), pointer.screen);
    let level = context.editor.settled_level();
    let reach_m = |bounds: Bounds| {
        let farthest = bounds.centre() + screen.camera.forward() * bounds.half().length();
        REACH_POINTS * screen.camera.view_height_at(farthest) / screen.size.y
    };
    let near = scene.meeting(|bounds| Bounds::around(bounds.centre(), bounds.half() + reach_m(bounds)).meets(ray));
    // What is being drawn is not in the settled level yet.
    let others = near
        .filter(|it| level.entity(it.entity.id).is_some_and(|it| level.lineage(it).all(|above| Some(above.id) != own)));
    let corners =
        |(pose, size): (Pose, DVec3)| Bounds::around(DVec3::ZERO, size / 2.0).corners().map(|at| pose.to_outer(at));
    let all = others.filter_map(|it| Some((it.pose, box_size(&it.entity)?))).flat_map(corners);
    let gaps = all.filter_map(|at| Some((screen.camera.project(at, screen.size)?.distance(pointer.at), at)));
    let nearest =
        gaps.filter(|(gap, _)| *gap < REACH_POINTS && !pointer.modifiers.command).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, at)| at)
}

/// To the move step, or with Ctrl to the centimetre.
pub(super) fn on_grid(context: &EditorContext, pointer: &Pointer, metres: f64) -> f64 {
    let step_m = if pointer.modifiers.command { 0.01 } else { context.settings.own.move_step_m };
    (metres / step_m).round() * step_m
}
