//! Lines of a fixed width on the screen, drawn over the scene.

use glam::{DVec2, DVec3};

use crate::render::icons::Icon;
use crate::render::view::View;

/// A colour in sRGB, with alpha.
pub(super) type Ink = [u8; 4];

/// `Line` in `lines.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Line {
    ends: [f32; 4],
    ink: Ink,
    width_px: f32,
}

/// Projects lines in the scene frame as they are added. Widths are in points.
pub(super) struct Lines<'a> {
    view: &'a View,
    pub list: Vec<Line>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(view: &'a View) -> Self {
        Self { view, list: Vec::new() }
    }

    fn on_screen(&mut self, from: DVec2, to: DVec2, ink: Ink, width: f32) {
        // The line is clipped here, since an end far outside the view would be imprecise in f32.
        let low = DVec2::splat(-32.0);
        let high = self.view.size.as_dvec2() + 32.0;
        let span = to - from;
        let a = (low - from) / span;
        let b = (high - from) / span;
        let enter = a.min(b).max_element().max(0.0);
        let leave = a.max(b).min_element().min(1.0);
        if enter <= leave {
            let [from, to] = [enter, leave].map(|share| (from + span * share).as_vec2());
            self.list.push(Line {
                ends: [from.x, from.y, to.x, to.y],
                ink,
                width_px: width * self.view.pixels_per_point,
            });
        }
    }

    pub(super) fn path(&mut self, points: impl IntoIterator<Item = DVec3>, ink: Ink, width: f32) {
        let camera = self.view.camera;
        let size = self.view.size.as_dvec2();
        let points: Vec<_> = points.into_iter().collect();
        for pair in points.windows(2) {
            if let Some([from, to]) = camera.project_segment(pair[0], pair[1], size) {
                self.on_screen(from, to, ink, width);
            }
        }
    }

    /// The arc from `centre + start`, turning about `axis` through the given radians.
    pub(super) fn arc(&mut self, centre: DVec3, axis: DVec3, start: DVec3, [from, to]: [f64; 2], ink: Ink, width: f32) {
        let point =
            |step| centre + glam::DQuat::from_axis_angle(axis, from + (to - from) * f64::from(step) / 40.0) * start;
        self.path((0..=40).map(point), ink, width);
    }

    /// A round dot, `across` points wide.
    pub(super) fn dot(&mut self, at: DVec3, ink: Ink, across: f32) {
        self.path([at, at], ink, across);
    }

    pub(super) fn icon(&mut self, at: DVec3, icon: Icon, ink: Ink) {
        let Some(centre) = self.view.camera.project(at, self.view.size.as_dvec2()) else { return };
        self.dot(at, [20, 23, 28, 200], 28.0);
        let scale = f64::from(self.view.pixels_per_point) * 0.8;
        for pair in icon.strokes().iter().flat_map(|stroke| stroke.windows(2)) {
            let [from, to] = [pair[0], pair[1]].map(|point| centre + point.as_dvec2() * scale);
            self.on_screen(from, to, ink, 1.4);
        }
    }
}
