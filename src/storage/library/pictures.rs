//! The pictures of a project: the textures of paint classes, decals, and reference images.
//!
//! A level names them, and they are kept in `Content/Textures`. Like a model, an imported picture
//! stays in memory until the level is saved.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::locked;
use crate::assets::model::Texture;
use crate::level::Level;
use crate::storage::catalog::{self, ContentFolder};
use crate::storage::{FileError, picture};

struct Picture {
    file: Vec<u8>,
    texture: Arc<Texture>,
}

#[derive(Default)]
pub(crate) struct Pictures(Mutex<HashMap<String, Picture>>);

fn used(level: &Level) -> impl Iterator<Item = &str> {
    level.entities().flat_map(|entity| entity.pictures()).collect::<BTreeSet<_>>().into_iter()
}

/// A name from a level is never a path.
fn file_of(folder: &ContentFolder, name: &str) -> PathBuf {
    folder.project.join(&folder.content).join("Textures").join(name.replace(['/', '\\', ':'], "_"))
}

impl Pictures {
    pub(crate) fn get(&self, name: &str) -> Option<Arc<Texture>> {
        locked(&self.0).get(name).map(|picture| picture.texture.clone())
    }

    /// Returns the picture's name, which follows from its contents.
    pub(crate) fn import(&self, path: &Path) -> Result<String, FileError> {
        let (file, texture) = picture::read(path)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem: String = stem.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
        let extension = if file.starts_with(b"\x89PNG") { "png" } else { "jpg" };
        let name = format!("{stem}-{:08x}.{extension}", catalog::fingerprint(&file) >> 32);
        locked(&self.0).entry(name.clone()).or_insert(Picture { file, texture: Arc::new(texture) });
        Ok(name)
    }

    /// Reads the pictures that `level` uses. Returns a warning for each that cannot be read.
    pub(crate) fn load(&self, folder: &ContentFolder, level: &Level) -> Vec<String> {
        let load = |name: &str| {
            let (file, texture) = picture::read(&file_of(folder, name))?;
            locked(&self.0).insert(name.to_owned(), Picture { file, texture: Arc::new(texture) });
            Ok::<_, FileError>(())
        };
        used(level).filter_map(|name| load(name).err()).map(|error| format!("{error}. It is not drawn")).collect()
    }

    /// Puts the pictures that `level` uses into a project that lacks them.
    pub(crate) fn store(&self, folder: &ContentFolder, level: &Level) -> Result<(), FileError> {
        for (name, path) in used(level).map(|name| (name, file_of(folder, name))).filter(|(_, path)| !path.exists()) {
            let file = locked(&self.0).get(name).map(|picture| picture.file.clone());
            if let Some(file) = file {
                catalog::write_file(&path, &file)?;
            }
        }
        Ok(())
    }
}
