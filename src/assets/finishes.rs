//! The built-in texture sets. Each is generated when it is first needed, in greys that a class's colour then tints.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};

use super::model::Texture;
use super::noise_field::{NoiseField, SIDE, clouds, field, index, place, random, slabs, slopes, standard};
use super::resample::to_srgb;
use super::texture_set::{LazySet, TextureSet, height_byte, normal_bytes};
use crate::terrain::palette::Finish;

/// Tone, height and hue.
type Layer = [NoiseField; 3];

/// How a layer becomes maps.
struct Recipe {
    layer: fn() -> Layer,
    /// What one deviation of the tone, and one of the hue, add to the colour's logarithm.
    contrast: f32,
    hue: Vec3,
    /// The usual slope of its bumps.
    bump: f32,
    roughness: f32,
    /// How dark its hollows are.
    occlusion: f32,
}

const WARM: Vec3 = vec3(0.036, 0.0, -0.048);

const RECIPES: [Recipe; 7] = [
    Recipe { layer: grass, contrast: 0.4, hue: vec3(0.11, 0.04, 0.0), bump: 0.17, roughness: 0.95, occlusion: 0.2 },
    Recipe { layer: dirt, contrast: 0.19, hue: WARM, bump: 0.18, roughness: 0.92, occlusion: 0.1 },
    Recipe { layer: rock, contrast: 0.22, hue: WARM, bump: 0.27, roughness: 0.8, occlusion: 0.08 },
    Recipe { layer: sand, contrast: 0.06, hue: vec3(0.012, 0.0, -0.016), bump: 0.09, roughness: 0.85, occlusion: 0.03 },
    Recipe { layer: snow, contrast: 0.015, hue: Vec3::ZERO, bump: 0.08, roughness: 0.6, occlusion: 0.02 },
    Recipe { layer: road, contrast: 0.19, hue: vec3(0.01, 0.0, -0.012), bump: 0.08, roughness: 0.85, occlusion: 0.05 },
    Recipe { layer: cliff, contrast: 0.22, hue: WARM, bump: 0.27, roughness: 0.8, occlusion: 0.08 },
];

/// The linear grey that the colours vary about. It leaves room for the brightest.
const GREY: f32 = 0.25;

impl Recipe {
    fn set(&self) -> TextureSet {
        let [tone, height, hue] = (self.layer)();
        let [across, down] = slopes(&height);
        let [tone, height, hue] = [tone, height, hue].map(standard);
        let colour = |at: usize| {
            let exponent = self.hue * hue[at].clamp(-3.0, 3.0) + self.contrast * tone[at].clamp(-3.0, 3.0);
            let [red, green, blue] = exponent.to_array().map(|exponent| to_srgb(GREY * libm::expf(exponent)));
            [red, green, blue, height_byte(height[at])]
        };
        let surface = |at: usize| {
            let slope = vec2(across[at], down[at]).clamp(Vec2::splat(-3.0), Vec2::splat(3.0));
            let [right, up] = normal_bytes(slope * self.bump);
            let roughness = self.roughness - 0.03 * height[at];
            let occlusion = 1.0 + self.occlusion * (height[at] - 0.5).min(0.0);
            [right, up, (roughness * 255.0) as u8, (occlusion * 255.0) as u8]
        };
        let picture = |pixel: &dyn Fn(usize) -> [u8; 4]| Texture {
            size: [SIDE as u32; 2],
            pixels: (0..SIDE * SIDE).map(pixel).collect(),
        };
        TextureSet::new(picture(&colour), picture(&surface))
    }
}

/// A finish's set from above, and the one for its steep faces. The plain finish has none.
pub(crate) fn sets_of(finish: Finish) -> Option<[Arc<LazySet>; 2]> {
    static SETS: LazyLock<[Arc<LazySet>; 7]> =
        LazyLock::new(|| std::array::from_fn(|index| LazySet::new(move || Some(RECIPES[index].set()))));
    let indices = match finish {
        Finish::Plain => return None,
        Finish::Grass => [0, 0],
        Finish::Dirt => [1, 1],
        Finish::Rock => [2, 6],
        Finish::Sand => [3, 3],
        Finish::Snow => [4, 4],
        Finish::Road => [5, 5],
    };
    Some(indices.map(|index| SETS[index].clone()))
}

/// Blades that lean with their tuft, over dark thatch.
fn grass() -> Layer {
    let tufts = clouds(3, [17, 17], 3, 0.7);
    let lean = clouds(4, [13, 13], 2, 0.6);
    let dry = clouds(5, [11, 11], 3, 0.8);
    let (mut height, mut tone, mut hue) = (vec![-0.3; SIDE * SIDE], vec![-0.5; SIDE * SIDE], vec![0.6; SIDE * SIDE]);
    for blade in 0..42_000 {
        let draw = |which: usize| random(6, blade * 8 + which);
        let root = vec2(draw(0), draw(1)) * SIDE as f32;
        let home = index(root.as_ivec2());
        let way = Vec2::from_angle(lean[home] * 1.2 + draw(2) * 4.0);
        let length = 7.0 + 13.0 * draw(3);
        let shade = draw(4) - 0.5;
        let straw = dry[home] * 0.25 + draw(5).powi(6) * 3.0 - 0.4;
        for step in 0..length as i32 {
            let along = step as f32 / length;
            let at = index((root + (way + way.perp() * along * shade) * step as f32).floor().as_ivec2());
            let top = along * (0.9 + tufts[home] * 0.2) + tufts[home] * 0.1;
            if top > height[at] {
                height[at] = top;
                tone[at] = top + shade * 0.6;
                hue[at] = straw;
            }
        }
    }
    [tone, field(|at| height[at] * 0.6 + tufts[at]), hue]
}

/// Strews stones of up to `largest` texels in radius, most of them small.
fn strew([tone, height, hue]: &mut Layer, seed: u32, count: usize, largest: f32) {
    for stone in 0..count {
        let draw = |which: usize| random(seed, stone * 8 + which);
        let centre = (vec2(draw(0), draw(1)) * SIDE as f32).as_ivec2();
        let radius = 1.2 + (largest - 1.2) * draw(2).powi(9);
        let turn = Vec2::from_angle(draw(3) * TAU);
        let shade = draw(4) * 4.0 - 0.8;
        let tint = draw(5) * -3.0;
        let reach = radius as i32 + 1;
        for by in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| ivec2(x, y))) {
            let from_centre = turn.rotate(by.as_vec2()) * vec2(1.0, 1.4) / radius;
            let dome = 1.0 - from_centre.length_squared();
            let at = index(centre + by);
            if dome > 0.0 {
                height[at] += dome.sqrt() * radius * 0.2;
                tone[at] = tone[at] * 0.4 + shade * dome.sqrt();
                hue[at] = tint;
            }
        }
    }
}

fn dirt() -> Layer {
    let mut layer = [clouds(7, [12, 12], 6, 0.9), clouds(8, [12, 12], 6, 0.6), clouds(9, [9, 9], 5, 0.8)];
    strew(&mut layer, 10, 3000, 9.0);
    layer
}

/// Slabs of three sizes. Only some of their joints have opened into cracks.
fn broken(seed: u32, cells: IVec2) -> Layer {
    let bend = [0, 1].map(|axis| clouds(seed + axis, [7, 7], 6, 0.5));
    let open = clouds(seed + 2, [9, 9], 3, 0.6);
    let warp = |at: usize| vec2(bend[0][at], bend[1][at]) * 0.075 / cells.as_vec2();
    let [large, middle, small] = [1, 3, 8].map(|times| slabs(seed + times as u32, cells * times, warp));
    let rough = clouds(seed + 3, [10, 10], 6, 0.8);
    let crack = |inset: f32, width: f32, open: f32| (1.0 - inset / width).max(0.0) * open.clamp(0.0, 1.0);
    let cracks =
        field(|at| crack(large[at].inset, 0.06, open[at] - 0.1) + 0.6 * crack(middle[at].inset, 0.12, -open[at] - 0.2));
    [
        field(|at| {
            large[at].shade * 0.6
                + middle[at].shade * 0.6
                + small[at].shade * 0.4
                + rough[at] * 0.3
                + large[at].height * 0.4
                + middle[at].height * 0.3
                - cracks[at] * 0.9
        }),
        field(|at| large[at].height + middle[at].height * 0.3 + small[at].height * 0.08 + rough[at] * 0.035),
        field(|at| large[at].shade + middle[at].shade + bend[0][at] * 0.4 + rough[at] * 0.2),
    ]
}

fn rock() -> Layer {
    broken(11, ivec2(6, 6))
}

/// Rock from the side: beds that run across, and stains that run down.
fn cliff() -> Layer {
    let [tone, height, hue] = broken(21, ivec2(6, 8));
    let beds = clouds(31, [3, 19], 4, 0.8);
    let colours = clouds(32, [2, 13], 4, 0.7);
    let stains = clouds(33, [23, 4], 4, 0.7);
    [
        field(|at| tone[at] + beds[at] * 0.24 + stains[at] * 0.14),
        field(|at| height[at] + beds[at].clamp(-0.8, 0.8) * 0.09 + stains[at] * 0.05),
        field(|at| hue[at] * 0.6 + colours[at] * 0.6),
    ]
}

fn sand() -> Layer {
    let bend = clouds(41, [11, 11], 3, 0.4);
    let calm = clouds(42, [5, 5], 2, 0.5);
    let grains = clouds(43, [120, 120], 3, 1.3);
    let ripples = field(|at| {
        libm::sinf(place(at).dot(vec2(15.0, 7.0)) * TAU + bend[at] * 1.5) * (0.7 + 0.08 * calm[at]).max(0.0)
    });
    let mut layer = [field(|at| grains[at] + ripples[at] * 0.4), field(|at| ripples[at] + grains[at] * 0.1), calm];
    strew(&mut layer, 44, 200, 3.5);
    layer
}

fn snow() -> Layer {
    [clouds(45, [60, 60], 4, 1.1), clouds(46, [6, 10], 7, 0.5), clouds(47, [8, 8], 2, 0.5)]
}

fn road() -> Layer {
    let mut layer = [clouds(48, [14, 14], 6, 1.35), clouds(49, [120, 120], 3, 1.0), clouds(50, [9, 9], 5, 1.0)];
    strew(&mut layer, 51, 5000, 2.2);
    layer
}
