//! Carries a terrain, with all of its layers, over to another grid.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::grid::{Grid, Layout, MAX_QUADS, SampleRect, TILE, TileMap};
use crate::terrain::sample_window::SampleWindow;
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::{Layer, Layers};
use crate::terrain::{ErosionMaps, Terrain};

/// Takes all the samples of a map on the old grid, and gives those of the new one. Its edge repeats beyond them.
pub(crate) trait Regrid {
    fn heights(&self, old: SampleWindow<f32>) -> SampleWindow<f32>;
    /// For samples that must not be blended.
    fn classes(&self, old: SampleWindow<u8>) -> SampleWindow<u8>;
    /// The old samples that it reads, counted from the first.
    fn source(&self) -> SampleRect;
}

impl Terrain {
    /// `features` and `base` are as they are on the new grid, and `moved` takes a place there.
    pub(crate) fn regridded(
        &self,
        layout: Layout,
        features: &Arc<[Feature]>,
        moved: impl Fn(DVec2) -> DVec2,
        base: &SampleWindow<f32>,
        regrid: &dyn Regrid,
    ) -> Self {
        let (all, size) = (self.layout.rect(), layout.samples());
        let classes = |map: &TileMap<u8>| regrid.classes(SampleWindow::of(self, map, all)).tiles(size);
        let plain = Self {
            heights: base.tiles(size),
            paint: classes(&self.layer(Layer::Base).paint),
            erosion_maps: self
                .erosion_maps
                .as_ref()
                .map(|it| ErosionMaps { flow: classes(&it.flow), deposit: classes(&it.deposit) }),
            scatter: self.scatter.carried(&self.layout, &layout, moved),
            areas: (layout.quads.max_element() > MAX_QUADS).then(Arc::default),
            ..Self::flat(layout, self.limits, 0.0)
        };
        let Some(Layers { sculpt, overpainted, .. }) = self.stack.as_ref().map(|stack| &stack.layers) else {
            return plain;
        };
        // The sculpting is f64. It goes over as an f32 and what that leaves, so that a crop keeps every height's bits.
        let mut halves = [SampleWindow::filled(all.size(), 0.0), SampleWindow::filled(all.size(), 0.0)];
        // Only where there is ground, which may be far less than the terrain's bounds.
        let parts = self.parts().into_iter().map(|part| part.within(regrid.source().moved(all.min)));
        for band in parts.filter(|part| part.count() > 0).flat_map(|part| part.bands(TILE as i32)) {
            let (wide, rect) = (sculpt.grid(band), band.moved(-all.min));
            halves[0].write(rect, &wide.map(|by| by as f32).samples);
            halves[1].write(rect, &wide.map(|by| (by - f64::from(by as f32)) as f32).samples);
        }
        let [most, rest] = halves.map(|half| regrid.heights(half));
        let sculpt = SampleWindow::from_strips(size, TILE as i32, |band| {
            let (most, rest) = (most.window(band), rest.window(band));
            Grid::from_fn(band.size(), |at| f64::from(most.at(at)) + f64::from(rest.at(at)))
        });
        let layers =
            Layers { sculpt: sculpt.tiles(size), overpainted: classes(overpainted), ..Layers::beneath(&plain) };
        plain.with_layers(layers, features)
    }

    /// The same land on another grid: each place keeps its height, and new ground repeats the edge.
    pub(crate) fn resampled(&self, layout: Layout, features: &Arc<[Feature]>) -> Self {
        if layout.same_grid(&self.layout) {
            return Self { layout, ..self.clone() };
        }
        let regrid = SamePlaces { from: self.layout, to: layout };
        let base = regrid.heights(SampleWindow::of(self, &self.layer(Layer::Base).heights, self.layout.rect()));
        self.regridded(layout, features, |at| at, &base, &regrid)
    }
}

/// Gives each new sample what the old grid has at its place.
struct SamePlaces {
    from: Layout,
    to: Layout,
}

impl SamePlaces {
    fn place(&self, sample: IVec2) -> DVec2 {
        self.from.clamp(self.to.position(sample))
    }

    fn flat(&self) -> Terrain {
        Terrain::flat(self.from, [0.0; 2], 0.0)
    }
}

impl Regrid for SamePlaces {
    fn source(&self) -> SampleRect {
        self.from.rect()
    }

    fn heights(&self, old: SampleWindow<f32>) -> SampleWindow<f32> {
        let old = Terrain { heights: old.tiles(old.size), ..self.flat() };
        SampleWindow::from_strips(self.to.samples(), TILE as i32, |band| {
            Grid::from_fn(band.size(), |at| old.height_at(self.place(band.min + at)).unwrap_or_default() as f32)
        })
    }

    fn classes(&self, old: SampleWindow<u8>) -> SampleWindow<u8> {
        let old = Terrain { paint: old.tiles(old.size), ..self.flat() };
        SampleWindow::from_strips(self.to.samples(), TILE as i32, |band| {
            Grid::from_fn(band.size(), |at| old.class_at(self.place(band.min + at)).unwrap_or_default())
        })
    }
}
