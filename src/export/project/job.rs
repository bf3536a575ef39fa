//! What an engine's writer is given, and what it tells the user.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::contents::Contents;
use super::error::Result;
use super::folder::{Files, Output};
use super::mesh::Mesh;
use super::survey::{Survey, Surveyed, key};
use super::tile::Tile;
use super::workers;
use crate::export::pictures::Pictures;
use crate::jobs::Progress;
use crate::storage::library::AssetLibrary;

pub(super) struct Job<'a> {
    pub contents: &'a Contents<'a>,
    /// One for each ground.
    pub surveys: &'a [Survey<'a>],
    pub assets: &'a AssetLibrary,
    pub output: Output<'a>,
    pub pictures: &'a Pictures,
    pub progress: &'a Progress,
}

/// The end of the report.
#[derive(Default)]
pub(super) struct Advice {
    /// What the level has and the target cannot take.
    pub limits: Vec<String>,
    pub next_steps: Vec<String>,
    /// What goes wrong in the engine unless the user acts.
    pub warnings: Vec<String>,
}

impl Advice {
    pub(super) fn limit_if(&mut self, applies: bool, limit: &str) {
        self.limits.extend(applies.then(|| limit.into()));
    }
}

impl<'a> Job<'a> {
    /// Writes the tiles that have changed. `inputs` are whatever else `write` reads.
    pub(super) fn each_tile<T: Serialize + DeserializeOwned + Send>(
        &self,
        survey: &Survey<'a>,
        inputs: u64,
        write: impl Fn(&Tile<'a>, &Surveyed, &mut Files<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        workers::each((self.progress, "Writing the ground"), &survey.tiles, |tile| {
            let key = key((inputs, tile.facts.all));
            self.output.unit(&tile.stem, key, |files| write(&Tile::read(survey.ground, tile.square), tile, files))
        })
    }

    /// Writes the meshes that have changed.
    pub(super) fn each_mesh(
        &self,
        meshes: &[&Mesh],
        write: impl Fn(&Mesh, &mut Files<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let write =
            |mesh: &&Mesh| self.output.unit(&mesh.stem, key((mesh.digest, &mesh.name)), |files| write(mesh, files));
        workers::each((self.progress, "Writing models"), meshes, write).map(drop)
    }

    pub(super) fn prop_meshes(&self) -> Vec<&'a Mesh> {
        self.contents.meshes.iter().map(AsRef::as_ref).collect()
    }

    pub(super) fn plant_meshes(&self) -> Vec<&'a Mesh> {
        self.surveys.iter().flat_map(|survey| survey.plants.iter().copied()).collect()
    }

    pub(super) fn cover_meshes(&self) -> Vec<&'a Mesh> {
        self.surveys.iter().flat_map(Survey::covers).map(|(_, mesh)| mesh).collect()
    }

    pub(super) fn any(&self, holds: impl Fn(&super::survey::Facts) -> bool) -> bool {
        self.surveys.iter().any(|survey| survey.any(&holds))
    }

    pub(super) fn has_water(&self) -> bool {
        self.any(|facts| facts.has_water)
            || self.contents.grounds.iter().any(|it| it.terrain.surface.water_level.is_some())
    }
}
