//! A tile's ground and cliffs as triangles, and those as a textured model.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, IVec2, Vec3, Vec3Swizzles, ivec2};

use super::layer::Colouring;
use super::samples::Cell;
use super::tile::Tile;
use crate::assets::model::{Model, Part, Vertex};
use crate::export::pictures::Pictures;
use crate::terrain::noise::Noise;
use crate::terrain::palette::ROCK;
use crate::terrain::query::cliffs;

/// A rim lies this far under the ground, where a program keeps half of its cell.
const RIM_DROP_M: f32 = 0.005;

/// The most that the vertices' colours brighten a class's texture. More would show its grain as coloured speckles.
const MOST_BRIGHTENING: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// In the tile's frame.
    pub position: Vec3,
    pub normal: Vec3,
    /// The sample whose paint it has.
    pub home: IVec2,
}

/// A triangle, whose corners run anticlockwise from outside.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [Corner; 3],
    pub part: cliffs::Part,
}

/// Which of a tile's cells a mesh has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cells {
    All,
    Cliffs,
    /// The cliffs, and the plain cells that go with a cut vertex.
    CliffsAndRims,
}

/// The plane that a texture lies in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Plane {
    Level,
    FacingX,
    FacingZ,
}

impl Face {
    fn plane(&self) -> Plane {
        let normal = self.corners.iter().map(|corner| corner.normal).sum::<Vec3>().normalize_or(Vec3::Y).abs();
        if normal.y > 0.6 {
            Plane::Level
        } else if normal.x > normal.z {
            Plane::FacingX
        } else {
            Plane::FacingZ
        }
    }
}

/// How much lighter or darker the ground is from place to place, which hides the repeats of its textures.
pub(super) struct Mottling(Noise);

impl Mottling {
    pub(super) fn new(spacing_m: f64) -> Self {
        Self(Noise::new(7, 48.0 * spacing_m, 4))
    }

    pub(super) fn at(&self, place: glam::DVec2) -> f32 {
        1.0 + 0.3 * self.0.at(place) as f32
    }
}

impl Tile<'_> {
    pub(super) fn normal(&self, sample: IVec2) -> Vec3 {
        let is_by_cliff = self.ground.terrain.surface.has_cliffs() && self.samples.is_cut(sample);
        let gradient = if is_by_cliff {
            self.ground.terrain.drawn_gradient(sample)
        } else {
            self.samples.rise(sample) / self.ground.spacing_m() as f32
        };
        Vec3::new(-gradient.x, 1.0, -gradient.y).normalize_or(Vec3::Y)
    }

    /// The triangles of one cell.
    pub(super) fn faces_of(&self, cell: IVec2) -> Vec<Face> {
        match self.samples.cell(cell) {
            Cell::Plain => {
                let corner = |home| Corner { position: self.position(home), normal: self.normal(home), home };
                let [first, east, south, last] =
                    [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(|it| corner(cell + it));
                [[first, last, east], [first, south, last]]
                    .map(|corners| Face { corners, part: cliffs::Part::Ground })
                    .into()
            }
            Cell::Split => self.ground.terrain.cliff_faces(cell).iter().map(|face| self.cliff_face(face)).collect(),
            Cell::Hole | Cell::Absent => Vec::new(),
        }
    }

    fn cliff_face(&self, face: &cliffs::Face) -> Face {
        let layout = &self.ground.terrain.layout;
        let origin = DVec3::ZERO.with_xz(layout.position(self.square.min));
        let corner = |corner: cliffs::Corner| Corner {
            position: (corner.place(layout) - origin).as_vec3(),
            normal: if face.part == cliffs::Part::Ground {
                self.normal(corner.home)
            } else {
                face.normal(layout).as_vec3()
            },
            home: corner.home,
        };
        Face { corners: face.corners.map(corner), part: face.part }
    }

    pub(super) fn faces(&self, cells: Cells) -> Vec<Face> {
        let mut faces = Vec::new();
        if cells != Cells::All && !self.samples.has_cuts() {
            return faces;
        }
        for cell in self.cells.squares(1) {
            if cells == Cells::All || self.samples.cell(cell) == Cell::Split {
                faces.extend(self.faces_of(cell));
            } else if cells == Cells::CliffsAndRims && self.samples.is_rim(cell) {
                let lowered = |corner: Corner| Corner { position: corner.position - Vec3::Y * RIM_DROP_M, ..corner };
                faces.extend(
                    self.faces_of(cell).into_iter().map(|face| Face { corners: face.corners.map(lowered), ..face }),
                );
            }
        }
        faces
    }

    /// The class that has most of a face.
    fn class_of(&self, face: &Face) -> u8 {
        if face.part == cliffs::Part::Rock {
            return ROCK;
        }
        let mixes = face.corners.map(|corner| self.samples.mix(corner.home));
        let total = |class: &u8| mixes.iter().map(|mix| mix.share(*class)).sum::<f32>();
        mixes.map(|mix| mix.class()).into_iter().max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or_default()
    }

    /// The blend of the classes' colours at a sample.
    fn paint_at(&self, sample: IVec2, colours: &[Vec3; 256]) -> Vec3 {
        self.samples.mix(sample).shares().map(|(class, share)| colours[usize::from(class)] * share).sum()
    }

    /// The class whose texture a face shows under its vertices' colours. On a border with far brighter paint it is
    /// the bright one, so that the colour fades across whole faces.
    fn class_under_colours(&self, face: &Face, colours: &[Vec3; 256]) -> u8 {
        let own = self.class_of(face);
        let brightness = |class: &u8| colours[usize::from(*class)].max_element();
        let is_too_bright =
            |corner: &Corner| self.paint_at(corner.home, colours).max_element() > MOST_BRIGHTENING * brightness(&own);
        if face.part == cliffs::Part::Rock || !face.corners.iter().any(is_too_bright) {
            return own;
        }
        let mixes = face.corners.map(|corner| self.samples.mix(corner.home));
        let classes = mixes.iter().flat_map(|mix| mix.shares()).map(|(class, _)| class);
        classes.max_by(|a, b| brightness(a).total_cmp(&brightness(b))).unwrap_or(own)
    }

    /// A model with a part for each class, whose texture repeats at its own size. `None` if there are no faces.
    pub(super) fn textured(&self, faces: &[Face], colouring: Colouring, pictures: &Pictures) -> Option<Model> {
        let mottling = Mottling::new(self.ground.spacing_m());
        let mut colours = [Vec3::ZERO; 256];
        for class in self.classes().into_keys().chain([ROCK]) {
            colours[usize::from(class)] = self.ground.layer(class).colour();
        }
        let origin = DVec3::ZERO.with_xz(self.in_terrain(Vec3::ZERO));
        let mut parts: BTreeMap<(u8, bool), Part> = BTreeMap::new();
        let mut indices = HashMap::with_capacity(faces.len());
        for face in faces {
            let layer = self.ground.layer(match colouring {
                Colouring::Textures => self.class_of(face),
                Colouring::Vertices => self.class_under_colours(face, &colours),
            });
            let plane = face.plane();
            let is_steep = plane != Plane::Level && layer.has_steep_set();
            let part = parts
                .entry((layer.class, is_steep))
                .or_insert_with(|| layer.surface(colouring, is_steep, pictures).clone());
            for corner in face.corners {
                let place = [corner.position, corner.normal].map(|it| it.to_array().map(f32::to_bits));
                let index = *indices.entry((layer.class, plane, place)).or_insert_with(|| {
                    let [across, along] = match plane {
                        Plane::Level => [DVec3::X, DVec3::Z],
                        Plane::FacingX => [DVec3::Z, DVec3::NEG_Y],
                        Plane::FacingZ => [DVec3::X, DVec3::NEG_Y],
                    };
                    let turn = layer.right();
                    let axes = [across * turn.x + along * turn.y, along * turn.x - across * turn.y];
                    // Whole repeats before the tile are left out, which keeps far ones exact.
                    let uv = axes.map(|axis| (axis.dot(origin).fract() + axis.dot(corner.position.as_dvec3())) as f32);
                    let mut colour = Vec3::ONE;
                    if colouring == Colouring::Vertices {
                        let paint = if face.part == cliffs::Part::Rock {
                            colours[usize::from(ROCK)]
                        } else {
                            self.paint_at(corner.home, &colours)
                        };
                        let is_even = layer.material.is_regular || layer.material.sets.is_none();
                        let tone =
                            if is_even { 1.0 } else { mottling.at(origin.xz() + corner.position.xz().as_dvec2()) };
                        colour = (paint * tone / layer.grey()).min(Vec3::ONE);
                    }
                    if part.maps.normal.is_some() {
                        let [right, down] = axes.map(|axis| axis.as_vec3());
                        let tangent =
                            right.reject_from(corner.normal).normalize_or(corner.normal.any_orthonormal_vector());
                        part.tangents.push(tangent.extend(-corner.normal.cross(tangent).dot(down).signum()));
                    }
                    part.vertices.push(Vertex { position: corner.position, normal: corner.normal, uv, colour });
                    part.vertices.len() as u32 - 1
                });
                part.indices.push(index);
            }
        }
        (!parts.is_empty()).then(|| Model::new(parts.into_values().collect()))
    }
}
