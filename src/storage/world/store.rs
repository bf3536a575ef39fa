//! A streamed terrain's areas as they were at opening, read when they are first needed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use glam::IVec2;
use rayon::prelude::*;
use uuid::Uuid;

use super::AreaPaths;
use super::area_file::{self, AreaContents};
use super::cache::{Cache, Head, Inputs, OwnedSums, Summary, owned_sums};
use super::manifest::Manifest;
use super::stamp::{Contents, Stamp};
use crate::grid::paging::{Page, Pageable, Spilled, locked};
use crate::grid::{AreaKey, Layout, SampleRect};
use crate::level::{Entity, Fault, Json, Node};
use crate::storage::bulk::Bulk;
use crate::storage::layers::StoredTerrain;
use crate::storage::{FileError, companion, level_file, text};
use crate::terrain::Terrain;
use crate::terrain::channels::Channel;
use crate::terrain::provenance::Record;
use crate::terrain::scatter::{Clump, Scatter, model_of};
use crate::terrain::stack::Layers;
use crate::terrain::stack::features::Feature;
use crate::terrain::stream::area_mips::{AreaMips, Outline};
use crate::terrain::stream::areas::{AreaError, AreaStore};
use crate::terrain::surface_settings::Species;

/// The neighbours whose last samples are an area's first.
const BEFORE: [IVec2; 3] = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::NEG_ONE];

#[derive(Clone)]
enum Source {
    File(PathBuf, Contents),
    /// A save has replaced the file, or this is one that the engine saved, with what it dropped put back.
    Pinned(Arc<Spilled>),
}

struct AreaFile {
    name: String,
    /// Its path at opening, which names it in messages.
    path: PathBuf,
    stamp: Option<Stamp>,
    inputs: u64,
    /// `None` for a file that could not be read at opening.
    source: Mutex<Option<Source>>,
    /// The level's own, unless this file is of another version.
    cache: Cache,
    /// If the engine has saved the file, the entities that it changed, as they were before.
    originals: Option<HashMap<Uuid, Json>>,
    head: OnceLock<Box<Head>>,
    /// It is set whenever the head is.
    owned_sums: OnceLock<OwnedSums>,
    trouble: OnceLock<AreaError>,
}

/// What opening needs of an area.
pub(super) struct Found {
    pub besides_samples: AreaContents,
    /// It is present if the engine has saved the area.
    pub originals: Option<HashMap<Uuid, Json>>,
    pub engine_edits: Vec<SampleRect>,
}

pub(super) struct Store {
    /// The terrain with no samples. Its maps are not paged, since a loaded area is dropped whole and never spilled.
    flat: Terrain,
    features: Arc<[Feature]>,
    files: HashMap<AreaKey, AreaFile>,
    /// There is also a page for each area that has only a neighbour's border.
    pages: HashMap<AreaKey, Arc<Page<Terrain>>>,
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
    fn open(name: String, path: PathBuf, inputs: u64, cache: Cache) -> Self {
        let (source, head, owned_sums, trouble) = Default::default();
        let mut file = Self {
            stamp: Stamp::of(&path).ok(),
            name,
            path,
            inputs,
            source,
            cache,
            originals: None,
            head,
            owned_sums,
            trouble,
        };
        match file.find_source() {
            Ok(source) => file.source = Some(source).into(),
            Err(error) => file.fail(error),
        }
        file
    }

    fn find_source(&mut self) -> Result<Source, FileError> {
        let unreadable = |error| FileError::new(&self.path, format!("cannot be read: {error}"));
        if self.stamp.is_none() {
            return Err(FileError::new(&self.path, "is missing"));
        }
        if let Some(mut head) = self.cache.head(&self.name).filter(|head| head.inputs == self.inputs) {
            let known = head.contents.stamp;
            if let Some(sums) = self.cache.owned_sums(&self.name, &head)
                && head.contents.are_in(&self.path)
            {
                self.owned_sums = sums.into();
                if head.contents.stamp != known {
                    self.cache.restamp(&self.name, head.contents);
                }
                self.head = Box::new(head).into();
                return Ok(Source::File(self.path.clone(), head.contents));
            }
        }
        let Some(restored) = companion::restore(&self.path)? else {
            return Ok(Source::File(self.path.clone(), Contents::of(&self.path).map_err(unreadable)?));
        };
        self.originals = Some(restored.originals);
        Ok(Source::Pinned(Spilled::new(restored.text.as_bytes()).map_err(unreadable)?.into()))
    }

    fn read<T>(&self, read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>) -> Result<T, FileError> {
        // Held, so that a save cannot replace the file meanwhile.
        match &mut *locked(&self.source) {
            None => Err(FileError::new(&self.path, "is missing")),
            Some(Source::Pinned(bytes)) => {
                let text = bytes.read().map_err(text::ReadError::Io).and_then(text::decode).map_err(Fault::new);
                let parse = |text: String| {
                    level_file::parse_with(&text, |header, listed| read(header, listed, &Bulk::default()))
                };
                text.and_then(parse).map_err(|fault| FileError::new(&self.path, fault))
            }
            Some(Source::File(path, contents)) => {
                // After a save in the engine, the companion still has the bytes that were opened.
                for file in [path.clone(), companion::path_of(path)] {
                    let result = level_file::open_with(&file, &read);
                    if contents.are_in(&file) {
                        return result;
                    }
                }
                let cause = if path.exists() {
                    "was changed by another program since the level was opened"
                } else {
                    "is missing"
                };
                Err(FileError::new(path, cause))
            }
        }
    }

    fn fail(&self, error: FileError) {
        self.trouble.set(AreaError::File(error.to_string().into())).ok();
    }
}

impl Store {
    pub(super) fn new(flat: Terrain, entity: &Entity, manifest: &Manifest, paths: &AreaPaths, cache: Cache) -> Self {
        let inputs = Inputs::new(entity, &flat);
        let file = |&key: &AreaKey| {
            let name = manifest.file_name(key);
            let cache = if paths.elsewhere.contains_key(&name) { Cache::default() } else { cache.clone() };
            (key, AreaFile::open(name.clone(), paths.of(&name), inputs.of(&flat, key), cache))
        };
        let files: HashMap<_, _> =
            manifest.files.par_iter().filter(|key| flat.cells_in(**key).count() > 0).map(file).collect();
        let after = files.keys().flat_map(|key| BEFORE.map(|step| key.beside(-step)));
        let keys = files.keys().copied().chain(after.filter(|&key| flat.cells_in(key) != key.cells()));
        let pages = keys.map(|key| (key, Arc::default())).collect();
        Self { pages, flat, features: entity.extension().features.clone(), files }
    }

    /// Each file's name, and its stamp at opening.
    pub(super) fn stamps(&self) -> impl Iterator<Item = (String, Option<Stamp>)> {
        self.files.values().map(|file| (file.name.clone(), file.stamp))
    }

    pub(super) fn is_stale(&self, key: AreaKey) -> bool {
        self.head(key).is_some_and(|head| head.is_stale != 0)
    }

    /// Runs `read` on an area's file. If that fails, the area is unreadable from then on.
    fn read<T>(&self, key: AreaKey, read: impl Fn(Json, Vec<Node<'_>>, &Bulk) -> Result<T, Fault>) -> Option<T> {
        let file = self.files.get(&key).filter(|file| file.trouble.get().is_none())?;
        file.read(read).map_err(|error| file.fail(error)).ok()
    }

    fn ground(&self, key: AreaKey) -> Option<StoredTerrain> {
        self.read(key, |_, listed, bulk| area_file::read_ground(listed, bulk, self.flat.part(key), &self.features))
    }

    fn head(&self, key: AreaKey) -> Option<&Head> {
        self.files.get(&key)?.head.get().map(AsRef::as_ref)
    }

    fn contents(&self, key: AreaKey) -> Option<(AreaContents, Scatter)> {
        let layout = self.flat.part(key).layout;
        self.read(key, |header, listed, bulk| area_file::read_contents(&header, listed, bulk, &layout))
    }

    pub(super) fn scatter(&self, key: AreaKey) -> Option<Scatter> {
        self.contents(key).map(|(_, scatter)| scatter)
    }

    pub(super) fn clumps(&self, key: AreaKey, hash: u64) -> Option<Vec<Clump>> {
        let file = self.files.get(&key).filter(|file| file.trouble.get().is_none())?;
        file.cache.record(&file.name, hash)
    }

    /// It does not read an area that the cache knows to hold only ground, and scatter of the `listed` species. One that
    /// the cache does not know is read whole, which finds any damage.
    pub(super) fn scan(&self, key: AreaKey, listed: &[Species]) -> Option<(Summary, Option<Found>)> {
        let file = self.files.get(&key)?;
        let known =
            self.head(key).filter(|head| head.has_entities == 0).and_then(|it| file.cache.summary(&file.name, it));
        let is_listed = |model: &String| listed.iter().any(|species| species.model == model_of(model));
        if let Some(summary) = known.filter(|summary| summary.counts.keys().all(is_listed)) {
            return Some((summary, None));
        }
        let (besides_samples, scatter) = self.contents(key)?;
        let mut found = Found { besides_samples, originals: file.originals.clone(), engine_edits: Vec::new() };
        if file.head.get().is_none() {
            let StoredTerrain { terrain, is_stale, engine_edits } = self.ground(key)?;
            found.engine_edits = engine_edits;
            let contents = match &*locked(&file.source) {
                // A file that has lost our keys reads differently once its companion is back.
                Some(Source::File(_, contents)) if found.besides_samples.ground.extension().is_area() => {
                    Some(*contents)
                }
                _ => None,
            };
            let (mut head, mips) = Head::with_mips(
                &terrain,
                key,
                contents.unwrap_or_else(bytemuck::Zeroable::zeroed),
                file.inputs,
                terrain.derivation.record,
            );
            let sums = file.owned_sums.get_or_init(|| owned_sums(&terrain, key));
            head.has_entities = u16::from(!found.besides_samples.entities.is_empty());
            head.has_scatter = u16::from(scatter.count() > 0);
            head.is_stale = is_stale.into();
            if contents.is_some() {
                file.cache.write_owned_sums(&file.name, head.contents, sums);
                file.cache.write(&file.name, &(head, mips));
            }
            file.head.set(head.into()).ok();
        }
        file.cache.write_scatter(&file.name, self.head(key)?.contents, &scatter, key);
        Some((Summary::of(&scatter, key), Some(found)))
    }

    /// A border is its eastern or southern area's. Where that has no ground, the neighbour's copy serves.
    fn load(&self, key: AreaKey) -> Terrain {
        let own = self.ground(key).map(|ground| ground.terrain);
        let owned = if self.trouble(key).is_none() { self.flat.cells_in(key).corners().size() } else { IVec2::ZERO };
        let owned = if owned.min_element() > 0 { owned } else { IVec2::ZERO };
        let mut area = own.unwrap_or_else(|| {
            let cells = SampleRect { max: key.cells().min, ..key.cells() };
            let none = Terrain { layout: Layout { cells, ..self.flat.layout }, ..self.flat.part(key) };
            none.with_layers(Layers::beneath(&none), &self.features)
        });
        for step in BEFORE {
            let near = key.beside(step);
            let skipped = if step == IVec2::NEG_ONE { owned } else { owned * (step + 1) };
            let border = self.flat.cells_in(near).corners().within(key.cells());
            let border = SampleRect { min: border.min + skipped, ..border };
            if border.count() > 0 && self.has_file(near) && self.trouble(near).is_none() {
                // Loading the neighbour may find it damaged.
                if let Some(neighbour) = self.area(near).filter(|_| self.trouble(near).is_none()) {
                    area.copy_from(&neighbour, border);
                }
            }
        }
        area
    }

    /// Stops depending on the file at `path`. Call it before that file is replaced or left behind. `copy` is where its
    /// bytes will still be.
    pub(super) fn release_file(&self, key: AreaKey, path: &Path, copy: Option<&Path>) -> std::io::Result<()> {
        let Some(file) = self.files.get(&key).filter(|file| file.trouble.get().is_none()) else { return Ok(()) };
        let source = &mut *locked(&file.source);
        let Some(Source::File(own, contents)) = source else { return Ok(()) };
        if own != path {
            return Ok(());
        }
        if let Some(copy) = copy {
            *own = copy.to_owned();
        } else if let Some(holder) = [own.clone(), companion::path_of(own)].iter().find(|it| contents.are_in(it)) {
            *source = Some(Source::Pinned(Spilled::new(&std::fs::read(holder)?)?.into()));
        }
        Ok(())
    }
}

impl AreaStore for Store {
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

    fn trouble(&self, key: AreaKey) -> Option<AreaError> {
        self.files.get(&key)?.trouble.get().cloned()
    }

    fn troubles(&self) -> std::collections::BTreeMap<AreaKey, AreaError> {
        self.files.iter().filter_map(|(key, file)| Some((*key, file.trouble.get()?.clone()))).collect()
    }

    fn outline(&self, key: AreaKey) -> Option<&Outline> {
        self.head(key).map(|head| &head.outline)
    }

    fn mips(&self, key: AreaKey) -> Option<Box<AreaMips>> {
        let file = self.files.get(&key).filter(|file| file.trouble.get().is_none())?;
        let is_own = |head: &Head| {
            file.head.get().is_some_and(|own| own.contents.hash == head.contents.hash && own.inputs == head.inputs)
        };
        let cached = file.cache.read(&file.name).filter(|(head, _)| is_own(head)).map(|(_, mips)| mips);
        cached.or_else(|| Some(AreaMips::new(&*self.area(key).filter(|_| self.trouble(key).is_none())?, key)))
    }

    fn sum(&self, key: AreaKey, channel: Channel) -> u64 {
        let sum = match Channel::ALL.iter().position(|&it| it == channel) {
            Some(index) => self.head(key).map(|head| head.sums[index]),
            None => self.files.get(&key).and_then(|file| file.owned_sums.get()?.get(&channel).copied()),
        };
        sum.unwrap_or(0)
    }

    fn identity(&self, key: AreaKey) -> Option<u64> {
        let head = self.head(key).filter(|head| head.contents.hash != 0 && self.trouble(key).is_none())?;
        Some(head.contents.hash ^ head.inputs)
    }

    fn record(&self, key: AreaKey) -> Option<Record> {
        self.head(key).map(|head| head.record).filter(|record| *record != bytemuck::Zeroable::zeroed())
    }

    fn pin(&self, key: AreaKey) {
        let source = self.files.get(&key).and_then(|file| locked(&file.source).clone());
        if let Some(Source::File(path, _)) = source {
            self.release_file(key, &path, None).ok();
        }
    }
}
