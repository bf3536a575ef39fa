//! One model of a project, and how its id and its file come about.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use uuid::Uuid;

use crate::assets::model::Model;
use crate::storage::models::{engine_form, engine_rules, glb, pack, read};
use crate::storage::{FileError, catalog};

pub(crate) struct Asset {
    pub id: Uuid,
    pub name: String,
    pub triangles: usize,
    /// Its file in the project, the file that it was imported from, or a built-in model's name.
    pub(super) source: PathBuf,
    /// An import's file, as a project will hold it.
    pub(super) glb: Option<Vec<u8>>,
    pub(super) model: OnceLock<Result<Arc<Model>, FileError>>,
}

impl Asset {
    /// The first call reads its file.
    pub(crate) fn model(&self) -> Result<&Arc<Model>, &FileError> {
        let read = || read_for_project(self.id, &self.source).map(|(_, model)| Arc::new(model));
        self.model.get_or_init(read).as_ref()
    }
}

/// The id follows from the contents, so a model imported twice, or by two people, is one asset.
pub(super) fn id_of(packed: &[u8]) -> Uuid {
    let bytes = ((u128::from(catalog::fingerprint(packed)) << 64) | packed.len() as u128).to_be_bytes();
    uuid::Builder::from_custom_bytes(bytes).into_uuid()
}

/// Whether Landwright imported it. The engine's ids are random ones.
pub(super) fn is_ours(id: Uuid) -> bool {
    id.get_version() == Some(uuid::Version::Custom)
}

/// An asset's file as a project should hold it, and its model. What the engine imported and reads stays as it is.
pub(super) fn read_for_project(id: Uuid, path: &Path) -> Result<(Vec<u8>, Model), FileError> {
    let file = pack::pack_within(path, pack::MAX_STORED_BYTES)?;
    let is_readable = |(root, binary)| engine_rules::check(&root, binary).is_ok();
    let read = if is_ours(id) || !glb::split(&file).is_ok_and(is_readable) {
        engine_form::prepare(file)
    } else {
        read::read(&file).map(|model| (file, model))
    };
    read.map_err(|cause| FileError::new(path, cause))
}
