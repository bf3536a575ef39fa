//! Exports a whole level into a folder, for one engine.
//!
//! `contents` gathers the scene, and a `survey` of each terrain finds what its tiles hold. One of the `engines` then
//! writes files in units, each with a hash of its inputs. `folder` skips the units that have not changed, and moves
//! the others in together.

mod contents;
mod decal;
mod engines;
mod error;
mod folder;
mod ground;
mod identity;
mod job;
mod layer;
mod manifest;
mod mesh;
mod moves;
mod names;
mod overlays;
mod pieces;
mod report;
mod samples;
mod start;
mod surface;
mod survey;
mod target;
mod tile;
mod workers;

use std::path::Path;

pub(crate) use target::Target;

use self::contents::Contents;
use self::error::{ProjectError, Result};
use self::folder::Folder;
use self::job::Job;
use self::survey::Survey;
use super::pictures::Pictures;
use crate::grid::paging;
use crate::jobs::Progress;
use crate::level::Fault;
use crate::scene::Scene;
use crate::storage::FileError;
use crate::storage::heightmap::Report;
use crate::storage::library::AssetLibrary;

/// A failure or a cancel leaves the folder as it was.
pub(crate) fn export_project(
    scene: &Scene,
    assets: &AssetLibrary,
    target: Target,
    path: &Path,
    progress: &Progress,
) -> std::result::Result<Report, FileError> {
    export(scene, assets, target, path, progress).map_err(|error| match error {
        ProjectError::File(error) => error,
        other => FileError::new(path, other),
    })
}

fn export(scene: &Scene, assets: &AssetLibrary, target: Target, path: &Path, progress: &Progress) -> Result<Report> {
    let losses = paging::losses();
    let check_ground = || -> Result<()> {
        scene.level().check_readable().map_err(Fault::new)?;
        Ok(paging::check_none_lost_since(losses).map_err(Fault::new)?)
    };
    check_ground()?;
    let engine = engines::of(target);
    let origin = (engine.origin)(scene.level())?;
    let folder = Folder::open(path, target, scene.level().name())?;
    let output = folder.output();
    let contents = Contents::new(scene, origin);
    let survey = |ground| Survey::of(ground, (engine.tile_side)(ground), output, progress);
    let surveys = contents.grounds.iter().map(survey).collect::<Result<Vec<_>>>()?;
    let job = Job { contents: &contents, surveys: &surveys, assets, output, pictures: &Pictures::default(), progress };
    let mut advice = (engine.write)(&job)?;
    let inventory = report::inventory(&job);
    advice.limits.extend(report::common_limits(&job, target)?);
    if origin.rotation.xyz().length() > 1e-7 {
        advice.limits.push("its terrain cannot be turned, so the whole level is turned with it".into());
    } else if origin.position.length() > 1e-6 {
        let [x, _, z] = (-origin.position).to_array().map(|metres| (metres * 1e3).round() / 1e3 + 0.0);
        advice
            .limits
            .push(format!("its grid is fixed, so the whole level is moved by {x} m along X and {z} m along Z"));
    }
    // Damage may show only while the ground is read.
    check_ground()?;
    progress.report("Moving the files in", 1, 1)?;
    let replaced = folder.last_level().filter(|&last| last != contents.name()).map(str::to_owned);
    let mut report = report::report(path, target, inventory, &folder.commit()?, advice);
    report.warnings.extend(replaced.map(|last| format!("held an export of {last:?}, which this one has replaced")));
    report
        .warnings
        .extend(contents.missing.iter().map(|name| format!("{name:?} was left out, because its mesh is missing")));
    Ok(report)
}

#[test]
fn a_cancelled_export_leaves_nothing() {
    let plan = crate::level::TerrainPlan { size_m: glam::DVec2::splat(64.0), ..Default::default() };
    let assets = AssetLibrary::default();
    let scene = Scene::new(&crate::level::Level::with_terrain("a", plan).unwrap(), &assets);
    let home = tempfile::tempdir().unwrap();
    let progress = Progress::default();
    let refusal = std::thread::scope(|scope| {
        let export =
            scope.spawn(|| export_project(&scene, &assets, Target::Godot, &home.path().join("a/b"), &progress));
        while progress.state().0 != "Writing materials" && !export.is_finished() {
            std::thread::yield_now();
        }
        progress.cancel();
        export.join().unwrap().unwrap_err()
    });
    assert!(refusal.to_string().ends_with("cancelled") && home.path().read_dir().unwrap().count() == 0, "{refusal}");
}
