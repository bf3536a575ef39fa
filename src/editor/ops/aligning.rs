//! The edits that line entities up, and space them evenly.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::arguments::Several;
use crate::level::{Fault, Level};
use crate::scene::Scene;
use crate::space::{Bounds, Pose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Edge {
    Min,
    #[default]
    Centre,
    Max,
}

/// Each entity that moves by itself, with its box in the scene. One with no mesh is a point.
fn boxes(level: &Level, scene: &Scene, entities: &Several, least: usize) -> Result<Vec<(Uuid, Bounds)>, Fault> {
    let bounds = |id| scene.carried_by(id).filter_map(|part| Some(part.body.as_ref()?.bounds)).reduce(Bounds::union);
    let movers = level.movers(&entities.find(level)?);
    let point = |entity| Bounds::around(level.pose(entity).position, DVec3::ZERO);
    let all = Vec::from_iter(movers.iter().map(|it| (it.id, bounds(it.id).unwrap_or_else(|| point(it)))));
    if all.len() < least {
        Err(Fault::at("entity", format!("must list at least {least} that move by themselves")))
    } else {
        Ok(all)
    }
}

fn shift(level: &mut Level, id: Uuid, axis: Axis, by_m: f64) -> Result<(), Fault> {
    let entity = level.find(&id.to_string())?.clone();
    let pose = level.pose(&entity);
    level.place(&entity, Pose { position: pose.position + DVec3::AXES[axis as usize] * by_m, ..pose })
}

/// Brings one edge of each to that edge of the box around them all.
pub(super) fn align(level: &mut Level, scene: &Scene, entities: &Several, axis: Axis, edge: Edge) -> Result<(), Fault> {
    let all = boxes(level, scene, entities, 2)?;
    let place = |bounds: Bounds| [bounds.min, bounds.centre(), bounds.max][edge as usize][axis as usize];
    let target = all.iter().map(|(_, bounds)| *bounds).reduce(Bounds::union).map_or(0.0, place);
    all.into_iter().try_for_each(|(id, bounds)| shift(level, id, axis, target - place(bounds)))
}

/// Makes the gaps between them equal. The first and the last stay.
pub(super) fn distribute(level: &mut Level, scene: &Scene, entities: &Several, axis: Axis) -> Result<(), Fault> {
    let all = boxes(level, scene, entities, 3)?;
    let mut all = Vec::from_iter(all.into_iter().map(|(id, it)| (id, it.min[axis as usize], it.max[axis as usize])));
    all.sort_by(|a, b| (a.1 + a.2).total_cmp(&(b.1 + b.2)));
    let filled: f64 = all.iter().map(|(_, min, max)| max - min).sum();
    let gap = (all[all.len() - 1].2 - all[0].1 - filled) / (all.len() - 1) as f64;
    let mut next = all[0].1;
    for (id, min, max) in all {
        shift(level, id, axis, next - min)?;
        next += max - min + gap;
    }
    Ok(())
}
