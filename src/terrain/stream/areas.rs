//! Which ground a terrain has, once that is no longer one rectangle that is all in memory.
//!
//! The ground is the rectangle that it was made with, and any whole areas added since. An area is *absent*
//! where there is no ground, *stored* until it is read, or *troubled* if its file cannot be read. A troubled
//! area is a hole, like an absent one: nothing reads a height from it, or writes one to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{IVec2, ivec2};

use super::area_mips::{AreaMips, Outline};
use crate::grid::{Grid, Layout, MAX_QUADS, SampleRect, TileMap};
use crate::terrain::Terrain;

/// Quads along an area's side.
pub(crate) const AREA: i32 = 512;
/// The farthest that an area may be from the first, along each axis.
pub(crate) const MAX_AREA: i32 = 8000;
/// Work that needs more than one sample at a time goes by squares of this side, on ground too large for memory.
const BLOCK: i32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct AreaKey(pub [i32; 2]);

impl AreaKey {
    pub(crate) fn of(cell: IVec2) -> Self {
        Self(cell.div_euclid(IVec2::splat(AREA)).into())
    }

    pub(crate) fn covering(cells: SampleRect) -> impl Iterator<Item = Self> {
        cells.squares(AREA).map(|square| Self(square.into()))
    }

    pub(crate) fn cells(self) -> SampleRect {
        SampleRect { min: IVec2::from(self.0) * AREA, max: (IVec2::from(self.0) + 1) * AREA }
    }

    pub(crate) fn beside(self, step: IVec2) -> Self {
        Self((IVec2::from(self.0) + step).into())
    }

    /// Those that are at most `reach` areas away.
    pub(crate) fn around(self, reach: i32) -> impl Iterator<Item = Self> {
        Self::covering(self.cells().grown(reach * AREA))
    }

    /// Signed and in hex, as in `x-001f_z0002`.
    pub(crate) fn name(self) -> String {
        let [x, z] = self.0.map(|index| format!("{}{:04x}", if index < 0 { "-" } else { "" }, index.unsigned_abs()));
        format!("x{x}_z{z}")
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let (x, z) = name.strip_prefix('x')?.split_once("_z")?;
        let index =
            |text| i32::from_str_radix(text, 16).ok().filter(|index: &i32| index.unsigned_abs() <= MAX_AREA as u32);
        Some(Self([index(x)?, index(z)?])).filter(|key| key.name() == name)
    }
}

/// A terrain's areas on disk, as they were when it was opened.
pub(crate) trait AreaStore: Send + Sync {
    /// All the layers of one area, which it may wait for. `None` where they are as they were made.
    fn area(&self, key: AreaKey) -> Option<Arc<Terrain>>;
    fn cells_in(&self, key: AreaKey) -> SampleRect;
    fn is_resident(&self, key: AreaKey) -> bool;
    fn has_file(&self, key: AreaKey) -> bool;
    /// Why it cannot be read, as far as is known without reading it.
    fn trouble(&self, key: AreaKey) -> Option<String>;
    fn troubles(&self) -> std::collections::BTreeMap<AreaKey, String>;
    /// From the coarse record, which is in memory.
    fn outline(&self, key: AreaKey) -> Option<&Outline>;
    /// From the coarse record, or else from the area.
    fn mips(&self, key: AreaKey) -> Option<Box<AreaMips>>;
    /// Its share of the sync hash, which is in memory.
    fn sums(&self, key: AreaKey) -> Option<crate::terrain::channels::hashing::Sums>;
    /// Keeps it readable, whatever another program does to its file.
    fn pin(&self, key: AreaKey);
}

/// Of a streamed terrain.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Areas {
    /// Whole areas, beyond or over the rectangle that it was made with.
    #[serde(default)]
    pub added: BTreeSet<AreaKey>,
}

impl Areas {
    pub(crate) fn check(&self) -> Result<(), String> {
        match self.added.iter().find(|key| key.0.iter().any(|index| index.unsigned_abs() > MAX_AREA as u32)) {
            Some(AreaKey(far)) => {
                Err(format!("{far:?} is more than {MAX_AREA} areas from the first, which is the limit"))
            }
            None => Ok(()),
        }
    }

    /// Reaching around all of the ground.
    pub(crate) fn around(&self, layout: Layout) -> Layout {
        Layout { cells: self.added.iter().map(|key| key.cells()).fold(layout.home(), SampleRect::union), ..layout }
    }
}

impl Terrain {
    pub(crate) fn is_streamed(&self) -> bool {
        self.areas.is_some()
    }

    /// The cells that it has in one area, be that troubled or not.
    pub(crate) fn cells_in(&self, key: AreaKey) -> SampleRect {
        match &self.areas {
            Some(areas) if areas.added.contains(&key) => key.cells(),
            Some(_) => key.cells().within(self.layout.home()),
            None => key.cells().within(self.layout.cells),
        }
    }

    /// The areas that have any of these cells. It costs by the ground, however wide the gaps in it are.
    pub(crate) fn areas_in(&self, cells: SampleRect) -> Vec<AreaKey> {
        let Some(Areas { added }) = self.areas.as_deref() else {
            return AreaKey::covering(cells.within(self.layout.cells)).collect();
        };
        let mut keys: Vec<_> =
            AreaKey::covering(cells.within(self.layout.home())).filter(|key| !added.contains(key)).collect();
        let (first, last) = (AreaKey::of(cells.min), AreaKey::of(cells.max.max(cells.min)));
        keys.extend(added.range(first..=last).filter(|key| key.cells().meets(cells)));
        keys
    }

    pub(crate) fn all_areas(&self) -> Vec<AreaKey> {
        self.areas_in(self.layout.cells)
    }

    pub(crate) fn trouble(&self, key: AreaKey) -> Option<String> {
        self.note_access(key);
        self.store.as_ref().and_then(|store| store.trouble(key)).or_else(|| self.spill_trouble(key))
    }

    /// For work that needs all of some cells.
    pub(crate) fn check_readable(&self, cells: SampleRect) -> Result<(), String> {
        self.areas_in(cells).into_iter().find_map(|key| self.trouble(key)).map_or(Ok(()), Err)
    }

    pub(crate) fn has_cell(&self, cell: IVec2) -> bool {
        match self.areas {
            None => self.layout.cells.holds(cell),
            Some(_) => self.cells_in(AreaKey::of(cell)).holds(cell) && self.trouble(AreaKey::of(cell)).is_none(),
        }
    }

    pub(crate) fn has_sample(&self, sample: IVec2) -> bool {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().any(|back| self.has_cell(sample - back))
    }

    /// The samples of `rect` that are ground, in pieces that may share a border.
    pub(crate) fn parts_in(&self, rect: SampleRect) -> Vec<SampleRect> {
        let keys = self.areas_in(SampleRect { min: rect.min - 1, ..rect }).into_iter();
        let parts =
            keys.filter(|&key| self.trouble(key).is_none()).map(|key| self.cells_in(key).corners().within(rect));
        parts.filter(|part| part.count() > 0).collect()
    }

    /// The same without reading anything, so with the troubled areas.
    pub(crate) fn parts(&self) -> Vec<SampleRect> {
        match self.areas {
            None => vec![self.layout.rect()],
            Some(_) => self.all_areas().into_iter().map(|key| self.cells_in(key).corners()).collect(),
        }
    }

    /// Whether all of `rect` that is within the terrain's bounds is ground.
    pub(crate) fn is_solid(&self, rect: SampleRect) -> bool {
        let cells = SampleRect { min: rect.min - 1, ..rect }.within(self.layout.cells);
        let is_whole =
            |key: AreaKey| self.cells_in(key).within(cells) == key.cells().within(cells) && self.trouble(key).is_none();
        self.areas.is_none() || AreaKey::covering(cells).all(is_whole)
    }

    /// Samples of one of its maps, where each hole repeats the nearest ground in `rect`.
    pub(crate) fn filled<T: Pod + Send + Sync>(&self, map: &TileMap<T>, rect: SampleRect) -> Grid<T> {
        let mut grid = Grid { size: rect.size(), samples: map.read(rect) };
        if !self.is_solid(rect) {
            grid.fill_outside(&self.parts_in(rect).into_iter().map(|part| part.moved(-rect.min)).collect::<Vec<_>>());
        }
        grid
    }

    /// Writes those of `samples` that are ground into one of its maps. A troubled area's border stays, since its file has that too.
    pub(crate) fn write_ground<T: Pod + Send + Sync>(&self, map: &mut TileMap<T>, rect: SampleRect, samples: &Grid<T>) {
        if self.is_solid(rect) {
            return map.write_changed(rect, &samples.samples);
        }
        let (mut samples, near) = (samples.clone(), self.areas_in(SampleRect { min: rect.min - 1, ..rect }));
        for border in near
            .into_iter()
            .filter(|&key| self.trouble(key).is_some())
            .map(|key| self.cells_in(key).corners().within(rect))
        {
            samples.write(border.moved(-rect.min), &map.read(border));
        }
        self.parts_in(rect)
            .into_iter()
            .for_each(|part| map.write_changed(part, &samples.window(part.moved(-rect.min)).samples));
    }

    /// Lets a change that knows nothing of holes work within `rect`.
    pub(crate) fn across_holes(&mut self, rect: SampleRect, change: impl FnOnce(&mut Self)) {
        if self.is_solid(rect) {
            return change(self);
        }
        let (old, mut whole) = (self.clone(), self.clone());
        whole.heights.write_changed(rect, &old.filled(&old.heights, rect).samples);
        whole.paint.write_changed(rect, &old.filled(&old.paint, rect).samples);
        change(&mut whole);
        old.write_ground(&mut self.heights, rect, &whole.heights.grid(rect));
        old.write_ground(&mut self.paint, rect, &whole.paint.grid(rect));
    }

    /// `rect` itself if it fits in memory, and else the squares of it that have ground.
    pub(crate) fn blocks(&self, rect: SampleRect) -> Vec<SampleRect> {
        if rect.size().max_element() <= MAX_QUADS + 1 {
            return vec![rect];
        }
        let parts =
            self.areas_in(SampleRect { min: rect.min - 1, ..rect }).into_iter().map(|key| self.cells_in(key).corners());
        let squares: BTreeSet<_> =
            parts.flat_map(|part| part.within(rect).squares(BLOCK)).map(|it| (it.y, it.x)).collect();
        squares
            .into_iter()
            .map(|(z, x)| SampleRect { min: ivec2(x, z) * BLOCK, max: ivec2(x + 1, z + 1) * BLOCK }.within(rect))
            .collect()
    }

    /// Around all of the ground, unless that is nearly all gap: then around the areas near a cell.
    pub(crate) fn cells_near(&self, cell: IVec2) -> SampleRect {
        let added = self.areas.as_ref().map_or(0, |areas| areas.added.len()) * (AREA * AREA) as usize;
        if self.layout.cells.count() <= 16 * (self.layout.home().count() + added) {
            return self.layout.cells;
        }
        let parts: Vec<_> = self.all_areas().into_iter().map(|key| self.cells_in(key)).collect();
        let nearest = parts
            .iter()
            .copied()
            .min_by_key(|part| (part.nearest(cell) - cell).abs().max_element())
            .unwrap_or(self.layout.home());
        parts.into_iter().filter(|part| part.meets(nearest.grown(16 * AREA))).fold(nearest, SampleRect::union)
    }

    /// One area, as a terrain of its own that keeps the whole one's sample numbers.
    pub(crate) fn part(&self, key: AreaKey) -> Self {
        Self { layout: Layout { cells: self.cells_in(key), ..self.layout }, areas: None, ..self.clone() }
    }

    /// Whether an area's heights and paint are still those of the shelf, or of a new terrain.
    pub(crate) fn is_untouched(&self, key: AreaKey) -> bool {
        let rect = self.cells_in(key).corners();
        let is_in_store = self.heights.is_field(super::binding::HEIGHTS) && self.paint.is_field(super::binding::PAINT);
        (is_in_store || self.store.is_none()) && !self.heights.is_written(rect) && !self.paint.is_written(rect)
    }
}
