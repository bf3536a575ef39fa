//! The kinds of noise that landforms are made of.

use glam::{DVec2, dvec2};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lanes::{LANES, Places, Values, each, ramp, rounded, scaled};
use super::simplex::simplex;
use super::stripes::stripes;

/// The step from one octave to the next. It is about twice as fine, and turned so that their lattices never line up.
const OCTAVE: DVec2 = dvec2(1.63, 1.21);
/// The corners of a triangle, which are the fewest places that give a slope without leaning to one side.
const CORNERS: [DVec2; 3] = [dvec2(1.0, 0.0), dvec2(-0.5, 0.866), dvec2(-0.5, -0.866)];

/// Unrelated layers of noise, each from -1 to 1 and with about one swell to a unit. A layer is a seed and a shift.
pub(super) struct Noise([(i32, DVec2); 24]);

impl Noise {
    pub(super) fn new(seed: u64) -> Self {
        Self(std::array::from_fn(|layer| {
            let hash = xxh3_64_with_seed(&seed.to_le_bytes(), layer as u64);
            // Shifted, or every layer would be 0 at the origin.
            (hash as i32, dvec2(f64::from((hash >> 32) as u16), f64::from((hash >> 48) as u16)) / 1024.0)
        }))
    }

    pub(super) fn at(&self, layer: usize, at: &Places) -> Values {
        let (seed, shift) = self.0[layer];
        simplex(seed, at, shift)
    }

    /// Moves places by noise. It uses two layers, from `layer` on.
    #[inline(always)]
    pub(super) fn warped(&self, layer: usize, at: &Places, frequency: f64, by: f64) -> Places {
        let [x, y] = [layer, layer + 1].map(|layer| self.at(layer, &scaled(at, frequency)));
        each(|lane| at[lane] + by * dvec2(x[lane], y[lane]))
    }

    /// Adds up octaves of noise. It uses a layer for each, from `first` on.
    #[inline(always)]
    pub(super) fn layered(&self, first: usize, mut at: Places, octaves: usize, gain: f64) -> Values {
        let mut sum = [0.0; LANES];
        let mut weight = 0.7;
        for layer in first..first + octaves {
            let octave = self.at(layer, &at);
            for lane in 0..LANES {
                sum[lane] += weight * octave[lane];
                at[lane] = OCTAVE.rotate(at[lane]);
            }
            weight *= gain;
        }
        sum
    }

    /// `ground` with spurs and side valleys that run down its slopes, and how steep it was, from 0 to 1.
    /// Each octave follows the slopes that the last one left, so the valleys branch. Takes a layer for each.
    #[inline(always)]
    pub(super) fn furrowed(
        &self,
        first: usize,
        at: &Places,
        ground: impl Fn(&Places) -> Values,
        mut frequency: f64,
        octaves: usize,
    ) -> (Values, Values) {
        let mut height = ground(at);
        // A wide step, so that the direction turns gently over a crest.
        let step = 0.22 / frequency;
        let [a, b, c] = CORNERS.map(|corner| ground(&each(|lane| at[lane] + step * corner)));
        let mut slope =
            each(|lane| (CORNERS[0] * a[lane] + CORNERS[1] * b[lane] + CORNERS[2] * c[lane]) / (1.5 * step));
        let steepness = |slope: DVec2| slope.length_squared() / (slope.length_squared() + 0.8);
        let rough = each(|lane| steepness(slope[lane]));
        let mut tilt = each(|lane| 2.0 * ramp(-0.1, 0.4, height[lane]));
        for &(_, shift) in &self.0[first..first + octaves] {
            let across = each(|lane| slope[lane].perp() / (slope[lane].length_squared() + 0.1).sqrt());
            let waves = stripes(&each(|lane| at[lane] * frequency + shift), &across);
            for lane in 0..LANES {
                let size = tilt[lane] * steepness(slope[lane]);
                height[lane] += size * waves[lane].x / (6.0 * frequency);
                slope[lane] += size * waves[lane].y * across[lane];
                tilt[lane] *= 0.5 + 0.3 * rough[lane];
            }
            frequency *= 2.1;
        }
        (height, rough)
    }

    /// Ridged noise from 0 to about 1, which uses eight layers. Each octave grows on the heights of the last, so
    /// valleys stay quiet.
    #[inline(always)]
    pub(super) fn ridged(&self, first: usize, mut at: Places) -> Values {
        let mut sum = [0.0; LANES];
        let mut rough = [1.0; LANES];
        let mut weight = 0.58;
        for layer in first..first + 8 {
            let octave = self.at(layer, &at);
            for lane in 0..LANES {
                let crest = 1.0 - rounded(octave[lane], 0.03);
                sum[lane] += weight * rough[lane] * crest * crest;
                rough[lane] = (0.15 + 1.3 * sum[lane]).min(1.0) * (0.5 + 0.5 * crest);
                at[lane] = OCTAVE.rotate(at[lane]);
            }
            weight *= 0.42;
        }
        sum
    }
}
