//! The edits that add, change, reorder, bake and delete features.
//!
//! Each serializes as the fields of its script line, and that line applies with the same result.

use super::paths::{PathEdit, carry_ends, rows_beside, set_free};
use crate::level::extension::read_feature;
use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{DVec2, DVec3, FloatExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::entries::Extras;
use super::landscape::read_relief;
use super::stack::new_entry;
use super::stack::{edit_features, find};
use crate::level::{Fault, Json, Level, typed};
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::network::to_millimetres;
use crate::terrain::stack::features::{FIT, Feature, FeatureKind, Mask, Point, Setting, SettingValue, Station};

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

/// Reads a field that a script has. A null counts as given, and is refused like any other wrong value.
fn given<'de, D: Deserializer<'de>, T>(source: D) -> Result<Option<Given<T>>, D::Error> {
    Given::deserialize(source).map(Some)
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
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    kind: Option<Given<FeatureKind>>,
    /// A new id.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    name: Option<Given<String>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    enabled: Option<Given<bool>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    solo: Option<Given<bool>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    locked: Option<Given<bool>>,
    /// Its place in the stack, from the bottom.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    index: Option<Given<usize>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    points: Option<Given<Vec<Point>>>,
    /// For each point of a path, the keys of its station that change.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    stations: Option<Given<Vec<Map<String, Value>>>>,
    /// A heightmap to read into the feature's image.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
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

pub(super) fn check_unlocked(feature: &Feature) -> Result<(), Fault> {
    if feature.locked { Err(Fault::new(format!("{:?} is locked", feature.id))) } else { Ok(()) }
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

    fn find_unlocked(&self, level: &Level) -> Result<(Uuid, usize), Fault> {
        let (terrain, index) = self.find(level)?;
        check_unlocked(&level.terrain_entity(terrain)?.0.extension().features[index])?;
        Ok((terrain, index))
    }

    /// Gives the inner points of a path the heights that make one grade from end to end.
    pub(in crate::editor) fn even_grade(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (terrain, index) = self.find(level)?;
        let feature = &level.terrain_entity(terrain)?.0.extension().features[index];
        if !feature.kind.is_path() {
            return Err(Fault::at("id", "only a road or a river has a grade"));
        }
        if feature.centreline.is_closed {
            return Err(Fault::at("id", "is closed, so it has no ends to run between"));
        }
        let [from, to] = [0, feature.points.len() - 1].map(|end| feature.points[end].y);
        let length_m = feature.centreline.length_m();
        let evened = |(index, point): (usize, &DVec3)| {
            point.with_y(to_millimetres(from.lerp(to, feature.centreline.length_to(index) / length_m)))
        };
        self.clone().set().points(feature.points.iter().enumerate().map(evened)).apply(level, assets)
    }

    /// Takes the feature out of the stack, and leaves the ground in its shape.
    pub(in crate::editor) fn bake(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, index) = self.find_unlocked(level)?;
        let mut others = level.terrain_entity(id)?.0.extension().features.to_vec();
        let feature = others.remove(index);
        if !feature.enabled {
            return Err(Fault::at("id", "is disabled, so there is nothing to bake"));
        }
        if feature.kind.is_in_network() && !feature.kind.is_path() {
            return Err(Fault::at("id", "shapes no ground, so there is nothing to bake"));
        }
        if feature.has_bridge() {
            return Err(Fault::at(
                "id",
                "has a bridge, which cannot be part of the ground; make that an embankment first",
            ));
        }
        if others.iter().chain([&feature]).any(|it| it.solo) {
            return Err(Fault::at("id", "cannot be baked while anything is soloed"));
        }
        if let Some(terrain) = level.terrain_mut(id) {
            terrain.bake(&feature, &others.into());
        }
        self.delete(level, assets)
    }

    pub(in crate::editor) fn delete(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, index) = self.find_unlocked(level)?;
        let old = level.terrain_entity(id)?.0.extension().features.clone();
        edit_features(level, assets, id, |features| {
            rows_beside(&old, &self.id).into_iter().for_each(|row| set_free(&old[row], &mut features[row]));
            features.remove(index);
        })
    }
}

impl AddFeature {
    /// A feature on top of the stack, with the usual parameters of its kind.
    pub(crate) fn new(terrain: Uuid, id: &str, kind: FeatureKind, points: &[DVec2]) -> Self {
        let changes = Changes { kind: Some(Given::Typed(kind)), ..Changes::default() };
        let everywhere = Self { terrain: Some(terrain.to_string()), id: id.to_owned(), changes };
        if points.is_empty() { everywhere } else { everywhere.points(points) }
    }

    pub(crate) fn index(mut self, index: usize) -> Self {
        self.changes.index = Some(Given::Typed(index));
        self
    }

    pub(crate) fn points(mut self, points: &[DVec2]) -> Self {
        self.changes.points = Some(Given::Typed(points.iter().copied().map(Point::Plan).collect()));
        self
    }

    /// Sets any field that its script line may have.
    pub(crate) fn setting(mut self, key: &str, value: impl Into<SettingValue>) -> Self {
        self.changes.settings.insert(key.to_owned(), Given::Typed(value.into()));
        self
    }

    pub(super) fn label(&self) -> String {
        format!("Add {}", required(&self.changes.kind, "kind").map_or("Feature", FeatureKind::name))
    }

    /// Whether it takes anything from the ground as it is now.
    pub(super) fn reads_ground(&self) -> bool {
        let is_free = required(&self.changes.kind, "kind").is_ok_and(FeatureKind::may_be_everywhere);
        !is_free || self.changes.settings.contains_key("spare_paint")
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

    pub(in crate::editor) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let kind = required(&self.changes.kind, "kind")?;
        let count = terrain.features().len();
        let index = self.changes.index_among(count + 1)?.unwrap_or(count);
        let is_beside_road = kind == FeatureKind::Row && self.changes.settings.contains_key("road");
        let needs_none = (kind.may_be_everywhere() || is_beside_road) && self.changes.points.is_none();
        let points = if needs_none { Vec::new() } else { required(&self.changes.points, "points")? };
        let height = |point: &Point| match *point {
            // A lake lies on the top layer too.
            Point::Plan(at) if kind == FeatureKind::Lake => {
                terrain.height_at(terrain.nearest_ground(at)).unwrap_or(0.0)
            }
            Point::Plan(at) => ground_height(terrain, index, at),
            Point::Space(at) => at.y,
        };
        let mut params = kind.usual();
        params.fit_to_ground(&|| points.iter().map(height).sum::<f64>() / points.len().max(1) as f64);
        let mut feature = Json::from(json!({"id": self.id, "kind": kind, "enabled": true}));
        feature.merge(json!(params).into());
        let (changes, extras) = self.changes.stored(PathEdit { terrain, kind, index, old: None })?;
        if kind.is_entry() {
            feature = new_entry(&self.id, kind, &changes, terrain)?;
        }
        merge_into(&mut feature, changes);
        if kind.is_in_network() {
            feature.set(FIT, json!({}));
        }
        extras.before(level, assets, id, &mut feature)?;
        edit_features(level, assets, id, |features| features.insert(index, feature))?;
        extras.after(level, assets, id, index, None)
    }
}

/// A list or an object takes the place of the old one whole.
pub(super) fn merge_into(feature: &mut Json, changes: Json) {
    for (key, value) in changes.entries() {
        match (key.as_ref(), value) {
            ("solo" | "locked", _) if value.flag() == Some(false) => feature.remove(key),
            ("stations", _) if value.items().is_empty() => feature.remove(key),
            ("only" | "rules" | "stations", _) => feature.replace(key, value.clone()),
            _ => feature.set(key, value.clone()),
        }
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

    pub(crate) fn solo(mut self, solo: bool) -> Self {
        self.changes.solo = Some(Given::Typed(solo));
        self
    }

    pub(crate) fn locked(mut self, locked: bool) -> Self {
        self.changes.locked = Some(Given::Typed(locked));
        self
    }

    /// Reads a picture into an entry's mask, or takes that away.
    pub(crate) fn picture(mut self, file: Option<PathBuf>) -> Self {
        self.changes
            .settings
            .insert("picture".to_owned(), Given::Scripted(json!(file.map(|it| it.to_string_lossy().into_owned()))));
        self
    }

    /// Whether it takes anything from the ground as it is now.
    pub(super) fn reads_ground(&self) -> bool {
        let has_no_height = |point: &Point| matches!(point, Point::Plan(_));
        let points = self.changes.points.as_ref().and_then(|points| points.checked("points").ok());
        points.is_some_and(|points| points.iter().any(has_no_height))
            || self.changes.stations.is_some()
            || self.changes.settings.contains_key("from")
    }

    /// Moves it to this place in the stack, counted from the bottom.
    pub(crate) fn index(mut self, index: usize) -> Self {
        self.changes.index = Some(Given::Typed(index));
        self
    }

    /// A path's point that has no height takes one from the ground beneath the feature.
    pub(crate) fn points<P: Into<Point>>(mut self, points: impl IntoIterator<Item = P>) -> Self {
        self.changes.points = Some(Given::Typed(points.into_iter().map(Into::into).collect()));
        self
    }

    /// Gives each point of a path all of its station.
    pub(crate) fn stations(mut self, stations: &[Station]) -> Self {
        let whole = |&Station { above, width, depth, bank, span }| {
            let all = [
                ("above", json!(above)),
                ("width", json!(width)),
                ("depth", json!(depth)),
                ("bank", json!(bank)),
                ("span", json!(span)),
            ];
            Map::from_iter(all.map(|(key, value)| (key.to_owned(), value)))
        };
        self.changes.stations = Some(Given::Typed(stations.iter().map(whole).collect()));
        self
    }

    /// Sets the parameter that has this key among the kind's settings.
    pub(crate) fn setting(mut self, key: &str, value: impl Into<SettingValue>) -> Self {
        self.changes.settings.insert(key.to_owned(), Given::Typed(value.into()));
        self
    }

    pub(in crate::editor) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, index) = find(level, self.terrain.as_deref(), &self.id)?;
        let (entity, terrain) = level.terrain_entity(id)?;
        let features = entity.extension().features.clone();
        let old = &features[index];
        let (changes, extras) = self.changes.stored(PathEdit { terrain, kind: old.kind, index, old: Some(old) })?;
        let new_index = self.changes.index_among(features.len())?.unwrap_or(index);
        let only_switches =
            changes.entries().iter().all(|(key, _)| matches!(key.as_ref(), "enabled" | "solo" | "locked"));
        if (!only_switches || new_index != index || extras != Extras::default())
            && changes["locked"].flag() != Some(false)
        {
            check_unlocked(&features[index])?;
        }
        let mut feature = entity.stored_features()[index].clone();
        if features[index].kind.is_entry() && feature.get("key").is_none() {
            // It came from the id, which may be about to change.
            feature.set("key", json!(features[index].key));
        }
        if changes.get("road") == Some(&Json::Null) && changes.get("points").is_none() {
            set_free(old, &mut feature);
        }
        let is_reshaped =
            changes.entries().iter().any(|(key, _)| !matches!(key.as_ref(), "id" | "enabled" | "solo" | "locked"));
        merge_into(&mut feature, changes);
        if is_reshaped && old.kind.is_in_network() && old.fit.is_none() {
            feature.set(FIT, json!({}));
        }
        extras.before(level, assets, id, &mut feature)?;
        let name = feature["id"].clone();
        let new = Some(&feature).filter(|_| is_reshaped && old.kind == FeatureKind::Road).map(read_feature);
        let carried = new.and_then(Result::ok).map(|new| carry_ends(&features, index, &new)).unwrap_or_default();
        edit_features(level, assets, id, |stored| {
            for (other, points) in carried {
                stored[other].replace("points", json!(points));
                stored[other].replace(FIT, json!({}));
            }
            if name.text() != Some(&old.id) {
                rows_beside(&features, &old.id).into_iter().for_each(|row| stored[row].set("road", name.clone()));
            }
            stored.remove(index);
            stored.insert(new_index, feature);
        })?;
        extras.after(level, assets, id, new_index, Some(old))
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

    /// The keys to merge into a stored feature. Reading that checks their values.
    fn stored(&self, path: PathEdit<'_>) -> Result<(Json, Extras), Fault> {
        let kind = path.kind;
        if self.kind.as_ref().is_some_and(|given| given.checked("kind").ok() != Some(kind)) {
            return Err(Fault::at("kind", "cannot be changed; add another feature"));
        }
        let mut stored = Json::object([]);
        if let Some(name) = &self.name {
            stored.set("id", json!(name));
        }
        for (key, flag) in [("enabled", &self.enabled), ("solo", &self.solo), ("locked", &self.locked)] {
            if let Some(flag) = flag {
                stored.set(key, json!(flag));
            }
        }
        let points = self.points.as_ref().map(|points| points.checked("points")).transpose()?;
        let stations = self.stations.as_ref().map(|stations| stations.checked("stations")).transpose()?;
        if stations.is_some() || kind.has_line() && points.is_some() {
            path.store(points, stations, &mut stored)?;
        } else if let Some(points) = points {
            // One more than a feature may have is enough for it to be refused.
            stored.set("points", json!(Vec::from_iter(points.iter().take(1001).map(|point| point.plan()))));
        }

        let known = settings_of(kind);
        let mut extras = Extras::default();
        let image_key = known.iter().find(|it| matches!(it.value, SettingValue::Image(_))).map(|it| it.key);
        for (key, value) in &self.settings {
            if extras.take(kind, key, json!(value))? {
                continue;
            }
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
        Ok((stored, extras))
    }
}

fn settings_of(kind: FeatureKind) -> Vec<Setting> {
    let mut all = kind.usual().settings();
    all.extend(if kind.is_entry() { Mask::default().settings() } else { Vec::new() });
    all
}

fn unknown_field(key: &str, kind: FeatureKind) -> Fault {
    let mut usual = Json::from(json!(kind.usual()));
    if kind.is_entry() {
        usual.merge(json!({"opacity": 1, "blend": 0, "only": {}, "painted": "", "picture": ""}).into());
    }
    if kind == FeatureKind::Road {
        usual.set("closed", json!(false));
    }
    if kind.is_path() {
        usual.set("stations", json!([]));
    }
    let keys: Vec<_> = usual.entries().iter().map(|(key, _)| key.as_ref()).collect();
    Fault::at(key, format!("unknown field; a {} has points, enabled, {}", kind.name(), keys.join(", ")))
}

/// The height that the lowest `beneath` features leave at the ground nearest `at`.
fn ground_height(terrain: &Terrain, beneath: usize, at: DVec2) -> f64 {
    to_millimetres(terrain.height_beneath(beneath, terrain.nearest_ground(at)))
}
