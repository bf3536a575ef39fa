//! Saving a group as a prefab, and making and renewing its copies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::level::blockout::part_id;
use crate::level::{Entity, Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::storage::prefab::Prefab;

fn group<'a>(level: &'a Level, wanted: &str) -> Result<&'a std::sync::Arc<Entity>, Fault> {
    let entity = level.find(wanted)?;
    if entity.is_group() && entity.block().is_none() {
        Ok(entity)
    } else {
        Err(Fault::at(&entity.name, "is not a group; group it first"))
    }
}

/// Writes a group as it would be at the origin, unturned and at a scale of 1. Returns how many entities are in it.
pub(in crate::editor) fn save(level: &Level, entity: &str, file: &Path) -> Result<usize, Fault> {
    let mut level = level.clone();
    let group = group(&level, entity)?.clone();
    let is_this =
        |it: &Entity| it.prefab().is_some_and(|link| file.file_stem().is_some_and(|stem| stem == &*link.name));
    if let Some(copy) = level.with_descendants([group.id]).iter().find(|it| it.id != group.id && is_this(it)) {
        return Err(Fault::at(&copy.name, "is a copy of this same prefab, which cannot hold itself"));
    }
    let plain =
        group.with(json!({"parent_uuid": null}))?.with_extra("prefab", json!(null))?.posed(Default::default())?;
    let plain = plain.with_fields("Transform", &json!({"scale": DVec3::ONE}).into())?;
    // The tilt of a placer is its own, and not the prefab's.
    let upright = plain.placement().map(|it| crate::level::placement::Placement { rotation: None, ..*it });
    level.put_whole(plain.with_extra("placement", json!(upright))?)?;
    let entities = level.copies([group.id], true)?;
    Prefab::write(&entities, file).map_err(Fault::new)?;
    Ok(entities.len() - 1)
}

/// Gives a group the prefab's members in place of its own.
pub(super) fn fill(level: &mut Level, assets: &AssetLibrary, copy: Uuid, prefab: &Prefab) -> Result<(), Fault> {
    let group = level.find(&copy.to_string())?.with_extra("prefab", json!(prefab.link))?;
    let entities = assets.pasted(prefab.entities.clone())?;
    let (top, _) = &entities[0];
    let mut ids = HashMap::<_, _>::from_iter(entities.iter().map(|(it, _)| (it.id, part_id(copy, it.id.as_bytes()))));
    ids.insert(top.id, copy);
    let names = HashMap::<_, _>::from_iter(level.with_descendants([copy]).iter().map(|it| (it.id, it.name.clone())));
    level.remove(Vec::from_iter(level.children_of(Some(copy)).map(|it| it.id)))?;
    for (member, _) in &entities[1..] {
        let id = ids[&member.id];
        let name = names.get(&id).cloned().unwrap_or_else(|| level.fresh_name(&member.name));
        level.put(member.with(json!({"uuid": id, "name": name, "parent_uuid": member.parent.map(|it| ids[&it])}))?)?;
    }
    level.carry_members(copy, top.transform, group.transform)?;
    level.put(group)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UpdatePrefab {
    pub file: PathBuf,
    /// The group that the file was saved from. It becomes a copy, and stays as it is.
    pub source: Option<String>,
}

/// The copies that were made from another version of a prefab.
pub(crate) fn outdated(level: &Level, prefab: &Prefab) -> Vec<Uuid> {
    let is_older =
        |it: &Entity| it.prefab().is_some_and(|own| own.name == prefab.link.name && own.hash != prefab.link.hash);
    level.entities().filter(|it| is_older(it)).map(|it| it.id).collect()
}

impl UpdatePrefab {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let prefab = Prefab::read(&self.file).map_err(Fault::new)?;
        if let Some(source) = &self.source {
            level.put(group(level, source)?.with_extra("prefab", json!(prefab.link))?)?;
        }
        for copy in outdated(level, &prefab) {
            // It may have been inside a copy that has just been renewed.
            if level.entity(copy).is_some() {
                fill(level, assets, copy, &prefab)?;
            }
        }
        Ok(())
    }
}
