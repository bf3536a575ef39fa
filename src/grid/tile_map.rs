//! Copy-on-write storage for samples.
//!
//! A map is a table of blocks, a block a table of tiles, and each level is behind an `Arc`. A write copies the one
//! path that it touches, so what two clones do not share is what changed.
//!
//! A map may have a [`TileSource`] behind it, which gives the tiles that were never written. In a *paged* map each
//! written tile is a page, which may go to disk.

use std::any::Any;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytemuck::Pod;
use glam::{IVec2, ivec2};
use rayon::prelude::*;

use super::area::AreaKey;
use super::array::Grid;
use super::layout::SampleRect;
use super::paging;
use super::tile::{Rows, Sample, TILE, Tile, TileKey};

const SIDE: i32 = TILE as i32;

/// The number of tiles along one side of a block.
const BLOCK_TILES: i32 = 32;
/// Fewer tiles than this are done before another thread has woken.
const WORTH_SHARING: usize = 9;

/// A tile's block, and its row and column in that.
fn path_of(key: TileKey) -> ([i32; 2], usize, usize) {
    let inside = key.0.rem_euclid(IVec2::splat(BLOCK_TILES));
    (key.0.div_euclid(IVec2::splat(BLOCK_TILES)).to_array(), inside.y as usize, inside.x as usize)
}

#[derive(Clone)]
enum Entry<T> {
    Held(Arc<Tile<T>>),
    Paged(Arc<paging::Page<Tile<T>>>),
}

impl<T: Sample> Entry<T> {
    fn address(&self) -> usize {
        match self {
            Self::Held(tile) => Arc::as_ptr(tile).addr(),
            Self::Paged(page) => Arc::as_ptr(page).addr(),
        }
    }

    /// `None` for a page that is lost.
    fn tile(&self) -> Option<Cow<'_, Arc<Tile<T>>>> {
        let decode = |bytes: &[u8]| Tile::new(bytemuck::pod_read_unaligned(bytes));
        match self {
            Self::Held(tile) => Some(Cow::Borrowed(tile)),
            Self::Paged(page) => page.get_spilled(decode).map(Cow::Owned),
        }
    }
}

type Strip<T> = [Option<Entry<T>>; BLOCK_TILES as usize];
/// Shared row by row, so that a write to a full block costs no more than one to a sparse block.
type TileBlock<T> = [Option<Arc<Strip<T>>>; BLOCK_TILES as usize];

/// Gives the tiles of a map that were never written. It may wait for the disk.
pub(crate) trait TileSource<T>: Send + Sync {
    /// `None` leaves the tile blank.
    fn tile(&self, key: TileKey) -> Option<Arc<Tile<T>>>;

    fn id(&self) -> SourceId;
}

/// Two sources with the same id give the same tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SourceId {
    /// The address of whatever holds the tiles.
    pub holder: usize,
    /// Tells that holder's maps apart.
    pub map: u64,
}

/// The samples of an endless map that are in use.
pub(crate) trait Extent {
    fn bounds(&self) -> SampleRect;

    /// Rectangles that together hold all of them. They may be far smaller than the bounds.
    fn parts(&self) -> Vec<SampleRect>;
}

/// An endless grid of samples. Only written tiles take memory.
#[derive(Clone)]
pub(crate) struct TileMap<T: Sample> {
    blocks: Arc<BTreeMap<[i32; 2], Arc<TileBlock<T>>>>,
    /// It stands for every tile that was never written and that the source does not have.
    blank: Arc<Tile<T>>,
    source: Option<Arc<dyn TileSource<T>>>,
    /// Whether what is written may go to disk.
    is_paged: bool,
}

impl<T: Sample> TileMap<T> {
    pub(crate) fn filled(value: T) -> Self {
        let blank = Arc::new(Tile::new([[value; TILE]; TILE]));
        Self { blocks: Arc::default(), blank, source: None, is_paged: false }
    }

    pub(crate) fn blank(&self) -> T {
        self.blank.rows[0][0]
    }

    pub(crate) fn page(&mut self) {
        self.is_paged = true;
    }

    /// A paged map with this one's blank value and nothing written, whose tiles come from `source`.
    pub(crate) fn backed_by(&self, source: Arc<dyn TileSource<T>>) -> Self {
        Self { blocks: Arc::default(), blank: self.blank.clone(), source: Some(source), is_paged: true }
    }

    pub(crate) fn source_id(&self) -> Option<SourceId> {
        self.source.as_ref().map(|source| source.id())
    }

    fn entry(&self, key: TileKey) -> Option<&Entry<T>> {
        let (block, row, column) = path_of(key);
        self.blocks.get(&block)?[row].as_ref()?[column].as_ref()
    }

    pub(crate) fn is_written(&self, rect: SampleRect) -> bool {
        !self.blocks.is_empty() && TileKey::covering(rect).any(|key| self.entry(key).is_some())
    }

    /// Whether nothing was ever written to it, and it has no source.
    pub(crate) fn is_unused(&self) -> bool {
        self.blocks.is_empty() && self.source.is_none()
    }

    /// A quick test that compares no samples. If it is true, all of `rect` has the blank value.
    pub(crate) fn is_blank_in(&self, rect: SampleRect) -> bool {
        self.is_unused() || TileKey::covering(rect).all(|key| Arc::ptr_eq(&self.tile(key), &self.blank))
    }

    pub(crate) fn has_lost_tile(&self, rect: SampleRect) -> bool {
        let is_lost = |key| matches!(self.entry(key), Some(Entry::Paged(page)) if page.is_lost());
        paging::losses() > 0 && TileKey::covering(rect).any(is_lost)
    }

    /// Returns handles that keep the written tiles of `rect` in memory for as long as they live.
    pub(crate) fn hold(&self, rect: SampleRect) -> impl Iterator<Item = Arc<dyn Any + Send + Sync>> {
        TileKey::covering(rect).filter_map(|key| Some(self.entry(key)?.tile()?.into_owned() as _))
    }

    /// A tile that its source cannot give, or whose page is lost, reads as blank. The map's owner must know of both.
    pub(crate) fn tile(&self, key: TileKey) -> Cow<'_, Arc<Tile<T>>> {
        let from_source = || self.source.as_ref()?.tile(key).map(Cow::Owned);
        self.entry(key).map_or_else(from_source, Entry::tile).unwrap_or(Cow::Borrowed(&self.blank))
    }

    fn slot(&mut self, key: TileKey) -> &mut Option<Entry<T>> {
        let (block, row, column) = path_of(key);
        let block = Arc::make_mut(Arc::make_mut(&mut self.blocks).entry(block).or_default());
        &mut Arc::make_mut(block[row].get_or_insert_default())[column]
    }

    pub(crate) fn edit(&mut self, key: TileKey, change: impl FnOnce(&mut Rows<T>)) {
        let change = |tile: &mut Tile<T>| change(tile.rows_mut());
        let is_paged = self.is_paged;
        let change = match self.slot(key) {
            Some(Entry::Held(tile)) if !is_paged => return change(Arc::make_mut(tile)),
            Some(Entry::Paged(page)) => match page.change(change) {
                Ok(()) => return,
                Err(change) => change,
            },
            _ => change,
        };
        if is_paged {
            paging::check_room();
        }
        let mut tile = self.tile(key).into_owned();
        change(Arc::make_mut(&mut tile));
        *self.slot(key) = Some(if is_paged { Entry::Paged(paging::Page::holding(tile)) } else { Entry::Held(tile) });
    }

    /// As [`Self::edit`] for several different tiles, each with work of its own. Many are copied and changed on all cores.
    pub(crate) fn edit_each<W: Send>(
        &mut self,
        work: &mut [(TileKey, W)],
        change: impl Fn(&mut W, &mut Rows<T>) + Sync,
    ) {
        if self.is_paged || work.len() < WORTH_SHARING {
            for (key, work) in work {
                self.edit(*key, |rows| change(work, rows));
            }
            return;
        }
        let mut tiles: Vec<_> = work.iter().map(|(key, _)| self.tile(*key).into_owned()).collect();
        // A tile that nothing else holds is then changed in place.
        for (key, _) in work.iter() {
            self.slot(*key).take();
        }
        work.par_iter_mut().zip(&mut tiles).for_each(|((_, work), tile)| change(work, Arc::make_mut(tile).rows_mut()));
        for ((key, _), tile) in work.iter().zip(tiles) {
            *self.slot(*key) = Some(Entry::Held(tile));
        }
    }

    pub(crate) fn get(&self, sample: IVec2) -> T {
        let inside = sample.rem_euclid(IVec2::splat(SIDE));
        self.tile(TileKey::of(sample)).rows[inside.y as usize][inside.x as usize]
    }

    pub(crate) fn set(&mut self, sample: IVec2, value: T) {
        let inside = sample.rem_euclid(IVec2::splat(SIDE));
        self.edit(TileKey::of(sample), |rows| rows[inside.y as usize][inside.x as usize] = value);
    }

    /// Copies a rectangle out row by row, so that kernels work on a plain slice.
    pub(crate) fn read(&self, rect: SampleRect) -> Vec<T> {
        let mut samples = Vec::with_capacity(rect.count());
        let mut band = Vec::new();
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

    pub(crate) fn grid(&self, rect: SampleRect) -> Grid<T> {
        Grid { size: rect.size(), samples: self.read(rect) }
    }

    /// Copies a rectangle out. Outside `bounds`, their edge repeats.
    pub(crate) fn window(&self, bounds: SampleRect, rect: SampleRect) -> Grid<T> {
        let inside = SampleRect { min: bounds.nearest(rect.min), max: bounds.nearest(rect.max - 1) + 1 };
        if inside == rect { self.grid(rect) } else { self.grid(inside).window(rect.moved(-inside.min)) }
    }

    /// The reverse of [`Self::read`].
    pub(crate) fn write(&mut self, rect: SampleRect, samples: &[T]) {
        self.write_where(rect, samples, false);
    }

    /// As [`Self::write`], but a tile that would stay the same stays shared.
    pub(crate) fn write_changed(&mut self, rect: SampleRect, samples: &[T]) {
        self.write_where(rect, samples, true);
    }

    fn write_where(&mut self, rect: SampleRect, samples: &[T], only_changed: bool) {
        for key in TileKey::covering(rect) {
            let part = key.rect().within(rect);
            let columns = columns(key, rect);
            let mut lines = (part.min.y..part.max.y).map(|z| {
                let start = (z - rect.min.y) as usize * rect.size().x as usize + (part.min.x - rect.min.x) as usize;
                (z.rem_euclid(SIDE) as usize, &samples[start..][..columns.len()])
            });
            let bytes = bytemuck::cast_slice::<T, u8>;
            let differs =
                |old: &Rows<T>| lines.clone().any(|(row, new)| bytes(&old[row][columns.clone()]) != bytes(new));
            if !only_changed || differs(&self.tile(key).rows) {
                self.edit(key, |rows| {
                    for (row, new) in lines.by_ref() {
                        rows[row][columns.clone()].copy_from_slice(new);
                    }
                });
            }
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self, rect: SampleRect) {
        self.write_changed(rect, &other.read(rect));
    }

    /// Whether the tiles that neither has written are the same in both.
    pub(crate) fn has_origin_of(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.blank()) == bytemuck::bytes_of(&other.blank()) && self.source_id() == other.source_id()
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.blocks, &other.blocks) && self.has_origin_of(other)
    }

    /// The written tiles that the two maps do not share. A shared block costs one comparison.
    pub(crate) fn unshared(&self, other: &Self) -> Vec<TileKey> {
        if Arc::ptr_eq(&self.blocks, &other.blocks) {
            return Vec::new();
        }
        let mut keys = Vec::new();
        for at in self.blocks.keys().chain(other.blocks.keys()).collect::<BTreeSet<_>>() {
            for (row, strips) in
                unshared_slots([self, other].map(|map| map.blocks.get(at)), |strip| Arc::as_ptr(strip).addr())
            {
                let columns = unshared_slots(strips, Entry::address).map(|(column, _)| column);
                keys.extend(columns.map(|column| TileKey(IVec2::from(*at) * BLOCK_TILES + ivec2(column, row))));
            }
        }
        keys
    }

    /// For each tile that differs from `older`, the tight bounds of the samples whose bits differ within `extent`.
    pub(crate) fn changes_since(&self, older: &Self, extent: &impl Extent) -> Vec<SampleRect> {
        let mut keys = if self.has_origin_of(older) {
            self.unshared(older)
        } else {
            extent.parts().into_iter().flat_map(TileKey::covering).collect()
        };
        // Area by area, so that each is read once.
        if self.source.is_some() || older.source.is_some() {
            keys.sort_by_key(|key| (AreaKey::of(key.rect().min), key.0.to_array()));
            keys.dedup();
        }
        let changed = |key: TileKey| {
            let new = self.tile(key);
            let old = older.tile(key);
            if Arc::ptr_eq(&new, &old) {
                return None;
            }
            let origin = key.rect().min;
            let found = differing(&new.rows, &old.rows)?;
            let inside = found.within(extent.bounds().moved(-origin));
            if inside == found {
                return Some(found.moved(origin));
            }
            // What lies past the edge is no ground, and must not stretch the bounds over samples that are equal.
            let differs = |at: &IVec2| {
                let [new, old] = [&new, &old].map(|tile| bytemuck::bytes_of(&tile.rows[at.y as usize][at.x as usize]));
                new != old
            };
            let samples = inside.squares(1).filter(differs);
            samples.map(|at| SampleRect { min: at, max: at + 1 }.moved(origin)).reduce(SampleRect::union)
        };
        keys.into_iter().filter_map(changed).collect()
    }

    /// Pages are not counted, since they keep to a budget of their own.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let each = if self.is_paged { 0 } else { size_of::<Tile<T>>() } + size_of::<Strip<T>>() / 2;
        self.unshared(other.unwrap_or(&Self { blocks: Arc::default(), ..self.clone() })).len() * each
    }
}

impl<T: Sample> Grid<T> {
    pub(crate) fn tiled(&self) -> TileMap<T> {
        let mut map = TileMap::filled(T::zeroed());
        map.write_changed(SampleRect { min: IVec2::ZERO, max: self.size }, &self.samples);
        map
    }
}

/// The slots at which two tables hold different pointers, with both.
fn unshared_slots<T>(
    tables: [Option<&Arc<[Option<T>; BLOCK_TILES as usize]>>; 2],
    address: fn(&T) -> usize,
) -> impl Iterator<Item = (i32, [Option<&T>; 2])> {
    let slots = if tables[0].map(Arc::as_ptr) == tables[1].map(Arc::as_ptr) { 0 } else { BLOCK_TILES };
    let both = move |slot: i32| (slot, tables.map(|table| table?[slot as usize].as_ref()));
    (0..slots).map(both).filter(move |(_, [ours, theirs])| ours.map(address) != theirs.map(address))
}

/// The columns of a tile that lie in `rect`.
fn columns(key: TileKey, rect: SampleRect) -> std::ops::Range<usize> {
    let part = key.rect().within(rect);
    let origin = key.rect().min.x;
    (part.min.x - origin) as usize..(part.max.x - origin) as usize
}

/// The bounds of the samples whose bits differ between two tiles.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn differing<T: Pod>(new: &Rows<T>, old: &Rows<T>) -> Option<SampleRect> {
    let differs = |z: &usize| bytemuck::bytes_of(&new[*z]) != bytemuck::bytes_of(&old[*z]);
    let top = (0..TILE).find(differs)?;
    let bottom = (0..TILE).rfind(differs)?;
    let mut flips = [T::zeroed(); TILE];
    let flipped = |flip: &T| bytemuck::bytes_of(flip).iter().any(|&byte| byte != 0);
    // Under a brush, the first row or the last often spans the tile.
    for (done, z) in [bottom].into_iter().chain(top..bottom).enumerate() {
        if done == 2 && flipped(&flips[0]) && flipped(&flips[TILE - 1]) {
            break;
        }
        let pairs = bytemuck::bytes_of(&new[z]).iter().zip(bytemuck::bytes_of(&old[z]));
        for (flip, (new, old)) in bytemuck::bytes_of_mut(&mut flips).iter_mut().zip(pairs) {
            *flip |= new ^ old;
        }
    }
    let left = flips.iter().position(flipped)?;
    let right = flips.iter().rposition(flipped)?;
    Some(SampleRect { min: ivec2(left as i32, top as i32), max: ivec2(right as i32 + 1, bottom as i32 + 1) })
}
