//! The file of a built-in model.
//!
//! A model's asset id is a hash of its file, and saved levels hold those ids. So the bytes written here must never
//! change, which is why the JSON is spelt out and not left to a library's order of keys.

use glam::Vec3;
use serde_json::json;

use super::glb::{join, valid_vertex};
use crate::assets::builtin::BuiltinModel;
use crate::assets::model::Vertex;

/// A built-in model is one part, with its colours in its vertices.
pub(crate) fn glb_of(builtin: BuiltinModel) -> std::io::Result<Vec<u8>> {
    let model = builtin.model(false);
    let part = &model.parts[0];
    let material = model.factors.material;
    let vertices: Vec<_> = part.vertices.iter().map(valid_vertex).collect();
    let vertex_bytes: &[u8] = bytemuck::cast_slice(&vertices);
    let index_bytes: &[u8] = bytemuck::cast_slice(&part.indices);
    let binary = [vertex_bytes, index_bytes].concat();

    let floats = |offset: usize, shape: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": vertices.len(), "type": shape});
    let mut positions = floats(0, "VEC3");
    positions["min"] = json!(vertices.iter().map(|vertex| vertex.position).reduce(Vec3::min));
    positions["max"] = json!(vertices.iter().map(|vertex| vertex.position).reduce(Vec3::max));
    let root = json!({
        "asset": {"version": "2.0", "generator": "Landwright"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "buffers": [{"byteLength": binary.len()}],
        "bufferViews": [
            {"byteStride": size_of::<Vertex>(), "target": 34962,
                "buffer": 0, "byteOffset": 0, "byteLength": vertex_bytes.len()},
            {"target": 34963, "buffer": 0, "byteOffset": vertex_bytes.len(), "byteLength": index_bytes.len()},
        ],
        "accessors": [
            positions, floats(12, "VEC3"), floats(24, "VEC2"), floats(32, "VEC3"),
            {"bufferView": 1, "componentType": 5125, "count": part.indices.len(), "type": "SCALAR"},
        ],
        "materials": [{
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_colour.extend(1.0),
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": material.emissive,
            "doubleSided": true,
        }],
        "meshes": [{"primitives": [{
            "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "COLOR_0": 3}, "indices": 4, "material": 0,
        }]}],
        "nodes": [{
            "mesh": 0, "translation": [0.0, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0],
            "name": builtin.name(),
        }],
    });
    let mut glb = Vec::new();
    join(&root, &binary, &mut glb)?;
    Ok(glb)
}
