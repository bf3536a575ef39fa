//! The edits that make rigid groups and take them apart.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::arguments::Several;
use super::following::Placing;
use crate::level::placement::Placer;
use crate::level::{Entity, Fault, Level, Role};
use crate::scene::Scene;
use crate::space::{Bounds, Pose};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Group {
    pub entity: Several,
    pub name: Option<String>,
    /// Without it, the group follows the ground if any of its members did.
    #[serde(default, deserialize_with = "Placing::read")]
    pub placement: Option<Placing>,
}

impl Group {
    /// The group's origin is in the middle of the members' underside.
    pub(super) fn apply(&self, level: &mut Level, scene: &Scene) -> Result<Uuid, Fault> {
        let ids = self.entity.find(level)?;
        let all = level.with_descendants(ids.iter().copied());
        if let Some(fixed) = all.iter().find(|it| matches!(it.role, Role::World | Role::Terrain)) {
            return Err(Fault::at(&fixed.name, "cannot be in a group"));
        }
        let inside = BTreeSet::from_iter(all.iter().map(|it| it.id));
        let members = Vec::from_iter(all.iter().filter(|it| it.parent.is_none_or(|parent| !inside.contains(&parent))));
        let first = members.first().ok_or_else(|| Fault::at("entity", "lists nothing"))?;
        if let Some(part) = members.iter().find(|it| level.groups_around(it).any(|group| group.block().is_some())) {
            return Err(Fault::at(&part.name, "is a part of a block; group the whole block"));
        }
        let solid =
            all.iter().filter_map(|it| Some(scene.instance(it.id)?.body.as_ref()?.bounds)).reduce(Bounds::union);
        let origin = solid.map_or(level.pose(first).position, |bounds| bounds.centre().with_y(bounds.min.y));
        let origin = origin.map(|metres| (metres * 1e6).round() / 1e6);

        let parent = first.parent.filter(|_| members.iter().all(|it| it.parent == first.parent));
        let name = self.name.clone().unwrap_or_else(|| level.fresh_name("Group"));
        let group = Entity::new_group(&name, parent)?.posed(Pose { position: origin, ..Pose::default() })?;
        let id = group.id;
        let placing = self.placement.or(all.iter().any(|it| it.placement().is_some()).then(Placing::default));
        level.put(match placing.filter(|_| level.groups_around(&group).next().is_none()) {
            // The lowest ground under it is not known yet, and such a group is meant to rest on that.
            Some(placing) if placing.kind == Some(Placer::Base) => placing.onto(&group, 0.0)?,
            Some(placing) => {
                placing.onto(&group, level.ground_under(origin).map_or(0.0, |ground| origin.y - ground.y))?
            }
            None => group,
        })?;
        for entity in all.iter().filter(|it| it.placement().is_some()) {
            level.put(entity.with_extra("placement", json!(null))?)?;
        }
        let group = level.entity(id).cloned();
        for member in members {
            let member = level.find(&member.id.to_string())?.clone();
            level.regroup(&member, group.as_ref())?;
        }
        Ok(id)
    }
}

/// Returns the members, which stay where they are.
pub(super) fn ungroup(level: &mut Level, groups: &Several) -> Result<Vec<Uuid>, Fault> {
    let mut freed = Vec::new();
    for id in groups.find(level)? {
        let group = level.find(&id.to_string())?.clone();
        if !group.is_group() {
            return Err(Fault::at(&group.name, "is not a group"));
        }
        let parent = group.parent.and_then(|id| level.entity(id)).cloned();
        for member in Vec::from_iter(level.children_of(Some(id)).cloned()) {
            level.regroup(&member, parent.as_ref())?;
            freed.push(member.id);
        }
        level.remove([id])?;
    }
    freed.retain(|&id| level.entity(id).is_some());
    Ok(freed)
}
