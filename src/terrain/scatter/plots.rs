//! Keeps a terrain's instances by area, tile and model.
//!
//! As with samples, an area may have its file behind it, and in a streamed terrain each written plot is a page.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, ivec2};

use super::clumps::{self, Clump, RECORD_SIDE};
use super::instance::Instance;
use crate::grid::paging::{self, Page, Pageable};
use crate::grid::{AreaKey, Layout, MAX_QUADS, SampleRect, TileKey};

/// About what a plot takes besides its instances.
const PLOT_BYTES: usize = 96;

/// How many instances each model has. None has zero.
pub(crate) type Counts = BTreeMap<String, usize>;

/// A model's instances in one tile, sorted.
#[derive(Clone, PartialEq)]
pub(crate) struct Plot {
    pub tile: TileKey,
    pub model: Arc<str>,
    pub instances: Arc<Vec<Instance>>,
}

/// A plot's row, column and model.
type Slot = (i32, i32, Arc<str>);

impl Plot {
    /// Files and hashes take plots in this order.
    pub(crate) fn slot(&self) -> Slot {
        (self.tile.0.y, self.tile.0.x, self.model.clone())
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.instances.iter().flat_map(Instance::bytes).collect()
    }
}

impl Pageable for Vec<Instance> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice()) + PLOT_BYTES
    }

    fn contents(&self) -> Option<&[u8]> {
        Some(bytemuck::cast_slice(self))
    }
}

impl Pageable for Vec<Plot> {
    fn bytes(&self) -> usize {
        self.iter().map(|plot| plot.instances.bytes()).sum()
    }

    fn contents(&self) -> Option<&[u8]> {
        None
    }
}

/// One area's scatter on disk, as it was when the level was opened.
pub(crate) trait StoredArea: Send + Sync {
    /// It may wait for the disk. An unreadable area has none.
    fn plots(&self) -> Arc<Vec<Plot>>;
    /// What [`Scatter::record_of`] gave for it, if the cache still has that.
    fn record(&self) -> Option<Vec<Clump>>;
    /// The sum of its plots' hashes.
    fn hash(&self) -> u64;
}

#[derive(Clone)]
enum Entry {
    Held(Arc<Vec<Instance>>),
    Paged(Arc<Page<Vec<Instance>>>),
}

impl Entry {
    fn address(&self) -> usize {
        match self {
            Self::Held(instances) => Arc::as_ptr(instances).addr(),
            Self::Paged(page) => Arc::as_ptr(page).addr(),
        }
    }

    /// A page that is lost has none.
    fn instances(&self) -> Arc<Vec<Instance>> {
        match self {
            Self::Held(instances) => instances.clone(),
            Self::Paged(page) => page.get_spilled(bytemuck::pod_collect_to_vec).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Default)]
struct Area {
    stored: Option<Arc<dyn StoredArea>>,
    /// These take the place of the stored ones. An empty one is there only for that.
    written: BTreeMap<Slot, Entry>,
    counts: Counts,
}

impl Area {
    fn plots(&self, is_wanted: impl Fn(TileKey, &str) -> bool) -> Vec<Plot> {
        let stored = self.stored.as_ref().map(|stored| stored.plots()).unwrap_or_default();
        let stored = stored.iter().filter(|it| is_wanted(it.tile, &it.model) && !self.written.contains_key(&it.slot()));
        let written = self.written.iter().filter_map(|((z, x, model), entry)| {
            let tile = Some(TileKey(ivec2(*x, *z))).filter(|&tile| is_wanted(tile, model))?;
            Some(Plot { tile, model: model.clone(), instances: entry.instances() })
        });
        let mut plots = Vec::from_iter(stored.cloned().chain(written).filter(|plot| !plot.instances.is_empty()));
        plots.sort_by_key(Plot::slot);
        plots
    }
}

/// A clone shares all that it does not change.
#[derive(Clone, Default)]
pub(crate) struct Scatter {
    areas: Arc<BTreeMap<AreaKey, Arc<Area>>>,
    count: usize,
    /// Whether what is written may go to disk.
    is_paged: bool,
}

impl PartialEq for Scatter {
    fn eq(&self, other: &Self) -> bool {
        self.count == other.count && self.unshared(other).all(|tile| self.has_plots_of(other, tile))
    }
}

impl Scatter {
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn counts_in(&self, key: AreaKey) -> &Counts {
        const NONE: &Counts = &Counts::new();
        self.areas.get(&key).map_or(NONE, |area| &area.counts)
    }

    pub(crate) fn count_in(&self, key: AreaKey) -> usize {
        self.counts_in(key).values().sum()
    }

    /// The areas that have any instance.
    pub(crate) fn areas(&self) -> impl Iterator<Item = AreaKey> {
        self.areas.iter().filter(|(_, area)| !area.counts.is_empty()).map(|(key, _)| *key)
    }

    pub(crate) fn areas_in(&self, rect: SampleRect) -> impl Iterator<Item = AreaKey> {
        let [first, last] = [rect.min, rect.max.max(rect.min + 1) - 1].map(AreaKey::of);
        let columns = self.areas.range(first..=last).filter(|(_, area)| !area.counts.is_empty());
        columns.map(|(key, _)| *key).filter(move |key| (first.0[1]..=last.0[1]).contains(&key.0[1]))
    }

    pub(crate) fn areas_with(&self, model: &str) -> impl Iterator<Item = AreaKey> {
        self.areas.iter().filter(move |(_, area)| area.counts.contains_key(model)).map(|(key, _)| *key)
    }

    /// The plots of the tiles that `rect` touches, area by area. It may wait for the disk.
    pub(crate) fn plots(&self, rect: SampleRect) -> impl Iterator<Item = Plot> {
        let rect = SampleRect { max: rect.max.max(rect.min + 1), ..rect };
        self.areas_in(rect).flat_map(move |key| self.areas[&key].plots(|tile, _| tile.rect().meets(rect)))
    }

    /// Changes a model's instances in one tile.
    pub(crate) fn edit(&mut self, tile: TileKey, model: &str, change: impl FnOnce(&mut Vec<Instance>)) {
        let key = AreaKey::of(tile.rect().min);
        let old = self.areas.get(&key).and_then(|area| area.plots(|at, name| at == tile && name == model).pop());
        let old = old.map(|plot| plot.instances).unwrap_or_default();
        let mut new = old.to_vec();
        change(&mut new);
        new.sort();
        new.shrink_to_fit();
        if new == *old {
            return;
        }
        self.count = self.count + new.len() - old.len();
        let areas = Arc::make_mut(&mut self.areas);
        let area = Arc::make_mut(areas.entry(key).or_default());
        let count = area.counts.remove(model).unwrap_or(0) + new.len() - old.len();
        area.counts.extend((count > 0).then(|| (model.to_owned(), count)));
        let slot = (tile.0.y, tile.0.x, model.into());
        if new.is_empty() && area.stored.is_none() {
            area.written.remove(&slot);
            if area.written.is_empty() {
                areas.remove(&key);
            }
        } else if self.is_paged {
            paging::check_room();
            area.written.insert(slot, Entry::Paged(Page::holding(new.into())));
        } else {
            area.written.insert(slot, Entry::Held(new.into()));
        }
    }

    /// Adds instances, each with its tile and its model.
    pub(crate) fn add<'a>(&mut self, new: impl IntoIterator<Item = (TileKey, &'a str, Instance)>) {
        let mut plots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (key, model, it) in new {
            plots.entry((key.0.to_array(), model)).or_default().push(it);
        }
        for ((key, model), new) in plots {
            self.edit(TileKey(key.into()), model, |instances| instances.extend(new));
        }
    }

    /// The same instances on another grid. `moved` takes a place in the old terrain's metres to the new one's.
    pub(crate) fn carried(&self, from: &Layout, to: &Layout, moved: impl Fn(DVec2) -> DVec2) -> Self {
        let mut carried = Self { is_paged: to.quads.max_element() > MAX_QUADS, ..Self::default() };
        for plot in self.plots(from.rect()) {
            let put = plot.instances.iter().filter_map(|it| it.put_at(to, moved(it.place(from, plot.tile))));
            carried.add(put.map(|(key, instance)| (key, &*plot.model, instance)));
        }
        carried
    }
}

/// Streaming.
impl Scatter {
    pub(crate) fn page(&mut self) {
        self.is_paged = true;
    }

    /// The same instances, all in memory.
    pub(crate) fn joined(&self) -> Self {
        let mut whole = Self::default();
        for plot in self.areas().flat_map(|key| self.plots(key.cells())) {
            whole.edit(plot.tile, &plot.model, |own| own.extend(plot.instances.iter()));
        }
        whole
    }

    /// Gives an area that has no instances those of a file.
    pub(crate) fn attach(&mut self, key: AreaKey, counts: Counts, stored: Arc<dyn StoredArea>) {
        self.count += counts.values().sum::<usize>();
        let area = Area { stored: Some(stored), counts, written: BTreeMap::new() };
        Arc::make_mut(&mut self.areas).insert(key, area.into());
    }

    /// An area's file, if nothing has been written there since it was opened.
    pub(crate) fn as_stored(&self, key: AreaKey) -> Option<&dyn StoredArea> {
        self.areas.get(&key).filter(|area| area.written.is_empty())?.stored.as_deref()
    }

    fn written_in(&self, key: AreaKey) -> impl Iterator<Item = &Entry> {
        self.areas.get(&key).into_iter().flat_map(|area| area.written.values())
    }

    /// Returns handles that keep an area's instances in memory for as long as they live.
    pub(crate) fn hold(&self, key: AreaKey) -> impl Iterator<Item = Arc<dyn Any + Send + Sync>> {
        let stored = self.areas.get(&key).and_then(|area| Some(area.stored.as_ref()?.plots() as _));
        stored.into_iter().chain(self.written_in(key).map(|entry| entry.instances() as _))
    }

    pub(crate) fn has_lost_plot(&self, key: AreaKey) -> bool {
        self.written_in(key).any(|entry| matches!(entry, Entry::Paged(page) if page.is_lost()))
    }

    /// The instances of the tiles that `rect` touches in one area, each as a clump of its own.
    pub(super) fn singles(&self, key: AreaKey, rect: SampleRect) -> Vec<Clump> {
        let mut singles = Vec::new();
        for plot in self.plots(rect.within(key.cells())) {
            let model = self.counts_in(key).keys().take_while(|model| **model != *plot.model).count() as u32;
            singles.extend(plot.instances.iter().map(|&instance| Clump {
                tile: plot.tile.0,
                instance,
                model,
                count: 1,
            }));
        }
        singles
    }

    /// An area's coarse record, which is all that the far view needs.
    pub(crate) fn record_of(&self, key: AreaKey) -> Vec<Clump> {
        let merged = || clumps::merged(self.singles(key, key.cells()), |model| (model as i32, RECORD_SIDE));
        self.as_stored(key).and_then(StoredArea::record).unwrap_or_else(merged)
    }
}

/// Comparing.
impl Scatter {
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.areas, &other.areas) || self.count + other.count == 0
    }

    /// The tiles that the two do not share, each once. It reads nothing.
    fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = TileKey> {
        let keys = if self.is_clone_of(other) { None } else { Some(self.areas.keys().chain(other.areas.keys())) };
        BTreeSet::from_iter(keys.into_iter().flatten()).into_iter().flat_map(move |key| {
            let areas = [self, other].map(|scatter| scatter.areas.get(key));
            let [ours, theirs] = areas.map(|area| area?.stored.as_ref().map(|stored| stored.hash()));
            if areas[0].map(Arc::as_ptr) == areas[1].map(Arc::as_ptr) {
                return Vec::new();
            } else if ours != theirs {
                return TileKey::covering(key.cells()).collect();
            }
            let differs = |slot: &&Slot| {
                let [ours, theirs] = areas.map(|area| area?.written.get(*slot).map(Entry::address));
                ours != theirs
            };
            let slots = areas.into_iter().flatten().flat_map(|area| area.written.keys()).filter(differs);
            let tiles = BTreeSet::from_iter(slots.map(|slot| (slot.0, slot.1)));
            tiles.into_iter().map(|(z, x)| TileKey(ivec2(x, z))).collect()
        })
    }

    fn has_plots_of(&self, other: &Self, tile: TileKey) -> bool {
        self.plots(tile.rect()).eq(other.plots(tile.rect()))
    }

    pub(crate) fn changes_since<'a>(&'a self, older: &'a Self) -> impl Iterator<Item = SampleRect> {
        self.unshared(older).map(TileKey::rect)
    }

    /// The tiles whose instances really differ from those of `older`, each once.
    pub(crate) fn changed_tiles(&self, older: &Self) -> Vec<TileKey> {
        self.unshared(older).filter(|&tile| !self.has_plots_of(older, tile)).collect()
    }

    /// The instances of pages are not counted, since they keep to a budget of their own.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let mut bytes = 0;
        for (key, area) in self.areas.iter().filter(|_| other.is_none_or(|other| !self.is_clone_of(other))) {
            let theirs = other.and_then(|other| other.areas.get(key));
            for (slot, entry) in area.written.iter().filter(|_| theirs.is_none_or(|it| !Arc::ptr_eq(area, it))) {
                let is_shared = theirs.and_then(|it| it.written.get(slot)).map(Entry::address) == Some(entry.address());
                bytes += match entry {
                    Entry::Held(instances) if !is_shared => instances.bytes(),
                    _ => PLOT_BYTES,
                };
            }
        }
        bytes
    }
}
