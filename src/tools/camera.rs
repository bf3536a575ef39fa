//! The editor's camera. Its position is f64, and nothing that it hands out holds that position in f32.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, dvec2, dvec3, dvec4};

use crate::space::{Bounds, Ray};

const NEAR_M: f64 = 0.02;
/// How far the top-down view sees above and below the pivot, at least.
const PLAN_DEPTH_M: f64 = 20_000.0;
/// The tangent of half the vertical field of view, 60 degrees.
const HALF_VIEW: f64 = 0.577_350_269_189_625_7;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Camera {
    pub eye: DVec3,
    /// Zero looks north, along -Z; more turns left.
    pub yaw: f64,
    /// More looks up.
    pub pitch: f64,
    /// How far ahead the pivot is. It sets the pace of pan and dolly, and the top-down view's extent.
    pub distance_m: f64,
    /// Orthographic, straight down, north up. Yaw and pitch wait for the way back.
    pub top_down: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: dvec3(0.0, 6.0, 10.0), yaw: -0.18, pitch: -0.72, distance_m: 12.0, top_down: false }
    }
}

impl Camera {
    pub(crate) fn looking(eye: DVec3, target: DVec3) -> Self {
        let ahead = target - eye;
        let run = ahead.x.hypot(ahead.z);
        let yaw = if run == 0.0 { 0.0 } else { (-ahead.x).atan2(-ahead.z) };
        Self { eye, yaw, pitch: ahead.y.atan2(run), distance_m: ahead.length(), top_down: false }
    }

    pub(crate) fn rotation(&self) -> DQuat {
        let (yaw, pitch) = if self.top_down { (0.0, -FRAC_PI_2) } else { (self.yaw, self.pitch) };
        DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch)
    }

    pub(crate) fn forward(&self) -> DVec3 {
        self.rotation() * DVec3::NEG_Z
    }

    /// The yaw of what is up the screen. From above that is north, whatever the other view was left at.
    pub(crate) fn heading(&self) -> f64 {
        if self.top_down { 0.0 } else { self.yaw }
    }

    pub(crate) fn pivot(&self) -> DVec3 {
        self.eye + self.forward() * self.distance_m
    }

    /// Changes the camera while its pivot stays where it is.
    fn about_pivot(&mut self, change: impl FnOnce(&mut Self)) {
        let pivot = self.pivot();
        change(self);
        self.eye = pivot - self.forward() * self.distance_m;
    }

    /// Turns by radians to the right and down.
    pub(crate) fn look(&mut self, by: DVec2) {
        if !self.top_down {
            self.yaw -= by.x;
            self.pitch = (self.pitch - by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        }
    }

    pub(crate) fn orbit(&mut self, by: DVec2) {
        self.about_pivot(|camera| camera.look(by));
    }

    /// Drags the scene by shares of the view's height, to the right and down.
    pub(crate) fn pan(&mut self, by: DVec2) {
        self.eye += self.rotation() * dvec3(-by.x, by.y, 0.0) * self.view_height_at(self.pivot());
    }

    /// Multiplies the distance to `point`, which keeps its place in the view.
    pub(crate) fn dolly(&mut self, point: DVec3, factor: f64) {
        let distance_m = (self.distance_m * factor).clamp(0.1, 1e9);
        self.eye = point + (self.eye - point) * (distance_m / self.distance_m);
        self.distance_m = distance_m;
    }

    /// Turns about the pivot, to look at that from the side that `toward` points to.
    pub(crate) fn look_from(&mut self, toward: DVec3) {
        let turned = Self::looking(DVec3::ZERO, -toward);
        self.about_pivot(|camera| *camera = Self { distance_m: camera.distance_m, ..turned });
    }

    pub(crate) fn set_top_down(&mut self, top_down: bool) {
        self.about_pivot(|camera| camera.top_down = top_down);
    }

    /// Moves by metres to the right, up and ahead. From above, ahead is north and up zooms out.
    pub(crate) fn fly(&mut self, by: DVec3) {
        if self.top_down {
            self.eye += dvec3(by.x, 0.0, -by.z);
            self.dolly(self.pivot(), 1.0 + by.y / self.distance_m);
        } else {
            self.eye += self.rotation() * dvec3(by.x, 0.0, -by.z) + DVec3::Y * by.y;
        }
    }

    /// Backs away along the view until all of `bounds` is in it.
    pub(crate) fn frame(&mut self, bounds: Bounds, aspect: f64) {
        let (centre, view_from_world) = (bounds.centre(), self.rotation().inverse());
        let needed = |corner: DVec3| {
            let at = view_from_world * (corner - centre);
            (at.x.abs() / aspect).max(at.y.abs()) * 1.08 / HALF_VIEW + if self.top_down { 0.0 } else { at.z }
        };
        self.distance_m = bounds.corners().map(needed).into_iter().fold(1.0, f64::max);
        self.eye = centre - self.forward() * self.distance_m;
    }

    /// The metres from the bottom of the view to its top, at the depth of `point`.
    pub(crate) fn view_height_at(&self, point: DVec3) -> f64 {
        let depth = if self.top_down { self.distance_m } else { (point - self.eye).dot(self.forward()).max(NEAR_M) };
        2.0 * HALF_VIEW * depth
    }

    /// The ray through a pixel of a view of `size`, counted from the top left.
    pub(crate) fn ray(&self, pixel: DVec2, size: DVec2) -> Ray {
        let across = (pixel - size / 2.0) / size.y * 2.0 * HALF_VIEW;
        let sideways = self.rotation() * dvec3(across.x, -across.y, 0.0);
        if self.top_down {
            Ray {
                from: self.pivot() + sideways * self.distance_m + DVec3::Y * PLAN_DEPTH_M.max(self.distance_m),
                direction: DVec3::NEG_Y,
            }
        } else {
            Ray { from: self.eye, direction: (self.forward() + sideways).normalize() }
        }
    }

    /// The pixel that shows `point`, unless it is behind the eye.
    pub(crate) fn project(&self, point: DVec3, size: DVec2) -> Option<DVec2> {
        let at = self.rotation().inverse() * (point - self.eye);
        (self.top_down || at.z < -NEAR_M).then(|| size / 2.0 + dvec2(at.x, -at.y) / self.view_height_at(point) * size.y)
    }

    /// The pixels at the ends of the part of a segment that is ahead of the eye.
    pub(crate) fn project_segment(&self, from: DVec3, to: DVec3, size: DVec2) -> Option<[DVec2; 2]> {
        let ahead =
            |point: DVec3| if self.top_down { 1.0 } else { (point - self.eye).dot(self.forward()) - 2.0 * NEAR_M };
        let end = |own: DVec3, other: DVec3| match ahead(own) {
            0.0.. => self.project(own, size),
            behind => self.project(own.lerp(other, (behind / (behind - ahead(other))).clamp(0.0, 1.0)), size),
        };
        Some([end(from, to)?, end(to, from)?])
    }

    /// Projects offsets from the eye. Depth is reversed: 1 is nearest.
    pub(crate) fn clip_from_offset(&self, aspect: f64) -> DMat4 {
        let (zoom, depth, last) = if self.top_down {
            let per_metre = 0.5 / PLAN_DEPTH_M.max(self.distance_m);
            (
                1.0 / (HALF_VIEW * self.distance_m),
                DVec4::Z * per_metre,
                dvec4(0.0, 0.0, 0.5 + self.distance_m * per_metre, 1.0),
            )
        } else {
            (1.0 / HALF_VIEW, DVec4::NEG_W, DVec4::Z * NEAR_M)
        };
        DMat4::from_cols(DVec4::X * zoom / aspect, DVec4::Y * zoom, depth, last)
            * DMat4::from_quat(self.rotation().inverse())
    }
}
