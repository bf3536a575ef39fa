//! Which ground a terrain has, once that is no longer one rectangle that is all in memory.
//!
//! The ground is the rectangle that the terrain was made with, and any whole areas added since. [`AreaStatus`] lists
//! what an area can be. One that is not loaded is read when it is needed. One that is unreadable is a gap, like an
//! absent one: nothing reads a height from it, or writes one to it.

use crate::terrain::provenance::Record;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec2, ivec2};

use super::area_mips::{AreaMips, Outline};
use crate::grid::{AREA, AreaKey, Layout, MAX_AREA, MAX_QUADS, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, MapId, Plane};

/// Work that needs more than one sample at a time goes by squares of this side, on ground too large for memory.
const BLOCK: i32 = 1024;

/// Why an area cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum AreaError {
    /// Its file is missing, damaged or replaced. The text names the file and the cause.
    #[error("{0}. That area is left out, and nothing is written to it; restore the file and open the level again")]
    File(Arc<str>),
    #[error("the unsaved edits to area {:?}: they could not be read back from the disk. Its file keeps what was last saved", .0.0)]
    LostEdits(AreaKey),
}

#[derive(Debug, thiserror::Error)]
#[error("{:?} is more than {MAX_AREA} areas from the first, which is the limit", .0.0)]
pub(crate) struct AreaTooFar(AreaKey);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AreaStatus {
    /// The terrain has no ground there.
    Absent,
    /// It is only on disk. Damage to its file may not show until it is loaded.
    NotLoaded,
    Loaded,
    Unreadable(AreaError),
}

/// What a terrain that is kept in areas has besides its maps.
#[derive(Clone, Default)]
pub(crate) struct Streaming {
    areas: Arc<Areas>,
    /// It is `None` unless the terrain was opened from area files.
    store: Option<Arc<dyn AreaStore>>,
}

/// A terrain's areas on disk, as they were when it was opened.
pub(crate) trait AreaStore: Send + Sync {
    /// One area with all of its maps. It may wait for the disk. It is `None` for an area that is still as it was made.
    fn area(&self, key: AreaKey) -> Option<Arc<Terrain>>;
    fn cells_in(&self, key: AreaKey) -> SampleRect;
    fn is_resident(&self, key: AreaKey) -> bool;
    fn has_file(&self, key: AreaKey) -> bool;
    /// Why it cannot be read, as far as is known without reading it.
    fn trouble(&self, key: AreaKey) -> Option<AreaError>;
    fn troubles(&self) -> BTreeMap<AreaKey, AreaError>;
    /// An area's outline, which is kept in memory.
    fn outline(&self, key: AreaKey) -> Option<&Outline>;
    /// An area's mips, from the cache or else from the area itself.
    fn mips(&self, key: AreaKey) -> Option<Box<AreaMips>>;
    /// An area's share of the sync hash, which is kept in memory.
    fn sum(&self, key: AreaKey, channel: Channel) -> u64;
    /// A hash of its file and of the features that reach it, if it has a file that can be read.
    fn identity(&self, key: AreaKey) -> Option<u64>;
    /// What its file says that its finished ground was derived from.
    fn record(&self, key: AreaKey) -> Option<Record>;
    /// Keeps it readable, whatever another program does to its file.
    fn pin(&self, key: AreaKey);
}

/// The ground that a streamed terrain has besides the rectangle that it was made with.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Areas {
    /// Whole areas, beyond or over the rectangle that it was made with.
    #[serde(default)]
    pub added: BTreeSet<AreaKey>,
}

impl Areas {
    pub(crate) fn check(&self) -> Result<(), AreaTooFar> {
        let is_too_far = |key: &&AreaKey| key.0.iter().any(|index| index.unsigned_abs() > MAX_AREA as u32);
        self.added.iter().find(is_too_far).map_or(Ok(()), |&key| Err(AreaTooFar(key)))
    }

    /// The same layout, with bounds that reach around all of the ground.
    pub(crate) fn around(&self, layout: Layout) -> Layout {
        Layout { cells: self.added.iter().map(|key| key.cells()).fold(layout.home(), SampleRect::union), ..layout }
    }
}

impl Terrain {
    pub(crate) fn is_streamed(&self) -> bool {
        self.streaming.is_some()
    }

    /// `None` unless it is streamed.
    pub(crate) fn areas(&self) -> Option<&Areas> {
        self.streaming.as_ref().map(|streaming| &*streaming.areas)
    }

    /// `None` unless it was opened from area files.
    pub(crate) fn store(&self) -> Option<&Arc<dyn AreaStore>> {
        self.streaming.as_ref()?.store.as_ref()
    }

    /// Makes it streamed, with this ground and the bounds around that. The samples of a new area are not set.
    /// Call [`Self::page`] before writing to it.
    pub(crate) fn set_areas(&mut self, areas: Areas) {
        self.layout = areas.around(self.layout);
        if self.areas() != Some(&areas) {
            self.streaming = Some(Streaming { areas: areas.into(), store: self.store().cloned() });
        }
    }

    pub(super) fn set_store(&mut self, store: Arc<dyn AreaStore>) {
        self.streaming.get_or_insert_default().store = Some(store);
    }

    pub(crate) fn has_areas_of(&self, other: &Self) -> bool {
        self.areas().map(std::ptr::from_ref) == other.areas().map(std::ptr::from_ref) || self.areas() == other.areas()
    }

    /// What is known of an area without reading it.
    pub(crate) fn area_status(&self, key: AreaKey) -> AreaStatus {
        if self.cells_in(key).count() == 0 {
            AreaStatus::Absent
        } else if let Some(error) = self.trouble(key) {
            AreaStatus::Unreadable(error)
        } else if self.store().is_some_and(|store| !store.is_resident(key)) {
            AreaStatus::NotLoaded
        } else {
            AreaStatus::Loaded
        }
    }

    /// Reads an area if it is not loaded yet, which finds any damage to its file. Returns whether it is usable ground.
    pub(crate) fn try_load(&self, key: AreaKey) -> bool {
        match self.area_status(key) {
            AreaStatus::Absent | AreaStatus::Unreadable(_) => false,
            AreaStatus::Loaded => true,
            AreaStatus::NotLoaded => {
                let _loaded = self.store().map(|store| store.area(key));
                self.trouble(key).is_none()
            }
        }
    }

    /// The cells that it has in one area, whether or not that can be read.
    pub(crate) fn cells_in(&self, key: AreaKey) -> SampleRect {
        match self.areas() {
            Some(areas) if areas.added.contains(&key) => key.cells(),
            Some(_) => key.cells().within(self.layout.home()),
            None => key.cells().within(self.layout.cells),
        }
    }

    /// The areas that have any of these cells. It costs by the ground, however wide the gaps in it are.
    pub(crate) fn areas_in(&self, cells: SampleRect) -> Vec<AreaKey> {
        let Some(Areas { added }) = self.areas() else {
            return AreaKey::covering(cells.within(self.layout.cells)).collect();
        };
        let mut keys: Vec<_> =
            AreaKey::covering(cells.within(self.layout.home())).filter(|key| !added.contains(key)).collect();
        let first = AreaKey::of(cells.min);
        let last = AreaKey::of(cells.max.max(cells.min));
        keys.extend(added.range(first..=last).filter(|key| key.cells().meets(cells)));
        keys
    }

    pub(crate) fn all_areas(&self) -> Vec<AreaKey> {
        self.areas_in(self.layout.cells)
    }

    /// Why an area cannot be read, as far as is known without reading it. The running command's log notes the area.
    pub(crate) fn trouble(&self, key: AreaKey) -> Option<AreaError> {
        self.note_access(key);
        self.store().and_then(|store| store.trouble(key)).or_else(|| self.spill_trouble(key))
    }

    /// Fails if any area that has some of these cells is known to be unreadable.
    pub(crate) fn check_readable(&self, cells: SampleRect) -> Result<(), AreaError> {
        self.areas_in(cells).into_iter().find_map(|key| self.trouble(key)).map_or(Ok(()), Err)
    }

    pub(crate) fn has_cell(&self, cell: IVec2) -> bool {
        match self.areas() {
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

    /// The samples of each area, whether or not it can be read. A terrain that is not streamed is one part.
    pub(crate) fn parts(&self) -> Vec<SampleRect> {
        match self.areas() {
            None => vec![self.layout.rect()],
            Some(_) => self.all_areas().into_iter().map(|key| self.cells_in(key).corners()).collect(),
        }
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

    /// The bounds of all of the ground. If those are nearly all gap, it gives the bounds of the areas near `cell`
    /// instead.
    pub(crate) fn cells_near(&self, cell: IVec2) -> SampleRect {
        let added = self.areas().map_or(0, |areas| areas.added.len()) * (AREA * AREA) as usize;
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
        Self { layout: Layout { cells: self.cells_in(key), ..self.layout }, streaming: None, ..self.clone() }
    }

    /// Whether an area's heights, paint and holes are still those of the store, or of a new terrain.
    pub(crate) fn is_untouched(&self, key: AreaKey) -> bool {
        let rect = self.cells_in(key).corners();
        let is_stored_as = |map: &dyn Plane, id: MapId| map.source_id().is_some_and(|source| source.map == id.tag());
        let is_in_store =
            is_stored_as(&self.heights, MapId::FinishedHeights) && is_stored_as(&self.paint, MapId::FinishedPaint);
        let maps =
            [MapId::FinishedHeights, MapId::FinishedPaint, MapId::FinishedWeights, MapId::Channel(Channel::Holes)];
        (is_in_store || self.store().is_none())
            && !maps.into_iter().filter_map(|id| self.map(id)).any(|map| map.is_written(rect))
    }
}
