//! An entity's own `landwright` key: how it follows the ground, and the decal that it is.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::placement::Placement;
use super::{Entity, Fault, Json, extension, typed};

/// A colour or a picture on the ground. It covers the entity's X and Z scale, in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decal {
    /// Linear. It multiplies the picture.
    pub color: DVec3,
    pub opacity: f64,
    /// An ellipse with a soft edge, and not a rectangle.
    pub round: bool,
    /// A picture of the project, by name.
    pub picture: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Extras {
    placement: Option<Placement>,
    decal: Option<Decal>,
}

impl Extras {
    pub(crate) fn read(json: &Json) -> Result<Self, Fault> {
        extension::check_version(json)?;
        let extras: Self = typed(json.to_value())?;
        extras.placement.as_ref().map_or(Ok(()), Placement::check).map_err(|fault| fault.inside("placement"))?;
        Ok(extras)
    }
}

impl Entity {
    pub(crate) fn placement(&self) -> Option<&Placement> {
        self.extras.as_ref()?.placement.as_ref()
    }

    pub(crate) fn decal(&self) -> Option<&Decal> {
        self.extras.as_ref()?.decal.as_ref()
    }

    /// The names of the pictures that it uses.
    pub(crate) fn pictures(&self) -> impl Iterator<Item = &str> {
        self.extension().pictures().chain(self.decal().and_then(|decal| decal.picture.as_deref()))
    }

    /// With `placement` or `decal` set, or taken away by null.
    pub(crate) fn with_extra(&self, key: &str, value: serde_json::Value) -> Result<Self, Fault> {
        self.edited(|json| {
            extension::edit(json, |extras| extras.set(key, value));
            Ok(())
        })
    }
}
