//! Where a level's settings and backups live, and what the user opened lately.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Editor;
use super::settings::Settings;
use crate::level::Level;
use crate::storage::atomic::Staged;
use crate::storage::{FileError, json, level_file};

pub(crate) const PROJECT_EXTENSION: &str = "jarvigproject";
const RECENT_LEVELS: usize = 10;

/// The folders that depend on who runs the editor, and from where.
#[derive(Clone, Debug)]
pub(crate) struct Places {
    pub current: PathBuf,
    /// Absent for a user with no home.
    pub user: Option<PathBuf>,
}

pub(crate) struct Opened {
    pub editor: Editor,
    /// The level's file, as an absolute path.
    pub path: PathBuf,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Recent {
    version: u32,
    levels: Vec<PathBuf>,
}

/// The project file in a folder.
pub(crate) fn project_file_in(folder: &Path) -> Option<PathBuf> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths.filter(|path| has_extension(path, PROJECT_EXTENSION) || path.ends_with(".jarvigproject")).min()
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Places {
    pub(crate) fn of_process() -> Self {
        let user = directories::ProjectDirs::from("", "", "Landwright").map(|folders| folders.data_dir().to_owned());
        Self { current: std::env::current_dir().unwrap_or_default(), user }
    }

    /// The folder that a level is in, or the current one for a level with no file.
    pub(crate) fn folder_of(&self, level: Option<&Path>) -> PathBuf {
        let folder = self.current.join(level.and_then(Path::parent).unwrap_or(Path::new("")));
        // Resolves `..`, which would lead the search for a project astray.
        if folder.components().any(|part| part.as_os_str() == "..") {
            fs::canonicalize(&folder).unwrap_or(folder)
        } else {
            folder
        }
    }

    /// The nearest folder that has a project file or a `Saved`.
    pub(crate) fn project_of(&self, level: Option<&Path>) -> Option<PathBuf> {
        let is_project = |folder: &&Path| folder.join("Saved").is_dir() || project_file_in(folder).is_some();
        self.folder_of(level).ancestors().find(is_project).map(Path::to_owned)
    }

    fn saved_folder(&self, level: Option<&Path>) -> Option<PathBuf> {
        Some(self.project_of(level).or_else(|| self.user.clone())?.join("Saved"))
    }

    pub(crate) fn settings_file(&self, level: Option<&Path>) -> Option<PathBuf> {
        Some(self.saved_folder(level)?.join("Editor").join("workspace.json"))
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Opened, FileError> {
        let level = level_file::open(path)?;
        let unknown: BTreeSet<_> = level.entities().flat_map(|entity| entity.unknown_components()).collect();
        let kept =
            |name| format!("{}: the component type {name:?} is unknown here, and is kept as it is", path.display());
        let warnings = unknown.into_iter().map(kept).collect();
        Ok(Opened { editor: Editor::new(level), path: self.current.join(path), warnings })
    }

    /// Saves atomically, and keeps the file that it replaces. A backup that fails is only a
    /// warning, which this returns: the new work matters more.
    pub(crate) fn save_level(&self, level: &Level, path: &Path) -> Result<Option<String>, FileError> {
        let staged = Staged::new(path, |out| level_file::write(level, out))?;
        let backup =
            self.saved_folder(Some(path)).zip(path.file_name()).map(|(saved, name)| saved.join("Backup").join(name));
        let warning = backup.and_then(|backup| staged.back_up_old(&backup).err());
        staged.commit()?;
        Ok(warning.map(|error| format!("no backup was kept: {error}")))
    }

    fn recent_file(&self) -> Option<PathBuf> {
        self.user.as_ref().map(|folder| folder.join("recent.json"))
    }

    pub(crate) fn recent_levels(&self) -> Vec<PathBuf> {
        self.recent_file()
            .and_then(|file| json::read_typed::<Recent>(&file).ok())
            .map(|list| list.levels)
            .unwrap_or_default()
    }

    /// Puts a level first in the list, and returns the list.
    pub(crate) fn remember_level(&self, path: &Path) -> Vec<PathBuf> {
        let mut levels = self.recent_levels();
        // JSON cannot hold a path that is not Unicode.
        if let Some(file) = self.recent_file().filter(|_| path.to_str().is_some()) {
            levels.retain(|other| other != path);
            levels.insert(0, path.to_owned());
            levels.truncate(RECENT_LEVELS);
            // The list is a convenience, and not worth an error on top of the open or save.
            json::write_typed(&file, &Recent { version: 1, levels: levels.clone() }).ok();
        }
        levels
    }
}

/// The saved settings, if any. A damaged file is renamed, and the error says so.
pub(crate) fn load_settings(file: &Path) -> Result<Option<Settings>, String> {
    if !file.exists() {
        return Ok(None);
    }
    Settings::read(file).map(Some).map_err(|error| {
        let name = |number| {
            if number == 1 { "workspace.damaged.json".into() } else { format!("workspace.damaged-{number}.json") }
        };
        let aside =
            (1..).map(|number| file.with_file_name(name(number))).find(|path| !path.exists()).unwrap_or_default();
        match fs::rename(file, &aside) {
            Ok(()) => format!("{error}. It was set aside as {}, and the settings start afresh", aside.display()),
            Err(stuck) => format!("{error}. It could not be set aside: {stuck}"),
        }
    })
}
