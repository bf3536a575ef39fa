//! The ops for how the ground looks: auto-paint and the reference image.

use std::path::PathBuf;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::{given, within};
use super::ground::{each_block, edit_ground, set_in_extension};
use crate::jobs::Progress;
use crate::level::extension::AutoPaint;
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::generate::paint_rules::{Rule, check_rules};
use crate::terrain::stack::Layer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AutoPaintEdit {
    pub terrain: Option<String>,
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub ragged: f64,
}

impl AutoPaintEdit {
    /// It judges the finished ground, and paints beneath the features, so a road keeps its own class.
    pub(super) fn apply(&self, level: &mut Level, progress: &Progress) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        check_rules(&self.rules)?;
        if let Some(index) = self.rules.iter().position(|rule| !rule.deposit.is_open() && !terrain.has_deposit()) {
            return Err(Fault::at(format!("rules[{index}] > deposit"), "there is none before hydraulic erosion"));
        }
        let all = terrain.layout.rect();
        let ragged = within("ragged", self.ragged, 0.0..=1.0)?;
        let mut painted = terrain.layer(Layer::Base);
        each_block(terrain, all, "Painting", progress, |block| {
            painted
                .write_mixes_on_ground(block, &terrain.painted_by(block, &painted.mixes(block), &self.rules, ragged));
            Ok(())
        })?;
        edit_ground(level, id, Layer::Base, |base| base.take_paint(&painted));
        set_in_extension(level, id, "auto_paint", json!(AutoPaint { rules: self.rules.clone(), ragged }))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SetReference {
    pub terrain: Option<String>,
    /// Null takes the image away.
    #[serde(deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub file: Option<Option<PathBuf>>,
    pub centre: Option<DVec2>,
    pub width: Option<f64>,
    pub rotation: Option<f64>,
    pub opacity: Option<f64>,
}

impl SetReference {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let old = level.terrain_entity(id)?.0.extension().reference.as_ref();
        let picture = match (&self.file, old) {
            (Some(None), _) => return set_in_extension(level, id, "reference", json!(null)),
            (Some(Some(path)), _) => assets.pictures.import(path)?,
            (None, Some(old)) => old.picture.clone(),
            (None, None) => return Err(Fault::at("file", "is missing, and the terrain has no reference image yet")),
        };
        let centre = self.centre.or(old.map(|old| old.centre)).unwrap_or_default();
        within("centre", centre.abs().max_element(), 0.0..=1e8)?;
        let width = self.width.or(old.map(|old| old.width)).unwrap_or(terrain.layout.size_m.x);
        let reference = json!({
            "picture": picture,
            "centre": centre,
            "width": within("width", width, 0.001..=1e8)?,
            "rotation": within("rotation", self.rotation.or(old.map(|old| old.rotation)).unwrap_or(0.0), -360.0..=360.0)?,
            "opacity": within("opacity", self.opacity.or(old.map(|old| old.opacity)).unwrap_or(0.6), 0.0..=1.0)?,
        });
        set_in_extension(level, id, "reference", reference)
    }
}
