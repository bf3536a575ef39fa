//! Erosion of a terrain, which may be too large for memory.
//!
//! Such a world is first eroded whole, as a coarse copy, so that its valleys and rivers run from end to end. Then each
//! block gets the gullies that the copy is too coarse for.

use glam::{DVec2, IVec2};

use super::hydraulic::VALLEY_CELLS;
use super::resize::{between, enlarged};
use super::{ErosionError, Hydraulic, Thermal, drainage};
use crate::grid::{Grid, SampleRect, TileMap};
use crate::jobs::Progress;
use crate::terrain::Terrain;
use crate::terrain::noise::ease;

/// The samples around a block that are eroded with it.
pub(crate) const MARGIN: i32 = 256;
/// The most quads along a side of a world's coarse copy.
const COARSE_QUADS: i32 = 1024;

/// The heights after thermal erosion of `rect`. A step reaches one sample, so a block with a margin of as many samples
/// as steps gives the bits of the whole.
pub(crate) fn crumbled(
    ground: &Terrain,
    rect: SampleRect,
    thermal: Thermal,
    progress: &Progress,
) -> Result<TileMap<f32>, ErosionError> {
    let blocks = ground.blocks(rect);
    let is_whole = blocks == [rect];
    let quiet = Progress::default();
    let round = if is_whole { thermal.steps.max(1) } else { MARGIN as u32 / 2 };
    let mut new = ground.heights.clone();
    for done in (0..thermal.steps).step_by(round as usize) {
        let old = new.clone();
        let steps = round.min(thermal.steps - done);
        for (index, &block) in blocks.iter().enumerate() {
            progress.report("Thermal erosion", index, blocks.len())?;
            let around = block.grown(steps as i32).within(rect);
            let mut heights = ground.filled(&old, around);
            Thermal { steps, ..thermal }.run(&mut heights, if is_whole { progress } else { &quiet })?;
            ground.write_ground(&mut new, block, &heights.window(block.moved(-around.min)));
        }
    }
    Ok(new)
}

/// A coarse grid over a rectangle of a world.
struct Coarse {
    rect: SampleRect,
    /// The world's samples from one of its own to the next.
    stride: i32,
}

impl Coarse {
    fn over(rect: SampleRect) -> Self {
        let stride = ((rect.size().max_element() - 1) as u32).div_ceil(COARSE_QUADS as u32).next_power_of_two();
        Self { rect, stride: stride as i32 }
    }

    /// The coarse samples at and after the first of a part, up to its end.
    fn samples_in(&self, part: SampleRect) -> SampleRect {
        let [min, max] = [part.min, part.max].map(|at| (at - self.rect.min + self.stride - 1) / self.stride);
        SampleRect { min, max }
    }

    /// The heights of a world. Its gaps lie as low as any ground, so that water leaves into them.
    fn heights(&self, ground: &Terrain, progress: &Progress) -> Result<Grid<f32>, ErosionError> {
        let size = self.samples_in(self.rect).max.max(IVec2::splat(2));
        let mut coarse = Grid { size, samples: vec![f32::NAN; size.element_product() as usize] };
        let parts = ground.parts_in(self.rect);
        for (done, &part) in parts.iter().enumerate() {
            progress.report("Reading the ground", done, parts.len())?;
            let own = self.samples_in(part);
            if own.count() > 0 {
                let fine = ground.heights.grid(part);
                let height = |at: IVec2| fine.at(self.rect.min + at * self.stride - part.min);
                coarse.write(own, &Vec::from_iter(own.squares(1).map(height)));
            }
        }
        let lowest = coarse.range()[0].min(1e6);
        Ok(coarse.map(|height| if height.is_nan() { lowest } else { height }))
    }

    /// A part of the world's grid, with the smoothly enlarged values of a coarse field.
    fn smooth(&self, field: &Grid<f32>, part: SampleRect) -> Grid<f32> {
        let around = self.samples_in(part).grown(3);
        let fine = enlarged(&field.window(around), (around.size() - 1) * self.stride + 1);
        fine.window(part.moved(-self.rect.min - around.min * self.stride))
    }

    fn blended(&self, map: &Grid<u8>, part: SampleRect) -> Grid<u8> {
        let place = |at: IVec2| (part.min + at - self.rect.min).as_dvec2() / DVec2::splat(self.stride.into());
        Grid::from_fn(part.size(), |at| between(place(at), |corner| map.at(corner).into()) as u8)
    }
}

/// Writes the flow of all of the ground as it is into the samples of `rect`.
pub(crate) fn trace_flow(
    ground: &Terrain,
    rect: SampleRect,
    flow: &mut TileMap<u8>,
    progress: &Progress,
) -> Result<(), ErosionError> {
    let all = ground.layout.rect();
    if ground.blocks(all) == [all] {
        let whole = drainage(&ground.filled(&ground.heights, all));
        ground.write_ground(flow, rect, &whole.window(rect.moved(-all.min)));
        return Ok(());
    }
    let coarse = Coarse::over(all);
    let whole = drainage(&coarse.heights(ground, progress)?);
    for block in ground.blocks(rect) {
        ground.write_ground(flow, block, &coarse.blended(&whole, block));
    }
    Ok(())
}

/// The heights after hydraulic erosion of `rect`. It writes the flow and the deposit into `maps`. The change fades out
/// toward each side that `rect` does not share with `outer`.
pub(crate) fn rained_on(
    ground: &Terrain,
    rect: SampleRect,
    outer: SampleRect,
    hydraulic: &Hydraulic,
    maps: &mut [TileMap<u8>; 2],
    progress: &Progress,
) -> Result<TileMap<f32>, ErosionError> {
    let spacing_m = ground.layout.spacing_m;
    let blocks = ground.blocks(rect);
    let coarse = Coarse::over(rect);
    let stride = f64::from(coarse.stride);
    let valley = hydraulic.valley_samples(f64::from(rect.size().min_element()), spacing_m);
    // A copy of areas that lie very far apart would show nothing of them.
    let world = if blocks == [rect] || coarse.stride > MARGIN {
        None
    } else {
        let before = coarse.heights(ground, progress)?;
        let mut after = before.clone();
        let strength = if valley < VALLEY_CELLS * stride { 0.0 } else { hydraulic.strength };
        let whole = Hydraulic { strength, channel_m: Some(valley * spacing_m), ..*hydraulic };
        let left = whole.run(&mut after, spacing_m * stride, progress)?;
        Some((Grid::from_fn(before.size, |at| after.at(at) - before.at(at)), left))
    };
    let gullies = Hydraulic { channel_m: Some(valley.min(VALLEY_CELLS * stride / 2.0) * spacing_m), ..*hydraulic };
    let quiet = Progress::default();
    let feather = f64::from(rect.size().min_element().min(2049)) / 8.0;
    let mut heights = ground.heights.clone();
    for (done, &block) in blocks.iter().enumerate() {
        progress.report("Hydraulic erosion", done, blocks.len())?;
        let around = block.grown(MARGIN / 2).within(rect);
        let own = block.moved(-around.min);
        let was = ground.filled(&ground.heights, around);
        let mut new = was.clone();
        let left = match &world {
            None => {
                let left = hydraulic.run(&mut new, spacing_m, if block == rect { progress } else { &quiet })?;
                [left.flow.window(own), left.deposit.window(own)]
            }
            Some((change, whole)) => {
                let change = coarse.smooth(change, around);
                new = Grid::from_fn(was.size, |at| was.at(at) + change.at(at));
                let fine = gullies.wear_down(&mut new, spacing_m, &quiet)?.window(own);
                let deposit = coarse.blended(&whole.deposit, block);
                [coarse.blended(&whole.flow, block), Grid::from_fn(fine.size, |at| deposit.at(at).max(fine.at(at) / 2))]
            }
        };
        if block != outer {
            let so_far = ground.filled(&heights, around);
            new = Grid::from_fn(was.size, |at| {
                let seams =
                    inset(around.min + at, block, rect).map(|gap| ease(0.5 + (gap + 0.5) / f64::from(MARGIN / 2)));
                let edge = inset(around.min + at, rect, outer).into_iter().fold(f64::MAX, f64::min);
                let share = (ease(edge / feather) * seams.into_iter().product::<f64>()) as f32;
                let change = (new.at(at) - was.at(at)) * share;
                if change == 0.0 { so_far.at(at) } else { so_far.at(at) + change }
            });
        }
        ground.write_ground(&mut heights, around, &new);
        for (map, left) in maps.iter_mut().zip(left) {
            ground.write_ground(map, block, &left);
        }
    }
    Ok(heights)
}

/// How far a sample is inside each side of `rect`. A side that it shares with `outer` is far away.
fn inset(sample: IVec2, rect: SampleRect, outer: SampleRect) -> [f64; 4] {
    let far = IVec2::splat(i32::MAX);
    let from_min = IVec2::select(rect.min.cmpgt(outer.min), sample - rect.min, far);
    let from_max = IVec2::select(rect.max.cmplt(outer.max), rect.max - 1 - sample, far);
    [from_min.x, from_min.y, from_max.x, from_max.y].map(f64::from)
}
