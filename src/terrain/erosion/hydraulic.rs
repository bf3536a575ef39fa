//! Erosion by running water, after Schott, Galin, Guérin, Peytavie and Paris, "Terrain
//! Amplification using Multi-scale Erosion" (2024).
//!
//! Stream power, sliding banks and deposition run on a coarse copy of the ground, then on ever finer
//! ones. Coarse grids cut the valleys, and fine ones the gullies that feed them. Only the *change* is
//! handed down, so the ground's own detail is never resampled.

use glam::{DVec2, IVec2, Vec2, ivec2};
use rayon::prelude::*;
use serde::Deserialize;

use super::sweep::{Basin, Fields, Rates};
use super::{Traces, drainage, jitter, max, min, reduced, within};
use crate::terrain::grid::Grid;
use crate::terrain::progress::Progress;

const STAGE: &str = "Hydraulic erosion";
/// How many cells lie across the valleys that a grid cuts.
const VALLEY_CELLS: f64 = 6.0;
/// The most cells along a side that one dab of the brush works on.
const DAB_CELLS: f64 = 96.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hydraulic {
    pub seed: u64,
    /// How deep the water cuts.
    pub strength: f32,
    /// The width of the largest valleys. `None` suits the terrain.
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
struct Worn {
    change_m: Grid<f32>,
    settled_m: Grid<f32>,
    water: Grid<f32>,
}

/// The work on one grid.
struct Pass {
    size: IVec2,
    /// Sweeps that only let the water find its way.
    wetting: usize,
    sweeps: usize,
    /// Scales all that the pass does.
    depth: f32,
}

impl Pass {
    fn work(&self) -> usize {
        (self.wetting + self.sweeps) * self.size.element_product() as usize
    }
}

impl Hydraulic {
    pub(crate) fn check(&self) -> Result<(), String> {
        within("strength", self.strength, 4.0)?;
        within("deposit", self.deposit, 4.0)?;
        match (self.channel_m, self.sea_level) {
            (Some(width), _) if !(width > 0.0 && width.is_finite()) => {
                Err(format!("channel_m must be more than 0 m, not {width}"))
            }
            (_, Some(level)) if !level.is_finite() => Err(format!("sea_level must be a finite height, not {level}")),
            _ => Ok(()),
        }
    }

    /// A cancelled run leaves `heights` as they were.
    pub(crate) fn run(&self, heights: &mut Grid<f32>, spacing_m: f64, progress: &Progress) -> Result<Traces, String> {
        self.check()?;
        let passes = self.passes(heights.size, spacing_m);
        let (mut done, work) = (0, passes.iter().map(Pass::work).sum());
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
        let mut flow = drainage(heights);
        if let Some(sea) = self.sea_level {
            flow = Grid::from_fn(flow.size, |at| if heights.at(at) < sea { 0 } else { flow.at(at) });
        }
        Ok(Traces { flow, deposit })
    }

    /// From the coarsest grid to the terrain's own.
    fn passes(&self, size: IVec2, spacing_m: f64) -> Vec<Pass> {
        if self.strength == 0.0 {
            return Vec::new();
        }
        let side = f64::from((size - 1).element_product()).sqrt();
        // Over many kilometres the ground has its valleys already, and lacks only the small ones.
        let usual = (side / 10.0).min((600.0 / spacing_m).max(2.0 * VALLEY_CELLS));
        let coarsest =
            (self.channel_m.map_or(usual, |width| width / spacing_m) / VALLEY_CELLS).min(side / 12.0).max(1.0);
        let halvings = libm::log2(coarsest).round() as i32;
        let pass = |level: i32| {
            let by = libm::pow(coarsest, f64::from(level) / f64::from(halvings.max(1)));
            let wetting = if level == halvings { 40 } else { 6 };
            let depth = libm::powf(1.05, (halvings - level) as f32);
            Pass {
                size: reduced(size, by),
                wetting,
                sweeps: if level == 0 && halvings > 2 { 100.0 } else { 160.0 } as usize,
                depth,
            }
        };
        (0..=halvings).rev().map(pass).collect()
    }

    /// Runs one pass on `heights` as the pass before left them. `tick` is called for each sweep.
    fn wear<E>(
        &self,
        heights: &Grid<f32>,
        spacing_m: f64,
        pass: &Pass,
        before: Option<Worn>,
        mut tick: impl FnMut() -> Result<(), E>,
    ) -> Result<Worn, E> {
        let (size, [lowest, _]) = (pass.size, heights.range());
        let seed = self.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ (size.element_sum() as u64) << 8;
        let cell_m = cell_m(heights, size, spacing_m);
        let base = heights.resampled(size, heights.step_to(size));
        let slope = typical_slope(&base, cell_m);
        let unit_m = (cell_m * slope) as f32;
        let scaled = |height: f32| (height - lowest) / unit_m;
        let sea = self.sea_level.map_or(-1e9, scaled);
        let floor = max(sea, 0.0);

        let blank = || Grid::from_fn(size, |_| 0.0);
        let [change_m, settled_m, water] = match before {
            Some(worn) => [worn.change_m, worn.settled_m, worn.water].map(|coarse| enlarged(&coarse, size)),
            None => [blank(), blank(), blank()],
        };
        let base = Grid::from_fn(size, |at| scaled(base.at(at)));
        let start = Grid::from_fn(size, |at| max(base.at(at) + change_m.at(at) / unit_m, min(base.at(at), floor)));
        let rimmed = |field: &(dyn Fn(IVec2) -> f32 + Sync)| {
            Grid::from_fn(size + 2, |at| field((at - 1).clamp(IVec2::ZERO, size - 1)))
        };
        let steepness = |ground: &Grid<f32>, at| ground.gradient(at, DVec2::ONE).length() as f32;
        let amount = min(self.strength, 1.0) * pass.depth * min(pass.sweeps as f32 / 100.0, 1.0);
        let (k9, k10, k11, k12) = (0.7, 0.5, 1.6, 1.2);
        let fields = Fields {
            // Even slopes would drain along the grid. Bumps in step with the slope turn the water aside.
            ground: rimmed(&|at| {
                let bumps = k9 * amount * min(steepness(&start, at), 1.5) * noise(seed, at);
                start.at(at) + bumps * min(max(start.at(at) - floor, 0.0), 1.0)
            }),
            water: rimmed(&|at| 2.0 * max(water.at(at), 0.0)),
            load: rimmed(&|_| 0.0),
            settled: rimmed(&|at| max(settled_m.at(at), 0.0) / unit_m),
        };
        let softness = rimmed(&|at| 1.0 + k10 * noise(seed ^ 1, at));
        // Cliffs that were there before stay.
        let talus = rimmed(&|at| max(k11, k12 * steepness(&start, at)));
        let mut basin = Basin::new(fields, softness, talus);

        let cut = 0.0018 * self.strength * pass.depth;
        let rates = Rates {
            cut,
            most_water: 300.0,
            settle: 0.05 * self.deposit,
            capacity: cut * 70.0 / (0.5 + 0.5 * self.deposit),
            slide: min(self.strength, 1.0),
            floor,
            sea,
        };
        for sweep in 0..pass.wetting + pass.sweeps {
            tick()?;
            basin.sweep(if sweep < pass.wetting { Rates { cut: 0.0, slide: 0.0, ..rates } } else { rates });
        }
        let Fields { ground, water, settled, .. } = &basin.now;
        Ok(Worn {
            change_m: Grid::from_fn(size, |at| (ground.at(at + 1) - base.at(at)) * unit_m),
            settled_m: Grid::from_fn(size, |at| settled.at(at + 1) * unit_m),
            water: water.window(basin.inner()),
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
            let (old, new) = (heights.at(at), rough.at(at));
            if new == old {
                return old;
            }
            let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
            for (x, z) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
                let near = rough.at(at + ivec2(x, z));
                (low, high) = (min(low, near), max(high, near));
            }
            max(min(max(new, low), high), min(old, floor))
        })
    }
}

/// One dab of the erosion brush: the patch, a little more eroded.
pub(crate) fn weather(patch: &Grid<f32>, spacing_m: f64, seed: u64) -> Grid<f32> {
    let hydraulic = Hydraulic { seed, ..Hydraulic::default() };
    let size = reduced(patch.size, (f64::from(patch.size.max_element() - 1) / DAB_CELLS).max(1.0));
    let pass = Pass { size, wetting: 20, sweeps: 16, depth: 1.5 };
    let Ok(worn) = hydraulic.wear(patch, spacing_m, &pass, None, || Ok::<_, std::convert::Infallible>(()));
    hydraulic.changed(patch, &enlarged(&worn.change_m, patch.size))
}

fn cell_m(heights: &Grid<f32>, size: IVec2, spacing_m: f64) -> f64 {
    heights.step_to(size).max_element() * spacing_m
}

/// The mean slope, weighted by slope so that plains and sea floor do not count.
fn typical_slope(ground: &Grid<f32>, cell_m: f64) -> f64 {
    let row = |z| {
        let slopes = (0..ground.size.x).map(|x| ground.gradient(ivec2(x, z), DVec2::splat(cell_m)).length());
        // Walls would otherwise stand for the whole terrain.
        slopes.map(|slope| slope.min(2.0)).map(|slope| DVec2::new(slope * slope, slope)).sum()
    };
    // Added in order, for the same bits on any number of threads.
    let sums: DVec2 = (0..ground.size.y).into_par_iter().map(row).collect::<Vec<DVec2>>().into_iter().sum();
    (sums.x / sums.y.max(1e-12)).max(0.02)
}

/// About -1 to 1, in blobs a few cells wide that lie askew to the grid.
fn noise(seed: u64, at: IVec2) -> f32 {
    let blobs = |turn: Vec2, seed: u64| {
        let place = turn.rotate(at.as_vec2());
        let (corner, part) = (place.floor().as_ivec2(), place - place.floor());
        let row = |z| {
            let west = jitter(seed, corner + ivec2(0, z));
            west + (jitter(seed, corner + ivec2(1, z)) - west) * part.x
        };
        let north = row(0);
        north + (row(1) - north) * part.y
    };
    0.6 * blobs(Vec2::new(0.45, 0.21), seed) + blobs(Vec2::new(0.11, 0.19), seed ^ 2)
}

/// By Catmull-Rom splines, because straight blending would leave the coarse cells showing as facets.
fn enlarged(coarse: &Grid<f32>, size: IVec2) -> Grid<f32> {
    if coarse.size == size {
        return coarse.clone();
    }
    let step = coarse.step_to(size);
    let along = |grid: &Grid<f32>, size: IVec2, axis: usize| {
        Grid::from_fn(size, |mut at| {
            let place = f64::from(at[axis]) * step[axis];
            at[axis] = place as i32;
            let (t, unit) = ((place - f64::from(at[axis])) as f32, IVec2::AXES[axis]);
            let (a, b, c, d) = (grid.at(at - unit), grid.at(at), grid.at(at + unit), grid.at(at + 2 * unit));
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    };
    along(&along(coarse, ivec2(size.x, coarse.size.y), 0), size, 1)
}
