//! Reads a packed GLB as one static model: its scene's meshes in place, a part for each material.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::error::{MeshError, ModelError};
use super::glb;
use crate::assets::material::Material;
use crate::assets::model::{Factors, Model, Part, Texture, Vertex};
use crate::storage::picture;

pub(crate) const MAX_VERTICES: usize = 10_000_000;
/// The starts of the names of the extensions that a model may require.
/// The rest of a material's extensions only change its look.
const UNDERSTOOD: [&str; 2] = ["KHR_texture_transform", "KHR_materials_"];

pub(crate) fn read(file: &[u8]) -> Result<Model, ModelError> {
    let (mut root, binary) = glb::split(file)?;
    let required = root["extensionsRequired"].take();
    let mut required = required.as_array().into_iter().flatten().filter_map(|name| name.as_str());
    if let Some(name) = required.find(|name| !UNDERSTOOD.iter().any(|known| name.starts_with(known))) {
        return Err(ModelError::Extension(name.into()));
    }
    // What a static model does not use need not be valid.
    if let Some(root) = root.as_object_mut() {
        root.retain(|key, _| !["extensionsRequired", "animations"].contains(&key.as_str()));
    }
    // Where the engine is given less than all of a mesh, its extras hold the whole.
    for mesh in root.get_mut("meshes").and_then(|meshes| meshes.as_array_mut()).into_iter().flatten() {
        if let Some(whole) = mesh["extras"][crate::level::extension::KEY].get("primitives").cloned() {
            mesh["primitives"] = whole;
        }
    }
    let root: gltf::json::Root = crate::level::typed(root)?;
    // The gltf crate's own validation panics on a missing accessor.
    let attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if let Some(missing) = attributes.into_iter().find(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(ModelError::MissingAccessor(missing.value()));
    }
    let document = gltf::Document::from_json(root)?;

    let mut reading =
        Reading { document: &document, binary, parts: BTreeMap::new(), textures: HashMap::new(), vertices: 0 };
    let scene = document.default_scene().or(document.scenes().next());
    let mut waiting: Vec<_> = scene.iter().flat_map(gltf::Scene::nodes).map(|node| (node, Mat4::IDENTITY)).collect();
    let mut seen = HashSet::new();
    while let Some((node, outer)) = waiting.pop() {
        if !seen.insert(node.index()) {
            return Err(ModelError::NotATree(node.index()));
        }
        let matrix = outer * Mat4::from_cols_array_2d(&node.transform().matrix());
        // A skinned mesh is drawn as it was bound, which its node does not move.
        if let Some(mesh) = node.mesh() {
            reading.mesh(&mesh, if node.skin().is_some() { Mat4::IDENTITY } else { matrix })?;
        }
        waiting.extend(node.children().map(|child| (child, matrix)));
    }
    if scene.is_none() {
        document.meshes().try_for_each(|mesh| reading.mesh(&mesh, Mat4::IDENTITY))?;
    }
    let parts: Vec<_> = reading.parts.into_values().filter(|part| !part.indices.is_empty()).collect();
    if parts.is_empty() {
        return Err(ModelError::Empty);
    }
    let model = Model::new(parts);
    Ok(Model { factors: document.materials().next().map_or(model.factors, |first| factors_of(&first)), ..model })
}

fn factors_of(material: &gltf::Material<'_>) -> Factors {
    let surface = material.pbr_metallic_roughness();
    let [red, green, blue, alpha] = surface.base_color_factor().map(|share| share.clamp(0.0, 1.0));
    Factors {
        material: Material {
            base_colour: Vec3::new(red, green, blue),
            metallic: surface.metallic_factor().clamp(0.0, 1.0),
            roughness: surface.roughness_factor().clamp(0.0, 1.0),
            emissive: Vec3::ZERO,
        },
        alpha,
        normal_scale: material.normal_texture().map_or(1.0, |map| map.scale().abs().min(1e6)),
    }
}

struct Reading<'a> {
    document: &'a gltf::Document,
    binary: &'a [u8],
    /// By their material's index.
    parts: BTreeMap<Option<usize>, Part>,
    /// By their image's index.
    textures: HashMap<usize, Arc<Texture>>,
    vertices: usize,
}

impl Reading<'_> {
    fn mesh(&mut self, mesh: &gltf::Mesh<'_>, matrix: Mat4) -> Result<(), ModelError> {
        mesh.primitives()
            .try_for_each(|primitive| self.primitive(&primitive, matrix))
            .map_err(|cause| ModelError::Mesh { index: mesh.index(), cause })
    }

    fn primitive(&mut self, primitive: &gltf::Primitive<'_>, matrix: Mat4) -> Result<(), MeshError> {
        let material = primitive.material();
        let texture = material.pbr_metallic_roughness().base_color_texture();
        let transform = texture.as_ref().and_then(gltf::texture::Info::texture_transform);
        let set =
            transform.as_ref().and_then(|it| it.tex_coord()).or(texture.as_ref().map(|it| it.tex_coord())).unwrap_or(0);
        self.check_accessors(primitive, set)?;

        let binary = self.binary;
        let reader = primitive.reader(|_| Some(binary));
        let to_normal = Mat3::from_mat4(matrix).inverse().transpose();
        let vertex = |position| Vertex {
            position: matrix.transform_point3(Vec3::from(position)),
            normal: Vec3::ZERO,
            uv: [0.0; 2],
            colour: Vec3::ONE,
        };
        let mut vertices: Vec<_> = reader.read_positions().into_iter().flatten().map(vertex).collect();
        for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
            vertex.normal = (to_normal * Vec3::from(normal)).normalize_or_zero();
        }
        for (vertex, colour) in
            vertices.iter_mut().zip(reader.read_colors(0).into_iter().flat_map(|it| it.into_rgb_f32()))
        {
            vertex.colour = colour.into();
        }
        let uv_matrix = transform.map_or(Mat3::IDENTITY, |it| {
            Mat3::from_scale_angle_translation(it.scale().into(), -it.rotation(), it.offset().into())
        });
        for (vertex, uv) in
            vertices.iter_mut().zip(reader.read_tex_coords(set).into_iter().flat_map(|it| it.into_f32()))
        {
            let uv = uv_matrix.transform_point2(Vec2::from(uv));
            vertex.uv = if uv.is_finite() { uv.into() } else { [0.0; 2] };
        }
        if !vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return Err(MeshError::Position);
        }

        let listed: Vec<u32> =
            reader.read_indices().map_or_else(|| (0..vertices.len() as u32).collect(), |it| it.into_u32().collect());
        if let Some(index) = listed.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError::Index { index: *index, count: vertices.len() });
        }
        // Every other triangle of a strip lists its corners the other way round.
        let in_strip =
            |(index, it): (usize, &[u32])| if index % 2 == 0 { [it[0], it[1], it[2]] } else { [it[0], it[2], it[1]] };
        let mut indices: Vec<u32> = match primitive.mode() {
            Mode::Triangles => listed[..listed.len() / 3 * 3].to_vec(),
            Mode::TriangleStrip => listed.windows(3).enumerate().flat_map(in_strip).collect(),
            Mode::TriangleFan => listed.windows(2).skip(1).flat_map(|pair| [listed[0], pair[0], pair[1]]).collect(),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => return Ok(()),
        };
        if matrix.determinant() < 0.0 {
            for corners in indices.chunks_mut(3) {
                corners.swap(1, 2);
            }
        }
        let lacks_normals = vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO);
        self.vertices += if lacks_normals { indices.len() } else { vertices.len().max(indices.len() / 3) };
        if self.vertices > MAX_VERTICES {
            return Err(MeshError::TooManyVertices { limit: MAX_VERTICES });
        }
        if lacks_normals {
            vertices = indices
                .as_chunks()
                .0
                .iter()
                .flat_map(|corners| with_normals(corners.map(|index| vertices[index as usize])))
                .collect();
            indices = (0..vertices.len() as u32).collect();
        }
        let texture = texture.map(|info| self.texture(&info.texture().source())).transpose()?;
        let part = self.parts.entry(material.index()).or_insert_with(|| empty_part(&material, texture));
        part.indices.extend(indices.iter().map(|index| index + part.vertices.len() as u32));
        part.vertices.extend(vertices);
        Ok(())
    }

    /// The crate's readers trust an accessor's type and extent, and panic if they are wrong.
    fn check_accessors(&self, primitive: &gltf::Primitive<'_>, uv_set: u32) -> Result<(), MeshError> {
        use {DataType::*, Dimensions::*};
        let wanted: [(_, &[Dimensions], &[DataType]); 5] = [
            (primitive.get(&Semantic::Positions), &[Vec3], &[F32]),
            (primitive.get(&Semantic::Normals), &[Vec3], &[F32]),
            (primitive.get(&Semantic::TexCoords(uv_set)), &[Vec2], &[F32, U16, U8]),
            (primitive.get(&Semantic::Colors(0)), &[Vec3, Vec4], &[F32, U16, U8]),
            (primitive.indices(), &[Scalar], &[U32, U16, U8]),
        ];
        for (accessor, dimensions, types) in wanted {
            let Some(accessor) = accessor else { continue };
            let holds = |view: gltf::buffer::View<'_>, offset: usize, count: usize, size: usize| {
                let stride = view.stride().unwrap_or(size);
                (1..=3 * MAX_VERTICES).contains(&count)
                    && stride >= size
                    && offset.saturating_add((count - 1) * stride + size) <= view.length()
            };
            let sparse_fits = |sparse: gltf::accessor::sparse::Sparse<'_>| {
                let indices = sparse.indices();
                let values = sparse.values();
                holds(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                    && holds(values.view(), values.offset(), sparse.count(), accessor.size())
            };
            let fits = accessor.view().map_or((1..=MAX_VERTICES).contains(&accessor.count()), |view| {
                holds(view, accessor.offset(), accessor.count(), accessor.size())
            });
            if !dimensions.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
                return Err(MeshError::AccessorType(accessor.index()));
            } else if !fits || !accessor.sparse().is_none_or(sparse_fits) {
                return Err(MeshError::AccessorExtent(accessor.index()));
            }
        }
        Ok(())
    }

    fn texture(&mut self, image: &gltf::Image<'_>) -> Result<Arc<Texture>, MeshError> {
        if let Some(texture) = self.textures.get(&image.index()) {
            return Ok(texture.clone());
        }
        // Not `image.source()`, which panics on an image that lacks its type.
        let view = self.document.as_json().images[image.index()]
            .buffer_view
            .and_then(|view| self.document.views().nth(view.value()));
        let bytes = view.and_then(|view| self.binary.get(view.offset()..view.offset() + view.length()));
        let texture = picture::decode(bytes.unwrap_or_default()).map_err(|cause| MeshError::Texture {
            index: image.index(),
            name: image.name().unwrap_or_default().into(),
            cause,
        })?;
        Ok(self.textures.entry(image.index()).or_insert(Arc::new(texture)).clone())
    }
}

/// Corners with no normal take their triangle's.
fn with_normals(corners: [Vertex; 3]) -> [Vertex; 3] {
    let [a, b, c] = corners.map(|corner| corner.position);
    let facet = (b - a).cross(c - a).normalize_or(Vec3::Y);
    corners.map(|corner| Vertex { normal: corner.normal.normalize_or(facet), ..corner })
}

fn empty_part(material: &gltf::Material<'_>, texture: Option<Arc<Texture>>) -> Part {
    let surface = material.pbr_metallic_roughness();
    // Maps other than the base colour are not drawn, and a factor that scales one would mislead.
    let mapped = material.index().is_none() || surface.metallic_roughness_texture().is_some();
    let glow = if material.emissive_texture().is_some() { 0.0 } else { material.emissive_strength().unwrap_or(1.0) };
    let factors = factors_of(material).material;
    let look = Material {
        metallic: if mapped { 0.0 } else { factors.metallic },
        emissive: Vec3::from(material.emissive_factor()) * glow,
        ..factors
    };
    let opaque = material.alpha_mode() == gltf::material::AlphaMode::Opaque;
    Part {
        material: Some(look),
        material_index: material.index(),
        texture,
        alpha_cutoff: if opaque { 0.0 } else { material.alpha_cutoff().unwrap_or(0.5) },
        ..Part::default()
    }
}
