//! Shapes to press into the ground: built in, or from a heightmap.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{DVec2, IVec2, dvec2, ivec2};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::terrain::noise::{Noise, ease};

/// The most samples along a side of a stamp's image, which a stamp feature keeps in the level.
pub(crate) const MAX_IMAGE_SIDE: i32 = 513;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    #[default]
    Hill,
    Mountain,
    Ridge,
    Mesa,
    Crater,
    Volcano,
}

impl Form {
    pub(crate) const ALL: [(Self, &str); 6] = [
        (Self::Hill, "Hill"),
        (Self::Mountain, "Mountain"),
        (Self::Ridge, "Ridge"),
        (Self::Mesa, "Mesa"),
        (Self::Crater, "Crater"),
        (Self::Volcano, "Volcano"),
    ];

    pub(crate) fn height(self, at: DVec2) -> f64 {
        static NOISE: LazyLock<[Noise; 2]> = LazyLock::new(|| [Noise::new(5, 0.45, 3), Noise::new(11, 0.22, 5)]);
        let broad = NOISE[0].at(at);
        let fine = NOISE[1].at(at);
        // The outline wanders, but only inward, so that the shape ends within its circle.
        let out = (at.length() * (1.15 + 0.15 * broad)).min(1.0);
        let crags = 1.0 - fine.abs();
        match self {
            Self::Hill => ease(1.0 - out),
            Self::Mountain => (1.0 - out) * (1.0 - out) * (1.0 - (1.0 - crags) * (out * 3.0).min(0.8)),
            Self::Ridge => {
                let across = (1.0 - (at.y + 0.12 * broad).abs() / 0.55).max(0.0);
                across * across.sqrt() * ease((1.0 - out) * 1.6) * (0.7 + 0.3 * crags)
            }
            Self::Mesa => 0.4 * ease((1.0 - out) / 0.45) + 0.6 * ease((0.66 + 0.06 * fine - out) / 0.09),
            Self::Crater => {
                let rim = ease(1.0 - (out - 0.62).abs() / 0.38) * (0.3 + 0.1 * fine);
                rim - ease((0.62 - out) / 0.42)
            }
            Self::Volcano => {
                let cone = (1.0 - out.max(0.14)) / 0.86;
                cone * cone * (1.0 - 0.3 * (1.0 - crags) * out) - 0.25 * ease((0.14 - out) / 0.12)
            }
        }
    }
}

/// A heightmap whose lowest sample is 0 and whose highest is `u16::MAX`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredStampImage", into = "StoredStampImage")]
pub(crate) struct StampImage(Arc<Grid<u16>>);

#[derive(Serialize, Deserialize)]
struct StoredStampImage {
    size: IVec2,
    /// The samples as little-endian u16, in base64.
    samples: String,
}

impl From<StampImage> for StoredStampImage {
    fn from(StampImage(grid): StampImage) -> Self {
        let bytes: Vec<_> = grid.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        Self { size: grid.size, samples: STANDARD.encode(bytes) }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StampImageError {
    #[error("its samples are not base64")]
    NotBase64,
    #[error("holds {count} samples, which is not {} x {}", size.x, size.y)]
    WrongCount { count: usize, size: IVec2 },
}

impl TryFrom<StoredStampImage> for StampImage {
    type Error = StampImageError;

    fn try_from(StoredStampImage { size, samples }: StoredStampImage) -> Result<Self, StampImageError> {
        let bytes = STANDARD.decode(samples).map_err(|_| StampImageError::NotBase64)?;
        if size.min_element() < 1 || bytes.len() as i64 / 2 != i64::from(size.x) * i64::from(size.y) {
            return Err(StampImageError::WrongCount { count: bytes.len() / 2, size });
        }
        let samples = bytes.as_chunks().0.iter().map(|bytes| u16::from_le_bytes(*bytes)).collect();
        Ok(Self(Arc::new(Grid { size, samples })))
    }
}

impl StampImage {
    pub(crate) fn new(heights: &Grid<f32>) -> Self {
        let shrink = (f64::from(MAX_IMAGE_SIDE) / f64::from(heights.size.max_element())).min(1.0);
        let size = (heights.size.as_dvec2() * shrink).round().as_ivec2().max(IVec2::splat(2));
        let heights = heights.resampled(size, heights.step_to(size));
        let [low, high] = heights.range().map(f64::from);
        let share = |height: f32| if high > low { (f64::from(height) - low) / (high - low) } else { 1.0 };
        Self(Arc::new(Grid::from_fn(size, |sample| (share(heights.at(sample)) * 65535.0).round() as u16)))
    }

    /// For a picture of shares from 0 to 1, which stay as they are.
    pub(crate) fn of_shares(shares: &Grid<f32>) -> Self {
        Self(Arc::new(shares.map(|share| (share * 65535.0).round() as u16)))
    }

    /// Its value from 0 to 1, at a place that goes from 0 to 1 across it.
    pub(crate) fn share_at(&self, at: DVec2) -> f64 {
        self.between(at * (self.0.size - 1).as_dvec2()) / 65535.0
    }

    fn between(&self, place: DVec2) -> f64 {
        let first = place.floor().as_ivec2();
        let across = place.fract_gl();
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| f64::from(self.0.at(first + ivec2(x, z))));
        let north = a + (b - a) * across.x;
        let south = c + (d - c) * across.x;
        north + (south - north) * across.y
    }

    /// The image's height at a place in the unit circle. Its longer side spans the circle, and it fades out toward the
    /// circle and its own edges.
    fn height(&self, at: DVec2) -> f64 {
        let quads = (self.0.size - 1).max(IVec2::ONE).as_dvec2();
        let inside = at * quads.max_element() / quads;
        self.between((inside + 1.0) / 2.0 * quads) / 65535.0
            * ease((1.0 - at.length().max(inside.abs().max_element())) / 0.3)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stamp {
    pub form: Form,
    /// If there is one, it takes the place of the form.
    pub relief: Option<StampImage>,
    /// The angle in degrees, clockwise from above.
    pub rotation_deg: f64,
}

impl Stamp {
    /// Gives the share of the stamp's height at an offset from its centre, in radii.
    pub(crate) fn shares(&self) -> impl Fn(DVec2) -> f64 + Sync {
        let (sine, cosine) = libm::sincos(self.rotation_deg.to_radians());
        move |offset| {
            let at = dvec2(cosine, -sine).rotate(offset);
            match &self.relief {
                _ if offset.length_squared() >= 1.0 => 0.0,
                Some(relief) => relief.height(at),
                None => self.form.height(at),
            }
        }
    }
}
