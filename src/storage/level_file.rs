//! `*.jarviglevel`: the JSON, and the base64 of a terrain's samples.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use serde_json::json;

use super::bulk::{self, Bulk};
use super::{FileError, json, layers, samples, scatter, text};
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, MAX_ENTITIES, Node, component_mut, entity_place, record, rules};
use crate::terrain::features::Feature;
use crate::terrain::scatter::Scatter;
use crate::terrain::{Layout, MAX_QUADS, Terrain};

pub(crate) const EXTENSION: &str = "jarviglevel";
const MAX_FILE_BYTES: u64 = 1024 * text::MEGABYTE;

pub(crate) fn base64() -> impl Engine {
    let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    base64::engine::Simd::standard(lenient.with_decode_allow_trailing_bits(true))
}

pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    text::read(path, MAX_FILE_BYTES)
}

/// A level's UUID, if it stands near the top of the file as it usually does.
pub(crate) fn peek_uuid(path: &Path) -> Option<uuid::Uuid> {
    let mut head = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(std::fs::File::open(path).ok()?, 1024), &mut head).ok()?;
    String::from_utf8_lossy(&head).split_once("\"level_uuid\"")?.1.split('"').nth(1)?.parse().ok()
}

/// A level that is all in one file.
pub(crate) fn parse(text: &str) -> Result<Level, Fault> {
    parse_with(text, |header, listed| Level::read(header, read_entities(listed, &Bulk::default())?))
}

/// As [`parse_with`], but the samples stay on disk until they are decoded. If that will not do, it reads the file whole.
pub(super) fn open_with<T>(
    path: &Path,
    read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>,
) -> Result<T, FileError> {
    let lean = Bulk::set_aside(path, MAX_FILE_BYTES).and_then(|(text, bulk)| {
        parse_with(&text, |header, listed| read(header, listed, &bulk)).ok().filter(|_| bulk.is_all_taken())
    });
    let whole = || {
        parse_with(&read_text(path)?, |header, listed| read(header, listed, &Bulk::default()))
            .map_err(|it| FileError::new(path, it))
    };
    lean.map_or_else(whole, Ok)
}

/// `read` is given a level's header and its entities.
pub(super) fn parse_with<T>(
    text: &str,
    read: impl FnOnce(Json, Vec<Node<'_>>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let read_level = |mut root: Node<'_>| {
        let listed = root.list_mut("entities").map(std::mem::take);
        let header = root.into_owned();
        Level::check_kind(&header)?;
        read(header, listed.ok_or_else(|| Fault::at("entities", "must be a list"))?)
    };
    match json::parse(text) {
        Ok(root) => read_level(root),
        Err(error) => match unwrapped(text).as_deref().map(json::parse) {
            Some(Ok(root)) => read_level(root),
            _ if text.starts_with("version https://git-lfs") => {
                Err(Fault::new("is a Git LFS pointer, not the level itself; run `git lfs pull`"))
            }
            _ => Err(Fault::new(error.to_string())),
        },
    }
}

/// The text without the line breaks that an editor has put inside base64, if it has any.
fn unwrapped(text: &str) -> Option<String> {
    let (mut mended, mut before) = (String::new(), ["", ""]);
    for piece in text.split_inclusive('"') {
        let key = before[0].trim_end_matches('"');
        if (bulk::KEYS.contains(&key) || key == "samples" || layers::tile_named(key).is_some())
            && before[1].trim_end_matches('"').trim() == ":"
        {
            mended.extend(piece.split_ascii_whitespace());
        } else {
            mended.push_str(piece);
        }
        before = [before[1], piece];
    }
    (mended.len() < text.len()).then_some(mended)
}

pub(super) fn read_entities(listed: Vec<Node<'_>>, bulk: &Bulk) -> Result<Vec<(Entity, Option<Terrain>)>, Fault> {
    if listed.len() > MAX_ENTITIES {
        return Err(Fault::at("entities", format!("there are {}, and the limit is {MAX_ENTITIES}", listed.len())));
    }
    let read = |(index, json): (usize, Node<'_>)| {
        let place = entity_place(index, &json);
        read_entity(json, bulk).map_err(|fault| fault.inside(place))
    };
    listed.into_iter().enumerate().map(read).collect()
}

/// A Terrain component's samples, still as text.
pub(super) struct Encoded<'text> {
    heights: Cow<'text, str>,
    classes: Cow<'text, str>,
    pub layers: Node<'text>,
}

impl<'text> Encoded<'text> {
    /// Reads an entity, and sets its samples aside.
    pub(super) fn take(mut json: Node<'text>) -> Result<(Entity, Self), Fault> {
        let [heights, classes] =
            bulk::KEYS.map(|key| match component_mut(&mut json, "Terrain").and_then(|it| it.get_mut(key)) {
                Some(Node::Text(encoded)) => std::mem::take(encoded),
                _ => Cow::Borrowed(""),
            });
        let stored = component_mut(&mut json, "Terrain").and_then(|it| it.get_mut(record::KEY)).and_then(|record| {
            let stored = std::mem::replace(record.get_mut(layers::KEY)?, Node::Null);
            record.remove(layers::KEY);
            Some(stored)
        });
        Ok((Entity::read(json.into_owned())?, Self { heights, classes, layers: stored.unwrap_or(Node::Null) }))
    }

    /// Onto flat ground, without its scatter.
    pub(super) fn decode(
        &self,
        bulk: &Bulk,
        flat: Terrain,
        features: &Arc<[Feature]>,
        is_sheet: bool,
    ) -> Result<Terrain, Fault> {
        let finished = samples::read(flat, bulk.letters(&self.heights), bulk.letters(&self.classes))?;
        layers::read(finished, features, is_sheet, &self.layers)
            .map_err(|fault| fault.inside(layers::KEY).inside(record::KEY))
    }

    /// For a reader that has no use for the samples.
    pub(super) fn pass_over(&self, bulk: &Bulk) {
        bulk.letters(&self.heights);
        bulk.letters(&self.classes);
    }

    pub(super) fn scatter(&self, entity: &Entity, layout: &Layout) -> Result<Scatter, Fault> {
        let place = |fault: Fault| fault.inside(scatter::KEY).inside(layers::KEY).inside(record::KEY);
        scatter::read(&self.layers, entity.record(), layout).map_err(place)
    }
}

fn read_entity(json: Node<'_>, bulk: &Bulk) -> Result<Loose, Fault> {
    let (entity, encoded) = Encoded::take(json)?;
    let terrain = entity.component("Terrain").map(|component| {
        let (layout, limits) = rules::terrain_shape(component)?;
        if entity.record().areas_for(&layout).is_some() {
            let [x, z] = layout.quads.to_array();
            return Err(Fault::new(format!(
                "is {x} x {z} quads, or has areas; within one file the limit is {MAX_QUADS} quads a side"
            )));
        }
        let terrain = encoded.decode(
            bulk,
            Terrain::flat(layout, limits, 0.0),
            &entity.record().features,
            entity.record().is_sheet(),
        )?;
        Ok(Terrain { scatter: encoded.scatter(&entity, &layout)?, ..terrain })
    });
    Ok((entity, terrain.transpose().map_err(|fault| fault.inside("Terrain"))?))
}

/// A level that is all in one file.
pub(crate) fn write(level: &Level, out: &mut dyn Write) -> io::Result<()> {
    let mut writing = Writing::default();
    let entities = level.entities().map(|entity| writing.entity(entity, level.terrains().get(&entity.id))).collect();
    writing.level(level, entities, out)
}

/// JSON with a token in the place of each terrain's samples, which are encoded only as they go out.
pub(super) struct Writing<'a> {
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
    pub(super) fn entity(&mut self, entity: &Entity, terrain: Option<&'a Terrain>) -> Json {
        let mut json = entity.json().clone();
        if let Some((terrain, component)) = terrain.zip(component_mut(&mut json, "Terrain")) {
            for (index, key) in bulk::KEYS.into_iter().enumerate() {
                component.set(key, json!(format!("{0}{1}{0}", self.token, 2 * self.terrains.len() + index)));
            }
            self.terrains.push(terrain);
            if component.get(record::KEY).is_some() || terrain.traces.is_some() {
                record::edit(component, |record| record.set(layers::KEY, layers::write(terrain).unwrap_or(Node::Null)));
            }
        }
        json
    }

    pub(super) fn level(&self, level: &Level, entities: Vec<Json>, out: &mut dyn Write) -> io::Result<()> {
        let mut root = level.header().clone();
        if let Some(version) = root.get_mut("format_version") {
            *version = json!(level.format_version()).into();
        }
        root.set("entities", Node::List(entities));
        self.write(&root, out)
    }

    pub(super) fn write(&self, root: &Json, out: &mut dyn Write) -> io::Result<()> {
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
