//! `*.jarviglevel`: the JSON, and the base64 of a terrain's samples.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::bulk::{self, Base64Text, Bulk};
use super::layers::{self, StoredTerrain};
pub(crate) use super::tile_text::base64;
use super::tile_text::tile_named;
use super::{FileError, companion_mark, json, samples, scatter, stand_in, text};
use crate::grid::{Layout, MAX_QUADS};
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, MAX_ENTITIES, Node, component_mut, entity_place, extension, rules};
use crate::terrain::Terrain;
use crate::terrain::scatter::Scatter;
use crate::terrain::stack::features::Feature;

pub(crate) const EXTENSION: &str = "jarviglevel";
/// How a file begins whose contents are kept by Git LFS.
pub(crate) const LFS_POINTER: &str = "version https://git-lfs";
const MAX_FILE_BYTES: u64 = 1024 * text::MEGABYTE;

pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    text::read(path, MAX_FILE_BYTES)
}

/// The first kilobyte, which holds what stands before the entities in a file of ours or the engine's.
pub(crate) fn peek(path: &Path) -> Option<String> {
    let mut head = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(std::fs::File::open(path).ok()?, 1024), &mut head).ok()?;
    Some(text::decode_lossy(&head).into_owned())
}

/// A level's UUID, if it stands near the top of the file as it usually does.
pub(crate) fn peek_uuid(path: &Path) -> Option<uuid::Uuid> {
    peek(path)?.split_once("\"level_uuid\"")?.1.split('"').nth(1)?.parse().ok()
}

/// Whether a file holds a level, be it a valid one or not.
pub(crate) fn is_level(path: &Path) -> bool {
    let is_json = peek(path).is_some_and(|head| head.chars().take(16).any(|letter| letter == '{'));
    is_json && read_text(path).is_ok_and(|text| parse_with(&text, |_, _| Ok(())).is_ok())
}

/// Reads one file by itself. Of a terrain in areas, the level has only the part that the engine is shown.
pub(crate) fn parse(text: &str) -> Result<Level, Fault> {
    parse_with(text, |header, listed| {
        let mut level = Level::read(header, stand_in::with_parents(read_entities(listed, &Bulk::default())?)?)?;
        level.derive();
        Ok(level)
    })
}

/// As [`parse_with`], but the samples stay on disk until they are decoded. If that will not do, it reads the file whole.
pub(crate) fn open_with<T>(
    path: &Path,
    read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>,
) -> Result<T, FileError> {
    let lean = Bulk::read_without_samples(path, MAX_FILE_BYTES).and_then(|(text, bulk)| {
        parse_with(&text, |header, listed| read(header, listed, &bulk)).ok().filter(|_| bulk.is_all_taken())
    });
    let whole = || {
        parse_with(&read_text(path)?, |header, listed| read(header, listed, &Bulk::default()))
            .map_err(|it| FileError::new(path, it))
    };
    lean.map_or_else(whole, Ok)
}

/// `read` is given a level's header and its entities.
pub(crate) fn parse_with<T>(
    text: &str,
    read: impl FnOnce(Json, Vec<Node<'_>>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let read_level = |mut root: Node<'_>| {
        let listed = root.list_mut("entities").map(std::mem::take);
        let mut header = root.into_owned();
        Level::check_kind(&header)?;
        companion_mark::unmark(&mut header)?;
        read(header, listed.ok_or_else(|| Fault::at("entities", "must be a list"))?)
    };
    with_json(text, read_level)
}

pub(crate) fn with_json<T>(text: &str, read: impl FnOnce(Node<'_>) -> Result<T, Fault>) -> Result<T, Fault> {
    match json::parse(text) {
        Ok(root) => read(root),
        Err(error) => match unwrapped(text).as_deref().map(json::parse) {
            Some(Ok(root)) => read(root),
            _ if text.starts_with(LFS_POINTER) => {
                Err(Fault::new("is a Git LFS pointer, not the level itself; run `git lfs pull`"))
            }
            _ => Err(Fault::new(error.to_string())),
        },
    }
}

/// The text without the line breaks that an editor has put inside base64, if it has any.
fn unwrapped(text: &str) -> Option<String> {
    let mut joined = String::new();
    let mut before = ["", ""];
    for piece in text.split_inclusive('"') {
        let key = before[0].trim_end_matches('"');
        if (bulk::KEYS.contains(&key) || key == "samples" || tile_named(key).is_some())
            && before[1].trim_end_matches('"').trim() == ":"
        {
            joined.extend(piece.split_ascii_whitespace());
        } else {
            joined.push_str(piece);
        }
        before = [before[1], piece];
    }
    (joined.len() < text.len()).then_some(joined)
}

pub(crate) fn read_entities(listed: Vec<Node<'_>>, bulk: &Bulk) -> Result<Vec<Loose>, Fault> {
    read_each(listed, |json| read_entity(json, bulk))
}

/// Reads each entity with `read`. It refuses too many entities, and names the entity in any fault.
pub(crate) fn read_each<'text>(
    listed: Vec<Node<'text>>,
    mut read: impl FnMut(Node<'text>) -> Result<Loose, Fault>,
) -> Result<Vec<Loose>, Fault> {
    if listed.len() > MAX_ENTITIES {
        return Err(Fault::at("entities", format!("there are {}, and the limit is {MAX_ENTITIES}", listed.len())));
    }
    let read = |(index, json): (usize, Node<'text>)| {
        let place = entity_place(index, &json);
        read(json).map_err(|fault| fault.inside(place))
    };
    listed.into_iter().enumerate().map(read).collect()
}

/// A Terrain component's samples, still as text.
pub(crate) struct Encoded<'text> {
    heights: Cow<'text, str>,
    classes: Cow<'text, str>,
    layers: Node<'text>,
    /// The `heights` and `layers` that we wrote, if the engine has edited them since.
    written: Node<'text>,
}

impl<'text> Encoded<'text> {
    /// Reads an entity, and sets its samples aside.
    pub(crate) fn take(mut json: Node<'text>) -> Result<(Entity, Self), Fault> {
        let [heights, classes] =
            bulk::KEYS.map(|key| match component_mut(&mut json, "Terrain").and_then(|it| it.get_mut(key)) {
                Some(Node::Text(encoded)) => std::mem::take(encoded),
                _ => Cow::Borrowed(""),
            });
        let stored = component_mut(&mut json, "Terrain").and_then(|it| it.get_mut(extension::KEY)?.take(layers::KEY));
        let written = component_mut(&mut json, "Terrain").and_then(|it| it.take(companion_mark::WRITTEN));
        let [layers, written] = [stored, written].map(|found| found.unwrap_or(Node::Null));
        Ok((Entity::read(json.into_owned())?, Self { heights, classes, layers, written }))
    }

    /// The file's finished ground, and that ground as we wrote it, if the engine has edited it since.
    pub(crate) fn finished(&self, bulk: &Bulk, flat: Terrain) -> Result<(Terrain, Option<Terrain>), Fault> {
        let written = match bulk::KEYS.map(|key| self.written[key].text()) {
            [Some(heights), Some(classes)] => {
                let written = samples::read(flat.clone(), Base64Text::Text(heights), Base64Text::Text(classes));
                Some(written.map_err(|fault| fault.inside("its companion"))?)
            }
            _ => None,
        };
        Ok((samples::read(flat, bulk.base64_text(&self.heights), bulk.base64_text(&self.classes))?, written))
    }

    /// Decodes the samples onto flat ground. The scatter is read separately.
    pub(crate) fn decode(
        &self,
        bulk: &Bulk,
        flat: Terrain,
        features: &Arc<[Feature]>,
        is_area: bool,
    ) -> Result<StoredTerrain, Fault> {
        let (finished, written) = self.finished(bulk, flat)?;
        layers::read(&finished, written.as_ref().unwrap_or(&finished), features, is_area, &self.layers)
            .map_err(|fault| fault.inside(layers::KEY).inside(extension::KEY))
    }

    pub(crate) fn drop_stack(&mut self) {
        for key in layers::stack_keys(&self.layers) {
            self.layers.remove(&key);
        }
    }

    /// An area that is opened by itself has no features to compose its layers with. They stay in its entity as they
    /// are, and its world will take any edit for another program's.
    fn keep_stack_in(&mut self, entity: &Entity) -> Result<Entity, Fault> {
        let mut kept = Json::from(json!({"grid": self.layers["grid"].to_value()}));
        for key in layers::stack_keys(&self.layers) {
            if let Some(value) = self.layers.take(&key) {
                kept.set(&key, value.into_owned());
            }
        }
        entity.with_extension(|extension| {
            if kept.get("base").is_some() {
                extension.set(layers::KEY, kept);
            }
            Ok(())
        })
    }

    /// Marks the samples as taken, for a reader that has no use for them.
    pub(crate) fn skip_samples(&self, bulk: &Bulk) {
        bulk.base64_text(&self.heights);
        bulk.base64_text(&self.classes);
    }

    pub(crate) fn scatter(&self, entity: &Entity, layout: &Layout) -> Result<Scatter, Fault> {
        let place = |fault: Fault| fault.inside(scatter::KEY).inside(layers::KEY).inside(extension::KEY);
        scatter::read(&self.layers, entity.extension(), layout).map_err(place)
    }
}

pub(crate) fn read_entity(mut json: Node<'_>, bulk: &Bulk) -> Result<Loose, Fault> {
    stand_in::reveal_terrain(&mut json);
    let (mut entity, mut encoded) = Encoded::take(json)?;
    if entity.extension().is_area() {
        entity = encoded.keep_stack_in(&entity)?;
    }
    let terrain = entity.component("Terrain").map(|component| {
        let (layout, limits) = rules::terrain_shape(component)?;
        if entity.extension().areas_for(&layout).is_some() {
            let [x, z] = layout.quads.to_array();
            return Err(Fault::new(format!(
                "is {x} x {z} quads, or has areas; within one file the limit is {MAX_QUADS} quads a side"
            )));
        }
        let flat = Terrain { surface: entity.extension().surface(), ..Terrain::flat(layout, limits, 0.0) };
        let terrain = encoded.decode(bulk, flat, &entity.extension().features, false)?.terrain;
        let mut terrain = Terrain { scatter: encoded.scatter(&entity, &layout)?, ..terrain };
        if !entity.extension().is_area() {
            terrain.drop_orphans();
        }
        Ok(terrain)
    });
    let terrain = terrain.transpose().map_err(|fault| fault.inside("Terrain"))?;
    if encoded.layers != Node::Null && terrain.as_ref().is_some_and(|it| it.stack.is_none() && !it.has_erosion_maps()) {
        // Our key may have been there only to hold weights or holes, and then it goes with them.
        entity = entity.with_extension(|_| Ok(()))?;
    }
    Ok((entity, terrain))
}

/// A level that is all in one file.
pub(crate) fn write(level: &Level, out: &mut dyn Write) -> io::Result<()> {
    let mut writing = Writing::default();
    let entities = level.entities().map(|entity| writing.entity(entity, level.terrains().get(&entity.id))).collect();
    writing.write(&root_of(level, entities), out)
}

/// The JSON of a level's file, with these entities in it.
pub(crate) fn root_of(level: &Level, entities: Vec<Json>) -> Json {
    let mut root = level.header().clone();
    if let Some(version) = root.get_mut("format_version") {
        *version = json!(level.format_version()).into();
    }
    root.set("entities", Node::List(entities));
    root
}

/// JSON with a token in the place of each terrain's samples, which are encoded only as they go out.
pub(crate) struct Writing<'a> {
    token: String,
    terrains: Vec<&'a Terrain>,
}

impl Default for Writing<'_> {
    fn default() -> Self {
        Self { token: bulk::new_token(), terrains: Vec::new() }
    }
}

impl<'a> Writing<'a> {
    /// An entity as a file holds it.
    pub(crate) fn entity(&mut self, entity: &Entity, terrain: Option<&'a Terrain>) -> Json {
        let mut json = entity.json().clone();
        if let Some((terrain, component)) = terrain.zip(component_mut(&mut json, "Terrain")) {
            for (index, key) in bulk::KEYS.into_iter().enumerate() {
                component.set(key, json!(format!("{0}{1}{0}", self.token, 2 * self.terrains.len() + index)));
            }
            self.terrains.push(terrain);
            if let Some(stored) = layers::write(terrain) {
                extension::edit(component, |extension| {
                    if terrain.stack.is_some() {
                        extension.remove(layers::KEY);
                    }
                    extension.set(layers::KEY, stored);
                });
            }
        }
        json
    }

    pub(crate) fn write(&self, root: &Json, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        json::write(root, &mut text)?;
        for (piece, is_samples) in
            String::from_utf8_lossy(&text).split(&self.token).zip([false, true].into_iter().cycle())
        {
            match piece.parse::<usize>().ok().filter(|_| is_samples).map(|index| (self.terrains[index / 2], index % 2))
            {
                None => out.write_all(piece.as_bytes())?,
                Some((terrain, 0)) => samples::write(&terrain.heights, terrain.layout.rect(), out)?,
                Some((terrain, _)) => samples::write(&terrain.paint, terrain.layout.rect(), out)?,
            }
        }
        Ok(())
    }
}
