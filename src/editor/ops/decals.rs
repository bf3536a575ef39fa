//! The `set_decal` op.

use std::path::PathBuf;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::given;
use super::arguments::{Colour, within};
use crate::level::extras::Decal;
use crate::level::{Entity, Fault, Level};
use crate::storage::library::AssetLibrary;

pub(crate) const NEW: Decal = Decal { color: DVec3::new(0.75, 0.16, 0.03), opacity: 0.85, round: true, picture: None };

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetDecal {
    pub entity: String,
    pub color: Option<Colour>,
    pub opacity: Option<f64>,
    pub round: Option<bool>,
    /// Null takes the picture away.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub image: Option<Option<PathBuf>>,
}

impl SetDecal {
    pub(crate) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let mut entity = Entity::clone(level.find(&self.entity)?);
        let mut old = entity.decal().cloned().ok_or_else(|| Fault::at(&entity.name, "is not a decal"))?;
        if let Some(image) = &self.image {
            let picture = image.as_ref().map(|path| assets.pictures.import(path)).transpose()?;
            // It keeps its width, and takes the picture's shape.
            if let Some([width, height]) =
                picture.as_ref().and_then(|name| Some(assets.pictures.get(name)?.size.map(f64::from)))
            {
                let scale = entity.transform.scale;
                entity = entity
                    .with_fields("Transform", &json!({"scale": scale.with_z(scale.x * height / width)}).into())?;
            }
            // A first picture shows as it is.
            old = match (&old.picture, &picture) {
                (None, Some(_)) => Decal { color: DVec3::ONE, opacity: 1.0, round: false, picture },
                _ => Decal { picture, ..old },
            };
        }
        let decal = Decal {
            color: self.color.as_ref().map(Colour::linear).transpose()?.map_or(old.color, DVec3::from),
            opacity: within("opacity", self.opacity.unwrap_or(old.opacity), 0.0..=1.0)?,
            round: self.round.unwrap_or(old.round),
            ..old
        };
        level.put(entity.with_extra("decal", json!(decal))?)
    }
}
