//! Triangle meshes on the CPU, shared by drawing, picking and collision.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3, Vec4};

use super::import_settings::ImportSettings;
use super::material::Material;
use crate::space::{Bounds, Ray};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    /// Linear, and multiplies the base colour.
    pub colour: Vec3,
}

/// sRGB pixels with alpha.
#[derive(Debug)]
pub(crate) struct Texture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

/// What a texture shows beyond its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    /// Across and down.
    pub wraps: [Wrap; 2],
    /// Whether its pixels show as squares from close by.
    pub is_nearest: bool,
}

/// A picture of a material, other than its colour. It stays encoded, since only the GPU needs its pixels.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    /// A PNG or a JPEG.
    pub file: Arc<[u8]>,
    pub sampling: Sampling,
    /// 0 is the vertices' own coordinates, and 1 the first of [`Part::more_uvs`].
    pub uv_set: usize,
    /// The scale of a normal map, or the strength of occlusion.
    pub strength: f32,
}

/// The channels are as glTF has them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Maps {
    pub normal: Option<Map>,
    pub metallic_roughness: Option<Map>,
    pub occlusion: Option<Map>,
    pub emissive: Option<Map>,
}

impl Maps {
    pub(crate) fn all(&self) -> [Option<&Map>; 4] {
        [&self.normal, &self.metallic_roughness, &self.occlusion, &self.emissive].map(Option::as_ref)
    }
}

/// The triangles of one material.
#[derive(Clone, Debug, Default)]
pub(crate) struct Part {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// One for each vertex if it has a normal map. W is the sign of the bitangent.
    pub tangents: Vec<Vec4>,
    /// The coordinates of the maps that do not use the vertices' own.
    pub more_uvs: Vec<Vec<[f32; 2]>>,
    pub material: Option<Material>,
    /// Its place among the materials of the file that it was read from.
    pub material_index: Option<usize>,
    pub texture: Option<Arc<Texture>>,
    pub sampling: Sampling,
    /// Pixels of the texture with less alpha are cut out.
    pub alpha_cutoff: f32,
    /// The alpha factor of a material that blends.
    pub opacity: Option<f32>,
    pub maps: Maps,
}

impl Part {
    /// Keeps these vertices, in this order. The caller renumbers the indices.
    pub(crate) fn pick_vertices(&mut self, kept: &[u32]) {
        fn pick<T: Copy>(all: &mut Vec<T>, kept: &[u32]) {
            if !all.is_empty() {
                *all = kept.iter().map(|&index| all[index as usize]).collect();
            }
        }
        pick(&mut self.vertices, kept);
        pick(&mut self.tangents, kept);
        for uvs in &mut self.more_uvs {
            pick(uvs, kept);
        }
    }

    /// Winds each triangle to face as its normals do. Leaves are shaded as one crown, and most renderers would
    /// darken those that they see from behind.
    pub(crate) fn face_normals(&mut self) {
        for corners in self.indices.as_chunks_mut::<3>().0 {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize]);
            if (b.position - a.position).cross(c.position - a.position).dot(a.normal + b.normal + c.normal) < 0.0 {
                corners.swap(1, 2);
            }
        }
    }

    /// Adds a convex polygon, whose corners run anticlockwise.
    pub(crate) fn add_polygon(&mut self, corners: &[Vertex]) {
        let first = self.vertices.len() as u32;
        if corners.len() > 2 {
            self.vertices.extend(corners);
            self.indices.extend((2..corners.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
        }
    }

    /// Whether its texture leaves holes in it. Many a solid part is marked as cut out.
    pub(crate) fn has_holes(&self) -> bool {
        let is_hole = |pixel: &[u8; 4]| f32::from(pixel[3]) < self.alpha_cutoff * 255.0;
        self.alpha_cutoff > 0.0
            && self.texture.as_ref().map_or(self.alpha_cutoff > 1.0, |it| it.pixels.iter().any(is_hole))
    }

    /// What has holes and is no metal is taken for leaves, which let light through and sway.
    pub(crate) fn is_foliage(&self) -> bool {
        let is_metal = self.maps.metallic_roughness.is_none() && self.material.is_some_and(|it| it.metallic > 0.5);
        !is_metal && self.has_holes()
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let place = |index: u32| self.vertices[index as usize].position.as_dvec3();
        self.indices.as_chunks().0.iter().map(move |corners| corners.map(place))
    }

    pub(crate) fn uv(&self, set: usize, vertex: usize) -> [f32; 2] {
        let more = set.checked_sub(1).and_then(|index| self.more_uvs.get(index));
        more.map_or(self.vertices[vertex].uv, |uvs| uvs[vertex])
    }
}

/// The factors of a model's first material. Placing the model copies them to the entity, whose own then replace them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Factors {
    pub material: Material,
    pub alpha: f32,
    pub normal_scale: f32,
}

#[derive(Debug)]
pub(crate) struct Model {
    pub parts: Vec<Part>,
    pub bounds: Bounds,
    pub factors: Factors,
    /// The levels of detail that its maker gave it, each coarser than the last.
    pub coarser: Vec<Arc<Model>>,
    /// What the player meets, if its maker gave it a shape for that.
    pub collision: Option<Box<Model>>,
    /// The settings that it was made with.
    pub settings: ImportSettings,
    pub solids: Solids,
}

/// The f64 that is written with the same digits: 0.2, and not 0.20000000298023224.
pub(crate) fn short_spelling(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// What of a model is solid. Each is worked out when it is first wanted.
#[derive(Debug, Default)]
pub(crate) struct Solids {
    pub(super) floor: OnceLock<Option<Bounds>>,
    pub(super) obstacle: OnceLock<Vec<[DVec3; 3]>>,
}

impl Model {
    pub(crate) fn new(parts: Vec<Part>) -> Self {
        let bounds = Bounds::of(parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position.as_dvec3()));
        let material = parts.first().and_then(|part| part.material).unwrap_or(Material::NEUTRAL);
        let factors = Factors { material, alpha: 1.0, normal_scale: 1.0 };
        let bounds = bounds.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::ZERO));
        Self {
            parts,
            bounds,
            factors,
            coarser: Vec::new(),
            collision: None,
            settings: ImportSettings::default(),
            solids: Solids::default(),
        }
    }

    /// The same model after a turn and a move, with its coarser levels and its collision.
    pub(crate) fn moved(&self, rotation: glam::Quat, offset: Vec3) -> Self {
        let mut parts = self.parts.clone();
        for part in &mut parts {
            for vertex in &mut part.vertices {
                vertex.position = rotation * vertex.position + offset;
                vertex.normal = rotation * vertex.normal;
            }
            for tangent in &mut part.tangents {
                *tangent = (rotation * tangent.truncate()).extend(tangent.w);
            }
        }
        Self {
            factors: self.factors,
            coarser: self.coarser.iter().map(|level| Arc::new(level.moved(rotation, offset))).collect(),
            collision: self.collision.as_ref().map(|shape| Box::new(shape.moved(rotation, offset))),
            ..Self::new(parts)
        }
    }

    /// Its height or its width, whichever is more.
    pub(crate) fn extent(&self) -> f64 {
        2.0 * self.bounds.half().max_element()
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position)
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.parts.iter().flat_map(Part::triangles)
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.indices.len() / 3).sum()
    }
}

/// How many lengths of the ray's direction away it meets a triangle, from either side.
pub(crate) fn ray_on_triangle(ray: Ray, corners: [DVec3; 3]) -> Option<f64> {
    crate::terrain::ray_on_triangle(ray.from, ray.direction, corners)
}
