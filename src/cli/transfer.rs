//! `landwright import` and `landwright export`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{DVec2, IVec2};

use super::values::{place, whole_size};
use super::{Failure, open, report, save};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::import::{Import, placed_beside};
use crate::editor::session::exporting;
use crate::editor::session::project::Places;
use crate::editor::{Editor, UNTITLED};
use crate::export::project::Target;
use crate::export::{ExportOptions, Format, Map, Preset, is_same_file};
use crate::jobs::Progress;
use crate::level::Level;
use crate::storage::heightmap::{ByteOrder, Encoding, ImportOptions, Report};
use crate::storage::{FileError, heightmap};

/// The exit status after Ctrl+C, as shells give it.
const INTERRUPTED: i32 = 130;

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name))
        .map(move |word| choices.iter().find(|(name, _)| *name == word).unwrap_or(&choices[0]).1)
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct ImportRequest {
    /// A heightmap, an archive or a folder. Several are the tiles of one terrain
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL")]
    out: PathBuf,
    /// Add a terrain to this level, rather than start a new one
    #[arg(long, value_name = "LEVEL")]
    into: Option<PathBuf>,
    /// Replace this terrain's base, and keep all that is on it
    #[arg(long, value_name = "TERRAIN", requires = "into")]
    replace: Option<String>,
    /// Take pixels one to one, this far apart, whatever the file says
    #[arg(long, value_name = "M")]
    spacing: Option<f64>,
    /// A pixel's metres along X and Z, whatever the file says
    #[arg(long, value_name = "X,Z", value_parser = place, conflicts_with = "spacing")]
    cell: Option<DVec2>,
    /// Resample to this spacing
    #[arg(long, value_name = "M")]
    resample: Option<f64>,
    /// The heights of the lowest and highest code (default 0,256), or of a float file's 0 and 1
    #[arg(long, value_name = "MIN,MAX", value_parser = place, allow_hyphen_values = true)]
    range: Option<DVec2>,
    /// Multiply the heights
    #[arg(long, value_name = "FACTOR")]
    height_scale: Option<f64>,
    /// What a colour picture holds
    #[arg(long, value_parser = one_of([("grey", Encoding::Grey), ("red-green", Encoding::RedGreen), ("terrain-rgb", Encoding::TerrainRgb), ("terrarium", Encoding::Terrarium)]))]
    encoding: Option<Encoding>,
    /// The channel of an EXR or a picture, or the band of a TIFF, that holds the heights
    #[arg(long, value_name = "NAME", conflicts_with = "encoding")]
    channel: Option<String>,
    /// A headerless file's columns and rows
    #[arg(long, value_name = "WxH", value_parser = whole_size)]
    raw_size: Option<IVec2>,
    /// A headerless file's byte order
    #[arg(long, value_parser = one_of([("le", ByteOrder::Le), ("be", ByteOrder::Be)]))]
    byte_order: Option<ByteOrder>,
    /// The file's first row is the southern one
    #[arg(long)]
    flip_z: bool,
    /// Smooth the terraces of 8-bit heights
    #[arg(long)]
    smooth_steps: bool,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct ExportRequest {
    /// The level to read
    level: PathBuf,
    #[arg(short, long, value_name = "FILE", help = export_file_help())]
    out: PathBuf,
    /// Write the whole level into a folder, for this program. Running it again updates that in place
    #[arg(long, value_name = "TARGET", value_parser = one_of(Target::ALL.map(|target| (target.key(), target))),
        conflicts_with_all = ["terrain", "range", "preset", "map", "tile", "simplify", "props"])]
    project: Option<Target>,
    /// A terrain's name or UUID, if not the first
    #[arg(long)]
    terrain: Option<String>,
    /// The heights of the lowest and highest code (default: the ground's own), or of a float file's 0 and 1
    #[arg(long, value_name = "MIN,MAX", value_parser = place, allow_hyphen_values = true)]
    range: Option<DVec2>,
    /// Follow an engine's conventions, and print the numbers to type into it
    #[arg(long, value_parser = one_of([("unity", Preset::Unity), ("unreal", Preset::Unreal), ("godot", Preset::Godot)]))]
    preset: Option<Preset>,
    /// What to write
    #[arg(long, default_value = "heights", value_parser = one_of([("heights", Map::Heights), ("masks", Map::Masks), ("splat", Map::Splat), ("holes", Map::Holes), ("materials", Map::Materials), ("normals", Map::Normals), ("slope", Map::Slope), ("minimap", Map::Minimap)]))]
    map: Map,
    /// Cut it into tiles of this many quads, which share their edges
    #[arg(long, value_name = "QUADS")]
    tile: Option<i32>,
    /// Leave out triangles, but stay this near every sample
    #[arg(long, value_name = "M")]
    simplify: Option<f64>,
    /// Put the props into a GLB too
    #[arg(long)]
    props: bool,
}

fn export_file_help() -> String {
    format!("The file to write: .{}. With --project, the folder", Vec::from_iter(Format::all_extensions()).join(", ."))
}

/// Shows a bar in a terminal while `work` runs. Ctrl+C stops it with no half-written file left.
fn watched<T>(work: impl FnOnce(&Progress) -> Result<T, Failure>) -> Result<T, Failure> {
    let progress = Arc::new(Progress::default());
    let handle = progress.clone();
    let (done, ended) = std::sync::mpsc::channel::<()>();
    // Without the handler Ctrl+C still ends the process, only less tidily.
    ctrlc::set_handler(move || if handle.is_cancelled() { std::process::exit(INTERRUPTED) } else { handle.cancel() })
        .ok();
    let result = std::thread::scope(|scope| {
        let progress = &*progress;
        scope.spawn(move || {
            let style = indicatif::ProgressStyle::with_template("{msg:18} {wide_bar} {percent:>3}%");
            let bar = indicatif::ProgressBar::new(100)
                .with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()));
            while ended.recv_timeout(Duration::from_millis(150)) == Err(RecvTimeoutError::Timeout) {
                let (stage, share) = progress.state();
                bar.set_message(stage);
                bar.set_position((share * 100.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _ends_the_bar = done;
        work(progress)
    });
    if result.is_err() && progress.is_cancelled() {
        report("cancelled", "nothing was written");
        std::process::exit(INTERRUPTED);
    }
    result
}

fn told(file: &std::path::Path, Report { notes, warnings }: Report) -> String {
    warnings.iter().for_each(|warning| report("warning", format!("{}: {warning}", file.display())));
    notes.iter().map(|note| format!("{note}\n")).collect()
}

pub(crate) fn import(places: &Places, request: ImportRequest) -> Result<String, Failure> {
    let ImportRequest {
        files,
        out,
        into,
        replace,
        spacing,
        cell,
        resample,
        range,
        height_scale,
        encoding,
        channel,
        raw_size,
        byte_order,
        flip_z,
        smooth_steps,
    } = request;
    let options = ImportOptions {
        spacing,
        cell,
        resample,
        range: range.map(Into::into),
        height_scale,
        encoding,
        channel,
        raw_size,
        byte_order,
        flip_z,
        smooth_steps,
    };
    let file = heightmap::name_of(&files).to_owned();
    if files
        .iter()
        .flat_map(|file| [file.clone(), heightmap::sidecar::path_for(file)])
        .any(|input| is_same_file(&input, &out))
    {
        return Err(FileError::new(&out, "is the import's own input; name a .jarviglevel to write").into());
    }
    let stem = |path: &PathBuf| path.file_stem().map_or(UNTITLED.into(), |stem| stem.to_string_lossy().into_owned());
    let (mut editor, name) = match &into {
        Some(level) => (open(places, level)?.editor, stem(&file)),
        None => (Editor::new(Level::new(&stem(&out))?), "Terrain".to_owned()),
    };

    let report = watched(|progress| {
        let imported = Arc::new(heightmap::import(&files, &options, progress)?);
        let import = Import { file: None, files, name: Some(name), replace, options, read: Some(imported.clone()) };
        let placed = editor.level().place_by_georeference(&imported.heightfield)?.filter(|_| import.replace.is_none());
        editor
            .apply(&Edit::Import(import).into())
            .map_err(|fault| FileError::new(into.as_ref().unwrap_or(&file), fault))?;
        progress.report("Saving", 0, 1)?;
        let replaces_another = out.exists() && !into.as_ref().is_some_and(|into| is_same_file(into, &out));
        save(places, &editor, &out)?;
        let mut report = imported.report.clone();
        if let Some(backup) = places.backup_of(&out).filter(|backup| replaces_another && backup.exists()) {
            report.warnings.push(format!("{} held a level, which is now {}", out.display(), backup.display()));
        }
        report.notes.extend(placed.map(|(_, neighbour)| placed_beside(&neighbour)));
        report.warnings.extend(editor.take_warnings());
        report.notes.insert(0, format!("imported {}: {}", file.display(), imported.summary()));
        Ok(report)
    })?;
    Ok(told(&file, report))
}

pub(crate) fn export(places: &Places, request: ExportRequest) -> Result<String, Failure> {
    let ExportRequest { level, out, project, terrain, range, preset, map, tile, simplify, props } = request;
    let editor = open(places, &level)?.editor;
    if let Some(target) = project {
        let report =
            watched(|progress| Ok(exporting::export_project(editor.level(), &editor.assets, target, &out, progress)?))?;
        return Ok(told(&out, report));
    }
    let options = ExportOptions { map, range: range.map(Into::into), preset, tile, simplify, props };
    let (id, ..) = editor.level().find_terrain(terrain.as_deref()).map_err(|fault| FileError::new(&level, fault))?;
    if terrain.is_none() && editor.level().terrains().len() > 1 {
        report(
            "warning",
            format!("{}: has several terrains, and the first is exported; --terrain picks another", level.display()),
        );
    }
    let report =
        watched(|progress| Ok(exporting::export(editor.level(), &editor.assets, id, &out, &options, progress)?))?;
    Ok(told(&out, report))
}
