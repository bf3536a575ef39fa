//! One area as a level of its own, with its ground in its place in the scene.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::json;
use uuid::Uuid;

use super::view;
use crate::grid::{AreaKey, Layout};
use crate::level::{Entity, Fault, Json, Level, Node, component_mut, entity_place, extension, fields, rules, schema};
use crate::space::Pose;
use crate::storage::bulk::Bulk;
use crate::storage::companion;
use crate::storage::layers::StoredTerrain;
use crate::storage::level_file::{Encoded, Writing};
use crate::terrain::Terrain;
use crate::terrain::scatter::Scatter;
use crate::terrain::stack::features::Feature;

/// The same for everyone who writes this file, so that the same ground gives the same bytes.
fn own_id(file: &str, what: &str) -> Uuid {
    let hash = xxhash_rust::xxh3::xxh3_128(format!("{file} {what}").as_bytes());
    uuid::Builder::from_custom_bytes(hash.to_be_bytes()).into_uuid()
}

fn seed_of(terrain: Uuid, key: AreaKey) -> String {
    format!("{terrain} {}", key.name())
}

pub(super) fn level_uuid(terrain: Uuid, key: AreaKey) -> Uuid {
    own_id(&seed_of(terrain, key), "level")
}

/// The parts of a terrain's entity that its area files repeat.
pub(super) fn repeated(level: &Level, id: Uuid) -> Option<(Pose, Json)> {
    let entity = level.entity(id)?;
    let mut component = entity.component("Terrain")?.clone();
    component.remove(extension::KEY);
    Some((level.pose(entity), component))
}

fn ground_entity(level: &Level, id: Uuid, key: AreaKey, part: &Terrain) -> Result<Entity, Fault> {
    let (pose, whole) = repeated(level, id).ok_or_else(|| Fault::new("the terrain is gone"))?;
    let mut component = view::component_for(&whole, &part.layout);
    let is_here = |model: &str| part.scatter.has_in(key, model);
    let species: Vec<_> = part.surface.species.iter().filter(|species| is_here(&species.model)).collect();
    extension::edit(&mut component, |own| {
        own.set("area", json!({"of": id, "at": key}));
        own.set("scatter", json!(species));
    });
    let place = json!({"translation": pose.to_outer(view::centre_of(&part.layout)), "rotation": pose.rotation});
    let entity =
        Entity::new(&format!("Area {}", key.name()), None, vec![schema::new_component("Transform", place), component])?;
    entity.with(json!({"uuid": own_id(&seed_of(id, key), "ground")}))
}

fn root(seed: &str, name: &str, ground: Option<Json>) -> Result<Json, Fault> {
    let world = Entity::new("World Settings", None, vec![schema::new_component("WorldSettings", json!({}))])?;
    let world = world.with(json!({"uuid": own_id(seed, "world")}))?;
    let mut root = Json::from(json!({
        "schema": "jarvig.level", "format_version": if ground.is_some() { 4 } else { 1 },
        "level_uuid": own_id(seed, "level"), "name": name, "world_settings": {"entity": world.id},
    }));
    root.set("world_settings", schema::defaults(fields::WORLD));
    root.set("entities", Node::List([world.json().clone()].into_iter().chain(ground).collect()));
    companion::mark(&mut root);
    Ok(root)
}

pub(super) fn write(level: &Level, id: Uuid, key: AreaKey, out: &mut dyn Write) -> io::Result<()> {
    let part = level.terrain_entity(id).map_err(io::Error::other)?.1.part(key);
    let mut writing = Writing::default();
    let ground = writing.entity(&ground_entity(level, id, key, &part).map_err(io::Error::other)?, Some(&part));
    writing.write(&root(&seed_of(id, key), &key.name(), Some(ground)).map_err(io::Error::other)?, out)
}

/// An empty level, in the place of an area that git tracks. Git asks no merge driver about a deleted file: it would
/// stop at any change to it on another branch, or take a new area for the same one renamed.
pub(super) fn write_removed(out: &mut dyn Write) -> io::Result<()> {
    Writing::default().write(&root("removed", "Removed area", None).map_err(io::Error::other)?, out)
}

/// Takes the ground out of a file's entities, and checks that it is this area's.
fn take_ground<'text>(listed: &mut Vec<Node<'text>>, layout: &Layout) -> Result<(Entity, Encoded<'text>), Fault> {
    let index = listed.iter_mut().position(|json| component_mut(json, "Terrain").is_some());
    let (entity, encoded) = Encoded::take(listed.remove(index.ok_or_else(|| Fault::new("has no terrain"))?))?;
    if let Some(other) = entity.extension().area.filter(|area| area.at != AreaKey::of(layout.cells.min)) {
        return Err(Fault::new(format!("holds the ground of another area, {}", other.at.name())));
    }
    let component = entity.component("Terrain").unwrap_or(&Node::Null);
    let own = rules::terrain_shape(component)?.0;
    let [x, z] = layout.cells.size().to_array();
    if own.quads != layout.cells.size() || own.spacing_m as f32 != layout.spacing_m as f32 {
        return Err(Fault::at("Terrain", format!("must be {x} x {z} quads of {} m", layout.spacing_m)));
    }
    Ok((entity, encoded))
}

/// `flat` is the area, with the whole terrain's sample numbers.
pub(super) fn read_ground(
    mut listed: Vec<Node<'_>>,
    bulk: &Bulk,
    flat: Terrain,
    features: &Arc<[Feature]>,
) -> Result<StoredTerrain, Fault> {
    let (entity, mut encoded) = take_ground(&mut listed, &flat.layout)?;
    let is_area = entity.extension().is_area();
    if !is_area {
        // It was given features as a level of its own, or has lost our keys. Its finished ground is all that counts.
        encoded.drop_stack();
    }
    encoded.decode(bulk, flat, features, is_area).map_err(|fault| fault.inside("Terrain"))
}

/// The entities in an area's file.
pub(super) struct AreaContents {
    pub ground: Entity,
    /// The entities that the engine has put there, or that a file of version 1 keeps. They belong in the main file.
    pub entities: Vec<Entity>,
}

/// Reads everything in an area's file but its samples.
pub(super) fn read_contents(
    header: &Json,
    mut listed: Vec<Node<'_>>,
    bulk: &Bulk,
    layout: &Layout,
) -> Result<(AreaContents, Scatter), Fault> {
    let (ground, encoded) = take_ground(&mut listed, layout)?;
    encoded.skip_samples(bulk);
    let is_world = |json: &Node<'_>| json["uuid"].text() == header["world_settings"]["entity"].text();
    let read = |(index, json): (usize, Node<'_>)| {
        let place = entity_place(index + 1, &json);
        let entity = Entity::read(json.into_owned()).map_err(|fault| fault.inside(&place))?;
        match entity.component("Terrain").or(entity.component("WorldSettings")) {
            Some(_) => Err(Fault::at(place, "an area holds one terrain, and one entity of world settings")),
            None => Ok(entity),
        }
    };
    let entities = listed.into_iter().enumerate().filter(|(_, json)| !is_world(json)).map(read);
    let entities = entities.collect::<Result<_, _>>()?;
    let scatter = encoded.scatter(&ground, layout)?;
    Ok((AreaContents { ground, entities }, scatter))
}
