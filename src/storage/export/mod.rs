//! Writes a terrain for other programs. All the files of one export appear together, or none does.

mod glb;
mod mesh;
mod presets;
mod rasters;
mod table;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, IVec2};

pub(crate) use glb::{Prop, glb_of};
pub(crate) use presets::Preset;

use super::FileError;
use super::atomic::{Sink, Staged};
use super::heightmap::sidecar::{self, Sidecar};
use super::heightmap::{ByteOrder, Report, check_range};
use crate::level::components::Material;
use crate::level::model::Model;
use crate::level::survey::{Georeference, Survey};
use crate::terrain::field::Field;
use crate::terrain::palette::Palette;
use crate::terrain::progress::Progress;
use crate::terrain::{SampleRect, Terrain};

const MAX_TILES: i32 = 1024;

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
            _ if self.tile.is_some_and(|quads| !(1..=crate::terrain::MAX_QUADS).contains(&quads)) => {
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
            _ => return self.range.map_or(Ok(()), check_range),
        };
        Err(cause.into())
    }
}

/// A terrain, with what stands on it in its own frame.
pub(crate) struct Subject {
    pub name: String,
    pub survey: Survey,
    pub material: Material,
    pub palette: Palette,
    pub props: Vec<Prop>,
    /// For its cliffs, water and scatter.
    pub terrain: Terrain,
    /// The mesh of each species that has one.
    pub scattered: HashMap<String, Arc<Model>>,
}

impl Subject {
    /// The cells that are not padding.
    fn cells(&self) -> SampleRect {
        SampleRect { min: IVec2::ZERO, max: self.survey.heights.size - 1 }.moved(self.terrain.layout.cells.min)
    }
}

/// The ground as the files will hold it.
struct Sheet {
    heights: Field<f32>,
    paint: Field<u8>,
    cell_m: DVec2,
    georeference: Option<Georeference>,
}

/// Files that are written but not yet in place.
struct Batch<'a> {
    staged: Vec<Staged>,
    progress: &'a Progress,
}

impl Batch<'_> {
    /// Writes a file, and the `.json` that describes it.
    fn add(
        &mut self,
        path: &Path,
        sidecar: &Sidecar,
        contents: impl FnOnce(&mut Sink<'_>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        self.progress.report("Writing", 0, 1).map_err(|cause| FileError::new(path, cause))?;
        self.staged.push(Staged::seekable(path, contents)?);
        self.staged.push(Staged::new(&sidecar::path_for(path), |out| {
            super::json::write(&serde_json::to_value(sidecar)?.into(), out)
        })?);
        Ok(())
    }
}

/// `hill_rock.png` for `hill.png`.
fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("{suffix}.{}", path.extension().unwrap_or_default().to_string_lossy()));
    path.with_file_name(name)
}

pub(crate) fn export(
    subject: Subject,
    path: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Report, FileError> {
    let failed = |cause| FileError::new(path, cause);
    let format = Format::of(path).and_then(|format| options.check(format).map(|()| format)).map_err(failed)?;
    if format == Format::Csv || options.map == Map::Minimap {
        let (staged, what) =
            if format == Format::Csv { table::stage(&subject, path)? } else { rasters::stage_minimap(&subject, path)? };
        progress.report("Writing", 1, 1).map_err(failed)?;
        return staged
            .commit()
            .map(|()| Report { notes: vec![format!("wrote {}: {what}", path.display())], ..Report::default() });
    }
    let (survey, mut report, mut batch) = (&subject.survey, Report::default(), Batch { staged: Vec::new(), progress });
    let [low, high] = if survey.heights.size == subject.terrain.layout.samples() {
        subject.terrain.height_range()
    } else {
        survey.heights.range()
    }
    .map(f64::from);
    let range_m = options.range.unwrap_or([low, if high > low { high } else { low + 1.0 }]);
    let outside = |heights: &[f32]| {
        heights.iter().filter(|&height| !(range_m[0] as f32..=range_m[1] as f32).contains(height)).count()
    };
    let is_any_outside = outside(&[low as f32, high as f32]) > 0;
    let clipped: usize =
        if is_any_outside { survey.heights.strips().map(|strip| outside(&strip.samples)).sum() } else { 0 };
    if clipped > 0 && format.holds_codes() {
        report.warnings.push(format!(
            "{clipped} samples lie outside --range, and were clipped; the ground runs from {low:.3} m to {high:.3} m"
        ));
    }

    let size = options.preset.map_or(survey.heights.size, |preset| preset.size_for(survey.heights.size));
    let step = survey.heights.step_to(size);
    if size != survey.heights.size {
        report.notes.push(format!(
            "it was resampled from {} x {}, to a size that the engine takes",
            survey.heights.size.x, survey.heights.size.y
        ));
    }
    if format == Format::Ascii && survey.georeference.as_ref().is_some_and(|place| !place.keys.is_empty()) {
        report.notes.push("its coordinates are the imported ones; only a GeoTIFF also names their system".into());
    }
    let sheet = Sheet {
        heights: survey.heights.resampled(size, step),
        paint: survey.paint.nearest(size, step),
        cell_m: step * survey.spacing_m,
        georeference: survey.georeference.as_ref().map(|place| place.regridded(DVec2::ZERO, step)),
    };
    let describe = |rect: SampleRect| Sidecar {
        schema: sidecar::SCHEMA.into(),
        version: 1,
        samples: rect.size(),
        size_m: (rect.size() - 1).as_dvec2() * sheet.cell_m,
        spacing_m: sheet.cell_m.x,
        range_m,
        spans_range: options.map == Map::Heights && (format.holds_codes() || options.range.is_some()),
        flip_z: options.preset == Some(Preset::Unity),
        byte_order: ByteOrder::Le,
        chunk_quads: survey.chunk_quads,
        georeference: sheet.georeference.as_ref().map(|place| place.regridded(rect.min.as_dvec2(), DVec2::ONE)),
    };

    if format.is_mesh() {
        let model = mesh::build(&subject, options.simplify, progress).map_err(failed)?;
        report.notes.push(format!(
            "{} triangles{}",
            model.triangle_count(),
            options.simplify.map_or(String::new(), |metres| format!(", within {metres} m of every sample"))
        ));
        batch.add(path, &describe(sheet.heights.rect()), |out| match format {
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
        for (place, rect) in tiles(size, options.tile).map_err(failed)? {
            for &class in &layers {
                let name = class.map_or(String::new(), |class| {
                    format!("_{}", subject.palette.label(class).replace(|letter: char| !letter.is_alphanumeric(), "_"))
                });
                let raster = rasters::Raster { sheet: &sheet, rect, about: &describe(rect), progress };
                batch.add(&suffixed(path, &(name + &place)), raster.about, |out| {
                    raster.write(format, options.map, class, out)
                })?;
            }
        }
    }

    progress.report("Writing", 1, 1).map_err(failed)?;
    let (files, extent) = (batch.staged.len() / 2, survey.extent_m());
    batch.staged.into_iter().try_for_each(Staged::commit)?;
    let written = if files == 1 && options.map != Map::Masks && options.tile.is_none() {
        path.to_owned()
    } else {
        suffixed(path, "_*")
    };
    let count = if files > 1 { format!(" ({files} files)") } else { String::new() };
    let summary = format!(
        "{} x {} samples over {:.3} m x {:.3} m, range {:.3} m to {:.3} m",
        size.x, size.y, extent.x, extent.y, range_m[0], range_m[1]
    );
    report.notes.insert(0, format!("wrote {}{count}: {summary}", written.display()));
    report.notes.extend(
        options
            .preset
            .filter(|_| options.map == Map::Heights)
            .into_iter()
            .flat_map(|preset| preset.numbers(size, extent, range_m)),
    );
    Ok(report)
}

/// Each tile's part of its name, and its samples. Neighbours share a row or a column.
fn tiles(size: IVec2, quads: Option<i32>) -> Result<Vec<(String, SampleRect)>, String> {
    let all = SampleRect { min: IVec2::ZERO, max: size };
    let Some(quads) = quads else { return Ok(vec![(String::new(), all)]) };
    let count = ((size - 2 + quads) / quads).element_product();
    if count > MAX_TILES {
        return Err(format!("--tile {quads} gives {count} tiles, and the limit is {MAX_TILES}"));
    }
    let tile = |at: IVec2| {
        (format!("_x{}_z{}", at.x, at.y), SampleRect { min: at * quads, max: (at + 1) * quads + 1 }.within(all))
    };
    Ok(SampleRect { min: IVec2::ZERO, max: size - 1 }.squares(quads).map(tile).collect())
}
