//! The engine loads one terrain a level. Each further one is stored as an entity with only a Transform, which the
//! engine passes over, and has its Terrain component under our own key.

use std::collections::HashSet;

use serde_json::json;
use uuid::Uuid;

use crate::level::arrange::Loose;
use crate::level::{Fault, Json, Node, extension};

const TERRAIN: &str = "terrain";
/// Names the parent of an entity under a stand-in, which the engine would refuse as one.
const UNDER: &str = "under";

/// Takes the Terrain component out of an entity's list.
pub(crate) fn take_terrain<'text>(entity: &mut Node<'text>) -> Option<Node<'text>> {
    let components = entity.list_mut("components")?;
    Some(components.remove(components.iter().position(|it| it["type"].text() == Some("Terrain"))?))
}

/// Puts a Terrain component back into an entity's list, after the Transform.
pub(crate) fn put_terrain<'text>(entity: &mut Node<'text>, terrain: Node<'text>) {
    if let Some(components) = entity.list_mut("components") {
        components.insert(components.len().min(1), terrain);
    }
}

pub(crate) fn hide_terrain(entity: &mut Json) {
    if let Some(terrain) = take_terrain(entity) {
        extension::edit(entity, |own| own.set(TERRAIN, terrain));
    }
}

pub(crate) fn reveal_terrain(entity: &mut Node<'_>) {
    if let Some(terrain) = entity.get_mut(extension::KEY).and_then(|own| own.take(TERRAIN)) {
        extension::edit(entity, |_| {});
        put_terrain(entity, terrain);
    }
}

pub(crate) fn hide_parent(entity: &mut Json, parent: Uuid) {
    entity.set("parent_uuid", Node::Null);
    extension::edit(entity, |own| own.set(UNDER, json!(parent)));
}

/// Gives those that stood under a stand-in their parent back, unless the engine has given them another.
pub(crate) fn with_parents(mut entities: Vec<Loose>) -> Result<Vec<Loose>, Fault> {
    let terrains: HashSet<_> = entities.iter().filter(|(_, terrain)| terrain.is_some()).map(|(it, _)| it.id).collect();
    for (entity, _) in &mut entities {
        let Some(under) = entity.json()[extension::KEY][UNDER].text() else { continue };
        let parent = entity.parent.or(under.parse().ok().filter(|id| terrains.contains(id)));
        *entity = entity.edited(|json| {
            json.set("parent_uuid", json!(parent));
            extension::edit(json, |own| own.remove(UNDER));
            Ok(())
        })?;
    }
    Ok(entities)
}
