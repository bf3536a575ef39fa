//! The ground without its roads and rivers, which is what they are fitted to.

use std::collections::HashMap;

use glam::{DVec2, DVec3, FloatExt, IVec2, Vec3Swizzles, ivec2};

use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::Feature;

/// The samples along a side of the squares that are worked out at a time.
const SIDE: i32 = 16;

/// Rounding keeps the file readable.
pub(crate) fn to_millimetres(metres: f64) -> f64 {
    (metres * 1e3).round() / 1e3
}

pub(crate) struct Land<'a> {
    pub(super) terrain: &'a Terrain,
    /// How many of the lowest features it has. `None` is all of them, and the top layer.
    beneath: Option<usize>,
    squares: HashMap<IVec2, (SampleRect, Vec<f32>)>,
}

impl<'a> Land<'a> {
    /// The land that the feature at `index` is laid on.
    pub(crate) fn beneath(terrain: &'a Terrain, index: usize) -> Self {
        Self { terrain, beneath: Some(index), squares: HashMap::new() }
    }

    /// With all hand work on it.
    pub(crate) fn finished(terrain: &'a Terrain) -> Self {
        Self { terrain, beneath: None, squares: HashMap::new() }
    }

    /// The heights of some samples, row by row.
    pub(super) fn read(&self, rect: SampleRect) -> Vec<f32> {
        let terrain = self.terrain;
        let Some(stack) = &terrain.stack else { return terrain.heights.read(rect) };
        if let Some(count) = self.beneath {
            return terrain.land_beneath(count, rect);
        }
        let is_crossed = |it: &Feature| {
            it.kind.is_path()
                && it.enabled
                && it.may_reach(&terrain.layout, rect)
                && it.footprint(&terrain.layout).any(|piece| piece.meets(rect))
        };
        if !terrain.features().iter().any(is_crossed) {
            return terrain.heights.read(rect);
        }
        let sums = terrain.land_beneath(usize::MAX, rect).into_iter().zip(stack.layers.sculpt.read(rect));
        sums.map(|(height, by)| (f64::from(height) + by) as f32).collect()
    }

    /// The height at the ground nearest a place.
    pub(crate) fn at(&mut self, at: DVec2) -> f64 {
        let layout = &self.terrain.layout;
        let grid = layout.to_grid(self.terrain.nearest_ground(at));
        let cell = layout.cells.nearest(grid.floor().as_ivec2());
        let square = cell.div_euclid(IVec2::splat(SIDE));
        if !self.squares.contains_key(&square) {
            let rect = SampleRect { min: square * SIDE, max: (square + 1) * SIDE + 1 }.within(layout.rect());
            self.squares.insert(square, (rect, self.read(rect)));
        }
        let (rect, heights) = &self.squares[&square];
        let across = grid - cell.as_dvec2();
        let height = |x, z| f64::from(heights[rect.index_of(cell + ivec2(x, z))]);
        let row = |z| height(0, z).lerp(height(1, z), across.x);
        row(0).lerp(row(1), across.y)
    }

    /// The heights of a path's points, or none if they are all as they were given. One off the ground stays.
    pub(super) fn draped(&mut self, path: &Feature) -> Vec<f64> {
        let height = |(index, given): (usize, &DVec3)| match path.station(index).above {
            Some(above) if self.terrain.nearest_ground(given.xz()).distance(given.xz()) < 1e-6 => {
                to_millimetres(self.at(given.xz()) + above)
            }
            _ => given.y,
        };
        let heights = Vec::from_iter(path.given.iter().enumerate().map(height));
        if heights.iter().zip(&path.given).all(|(&height, given)| height == given.y) { Vec::new() } else { heights }
    }
}

impl Terrain {
    /// What the top layer adds at the sample nearest a place.
    pub(crate) fn sculpted_at(&self, at: DVec2) -> f64 {
        self.stack.as_ref().zip(self.nearest_sample(at)).map_or(0.0, |(stack, sample)| stack.layers.sculpt.get(sample))
    }
}
