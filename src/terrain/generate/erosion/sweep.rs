//! Water and sediment on one grid, moved one cell in each sweep.
//!
//! Heights here are scaled so that a typical slope falls by 1 from cell to cell, which lets one set
//! of constants serve every size of terrain. Water is counted in cells' worth of rain.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{IVec2, ivec2};
use rayon::prelude::*;

use super::{max, min};
use crate::grid::{Grid, SampleRect};

const BAND_ROWS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Rates {
    /// The depth cut in a sweep by one cell's rain on a slope of 1.
    pub cut: f32,
    /// More water than this cuts no faster, which leaves the large valleys to the coarse grids.
    pub most_water: f32,
    /// The share of an overload that settles in a sweep.
    pub settle: f32,
    /// What each cell's rain can carry on a slope of 1.
    pub capacity: f32,
    /// How fast banks slide and sediment levels out.
    pub slide: f32,
    /// How far the banks give way as the bed is cut.
    pub widen: f32,
    /// Nothing is cut below this.
    pub floor: f32,
    pub sea: f32,
}

/// Each grid has a rim of one cell around the ground, where water leaves.
#[derive(Clone)]
pub(super) struct Fields {
    pub ground: Grid<f32>,
    pub water: Grid<f32>,
    pub load: Grid<f32>,
    pub settled: Grid<f32>,
}

pub(super) struct WaterGrid {
    pub now: Fields,
    next: Fields,
    /// How easily each cell is cut.
    softness: Grid<f32>,
    /// The steepest slope that stands at each cell.
    talus: Grid<f32>,
    /// Each rim cell, the cell inside it, and how far it stays above that one.
    rim: Vec<(usize, usize, f32)>,
}

impl WaterGrid {
    pub(super) fn new(now: Fields, softness: Grid<f32>, talus: Grid<f32>) -> Self {
        let size = now.ground.size;
        let index = |at: IVec2| (at.y * size.x + at.x) as usize;
        let rows = (0..size.x).flat_map(|x| [ivec2(x, 0), ivec2(x, size.y - 1)]);
        let columns = (1..size.y - 1).flat_map(|z| [ivec2(0, z), ivec2(size.x - 1, z)]);
        let rim = rows.chain(columns).map(|at| {
            // The slope carries on past the border, so that the border neither dams nor draws the water.
            let inside = at.clamp(IVec2::ONE, size - 2);
            (index(at), index(inside), now.ground.at(inside) - now.ground.at(2 * inside - at))
        });
        let mut water_grid = Self { rim: rim.collect(), next: now.clone(), now, softness, talus };
        water_grid.mend_rim();
        water_grid
    }

    /// The ground without its rim.
    pub(super) fn inner(&self) -> SampleRect {
        self.softness.rect().grown(-1)
    }

    fn mend_rim(&mut self) {
        for &(outside, inside, rise) in &self.rim {
            self.now.ground.samples[outside] = self.now.ground.samples[inside] + rise;
        }
    }

    pub(super) fn sweep(&mut self, rates: Rates) {
        let now = &self.now;
        let [width, rows] = self.softness.size.to_array().map(|side| side as usize);
        let Fields { ground, water, load, settled } = &mut self.next;
        let [ground, water, load, settled] = [ground, water, load, settled]
            .map(|grid| grid.samples[width..(rows - 1) * width].par_chunks_mut(BAND_ROWS * width));
        let count = width - 2;
        let scratch = || [0, 1].map(|_| vec![0.0; (BAND_ROWS + 2) * width]);
        (ground, water, load, settled).into_par_iter().enumerate().for_each_init(
            scratch,
            |[water_out, load_out], (band, (ground, water, load, settled))| {
                let first = band * BAND_ROWS;
                let band_rows = ground.len() / width;
                for row in 0..band_rows + 2 {
                    let z = first + row;
                    let at = row * width + 1;
                    let water_out = &mut water_out[at..][..count];
                    let load_out = &mut load_out[at..][..count];
                    if z == 0 || z == rows - 1 {
                        water_out.fill(0.0);
                        load_out.fill(0.0);
                    } else {
                        let own = [&now.water, &now.load].map(|grid| &grid.samples[z * width + 1..]);
                        share(water_out, load_out, &now.ground.samples[(z - 1) * width..], own);
                    }
                }
                for row in 0..band_rows {
                    let above = (first + row) * width;
                    let at = row * width;
                    let blocks = [&now.ground.samples[above..], &water_out[at..], &load_out[at..]];
                    let own =
                        [&now.settled, &self.softness, &self.talus].map(|grid| &grid.samples[above + width + 1..]);
                    let [ground, water, load, settled] =
                        [&mut *ground, water, load, settled].map(|band| &mut band[at + 1..][..count]);
                    gather(ground, water, load, settled, blocks, own, rates);
                }
            },
        );
        std::mem::swap(&mut self.now, &mut self.next);
        self.mend_rim();
    }
}

/// For the `count` cells in the middle of three rows: the four sides, the four corners, and the cell itself.
#[inline(always)]
fn around(rows: &[f32], count: usize) -> [&[f32]; 9] {
    let from = |x: usize, z: usize| &rows[z * (count + 2) + x..][..count];
    [from(0, 1), from(2, 1), from(1, 0), from(1, 2), from(0, 0), from(2, 0), from(0, 2), from(2, 2), from(1, 1)]
}

/// Runs a block for each neighbour. Written out, because an unoptimised build would not unroll a loop.
macro_rules! each_way {
    (|$way:ident, $nearness:ident| $body:block) => {
        each_way!($way, $nearness, $body, 1.0, 0 1 2 3);
        each_way!($way, $nearness, $body, FRAC_1_SQRT_2, 4 5 6 7);
    };
    ($way:ident, $nearness:ident, $body:block, $value:expr, $($index:literal)*) => {
        $({
let $way = $index;
let $nearness = $value;
            $body
        })*
    };
}

/// A neighbour's claim on a cell's water. Higher powers would bind the channels to the grid's eight directions.
#[inline(always)]
fn pull(slope: f32) -> f32 {
    slope * slope
}

/// What each cell of a row sends for each unit of pull.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn share(water_out: &mut [f32], load_out: &mut [f32], ground: &[f32], [water, load]: [&[f32]; 2]) {
    let count = water_out.len();
    let ground = around(ground, count);
    let water = &water[..count];
    let load = &load[..count];
    let load_out = &mut load_out[..count];
    for x in 0..count {
        let mut total = 1e-12;
        each_way!(|way, nearness| {
            total += pull(max(ground[8][x] - ground[way][x], 0.0) * nearness);
        });
        let each = 1.0 / total;
        water_out[x] = water[x] * each;
        load_out[x] = load[x] * each;
    }
}

/// Takes in what the higher neighbours send, then cuts, settles and slides.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn gather(
    new_ground: &mut [f32],
    new_water: &mut [f32],
    new_load: &mut [f32],
    new_settled: &mut [f32],
    blocks: [&[f32]; 3],
    own: [&[f32]; 3],
    rates: Rates,
) {
    let count = new_ground.len();
    let new_water = &mut new_water[..count];
    let new_load = &mut new_load[..count];
    let new_settled = &mut new_settled[..count];
    let ground = around(blocks[0], count);
    let water_in = around(blocks[1], count);
    let load_in = around(blocks[2], count);
    let settled = &own[0][..count];
    let softness = &own[1][..count];
    let talus = &own[2][..count];
    for x in 0..count {
        let height = ground[8][x];
        let talus = talus[x];
        let mut water = 1.0;
        let mut load = 0.0;
        let mut fall = 0.0;
        let mut climb = 0.0;
        let mut slid = 0.0;
        let mut bend = 0.0;
        each_way!(|way, nearness| {
            let rise = (ground[way][x] - height) * nearness;
            let claim = pull(max(rise, 0.0));
            water += claim * water_in[way][x];
            load += claim * load_in[way][x];
            fall = max(fall, -rise);
            climb = max(climb, rise);
            slid += rise - min(max(rise, -talus), talus);
            bend += rise * nearness;
        });
        let dry = min(max(1.0 + 2.0 * (height - rates.sea), 0.0), 1.0);
        let room = max(height - rates.floor, 0.0);
        let slope = min(fall, room);
        // What the water can carry falls off quickly on gentle ground, which is where fans form.
        let spare = rates.capacity * water * slope * min(0.12 + slope, 1.0) - load;
        // A trickle cuts nothing. If it did, faint slopes would creep over level ground along the diagonals.
        let power = rates.cut * softness[x] * max(min(water, rates.most_water).sqrt() * min(slope, 2.0) - 0.4, 0.0);
        // Half the drop at most, so that no cell is cut below the one that it drains to.
        let cut = min(min(power, 0.5 * slope), max(spare, 0.0));
        // A small part of the rise upstream at most, so that sediment never dams its own river.
        let laid = min(rates.settle * max(-spare, 0.0), 0.035 * climb);
        let loose = min(settled[x] * 4.0, 1.0);
        let creep = (min(rates.widen * cut, 0.05) + 0.004 * loose) * min(room + loose, 1.0);
        let crept = rates.slide * (0.06 * slid + creep * bend);
        new_ground[x] = height + (laid - cut + max(crept, -room - settled[x]));
        // The sea takes the water, and most of its load.
        let kept = 0.3 + 0.7 * dry;
        new_water[x] = water * kept;
        // The small loss keeps a dwindling load out of the slow subnormal numbers.
        new_load[x] = max((load + cut - laid) * kept - 1e-6, 0.0);
        new_settled[x] = max(settled[x] + laid - cut, 0.0);
    }
}
