//! `*.lwrecipe`: entries and features that another level can add to its stack.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{FileError, atomic, json, text};
use crate::level::{Fault, Json, typed};

pub(crate) const EXTENSION: &str = "lwrecipe";
const SCHEMA: &str = "landwright.recipe";
const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 256 * text::MEGABYTE;

/// Each list is as the terrain's `landwright` key has it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Recipe {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub water_level: Option<f64>,
    pub palette: Vec<Map<String, Value>>,
    pub scatter: Vec<Map<String, Value>>,
    pub features: Vec<Map<String, Value>>,
}

/// A recipe that comes with Landwright. Each is made for a terrain of [`Builtin::SIDE_M`].
#[derive(Debug, PartialEq)]
pub(crate) struct Builtin {
    /// Scripts know it by this.
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    text: &'static str,
}

macro_rules! builtin {
    ($name:literal, $title:literal, $about:literal) => {
        Builtin {
            name: $name,
            title: $title,
            about: $about,
            text: include_str!(concat!("../../assets/recipes/", $name, ".lwrecipe")),
        }
    };
}

impl Builtin {
    pub(crate) const SIDE_M: f64 = 1024.0;

    pub(crate) const ALL: &[Self] = &[
        builtin!("alpine_valley", "Alpine Valley", "Meadows and pine woods between snowy ranges."),
        builtin!("island", "Island", "Beaches, woods and a rocky summit, in the sea."),
        builtin!("canyon", "Canyon", "A winding gorge of red rock, in dry scrub."),
        builtin!("farmland", "Rolling Farmland", "A patchwork of fields, with hedges and copses."),
        builtin!("desert", "Desert", "Dunes among sandstone buttes."),
    ];

    pub(crate) fn named(name: &str) -> Result<&'static Self, Fault> {
        let names = || Vec::from_iter(Self::ALL.iter().map(|it| it.name)).join(", ");
        let found = Self::ALL.iter().find(|it| it.name == name);
        found.ok_or_else(|| Fault::new(format!("there is no recipe {name:?}; there are {}", names())))
    }

    pub(crate) fn recipe(&self) -> Result<Recipe, Fault> {
        Recipe::parse(self.text)
    }
}

impl Recipe {
    fn parse(text: &str) -> Result<Self, Fault> {
        let root = json::parse_versioned(text, SCHEMA, VERSION)?;
        typed(root.to_value())
    }

    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        Self::parse(&text::read(path, MAX_FILE_BYTES)?).map_err(|fault| FileError::new(path, fault))
    }

    /// It replaces no other kind of file.
    pub(crate) fn write(&self, path: &Path) -> Result<(), FileError> {
        if path.metadata().is_ok_and(|file| file.len() > 0) && Self::read(path).is_err() {
            return Err(FileError::new(path, "is not a recipe, so it was not replaced; choose another name"));
        }
        let mut root = Json::from(serde_json::json!({"schema": SCHEMA, "version": VERSION}));
        root.merge(serde_json::json!(self).into());
        atomic::write(path, |out| json::write(&root, out))
    }
}
