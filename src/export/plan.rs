//! How a terrain is laid out in the files of one export: its size, its range of heights, its tiles and its sidecars.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::formats::Format;
use super::map_choice::Map;
use super::options::ExportOptions;
use super::presets::{Fit, Preset, Source, TooLarge};
use super::raster::ExportGrid;
use super::subject::Subject;
use crate::grid::SampleRect;
use crate::level::heightfield::Georeference;
use crate::storage::heightmap::sidecar::{self, SetKind, Sidecar};
use crate::storage::heightmap::{ByteOrder, Report};

const MAX_TILES: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub(super) enum PlanError {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("--tile {quads} gives {count} tiles, and the limit is {MAX_TILES}")]
    TooManyTiles { quads: i32, count: usize },
}

/// The part of the grid that goes into one file.
pub(super) struct Tile {
    /// What follows the user's name in the file's. It is empty if there are no tiles.
    pub suffix: String,
    pub rect: SampleRect,
}

pub(super) struct Plan<'a> {
    subject: &'a Subject,
    options: &'a ExportOptions,
    format: Format,
    fit: Option<Fit>,
    /// The ground's lowest and highest heights.
    ground_range_m: [f64; 2],
    /// The heights that the files' codes run between.
    range_m: [f64; 2],
    pub grid: ExportGrid,
    pub tiles: Vec<Tile>,
    /// The kind of set that the files make, unless there is just one file.
    pub set: Option<SetKind>,
}

/// Neighbouring tiles share a row or a column, unless an engine wants them otherwise.
fn tiles(size: IVec2, quads: Option<i32>, fit: Option<&Fit>) -> Result<Vec<Tile>, PlanError> {
    let all = SampleRect { min: IVec2::ZERO, max: size };
    let Some(quads) = quads else { return Ok(vec![Tile { suffix: String::new(), rect: all }]) };
    let overlap = fit.map_or(1, Fit::tile_overlap);
    let step = fit.and_then(|fit| fit.tile).map_or(IVec2::splat(quads), |pixels| pixels - overlap);
    let places = SampleRect { min: IVec2::ZERO, max: (size - overlap + step - 1) / step };
    if places.count() > MAX_TILES {
        return Err(PlanError::TooManyTiles { quads, count: places.count() });
    }
    let tile = |at: IVec2| Tile {
        suffix: fit.map_or_else(|| format!("_x{}_z{}", at.x, at.y), |fit| fit.tile_suffix(at, places.max.y)),
        rect: SampleRect { min: at * step, max: (at + 1) * step + overlap }.within(all),
    };
    Ok(places.squares(1).map(tile).collect())
}

impl<'a> Plan<'a> {
    pub(super) fn new(subject: &'a Subject, format: Format, options: &'a ExportOptions) -> Result<Self, PlanError> {
        let heights = &subject.heightfield.heights;
        let corner = subject.frame.to_outer(DVec3::ZERO.with_xz(subject.terrain.layout.bounds_m()[0]));
        let source = Source { samples: heights.size, spacing_m: subject.heightfield.spacing_m, corner };
        let fit = options.preset.map(|preset| preset.fit(source, options.tile)).transpose()?;
        let (size, window) = fit.as_ref().map_or((heights.size, heights.rect()), |fit| (fit.ground_size(), fit.window));
        let tiles = tiles(window.size(), options.tile, fit.as_ref())?;
        let [low, high] = subject.height_range();
        Ok(Self {
            subject,
            options,
            format,
            fit,
            ground_range_m: [low, high],
            range_m: options.range.unwrap_or([low, if high > low { high } else { low + 1.0 }]),
            grid: ExportGrid::new(subject, options.map, size, window),
            tiles,
            set: options.map.set().or(options.tile.map(|_| SetKind::Tiles)),
        })
    }

    /// The preset's fit, if it pads the ground.
    fn padded_fit(&self) -> Option<&Fit> {
        self.fit.as_ref().filter(|fit| fit.ground_size() != fit.window.size())
    }

    /// Describes the file that holds this part of the grid.
    pub(super) fn sidecar(&self, rect: SampleRect) -> Sidecar {
        let Self { options, format, grid, .. } = self;
        Sidecar {
            schema: sidecar::SCHEMA.into(),
            version: 1,
            samples: rect.size(),
            size_m: (rect.size() - 1).as_dvec2() * grid.cell_m,
            spacing_m: grid.cell_m.x,
            range_m: self.range_m,
            spans_range: options.map == Map::Heights && (format.holds_codes() || options.range.is_some()),
            // Unity reads a RAW from its first row, but a picture from its last. Both then start in the south.
            flip_z: options.preset == Some(Preset::Unity) && *format == Format::R16,
            byte_order: ByteOrder::Le,
            chunk_quads: self.subject.heightfield.chunk_quads,
            // A tile always says where it lies among the others.
            georeference: grid
                .georeference
                .as_ref()
                .map(|place| place.regridded(rect.min.as_dvec2(), DVec2::ONE))
                .or_else(|| options.tile.map(|_| Georeference::unnamed(grid.own_transform(rect)))),
            ground: self
                .padded_fit()
                .filter(|fit| fit.tile.is_none())
                .map(|fit| [-fit.window.min, fit.ground_size() - 1 - fit.window.min]),
            single: self.set.is_none(),
            set: None,
        }
    }

    /// How many samples a format of codes cannot hold.
    fn clipped_samples(&self) -> usize {
        let range = self.range_m[0] as f32..=self.range_m[1] as f32;
        if !self.format.holds_codes() || self.ground_range_m.iter().all(|&height| range.contains(&(height as f32))) {
            return 0;
        }
        let strips = self.subject.heightfield.heights.strips();
        strips.map(|strip| strip.samples.iter().filter(|height| !range.contains(*height)).count()).sum()
    }

    /// Tells how the files differ from the ground.
    pub(super) fn report(&self) -> Report {
        let mut report = Report::default();
        let clipped = self.clipped_samples();
        if clipped > 0 {
            let [low, high] = self.ground_range_m;
            report.warnings.push(format!("{clipped} samples lie outside --range, and were clipped; the ground runs from {low:.3} m to {high:.3} m"));
        }
        if let Some(IVec2 { x, y: z }) = self.fit.as_ref().map(|fit| fit.refinement).filter(|&it| it != IVec2::ONE) {
            report.notes.push(format!("each quad is {x} x {z} pixels, since the engine takes only a square"));
        }
        if let Some(IVec2 { x, y: z }) = self.padded_fit().map(Fit::ground_size) {
            report.notes.push(format!(
                "{x} x {z} pixels are the ground, and the rest repeat its edge, up to a size that the engine takes"
            ));
        }
        report.notes.extend(self.fit.as_ref().and_then(Fit::tiles_note));
        if self.fit.is_some() && self.subject.frame.rotation.xyz().length() > 1e-6 {
            report.warnings.push(
                "the terrain is turned, and the engine's will not be; the position is that of its first corner".into(),
            );
        }
        let place = self.subject.heightfield.georeference.as_ref();
        if self.format == Format::Tiff && place.is_some_and(|it| it.names_its_system() && it.with_keys().is_none()) {
            report.warnings.push(
                "its coordinate system has no form for a GeoTIFF; the .json beside it and an ASCII grid keep it".into(),
            );
        }
        if let Some(place) = place.filter(|_| self.format == Format::Ascii) {
            if place.names_its_system() && place.prj().is_none() {
                report.warnings.push("its coordinate system has no form for a .prj; a GeoTIFF keeps it".into());
            }
            if place.transform[2] != 0.0 || place.transform[4] != 0.0 {
                report.warnings.push("an ASCII grid cannot be turned, so only the .json beside it has its true place; a GeoTIFF keeps it".into());
            }
        }
        report
    }

    /// The grid's size and range, in words.
    pub(super) fn summary(&self) -> String {
        let size = self.grid.heights.size;
        let extent = (size - 1).as_dvec2() * self.grid.cell_m;
        let [low, high] = self.range_m;
        format!(
            "{} x {} samples over {:.3} m x {:.3} m, range {low:.3} m to {high:.3} m",
            size.x, size.y, extent.x, extent.y
        )
    }

    /// What to type into the preset's engine to import the heights.
    pub(super) fn engine_numbers(&self) -> Vec<String> {
        let fit = self.fit.as_ref().filter(|_| self.options.map == Map::Heights);
        fit.map(|fit| fit.numbers(self.range_m)).unwrap_or_default()
    }
}
