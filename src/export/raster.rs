//! The ground as rows of pixels, for heightmaps and other maps. It is read in strips, so a world need not fit in memory.

use std::io::{self, Write};

use glam::{DVec2, IVec2};

use crate::grid::{Grid, SampleRect};
use crate::jobs::Progress;
use crate::level::heightfield::{Georeference, SourceHeightfield};
use crate::storage::heightmap::sidecar::Sidecar;
use crate::terrain::sample_window::SampleWindow;

const STRIP_ROWS: i32 = 64;

/// The ground as the files will hold it.
pub(super) struct ExportGrid {
    pub heights: SampleWindow<f32>,
    pub paint: SampleWindow<u8>,
    pub cell_m: DVec2,
    pub georeference: Option<Georeference>,
}

impl ExportGrid {
    pub(super) fn classes_in_use(&self) -> Vec<u8> {
        let mut is_used = [false; 256];
        for class in self.paint.strips().flat_map(|strip| strip.samples) {
            is_used[usize::from(class)] = true;
        }
        (0..=u8::MAX).filter(|&class| is_used[usize::from(class)]).collect()
    }

    /// The ground resampled to `size`, and then cut or padded to `window`.
    pub(super) fn new(heightfield: &SourceHeightfield, size: IVec2, window: SampleRect) -> Self {
        let step = heightfield.heights.step_to(size);
        Self {
            heights: heightfield.heights.resampled(size, step).cropped(window),
            paint: heightfield.paint.nearest(size, step).cropped(window),
            cell_m: step * heightfield.spacing_m,
            georeference: heightfield
                .georeference
                .as_ref()
                .map(|place| place.regridded(window.min.as_dvec2() * step, step)),
        }
    }
}

/// The 16-bit code of a share from 0 to 1. The cast saturates, which clips a share outside that.
pub(super) fn code_of(share: f64) -> u16 {
    (share * 65535.0 + 0.5) as u16
}

/// One file's part of the ground.
pub(super) struct Raster<'a> {
    pub grid: &'a ExportGrid,
    pub rect: SampleRect,
    pub sidecar: &'a Sidecar,
    pub progress: &'a Progress,
}

/// Some rows of the grid, with a margin for their slopes.
pub(super) struct Strip {
    first: IVec2,
    pub heights: Grid<f32>,
    pub paint: Grid<u8>,
}

impl Raster<'_> {
    /// Where a sample's height lies in the file's range, from 0 to 1.
    fn share(&self, strip: &Strip, at: IVec2) -> f64 {
        let [low, high] = self.sidecar.range_m;
        (f64::from(strip.heights.at(at)) - low) / (high - low)
    }

    /// A sample in a format of codes.
    pub(super) fn code(&self, strip: &Strip, at: IVec2) -> u16 {
        code_of(self.share(strip, at))
    }

    /// A sample in a format of floats: its height in metres, or its share of a range that was asked for.
    pub(super) fn float(&self, strip: &Strip, at: IVec2) -> f32 {
        if self.sidecar.spans_range { self.share(strip, at) as f32 } else { strip.heights.at(at) }
    }

    /// All samples as [`Self::float`] gives them, in strips of whole rows.
    pub(super) fn floats(&self) -> impl Iterator<Item = io::Result<Vec<f32>>> {
        self.pixels(|strip, at| self.float(strip, at))
    }

    /// The pixels in strips of whole rows, in the file's order. It fails once the export is cancelled.
    fn pixels<T: Copy + Send + Sync>(
        &self,
        pixel: impl Fn(&Strip, IVec2) -> T + Sync,
    ) -> impl Iterator<Item = io::Result<Vec<T>>> {
        let rect = self.rect;
        let flip = self.sidecar.flip_z;
        let mut bands: Vec<_> = rect.bands(STRIP_ROWS).collect();
        if flip {
            bands.reverse();
        }
        bands.into_iter().enumerate().map(move |(done, band)| {
            self.progress
                .report("Writing", done * STRIP_ROWS as usize, rect.size().y as usize)
                .map_err(io::Error::other)?;
            let around = band.grown(1).within(self.grid.heights.rect());
            let strip = Strip {
                first: around.min,
                heights: self.grid.heights.window(around),
                paint: self.grid.paint.window(around),
            };
            let row = |z: i32| if flip { band.max.y - 1 - z } else { band.min.y + z };
            Ok(Grid::from_fn(band.size(), |at| pixel(&strip, IVec2::new(band.min.x + at.x, row(at.y)) - strip.first))
                .samples)
        })
    }

    pub(super) fn write_bytes<const BYTES: usize>(
        &self,
        pixel: impl Fn(&Strip, IVec2) -> [u8; BYTES] + Sync,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.pixels(pixel).try_for_each(|strip| out.write_all(strip?.as_flattened()))
    }

    /// The affine transform from pixels to places, in the order of GDAL.
    /// Ground with no place on Earth has its south-west sample at zero, in metres.
    pub(super) fn transform(&self) -> [f64; 6] {
        let cell = self.grid.cell_m;
        let rows_to_south = f64::from(self.grid.heights.size.y - self.rect.min.y);
        let own =
            [(f64::from(self.rect.min.x) - 0.5) * cell.x, cell.x, 0.0, (rows_to_south - 0.5) * cell.y, 0.0, -cell.y];
        self.sidecar.georeference.as_ref().map_or(own, |place| place.transform)
    }
}
