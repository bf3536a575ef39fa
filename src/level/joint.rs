//! A joint's freedom: the few numbers that pose it, and their limits.
//!
//! A jointed entity's local rotation is its rest rotation times a relative one, and the limits bind
//! the relative part. The axes are in the rest frame.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use serde::Deserialize;

use super::Json;
use crate::space::Pose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
pub(crate) enum JointKind {
    Fixed,
    Hinge,
    Ball,
    Universal,
    Prismatic,
}

/// One of the numbers that pose a joint: radians, or metres for a slide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Freedom {
    pub name: &'static str,
    pub range: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Joint {
    pub kind: JointKind,
    pub rest: Pose,
    pub axis: DVec3,
    pub secondary_axis: DVec3,
    /// A ball's are its twist, then its swing about two axes across its own.
    pub freedoms: Vec<Freedom>,
}

impl Joint {
    pub(crate) fn read(json: &Json) -> Self {
        let kind = serde_json::from_value(json["kind"].to_value()).unwrap_or(JointKind::Fixed);
        let freedom = |name, stem: &str, unit: &str| Freedom {
            name,
            range: ["min", "max"].map(|end| json.f64(&format!("{stem}_{end}_{unit}"))),
        };
        let cone = json.f64("swing_rad").clamp(0.0, PI);
        let swing = |name| Freedom { name, range: [-cone, cone] };
        Self {
            kind,
            rest: Pose { position: json.vector("rest_translation"), rotation: json.rotation("rest_rotation") },
            axis: json.vector("axis").normalize_or(DVec3::Y),
            secondary_axis: json.vector("secondary_axis").normalize_or(DVec3::X),
            freedoms: match kind {
                JointKind::Fixed => vec![],
                JointKind::Hinge => vec![freedom("Angle", "hinge", "rad")],
                JointKind::Ball => vec![freedom("Twist", "twist", "rad"), swing("Swing"), swing("Swing across")],
                JointKind::Universal => {
                    vec![freedom("Primary", "primary", "rad"), freedom("Second", "secondary", "rad")]
                }
                JointKind::Prismatic => vec![freedom("Slide", "linear", "m")],
            },
        }
    }

    /// Two axes across the joint's own, the first as near the secondary axis as can be.
    pub(crate) fn cross_axes(&self) -> [DVec3; 2] {
        let across = self.secondary_axis.reject_from_normalized(self.axis);
        let first = if across.length() > 1e-6 { across.normalize() } else { self.axis.any_orthonormal_vector() };
        [first, self.axis.cross(first)]
    }

    /// The numbers that come nearest to a local pose, within the limits where they are angles.
    pub(crate) fn values(&self, pose: Pose) -> Vec<f64> {
        let Pose { position, rotation } = self.rest.relative(pose);
        let limited = |index: usize, angle| nearest_angle_in(angle, self.freedoms[index].range);
        match self.kind {
            JointKind::Fixed => vec![],
            JointKind::Prismatic => vec![position.dot(self.axis)],
            JointKind::Hinge => vec![limited(0, twist(rotation, self.axis))],
            JointKind::Ball => {
                let twist = twist(rotation, self.axis);
                let swing = rotation * DQuat::from_axis_angle(self.axis, -twist);
                let swing = if swing.w < 0.0 { -swing } else { swing }.to_scaled_axis();
                let [first, second] = self.cross_axes();
                vec![limited(0, twist), swing.dot(first), swing.dot(second)]
            }
            JointKind::Universal => {
                // Only the turn about the first axis moves the second one.
                let [first, second] = self.cross_axes();
                let moved = rotation * self.secondary_axis;
                let primary = moved.dot(second).atan2(moved.dot(first));
                let rest_of_it = DQuat::from_axis_angle(self.axis, -primary) * rotation;
                vec![limited(0, primary), limited(1, twist(rest_of_it, self.secondary_axis))]
            }
        }
    }

    /// The local pose for these numbers, each clamped to its limits. A missing one is zero.
    pub(crate) fn pose(&self, values: &[f64]) -> Pose {
        let given = |index: usize| values.get(index).copied().unwrap_or_default();
        let value = |index: usize| given(index).clamp(self.freedoms[index].range[0], self.freedoms[index].range[1]);
        let turn = |axis, index| DQuat::from_axis_angle(axis, value(index));
        let mut relative = Pose::default();
        match self.kind {
            JointKind::Fixed => {}
            JointKind::Prismatic => relative.position = self.axis * value(0),
            JointKind::Hinge => relative.rotation = turn(self.axis, 0),
            JointKind::Universal => relative.rotation = turn(self.axis, 0) * turn(self.secondary_axis, 1),
            JointKind::Ball => {
                let [first, second] = self.cross_axes();
                let swing = (first * given(1) + second * given(2)).clamp_length_max(self.freedoms[1].range[1]);
                relative.rotation = DQuat::from_scaled_axis(swing) * turn(self.axis, 0);
            }
        }
        self.rest.carry(relative)
    }

    /// The nearest local pose that the joint allows.
    pub(crate) fn clamp(&self, pose: Pose) -> Pose {
        self.pose(&self.values(pose))
    }
}

/// How far `rotation` turns about `axis`, from -pi to pi.
fn twist(rotation: DQuat, axis: DVec3) -> f64 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    2.0 * rotation.xyz().dot(axis).atan2(rotation.w)
}

/// An angle outside the range goes to the end that is nearer around the circle.
fn nearest_angle_in(angle: f64, [low, high]: [f64; 2]) -> f64 {
    let miss = |angle: &f64| (angle - angle.clamp(low, high)).abs();
    [angle, angle - TAU, angle + TAU]
        .into_iter()
        .min_by(|a, b| miss(a).total_cmp(&miss(b)))
        .unwrap_or(angle)
        .clamp(low, high)
}
