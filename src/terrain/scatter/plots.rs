//! Keeps a terrain's instances by area, tile and model.
//!
//! As with samples, an area may have its file behind it, and in a streamed terrain each written plot is a page.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;

use super::clumps::{self, Clump, RECORD_SIDE};
use super::instance::Instance;
use crate::grid::paging::{self, Page, Pageable};
use crate::grid::{AREA, AreaKey, Layout, MAX_QUADS, SampleRect, TILE, TileKey};

/// About what a plot takes besides its instances.
const PLOT_BYTES: usize = 96;

/// Stands before the model of a plot that the stack has grown. Such a plot is derived.
const GROWN: &str = "grown:";

/// The name that a model's grown plots have.
pub(crate) fn grown(model: &str) -> String {
    format!("{GROWN}{model}")
}

/// The model of a plot, whether it was grown or planted by hand.
pub(crate) fn model_of(plot: &str) -> &str {
    plot.strip_prefix(GROWN).unwrap_or(plot)
}

/// How many instances each model has. None has zero.
pub(crate) type Counts = BTreeMap<String, usize>;

/// A model's instances in one tile, sorted.
#[derive(Clone, PartialEq)]
pub(crate) struct Plot {
    pub tile: TileKey,
    pub model: Arc<str>,
    pub instances: Arc<Vec<Instance>>,
}

impl Plot {
    /// Its row, column and model. Files and hashes take plots in this order.
    pub(crate) fn slot(&self) -> (i32, i32, Arc<str>) {
        (self.tile.0.y, self.tile.0.x, self.model.clone())
    }

    pub(crate) fn is_grown(&self) -> bool {
        self.model.starts_with(GROWN)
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
    /// The sum of the hashes of the plots that were planted by hand.
    fn hash(&self) -> u64;
    /// A hash of all of its plots.
    fn identity(&self) -> u64;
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

/// One row of an area's tiles, by column and model. Rows are shared, so that a dab copies only those that it writes.
type Row = BTreeMap<(i32, Arc<str>), Entry>;
const ROWS: usize = AREA as usize / TILE;

fn row_of(tile: TileKey) -> usize {
    tile.0.y.rem_euclid(ROWS as i32) as usize
}

#[derive(Clone, Default)]
struct Area {
    stored: Option<Arc<dyn StoredArea>>,
    /// These take the place of the stored ones. An empty one is there only for that.
    written: [Arc<Row>; ROWS],
    counts: Counts,
}

impl Area {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.written.iter().flat_map(|row| row.values())
    }

    /// Those of one model or of all, in the tiles that `rect` touches. It must lie in the area.
    fn plots(&self, rect: SampleRect, model: Option<&str>) -> Vec<Plot> {
        let is_wanted = |own: &str| model.is_none_or(|model| model == own);
        let is_replaced = |it: &Plot| self.written[row_of(it.tile)].contains_key(&(it.tile.0.x, it.model.clone()));
        let stored = self.stored.as_ref().map(|stored| stored.plots());
        let stored = stored.iter().flat_map(|all| all.iter());
        let mut plots = Vec::from_iter(
            stored.filter(|it| it.tile.rect().meets(rect) && is_wanted(&it.model) && !is_replaced(it)).cloned(),
        );
        for tile in TileKey::covering(rect) {
            let written = self.written[row_of(tile)].iter().filter(|((x, own), _)| *x == tile.0.x && is_wanted(own));
            plots.extend(written.map(|((_, own), entry)| Plot {
                tile,
                model: own.clone(),
                instances: entry.instances(),
            }));
        }
        plots.retain(|plot| !plot.instances.is_empty());
        plots.sort_by_key(Plot::slot);
        plots
    }
}

/// The rows that two versions of an area do not share, each with its index.
fn unshared_rows(areas: [Option<&Arc<Area>>; 2]) -> impl Iterator<Item = (usize, [Option<&Row>; 2])> {
    let rows = (0..ROWS).map(move |index| (index, areas.map(|area| area.map(|area| &*area.written[index]))));
    rows.filter(|(_, [ours, theirs])| ours.map(std::ptr::from_ref) != theirs.map(std::ptr::from_ref))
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
        self.areas().filter(move |&key| self.has_in(key, model))
    }

    pub(crate) fn has_in(&self, key: AreaKey, model: &str) -> bool {
        self.counts_in(key).keys().any(|own| model_of(own) == model)
    }

    /// The areas in which the stack has grown anything.
    pub(crate) fn grown_areas(&self) -> impl Iterator<Item = AreaKey> {
        self.areas().filter(|&key| self.counts_in(key).keys().any(|model| model.starts_with(GROWN)))
    }

    /// As [`Self::plots`], without those that were grown.
    pub(crate) fn hand_plots(&self, rect: SampleRect) -> impl Iterator<Item = Plot> {
        self.plots(rect).filter(|plot| !plot.is_grown())
    }

    /// The plots of the tiles that `rect` touches, area by area. It may wait for the disk.
    pub(crate) fn plots(&self, rect: SampleRect) -> impl Iterator<Item = Plot> {
        let rect = SampleRect { max: rect.max.max(rect.min + 1), ..rect };
        self.areas_in(rect).flat_map(move |key| self.areas[&key].plots(rect.within(key.cells()), None))
    }

    /// Changes a model's instances in one tile.
    pub(crate) fn edit(&mut self, tile: TileKey, model: &str, change: impl FnOnce(&mut Vec<Instance>)) {
        let key = AreaKey::of(tile.rect().min);
        let old = self.areas.get(&key).and_then(|area| area.plots(tile.rect(), Some(model)).pop());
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
        let (row, slot) = (Arc::make_mut(&mut area.written[row_of(tile)]), (tile.0.x, model.into()));
        if new.is_empty() && area.stored.is_none() {
            row.remove(&slot);
            if area.counts.is_empty() {
                areas.remove(&key);
            }
        } else if self.is_paged {
            paging::check_room();
            row.insert(slot, Entry::Paged(Page::holding(new.into())));
        } else {
            row.insert(slot, Entry::Held(new.into()));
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

    /// The instances that were planted by hand, on another grid. `moved` takes a place in the old terrain's metres to the new one's.
    pub(crate) fn carried(&self, from: &Layout, to: &Layout, moved: impl Fn(DVec2) -> DVec2) -> Self {
        let mut carried = Self { is_paged: to.quads.max_element() > MAX_QUADS, ..Self::default() };
        for plot in self.hand_plots(from.rect()) {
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
        let area = Area { stored: Some(stored), counts, written: Default::default() };
        Arc::make_mut(&mut self.areas).insert(key, area.into());
    }

    /// An area's file, if nothing has been written there since it was opened.
    pub(crate) fn as_stored(&self, key: AreaKey) -> Option<&dyn StoredArea> {
        self.areas.get(&key).filter(|area| area.entries().next().is_none())?.stored.as_deref()
    }

    fn written_in(&self, key: AreaKey) -> impl Iterator<Item = &Entry> {
        self.areas.get(&key).into_iter().flat_map(|area| area.entries())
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
            let [ours, theirs] = areas.map(|area| area?.stored.as_ref().map(|stored| stored.identity()));
            if ours != theirs {
                return TileKey::covering(key.cells()).collect();
            }
            let mut tiles = Vec::new();
            for (index, rows) in unshared_rows(areas) {
                let differs = |slot: &&(i32, Arc<str>)| {
                    let [ours, theirs] = rows.map(|row| row?.get(slot).map(Entry::address));
                    ours != theirs
                };
                let z = TileKey::of(key.cells().min).0.y + index as i32;
                let slots = rows.into_iter().flatten().flat_map(Row::keys).filter(differs);
                tiles.extend(BTreeSet::from_iter(slots.map(|slot| slot.0)).into_iter().map(|x| TileKey([x, z].into())));
            }
            tiles
        })
    }

    fn has_plots_of(&self, other: &Self, tile: TileKey) -> bool {
        self.plots(tile.rect()).eq(other.plots(tile.rect()))
    }

    pub(crate) fn changes_since<'a>(&'a self, older: &'a Self) -> impl Iterator<Item = SampleRect> {
        self.unshared(older).map(TileKey::rect)
    }

    /// The tiles whose hand-planted instances really differ from those of `older`, each once.
    pub(crate) fn changed_tiles(&self, older: &Self) -> Vec<TileKey> {
        self.unshared(older).filter(|tile| !self.hand_plots(tile.rect()).eq(older.hand_plots(tile.rect()))).collect()
    }

    /// The instances of pages are not counted, since they keep to a budget of their own.
    pub(crate) fn bytes_not_in(&self, other: Option<&Self>) -> usize {
        let mut bytes = 0;
        for (key, area) in self.areas.iter().filter(|_| other.is_none_or(|other| !self.is_clone_of(other))) {
            for (_, [ours, theirs]) in unshared_rows([Some(area), other.and_then(|other| other.areas.get(key))]) {
                for (slot, entry) in ours.into_iter().flatten() {
                    let is_shared = theirs.and_then(|row| row.get(slot)).map(Entry::address) == Some(entry.address());
                    bytes += match entry {
                        Entry::Held(instances) if !is_shared => instances.bytes(),
                        _ => PLOT_BYTES,
                    };
                }
            }
        }
        bytes
    }
}
