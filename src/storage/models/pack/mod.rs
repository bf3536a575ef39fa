//! Packs a glTF or GLB model, with the buffers and images beside it, into one GLB.

mod atlas;
pub(crate) mod engine_form;
pub(crate) mod engine_rules;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

use base64::Engine;
use serde_json::{Value, json};

use crate::storage::{FileError, json, level_file, text};

/// For an import, with its buffers and images.
const MAX_MODEL_BYTES: u64 = 512 * text::MEGABYTE;
/// For a project's file, which may have gained indices, normals and textures on its way in.
pub(crate) const MAX_STORED_BYTES: u64 = 2048 * text::MEGABYTE;

/// Anything but a list has no items.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn whole(number: &Value) -> Option<usize> {
    number.as_u64()?.try_into().ok()
}

/// The bytes of the buffer view with this index.
fn view_bytes<'a>(root: &Value, binary: &'a [u8], index: &Value) -> Option<&'a [u8]> {
    let view = &root["bufferViews"][whole(index)?];
    binary.get(whole(&view["byteOffset"]).unwrap_or_default()..)?.get(..whole(&view["byteLength"])?)
}

/// A GLB's JSON, without reading the rest of the file.
pub(crate) fn read_json(path: &Path) -> Option<Value> {
    let (mut file, mut header) = (std::fs::File::open(path).ok()?, [0; 20]);
    file.read_exact(&mut header).ok()?;
    let length = header.strip_prefix(b"glTF").and(header[12..].first_chunk()).map(|it| u32::from_le_bytes(*it))?;
    let mut start = header.to_vec();
    file.take(length.into()).read_to_end(&mut start).ok()?;
    split(&start).ok().map(|(root, _)| root)
}

/// A GLB's JSON and its binary chunk. A `.gltf` is all JSON.
pub(crate) fn split(bytes: &[u8]) -> Result<(Value, &[u8]), String> {
    let (mut text, mut binary) = (bytes, &[][..]);
    if let Some(rest) = bytes.strip_prefix(b"glTF") {
        if !rest.starts_with(&2_u32.to_le_bytes()) {
            return Err("is not a GLB of version 2".into());
        }
        let mut rest = rest.get(8..).unwrap_or_default();
        let mut chunk = || {
            let (header, after) = rest.split_first_chunk::<8>()?;
            let (chunk, after) = after.split_at_checked(u32::from_le_bytes(*header.first_chunk()?) as usize)?;
            rest = after;
            Some(chunk)
        };
        text = chunk().ok_or("ends too soon; it may have been truncated")?;
        binary = chunk().unwrap_or_default();
    }
    let text = text::decode(text).map_err(|error| error.to_string())?;
    let root = json::parse(text.trim_end_matches('\0')).map_err(|error| error.to_string())?;
    match root["asset"]["version"].text() {
        Some(version) if version.starts_with("2.") => Ok((root.to_value(), binary)),
        _ => Err("is not a glTF 2 model".into()),
    }
}

/// For a model that is imported.
pub(crate) fn pack(path: &Path) -> Result<Vec<u8>, FileError> {
    pack_within(path, MAX_MODEL_BYTES)
}

pub(crate) fn pack_within(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let (bytes, folder) = (text::read_bytes(path, limit_bytes)?, path.parent().unwrap_or(path));
    let packed = split(&bytes).and_then(|(root, binary)| embed(root, binary, folder, limit_bytes));
    packed.map_err(|cause| FileError::new(path, cause))
}

fn objects<'a>(
    root: &'a mut Value,
    key: &str,
) -> impl Iterator<Item = (usize, &'a mut serde_json::Map<String, Value>)> {
    let items = root.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().enumerate();
    items.filter_map(|(index, item)| Some((index, item.as_object_mut()?)))
}

fn embed(mut root: Value, own_binary: &[u8], folder: &Path, limit_bytes: u64) -> Result<Vec<u8>, String> {
    let mut binary = Vec::new();
    let mut append = |bytes: &[u8]| {
        let start = binary.len();
        if (start + bytes.len()) as u64 > limit_bytes {
            return Err(format!("is larger, with its buffers and images, than the limit of {} MB", limit_bytes >> 20));
        }
        binary.extend_from_slice(bytes);
        binary.resize(binary.len().next_multiple_of(4), 0);
        Ok((start as u64, bytes.len() as u64))
    };
    let whole =
        |object: &serde_json::Map<String, Value>, key| object.get(key).and_then(Value::as_u64).unwrap_or_default();

    let mut buffers = Vec::new();
    for (index, buffer) in objects(&mut root, "buffers") {
        let uri = buffer.get("uri").and_then(Value::as_str);
        let (start, length) = match uri {
            Some(uri) => append(&fetch(uri, folder).map_err(|cause| format!("buffers[{index}]: the buffer {cause}"))?)?,
            None => append(own_binary)?,
        };
        if length < whole(buffer, "byteLength") {
            let name = uri.filter(|uri| !uri.starts_with("data:")).unwrap_or("the buffer");
            return Err(format!(
                "buffers[{index}]: {name} has {length} of its {} bytes; it may have been truncated",
                buffer["byteLength"]
            ));
        }
        buffers.push((start, length));
    }
    let mut views = Vec::new();
    for (index, view) in objects(&mut root, "bufferViews") {
        let (offset, needed) = (whole(view, "byteOffset"), whole(view, "byteLength"));
        let buffer =
            buffers.get(whole(view, "buffer") as usize).filter(|(_, length)| offset.saturating_add(needed) <= *length);
        let (start, _) = buffer.ok_or(format!("bufferViews[{index}]: lies outside its buffer"))?;
        view.extend([("buffer".into(), json!(0)), ("byteOffset".into(), json!(start + offset))]);
        views.push(Value::Object(view.clone()));
    }
    for (index, image) in objects(&mut root, "images") {
        let Some(Value::String(uri)) = image.shift_remove("uri") else { continue };
        let bytes = fetch(&uri, folder).map_err(|cause| format!("images[{index}]: the texture {cause}"))?;
        let (start, length) = append(&bytes)?;
        image.entry("name").or_insert_with(|| json!(if uri.starts_with("data:") { "embedded" } else { &uri }));
        let kind = image::guess_format(&bytes).map_or("image/png", |format| format.to_mime_type());
        image.extend([("bufferView".into(), json!(views.len())), ("mimeType".into(), json!(kind))]);
        views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": length}));
    }
    (root["buffers"], root["bufferViews"]) = (json!([{"byteLength": binary.len()}]), views.into());

    let mut glb = Vec::new();
    join(&root, &binary, &mut glb).map(|()| glb).map_err(|error| error.to_string())
}

/// The reverse of [`split`]. `binary` is a multiple of four bytes long.
pub(crate) fn join(root: &Value, binary: &[u8], out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let total =
        u32::try_from(28 + text.len() + binary.len()).map_err(|_| std::io::Error::other("a GLB holds at most 4 GB"))?;
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let header = [*b"glTF", size(2), total.to_le_bytes(), size(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &size(binary.len()), b"BIN\0", binary]
        .into_iter()
        .try_for_each(|piece| out.write_all(piece))
}

/// The bytes of a data URI or of a file near the model. The error starts with the name.
fn fetch(uri: &str, folder: &Path) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let decoded = data.split_once(";base64,").and_then(|(_, letters)| level_file::base64().decode(letters).ok());
        return decoded.ok_or_else(|| "is embedded, but not as valid base64".into());
    }
    // Exporters differ on whether they escape a name, and some write Windows separators.
    let names = [percent_encoding::percent_decode_str(uri).decode_utf8_lossy().as_ref(), uri]
        .map(|name| name.replace('\\', "/"));
    match names.iter().map(|name| folder.join(name)).find(|path| path.is_file()) {
        Some(path) => text::read_bytes(&path, MAX_MODEL_BYTES).map_err(|error| error.to_string()),
        None => Err(format!("\"{}\" is missing; it should be at {}", names[0], folder.join(&names[0]).display())),
    }
}
