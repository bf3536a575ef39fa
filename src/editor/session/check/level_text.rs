//! Reads files as strictly as the engine does. Landwright's own readers forgive much that it does not.

use std::path::Path;

use base64::Engine;

use crate::grid::MAX_QUADS;
use crate::level::{Entity, Fault, Json, Level, Node, component_mut, entity_place, extension, rules};
use crate::storage::{json, text};

const MAX_FILE_BYTES: u64 = 1024 * text::MEGABYTE;

pub(super) fn read_text(path: &Path) -> Result<String, Fault> {
    let file = std::fs::File::open(path).map_err(|error| Fault::new(format!("cannot be read: {error}")))?;
    let bytes = text::read_limited(file, 0, MAX_FILE_BYTES).map_err(Fault::new)?;
    match String::from_utf8(bytes) {
        Ok(text) if text.starts_with('\u{feff}') => Err(Fault::new("begins with a byte order mark; save it without")),
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(Fault::new("is not UTF-8 text; save it as UTF-8")),
    }
}

pub(super) fn parse(text: &str) -> Result<Node<'_>, Fault> {
    let root = json::parse(text).map_err(Fault::new)?;
    let mut rest = text;
    while let Some((_, escape)) = rest.split_once('\\') {
        let code = escape.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        if escape.starts_with(['b', 'f']) || code.is_some_and(|code| (0xd800..0xe000).contains(&code)) {
            let line = text[..text.len() - escape.len()].lines().count();
            return Err(Fault::new(format!(
                "line {line}: the engine does not read \\b, \\f or a surrogate pair in a text"
            )));
        }
        rest = escape.get(1..).unwrap_or_default();
    }
    if has_infinity(&root) { Err(Fault::new("a number is too large to be finite")) } else { Ok(root) }
}

fn has_infinity(node: &Node<'_>) -> bool {
    match node {
        Node::Number(spelling) => spelling.parse().is_ok_and(f64::is_infinite),
        _ => node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).any(has_infinity),
    }
}

/// The level that the engine makes of a file: nothing of ours, and its ground without samples.
pub(super) fn read_as_the_engine_does(path: &Path) -> Result<Level, Fault> {
    let text = read_text(path)?;
    read_level(parse(&text)?)
}

fn read_level(mut root: Node<'_>) -> Result<Level, Fault> {
    let listed = root.list_mut("entities").map(std::mem::take);
    let header = root.into_owned();
    Level::check_kind(&header)?;
    if header["world_settings"].get("startup_camera") == Some(&Json::Null) {
        return Err(Fault::at("world_settings > startup_camera", "must be a UUID or be left out, not null"));
    }
    let mut entities = Vec::new();
    for (index, json) in listed.ok_or_else(|| Fault::at("entities", "must be a list"))?.into_iter().enumerate() {
        let place = entity_place(index, &json);
        entities.push((read_entity(json).map_err(|fault| fault.inside(place))?, None));
    }
    let stated = header["format_version"].number().unwrap_or_default();
    let level = Level::read(header, entities)?;
    let needed = level.format_version();
    if stated < needed.into() {
        return Err(Fault::at("format_version", format!("is {stated}, and its components need {needed}")));
    }
    Ok(level)
}

fn read_entity(mut json: Node<'_>) -> Result<Entity, Fault> {
    json.remove(extension::KEY);
    let samples = component_mut(&mut json, "Terrain").map(|terrain| {
        terrain.remove(extension::KEY);
        ["heights", "layers"].map(|key| match terrain.get_mut(key) {
            Some(Node::Text(letters)) => std::mem::take(letters),
            _ => Default::default(),
        })
    });
    let entity = Entity::read(json.into_owned())?;
    if let Some((terrain, [heights, layers])) = entity.component("Terrain").zip(samples) {
        check_samples(terrain, &heights, &layers).map_err(|fault| fault.inside("Terrain"))?;
    }
    Ok(entity)
}

fn check_samples(terrain: &Json, heights: &str, layers: &str) -> Result<(), Fault> {
    let (layout, _) = rules::terrain_shape(terrain)?;
    if layout.quads.max_element() > MAX_QUADS {
        return Err(Fault::new(format!("has more than {MAX_QUADS} quads along a side")));
    }
    let padded = base64::engine::GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    let decode = |key: &str, letters: &str, bytes_each: usize| {
        let bytes = base64::engine::Simd::standard(padded).decode(letters);
        let bytes = bytes.map_err(|_| Fault::at(key, "must be padded base64 with no white space"))?;
        let found = bytes.len() / bytes_each;
        let wanted = layout.rect().count();
        if bytes.len() != wanted * bytes_each {
            return Err(Fault::at(key, format!("holds {found} samples, not {wanted}")));
        }
        Ok(bytes)
    };
    if !decode("heights", heights, 4)?.as_chunks().0.iter().all(|bytes| f32::from_le_bytes(*bytes).is_finite()) {
        return Err(Fault::at("heights", "a height is not finite"));
    }
    decode("layers", layers, 1).map(drop)
}
