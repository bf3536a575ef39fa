//! Chooses what casts a sun shadow. Each caster gets a tile of its own, so its shadow is as sharp
//! in a wide level as in a room. A rig is one caster, or one figure would use up the budget.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::View;
use crate::scene::{Body, Scene};
use crate::space::{Bounds, Pose};

pub(crate) const MAX_CASTERS: usize = 16;
const MAX_TRIANGLES: usize = 250_000;
pub(crate) const TILE_TEXELS: u32 = 512;
/// Bounds the search for a rig's root. A longer chain is several casters.
const LONGEST_CHAIN: usize = 64;

pub(crate) struct Caster<'a> {
    /// Each with the matrix from its model to the caster's tile.
    pub bodies: Vec<(&'a Body, DAffine3)>,
    /// Its box in the sun's frame, from the eye. +Z is toward the sun.
    pub in_sun: Bounds,
}

pub(crate) struct Shadows<'a> {
    pub sun_from_world: DQuat,
    pub casters: Vec<Caster<'a>>,
}

type Parts<'a> = Vec<(&'a Body, Pose)>;

/// Everything that may cast, in the order of the level.
fn candidates<'a>(scene: &'a Scene, view: &View) -> Vec<Parts<'a>> {
    let jointed = scene.instances().filter(|instance| instance.entity.joint.is_some());
    let parents: HashMap<_, _> = jointed.map(|instance| (instance.entity.id, instance.entity.parent)).collect();
    let (mut candidates, mut rigs) = (Vec::<Parts<'_>>::new(), HashMap::new());
    for instance in scene.shown(view.filter()) {
        let Some(body) =
            instance.body.as_ref().filter(|_| instance.entity.solid.as_ref().is_some_and(|it| it.casts_shadows))
        else {
            continue;
        };
        let up = |id: &uuid::Uuid| parents.get(id).copied().flatten().filter(|parent| parents.contains_key(parent));
        let root = std::iter::successors(instance.entity.joint.as_ref().map(|_| instance.entity.id), up)
            .take(LONGEST_CHAIN)
            .last();
        let index = root.map_or(candidates.len(), |root| *rigs.entry(root).or_insert(candidates.len()));
        candidates.resize_with(candidates.len().max(index + 1), Vec::new);
        candidates[index].push((body, instance.pose));
    }
    candidates
}

impl<'a> Shadows<'a> {
    pub(crate) fn new(scene: &'a Scene, view: &View, sun: Option<DQuat>) -> Self {
        let (sun_from_world, eye) = (sun.unwrap_or_default().inverse(), view.camera.eye);
        let mut candidates = if sun.is_some() { candidates(scene, view) } else { Vec::new() };
        // The bits of positive numbers sort as the numbers do.
        let distance = |body: &Body| eye.max(body.bounds.min).min(body.bounds.max).distance_squared(eye).to_bits();
        candidates.sort_by_cached_key(|parts| parts.iter().map(|(body, _)| distance(body)).min());

        let mut triangles_left = MAX_TRIANGLES;
        let affordable = candidates.into_iter().filter(|parts| {
            let triangles = parts.iter().map(|(body, _)| body.model.triangle_count()).sum();
            triangles_left.checked_sub(triangles).map(|left| triangles_left = left).is_some()
        });
        let sun = Pose { position: eye, rotation: sun_from_world.inverse() };
        Self { sun_from_world, casters: affordable.take(MAX_CASTERS).filter_map(|parts| caster(&parts, sun)).collect() }
    }
}

fn caster<'a>(parts: &Parts<'a>, sun: Pose) -> Option<Caster<'a>> {
    let in_sun_frame = || parts.iter().map(|&(body, pose)| (body, sun.relative(pose)));
    let tight = in_sun_frame().map(|(body, pose)| body.model.bounds.placed(pose, body.scale)).reduce(Bounds::union)?;
    // The margin leaves room for the filter, and gives a flat mesh some depth.
    let in_sun = Bounds::around(tight.centre(), tight.half() + tight.half().max_element() * 0.02 + 1e-4);
    let tile_from_sun = DAffine3::from_translation(DVec3::Z * 0.5)
        * DAffine3::from_scale(dvec3(1.0, 1.0, 0.5) / in_sun.half())
        * DAffine3::from_translation(-in_sun.centre());
    let matrix =
        |body: &Body, pose: Pose| DAffine3::from_scale_rotation_translation(body.scale, pose.rotation, pose.position);
    Some(Caster {
        bodies: in_sun_frame().map(|(body, pose)| (body, tile_from_sun * matrix(body, pose))).collect(),
        in_sun,
    })
}
