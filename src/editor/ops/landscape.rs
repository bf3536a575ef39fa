//! The commands that make a landscape: strokes, natural ground, erosion, features and paint.

use std::path::Path;

use glam::{DVec3, Vec3Swizzles};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::edits::within;
use crate::grid::{Grid, SampleRect};
use crate::jobs::Progress;
use crate::level::{Fault, Json, Level};
use crate::storage::{FileError, heightmap, picture};
use crate::terrain::Terrain;
use crate::terrain::generate::landform::{Landform, LandformParams};
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::StampImage;

/// Tells a field that is null, which clears something, from one that is left out.
pub(crate) fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(source: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(source).map(Some)
}

pub(super) fn edit_extension(
    level: &mut Level,
    id: Uuid,
    change: impl FnOnce(&mut Json) -> Result<(), Fault>,
) -> Result<(), Fault> {
    level.put(level.terrain_entity(id)?.0.with_extension(change)?)
}

pub(super) fn set_in_extension(level: &mut Level, id: Uuid, key: &str, value: serde_json::Value) -> Result<(), Fault> {
    edit_extension(level, id, |record| {
        record.replace(key, value);
        Ok(())
    })
}

pub(super) fn edit_ground(level: &mut Level, id: Uuid, layer: Layer, change: impl FnOnce(&mut Terrain)) {
    if let Some(terrain) = level.terrain_mut(id) {
        terrain.edit(layer, change);
        terrain.page();
    }
}

/// Works through some samples in pieces that fit in memory.
pub(crate) fn each_block(
    terrain: &Terrain,
    rect: SampleRect,
    stage: &'static str,
    progress: &Progress,
    mut work: impl FnMut(SampleRect) -> Result<(), String>,
) -> Result<(), Fault> {
    terrain.check_readable(rect).map_err(Fault::new)?;
    let blocks = terrain.blocks(rect);
    let step = |(done, &block): (usize, &SampleRect)| {
        progress.report(stage, done, blocks.len()).map_err(String::from).and_then(|()| work(block))
    };
    blocks.iter().enumerate().try_for_each(step).map_err(Fault::new)
}

/// Any heightmap that can be imported, or a JPEG, as the shape of a stamp.
pub(crate) fn read_relief(path: &Path) -> Result<StampImage, FileError> {
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jpg") || it.eq_ignore_ascii_case("jpeg")) {
        let (_, texture) = picture::read(path)?;
        let brightness = |pixel: &[u8; 4]| pixel[..3].iter().copied().map(f32::from).sum();
        let samples = texture.pixels.iter().map(brightness).collect();
        return Ok(StampImage::new(&Grid { size: texture.size.map(|side| side as i32).into(), samples }));
    }
    // An import knows encodings and fills holes, but refuses what is too large for a terrain.
    let imported = heightmap::import(path, &Default::default(), &Default::default());
    let heights =
        imported.map(|it| it.heightfield.heights).or_else(|_| heightmap::import_mask(path, &Default::default()))?;
    Ok(StampImage::new(&heights.reduced(2049)))
}

/// Replaces the base with natural ground.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Generate {
    pub terrain: Option<String>,
    pub kind: Landform,
    #[serde(default)]
    pub seed: u32,
    pub size: Option<f64>,
    pub height: Option<f64>,
    /// Also sets the water level to 0, where an island has its coast.
    #[serde(default)]
    pub sea: bool,
}

impl Generate {
    fn natural(&self, terrain: &Terrain) -> Result<LandformParams, Fault> {
        let (size_m, height_m) = self.kind.usual(terrain.layout.size_m.min_element());
        Ok(LandformParams {
            kind: self.kind,
            seed: self.seed.into(),
            size_m: within("size", self.size.unwrap_or(size_m), 0.001..=1e9)?,
            height_m: within("height", self.height.unwrap_or(height_m.min(1e5)), 0.0..=1e5)?,
            origin: Default::default(),
        })
    }

    pub(crate) fn apply(&self, level: &mut Level, progress: &Progress) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let (natural, [low, high], mut range) = (self.natural(terrain)?, terrain.limits, [f32::MAX, f32::MIN]);
        let mut heights = terrain.layer(Layer::Base).heights;
        each_block(terrain, terrain.layout.rect(), "Generating", progress, |block| {
            let new = natural.heights(&terrain.layout, block);
            range = [range[0].min(new.range()[0]), range[1].max(new.range()[1])];
            terrain.write_ground(&mut heights, block, &new);
            Ok(())
        })?;
        if range[0] < low || range[1] > high {
            level.make_room(id, range)?;
        }
        edit_ground(level, id, Layer::Base, |base| {
            base.heights = heights;
            base.maps.remove_group(crate::terrain::channels::MergeGroup::Erosion);
        });
        if self.sea {
            set_in_extension(level, id, "water", json!({"level": 0}))?;
        }
        set_in_extension(level, id, "natural", json!(natural))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetWater {
    pub terrain: Option<String>,
    /// Null takes the water away.
    #[serde(deserialize_with = "Option::deserialize")]
    pub level: Option<f64>,
}

impl SetWater {
    pub(crate) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        let metres = self.level.map(|metres| within("level", metres, -1e6..=1e6)).transpose()?;
        set_in_extension(level, id, "water", json!(metres.map(|metres| json!({"level": metres}))))
    }
}

/// What the ruler reads, in metres.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Measure {
    pub distance: f64,
    /// The distance from above.
    pub run: f64,
    pub rise: f64,
    /// Rise over run, where there is any run.
    pub grade: Option<f64>,
}

impl Measure {
    pub(crate) fn between([from, to]: [DVec3; 2]) -> Self {
        let (run, rise) = (from.xz().distance(to.xz()), to.y - from.y);
        Self { distance: from.distance(to), run, rise, grade: (run > 0.0).then(|| rise / run) }
    }
}
