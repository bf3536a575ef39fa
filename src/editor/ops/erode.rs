//! The `erode` op.

use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ground::{each_block, edit_ground};
use crate::grid::SampleRect;
use crate::jobs::Progress;
use crate::level::{Fault, Level, typed};
use crate::terrain::Terrain;
use crate::terrain::channels::{DEPOSIT, FLOW};
use crate::terrain::generate::erosion::{Hydraulic, MARGIN, Thermal, crumbled, rained_on};
use crate::terrain::stack::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Erosion {
    Thermal(Thermal),
    Hydraulic(Hydraulic),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Region {
    pub min: DVec2,
    pub max: DVec2,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ErodeLine")]
pub(crate) struct Erode {
    pub terrain: Option<String>,
    #[serde(flatten)]
    pub erosion: Erosion,
    pub region: Option<Region>,
    pub layer: Option<Layer>,
}

/// A script's line is read in two steps, because serde cannot name the field at fault inside a flattened enum.
#[derive(Deserialize)]
struct ErodeLine {
    terrain: Option<String>,
    kind: ErosionKind,
    region: Option<Region>,
    layer: Option<Layer>,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ErosionKind {
    Thermal,
    Hydraulic,
}

impl TryFrom<ErodeLine> for Erode {
    type Error = Fault;

    fn try_from(ErodeLine { terrain, kind, region, layer, settings }: ErodeLine) -> Result<Self, Fault> {
        let erosion = match kind {
            ErosionKind::Thermal => Erosion::Thermal(typed(settings.into())?),
            ErosionKind::Hydraulic => Erosion::Hydraulic(typed(settings.into())?),
        };
        Ok(Self { terrain, erosion, region, layer })
    }
}

impl Region {
    fn samples(self, terrain: &Terrain) -> Result<SampleRect, Fault> {
        let layout = terrain.layout;
        let grid =
            |at: DVec2| layout.to_grid(at).clamp(layout.rect().min.as_dvec2() - 1.0, layout.rect().max.as_dvec2());
        let min = (grid(self.min) - 1e-6).ceil().as_ivec2();
        let max = (grid(self.max) + 1e-6).floor().as_ivec2() + 1;
        let rect = Some(SampleRect { min, max }.within(layout.rect())).filter(|rect| rect.size().min_element() >= 2);
        rect.ok_or_else(|| Fault::at("region", "must hold at least 2 x 2 samples of the terrain, with min below max"))
    }
}

impl Erode {
    pub(super) fn apply(&self, level: &mut Level, progress: &Progress) -> Result<(), Fault> {
        let (entity, before) = level.terrain_entity(level.find_terrain(self.terrain.as_deref())?.0)?;
        let rect = self.region.map_or(Ok(before.layout.rect()), |region| region.samples(before))?;
        if before.ground_in(rect).is_empty() {
            return Err(Fault::at("region", "lies in a gap between the terrain's areas"));
        }
        before.check_readable(rect)?;
        let id = entity.id;
        // By default the sculpting is worn down too, but the change goes beneath the features, which keep their shape.
        let whole = self.layer.map_or_else(|| before.sculpted_base(rect), |layer| before.layer(layer));
        let is_mixed = self.layer.is_none() && before.stack.is_some();
        let mut worn = whole.clone();
        match self.erosion {
            Erosion::Thermal(thermal) => {
                thermal.check().map_err(Fault::new)?;
                worn.heights = crumbled(&whole, rect, thermal, progress)?;
            }
            Erosion::Hydraulic(mut hydraulic) => {
                hydraulic.sea_level = hydraulic.sea_level.or(entity.extension().water.map(|water| water.level as f32));
                hydraulic.check().map_err(Fault::new)?;
                add_erosion_maps(&mut worn, before, rect, progress)?;
                let mut maps = [FLOW, DEPOSIT].map(|channel| worn.channel_mut(channel).clone());
                worn.heights = rained_on(&whole, rect, whole.layout.rect(), &hydraulic, &mut maps, progress)?;
                for (channel, map) in [FLOW, DEPOSIT].into_iter().zip(maps) {
                    *worn.channel_mut(channel) = map;
                }
            }
        }
        edit_ground(level, id, self.layer.unwrap_or(Layer::Base), |ground| {
            if is_mixed {
                ground.add_change(&whole, &worn);
            } else {
                ground.heights = worn.heights;
            }
            ground.maps = worn.maps;
        });
        Ok(())
    }
}

/// Gives `worn` the maps that erosion adds to. Ground outside `rect` keeps the flow that auto-paint has seen on it.
fn add_erosion_maps(worn: &mut Terrain, terrain: &Terrain, rect: SampleRect, progress: &Progress) -> Result<(), Fault> {
    let all = terrain.layout.rect();
    if terrain.maps.get(FLOW).is_none() && rect != all {
        // Eroding a corner of a world should not rewrite all of it.
        let near = if terrain.blocks(all) == [all] { all } else { rect.grown(MARGIN).within(all) };
        each_block(terrain, near, "Tracing the flow", progress, |block| {
            terrain.write_ground(worn.channel_mut(FLOW), block, &terrain.flow(block));
            Ok(())
        })?;
    }
    Ok(())
}
