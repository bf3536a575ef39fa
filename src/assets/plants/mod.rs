//! The built-in plants, rocks and fences, grown from a seed. The same seed gives the same bits on any machine.

pub(super) mod built;
pub(super) mod cover;
mod growing;
mod pictures;
mod rock;
mod trees;

pub(super) use rock::rock;
pub(super) use trees::{birch, bush, grass, oak, pine};

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::noise_field::random;

/// A stream of random numbers.
struct Dice {
    seed: u32,
    thrown: usize,
}

impl Dice {
    fn new(seed: u32) -> Self {
        Self { seed, thrown: 0 }
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        self.thrown += 1;
        least + (most - least) * random(self.seed, self.thrown)
    }

    /// A point in the cube from -1 to 1.
    fn jitter(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    /// A factor near white, for one leaf or one branch among many.
    fn tint(&mut self, spread: f32) -> Vec3 {
        let [light, warmth] = [(); 2].map(|()| self.between(-spread, spread));
        (1.0 + light) * (1.0 + vec3(0.7, 0.15, -0.3) * warmth)
    }
}

/// A level direction.
fn around(turns: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(turns * TAU);
    vec3(sine, 0.0, cosine)
}
