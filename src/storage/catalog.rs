//! `catalog.jarvigassets`: the list of a project's models.

use std::path::{Path, PathBuf};

use serde_json::json;
use uuid::Uuid;

use super::{FileError, atomic, json, text};
use crate::level::model::Model;
use crate::level::{Json, read_uuid};

/// Where a project keeps its content.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContentFolder {
    pub project: PathBuf,
    /// Relative to the project, with forward slashes.
    pub content: String,
}

pub(crate) struct Listed {
    pub id: Uuid,
    pub name: String,
    pub source: PathBuf,
    pub triangles: usize,
}

/// Kept as JSON, so that what the engine put there stays.
pub(crate) struct Catalog {
    folder: ContentFolder,
    json: Json,
}

impl ContentFolder {
    pub(crate) fn catalog_file(&self) -> PathBuf {
        self.project.join(&self.content).join("Assets").join("catalog.jarvigassets")
    }
}

/// FNV-1a. How the engine computes its own fingerprints is not known.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Catalog {
    /// A project with no catalog has an empty one.
    pub(crate) fn read(folder: &ContentFolder) -> Result<Self, FileError> {
        let (path, mut json) =
            (folder.catalog_file(), json!({"schema": "jarvig.assets", "format_version": 1, "assets": []}).into());
        if path.exists() {
            let text = text::read(&path, 64 * text::MEGABYTE)?;
            json = json::parse(&text).map_err(|error| FileError::new(&path, error))?.into_owned();
        }
        match (json["schema"].text(), json["format_version"].number(), &json["assets"]) {
            (Some("jarvig.assets"), Some(1.0), Json::List(_)) => Ok(Self { folder: folder.clone(), json }),
            _ => Err(FileError::new(&path, "is not a jarvig.assets catalog of format_version 1 with a list of assets")),
        }
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = Listed> {
        self.json["assets"].items().iter().filter(|asset| asset["kind"].text() == Some("mesh")).filter_map(|asset| {
            Some(Listed {
                id: read_uuid(&asset["id"], "id").ok()?,
                name: asset["name"].text().filter(|name| !name.is_empty()).unwrap_or("Model").to_owned(),
                source: self.folder.project.join(asset["source"].text()?.replace('\\', "/")),
                triangles: asset["triangles"].number().unwrap_or_default() as usize,
            })
        })
    }

    /// Writes a model's file under an unused name, and lists it. [`Self::write`] stores the list.
    pub(crate) fn add(
        &mut self,
        id: Uuid,
        name: &str,
        original: &Path,
        glb: &[u8],
        model: &Model,
    ) -> Result<(), FileError> {
        let stem = name.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "_");
        let numbered = |number| {
            format!(
                "{}/Meshes/{stem}{}.glb",
                self.folder.content,
                if number > 1 { format!("-{number}") } else { String::new() }
            )
        };
        let source = (1..).map(numbered).find(|source| !self.folder.project.join(source).exists()).unwrap_or_default();
        write_file(&self.folder.project.join(&source), glb)?;
        // By way of text, so that an f32 keeps its short spelling.
        let corner =
            |corner: glam::DVec3| corner.to_array().map(|metres| (metres as f32).to_string().parse::<f64>().ok());
        let entry = json!({
            "id": id, "kind": "mesh", "name": name, "source": source, "external_source": original.to_string_lossy(),
            "importer": "jarvig.gltf", "importer_version": 1, "source_fingerprint": format!("{:016x}", fingerprint(glb)),
            "triangles": model.triangle_count(), "submeshes": model.parts.len(),
            "bounds_min": corner(model.bounds.min), "bounds_max": corner(model.bounds.max),
        });
        self.json.list_mut("assets").into_iter().for_each(|assets| assets.push(entry.clone().into()));
        Ok(())
    }

    pub(crate) fn write(&self) -> Result<(), FileError> {
        atomic::make_folder_for(&self.folder.catalog_file())?;
        atomic::write(&self.folder.catalog_file(), |out| json::write(&self.json, out))
    }
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    atomic::make_folder_for(path)?;
    atomic::write(path, |out| out.write_all(bytes))
}
