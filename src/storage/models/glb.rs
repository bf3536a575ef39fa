//! The GLB container, and lookups in a model's JSON.
//!
//! A user's model is kept as plain JSON, so that whatever Landwright does not know of survives in the project.

use std::io::Read;
use std::path::Path;

use glam::Vec3;
use serde_json::Value;

use super::error::ModelError;
use crate::assets::model::Vertex;
use crate::storage::{json, text};

/// Anything but a list has no items.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A number that can be an index or a count.
pub(crate) fn whole(number: &Value) -> Option<usize> {
    number.as_u64()?.try_into().ok()
}

/// The bytes of the buffer view with this index.
pub(super) fn view_bytes<'a>(root: &Value, binary: &'a [u8], index: &Value) -> Option<&'a [u8]> {
    let view = &root["bufferViews"][whole(index)?];
    binary.get(whole(&view["byteOffset"]).unwrap_or_default()..)?.get(..whole(&view["byteLength"])?)
}

/// The objects in a top-level list, with their indices.
pub(super) fn objects<'a>(
    root: &'a mut Value,
    key: &str,
) -> impl Iterator<Item = (usize, &'a mut serde_json::Map<String, Value>)> {
    let items = root.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().enumerate();
    items.filter_map(|(index, item)| Some((index, item.as_object_mut()?)))
}

pub(super) fn take_extension(holder: &mut serde_json::Map<String, Value>, name: &str) -> Option<Value> {
    holder.get_mut("extensions")?.as_object_mut()?.shift_remove(name)
}

/// Adds to a top-level list, and returns the index.
pub(crate) fn push(root: &mut Value, list: &str, item: Value) -> usize {
    match &mut root[list] {
        Value::Array(items) => items.push(item),
        absent => *absent = Value::Array(vec![item]),
    }
    items(&root[list]).len() - 1
}

/// Adds bytes to the one buffer, and returns the index of their view.
pub(crate) fn add_view(root: &mut Value, binary: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let view = serde_json::json!({"buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len()});
    append_padded(binary, bytes);
    push(root, "bufferViews", view)
}

/// A GLB's JSON, without reading the rest of the file.
pub(crate) fn read_json(path: &Path) -> Option<Value> {
    let mut file = std::fs::File::open(path).ok()?;
    let mut header = [0; 20];
    file.read_exact(&mut header).ok()?;
    let length = header.strip_prefix(b"glTF").and(header[12..].first_chunk()).map(|it| u32::from_le_bytes(*it))?;
    let mut start = header.to_vec();
    file.take(length.into()).read_to_end(&mut start).ok()?;
    split(&start).ok().map(|(root, _)| root)
}

/// A GLB's JSON and its binary chunk. A `.gltf` is all JSON.
pub(crate) fn split(bytes: &[u8]) -> Result<(Value, &[u8]), ModelError> {
    let mut text = bytes;
    let mut binary = &[][..];
    if let Some(rest) = bytes.strip_prefix(b"glTF") {
        if !rest.starts_with(&2_u32.to_le_bytes()) {
            return Err(ModelError::GlbVersion);
        }
        let mut rest = rest.get(8..).unwrap_or_default();
        let mut chunk = || {
            let (header, after) = rest.split_first_chunk::<8>()?;
            let (chunk, after) = after.split_at_checked(u32::from_le_bytes(*header.first_chunk()?) as usize)?;
            rest = after;
            Some(chunk)
        };
        text = chunk().ok_or(ModelError::Truncated)?;
        binary = chunk().unwrap_or_default();
    }
    let text = text::decode(text)?;
    let root = json::parse(text.trim_end_matches('\0'))?;
    match root["asset"]["version"].text() {
        Some(version) if version.starts_with("2.") => Ok((root.to_value(), binary)),
        _ => Err(ModelError::NotGltf),
    }
}

/// The reverse of [`split`]. `binary` is a multiple of four bytes long.
pub(crate) fn join(root: &impl serde::Serialize, binary: &[u8], out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let mut text = serde_json::to_vec(root)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let binary_header = if binary.is_empty() { Vec::new() } else { [size(binary.len()), *b"BIN\0"].concat() };
    let total = u32::try_from(20 + text.len() + binary_header.len() + binary.len())
        .map_err(|_| std::io::Error::other("a GLB holds at most 4 GB"))?;
    let header = [*b"glTF", size(2), total.to_le_bytes(), size(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &binary_header, binary].into_iter().try_for_each(|piece| out.write_all(piece))
}

/// Adds bytes to a binary chunk, and pads that to a multiple of four bytes.
pub(crate) fn append_padded(binary: &mut Vec<u8>, bytes: &[u8]) {
    binary.extend_from_slice(bytes);
    binary.resize(binary.len().next_multiple_of(4), 0);
}

/// A vertex as glTF allows it: with a colour from 0 to 1, and finite texture coordinates.
pub(crate) fn valid_vertex(vertex: &Vertex) -> Vertex {
    Vertex {
        colour: vertex.colour.max(Vec3::ZERO).min(Vec3::ONE),
        uv: vertex.uv.map(|uv| if uv.is_finite() { uv } else { 0.0 }),
        ..*vertex
    }
}
