//! `catalog.jarvigassets`: the list of a project's models.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use uuid::Uuid;

use super::lock::FolderLock;
use super::{FileError, atomic, json, text};
use crate::assets::model::{Model, short_spelling};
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
    /// The path that it was imported from. The engine notes that, and Landwright does not, since the catalog is shared.
    pub external_source: String,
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

/// FNV-1a, as the engine computes it.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Catalog {
    /// A project with no catalog has an empty one.
    pub(crate) fn read(folder: &ContentFolder) -> Result<Self, FileError> {
        let path = folder.catalog_file();
        let mut json = listing(&[]);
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
                external_source: asset["external_source"].text().unwrap_or_default().to_owned(),
            })
        })
    }

    /// Reads, changes and writes the catalog while no other Landwright can, so that no entry is lost.
    pub(crate) fn edit(
        folder: &ContentFolder,
        change: impl FnOnce(&mut Self) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let path = folder.catalog_file();
        atomic::make_folder_for(&path)?;
        let _lock = FolderLock::take(atomic::folder_of(&path))?;
        let mut catalog = Self::read(folder)?;
        let before = catalog.json.clone();
        change(&mut catalog)?;
        if catalog.json == before && path.exists() {
            return Ok(());
        }
        atomic::write(&path, |out| json::write(&catalog.json, out))
    }

    fn entries_mut(&mut self, id: Uuid) -> impl Iterator<Item = &mut Json> {
        let assets = self.json.list_mut("assets").into_iter().flatten();
        assets.filter(move |asset| read_uuid(&asset["id"], "id").is_ok_and(|listed| listed == id))
    }

    /// Writes a model's file, and adds its entry or brings that up to date.
    ///
    /// The file's name ends in the start of the id, so different models of one name never meet in a merge. A
    /// variant has a tag of its own besides.
    pub(crate) fn put(
        &mut self,
        id: Uuid,
        (name, variant): (&str, Option<String>),
        glb: &[u8],
        model: &Model,
    ) -> Result<(), FileError> {
        let tag = id_tag(id);
        let letters = name.trim_end_matches(&tag).trim_end().chars().take(40);
        let stem: String = letters.map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' }).collect();
        let [name, tag] =
            variant.map_or([name.into(), tag.clone()], |it| [format!("{name} {it}"), format!("{tag}-{it}")]);
        let source = format!("{}/Meshes/{stem}-{tag}.glb", self.folder.content);
        write_file(&self.folder.project.join(&source), glb)?;
        let entry = Json::from(entry(id, &name, &source, glb, model));
        let mut is_listed = false;
        for listed in self.entries_mut(id) {
            listed.merge(entry.clone());
            is_listed = true;
        }
        if !is_listed && let Some(assets) = self.json.list_mut("assets") {
            assets.push(entry);
        }
        Ok(())
    }

    pub(crate) fn move_last(&mut self, id: Uuid) {
        if let Some(assets) = self.json.list_mut("assets") {
            assets.sort_by_key(|asset| read_uuid(&asset["id"], "id").is_ok_and(|listed| listed == id));
        }
    }

    pub(crate) fn forget_external_source(&mut self, id: Uuid) {
        for listed in self.entries_mut(id) {
            listed.set("external_source", json!(""));
        }
    }
}

/// A model's entry. `source` is its file, counted from the project.
pub(crate) fn entry(id: Uuid, name: &str, source: &str, glb: &[u8], model: &Model) -> Value {
    let corner = |corner: glam::DVec3| corner.as_vec3().to_array().map(short_spelling);
    json!({
        "id": id, "kind": "mesh", "name": name, "source": source, "external_source": "",
        "importer": "jarvig.gltf", "importer_version": 1,
        "source_fingerprint": format!("{:016x}", fingerprint(glb)),
        "triangles": model.triangle_count(), "submeshes": model.parts.len(),
        "bounds_min": corner(model.bounds.min), "bounds_max": corner(model.bounds.max),
    })
}

/// A whole catalog.
pub(crate) fn listing(entries: &[Value]) -> Json {
    json!({"schema": "jarvig.assets", "format_version": 1, "assets": entries}).into()
}

/// The first eight digits of an id, which tell models of one name apart.
pub(crate) fn id_tag(id: Uuid) -> String {
    format!("{:08x}", id.as_fields().0)
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    atomic::make_folder_for(path)?;
    atomic::write(path, |out| out.write_all(bytes))
}
