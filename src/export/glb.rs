//! The ground, its scatter and its props as one GLB. Props with one model share its data.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::Subject;
use crate::assets::model::{Model, Part, Texture, Vertex};
use crate::jobs::Progress;
use crate::level::components::Material;
use crate::space::Pose;
use crate::storage::models::pack;
use crate::storage::picture;
use crate::terrain::scatter::Planted;

pub(crate) struct Prop {
    pub name: String,
    pub model: Arc<Model>,
    /// In the export's frame.
    pub pose: Pose,
    pub scale: DVec3,
    pub material: Material,
    /// Whether the model shows its own materials, with these factors in place of its first one's.
    pub own_material: bool,
}

#[derive(Default)]
struct Document {
    binary: Vec<u8>,
    /// glTF's top-level lists, by name.
    lists: serde_json::Map<String, Value>,
    /// What has been added, by its list and its JSON.
    known: HashMap<(&'static str, String), usize>,
    /// By the address of a part or a texture.
    written: HashMap<usize, Value>,
}

impl Document {
    /// The index of `item` in a list, where it is put unless its like is there.
    fn add(&mut self, list: &'static str, item: Value) -> usize {
        *self.known.entry((list, item.to_string())).or_insert_with(|| push(&mut self.lists, list, item))
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (json!(0), json!(self.binary.len()), json!(bytes.len()));
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// A primitive without its material.
    fn geometry(&mut self, part: &Part) -> Value {
        let address = std::ptr::from_ref(part).addr();
        if !self.written.contains_key(&address) {
            let valid = |vertex: &Vertex| Vertex {
                colour: vertex.colour.max(Vec3::ZERO).min(Vec3::ONE),
                uv: vertex.uv.map(|uv| if uv.is_finite() { uv } else { 0.0 }),
                ..*vertex
            };
            let vertices: Vec<_> = part.vertices.iter().map(valid).collect();
            let view =
                self.view(bytemuck::cast_slice(&vertices), json!({"byteStride": size_of::<Vertex>(), "target": 34962}));
            let floats = |offset: usize, kind: &str| json!({"bufferView": view, "byteOffset": offset, "componentType": 5126, "count": vertices.len(), "type": kind});
            let (mut positions, points) = (floats(0, "VEC3"), || vertices.iter().map(|vertex| vertex.position));
            (positions["min"], positions["max"]) =
                (json!(points().reduce(Vec3::min)), json!(points().reduce(Vec3::max)));
            let [position, normal, uv, colour] =
                [positions, floats(12, "VEC3"), floats(24, "VEC2"), floats(32, "VEC3")]
                    .map(|accessor| self.add("accessors", accessor));
            let view = self.view(bytemuck::cast_slice(&part.indices), json!({"target": 34963}));
            let indices = self.add(
                "accessors",
                json!({"bufferView": view, "componentType": 5125, "count": part.indices.len(), "type": "SCALAR"}),
            );
            self.written.insert(address, json!({"attributes": {"POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv, "COLOR_0": colour}, "indices": indices}));
        }
        self.written[&address].clone()
    }

    fn texture(&mut self, texture: &Texture) -> io::Result<Value> {
        let address = std::ptr::from_ref(texture).addr();
        if !self.written.contains_key(&address) {
            let mut png = Vec::new();
            picture::encode_png(texture, &mut png)?;
            let view = self.view(&png, json!({}));
            let image = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
            let index = self.add("textures", json!({"source": image}));
            self.written.insert(address, json!({"index": index}));
        }
        Ok(self.written[&address].clone())
    }

    fn material(&mut self, prop: &Prop, part: &Part) -> io::Result<usize> {
        let own = part.material.filter(|_| prop.own_material);
        let Material { base_colour, metallic, roughness, emissive } =
            own.map_or(prop.material, |own| own.replaced(prop.model.factors.material, prop.material));
        let share = |value: f32| value.clamp(0.0, 1.0);
        let surface = json!({"baseColorFactor": base_colour.extend(1.0).to_array().map(share), "metallicFactor": share(metallic), "roughnessFactor": share(roughness)});
        let glow = (emissive / emissive.max_element().max(1.0)).to_array().map(share);
        let mut material = json!({"pbrMetallicRoughness": surface, "emissiveFactor": glow, "doubleSided": true});
        if let Some(texture) = part.texture.as_ref().filter(|_| prop.own_material) {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(texture)?;
            if part.alpha_cutoff > 0.0 {
                (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(part.alpha_cutoff));
            }
        }
        Ok(self.add("materials", material))
    }

    fn mesh(&mut self, prop: &Prop) -> io::Result<usize> {
        let mut primitives = Vec::new();
        for part in prop.model.parts.iter().filter(|part| !part.indices.is_empty()) {
            let mut primitive = self.geometry(part);
            primitive["material"] = json!(self.material(prop, part)?);
            primitives.push(primitive);
        }
        Ok(self.add("meshes", json!({"primitives": primitives})))
    }

    fn node(&mut self, prop: &Prop) -> io::Result<usize> {
        let mut node = placed(self.mesh(prop)?, prop.pose, prop.scale);
        node["name"] = json!(prop.name);
        Ok(push(&mut self.lists, "nodes", node))
    }

    /// One node, with a child for each instance.
    fn batch(&mut self, name: &str, model: &Arc<Model>, batch: &[Planted]) -> io::Result<usize> {
        let mesh = self.mesh(&Prop::of(name, model))?;
        let child = |it: &Planted| placed(mesh, Pose { position: it.at, rotation: it.rotation }, DVec3::splat(it.size));
        let children: Vec<_> = batch.iter().map(|planted| push(&mut self.lists, "nodes", child(planted))).collect();
        Ok(push(&mut self.lists, "nodes", json!({"name": name, "children": children})))
    }

    fn finish(self, nodes: Vec<usize>, out: &mut dyn Write) -> io::Result<()> {
        let mut root = json!({"asset": {"version": "2.0", "generator": "Landwright"}, "scene": 0, "scenes": [{"nodes": nodes}], "buffers": [{"byteLength": self.binary.len()}]});
        self.lists.into_iter().for_each(|(name, list)| root[name] = list);
        pack::join(&root, &self.binary, out)
    }
}

impl Prop {
    /// A model as it is.
    fn of(name: &str, model: &Arc<Model>) -> Self {
        let material = Material { emissive: Vec3::ZERO, ..model.factors.material };
        Self {
            name: name.into(),
            model: model.clone(),
            pose: Pose::default(),
            scale: DVec3::ONE,
            material,
            own_material: true,
        }
    }
}

fn placed(mesh: usize, pose: Pose, scale: DVec3) -> Value {
    let rotation = pose.rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0));
    json!({"mesh": mesh, "translation": pose.position, "rotation": rotation, "scale": scale})
}

/// A file of one model.
pub(crate) fn glb_of(name: &str, model: &Arc<Model>) -> io::Result<Vec<u8>> {
    let (mut document, mut bytes) = (Document::default(), Vec::new());
    let node = document.node(&Prop::of(name, model))?;
    document.finish(vec![node], &mut bytes).map(|()| bytes)
}

fn push(lists: &mut serde_json::Map<String, Value>, list: &str, item: Value) -> usize {
    lists.entry(list).or_insert(json!([])).as_array_mut().map_or(0, |items| {
        items.push(item);
        items.len() - 1
    })
}

pub(crate) fn write(subject: &Subject, ground: Model, progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    // The vertices hold the ground's colours.
    let material = Material { base_colour: Vec3::ONE, ..subject.material };
    let ground = Prop { material, own_material: false, ..Prop::of(&subject.name, &Arc::new(ground)) };
    let (mut document, mut nodes) = (Document::default(), Vec::new());
    for prop in std::iter::once(&ground).chain(&subject.props) {
        progress.report("Writing", nodes.len(), subject.props.len() + 1).map_err(io::Error::other)?;
        nodes.push(document.node(prop)?);
    }
    for (species, mut batch) in subject.terrain.planted(subject.cells()) {
        for planted in &mut batch {
            planted.at += subject.offset;
        }
        nodes.extend(
            subject
                .scattered
                .get(&species.model)
                .map(|model| document.batch(&species.name, model, &batch))
                .transpose()?,
        );
    }
    document.finish(nodes, out)
}
