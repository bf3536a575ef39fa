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

    fn page_and_slot(self) -> ([i32; 2], usize) {
        let inside = self.0.rem_euclid(IVec2::splat(PAGE));
        (self.0.div_euclid(IVec2::splat(PAGE)).to_array(), (inside.y * PAGE + inside.x) as usize)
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

type Page<T> = Vec<Option<Arc<Tile<T>>>>;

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
        let (page, slot) = key.page_and_slot();
        self.pages.get(&page).and_then(|page| page[slot].as_ref()).unwrap_or(&self.blank)
    }

    pub(crate) fn rows_mut(&mut self, key: TileKey) -> &mut Rows<T> {
        let (page, slot) = key.page_and_slot();
        let empty = || Arc::new(vec![None; (PAGE * PAGE) as usize]);
        let page = Arc::make_mut(Arc::make_mut(&mut self.pages).entry(page).or_insert_with(empty));
        let tile = Arc::make_mut(page[slot].get_or_insert_with(|| self.blank.clone()));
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

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pages, &other.pages) && Arc::ptr_eq(&self.blank, &other.blank)
    }

    /// The written tiles that the two maps do not share. A shared page costs one comparison.
    fn unshared(&self, other: &Self) -> Vec<TileKey> {
        let mut keys = Vec::new();
        let empty = vec![None; (PAGE * PAGE) as usize];
        for at in self.pages.keys().chain(other.pages.keys()).collect::<BTreeSet<_>>() {
            let [ours, theirs] = [self, other].map(|map| map.pages.get(at).map_or(&empty, |page| page));
            if std::ptr::eq(ours, theirs) {
                continue;
            }
            for (slot, (ours, theirs)) in (0..).zip(ours.iter().zip(theirs)) {
                if ours.as_ref().map(Arc::as_ptr) != theirs.as_ref().map(Arc::as_ptr) {
                    keys.push(TileKey(IVec2::from(*at) * PAGE + ivec2(slot % PAGE, slot / PAGE)));
                }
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
        let keys = self.unshared(other.unwrap_or(&nothing));
        let pages: BTreeSet<_> = keys.iter().map(|key| key.page_and_slot().0).collect();
        keys.len() * size_of::<Tile<T>>() + pages.len() * (PAGE * PAGE) as usize * size_of::<usize>()
    }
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
