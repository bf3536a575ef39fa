//! Reads one file of a level by itself, so that `git diff` can say what changed in it.

use super::main_file;
use crate::level::{Fault, Level, Node, component_mut, extension};
use crate::storage::bulk::{self, Bulk};
use crate::storage::level_file::{parse_with, read_entities};
use crate::storage::{layers, stand_in};

/// Leaves out what only repeats another file, or means nothing to a person. A world's ground is reported with its
/// areas.
pub(crate) fn parse(text: &str) -> Result<Level, Fault> {
    parse_with(text, |mut header, mut listed| {
        main_file::take_pending(&mut header)?;
        listed.iter_mut().for_each(simplify);
        Level::read(header, stand_in::with_parents(read_entities(listed, &Bulk::default())?)?)
    })
}

fn simplify(entity: &mut Node<'_>) {
    let own = component_mut(entity, "Terrain").and_then(|terrain| terrain.get_mut(extension::KEY));
    if let Some(stored) = own.filter(|own| own.get("area").is_some()).and_then(|own| own.get_mut(layers::KEY)) {
        for key in layers::stack_keys(stored) {
            stored.remove(&key);
        }
    }
    if entity[extension::KEY].get("streamed").is_none() {
        return;
    }
    let view = stand_in::take_terrain(entity);
    let Some(streamed) = entity.get_mut(extension::KEY).and_then(|own| own.get_mut("streamed")) else { return };
    for key in ["version", "hashes", "view"] {
        streamed.remove(key);
    }
    if let Some(mut whole) = view {
        for key in bulk::KEYS {
            whole.set(key, Node::Text("".into()));
        }
        whole.merge(streamed["component"].clone());
        streamed.replace("component", whole);
    }
    if let Some((translation, transform)) = streamed.take("translation").zip(component_mut(entity, "Transform")) {
        transform.replace("translation", translation);
    }
}
