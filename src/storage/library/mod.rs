//! The meshes that a level's entities share: builtin shapes, and the models of its project.
//!
//! An imported model stays in memory until [`AssetLibrary::store`], so that an import alone writes nothing.

mod factors;
mod mending;
pub(crate) mod pictures;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use uuid::Uuid;

use super::FileError;
use super::catalog::{self, Catalog, ContentFolder};
use super::models::pack::{self, engine_form, engine_rules};
use super::models::read;
use super::world::Ledger;
use crate::assets::builtin::BuiltinModel;
use crate::assets::model::Model;
use crate::export;
use crate::level::arrange::Loose;
use crate::level::components::Shape;
use crate::level::{Entity, Fault, Level};
use pictures::Pictures;

pub(crate) struct Asset {
    pub id: Uuid,
    pub name: String,
    pub triangles: usize,
    source: PathBuf,
    /// An import's file, as a project will hold it.
    glb: Option<Vec<u8>>,
    model: OnceLock<Result<Arc<Model>, String>>,
}

impl Asset {
    /// Read at the first call.
    pub(crate) fn model(&self) -> Result<&Arc<Model>, &String> {
        let read = || read_for_project(self.id, &self.source).map(|(_, model)| Arc::new(model));
        self.model.get_or_init(|| read().map_err(|error| error.to_string())).as_ref()
    }
}

/// The id follows from the contents, so a model imported twice, or by two people, is one asset.
fn id_of(packed: &[u8]) -> Uuid {
    let bytes = ((u128::from(catalog::fingerprint(packed)) << 64) | packed.len() as u128).to_be_bytes();
    uuid::Builder::from_custom_bytes(bytes).into_uuid()
}

/// Whether Landwright imported it. The engine's ids are random ones.
fn is_ours(id: Uuid) -> bool {
    id.get_version() == Some(uuid::Version::Custom)
}

/// An asset's file as a project should hold it, and its model. What the engine imported and reads stays as it is.
fn read_for_project(id: Uuid, path: &Path) -> Result<(Vec<u8>, Model), FileError> {
    let glb = pack::pack_within(path, pack::MAX_STORED_BYTES)?;
    let is_readable = |(root, binary)| engine_rules::check(&root, binary).is_ok();
    let read = if is_ours(id) || !pack::split(&glb).is_ok_and(is_readable) {
        engine_form::prepare(glb)
    } else {
        read::read(&glb).map(|model| (glb, model))
    };
    read.map_err(|cause| FileError::new(path, cause))
}

/// A model's own name, unless another has it. Scripts and exports tell models apart by name.
fn distinct_name(library: &HashMap<Uuid, Arc<Asset>>, id: Uuid, name: String) -> String {
    if let Some(known) = library.get(&id) {
        known.name.clone()
    } else if library.values().any(|other| other.name == name) {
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
}

/// Shared with the threads that import and save.
#[derive(Default)]
pub(crate) struct AssetLibrary {
    shapes: Mutex<HashMap<Shape, Arc<Model>>>,
    stock: Mutex<HashMap<(BuiltinModel, bool), Arc<Model>>>,
    /// The built-in models that have become assets, for an entity to name.
    stocked: Mutex<HashMap<BuiltinModel, Uuid>>,
    library: Mutex<HashMap<Uuid, Arc<Asset>>>,
    /// Each imported file's asset, with the time that the file had.
    imports: Mutex<HashMap<PathBuf, (Option<std::time::SystemTime>, Uuid)>>,
    pub pictures: Pictures,
    pub ledger: Ledger,
    /// Other versions of the level, from which a merge may have taken areas.
    checkouts: Mutex<Vec<tempfile::TempDir>>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The models that a level uses, with the names that it has for them.
fn models_of(level: &Level) -> BTreeMap<Uuid, &str> {
    let used = level.entities().filter_map(|entity| match entity.solid.as_ref()?.shape {
        Shape::Asset(id) => Some((id, entity.component("MeshRenderer")?["mesh"]["name"].text()?)),
        _ => None,
    });
    let species = level.placed_terrains().into_iter().flat_map(|(entity, ..)| &entity.extension().scatter);
    used.chain(species.filter_map(|species| Some((species.model.parse().ok()?, species.name.as_str())))).collect()
}

/// Those that a catalog does not list, and the imports whose listed file is damaged.
fn lacking<'a>(catalog: &Catalog, assets: &'a [Arc<Asset>]) -> Vec<(&'a Asset, &'a Model)> {
    let listed: HashMap<_, _> = catalog.models().map(|listed| (listed.id, listed.source)).collect();
    let is_lacking = |asset: &&Arc<Asset>| match (listed.get(&asset.id), &asset.glb) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(file), Some(glb)) => {
            !std::fs::read(file).is_ok_and(|stored| stored == *glb) && read_for_project(asset.id, file).is_err()
        }
    };
    assets.iter().filter(is_lacking).filter_map(|asset| Some((&**asset, &**asset.model().ok()?))).collect()
}

impl AssetLibrary {
    /// Mends a project where the engine would refuse it, takes in its catalog, and reads the models that `level`
    /// uses. Returns what was mended, and what is amiss.
    pub(crate) fn load(&self, folder: &ContentFolder, level: &Level) -> Vec<String> {
        let mut warnings = mending::mend(folder);
        warnings.extend(self.pictures.load(folder, level));
        warnings.extend(self.list(folder).err().map(|error| error.to_string()));
        for (id, name) in models_of(level) {
            let problem = match self.asset(id) {
                Some(asset) => asset.model().err().cloned(),
                None => Some(format!("{}: has no model {name:?} ({id})", folder.catalog_file().display())),
            };
            warnings.extend(problem.map(|problem| format!("{problem}. A chequered box stands in for it")));
        }
        warnings
    }

    /// Takes in a project's catalog, and changes no file.
    pub(crate) fn list(&self, folder: &ContentFolder) -> Result<(), FileError> {
        let catalog = Catalog::read(folder)?;
        let mut library = locked(&self.library);
        for catalog::Listed { id, name, source, triangles, .. } in catalog.models() {
            let name = distinct_name(&library, id, name);
            let asset = Asset { id, name, triangles, source, glb: None, model: OnceLock::new() };
            library.entry(id).or_insert(asset.into());
        }
        Ok(())
    }

    /// Lets go of the project's models that nothing holds any more. They are read again when they are next wanted.
    pub(crate) fn release_unused(&self) {
        for asset in locked(&self.library).values_mut().filter(|asset| asset.glb.is_none()) {
            if matches!(asset.model.get(), Some(Ok(model)) if Arc::strong_count(model) == 1) {
                let (name, source) = (asset.name.clone(), asset.source.clone());
                *asset = Arc::new(Asset { name, source, glb: None, model: OnceLock::new(), ..**asset });
            }
        }
    }

    pub(crate) fn keep(&self, checkout: tempfile::TempDir) {
        locked(&self.checkouts).push(checkout);
    }

    /// Names the imported models and the pictures that an entity uses.
    pub(crate) fn imports_of(&self, entity: &Entity) -> Vec<String> {
        let own = entity.solid.as_ref().and_then(|solid| solid.shape.asset());
        let scattered = entity.extension().scatter.iter().filter_map(|species| species.model.parse().ok());
        let is_import = |&id: &Uuid| self.asset(id).is_some_and(|asset| asset.glb.is_some());
        let models = own.into_iter().chain(scattered).filter(is_import).map(|id| id.to_string());
        models.chain(entity.pictures().map(str::to_owned)).collect()
    }

    pub(crate) fn asset(&self, id: Uuid) -> Option<Arc<Asset>> {
        locked(&self.library).get(&id).cloned()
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
        })
    }

    /// Takes in a pasted model, unless its file has gone.
    pub(crate) fn adopt(&self, ModelSource { id, name, file }: ModelSource) {
        if self.asset(id).is_some() {
            return;
        }
        // A built-in model has its name for a file.
        if let Some(stock) = BuiltinModel::named(&file) {
            self.builtin_asset(stock).ok();
        } else if let Ok((glb, model)) = read_for_project(id, file.as_ref()) {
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

    /// By name.
    pub(crate) fn all(&self) -> Vec<Arc<Asset>> {
        let mut all: Vec<_> = locked(&self.library).values().cloned().collect();
        all.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        all
    }

    /// Those that are not a built-in model.
    pub(crate) fn imported(&self) -> Vec<Arc<Asset>> {
        let is_builtin = |asset: &Asset| {
            BuiltinModel::named(&asset.name)
                .is_some_and(|stock| self.stock(stock, false).triangle_count() == asset.triangles)
        };
        self.all().into_iter().filter(|asset| !is_builtin(asset)).collect()
    }

    pub(crate) fn import(&self, path: &Path) -> Result<Arc<Asset>, FileError> {
        let source = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let modified = source.metadata().and_then(|file| file.modified()).ok();
        let known = locked(&self.imports).get(&source).copied().filter(|(then, _)| *then == modified);
        if let Some(asset) = known.and_then(|(_, id)| self.asset(id)) {
            return Ok(asset);
        }
        // One of the project's own files is the asset that it is listed as.
        let is_listed = |asset: &Arc<Asset>| {
            asset.glb.is_none() && std::path::absolute(&asset.source).is_ok_and(|listed| listed == source)
        };
        if let Some(asset) = self.all().into_iter().find(is_listed) {
            return Ok(asset);
        }
        let packed = pack::pack(path)?;
        let id = id_of(&packed);
        let (glb, model) = engine_form::prepare(packed).map_err(|cause| FileError::new(path, cause))?;
        let (triangles, limit) = (model.triangle_count(), engine_rules::MAX_TRIANGLES);
        if triangles > limit {
            return Err(FileError::new(path, format!("has {triangles} triangles, and JARVIG reads at most {limit}")));
        }
        let name = path.file_stem().map_or("Model".into(), |stem| stem.to_string_lossy().into_owned());
        locked(&self.imports).insert(source.clone(), (modified, id));
        Ok(self.add(id, name, source, glb, model))
    }

    fn add(&self, id: Uuid, name: String, source: PathBuf, glb: Vec<u8>, model: Model) -> Arc<Asset> {
        let mut library = locked(&self.library);
        let (name, triangles) = (distinct_name(&library, id, name), model.triangle_count());
        let asset = Arc::new(Asset { id, name, triangles, source, glb: Some(glb), model: Ok(model.into()).into() });
        library.insert(id, asset.clone());
        asset
    }

    /// The model that a script means. A built-in one becomes an asset like any other, since the engine needs its file.
    pub(crate) fn find(&self, wanted: &str) -> Result<Arc<Asset>, Fault> {
        let listed = || self.all().into_iter().find(|asset| asset.name == wanted && !Path::new(wanted).is_file());
        match (BuiltinModel::named(wanted), wanted.parse().ok().and_then(|id| self.asset(id))) {
            (Some(stock), _) => self.builtin_asset(stock).map_err(|error| Fault::new(error.to_string())),
            (_, Some(asset)) => Ok(asset),
            _ => listed().map_or_else(|| self.import(wanted.as_ref()), Ok).map_err(|error| {
                let names = BuiltinModel::ALL.map(|stock| stock.name().to_lowercase()).join(", ");
                let is_a_word = Path::new(wanted).extension().is_none();
                Fault::new(if is_a_word {
                    format!("{error}; the built-in models are {names}")
                } else {
                    error.to_string()
                })
            }),
        }
    }

    fn builtin_asset(&self, stock: BuiltinModel) -> std::io::Result<Arc<Asset>> {
        if let Some(asset) = locked(&self.stocked).get(&stock).and_then(|&id| self.asset(id)) {
            return Ok(asset);
        }
        let plain = export::glb_of(stock.name(), &self.stock(stock, false))?;
        let id = id_of(&plain);
        let (glb, model) = engine_form::prepare(plain).map_err(std::io::Error::other)?;
        let asset = self.add(id, stock.name().into(), stock.name().into(), glb, model);
        locked(&self.stocked).insert(stock, asset.id);
        Ok(asset)
    }

    pub(crate) fn stock(&self, stock: BuiltinModel, afar: bool) -> Arc<Model> {
        locked(&self.stock).entry((stock, afar)).or_insert_with(|| Arc::new(stock.model(afar))).clone()
    }

    /// A species' mesh from nearby and from afar, unless its file is missing.
    pub(crate) fn scattered(&self, model: &str) -> Option<[Arc<Model>; 2]> {
        match BuiltinModel::named(model) {
            Some(stock) => Some([false, true].map(|afar| self.stock(stock, afar))),
            None => self.model(Shape::Asset(model.parse().ok()?)).map(|model| [model.clone(), model]),
        }
    }

    /// Puts the imports, and the models that `level` uses, into a project that lacks them.
    pub(crate) fn store(&self, folder: &ContentFolder, level: &Level) -> Result<(), FileError> {
        let used = models_of(level);
        self.pictures.store(folder, level)?;
        let wanted: Vec<_> =
            self.all().into_iter().filter(|asset| asset.glb.is_some() || used.contains_key(&asset.id)).collect();
        // Most saves add nothing, and need no lock.
        if wanted.is_empty() || lacking(&Catalog::read(folder)?, &wanted).is_empty() {
            return Ok(());
        }
        Catalog::edit(folder, |catalog| {
            for (asset, model) in lacking(catalog, &wanted) {
                match &asset.glb {
                    Some(glb) => catalog.put(asset.id, &asset.name, glb, model)?,
                    None => catalog.put(asset.id, &asset.name, &read_for_project(asset.id, &asset.source)?.0, model)?,
                }
            }
            Ok(())
        })
    }

    /// `None` for a mesh that cannot be resolved.
    pub(crate) fn model(&self, shape: Shape) -> Option<Arc<Model>> {
        match shape {
            Shape::Asset(id) => self.asset(id)?.model().ok().cloned(),
            Shape::Unknown => None,
            builtin => Some(self.builtin(builtin)),
        }
    }

    pub(crate) fn builtin(&self, shape: Shape) -> Arc<Model> {
        let mut shapes = locked(&self.shapes);
        if shapes.len() > 256 && !shapes.contains_key(&shape) {
            // Dragging a capsule's height makes a new mesh on each frame.
            shapes.retain(|_, model| Arc::strong_count(model) > 1);
        }
        shapes.entry(shape).or_insert_with(|| Arc::new(shape.model())).clone()
    }
}
