//! The commands that add, change, reorder, bake and delete features.

use std::path::Path;

use glam::{DVec3, FloatExt, dvec2};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::landscape::read_relief;
use crate::level::{Entity, Fault, Json, Level, extension, typed};
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, Point};

/// A feature's id, and for `add_feature` and `set_feature` its fields.
#[derive(Clone, Debug, serde::Serialize, Deserialize)]
pub(crate) struct FeatureCommand {
    pub terrain: Option<String>,
    pub id: String,
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

/// The fields that a kind has, with what they are unless given. All are stored, so these may change.
pub(crate) fn defaults(kind: FeatureKind) -> Value {
    match kind {
        FeatureKind::Road => json!({"width": 6, "blend": 8, "class": 5}),
        FeatureKind::River => json!({"width": 8, "blend": 8, "depth": 1.5, "class": 3, "water": true}),
        FeatureKind::Pad => json!({"height": 0, "blend": 8, "class": null}),
        FeatureKind::Stamp => {
            json!({"shape": "hill", "radius": 48, "height": 24, "rotation": 0, "class": null, "relief": null})
        }
        FeatureKind::Noise => json!({"height": 3, "size": 16, "seed": 0, "blend": 12, "class": null, "origin": [0, 0]}),
    }
}

impl FeatureCommand {
    pub(crate) fn new(terrain: Uuid, id: &str, fields: Value) -> Self {
        let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
        Self { terrain: Some(terrain.to_string()), id: id.to_owned(), fields }
    }

    /// The terrain, and the feature's place in its stack.
    fn find(&self, level: &Level) -> Result<(Uuid, usize), Fault> {
        let (terrain, ..) = level.find_terrain(self.terrain.as_deref())?;
        let features = &level.terrain_entity(terrain)?.0.extension().features;
        let missing = || {
            let known: Vec<_> = features.iter().take(12).map(|feature| format!("{:?}", feature.id)).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Fault::at("id", format!("there is no feature {:?}; the terrain has {known}", self.id))
        };
        Ok((terrain, features.iter().position(|feature| feature.id == self.id).ok_or_else(missing)?))
    }

    /// For a command that takes no other field.
    fn find_alone(&self, level: &Level) -> Result<(Uuid, usize), Fault> {
        match self.fields.keys().next() {
            Some(key) => Err(Fault::at(key, "unknown field, expected `id` or `terrain`")),
            None => self.find(level),
        }
    }

    /// The fields as they are stored, for a feature with `beneath` others under it.
    fn stored_fields(&self, kind: FeatureKind, terrain: &Terrain, beneath: usize) -> Result<Json, Fault> {
        let (known, mut stored) = (defaults(kind), Json::Object(Vec::new()));
        for (key, value) in &self.fields {
            match (key.as_str(), kind) {
                ("index", _) => {}
                ("kind", _) if *value == json!(kind) => {}
                ("kind", _) => return Err(Fault::at(key, "cannot be changed; add another feature")),
                ("name", _) => stored.set("id", value.clone()),
                ("points", _) => {
                    let points: Vec<Point> = typed(value.clone()).map_err(|fault| fault.inside(key))?;
                    let plan = |index: usize| match points[index.min(points.len() - 1)] {
                        Point::Plan([x, z]) | Point::Space([x, _, z]) => dvec2(x, z),
                    };
                    // A river takes the lowest ground near its point, so that it cuts and seldom has to fill.
                    let lowest = |index: usize| {
                        let toward = |other: usize| {
                            (1..=8).map(move |step| plan(index).lerp(plan(other), f64::from(step) / 16.0))
                        };
                        let around = toward(index.saturating_sub(1))
                            .chain(toward(index + 1))
                            .filter(|_| kind == FeatureKind::River);
                        around
                            .chain([plan(index)])
                            .map(|at| ground(terrain, beneath, at.x, at.y))
                            .fold(f64::MAX, f64::min)
                    };
                    let store = |(index, point): (usize, &Point)| match *point {
                        Point::Space(point) if kind.is_path() => json!(point),
                        Point::Plan([x, z]) if kind.is_path() => json!([x, lowest(index), z]),
                        _ => json!(plan(index)),
                    };
                    stored.set(key, points.iter().enumerate().take(1001).map(store).collect::<Value>());
                }
                ("file", FeatureKind::Stamp) => {
                    let path = Path::new(value.as_str().ok_or_else(|| Fault::at(key, "must be a file's name"))?);
                    stored.set("relief", json!(read_relief(path).map_err(|error| Fault::new(error.to_string()))?));
                }
                ("shape", FeatureKind::Stamp) => stored.merge(json!({"shape": value, "relief": null}).into()),
                _ if key == "enabled" || known.get(key).is_some() => stored.set(key, value.clone()),
                _ => {
                    let own: Vec<_> = known.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
                    let cause = format!("unknown field; a {} has points, enabled, {}", kind.name(), own.join(", "));
                    return Err(Fault::at(key, cause));
                }
            }
        }
        Ok(stored)
    }

    /// Where `index` puts it in a stack of `count`, itself included.
    fn place(&self, count: usize) -> Result<Option<usize>, Fault> {
        let fits = |index: &Value| index.as_u64().map(|index| index as usize).filter(|&index| index < count);
        let refusal = || Fault::at("index", format!("must be a whole number from 0 to {}", count - 1));
        self.fields.get("index").map(|index| fits(index).ok_or_else(refusal)).transpose()
    }

    pub(in crate::editor) fn add(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let required = |key| self.fields.get(key).cloned().ok_or_else(|| Fault::at(key, "is missing"));
        let kind: FeatureKind = typed(required("kind")?).map_err(|fault| fault.inside("kind"))?;
        let count = level.terrain_entity(id)?.0.extension().features.len();
        let index = self.place(count + 1)?.unwrap_or(count);
        let mut feature = Json::from(json!({"id": self.id, "kind": kind, "enabled": true}));
        feature.merge(defaults(kind).into());
        let points: Vec<Point> = typed(required("points")?).map_err(|fault| fault.inside("points"))?;
        if kind == FeatureKind::Pad && !points.is_empty() {
            let height = |point: &Point| match *point {
                Point::Plan([x, z]) => ground(terrain, index, x, z),
                Point::Space([_, y, _]) => y,
            };
            feature.set(
                "height",
                json!((points.iter().map(height).sum::<f64>() / points.len() as f64 * 100.0).round() / 100.0),
            );
        }
        feature.merge(self.stored_fields(kind, terrain, index)?);
        edit_features(level, id, |features| features.insert(index, feature))
    }

    pub(in crate::editor) fn set(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, index) = self.find(level)?;
        let (entity, terrain) = level.terrain_entity(id)?;
        let (kind, count) = (entity.extension().features[index].kind, entity.extension().features.len());
        let (changes, place) = (self.stored_fields(kind, terrain, index)?, self.place(count)?);
        edit_features(level, id, |features| {
            let mut feature = features.remove(index);
            feature.merge(changes);
            features.insert(place.unwrap_or(index), feature);
        })
    }

    /// Gives the inner points of a path the heights that make one grade from end to end.
    pub(in crate::editor) fn even_grade(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, index) = self.find_alone(level)?;
        let feature = &level.terrain_entity(id)?.0.extension().features[index];
        if !feature.kind.is_path() {
            return Err(Fault::at("id", "only a road or a river has a grade"));
        }
        let ([from, to], whole) =
            ([0, feature.points.len() - 1].map(|end| feature.points[end].y), feature.centreline.length_m());
        let evened = |(index, point): (usize, &DVec3)| {
            point.with_y((from.lerp(to, feature.centreline.length_to(index) / whole) * 1e3).round() / 1e3)
        };
        let points: Vec<_> = feature.points.iter().enumerate().map(evened).collect();
        Self::new(id, &self.id, json!({"points": points})).set(level)
    }

    /// Takes it out of the stack. If it is `baked`, the ground keeps its shape.
    pub(in crate::editor) fn remove(&self, level: &mut Level, baked: bool) -> Result<(), Fault> {
        let (id, index) = self.find_alone(level)?;
        if baked {
            let mut others = level.terrain_entity(id)?.0.extension().features.to_vec();
            let feature = Some(others.remove(index)).filter(|feature| feature.enabled);
            let feature = feature.ok_or_else(|| Fault::at("id", "is disabled, so there is nothing to bake"))?;
            level.terrain_mut(id).into_iter().for_each(|terrain| terrain.bake(&feature, &others.as_slice().into()));
        }
        edit_features(level, id, |features| drop(features.remove(index)))
    }
}

/// A terrain's features from the bottom up, as they are stored but for a stamp's samples.
pub(in crate::editor) fn list(entity: &Entity) -> Value {
    let stored = entity.component("Terrain").map_or(&[][..], |terrain| terrain[extension::KEY]["features"].items());
    let describe = |(json, feature): (&Json, &Feature)| {
        let mut json = json.clone();
        json.get_mut("relief").into_iter().for_each(|relief| relief.remove("samples"));
        if feature.kind.is_path() {
            json.merge(json!({"length": feature.centreline.length_m(), "grade": feature.centreline.steepest()}).into());
        }
        json.to_value()
    };
    json!({"features": stored.iter().zip(entity.extension().features.iter()).map(describe).collect::<Vec<_>>()})
}

/// To the millimetre, which keeps the file readable.
fn ground(terrain: &Terrain, beneath: usize, x: f64, z: f64) -> f64 {
    (terrain.height_beneath(beneath, terrain.nearest_ground(dvec2(x, z))) * 1e3).round() / 1e3
}

fn edit_features(level: &mut Level, id: Uuid, change: impl FnOnce(&mut Vec<Json>)) -> Result<(), Fault> {
    let (old, terrain) = level.terrain_entity(id)?;
    let new = old.with_extension(|record| {
        let mut features = record.list_mut("features").map(std::mem::take).unwrap_or_default();
        change(&mut features);
        record.replace("features", Json::List(features));
        Ok(())
    })?;
    for feature in new.extension().features.iter().filter(|it| it.enabled && !old.extension().features.contains(it)) {
        let name = format!("feature {:?}", feature.id);
        terrain.check_feature(feature).map_err(|cause| Fault::at(&name, cause))?;
        if terrain.footprint_of(feature).next().is_none() {
            terrain.warn(format!("{name} reaches no ground, so it shapes nothing"));
        }
    }
    level.put(new)
}
