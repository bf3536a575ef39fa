//! The ops on a single scattered instance, which is named by its place.

use glam::DVec2;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::arguments::within;
use super::species::{known_as, prune};
use crate::grid::TileKey;
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::scatter::SIZE_RANGE;
use crate::terrain::scatter::{Instance, model_of};

/// How far from its place an instance is looked for, unless the ground is too coarse to hold places so exactly.
const REACH_M: f64 = 2.0;

/// The instance nearest to `at`, of any model or of this one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InstanceRef {
    pub terrain: Option<String>,
    pub model: Option<String>,
    pub at: DVec2,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetInstance {
    pub terrain: Option<String>,
    pub model: Option<String>,
    pub at: DVec2,
    pub to: Option<DVec2>,
    pub size: Option<f64>,
    /// Its heading, in degrees.
    pub turn: Option<f64>,
}

impl InstanceRef {
    /// An edit of it that changes nothing yet.
    pub(crate) fn set(self) -> SetInstance {
        SetInstance { terrain: self.terrain, model: self.model, at: self.at, ..SetInstance::default() }
    }

    /// Takes it off the ground. Returns its terrain, its tile and its model too.
    fn uproot(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(Uuid, TileKey, String, Instance), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let model = self.model.as_ref().map(|model| known_as(level, terrain, assets, model)).transpose();
        let model = model.map_err(|fault| fault.inside("model"))?;
        let reach_m = REACH_M.max(terrain.layout.spacing_m / 512.0);
        terrain
            .check_readable(terrain.layout.samples_between(self.at - reach_m, self.at + reach_m))
            .map_err(Fault::new)?;
        let (key, model, instance) = terrain
            .instance_near(self.at, reach_m, model.as_deref())
            .ok_or_else(|| Fault::at("at", format!("there is no such instance within {reach_m} m")))?;
        let (plot, model) = (model.clone(), model_of(&model).to_owned());
        if let Some(terrain) = level.terrain_mut(id) {
            // Only reading an area shows whether its file is still the one that was opened.
            terrain.heights.tile(key);
            if *plot != *model {
                terrain.keep_away(&model, key, &[instance]);
            }
            terrain.scatter.edit(key, &plot, |all| {
                if let Ok(index) = all.binary_search(&instance) {
                    all.remove(index);
                }
            });
        }
        Ok((id, key, model, instance))
    }

    pub(super) fn delete(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, ..) = self.uproot(level, assets)?;
        prune(level, id)
    }
}

impl SetInstance {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let named = InstanceRef { terrain: self.terrain.clone(), model: self.model.clone(), at: self.at };
        let (id, mut key, model, mut instance) = named.uproot(level, assets)?;
        if let Some(size) = self.size {
            instance = instance.with_size(within("size", size, SIZE_RANGE)?);
        }
        if let Some(turn) = self.turn {
            instance = instance.with_turn(within("turn", turn, -360.0..=360.0)?);
        }
        let Some(terrain) = level.terrain_mut(id) else { return Ok(()) };
        if let Some(to) = self.to {
            let layout = terrain.layout;
            let moved =
                instance.put_at(&layout, to).filter(|_| terrain.has_cell(layout.to_grid(to).floor().as_ivec2()));
            (key, instance) = moved.ok_or_else(|| Fault::at("to", "is off the terrain"))?;
            terrain.heights.tile(key);
        }
        terrain.scatter.add([(key, model.as_str(), instance)]);
        Ok(())
    }
}
