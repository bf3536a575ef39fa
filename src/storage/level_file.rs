//! `*.jarviglevel`: the JSON, and the base64 of a terrain's samples.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use serde_json::json;

use super::{FileError, json, layers, scatter, text};
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault, Json, Level, MAX_ENTITIES, Node, component_mut, entity_place, record, rules};
use crate::terrain::features::Feature;
use crate::terrain::scatter::Scatter;
use crate::terrain::{Layout, MAX_QUADS, SampleRect, Terrain};

pub(crate) const EXTENSION: &str = "jarviglevel";
const MAX_FILE_BYTES: u64 = 1024 * text::MEGABYTE;
const SAMPLE_KEYS: [&str; 2] = ["heights", "layers"];
/// Three tiles high: a multiple of three bytes, so that each band is whole base64.
const BAND_ROWS: i32 = 192;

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
    parse_with(text, |header, listed| Level::read(header, read_entities(listed)?))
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
        if (SAMPLE_KEYS.contains(&key) || key == "samples" || layers::tile_named(key).is_some())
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

pub(crate) fn read_entities(listed: Vec<Node<'_>>) -> Result<Vec<(Entity, Option<Terrain>)>, Fault> {
    if listed.len() > MAX_ENTITIES {
        return Err(Fault::at("entities", format!("there are {}, and the limit is {MAX_ENTITIES}", listed.len())));
    }
    let read = |(index, json): (usize, Node<'_>)| {
        let place = entity_place(index, &json);
        read_entity(json).map_err(|fault| fault.inside(place))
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
            SAMPLE_KEYS.map(|key| match component_mut(&mut json, "Terrain").and_then(|it| it.get_mut(key)) {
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
    pub(super) fn decode(&self, flat: Terrain, features: &Arc<[Feature]>, is_sheet: bool) -> Result<Terrain, Fault> {
        let finished = read_terrain(flat, &self.heights, &self.classes)?;
        layers::read(finished, features, is_sheet, &self.layers)
            .map_err(|fault| fault.inside(layers::KEY).inside(record::KEY))
    }

    pub(super) fn scatter(&self, entity: &Entity, layout: &Layout) -> Result<Scatter, Fault> {
        let place = |fault: Fault| fault.inside(scatter::KEY).inside(layers::KEY).inside(record::KEY);
        scatter::read(&self.layers, entity.record(), layout).map_err(place)
    }
}

fn read_entity(json: Node<'_>) -> Result<Loose, Fault> {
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
            Terrain::flat(layout, limits, 0.0),
            &entity.record().features,
            entity.record().is_sheet(),
        )?;
        Ok(Terrain { scatter: encoded.scatter(&entity, &layout)?, ..terrain })
    });
    Ok((entity, terrain.transpose().map_err(|fault| fault.inside("Terrain"))?))
}

fn read_terrain(mut terrain: Terrain, heights: &str, layers: &str) -> Result<Terrain, Fault> {
    let all = terrain.layout.rect();
    let read_heights = |band: SampleRect, heights: &mut [f32]| {
        heights.iter_mut().for_each(|height| *height = f32::from_bits(u32::from_le(height.to_bits())));
        // A fold with no early exit vectorises.
        if !heights.iter().fold(true, |all, height| all & height.is_finite()) {
            let index = heights.iter().position(|height| !height.is_finite()).unwrap_or_default();
            let (column, row) = (index as i32 % all.size().x, band.min.y - all.min.y + index as i32 / all.size().x);
            return Err(Fault::new(format!(
                "the sample in column {column}, row {row} is {}, not a finite height",
                heights[index]
            )));
        }
        terrain.heights.write_changed(band, heights);
        Ok(())
    };
    let read_classes = |band, classes: &mut [u8]| {
        terrain.paint.write_changed(band, classes);
        Ok(())
    };
    decode_bands(heights, all, read_heights).map_err(|fault| fault.inside("heights"))?;
    decode_bands(layers, all, read_classes).map_err(|fault| fault.inside("layers"))?;
    Ok(terrain)
}

/// Checks the length before any memory is taken for samples.
fn decode_bands<T: bytemuck::Pod>(
    encoded: &str,
    all: SampleRect,
    mut take: impl FnMut(SampleRect, &mut [T]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (sample_bytes, held_bytes) = (size_of::<T>(), |encoded: &str| encoded.trim_end_matches('=').len() * 3 / 4);
    let encoded = match held_bytes(encoded) == all.count() * sample_bytes {
        true => Cow::Borrowed(encoded),
        false => Cow::Owned(encoded.split_ascii_whitespace().collect()),
    };
    if held_bytes(&encoded) != all.count() * sample_bytes {
        let held = held_bytes(&encoded) as f64 / sample_bytes as f64;
        let (x, z, count) = (all.size().x, all.size().y, all.count());
        return Err(Fault::new(format!("holds {held} samples, but the size and spacing need {x} x {z} = {count}")));
    }
    let band_samples = BAND_ROWS as usize * all.size().x as usize;
    let (engine, mut samples, band_letters) =
        (base64(), vec![T::zeroed(); band_samples + 3], band_samples * sample_bytes / 3 * 4);
    for (index, (band, letters)) in all.bands(BAND_ROWS).zip(encoded.as_bytes().chunks(band_letters)).enumerate() {
        if engine.decode_slice(letters, bytemuck::cast_slice_mut(&mut samples)).ok()
            != Some(band.count() * sample_bytes)
        {
            let bad = letters.iter().position(|letter| !letter.is_ascii_alphanumeric() && !b"+/".contains(letter));
            return Err(Fault::new(format!("character {} is not base64", index * band_letters + bad.unwrap_or(0) + 1)));
        }
        take(band, &mut samples[..band.count()])?;
    }
    Ok(())
}

/// A level that is all in one file.
pub(crate) fn write(level: &Level, out: &mut dyn Write) -> io::Result<()> {
    let entities = level.entities().map(|entity| entity_with_samples(entity, level.terrains().get(&entity.id)));
    write_with(level, entities.collect(), out)
}

pub(super) fn write_with(level: &Level, entities: Vec<Json>, out: &mut dyn Write) -> io::Result<()> {
    let mut root = level.header().clone();
    if let Some(version) = root.get_mut("format_version") {
        *version = json!(level.format_version()).into();
    }
    root.set("entities", Node::List(entities));
    json::write(&root, out)
}

/// An entity as a file holds it.
pub(crate) fn entity_with_samples(entity: &Entity, terrain: Option<&Terrain>) -> Json {
    let mut json = entity.json().clone();
    if let Some((terrain, component)) = terrain.zip(component_mut(&mut json, "Terrain")) {
        let (engine, all) = (base64(), terrain.layout.rect());
        let encoded = |sample_bytes: usize, read: &(dyn Fn(SampleRect) -> Vec<u8> + Sync)| {
            let mut letters = String::with_capacity((all.count() * sample_bytes).div_ceil(3) * 4);
            all.bands(BAND_ROWS).for_each(|band| engine.encode_string(read(band), &mut letters));
            letters
        };
        let little_endian =
            |band| terrain.heights.read(band).into_iter().map(f32::to_le_bytes).collect::<Vec<_>>().into_flattened();
        let (heights, classes) =
            rayon::join(|| encoded(4, &little_endian), || encoded(1, &|band| terrain.paint.read(band)));
        component.set("heights", Node::Text(heights.into()));
        component.set("layers", Node::Text(classes.into()));
        if component.get(record::KEY).is_some() || terrain.traces.is_some() {
            record::edit(component, |record| record.set(layers::KEY, layers::write(terrain).unwrap_or(Node::Null)));
        }
    }
    json
}
