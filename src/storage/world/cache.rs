//! The cache of each area's hashes, coarse samples and coarse scatter, under `Saved/Cache`. An entry that is missing or out of date is
//! worked out again.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::stamp::Contents;
use crate::grid::AreaKey;
use crate::level::Entity;
use crate::terrain::Terrain;
use crate::terrain::channels::Channel;
use crate::terrain::provenance::Record;
use crate::terrain::scatter::{Clump, Counts, Scatter};
use crate::terrain::stream::area_mips::{AreaMips, Outline};

/// Raise this whenever an entry's bytes change their meaning.
const VERSION: u64 = 5;
/// Holds the identity of the last level whose placers were all found standing on their ground.
const SETTLED: &str = "settled";

/// For each area, a hash of what its ground follows from besides its file: the grid, and the features that reach it.
pub(super) struct Inputs {
    grid: u64,
    features: HashMap<AreaKey, u64>,
}

impl Inputs {
    pub(super) fn new(entity: &Entity, terrain: &Terrain) -> Self {
        let layout = &terrain.layout;
        let grid = xxh3_64(bytemuck::bytes_of(&[layout.origin_m.x, layout.origin_m.y, layout.spacing_m]));
        // A live stack's areas are read in another way.
        let grid = grid ^ (2 * u64::from(entity.extension().features.iter().any(|it| it.kind.is_entry())));
        let stored = entity.stored_features();
        let mut features = HashMap::new();
        for (json, feature) in stored.iter().zip(entity.extension().features.iter()) {
            let mut keys: Vec<_> = feature.footprint(layout).flat_map(|rect| terrain.areas_in(rect.grown(1))).collect();
            keys.sort();
            keys.dedup();
            let digest = (json.digest() ^ u64::from(feature.enabled)).to_le_bytes();
            for key in keys {
                let chain = features.entry(key).or_insert(grid);
                *chain = xxh3_64_with_seed(&digest, *chain);
            }
        }
        // So that an area with no feature differs from one of a terrain with none, whose layers are merged down.
        Self { grid: grid ^ u64::from(stored.is_empty()), features }
    }

    pub(super) fn of(&self, terrain: &Terrain, key: AreaKey) -> u64 {
        let cells = terrain.cells_in(key);
        xxh3_64_with_seed(bytemuck::bytes_of(&[cells.min, cells.max]), *self.features.get(&key).unwrap_or(&self.grid))
    }
}

/// The first part of an area's cache entry. It is kept in memory for every area.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Head {
    /// It identifies the file that the entry was made from.
    pub contents: Contents,
    /// The area's hash from [`Inputs`].
    pub inputs: u64,
    /// Its share of the sync hash, for each of [`Channel::ALL`].
    pub sums: [u64; Channel::ALL.len()],
    /// It is zero if the file has none.
    pub record: Record,
    /// 1 if it holds entities, which are read at opening.
    pub has_entities: u16,
    /// 1 if it holds scatter, and so has a [`Summary`].
    pub has_scatter: u16,
    /// 1 if the file's finished ground is not what its layers and features give.
    pub is_stale: u16,
    /// 1 if it holds owned channels, and so has [`OwnedSums`].
    pub has_owned: u16,
    pub outline: Outline,
}

impl Head {
    pub(super) fn with_mips(
        terrain: &Terrain,
        key: AreaKey,
        contents: Contents,
        inputs: u64,
        record: Option<Record>,
    ) -> (Self, Box<AreaMips>) {
        let mips = AreaMips::new(terrain, key);
        let sums = Channel::ALL.map(|channel| terrain.area_sum(key, channel));
        let record = record.unwrap_or(Record::zeroed());
        let has_owned = u16::from(!owned_sums(terrain, key).is_empty());
        let outline = mips.outline();
        let has_scatter = u16::from(terrain.scatter.count_in(key) > 0);
        (Self { contents, inputs, sums, record, has_owned, has_entities: 0, has_scatter, is_stale: 0, outline }, mips)
    }
}

/// An area's shares of the sync hash that are not zero, for the owned channels.
pub(super) type OwnedSums = BTreeMap<Channel, u64>;

pub(super) fn owned_sums(terrain: &Terrain, key: AreaKey) -> OwnedSums {
    let owned = terrain.channel_list().skip(Channel::ALL.len());
    owned.map(|channel| (channel, terrain.area_sum(key, channel))).filter(|&(_, sum)| sum != 0).collect()
}

/// What is kept in memory of an area's scatter.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Summary {
    pub counts: Counts,
    /// These two are those of a `StoredArea`.
    pub hash: u64,
    pub identity: u64,
}

impl Summary {
    pub(super) fn of(scatter: &Scatter, key: AreaKey) -> Self {
        let hash = scatter.hash_in(key);
        let grown = scatter.plots(key.cells()).filter(|plot| plot.is_grown());
        let identity =
            grown.fold(hash, |chain, plot| xxh3_64_with_seed(&plot.bytes(), chain ^ xxh3_64(plot.model.as_bytes())));
        Self { counts: scatter.counts_in(key).clone(), hash, identity }
    }
}

/// The cache of one level's areas. If it cannot be written, the next opening is only slower.
#[derive(Clone, Default)]
pub(super) struct Cache(Option<PathBuf>);

/// Puts a checksum before some bytes, since an entry is written with no sync.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    [&xxh3_64_with_seed(bytes, VERSION).to_le_bytes(), bytes].concat()
}

fn unsealed<T: Pod>(file: &mut File) -> Option<Box<T>> {
    let mut found = [0; 8];
    let mut value = bytemuck::zeroed_box::<T>();
    file.read_exact(&mut found).and_then(|()| file.read_exact(bytemuck::bytes_of_mut(&mut *value))).ok()?;
    (u64::from_le_bytes(found) == xxh3_64_with_seed(bytemuck::bytes_of(&*value), VERSION)).then_some(value)
}

impl Cache {
    pub(super) fn new(root: Option<PathBuf>, level: &Path) -> Self {
        Self(root.map(|root| root.join(format!("{:016x}", xxh3_64(level.as_os_str().as_encoded_bytes())))))
    }

    fn entry(&self, file_name: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(file_name).with_extension("digest"))
    }

    pub(super) fn head(&self, file_name: &str) -> Option<Head> {
        unsealed(&mut File::open(self.entry(file_name)?).ok()?).map(|head| *head)
    }

    pub(super) fn read(&self, file_name: &str) -> Option<(Head, Box<AreaMips>)> {
        let mut file = File::open(self.entry(file_name)?).ok()?;
        Some((*unsealed(&mut file)?, unsealed(&mut file)?))
    }

    fn write_entry(&self, name: &str, bytes: &[u8]) {
        if let Some((folder, entry)) = self.0.as_ref().zip(self.entry(name)) {
            fs::create_dir_all(folder).and_then(|()| fs::write(entry, bytes)).ok();
        }
    }

    pub(super) fn write(&self, file_name: &str, (head, mips): &(Head, Box<AreaMips>)) {
        self.write_entry(file_name, &[sealed(bytemuck::bytes_of(head)), sealed(bytemuck::bytes_of(&**mips))].concat());
    }

    /// Writes a further file of an entry. `of` is the hash of what it was made from.
    fn write_part(&self, file_name: &str, extension: &str, of: u64, bytes: &[u8]) {
        if let Some((folder, entry)) = self.0.as_ref().zip(self.entry(file_name)) {
            let bytes = sealed(&[&of.to_le_bytes(), bytes].concat());
            fs::create_dir_all(folder).and_then(|()| fs::write(entry.with_extension(extension), bytes)).ok();
        }
    }

    fn read_part(&self, file_name: &str, extension: &str, of: u64) -> Option<Vec<u8>> {
        let all = fs::read(self.entry(file_name)?.with_extension(extension)).ok()?;
        let bytes = all.get(8..).filter(|bytes| sealed(bytes) == all)?;
        bytes.strip_prefix(&of.to_le_bytes()).map(Vec::from)
    }

    /// Notes the summary and the coarse record of the scatter of a file with these contents.
    pub(super) fn write_scatter(&self, file_name: &str, contents: Contents, scatter: &Scatter, key: AreaKey) {
        if self.0.is_some() && scatter.count_in(key) > 0 {
            let summary = Summary::of(scatter, key);
            self.write_part(file_name, "clumps", summary.identity, bytemuck::cast_slice(&scatter.record_of(key)));
            self.write_part(file_name, "plants", contents.hash, &serde_json::to_vec(&summary).unwrap_or_default());
        }
    }

    pub(super) fn summary(&self, file_name: &str, head: &Head) -> Option<Summary> {
        if head.has_scatter == 0 {
            return Some(Summary::default());
        }
        serde_json::from_slice(&self.read_part(file_name, "plants", head.contents.hash)?).ok()
    }

    pub(super) fn write_owned_sums(&self, file_name: &str, contents: Contents, sums: &OwnedSums) {
        if !sums.is_empty() {
            self.write_part(file_name, "sums", contents.hash, &serde_json::to_vec(sums).unwrap_or_default());
        }
    }

    pub(super) fn owned_sums(&self, file_name: &str, head: &Head) -> Option<OwnedSums> {
        if head.has_owned == 0 {
            return Some(OwnedSums::new());
        }
        serde_json::from_slice(&self.read_part(file_name, "sums", head.contents.hash)?).ok()
    }

    /// `hash` is the summary's identity.
    pub(super) fn record(&self, file_name: &str, hash: u64) -> Option<Vec<Clump>> {
        self.read_part(file_name, "clumps", hash).map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
    }

    /// Takes over another cache's entry, for a copy of its file.
    pub(super) fn copy_from(&self, other: &Self, file_name: &str) {
        let Some(((folder, to), from)) = self.0.as_ref().zip(self.entry(file_name)).zip(other.entry(file_name)) else {
            return;
        };
        for extension in ["digest", "plants", "clumps", "sums"] {
            let [from, to] = [&from, &to].map(|entry| entry.with_extension(extension));
            fs::read(from).and_then(|bytes| fs::create_dir_all(folder).and_then(|()| fs::write(to, bytes))).ok();
        }
    }

    /// Notes that a file has the same contents under a new stamp.
    pub(super) fn restamp(&self, file_name: &str, contents: Contents) {
        let head = self.head(file_name).filter(|head| head.contents.hash == contents.hash);
        if let Some((head, entry)) = head.zip(self.entry(file_name)) {
            let bytes = sealed(bytemuck::bytes_of(&Head { contents, ..head }));
            File::options().write(true).open(entry).and_then(|mut file| file.write_all(&bytes)).ok();
        }
    }

    pub(super) fn is_settled(&self, identity: &str) -> bool {
        self.entry(SETTLED).and_then(|entry| fs::read(entry).ok()).is_some_and(|known| known == identity.as_bytes())
    }

    pub(super) fn note_settled(&self, identity: &str) {
        self.write_entry(SETTLED, identity.as_bytes());
    }
}
