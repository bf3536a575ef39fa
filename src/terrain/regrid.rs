//! Carries a terrain, with all of its layers, over to another grid.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::features::Feature;
use super::grid::Grid;
use super::stack::{Layer, Layers};
use super::{Layout, Terrain, TileMap, Traces};

/// Takes heights and classes of the old grid, and gives them for the new one. Its edge repeats beyond them.
pub(crate) type Regrid<'a> = &'a dyn Fn(Grid<f32>, Grid<u8>) -> (Grid<f32>, Grid<u8>);

impl Terrain {
    /// `features` are as they stand on the new grid, and `moved` takes a place there.
    pub(crate) fn regridded(
        &self,
        layout: Layout,
        features: &Arc<[Feature]>,
        moved: impl Fn(DVec2) -> DVec2,
        regrid: Regrid<'_>,
    ) -> Self {
        let size = self.layout.samples();
        let carry = |heights: Grid<f32>, classes: &TileMap<u8>| {
            let (heights, classes) = regrid(heights, Grid::of(classes, size));
            (heights.window(layout.rect()), classes.window(layout.rect()).tiled())
        };
        let base = self.layer(Layer::Base);
        let (heights, paint) = carry(Grid::of(&base.heights, size), &base.paint);
        let trace = |map| carry(Grid::from_fn(size, |_| 0.0), map).1;
        let traces = self.traces.as_ref().map(|it| Traces { flow: trace(&it.flow), deposit: trace(&it.deposit) });
        let scatter = self.scatter.carried(&self.layout, &layout, moved);
        let plain = Self { layout, heights: heights.tiled(), paint, traces, stack: None, scatter, ..self.clone() };
        let Some(Layers { sculpt, overpainted, .. }) = self.stack.as_ref().map(|stack| &stack.layers) else {
            return plain;
        };
        let (sculpt, overpainted) = carry(Grid::from_fn(size, |sample| sculpt.get(sample) as f32), overpainted);
        let sculpt = Grid::from_fn(sculpt.size, |sample| f64::from(sculpt.at(sample))).tiled();
        plain.with_layers(Layers { sculpt, overpainted, ..Layers::beneath(&plain) }, features)
    }

    /// The same land on another grid: each place keeps its height, and new ground repeats the edge.
    pub(crate) fn resampled(&self, layout: Layout, features: &Arc<[Feature]>) -> Self {
        if layout.same_grid(&self.layout) {
            return Self { layout, ..self.clone() };
        }
        self.regridded(layout, features, |at| at, &|heights, paint| {
            let old =
                Self { heights: heights.tiled(), paint: paint.tiled(), ..Self::flat(self.layout, self.limits, 0.0) };
            let place = |sample: IVec2| -> DVec2 { self.layout.clamp(layout.position(sample)) };
            (
                Grid::from_fn(layout.samples(), |sample| old.height_at(place(sample)).unwrap_or_default() as f32),
                Grid::from_fn(layout.samples(), |sample| old.class_at(place(sample)).unwrap_or_default()),
            )
        })
    }
}
