//! The built-in models. They stand on their origin, and their colours are in their vertices.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use xxhash_rust::xxh3::xxh3_64;

use super::material::Material;
use super::model::{Model, Part, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BuiltinModel {
    Pine,
    Oak,
    Bush,
    Rock,
    House,
}

const BARK: Vec3 = vec3(0.085, 0.055, 0.035);
const NEEDLES: Vec3 = vec3(0.036, 0.082, 0.034);
const LEAVES: Vec3 = vec3(0.085, 0.15, 0.032);
const STONE: Vec3 = vec3(0.25, 0.235, 0.21);

impl BuiltinModel {
    pub(crate) const ALL: [Self; 5] = [Self::Pine, Self::Oak, Self::Bush, Self::Rock, Self::House];

    pub(crate) fn name(self) -> &'static str {
        ["Pine", "Oak", "Bush", "Rock", "House"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|builtin| builtin.name().eq_ignore_ascii_case(name))
    }

    /// Its file's id depends on every bit of the nearby mesh, so that must not change.
    ///
    /// From `afar` it has a tenth of the triangles.
    pub(crate) fn model(self, afar: bool) -> Model {
        let material = Material { base_colour: Vec3::ONE, metallic: 0.0, roughness: 0.9, emissive: Vec3::ZERO };
        let mut part = Part { material: Some(material), ..Part::default() };
        match (self, afar) {
            (Self::Pine, false) => {
                part.add_rings(Vec3::ZERO, 5, &[[0.26, -0.6, 0.8], [0.12, 4.0, 0.6]], BARK, 0.0);
                for tier in 0..7_u8 {
                    let up = f32::from(tier) / 6.0;
                    let y = 1.5 + 1.08 * f32::from(tier);
                    let radius = 2.3 - 1.7 * up;
                    let light = 0.85 + 0.5 * up;
                    let skirt =
                        [[0.0, y + 0.6, 0.3], [radius, y, 1.25 * light], [0.0, y + 2.6 - 0.7 * up, 0.75 * light]];
                    part.add_rings(Vec3::ZERO, 10, &skirt, NEEDLES, 0.24);
                }
            }
            (Self::Pine, true) => {
                part.add_rings(Vec3::ZERO, 5, &[[0.0, -0.6, 0.3], [2.1, 1.7, 0.85], [0.0, 9.9, 1.2]], NEEDLES, 0.1);
            }
            (Self::Oak, _) => {
                part.add_rings(Vec3::ZERO, if afar { 3 } else { 6 }, &[[0.42, -0.6, 0.9], [0.22, 4.0, 0.6]], BARK, 0.0);
                part.crown(vec3(0.0, 5.0, 0.0), vec3(3.3, 2.8, 3.3), if afar { 0 } else { 13 }, LEAVES);
            }
            (Self::Bush, _) => {
                part.crown(vec3(0.0, 0.5, 0.0), vec3(1.1, 0.85, 1.1), if afar { 0 } else { 5 }, LEAVES * 0.85);
            }
            (Self::Rock, _) => {
                let boulder =
                    [[0.0, -0.5, 0.6], [0.85, -0.2, 0.7], [0.9, 0.3, 0.95], [0.55, 0.75, 1.1], [0.0, 0.88, 1.15]];
                part.add_rings(Vec3::ZERO, if afar { 4 } else { 7 }, &boulder, STONE, 0.22);
                part = part.faceted();
            }
            (Self::House, _) => part.house(),
        }
        Model::new(vec![part])
    }
}

/// A number from -1 to 1 that is the same on every machine.
fn random(seed: usize, draw: u64) -> f32 {
    f32::from(xxh3_64(&(seed as u64 * 8 + draw).to_le_bytes()) as i16) / 32768.0
}

fn around(turns: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(turns * TAU);
    vec3(sine, 0.0, cosine)
}

impl Part {
    /// Adds a surface through rings, each a radius, a height and a brightness, from the bottom up.
    /// `ragged` roughens them.
    fn add_rings(&mut self, centre: Vec3, sides: u32, rings: &[[f32; 3]], colour: Vec3, ragged: f32) {
        let first = self.vertices.len() as u32;
        let twist = random(self.vertices.len(), 0);
        for (ring, &[radius, y, light]) in rings.iter().enumerate() {
            let below = rings[ring.saturating_sub(1)];
            let above = rings[(ring + 1).min(rings.len() - 1)];
            for side in 0..sides {
                let seed = self.vertices.len();
                let out = around(side as f32 / sides as f32 + twist);
                let rough = |draw| ragged * random(seed, draw);
                self.vertices.push(Vertex {
                    position: centre + out * radius * (1.0 + rough(1)) + Vec3::Y * (y + 0.6 * radius * rough(2)),
                    normal: (out * (above[1] - below[1]) + Vec3::Y * (below[0] - above[0] + 0.3 * radius)).normalize(),
                    uv: [0.0; 2],
                    colour: colour * light * (1.0 + rough(3)),
                });
                let at = |ring: usize, side: u32| first + ring as u32 * sides + side % sides;
                if ring > 0 && below[0] > 0.0 {
                    self.indices.extend([at(ring - 1, side), at(ring - 1, side + 1), at(ring, side + 1)]);
                }
                if ring > 0 && radius > 0.0 {
                    self.indices.extend([at(ring - 1, side), at(ring, side + 1), at(ring, side)]);
                }
            }
        }
    }

    /// Clumps of leaves over an ellipsoid, lit partly as one ball. With no clumps it is that ball.
    fn crown(&mut self, centre: Vec3, half: Vec3, clumps: usize, colour: Vec3) {
        let ball = |radius: f32, tall: f32| {
            [[0.0, -0.85, 0.45], [0.9, -0.4, 0.7], [0.85, 0.45, 1.1], [0.0, 1.0, 1.3]]
                .map(|[out, up, light]| [out * radius, up * tall, light])
        };
        let first = self.vertices.len();
        if clumps == 0 {
            self.add_rings(centre, 5, &ball(half.x, half.y), colour * 0.9, 0.12);
        }
        for clump in 0..clumps {
            let up = 1.0 - 1.6 * (clump as f32 + 0.3) / clumps as f32;
            let out = around(clump as f32 * 0.382) * (1.0 - up * up).sqrt() + Vec3::Y * up;
            let radius = half.x * (0.3 + 0.65 / (clumps as f32).sqrt()) * (1.0 + 0.15 * random(clump, 4));
            let tint = colour * (0.9 + 0.25 * up) * (1.0 + vec3(0.2, 0.1, 0.0) * random(clump, 5));
            self.add_rings(centre + out * half * 0.6, 6, &ball(radius, radius * 0.85), tint, 0.2);
        }
        for vertex in &mut self.vertices[first..] {
            vertex.normal = (vertex.normal + (vertex.position - centre) / half).normalize_or(Vec3::Y);
        }
    }

    /// The same part with each triangle shaded flat.
    fn faceted(self) -> Self {
        let mut flat = Self { material: self.material, ..Self::default() };
        for triangle in self.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| self.vertices[index as usize]);
            flat.coloured_facet(&corners.map(|corner| corner.position), corners[0].colour.midpoint(corners[2].colour));
        }
        flat
    }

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
