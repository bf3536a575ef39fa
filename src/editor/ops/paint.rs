//! The ops for how the ground looks: the palette, auto-paint and the reference image.

use std::path::PathBuf;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::given;
use super::arguments::{Colour, within};
use super::ground::{each_block, edit_extension, edit_ground, set_in_extension};
use crate::jobs::Progress;
use crate::level::extension::AutoPaint;
use crate::level::{Fault, Json, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::generate::paint_rules::{MAX_RULES, Rule};
use crate::terrain::palette::Finish;
use crate::terrain::stack::Layer;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetClass {
    pub terrain: Option<String>,
    pub class: u8,
    pub name: Option<String>,
    pub color: Option<Colour>,
    pub finish: Option<Finish>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub texture: Option<Option<PathBuf>>,
    pub texture_size: Option<f64>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub cliff_step: Option<Option<f64>>,
}

impl SetClass {
    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        let length = |field, metres: Option<f64>| metres.map(|metres| within(field, metres, 0.001..=1e6)).transpose();
        if self.name.as_ref().is_some_and(|name| name.chars().count() > 64 || name.contains(char::is_control)) {
            return Err(Fault::at("name", "must be one line of at most 64 letters"));
        }
        let mut colour = self.color.as_ref().map(Colour::linear).transpose()?;
        // Class 0 is the terrain's own colour, which the engine reads too.
        if let Some([red, green, blue]) = colour.take_if(|_| self.class == 0) {
            let entity = level.terrain_entity(id)?.0.clone();
            level.set_fields(&entity, "Terrain", &json!({"base_color": [red, green, blue, 1]}).into())?;
        }
        let texture =
            self.texture.as_ref().map(|path| path.as_ref().map(|path| assets.pictures.import(path)).transpose());
        let changes = [
            ("name", self.name.as_ref().map(|name| json!(name))),
            ("color", colour.map(|colour| json!(colour))),
            ("finish", self.finish.map(|finish| json!(finish))),
            ("texture", texture.transpose()?.map(|name| json!(name))),
            ("texture_size", length("texture_size", self.texture_size)?.map(|metres| json!(metres))),
            ("cliff_step", self.cliff_step.map(|step| length("cliff_step", step)).transpose()?.map(|step| json!(step))),
        ];
        edit_extension(level, id, |extension| {
            let mut palette = extension.list_mut("palette").map(std::mem::take).unwrap_or_default();
            let number = |entry: &Json| entry["class"].number().unwrap_or_default() as u8;
            let found = palette.iter().position(|entry| number(entry) == self.class);
            let mut entry = found.map_or_else(|| json!({"class": self.class}).into(), |index| palette.remove(index));
            for (key, value) in changes.into_iter().filter_map(|(key, value)| Some((key, value?))) {
                if value.is_null() { entry.remove(key) } else { entry.set(key, value) }
            }
            palette.extend(Some(entry).filter(|entry| entry.entries().len() > 1));
            palette.sort_by_key(number);
            extension.replace("palette", Json::List(palette));
            Ok(())
        })
    }
}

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
        if !(1..=MAX_RULES).contains(&self.rules.len()) {
            return Err(Fault::at("rules", format!("takes from 1 to {MAX_RULES}, not {}", self.rules.len())));
        }
        for (index, rule) in self.rules.iter().enumerate() {
            if !rule.deposit.is_open() && terrain.maps.get(crate::terrain::channels::DEPOSIT).is_none() {
                return Err(Fault::at(format!("rules[{index}] > deposit"), "there is none before hydraulic erosion"));
            }
            let shares = [("flow", rule.flow.0), ("deposit", rule.deposit.0), ("patches", [rule.patches, None])];
            for (key, share) in shares.into_iter().flat_map(|(key, ends)| ends.map(|end| (key, end))) {
                within(&format!("rules[{index}] > {key}"), share.unwrap_or_default(), 0.0..=1.0)?;
            }
        }
        let all = terrain.layout.rect();
        let ragged = within("ragged", self.ragged, 0.0..=1.0)?;
        let mut paint = terrain.layer(Layer::Base).paint;
        each_block(terrain, all, "Painting", progress, |block| {
            let painted = terrain.painted_by(block, &paint.grid(block), &self.rules, ragged);
            terrain.write_ground(&mut paint, block, &painted);
            Ok(())
        })?;
        edit_ground(level, id, Layer::Base, |base| base.paint = paint);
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
