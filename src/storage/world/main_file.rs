//! Writes a level's main file, in the form that the engine loads: with at most one terrain in its sight.

use std::io::{self, Write};

use base64::Engine;
use serde_json::json;

use super::{Manifests, view};
use crate::level::{Fault, Json, Level, Node, extension};
use crate::storage::level_file::{Writing, base64, root_of};
use crate::storage::{companion, stand_in};

/// In the level's own key: a patch of samples that a merge in git could not put into the area files.
const PENDING: &str = "pending";

/// Returns whether the file needs a companion.
pub(super) fn write(
    level: &Level,
    manifests: &Manifests,
    pending: Option<&[u8]>,
    out: &mut dyn Write,
) -> io::Result<bool> {
    let first = level.placed_terrains().first().map(|(entity, _, terrain)| (entity.id, *terrain));
    let view = first.filter(|(id, _)| manifests.contains_key(id)).and_then(|(_, terrain)| view::of(terrain));
    let shown_id = first.map(|(id, _)| id).filter(|id| view.is_some() || !manifests.contains_key(id));
    let is_hidden = |id| level.terrains().contains_key(&id) && Some(id) != shown_id;

    let mut writing = Writing::default();
    let mut entities = Vec::new();
    for entity in level.entities() {
        let terrain = level.terrains().get(&entity.id);
        let mut json = match (manifests.get(&entity.id).zip(terrain), &view) {
            (Some((manifest, terrain)), Some(view)) if !is_hidden(entity.id) => {
                let (shown, kept) = view::shown(entity, view).map_err(io::Error::other)?;
                let mut json = writing.entity(&shown, Some(view));
                manifest.put_into(&mut json, terrain, kept);
                json
            }
            (Some((manifest, terrain)), _) => {
                let mut json = entity.json().clone();
                let component = stand_in::take_terrain(&mut json).unwrap_or(Node::Null);
                manifest.put_into(&mut json, terrain, Node::object([("component".into(), component)]));
                json
            }
            (None, _) => writing.entity(entity, terrain),
        };
        if is_hidden(entity.id) {
            stand_in::hide_terrain(&mut json);
        }
        if let Some(parent) = entity.parent.filter(|&parent| is_hidden(parent)) {
            stand_in::hide_parent(&mut json, parent);
        }
        entities.push(json);
    }
    let mut root = root_of(level, entities);
    if let Some(patch) = pending {
        extension::edit(&mut root, |own| own.set(PENDING, json!(base64().encode(patch))));
    }
    let needs_companion = companion::mark(&mut root);
    writing.write(&root, out)?;
    Ok(needs_companion)
}

pub(super) fn take_pending(header: &mut Json) -> Result<Option<Vec<u8>>, Fault> {
    let Some(text) = header.get_mut(extension::KEY).and_then(|own| own.take(PENDING)) else { return Ok(None) };
    extension::edit(header, |_| {});
    let bytes = text.text().and_then(|text| base64().decode(text).ok());
    bytes.map(Some).ok_or_else(|| Fault::at(PENDING, "is not base64").inside(extension::KEY))
}
