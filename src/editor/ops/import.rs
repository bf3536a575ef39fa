//! The ops that bring heights and masks in from files.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::arguments::within;
use super::ground::{each_block, edit_ground};
use super::reshape;
use crate::grid::Grid;
use crate::jobs::Progress;
use crate::level::extent::check_extent;
use crate::level::{Fault, Level, TerrainPlan};
use crate::storage::heightmap::{self, ImportOptions, Imported};
use crate::storage::library::AssetLibrary;
use crate::terrain::sample_window::SampleWindow;
use crate::terrain::stack::Layer;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Import {
    pub file: PathBuf,
    /// For the new terrain, which lies east of any others. Without it, the terrain is named after the file.
    pub name: Option<String>,
    /// The heights become the base of this terrain, and no new one is made.
    pub replace: Option<String>,
    #[serde(default)]
    pub options: ImportOptions,
    /// What the file gives with these options, if it has been read already.
    #[serde(skip)]
    pub read: Option<Arc<Imported>>,
}

impl Import {
    /// Returns the terrain, and what was inferred about the file.
    pub(super) fn apply(
        &self,
        level: &mut Level,
        assets: &AssetLibrary,
        progress: &Progress,
    ) -> Result<(Uuid, Vec<String>), Fault> {
        let imported = match &self.read {
            Some(imported) => imported.clone(),
            None => Arc::new(heightmap::import(&self.file, &self.options, progress)?),
        };
        let heightfield = &imported.heightfield;
        let id = if let Some(terrain) = &self.replace {
            let (id, ..) = level.find_terrain(Some(terrain))?;
            reshape::replace(level, assets, id, heightfield)?;
            id
        } else {
            let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
            let name = level.fresh_name(self.name.as_deref().unwrap_or(&stem));
            let at = level.east_of_terrains(heightfield.layout()?.size_m.x);
            let id = level.add_terrain(&name, TerrainPlan { size_m: DVec2::splat(64.0), ..Default::default() }, at)?;
            level.put_heightfield(id, heightfield)?;
            id
        };
        let remarks = imported.report.notes.iter().chain(&imported.report.warnings);
        Ok((id, remarks.map(|remark| format!("{}: {remark}", self.file.display())).collect()))
    }
}

/// Paints where a picture, stretched over the terrain, is at least `threshold` of white.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ImportMask {
    pub terrain: Option<String>,
    pub file: PathBuf,
    pub class: u8,
    pub threshold: Option<f64>,
    /// The picture, if it has been read already.
    #[serde(skip)]
    pub read: Option<Arc<SampleWindow<f32>>>,
}

impl ImportMask {
    pub(super) fn apply(&self, level: &mut Level, progress: &Progress) -> Result<(), Fault> {
        let mask = match &self.read {
            Some(mask) => mask.clone(),
            None => Arc::new(heightmap::import_mask(&self.file, progress)?),
        };
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        let (entity, terrain) = level.terrain_entity(id)?;
        let threshold = within("threshold", self.threshold.unwrap_or(0.5), 0.0..=1.0)? as f32;
        let all = terrain.layout.rect();
        check_extent(terrain, all)?;

        let size = entity.true_samples(&terrain.layout);
        let mask = mask.resampled(size, mask.step_to(size));
        let mut paint = terrain.paint.clone();
        each_block(terrain, all, "Painting", progress, |block| {
            let shares = mask.window(block.moved(-all.min));
            let old = paint.grid(block);
            let new =
                Grid::from_fn(block.size(), |at| if shares.at(at) >= threshold { self.class } else { old.at(at) });
            terrain.write_ground(&mut paint, block, &new);
            Ok(())
        })?;
        edit_ground(level, id, Layer::Sculpt, |ground| ground.paint = paint);
        Ok(())
    }
}
