//! Smooth randomness that is the same on every machine.

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::DVec2;

pub(crate) struct Noise {
    source: FastNoiseLite,
    size: f64,
}

impl Noise {
    /// `size` is about the width of its largest bumps.
    pub(crate) fn new(seed: u64, size: f64, octaves: i32) -> Self {
        let mut source = FastNoiseLite::with_seed((seed ^ (seed >> 32)) as i32);
        source.set_noise_type(Some(NoiseType::OpenSimplex2));
        source.set_fractal_type(Some(FractalType::FBm));
        source.set_fractal_octaves(Some(octaves));
        source.set_fractal_gain(Some(0.45));
        source.set_frequency(Some(0.5));
        Self { source, size }
    }

    /// The noise at a place, from -1 to 1.
    pub(crate) fn at(&self, place: DVec2) -> f64 {
        // Off the lattice's origin, where every seed gives zero, and within what its integers hold.
        let at = (place / self.size + 17.31).clamp(DVec2::splat(-1e7), DVec2::splat(1e7));
        self.source.get_noise_2d(at.x, at.y).into()
    }
}

/// Eases from 0 to 1 as `share` does, and stays there on either side.
pub(crate) fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
