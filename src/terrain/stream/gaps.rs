//! Reads and writes samples beside gaps in the ground, which are the areas that are absent or unreadable.

use crate::grid::{AreaKey, Grid, Sample, SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::{MapId, with_typed_map};

impl Terrain {
    /// Which samples of `rect` are ground, unless all are.
    pub(crate) fn ground_mask(&self, rect: SampleRect) -> Option<Vec<bool>> {
        let parts = self.parts_in(rect);
        (!parts.contains(&rect)).then(|| rect.squares(1).map(|at| parts.iter().any(|part| part.holds(at))).collect())
    }

    /// Whether all of `rect` that is within the terrain's bounds is ground.
    pub(crate) fn is_solid(&self, rect: SampleRect) -> bool {
        let cells = SampleRect { min: rect.min - 1, ..rect }.within(self.layout.cells);
        let is_whole =
            |key: AreaKey| self.cells_in(key).within(cells) == key.cells().within(cells) && self.trouble(key).is_none();
        !self.is_streamed() || AreaKey::covering(cells).all(is_whole)
    }

    /// Samples of one of its maps, where each hole repeats the nearest ground in `rect`.
    pub(crate) fn filled<T: Sample>(&self, map: &TileMap<T>, rect: SampleRect) -> Grid<T> {
        let mut grid = Grid { size: rect.size(), samples: map.read(rect) };
        if !self.is_solid(rect) {
            grid.fill_outside(&self.parts_in(rect).into_iter().map(|part| part.moved(-rect.min)).collect::<Vec<_>>());
        }
        grid
    }

    /// Writes those of `samples` that are ground into one of its maps. A troubled area's border stays, since its file has that too.
    pub(crate) fn write_ground<T: Sample>(&self, map: &mut TileMap<T>, rect: SampleRect, samples: &Grid<T>) {
        if self.is_solid(rect) {
            return map.write_changed(rect, &samples.samples);
        }
        let mut samples = samples.clone();
        let near = self.areas_in(SampleRect { min: rect.min - 1, ..rect });
        for border in near
            .into_iter()
            .filter(|&key| self.trouble(key).is_some())
            .map(|key| self.cells_in(key).corners().within(rect))
        {
            samples.write(border.moved(-rect.min), &map.read(border));
        }
        for part in self.parts_in(rect) {
            map.write_changed(part, &samples.window(part.moved(-rect.min)).samples);
        }
    }

    /// Lets a change that knows nothing of holes work within `rect`.
    pub(crate) fn across_holes(&mut self, rect: SampleRect, change: impl FnOnce(&mut Self)) {
        if self.is_solid(rect) {
            return change(self);
        }
        let old = self.clone();
        let mut filled = self.clone();
        for id in MapId::of_plain_ground() {
            if let Some((source, map)) = old.map(id).zip(filled.map_mut(id)) {
                with_typed_map!(source, |source| map
                    .as_map_mut()
                    .write_changed(rect, &old.filled(source, rect).samples));
            }
        }
        let mut changed = filled.clone();
        change(&mut changed);
        self.take_written(&changed, &filled, rect);
    }

    /// Takes the ground of `rect` from each map of plain ground that `new` has written since `old`.
    pub(crate) fn take_written(&mut self, new: &Self, old: &Self, rect: SampleRect) {
        let ground = self.clone();
        for (id, written, _) in new.written_maps(old) {
            if let Some(own) = self.map_or_insert(id) {
                with_typed_map!(written, |written| ground.write_ground(own.as_map_mut(), rect, &written.grid(rect)));
            }
        }
    }
}
