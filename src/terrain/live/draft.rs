//! Coarse pictures: of ground that is still being derived, and of an entry's mask.

use crate::terrain::stack::Stack;
use glam::IVec2;

use super::mask::MaskReader;
use super::pending::worked_out;
use super::state::Derivation;
use super::surroundings::Surroundings;
use crate::grid::{Grid, Layout, SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, ChannelSample, Channels, Owned, Plane, with_typed_map};
use crate::terrain::stack::features::Output;

/// A draft reads all of the layers, which in a larger world would take longer than it saves.
const MAX_DRAFTED_QUADS: i32 = 8192;

/// The most quads along a side of a mask's picture.
const PICTURE_QUADS: i32 = 2048;

impl Terrain {
    /// Its ground on a coarse grid, without plants. There is one only if much of the heights must be derived anew.
    pub(crate) fn draft(&self) -> Option<Self> {
        let level = self.layout.level_within(128).min(3).max(self.layout.level_within(512));
        let fits = self.layout.cells == self.layout.home() && self.layout.quads.max_element() <= MAX_DRAFTED_QUADS;
        if level < 2 || !fits || self.is_derived_but_for_erosion() {
            return None;
        }
        let all = self.layout.rect();
        if 4 * self.pending().heights.iter().map(|rect| rect.within(all).count()).sum::<usize>() < all.count() {
            return None;
        }
        let layout = self.layout.at_level(level);
        let mut channels = Channels::default();
        let mut present = self.maps.authored();
        present.retain(|channel| !matches!(channel, Channel::Owned(Owned::Cleared, _)));
        for channel in self.channel_list().filter(|it| it.is_in_stack() || present.contains(it)) {
            let map = self.channel_or_default(channel);
            channels.get_mut(channel).assign(&*with_typed_map!(map, |map| self.thinned(map, &layout, level).boxed()));
        }
        let mut draft = Self { surface: self.surface.without_cliffs(), ..Self::flat(layout, self.limits, 0.0) };
        draft.maps = present.into_iter().map(|channel| (channel, channels.get(channel).boxed())).collect();
        draft.stack = Some(Stack::uncomposed(channels.layers(), &self.features().into()));
        draft.derivation = Derivation { coarseness: level, ..Derivation::default() };
        draft.derive();
        Some(draft)
    }

    fn thinned<T: ChannelSample>(&self, map: &TileMap<T>, coarse: &Layout, level: u8) -> TileMap<T> {
        let mut thin = TileMap::filled(map.blank());
        if !map.is_unused() {
            let fine = |sample: IVec2| self.layout.rect().nearest(sample << i32::from(level));
            thin.write_changed(coarse.rect(), &Grid::from_fn(coarse.samples(), |sample| map.get(fine(sample))).samples);
        }
        thin
    }

    /// The share that the entry at `index` has of the ground around a sample, without its opacity, and the grid of that.
    pub(crate) fn mask_picture(&self, index: usize, near: IVec2) -> (Layout, Grid<f32>) {
        let entry = &self.features()[index];
        let all = self.layout.cells;
        let size = all.size().min(IVec2::splat(PICTURE_QUADS));
        let min = (near - size / 2).clamp(all.min, all.max - size);
        let shown = Layout { cells: SampleRect { min, max: min + size }, ..self.layout };
        let rect = shown.rect();
        let shares_in = |piece: SampleRect| {
            let reach = entry.reach(&self.layout);
            let (ground, mixes) = match entry.kind.output() {
                Output::Heights => {
                    let window = piece.grown(reach).within(self.layout.rect());
                    (Surroundings::new(self, window, self.heights_beneath(index, window)), self.base_mixes(piece))
                }
                Output::Paint if entry.mask.only.class.is_some() => {
                    (Surroundings::finished(self, piece, reach), self.painted(piece, |lower| lower < index))
                }
                _ => (Surroundings::finished(self, piece, reach), self.mixes(piece).samples),
            };
            MaskReader::new(self, index, &ground, piece).shares(&mixes)
        };
        let mut picture = Grid::from_fn(rect.size(), |_| 0.0);
        let pieces = self.pieces_of([rect.within(entry.rect(&self.layout))], entry.reach(&self.layout));
        for (piece, shares) in worked_out("Showing the mask", &pieces, shares_in) {
            picture.write(piece.moved(-rect.min), &shares);
        }
        (shown, picture.map(|share| share / entry.mask.opacity.max(1e-6) as f32))
    }
}
