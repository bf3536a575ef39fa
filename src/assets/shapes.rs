//! The shapes that an entity's mesh can have, and the meshes of the built-in ones at unit size.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use uuid::Uuid;

use super::model::{Model, Part, Vertex};

/// A mesh that many entities can share, whatever their sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shape {
    Cube,
    Sphere {
        segments: u16,
        rings: u16,
        flat: bool,
    },
    /// Of radius 1, with a straight part of this many thousandths.
    Capsule {
        straight: u32,
    },
    Floor,
    Panel,
    NearTriangle,
    FarTriangle,
    Asset(Uuid),
    /// Stands for a mesh that we cannot resolve.
    Unknown,
}

impl Shape {
    pub(crate) fn asset(self) -> Option<Uuid> {
        if let Self::Asset(id) = self { Some(id) } else { None }
    }

    /// An asset has no mesh of its own here, and gets the stand-in's.
    pub(crate) fn model(self) -> Model {
        let mut part = Part::default();
        match self {
            Self::Cube | Self::Asset(_) | Self::Unknown => {
                for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    part.square(normal * 0.5, normal);
                }
            }
            Self::Floor => part.square(Vec3::ZERO, Vec3::Y),
            Self::Panel => part.square(Vec3::ZERO, Vec3::X),
            Self::NearTriangle => part.facet(&[vec3(-0.6, -0.5, 0.0), vec3(0.6, -0.5, 0.0), vec3(0.0, 0.6, 0.0)]),
            Self::FarTriangle => part.facet(&[vec3(-2.4, -1.8, 0.0), vec3(2.4, -1.8, 0.0), vec3(0.0, 2.2, 0.0)]),
            Self::Sphere { segments, rings, flat } => {
                part.lathe(segments.into(), (0..=rings).map(|ring| (f32::from(ring) / f32::from(rings), 0.0)));
                if flat {
                    let smooth = std::mem::take(&mut part);
                    for triangle in smooth.indices.as_chunks::<3>().0 {
                        part.facet(&triangle.map(|index| smooth.vertices[index as usize].position));
                    }
                }
            }
            Self::Capsule { straight } => {
                let half = straight as f32 / 2e3;
                let cap = |first: u8, lift| (first..=first + 8).map(move |ring| (f32::from(ring) / 16.0, lift));
                part.lathe(24, cap(0, half).chain(cap(8, -half)));
            }
        }
        Model::new(vec![part])
    }
}

impl Part {
    /// A flat convex polygon, anticlockwise from its front.
    pub(crate) fn facet(&mut self, corners: &[Vec3]) {
        let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize() else { return };
        let first = self.vertices.len() as u32;
        let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        self.vertices.extend(corners.iter().zip(uvs).map(|(&position, uv)| Vertex {
            position,
            normal,
            uv,
            colour: Vec3::ONE,
        }));
        self.indices.extend((2..corners.len() as u32).flat_map(|corner| [first, first + corner - 1, first + corner]));
    }

    fn square(&mut self, centre: Vec3, normal: Vec3) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z } * 0.5;
        let right = up.cross(normal);
        self.facet(&[centre - right - up, centre + right - up, centre + right + up, centre - right + up]);
    }

    /// Rings of a unit sphere from the top down, each a share of the way down and a lift along Y.
    fn lathe(&mut self, segments: u32, rings: impl Iterator<Item = (f32, f32)>) {
        for (down, lift) in rings {
            let first = self.vertices.len() as u32;
            for segment in 0..=segments {
                let around = segment as f32 / segments as f32;
                let (radius, y) = (down * PI).sin_cos();
                let (x, z) = (around * TAU).sin_cos();
                let normal = vec3(x * radius.max(0.0), y, z * radius.max(0.0));
                let position = normal + Vec3::Y * lift;
                self.vertices.push(Vertex { position, normal, uv: [around, down], colour: Vec3::ONE });
                if first > 0 && segment > 0 {
                    let here = first + segment;
                    let above = first + segment - segments - 1;
                    self.indices.extend([above - 1, here - 1, here, above - 1, here, above]);
                }
            }
        }
    }
}
