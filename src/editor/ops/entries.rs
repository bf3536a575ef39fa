//! The fields of `add_feature` and `set_feature` that are not stored as they are given.

use crate::terrain::channels::{Channel, Owned};
use crate::terrain::stack::features::Feature;
use std::path::PathBuf;

use glam::DVec2;
use serde_json::{Value, json};
use uuid::Uuid;

use super::arguments::within;
use super::erode::Region;
use super::ground::set_in_extension;
use super::species::species;
use super::stack::{edit_features, free_id, free_key, new_entry};
use crate::grid::Grid;
use crate::level::{Fault, Json, Level, typed};
use crate::storage::library::AssetLibrary;
use crate::storage::masks;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{FeatureKind, Point};
use crate::terrain::stack::stamp::{MAX_IMAGE_SIDE, StampImage};
use crate::terrain::weights::Mix;

#[derive(Default, PartialEq)]
pub(super) struct Extras {
    /// The inner `None` takes the picture away.
    picture: Option<Option<PathBuf>>,
    models: Option<Vec<String>>,
    /// A row's `model` and `post`, each by any of its names.
    named: Vec<(String, String)>,
    road: Option<String>,
    region: Option<Region>,
    /// The place that a copy takes its ground from.
    from: Option<DVec2>,
    sea: bool,
    /// For rules: what was painted by hand into the base goes into a layer above them.
    spare_paint: bool,
    /// For a path: what is sculpted on top of the stack goes beneath it.
    cut_through: bool,
}

impl Extras {
    /// Returns whether the field is one of these.
    pub(super) fn take(&mut self, kind: FeatureKind, key: &str, value: Value) -> Result<bool, Fault> {
        let taken = match (kind, key) {
            (_, "picture") if kind.is_entry() => typed(value).map(|file| self.picture = Some(file)),
            (FeatureKind::Biome, "models") => typed(value).map(|models| self.models = Some(models)),
            (FeatureKind::Row, "model" | "post") if !value.is_null() => {
                typed(value).map(|model| self.named.push((key.to_owned(), model)))
            }
            (FeatureKind::Row, "road") if !value.is_null() => typed(value).map(|road| self.road = Some(road)),
            (FeatureKind::Erosion, "region") => typed(value).map(|region| self.region = region),
            (FeatureKind::Copy, "from") => typed(value).map(|from| self.from = Some(from)),
            (FeatureKind::Landform, "sea") => typed(value).map(|sea| self.sea = sea),
            (FeatureKind::PaintRules, "spare_paint") => typed(value).map(|spares| self.spare_paint = spares),
            (_, "cut_through") if kind.is_path() => typed(value).map(|cuts| self.cut_through = cuts),
            _ => return Ok(false),
        };
        taken.map(|()| true).map_err(|fault| fault.inside(key))
    }

    /// Changes the entry before it goes into the stack.
    pub(super) fn before(&self, level: &Level, assets: &AssetLibrary, id: Uuid, entry: &mut Json) -> Result<(), Fault> {
        let terrain = level.terrain_entity(id)?.1;
        if let Some(models) = &self.models {
            let known = |model: &String| Ok(species(level, assets, &terrain.surface.species, model)?.model);
            let models: Result<Vec<_>, Fault> = models.iter().map(known).collect();
            entry.replace("models", json!(models.map_err(|fault| fault.inside("models"))?));
        }
        for (key, model) in &self.named {
            let known = species(level, assets, &terrain.surface.species, model).map_err(|fault| fault.inside(key))?;
            entry.set(key, json!(known.model));
        }
        if let Some(road) = &self.road {
            if !terrain.features().iter().any(|it| it.kind == FeatureKind::Road && it.id == *road) {
                return Err(Fault::at("road", format!("there is no road {road:?}")));
            }
            entry.set("road", json!(road));
            entry.replace("points", json!([]));
        }
        if let Some(Region { min, max }) = self.region {
            if !min.cmplt(max).all() {
                return Err(Fault::at("region", "must have min below max"));
            }
            entry.replace("points", json!([min, max.with_y(min.y), max, min.with_y(max.y)]));
            entry.set("blend", json!(((max - min).min_element() / 8.0).min(1e6)));
        }
        if let Some(from) = self.from {
            let radius_m = within("radius", entry["radius"].number().unwrap_or(f64::NAN), 0.01..=1e6)?;
            let (ground, height_m) = terrain.copied(from, radius_m)?;
            entry.replace("ground", json!(ground));
            entry.set("height", json!(height_m));
        }
        if let Some(file) = &self.picture {
            let shares = file.as_ref().map(|file| masks::read_tip(file, MAX_IMAGE_SIDE)).transpose()?;
            entry.replace("picture", json!(shares.as_ref().map(StampImage::of_shares)));
            let [min, max] = picture_corners(entry, terrain);
            entry.merge(json!({"picture_min": min, "picture_max": max}).into());
        }
        Ok(())
    }

    /// Changes the level, once the entry is at `index`.
    pub(super) fn after(
        &self,
        level: &mut Level,
        assets: &AssetLibrary,
        id: Uuid,
        index: usize,
        old: Option<&Feature>,
    ) -> Result<(), Fault> {
        if self.cut_through {
            super::cut_through::along(level, assets, id, index, old)?;
        }
        if self.sea {
            set_in_extension(level, id, "water", json!({"level": 0}))?;
        }
        if self.spare_paint { spare_paint(level, assets, id, index) } else { Ok(()) }
    }
}

/// A picture spans the entry's polygon, or else the terrain.
fn picture_corners(entry: &Json, terrain: &Terrain) -> [DVec2; 2] {
    let points: Vec<Point> = typed(entry["points"].to_value()).unwrap_or_default();
    let reach_m = entry["radius"].number().unwrap_or(0.0);
    let corners = points.into_iter().map(|point| [point.plan() - reach_m, point.plan() + reach_m]);
    corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or(terrain.layout.bounds_m())
}

/// Hand paint is whatever neither plain ground nor the last `auto_paint` would have there.
fn spare_paint(level: &mut Level, assets: &AssetLibrary, id: Uuid, rules: usize) -> Result<(), Fault> {
    let (entity, terrain) = level.terrain_entity(id)?;
    terrain.check_readable(terrain.layout.cells)?;
    let name = free_id(terrain.features(), "Hand Paint");
    let layer = new_entry(&name, FeatureKind::Paint, &Json::Null, terrain)?;
    let key = free_key(terrain.features(), &name);
    let mut lifted = terrain.clone();
    lifted.lift_paint(key, |block| {
        let plain = Grid::from_fn(block.size(), |_| Mix::hard(0));
        match &entity.extension().auto_paint {
            Some(last) => terrain.painted_by(block, &plain, &last.rules, last.ragged).samples,
            None => plain.samples,
        }
    });
    if !lifted.used_parts(Channel::Owned(Owned::Painted, key)).is_empty() {
        level.terrain_mut(id).into_iter().for_each(|terrain| terrain.clone_from(&lifted));
        edit_features(level, assets, id, |features| features.insert(rules + 1, layer))?;
    }
    Ok(())
}
