//! How densely and at what size models are scattered, by the brush or by a biome.

use std::collections::HashMap;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::plots::model_of;
use crate::grid::{AREA, Layout};
use crate::terrain::Terrain;
use crate::terrain::surface_settings::Species;

pub(crate) const SIZE_RANGE: std::ops::RangeInclusive<f64> = 0.001..=65.0;
/// A species takes no room from one that is this many times as tall.
const DWARFED: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ScatterParams {
    /// Each is a built-in name or a UUID, and is as likely as the others.
    pub models: Vec<String>,
    /// The number of places that are tried in 100 square metres.
    pub density: f64,
    /// The least distance to any other instance but those that it dwarfs, in metres.
    pub spacing: f64,
    pub size: [f64; 2],
    /// The most that one is turned, in degrees.
    pub turn: f64,
    /// How far instances lean, from 0 for upright to 1 for along the ground's normal.
    pub lean: f64,
    /// The least and most X and Z of each prop, which it plants around.
    #[serde(skip)]
    pub props: Vec<[DVec2; 2]>,
    /// The brush plants nothing, and lets the biomes grow again where they were erased.
    #[serde(skip)]
    pub restores: bool,
}

impl Default for ScatterParams {
    fn default() -> Self {
        Self {
            models: vec!["pine".into()],
            density: 3.0,
            spacing: 2.0,
            size: [0.7, 1.3],
            turn: 360.0,
            lean: 0.0,
            props: Vec::new(),
            restores: false,
        }
    }
}

pub(crate) fn square(at: DVec2, side_m: f64) -> [i64; 2] {
    (at / side_m).floor().to_array().map(|index| index as i64)
}

pub(crate) fn height_of(listed: &[Species], model: &str) -> f64 {
    listed.iter().find(|species| species.model == model_of(model)).map_or(0.0, |species| species.height)
}

/// Places with the heights of their species, by the square of `side_m` that they are in.
pub(crate) struct PlacedInstances {
    pub side_m: f64,
    squares: HashMap<[i64; 2], Vec<(DVec2, f64)>>,
}

impl PlacedInstances {
    pub(crate) fn new(side_m: f64) -> Self {
        Self { side_m, squares: HashMap::new() }
    }

    pub(crate) fn add(&mut self, at: DVec2, height: f64) {
        self.squares.entry(square(at, self.side_m)).or_default().push((at, height));
    }

    /// `spacing_m` is at most `side_m`.
    pub(crate) fn has_room(&self, at: DVec2, height: f64, spacing_m: f64) -> bool {
        let [x, z] = square(at, self.side_m);
        let around = (0..9).filter_map(|index| self.squares.get(&[x + index % 3 - 1, z + index / 3 - 1]));
        around
            .flatten()
            .all(|&(other, its_height)| other.distance(at) >= spacing_m || its_height.abs() * DWARFED < height)
    }
}

impl ScatterParams {
    pub(crate) fn pitch_m(&self) -> f64 {
        10.0 / self.density.sqrt()
    }

    /// What is scattered in turn: each species that has its own settings, and then the rest together. Without a density
    /// of its own, each has its share of the brush's. The tallest go first.
    pub(crate) fn by_species(&self, listed: &[Species]) -> Vec<Self> {
        let part = |has: &dyn Fn(&String) -> bool| {
            let models = Vec::from_iter(self.models.iter().filter(|model| has(model)).cloned());
            Self { density: self.density * (models.len() as f64 / self.models.len() as f64), models, ..self.clone() }
        };
        let own = Vec::from_iter(listed.iter().filter(|it| it.overrides_brush() && self.models.contains(&it.model)));
        let mut parts =
            Vec::from_iter(own.iter().map(|species| part(&|model| *model == species.model).overridden_by(species)));
        parts.push(part(&|model| own.iter().all(|species| species.model != *model)));
        parts.retain(|part| !part.models.is_empty());
        let tallest = |part: &Self| part.models.iter().map(|model| height_of(listed, model)).fold(0.0, f64::max);
        parts.sort_by(|a, b| tallest(b).total_cmp(&tallest(a)));
        parts
    }

    pub(crate) fn overridden_by(self, species: &Species) -> Self {
        Self {
            density: species.density.unwrap_or(self.density),
            spacing: species.spacing.unwrap_or(self.spacing),
            size: species.size.unwrap_or(self.size),
            lean: species.lean.unwrap_or(self.lean),
            ..self
        }
    }

    /// About how many places a fill tries in one area.
    pub(crate) fn tries_in_area(&self, layout: &Layout) -> f64 {
        (f64::from(AREA) * layout.spacing_m / self.pitch_m() + 1.0).powi(2)
    }

    /// About how many places a dab tries.
    pub(crate) fn tries(&self, terrain: &Terrain, radius_m: f64) -> f64 {
        let over = |size_m: DVec2| (size_m.min(DVec2::splat(2.0 * radius_m)) / self.pitch_m() + 1.0).element_product();
        let pieces = terrain.ground_in(terrain.layout.rect());
        let on_ground: f64 =
            pieces.into_iter().map(|piece| over(piece.size().as_dvec2() * terrain.layout.spacing_m)).sum();
        on_ground.min(over(terrain.layout.extent_m()))
    }
}
