//! The ops that scatter models, erase them, and make entities of them.

use super::features::FeatureRef;
use crate::terrain::stack::features::FeatureKind;
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::arguments::{Place, within};
use super::following::Placing;
use super::spawn::{Spawn, spawn};
use super::species::{known_as, prune, relist, species};
use super::stroking::{Props, Stroking, check_path, steps_of};
use super::tip::{TipEdit, check_fades};
use crate::grid::AreaKey;
use crate::level::{Fault, Level, MAX_ENTITIES};
use crate::scene::SceneCache;
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::scatter::MAX_INSTANCES;
use crate::terrain::scatter::{SIZE_RANGE, ScatterParams};
use crate::tools::scatter;
use crate::tools::scatter::Disc;
use crate::tools::stroke::{Brush, BrushKind, Mirror, PathStep, Pen};

/// For one dab or fill, in one file and in a whole world.
const MAX_TRIES: f64 = 4.0 * MAX_INSTANCES as f64;
const MAX_WORLD_TRIES: f64 = 1e9;

impl ScatterParams {
    pub(in crate::editor) fn check(&self) -> Result<(), Fault> {
        within("density", self.density, 0.0001..=10_000.0)?;
        within("spacing", self.spacing, 0.0..=1e5)?;
        if within("size", self.size[0], SIZE_RANGE)? > within("size", self.size[1], SIZE_RANGE)? {
            return Err(Fault::at("size", "must be [least, most]"));
        }
        within("turn", self.turn, 0.0..=360.0)?;
        within("lean", self.lean, 0.0..=1.0).map(drop)
    }
}

fn all_known_as(
    level: &Level,
    terrain: &Terrain,
    assets: &AssetLibrary,
    models: &[String],
) -> Result<Vec<String>, Fault> {
    models.iter().map(|model| known_as(level, terrain, assets, model).map_err(|fault| fault.inside("models"))).collect()
}

/// Lists a brush's models in the terrain's extension, and names them in the brush as that does.
fn prepare(level: &mut Level, id: Uuid, brush: &mut Brush, assets: &AssetLibrary) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    let scatter_params = &mut brush.scatter_params;
    scatter_params.check()?;
    if brush.invert || scatter_params.restores {
        return all_known_as(level, terrain, assets, &scatter_params.models)
            .map(|models| scatter_params.models = models);
    }
    if scatter_params.models.is_empty() {
        return Err(Fault::at("models", "choose at least one to scatter"));
    } else if !terrain.is_streamed() && is_full(terrain, terrain) {
        return Err(full(terrain));
    }
    let mut listed = terrain.surface.species.clone();
    for model in &mut scatter_params.models {
        let species = species(level, assets, &listed, model).map_err(|fault| fault.inside("models"))?;
        model.clone_from(&species.model);
        listed.retain(|old| old.model != species.model);
        listed.push(species);
    }
    let parts = scatter_params.by_species(&listed);
    parts.iter().try_for_each(ScatterParams::check)?;
    let tries: f64 = parts.iter().map(|part| part.tries(terrain, brush.radius_m)).sum();
    let in_area: f64 = parts.iter().map(|part| part.tries_in_area(&terrain.layout)).sum();
    let most = if terrain.is_streamed() && in_area <= MAX_TRIES { MAX_WORLD_TRIES } else { MAX_TRIES };
    if tries > most {
        return Err(Fault::at("density", format!("would try {tries:.0} places at once, and the limit is {most}")));
    }
    relist(level, id, listed)
}

/// Whether a plain terrain has reached the limit, or any area of a world that has changed since `before`.
fn is_full(terrain: &Terrain, before: &Terrain) -> bool {
    let mut changed = terrain.scatter.changes_since(&before.scatter).map(|cells| AreaKey::of(cells.min));
    if terrain.is_streamed() {
        changed.any(|key| terrain.scatter.count_in(key) >= MAX_INSTANCES)
    } else {
        terrain.scatter.count() >= MAX_INSTANCES
    }
}

fn full(terrain: &Terrain) -> Fault {
    let holder = if terrain.is_streamed() { "one area" } else { "a terrain that is not a world" };
    Fault::new(format!("{holder} holds at most {MAX_INSTANCES} instances; lower the density, or erase some"))
}

/// Without `points`, it is for the whole terrain.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScatterEdit {
    pub terrain: Option<String>,
    pub models: Vec<String>,
    pub points: Option<Vec<DVec2>>,
    /// What the pointer did after the last point.
    pub then: Vec<PathStep>,
    pub radius: Option<f64>,
    pub erase: bool,
    /// Plants nothing, and lets the biomes grow again where they were erased.
    pub restore: bool,
    pub density: Option<f64>,
    pub spacing: Option<f64>,
    pub size: Option<[f64; 2]>,
    pub turn: Option<f64>,
    pub lean: Option<f64>,
    pub seed: u64,
    pub only: BrushMask,
    pub mirror: Mirror,
    pub tip: Option<TipEdit>,
    pub pen: Pen,
    /// The pen's pressure at the first point.
    pub pressure: Option<f64>,
}

impl ScatterEdit {
    /// Makes the first dab.
    pub(super) fn begin(
        &self,
        level: &mut Level,
        assets: &AssetLibrary,
        scenes: &SceneCache,
    ) -> Result<Stroking, Fault> {
        let (id, frame, _) = level.find_terrain(self.terrain.as_deref())?;
        let usual = ScatterParams::default();
        let scatter_params = ScatterParams {
            models: self.models.clone(),
            density: self.density.unwrap_or(usual.density),
            spacing: self.spacing.unwrap_or(usual.spacing),
            size: self.size.unwrap_or(usual.size),
            turn: self.turn.unwrap_or(usual.turn),
            lean: self.lean.unwrap_or(usual.lean),
            restores: self.restore,
            ..usual
        };
        let radius_m = within("radius", self.radius.unwrap_or(16.0), 0.001..=1e8)?;
        let mut brush = Brush {
            kind: BrushKind::Scatter,
            radius_m: if self.points.is_some() { radius_m } else { Disc::ALL.radius_m },
            invert: self.erase,
            scatter_params,
            seed: self.seed,
            only: self.only,
            mirror: self.mirror,
            tip: self.tip.as_ref().filter(|_| self.points.is_some()).map(TipEdit::tip).transpose()?,
            pen: self.pen,
            ..Brush::default()
        };
        check_fades("only", self.only.fade)?;
        let first = match &self.points {
            Some(points) => check_path(&brush, points, self.pressure, &self.then)?,
            None if self.then.is_empty() => Disc::ALL.centre,
            None => return Err(Fault::at("then", "needs points to follow")),
        };
        prepare(level, id, &mut brush, assets)?;
        let props = (!self.erase).then(|| Props { scene: scenes.of(level, assets), frame });
        Stroking::begin(level, id, brush, first, self.pressure, props)
    }

    /// A model that is erased everywhere leaves the biomes, and a biome that is left with none goes.
    fn take_out_of_biomes(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let erased = all_known_as(level, terrain, assets, &self.models)?;
        let biomes = terrain.features().iter().filter(|it| it.kind == FeatureKind::Biome && it.enabled);
        for biome in Vec::from_iter(biomes.cloned()) {
            let kept =
                Vec::from_iter(biome.models().iter().filter(|it| !erased.is_empty() && !erased.contains(it)).cloned());
            let named = FeatureRef::new(id, &biome.id);
            if kept.is_empty() {
                named.delete(level, assets)?;
            } else if kept != biome.models() {
                named.set().setting("models", kept).apply(level, assets)?;
            }
        }
        level.derive();
        Ok(())
    }

    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary, scenes: &SceneCache) -> Result<(), Fault> {
        let before = level.find_terrain(self.terrain.as_deref())?.2.clone();
        if self.erase && self.points.is_none() && self.only.is_open() {
            self.take_out_of_biomes(level, assets)?;
        }
        let stroking = self.begin(level, assets, scenes)?;
        let id = stroking.terrain;
        stroking.complete(level, steps_of(self.points.as_deref().unwrap_or_default(), &self.then))?;
        let terrain = level.terrain_entity(id)?.1;
        if !self.erase && !self.restore && is_full(terrain, &before) {
            return Err(full(terrain));
        }
        prune(level, id)
    }
}

/// Without `at`, it is for the whole terrain, and without `models` for all of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ConvertScatter {
    pub terrain: Option<String>,
    pub models: Vec<String>,
    pub at: Option<DVec2>,
    pub radius: Option<f64>,
}

impl ConvertScatter {
    /// Hidden instances stay as they are.
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<Vec<Uuid>, Fault> {
        let (id, frame, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let ground = terrain.clone();
        let radius_m = within("radius", self.radius.unwrap_or(16.0), 0.001..=1e8)?;
        let disc = self.at.map_or(Disc::ALL, |centre| Disc { centre, radius_m });
        let models = all_known_as(level, terrain, assets, &self.models)?;
        let plant = ground.planter(ground.layout.rect());
        let mut taken = Vec::new();
        let mut count = 0;
        if let Some(terrain) = level.terrain_mut(id) {
            scatter::uproot(terrain, disc, &models, |model, key, instance| {
                let species = ground.surface.species.iter().find(|species| species.model == model);
                let planted = species.and_then(|species| plant(species, key, instance));
                count += usize::from(planted.is_some());
                let planted = planted.filter(|_| count <= MAX_ENTITIES);
                planted.map(|planted| taken.push((model.to_owned(), planted))).is_some()
            });
        }
        if taken.is_empty() {
            return Err(Fault::new("there is no scatter of those models there to convert"));
        } else if level.entities().len() + count > MAX_ENTITIES {
            return Err(Fault::new(format!(
                "that is {count} instances, and a level holds at most {MAX_ENTITIES} entities"
            )));
        }
        prune(level, id)?;
        let made = taken.into_iter().map(|(model, planted)| {
            let under = ground.drawn_height_at(planted.at.xz()).filter(|_| planted.at != planted.ground);
            let entity = Spawn {
                model: Some(model),
                at: Some(Place::Scene(frame.to_outer(planted.at))),
                rotation: Some(frame.rotation * planted.rotation),
                scale: Some(DVec3::splat(planted.size)),
                placement: Some(Placing { offset: under.map(|under| planted.at.y - under), ..Placing::default() }),
                ..Spawn::default()
            };
            spawn(level, assets, &entity)
        });
        made.collect()
    }
}

/// The answer to `scattered`.
pub(in crate::editor) fn count(terrain: &Terrain) -> Value {
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    for (species, batch) in terrain.scatter.areas().flat_map(|key| terrain.planted(key.cells())) {
        *counts.entry(&species.model).or_default() += batch.len();
    }
    let shown: usize = counts.values().sum();
    let models = terrain.surface.species.iter().filter_map(|species| {
        Some(json!({"model": species.model, "name": species.name, "instances": counts.get(species.model.as_str())?}))
    });
    json!({"instances": shown, "hidden": terrain.scatter.count() - shown, "models": Vec::from_iter(models)})
}
