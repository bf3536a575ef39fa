//! A Terrain component's `landwright` key: all that we keep about the ground and the engine does not read.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::georeference::Georeference;
use super::json::typed_by;
use super::{Fault, Json, Node, typed};
use crate::grid::{AreaKey, Layout, MAX_QUADS};
use crate::terrain::generate::landform::LandformParams;
use crate::terrain::generate::paint_rules::Rule;
use crate::terrain::palette::Palette;
use crate::terrain::stack::features::{Feature, FeatureBase, MAX_FEATURES, Mask, apply_solo, unchanged};
use crate::terrain::stream::areas::Areas;
use crate::terrain::surface_settings::{Species, SurfaceSettings};

pub(crate) const KEY: &str = "landwright";
pub(crate) const VERSION: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) struct Water {
    /// The height of the surface, in terrain-local metres.
    pub level: f64,
}

/// A picture laid on the ground for tracing. Unturned, its top edge faces north (-Z).
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Reference {
    /// A picture of the project, by name.
    pub picture: String,
    pub centre: DVec2,
    /// Its width in metres. Its depth follows the picture's shape.
    pub width: f64,
    /// Degrees, clockwise from above.
    pub rotation: f64,
    pub opacity: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AutoPaint {
    pub rules: Vec<Rule>,
    pub ragged: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct AreaOf {
    pub at: AreaKey,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct TerrainExtension {
    /// The imported size in samples, without the padding to whole chunks.
    pub samples: Option<IVec2>,
    pub georeference: Option<Georeference>,
    /// How far cropping and resampling have moved its origin. Exports add it, and so stay in place.
    pub export_offset: DVec2,
    pub palette: Palette,
    pub water: Option<Water>,
    /// The density of the air over it. Without one it is 1, a clear day.
    pub haze: Option<f64>,
    pub reference: Option<Reference>,
    /// The parameters that the base was last generated from.
    pub natural: Option<LandformParams>,
    /// The rules that auto-paint last ran.
    pub auto_paint: Option<AutoPaint>,
    /// The models that are scattered on it.
    pub scatter: Vec<Species>,
    /// It is present once the terrain has grown, or was split by choice.
    pub areas: Option<Areas>,
    /// It began too large to be whole, and an area that is still as it began has no file.
    pub sparse: bool,
    /// It is present only in the file of one area of a streamed terrain.
    pub area: Option<AreaOf>,
    #[serde(skip)]
    pub features: Arc<[Feature]>,
}

/// A terrain's features before an edit: as its JSON held them, and as they were read.
#[derive(Default)]
pub(crate) struct OlderFeatures<'a> {
    pub stored: &'a [Json],
    pub read: Arc<[Feature]>,
}

pub(crate) fn check_version(json: &Json) -> Result<(), Fault> {
    match json["version"].number() {
        Some(VERSION) => Ok(()),
        _ => Err(Fault::at("version", format!("is {}, and this Landwright reads {VERSION}", json["version"].brief()))),
    }
}

impl TerrainExtension {
    /// The features that `older` has unchanged are shared with it, and not read again.
    pub(crate) fn read(json: &Json, older: OlderFeatures<'_>) -> Result<Self, Fault> {
        check_version(json)?;
        let without_features = json.entries().iter().filter(|(key, _)| key != "features");
        let extension: Self = typed(without_features.map(|(key, value)| (key.as_ref(), value.to_value())).collect())?;
        if let Some(entry) = extension.palette.0.iter().find(|entry| entry.cliff_step.is_some_and(|step| step <= 0.0)) {
            return Err(Fault::at(format!("palette > class {} > cliff_step", entry.class), "must be more than 0"));
        }
        extension.areas.as_ref().map_or(Ok(()), Areas::check).map_err(|cause| Fault::at("areas", cause))?;
        Ok(Self { features: read_features(&json["features"], older)?, ..extension })
    }

    /// Whether the layers are those of one area, whose features are in the main file.
    pub(crate) fn is_area(&self) -> bool {
        self.area.is_some() && self.features.is_empty()
    }

    pub(crate) fn has_grown(&self) -> bool {
        self.areas.as_ref().is_some_and(|areas| !areas.added.is_empty())
    }

    /// The terrain's areas if it is streamed, which it also is whenever it is too large for one file.
    pub(crate) fn areas_for(&self, layout: &Layout) -> Option<Areas> {
        self.areas.clone().or_else(|| (layout.quads.max_element() > MAX_QUADS).then(Areas::default))
    }

    pub(crate) fn surface(&self) -> Arc<SurfaceSettings> {
        SurfaceSettings::new(&self.palette, self.water.map(|water| water.level), &self.scatter)
    }
}

pub(crate) fn read_feature(json: &Json) -> Result<Feature, Fault> {
    let value = json.to_value();
    let base: FeatureBase = typed_by(std::marker::PhantomData, &value)?;
    let params = typed_by(base.kind, &value)?;
    let mask = if base.kind.is_entry() { typed_by(std::marker::PhantomData, &value)? } else { Mask::default() };
    Feature::new(base, params, mask).map_err(|error| Fault::at(error.key(), error.to_string()))
}

fn read_features(list: &Json, older: OlderFeatures<'_>) -> Result<Arc<[Feature]>, Fault> {
    let stored = list.items();
    if !matches!(list, Json::Null | Json::List(_)) || stored.len() > MAX_FEATURES {
        return Err(Fault::at("features", format!("must be a list of at most {MAX_FEATURES}")));
    }
    let known = older.read;
    let found = unchanged(older.stored, stored, Json::is_shared_with);
    if found.len() == known.len() && found.iter().all(Option::is_some) {
        return Ok(known);
    }
    let mut features = Vec::with_capacity(stored.len());
    for (index, json) in stored.iter().enumerate() {
        if let Some(was) = found[index] {
            features.push(known[was].clone());
            continue;
        }
        let kept_on_top = || found[index..].iter().flatten().map(|&was| &known[was]);
        let place = json["id"].text().map_or_else(|| format!("features[{index}]"), |id| format!("feature {id:?}"));
        let feature = read_feature(json).map_err(|fault| fault.inside(&place))?;
        if features.iter().chain(kept_on_top()).any(|other| other.id == feature.id) {
            return Err(Fault::at(place, "another feature has this id"));
        }
        let shares_key = |other: &Feature| other.kind.is_entry() && other.key == feature.key;
        if feature.kind.is_entry() && features.iter().chain(kept_on_top()).any(shares_key) {
            return Err(Fault::at(place, "another entry has this key"));
        }
        features.push(feature);
    }
    apply_solo(&mut features);
    Ok(features.into())
}

/// Changes the `landwright` key of a Terrain component or an entity. One that is left with nothing to say is taken out.
pub(crate) fn edit<'text, T>(component: &mut Node<'text>, change: impl FnOnce(&mut Node<'text>) -> T) -> T {
    let mut extension = component.get(KEY).cloned().unwrap_or_else(|| json!({"version": VERSION}).into());
    let result = change(&mut extension);
    if let Node::Object(entries) = &mut extension {
        entries.retain(|(_, value)| *value != Node::Null && *value != Node::List(Vec::new()));
    }
    if extension.entries().len() > 1 {
        component.replace(KEY, extension)
    } else {
        component.remove(KEY)
    }
    result
}
