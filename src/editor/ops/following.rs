//! Keeps the entities that have a placer on the ground. It runs at the end of every edit, in the same undo step.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::{Several, given, within};
use crate::level::placement::{InWater, Placement, Placer, heading};
use crate::level::{Entity, Fault, Level, Role};
use crate::scene::SceneInstance;
use crate::space::Pose;
use crate::storage::library::AssetLibrary;

/// The share of a mesh's height, from the bottom, that counts as its underside. Eaves and crowns are above it.
const UNDERSIDE: f64 = 0.25;

/// An upright entity's outline, and how far its origin is over the ground when it stands on it.
pub(crate) fn underside(level: &Level, entity: &Entity, assets: &AssetLibrary) -> ([DVec2; 2], f64) {
    let body = |part: &Arc<Entity>, pose| Some((SceneInstance::new(part.clone(), Pose::default(), assets).body?, pose));
    let parts = if entity.is_group() {
        let members = level.with_descendants([entity.id]).into_iter();
        members.filter_map(|it| body(&it, entity.transform.pose.relative(level.pose(&it)))).collect()
    } else {
        Vec::from_iter(body(&entity.clone().into(), Pose::default()))
    };
    if parts.is_empty() {
        return Default::default();
    }
    let lying = heading(entity.upright()).inverse() * entity.upright();
    let points = || {
        parts.iter().flat_map(|(body, pose): &(_, Pose)| {
            let vertices = body.model.parts.iter().flat_map(|part| &part.vertices);
            vertices.map(move |vertex| lying * pose.to_outer(vertex.position.as_dvec3() * body.scale))
        })
    };
    let [low, high] = points().fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at.y), high.max(at.y)]);
    let under = points().filter(|at| at.y <= low + (high - low) * UNDERSIDE).map(|at| [at.xz(); 2]);
    let outline = under.reduce(|[min, max], [at, _]| [min.min(at), max.max(at)]).unwrap_or_default();
    // The origin of a model or a group is where its maker meant the ground to be.
    let is_model = entity.solid.as_ref().is_some_and(|solid| solid.shape.asset().is_some());
    let has_foot = (is_model || entity.is_group()) && entity.block().is_none();
    (outline.map(|corner| (corner * 1e3).round() / 1e3), if has_foot || low > high { 0.0 } else { -low })
}

/// Settles what an edit has put, and what stands on ground that it has changed. Returns how many that is.
pub(crate) fn follow(level: &mut Level, before: &Level, assets: &AssetLibrary) -> Result<usize, Fault> {
    let put = level.take_unsettled();
    let all = &put | &level.followers_on_changes(before);
    for &id in &all {
        let Some(mut entity) = level.entity(id).cloned() else { continue };
        if put.contains(&id) {
            entity = Arc::new(refitted(level, &entity, before.entity(id).map(Arc::as_ref), assets)?);
        }
        match level.standing(&entity) {
            Some(pose) if !entity.is_at(pose) => level.put_whole(entity.carried_to(pose)?)?,
            _ if put.contains(&id) => level.put(Arc::unwrap_or_clone(entity))?,
            _ => {}
        }
    }
    level.take_unsettled();
    Ok(all.len())
}

/// Takes what was done to an entity into its placement: a lift into the offset, and a turn into the
/// upright rotation. A move across the ground leaves both as they are.
fn refitted(level: &Level, entity: &Entity, old: Option<&Entity>, assets: &AssetLibrary) -> Result<Entity, Fault> {
    let Some(mut placement) = entity.placement().copied() else { return Ok(entity.clone()) };
    let pose = entity.transform.pose;
    let old = old.filter(|old| old.placement() == Some(&placement));
    let upright = match old.filter(|old| old.transform.pose.rotation != pose.rotation) {
        // An upright rotation is meant as it is. Any other was made from the tilted one.
        Some(_) if (pose.rotation * DVec3::Y).y > 1.0 - 1e-9 => pose.rotation,
        Some(old) => pose.rotation * old.transform.pose.rotation.inverse() * old.upright(),
        None => entity.upright(),
    };
    let tidy = |number: f64| (number * 1e12).round() / 1e12;
    placement.rotation = placement.kind.tilts().then(|| DQuat::from_array(upright.to_array().map(tidy)));
    let fitted = |placement: Placement| entity.with_extra("placement", json!(placement));
    let lift;
    (placement.outline, lift) = underside(level, &fitted(placement)?, assets);
    if let Some(old) = old {
        let was = old.transform.pose.position;
        let old_lift = if old.is_group() {
            old.block().map_or(0.0, |_| old.transform.scale.y / 2.0)
        } else {
            underside(level, old, assets).1
        };
        if was.xz().distance(pose.position.xz()) < 1e-9 && (was.y - pose.position.y).abs() > 1e-9 {
            if let Some(stood) = level.standing(&fitted(placement)?) {
                placement.offset +=
                    (pose.position.y - stood.position.y) * (stood.rotation * upright.inverse() * DVec3::Y).y;
            }
        } else if (placement.offset - old_lift).abs() < 0.03 {
            // What stood on the ground still does when it is scaled or laid over.
            placement.offset += lift - old_lift;
        }
    }
    fitted(Placement { offset: (placement.offset * 1e9).round() / 1e9, ..placement })
}

/// What `spawn` takes as `placement`, and `set_placement` beside its entities.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Placing {
    pub kind: Option<Placer>,
    pub offset: Option<f64>,
    pub water: Option<InWater>,
}

impl Placing {
    /// A placer's name stands for a placing with that alone.
    pub(crate) fn read<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        let value = serde_json::Value::deserialize(source)?;
        crate::level::typed(if value.is_string() { json!({"kind": value}) } else { value })
            .map_err(serde::de::Error::custom)
    }

    /// `offset` is for an entity that has no placer yet.
    pub(crate) fn onto(self, entity: &Entity, offset: f64) -> Result<Entity, Fault> {
        let old = entity.placement().copied().unwrap_or(Placement::new(Placer::Surface, offset));
        let placement = Placement {
            kind: self.kind.unwrap_or(old.kind),
            offset: within("offset", self.offset.unwrap_or(old.offset), -1e8..=1e8)?,
            water: self.water.unwrap_or(old.water),
            ..old
        };
        if placement.kind.tilts() {
            entity.with_extra("placement", json!(placement))
        } else {
            stood_upright(entity)?.with_extra("placement", json!(Placement { rotation: None, ..placement }))
        }
    }
}

/// Without the tilt that its placer gave it.
pub(crate) fn stood_upright(entity: &Entity) -> Result<Entity, Fault> {
    entity.carried_to(Pose { rotation: entity.upright(), ..entity.transform.pose })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetPlacement {
    pub entity: Several,
    /// Null takes the placer away, and leaves the entity where it is.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Option<Placer>>,
    pub offset: Option<f64>,
    pub water: Option<InWater>,
}

impl SetPlacement {
    pub(crate) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let entities: Vec<_> =
            self.entity.find(level)?.into_iter().filter_map(|id| level.entity(id).cloned()).collect();
        for entity in entities {
            let at = entity.transform.pose.position;
            level.put_whole(match (self.kind, refusal(level, &entity)) {
                (Some(None), _) => entity.with_extra("placement", json!(null))?,
                (_, Some(cause)) => return Err(Fault::at(&entity.name, cause)),
                (kind, None) => Placing { kind: kind.flatten(), offset: self.offset, water: self.water }
                    .onto(&entity, level.ground_under(at).map_or(0.0, |ground| at.y - ground.y))?,
            })?;
        }
        Ok(())
    }
}

/// Why an entity cannot have a placer.
pub(crate) fn refusal(level: &Level, entity: &Entity) -> Option<&'static str> {
    match entity.role {
        Role::World | Role::Terrain => Some("cannot stand on the ground"),
        _ if level.groups_around(entity).next().is_some() => Some("follows its group; give the placer to that"),
        _ => level
            .carriers(entity)
            .nth(1)
            .map(|_| "follows its parent through a joint; give the placer to the rig's root"),
    }
}
