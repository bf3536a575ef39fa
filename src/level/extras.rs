//! An entity's own `landwright` key: how it follows the ground, the decal, group or block that it is, and for
//! the world settings the variants of models that the level has chosen.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::placement::Placement;
use super::{Fault, Json, extension, typed};

/// A colour or a picture on the ground. It covers the entity's X and Z scale, in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decal {
    /// A linear colour, which multiplies the picture.
    pub color: DVec3,
    pub opacity: f64,
    /// An ellipse with a soft edge, and not a rectangle.
    pub round: bool,
    /// A picture of the project, by name.
    pub picture: Option<String>,
}

/// The shapes of a blockout. Each is centred on its entity, whose scale is its size in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Box,
    /// This and the stairs rise toward -Z.
    Wedge,
    Stairs,
    Cylinder,
    /// A wall along X.
    Doorway,
}

/// The prefab that a group is a copy of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PrefabLink {
    /// Its file's name, without the extension.
    pub name: String,
    /// Of the version that the copy was made from.
    pub hash: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Extras {
    pub(super) placement: Option<Placement>,
    pub(super) decal: Option<Decal>,
    pub(super) group: bool,
    pub(super) block: Option<Block>,
    pub(super) prefab: Option<PrefabLink>,
    /// By what the ids of one model's variants share.
    pub(super) models: BTreeMap<String, uuid::Uuid>,
}

impl Extras {
    pub(crate) fn read(json: &Json) -> Result<Self, Fault> {
        extension::check_version(json)?;
        let extras: Self = typed(json.to_value())?;
        extras.placement.as_ref().map_or(Ok(()), Placement::check).map_err(|fault| fault.inside("placement"))?;
        Ok(extras)
    }
}
