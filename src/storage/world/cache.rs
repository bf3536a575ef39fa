//! The areas' digests under `Saved/Cache`. One that is missing or out of date is worked out again.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::terrain::Terrain;
use crate::terrain::areas::AreaKey;
use crate::terrain::digest::{Outline, Sketch};
use crate::terrain::hashing::Sums;

/// Raised whenever a digest's bytes change their meaning.
const VERSION: u64 = 1;

/// Tells whether a file is still the same one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct Stamp {
    length: u64,
    modified_ns: u64,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> std::io::Result<Self> {
        let file = path.metadata()?;
        let since = file.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        Ok(Self { length: file.len(), modified_ns: since.unwrap_or_default().as_nanos() as u64 })
    }
}

/// What is kept in memory of every area.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Head {
    pub sums: Sums,
    /// 1 if it holds entities or scatter, which are read at opening.
    pub is_dressed: u64,
    pub outline: Outline,
}

impl Head {
    pub(super) fn with_sketch(terrain: &Terrain, key: AreaKey, is_dressed: bool) -> (Self, Box<Sketch>) {
        let sketch = Sketch::new(terrain, key);
        (Self { sums: terrain.area_sums(key), is_dressed: is_dressed.into(), outline: sketch.outline() }, sketch)
    }
}

/// Of one level's areas.
#[derive(Clone, Default)]
pub(super) struct Cache(Option<PathBuf>);

/// Covers the contents too, since an entry is written with no sync.
fn seal(stamp: Stamp, contents: &[u8]) -> [u8; 8] {
    xxhash_rust::xxh3::xxh3_64_with_seed(contents, xxh3_64(bytemuck::bytes_of(&stamp)) ^ VERSION).to_le_bytes()
}

fn unsealed<T: Pod>(file: &mut File, stamp: Stamp) -> Option<Box<T>> {
    let (mut found, mut value) = ([0; 8], bytemuck::zeroed_box::<T>());
    file.read_exact(&mut found).and_then(|()| file.read_exact(bytemuck::bytes_of_mut(&mut *value))).ok()?;
    (found == seal(stamp, bytemuck::bytes_of(&*value))).then_some(value)
}

impl Cache {
    pub(super) fn new(root: Option<PathBuf>, level: &Path) -> Self {
        Self(root.map(|root| root.join(format!("{:016x}", xxh3_64(level.as_os_str().as_encoded_bytes())))))
    }

    fn entry(&self, file_name: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(file_name).with_extension("digest"))
    }

    pub(super) fn head(&self, file_name: &str, stamp: Stamp) -> Option<Head> {
        unsealed(&mut File::open(self.entry(file_name)?).ok()?, stamp).map(|head| *head)
    }

    pub(super) fn read(&self, file_name: &str, stamp: Stamp) -> Option<(Head, Box<Sketch>)> {
        let mut file = File::open(self.entry(file_name)?).ok()?;
        Some((*unsealed(&mut file, stamp)?, unsealed(&mut file, stamp)?))
    }

    /// A cache that cannot be written only makes the next opening slower.
    pub(super) fn write(&self, file_name: &str, stamp: Stamp, (head, sketch): &(Head, Box<Sketch>)) {
        let parts = [bytemuck::bytes_of(head), bytemuck::bytes_of(&**sketch)];
        let bytes = parts.map(|part| [&seal(stamp, part), part].concat()).concat();
        if let Some((folder, entry)) = self.0.as_ref().zip(self.entry(file_name)) {
            fs::create_dir_all(folder).and_then(|()| fs::write(entry, bytes)).ok();
        }
    }
}
