//! What people build along paths: a fence, a wall and a lamp, and the timber and stone of a bridge.
//!
//! The fence and the wall run along X from 0, and reach into the ground so that they leave no gap on a slope.

use glam::{Vec3, Vec3Swizzles, vec3};

use super::growing::part_with;
use super::{Dice, pictures};
use crate::assets::material::Material;
use crate::assets::model::{Model, Part};

const FENCE_M: f32 = 2.4;
const WALL_M: f32 = 2.4;
/// It leaves room for a paler rail, since a file holds no vertex colour over 1.
const GREYED: Vec3 = Vec3::splat(0.84);

pub(crate) fn timber() -> Part {
    part_with(&pictures::TIMBER, 0.9)
}

pub(crate) fn masonry() -> Part {
    part_with(&pictures::STONE, 0.92)
}

impl Part {
    /// A solid between two ends of four corners each, which go anticlockwise as seen from beyond `to`. Its picture
    /// runs along it.
    pub(crate) fn beam(&mut self, from: [Vec3; 4], to: [Vec3; 4], colour: Vec3) {
        let sides = (0..4).map(|side| [from[side], from[(side + 1) % 4], to[(side + 1) % 4], to[side]]);
        for corners in sides.chain([to, [from[3], from[2], from[1], from[0]]]) {
            let first = self.vertices.len();
            self.facet(&corners);
            let [across, along] = [corners[1] - corners[0], corners[3] - corners[0]].map(Vec3::normalize_or_zero);
            for vertex in &mut self.vertices[first..] {
                vertex.uv = [vertex.position.dot(across) * 0.6, vertex.position.dot(along) * 0.6];
                vertex.colour = colour.min(Vec3::ONE);
            }
        }
    }

    /// An upright beam, which narrows from the first size to the second.
    pub(crate) fn column(&mut self, foot: Vec3, top: Vec3, halves: [Vec3; 2], colour: Vec3) {
        let end = |at: Vec3, half: Vec3| {
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| at + half * vec3(x, 0.0, z))
        };
        self.beam(end(foot, halves[0]), end(top, halves[1]), colour);
    }

    /// A beam that runs along X.
    fn bar(&mut self, from: Vec3, to: Vec3, half: Vec3, colour: Vec3) {
        let end =
            |at: Vec3| [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(y, z)| at + half * vec3(0.0, y, z));
        self.beam(end(from), end(to), colour);
    }
}

/// A post and three rails.
pub(in crate::assets) fn fence(seed: u32) -> Model {
    let dice = &mut Dice::new(700 + seed);
    let mut part = timber();
    let top = vec3(0.06, dice.between(1.2, 1.3), dice.between(-0.02, 0.02));
    part.column(vec3(0.06, -0.4, 0.0), top, [Vec3::splat(0.06), Vec3::splat(0.052)], GREYED * dice.tint(0.15));
    for height in [0.28, 0.66, 1.04] {
        let colour = GREYED * dice.tint(0.2);
        let [from, middle, to] = [0.0, 0.5, 1.0].map(|share| vec3(share * FENCE_M, height, 0.06));
        let middle = middle + Vec3::Y * dice.between(-0.025, 0.015);
        part.bar(from, middle, vec3(0.0, 0.055, 0.018), colour);
        part.bar(middle, to, vec3(0.0, 0.055, 0.018), colour);
    }
    Model::new(vec![part])
}

pub(in crate::assets) fn fence_post() -> Model {
    let mut part = timber();
    part.column(Vec3::Y * -0.4, Vec3::Y * 1.38, [Vec3::splat(0.13); 2], GREYED * 0.9);
    part.column(Vec3::Y * 1.38, Vec3::Y * 1.46, [Vec3::splat(0.13), Vec3::splat(0.03)], GREYED);
    Model::new(vec![part])
}

/// Courses of dry stone, with a dark core behind their joints.
pub(in crate::assets) fn wall(seed: u32) -> Model {
    let dice = &mut Dice::new(800 + seed);
    let mut part = masonry();
    for step in 0..4 {
        let [from, to] = [step, step + 1].map(|it| vec3(it as f32 * WALL_M / 4.0, 0.28, 0.0));
        part.bar(from, to, vec3(0.0, 0.72, 0.19), Vec3::splat(0.25));
    }
    for (course, [low, high]) in [-0.45, 0.2, 0.46, 0.7, 0.92, 1.16].array_windows().enumerate() {
        let is_coping = course == 4;
        let mut left = 0.0;
        while left < WALL_M {
            let right = left + if is_coping { dice.between(0.16, 0.3) } else { dice.between(0.3, 0.62) };
            let right = if right > WALL_M - 0.15 { WALL_M } else { right };
            let rise = if is_coping { dice.between(-0.05, 0.04) } else { -0.008 };
            let half =
                vec3((right - left) / 2.0 - 0.006, 0.0, 0.3 - 0.018 * course as f32 + dice.between(-0.025, 0.025));
            let middle = left.midpoint(right);
            let narrowed =
                half * if is_coping { vec3(0.85, 0.0, 0.6) } else { vec3(0.97, 0.0, dice.between(0.9, 1.0)) };
            part.column(
                vec3(middle, *low, 0.0),
                vec3(middle, high + rise, 0.0),
                [half, narrowed],
                dice.tint(0.25) * 0.85,
            );
            left = right;
        }
    }
    Model::new(vec![part])
}

pub(in crate::assets) fn wall_pillar() -> Model {
    let dice = &mut Dice::new(850);
    let mut part = masonry();
    for [low, high] in [-0.5, 0.3, 0.65, 1.0, 1.3].array_windows() {
        let half = Vec3::splat(dice.between(0.38, 0.41));
        part.column(Vec3::Y * *low, Vec3::Y * *high, [half, half * 0.97], dice.tint(0.2));
    }
    part.column(Vec3::Y * 1.3, Vec3::Y * 1.42, [Vec3::splat(0.46); 2], Vec3::ONE);
    part.column(Vec3::Y * 1.42, Vec3::Y * 1.56, [Vec3::splat(0.46), Vec3::splat(0.08)], Vec3::ONE);
    Model::new(vec![part])
}

/// An iron post with a lantern.
pub(in crate::assets) fn lamp(_seed: u32) -> Model {
    let part = |base_colour: Vec3, roughness| Part {
        material: Some(Material { base_colour, metallic: 0.0, roughness, emissive: Vec3::ZERO }),
        ..Part::default()
    };
    let (mut iron, mut glass) = (part(Vec3::splat(0.025), 0.5), part(vec3(0.9, 0.8, 0.55), 0.2));
    let outline = [(-0.3, 0.13), (0.5, 0.11), (0.62, 0.05), (3.0, 0.035), (3.1, 0.13)];
    for stretch in
        [&outline[..], &[(3.5, 0.25), (3.68, 0.04), (3.8, 0.01)]].into_iter().flat_map(|all| all.array_windows())
    {
        let [foot, top] = stretch.map(|(height, half)| vec3(half, height, half));
        iron.column(Vec3::Y * foot.y, Vec3::Y * top.y, [foot.xxz(), top.xxz()], Vec3::ONE);
    }
    glass.column(Vec3::Y * 3.1, Vec3::Y * 3.5, [Vec3::splat(0.11), Vec3::splat(0.19)], Vec3::ONE);
    Model::new(vec![iron, glass])
}
