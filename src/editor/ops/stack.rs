//! What all edits of a terrain's list of features have in common, and the edits that add to that list in bulk.

use crate::terrain::Terrain;
use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::species::{check_tries, prune, relist, species};
use crate::level::{Entity, Fault, Json, Level, typed_by};
use crate::storage::library::AssetLibrary;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::stack::Layer;
use crate::terrain::stack::features::{EntryKey, FIT, Feature, FeatureKind, FeatureParams, Mask, changed_features};

/// A terrain's features from the bottom up, as they are stored but for the samples of their pictures.
pub(in crate::editor) fn list(entity: &Entity, terrain: &Terrain) -> Value {
    let describe = |(json, feature): (&Json, &Feature)| {
        let mut json = json.clone();
        for key in ["relief", "picture", "ground"] {
            if let Some(image) = json.get_mut(key) {
                image.remove("samples");
            }
        }
        json.remove(FIT);
        let centreline = &feature.centreline;
        if feature.kind.has_line() {
            json.set("length", json!(centreline.length_m()));
        }
        if feature.kind.is_path() {
            let grade = terrain.grades_of(feature).into_iter().fold(0.0, f64::max);
            json.merge(json!({"points": feature.points, "grade": grade}).into());
        }
        if feature.kind == FeatureKind::Road {
            let ends = |[first, last]: [usize; 2]| [centreline.line[first], centreline.line[last]];
            json.set("bridges", json!(Vec::from_iter(centreline.open_stretches().map(ends))));
        }
        if let Some(basin) = feature.basin() {
            json.merge(json!({"surface": basin.surface, "spill": basin.spill, "area": basin.area_m2()}).into());
        }
        json.to_value()
    };
    let features = entity.stored_features().iter().zip(entity.extension().features.iter());
    json!({"features": features.map(describe).collect::<Vec<_>>()})
}

/// An entry as it is stored, with all that suits the terrain. `given` is what will be merged into it.
pub(super) fn new_entry(id: &str, kind: FeatureKind, given: &Json, terrain: &Terrain) -> Result<Json, Fault> {
    // A landform's usual size depends on its shape.
    let shape = given.get("shape").map_or(json!({}), |shape| json!({"shape": shape.to_value()}));
    let mut params = typed_by(kind, &shape)?;
    params.fit_to_layout(&terrain.layout);
    let key = free_key(terrain.features(), id);
    let mut entry = Json::from(json!({"id": id, "kind": kind, "enabled": true, "key": key}));
    entry.merge(json!(params).into());
    entry.merge(json!(Mask::default()).into());
    entry.set("points", json!([]));
    if kind == FeatureKind::Copy {
        entry.set(
            "blend",
            json!(given["radius"].number().or(entry["radius"].number()).map(|radius| radius.abs() / 4.0)),
        );
    }
    Ok(entry)
}

pub(crate) fn new_id(features: &[Feature], kind: FeatureKind) -> String {
    let mut names = (1..).map(|number| format!("{} {number}", kind.name()));
    names.find(|id| features.iter().all(|other| other.id != *id)).unwrap_or_default()
}

/// The first of `name`, `name 2` and so on that no feature has as its id.
pub(crate) fn free_id(features: &[Feature], name: &str) -> String {
    let mut ids = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
    ids.find(|id| features.iter().all(|other| other.id != *id)).unwrap_or_default()
}

/// It follows from the id, so that a script gives the same file each time.
pub(super) fn free_key(features: &[Feature], id: &str) -> EntryKey {
    let mut keys = (0..).map(|tries| EntryKey(EntryKey::of(id).0.wrapping_add(tries)));
    keys.find(|&key| features.iter().all(|other| !other.kind.is_entry() || other.key != key)).unwrap_or(EntryKey(0))
}

/// Where a new entry belongs: land at the bottom, erosion over that, and all of them under roads and hand work.
pub(crate) fn usual_index(features: &[Feature], kind: FeatureKind) -> usize {
    use FeatureKind::*;
    let above = |kinds: &[FeatureKind]| features.iter().rposition(|it| kinds.contains(&it.kind)).map(|last| last + 1);
    let is_by_hand = |it: &Feature| !matches!(it.kind, Landform | Erosion | PaintRules | Biome);
    let under_hand_work = features.iter().position(is_by_hand).unwrap_or(features.len());
    match kind {
        Landform => above(&[Landform]).unwrap_or(0),
        Erosion => above(&[Landform, Erosion]).unwrap_or(0),
        PaintRules => {
            above(&[PaintRules]).or(above(&[Landform, Erosion]).map(|it| it.min(under_hand_work))).unwrap_or(0)
        }
        Biome => above(&[Biome]).unwrap_or(under_hand_work),
        Sculpt => above(&[Sculpt]).unwrap_or(under_hand_work),
        _ => features.len(),
    }
}

/// Changes the stored list, and brings the terrain's species and height limits in line with it.
pub(super) fn edit_features(
    level: &mut Level,
    assets: &AssetLibrary,
    id: Uuid,
    change: impl FnOnce(&mut Vec<Json>),
) -> Result<(), Fault> {
    let (old, terrain) = level.terrain_entity(id)?;
    let new = old.with_extension(|extension| {
        let mut features = extension.list_mut("features").map(std::mem::take).unwrap_or_default();
        change(&mut features);
        features.shrink_to_fit();
        extension.replace("features", Json::List(features));
        Ok(())
    })?;
    let [added, removed] = changed_features(&old.extension().features, &new.extension().features);
    for feature in added.iter().filter(|feature| feature.enabled && !feature.kind.is_layer()) {
        let name = format!("feature {:?}", feature.id);
        terrain.check_feature(feature).map_err(|error| Fault::at(&name, error.to_string()))?;
        let is_off = |at: &glam::DVec3| terrain.nearest_ground(at.xz()).distance(at.xz()) > feature.reach_m();
        if feature.kind == FeatureKind::Row && feature.points.is_empty() {
            // Its road will give it a line.
        } else if terrain.footprint_of(feature).next().is_none() {
            terrain.warn(format!("{name} reaches no ground, so it shapes nothing"));
        } else if feature.kind == FeatureKind::Lake && feature.points.iter().any(is_off) {
            terrain.warn(format!("{name} is off the ground, so it holds no water"));
        }
    }
    let has_plants = added.iter().chain(&removed).any(|feature| feature.needed_models().next().is_some());
    let has_land = added.iter().any(|feature| feature.kind == FeatureKind::Landform);
    level.put(new)?;
    if has_plants {
        list_species(level, assets, id)?;
    }
    if has_land { make_room_for_land(level, id) } else { Ok(()) }
}

fn list_species(level: &mut Level, assets: &AssetLibrary, id: Uuid) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    let mut listed = terrain.surface.species.clone();
    for model in terrain.features().iter().flat_map(|feature| feature.needed_models()) {
        if listed.iter().all(|known| known.model != *model) {
            listed.push(species(level, assets, &listed, model).map_err(|fault| fault.inside("models"))?);
        }
    }
    relist(level, id, listed)?;
    check_tries(level, id)?;
    prune(level, id)
}

/// Brushes clamp to the terrain's limits, so those must hold all that its landforms can reach.
fn make_room_for_land(level: &mut Level, id: Uuid) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    let base = terrain.layer(Layer::Base);
    let [mut low, mut high] = if base.heights.is_unused() { [base.heights.blank(); 2] } else { base.height_range() };
    for feature in terrain.features() {
        if let FeatureParams::Landform(landform) = &feature.params {
            let ends = [-0.2, 1.25].map(|share| share * landform.height.0 as f32);
            low += ends[0].min(ends[1]);
            high += ends[0].max(ends[1]);
        }
    }
    if low < terrain.limits[0] || high > terrain.limits[1] { level.make_room(id, [low, high]) } else { Ok(()) }
}

/// Adds a feature's twin right above it, with its layer and its mask.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DuplicateFeature {
    pub terrain: Option<String>,
    pub id: String,
    /// The twin's id.
    pub name: Option<String>,
}

impl DuplicateFeature {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, index) = find(level, self.terrain.as_deref(), &self.id)?;
        let (entity, old) = level.terrain_entity(id).map(|(entity, terrain)| (entity.clone(), terrain.clone()))?;
        let original = &old.features()[index];
        let name = self.name.clone().unwrap_or_else(|| free_id(old.features(), &self.id));
        let key = free_key(old.features(), &name);
        let mut twin = entity.stored_features()[index].clone();
        twin.set("id", json!(name));
        twin.remove("locked");
        if original.kind.is_in_network() && original.fit.is_none() {
            twin.set(FIT, json!({}));
        }
        if original.kind.is_entry() {
            twin.set("key", json!(key));
        }
        edit_features(level, assets, id, |features| features.insert(index + 1, twin))?;
        if let Some(terrain) = level.terrain_mut(id).filter(|_| original.kind.is_entry()) {
            for kind in [Owned::Raised, Owned::Painted, Owned::Mask] {
                terrain.copy_channel(Channel::Owned(kind, key), (&old, Channel::Owned(kind, original.key)));
            }
        }
        Ok(())
    }
}

/// The terrain, and the feature's index in its stack.
pub(super) fn find(level: &Level, terrain: Option<&str>, id: &str) -> Result<(Uuid, usize), Fault> {
    let (terrain, ..) = level.find_terrain(terrain)?;
    let features = &level.terrain_entity(terrain)?.0.extension().features;
    let missing = || {
        let known: Vec<_> = features.iter().take(12).map(|feature| format!("{:?}", feature.id)).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Fault::at("id", format!("there is no feature {id:?}; the terrain has {known}"))
    };
    Ok((terrain, features.iter().position(|feature| feature.id == id).ok_or_else(missing)?))
}
