//! One export, from the scene to its files in place.

use std::io::{self, Write};
use std::path::Path;

use uuid::Uuid;

use super::batch::{Batch, CheckUnused, suffixed};
use super::formats::{Format, Writer};
use super::map_choice::Map;
use super::options::ExportOptions;
use super::plan::Plan;
use super::presets::Preset;
use super::raster::Raster;
use super::subject::Subject;
use super::{ground_mesh, maps, target};
use crate::assets::texture_set::TextureSet;
use crate::grid::paging;
use crate::jobs::Progress;
use crate::level::extent::whole_of;
use crate::scene::Scene;
use crate::storage::FileError;
use crate::storage::atomic::{Sink, Staged};
use crate::storage::heightmap::Report;
use crate::storage::heightmap::sidecar::Sidecar;
use crate::storage::picture;
use crate::terrain::palette::MapKind;

/// Writes one of a scene's terrains, in the format that the path's extension names.
pub(crate) fn export_terrain(
    scene: &Scene,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    check_unused: CheckUnused<'_>,
    progress: &Progress,
) -> Result<Report, FileError> {
    let format = Format::of(path).map_err(|error| FileError::new(path, error))?;
    options.check(format).map_err(|error| FileError::new(path, error))?;
    // A table and a minimap cost by the ground that there is. All else costs by the rectangle around it.
    if !format.is_table() && options.map != Map::Minimap {
        whole_of(scene.level(), terrain).map_err(|fault| FileError::new(path, fault))?;
    }
    let mut subject = Subject::new(scene, terrain).map_err(|fault| FileError::new(path, fault))?;
    let warnings = gather_models_and_warnings(&mut subject, scene, format, options);

    let export = Export { subject: &subject, path, format, options, check_unused, progress, losses: paging::losses() };
    let mut report = match format.spec().writer {
        _ if options.map == Map::Minimap => export.single_file(target::check_picture, maps::write_minimap)?,
        Writer::Table(write) => export.single_file(|path| target::check_file(path, format), write)?,
        Writer::Mesh { write, .. } => export.with_sidecars(|plan, batch, report| {
            let mesh = ground_mesh::build(&subject, options.simplify, progress)
                .map_err(|error| FileError::new(path, error))?;
            let within =
                options.simplify.map_or(String::new(), |metres| format!(", within {metres} m of every sample"));
            report.notes.push(format!("{} triangles{within}", mesh.triangle_count()));
            batch.add("", &plan.sidecar(plan.grid.heights.rect()), |out| write(&subject, mesh, progress, out))
        })?,
        Writer::Heightmap { write, .. } => {
            export.with_sidecars(|plan, batch, _| export.add_rasters(plan, batch, write))?
        }
    };
    report.warnings.extend(warnings);
    Ok(report)
}

/// Adds the props if they are asked for, and returns a warning about each thing that the files will lack.
fn gather_models_and_warnings(
    subject: &mut Subject,
    scene: &Scene,
    format: Format,
    options: &ExportOptions,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if options.props {
        let missing = subject.add_props(scene);
        warnings.extend(missing.iter().map(|name| format!("{name:?} was left out, because its mesh is missing")));
    }
    if format.holds_models() {
        let missing = subject.missing_species();
        warnings
            .extend(missing.map(|name| format!("the scattered {name:?} was left out, because its mesh is missing")));
    }
    if !format.is_mesh() && !format.is_table() && !subject.terrain.is_solid(subject.terrain.layout.rect()) {
        warnings.push("its areas do not fill a rectangle; each gap repeats the ground beside it".into());
    }
    let has_holes = || subject.terrain.bands().any(|band| subject.terrain.holes_in(band).is_some());
    if options.map == Map::Heights && !format.is_mesh() && !format.is_table() && has_holes() {
        warnings.push("a heightmap has no holes; --map holes writes their mask".into());
    }
    if subject.is_padding_edited() {
        warnings.push(
            "the padding at +X and +Z differs from the edge, and was left out; to keep it, crop to the whole terrain"
                .into(),
        );
    }
    warnings
}

struct Export<'a> {
    subject: &'a Subject,
    path: &'a Path,
    format: Format,
    options: &'a ExportOptions,
    check_unused: CheckUnused<'a>,
    progress: &'a Progress,
    /// How many paged tiles had been lost when the export began.
    losses: usize,
}

impl Export<'_> {
    /// Damage may show only while the ground is read, so this runs after the writing, before any file is put in place.
    fn check_ground(&self) -> Result<(), FileError> {
        let terrain = &self.subject.terrain;
        terrain.check_readable(terrain.layout.cells).map_err(|error| FileError::new(self.path, error))?;
        paging::check_none_lost_since(self.losses).map_err(|error| FileError::new(self.path, error))?;
        self.progress.report("Writing", 1, 1).map_err(|cancelled| FileError::new(self.path, cancelled))
    }

    /// Writes one file with no sidecar.
    fn single_file(
        &self,
        check_target: impl FnOnce(&Path) -> Result<(), FileError>,
        write: fn(&Subject, &mut dyn Write) -> io::Result<String>,
    ) -> Result<Report, FileError> {
        (self.check_unused)(self.path)?;
        check_target(self.path)?;
        let mut contents = String::new();
        let staged = Staged::new(self.path, |out| {
            contents = write(self.subject, out)?;
            Ok(())
        })?;
        self.check_ground()?;
        staged.commit()?;
        Ok(Report { notes: vec![format!("wrote {}: {contents}", self.path.display())], ..Report::default() })
    }

    /// Writes the files that `add_files` adds to a batch, each with its sidecar.
    fn with_sidecars(
        &self,
        add_files: impl FnOnce(&Plan<'_>, &mut Batch<'_>, &mut Report) -> Result<(), FileError>,
    ) -> Result<Report, FileError> {
        let plan =
            Plan::new(self.subject, self.format, self.options).map_err(|error| FileError::new(self.path, error))?;
        let mut batch = Batch::new(self.path, self.format, plan.set, self.check_unused, self.progress);
        let mut report = plan.report();
        add_files(&plan, &mut batch, &mut report)?;
        self.check_ground()?;

        let files = batch.file_count();
        batch.commit(&mut report)?;
        // Terrain3D's names have a minus in place of the underscore, west of the origin.
        let any = if self.options.preset == Some(Preset::Godot) { "*" } else { "_*" };
        let written = if plan.set.is_some() { suffixed(self.path, any) } else { self.path.to_owned() };
        let count = if files > 1 { format!(" ({files} files)") } else { String::new() };
        report.notes.insert(0, format!("wrote {}{count}: {}", written.display(), plan.summary()));
        report.notes.extend(plan.engine_numbers());
        Ok(report)
    }

    /// A class as a part of a file's name, such as `_2_rock`.
    fn suffix_of(&self, class: u8) -> String {
        format!("_{}", self.subject.palette.label(class).replace(|letter: char| !letter.is_alphanumeric(), "_"))
    }

    /// Adds a file for each tile. Masks and splat maps have several for each, and one more if there are holes.
    fn add_rasters(
        &self,
        plan: &Plan<'_>,
        batch: &mut Batch<'_>,
        write_heights: fn(&Raster<'_>, &mut Sink<'_>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let classes = plan.grid.classes_in_use();
        let has_holes = self.options.map.set().is_some() && plan.grid.has_holes();
        for tile in &plan.tiles {
            let sidecar = &plan.sidecar(tile.rect);
            let raster = Raster { grid: &plan.grid, rect: tile.rect, sidecar, progress: self.progress };
            match self.options.map {
                Map::Masks => {
                    for &class in &classes {
                        batch.add(&(self.suffix_of(class) + &tile.suffix), sidecar, |out| {
                            maps::write_mask(&raster, class, out)
                        })?;
                    }
                }
                Map::Splat => {
                    for index in 0..=classes.last().map_or(0, |last| last / 4) {
                        batch.add(&format!("_splat{index}{}", tile.suffix), sidecar, |out| {
                            maps::write_splat(&raster, 4 * index, out)
                        })?;
                    }
                }
                Map::Materials => {
                    for &class in &classes {
                        self.add_material(class, sidecar, batch)?;
                    }
                }
                Map::Holes => batch.add(&tile.suffix, sidecar, |out| maps::write_holes(&raster, out))?,
                Map::Slope => batch.add(&tile.suffix, sidecar, |out| maps::write_slopes(&raster, out))?,
                Map::Normals => batch.add(&tile.suffix, sidecar, |out| maps::write_normals(&raster, out))?,
                Map::Heights | Map::Minimap => batch.add(&tile.suffix, sidecar, |out| write_heights(&raster, out))?,
            }
            if has_holes {
                batch.add(&format!("_holes{}", tile.suffix), sidecar, |out| maps::write_holes(&raster, out))?;
            }
        }
        Ok(())
    }

    /// Adds the maps of a class as they are drawn. A plain class has only its colour.
    fn add_material(&self, class: u8, sidecar: &Sidecar, batch: &mut Batch<'_>) -> Result<(), FileError> {
        let material = &self.subject.materials[usize::from(class)];
        let plain = TextureSet::from_maps(4, |_| None);
        let set = material.sets.as_ref().and_then(|[top, _]| top.get());
        for kind in MapKind::ALL.into_iter().filter(|&kind| set.is_some() || kind == MapKind::Color) {
            let map = set.unwrap_or(&plain).map(kind, material.drawn_colour());
            let ending = if kind == MapKind::Normal { "normal_gl" } else { kind.key() };
            batch.add(&format!("{}_{ending}", self.suffix_of(class)), sidecar, |out| picture::encode_png(&map, out))?;
        }
        Ok(())
    }
}
