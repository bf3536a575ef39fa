//! Natural ground from a seed.
//!
//! A height depends only on its place, so any two windows agree and the ground goes on for ever.
//! Shapes are worked out with `size_m` as the unit of length and `height_m` as the unit of height.

use fastnoise_lite::{FastNoiseLite, NoiseType};
use glam::{DVec2, DVec3, dvec2, dvec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::grid::{Grid, Layout, SampleRect};

const SEA_FLOOR: f64 = -0.15;
/// From one octave to the next: about twice as fine, and turned so that their lattices never line up.
const OCTAVE: DVec2 = dvec2(1.63, 1.21);
/// Of a triangle: the fewest places that give a slope without leaning to one side.
const CORNERS: [DVec2; 3] = [dvec2(1.0, 0.0), dvec2(-0.5, 0.866), dvec2(-0.5, -0.866)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Landform {
    Hills,
    Mountains,
    Island,
    Dunes,
}

impl Landform {
    /// The size and height in metres that suit a terrain whose shorter side is `extent_m`.
    pub(crate) fn usual(self, extent_m: f64) -> (f64, f64) {
        let (share, most_m, steepness) = match self {
            Self::Hills => (0.4, 1500.0, 0.14),
            Self::Mountains => (0.6, 6000.0, 0.3),
            Self::Island => (1.0, f64::INFINITY, 0.15),
            Self::Dunes => (0.14, 300.0, 0.14),
        };
        let size_m = (extent_m * share).min(most_m);
        (size_m, (size_m * steepness).min(3000.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LandformParams {
    pub kind: Landform,
    pub seed: u64,
    /// From one hill, massif or dune to the next; for an island, across its sea floor.
    pub size_m: f64,
    pub height_m: f64,
    /// Where its pattern starts, so that a crop does not shift it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub origin: DVec2,
}

fn is_zero(at: &DVec2) -> bool {
    *at == DVec2::ZERO
}

impl LandformParams {
    pub(crate) fn heights(&self, layout: &Layout, rect: SampleRect) -> Grid<f32> {
        if rect.count() == 0 {
            return Grid { size: rect.size(), samples: Vec::new() };
        }
        let noise = Noise::new(self.seed);
        let shape = match self.kind {
            Landform::Hills => hills,
            Landform::Mountains => mountains,
            Landform::Island => island,
            Landform::Dunes => dunes,
        };
        Grid::from_fn(rect.size(), |at| {
            (shape(&noise, (layout.position(rect.min + at) - self.origin) / self.size_m) * self.height_m) as f32
        })
    }
}

fn hills(noise: &Noise, at: DVec2) -> f64 {
    let swells = |at: DVec2| {
        // The zero line of a noise winds as a valley does.
        let flank = rounded(noise.layered(0, at * 0.45, 2, 0.35), 0.15);
        0.06 + 1.7 * flank / (0.4 + flank) * (0.7 + 0.35 * noise.layered(2, at * 0.9, 2, 0.3))
    };
    let height = noise.furrowed(4, at, swells, 2.8, 3).0;
    height + (0.004 + 0.016 * height) * noise.layered(7, at * 4.0, 5, 0.42)
}

fn mountains(noise: &Noise, at: DVec2) -> f64 {
    let massifs = |at: DVec2| {
        // Ridged noise alone rings closed basins. Long valleys give the water a way out.
        let flank = rounded(noise.layered(0, at * 0.5, 3, 0.36), 0.12);
        let crest = 1.0 - rounded(noise.layered(3, at * 0.8, 2, 0.35), 0.04);
        0.05 + 0.04 * noise.at(5, at * 0.2) + 1.9 * flank / (0.8 + flank) * (0.52 + 0.45 * crest * crest)
    };
    let (height, steepness) = noise.furrowed(6, noise.warped(16, at, 2.5, 0.025), massifs, 4.0, 5);
    height + 0.008 * steepness * noise.layered(12, at * 14.0, 4, 0.5)
}

fn island(noise: &Noise, at: DVec2) -> f64 {
    let open_sea = ramp(0.41, 0.495, at.length());
    if open_sea == 1.0 {
        return SEA_FLOOR;
    }
    let bent = noise.warped(0, at, 1.3, 0.07);
    // Both are about 1 in the middle. `inland` is 0 at the coast.
    let body = 1.0 - bent.length() / 0.36;
    let bays = 0.5 * noise.layered(2, bent * 2.6, 5, 0.46) * ramp(1.05, 0.3, body);
    let inland = body + bays - 0.35 * ramp(0.36, 0.5, at.length());
    let sea_floor = SEA_FLOOR * (0.3 * ramp(0.06, -0.2, inland) + 0.7 * ramp(-0.05, -0.6, inland));
    let shore = sea_floor + 0.005 + 0.05 * ramp(-0.03, 0.35, inland);
    // On some sides the mountains run down to the sea as headlands, and on others they leave a plain.
    let plain = ramp(-0.7, 0.3, noise.at(8, at * 1.7));
    let rise = ((0.5 * inland + 0.5 * body + 0.1 - 0.3 * plain) / (1.05 - 0.3 * plain)).max(0.0);
    let upland = 1.3 * rise * rise / (0.25 + rise) / (0.75 + 0.3 * rise) * ramp(-0.06, 0.16, inland);
    let ridges = noise.ridged(9, noise.warped(17, at, 4.0, 0.012) * 2.9);
    let knolls = 0.028 * ramp(0.02, 0.3, inland) * (0.5 + noise.layered(19, at * 9.0, 4, 0.38));
    let height = shore + knolls + upland * (0.55 + 0.45 * ridges);
    height + (SEA_FLOOR - height) * open_sea
}

fn dunes(noise: &Noise, at: DVec2) -> f64 {
    // The wind blows along x, once turned.
    let at = dvec2(0.92, -0.39).rotate(at);
    let train = |layer: usize, at: DVec2| {
        let sway = 0.5 * noise.at(layer, at * dvec2(0.15, 0.22)) + 0.12 * noise.at(layer + 1, at * dvec2(0.3, 0.75));
        let along = (at.x + sway).rem_euclid(1.0);
        // A long back that eases up to the brink, then a straight slip face.
        let profile = ramp(0.0, 1.0, along).min(rounded(1.0 - along, 0.02) / 0.2);
        profile * ramp(-1.2, 0.8, noise.at(layer + 2, at * dvec2(0.25, 0.35)))
    };
    let large = train(0, at);
    let crossing = train(3, dvec2(1.25, 0.35).rotate(at));
    let sand = large + 0.5 * crossing * (1.0 - large) * (1.0 - large);
    0.08 + 0.08 * noise.at(6, at * 0.2) + sand + 0.05 * (1.0 - sand) * train(7, dvec2(3.4, -0.9).rotate(at))
}

/// Waves of length 1 that travel along `across`, and their slope. They restart at scattered points, so
/// that `across` may turn from place to place.
fn stripes(at: DVec2, across: DVec2) -> DVec2 {
    let home = at.round();
    let mut sum = DVec3::ZERO;
    let key = ((home.y as i64) << 32).wrapping_add(home.x as i64);
    let at = at - home;
    for (x, z) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
        let hash = xxh3_64(&key.wrapping_add((z << 32) + x).to_le_bytes());
        let from = at
            - dvec2(x as f64, z as f64)
            - (dvec2(f64::from(hash as u8), f64::from((hash >> 8) as u8)) / 255.0 - 0.5) * 0.6;
        // No farther than the nine cells are sure to reach.
        let weight = (1.44 - from.length_squared()).max(0.0);
        let turns = from.dot(across) + 8.5;
        let phase = (turns - f64::from(turns as i32)) * 2.0 - 1.0;
        let zigzag = 1.0 - 2.0 * phase.abs();
        let wave = dvec3(zigzag * (1.25 - 0.25 * zigzag * zigzag), -4.0 * phase * (1.0 - phase.abs()), 1.0);
        sum += (weight * weight) * (weight * weight) * wave;
    }
    sum.truncate() / sum.z
}

/// From 0 at `from` to 1 at `to`, level at both ends.
fn ramp(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The absolute value, with its corner rounded over `width`.
fn rounded(value: f64, width: f64) -> f64 {
    (value * value + width * width).sqrt() - width
}

/// Unrelated layers of noise, each from -1 to 1 and with about one swell to a unit.
struct Noise([(FastNoiseLite, DVec2); 24]);

impl Noise {
    fn new(seed: u64) -> Self {
        Self(std::array::from_fn(|layer| {
            let hash = xxh3_64_with_seed(&seed.to_le_bytes(), layer as u64);
            let mut noise = FastNoiseLite::with_seed(hash as i32);
            noise.set_noise_type(Some(NoiseType::OpenSimplex2));
            noise.set_frequency(Some(1.0));
            // Shifted, or every layer would be 0 at the origin.
            (noise, dvec2(f64::from((hash >> 32) as u16), f64::from((hash >> 48) as u16)) / 1024.0)
        }))
    }

    fn at(&self, layer: usize, at: DVec2) -> f64 {
        let (noise, shift) = &self.0[layer];
        // Within what its integers hold.
        let at = (at + shift).clamp(DVec2::splat(-1e9), DVec2::splat(1e9));
        noise.get_noise_2d(at.x, at.y).into()
    }

    /// Takes two layers.
    fn warped(&self, layer: usize, at: DVec2, frequency: f64, by: f64) -> DVec2 {
        at + by * dvec2(self.at(layer, at * frequency), self.at(layer + 1, at * frequency))
    }

    /// Takes a layer for each octave.
    fn layered(&self, first: usize, mut at: DVec2, octaves: usize, gain: f64) -> f64 {
        let mut sum = 0.0;
        let mut weight = 0.7;
        for layer in first..first + octaves {
            sum += weight * self.at(layer, at);
            at = OCTAVE.rotate(at);
            weight *= gain;
        }
        sum
    }

    /// `ground` with spurs and side valleys that run down its slopes, and how steep it was, from 0 to 1.
    /// Each octave follows the slopes that the last one left, so the valleys branch. Takes a layer for each.
    fn furrowed(
        &self,
        first: usize,
        at: DVec2,
        ground: impl Fn(DVec2) -> f64,
        mut frequency: f64,
        octaves: usize,
    ) -> (f64, f64) {
        // A wide step, so that the direction turns gently over a crest.
        let mut height = ground(at);
        let step = 0.22 / frequency;
        let mut slope =
            CORNERS.map(|corner| corner * ground(at + step * corner)).into_iter().sum::<DVec2>() / (1.5 * step);
        let steepness = |slope: DVec2| slope.length_squared() / (slope.length_squared() + 0.8);
        let rough = steepness(slope);
        let mut tilt = 2.0 * ramp(-0.1, 0.4, height);
        for (_, shift) in &self.0[first..first + octaves] {
            let across = slope.perp() / (slope.length_squared() + 0.1).sqrt();
            let wave = stripes(at * frequency + *shift, across);
            let size = tilt * steepness(slope);
            height += size * wave.x / (6.0 * frequency);
            slope += size * wave.y * across;
            frequency *= 2.1;
            tilt *= (0.5 + 0.3 * rough);
        }
        (height, rough)
    }

    /// From 0 to about 1, in eight layers. Each octave grows on the heights of the last, so valleys stay quiet.
    fn ridged(&self, first: usize, mut at: DVec2) -> f64 {
        let mut sum = 0.0;
        let mut weight = 0.58;
        let mut rough = 1.0;
        for layer in first..first + 8 {
            let crest = 1.0 - rounded(self.at(layer, at), 0.03);
            sum += weight * rough * crest * crest;
            rough = (0.15 + 1.3 * sum).min(1.0) * (0.5 + 0.5 * crest);
            at = OCTAVE.rotate(at);
            weight *= 0.42;
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use glam::ivec2;

    use super::*;

    const KINDS: [Landform; 4] = [Landform::Hills, Landform::Mountains, Landform::Island, Landform::Dunes];

    fn square(size_m: f64, spacing_m: f64) -> Layout {
        Layout::new(DVec2::splat(size_m), spacing_m, 64.0).unwrap()
    }

    fn usual(kind: Landform, seed: u64) -> LandformParams {
        let (size_m, height_m) = kind.usual(1024.0);
        LandformParams { kind, seed, size_m, height_m, origin: DVec2::ZERO }
    }

    #[test]
    fn a_place_has_one_height_in_any_window_of_any_terrain() {
        let small = square(256.0, 16.0);
        let large = square(512.0, 16.0);
        for natural in KINDS.map(|kind| usual(kind, 3)) {
            assert_eq!(natural.heights(&small, small.rect().grown(8)), natural.heights(&large, large.rect()));
        }
    }

    #[test]
    fn heights_span_about_the_height_asked_for_and_follow_the_seed() {
        let layout = square(1024.0, 16.0);
        for kind in KINDS {
            let [one, other] = [1, 1 << 40 | 1].map(|seed| usual(kind, seed).heights(&layout, layout.rect()));
            let [low, high] = one.range().map(|height| f64::from(height) / kind.usual(1024.0).1);
            assert!((-0.16..0.2).contains(&low) && (0.6..1.3).contains(&high), "{kind:?}: {low} to {high}");
            assert!(one != other);
        }
    }

    #[test]
    fn an_island_stands_in_open_sea() {
        let layout = square(1024.0, 32.0);
        for seed in 0..20 {
            let heights =
                LandformParams { height_m: 100.0, ..usual(Landform::Island, seed) }.heights(&layout, layout.rect());
            assert!(heights.at(ivec2(16, 16)) > 20.0);
            let mut border = (0..33).flat_map(|along| [(along, 0), (along, 32), (0, along), (32, along)]);
            assert!(border.all(|at| heights.at(at.into()) == -15.0));
        }
    }

    /// Levels keep the seed, so a change here reshapes ground that people have saved.
    #[test]
    fn each_landform_keeps_its_recorded_height() {
        let layout = square(1024.0, 1.0);
        let rect = SampleRect { min: ivec2(400, 570), max: ivec2(401, 571) };
        assert_eq!(
            KINDS.map(|kind| usual(kind, 1).heights(&layout, rect).samples[0]),
            [19.394598, 32.71091, 62.724342, 10.0170965]
        );
    }
}
