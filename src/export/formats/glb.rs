//! The ground, its scatter and its props as one GLB. Props with one model share its data.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::mem::offset_of;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Stride, Target, View};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Mesh, Node, Root};
use serde_json::{Value, json};

use super::spec::{FormatSpec, Writer};
use crate::assets::material::Material;
use crate::assets::model::{Map, Model, Part, Sampling, Texture, Vertex, Wrap};
use crate::export::subject::{Prop, Subject};
use crate::jobs::Progress;
use crate::space::Pose;
use crate::storage::models::glb;
use crate::storage::picture;
use crate::terrain::scatter::{MAX_INSTANCES, Planted};

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "GLB mesh",
    extensions: &["glb"],
    is_header: Some(|head| head.starts_with(b"glTF")),
    writer: Writer::Mesh { holds_models: true, write },
};

fn write(subject: &Subject, ground: Model, progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    // The vertices hold the ground's colours.
    let material = Material { base_colour: Vec3::ONE, ..subject.material };
    let ground = Prop { material, own_material: false, ..Prop::of(&subject.name, &Arc::new(ground)) };
    let count: usize = subject.terrain.scatter.plots(subject.cells()).map(|plot| plot.instances.len()).sum();
    if count > MAX_INSTANCES && !subject.scattered.is_empty() {
        let cause = format!("it has {count} scattered instances, and one GLB holds at most {MAX_INSTANCES}");
        return Err(io::Error::other(format!("{cause}; export it with --tile")));
    }
    let mut document = Document::default();
    let mut nodes = Vec::new();
    for prop in std::iter::once(&ground).chain(&subject.props) {
        progress.report("Writing", nodes.len(), subject.props.len() + 1).map_err(io::Error::other)?;
        nodes.push(document.prop(prop)?);
    }
    for (species, batch) in subject.terrain.planted(subject.cells()) {
        if let Some(models) = subject.scattered.get(&species.model) {
            nodes.push(document.scatter(&species.name, models, &batch, subject.offset)?);
        }
    }
    document.finish(nodes, out)
}

/// A GLB in the making. Whatever is added twice is written once.
#[derive(Default)]
struct Document {
    root: Root,
    binary: Vec<u8>,
    /// Primitives without a material, by the address of their part.
    geometries: HashMap<usize, Primitive>,
    /// By the address of their source.
    images: HashMap<usize, Index<gltf_json::Image>>,
    textures: HashMap<(usize, Sampling), Index<gltf_json::Texture>>,
    /// By their JSON, as the meshes are.
    materials: HashMap<String, Index<gltf_json::Material>>,
    meshes: HashMap<String, Index<Mesh>>,
}

fn accessor(view: Index<View>, offset: usize, count: usize, component: ComponentType, shape: Type) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        byte_offset: Some(offset.into()),
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(shape),
        min: None,
        max: None,
        normalized: false,
        sparse: None,
        name: None,
        extensions: None,
        extras: None,
    }
}

fn placed(mesh: Index<Mesh>, pose: Pose, scale: DVec3) -> Node {
    let rotation = pose.rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0) as f32);
    Node {
        mesh: Some(mesh),
        translation: Some(pose.position.as_vec3().into()),
        rotation: Some(gltf_json::scene::UnitQuaternion(rotation)),
        scale: Some(scale.as_vec3().into()),
        ..Node::default()
    }
}

impl Document {
    fn view(&mut self, bytes: &[u8], target: Option<Target>, stride: Option<usize>) -> Index<View> {
        let view = View {
            buffer: Index::new(0),
            byte_offset: Some(self.binary.len().into()),
            byte_length: bytes.len().into(),
            byte_stride: stride.map(Stride),
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        };
        glb::append_padded(&mut self.binary, bytes);
        self.root.push(view)
    }

    fn geometry(&mut self, part: &Part) -> Primitive {
        let address = std::ptr::from_ref(part).addr();
        if let Some(known) = self.geometries.get(&address) {
            return known.clone();
        }
        let vertices: Vec<_> = part.vertices.iter().map(glb::valid_vertex).collect();
        let view = self.view(bytemuck::cast_slice(&vertices), Some(Target::ArrayBuffer), Some(size_of::<Vertex>()));
        let floats = |offset, shape| accessor(view, offset, vertices.len(), ComponentType::F32, shape);
        let extreme = |pick: fn(Vec3, Vec3) -> Vec3| {
            vertices.iter().map(|vertex| vertex.position).reduce(pick).map(|corner| corner.to_array().into())
        };
        let positions = Accessor {
            min: extreme(Vec3::min),
            max: extreme(Vec3::max),
            ..floats(offset_of!(Vertex, position), Type::Vec3)
        };
        let attributes = [
            (Semantic::Positions, positions),
            (Semantic::Normals, floats(offset_of!(Vertex, normal), Type::Vec3)),
            (Semantic::TexCoords(0), floats(offset_of!(Vertex, uv), Type::Vec2)),
            (Semantic::Colors(0), floats(offset_of!(Vertex, colour), Type::Vec3)),
        ];
        let mut attributes =
            BTreeMap::from(attributes.map(|(semantic, accessor)| (Valid(semantic), self.root.push(accessor))));
        let tangents = (Semantic::Tangents, bytemuck::cast_slice(&part.tangents), Type::Vec4);
        let more_uvs = (1..)
            .zip(&part.more_uvs)
            .map(|(set, uvs)| (Semantic::TexCoords(set), bytemuck::cast_slice(uvs), Type::Vec2));
        for (semantic, bytes, shape) in more_uvs.chain([tangents]).filter(|(_, bytes, _)| !bytes.is_empty()) {
            let view = self.view(bytes, Some(Target::ArrayBuffer), None);
            attributes
                .insert(Valid(semantic), self.root.push(accessor(view, 0, vertices.len(), ComponentType::F32, shape)));
        }
        let view = self.view(bytemuck::cast_slice(&part.indices), Some(Target::ElementArrayBuffer), None);
        let indices = Some(self.root.push(accessor(view, 0, part.indices.len(), ComponentType::U32, Type::Scalar)));
        let primitive = Primitive {
            attributes,
            indices,
            material: None,
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        };
        self.geometries.insert(address, primitive.clone());
        primitive
    }

    /// `file` makes the PNG or the JPEG of the picture at `address`.
    fn image(
        &mut self,
        address: usize,
        file: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> io::Result<Index<gltf_json::Image>> {
        if let Some(&known) = self.images.get(&address) {
            return Ok(known);
        }
        let file = file()?;
        let kind = image::guess_format(&file).map_or("image/png", |format| format.to_mime_type());
        let image = gltf_json::Image {
            buffer_view: Some(self.view(&file, None, None)),
            mime_type: Some(gltf_json::image::MimeType(kind.into())),
            uri: None,
            name: None,
            extensions: None,
            extras: None,
        };
        Ok(*self.images.entry(address).or_insert(self.root.push(image)))
    }

    fn colour(&mut self, texture: &Texture, sampling: Sampling) -> io::Result<Value> {
        let encode = || {
            let mut png = Vec::new();
            picture::encode_png(texture, &mut png).map(|()| png)
        };
        let image = self.image(std::ptr::from_ref(texture).addr(), encode)?;
        Ok(json!({"index": self.texture(image, sampling)}))
    }

    fn map(&mut self, map: &Map) -> io::Result<Value> {
        let image = self.image(map.file.as_ptr().addr(), || Ok(map.file.to_vec()))?;
        Ok(json!({"index": self.texture(image, map.sampling), "texCoord": map.uv_set}))
    }

    fn texture(&mut self, source: Index<gltf_json::Image>, sampling: Sampling) -> Index<gltf_json::Texture> {
        let [wrap_s, wrap_t] = sampling.wraps.map(|wrap| match wrap {
            Wrap::Repeat => Valid(WrappingMode::Repeat),
            Wrap::Mirror => Valid(WrappingMode::MirroredRepeat),
            Wrap::Clamp => Valid(WrappingMode::ClampToEdge),
        });
        let mag_filter = sampling.is_nearest.then_some(Valid(MagFilter::Nearest));
        let min_filter = sampling.is_nearest.then_some(Valid(MinFilter::Nearest));
        *self.textures.entry((source.value(), sampling)).or_insert_with(|| {
            let sampler = Sampler { wrap_s, wrap_t, mag_filter, min_filter, ..Sampler::default() };
            let sampler = (sampling != Sampling::default()).then(|| self.root.push(sampler));
            self.root.push(gltf_json::Texture { source, sampler, name: None, extensions: None, extras: None })
        })
    }

    fn material(&mut self, prop: &Prop, part: &Part) -> io::Result<Index<gltf_json::Material>> {
        let plain = Part::default();
        let part = if prop.own_material { part } else { &plain };
        let Material { base_colour, metallic, roughness, emissive } =
            part.material.map_or(prop.material, |own| own.replaced(prop.model.factors.material, prop.material));
        let share = |value: f32| value.clamp(0.0, 1.0);
        let mut material = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": base_colour.extend(part.opacity.unwrap_or(1.0)).to_array().map(share),
                "metallicFactor": share(metallic), "roughnessFactor": share(roughness),
            },
            "emissiveFactor": (emissive / emissive.max_element().max(1.0)).to_array().map(share),
            "doubleSided": true,
        });
        if let Some(texture) = &part.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.colour(texture, part.sampling)?;
        }
        if let Some(map) = &part.maps.metallic_roughness {
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = self.map(map)?;
        }
        if let Some(map) = &part.maps.normal {
            material["normalTexture"] = self.map(map)?;
            material["normalTexture"]["scale"] = json!(map.strength);
        }
        if let Some(map) = &part.maps.occlusion {
            material["occlusionTexture"] = self.map(map)?;
            material["occlusionTexture"]["strength"] = json!(share(map.strength));
        }
        if let Some(map) = &part.maps.emissive {
            material["emissiveTexture"] = self.map(map)?;
        }
        if part.opacity.is_some() {
            material["alphaMode"] = json!("BLEND");
        } else if part.alpha_cutoff > 0.0 {
            material["alphaMode"] = json!("MASK");
            material["alphaCutoff"] = json!(part.alpha_cutoff);
        }
        let typed: gltf_json::Material = serde::Deserialize::deserialize(&material)?;
        Ok(*self.materials.entry(material.to_string()).or_insert_with(|| self.root.push(typed)))
    }

    fn mesh(&mut self, prop: &Prop) -> io::Result<Index<Mesh>> {
        let mut primitives = Vec::new();
        for part in prop.model.parts.iter().filter(|part| !part.indices.is_empty()) {
            let geometry = self.geometry(part);
            primitives.push(Primitive { material: Some(self.material(prop, part)?), ..geometry });
        }
        let mesh = Mesh { primitives, weights: None, name: None, extensions: None, extras: None };
        Ok(*self.meshes.entry(serde_json::to_string(&mesh)?).or_insert_with(|| self.root.push(mesh)))
    }

    fn prop(&mut self, prop: &Prop) -> io::Result<Index<Node>> {
        let node = Node { name: Some(prop.name.clone()), ..placed(self.mesh(prop)?, prop.pose, prop.scale) };
        Ok(self.root.push(node))
    }

    /// Adds one node for a species, with a child for each instance, moved by `offset`.
    fn scatter(
        &mut self,
        name: &str,
        models: &[Arc<Model>],
        batch: &[Planted],
        offset: DVec3,
    ) -> io::Result<Index<Node>> {
        let mut meshes = vec![None; models.len()];
        for index in batch.iter().map(|planted| planted.variant_among(models.len())) {
            if meshes[index].is_none() {
                meshes[index] = Some(self.mesh(&Prop::of(name, &models[index]))?);
            }
        }
        let child = |planted: &Planted| {
            let mesh = meshes[planted.variant_among(models.len())].unwrap_or(Index::new(0));
            placed(mesh, Pose { position: planted.at + offset, rotation: planted.rotation }, DVec3::splat(planted.size))
        };
        let children = batch.iter().map(|planted| self.root.push(child(planted))).collect();
        Ok(self.root.push(Node { name: Some(name.into()), children: Some(children), ..Node::default() }))
    }

    fn finish(self, nodes: Vec<Index<Node>>, out: &mut dyn Write) -> io::Result<()> {
        let Self { mut root, binary, .. } = self;
        root.asset.generator = Some("Landwright".into());
        root.scene = Some(root.push(gltf_json::Scene { nodes, name: None, extensions: None, extras: None }));
        root.push(gltf_json::Buffer {
            byte_length: binary.len().into(),
            uri: None,
            name: None,
            extensions: None,
            extras: None,
        });
        // The asset comes first, because a later export tells by the start of the file whether it may replace it.
        let mut json = serde_json::Map::from_iter([("asset".to_owned(), serde_json::Value::Null)]);
        if let serde_json::Value::Object(members) = serde_json::to_value(root)? {
            json.extend(members);
        }
        glb::join(&json.into(), &binary, out)
    }
}
