//! How the main file holds a streamed terrain.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::level::{Entity, Fault, Json, Level, Node, record, typed};
use crate::storage::level_file::EXTENSION;
use crate::terrain::areas::AreaKey;

const VERSION: u32 = 1;
const KEY: &str = "streamed";
/// Names the parent of an entity under a streamed terrain, which the engine would refuse as one.
const UNDER: &str = "under";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Manifest {
    /// Begins its files' names, and tells them from another terrain's.
    pub prefix: String,
    /// The height of an area that has no file.
    pub unwritten_m: f32,
    pub has_traces: bool,
    pub files: BTreeSet<AreaKey>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    prefix: String,
    unwritten_height: f32,
    traces: bool,
    files: Vec<String>,
}

/// Whether a file is named as an area of some terrain.
pub(super) fn is_area_name(name: &str) -> bool {
    let stem = name.strip_suffix(EXTENSION).and_then(|it| it.strip_suffix('.'));
    stem.and_then(|stem| AreaKey::named(&stem[stem.rfind('x')?..])).is_some()
}

impl Manifest {
    pub(super) fn file_name(&self, key: AreaKey) -> String {
        format!("{}{}.{EXTENSION}", self.prefix, key.name())
    }

    /// A streamed terrain's entity as the main file holds it.
    pub(super) fn stand_in_for(&self, mut json: Json) -> Json {
        let components = json.list_mut("components").map(std::mem::take).unwrap_or_default();
        let (terrain, others): (Vec<_>, _) =
            components.into_iter().partition(|it| it["type"].text() == Some("Terrain"));
        let files = self.files.iter().map(|key| key.name()).collect();
        let stored = Stored {
            version: VERSION,
            prefix: self.prefix.clone(),
            unwritten_height: self.unwritten_m,
            traces: self.has_traces,
            files,
        };
        let mut stored = Json::from(json!(stored));
        terrain.into_iter().for_each(|component| stored.set("component", component));
        json.replace("components", Node::List(others));
        record::edit(&mut json, |own| own.set(KEY, stored));
        json
    }

    /// The reverse, for an entity that is such a stand-in.
    pub(super) fn take(json: &Node<'_>) -> Option<Result<(Entity, Self), Fault>> {
        let stored = json[record::KEY].get(KEY)?.clone().into_owned();
        let read = || {
            if stored["version"].number() != Some(VERSION.into()) {
                return Err(Fault::at(
                    "version",
                    format!("is {}, and this Landwright reads {VERSION}", stored["version"].brief()),
                ));
            }
            let Stored { prefix, unwritten_height, traces, files, .. } = typed(stored.to_value())?;
            if !prefix.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '_')
                || !unwritten_height.is_finite()
            {
                return Err(Fault::new("must have a prefix of hex digits and _, and a finite unwritten_height"));
            }
            let named = |name: String| {
                AreaKey::named(&name).ok_or_else(|| Fault::at("files", format!("{name:?} is not an area's name")))
            };
            let files = files.into_iter().map(named).collect::<Result<_, _>>()?;
            if stored["component"]["type"].text() != Some("Terrain") {
                return Err(Fault::at("component", "must be a Terrain component"));
            }
            Ok(Self { prefix, unwritten_m: unwritten_height, has_traces: traces, files })
        };
        Some(read().map_err(|fault| fault.inside(KEY).inside(record::KEY)).and_then(|manifest| {
            let mut json = json.clone().into_owned();
            record::edit(&mut json, |own| own.remove(KEY));
            json.list_mut("components").into_iter().for_each(|components| components.push(stored["component"].clone()));
            Ok((Entity::read(json)?, manifest))
        }))
    }
}

/// An entity's JSON, taken out from under a streamed terrain.
pub(super) fn unparented(level: &Level, entity: &Entity, mut json: Json) -> Json {
    if let Some(parent) = entity.parent.filter(|id| level.terrains().get(id).is_some_and(|it| it.is_streamed())) {
        json.set("parent_uuid", Node::Null);
        record::edit(&mut json, |own| own.set(UNDER, json!(parent)));
    }
    json
}

/// The reverse.
pub(super) fn reparented(entity: Entity) -> Result<Entity, Fault> {
    let parent: Option<Uuid> = entity.json()[record::KEY][UNDER].text().and_then(|id| id.parse().ok());
    match parent {
        None => Ok(entity),
        Some(parent) => entity.edited(|json| {
            json.set("parent_uuid", json!(entity.parent.unwrap_or(parent)));
            record::edit(json, |own| own.remove(UNDER));
            Ok(())
        }),
    }
}
