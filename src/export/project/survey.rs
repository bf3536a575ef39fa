//! The first pass over a terrain. It finds what each tile holds, and a hash that tells whether the tile has changed.
//!
//! A world's tile is not even read while the files of the areas around it are those of the last export.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::error::Result;
use super::folder::Output;
use super::ground::Ground;
use super::layer::Layer;
use super::mesh::Mesh;
use super::names::{digest, digest_of_slice};
use super::samples::Cell;
use super::tile::Tile;
use super::workers;
use crate::grid::SampleRect;
use crate::jobs::Progress;
use crate::terrain::palette::ROCK;
use crate::terrain::stack::features::FeatureKind;

/// Raise this whenever the same level would be written differently.
const REVISION: u32 = 2;

/// How far beyond a tile the ground is taken to matter, for the foot of a large plant.
const REACH: i32 = 64;

/// A hash of some inputs, and of the program that turns them into files.
pub(super) fn key(inputs: impl std::fmt::Debug) -> u64 {
    digest((REVISION, env!("CARGO_PKG_VERSION"), inputs))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Facts {
    /// Hashes of its heights, of its paint, and of all that it holds.
    pub heights: u64,
    pub paint: u64,
    pub all: u64,
    pub range: [f32; 2],
    pub classes: Vec<u8>,
    /// How many plants each mesh has, by its stem.
    pub plants: BTreeMap<String, usize>,
    pub has_cliffs: bool,
    pub has_holes: bool,
    pub has_water: bool,
    pub has_leaning_plants: bool,
}

pub(super) struct Surveyed {
    pub square: SampleRect,
    /// The name of its files, such as `ground_x0_z1`.
    pub stem: String,
    pub facts: Facts,
}

pub(super) struct Survey<'a> {
    pub ground: &'a Ground<'a>,
    /// The cells along a tile's side.
    pub side: i32,
    pub tiles: Vec<Surveyed>,
    /// The classes in use, in their order.
    pub layers: Vec<&'a Layer>,
    /// The meshes of the plants that it has.
    pub plants: Vec<&'a Mesh>,
}

/// A hash of what lies on a tile or near it, and is not among its samples.
fn surroundings(ground: &Ground<'_>, cells: SampleRect) -> u64 {
    let decals = Vec::from_iter(ground.decals_on(cells).map(|decal| decal.digest));
    digest((ground.digest, cells, decals, ground.floors_on(cells), Vec::from_iter(ground.viewpoints_near(cells))))
}

/// A hash of all that a tile is read from, if that can be told without reading it.
fn source_key(ground: &Ground<'_>, square: SampleRect) -> Option<u64> {
    let terrain = ground.terrain;
    let around = square.grown(REACH);
    let areas =
        terrain.areas_in(around).into_iter().map(|area| terrain.stored_identity(area)).collect::<Option<Vec<_>>>()?;
    let kinds = [FeatureKind::Road, FeatureKind::River, FeatureKind::Lake, FeatureKind::Row];
    let paths = terrain
        .features()
        .iter()
        .filter(|it| it.enabled && kinds.contains(&it.kind) && it.may_reach(&terrain.layout, around));
    Some(key((areas, Vec::from_iter(paths.map(|path| path.digest())), surroundings(ground, ground.cells_in(square)))))
}

fn facts_of(tile: &Tile<'_>) -> Facts {
    let samples = &tile.samples;
    let heights = digest_of_slice(&samples.heights.samples);
    let paint = digest_of_slice(&samples.paint.map(|mix| [u64::from(mix.class()), mix.weights()]).samples);
    let cells = digest_of_slice(&samples.cells.map(|cell| cell as u8).samples);
    let water = digest_of_slice(&Vec::from_iter(tile.water.iter().map(|water| [water.surface, water.depth])));
    let plants = Vec::from_iter(tile.plants.iter().map(|batch| {
        let numbers = batch
            .instances
            .iter()
            .map(|(pose, size)| [pose.position.extend(*size).to_array(), pose.rotation.to_array()]);
        (&batch.mesh.stem, digest_of_slice(&Vec::from_iter(numbers)))
    }));
    let has = |kind: Cell| samples.cells.samples.contains(&kind);
    let mut poses = tile.plants.iter().flat_map(|batch| &batch.instances);
    Facts {
        heights,
        paint,
        all: digest((heights, paint, cells, water, plants, surroundings(tile.ground, tile.cells))),
        range: samples.heights.range(),
        classes: BTreeSet::from_iter(tile.classes().into_keys().chain(has(Cell::Split).then_some(ROCK)))
            .into_iter()
            .collect(),
        plants: tile.plants.iter().map(|batch| (batch.mesh.stem.clone(), batch.instances.len())).collect(),
        has_cliffs: has(Cell::Split),
        has_holes: has(Cell::Hole),
        has_water: !tile.water.is_empty(),
        has_leaning_plants: poses.any(|(pose, _)| (pose.rotation * glam::DVec3::Y).y < 0.99),
    }
}

impl<'a> Survey<'a> {
    pub(super) fn of(ground: &'a Ground<'a>, side: i32, output: Output<'_>, progress: &Progress) -> Result<Self> {
        let tiles = workers::each((progress, "Reading the ground"), &ground.squares(side), |&square| {
            let at = square.min / side;
            let stem = format!("{}_x{}_z{}", ground.stem, at.x, at.y).replace('-', "m");
            let read = || Ok(facts_of(&Tile::read(ground, square)));
            let facts = match source_key(ground, square) {
                Some(key) => output.unit(&format!("survey {stem}"), key, |_| read())?,
                None => read()?,
            };
            Ok(Surveyed { square, stem, facts })
        })?;
        let classes = BTreeSet::from_iter(tiles.iter().flat_map(|tile| &tile.facts.classes));
        let planted = BTreeSet::from_iter(tiles.iter().flat_map(|tile| tile.facts.plants.keys()));
        let layers = classes.into_iter().map(|&class| ground.layer(class)).collect();
        let plants = ground.species.values().flatten().filter(|mesh| planted.contains(&mesh.stem)).collect();
        Ok(Self { ground, side, tiles, layers, plants })
    }

    pub(super) fn any(&self, holds: impl Fn(&Facts) -> bool) -> bool {
        self.tiles.iter().any(|tile| holds(&tile.facts))
    }

    /// The meshes of its ground cover, with the class of each.
    pub(super) fn covers(&self) -> Vec<(u8, &'a Mesh)> {
        self.layers.iter().filter_map(|layer| Some((layer.class, self.ground.cover(layer.class)?))).collect()
    }

    /// A hash of its layers, for the files that list them all.
    pub(super) fn layers_digest(&self) -> u64 {
        digest(Vec::from_iter(self.layers.iter().map(|layer| layer.digest)))
    }

    /// Heights around all of it. They are round, so that most edits leave them as they are.
    pub(super) fn round_range_m(&self) -> [f64; 2] {
        let low = self.tiles.iter().map(|tile| f64::from(tile.facts.range[0])).fold(f64::MAX, f64::min);
        let high = self.tiles.iter().map(|tile| f64::from(tile.facts.range[1])).fold(f64::MIN, f64::max);
        [((low - 8.0) / 64.0).floor() * 64.0, ((high + 8.0) / 64.0).ceil() * 64.0]
    }

    /// The tiles that a rectangle of samples touches.
    pub(super) fn tiles_in(&self, samples: SampleRect) -> impl Iterator<Item = &Surveyed> {
        self.tiles.iter().filter(move |tile| tile.square.corners().meets(samples))
    }
}
