//! The marks that an editor draws and a game does not: icons, outlines, joints and their limits.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, dvec3};

use super::View;
use super::icons::Icon;
use super::passes::lines::{Ink, Line, Lines};
use crate::editor::settings::Workspace;
use crate::level::components::LightKind;
use crate::level::joint::{Joint, JointKind};
use crate::level::{Level, Role};
use crate::scene::{Scene, SceneInstance};
use crate::space::Pose;
use crate::terrain::Terrain;

const SELECTED: Ink = [255, 170, 50, 255];
const BONE: Ink = [110, 220, 255, 200];
const LIMIT: Ink = [255, 235, 120, 255];
const SECOND_LIMIT: Ink = [255, 140, 220, 255];
const PADDING: Ink = [255, 110, 100, 170];
const CIRCLE: [f64; 2] = [0.0, TAU];
/// More outlines would only be clutter. The tint still marks the rest.
const MOST_OUTLINES: usize = 200;

pub(crate) fn lines(level: &Level, scene: &Scene, view: &View) -> Vec<Line> {
    let (mut lines, settings) = (Lines::new(view), &view.settings);
    for instance in scene.shown(view.filter()).filter(|_| !view.playing) {
        let (entity, selected) = (&instance.entity, view.selection.contains(&instance.entity.id));
        if let (Workspace::Character, Some(joint)) = (settings.mode, &entity.joint) {
            if settings.joints && (settings.all_joints || selected) {
                bone(&mut lines, level, instance, joint, selected);
            }
            if settings.limits && selected {
                let rest = level.frame_of(entity).carry(joint.rest);
                limits(&mut lines, joint, rest, instance.pose, view.metres_per_point_at(rest.position) * 58.0);
            }
            continue;
        }
        if let Some(terrain) =
            level.terrains().get(&entity.id).filter(|_| view.land().is_some_and(|land| land.show_helpers))
        {
            padding_edge(&mut lines, instance, terrain);
        }
        if selected && view.selection.len() <= MOST_OUTLINES {
            match level.terrains().get(&entity.id) {
                // In Land it would only be in the way.
                Some(terrain) if settings.mode == Workspace::Level => terrain_edge(&mut lines, instance.pose, terrain),
                Some(_) => {}
                // The tint marks a rig, and one box is drawn around all of it.
                None if entity.joint.is_some() && instance.body.is_some() => {}
                None => outline(&mut lines, instance, view.metres_per_point_at(instance.pose.position) * 110.0),
            }
        }
        if instance.body.is_none() && entity.role != Role::Terrain {
            let ink = if entity.light.is_some() { [255, 226, 130, 255] } else { [200, 225, 255, 255] };
            lines.icon(instance.pose.position, Icon::of(entity), if selected { SELECTED } else { ink });
        }
    }
    let rigs = |entity: &crate::level::Entity| {
        entity.joint.is_some() && view.selection.contains(&entity.id) && view.filter().characters
    };
    if settings.mode != Workspace::Character && !view.selection.is_empty() {
        scene
            .bounds_of(view.selection.iter().copied().filter(|&id| level.entity(id).is_some_and(|it| rigs(it))))
            .into_iter()
            .for_each(|bounds| box_edges(&mut lines, bounds.corners()));
    }
    lines.list
}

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

fn terrain_edge(lines: &mut Lines<'_>, pose: Pose, terrain: &Terrain) {
    let [min, max] = terrain.layout.bounds_m();
    trace(lines, pose, terrain, &[max, min.with_y(max.y), min, max.with_y(min.y), max], SELECTED);
}

/// Where imported ground ends, and what exports leave out begins.
fn padding_edge(lines: &mut Lines<'_>, instance: &SceneInstance, terrain: &Terrain) {
    let last = instance.entity.true_samples(&terrain.layout) - 1;
    for (axis, end) in [(0, last.with_y(0)), (1, last.with_x(0))] {
        if last[axis] < terrain.layout.cells.size()[axis] {
            trace(lines, instance.pose, terrain, &[last, end].map(|sample| terrain.layout.position(sample)), PADDING);
        }
    }
}

/// A mesh's box, or how far and which way something unseen reaches. `handy_m` is a fair size on the screen.
fn outline(lines: &mut Lines<'_>, instance: &SceneInstance, handy_m: f64) {
    let (entity, pose) = (&instance.entity, instance.pose);
    let (ahead, number) =
        (pose.rotation * DVec3::NEG_Z, |component, key: &str| entity.component(component)?[key].number());
    let range_m = entity.light.map(|light| f64::from(light.range_m)).filter(|&range| range > 0.0);
    if let Some(body) = &instance.body {
        box_edges(lines, body.model.bounds.corners().map(|corner| pose.to_outer(corner * body.scale)));
    } else if entity.decal().is_some() {
        let half = entity.transform.scale / 2.0;
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        lines.path(corners.map(|(x, z)| pose.to_outer(dvec3(x, 0.0, z) * half)), SELECTED, 1.0);
    } else if let Some(light) = entity.light.filter(|light| light.kind == LightKind::Spot) {
        cone(lines, pose.position, ahead, light.cone_radians[1].into(), range_m.unwrap_or(handy_m), SELECTED);
    } else if let Some(degrees) = number("Camera", "vertical_fov_deg") {
        let half = (degrees.to_radians() / 2.0).tan();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| pose.to_outer(dvec3(x * half * 16.0 / 9.0, y * half, -1.0).normalize() * handy_m));
        lines.path(corners, SELECTED, 1.0);
        corners.into_iter().for_each(|corner| lines.path([pose.position, corner], SELECTED, 1.0));
    } else if entity.role == Role::PlayerStart || entity.light.is_some_and(|light| light.kind == LightKind::Directional)
    {
        let (tip, side) = (pose.position + ahead * handy_m, pose.rotation * DVec3::X * handy_m * 0.08);
        lines.path(
            [pose.position, tip, tip - ahead * handy_m * 0.15 + side, tip - ahead * handy_m * 0.15 - side, tip],
            SELECTED,
            1.5,
        );
    } else if let Some(radius_m) = range_m.or(number("ReflectionProbe", "radius_m")) {
        DVec3::AXES.into_iter().for_each(|axis| {
            lines.arc(pose.position, axis, axis.any_orthonormal_vector() * radius_m, CIRCLE, SELECTED, 1.0)
        });
    }
}

fn cone(lines: &mut Lines<'_>, tip: DVec3, axis: DVec3, half_angle: f64, length_m: f64, ink: Ink) {
    let side = DQuat::from_axis_angle(axis.any_orthonormal_vector(), half_angle) * axis * length_m;
    lines.arc(tip, axis, side, CIRCLE, ink, 1.8);
    for eighth in 0..8 {
        lines.path([tip, tip + DQuat::from_axis_angle(axis, f64::from(eighth) * TAU / 8.0) * side], ink, 0.7);
    }
}

fn bone(lines: &mut Lines<'_>, level: &Level, instance: &SceneInstance, joint: &Joint, selected: bool) {
    if let Some(parent) = instance.entity.parent.and_then(|id| level.entity(id)).filter(|parent| parent.joint.is_some())
    {
        lines.path([level.pose(parent).position, instance.pose.position], BONE, 1.2);
    }
    let across = if joint.kind == JointKind::Fixed { 4.0 } else { 9.0 };
    lines.dot(instance.pose.position, [15, 25, 35, 220], across + 2.5);
    lines.dot(instance.pose.position, if selected { SELECTED } else { BONE }, across);
}

/// `rest` and `now` are in the scene frame. A white line shows where in its range the joint is.
fn limits(lines: &mut Lines<'_>, joint: &Joint, rest: Pose, now: Pose, radius_m: f64) {
    let centre = rest.position;
    let mut fan = |axis: DVec3, index: usize, radius_m: f64, ink: Ink| {
        // From the direction that a limb most likely hangs in.
        let spoke = [DVec3::NEG_Y, DVec3::X]
            .map(|usual| usual.reject_from(axis))
            .into_iter()
            .find(|spoke| spoke.length() > 0.3);
        let (spoke, range) = (spoke.unwrap_or(DVec3::Z).normalize() * radius_m, joint.freedoms[index].range);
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
            ends.into_iter().for_each(|end| lines.arc(end, rest.rotation * joint.axis, ring, CIRCLE, LIMIT, 1.8));
        }
    }
}

fn box_edges(lines: &mut Lines<'_>, corners: [DVec3; 8]) {
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis))).filter(|(from, to)| from != to);
    edges.for_each(|(from, to)| lines.path([corners[from], corners[to]], SELECTED, 1.0));
}
