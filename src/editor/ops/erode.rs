//! The `erode` op.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ground::{each_block, edit_ground};
use crate::grid::{Grid, SampleRect};
use crate::jobs::Progress;
use crate::level::{Fault, Level, typed};
use crate::terrain::Terrain;
use crate::terrain::channels::{DEPOSIT, FLOW};
use crate::terrain::generate::erosion::{Hydraulic, Thermal};
use crate::terrain::noise::ease;
use crate::terrain::stack::Layer;

/// The samples around a block that are eroded with it.
const MARGIN: i32 = 256;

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
        let id = entity.id;
        // By default the sculpting is worn down too, but the change goes beneath the features, which keep their shape.
        let whole = self.layer.map_or_else(|| before.sculpted_base(rect), |layer| before.layer(layer));
        let is_mixed = self.layer.is_none() && before.stack.is_some();
        let mut worn = whole.clone();
        match self.erosion {
            Erosion::Thermal(thermal) => {
                thermal.check().map_err(Fault::new)?;
                crumble(&mut worn, rect, thermal, progress)?;
            }
            Erosion::Hydraulic(mut hydraulic) => {
                hydraulic.sea_level = hydraulic.sea_level.or(entity.extension().water.map(|water| water.level as f32));
                hydraulic.check().map_err(Fault::new)?;
                add_erosion_maps(&mut worn, before, rect, progress)?;
                rain_on(&mut worn, rect, &hydraulic, progress)?;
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

/// A step reaches one sample, so a block with a margin of as many samples as steps gives the bits of the whole.
fn crumble(ground: &mut Terrain, rect: SampleRect, thermal: Thermal, progress: &Progress) -> Result<(), Fault> {
    let is_whole = ground.blocks(rect) == [rect];
    let quiet = Progress::default();
    let round = if is_whole { thermal.steps.max(1) } else { MARGIN as u32 / 2 };
    for done in (0..thermal.steps).step_by(round as usize) {
        let old = ground.clone();
        let steps = round.min(thermal.steps - done);
        each_block(&old, rect, "Thermal erosion", progress, |block| {
            let around = block.grown(steps as i32).within(rect);
            let mut heights = old.filled(&old.heights, around);
            Thermal { steps, ..thermal }
                .run(&mut heights, if is_whole { progress } else { &quiet })
                .map_err(Fault::new)?;
            old.write_ground(&mut ground.heights, block, &heights.window(block.moved(-around.min)));
            Ok(())
        })?;
    }
    Ok(())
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

/// Each block is eroded with a margin, and its change fades into its neighbours'.
fn rain_on(ground: &mut Terrain, rect: SampleRect, hydraulic: &Hydraulic, progress: &Progress) -> Result<(), Fault> {
    let old = ground.clone();
    let all = ground.layout.rect();
    let quiet = Progress::default();
    let feather = f64::from(rect.size().min_element().min(2049)) / 8.0;
    each_block(&old, rect, "Hydraulic erosion", progress, |block| {
        let around = block.grown(MARGIN).within(rect);
        let was = old.filled(&old.heights, around);
        let so_far = old.filled(&ground.heights, around);
        let mut new = was.clone();
        let left = hydraulic
            .run(&mut new, old.layout.spacing_m, if block == rect { progress } else { &quiet })
            .map_err(Fault::new)?;
        if block != all {
            new = Grid::from_fn(was.size, |at| {
                let seams = inset(around.min + at, block, rect).map(|gap| ease(0.5 + gap / f64::from(MARGIN)));
                let edge = inset(around.min + at, rect, all).into_iter().fold(f64::MAX, f64::min);
                let share = (ease(edge / feather) * seams.into_iter().product::<f64>()) as f32;
                let change = (new.at(at) - was.at(at)) * share;
                if change == 0.0 { so_far.at(at) } else { so_far.at(at) + change }
            });
        }
        old.write_ground(&mut ground.heights, around, &new);
        old.write_ground(ground.channel_mut(FLOW), block, &left.flow.window(block.moved(-around.min)));
        old.write_ground(ground.channel_mut(DEPOSIT), block, &left.deposit.window(block.moved(-around.min)));
        Ok(())
    })
}

/// How far a sample is inside each side of `rect`. A side that it shares with `outer` is far away.
fn inset(sample: IVec2, rect: SampleRect, outer: SampleRect) -> [f64; 4] {
    let far = IVec2::splat(i32::MAX);
    let from_min = IVec2::select(rect.min.cmpgt(outer.min), sample - rect.min, far);
    let from_max = IVec2::select(rect.max.cmplt(outer.max), rect.max - 1 - sample, far);
    [from_min.x, from_min.y, from_max.x, from_max.y].map(f64::from)
}
