//! A Terrain component's `landwright` key: all that we keep about the ground and the engine does not read.

use std::sync::LazyLock;

use glam::{DVec2, IVec2};
use serde::Deserialize;
use serde_json::json;

use super::survey::Georeference;
use super::{Entity, Fault, Json, component_mut, typed};
use crate::terrain::palette::Palette;

pub(crate) const KEY: &str = "landwright";
const VERSION: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) struct Water {
    /// In terrain-local metres.
    pub level: f64,
}

/// A picture laid on the ground for tracing. Unturned, its top edge faces north (-Z).
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Reference {
    /// A picture of the project, by name.
    pub picture: String,
    pub centre: DVec2,
    /// In metres. The depth follows the picture's shape.
    pub width: f64,
    /// Degrees, clockwise from above.
    pub rotation: f64,
    pub opacity: f64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    /// Those that are not padding.
    pub samples: Option<IVec2>,
    pub georeference: Option<Georeference>,
    pub palette: Palette,
    pub water: Option<Water>,
    pub reference: Option<Reference>,
}

impl Record {
    pub(super) fn read(json: &Json) -> Result<Self, Fault> {
        if json["version"].number() != Some(VERSION) {
            let found = json["version"].brief();
            return Err(Fault::at("version", format!("is {found}, and this Landwright reads {VERSION}")));
        }
        typed(json.to_value())
    }

    /// The names of the pictures that it uses.
    pub(crate) fn pictures(&self) -> impl Iterator<Item = &str> {
        let textures = self.palette.0.iter().filter_map(|class| class.texture.as_deref());
        textures.chain(self.reference.as_ref().map(|reference| reference.picture.as_str()))
    }
}

impl Entity {
    /// Empty for a plain terrain, and for any other entity.
    pub(crate) fn record(&self) -> &Record {
        static EMPTY: LazyLock<Record> = LazyLock::new(Record::default);
        self.record.as_deref().unwrap_or(&EMPTY)
    }

    /// This terrain with its record changed.
    pub(crate) fn with_record(&self, change: impl FnOnce(&mut Json) -> Result<(), Fault>) -> Result<Self, Fault> {
        self.edited(|json| edit(component_mut(json, "Terrain").ok_or_else(|| Fault::new("is not a terrain"))?, change))
    }
}

/// Changes a Terrain component's record. One that is left with nothing to say is taken out.
pub(crate) fn edit<T>(component: &mut Json, change: impl FnOnce(&mut Json) -> T) -> T {
    let mut record = component.get(KEY).cloned().unwrap_or_else(|| json!({"version": VERSION}).into());
    let result = change(&mut record);
    if let Json::Object(entries) = &mut record {
        entries.retain(|(_, value)| *value != Json::Null && *value != Json::List(Vec::new()));
    }
    if record.entries().len() > 1 {
        component.replace(KEY, record)
    } else {
        component.remove(KEY)
    }
    result
}
