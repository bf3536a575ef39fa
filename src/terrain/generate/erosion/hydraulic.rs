//! Erosion by running water, after Schott, Galin, Guérin, Peytavie and Paris, "Terrain
//! Amplification using Multi-scale Erosion" (2024).
//!
//! Stream power, sliding banks and deposition run on a coarse copy of the ground, then on ever finer
//! ones. Coarse grids cut the valleys, and fine ones the gullies that feed them. Only the *change* is
//! handed down, so the ground's own detail is never resampled.

use std::convert::Infallible;

use glam::{DVec2, IVec2, dvec2, ivec2};
use rayon::prelude::*;
use serde::Deserialize;

use super::resize::{between, enlarged, reduced};
use super::sweep::{Fields, Rates, WaterGrid};
use super::{AROUND, ErosionError, ErosionGrids, drainage, max, min, within};
use crate::grid::Grid;
use crate::jobs::Progress;

const STAGE: &str = "Hydraulic erosion";
/// How many cells lie across the valleys that a grid cuts.
pub(super) const VALLEY_CELLS: f64 = 6.0;
/// The most cells along a side that one dab of the brush works on.
const DAB_CELLS: f64 = 80.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hydraulic {
    pub seed: u64,
    /// How deep the water cuts.
    pub strength: f32,
    /// The width of the largest valleys. `None` chooses one that suits the terrain.
    pub channel_m: Option<f64>,
    /// How much of what is cut settles again.
    pub deposit: f32,
    /// Nothing is cut below this height, and rivers drop their load there.
    pub sea_level: Option<f32>,
}

impl Default for Hydraulic {
    fn default() -> Self {
        Self { seed: 0, strength: 1.0, channel_m: None, deposit: 1.0, sea_level: None }
    }
}

/// What one grid hands to the next.
struct PassResult {
    /// The ground before any erosion.
    base_m: Grid<f32>,
    change_m: Grid<f32>,
    settled_m: Grid<f32>,
    water: Grid<f32>,
}

impl PassResult {
    /// The change for finer ground. A cliff too sharp for the coarse grid would be left standing as a
    /// wall after the ground around it had gone, so detail above `kept_m` wears away with that ground.
    fn change_on(&self, fine_m: &Grid<f32>, kept_m: f32) -> Grid<f32> {
        let moved = Grid::from_fn(self.change_m.size, |at| {
            AROUND.iter().fold(0.0, |most, &step| max(most, self.change_m.at(at + step).abs()))
        });
        let [change, coarse, moved] = [&self.change_m, &self.base_m, &moved].map(|field| enlarged(field, fine_m.size));
        Grid::from_fn(fine_m.size, |at| {
            let detail = fine_m.at(at) - coarse.at(at);
            change.at(at) - min(max(detail.abs() - kept_m, 0.0), max(2.0 * moved.at(at), 0.0)).copysign(detail)
        })
    }
}

/// The work on one grid.
struct Pass {
    size: IVec2,
    /// Sweeps that only let the water find its way.
    wetting: usize,
    sweeps: usize,
    /// It scales all that the pass does.
    depth: f32,
}

impl Pass {
    fn work(&self) -> usize {
        (self.wetting + self.sweeps) * self.size.element_product() as usize
    }
}

impl Hydraulic {
    pub(crate) fn check(&self) -> Result<(), ErosionError> {
        within("strength", self.strength, 4.0)?;
        within("deposit", self.deposit, 4.0)?;
        match (self.channel_m, self.sea_level) {
            (Some(width), _) if !(width > 0.0 && width.is_finite()) => Err(ErosionError::ChannelWidth(width)),
            (_, Some(level)) if !level.is_finite() => Err(ErosionError::SeaLevel(level)),
            _ => Ok(()),
        }
    }

    /// A cancelled run leaves `heights` as they were.
    pub(crate) fn run(
        &self,
        heights: &mut Grid<f32>,
        spacing_m: f64,
        progress: &Progress,
    ) -> Result<ErosionGrids, ErosionError> {
        let deposit = self.wear_down(heights, spacing_m, progress)?;
        let mut flow = drainage(heights);
        if let Some(sea) = self.sea_level {
            flow = Grid::from_fn(flow.size, |at| if heights.at(at) < sea { 0 } else { flow.at(at) });
        }
        Ok(ErosionGrids { flow, deposit })
    }

    /// As [`Self::run`], but it returns only the deposit.
    pub(super) fn wear_down(
        &self,
        heights: &mut Grid<f32>,
        spacing_m: f64,
        progress: &Progress,
    ) -> Result<Grid<u8>, ErosionError> {
        self.check()?;
        let passes = self.passes(heights.size, spacing_m);
        let mut done = 0;
        let work = passes.iter().map(Pass::work).sum();
        let mut worn = None;
        for pass in &passes {
            worn = Some(self.wear(heights, spacing_m, pass, worn, || {
                done += pass.size.element_product() as usize;
                progress.report(STAGE, done, work)
            })?);
        }
        let mut deposit = Grid::from_fn(heights.size, |_| 0);
        if let Some(worn) = worn {
            // Half way up the scale at a depth that grows with the valleys.
            let half_m = (cell_m(heights, passes[0].size, spacing_m) * typical_slope(heights, spacing_m)) as f32 * 0.05;
            deposit = Grid::from_fn(heights.size, |at| {
                let depth = max(worn.settled_m.at(at), 0.0);
                (256.0 * depth / (depth + half_m)) as u8
            });
            *heights = self.changed(heights, &worn.change_m);
        }
        Ok(deposit)
    }

    /// The width of the largest valleys, on ground with this many samples a side.
    pub(super) fn valley_samples(&self, side: f64, spacing_m: f64) -> f64 {
        // Over many kilometres the ground has its valleys already, and lacks only the small ones.
        let usual = (side / 10.0).min(600.0 / spacing_m).max(3.0 * VALLEY_CELLS);
        self.channel_m.map_or(usual, |width| width / spacing_m)
    }

    /// The passes, from the coarsest grid to the terrain's own.
    fn passes(&self, size: IVec2, spacing_m: f64) -> Vec<Pass> {
        if self.strength == 0.0 {
            return Vec::new();
        }
        let side = f64::from((size - 1).element_product()).sqrt();
        let coarsest = (self.valley_samples(side, spacing_m) / VALLEY_CELLS).min(side / 12.0).max(1.0);
        let halvings = libm::log2(coarsest).round() as i32;
        let pass = |level: i32| {
            let by = libm::pow(coarsest, f64::from(level) / f64::from(halvings.max(1)));
            let wetting = if level == halvings { 40 } else { 6 };
            let depth = libm::powf(0.9, (halvings - level) as f32);
            // On large ground the last pass is most of the cost, and has only the finest rills left to cut.
            let sweeps = if level == 0 && halvings > 2 { 100 } else { 160 };
            Pass { size: reduced(size, by), wetting, sweeps, depth }
        };
        (0..=halvings).rev().map(pass).collect()
    }

    /// Runs one pass on `heights` as the pass before left them. `tick` is called for each sweep.
    fn wear<E>(
        &self,
        heights: &Grid<f32>,
        spacing_m: f64,
        pass: &Pass,
        before: Option<PassResult>,
        mut tick: impl FnMut() -> Result<(), E>,
    ) -> Result<PassResult, E> {
        let size = pass.size;
        let [lowest, _] = heights.range();
        let seed = self.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ (size.element_sum() as u64) << 8;
        let cell_m = cell_m(heights, size, spacing_m);
        let base_m = heights.resampled(size, heights.step_to(size));
        let slope = typical_slope(&base_m, cell_m);
        let unit_m = (cell_m * slope) as f32;
        let scaled = |height: f32| (height - lowest) / unit_m;
        let sea = self.sea_level.map_or(-1e9, scaled);
        let floor = max(sea, 0.0);

        let blank = || Grid::from_fn(size, |_| 0.0);
        let [change_m, settled_m, water] = match before {
            Some(worn) => {
                [worn.change_on(&base_m, 0.25 * unit_m), enlarged(&worn.settled_m, size), enlarged(&worn.water, size)]
            }
            None => [blank(), blank(), blank()],
        };
        let base = Grid::from_fn(size, |at| scaled(base_m.at(at)));
        let start = Grid::from_fn(size, |at| max(base.at(at) + change_m.at(at) / unit_m, min(base.at(at), floor)));
        let rimmed = |field: &(dyn Fn(IVec2) -> f32 + Sync)| {
            Grid::from_fn(size + 2, |at| field((at - 1).clamp(IVec2::ZERO, size - 1)))
        };
        let steepness = |ground: &Grid<f32>, at| ground.gradient(at, DVec2::ONE).length() as f32;
        let amount = min(self.strength, 1.0) * min(pass.depth, 1.0) * min(pass.sweeps as f32 / 100.0, 1.0);
        let fields = Fields {
            // Even slopes would drain along the grid. Bumps in step with the slope turn the water aside.
            ground: rimmed(&|at| {
                let bumps = 0.9 * amount * min(steepness(&start, at), 1.5) * noise(seed, at);
                start.at(at) + bumps * min(max(start.at(at) - floor, 0.0), 1.0)
            }),
            // Four times the cells drain through a channel that is twice as many cells wide.
            water: rimmed(&|at| 2.0 * max(water.at(at), 0.0)),
            load: rimmed(&|_| 0.0),
            settled: rimmed(&|at| max(settled_m.at(at), 0.0) / unit_m),
        };
        let softness = rimmed(&|at| 1.0 + 0.6 * noise(seed ^ 1, at));
        // Cliffs that were there before stay, and each pass may leave its banks a little steeper.
        let talus = rimmed(&|at| max(1.5, 1.15 * steepness(&start, at)));
        let mut water_grid = WaterGrid::new(fields, softness, talus);

        let cut = 0.002 * self.strength * pass.depth;
        let rates = Rates {
            cut,
            most_water: 200.0,
            settle: 0.05 * self.deposit,
            capacity: cut * 100.0 / (0.5 + 0.5 * self.deposit),
            slide: min(self.strength, 1.0),
            // A channel one cell wide shows steps, unless a finer grid follows to rework it.
            widen: if size == heights.size { 0.05 } else { 0.0 },
            floor,
            sea,
        };
        for sweep in 0..pass.wetting + pass.sweeps {
            tick()?;
            water_grid.sweep(if sweep < pass.wetting { Rates { cut: 0.0, slide: 0.0, ..rates } } else { rates });
        }
        let Fields { ground, water, settled, .. } = &water_grid.now;
        Ok(PassResult {
            base_m,
            change_m: Grid::from_fn(size, |at| (ground.at(at + 1) - base.at(at)) * unit_m),
            settled_m: Grid::from_fn(size, |at| settled.at(at + 1) * unit_m),
            water: water.window(water_grid.inner()),
        })
    }

    /// `heights` with the change added, less any pit or spike that this would make.
    fn changed(&self, heights: &Grid<f32>, change_m: &Grid<f32>) -> Grid<f32> {
        let [lowest, highest] = heights.range();
        let floor = self.sea_level.map_or(lowest, |sea| max(sea, lowest));
        let rough = Grid::from_fn(heights.size, |at| {
            let height = heights.at(at);
            min(max(height + change_m.at(at), min(height, floor)), highest)
        });
        Grid::from_fn(heights.size, |at| {
            let old = heights.at(at);
            let new = rough.at(at);
            if new == old {
                return old;
            }
            let mut low = f32::INFINITY;
            let mut high = f32::NEG_INFINITY;
            let mut summit = f32::INFINITY;
            for near in AROUND.map(|step| at + step) {
                low = min(low, rough.at(near));
                high = max(high, rough.at(near));
                summit = min(summit, old - heights.at(near));
            }
            // A summit may stand out as far as it did.
            max(min(max(new, low), high + max(summit, 0.0)), min(old, floor))
        })
    }
}

/// One dab of the erosion brush: the patch, a little more eroded.
pub(crate) fn weather(patch: &Grid<f32>, spacing_m: f64, seed: u64) -> Grid<f32> {
    // Entering the pool once is much cheaper than waking it for each short sweep.
    rayon::scope(|_| dab(patch, spacing_m, seed))
}

fn dab(patch: &Grid<f32>, spacing_m: f64, seed: u64) -> Grid<f32> {
    let hydraulic = Hydraulic { seed, ..Hydraulic::default() };
    let size = reduced(patch.size, (f64::from(patch.size.max_element() - 1) / DAB_CELLS).max(1.0));
    // A large patch is thinned before it is averaged, which bounds the cost.
    let thinned = patch.size.min(2 * size - 1);
    let step = patch.step_to(thinned);
    let small = Grid::from_fn(thinned, |at| between(at.as_dvec2() * step, |sample| patch.at(sample)));
    let pass = Pass { size, wetting: 16, sweeps: 16, depth: 3.0 };
    let cell_m = cell_m(patch, thinned, spacing_m);
    let Ok(worn) = hydraulic.wear(&small, cell_m, &pass, None, || Ok::<_, Infallible>(()));
    if size == patch.size {
        return hydraulic.changed(patch, &worn.change_m);
    }
    // An enlarged change is too smooth to make a pit of one sample.
    let [lowest, highest] = small.range();
    let mut weathered = enlarged(&worn.change_m, patch.size);
    weathered.samples.par_chunks_mut(1 << 14).zip(patch.samples.par_chunks(1 << 14)).for_each(|(new, old)| {
        for (new, &old) in new.iter_mut().zip(old) {
            *new = if *new == 0.0 { old } else { min(max(old + *new, min(old, lowest)), max(old, highest)) };
        }
    });
    weathered
}

fn cell_m(heights: &Grid<f32>, size: IVec2, spacing_m: f64) -> f64 {
    heights.step_to(size).max_element() * spacing_m
}

/// The mean slope, weighted by slope so that plains and sea floor do not count.
fn typical_slope(ground: &Grid<f32>, cell_m: f64) -> f64 {
    let row = |z| {
        let slopes = (0..ground.size.x).map(|x| ground.gradient(ivec2(x, z), DVec2::splat(cell_m)).length());
        // Walls would otherwise stand for the whole terrain.
        slopes.map(|slope| slope.min(1.0)).map(|slope| DVec2::new(slope * slope, slope)).sum()
    };
    // Added in order, for the same bits on any number of threads.
    let sums: DVec2 = (0..ground.size.y).into_par_iter().map(row).collect::<Vec<DVec2>>().into_iter().sum();
    (sums.x / sums.y.max(1e-12)).max(0.02)
}

/// A value from -1 to 1 that is unrelated from one sample to the next.
#[inline]
fn jitter(seed: u64, at: IVec2) -> f32 {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&(i64::from(at.y) << 32 ^ i64::from(at.x)).to_le_bytes(), seed);
    (hash >> 40) as f32 / 8_388_608.0 - 1.0
}

/// About -1 to 1, in blobs a few cells wide that lie askew to the grid.
fn noise(seed: u64, at: IVec2) -> f32 {
    // Shifted to where `between` works, and by the seed, so that one dab's lattice is not the next one's.
    let shift = 65_536.0 + dvec2(jitter(seed, IVec2::X).into(), jitter(seed, IVec2::Y).into());
    let blobs = |turn: DVec2, seed: u64| between(turn.rotate(at.as_dvec2()) + shift, |corner| jitter(seed, corner));
    0.6 * blobs(dvec2(0.45, 0.21), seed) + blobs(dvec2(0.11, 0.19), seed ^ 2)
}
