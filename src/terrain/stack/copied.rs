//! A piece of ground that a copy keeps in the level.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::grid::array::{CORNERS, bilinear};
use crate::terrain::weights::{Mix, PartialPaint};

/// The most samples along a side.
pub(crate) const MAX_SIDE: i32 = 513;
pub(crate) const MAX_PLANTS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CopiedPlant {
    /// In the unit circle.
    pub at: [f32; 2],
    /// Its place among the models.
    pub model: u16,
    /// These three are those of its instance.
    pub size: u16,
    pub turn: u8,
    pub lean: u8,
}

/// The grids are square, and span the unit circle.
#[derive(Debug, PartialEq)]
pub(crate) struct Samples {
    /// From -1 to 1.
    pub relief: Grid<f32>,
    pub paint: Grid<Mix>,
    pub models: Vec<String>,
    pub plants: Vec<CopiedPlant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) struct CopiedGround(pub Arc<Samples>);

impl CopiedGround {
    fn to_grid(&self, at: DVec2) -> DVec2 {
        (at + 1.0) / 2.0 * f64::from(self.0.relief.size.x - 1)
    }

    pub(crate) fn relief_at(&self, at: DVec2) -> f64 {
        let place = self.to_grid(at);
        let heights = CORNERS.map(|corner| f64::from(self.0.relief.at(place.floor().as_ivec2() + corner)));
        heights.into_iter().zip(bilinear(place.fract_gl())).map(|(height, share)| height * share).sum()
    }

    pub(crate) fn mix_at(&self, at: DVec2) -> Mix {
        self.0.paint.at(self.to_grid(at).round().as_ivec2())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    side: i32,
    models: Vec<String>,
    /// Little-endian, in Zstandard and base64: the relief as f32, the classes, the weights as u64, and the plants.
    samples: String,
}

const PLANT_BYTES: usize = 14;

impl From<CopiedGround> for Stored {
    fn from(CopiedGround(ground): CopiedGround) -> Self {
        let mut bytes = Vec::from_iter(ground.relief.samples.iter().flat_map(|share| share.to_le_bytes()));
        bytes.extend(ground.paint.samples.iter().map(|mix| mix.class()));
        bytes.extend(ground.paint.samples.iter().flat_map(|mix| mix.weights().to_le_bytes()));
        for plant in &ground.plants {
            bytes.extend(plant.at.map(f32::to_le_bytes).as_flattened());
            bytes.extend([plant.model, plant.size].map(u16::to_le_bytes).as_flattened());
            bytes.extend([plant.turn, plant.lean]);
        }
        let packed = zstd::bulk::compress(&bytes, 3).expect("compressing in memory cannot fail");
        Self { side: ground.relief.size.x, models: ground.models.clone(), samples: STANDARD.encode(packed) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("its samples are damaged")]
pub(crate) struct Damaged;

fn read_plant(bytes: &[u8; PLANT_BYTES]) -> CopiedPlant {
    let [x0, x1, x2, x3, z0, z1, z2, z3, model0, model1, size0, size1, turn, lean] = *bytes;
    let [model, size] = [[model0, model1], [size0, size1]].map(u16::from_le_bytes);
    CopiedPlant { at: [[x0, x1, x2, x3], [z0, z1, z2, z3]].map(f32::from_le_bytes), model, size, turn, lean }
}

impl TryFrom<Stored> for CopiedGround {
    type Error = Damaged;

    fn try_from(Stored { side, models, samples }: Stored) -> Result<Self, Damaged> {
        let count = (2..=MAX_SIDE).contains(&side).then(|| (side * side) as usize).ok_or(Damaged)?;
        let packed = STANDARD.decode(samples).map_err(|_| Damaged)?;
        let bytes = zstd::bulk::decompress(&packed, 13 * count + PLANT_BYTES * MAX_PLANTS).map_err(|_| Damaged)?;
        let (grids, plants) = bytes.split_at_checked(13 * count).ok_or(Damaged)?;
        let (relief, paint) = grids.split_at(4 * count);
        let (classes, weights) = paint.split_at(count);
        let relief = Vec::from_iter(relief.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let weights = Vec::from_iter(weights.as_chunks().0.iter().copied().map(u64::from_le_bytes));
        let plants = Vec::from_iter(plants.as_chunks().0.iter().map(read_plant));
        let is_valid = relief.iter().chain(plants.iter().flat_map(|plant| &plant.at)).all(|share| share.abs() <= 1.001)
            && weights.iter().all(|&weights| PartialPaint(weights).is_valid())
            && plants.iter().all(|plant| usize::from(plant.model) < models.len());
        if !is_valid {
            return Err(Damaged);
        }
        let size = IVec2::splat(side);
        let paint = Grid::mixed(&Grid { size, samples: classes.to_vec() }, &Grid { size, samples: weights });
        Ok(Self(Arc::new(Samples { relief: Grid { size, samples: relief }, paint, models, plants })))
    }
}
