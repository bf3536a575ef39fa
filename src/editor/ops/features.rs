//! The edits that add, change, reorder, bake and delete features.
//!
//! Each serializes as the fields of its script line, and that line applies with the same result.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{DVec2, DVec3, FloatExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::landscape::read_relief;
use crate::level::{Entity, Fault, Json, Level, typed};
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, Point, SettingValue, changed_features};

/// The value of one field of an edit.
///
/// Which fields a feature has depends on its kind, and that is known only once the edit meets a level. So a
/// script's values are checked then, and not when the script is read.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Given<T> {
    Typed(T),
    Scripted(Value),
}

impl<'de, T> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Value::deserialize(source).map(Self::Scripted)
    }
}

impl<T: Clone + DeserializeOwned> Given<T> {
    fn checked(&self, key: &str) -> Result<T, Fault> {
        match self {
            Self::Typed(value) => Ok(value.clone()),
            Self::Scripted(value) => typed(value.clone()).map_err(|fault| fault.inside(key)),
        }
    }
}

fn required<T: Clone + DeserializeOwned>(field: &Option<Given<T>>, key: &str) -> Result<T, Fault> {
    field.as_ref().ok_or_else(|| Fault::at(key, "is missing"))?.checked(key)
}

/// Names one feature. It is the whole of `bake_feature`, `delete_feature` and `even_grade`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FeatureRef {
    /// A name or a UUID. `None` is the first terrain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain: Option<String>,
    pub id: String,
    /// A script's other keys, which are refused when the edit is applied.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The fields that `add_feature` and `set_feature` share. Those that are not given stay as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Given<FeatureKind>>,
    /// A new id.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Given<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    enabled: Option<Given<bool>>,
    /// Its place in the stack, from the bottom.
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<Given<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<Given<Vec<Point>>>,
    /// A heightmap to read into the feature's image.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Given<PathBuf>>,
    /// The parameters of the feature's kind, by key.
    #[serde(flatten)]
    settings: BTreeMap<String, Given<SettingValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AddFeature {
    #[serde(skip_serializing_if = "Option::is_none")]
    terrain: Option<String>,
    id: String,
    #[serde(flatten)]
    changes: Changes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SetFeature {
    #[serde(skip_serializing_if = "Option::is_none")]
    terrain: Option<String>,
    id: String,
    #[serde(flatten)]
    changes: Changes,
}

/// The terrain, and the feature's index in its stack.
fn find(level: &Level, terrain: Option<&str>, id: &str) -> Result<(Uuid, usize), Fault> {
    let (terrain, ..) = level.find_terrain(terrain)?;
    let features = &level.terrain_entity(terrain)?.0.extension().features;
    let missing = || {
        let known: Vec<_> = features.iter().take(12).map(|feature| format!("{:?}", feature.id)).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Fault::at("id", format!("there is no feature {id:?}; the terrain has {known}"))
    };
    Ok((terrain, features.iter().position(|feature| feature.id == id).ok_or_else(missing)?))
}

impl FeatureRef {
    pub(crate) fn new(terrain: Uuid, id: &str) -> Self {
        Self { terrain: Some(terrain.to_string()), id: id.to_owned(), unknown: Map::new() }
    }

    /// An edit of this feature that changes nothing yet.
    pub(crate) fn set(self) -> SetFeature {
        SetFeature { terrain: self.terrain, id: self.id, changes: Changes::default() }
    }

    fn find(&self, level: &Level) -> Result<(Uuid, usize), Fault> {
        match self.unknown.keys().next() {
            Some(key) => Err(Fault::at(key, "unknown field, expected `id` or `terrain`")),
            None => find(level, self.terrain.as_deref(), &self.id),
        }
    }

    /// Gives the inner points of a path the heights that make one grade from end to end.
    pub(in crate::editor) fn even_grade(&self, level: &mut Level) -> Result<(), Fault> {
        let (terrain, index) = self.find(level)?;
        let feature = &level.terrain_entity(terrain)?.0.extension().features[index];
        if !feature.kind.is_path() {
            return Err(Fault::at("id", "only a road or a river has a grade"));
        }
        let [from, to] = [0, feature.points.len() - 1].map(|end| feature.points[end].y);
        let length_m = feature.centreline.length_m();
        let evened = |(index, point): (usize, &DVec3)| {
            point.with_y(to_millimetres(from.lerp(to, feature.centreline.length_to(index) / length_m)))
        };
        self.clone().set().points(feature.points.iter().enumerate().map(evened)).apply(level)
    }

    /// Takes the feature out of the stack, and leaves the ground in its shape.
    pub(in crate::editor) fn bake(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, index) = self.find(level)?;
        let mut others = level.terrain_entity(id)?.0.extension().features.to_vec();
        let feature = others.remove(index);
        if !feature.enabled {
            return Err(Fault::at("id", "is disabled, so there is nothing to bake"));
        }
        if let Some(terrain) = level.terrain_mut(id) {
            terrain.bake(&feature, &others.into());
        }
        self.delete(level)
    }

    pub(in crate::editor) fn delete(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, index) = self.find(level)?;
        edit_features(level, id, |features| drop(features.remove(index)))
    }
}

impl AddFeature {
    /// A feature on top of the stack, with the usual parameters of its kind.
    pub(crate) fn new(terrain: Uuid, id: &str, kind: FeatureKind, points: &[DVec2]) -> Self {
        let points = Given::Typed(points.iter().copied().map(Point::Plan).collect());
        let changes = Changes { kind: Some(Given::Typed(kind)), points: Some(points), ..Changes::default() };
        Self { terrain: Some(terrain.to_string()), id: id.to_owned(), changes }
    }

    /// Makes every length, height and depth `factor` times the usual one.
    pub(crate) fn enlarged(mut self, factor: f64) -> Self {
        let Some(Given::Typed(kind)) = self.changes.kind else { return self };
        for setting in kind.usual().settings() {
            // A value of zero is left out, so that a pad still takes its height from the ground.
            if let Some(mut value) = setting.value.transformed(factor, factor, |at| at)
                && let Some((metres, _)) = value.number_mut().filter(|(metres, _)| **metres != 0.0)
            {
                *metres = metres.min(1e6);
                self.changes.settings.insert(setting.key.to_owned(), Given::Typed(value));
            }
        }
        self
    }

    pub(in crate::editor) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let kind = required(&self.changes.kind, "kind")?;
        let count = terrain.features().len();
        let index = self.changes.index_among(count + 1)?.unwrap_or(count);
        let points = required(&self.changes.points, "points")?;
        let height = |point: &Point| match *point {
            Point::Plan(at) => ground_height(terrain, index, at),
            Point::Space(at) => at.y,
        };
        let mut params = kind.usual();
        params.fit_to_ground(&|| points.iter().map(height).sum::<f64>() / points.len().max(1) as f64);
        let mut feature = Json::from(json!({"id": self.id, "kind": kind, "enabled": true}));
        feature.merge(json!(params).into());
        feature.merge(self.changes.stored(kind, terrain, index)?);
        edit_features(level, id, |features| features.insert(index, feature))
    }
}

impl SetFeature {
    pub(crate) fn name(mut self, name: &str) -> Self {
        self.changes.name = Some(Given::Typed(name.to_owned()));
        self
    }

    pub(crate) fn enabled(mut self, enabled: bool) -> Self {
        self.changes.enabled = Some(Given::Typed(enabled));
        self
    }

    /// Moves it to this place in the stack, counted from the bottom.
    pub(crate) fn index(mut self, index: usize) -> Self {
        self.changes.index = Some(Given::Typed(index));
        self
    }

    /// A path's point that has no height takes one from the ground beneath the feature.
    pub(crate) fn points(mut self, points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        self.changes.points = Some(Given::Typed(points.into_iter().map(Into::into).collect()));
        self
    }

    /// Sets the parameter that has this key among the kind's settings.
    pub(crate) fn setting(mut self, key: &str, value: impl Into<SettingValue>) -> Self {
        self.changes.settings.insert(key.to_owned(), Given::Typed(value.into()));
        self
    }

    pub(in crate::editor) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, index) = find(level, self.terrain.as_deref(), &self.id)?;
        let (entity, terrain) = level.terrain_entity(id)?;
        let features = &entity.extension().features;
        let changes = self.changes.stored(features[index].kind, terrain, index)?;
        let new_index = self.changes.index_among(features.len())?.unwrap_or(index);
        edit_features(level, id, |features| {
            let mut feature = features.remove(index);
            feature.merge(changes);
            features.insert(new_index, feature);
        })
    }
}

impl Changes {
    /// Where `index` puts the feature in a stack of `count`, itself included.
    fn index_among(&self, count: usize) -> Result<Option<usize>, Fault> {
        match self.index.as_ref().map(|index| index.checked("index")) {
            None => Ok(None),
            Some(Ok(index)) if index < count => Ok(Some(index)),
            Some(_) => Err(Fault::at("index", format!("must be a whole number from 0 to {}", count - 1))),
        }
    }

    /// The keys to merge into a stored feature that has `beneath` others under it. Reading that checks their values.
    fn stored(&self, kind: FeatureKind, terrain: &Terrain, beneath: usize) -> Result<Json, Fault> {
        if self.kind.as_ref().is_some_and(|given| given.checked("kind").ok() != Some(kind)) {
            return Err(Fault::at("kind", "cannot be changed; add another feature"));
        }
        let mut stored = Json::object([]);
        if let Some(name) = &self.name {
            stored.set("id", json!(name));
        }
        if let Some(enabled) = &self.enabled {
            stored.set("enabled", json!(enabled));
        }
        if let Some(points) = &self.points {
            stored.set("points", json!(stored_points(&points.checked("points")?, kind, terrain, beneath)));
        }
        let known = kind.usual().settings();
        let image_key = known.iter().find(|it| matches!(it.value, SettingValue::Image(_))).map(|it| it.key);
        for (key, value) in &self.settings {
            let setting = known.iter().find(|it| it.key == key).ok_or_else(|| unknown_field(key, kind))?;
            stored.set(key, json!(value));
            if let (SettingValue::Form(_), Some(image_key)) = (&setting.value, image_key)
                && !self.settings.contains_key(image_key)
            {
                stored.set(image_key, Json::Null);
            }
        }
        if let Some(file) = &self.file {
            let image_key = image_key.ok_or_else(|| unknown_field("file", kind))?;
            let path = file.checked("file").map_err(|_| Fault::at("file", "must be a file's name"))?;
            stored.set(image_key, json!(read_relief(&path).map_err(|error| Fault::new(error.to_string()))?));
        }
        Ok(stored)
    }
}

fn unknown_field(key: &str, kind: FeatureKind) -> Fault {
    let usual = Json::from(json!(kind.usual()));
    let keys: Vec<_> = usual.entries().iter().map(|(key, _)| key.as_ref()).collect();
    Fault::at(key, format!("unknown field; a {} has points, enabled, {}", kind.name(), keys.join(", ")))
}

/// A path stores a height for each point, and any other feature none.
fn stored_points(points: &[Point], kind: FeatureKind, terrain: &Terrain, beneath: usize) -> Vec<Point> {
    let plan = |index: usize| points[index.min(points.len() - 1)].plan();
    // A river takes the lowest ground near its point, so that it cuts and seldom has to fill.
    let height = |index: usize| {
        let toward = |other: usize| (1..=8).map(move |step| plan(index).lerp(plan(other), f64::from(step) / 16.0));
        let around = toward(index.saturating_sub(1)).chain(toward(index + 1)).filter(|_| kind.info().seeks_low_ground);
        around.chain([plan(index)]).map(|at| ground_height(terrain, beneath, at)).fold(f64::MAX, f64::min)
    };
    let store = |(index, &point): (usize, &Point)| match point {
        _ if !kind.is_path() => Point::Plan(point.plan()),
        Point::Plan(at) => Point::Space(DVec3::new(at.x, height(index), at.y)),
        Point::Space(_) => point,
    };
    // One more than a feature may have is enough for it to be refused.
    points.iter().enumerate().take(1001).map(store).collect()
}

/// A terrain's features from the bottom up, as they are stored but for a stamp's samples.
pub(in crate::editor) fn list(entity: &Entity) -> Value {
    let describe = |(json, feature): (&Json, &Feature)| {
        let mut json = json.clone();
        if let Some(relief) = json.get_mut("relief") {
            relief.remove("samples");
        }
        if feature.kind.is_path() {
            json.merge(json!({"length": feature.centreline.length_m(), "grade": feature.centreline.steepest()}).into());
        }
        json.to_value()
    };
    let features = entity.stored_features().iter().zip(entity.extension().features.iter());
    json!({"features": features.map(describe).collect::<Vec<_>>()})
}

/// Rounding keeps the file readable.
pub(super) fn to_millimetres(metres: f64) -> f64 {
    (metres * 1e3).round() / 1e3
}

/// The height that the lowest `beneath` features leave at the ground nearest `at`.
fn ground_height(terrain: &Terrain, beneath: usize, at: DVec2) -> f64 {
    to_millimetres(terrain.height_beneath(beneath, terrain.nearest_ground(at)))
}

fn edit_features(level: &mut Level, id: Uuid, change: impl FnOnce(&mut Vec<Json>)) -> Result<(), Fault> {
    let (old, terrain) = level.terrain_entity(id)?;
    let new = old.with_extension(|extension| {
        let mut features = extension.list_mut("features").map(std::mem::take).unwrap_or_default();
        change(&mut features);
        features.shrink_to_fit();
        extension.replace("features", Json::List(features));
        Ok(())
    })?;
    let [added, _] = changed_features(&old.extension().features, &new.extension().features);
    for feature in added.into_iter().filter(|feature| feature.enabled) {
        let name = format!("feature {:?}", feature.id);
        terrain.check_feature(feature).map_err(|error| Fault::at(&name, error.to_string()))?;
        if terrain.footprint_of(feature).next().is_none() {
            terrain.warn(format!("{name} reaches no ground, so it shapes nothing"));
        }
    }
    level.put(new)
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;
    use crate::editor::tests::{bytes, with_terrain};
    use crate::terrain::stack::stamp::Form;

    /// Applies an edit, and checks that its serialization gives the same level.
    fn apply_both<Edit: Serialize + DeserializeOwned>(
        level: &mut Level,
        edit: &Edit,
        apply: fn(&Edit, &mut Level) -> Result<(), Fault>,
    ) {
        let mut replayed = level.clone();
        apply(edit, level).unwrap();
        apply(&serde_json::from_str(&json!(edit).to_string()).unwrap(), &mut replayed).unwrap();
        assert!(bytes(level) == bytes(&replayed), "{}", json!(edit));
    }

    #[test]
    fn an_edit_and_its_script_line_give_the_same_level() {
        let mut level = with_terrain(64.0, 64.0).level().clone();
        let terrain = level.find_terrain(None).unwrap().0;
        let points = [dvec2(-20.1, 3.0), dvec2(9.0, -7.3), dvec2(15.0, 20.0)];
        for kind in FeatureKind::ALL {
            let add = AddFeature::new(terrain, kind.name(), kind, &points[..kind.fewest_points()]).enlarged(2.0);
            apply_both(&mut level, &add, AddFeature::apply);
        }
        let road = FeatureRef::new(terrain, "Road");
        let bent = [Point::Space(dvec3(0.1, 2.0, 0.3)), Point::Plan(points[1]), Point::Plan(points[2])];
        apply_both(
            &mut level,
            &road.clone().set().points(bent).index(3).setting("class", None::<u8>),
            SetFeature::apply,
        );
        apply_both(&mut level, &road, FeatureRef::even_grade);
        let stamp = FeatureRef::new(terrain, "Stamp").set().name("Mesa").enabled(false).setting("shape", Form::Mesa);
        apply_both(&mut level, &stamp, SetFeature::apply);
        let listed = list(level.entity(terrain).unwrap());
        let road = &listed["features"][3];
        assert_eq!((&road["id"], &road["width"], &road["class"]), (&json!("Road"), &json!(12), &Value::Null));
    }

    #[test]
    fn every_stored_parameter_of_a_kind_has_a_setting_with_its_value() {
        for kind in FeatureKind::ALL {
            let described: Map<_, _> =
                kind.usual().settings().iter().map(|it| (it.key.into(), json!(it.value))).collect();
            assert_eq!(Value::Object(described), json!(kind.usual()));
        }
    }

    #[test]
    fn a_new_feature_shares_the_others_with_the_level_before() {
        let mut level = with_terrain(64.0, 64.0).level().clone();
        let terrain = level.find_terrain(None).unwrap().0;
        let mut step_bytes = Vec::new();
        for index in 0..101 {
            let before = level.entity(terrain).unwrap().clone();
            let add = AddFeature::new(terrain, &format!("{index:03}"), FeatureKind::Road, &[DVec2::ZERO, DVec2::X]);
            add.apply(&mut level).unwrap();
            step_bytes.push(level.entity(terrain).unwrap().bytes_not_in(Some(&before)));
        }
        // Each earlier feature costs one slot in the JSON's list and one in the typed list.
        assert!(step_bytes[100] - step_bytes[1] <= 99 * (size_of::<Json>() + size_of::<Feature>()));
    }
}
