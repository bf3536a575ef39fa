//! What a file keeps of a derivation, so that opening repeats none of it.

use std::sync::Arc;

use super::wear::hash_of;
use crate::grid::{SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::provenance::Record;
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::{Layers, Stack};

/// Raise this when the same inputs give other ground. Opening then derives every stored stack again.
const VERSION: u64 = 1;

impl Terrain {
    /// The record of a file that holds these cells, if any entry works there. Without one, the drawn features say all.
    pub(crate) fn record_in(&self, cells: SampleRect) -> Option<Record> {
        let rect = cells.corners();
        let has_used_layer = || {
            let mut layers =
                self.channel_list().filter(|it| matches!(it, Channel::Owned(Owned::Raised | Owned::Painted, _)));
            layers.any(|layer| self.areas_in(cells).into_iter().any(|key| self.area_sum(key, layer) != 0))
        };
        let working = || self.features().iter().filter(|feature| feature.enabled);
        let works_here = |it: &Feature| it.kind.is_entry() && !it.kind.is_layer() && it.may_reach(&self.layout, rect);
        if !self.is_live() || !working().any(works_here) && !has_used_layer() {
            return None;
        }
        let reach = working().map(|it| it.reach(&self.layout) + it.reach_of_paths(&self.layout)).sum();
        let near = working().filter(|feature| feature.may_reach(&self.layout, rect.grown(reach)));
        let mut words = vec![VERSION, self.hash_of_grid_and_sea()];
        words.extend(near.flat_map(|feature| [feature.digest(), self.species_hash(feature)]));
        let [min, max] = [rect.min, rect.max].map(|sample| self.layout.position(sample));
        let props = self.derivation.props.iter().filter(|prop| prop[0].cmple(max).all() && prop[1].cmpge(min).all());
        words.extend(props.flatten().flat_map(|corner| corner.to_array().map(f64::to_bits)));
        let keys =
            self.stages().into_iter().map(|stage| self.derivation.keys.get(&stage.channel()).copied().unwrap_or(0));
        Some(Record { inputs: hash_of(words), erosion: hash_of(keys) })
    }

    /// The channels that its stages have written.
    pub(crate) fn derived_channels(&self) -> Vec<Channel> {
        self.stages().iter().flat_map(|stage| stage.channels()).collect()
    }

    /// The heights beneath the top sculpt layer.
    pub(crate) fn shaped(&self) -> &TileMap<f32> {
        self.stack.as_ref().map_or(&self.heights, |stack| &stack.shaped)
    }

    /// This finished ground, with the stack that its file says it came from.
    pub(crate) fn with_stored_stack(&self, layers: Layers, features: &Arc<[Feature]>, shaped: TileMap<f32>) -> Self {
        let mut stack = Stack::uncomposed(layers, features);
        stack.shaped = shaped;
        Self { stack: Some(stack), ..self.clone() }
    }

    /// For a terrain that was just read: takes its finished ground for right wherever its file's record is the one
    /// that it would write now.
    pub(crate) fn trust_files(&mut self) {
        if !self.is_live() || self.derivation.from.is_some() {
            return;
        }
        self.derivation.keys = Arc::new(self.wanted_keys().into_iter().collect());
        let own = self.derivation.record.take();
        let files: Vec<_> = match self.store() {
            Some(store) => {
                let readable = self.all_areas().into_iter().filter(|&key| store.trouble(key).is_none());
                readable.map(|key| (self.cells_in(key), store.record(key))).collect()
            }
            None => vec![(self.layout.cells, own)],
        };
        let mut stale = Vec::new();
        let mut is_eroded = true;
        for (cells, stored) in files {
            let wanted = self.record_in(cells);
            if wanted.map(|it| it.inputs) != stored.map(|it| it.inputs) {
                stale.push(cells.corners());
            }
            is_eroded &= wanted.is_none_or(|wanted| stored.is_some_and(|it| it.erosion == wanted.erosion));
        }
        // Eroding a world without one of its areas would change all the others.
        let is_whole = self.store().is_none_or(|store| store.troubles().is_empty());
        if !is_eroded && is_whole {
            stale.extend(self.stages().iter().map(|stage| stage.entry.rect(&self.layout)));
            self.derivation.keys = Arc::default();
            self.derivation.is_doubtful = true;
        }
        self.note_derived();
        if let Some(stack) = self.stack.as_mut().filter(|stack| !stack.overruled && self.streaming.is_none()) {
            stack.rederived = !stale.is_empty();
        }
        self.derivation.stale = stale;
    }
}
