//! The built-in models. They stand on their origin.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Vec3, vec3};

use super::material::Material;
use super::model::{Model, Part};
use super::plants::{self, built};
use crate::terrain::scatter::VARIANTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BuiltinModel {
    Pine,
    Oak,
    Birch,
    Bush,
    Grass,
    Rock,
    House,
    Fence,
    Wall,
    Lamp,
    /// These two are for blockouts. They fill a cube of 1 m around their origin.
    Wedge,
    Cylinder,
}

const BARK: Vec3 = vec3(0.085, 0.055, 0.035);
const STONE: Vec3 = vec3(0.25, 0.235, 0.21);

impl BuiltinModel {
    pub(crate) const ALL: [Self; 10] = [
        Self::Pine,
        Self::Oak,
        Self::Birch,
        Self::Bush,
        Self::Grass,
        Self::Rock,
        Self::House,
        Self::Fence,
        Self::Wall,
        Self::Lamp,
    ];

    pub(crate) fn name(self) -> &'static str {
        [
            "Pine",
            "Oak",
            "Birch",
            "Bush",
            "Grass",
            "Rock",
            "House",
            "Fence",
            "Wall",
            "Lamp",
            "Block Wedge",
            "Block Cylinder",
        ][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .chain([Self::Wedge, Self::Cylinder])
            .find(|builtin| builtin.name().eq_ignore_ascii_case(name))
    }

    /// The one that an entity gets.
    pub(crate) fn model(self) -> &'static Arc<Model> {
        &self.variants()[0]
    }

    /// What stands at the corners of a row of it.
    pub(crate) fn post(self) -> Option<Arc<Model>> {
        static POSTS: LazyLock<[Arc<Model>; 2]> =
            LazyLock::new(|| [built::fence_post(), built::wall_pillar()].map(Arc::new));
        [Self::Fence, Self::Wall].iter().position(|&it| it == self).map(|index| POSTS[index].clone())
    }

    /// The shapes among which its scattered instances are shared out.
    pub(crate) fn variants(self) -> &'static [Arc<Model>] {
        static GROWN: [OnceLock<Vec<Arc<Model>>>; BuiltinModel::Cylinder as usize + 1] = [const { OnceLock::new() }; _];
        let grow = match self {
            Self::Pine => plants::pine,
            Self::Oak => plants::oak,
            Self::Birch => plants::birch,
            Self::Bush => plants::bush,
            Self::Grass => plants::grass,
            Self::Rock => plants::rock,
            Self::House => |_| solid(Part::house),
            Self::Fence => built::fence,
            Self::Wall => built::wall,
            Self::Lamp => built::lamp,
            Self::Wedge => {
                |_| solid(|part| part.prism([-0.5, 0.5], &[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5]], Vec3::ONE))
            }
            Self::Cylinder => |_| solid(Part::cylinder),
        };
        let count =
            if matches!(self, Self::House | Self::Lamp | Self::Wedge | Self::Cylinder) { 1 } else { VARIANTS as u32 };
        GROWN[self as usize].get_or_init(|| (0..count).map(|seed| Arc::new(grow(seed))).collect())
    }
}

/// Its colours are in its vertices.
fn solid(build: fn(&mut Part)) -> Model {
    let material = Material { base_colour: Vec3::ONE, metallic: 0.0, roughness: 0.9, emissive: Vec3::ZERO };
    let mut part = Part { material: Some(material), ..Part::default() };
    build(&mut part);
    Model::new(vec![part])
}

impl Part {
    fn coloured_facet(&mut self, corners: &[Vec3], colour: Vec3) {
        let first = self.vertices.len();
        self.facet(corners);
        for vertex in &mut self.vertices[first..] {
            vertex.colour = colour;
        }
    }

    /// A convex outline in Z and Y, anticlockwise as seen from +X, drawn out along X.
    fn prism(&mut self, [left, right]: [f32; 2], outline: &[[f32; 2]], colour: Vec3) {
        let end = |x: f32| outline.iter().map(move |&[z, y]| vec3(x, y, -z));
        self.coloured_facet(&end(right).collect::<Vec<_>>(), colour);
        self.coloured_facet(&end(left).rev().collect::<Vec<_>>(), colour);
        for (from, to) in end(left).zip(end(left).cycle().skip(1)) {
            self.coloured_facet(&[from, to, to.with_x(right), from.with_x(right)], colour);
        }
    }

    fn block(&mut self, min: Vec3, max: Vec3, colour: Vec3) {
        self.prism([min.x, max.x], &[[-max.z, min.y], [-min.z, min.y], [-min.z, max.y], [-max.z, max.y]], colour);
    }

    fn cylinder(&mut self) {
        let corner = |step: u8| {
            let (sin, cos) = libm::sincosf(f32::from(step % 32) / 32.0 * std::f32::consts::TAU);
            vec3(sin, 0.0, cos) / 2.0
        };
        let up = Vec3::Y / 2.0;
        for (from, to) in (0..32).map(|step| (corner(step), corner(step + 1))) {
            self.coloured_facet(&[from - up, to - up, to + up, from + up], Vec3::ONE);
        }
        for vertex in &mut self.vertices {
            vertex.normal = vertex.position.with_y(0.0).normalize();
        }
        for (from, to) in (0..32).map(|step| (corner(step), corner(step + 1))) {
            self.coloured_facet(&[up, from + up, to + up], Vec3::ONE);
            self.coloured_facet(&[-up, to - up, from - up], Vec3::ONE);
        }
    }

    /// A cottage of 8 m by 5.6 m, with its door to +Z.
    fn house(&mut self) {
        let plaster = vec3(0.74, 0.69, 0.58);
        let tiles = vec3(0.3, 0.085, 0.05);
        let glass = vec3(0.03, 0.05, 0.07);
        self.block(vec3(-4.0, 0.0, -2.8), vec3(4.0, 0.6, 2.8), STONE);
        self.prism([-3.9, 3.9], &[[-2.7, 0.6], [2.7, 0.6], [2.7, 3.2], [0.0, 5.4], [-2.7, 3.2]], plaster);
        self.prism([-4.3, 4.3], &[[3.2, 2.79], [3.2, 3.0], [0.0, 5.62], [0.0, 5.4]], tiles);
        self.prism([-4.3, 4.3], &[[0.0, 5.4], [0.0, 5.62], [-3.2, 3.0], [-3.2, 2.79]], tiles);
        self.block(vec3(2.0, 4.2, -1.2), vec3(2.8, 6.2, -0.5), STONE);
        self.block(vec3(-0.55, 0.15, 2.6), vec3(0.55, 2.4, 2.85), BARK);
        for x in [-2.3, 2.3] {
            self.block(vec3(x - 0.95, 1.3, -2.74), vec3(x + 0.95, 2.4, 2.74), vec3(0.05, 0.14, 0.13));
            self.block(vec3(x - 0.48, 1.35, -2.76), vec3(x + 0.48, 2.35, 2.76), glass);
        }
        self.block(vec3(-3.94, 1.4, -0.55), vec3(3.94, 2.5, 0.55), glass);
    }
}
