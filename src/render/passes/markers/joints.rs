//! The markers of joints: their bones and their limits.

use glam::{DQuat, DVec3};

use super::lines::{Ink, Lines};
use super::shapes::{CIRCLE, SELECTED, cone};
use crate::level::Level;
use crate::level::joint::{Joint, JointKind};
use crate::scene::SceneInstance;
use crate::space::Pose;

const BONE: Ink = [110, 220, 255, 200];
const LIMIT: Ink = [255, 235, 120, 255];
const SECOND_LIMIT: Ink = [255, 140, 220, 255];

/// A dot on a joint, and a line to it from its parent's.
pub(super) fn bone(lines: &mut Lines<'_>, level: &Level, instance: &SceneInstance, joint: &Joint, selected: bool) {
    if let Some(parent) = instance.entity.parent.and_then(|id| level.entity(id)).filter(|parent| parent.joint.is_some())
    {
        lines.path([level.pose(parent).position, instance.pose.position], BONE, 1.2);
    }
    let across = if joint.kind == JointKind::Fixed { 4.0 } else { 9.0 };
    lines.dot(instance.pose.position, [15, 25, 35, 220], across + 2.5);
    lines.dot(instance.pose.position, if selected { SELECTED } else { BONE }, across);
}

/// `rest` and `now` are in the scene frame. A white line shows where in its range the joint is.
pub(super) fn limits(lines: &mut Lines<'_>, joint: &Joint, rest: Pose, now: Pose, radius_m: f64) {
    let centre = rest.position;
    let mut fan = |axis: DVec3, index: usize, radius_m: f64, ink: Ink| {
        // The fan starts from the direction that a limb most likely hangs in.
        let spoke = [DVec3::NEG_Y, DVec3::X]
            .map(|usual| usual.reject_from(axis))
            .into_iter()
            .find(|spoke| spoke.length() > 0.3);
        let spoke = spoke.unwrap_or(DVec3::Z).normalize() * radius_m;
        let range = joint.freedoms[index].range;
        let end = |angle| rest.to_outer(DQuat::from_axis_angle(axis, angle) * spoke);
        lines.arc(centre, rest.rotation * axis, rest.rotation * spoke, range, ink, 2.5);
        lines.path([end(range[0]), centre, end(range[1])], ink, 1.2);
        lines.path([centre, end(joint.values(joint.rest.carry(rest.relative(now)))[index])], [255; 4], 2.0);
    };
    match joint.kind {
        JointKind::Fixed => {}
        JointKind::Hinge => fan(joint.axis, 0, radius_m, LIMIT),
        JointKind::Universal => {
            fan(joint.axis, 0, radius_m, LIMIT);
            fan(joint.secondary_axis, 1, radius_m * 0.8, SECOND_LIMIT);
        }
        JointKind::Ball => {
            fan(joint.axis, 0, radius_m * 0.5, SECOND_LIMIT);
            cone(lines, centre, rest.rotation * joint.axis, joint.freedoms[1].range[1], radius_m, LIMIT);
            lines.path([centre, now.to_outer(joint.axis * radius_m)], [255; 4], 2.0);
        }
        JointKind::Prismatic => {
            let ends = joint.freedoms[0].range.map(|metres| rest.to_outer(joint.axis * metres));
            lines.path(ends, LIMIT, 2.5);
            let ring = rest.rotation * joint.cross_axes()[0] * radius_m * 0.2;
            for end in ends {
                lines.arc(end, rest.rotation * joint.axis, ring, CIRCLE, LIMIT, 1.8);
            }
        }
    }
}
