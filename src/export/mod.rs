//! Writes a terrain for other programs. All the files of one export appear together, or none does.

mod batch;
mod glb;
mod mesh;
mod presets;
mod rasters;
mod subject;
mod table;
pub(crate) use subject::export_terrain;
mod target;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

pub(crate) use glb::{Prop, glb_of};
pub(crate) use presets::Preset;
pub(crate) use target::{check_picture, is_same_file};

use crate::assets::model::Model;
use crate::grid::{SampleRect, paging};
use crate::jobs::Progress;
use crate::level::components::Material;
use crate::level::heightfield::{Georeference, SourceHeightfield};
use crate::space::Pose;
use crate::storage::FileError;
use crate::storage::heightmap::sidecar::{self, SetKind, Sidecar};
use crate::storage::heightmap::{ByteOrder, Report, check_range};
use crate::terrain::Terrain;
use crate::terrain::palette::Palette;
use crate::terrain::sample_window::SampleWindow;
use batch::{Batch, CheckUnused, suffixed};
use presets::{Fit, Source};

const MAX_TILES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Png,
    R16,
    R32,
    Exr,
    Tiff,
    Ascii,
    Glb,
    Obj,
    /// The scatter's transforms.
    Csv,
}

impl Format {
    /// Each with its extensions, the usual one first.
    pub(crate) const ALL: [(Self, &'static [&'static str]); 9] = [
        (Self::Png, &["png"]),
        (Self::R16, &["r16", "raw"]),
        (Self::R32, &["r32"]),
        (Self::Exr, &["exr"]),
        (Self::Tiff, &["tif", "tiff"]),
        (Self::Ascii, &["asc"]),
        (Self::Glb, &["glb"]),
        (Self::Obj, &["obj"]),
        (Self::Csv, &["csv"]),
    ];

    pub(crate) fn extensions(self) -> &'static [&'static str] {
        Self::ALL[self as usize].1
    }

    fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let found = Self::ALL.into_iter().find(|(_, extensions)| extensions.contains(&extension.as_str()));
        found.map(|(format, _)| format).ok_or_else(|| {
            format!(
                "the extension picks the format, and must be one of {}",
                Self::ALL.map(|(_, all)| all.join(", ")).join(", ")
            )
        })
    }

    pub(crate) fn is_mesh(self) -> bool {
        matches!(self, Self::Glb | Self::Obj)
    }

    pub(crate) fn holds_codes(self) -> bool {
        matches!(self, Self::Png | Self::R16)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Map {
    #[default]
    Heights,
    /// One file for each paint class in use.
    Masks,
    Normals,
    Slope,
    Minimap,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ExportOptions {
    pub map: Map,
    pub range: Option<[f64; 2]>,
    pub preset: Option<Preset>,
    /// Quads along a tile's side.
    pub tile: Option<i32>,
    /// The most that a mesh may miss a sample by, in metres.
    pub simplify: Option<f64>,
    pub props: bool,
}

impl ExportOptions {
    /// Refuses an option that would have no effect, or the wrong one.
    pub(crate) fn check(&self, format: Format) -> Result<(), String> {
        let heights = self.map == Map::Heights;
        let cause = match self.preset {
            _ if !heights && format != Format::Png => "masks, normals, slope and the minimap are written as .png",
            _ if (format == Format::Csv || self.map == Map::Minimap)
                && *self != (Self { map: self.map, ..Self::default() }) =>
            {
                "the scatter's .csv and the minimap take no other option"
            }
            _ if self.range.is_some() && (format.is_mesh() || !heights) => "--range applies only to a heightmap",
            _ if self.simplify.is_some() && !format.is_mesh() => "--simplify applies only to .glb and .obj",
            _ if self.simplify.is_some_and(|metres| !(0.0..=1e6).contains(&metres)) => "--simplify must be 0 m or more",
            _ if self.props && format != Format::Glb => "--props applies only to .glb",
            _ if self.tile.is_some() && (format.is_mesh() || self.preset.is_some()) => {
                "--tile applies to neither a mesh nor a preset"
            }
            _ if self.tile.is_some_and(|quads| !(1..=crate::grid::MAX_QUADS).contains(&quads)) => {
                "--tile must be from 1 to 2048 quads"
            }
            Some(Preset::Godot) if self.range.is_some() => "the godot preset writes metres, so --range does not apply",
            Some(preset) if heights && !preset.formats().contains(&format) => {
                return Err(format!(
                    "the {} preset writes .{}",
                    preset.name().to_lowercase(),
                    preset.formats()[0].extensions().join(" or .")
                ));
            }
            _ => return self.range.map_or(Ok(()), check_range).map_err(|error| error.to_string()),
        };
        Err(cause.into())
    }
}

/// A terrain, with what stands on it in its own frame.
pub(crate) struct Subject {
    pub name: String,
    pub heightfield: SourceHeightfield,
    pub material: Material,
    pub palette: Palette,
    pub props: Vec<Prop>,
    /// For its cliffs, water and scatter.
    pub terrain: Terrain,
    /// The mesh of each species that has one.
    pub scattered: HashMap<String, Arc<Model>>,
    /// Where it stands in the scene.
    pub frame: Pose,
    /// Added to every place in a mesh or a table. It undoes the moves of the origin that reshaping made.
    pub offset: DVec3,
}

impl Subject {
    /// The cells that are not padding.
    fn cells(&self) -> SampleRect {
        SampleRect { min: IVec2::ZERO, max: self.heightfield.heights.size - 1 }.moved(self.terrain.layout.cells.min)
    }

    fn fit(&self, preset: Preset) -> Result<Fit, String> {
        let corner = self.frame.to_outer(DVec3::ZERO.with_xz(self.terrain.layout.bounds_m()[0]));
        preset.fit(Source { samples: self.heightfield.heights.size, spacing_m: self.heightfield.spacing_m, corner })
    }
}

/// The ground as the files will hold it.
struct ExportGrid {
    heights: SampleWindow<f32>,
    paint: SampleWindow<u8>,
    cell_m: DVec2,
    georeference: Option<Georeference>,
}

impl ExportGrid {
    fn new(heightfield: &SourceHeightfield, fit: Option<&Fit>) -> Self {
        let (size, window) =
            fit.map_or((heightfield.heights.size, heightfield.heights.rect()), |fit| (fit.ground_size(), fit.window));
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

pub(crate) fn export(
    subject: Subject,
    path: &Path,
    options: &ExportOptions,
    check_unused: CheckUnused<'_>,
    progress: &Progress,
) -> Result<Report, FileError> {
    let failed = |cause| FileError::new(path, cause);
    let format = Format::of(path).and_then(|format| options.check(format).map(|()| format)).map_err(failed)?;
    let losses = paging::losses();
    // Damage may show only while the ground is read, so this is asked again before any file is put in place.
    let check_ground = || {
        subject.terrain.check_readable(subject.terrain.layout.cells).map_err(|error| FileError::new(path, error))?;
        paging::check_none_lost_since(losses).map_err(|error| FileError::new(path, error))?;
        progress.report("Writing", 1, 1).map_err(|cancelled| FileError::new(path, cancelled))
    };
    if format == Format::Csv || options.map == Map::Minimap {
        check_unused(path)?;
        if format == Format::Csv {
            target::check_file(path, format)?
        } else {
            check_picture(path)?
        }
        let (staged, what) =
            if format == Format::Csv { table::stage(&subject, path)? } else { rasters::stage_minimap(&subject, path)? };
        check_ground()?;
        return staged
            .commit()
            .map(|()| Report { notes: vec![format!("wrote {}: {what}", path.display())], ..Report::default() });
    }
    let fit = options.preset.map(|preset| subject.fit(preset)).transpose().map_err(failed)?;
    let size = fit.as_ref().map_or(subject.heightfield.heights.size, |fit| fit.window.size());
    let tiles = tiles(size, options.tile).map_err(failed)?;
    let set = if options.map == Map::Masks { Some(SetKind::Masks) } else { options.tile.map(|_| SetKind::Tiles) };
    let mut batch = Batch::new(path, format, set, check_unused, progress);
    let (heightfield, mut report) = (&subject.heightfield, Report::default());
    let [low, high] = if heightfield.heights.size == subject.terrain.layout.samples() {
        subject.terrain.height_range()
    } else {
        heightfield.heights.range()
    }
    .map(f64::from);
    let range_m = options.range.unwrap_or([low, if high > low { high } else { low + 1.0 }]);
    let outside = |heights: &[f32]| {
        heights.iter().filter(|&height| !(range_m[0] as f32..=range_m[1] as f32).contains(height)).count()
    };
    let is_any_outside = outside(&[low as f32, high as f32]) > 0;
    let clipped: usize =
        if is_any_outside { heightfield.heights.strips().map(|strip| outside(&strip.samples)).sum() } else { 0 };
    if clipped > 0 && format.holds_codes() {
        report.warnings.push(format!(
            "{clipped} samples lie outside --range, and were clipped; the ground runs from {low:.3} m to {high:.3} m"
        ));
    }

    let padded = fit.as_ref().filter(|fit| fit.ground_size() != size);
    if let Some(IVec2 { x, y: z }) = fit.as_ref().map(|fit| fit.refinement).filter(|&it| it != IVec2::ONE) {
        report.notes.push(format!("each quad is {x} x {z} pixels, since the engine takes only a square"));
    }
    if let Some(IVec2 { x, y: z }) = padded.map(Fit::ground_size) {
        report.notes.push(format!(
            "{x} x {z} pixels are the ground, and the rest repeat its edge, up to a size that the engine takes"
        ));
    }
    if fit.is_some() && subject.frame.rotation.xyz().length() > 1e-6 {
        report.warnings.push(
            "the terrain is turned, and the engine's will not be; the position is that of its first corner".into(),
        );
    }
    if format == Format::Ascii && heightfield.georeference.as_ref().is_some_and(|place| !place.keys.is_empty()) {
        report.notes.push("its coordinates are the imported ones; only a GeoTIFF also names their system".into());
    }
    let sheet = ExportGrid::new(heightfield, fit.as_ref());
    let describe = |rect: SampleRect| Sidecar {
        schema: sidecar::SCHEMA.into(),
        version: 1,
        samples: rect.size(),
        size_m: (rect.size() - 1).as_dvec2() * sheet.cell_m,
        spacing_m: sheet.cell_m.x,
        range_m,
        spans_range: options.map == Map::Heights && (format.holds_codes() || options.range.is_some()),
        // Unity reads a RAW from its first row, but a picture from its last. Both then start in the south.
        flip_z: options.preset == Some(Preset::Unity) && format == Format::R16,
        byte_order: ByteOrder::Le,
        chunk_quads: heightfield.chunk_quads,
        georeference: sheet.georeference.as_ref().map(|place| place.regridded(rect.min.as_dvec2(), DVec2::ONE)),
        ground: padded.map(|fit| [-fit.window.min, fit.ground_size() - 1 - fit.window.min]),
        single: set.is_none(),
        set: None,
    };

    if format.is_mesh() {
        let model = mesh::build(&subject, options.simplify, progress).map_err(failed)?;
        report.notes.push(format!(
            "{} triangles{}",
            model.triangle_count(),
            options.simplify.map_or(String::new(), |metres| format!(", within {metres} m of every sample"))
        ));
        batch.add("", &describe(sheet.heights.rect()), |out| match format {
            Format::Glb => glb::write(&subject, model, progress, out),
            _ => mesh::write_obj(&model, progress, out),
        })?;
    } else {
        let mut classes = [false; 256];
        let strips = (options.map == Map::Masks).then(|| sheet.paint.strips()).into_iter().flatten();
        strips.flat_map(|strip| strip.samples).for_each(|class| classes[usize::from(class)] = true);
        let layers: Vec<_> = if options.map == Map::Masks {
            (0..=255).filter(|&class| classes[usize::from(class)]).map(Some).collect()
        } else {
            vec![None]
        };
        for (place, rect) in tiles {
            for &class in &layers {
                let name = class.map_or(String::new(), |class| {
                    format!("_{}", subject.palette.label(class).replace(|letter: char| !letter.is_alphanumeric(), "_"))
                });
                let raster = rasters::Raster { sheet: &sheet, rect, about: &describe(rect), progress };
                batch.add(&(name + &place), raster.about, |out| raster.write(format, options.map, class, out))?;
            }
        }
    }

    check_ground()?;
    let (files, extent) = (batch.file_count(), (size - 1).as_dvec2() * sheet.cell_m);
    batch.commit(&mut report)?;
    let written = if set.is_some() { suffixed(path, "_*") } else { path.to_owned() };
    let count = if files > 1 { format!(" ({files} files)") } else { String::new() };
    let summary = format!(
        "{} x {} samples over {:.3} m x {:.3} m, range {:.3} m to {:.3} m",
        size.x, size.y, extent.x, extent.y, range_m[0], range_m[1]
    );
    report.notes.insert(0, format!("wrote {}{count}: {summary}", written.display()));
    if let Some(fit) = fit.filter(|_| options.map == Map::Heights) {
        report.notes.extend(fit.numbers(range_m));
    }
    Ok(report)
}

/// Each tile's part of its name, and its samples. Neighbours share a row or a column.
fn tiles(size: IVec2, quads: Option<i32>) -> Result<Vec<(String, SampleRect)>, String> {
    let all = SampleRect { min: IVec2::ZERO, max: size };
    let Some(quads) = quads else { return Ok(vec![(String::new(), all)]) };
    let count = SampleRect { min: IVec2::ZERO, max: (size - 2 + quads) / quads }.count();
    if count > MAX_TILES {
        return Err(format!("--tile {quads} gives {count} tiles, and the limit is {MAX_TILES}"));
    }
    let tile = |at: IVec2| {
        (format!("_x{}_z{}", at.x, at.y), SampleRect { min: at * quads, max: (at + 1) * quads + 1 }.within(all))
    };
    Ok(SampleRect { min: IVec2::ZERO, max: size - 1 }.squares(quads).map(tile).collect())
}
