//! Exports from the open level, and keeps them off the files of a project.

use std::path::Path;

use uuid::Uuid;

use super::project::Places;
use crate::export::project::Target;
use crate::export::{self, ExportOptions};
use crate::jobs::{Progress, catch_panic};
use crate::level::Level;
use crate::scene::Scene;
use crate::storage::catalog::Catalog;
use crate::storage::heightmap::Report;
use crate::storage::library::AssetLibrary;
use crate::storage::{FileError, has_extension};

/// Refuses to replace a model or a picture that belongs to a project, wherever the path's links lead.
pub(crate) fn check_not_an_asset(path: &Path) -> Result<(), FileError> {
    let Ok(real) = std::fs::canonicalize(path) else { return Ok(()) };
    let content = Places { current: Default::default(), user: None }.content_of(&real);
    let is_model = has_extension(&real, "glb")
        && Catalog::read(&content).is_ok_and(|it| it.models().any(|model| export::is_same_file(&model.source, &real)));
    // A project's picture has a checksum in its name, such as `grass-0f3a19c2.png`.
    let stem = real.file_stem().unwrap_or_default().to_string_lossy();
    let has_checksum =
        stem.rsplit_once('-').is_some_and(|(_, end)| end.len() == 8 && u32::from_str_radix(end, 16).is_ok());
    let is_picture = has_checksum && real.parent().is_some_and(|folder| folder.ends_with("Textures"));
    if is_model || is_picture {
        let kind = if is_model { "model" } else { "picture" };
        return Err(FileError::new(
            path,
            format!("is a {kind} of the project, so it was not replaced; choose another name"),
        ));
    }
    Ok(())
}

pub(crate) fn export(
    level: &Level,
    assets: &AssetLibrary,
    terrain: Uuid,
    path: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Report, FileError> {
    catch_panic(|| {
        export::export_terrain(&Scene::new(level, assets), terrain, path, options, &check_not_an_asset, progress)
    })
    .map_err(|cause| FileError::new(path, cause))?
}

pub(crate) fn export_project(
    level: &Level,
    assets: &AssetLibrary,
    target: Target,
    folder: &Path,
    progress: &Progress,
) -> Result<Report, FileError> {
    catch_panic(|| export::project::export_project(&Scene::new(level, assets), assets, target, folder, progress))
        .map_err(|cause| FileError::new(folder, cause))?
}
