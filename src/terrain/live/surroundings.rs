//! The heights around some samples, and what a mask or a rule measures on them.

use glam::{DVec2, IVec2, dvec2};

use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;

/// How many samples away curvature looks.
pub(super) const CURVATURE_REACH: i32 = 3;

/// A measure is right for the samples that lie at least its reach inside `rect`, or at the ground's own edge.
pub(super) struct Surroundings {
    pub rect: SampleRect,
    /// Row by row.
    pub heights: Vec<f32>,
    /// Which samples are ground, unless all are.
    is_ground: Option<Vec<bool>>,
    spacing_m: f64,
}

impl Surroundings {
    pub(super) fn new(terrain: &Terrain, rect: SampleRect, heights: Vec<f32>) -> Self {
        let is_ground = if terrain.is_solid(rect) { None } else { terrain.ground_mask(rect) };
        Self { rect, heights, is_ground, spacing_m: terrain.layout.spacing_m }
    }

    /// The finished heights of `rect`, and of `reach` samples around it.
    pub(super) fn finished(terrain: &Terrain, rect: SampleRect, reach: i32) -> Self {
        let rect = rect.grown(reach).within(terrain.layout.rect());
        Self::new(terrain, rect, terrain.heights.read(rect))
    }

    fn has(&self, sample: IVec2) -> bool {
        self.rect.holds(sample) && self.is_ground.as_ref().is_none_or(|all| all[self.rect.index_of(sample)])
    }

    pub(super) fn height(&self, sample: IVec2) -> f64 {
        self.heights[self.rect.index_of(sample)].into()
    }

    /// The central difference, which is one-sided at an edge.
    pub(super) fn gradient(&self, sample: IVec2) -> DVec2 {
        let along = |step: IVec2| {
            let [from, to] = [sample - step, sample + step].map(|near| if self.has(near) { near } else { sample });
            (self.height(to) - self.height(from)) / (f64::from((to - from).element_sum().max(1)) * self.spacing_m)
        };
        dvec2(along(IVec2::X), along(IVec2::Y))
    }

    /// In percent. An edge is taken for straight across it.
    pub(super) fn curvature(&self, sample: IVec2) -> f64 {
        let bulge = |step: IVec2| {
            let [before, after] = [sample - step * CURVATURE_REACH, sample + step * CURVATURE_REACH];
            if self.has(before) && self.has(after) {
                self.height(sample) - (self.height(before) + self.height(after)) / 2.0
            } else {
                0.0
            }
        };
        50.0 * (bulge(IVec2::X) + bulge(IVec2::Y)) / (f64::from(CURVATURE_REACH) * self.spacing_m)
    }

    /// For each sample of `within`, the metres to the nearest one under the sea, or `reach` samples if that is less.
    pub(super) fn distances_to_sea(&self, level: f64, within: SampleRect, reach: i32) -> Grid<f32> {
        let width = self.rect.size().x as usize;
        let is_wet = |sample| self.has(sample) && self.height(sample) < level;
        let mut down = Vec::from_iter(self.rect.squares(1).map(|sample| if is_wet(sample) { 0 } else { reach }));
        for index in width..down.len() {
            down[index] = down[index].min(down[index - width] + 1);
        }
        for index in (width..down.len()).rev() {
            down[index - width] = down[index - width].min(down[index] + 1);
        }
        let distance = |sample: IVec2| {
            let mut nearest = reach * reach;
            let mut across = 0;
            while across * across < nearest {
                for near in [sample - IVec2::X * across, sample + IVec2::X * across] {
                    if self.rect.holds(near) {
                        nearest = nearest.min(across * across + down[self.rect.index_of(near)].pow(2));
                    }
                }
                across += 1;
            }
            (f64::from(nearest).sqrt() * self.spacing_m) as f32
        };
        Grid { size: within.size(), samples: within.squares(1).map(distance).collect() }
    }
}
