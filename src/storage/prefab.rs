//! `*.lwprefab`: a group that levels hold copies of.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::catalog::ContentFolder;
use super::{FileError, atomic, clipboard, json, text};
use crate::level::arrange::Loose;
use crate::level::extras::PrefabLink;
use crate::level::{Fault, Json, Level, typed};

pub(crate) const EXTENSION: &str = "lwprefab";
const SCHEMA: &str = "landwright.prefab";
const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 256 * text::MEGABYTE;

pub(crate) struct Prefab {
    pub link: PrefabLink,
    /// The group, and then all that is in it.
    pub entities: Vec<Loose>,
}

impl ContentFolder {
    pub(crate) fn prefabs(&self) -> PathBuf {
        self.project.join(&self.content).join("Prefabs")
    }
}

/// The prefabs in a folder, by name.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut all = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == EXTENSION)));
    all.sort();
    all
}

fn parse(text: &str) -> Result<(Vec<Loose>, u64), Fault> {
    let root = json::parse_versioned(text, SCHEMA, VERSION)?;
    let stored: Vec<Value> = typed(root["entities"].to_value()).map_err(|fault| fault.inside("entities"))?;
    let mut entities = clipboard::read(&stored)?;
    entities.sort_by_key(|(entity, _)| entity.parent.is_some());
    let tops = Vec::from_iter(entities.iter().filter(|(entity, _)| entity.parent.is_none()));
    if !matches!(tops[..], [(top, _)] if top.is_group()) || entities.iter().any(|(_, terrain)| terrain.is_some()) {
        return Err(Fault::at("entities", "must be one group, with no terrain in it"));
    }
    let ids = std::collections::BTreeSet::from_iter(entities.iter().map(|(entity, _)| entity.id));
    if let Some((orphan, _)) = entities.iter().find(|(it, _)| it.parent.is_some_and(|parent| !ids.contains(&parent))) {
        return Err(Fault::at(&orphan.name, "has a parent that is not in the prefab"));
    }
    // This finds a cycle, a repeated UUID, and what the engine would refuse.
    Level::new("Prefab")?.adopt(entities.clone())?;
    Ok((entities, root["entities"].digest()))
}

impl Prefab {
    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let (entities, hash) =
            parse(&text::read(path, MAX_FILE_BYTES)?).map_err(|fault| FileError::new(path, fault))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { link: PrefabLink { name, hash: format!("{hash:016x}") }, entities })
    }

    /// It replaces no other kind of file.
    pub(crate) fn write(entities: &[Loose], path: &Path) -> Result<(), FileError> {
        if path.metadata().is_ok_and(|file| file.len() > 0) && Self::read(path).is_err() {
            return Err(FileError::new(path, "is not a prefab, so it was not replaced; choose another name"));
        }
        let mut root = Json::from(json!({"schema": SCHEMA, "version": VERSION}));
        root.merge(clipboard::write(entities).map_err(|fault| FileError::new(path, fault))?.into());
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| FileError::new(path, error))?;
        atomic::write(path, |out| json::write(&root, out))
    }
}
