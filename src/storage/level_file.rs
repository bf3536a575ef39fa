//! `*.jarviglevel`: the JSON, and the base64 of a terrain's samples.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use serde_json::json;

use super::{FileError, json, layers, text};
use crate::level::{Entity, Fault, Json, Level, MAX_ENTITIES, Node, component_mut, entity_place, record, rules};
use crate::terrain::{SampleRect, Terrain};

pub(crate) const EXTENSION: &str = "jarviglevel";
const MAX_FILE_BYTES: u64 = 1024 * text::MEGABYTE;
const SAMPLE_KEYS: [&str; 2] = ["heights", "layers"];
/// Three tiles high: a multiple of three bytes, so that each band is whole base64.
const BAND_ROWS: i32 = 192;

pub(super) fn base64() -> impl Engine {
    let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    base64::engine::Simd::standard(lenient.with_decode_allow_trailing_bits(true))
}

pub(crate) fn open(path: &Path) -> Result<Level, FileError> {
    parse(&text::read(path, MAX_FILE_BYTES)?).map_err(|fault| FileError::new(path, fault))
}

/// A level's UUID, if it stands near the top of the file as it usually does.
pub(crate) fn peek_uuid(path: &Path) -> Option<uuid::Uuid> {
    let mut head = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(std::fs::File::open(path).ok()?, 1024), &mut head).ok()?;
    String::from_utf8_lossy(&head).split_once("\"level_uuid\"")?.1.split('"').nth(1)?.parse().ok()
}

pub(crate) fn parse(text: &str) -> Result<Level, Fault> {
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

fn read_level(mut root: Node<'_>) -> Result<Level, Fault> {
    let listed = root.list_mut("entities").map(std::mem::take);
    let header = root.into_owned();
    Level::check_kind(&header)?;
    Level::read(header, read_entities(listed.ok_or_else(|| Fault::at("entities", "must be a list"))?)?)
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

fn read_entity(mut json: Node<'_>) -> Result<(Entity, Option<Terrain>), Fault> {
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
    let entity = Entity::read(json.into_owned())?;
    let terrain = entity.component("Terrain").map(|component| {
        layers::read(
            read_terrain(component, &heights, &classes)?,
            entity.record(),
            stored.as_ref().unwrap_or(&Node::Null),
        )
        .map_err(|fault| fault.inside(layers::KEY).inside(record::KEY))
    });
    Ok((entity, terrain.transpose().map_err(|fault| fault.inside("Terrain"))?))
}

fn read_terrain(component: &Json, heights: &str, layers: &str) -> Result<Terrain, Fault> {
    let (layout, limits) = rules::terrain_shape(component)?;
    let mut terrain = Terrain::flat(layout, limits, 0.0);
    let read_heights = |band: SampleRect, bytes: &[u8]| {
        let heights: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        if let Some(index) = heights.iter().position(|height| !height.is_finite()) {
            let (column, row) = (index as i32 % band.max.x, band.min.y + index as i32 / band.max.x);
            return Err(Fault::new(format!(
                "the sample in column {column}, row {row} is {}, not a finite height",
                heights[index]
            )));
        }
        terrain.heights.write(band, &heights);
        Ok(())
    };
    decode_bands(heights, layout.rect(), 4, read_heights).map_err(|fault| fault.inside("heights"))?;
    let read_classes = |band, classes: &[u8]| {
        terrain.paint.write(band, classes);
        Ok(())
    };
    decode_bands(layers, layout.rect(), 1, read_classes).map_err(|fault| fault.inside("layers"))?;
    Ok(terrain)
}

fn bands(all: SampleRect) -> impl Iterator<Item = SampleRect> {
    (0..all.max.y).step_by(BAND_ROWS as usize).map(move |z| SampleRect::rows(z, z + BAND_ROWS, all.max.x).within(all))
}

/// Checks the length before any memory is taken for samples.
fn decode_bands(
    encoded: &str,
    all: SampleRect,
    sample_bytes: usize,
    mut take: impl FnMut(SampleRect, &[u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let held_bytes = |encoded: &str| encoded.trim_end_matches('=').len() * 3 / 4;
    let encoded = match held_bytes(encoded) == all.count() * sample_bytes {
        true => Cow::Borrowed(encoded),
        false => Cow::Owned(encoded.split_ascii_whitespace().collect()),
    };
    if held_bytes(&encoded) != all.count() * sample_bytes {
        let held = held_bytes(&encoded) as f64 / sample_bytes as f64;
        let (x, z, count) = (all.max.x, all.max.y, all.count());
        return Err(Fault::new(format!("holds {held} samples, but the size and spacing need {x} x {z} = {count}")));
    }
    let (engine, mut bytes) = (base64(), Vec::new());
    let band_letters = BAND_ROWS as usize * all.max.x as usize * sample_bytes / 3 * 4;
    for (index, (band, letters)) in bands(all).zip(encoded.as_bytes().chunks(band_letters)).enumerate() {
        bytes.clear();
        if engine.decode_vec(letters, &mut bytes).is_err() || bytes.len() != band.count() * sample_bytes {
            let bad = letters.iter().position(|letter| !letter.is_ascii_alphanumeric() && !b"+/".contains(letter));
            return Err(Fault::new(format!("character {} is not base64", index * band_letters + bad.unwrap_or(0) + 1)));
        }
        take(band, &bytes)?;
    }
    Ok(())
}

pub(crate) fn write(level: &Level, out: &mut dyn Write) -> io::Result<()> {
    let mut root = level.header().clone();
    if let Some(version) = root.get_mut("format_version") {
        *version = json!(level.format_version()).into();
    }
    root.set(
        "entities",
        Node::List(
            level.entities().map(|entity| entity_with_samples(entity, level.terrains().get(&entity.id))).collect(),
        ),
    );
    json::write(&root, out)
}

/// An entity as a file holds it.
pub(crate) fn entity_with_samples(entity: &Entity, terrain: Option<&Terrain>) -> Json {
    let mut json = entity.json().clone();
    if let Some((terrain, component)) = terrain.zip(component_mut(&mut json, "Terrain")) {
        let (engine, all) = (base64(), terrain.layout.rect());
        let encoded = |sample_bytes: usize, read: &(dyn Fn(SampleRect) -> Vec<u8> + Sync)| {
            let mut letters = String::with_capacity((all.count() * sample_bytes).div_ceil(3) * 4);
            bands(all).for_each(|band| engine.encode_string(read(band), &mut letters));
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
