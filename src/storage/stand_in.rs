//! The engine loads one terrain a level. Each further one is stored as an entity with only a Transform, which the
//! engine passes over, and has its Terrain component under our own key.

use std::collections::HashSet;

use serde_json::json;
use uuid::Uuid;

use crate::level::arrange::Loose;
use crate::level::{Fault, Json, Node, record};

const TERRAIN: &str = "terrain";
/// Names the parent of an entity under a stand-in, which the engine would refuse as one.
const UNDER: &str = "under";

/// Takes the Terrain component out of an entity's list.
pub(super) fn take_terrain<'text>(entity: &mut Node<'text>) -> Option<Node<'text>> {
    let components = entity.list_mut("components")?;
    Some(components.remove(components.iter().position(|it| it["type"].text() == Some("Terrain"))?))
}

/// Puts it back, after the Transform.
pub(super) fn put_terrain<'text>(entity: &mut Node<'text>, terrain: Node<'text>) {
    if let Some(components) = entity.list_mut("components") {
        components.insert(components.len().min(1), terrain);
    }
}

pub(super) fn hide_terrain(entity: &mut Json) {
    if let Some(terrain) = take_terrain(entity) {
        record::edit(entity, |own| own.set(TERRAIN, terrain));
    }
}

pub(super) fn reveal_terrain(entity: &mut Node<'_>) {
    if let Some(terrain) = entity.get_mut(record::KEY).and_then(|own| own.take(TERRAIN)) {
        record::edit(entity, |_| {});
        put_terrain(entity, terrain);
    }
}

pub(super) fn hide_parent(entity: &mut Json, parent: Uuid) {
    entity.set("parent_uuid", Node::Null);
    record::edit(entity, |own| own.set(UNDER, json!(parent)));
}

/// Gives those that stood under a stand-in their parent back, unless the engine has given them another.
pub(super) fn with_parents(mut entities: Vec<Loose>) -> Result<Vec<Loose>, Fault> {
    let terrains: HashSet<_> = entities.iter().filter(|(_, terrain)| terrain.is_some()).map(|(it, _)| it.id).collect();
    for (entity, _) in &mut entities {
        let Some(under) = entity.json()[record::KEY][UNDER].text() else { continue };
        let parent = entity.parent.or(under.parse().ok().filter(|id| terrains.contains(id)));
        *entity = entity.edited(|json| {
            json.set("parent_uuid", json!(parent));
            record::edit(json, |own| own.remove(UNDER));
            Ok(())
        })?;
    }
    Ok(entities)
}
