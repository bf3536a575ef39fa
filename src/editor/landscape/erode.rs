//! The `erode` command.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::level::{Fault, Level, typed};
use crate::terrain::erosion::{Hydraulic, Thermal};
use crate::terrain::grid::Grid;
use crate::terrain::noise::ease;
use crate::terrain::progress::Progress;
use crate::terrain::stack::Layer;
use crate::terrain::{SampleRect, Terrain, TileMap, Traces};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Thermal,
    Hydraulic,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Region {
    pub min: DVec2,
    pub max: DVec2,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct ErodeCommand {
    terrain: Option<String>,
    kind: Kind,
    region: Option<Region>,
    layer: Option<Layer>,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

impl Region {
    fn samples(self, terrain: &Terrain) -> Result<SampleRect, Fault> {
        let layout = terrain.layout;
        let grid = |at: DVec2| layout.to_grid(at).clamp(DVec2::NEG_ONE, layout.samples().as_dvec2());
        let (min, max) = ((grid(self.min) - 1e-6).ceil().as_ivec2(), (grid(self.max) + 1e-6).floor().as_ivec2() + 1);
        let rect = Some(SampleRect { min, max }.within(layout.rect())).filter(|rect| rect.size().min_element() >= 2);
        rect.ok_or_else(|| Fault::at("region", "must hold at least 2 x 2 samples of the terrain, with min below max"))
    }
}

impl ErodeCommand {
    pub(in crate::editor) fn apply(&self, level: &mut Level, progress: &Progress) -> Result<(), Fault> {
        let (entity, before) = level.terrain_entity(level.find_terrain(self.terrain.as_deref())?.0)?;
        let (all, layer) = (before.layout.rect(), self.layer.unwrap_or_else(|| before.layer_to_erode()));
        let rect = self.region.map_or(Ok(all), |region| region.samples(before))?;
        let old = Grid { size: rect.size(), samples: before.layer(layer).heights.read(rect) };
        let (mut new, mut traces) = (old.clone(), before.traces.clone());
        match self.kind {
            Kind::Thermal => {
                let thermal: Thermal = typed(self.settings.clone().into())?;
                thermal.check().and_then(|()| thermal.run(&mut new, progress)).map_err(Fault::new)?;
            }
            Kind::Hydraulic => {
                let mut hydraulic: Hydraulic = typed(self.settings.clone().into())?;
                hydraulic.sea_level = hydraulic.sea_level.or(entity.record().water.map(|water| water.level as f32));
                hydraulic.check().map_err(Fault::new)?;
                let left = hydraulic.run(&mut new, before.layout.spacing_m, progress).map_err(Fault::new)?;
                let traces = traces.get_or_insert_with(|| Traces {
                    flow: if rect == all { TileMap::filled(0) } else { before.flow().tiled() },
                    deposit: TileMap::filled(0),
                });
                traces.flow.write(rect, &left.flow.samples);
                traces.deposit.write(rect, &left.deposit.samples);
                if rect != all {
                    new = feathered(&old, &new, rect, all);
                }
            }
        }
        let id = entity.id;
        super::edit_ground(level, id, layer, |ground| {
            ground.heights.write_changed(rect, &new.samples);
            ground.traces = traces;
        });
        Ok(())
    }
}

/// Fades a region's change out toward those of its sides that lie inside the terrain.
fn feathered(old: &Grid<f32>, new: &Grid<f32>, rect: SampleRect, all: SampleRect) -> Grid<f32> {
    let margin = f64::from(rect.size().min_element()) / 8.0;
    Grid::from_fn(old.size, |sample| {
        let far = IVec2::splat(i32::MAX);
        let from_min = IVec2::select(rect.min.cmpgt(all.min), sample, far);
        let from_max = IVec2::select(rect.max.cmplt(all.max), old.size - 1 - sample, far);
        let share = ease(f64::from(from_min.min(from_max).min_element()) / margin) as f32;
        let (old, new) = (old.at(sample), new.at(sample));
        if share == 0.0 || old == new { old } else { old + (new - old) * share }
    })
}
