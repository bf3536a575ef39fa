//! A patch of ground cover as a model, for the programs that cannot grow it in a shader.

use glam::{Vec3, vec3};

use super::{Dice, around};
use crate::assets::ground_material::Cover;
use crate::assets::material::Material;
use crate::assets::model::{Model, Part, Vertex};

const RADIUS_M: f32 = 0.42;
const PETALS: [Vec3; 3] = [vec3(0.8, 0.8, 0.72), vec3(0.8, 0.6, 0.04), vec3(0.3, 0.2, 0.65)];

/// A pyramid with three sides, or more. It is solid, so that no reader darkens a side for facing away.
fn add_spike(part: &mut Part, [foot, tip]: [Vec3; 2], radius_m: f32, sides: u32, colours: [Vec3; 2]) {
    let steepness = (tip.y - foot.y) / radius_m;
    let turn = foot.x * 91.0;
    let vertex = |position, out: Vec3, colour| {
        // Blades are lit as the ground is.
        let normal = (Vec3::Y + out * if steepness > 3.0 { 0.3 } else { 0.9 }).normalize();
        Vertex { position, normal, uv: [0.0; 2], colour }
    };
    let first = part.vertices.len() as u32;
    for side in 0..sides {
        let out = around(turn + side as f32 / sides as f32);
        part.vertices.push(vertex(foot + out * radius_m, out, colours[0]));
        part.indices.extend([first + side, first + (side + 1) % sides, first + sides]);
    }
    part.vertices.push(vertex(tip, Vec3::ZERO, colours[1]));
}

/// The blades, flowers and pebbles of a third of a square metre, on ground of this colour. `None` if it is bare.
pub(crate) fn cover_patch(cover: Cover, ground: Vec3, is_green: bool) -> Option<Model> {
    let dice = &mut Dice::new(900);
    let material = Material { base_colour: Vec3::ONE, metallic: 0.0, roughness: 1.0, emissive: Vec3::ZERO };
    let mut part = Part { material: Some(material), ..Part::default() };
    let place =
        |dice: &mut Dice| around(dice.between(0.0, 1.0)) * RADIUS_M * dice.between(0.0, 1.0).sqrt() - Vec3::Y * 0.02;
    let green = if is_green || cover.grass > 0.5 { ground } else { vec3(0.08, 0.13, 0.03) };
    for _ in 0..(40.0 * cover.grass) as usize {
        let foot = place(dice);
        let reach = (Vec3::Y + dice.jitter() * vec3(0.45, 0.35, 0.45)) * cover.grass_height_m;
        let colour = green * dice.tint(0.2);
        add_spike(&mut part, [foot, foot + reach], 0.011, 3, [colour * 0.8, colour * vec3(1.9, 1.7, 1.3)]);
    }
    for petals in PETALS.into_iter().cycle().take((5.0 * cover.flowers) as usize) {
        let foot = place(dice);
        let head = foot + Vec3::Y * cover.grass_height_m * dice.between(0.9, 1.2);
        add_spike(&mut part, [foot, head], 0.005, 3, [green; 2]);
        add_spike(&mut part, [head - Vec3::Y * 0.01, head], 0.014, 5, [petals; 2]);
    }
    for _ in 0..(4.0 * cover.pebbles) as usize {
        let foot = place(dice);
        let radius_m = dice.between(0.04, 0.08);
        let colour = ground.lerp(Vec3::splat(ground.max_element()), 0.4) * dice.tint(0.2);
        add_spike(&mut part, [foot, foot + Vec3::Y * radius_m * 0.75], radius_m, 6, [colour; 2]);
    }
    for vertex in &mut part.vertices {
        vertex.colour = vertex.colour.min(Vec3::ONE);
    }
    (!part.indices.is_empty()).then(|| Model::new(vec![part]))
}
