//! The record, in an exported folder, of what Landwright wrote there.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::target::Target;
use crate::storage::{FileError, text};

pub(super) const FILE: &str = ".landwright-export.json";
const SCHEMA: &str = "landwright.project-export";

/// Some files that are made together.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Unit {
    /// A hash of all that they were made from.
    pub key: u64,
    pub files: Vec<String>,
    /// What making them found out, for the files that refer to them.
    pub result: Value,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    schema: String,
    version: u32,
    pub target: Target,
    /// The name of the level.
    pub level: String,
    /// Each file's checksum as it was written. While files are being replaced, it has the old one and the new.
    pub files: BTreeMap<String, Vec<u64>>,
    pub units: BTreeMap<String, Unit>,
}

impl Manifest {
    pub(super) fn new(target: Target, level: &str) -> Self {
        let (files, units) = Default::default();
        Self { schema: SCHEMA.into(), version: 1, target, level: level.into(), files, units }
    }

    /// `None` for a folder that was never exported to.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>, FileError> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let damaged = |cause: String| {
            FileError::new(&path, format!("{cause}; restore it from version control, or export to an empty folder"))
        };
        let manifest: Self = serde_json::from_str(&text::read(&path, 1024 * text::MEGABYTE)?)
            .map_err(|error| damaged(format!("is damaged: {error}")))?;
        if (manifest.schema.as_str(), manifest.version) != (SCHEMA, 1) {
            let Self { schema, version, .. } = manifest;
            return Err(FileError::new(
                &path,
                format!("is {schema} version {version}, and Landwright reads {SCHEMA} version 1"),
            ));
        }
        let leads_out = |file: &&String| !Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        match manifest.files.keys().find(leads_out) {
            Some(file) => Err(damaged(format!("names {file:?}, which is outside its folder"))),
            None => Ok(Some(manifest)),
        }
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), FileError> {
        crate::storage::atomic::write(&folder.join(FILE), |out| Ok(serde_json::to_writer(out, self)?))
    }
}
