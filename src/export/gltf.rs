//! Builds a GLB. Whatever is added twice is written once.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::look::Look;
use super::pictures::{Picture, Pictures};
use crate::assets::material::Material;
use crate::assets::model::{Map, Model, Part, Sampling, Wrap};
use crate::space::Pose;
use crate::storage::models::glb;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;
const NEAREST: u32 = 9728;

#[derive(Default, Serialize)]
pub(super) struct Node {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub extensions: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub extras: Value,
}

fn unit_rotation(pose: Pose) -> [f32; 4] {
    pose.rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0) as f32)
}

impl Node {
    pub(super) fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub(super) fn placed(self, pose: Pose, scale: DVec3) -> Self {
        Self {
            translation: Some(pose.position.as_vec3().into()),
            rotation: Some(unit_rotation(pose)),
            scale: Some(scale.as_vec3().into()),
            ..self
        }
    }
}

pub(super) struct Document<'a> {
    root: Value,
    /// As text, since there may be millions, and a tree of values takes ten times the memory.
    nodes: Vec<Box<RawValue>>,
    binary: Vec<u8>,
    pictures: &'a Pictures,
    /// If it is set, pictures are files of their own, and this comes before each one's name.
    picture_folder: Option<&'a str>,
    linked: Vec<Picture>,
    /// Primitives without a material, by the address of their part.
    geometries: HashMap<usize, Value>,
    /// By the address of their file.
    images: HashMap<usize, usize>,
    /// The index of each item of the other lists, by its list and its JSON.
    items: HashMap<(&'static str, String), usize>,
    /// They keep those addresses from being used again.
    models: HashMap<usize, Arc<Model>>,
}

impl<'a> Document<'a> {
    pub(super) fn new(pictures: &'a Pictures, picture_folder: Option<&'a str>) -> Self {
        Self {
            // The asset comes first, because a later export tells by the start of the file whether it may replace it.
            root: json!({"asset": {"generator": "Landwright", "version": "2.0"}}),
            nodes: Vec::new(),
            binary: Vec::new(),
            pictures,
            picture_folder,
            linked: Vec::new(),
            geometries: HashMap::new(),
            images: HashMap::new(),
            items: HashMap::new(),
            models: HashMap::new(),
        }
    }

    /// Adds to a top-level list, and returns the index.
    pub(super) fn item(&mut self, list: &'static str, item: Value) -> usize {
        *self.items.entry((list, item.to_string())).or_insert_with(|| glb::push(&mut self.root, list, item))
    }

    fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], kind: &str, target: Option<u32>) -> usize {
        let view = glb::add_view(&mut self.root, &mut self.binary, bytemuck::cast_slice(elements));
        if let Some(target) = target {
            self.root["bufferViews"][view]["target"] = json!(target);
        }
        let component = if kind == "SCALAR" { UNSIGNED_INT } else { FLOAT };
        let accessor = json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": kind});
        glb::push(&mut self.root, "accessors", accessor)
    }

    fn attribute<T: bytemuck::Pod>(&mut self, elements: impl Iterator<Item = T>, kind: &str) -> Value {
        self.accessor(&Vec::from_iter(elements), kind, Some(VERTEX_BUFFER)).into()
    }

    fn positions(&mut self, positions: &[Vec3]) -> usize {
        let index = self.accessor(positions, "VEC3", Some(VERTEX_BUFFER));
        self.root["accessors"][index]["min"] = json!(positions.iter().copied().reduce(Vec3::min));
        self.root["accessors"][index]["max"] = json!(positions.iter().copied().reduce(Vec3::max));
        index
    }

    fn geometry(&mut self, part: &Part) -> Value {
        let address = std::ptr::from_ref(part).addr();
        if let Some(known) = self.geometries.get(&address) {
            return known.clone();
        }
        let vertices = || part.vertices.iter().map(glb::valid_vertex);
        let mut attributes = json!({
            "POSITION": self.positions(&Vec::from_iter(vertices().map(|it| it.position))),
            "NORMAL": self.attribute(vertices().map(|it| it.normal), "VEC3"),
            "TEXCOORD_0": self.attribute(vertices().map(|it| it.uv), "VEC2"),
        });
        if vertices().any(|it| it.colour != Vec3::ONE) {
            attributes["COLOR_0"] = self.attribute(vertices().map(|it| it.colour), "VEC3");
        }
        for (set, uvs) in (1..).zip(&part.more_uvs).filter(|(_, uvs)| !uvs.is_empty()) {
            attributes[format!("TEXCOORD_{set}")] = self.attribute(uvs.iter().copied(), "VEC2");
        }
        if !part.tangents.is_empty() {
            attributes["TANGENT"] = self.attribute(part.tangents.iter().copied(), "VEC4");
        }
        let indices = self.accessor(&part.indices, "SCALAR", Some(INDEX_BUFFER));
        self.geometries.entry(address).or_insert(json!({"attributes": attributes, "indices": indices})).clone()
    }

    fn image(&mut self, picture: Picture) -> usize {
        let address = picture.0.as_ptr().addr();
        if let Some(&known) = self.images.get(&address) {
            return known;
        }
        let image = match self.picture_folder {
            Some(folder) => {
                let uri = format!("{folder}{}", picture.file_name());
                self.linked.push(picture);
                json!({"uri": uri})
            }
            None => {
                let kind = image::guess_format(&picture.0).map_or("image/png", |format| format.to_mime_type());
                json!({"bufferView": glb::add_view(&mut self.root, &mut self.binary, &picture.0), "mimeType": kind})
            }
        };
        let index = self.item("images", image);
        *self.images.entry(address).or_insert(index)
    }

    fn texture(&mut self, picture: Picture, sampling: Sampling) -> usize {
        let mut texture = json!({"source": self.image(picture)});
        if sampling != Sampling::default() {
            let [across, down] = sampling.wraps.map(|wrap| match wrap {
                Wrap::Repeat => 10497,
                Wrap::Mirror => 33648,
                Wrap::Clamp => 33071,
            });
            let mut sampler = json!({"wrapS": across, "wrapT": down});
            if sampling.is_nearest {
                sampler["magFilter"] = json!(NEAREST);
                sampler["minFilter"] = json!(NEAREST);
            }
            texture["sampler"] = json!(self.item("samplers", sampler));
        }
        self.item("textures", texture)
    }

    fn map(&mut self, map: &Map) -> Value {
        json!({"index": self.texture(Picture(map.file.clone()), map.sampling), "texCoord": map.uv_set})
    }

    fn material(&mut self, (part, factors): (&Part, Material)) -> usize {
        let Material { base_colour, metallic, roughness, emissive } = factors;
        let share = |value: f32| value.clamp(0.0, 1.0);
        let mut material = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": base_colour.extend(part.opacity.unwrap_or(1.0)).to_array().map(share),
                "metallicFactor": share(metallic),
                "roughnessFactor": share(roughness),
            },
            "emissiveFactor": (emissive / emissive.max_element().max(1.0)).to_array().map(share),
            "doubleSided": true,
        });
        if let Some(texture) = &part.texture {
            let index = self.texture(self.pictures.of(texture), part.sampling);
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": index});
        }
        if let Some(map) = &part.maps.metallic_roughness {
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = self.map(map);
        }
        if let Some(map) = &part.maps.normal {
            material["normalTexture"] = self.map(map);
            material["normalTexture"]["scale"] = json!(map.strength);
        }
        if let Some(map) = &part.maps.occlusion {
            material["occlusionTexture"] = self.map(map);
            material["occlusionTexture"]["strength"] = json!(share(map.strength));
        }
        if let Some(map) = &part.maps.emissive {
            material["emissiveTexture"] = self.map(map);
        }
        if part.opacity.is_some() {
            material["alphaMode"] = json!("BLEND");
        } else if part.alpha_cutoff > 0.0 {
            material["alphaMode"] = json!("MASK");
            material["alphaCutoff"] = json!(part.alpha_cutoff);
        }
        self.item("materials", material)
    }

    /// `None` for a model with no triangles.
    pub(super) fn mesh(&mut self, look: &Look, name: Option<&str>) -> Option<usize> {
        self.models.insert(Arc::as_ptr(&look.model).addr(), look.model.clone());
        let mut primitives = Vec::new();
        for part in look.parts() {
            let mut primitive = self.geometry(part);
            primitive["material"] = json!(self.material(look.surface(part)));
            primitives.push(primitive);
        }
        if primitives.is_empty() {
            return None;
        }
        let mut mesh = json!({"primitives": primitives});
        if let Some(name) = name {
            mesh["name"] = json!(name);
        }
        Some(self.item("meshes", mesh))
    }

    fn use_extension(&mut self, name: &str) {
        self.item("extensionsUsed", json!(name));
    }

    /// The extensions of a node whose mesh stands in each of these poses, at these sizes.
    pub(super) fn instances(&mut self, all: &[(Pose, f64)]) -> Value {
        self.use_extension("EXT_mesh_gpu_instancing");
        let translations = Vec::from_iter(all.iter().map(|(pose, _)| pose.position.as_vec3()));
        let rotations = Vec::from_iter(all.iter().map(|(pose, _)| unit_rotation(*pose)));
        let scales = Vec::from_iter(all.iter().map(|(_, size)| Vec3::splat(*size as f32)));
        json!({"EXT_mesh_gpu_instancing": {"attributes": {
            "TRANSLATION": self.accessor(&translations, "VEC3", None),
            "ROTATION": self.accessor(&rotations, "VEC4", None),
            "SCALE": self.accessor(&scales, "VEC3", None),
        }}})
    }

    /// The extensions of a node that is this light.
    pub(super) fn light(&mut self, light: Value) -> Value {
        self.use_extension("KHR_lights_punctual");
        let index = glb::push(&mut self.root["extensions"]["KHR_lights_punctual"], "lights", light);
        json!({"KHR_lights_punctual": {"light": index}})
    }

    pub(super) fn node(&mut self, node: &Node) -> usize {
        self.nodes.push(serde_json::value::to_raw_value(node).expect("a node is plain JSON"));
        self.nodes.len() - 1
    }

    /// Returns the pictures that must be written beside it.
    pub(super) fn finish(mut self, roots: &[usize], out: &mut dyn Write) -> io::Result<Vec<Picture>> {
        #[derive(Serialize)]
        struct Root {
            #[serde(flatten)]
            rest: Value,
            nodes: Vec<Box<RawValue>>,
        }
        self.root["scene"] = json!(0);
        self.root["scenes"] = json!([{"nodes": roots}]);
        if !self.binary.is_empty() {
            self.root["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        glb::join(&Root { rest: self.root, nodes: self.nodes }, &self.binary, out)?;
        Ok(self.linked)
    }
}

/// A GLB with a node for each of these models, all at the origin.
pub(super) fn file_of<'a>(
    pictures: &Pictures,
    models: impl IntoIterator<Item = (String, &'a Look)>,
) -> io::Result<Vec<u8>> {
    let mut document = Document::new(pictures, None);
    let mut roots = Vec::new();
    for (name, look) in models {
        let mesh = document.mesh(look, Some(&name));
        roots.push(document.node(&Node { mesh, ..Node::named(&name) }));
    }
    let mut file = Vec::new();
    document.finish(&roots, &mut file)?;
    Ok(file)
}
