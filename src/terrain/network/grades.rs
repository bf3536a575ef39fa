//! The grades that a road has on the finished ground.

use glam::Vec3Swizzles;

use crate::terrain::Terrain;
use crate::terrain::stack::features::{Centreline, Feature, FeatureKind};

/// The most places that are measured along one piece.
const MOST_STEPS: f64 = 8.0;

impl Terrain {
    /// The steepest rise over run between each two points of a path. A bridge has its deck's, and a river its course's.
    pub(crate) fn grades_of(&self, path: &Feature) -> Vec<f64> {
        let Centreline { line, marks, sections, .. } = &path.centreline;
        let grade = |piece: usize| {
            let [from, to] = [piece, piece + 1].map(|it| line[it].with_y(line[it].y - sections[it].sunk_m));
            let length_m = from.xz().distance(to.xz()).max(1e-9);
            if path.kind != FeatureKind::Road || !path.enabled {
                return (to.y - from.y).abs() / length_m;
            }
            let steps = (length_m / self.layout.spacing_m).floor().clamp(1.0, MOST_STEPS);
            let height = |step: usize| self.height_at(from.lerp(to, step as f64 / steps).xz());
            // The deck reaches over the sample beside each of its ends.
            let is_near = |it: &_| path.centreline.between(piece, *it) <= length_m + 2.0 * self.layout.spacing_m;
            let around = (piece..line.len()).take_while(is_near).chain((0..piece).rev().take_while(is_near));
            let is_on_deck = around.into_iter().any(|near| sections[near].is_open);
            let heights: Option<Vec<_>> = if is_on_deck { None } else { (0..=steps as usize).map(height).collect() };
            let rises = heights.map(|all| all.array_windows().map(|[a, b]| (b - a).abs() * steps).fold(0.0, f64::max));
            rises.unwrap_or((to.y - from.y).abs()) / length_m
        };
        marks.array_windows().map(|&[first, last]| (first..last).map(grade).fold(0.0, f64::max)).collect()
    }
}
