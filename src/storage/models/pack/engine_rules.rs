//! What the engine asks of a model. It refuses a whole project for one that breaks a rule, used or not.

use serde_json::Value;

use super::{items, view_bytes, whole};

/// Counted for each node that uses a mesh.
pub(crate) const MAX_TRIANGLES: usize = 8_000_000;
pub(super) const MAX_MATERIAL_INDEX: usize = 255;
const MAX_ACCESSOR_COUNT: usize = 24_000_000;
const FLOAT: usize = 5126;
/// The attributes that the engine reads, with their types.
const ATTRIBUTES: [(&str, &str); 4] =
    [("POSITION", "VEC3"), ("NORMAL", "VEC3"), ("TEXCOORD_0", "VEC2"), ("TANGENT", "VEC4")];

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn accessor<'a>(root: &'a Value, index: &Value) -> Result<&'a Value, String> {
    let found = whole(index).and_then(|index| root["accessors"].get(index)).ok_or("an accessor is missing")?;
    require(found.get("sparse").is_none(), "an accessor is sparse")?;
    require(found.get("bufferView").is_some(), "an accessor has no buffer view")?;
    require((1..=MAX_ACCESSOR_COUNT).contains(&count(found)), "an accessor is empty or too long")?;
    Ok(found)
}

fn count(accessor: &Value) -> usize {
    whole(&accessor["count"]).unwrap_or_default()
}

/// Returns how many triangles it has.
fn check_primitive(root: &Value, primitive: &Value) -> Result<usize, String> {
    require(whole(&primitive["mode"]).unwrap_or(4) == 4, "a part is strips, fans, lines or points, and not triangles")?;
    let material = whole(&primitive["material"]).unwrap_or_default();
    require(material <= MAX_MATERIAL_INDEX, "a part uses a material beyond the first 256")?;
    let corners = count(accessor(root, primitive.get("indices").ok_or("a part has no indices")?)?);
    require(corners.is_multiple_of(3), "a part's indices are not whole triangles")?;
    let vertices = count(accessor(root, &primitive["attributes"]["POSITION"])?);
    for (name, index) in primitive["attributes"].as_object().into_iter().flatten() {
        let found = accessor(root, index)?;
        if let Some((_, kind)) = ATTRIBUTES.iter().find(|(read, _)| read == name) {
            require(found["type"] == *kind && count(found) == vertices, &format!("{name} does not fit its part"))?;
        }
    }
    Ok(corners / 3)
}

/// The rules that a model's JSON decides.
pub(crate) fn check_structure(root: &Value) -> Result<(), String> {
    if let Some(name) = items(&root["extensionsRequired"]).first() {
        return Err(format!("it requires the extension {name}"));
    }
    require(items(&root["buffers"]).len() <= 1, "it has more than one buffer")?;
    let mut triangles_by_mesh = Vec::new();
    for (index, mesh) in items(&root["meshes"]).iter().enumerate() {
        let counts = items(&mesh["primitives"]).iter().map(|primitive| check_primitive(root, primitive));
        let triangles: Result<usize, _> = counts.sum();
        triangles_by_mesh.push(triangles.map_err(|cause| format!("meshes[{index}]: {cause}"))?);
    }
    let mut triangles = 0;
    for (index, node) in items(&root["nodes"]).iter().enumerate() {
        if items(&node["scale"]).iter().any(|factor| factor.as_f64().is_some_and(|factor| factor as f32 == 0.0)) {
            return Err(format!("nodes[{index}]: has a scale of zero"));
        }
        triangles += whole(&node["mesh"]).and_then(|mesh| triangles_by_mesh.get(mesh)).unwrap_or(&0);
    }
    if items(&root["scenes"]).is_empty() {
        triangles = triangles.max(triangles_by_mesh.iter().sum());
    }
    require(triangles > 0, "it holds no triangles")?;
    require(triangles <= MAX_TRIANGLES, &format!("it has {triangles} triangles, and the limit is {MAX_TRIANGLES}"))
}

/// The bytes of each element of an accessor whose elements have `lanes` numbers.
fn elements<'a>(
    root: &Value,
    binary: &'a [u8],
    accessor: &Value,
    lanes: usize,
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>, String> {
    let size = match whole(&accessor["componentType"]) {
        Some(5120 | 5121) => lanes,
        Some(5122 | 5123) => 2 * lanes,
        _ => 4 * lanes,
    };
    let view = whole(&accessor["bufferView"]).unwrap_or_default();
    let stride = whole(&root["bufferViews"][view]["byteStride"]).unwrap_or(size);
    require((size..=256).contains(&stride), "a buffer view's stride does not fit its accessor")?;
    let offset = whole(&accessor["byteOffset"]).unwrap_or_default();
    let length = (count(accessor) - 1) * stride + size;
    let bytes = view_bytes(root, binary, &accessor["bufferView"]).and_then(|bytes| bytes.get(offset..)?.get(..length));
    Ok(bytes.ok_or("an accessor reaches outside its data")?.chunks(stride).map(move |element| &element[..size]))
}

fn check_data(root: &Value, binary: &[u8], primitive: &Value) -> Result<(), String> {
    for ((name, _), lanes) in ATTRIBUTES.into_iter().zip([3, 3, 2, 4]) {
        let Some(index) = primitive["attributes"].get(name) else { continue };
        let found = accessor(root, index)?;
        let mut numbers = elements(root, binary, found, lanes)?.flat_map(|element| element.as_chunks().0);
        if whole(&found["componentType"]) == Some(FLOAT) {
            let is_finite = numbers.all(|bytes| f32::from_le_bytes(*bytes).is_finite());
            require(is_finite, &format!("{name} holds a number that is not finite"))?;
        }
    }
    let vertices = count(accessor(root, &primitive["attributes"]["POSITION"])?);
    let little_endian = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | usize::from(byte));
    let mut indices = elements(root, binary, accessor(root, &primitive["indices"])?, 1)?.map(little_endian);
    require(indices.all(|index| index < vertices), "a triangle uses a vertex that is not there")
}

/// All the rules.
pub(crate) fn check(root: &Value, binary: &[u8]) -> Result<(), String> {
    check_structure(root)?;
    for (index, mesh) in items(&root["meshes"]).iter().enumerate() {
        for primitive in items(&mesh["primitives"]) {
            check_data(root, binary, primitive).map_err(|cause| format!("meshes[{index}]: {cause}"))?;
        }
    }
    Ok(())
}
