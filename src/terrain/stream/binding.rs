//! Ties a terrain's maps to its areas on disk, and tells which areas differ from them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::areas::{AreaKey, AreaStore};
use crate::grid::{SampleRect, TileMap};
use crate::terrain::stack::Layers;
use crate::terrain::stack::features::Feature;
use crate::terrain::{ErosionMaps, Terrain};

pub(crate) const HEIGHTS: &str = "heights";
pub(crate) const PAINT: &str = "paint";

impl Terrain {
    /// Flat ground, whose tiles are now those of the shelf until they are written.
    pub(crate) fn stored_in_areas(
        mut self,
        store: &Arc<dyn AreaStore>,
        features: &Arc<[Feature]>,
        has_erosion_maps: bool,
    ) -> Self {
        self.stack = (!features.is_empty()).then(|| crate::terrain::Stack::stored_in_areas(&self, store, features));
        self.heights = self.heights.in_store(store, HEIGHTS, |area| Some(&area.heights));
        self.paint = self.paint.in_store(store, PAINT, |area| Some(&area.paint));
        self.erosion_maps = has_erosion_maps.then(|| ErosionMaps {
            flow: TileMap::filled(0).in_store(store, "flow", |area| Some(&area.erosion_maps.as_ref()?.flow)),
            deposit: TileMap::filled(0).in_store(store, "deposit", |area| Some(&area.erosion_maps.as_ref()?.deposit)),
        });
        Self { store: Some(store.clone()), ..self }
    }

    /// Puts what is written to a streamed terrain from now on under the memory budget.
    pub(crate) fn page(&mut self) {
        if self.is_streamed() {
            self.heights.page();
            self.paint.page();
            self.erosion_maps.iter_mut().flat_map(|it| [&mut it.flow, &mut it.deposit]).for_each(TileMap::page);
            self.stack.iter_mut().for_each(crate::terrain::Stack::page);
        }
    }

    /// All of it in memory, and whole.
    pub(crate) fn without_store(&self, features: &Arc<[Feature]>) -> Self {
        let mut whole = Self::flat(self.layout, self.limits, 0.0);
        whole.set_features(features);
        whole.copy_from(self, self.layout.rect());
        Self { scatter: self.scatter.clone(), surface: self.surface.clone(), ..whole }
    }

    /// Whether nothing has ever been written to an area.
    pub(crate) fn is_unwritten(&self, key: AreaKey) -> bool {
        let rect = self.cells_in(key).corners();
        let has_layers =
            |it: &crate::terrain::Stack| it.layers.base.is_written(rect) || it.layers.paint.is_written(rect);
        self.is_untouched(key)
            && self.store.as_ref().is_none_or(|store| !store.has_file(key))
            && self.erosion_maps.as_ref().is_none_or(|it| !it.flow.is_written(rect) && !it.deposit.is_written(rect))
            && !self.stack.as_ref().is_some_and(has_layers)
    }

    /// Takes some samples of every layer from another part of the same terrain.
    pub(crate) fn copy_from(&mut self, other: &Self, rect: SampleRect) {
        self.heights.copy_from(&other.heights, rect);
        self.paint.copy_from(&other.paint, rect);
        if let Some(theirs) = &other.erosion_maps {
            let ours = self.erosion_maps.get_or_insert_with(ErosionMaps::none);
            ours.flow.copy_from(&theirs.flow, rect);
            ours.deposit.copy_from(&theirs.deposit, rect);
        }
        self.stack
            .as_mut()
            .zip(other.stack.as_ref())
            .into_iter()
            .for_each(|(ours, theirs)| ours.copy_from(theirs, rect));
    }

    /// The areas whose files would differ from those of `saved`.
    pub(crate) fn areas_changed_since(&self, saved: &Self) -> BTreeSet<AreaKey> {
        let [ours, theirs] =
            [self, saved].map(|it| it.stack.as_ref().map_or_else(|| Layers::beneath(it), |it| it.layers.clone()));
        let [new, old] = [self, saved].map(|it| it.erosion_maps.clone().unwrap_or_else(ErosionMaps::none));
        let mut samples = self.changes_since(saved);
        samples.extend(ours.changes_since(&theirs, self));
        samples.extend(
            [(new.flow, old.flow), (new.deposit, old.deposit)]
                .iter()
                .flat_map(|(new, old)| new.changes_since(old, self)),
        );
        let cells = samples.into_iter().map(|rect| SampleRect { min: rect.min - 1, ..rect });
        let mut keys: BTreeSet<_> =
            cells.chain(self.scatter.changes_since(&saved.scatter)).flat_map(|it| self.areas_in(it)).collect();
        keys.extend(self.regrown_since(saved));
        keys
    }

    /// The same from pointers alone, so that it reads nothing. It may name an area that was changed back.
    pub(crate) fn areas_written_since(&self, saved: &Self) -> BTreeSet<AreaKey> {
        let tiles = self.heights.unshared(&saved.heights).into_iter().chain(self.paint.unshared(&saved.paint));
        let cells = tiles.map(crate::grid::TileKey::rect).chain(self.scatter.changes_since(&saved.scatter));
        cells.map(|cells| AreaKey::of(cells.min)).chain(self.regrown_since(saved)).collect()
    }

    /// The areas that one of the two has added and the other has not.
    pub(crate) fn regrown_since(&self, older: &Self) -> Vec<AreaKey> {
        let none = BTreeSet::new();
        let [ours, theirs] = [self, older].map(|it| it.areas.as_ref().map_or(&none, |areas| &areas.added));
        if std::ptr::eq(ours, theirs) { Vec::new() } else { ours.symmetric_difference(theirs).copied().collect() }
    }
}
