//! Carries a terrain, with all of its layers, over to another grid.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::features::Feature;
use super::field::Field;
use super::grid::Grid;
use super::stack::{Layer, Layers};
use super::{Layout, MAX_QUADS, Terrain, TileMap, Traces};

/// Takes heights and classes of the old grid, and gives them for the new one. Its edge repeats beyond them.
pub(crate) type Regrid<'a> = &'a dyn Fn(Field<f32>, Field<u8>) -> (Field<f32>, Field<u8>);

impl Terrain {
    /// `features` are as they stand on the new grid, and `moved` takes a place there.
    pub(crate) fn regridded(
        &self,
        layout: Layout,
        features: &Arc<[Feature]>,
        moved: impl Fn(DVec2) -> DVec2,
        regrid: Regrid<'_>,
    ) -> Self {
        let (all, size) = (self.layout.rect(), layout.samples());
        let carry = |heights: Field<f32>, classes: &TileMap<u8>| {
            let (heights, classes) = regrid(heights, Field::of(self, classes, all));
            (heights, classes.tiles(size))
        };
        let base = self.layer(Layer::Base);
        let (heights, paint) = carry(Field::of(self, &base.heights, all), &base.paint);
        let trace = |map| carry(Field::filled(all.size(), 0.0), map).1;
        let traces = self.traces.as_ref().map(|it| Traces { flow: trace(&it.flow), deposit: trace(&it.deposit) });
        let scatter = self.scatter.carried(&self.layout, &layout, moved);
        let areas = (layout.quads.max_element() > MAX_QUADS).then(Arc::default);
        let plain = Self {
            heights: heights.tiles(size),
            paint,
            traces,
            scatter,
            areas,
            ..Self::flat(layout, self.limits, 0.0)
        };
        let Some(Layers { sculpt, overpainted, .. }) = self.stack.as_ref().map(|stack| &stack.layers) else {
            return plain;
        };
        // Only where there is ground, which may be far less than the terrain's bounds.
        let mut narrow = Field::filled(all.size(), 0.0);
        self.bands()
            .for_each(|band| narrow.write(band.moved(-all.min), &sculpt.grid(band).map(|by| by as f32).samples));
        let (sculpt, overpainted) = carry(narrow, overpainted);
        plain.with_layers(
            Layers { sculpt: sculpt.map(f64::from).tiles(size), overpainted, ..Layers::beneath(&plain) },
            features,
        )
    }

    /// The same land on another grid: each place keeps its height, and new ground repeats the edge.
    pub(crate) fn resampled(&self, layout: Layout, features: &Arc<[Feature]>) -> Self {
        if layout.same_grid(&self.layout) {
            return Self { layout, ..self.clone() };
        }
        let regrid = |heights: Field<f32>, paint: Field<u8>| {
            let size = self.layout.samples();
            let old = Self {
                heights: heights.tiles(size),
                paint: paint.tiles(size),
                ..Self::flat(self.layout, self.limits, 0.0)
            };
            let place = |sample: IVec2| self.layout.clamp(layout.position(sample));
            (
                Field::from_strips(layout.samples(), 64, |band| {
                    Grid::from_fn(band.size(), |at| old.height_at(place(band.min + at)).unwrap_or_default() as f32)
                }),
                Field::from_strips(layout.samples(), 64, |band| {
                    Grid::from_fn(band.size(), |at| old.class_at(place(band.min + at)).unwrap_or_default())
                }),
            )
        };
        self.regridded(layout, features, |at| at, &regrid)
    }
}
