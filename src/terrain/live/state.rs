//! What a terrain remembers of its last derivation.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::channels::Channel;
use crate::terrain::provenance::Record;

#[derive(Clone, Default)]
pub(crate) struct Derivation {
    /// The terrain as it was when it was last derived. Without it, none of the finished ground is known to be right.
    pub(super) from: Option<Arc<Terrain>>,
    /// Ground that does not follow even from that, because its file was out of date.
    pub(super) stale: Vec<SampleRect>,
    /// For each stage of [`super::wear`], by its channel: a hash of what its maps were worked out from.
    pub(super) keys: Arc<BTreeMap<Channel, u64>>,
    /// Something that a stage works from has changed since those hashes were checked.
    pub(super) is_doubtful: bool,
    /// The least and most X and Z of each prop that the biomes keep clear of.
    pub props: Arc<[[DVec2; 2]]>,
    /// What the terrain's file said, until the level that it is in has been read.
    pub record: Option<Record>,
    /// In a draft, how many times the samples have been halved.
    pub(super) coarseness: u8,
}

impl Derivation {
    /// For finished ground that was made some other way. What erosion has worked out may still serve.
    pub(crate) fn without_ground(&self) -> Self {
        Self { from: None, stale: Vec::new(), ..self.clone() }
    }

    pub(crate) fn distrust(&mut self, rects: Vec<SampleRect>) {
        self.stale.extend(rects);
    }

    pub(crate) fn stale(&self) -> &[SampleRect] {
        &self.stale
    }
}

impl Terrain {
    /// The terrain as it was when it was last derived, if that is known.
    pub(crate) fn last_derived(&self) -> &Self {
        self.derivation.from.as_deref().filter(|_| self.is_live()).unwrap_or(self)
    }

    /// Takes the finished ground for right.
    pub(super) fn note_derived(&mut self) {
        self.derivation.from = None;
        self.derivation.stale.clear();
        self.derivation.from = Some(Arc::new(Self { log: None, ..self.clone() }));
    }
}
