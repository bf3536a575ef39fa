//! Chooses what casts a sun shadow. Each caster gets a tile of its own, so its shadow is as sharp
//! in a wide level as in a room. A rig is one caster, or one figure would use up the budget.

use std::cell::Cell;
use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, dvec3};
use uuid::Uuid;

use crate::render::view::View;
use crate::scene::{Body, Scene, SceneInstance, Tag};
use crate::space::{Bounds, Pose};

/// The atlas is a square of this many tiles a side.
pub(crate) const TILES_ACROSS: u32 = 4;
pub(crate) const TILE_TEXELS: u32 = 512;
pub(super) const MAX_CASTERS: usize = (TILES_ACROSS * TILES_ACROSS) as usize;
const MAX_TRIANGLES: usize = 250_000;
/// Bounds the search for a rig's root. A longer chain is several casters.
const LONGEST_CHAIN: usize = 64;
/// How far from the eye the first search for casters reaches.
const FIRST_REACH_M: f64 = 32.0;

pub(crate) struct Caster<'a> {
    /// Each with the matrix from its model to the caster's tile.
    pub bodies: Vec<(&'a Body, DAffine3)>,
    /// Its box in the sun's frame, from the eye. +Z is toward the sun.
    pub in_sun: Bounds,
}

pub(crate) struct Shadows<'a> {
    pub sun_from_world: DQuat,
    /// In the order of their tiles, row by row.
    pub casters: Vec<Caster<'a>>,
}

impl<'a> Shadows<'a> {
    /// `sun` is the rotation of the light that casts shadows, if one does.
    pub(crate) fn new(scene: &'a Scene, view: &View, sun: Option<DQuat>) -> Self {
        let Some(rotation) = sun else { return Self { sun_from_world: DQuat::IDENTITY, casters: Vec::new() } };
        let sun = Pose { position: view.camera.eye, rotation };
        let casters = nearest_affordable(scene, view).iter().filter_map(|parts| caster(parts, sun)).collect();
        Self { sun_from_world: rotation.inverse(), casters }
    }
}

/// The bodies that cast one shadow together.
type Parts<'a> = Vec<(&'a Body, Pose)>;

/// An instance's body, if that is shown and casts a shadow.
fn casting<'a>(instance: &'a SceneInstance, view: &View) -> Option<(&'a Body, Pose)> {
    let casts = view.options.filter.shows(instance.entity.role) && instance.entity.solid.as_ref()?.casts_shadows;
    Some((instance.body.as_ref().filter(|_| casts)?, instance.pose))
}

/// The casting parts of each rig, in the level's order.
fn rigs<'a>(scene: &'a Scene, view: &View) -> Vec<Parts<'a>> {
    let parents: HashMap<_, _> =
        scene.tagged(Tag::Jointed).map(|instance| (instance.entity.id, instance.entity.parent)).collect();
    let jointed_parent = |id: &Uuid| parents[id].filter(|parent| parents.contains_key(parent));
    let mut rigs = Vec::new();
    let mut index_by_root = HashMap::new();
    for instance in scene.tagged(Tag::Jointed) {
        let Some(part) = casting(instance, view) else { continue };
        let root = std::iter::successors(Some(instance.entity.id), jointed_parent).take(LONGEST_CHAIN).last();
        let index = *index_by_root.entry(root).or_insert_with(|| {
            rigs.push(Vec::new());
            rigs.len() - 1
        });
        rigs[index].push(part);
    }
    rigs
}

/// The casters nearest to the eye, without those whose triangles no longer fit the budget.
///
/// It searches ever farther from the eye, until it has enough or has seen everything.
fn nearest_affordable<'a>(scene: &'a Scene, view: &View) -> Vec<Parts<'a>> {
    let eye = view.camera.eye;
    let distance_to = |bounds: Bounds| eye.max(bounds.min).min(bounds.max).distance(eye);
    let rigs = rigs(scene, view);
    let mut reach_m = FIRST_REACH_M;
    loop {
        let nearest_beyond_m = Cell::new(f64::INFINITY);
        let is_within = |bounds: Bounds| {
            let distance_m = distance_to(bounds);
            if distance_m > reach_m {
                nearest_beyond_m.set(nearest_beyond_m.get().min(distance_m));
            }
            distance_m <= reach_m
        };
        let loose = scene.meeting(is_within).filter(|instance| instance.entity.joint.is_none());
        let mut found: Vec<_> = loose.filter_map(|instance| Some(vec![casting(instance, view)?])).collect();
        found.extend(rigs.iter().filter(|parts| parts.iter().any(|(body, _)| is_within(body.bounds))).cloned());
        // The bits of positive numbers sort as the numbers do.
        found.sort_by_cached_key(|parts| parts.iter().map(|(body, _)| distance_to(body.bounds).to_bits()).min());

        let chosen = within_budget(found);
        if chosen.len() == MAX_CASTERS || nearest_beyond_m.get().is_infinite() {
            return chosen;
        }
        reach_m = nearest_beyond_m.get().max(2.0 * reach_m);
    }
}

fn within_budget(candidates: Vec<Parts<'_>>) -> Vec<Parts<'_>> {
    let mut chosen = Vec::new();
    let mut triangles_left = MAX_TRIANGLES;
    for parts in candidates {
        let triangles: usize = parts.iter().map(|(body, _)| body.model.triangle_count()).sum();
        if triangles <= triangles_left && chosen.len() < MAX_CASTERS {
            triangles_left -= triangles;
            chosen.push(parts);
        }
    }
    chosen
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
