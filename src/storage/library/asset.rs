//! One model of a project, and how its id and its file come about.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::Vec3Swizzles;
use uuid::Uuid;

use crate::assets::import_settings::{ImportSettings, Outline};
use crate::assets::model::Model;
use crate::level::Fault;
use crate::storage::models::{engine_form, engine_rules, glb, pack, read};
use crate::storage::{FileError, catalog};
use crate::terrain::surface_settings::{Foot, Species};

pub(crate) struct Asset {
    pub id: Uuid,
    pub name: String,
    pub triangles: usize,
    /// Its place in the catalog, if it was listed when the level was opened.
    pub(super) rank: Option<usize>,
    /// Its file in the project, the file that it was imported from, or a built-in model's name.
    pub(super) source: PathBuf,
    /// An import's file, as a project will hold it.
    pub(super) glb: Option<Arc<[u8]>>,
    pub(super) model: OnceLock<Result<Arc<Model>, FileError>>,
}

impl Asset {
    pub(super) fn imported(id: Uuid, name: String, source: PathBuf, glb: Vec<u8>, model: Model) -> Self {
        let triangles = model.triangle_count();
        Self { id, name, triangles, rank: None, source, glb: Some(glb.into()), model: Ok(model.into()).into() }
    }

    /// The first call reads its file.
    pub(crate) fn model(&self) -> Result<&Arc<Model>, &FileError> {
        let read = || read_for_project(self.id, &self.source).map(|(_, model)| Arc::new(model));
        self.model.get_or_init(read).as_ref()
    }

    pub(super) fn file(&self) -> Result<Cow<'_, [u8]>, FileError> {
        let read = || pack::pack_within(&self.source, pack::MAX_STORED_BYTES).map(Cow::Owned);
        self.glb.as_deref().map_or_else(read, |glb| Ok(Cow::Borrowed(glb)))
    }

    /// Its file as the engine reads it.
    pub(crate) fn engine_file(&self) -> Result<Cow<'_, [u8]>, FileError> {
        let read = || read_for_project(self.id, &self.source).map(|(glb, _)| Cow::Owned(glb));
        self.glb.as_deref().map_or_else(read, |glb| Ok(Cow::Borrowed(glb)))
    }

    /// A model as its file has it.
    pub(crate) fn without_settings(&self) -> Result<Arc<Model>, FileError> {
        match self.model() {
            Ok(model) if model.settings == ImportSettings::default() => Ok(model.clone()),
            _ => {
                read::without_settings(&self.file()?).map(Arc::new).map_err(|cause| FileError::new(&self.source, cause))
            }
        }
    }

    /// Whether a text is the UUID of any variant of this model.
    pub(crate) fn is_named_by(&self, model: &str) -> bool {
        model.parse().is_ok_and(|id| Family::of(id) == Family::of(self.id))
    }

    /// What a terrain notes of it. Instances are stored by their model's UUID, so it keeps that of `old`.
    pub(crate) fn species(&self, old: Option<&Species>) -> Result<Species, Fault> {
        let mesh = self.model().map_err(Fault::new)?;
        let id = self.id.to_string();
        let model = old.map_or(id.clone(), |old| old.model.clone());
        let variant = (id != model).then_some(id);
        Ok(Species { variant, ..species_of(model, &self.name, mesh, Some(mesh.foot())) }.with_settings_of(old))
    }

    /// What was inferred about it on its way in.
    pub(super) fn remarks(&self) -> Vec<String> {
        let Ok(model) = self.model() else { return Vec::new() };
        let outline = Outline::of(model.positions());
        let scale = model.likely_settings().scale;
        let largest = outline.size().max_element();
        let remarks = [
            (!model.coarser.is_empty()).then(|| format!("has {} levels of detail", model.coarser.len() + 1)),
            model.collision.as_ref().map(|_| "has a shape of its own for collision".into()),
            (scale != 1.0).then(|| format!("is {largest:.0} m across; if its unit is not the metre, give it a scale such as {scale} with set_model")),
        ];
        remarks.into_iter().flatten().map(|remark| format!("{}: {remark}", self.name)).collect()
    }
}

pub(super) fn species_of(model: String, name: &str, mesh: &Model, foot: Option<Foot>) -> Species {
    let [min, max] = [mesh.bounds.min, mesh.bounds.max].map(|corner| corner - foot.unwrap_or_default().at);
    let [radius, height] = [min.abs().max(max.abs()).xz().max_element(), max.y].map(|it| (it * 100.0).ceil() / 100.0);
    Species { model, name: name.into(), radius, height, foot, ..Species::default() }
}

/// The bits of an id that the variants of one model share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Family(u128);

/// A variant's id has a hash of its settings in these bits, where that of an import has none.
const SETTINGS_BITS: u128 = 0x3fff_ffff << 32;
/// Those that say what kind of UUID it is.
const KIND_BITS: u128 = 0xf << 76 | 0b11 << 62;

impl Family {
    pub(super) fn of(id: Uuid) -> Self {
        Self(id.as_u128() & !SETTINGS_BITS & !KIND_BITS)
    }
}

impl std::fmt::Display for Family {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:032x}", self.0)
    }
}

pub(super) fn variant_id(id: Uuid, settings: ImportSettings) -> Uuid {
    let hash = xxhash_rust::xxh3::xxh3_64(serde_json::json!(settings).to_string().as_bytes());
    let bits = Family::of(id).0 | (u128::from(hash | 1) << 32) & SETTINGS_BITS;
    uuid::Builder::from_custom_bytes(bits.to_be_bytes()).into_uuid()
}

pub(super) fn is_variant(id: Uuid) -> bool {
    is_ours(id) && id.as_u128() & SETTINGS_BITS != 0
}

/// What tells a variant's entry in the catalog, and its file, from the others of its model.
pub(super) fn variant_tag(id: Uuid) -> Option<String> {
    is_variant(id).then(|| format!("{:08x}", (id.as_u128() & SETTINGS_BITS) >> 32))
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

/// Whether two texts are the UUIDs of variants of one model.
pub(crate) fn is_same_model(a: &str, b: &str) -> bool {
    a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b)| Family::of(a) == Family::of(b))
}
