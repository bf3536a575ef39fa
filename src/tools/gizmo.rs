//! The handles that move, turn and scale, and what a drag of one amounts to.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::camera::Camera;

/// An axis handle's length on the screen, and how near the pointer must be to take a handle.
const LENGTH_POINTS: f64 = 86.0;
const REACH_POINTS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GizmoMode {
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    /// Along or about one axis.
    Axis(usize),
    /// In the plane across one axis.
    Plane(usize),
    /// Over the ground, or scaling evenly.
    Centre,
}

/// The camera and the size of its view, in points.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub camera: Camera,
    pub size: DVec2,
}

#[derive(Clone, Debug)]
pub(crate) struct Gizmo {
    pub mode: GizmoMode,
    pub origin: DVec3,
    /// Three at right angles, or the one or two that a joint allows.
    pub axes: Vec<DVec3>,
}

impl Gizmo {
    /// Each handle that can be seen well enough to use, as a line on the screen.
    pub(crate) fn handles(&self, Screen { camera, size }: Screen) -> Vec<(Handle, Vec<DVec2>)> {
        let Some(centre) = camera.project(self.origin, size) else { return Vec::new() };
        let length = camera.view_height_at(self.origin) / size.y * LENGTH_POINTS;
        let resident = camera.ray(centre, size).direction;
        let mut handles: Vec<(Handle, Vec<DVec3>)> = Vec::new();
        if self.mode != GizmoMode::Rotate && self.axes.len() == 3 {
            handles.push((Handle::Centre, vec![DVec3::ZERO; 2]));
        }
        for (index, &axis) in self.axes.iter().enumerate() {
            let facing = axis.dot(resident).abs();
            if self.mode == GizmoMode::Rotate {
                let point =
                    |step| DQuat::from_axis_angle(axis, f64::from(step) * TAU / 64.0) * axis.any_orthonormal_vector();
                handles.push((Handle::Axis(index), (0..=64).map(point).collect()));
            } else if facing < 0.985 {
                handles.push((Handle::Axis(index), vec![axis * 0.16, axis]));
            }
            if let (GizmoMode::Move, [_, _, _], 0.2..) = (self.mode, &self.axes[..], facing) {
                let corner = |(a, b): (f64, f64)| self.axes[(index + 1) % 3] * a + self.axes[(index + 2) % 3] * b;
                handles.push((
                    Handle::Plane(index),
                    [(0.3, 0.3), (0.48, 0.3), (0.48, 0.48), (0.3, 0.48), (0.3, 0.3)].map(corner).into(),
                ));
            }
        }
        let project = |line: Vec<DVec3>| {
            line.into_iter().map(|offset| camera.project(self.origin + offset * length, size)).collect()
        };
        handles.into_iter().filter_map(|(handle, line)| Some(handle).zip(project(line))).collect()
    }

    pub(crate) fn handle_at(&self, screen: Screen, pointer: DVec2) -> Option<Handle> {
        let gap = |pair: &[DVec2]| {
            let share = (pointer - pair[0]).dot(pair[1] - pair[0]) / pair[0].distance_squared(pair[1]).max(1e-9);
            pointer.distance(pair[0].lerp(pair[1], share.clamp(0.0, 1.0)))
        };
        let gaps = self
            .handles(screen)
            .into_iter()
            .map(|(handle, line)| (handle, line.windows(2).map(gap).fold(f64::MAX, f64::min)));
        gaps.filter(|(_, gap)| *gap < REACH_POINTS).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }
}

/// What a drag has come to since it began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Move(DVec3),
    Turn {
        axis: DVec3,
        radians: f64,
    },
    /// A factor for each of the gizmo's axes.
    Scale(DVec3),
}

pub(crate) struct GizmoDrag {
    pub gizmo: Gizmo,
    pub handle: Handle,
    start: DVec2,
    /// Counts on past a half turn.
    turned: f64,
}

impl GizmoDrag {
    pub(crate) fn new(gizmo: Gizmo, handle: Handle, start: DVec2) -> Self {
        Self { gizmo, handle, start, turned: 0.0 }
    }

    /// `step` is the snap in metres, radians or factors. `None` if the pointer gives no answer, as
    /// beyond the horizon.
    pub(crate) fn change(&mut self, screen: Screen, pointer: DVec2, step: Option<f64>) -> Option<Change> {
        let snap = |value: f64| step.map_or(value, |step| (value / step).round() * step);
        let Gizmo { mode, origin, ref axes } = self.gizmo;
        let on_plane = |normal: DVec3, pointer| {
            let ray = screen.camera.ray(pointer, screen.size);
            let distance = (origin - ray.from).dot(normal) / ray.direction.dot(normal);
            (distance > 0.0 && ray.direction.dot(normal).abs() > 0.01).then(|| ray.at(distance) - origin)
        };
        let resident = screen.camera.ray(screen.camera.project(origin, screen.size)?, screen.size).direction;
        // The plane through the axis that faces the eye best.
        let along =
            |axis: DVec3, pointer| Some(on_plane(resident.reject_from(axis).try_normalize()?, pointer)?.dot(axis));
        // Along a world axis, snapping lands on the world's grid. Along any other it moves by whole steps.
        let moved = |axis: DVec3, metres: f64| {
            let base = if axis.abs().max_element() > 1.0 - 1e-9 { origin.dot(axis) } else { 0.0 };
            axis * (snap(base + metres) - base)
        };
        Some(match (mode, self.handle) {
            (GizmoMode::Move, Handle::Axis(index)) => {
                Change::Move(moved(axes[index], along(axes[index], pointer)? - along(axes[index], self.start)?))
            }
            (GizmoMode::Move, handle) => {
                let (index, axes) =
                    if let Handle::Plane(index) = handle { (index, &axes[..]) } else { (1, &DVec3::AXES[..]) };
                let offset = on_plane(axes[index], pointer)? - on_plane(axes[index], self.start)?;
                Change::Move(
                    [1, 2].map(|next| axes[(index + next) % 3]).map(|axis| moved(axis, offset.dot(axis))).iter().sum(),
                )
            }
            (GizmoMode::Rotate, Handle::Axis(index) | Handle::Plane(index)) => {
                let axis = axes[index];
                if axis.dot(resident).abs() > 0.25 {
                    let (from, to) = (on_plane(axis, self.start)?, on_plane(axis, pointer)?);
                    self.turned +=
                        (from.cross(to).dot(axis).atan2(from.dot(to)) - self.turned + PI).rem_euclid(TAU) - PI;
                } else {
                    // A ring seen edge-on is rolled by its near side.
                    let roll = screen.camera.rotation().inverse() * resident.cross(axis);
                    self.turned =
                        (pointer - self.start).dot(DVec2::new(roll.x, -roll.y).normalize_or_zero()) / LENGTH_POINTS;
                }
                Change::Turn { axis, radians: snap(self.turned) }
            }
            (GizmoMode::Rotate, Handle::Centre) => return None,
            (GizmoMode::Scale, Handle::Axis(index)) => {
                let mut factors = DVec3::ONE;
                factors[index] =
                    snap(along(axes[index], pointer)? / along(axes[index], self.start)?).max(step.unwrap_or(0.01));
                Change::Scale(factors)
            }
            (GizmoMode::Scale, _) => {
                let factor = ((pointer - self.start).dot(DVec2::new(1.0, -1.0)) / LENGTH_POINTS).exp2();
                Change::Scale(DVec3::splat(snap(factor).max(step.unwrap_or(0.01))))
            }
        })
    }
}
