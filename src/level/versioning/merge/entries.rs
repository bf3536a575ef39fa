//! An entry that one side has deleted, while the other worked in its layer or its mask.

use super::ConflictLog;
use crate::level::{Entity, Fault, Json};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::stack::features::Feature;

/// Reports a conflict for each such entry. Returns the merged entity, and the two sides as if no entry that stays had
/// ever been deleted.
pub(super) fn keep_painted(
    mut merged: Entity,
    entities: [Option<&std::sync::Arc<Entity>>; 2],
    base: Option<&Terrain>,
    mut sides: [Terrain; 2],
    log: &mut ConflictLog<'_>,
) -> Result<(Entity, [Terrain; 2]), Fault> {
    let Some(base) = base else { return Ok((merged, sides)) };
    for old in base.features().iter().filter(|feature| feature.kind.is_entry()) {
        let index_in = |all: &[Feature]| all.iter().position(|it| it.kind.is_entry() && it.key == old.key);
        let (keeper, index, cause) = match sides.each_ref().map(|side| index_in(side.features())) {
            [Some(index), None] => (0, index, "ours worked in it, and theirs deleted it"),
            [None, Some(index)] => (1, index, "ours deleted it, and theirs worked in it"),
            _ => continue,
        };
        let channels = [Owned::Raised, Owned::Painted, Owned::Mask].map(|kind| Channel::Owned(kind, old.key));
        let is_worked_in = channels.iter().any(|&channel| {
            base.all_areas().into_iter().any(|key| sides[keeper].area_sum(key, channel) != base.area_sum(key, channel))
        });
        if is_worked_in && index_in(&merged.extension().features).is_none() {
            let choice = log.decide(&format!("{:?} > layer {:?}", merged.name, old.id), cause.into(), None, false);
            let stored = entities[keeper].map(|entity| entity.stored_features()[index].clone());
            if let Some(stored) = stored.filter(|_| choice.pick([true, keeper == 0, keeper == 1])) {
                let mut features = merged.stored_features().to_vec();
                features.insert(index.min(features.len()), stored);
                merged = merged.with_extension(|extension| {
                    extension.replace("features", Json::List(features));
                    Ok(())
                })?;
            }
        }
        // Its samples then merge as if only one side had touched them.
        for channel in channels {
            sides[1 - keeper].copy_channel(channel, (base, channel));
        }
    }
    Ok((merged, sides))
}
