//! Lets one side move a group while the other changes what is in it.
//!
//! Moving a group rewrites every member's Transform, which is no change that anyone made to the member. So the members
//! are merged as they would stand in ours' group, and then go to wherever the merged group is.

use crate::level::{Entity, Fault, Level};

fn outermost(level: &Level) -> impl Iterator<Item = &Entity> {
    level.entities().map(AsRef::as_ref).filter(|it| it.is_group() && level.groups_around(it).next().is_none())
}

/// A level whose members stand as in ours' groups. One that is where one of `models` has it takes that one's digits.
pub(super) fn as_in_ours(level: &Level, ours: &Level, models: &[&Level]) -> Result<Level, Fault> {
    let mut moved = level.clone();
    for group in outermost(level) {
        let Some(own) = ours.entity(group.id).filter(|own| own.transform != group.transform) else { continue };
        moved.carry_members(group.id, group.transform, own.transform)?;
        for member in moved.with_descendants([group.id]).into_iter().filter(|it| it.id != group.id) {
            let is_same = |it: &&std::sync::Arc<Entity>| {
                member.is_at(it.transform.pose) && member.transform.scale.abs_diff_eq(it.transform.scale, 1e-6)
            };
            let model = models.iter().filter_map(|model| model.entity(member.id)).find(is_same);
            if let Some(transform) = model.and_then(|it| it.component("Transform")) {
                moved.put(member.edited(|json| {
                    crate::level::component_mut(json, "Transform")
                        .into_iter()
                        .for_each(|own| own.clone_from(transform));
                    Ok(())
                })?)?;
            }
        }
    }
    Ok(moved)
}

pub(super) fn follow_groups(merged: &mut Level, ours: &Level) -> Result<(), Fault> {
    for own in outermost(ours) {
        let Some(group) = merged.entity(own.id).filter(|it| it.transform != own.transform).cloned() else { continue };
        merged.carry_members(own.id, own.transform, group.transform)?;
        merged.put_whole(Entity::clone(&group))?;
    }
    Ok(())
}
