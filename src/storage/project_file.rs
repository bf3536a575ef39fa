//! `*.jarvigproject`, and the folders around it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::catalog::{Catalog, ContentFolder};
use super::{FileError, atomic, json, level_file};
use crate::level::Level;

pub(crate) const EXTENSION: &str = "jarvigproject";
pub(crate) const CONTENT: &str = "Content";
const STARTUP_LEVEL: &str = "Content/Levels/Main.jarviglevel";

/// The fields that we use. The file itself is never rewritten.
#[derive(Deserialize)]
struct Stored {
    schema: String,
    format_version: u32,
    startup_level: String,
    content_directory: Option<String>,
}

pub(crate) struct Project {
    pub startup_level: PathBuf,
    pub content: ContentFolder,
}

pub(crate) fn read(path: &Path) -> Result<Project, FileError> {
    let (stored, folder): (Stored, &Path) = (json::read_typed(path)?, path.parent().unwrap_or(path));
    if (stored.schema.as_str(), stored.format_version) != ("jarvig.project", 1) {
        let cause = format!(
            "is {} version {}, and Landwright reads jarvig.project version 1",
            stored.schema, stored.format_version
        );
        return Err(FileError::new(path, cause));
    }
    let content: String =
        stored.content_directory.map_or(CONTENT.into(), |name| name.replace('\\', "/").trim_end_matches('/').into());
    let content = if content.is_empty() { ".".into() } else { content };
    Ok(Project {
        startup_level: folder.join(stored.startup_level.replace('\\', "/")),
        content: ContentFolder { project: folder.into(), content },
    })
}

/// Writes a project around `path`, with `level` to start from. It replaces nothing.
pub(crate) fn create(path: &Path, level: &Level) -> Result<(), FileError> {
    let folder = path.parent().unwrap_or(path);
    let level_path = folder.join(STARTUP_LEVEL);
    if let Some(existing) = [path, &level_path].into_iter().find(|path| path.exists()) {
        return Err(FileError::new(existing, "already exists; choose another folder for the new project"));
    }
    let catalog = Catalog::read(&ContentFolder { project: folder.into(), content: CONTENT.into() })?;
    for name in [
        "Content/Levels",
        "Content/Meshes",
        "Config",
        "Intermediate",
        "Saved/Autosaves",
        "Saved/Backup",
        "Saved/Editor",
    ] {
        atomic::make_folder_for(&folder.join(name).join("file"))?;
    }
    atomic::write(&level_path, |out| level_file::write(level, out))?;
    catalog.write()?;
    let project = json!({
        "schema": "jarvig.project", "format_version": 1, "project_uuid": uuid::Uuid::new_v4(),
        "display_name": path.file_stem().unwrap_or_default().to_string_lossy(), "engine_version": "0.1.0",
        "startup_level": STARTUP_LEVEL, "content_directory": CONTENT, "saved_directory": "Saved",
        "config_directory": "Config", "intermediate_directory": "Intermediate", "settings": {},
    });
    json::write_typed(path, &project)
}
