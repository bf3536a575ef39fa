//! A save in the engine drops every key of ours, and every entity that has only a Transform. So beside a file that
//! has any stands `FILE.landwright`, a copy of it as we last saved it. Being the same bytes, it costs git nothing.
//!
//! Such a file also carries a mark, which the engine drops too. Only a file that has lost it needs its companion.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::json;
use uuid::Uuid;

pub(crate) use super::companion_mark::mark;
use super::companion_mark::{MARK, WRITTEN, has_ours, is_dropped_by_engine, is_marked};
use super::{FileError, bulk, json, level_file};
use crate::level::{Json, Level, Node, component_mut, extension};

pub(crate) const EXTENSION: &str = "landwright";

pub(crate) fn path_of(level: &Path) -> PathBuf {
    level.with_added_extension(EXTENSION)
}

/// Whether a file begins as one that we saved with a companion.
pub(crate) fn looks_marked(path: &Path) -> bool {
    level_file::peek(path).is_some_and(|head| head.contains(&format!("\"{MARK}\": true")))
}

/// Whether a file holds data of ours and has no companion, as one from an older release does.
pub(crate) fn is_lacking(path: &Path) -> bool {
    let holds_ours = |text: String| level_file::with_json(&text, |root| Ok(has_ours(&root))).unwrap_or(false);
    !path_of(path).is_file() && level_file::read_text(path).is_ok_and(holds_ours)
}

/// A level that the engine has saved, with all of ours back in it.
pub(crate) struct Restored {
    pub text: String,
    /// The entities that the engine has changed, as we saved them but for a terrain's samples.
    pub originals: HashMap<Uuid, Json>,
}

/// `None` if the file is all that there is to read.
pub(crate) fn restore(path: &Path) -> Result<Option<Restored>, FileError> {
    let companion = path_of(path);
    if !companion.is_file() || looks_marked(path) {
        return Ok(None);
    }
    let unusable = |error: &dyn std::fmt::Display| {
        let advice = "Put the companion back, or delete it to go on with only what the engine kept";
        FileError::new(path, format!("was saved by the engine, and its companion cannot be read ({error}). {advice}"))
    };
    let read = |path: &Path| {
        let whole = |root: Node<'_>| {
            let root = root.into_owned();
            Level::check_kind(&root).map(|()| root)
        };
        level_file::with_json(&level_file::read_text(path)?, whole).map_err(|fault| FileError::new(path, fault))
    };
    let mut theirs = read(path)?;
    if is_marked(&theirs) {
        return Ok(None);
    }
    let ours = read(&companion).map_err(|error| unusable(&error))?;
    let is_same_level = same_id(&ours["level_uuid"], &theirs["level_uuid"])
        || same_id(&ours["world_settings"]["entity"], &theirs["world_settings"]["entity"]);
    if !is_marked(&ours) || !is_same_level {
        return Ok(None);
    }
    let originals = graft_level(&mut theirs, ours);
    let mut text = Vec::new();
    json::write(&theirs, &mut text).map_err(|error| unusable(&error))?;
    Ok(Some(Restored { text: super::text::decode(text).map_err(|error| unusable(&error))?, originals }))
}

fn id_of(json: &Json) -> Option<Uuid> {
    json.text()?.parse().ok()
}

fn same_id(a: &Json, b: &Json) -> bool {
    id_of(a).is_some() && id_of(a) == id_of(b)
}

/// Puts what the engine dropped from `ours` into `theirs`, which keeps all that the engine knows as the engine has it.
fn graft_level(theirs: &mut Json, mut ours: Json) -> HashMap<Uuid, Json> {
    let old = ours.list_mut("entities").map(std::mem::take).unwrap_or_default();
    graft(theirs, &ours);
    let Some(entities) = theirs.list_mut("entities") else { return HashMap::new() };
    let places: HashMap<_, _> =
        entities.iter().zip(0..).filter_map(|(it, at)| Some((id_of(&it["uuid"])?, at))).collect();
    // Those that come back, by how many of the engine's stand before them.
    let mut dropped: HashMap<usize, Vec<Json>> = HashMap::new();
    let mut originals = HashMap::new();
    let mut next = 0;
    for mut entity in old {
        let Some(id) = id_of(&entity["uuid"]) else { continue };
        if let Some(&at) = places.get(&id) {
            graft_entity(&mut entities[at], &mut entity);
            if !entities[at].means(&entity) {
                if let Some(terrain) = component_mut(&mut entity, "Terrain") {
                    for key in bulk::KEYS {
                        terrain.set(key, json!(""));
                    }
                }
                originals.insert(id, entity);
            }
            next = at + 1;
        } else if is_dropped_by_engine(&entity) || entity[extension::KEY].get("streamed").is_some() {
            // The engine shows only a part of a terrain in areas, and deleting that does not delete the whole.
            dropped.entry(next).or_default().push(entity);
        }
    }
    let back: HashSet<_> = dropped.values().flatten().filter_map(|entity| id_of(&entity["uuid"])).collect();
    for entity in dropped.values_mut().flatten() {
        if id_of(&entity["parent_uuid"]).is_some_and(|id| !places.contains_key(&id) && !back.contains(&id)) {
            entity.set("parent_uuid", Node::Null);
        }
    }
    let mut all = dropped.remove(&0).unwrap_or_default();
    for (at, entity) in std::mem::take(entities).into_iter().enumerate() {
        all.push(entity);
        all.extend(dropped.remove(&(at + 1)).into_iter().flatten());
    }
    *entities = all;
    originals
}

fn graft_entity(theirs: &mut Json, ours: &mut Json) {
    graft(theirs, ours);
    let Some((new, old)) = component_mut(theirs, "Terrain").zip(component_mut(ours, "Terrain")) else { return };
    let is_same = |key: &str| new[key] == old[key];
    if ["width_m", "depth_m", "spacing_m"].into_iter().all(is_same) && !bulk::KEYS.into_iter().all(is_same) {
        new.set(WRITTEN, Node::object(bulk::KEYS.map(|key| (key.into(), old[key].clone()))));
    }
}

/// Brings back our keys, and our spelling of each number that the engine only spelled anew.
fn graft(theirs: &mut Json, ours: &Json) {
    match (theirs, ours) {
        (Node::Object(entries), Node::Object(old)) => {
            for (index, (key, old)) in old.iter().enumerate() {
                match entries.iter_mut().find(|(name, _)| name == key) {
                    Some(_) if key == extension::KEY => {}
                    Some((_, Node::List(components))) if key == "components" => {
                        for component in components {
                            if let Some(old) = old.items().iter().find(|old| old["type"] == component["type"]) {
                                graft(component, old);
                            }
                        }
                    }
                    Some((_, new)) => graft(new, old),
                    None if key == extension::KEY => {
                        let index = index.min(entries.len());
                        entries.insert(index, (key.clone(), old.clone()));
                    }
                    None => {}
                }
            }
        }
        (Node::List(items), Node::List(old)) if items.len() == old.len() => {
            for (new, old) in items.iter_mut().zip(old) {
                graft(new, old);
            }
        }
        (new @ Node::Number(_), old) if new.respells(old) => *new = old.clone(),
        _ => {}
    }
}
