//! `*.jarvigproject`, and the folders around it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::catalog::{Catalog, ContentFolder};
use super::world::Ledger;
use super::{FileError, atomic, has_extension, json, text};
use crate::level::{Json, Level, extension};

pub(crate) const EXTENSION: &str = "jarvigproject";
pub(crate) const CONTENT: &str = "Content";
const STARTUP_LEVEL: &str = "Content/Levels/Main.jarviglevel";
/// The engine does without the file, but not without its path.
const SETTINGS: &str = "Config/Project.jarvigsettings";
/// The folders that belong to one user's machine.
const IGNORED: [&str; 2] = ["Saved/", "Intermediate/"];

/// The fields of a project file that Landwright uses.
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

/// The project file in a folder.
pub(crate) fn find_in(folder: &Path) -> Option<PathBuf> {
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths.filter(|path| has_extension(path, EXTENSION) || path.ends_with(".jarvigproject")).min()
}

pub(crate) fn read(path: &Path) -> Result<Project, FileError> {
    let stored: Stored = json::read_typed(path)?;
    let folder: &Path = path.parent().unwrap_or(path);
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
    Catalog::edit(&ContentFolder { project: folder.into(), content: CONTENT.into() }, |_| Ok(()))?;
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
    Ledger::default().stage(level, &level_path, None)?.commit()?;
    ignore_local_folders(&folder.join(".gitignore"))?;
    json::write_typed(
        path,
        &contents(uuid::Uuid::new_v4(), &path.file_stem().unwrap_or_default().to_string_lossy(), STARTUP_LEVEL),
    )
}

/// A project file with the usual folders.
pub(crate) fn contents(id: uuid::Uuid, name: &str, startup_level: &str) -> serde_json::Value {
    json!({
        "schema": "jarvig.project",
        "format_version": 1,
        "project_uuid": id,
        "display_name": name,
        "engine_version": "0.1.0",
        "startup_level": startup_level,
        "content_directory": CONTENT,
        "saved_directory": "Saved",
        "config_directory": "Config",
        "intermediate_directory": "Intermediate",
        "settings": SETTINGS,
    })
}

/// A file that is there already keeps its lines.
fn ignore_local_folders(gitignore: &Path) -> Result<(), FileError> {
    let mut bytes = if gitignore.exists() { text::read_bytes(gitignore, 16 * text::MEGABYTE)? } else { Vec::new() };
    let old = text::decode_lossy(&bytes).into_owned();
    for folder in IGNORED.into_iter().filter(|folder| !old.lines().any(|line| line.trim() == *folder)) {
        if bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b'\n');
        }
        bytes.extend(format!("{folder}\n").bytes());
    }
    atomic::write(gitignore, |out| out.write_all(&bytes))
}

/// Landwright 0.1 wrote `settings` as an object, and the engine refuses all but a path. Returns a notice if it
/// changed the file. A file that is no project is left for [`read`] to report.
pub(crate) fn mend(path: &Path) -> Result<Option<String>, FileError> {
    let Ok(text) = read(path).and_then(|_| text::read(path, 16 * text::MEGABYTE)) else { return Ok(None) };
    let mut project = json::parse(&text).map_err(|error| FileError::new(path, error))?.into_owned();
    let old = project["settings"].clone();
    if !matches!(old, Json::Object(_)) {
        return Ok(None);
    }
    project.replace("settings", json!(SETTINGS));
    if !old.entries().is_empty() {
        extension::edit(&mut project, |own| own.set("settings", old));
    }
    atomic::write(path, |out| json::write(&project, out))?;
    Ok(Some(format!("{}: was mended so that JARVIG opens it: settings is now \"{SETTINGS}\"", path.display())))
}
