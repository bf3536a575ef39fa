//! Reads elevation files. Each reader gives a [`Raster`] as its file stores it, which becomes a piece in metres.
//! [`import`] joins the pieces and makes square samples of them, saying what it inferred on the way.

mod arc_info;
mod arrange;
mod ascii;
mod binary_terrain;
mod colour;
mod companions;
mod convert;
mod exr;
mod formats;
mod geo;
mod geotiff;
mod inputs;
mod length;
mod mosaic;
mod options;
mod picture;
mod piece;
mod png;
mod raw;
pub(crate) mod sidecar;
mod system;
mod terragen;
mod text_values;
mod tiff;
mod tiff_mask;
mod tile_name;
mod wkt;
mod xyz;

use std::path::{Path, PathBuf};

use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;

use super::{FileError, atomic, text};
use crate::grid::MAX_WORLD_QUADS;
use crate::grid::paging::guarded;
use crate::jobs::Progress;
use crate::level::Fault;
use crate::level::heightfield::{Georeference, SourceHeightfield};
use crate::terrain::sample_window::SampleWindow;
use companions::{Auxiliary, Declared};
pub(crate) use formats::EXTENSIONS;
use formats::FORMATS;
use inputs::{Input, MAX_FILES};
pub(crate) use inputs::{in_folder, tiles_beside};
pub(crate) use options::{ByteOrder, Encoding, ImportOptions, check_range};
use piece::Piece;
use sidecar::Sidecar;
use system::Unit;

/// The most pixels in a file that cannot be read by strips.
const MAX_PIXELS: u64 = 16_385 * 16_385;

/// What a reader's numbers mean.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Values {
    /// Codes from 0 to this number, which span the range.
    Codes(f64),
    /// Metres, or if a range is given, shares of it in units of this.
    MetresOr(f64),
    Metres,
}

/// A file's pixels, with NaN for no data.
struct Raster {
    grid: SampleWindow<f32>,
    values: Values,
}

/// What was inferred, and what the user should look at.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// One of several files that were joined.
#[derive(Debug)]
pub(crate) struct Tile {
    pub name: String,
    /// Its north-west and south-east corners, as shares of the whole.
    pub corners: [Vec2; 2],
}

#[derive(Debug)]
pub(crate) struct Imported {
    pub heightfield: SourceHeightfield,
    pub report: Report,
    /// It is empty for a single file.
    pub tiles: Vec<Tile>,
    /// Whether the heights came in only 256 steps.
    pub stepped: bool,
    range_m: [f32; 2],
    /// A spacing at which it looks natural, for a map tile that does not say how wide its pixels are.
    pub likely_spacing_m: Option<f64>,
}

impl Imported {
    pub(crate) fn summary(&self) -> String {
        let heightfield = &self.heightfield;
        let [low, high] = self.range_m;
        let [x, z] = heightfield.heights.size.to_array();
        let [width, depth] = heightfield.extent_m().as_vec2().to_array();
        let tiles = if self.tiles.is_empty() { String::new() } else { format!("{} tiles as ", self.tiles.len()) };
        format!(
            "{tiles}{x} x {z} samples {} m apart, {width} m x {depth} m, heights {low} m to {high} m",
            heightfield.spacing_m as f32
        )
    }
}

/// One file being read.
struct Reading<'a> {
    path: &'a Path,
    /// The path beside which the files that describe it are.
    named: &'a Path,
    length: u64,
    options: &'a ImportOptions,
    /// The channel that the options name, until a reader takes it.
    channel: Option<&'a str>,
    sidecar: Option<Sidecar>,
    auxiliary: Auxiliary,
    /// What its coordinate system declares about heights.
    declared: Declared,
    has_height_unit: bool,
    progress: &'a Progress,
    report: Report,
    /// A pixel's size by the file, and where the file says that it lies.
    cell_m: Option<DVec2>,
    georeference: Option<Georeference>,
    unit: Unit,
    /// A mask is stretched over a terrain, so its own size in metres does not matter.
    is_mask: bool,
}

impl Reading<'_> {
    /// A pixel's size, by the sidecar or else by the file.
    fn stated_cell_m(&self, size: IVec2) -> Option<DVec2> {
        self.sidecar.as_ref().map(|sidecar| sidecar.cell_m(size)).or(self.cell_m)
    }

    fn sidecar_name(&self) -> String {
        sidecar::path_for(self.named).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// All of its bytes.
    fn contents(&self) -> Result<Vec<u8>, Fault> {
        self.progress.report("Reading", 0, 1)?;
        let bytes = text::read_bytes(self.path, 2048 * text::MEGABYTE).map_err(|error| Fault::new(error.cause))?;
        if bytes.len() as u64 == self.length { Ok(bytes) } else { Err(Fault::new("changed while it was being read")) }
    }

    /// A reader calls this once it knows the size, and before it takes memory for pixels.
    fn admit(&self, width: u64, height: u64) -> Result<IVec2, Fault> {
        let most = MAX_WORLD_QUADS as u64 + 1;
        if width.min(height) < 2 || width.max(height) > most {
            return Err(Fault::new(format!(
                "has {width} x {height} pixels; a heightmap needs 2 x 2, and the limit is {most} a side"
            )));
        }
        if width * height > MAX_PIXELS.max(self.length.saturating_mul(4096)) {
            return Err(Fault::new(format!(
                "is too short for its {width} x {height} pixels; it may have been truncated"
            )));
        }
        let size = IVec2::new(width as i32, height as i32);
        if self.is_mask { Ok(size) } else { self.options.plan(self.stated_cell_m(size), size).map(|_| size) }
    }

    /// Refuses a file that must be read in one piece, if it is too large for that.
    fn check_fits_memory(&self, size: IVec2, kind: &str) -> Result<(), Fault> {
        match size.x as u64 * size.y as u64 {
            ..=MAX_PIXELS => Ok(()),
            _ => Err(Fault::new(format!(
                "has {} x {} pixels, and the limit for {kind} is 16385 x 16385 in all; a grey PNG, a GeoTIFF or a RAW may be larger",
                size.x, size.y
            ))),
        }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.report.notes.push(note.into());
    }

    fn warn(&mut self, warning: impl Into<String>) {
        self.report.warnings.push(warning.into());
    }
}

fn reading<'a>(
    input: &'a Input,
    options: &'a ImportOptions,
    progress: &'a Progress,
    is_mask: bool,
) -> Result<Reading<'a>, FileError> {
    let channel = options.channel.as_deref();
    let band = channel.and_then(|name| name.parse().ok()).unwrap_or(1);
    Ok(Reading {
        path: &input.path,
        named: &input.named,
        length: 0,
        options,
        channel,
        sidecar: Sidecar::beside(&input.named)?,
        auxiliary: Auxiliary::beside(&input.named, band).map_err(|fault| FileError::new(&input.shown, fault))?,
        declared: Declared::default(),
        has_height_unit: false,
        progress,
        report: Report::default(),
        cell_m: None,
        georeference: None,
        unit: Unit::Unstated,
        is_mask,
    })
}

/// The heightmaps in one file, which may be an archive.
fn read_pieces(
    path: &Path,
    is_alone: bool,
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Vec<Piece>, FileError> {
    let (inputs, _folder) = inputs::unpacked(path, progress)?;
    let is_tile = !is_alone || inputs.len() > 1;
    let read = |input: &Input| {
        let reading = reading(input, options, progress, false)?;
        let paged = |piece: Piece| if is_tile { Piece { heights: piece.heights.paged(), ..piece } } else { piece };
        let piece = guarded(|| reading.piece(input.shown.clone()).map(paged));
        piece.map_err(Fault::from).flatten().map_err(|fault| FileError::new(&input.shown, fault))
    };
    inputs.iter().map(read).collect()
}

/// What messages call some inputs together.
pub(crate) fn name_of(paths: &[impl AsRef<Path>]) -> &Path {
    match paths {
        [only] => only.as_ref(),
        _ => paths.first().map_or(Path::new(""), |first| atomic::folder_of(first.as_ref())),
    }
}

/// Each path is a heightmap, an archive or a folder. Several heightmaps are the tiles of one terrain.
pub(crate) fn import(
    paths: &[impl AsRef<Path>],
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Imported, FileError> {
    let shown = name_of(paths);
    let failed = |fault: Fault| FileError::new(shown, fault);
    options.check().map_err(failed)?;
    let mut files = Vec::<PathBuf>::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let found = if path.is_dir() { in_folder(path) } else { vec![path.into()] };
        if found.is_empty() {
            return Err(FileError::new(path, format!("holds no heightmap; Landwright reads {}", FORMATS.join(", "))));
        }
        files.extend(found);
    }
    let mut pieces = match &files[..] {
        [only] => read_pieces(only, true, options, progress)?,
        all if (2..=MAX_FILES).contains(&all.len()) => {
            let mut pieces = Vec::new();
            for batch in all.chunks(4 * rayon::current_num_threads()) {
                progress.report("Reading tiles", pieces.len(), all.len()).map_err(|it| failed(it.into()))?;
                let read: Vec<_> =
                    batch.par_iter().map(|file| read_pieces(file, false, options, &Progress::default())).collect();
                pieces.extend(read.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
            }
            pieces
        }
        all => {
            return Err(FileError::new(
                shown,
                format!("an import takes from 1 to {MAX_FILES} files, not {}", all.len()),
            ));
        }
    };
    let finish = || {
        let (mut whole, tiles) = if pieces.len() > 1 {
            mosaic::join(&pieces, shown, options, progress)?
        } else {
            (pieces.remove(0), Vec::new())
        };
        drop(pieces);
        if whole.shown != shown {
            whole.report.notes.insert(0, format!("{} was read", arrange::name_of(&whole)));
        }
        whole.into_terrain(tiles, options, progress).map_err(failed)
    };
    guarded(finish).map_err(|lost| failed(lost.into()))?
}

/// Whether a picture holds heights, even if an import must be told in which encoding.
pub(crate) fn holds_heights(path: &Path) -> bool {
    let imported = import(&[path], &ImportOptions::default(), &Progress::default());
    imported.map_or_else(|error| error.to_string().ends_with(colour::AMBIGUOUS), |_| true)
}

/// A grey picture's pixels from 0 to 1, with 0 for no data. With `may_be_binary`, one that holds only the codes 0 and 1
/// counts as black and white.
pub(crate) fn import_grey(
    path: &Path,
    may_be_binary: bool,
    progress: &Progress,
) -> Result<SampleWindow<f32>, FileError> {
    let options = ImportOptions { encoding: Some(Encoding::Grey), ..ImportOptions::default() };
    let input = Input::plain(path);
    let mut reading = reading(&input, &options, progress, true)?;
    let Raster { mut grid, values } = reading.raster().map_err(|cause| FileError::new(path, cause))?;
    let full = match values {
        Values::Codes(full) if !may_be_binary => full as f32,
        Values::Codes(full) | Values::MetresOr(full) if grid.range()[1] > 1.0 => full as f32,
        _ => 1.0,
    };
    grid.change(|values| values.iter_mut().for_each(|value| *value = (*value / full).max(0.0)));
    Ok(grid)
}
