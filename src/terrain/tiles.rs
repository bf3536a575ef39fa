//! Copy-on-write storage for samples.
//!
//! A map is a table of pages, a page a table of tiles, and each of the three is behind an `Arc`.
//! A write copies the one path that it touches, so what two clones do not share is what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use glam::{IVec2, ivec2};

use super::SampleRect;
use super::ray::Roofs;

/// Samples along one side of a tile.
pub(crate) const TILE: usize = 64;
const SIDE: i32 = TILE as i32;
/// Tiles along one side of a page.
const PAGE: i32 = 32;

/// Not a chunk's key: 513 samples are nine tiles but eight chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileKey(pub IVec2);

impl TileKey {
    pub(crate) fn of(sample: IVec2) -> Self {
        Self(sample.div_euclid(IVec2::splat(SIDE)))
    }

    pub(crate) fn covering(rect: SampleRect) -> impl Iterator<Item = Self> {
        rect.squares(SIDE).map(Self)
    }

    pub(crate) fn rect(self) -> SampleRect {
        SampleRect { min: self.0 * SIDE, max: (self.0 + 1) * SIDE }
    }

    /// The page, and the row and column in it.
    fn path(self) -> ([i32; 2], usize, usize) {
        let inside = self.0.rem_euclid(IVec2::splat(PAGE));
        (self.0.div_euclid(IVec2::splat(PAGE)).to_array(), inside.y as usize, inside.x as usize)
    }
}

pub(crate) type Rows<T> = [[T; TILE]; TILE];

pub(crate) struct Tile<T> {
    pub rows: Rows<T>,
    /// Filled by the first ray after a write, so that a dab does not pay for it.
    pub(super) roofs: OnceLock<Box<Roofs>>,
}

impl<T: Copy> Clone for Tile<T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows, roofs: OnceLock::new() }
    }
}

type Table<T> = [Option<Arc<T>>; PAGE as usize];
type Strip<T> = Table<Tile<T>>;
/// Shared row by row, so that a write to a full page costs no more than one to a sparse page.
type Page<T> = Table<Strip<T>>;

/// An endless grid of samples. Only written tiles take memory.
#[derive(Clone)]
pub(crate) struct TileMap<T: Pod> {
    pages: Arc<BTreeMap<[i32; 2], Arc<Page<T>>>>,
    /// Stands for every tile that was never written.
    blank: Arc<Tile<T>>,
}

impl<T: Pod> TileMap<T> {
    pub(crate) fn filled(value: T) -> Self {
        Self { pages: Arc::default(), blank: Arc::new(Tile { rows: [[value; TILE]; TILE], roofs: OnceLock::new() }) }
    }

    pub(crate) fn tile(&self, key: TileKey) -> &Tile<T> {
        let (page, row, column) = key.path();
        self.pages.get(&page).and_then(|page| page[row].as_ref()?[column].as_ref()).unwrap_or(&self.blank)
    }

    pub(crate) fn rows_mut(&mut self, key: TileKey) -> &mut Rows<T> {
        let (page, row, column) = key.path();
        let page = Arc::make_mut(Arc::make_mut(&mut self.pages).entry(page).or_default());
        let tile = Arc::make_mut(
            Arc::make_mut(page[row].get_or_insert_default())[column].get_or_insert_with(|| self.blank.clone()),
        );
        tile.roofs.take();
        &mut tile.rows
    }

    pub(crate) fn get(&self, sample: IVec2) -> T {
        let inside = sample.rem_euclid(IVec2::splat(SIDE));
        self.tile(TileKey::of(sample)).rows[inside.y as usize][inside.x as usize]
    }

    pub(crate) fn set(&mut self, sample: IVec2, value: T) {
        let inside = sample.rem_euclid(IVec2::splat(SIDE));
        self.rows_mut(TileKey::of(sample))[inside.y as usize][inside.x as usize] = value;
    }

    /// Copies a rectangle out row by row, so that kernels work on a plain slice.
    pub(crate) fn read(&self, rect: SampleRect) -> Vec<T> {
        let mut samples = Vec::with_capacity(rect.count());
        let mut band: Vec<(&Tile<T>, std::ops::Range<usize>)> = Vec::new();
        for z in rect.min.y..rect.max.y {
            let row = z.rem_euclid(SIDE) as usize;
            if row == 0 || z == rect.min.y {
                let line = SampleRect { min: ivec2(rect.min.x, z), max: ivec2(rect.max.x, z + 1) };
                band = TileKey::covering(line).map(|key| (self.tile(key), columns(key, line))).collect();
            }
            for (tile, columns) in &band {
                samples.extend_from_slice(&tile.rows[row][columns.clone()]);
            }
        }
        samples
    }

    /// The reverse of [`Self::read`].
    pub(crate) fn write(&mut self, rect: SampleRect, samples: &[T]) {
        for key in TileKey::covering(rect) {
            let (part, columns) = (key.rect().within(rect), columns(key, rect));
            let rows = self.rows_mut(key);
            for z in part.min.y..part.max.y {
                let start = (z - rect.min.y) as usize * rect.size().x as usize + (part.min.x - rect.min.x) as usize;
                rows[z.rem_euclid(SIDE) as usize][columns.clone()].copy_from_slice(&samples[start..][..columns.len()]);
            }
        }
    }

    /// As [`Self::write`], but a tile that would stay the same stays shared.
    pub(crate) fn write_changed(&mut self, rect: SampleRect, samples: &[T]) {
        for key in TileKey::covering(rect) {
            let (part, columns) = (key.rect().within(rect), columns(key, rect));
            let new = |z: i32| {
                let start = (z - rect.min.y) as usize * rect.size().x as usize + (part.min.x - rect.min.x) as usize;
                &samples[start..][..columns.len()]
            };
            let (old, bytes) = (&self.tile(key).rows, bytemuck::cast_slice::<T, u8>);
            if (part.min.y..part.max.y)
                .any(|z| bytes(&old[z.rem_euclid(SIDE) as usize][columns.clone()]) != bytes(new(z)))
            {
                let rows = self.rows_mut(key);
                (part.min.y..part.max.y)
                    .for_each(|z| rows[z.rem_euclid(SIDE) as usize][columns.clone()].copy_from_slice(new(z)));
            }
        }
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pages, &other.pages) && Arc::ptr_eq(&self.blank, &other.blank)
    }

    /// The written tiles that the two maps do not share. A shared page costs one comparison.
    fn unshared(&self, other: &Self) -> Vec<TileKey> {
        let mut keys = Vec::new();
        for at in self.pages.keys().chain(other.pages.keys()).collect::<BTreeSet<_>>() {
            for (row, strips) in unshared_slots([self, other].map(|map| map.pages.get(at))) {
                keys.extend(
                    unshared_slots(strips).map(|(column, _)| TileKey(IVec2::from(*at) * PAGE + ivec2(column, row))),
                );
            }
        }
        keys
    }

    pub(super) fn changes_since(&self, older: &Self, area: SampleRect) -> Vec<SampleRect> {
        let keys = match Arc::ptr_eq(&self.blank, &older.blank) {
            true => self.unshared(older),
            false => TileKey::covering(area).collect(),
        };
        let changed = |key: TileKey| {
            let rect = differing(&self.tile(key).rows, &older.tile(key).rows)?;
            let origin = key.rect().min;
            Some(SampleRect { min: rect.min + origin, max: rect.max + origin }.within(area))
        };
        keys.into_iter().filter_map(changed).filter(|rect| rect.count() > 0).collect()
    }

    pub(super) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let nothing = Self { pages: Arc::default(), blank: self.blank.clone() };
        self.unshared(other.unwrap_or(&nothing)).len() * (size_of::<Tile<T>>() + size_of::<Strip<T>>())
    }
}

/// The slots at which two tables hold different pointers, with both.
fn unshared_slots<T>(tables: [Option<&Arc<Table<T>>>; 2]) -> impl Iterator<Item = (i32, [Option<&Arc<T>>; 2])> {
    let slots = if tables[0].map(Arc::as_ptr) == tables[1].map(Arc::as_ptr) { 0 } else { PAGE };
    let both = move |slot: i32| (slot, tables.map(|table| table?[slot as usize].as_ref()));
    (0..slots).map(both).filter(|(_, [ours, theirs])| ours.map(Arc::as_ptr) != theirs.map(Arc::as_ptr))
}

/// The columns of a tile that lie in `rect`.
fn columns(key: TileKey, rect: SampleRect) -> std::ops::Range<usize> {
    let (part, origin) = (key.rect().within(rect), key.rect().min.x);
    (part.min.x - origin) as usize..(part.max.x - origin) as usize
}

/// The bounds of the samples whose bits differ between two tiles.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn differing<T: Pod>(new: &Rows<T>, old: &Rows<T>) -> Option<SampleRect> {
    let differs = |z: &usize| bytemuck::bytes_of(&new[*z]) != bytemuck::bytes_of(&old[*z]);
    let (top, bottom) = ((0..TILE).find(differs)?, (0..TILE).rfind(differs)?);
    let mut flips = [T::zeroed(); TILE];
    for z in top..=bottom {
        let pairs = bytemuck::bytes_of(&new[z]).iter().zip(bytemuck::bytes_of(&old[z]));
        for (flip, (new, old)) in bytemuck::bytes_of_mut(&mut flips).iter_mut().zip(pairs) {
            *flip |= new ^ old;
        }
    }
    let flipped = |flip: &T| bytemuck::bytes_of(flip).iter().any(|&byte| byte != 0);
    let (left, right) = (flips.iter().position(flipped)?, flips.iter().rposition(flipped)?);
    Some(SampleRect { min: ivec2(left as i32, top as i32), max: ivec2(right as i32 + 1, bottom as i32 + 1) })
}
