//! Ties a terrain's maps to its areas on disk, and tells which areas differ from them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::areas::AreaStore;
use crate::grid::tile::Tile;
use crate::grid::tile_map::{SourceId, TileSource};
use crate::grid::{AREA, AreaKey, SampleRect, TileKey};
use crate::jobs::checkpoint;
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, ChannelSample, MapId, Plane, with_typed_map};
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::{Layers, Stack};

/// One map of every area of a store.
struct StoredMap {
    store: Arc<dyn AreaStore>,
    id: MapId,
}

impl<T: ChannelSample> TileSource<T> for StoredMap {
    fn tile(&self, key: TileKey) -> Option<Arc<Tile<T>>> {
        let area = self.store.area(AreaKey::of(key.rect().min))?;
        Some(area.map(self.id)?.as_map().tile(key).into_owned())
    }

    fn id(&self) -> SourceId {
        SourceId { holder: Arc::as_ptr(&self.store).addr(), map: self.id.tag() }
    }
}

impl Terrain {
    /// Turns flat ground into ground whose tiles are those of the store, until they are written. `channels` are
    /// those beside the stack that the stored areas have.
    pub(crate) fn stored_in_areas(
        mut self,
        store: Arc<dyn AreaStore>,
        features: &Arc<[Feature]>,
        channels: &BTreeSet<Channel>,
    ) -> Self {
        self.stack = (!features.is_empty()).then(|| Stack::uncomposed(Layers::beneath(&self), features));
        for &channel in channels {
            self.map_or_insert(MapId::Channel(channel));
        }
        for id in self.map_ids() {
            if let Some(map) = self.map_mut(id) {
                let source = Arc::new(StoredMap { store: store.clone(), id });
                map.assign(&*with_typed_map!(map, |map| map.backed_by(source).boxed()));
            }
        }
        self.set_store(store);
        self
    }

    /// Puts what is written to a streamed terrain from now on under the memory budget.
    pub(crate) fn page(&mut self) {
        if !self.is_streamed() {
            return;
        }
        self.scatter.page();
        for id in self.map_ids() {
            if let Some(map) = self.map_mut(id) {
                map.page();
            }
        }
    }

    /// The same ground, no longer streamed, and all in memory.
    pub(crate) fn joined(&self, features: &Arc<[Feature]>) -> Self {
        let mut whole = Self::flat(self.layout, self.limits, 0.0);
        whole.set_features(features);
        let all = self.layout.rect();
        for band in all.bands(AREA) {
            checkpoint("Joining the areas", (band.min.y - all.min.y) as usize, all.size().y as usize);
            whole.copy_from(self, band);
        }
        let derivation = self.derivation.without_ground();
        Self { scatter: self.scatter.joined(), surface: self.surface.clone(), derivation, ..whole }
    }

    /// A hash that stands for an area's finished ground and plants, while those are as its file has them. It reads nothing.
    pub(crate) fn stored_identity(&self, key: AreaKey) -> Option<[u64; 2]> {
        let file = self.store().filter(|_| self.is_untouched(key))?.identity(key)?;
        let plants = if self.scatter.count_in(key) == 0 { 0 } else { self.scatter.as_stored(key)?.identity() };
        Some([file, plants])
    }

    /// Whether nothing has ever been written to an area.
    pub(crate) fn is_unwritten(&self, key: AreaKey) -> bool {
        let rect = self.cells_in(key).corners();
        self.is_untouched(key)
            && self.store().is_none_or(|store| !store.has_file(key))
            && self.channel_list().filter_map(|channel| self.channel(channel)).all(|map| !map.is_written(rect))
    }

    /// The areas whose files would differ from those of `saved`.
    pub(crate) fn areas_changed_since(&self, saved: &Self) -> BTreeSet<AreaKey> {
        let mut samples = self.changes_since(saved);
        for channel in self.channels_with(saved) {
            samples.extend(self.channel_changes_since(saved, channel));
        }
        let cells = samples.into_iter().map(|rect| SampleRect { min: rect.min - 1, ..rect });
        let mut keys: BTreeSet<_> =
            cells.chain(self.scatter.changes_since(&saved.scatter)).flat_map(|it| self.areas_in(it)).collect();
        keys.extend(self.areas_added_or_removed_since(saved));
        keys
    }

    /// The areas whose plain ground or scatter has been written since `saved`. It compares only pointers, so it reads
    /// nothing, and may name an area that was changed back.
    pub(crate) fn areas_written_since(&self, saved: &Self) -> BTreeSet<AreaKey> {
        let tiles = self.written_maps(saved).flat_map(|(_, new, old)| new.unshared(&*old));
        let of_owned = |channel| self.channel_or_default(channel).unshared(&*saved.channel_or_default(channel));
        let tiles = tiles.chain(self.channel_list().skip(Channel::ALL.len()).flat_map(of_owned));
        let cells = tiles.map(TileKey::rect).chain(self.scatter.changes_since(&saved.scatter));
        cells.map(|cells| AreaKey::of(cells.min)).chain(self.areas_added_or_removed_since(saved)).collect()
    }

    /// The areas that one of the two has added and the other has not.
    pub(crate) fn areas_added_or_removed_since(&self, older: &Self) -> Vec<AreaKey> {
        let none = BTreeSet::new();
        let [ours, theirs] = [self, older].map(|it| it.areas().map_or(&none, |areas| &areas.added));
        if std::ptr::eq(ours, theirs) { Vec::new() } else { ours.symmetric_difference(theirs).copied().collect() }
    }
}
