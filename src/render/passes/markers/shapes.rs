//! The outlines of entities and terrains.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, dvec3};

use super::lines::{Ink, Lines};
use crate::level::Role;
use crate::level::components::LightKind;
use crate::scene::SceneInstance;
use crate::space::Pose;
use crate::terrain::Terrain;

pub(super) const SELECTED: Ink = [255, 170, 50, 255];
const PADDING: Ink = [255, 110, 100, 170];
pub(super) const CIRCLE: [f64; 2] = [0.0, TAU];
/// A line on the ground through these places.
fn trace(lines: &mut Lines<'_>, pose: Pose, terrain: &Terrain, places: &[DVec2], ink: Ink) {
    for pair in places.windows(2) {
        let places = (0..=128).map(|step| pair[0].lerp(pair[1], f64::from(step) / 128.0));
        lines.path(
            places.filter_map(|at| Some(pose.to_outer(dvec3(at.x, terrain.drawn_height_at(at)?, at.y)))),
            ink,
            1.5,
        );
    }
}

pub(super) fn terrain_edge(lines: &mut Lines<'_>, pose: Pose, terrain: &Terrain) {
    let [min, max] = terrain.layout.bounds_m();
    trace(lines, pose, terrain, &[max, min.with_y(max.y), min, max.with_y(min.y), max], SELECTED);
}

/// Draws the line where imported ground ends and its padding, which exports leave out, begins.
pub(super) fn padding_edge(lines: &mut Lines<'_>, instance: &SceneInstance, terrain: &Terrain) {
    let last = instance.entity.true_samples(&terrain.layout) - 1;
    for (axis, end) in [(0, last.with_y(0)), (1, last.with_x(0))] {
        if last[axis] < terrain.layout.cells.size()[axis] {
            trace(lines, instance.pose, terrain, &[last, end].map(|sample| terrain.layout.position(sample)), PADDING);
        }
    }
}

/// Draws a mesh's box, or the range and direction of an entity with no mesh.
/// `default_m` is the size for one that has no range.
pub(super) fn outline(lines: &mut Lines<'_>, instance: &SceneInstance, default_m: f64) {
    let entity = &instance.entity;
    let pose = instance.pose;
    let ahead = pose.rotation * DVec3::NEG_Z;
    let number = |component, key: &str| entity.component(component)?[key].number();
    let range_m = entity.light.map(|light| f64::from(light.range_m)).filter(|&range| range > 0.0);
    if let Some(body) = &instance.body {
        box_edges(lines, body.model.bounds.corners().map(|corner| pose.to_outer(corner * body.scale)));
    } else if entity.decal().is_some() {
        let half = entity.transform.scale / 2.0;
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        lines.path(corners.map(|(x, z)| pose.to_outer(dvec3(x, 0.0, z) * half)), SELECTED, 1.0);
    } else if let Some(light) = entity.light.filter(|light| light.kind == LightKind::Spot) {
        cone(lines, pose.position, ahead, light.cone_radians[1].into(), range_m.unwrap_or(default_m), SELECTED);
    } else if let Some(degrees) = number("Camera", "vertical_fov_deg") {
        let half = (degrees.to_radians() / 2.0).tan();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| pose.to_outer(dvec3(x * half * 16.0 / 9.0, y * half, -1.0).normalize() * default_m));
        lines.path(corners, SELECTED, 1.0);
        for corner in corners {
            lines.path([pose.position, corner], SELECTED, 1.0);
        }
    } else if entity.role == Role::PlayerStart || entity.light.is_some_and(|light| light.kind == LightKind::Directional)
    {
        let tip = pose.position + ahead * default_m;
        let side = pose.rotation * DVec3::X * default_m * 0.08;
        lines.path(
            [pose.position, tip, tip - ahead * default_m * 0.15 + side, tip - ahead * default_m * 0.15 - side, tip],
            SELECTED,
            1.5,
        );
    } else if let Some(radius_m) = range_m.or(number("ReflectionProbe", "radius_m")) {
        for axis in DVec3::AXES {
            lines.arc(pose.position, axis, axis.any_orthonormal_vector() * radius_m, CIRCLE, SELECTED, 1.0);
        }
    }
}

pub(super) fn cone(lines: &mut Lines<'_>, tip: DVec3, axis: DVec3, half_angle: f64, length_m: f64, ink: Ink) {
    let side = DQuat::from_axis_angle(axis.any_orthonormal_vector(), half_angle) * axis * length_m;
    lines.arc(tip, axis, side, CIRCLE, ink, 1.8);
    for eighth in 0..8 {
        lines.path([tip, tip + DQuat::from_axis_angle(axis, f64::from(eighth) * TAU / 8.0) * side], ink, 0.7);
    }
}

pub(super) fn box_edges(lines: &mut Lines<'_>, corners: [DVec3; 8]) {
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis))).filter(|(from, to)| from != to);
    for (from, to) in edges {
        lines.path([corners[from], corners[to]], SELECTED, 1.0);
    }
}
