//! A streamed terrain's areas as they were at opening, read when they are first needed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use glam::IVec2;
use rayon::prelude::*;

use super::area_file;
use super::cache::{Cache, Head, Stamp};
use super::manifest::Manifest;
use crate::level::{Entity, Fault, Json, Node};
use crate::storage::bulk::Bulk;
use crate::storage::{FileError, level_file, text};
use crate::terrain::areas::{AreaKey, Shelf};
use crate::terrain::digest::{Outline, Sketch};
use crate::terrain::features::Feature;
use crate::terrain::hashing::Sums;
use crate::terrain::paging::{Page, Pageable, Spilled, locked};
use crate::terrain::scatter::Scatter;
use crate::terrain::stack::Layers;
use crate::terrain::{Layout, SampleRect, Terrain};

/// The neighbours whose last samples are an area's first.
const BEFORE: [IVec2; 3] = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::NEG_ONE];

#[derive(Clone)]
enum Source {
    File(PathBuf, Option<Stamp>),
    /// A save has replaced the file.
    Pinned(Arc<Spilled>),
}

struct AreaFile {
    /// Where it was at opening, which names it in messages and in the cache.
    path: PathBuf,
    stamp: Option<Stamp>,
    source: Mutex<Source>,
    head: OnceLock<Box<Head>>,
    trouble: OnceLock<String>,
}

pub(super) struct Store {
    /// The terrain with no samples.
    flat: Terrain,
    features: Arc<[Feature]>,
    files: HashMap<AreaKey, AreaFile>,
    /// Also for the areas that have only a neighbour's border.
    pages: HashMap<AreaKey, Arc<Page<Terrain>>>,
    cache: Cache,
}

impl Pageable for Terrain {
    fn bytes(&self) -> usize {
        self.bytes_not_in(None)
    }

    fn contents(&self) -> Option<&[u8]> {
        None
    }
}

impl AreaFile {
    fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn read<T>(&self, read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>) -> Result<T, FileError> {
        // Held, so that a save cannot replace the file meanwhile.
        match &*locked(&self.source) {
            Source::Pinned(bytes) => {
                let text = bytes.read().map_err(|error| error.to_string()).and_then(text::decode).map_err(Fault::new);
                let parse = |text: String| {
                    level_file::parse_with(&text, |header, listed| read(header, listed, &Bulk::default()))
                };
                text.and_then(parse).map_err(|fault| FileError::new(&self.path, fault))
            }
            Source::File(path, stamp) => match (level_file::open_with(path, read), Stamp::of(path).ok()) {
                (Err(error), None) => Err(error),
                (result, found) if found == *stamp => result,
                _ => Err(FileError::new(
                    path,
                    "was changed by another program since the level was opened; open it again",
                )),
            },
        }
    }

    fn fail(&self, error: FileError) {
        self.trouble.set(format!("{error}. That area is left out, and nothing is written to it; restore the file and open the level again")).ok();
    }
}

impl Store {
    pub(super) fn new(
        flat: Terrain,
        features: Arc<[Feature]>,
        manifest: &Manifest,
        folder: &Path,
        cache: Cache,
    ) -> Self {
        let file = |&key: &AreaKey| {
            let (name, path) = (manifest.file_name(key), folder.join(manifest.file_name(key)));
            let stamp = Stamp::of(&path).ok();
            let head =
                stamp.and_then(|stamp| cache.head(&name, stamp)).map_or_else(OnceLock::new, |it| Box::new(it).into());
            let source = Source::File(path.clone(), stamp).into();
            let file = AreaFile { path, stamp, source, head, trouble: OnceLock::new() };
            stamp.is_none().then(|| file.fail(FileError::new(&file.path, "is missing")));
            (key, file)
        };
        let files: HashMap<_, _> =
            manifest.files.par_iter().filter(|key| flat.cells_in(**key).count() > 0).map(file).collect();
        let after = files.keys().flat_map(|key| BEFORE.map(|step| key.beside(-step)));
        let keys = files.keys().copied().chain(after.filter(|&key| flat.cells_in(key) != key.cells()));
        Self { pages: keys.map(|key| (key, Arc::default())).collect(), flat, features, files, cache }
    }

    /// What `read` makes of an area's file. If it fails, the area is troubled from then on.
    fn read<T>(&self, key: AreaKey, read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>) -> Option<T> {
        let file = self.files.get(&key).filter(|file| file.trouble.get().is_none())?;
        file.read(read).map_err(|error| file.fail(error)).ok()
    }

    fn ground(&self, key: AreaKey) -> Option<Terrain> {
        self.read(key, |_, listed, bulk| area_file::read_ground(listed, bulk, self.flat.part(key), &self.features))
    }

    fn head(&self, key: AreaKey) -> Option<&Head> {
        self.files.get(&key)?.head.get().map(AsRef::as_ref)
    }

    /// An area's entities and scatter. One that is not in the cache is read whole, which finds any damage.
    pub(super) fn dressing(&self, key: AreaKey) -> Option<(Vec<Entity>, Scatter)> {
        let file = self.files.get(&key).filter(|_| self.head(key).is_none_or(|head| head.is_dressed != 0))?;
        let layout = self.flat.part(key).layout;
        let (entities, scatter) =
            self.read(key, |header, listed, bulk| area_file::read_dressing(&header, listed, bulk, &layout))?;
        if file.head.get().is_none() {
            let area = self.ground(key)?;
            let digest = Head::with_sketch(&area, key, entities.len() + scatter.count() > 0);
            self.cache.write(file.name(), file.stamp?, &digest);
            file.head.set(digest.0.into()).ok();
        }
        Some((entities, scatter))
    }

    /// A border is its eastern or southern area's. Where that has no ground, the neighbour's copy serves.
    fn load(&self, key: AreaKey) -> Terrain {
        let own = self.ground(key);
        let owned = if self.trouble(key).is_none() { self.flat.cells_in(key).corners().size() } else { IVec2::ZERO };
        let owned = if owned.min_element() > 0 { owned } else { IVec2::ZERO };
        let mut area = own.unwrap_or_else(|| {
            let cells = SampleRect { max: key.cells().min, ..key.cells() };
            let none = Terrain { layout: Layout { cells, ..self.flat.layout }, ..self.flat.part(key) };
            none.with_layers(Layers::beneath(&none), &self.features)
        });
        for step in BEFORE {
            let (near, skipped) = (key.beside(step), if step == IVec2::NEG_ONE { owned } else { owned * (step + 1) });
            let border = self.flat.cells_in(near).corners().within(key.cells());
            let border = SampleRect { min: border.min + skipped, ..border };
            if border.count() > 0 && self.has_file(near) && self.trouble(near).is_none() {
                self.area(near).filter(|_| self.trouble(near).is_none()).inspect(|near| area.copy_from(near, border));
            }
        }
        area
    }

    /// To be called before `path` is replaced, or left behind. `copy` is where its bytes will still be.
    pub(super) fn let_go(&self, key: AreaKey, path: &Path, copy: Option<(&Path, Stamp)>) -> std::io::Result<()> {
        let Some(file) = self.files.get(&key).filter(|file| file.trouble.get().is_none()) else { return Ok(()) };
        let source = &mut *locked(&file.source);
        if matches!(source, Source::File(own, stamp) if own == path && Stamp::of(path).ok() == *stamp) {
            *source = match copy {
                Some((path, stamp)) => Source::File(path.to_owned(), Some(stamp)),
                None => Source::Pinned(Spilled::new(&std::fs::read(path)?)?.into()),
            };
        }
        Ok(())
    }
}

impl Shelf for Store {
    fn area(&self, key: AreaKey) -> Option<Arc<Terrain>> {
        Some(self.pages.get(&key)?.get(|_| self.load(key)))
    }

    fn cells_in(&self, key: AreaKey) -> SampleRect {
        self.flat.cells_in(key)
    }

    fn is_resident(&self, key: AreaKey) -> bool {
        self.pages.get(&key).is_none_or(|page| page.is_resident())
    }

    fn has_file(&self, key: AreaKey) -> bool {
        self.files.contains_key(&key)
    }

    fn trouble(&self, key: AreaKey) -> Option<String> {
        self.files.get(&key)?.trouble.get().cloned()
    }

    fn troubles(&self) -> std::collections::BTreeMap<AreaKey, String> {
        self.files.iter().filter_map(|(key, file)| Some((*key, file.trouble.get()?.clone()))).collect()
    }

    fn outline(&self, key: AreaKey) -> Option<&Outline> {
        self.head(key).map(|head| &head.outline)
    }

    fn sketch(&self, key: AreaKey) -> Option<Box<Sketch>> {
        let file = self.files.get(&key).filter(|file| file.trouble.get().is_none())?;
        let cached = self.cache.read(file.name(), file.stamp?).map(|(_, sketch)| sketch);
        cached.or_else(|| Some(Sketch::new(&*self.area(key).filter(|_| self.trouble(key).is_none())?, key)))
    }

    fn sums(&self, key: AreaKey) -> Option<Sums> {
        self.head(key).map(|head| head.sums)
    }

    fn pin(&self, key: AreaKey) {
        let source = self.files.get(&key).map(|file| locked(&file.source).clone());
        if let Some(Source::File(path, _)) = source {
            self.let_go(key, &path, None).ok();
        }
    }
}
