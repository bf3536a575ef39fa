//! Brings a terrain's finished ground up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::heights::{Start, raised};
use super::pending::{Pending, worked_out};
use crate::grid::{Grid, SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::scatter::{Instance, grown};
use crate::terrain::stack::features::{Feature, FeatureKind, Output};
use crate::terrain::stack::{Layers, Stack};

/// More samples than this take longer than a few frames.
const QUICK_SAMPLES: usize = 1 << 18;

impl Terrain {
    /// Whether its finished ground is what a build from nothing would give.
    pub(crate) fn is_derived(&self) -> bool {
        !self.is_live() || self.is_derived_but_for_erosion() && !self.derivation.is_doubtful
    }

    /// Whether at most erosion is out of date, as it is after a stroke beneath it.
    pub(crate) fn is_derived_but_for_erosion(&self) -> bool {
        let is_current = |from: &Arc<Self>| self.has_inputs_of(from);
        !self.is_live() || self.derivation.stale.is_empty() && self.derivation.from.as_ref().is_some_and(is_current)
    }

    pub(crate) fn is_slow_to_derive(&self) -> bool {
        if self.is_derived() {
            return false;
        }
        let Pending { heights, sculpt, paint, plants, concerns_erosion } = self.pending();
        let rects = [heights, sculpt, paint, plants].concat();
        (concerns_erosion || self.derivation.is_doubtful) && !self.stages().is_empty()
            || rects.iter().any(|rect| rect.within(self.layout.rect()).count() > QUICK_SAMPLES)
            || self.pieces_of(rects, 0).iter().map(|piece| piece.count()).sum::<usize>() > QUICK_SAMPLES
    }

    /// Derives all that is out of date. In a job that is cancelled, it unwinds.
    pub(crate) fn derive(&mut self) {
        if self.is_derived() {
            return;
        }
        self.page();
        let must_check = self.derivation.is_doubtful || self.pending().concerns_erosion;
        let start = if must_check { self.run_stages() } else { self.base() };
        self.run_passes(self.pending(), &start);
        self.note_derived();
    }

    /// Derives what a dab has changed. Erosion above the dab keeps its last result, until [`Self::derive`].
    pub(crate) fn follow_dab(&mut self) {
        if self.is_live() && self.derivation.from.is_some() {
            let pending = self.pending();
            self.derivation.is_doubtful |= pending.concerns_erosion;
            self.run_passes(pending, &self.base());
            self.note_derived();
        }
    }

    /// The heights and the paint that its layers and entries give, with erosion as it is stored.
    pub(crate) fn recomposed(&self) -> Self {
        let mut whole = self.clone();
        whole.shape(vec![self.layout.rect()], Vec::new(), &self.base());
        whole.repaint(vec![self.layout.rect()]);
        whole
    }

    fn run_passes(&mut self, Pending { heights, sculpt, mut paint, mut plants, .. }: Pending, start: &Start) {
        self.page();
        let grown_by = |rects: &[SampleRect], reach: i32| Vec::from_iter(rects.iter().map(|rect| rect.grown(reach)));
        let risen = self.shape(grown_by(&heights, self.reach_of_heights()), sculpt, start);
        paint.extend(grown_by(&risen, self.reach_of(Output::Paint)));
        plants.extend(self.repaint(paint));
        if self.derivation.coarseness == 0 {
            self.regrow(grown_by(&plants, self.reach_of_plants()));
        }
    }

    /// Returns the pieces that it worked on.
    fn shape(&mut self, beneath: Vec<SampleRect>, on_top: Vec<SampleRect>, start: &Start) -> Vec<SampleRect> {
        let old = self.clone();
        let Some(stack) = &mut self.stack else { return Vec::new() };
        let pieces = old.pieces_of(beneath, old.reach_of_heights());
        for (piece, samples) in worked_out("Shaping", &pieces, |piece| old.shaped_from(start, piece, |_, _| true)) {
            old.write_ground(&mut stack.shaped, piece, &Grid { size: piece.size(), samples });
        }
        let pieces = old.pieces_of(pieces.into_iter().chain(on_top), 0);
        for &piece in &pieces {
            let sums = stack.shaped.read(piece).into_iter().zip(stack.layers.sculpt.read(piece));
            let samples = sums.map(|(height, by)| raised(height, by)).collect();
            old.write_ground(&mut self.heights, piece, &Grid { size: piece.size(), samples });
        }
        pieces
    }

    /// Returns the pieces that it worked on.
    fn repaint(&mut self, rects: Vec<SampleRect>) -> Vec<SampleRect> {
        let old = self.clone();
        let pieces = old.pieces_of(rects, old.reach_of(Output::Paint));
        for (piece, samples) in worked_out("Painting", &pieces, |piece| old.finished_paint(piece)) {
            let mixes = Grid { size: piece.size(), samples };
            old.write_ground(&mut self.paint, piece, &mixes.map(|mix| mix.class()));
            old.write_ground(&mut self.weights, piece, &mixes.map(|mix| mix.weights()));
        }
        pieces
    }

    fn regrow(&mut self, rects: Vec<SampleRect>) {
        if self.makers(Output::Plants).next().is_none() {
            return self.drop_grown_plants();
        }
        let old = self.clone();
        let pieces = old.pieces_of(rects, old.reach_of_plants());
        for (cells, plants) in worked_out("Growing plants", &pieces, |cells| old.grown_in(cells)) {
            let mut plots = BTreeMap::<_, Vec<Instance>>::new();
            for plot in old.scatter.plots(cells).filter(|plot| plot.is_grown()) {
                plots.entry((plot.tile.0.to_array(), plot.model.to_string())).or_default();
            }
            for run in plants.chunk_by(|a, b| a.tile == b.tile && a.model == b.model) {
                let plot = plots.entry((run[0].tile.0.to_array(), grown(run[0].model))).or_default();
                plot.extend(run.iter().map(|plant| plant.instance));
            }
            for ((tile, model), new) in plots {
                let tile = TileKey(tile.into());
                self.scatter.edit(tile, &model, |all| {
                    all.retain(|instance| !cells.holds(instance.cell(tile)));
                    all.extend(new);
                });
            }
        }
    }

    fn drop_grown_plants(&mut self) {
        let old = self.scatter.clone();
        for plot in old.grown_areas().flat_map(|key| old.plots(key.cells())).filter(|plot| plot.is_grown()) {
            self.scatter.edit(plot.tile, &plot.model, Vec::clear);
        }
    }

    /// Drops the channels and the plants of entries that the stack does not have.
    pub(crate) fn drop_orphans(&mut self) {
        let owners = Vec::from_iter(self.features().iter().filter(|it| it.kind.is_entry()).map(|it| (it.key, it.kind)));
        let is_kept = |channel| match channel {
            Channel::Owned(Owned::Raised, key) => owners.contains(&(key, FeatureKind::Sculpt)),
            Channel::Owned(Owned::Painted, key) => owners.contains(&(key, FeatureKind::Paint)),
            Channel::Owned(kind, key) => kind == Owned::Cleared || owners.iter().any(|owner| owner.0 == key),
            _ => true,
        };
        self.maps.retain(is_kept);
        Arc::make_mut(&mut self.derivation.keys).retain(|&channel, _| is_kept(channel));
        if !self.is_live() {
            self.drop_grown_plants();
        }
    }

    /// Takes on features, of which the old or the new have entries. It leaves the work to [`Self::derive`].
    pub(crate) fn set_live_features(&mut self, features: &Arc<[Feature]>) {
        let stack = self.stack.take().unwrap_or_else(|| Stack::new(Layers::beneath(self)));
        self.stack = Some(stack.clone());
        if !self.is_live() {
            self.note_derived();
        }
        self.stack = Some(stack.clone().with_features(features));
        self.drop_orphans();
        if !self.is_live() {
            *self = Self { derivation: Default::default(), ..self.with_layers(stack.layers, features) };
        }
        self.page();
    }
}
