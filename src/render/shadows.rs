//! Chooses what casts a sun shadow. Each caster gets a tile of its own, so its shadow is as sharp
//! in a wide level as in a room.

use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::View;
use crate::editor::stage::{Body, Stage};
use crate::level::{Bounds, Pose};

pub(crate) const MAX_CASTERS: usize = 16;
const MAX_TRIANGLES: usize = 250_000;
pub(crate) const TILE_TEXELS: u32 = 512;

pub(crate) struct Caster<'a> {
    pub body: &'a Body,
    /// Its box in the sun's frame, from the eye. +Z is toward the sun.
    pub in_sun: Bounds,
    pub tile_from_model: DAffine3,
}

pub(crate) struct Shadows<'a> {
    pub sun_from_world: DQuat,
    pub casters: Vec<Caster<'a>>,
}

impl<'a> Shadows<'a> {
    pub(crate) fn new(stage: &'a Stage, view: &View, sun: Option<DQuat>) -> Self {
        let (sun_from_world, eye) = (sun.unwrap_or_default().inverse(), view.camera.eye);
        let casts = |actor: &&crate::editor::stage::Actor| {
            sun.is_some() && actor.entity.solid.as_ref().is_some_and(|solid| solid.casts_shadows)
        };
        let mut candidates: Vec<_> = (stage.shown(view.filter()).filter(casts))
            .filter_map(|actor| Some((actor.body.as_ref()?, actor.pose)))
            .map(|(body, pose)| (eye.max(body.bounds.min).min(body.bounds.max).distance_squared(eye), body, pose))
            .collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut triangles_left = MAX_TRIANGLES;
        let affordable = candidates.into_iter().filter(|(_, body, _)| {
            triangles_left.checked_sub(body.model.triangle_count()).map(|left| triangles_left = left).is_some()
        });
        let caster = |(_, body, pose): (f64, &'a Body, Pose)| {
            let pose =
                Pose { position: sun_from_world * (pose.position - eye), rotation: sun_from_world * pose.rotation };
            let tight = body.model.bounds.placed(pose, body.scale);
            // The margin leaves room for the filter, and gives a flat mesh some depth.
            let in_sun = Bounds::around(tight.centre(), tight.half() + tight.half().max_element() * 0.02 + 1e-4);
            let tile_from_sun = DAffine3::from_translation(DVec3::Z * 0.5)
                * DAffine3::from_scale(dvec3(1.0, 1.0, 0.5) / in_sun.half())
                * DAffine3::from_translation(-in_sun.centre());
            let sun_from_model = DAffine3::from_scale_rotation_translation(body.scale, pose.rotation, pose.position);
            Caster { body, in_sun, tile_from_model: tile_from_sun * sun_from_model }
        };
        Self { sun_from_world, casters: affordable.take(MAX_CASTERS).map(caster).collect() }
    }
}
