//! The edits that find a new path's points: a road within a grade, and a river by the ground's own flow.

use glam::{DVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::arguments::within;
use super::features::AddFeature;
use crate::level::{Fault, Level, typed, typed_by};
use crate::storage::library::AssetLibrary;
use crate::terrain::network::Land;
use crate::terrain::network::to_millimetres;
use crate::terrain::stack::features::{FeatureKind, FeatureParams};

/// A traced river begins with this share of its width, and has all of it this many widths from its spring.
const SPRING: f64 = 0.35;
const GROWING_WIDTHS: f64 = 20.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Route {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain: Option<String>,
    pub id: String,
    pub from: DVec2,
    pub to: DVec2,
    /// The most rise over run.
    #[serde(default = "Route::usual_grade")]
    pub grade: f64,
    /// The road's own fields.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TraceRiver {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain: Option<String>,
    pub id: String,
    pub from: DVec2,
    /// The river's own fields.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

/// The parameters that a new feature will have.
fn params_of(kind: FeatureKind, settings: &Map<String, Value>) -> Result<FeatureParams, Fault> {
    if let Some(key) = ["points", "stations", "kind", "closed"].into_iter().find(|&key| settings.contains_key(key)) {
        return Err(Fault::at(key, "is found by this op, and cannot be given"));
    }
    let mut fields: Map<_, _> = typed(json!(kind.usual()))?;
    fields.extend(settings.clone());
    let params = typed_by(kind, &fields.into())?;
    within("width", params.width_m(), 0.01..=1e6)?;
    within("blend", params.reach_m() - params.width_m() / 2.0, 0.0..=1e6)?;
    Ok(params)
}

fn add(level: &mut Level, assets: &AssetLibrary, found: Value, settings: &Map<String, Value>) -> Result<(), Fault> {
    let mut fields: Map<_, _> = typed(found)?;
    fields.insert("cut_through".to_owned(), json!(true));
    fields.extend(settings.clone());
    typed::<AddFeature>(fields.into())?.apply(level, assets)
}

impl Route {
    pub(crate) fn usual_grade() -> f64 {
        0.1
    }

    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let grade = within("grade", self.grade, 0.01..=1.0)?;
        let params = params_of(FeatureKind::Road, &self.settings)?;
        let points = terrain.route([self.from, self.to], grade, params.width_m(), params.laying());
        let points = points.map_err(|error| Fault::new(error.to_string()))?;
        // Each point keeps its height over the land.
        let mut land = Land::finished(terrain);
        let station = |at: &glam::DVec3| json!({"above": to_millimetres(at.y - to_millimetres(land.at(at.xz())))});
        let stations = Vec::from_iter(points.iter().map(station));
        let found = json!({"terrain": id, "id": self.id, "kind": "road", "points": points, "stations": stations});
        add(level, assets, found, &self.settings)
    }
}

impl TraceRiver {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let width_m = params_of(FeatureKind::River, &self.settings)?.width_m();
        let points = terrain.trace_flow(self.from, width_m).map_err(|error| Fault::at("from", error.to_string()))?;
        // A spring begins small, and a lake's outlet does not.
        let is_spring = terrain.water_at(self.from).is_none();
        let station = |at: &DVec2| {
            let share = SPRING + (1.0 - SPRING) * at.distance(self.from) / (GROWING_WIDTHS * width_m);
            // A narrower bed would fall between the samples.
            let width = (share * width_m).max(3.0 * terrain.layout.spacing_m);
            if is_spring && width < width_m { json!({"width": (width * 10.0).round() / 10.0}) } else { json!({}) }
        };
        let stations = Vec::from_iter(points.iter().map(station));
        let found = json!({"terrain": id, "id": self.id, "kind": "river", "points": points, "stations": stations});
        add(level, assets, found, &self.settings)
    }
}
