//! A terrain's list of species, and the op that gives one its own settings.

use crate::terrain::live::MAX_TRIES;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::arguments::within;
use super::ground::set_in_extension;
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::scatter::ScatterParams;
use crate::terrain::surface_settings::Species;

const MAX_SPECIES: usize = 256;
pub(crate) const TINT_RANGE: std::ops::RangeInclusive<f64> = 0.0..=3.0;
pub(crate) const SINK_RANGE_M: std::ops::RangeInclusive<f64> = -100.0..=100.0;

/// A built-in model by its name, one of the catalog by its UUID or name, or a file. It keeps the name and the settings
/// that it has among `listed`.
pub(super) fn species(
    level: &Level,
    assets: &AssetLibrary,
    listed: &[Species],
    wanted: &str,
) -> Result<Species, Fault> {
    if let Some(builtin) = assets.builtin_named(wanted) {
        let new = assets.builtin_species(builtin);
        let old = listed.iter().find(|old| old.model == new.model);
        return Ok(new.with_settings_of(old));
    }
    let asset = assets.find_in(level, wanted)?;
    asset.species(listed.iter().find(|species| asset.is_named_by(&species.model)))
}

/// As the terrain knows it, so that a model whose file has gone can still be erased.
pub(super) fn known_as(level: &Level, terrain: &Terrain, assets: &AssetLibrary, wanted: &str) -> Result<String, Fault> {
    let listed = &terrain.surface.species;
    match listed.iter().find(|it| it.model == wanted || it.name == wanted) {
        Some(known) => Ok(known.model.clone()),
        None => Ok(species(level, assets, listed, wanted)?.model),
    }
}

pub(super) fn relist(level: &mut Level, id: Uuid, mut species: Vec<Species>) -> Result<(), Fault> {
    if species.len() > MAX_SPECIES {
        return Err(Fault::at("models", format!("a terrain holds at most {MAX_SPECIES} kinds of scatter")));
    }
    species.sort_by(|a, b| a.model.cmp(&b.model));
    if species == level.terrain_entity(id)?.0.extension().scatter {
        Ok(())
    } else {
        set_in_extension(level, id, "scatter", json!(species))
    }
}

/// Takes the models that have neither an instance nor a setting out of the terrain's extension.
pub(in crate::editor) fn prune(level: &mut Level, id: Uuid) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    if terrain.store().is_some_and(|store| !store.troubles().is_empty()) {
        // An unreadable area may hold instances of any of them.
        return Ok(());
    }
    let is_used = |species: &&Species| species.has_settings() || terrain.needs_species(&species.model);
    relist(level, id, terrain.surface.species.iter().filter(is_used).cloned().collect())
}

/// Refuses biomes that are too dense.
pub(super) fn check_tries(level: &Level, id: Uuid) -> Result<(), Fault> {
    let tries = level.terrain_entity(id)?.1.biome_tries();
    if tries > MAX_TRIES {
        let cause = format!("the biomes would try {tries:.0} places in one file, and the limit is {MAX_TRIES}");
        return Err(Fault::at("density", cause));
    }
    Ok(())
}

/// What it leaves out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SetSpecies {
    pub terrain: Option<String>,
    pub model: String,
    /// Takes all its settings away first.
    pub reset: bool,
    pub density: Option<f64>,
    pub spacing: Option<f64>,
    pub size: Option<[f64; 2]>,
    pub lean: Option<f64>,
    pub tint: Option<f64>,
    pub sink: Option<f64>,
}

impl SetSpecies {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let mut listed = terrain.surface.species.clone();
        let old = species(level, assets, &listed, &self.model).map_err(|fault| fault.inside("model"))?;
        let old = if self.reset { old.with_settings_of(None) } else { old };
        let new = Species {
            density: self.density.or(old.density),
            spacing: self.spacing.or(old.spacing),
            size: self.size.or(old.size),
            lean: self.lean.or(old.lean),
            tint: self.tint.map(|tint| within("tint", tint, TINT_RANGE)).transpose()?.or(old.tint),
            sink: self.sink.map(|sink| within("sink", sink, SINK_RANGE_M)).transpose()?.or(old.sink),
            ..old
        };
        ScatterParams::default().overridden_by(&new).check()?;
        listed.retain(|other| other.model != new.model);
        listed.push(new);
        relist(level, id, listed)?;
        check_tries(level, id)?;
        prune(level, id)
    }
}
