//! What the engine asks of a model. It refuses a whole project for one that breaks a rule, used or not.

use serde_json::Value;

use super::glb::{items, view_bytes, whole};

/// A mesh's triangles count once for each node that uses it.
pub(crate) const MAX_TRIANGLES: usize = 8_000_000;
pub(super) const MAX_MATERIAL_INDEX: usize = 255;
const MAX_ACCESSOR_COUNT: usize = 24_000_000;
const FLOAT: usize = 5126;
/// The attributes that the engine reads, with their types.
const ATTRIBUTES: [(&str, &str); 4] =
    [("POSITION", "VEC3"), ("NORMAL", "VEC3"), ("TEXCOORD_0", "VEC2"), ("TANGENT", "VEC4")];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BrokenRule {
    #[error("an accessor is missing")]
    MissingAccessor,
    #[error("an accessor is sparse")]
    SparseAccessor,
    #[error("an accessor has no buffer view")]
    NoBufferView,
    #[error("an accessor is empty or too long")]
    AccessorLength,
    #[error("a part is strips, fans, lines or points, and not triangles")]
    NotTriangles,
    #[error("a part uses a material beyond the first 256")]
    MaterialIndex,
    #[error("a part has no indices")]
    NoIndices,
    #[error("a part's indices are not whole triangles")]
    PartialTriangle,
    #[error("it has more than one buffer")]
    SeveralBuffers,
    #[error("it holds no triangles")]
    NoTriangles,
    #[error("a buffer view's stride does not fit its accessor")]
    Stride,
    #[error("an accessor reaches outside its data")]
    AccessorOutsideData,
    #[error("a triangle uses a vertex that is not there")]
    MissingVertex,
    #[error("{0} does not fit its part")]
    AttributeShape(String),
    #[error("{0} holds a number that is not finite")]
    NotFinite(&'static str),
    #[error("it requires the extension {0}")]
    RequiredExtension(Value),
    #[error("nodes[{0}]: has a scale of zero")]
    ZeroScale(usize),
    #[error("it has {0} triangles, and the limit is {MAX_TRIANGLES}")]
    TooManyTriangles(usize),
    #[error("meshes[{0}]: {1}")]
    InMesh(usize, Box<Self>),
}

fn require(holds: bool, rule: BrokenRule) -> Result<(), BrokenRule> {
    if holds { Ok(()) } else { Err(rule) }
}

fn accessor<'a>(root: &'a Value, index: &Value) -> Result<&'a Value, BrokenRule> {
    let found = whole(index).and_then(|index| root["accessors"].get(index)).ok_or(BrokenRule::MissingAccessor)?;
    require(found.get("sparse").is_none(), BrokenRule::SparseAccessor)?;
    require(found.get("bufferView").is_some(), BrokenRule::NoBufferView)?;
    require((1..=MAX_ACCESSOR_COUNT).contains(&count(found)), BrokenRule::AccessorLength)?;
    Ok(found)
}

fn count(accessor: &Value) -> usize {
    whole(&accessor["count"]).unwrap_or_default()
}

/// Returns how many triangles it has.
fn check_primitive(root: &Value, primitive: &Value) -> Result<usize, BrokenRule> {
    require(whole(&primitive["mode"]).unwrap_or(4) == 4, BrokenRule::NotTriangles)?;
    let material = whole(&primitive["material"]).unwrap_or_default();
    require(material <= MAX_MATERIAL_INDEX, BrokenRule::MaterialIndex)?;
    let corners = count(accessor(root, primitive.get("indices").ok_or(BrokenRule::NoIndices)?)?);
    require(corners.is_multiple_of(3), BrokenRule::PartialTriangle)?;
    let vertices = count(accessor(root, &primitive["attributes"]["POSITION"])?);
    for (name, index) in primitive["attributes"].as_object().into_iter().flatten() {
        let found = accessor(root, index)?;
        if let Some((_, kind)) = ATTRIBUTES.iter().find(|(read, _)| read == name) {
            require(found["type"] == *kind && count(found) == vertices, BrokenRule::AttributeShape(name.clone()))?;
        }
    }
    Ok(corners / 3)
}

/// Checks the rules that a model's JSON alone decides.
pub(crate) fn check_structure(root: &Value) -> Result<(), BrokenRule> {
    if let Some(name) = items(&root["extensionsRequired"]).first() {
        return Err(BrokenRule::RequiredExtension(name.clone()));
    }
    require(items(&root["buffers"]).len() <= 1, BrokenRule::SeveralBuffers)?;
    let mut triangles_by_mesh = Vec::new();
    for (index, mesh) in items(&root["meshes"]).iter().enumerate() {
        let counts = items(&mesh["primitives"]).iter().map(|primitive| check_primitive(root, primitive));
        let triangles: Result<usize, _> = counts.sum();
        triangles_by_mesh.push(triangles.map_err(|cause| BrokenRule::InMesh(index, cause.into()))?);
    }
    let mut triangles = 0;
    for (index, node) in items(&root["nodes"]).iter().enumerate() {
        if items(&node["scale"]).iter().any(|factor| factor.as_f64().is_some_and(|factor| factor as f32 == 0.0)) {
            return Err(BrokenRule::ZeroScale(index));
        }
        triangles += whole(&node["mesh"]).and_then(|mesh| triangles_by_mesh.get(mesh)).unwrap_or(&0);
    }
    if items(&root["scenes"]).is_empty() {
        triangles = triangles.max(triangles_by_mesh.iter().sum());
    }
    require(triangles > 0, BrokenRule::NoTriangles)?;
    require(triangles <= MAX_TRIANGLES, BrokenRule::TooManyTriangles(triangles))
}

/// The bytes of each element of an accessor whose elements have `lanes` numbers.
fn elements<'a>(
    root: &Value,
    binary: &'a [u8],
    accessor: &Value,
    lanes: usize,
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>, BrokenRule> {
    let size = match whole(&accessor["componentType"]) {
        Some(5120 | 5121) => lanes,
        Some(5122 | 5123) => 2 * lanes,
        _ => 4 * lanes,
    };
    let view = whole(&accessor["bufferView"]).unwrap_or_default();
    let stride = whole(&root["bufferViews"][view]["byteStride"]).unwrap_or(size);
    require((size..=256).contains(&stride), BrokenRule::Stride)?;
    let offset = whole(&accessor["byteOffset"]).unwrap_or_default();
    let length = (count(accessor) - 1) * stride + size;
    let bytes = view_bytes(root, binary, &accessor["bufferView"]).and_then(|bytes| bytes.get(offset..)?.get(..length));
    Ok(bytes.ok_or(BrokenRule::AccessorOutsideData)?.chunks(stride).map(move |element| &element[..size]))
}

fn check_data(root: &Value, binary: &[u8], primitive: &Value) -> Result<(), BrokenRule> {
    for ((name, _), lanes) in ATTRIBUTES.into_iter().zip([3, 3, 2, 4]) {
        let Some(index) = primitive["attributes"].get(name) else { continue };
        let found = accessor(root, index)?;
        let mut numbers = elements(root, binary, found, lanes)?.flat_map(|element| element.as_chunks().0);
        if whole(&found["componentType"]) == Some(FLOAT) {
            let is_finite = numbers.all(|bytes| f32::from_le_bytes(*bytes).is_finite());
            require(is_finite, BrokenRule::NotFinite(name))?;
        }
    }
    let vertices = count(accessor(root, &primitive["attributes"]["POSITION"])?);
    let little_endian = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | usize::from(byte));
    let mut indices = elements(root, binary, accessor(root, &primitive["indices"])?, 1)?.map(little_endian);
    require(indices.all(|index| index < vertices), BrokenRule::MissingVertex)
}

/// Checks all the rules, those about the binary data too.
pub(crate) fn check(root: &Value, binary: &[u8]) -> Result<(), BrokenRule> {
    check_structure(root)?;
    for (index, mesh) in items(&root["meshes"]).iter().enumerate() {
        for primitive in items(&mesh["primitives"]) {
            check_data(root, binary, primitive).map_err(|cause| BrokenRule::InMesh(index, cause.into()))?;
        }
    }
    Ok(())
}
