//! What a save may replace: a level, and that level's own areas.

use std::path::Path;

use super::{Manifests, area_file, areas_folder, is_area_name};
use crate::storage::{FileError, companion, level_file};

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// For a path other than the one that the level was read from.
pub(super) fn check(path: &Path, manifests: &Manifests) -> Result<(), FileError> {
    let refuse = |path: &Path, cause: &str| Err(FileError::new(path, format!("{cause}, so nothing was written")));
    if has_extension(path, companion::EXTENSION) {
        return refuse(path, "is named as a level's companion");
    }
    let is_in_areas =
        path.parent().and_then(Path::to_str).is_some_and(|it| it.ends_with(".areas") || it.ends_with("_areas"));
    if is_in_areas && path.file_name().and_then(|name| name.to_str()).is_some_and(is_area_name) {
        return refuse(path, "is an area of another level");
    }
    if path.is_file() {
        let head = level_file::peek(path).unwrap_or_default();
        // A damaged level may be replaced too, and its backup is kept.
        let could_be_level = head.contains("jarvig.level") || head.starts_with(level_file::LFS_POINTER);
        if head.is_empty() || has_extension(path, level_file::EXTENSION) && could_be_level || level_file::is_level(path)
        {
            return Ok(());
        }
        return refuse(path, "is there already and is not a level");
    }
    // Areas without a main file here may be those of one that was renamed.
    for (&id, manifest) in manifests {
        for &key in &manifest.files {
            let file = areas_folder(path).join(manifest.file_name(key));
            if level_file::peek_uuid(&file).is_some_and(|found| found != area_file::level_uuid(id, key)) {
                return refuse(&file, "is an area of another level; move or delete its folder");
            }
        }
    }
    Ok(())
}
