//! One area as a level of its own: its ground in its place in the scene, and the entities anchored in it.

use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use serde_json::json;
use uuid::Uuid;

use super::manifest::{reparented, unparented};
use crate::level::{
    Entity, Fault, Json, Level, Node, Pose, component_mut, entity_place, fields, record, rules, schema,
};
use crate::storage::bulk::Bulk;
use crate::storage::level_file::{Encoded, Writing};
use crate::terrain::areas::AreaKey;
use crate::terrain::features::Feature;
use crate::terrain::scatter::Scatter;
use crate::terrain::{Layout, Terrain};

/// The same for everyone who writes this area, so that their files merge.
fn own_id(terrain: Uuid, key: AreaKey, what: &str) -> Uuid {
    let hash = xxhash_rust::xxh3::xxh3_128(format!("{terrain} {} {what}", key.name()).as_bytes());
    uuid::Builder::from_custom_bytes(hash.to_be_bytes()).into_uuid()
}

/// All of a terrain's entity that its areas repeat.
pub(super) fn repeated(level: &Level, id: Uuid) -> Option<(Pose, Json)> {
    let entity = level.entity(id)?;
    let mut component = entity.component("Terrain")?.clone();
    component.remove(record::KEY);
    Some((level.pose(entity), component))
}

fn ground_entity(level: &Level, id: Uuid, key: AreaKey, part: &Terrain) -> Result<Entity, Fault> {
    let (pose, mut component) = repeated(level, id).ok_or_else(|| Fault::new("the terrain is gone"))?;
    let Layout { cells, spacing_m, chunk_quads, .. } = part.layout;
    let divides = |side: &i32| cells.size().x % side == 0 && cells.size().y % side == 0;
    let chunk = [chunk_quads].into_iter().chain((1..=128).rev()).find(divides).unwrap_or(1);
    let [width_m, depth_m, chunk_m] = [cells.size().x, cells.size().y, chunk].map(|quads| f64::from(quads) * spacing_m);
    component.merge(json!({"width_m": width_m, "depth_m": depth_m, "chunk_m": chunk_m}).into());
    record::edit(&mut component, |own| {
        own.set("area", json!({"of": id, "at": key, "unwritten_height": part.heights.blank()}));
        own.set("scatter", json!(part.dressing.species));
    });
    let centre = (part.layout.position(cells.min) + part.layout.position(cells.max)) / 2.0;
    let place = json!({"translation": pose.to_outer(DVec3::ZERO.with_xz(centre)), "rotation": pose.rotation});
    let entity =
        Entity::new(&format!("Area {}", key.name()), None, vec![schema::new_component("Transform", place), component])?;
    entity.with(json!({"uuid": own_id(id, key, "ground")}))
}

pub(super) fn write(
    level: &Level,
    id: Uuid,
    key: AreaKey,
    anchored: &[Arc<Entity>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let (part, mut writing) = (level.terrain_entity(id).map_err(io::Error::other)?.1.part(key), Writing::default());
    let mut root = || {
        let world = Entity::new("World Settings", None, vec![schema::new_component("WorldSettings", json!({}))])?;
        let world = world.with(json!({"uuid": own_id(id, key, "world")}))?;
        let mut root = Json::from(json!({
            "schema": "jarvig.level", "format_version": level.version_for(anchored.iter()).max(4),
            "level_uuid": own_id(id, key, "level"), "name": key.name(), "world_settings": {"entity": world.id},
        }));
        root.set("world_settings", schema::defaults(fields::WORLD));
        let ground = writing.entity(&ground_entity(level, id, key, &part)?, Some(&part));
        let others = anchored.iter().map(|entity| unparented(level, entity, entity.json().clone()));
        root.set("entities", Node::List([world.json().clone(), ground].into_iter().chain(others).collect()));
        Ok::<_, Fault>(root)
    };
    let root = root().map_err(io::Error::other)?;
    writing.write(&root, out)
}

/// Takes the ground out of a file's entities, and checks that it is this area's.
fn take_ground<'text>(listed: &mut Vec<Node<'text>>, layout: &Layout) -> Result<(Entity, Encoded<'text>), Fault> {
    let index = listed.iter_mut().position(|json| component_mut(json, "Terrain").is_some());
    let (entity, encoded) = Encoded::take(listed.remove(index.ok_or_else(|| Fault::new("has no terrain"))?))?;
    let component = entity.component("Terrain").unwrap_or(&Node::Null);
    let (own, [x, z]) = (rules::terrain_shape(component)?.0, layout.cells.size().to_array());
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
) -> Result<Terrain, Fault> {
    let (_, encoded) = take_ground(&mut listed, &flat.layout)?;
    encoded.decode(bulk, flat, features, false).map_err(|fault| fault.inside("Terrain"))
}

pub(super) fn read_dressing(
    header: &Json,
    mut listed: Vec<Node<'_>>,
    bulk: &Bulk,
    layout: &Layout,
) -> Result<(Vec<Entity>, Scatter), Fault> {
    let (ground, encoded) = take_ground(&mut listed, layout)?;
    encoded.pass_over(bulk);
    let is_world = |json: &Node<'_>| json["uuid"].text() == header["world_settings"]["entity"].text();
    let read = |(index, json): (usize, Node<'_>)| {
        let place = entity_place(index + 1, &json);
        let entity = Entity::read(json.into_owned()).and_then(reparented).map_err(|fault| fault.inside(&place))?;
        match entity.component("Terrain").or(entity.component("WorldSettings")) {
            Some(_) => Err(Fault::at(place, "an area holds one terrain, and one entity of world settings")),
            None => Ok(entity),
        }
    };
    let entities = listed.into_iter().enumerate().filter(|(_, json)| !is_world(json)).map(read);
    Ok((entities.collect::<Result<_, _>>()?, encoded.scatter(&ground, layout)?))
}
