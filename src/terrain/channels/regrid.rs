//! Carries a terrain, with all of its channels, over to another grid.

use super::resampling::Resampling;
use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::plane::{ChannelSample, Plane, with_typed_map};
use super::table::{BASE, Channel, OVERPAINT, OVERPAINTED, SCULPT, TypedChannel, WEIGHTS};
use crate::grid::{Grid, Layout, MAX_QUADS, Sample, SampleRect, TILE, TileMap};
use crate::terrain::Terrain;
use crate::terrain::paint::PaintWindow;
use crate::terrain::sample_window::SampleWindow;
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::{Layer, Layers};

/// How the samples of one grid become those of another. Beyond the old samples, their edge repeats.
pub(crate) enum Regrid {
    /// Cuts out a window of the old samples, and stretches it over the new ones.
    Stretch {
        /// Counted from the first old sample.
        window: SampleRect,
        /// The number of new samples.
        size: IVec2,
        /// The number of old samples for each new one.
        step: DVec2,
        height_scale: f64,
    },
    /// Gives each new sample what the old grid has at its place.
    SamePlaces { from: Layout, to: Layout },
}

impl Regrid {
    /// The old samples that it reads, counted from the first.
    fn source(&self) -> SampleRect {
        match self {
            Self::Stretch { window, .. } => *window,
            Self::SamePlaces { from, .. } => from.rect(),
        }
    }

    pub(crate) fn blended(&self, old: SampleWindow<f32>, is_height: bool) -> SampleWindow<f32> {
        match *self {
            Self::Stretch { window, size, step, height_scale } => {
                let new = old.cropped(window).resampled(size, step);
                if is_height && height_scale != 1.0 { new.map(|height| height * height_scale as f32) } else { new }
            }
            Self::SamePlaces { from, to } => {
                let old = Terrain { heights: old.tiles(old.size), ..Terrain::flat(from, [0.0; 2], 0.0) };
                sample_places(&from, &to, |at| old.height_at(at).unwrap_or_default() as f32)
            }
        }
    }

    fn nearest<T: Sample>(&self, old: SampleWindow<T>) -> SampleWindow<T> {
        match *self {
            Self::Stretch { window, size, step, .. } => old.cropped(window).nearest(size, step),
            Self::SamePlaces { from, to } => {
                let map = old.tiles(old.size);
                let ground = Terrain::flat(from, [0.0; 2], 0.0);
                sample_places(&from, &to, |at| ground.nearest_sample(at).map_or(T::zeroed(), |sample| map.get(sample)))
            }
        }
    }

    /// Where the first new sample lies in [`Self::window`], and the old samples for each new one.
    fn first_and_step(&self) -> [DVec2; 2] {
        match *self {
            Self::Stretch { step, .. } => [DVec2::ZERO, step],
            Self::SamePlaces { from, to } => {
                [from.to_grid(to.origin_m) - from.cells.min.as_dvec2(), DVec2::splat(to.spacing_m / from.spacing_m)]
            }
        }
    }

    /// The part of a terrain's samples that it reads, counted from the first.
    fn window(&self, all: SampleRect) -> SampleRect {
        if let Self::Stretch { window, .. } = self { *window } else { all }
    }

    /// The number of new samples, before any padding.
    fn size(&self) -> IVec2 {
        match self {
            Self::Stretch { size, .. } => *size,
            Self::SamePlaces { to, .. } => to.samples(),
        }
    }
}

/// Calls `sample` with the place of each sample of `to`, clamped to `from`.
fn sample_places<T: Sample>(from: &Layout, to: &Layout, sample: impl Fn(DVec2) -> T + Sync) -> SampleWindow<T> {
    SampleWindow::from_strips_in_job("Resampling", to.samples(), TILE as i32, |band| {
        Grid::from_fn(band.size(), |at| sample(from.clamp(to.position(band.min + at))))
    })
}

impl Terrain {
    /// One of its maps on a new grid of `size` samples.
    fn regrid_map<T: ChannelSample>(
        &self,
        map: &TileMap<T>,
        channel: Channel,
        regrid: &Regrid,
        size: IVec2,
    ) -> TileMap<T> {
        let old = SampleWindow::of(self, map, self.layout.rect());
        let new = match channel.resampling() {
            Resampling::Nearest => regrid.nearest(old),
            Resampling::ByCell => {
                let [first, step] = regrid.first_and_step();
                old.cropped(regrid.window(old.rect())).by_cell(regrid.size(), first, step)
            }
            Resampling::Blended { is_height } if size_of::<T>() <= size_of::<f32>() => {
                let new = regrid.blended(old.map(|sample| sample.to_f64() as f32), is_height);
                new.map(|sample| T::from_f64(sample.into()))
            }
            Resampling::Blended { is_height } => {
                let [most, rest] =
                    self.split_in_halves(map, regrid.source()).map(|half| regrid.blended(half, is_height));
                SampleWindow::from_strips_in_job("Resampling", size, TILE as i32, |band| {
                    let [most, rest] = [&most, &rest].map(|half| half.window(band));
                    Grid::from_fn(band.size(), |at| T::from_f64(f64::from(most.at(at)) + f64::from(rest.at(at))))
                })
            }
        };
        new.tiles(size)
    }

    /// Wide samples as an f32 and what that leaves, so that a crop keeps every bit of a height. It reads only the
    /// ground in `source`, which may be far less than the terrain's bounds.
    fn split_in_halves<T: ChannelSample>(&self, map: &TileMap<T>, source: SampleRect) -> [SampleWindow<f32>; 2] {
        let all = self.layout.rect();
        let mut halves = [0.0; 2].map(|zero| SampleWindow::filled(all.size(), zero));
        let parts = self.parts().into_iter().map(|part| part.within(source.moved(all.min)));
        let bands: Vec<_> = parts.filter(|part| part.count() > 0).flat_map(|part| part.bands(TILE as i32)).collect();
        for (done, &band) in bands.iter().enumerate() {
            crate::jobs::checkpoint("Reading", done, bands.len());
            let wide: Grid<f64> = map.grid(band).map(T::to_f64);
            let rect = band.moved(-all.min);
            halves[0].write(rect, &wide.map(|by| by as f32).samples);
            halves[1].write(rect, &wide.map(|by| (by - f64::from(by as f32)) as f32).samples);
        }
        halves
    }

    /// A layer of the stack on the new grid, or its default map if the terrain lacks it.
    fn regrid_layer<T: ChannelSample>(&self, layer: TypedChannel<T>, regrid: &Regrid, size: IVec2) -> TileMap<T> {
        let map = self.channel(layer.channel);
        map.map_or_else(|| layer.default_map(), |map| self.regrid_map(map.as_map(), layer.channel, regrid, size))
    }

    /// The paint beneath the features on the new grid, before any padding.
    fn regridded_paint(&self, regrid: &Regrid) -> PaintWindow {
        let old = PaintWindow::of(&self.layer(Layer::Base), self.layout.rect());
        let classes = regrid.nearest(old.classes.clone());
        if old.weights.is_none() {
            return PaintWindow { classes, weights: None };
        }
        let [first, step] = regrid.first_and_step();
        old.cropped(regrid.window(old.classes.rect())).resampled(classes, first, step)
    }

    /// The heights of the base on the new grid, before any padding.
    pub(crate) fn regridded_base(&self, regrid: &Regrid) -> SampleWindow<f32> {
        regrid.blended(SampleWindow::of(self, &self.layer(Layer::Base).heights, self.layout.rect()), true)
    }

    /// `features` and `base` are as they are on the new grid, and `moved` takes a place there.
    pub(crate) fn regridded(
        &self,
        layout: Layout,
        features: &Arc<[Feature]>,
        moved: impl Fn(DVec2) -> DVec2,
        base: &SampleWindow<f32>,
        regrid: &Regrid,
    ) -> Self {
        let size = layout.samples();
        let regrid_plane = |(channel, map): (Channel, &dyn Plane)| {
            (channel, with_typed_map!(map, |map| self.regrid_map(map, channel, regrid, size).boxed()))
        };
        let paint = self.regridded_paint(regrid);
        let mut plain = Self {
            heights: base.tiles(size),
            paint: paint.classes.tiles(size),
            weights: paint.weights.map_or_else(|| WEIGHTS.default_map(), |weights| weights.tiles(size)),
            maps: self.maps.iter().filter(|(channel, _)| !channel.is_derived()).map(regrid_plane).collect(),
            scatter: self.scatter.carried(&self.layout, &layout, moved),
            ..Self::flat(layout, self.limits, BASE.default)
        };
        if layout.quads.max_element() > MAX_QUADS {
            plain.streaming = Some(Default::default());
        }
        if self.stack.is_none() {
            return plain;
        }
        let layers = Layers {
            sculpt: self.regrid_layer(SCULPT, regrid, size),
            overpainted: self.regrid_layer(OVERPAINTED, regrid, size),
            overpaint: self.regrid_layer(OVERPAINT, regrid, size),
            ..Layers::beneath(&plain)
        };
        plain.with_layers(layers, features)
    }

    /// The same land on another grid: each place keeps its height, and new ground repeats the edge.
    pub(crate) fn resampled(&self, layout: Layout, features: &Arc<[Feature]>) -> Self {
        if layout.same_grid(&self.layout) {
            return Self { layout, ..self.clone() };
        }
        let regrid = Regrid::SamePlaces { from: self.layout, to: layout };
        self.regridded(layout, features, |at| at, &self.regridded_base(&regrid), &regrid)
    }
}
