//! Saves a stack, or a part of it, as a recipe, and adds one to a stack.

use crate::terrain::stack::features::FIT;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::arguments::within;
use super::features::merge_into;
use super::ground::{edit_extension, set_in_extension};
use super::species::{SetSpecies, species};
use super::stack::new_entry;
use super::stack::{edit_features, find, free_id, usual_index};
use crate::level::{Fault, Json, Level, typed};
use crate::storage::library::AssetLibrary;
use crate::storage::recipe::{Builtin, Recipe};
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams, MAX_FEATURES};

/// The settings of a species that a recipe takes along.
const SPECIES_KEYS: [&str; 7] = ["model", "density", "spacing", "size", "lean", "tint", "sink"];

fn fields_of(json: &Json, keeps: impl Fn(&str) -> bool) -> Map<String, Value> {
    json.entries()
        .iter()
        .filter(|(key, _)| keeps(key))
        .map(|(key, value)| (key.to_string(), value.to_value()))
        .collect()
}

fn paints(feature: &Feature, class: u8) -> bool {
    let rules = if let FeatureParams::PaintRules(params) = &feature.params { &params.rules[..] } else { &[] };
    feature.params.class() == Some(class) || rules.iter().any(|rule| rule.class == class)
}

/// Returns how many features it wrote. What brushes made belongs to one level's ground, and stays behind.
pub(crate) fn save(level: &Level, terrain: Option<&str>, ids: Option<&[String]>, file: &Path) -> Result<usize, Fault> {
    let entity = level.terrain_entity(level.find_terrain(terrain)?.0)?.0;
    ids.into_iter().flatten().try_for_each(|id| find(level, terrain, id).map(drop))?;
    let all = entity.extension().features.iter().zip(entity.stored_features());
    let chosen =
        Vec::from_iter(all.filter(|(it, _)| !it.kind.is_layer() && ids.is_none_or(|ids| ids.contains(&it.id))));
    if chosen.is_empty() {
        return Err(Fault::new("there is nothing to save; a recipe holds entries and features, but no layers"));
    }
    let own = &entity.component("Terrain").unwrap_or(&Json::Null)[crate::level::extension::KEY];
    let is_painted = |class: &&Json| {
        chosen.iter().any(|(it, _)| class["class"].number().is_some_and(|class| paints(it, class as u8)))
    };
    let is_grown =
        |species: &&Json| chosen.iter().flat_map(|(it, _)| it.models()).any(|it| species["model"].text() == Some(it));
    let has_land = chosen.iter().any(|(it, _)| it.kind == FeatureKind::Landform);
    let recipe = Recipe {
        water_level: entity.extension().water.filter(|_| has_land).map(|water| water.level),
        // A class's pictures are files of one project.
        palette: own["palette"]
            .items()
            .iter()
            .filter(is_painted)
            .map(|it| fields_of(it, |key| key != "maps"))
            .collect(),
        scatter: own["scatter"]
            .items()
            .iter()
            .filter(is_grown)
            .map(|it| fields_of(it, |key| SPECIES_KEYS.contains(&key)))
            .collect(),
        features: chosen
            .iter()
            .map(|(_, it)| fields_of(it, |key| !["key", "painted", "solo", "locked", FIT].contains(&key)))
            .collect(),
    };
    recipe.write(file)?;
    Ok(chosen.len())
}

/// It has the `name` of a built-in recipe, or a `file`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AddRecipe {
    pub terrain: Option<String>,
    pub name: Option<String>,
    pub file: Option<PathBuf>,
}

impl AddRecipe {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        match (&self.name, &self.file) {
            (Some(name), None) => {
                let side_m = terrain.layout.extent_m().min_element();
                if side_m < Builtin::SIDE_M / 2.0 {
                    terrain.warn(format!(
                        "the recipe is made for {} m a side, and this terrain shows {side_m} m of it",
                        Builtin::SIDE_M
                    ));
                }
                add(level, assets, id, Builtin::named(name).map_err(|it| it.inside("name"))?.recipe()?)
            }
            (None, Some(file)) => add(level, assets, id, Recipe::read(file)?).map_err(|it| it.inside(file.display())),
            _ => Err(Fault::new("takes either a `name` or a `file`")),
        }
    }
}

/// What the level has already stays as it is: its water, its classes and its species' settings.
fn add(level: &mut Level, assets: &AssetLibrary, id: Uuid, recipe: Recipe) -> Result<(), Fault> {
    if !(1..=MAX_FEATURES).contains(&recipe.features.len()) {
        return Err(Fault::at("features", format!("must hold from 1 to {MAX_FEATURES}")));
    }
    let (entity, old) = level.terrain_entity(id).map(|(entity, terrain)| (entity.clone(), terrain.clone()))?;
    if let Some(metres) = recipe.water_level.filter(|_| entity.extension().water.is_none()) {
        set_in_extension(level, id, "water", json!({"level": within("water_level", metres, -1e6..=1e6)?}))?;
    }
    edit_extension(level, id, |extension| {
        let mut palette = extension["palette"].items().to_vec();
        for class in recipe.palette.into_iter().map(|class| Json::from(Value::from(class))) {
            if palette.iter().all(|own| own["class"].number() != class["class"].number()) {
                palette.push(class);
            }
        }
        palette.sort_by_key(|class| class["class"].number().map(|class| class as u8));
        extension.replace("palette", Json::List(palette));
        Ok(())
    })?;
    let land = old.features().iter().find(|it| it.enabled && it.kind == FeatureKind::Landform);
    if let Some(land) = land.filter(|_| recipe.features.iter().any(|it| it.get("kind") == Some(&json!("landform")))) {
        old.warn(format!("the recipe's land is added to {:?}; turn that off to see it alone", land.id));
    }
    let mut next = 0;
    for (number, fields) in recipe.features.into_iter().enumerate() {
        let added = add_feature(level, assets, id, Value::from(fields).into(), next);
        next = added.map_err(|fault| fault.inside(format!("features[{number}]")))? + 1;
    }
    for settings in recipe.scatter {
        let edit =
            SetSpecies { terrain: Some(id.to_string()), ..typed(settings.into()).map_err(|it| it.inside("scatter"))? };
        if old.surface.species.iter().all(|known| known.model != edit.model) {
            edit.apply(level, assets).map_err(|fault| fault.inside("scatter"))?;
        }
    }
    Ok(())
}

/// Adds it at its usual place, but no lower than `least`. Returns that place.
fn add_feature(
    level: &mut Level,
    assets: &AssetLibrary,
    id: Uuid,
    mut given: Json,
    least: usize,
) -> Result<usize, Fault> {
    let terrain = level.terrain_entity(id)?.1;
    let kind: FeatureKind = typed(given["kind"].to_value()).map_err(|fault| fault.inside("kind"))?;
    let name = free_id(terrain.features(), given["id"].text().unwrap_or(kind.name()));
    let mut feature = Json::from(json!({"id": name, "kind": kind, "enabled": true}));
    feature.merge(json!(kind.usual()).into());
    if kind.is_entry() {
        feature = new_entry(&name, kind, &given, terrain)?;
    }
    given.remove("id");
    given.remove("key");
    for model in given.list_mut("models").into_iter().flatten() {
        let found = species(level, assets, &terrain.surface.species, model.text().unwrap_or_default());
        *model = json!(found.map_err(|fault| fault.inside("models"))?.model).into();
    }
    merge_into(&mut feature, given);
    if kind.is_in_network() {
        feature.replace(FIT, json!({}));
    }
    let index = usual_index(terrain.features(), kind).max(least);
    edit_features(level, assets, id, |features| features.insert(index, feature))?;
    Ok(index)
}
