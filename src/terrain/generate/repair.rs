//! Mends imported heights: fills holes, and smooths the terraces of too few bits.

use glam::{DVec2, IVec2, ivec2};

use crate::grid::{Grid, SampleRect};
use crate::jobs::{Cancelled, Progress};
use crate::terrain::sample_window::SampleWindow;

const ROUNDS: usize = 48;
const NEIGHBOURS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

impl Grid<f32> {
    fn neighbours_mean(&self, sample: IVec2) -> f32 {
        (NEIGHBOURS.iter().map(|&step| f64::from(self.at(sample + step))).sum::<f64>() / 4.0) as f32
    }

    /// Gives each NaN the height of a skin stretched over its hole, so a fill never leaves the range
    /// of what is known. It starts from the same fill at half the resolution. One sample must be known.
    pub(crate) fn fill_holes(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        let place = |index: usize| ivec2((index % self.size.x as usize) as i32, (index / self.size.x as usize) as i32);
        let holes: Vec<_> = self
            .samples
            .iter()
            .enumerate()
            .filter(|(_, height)| height.is_nan())
            .map(|(index, _)| place(index))
            .collect();
        if holes.is_empty() || self.size == IVec2::ONE {
            return Ok(());
        }
        let mut coarse = Self::from_fn((self.size + 1) / 2, |sample| {
            let four = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)]
                .map(|corner| f64::from(self.at(sample * 2 + corner)));
            let known = || four.iter().filter(|height| !height.is_nan());
            (known().sum::<f64>() / known().count() as f64) as f32
        });
        coarse.fill_holes(progress)?;

        let width = self.size.x as usize;
        let index = |sample: IVec2| sample.y as usize * width + sample.x as usize;
        for &hole in &holes {
            let at = hole.as_dvec2() / 2.0 - 0.25;
            let cell = at.floor().as_ivec2();
            let DVec2 { x, y } = at.fract_gl();
            let row = |down| {
                f64::from(coarse.at(cell + ivec2(0, down))) * (1.0 - x)
                    + f64::from(coarse.at(cell + ivec2(1, down))) * x
            };
            self.samples[index(hole)] = (row(0) * (1.0 - y) + row(1) * y) as f32;
        }
        let sweeps = (10_000_000 / holes.len()).clamp(12, 600);
        for sweep in 0..sweeps {
            progress.report("Filling no-data", sweep, sweeps)?;
            for &hole in holes.iter() {
                self.samples[index(hole)] = self.neighbours_mean(hole);
            }
        }
        Ok(())
    }

    /// Smooths as far as it can while each sample stays within half a `step` of what the file said.
    pub(crate) fn smooth_steps(&mut self, step: f32, progress: &Progress) -> Result<(), Cancelled> {
        let stored = self.clone();
        for round in 0..ROUNDS {
            progress.report("Smoothing steps", round, ROUNDS)?;
            *self = Self::from_fn(self.size, |sample| {
                let smoothed = 0.2 * self.at(sample) + 0.8 * self.neighbours_mean(sample);
                smoothed.max(stored.at(sample) - step / 2.0).min(stored.at(sample) + step / 2.0)
            });
        }
        Ok(())
    }
}

/// The most samples that are mended in one piece, and the side of the pieces of what is larger.
const WHOLE: usize = 4097 * 4097;
const PIECE: i32 = 1024;

impl SampleWindow<f32> {
    /// `mend` is given each piece with `halo` samples around it, and where that is.
    fn by_pieces(
        &mut self,
        halo: i32,
        mut mend: impl FnMut(&mut Grid<f32>, SampleRect) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let old = self.clone();
        let side = if self.rect().count() <= WHOLE { self.size.max_element() } else { PIECE };
        for piece in
            old.rect().squares(side).map(|at| SampleRect { min: at * side, max: (at + 1) * side }.within(old.rect()))
        {
            let around = piece.grown(halo).within(old.rect());
            let mut grid = old.window(around);
            mend(&mut grid, around)?;
            self.write(piece, &grid.window(piece.moved(-around.min)).samples);
        }
        Ok(())
    }

    pub(crate) fn fill_holes(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        if self.rect().count() <= WHOLE {
            return self.by_pieces(0, |grid, _| grid.fill_holes(progress));
        }
        // A hole may be wider than a piece, so each piece's rim is first taken from a coarse fill of the whole.
        let size = self.size.min(IVec2::splat(PIECE));
        let step = self.step_to(size);
        let mut coarse = self.nearest(size, self.step_to(size)).grid();
        if coarse.samples.iter().all(|height| height.is_nan()) {
            coarse.samples.fill(self.range()[0]);
        }
        coarse.fill_holes(progress)?;
        self.by_pieces(64, |grid, around| {
            let inner = grid.rect().grown(-1);
            for (at, height) in
                grid.rect().squares(1).zip(&mut grid.samples).filter(|(at, it)| it.is_nan() && !inner.holds(*at))
            {
                *height = coarse.at(((around.min + at).as_dvec2() / step).round().as_ivec2());
            }
            grid.fill_holes(progress)
        })
    }

    pub(crate) fn smooth_steps(&mut self, step: f32, progress: &Progress) -> Result<(), Cancelled> {
        self.by_pieces(ROUNDS as i32, |grid, _| grid.smooth_steps(step, progress))
    }
}
