//! The meshes that a level's entities share: builtin shapes, and the models of its project.
//!
//! An imported model stays in memory until [`AssetLibrary::store`], so that an import alone writes nothing.

mod asset;
mod factors;
mod mending;
pub(crate) mod pictures;
mod project;
mod variants;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use uuid::Uuid;

pub(crate) use asset::{Asset, is_same_model};

use super::models::{builtin_file, engine_form, engine_rules, pack};
use super::world::Ledger;
use super::{FileError, catalog};
use crate::assets::builtin::BuiltinModel;
use crate::assets::import_settings::ImportSettings;
use crate::assets::model::Model;
use crate::assets::shapes::Shape;
use crate::level::arrange::Loose;
use crate::level::{Entity, Fault};
use crate::terrain::surface_settings::Species;
use asset::{Family, id_of, is_variant, read_for_project, species_of};
use pictures::Pictures;

/// A model's own name, unless another has it. Scripts and exports tell models apart by name.
fn distinct_name(assets: &HashMap<Uuid, Arc<Asset>>, id: Uuid, name: String) -> String {
    if let Some(known) = assets.values().find(|other| Family::of(other.id) == Family::of(id)) {
        known.name.clone()
    } else if assets.values().any(|other| other.name == name) {
        format!("{name} {}", catalog::id_tag(id))
    } else {
        name
    }
}

/// Where a copied entity's model is, so that it can be pasted into another project.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct ModelSource {
    id: Uuid,
    name: String,
    file: String,
    /// Those of a variant whose file is that of the model as it was imported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settings: Option<ImportSettings>,
}

/// It is shared with the threads that import and save.
#[derive(Default)]
pub(crate) struct AssetLibrary {
    shapes: Mutex<HashMap<Shape, Arc<Model>>>,
    /// The built-in models that have become assets, for an entity to name.
    builtin_ids: Mutex<HashMap<BuiltinModel, Uuid>>,
    assets: Mutex<HashMap<Uuid, Arc<Asset>>>,
    /// Each imported file's asset, with the time that the file had.
    imports: Mutex<HashMap<PathBuf, (Option<std::time::SystemTime>, Uuid)>>,
    /// What was inferred about imports, until it is taken.
    remarks: Mutex<Vec<String>>,
    /// The variants that have been chosen since the level was opened.
    choices: Mutex<variants::Choices>,
    pub pictures: Pictures,
    pub ledger: Ledger,
    /// Other versions of the level, from which a merge may have taken areas.
    checkouts: Mutex<Vec<tempfile::TempDir>>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl AssetLibrary {
    /// Lets go of the project's models that nothing holds any more. They are read again when they are next wanted.
    pub(crate) fn release_unused(&self) {
        for asset in locked(&self.assets).values_mut().filter(|asset| asset.glb.is_none()) {
            if matches!(asset.model.get(), Some(Ok(model)) if Arc::strong_count(model) == 1) {
                let name = asset.name.clone();
                let source = asset.source.clone();
                *asset = Arc::new(Asset { name, source, glb: None, model: OnceLock::new(), ..**asset });
            }
        }
    }

    /// Keeps the folder of another version of the level for as long as the library lives.
    pub(crate) fn keep(&self, checkout: tempfile::TempDir) {
        locked(&self.checkouts).push(checkout);
    }

    /// Names the imported models and the pictures that an entity uses.
    pub(crate) fn imports_of(&self, entity: &Entity) -> Vec<String> {
        let own = entity.solid.as_ref().and_then(|solid| solid.shape.asset());
        let scattered = entity.extension().scatter.iter().filter_map(|species| species.drawn().parse().ok());
        let is_import = |&id: &Uuid| self.asset(id).is_some_and(|asset| asset.glb.is_some());
        let models =
            own.into_iter().chain(scattered).chain(entity.chosen_models()).filter(is_import).map(|id| id.to_string());
        models.chain(entity.pictures().map(str::to_owned)).collect()
    }

    pub(crate) fn asset(&self, id: Uuid) -> Option<Arc<Asset>> {
        locked(&self.assets).get(&id).cloned()
    }

    /// What finds a model that was imported since the level was opened: its file, or a built-in model's name.
    pub(crate) fn imported_from(&self, id: Uuid) -> Option<String> {
        let asset = self.asset(id).filter(|asset| asset.glb.is_some())?;
        asset.source.to_str().map(str::to_owned)
    }

    pub(crate) fn source_of(&self, id: Uuid) -> Option<ModelSource> {
        self.asset(id).map(|asset| ModelSource {
            id,
            name: asset.name.clone(),
            file: asset.source.to_string_lossy().into_owned(),
            settings: asset.model().ok().filter(|_| is_variant(id) && asset.glb.is_some()).map(|model| model.settings),
        })
    }

    /// Takes in a pasted model, unless its file has gone.
    pub(crate) fn adopt(&self, ModelSource { id, name, file, settings }: ModelSource) {
        if self.asset(id).is_some() {
            return;
        }
        // A built-in model has its name for a file.
        if let Some(builtin) = BuiltinModel::named(&file) {
            self.builtin_asset(builtin).ok();
        } else if let Ok(read) = read_for_project(id, file.as_ref())
            && let Ok((glb, model)) = match settings {
                Some(settings) => engine_form::with_settings(&read.0, settings),
                None => Ok(read),
            }
        {
            self.add(id, name, file.into(), glb, model);
        }
    }

    /// Refuses an entity whose model the catalog would not list, since the engine would refuse its level.
    pub(crate) fn check_model_of(&self, entity: &Entity) -> Result<(), Fault> {
        match entity.solid.as_ref().and_then(|solid| solid.shape.asset()) {
            Some(id) if self.asset(id).is_none() => {
                Err(Fault::at(&entity.name, format!("the project has no model {id}; import its file first")))
            }
            _ => Ok(()),
        }
    }

    /// Pasted entities as this level should hold them, once their models are adopted.
    pub(crate) fn pasted(&self, mut copies: Vec<Loose>) -> Result<Vec<Loose>, Fault> {
        for (entity, _) in &mut copies {
            self.check_model_of(entity)?;
            if let Some(updated) = self.with_replacing_factors(entity)? {
                *entity = updated;
            }
        }
        Ok(copies)
    }

    /// All assets, sorted by name.
    pub(crate) fn all(&self) -> Vec<Arc<Asset>> {
        let mut all: Vec<_> = locked(&self.assets).values().cloned().collect();
        all.sort_by_cached_key(|asset| (asset.name.to_lowercase(), asset.name.clone(), asset.id));
        all
    }

    /// The assets that are not built-in models, sorted by name.
    pub(crate) fn imported(&self) -> Vec<Arc<Asset>> {
        let is_builtin = |asset: &Asset| {
            BuiltinModel::named(&asset.name).is_some_and(|builtin| builtin.model().triangle_count() == asset.triangles)
        };
        self.models().into_iter().filter(|asset| !is_builtin(asset)).collect()
    }

    pub(crate) fn import(&self, path: &Path) -> Result<Arc<Asset>, FileError> {
        let source = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let modified = source.metadata().and_then(|file| file.modified()).ok();
        let known = locked(&self.imports).get(&source).copied().filter(|(then, _)| *then == modified);
        if let Some(asset) = known.and_then(|(_, id)| self.asset(id)) {
            return Ok(asset);
        }
        let asset = self.take_in(self.read(path)?);
        locked(&self.imports).insert(source, (modified, asset.id));
        locked(&self.remarks).extend(asset.remarks());
        Ok(asset)
    }

    /// The asset that a file would become. The library stays as it is.
    pub(crate) fn read(&self, path: &Path) -> Result<Arc<Asset>, FileError> {
        let source = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // One of the project's own files is the asset that it is listed as.
        let is_listed = |asset: &Arc<Asset>| {
            asset.glb.is_none() && std::path::absolute(&asset.source).is_ok_and(|listed| listed == source)
        };
        if let Some(asset) = self.all().into_iter().find(is_listed) {
            return Ok(asset);
        }
        let packed = pack::pack(path)?;
        let id = id_of(&packed);
        let prepared = engine_form::check_maps(&packed).and_then(|()| engine_form::prepare(packed));
        let (glb, model) = prepared.map_err(|cause| FileError::new(path, cause))?;
        let triangles = model.triangle_count();
        let limit = engine_rules::MAX_TRIANGLES;
        if triangles > limit {
            return Err(FileError::new(path, format!("has {triangles} triangles, and JARVIG reads at most {limit}")));
        }
        // Stores call every model `scene.gltf`, in a folder of its name.
        let is_nameless = path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("scene"));
        let is_telling =
            |name: &&std::ffi::OsStr| !["source", "gltf", "glb"].iter().any(|it| name.eq_ignore_ascii_case(it));
        let folder = source.ancestors().skip(1).filter_map(Path::file_name).find(is_telling);
        let name = folder.filter(|_| is_nameless).or(path.file_stem());
        let name = name.map_or("Model".into(), |name| name.to_string_lossy().into_owned());
        Ok(Arc::new(Asset::imported(id, name, source, glb, model)))
    }

    /// Adds what [`Self::read`] gave.
    pub(crate) fn take_in(&self, asset: Arc<Asset>) -> Arc<Asset> {
        if asset.glb.is_none() {
            return asset;
        }
        let mut assets = locked(&self.assets);
        let asset = Arc::new(Asset {
            name: distinct_name(&assets, asset.id, asset.name.clone()),
            rank: assets.get(&asset.id).and_then(|listed| listed.rank),
            source: asset.source.clone(),
            glb: asset.glb.clone(),
            model: asset.model().map_or_else(|_| OnceLock::new(), |model| Ok(model.clone()).into()),
            ..*asset
        });
        assets.insert(asset.id, asset.clone());
        asset
    }

    /// What was inferred about the models that were imported since the last call.
    pub(crate) fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.remarks))
    }

    fn add(&self, id: Uuid, name: String, source: PathBuf, glb: Vec<u8>, model: Model) -> Arc<Asset> {
        self.take_in(Asset::imported(id, name, source, glb, model).into())
    }

    /// The model that a script means. A built-in one becomes an asset like any other, since the engine needs its file.
    pub(crate) fn find(&self, wanted: &str) -> Result<Arc<Asset>, Fault> {
        let listed = || self.all().into_iter().find(|asset| asset.name == wanted && !Path::new(wanted).is_file());
        match (self.builtin_named(wanted), wanted.parse().ok().and_then(|id| self.asset(id))) {
            (Some(builtin), _) => self.builtin_asset(builtin).map_err(|error| Fault::new(error.to_string())),
            (_, Some(asset)) => Ok(asset),
            _ => listed().map_or_else(|| self.import(wanted.as_ref()), Ok).map_err(|error| {
                let names = BuiltinModel::ALL.map(|builtin| builtin.name().to_lowercase()).join(", ");
                let is_a_word = Path::new(wanted).extension().is_none();
                Fault::new(if is_a_word {
                    format!("{error}; the built-in models are {names}")
                } else {
                    error.to_string()
                })
            }),
        }
    }

    fn builtin_asset(&self, builtin: BuiltinModel) -> std::io::Result<Arc<Asset>> {
        if let Some(asset) = locked(&self.builtin_ids).get(&builtin).and_then(|&id| self.asset(id)) {
            return Ok(asset);
        }
        let plain = builtin_file::glb_of(builtin)?;
        let id = id_of(&plain);
        let (glb, model) = engine_form::prepare(plain).map_err(std::io::Error::other)?;
        let asset = self.add(id, builtin.name().into(), builtin.name().into(), glb, model);
        locked(&self.builtin_ids).insert(builtin, asset.id);
        Ok(asset)
    }

    /// One that reaches beneath its origin stands on any slope as it is.
    pub(crate) fn builtin_species(&self, builtin: BuiltinModel) -> Species {
        let mesh = builtin.model();
        let foot = (mesh.bounds.min.y >= 0.0).then(|| mesh.foot());
        species_of(builtin.name().to_lowercase(), builtin.name(), mesh, foot)
    }

    /// The shapes of a species, unless its file is missing.
    pub(crate) fn scattered(&self, model: &str) -> Option<Vec<Arc<Model>>> {
        match BuiltinModel::named(model) {
            Some(builtin) => Some(builtin.variants().into()),
            None => self.model(Shape::Asset(model.parse().ok()?)).map(|model| vec![model]),
        }
    }

    /// The built-in model that a script means. Scripts name a project's own birch, grass or fence so too, and
    /// that comes first.
    pub(crate) fn builtin_named(&self, wanted: &str) -> Option<BuiltinModel> {
        use BuiltinModel::{Birch, Fence, Grass, Lamp, Wall};
        let is_taken = || self.imported().iter().any(|asset| asset.name == wanted);
        BuiltinModel::named(wanted)
            .filter(|builtin| !matches!(builtin, Birch | Grass | Fence | Wall | Lamp) || !is_taken())
    }

    /// `None` for a mesh that cannot be resolved.
    pub(crate) fn model(&self, shape: Shape) -> Option<Arc<Model>> {
        match shape {
            Shape::Asset(id) => self.asset(id)?.model().ok().cloned(),
            Shape::Unknown => None,
            builtin => Some(self.builtin(builtin)),
        }
    }

    /// The mesh of a built-in shape. Any other shape gets the stand-in box.
    pub(crate) fn builtin(&self, shape: Shape) -> Arc<Model> {
        let mut shapes = locked(&self.shapes);
        if shapes.len() > 256 && !shapes.contains_key(&shape) {
            // Dragging a capsule's height makes a new mesh on each frame.
            shapes.retain(|_, model| Arc::strong_count(model) > 1);
        }
        shapes.entry(shape).or_insert_with(|| Arc::new(shape.model())).clone()
    }
}
