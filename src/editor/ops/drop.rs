//! The `drop` op, which stands entities on what is below them.

use std::collections::BTreeSet;

use glam::DVec3;
use uuid::Uuid;

use super::following::{Placing, underside};
use crate::level::{Fault, Level, Role};
use crate::scene::{Filter, Scene, SceneInstance};
use crate::space::{Pose, Ray};
use crate::storage::library::AssetLibrary;

fn lowest_point(instance: &SceneInstance) -> f64 {
    instance.body.as_ref().map_or(instance.pose.position.y, |body| body.lowest(instance.pose))
}

/// Moves each entity straight down onto a terrain or a prop, or up if it is under the ground. A rig moves as one.
/// `scene` is that of the level before any has moved.
pub(super) fn drop_to_ground(
    level: &mut Level,
    scene: &Scene,
    assets: &AssetLibrary,
    ids: &BTreeSet<Uuid>,
) -> Result<(), Fault> {
    let mut movers = level.movers(ids);
    movers.retain(|entity| entity.role != Role::Terrain);
    let moving: BTreeSet<_> =
        movers.iter().flat_map(|mover| scene.carried_by(mover.id)).map(|part| part.entity.id).collect();

    let mut dropped = 0;
    for SceneInstance { entity, pose, .. } in movers.iter().filter_map(|mover| scene.instance(mover.id)) {
        let bottom = scene
            .carried_by(entity.id)
            .filter(|part| !part.entity.is_group())
            .map(lowest_point)
            .reduce(f64::min)
            .unwrap_or(pose.position.y);
        let from = pose.position.with_y(pose.position.y.max(bottom) + 0.01);
        let down = Ray { from, direction: DVec3::NEG_Y };
        let ground = level.ray_on_ground(down).or_else(|| level.ray_on_ground(Ray { from, direction: DVec3::Y }));
        let ground = ground.map(|hit| hit.point.y);
        let props = scene.along(down, Filter::ALL).filter(|other| !moving.contains(&other.entity.id));
        let prop =
            props.filter_map(|other| other.ray_on_top(down)).map(|distance| down.at(distance).y).reduce(f64::max);

        if entity.placement().is_some() && entity.joint.is_none() && ground > prop {
            // Its placer says which ground it stands on.
            let standing = Placing { offset: Some(underside(level, entity, assets).1), ..Default::default() };
            level.put(standing.onto(entity, 0.0)?)?;
            dropped += 1;
        } else if let Some(rest) = prop.into_iter().chain(ground).reduce(f64::max) {
            level.place(entity, Pose { position: pose.position + DVec3::Y * (rest - bottom), ..*pose })?;
            dropped += 1;
        }
    }
    if dropped == 0 { Err(Fault::new("there is no ground or prop under it to drop onto")) } else { Ok(()) }
}
