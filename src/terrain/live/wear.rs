//! The work that reaches over all of the ground: erosion, and the flow of water.
//!
//! Each such *stage* keeps its result in derived channels, and a hash of all that it worked from. It runs again only
//! when that hash changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::heights::Start;
use crate::grid::{Grid, SampleRect, TileMap};
use crate::jobs::{abandon, with_progress};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, DEPOSIT, FLOW, Owned, Plane};
use crate::terrain::generate::conditions::Measure;
use crate::terrain::generate::erosion::{Thermal, crumbled, rained_on, trace_flow};
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams, Output, Painted};

pub(super) fn hash_of(words: impl IntoIterator<Item = u64>) -> u64 {
    xxh3_64(&Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes)))
}

pub(super) struct Stage<'a> {
    pub entry: &'a Feature,
    /// It works on the heights that this many features leave.
    beneath: usize,
    /// It erodes, or else only traces the flow for an entry that has no erosion to take it from.
    erodes: bool,
}

impl Stage<'_> {
    pub(super) fn channel(&self) -> Channel {
        Channel::Owned(if self.erodes { Owned::Worn } else { Owned::Drained }, self.entry.key)
    }

    /// All that it writes.
    pub(super) fn channels(&self) -> impl Iterator<Item = Channel> {
        let maps = [Owned::Drained, Owned::Settled].map(|kind| Channel::Owned(kind, self.entry.key));
        [self.channel()].into_iter().chain(maps.into_iter().filter(|_| self.erodes && self.entry.is_hydraulic()))
    }
}

impl Terrain {
    /// How many features lie beneath an entry's view of erosion. Paint and plants see all of it.
    fn erosion_seen_by(&self, index: usize) -> usize {
        if self.features()[index].makes(Output::Heights) { index + 1 } else { usize::MAX }
    }

    /// Whether the flow is known everywhere from erosion among the lowest `count` features, or beneath them.
    pub(super) fn has_flow_beneath(&self, count: usize) -> bool {
        let is_everywhere = |entry: &Feature| entry.enabled && entry.is_hydraulic() && entry.points.is_empty();
        self.maps.get(FLOW).is_some() || self.features().iter().take(count).any(is_everywhere)
    }

    /// In the order in which they must run.
    pub(super) fn stages(&self) -> Vec<Stage<'_>> {
        let mut stages = Vec::new();
        for (index, entry) in self.features().iter().enumerate().filter(|(_, it)| it.enabled && it.kind.is_entry()) {
            let seen = self.erosion_seen_by(index);
            if entry.reads(Measure::Flow) && !entry.is_hydraulic() && !self.has_flow_beneath(seen) {
                // Only natural ground counts, so that no road or dab above it has the flow traced anew.
                let is_natural =
                    |it: &Feature| it.enabled && matches!(it.kind, FeatureKind::Landform | FeatureKind::Erosion);
                let lower = &self.features()[..(seen - 1).min(self.features().len())];
                stages.push(Stage {
                    entry,
                    beneath: lower.iter().rposition(is_natural).map_or(0, |top| top + 1),
                    erodes: false,
                });
            }
            if entry.kind == FeatureKind::Erosion {
                stages.push(Stage { entry, beneath: index, erodes: true });
            }
        }
        stages.sort_by_key(|stage| stage.beneath);
        stages
    }

    /// The flow or the deposit of `rect`, as the entry at an index sees it, or else on top of the stack.
    pub(super) fn wear_map(&self, measure: Measure, index: Option<usize>, rect: SampleRect) -> Grid<u8> {
        let (baked, kind) = if measure == Measure::Flow { (FLOW, Owned::Drained) } else { (DEPOSIT, Owned::Settled) };
        let seen = index.map_or(usize::MAX, |index| self.erosion_seen_by(index));
        let traced = index.filter(|_| kind == Owned::Drained && !self.has_flow_beneath(seen));
        let traced = traced.map(|index| self.maps.owned(kind, self.features()[index].key));
        let mut map = self.maps.get(baked).or(traced).unwrap_or(kind.zeros().as_map()).grid(rect);
        for entry in self.features().iter().take(seen).filter(|it| it.enabled && it.is_hydraulic()) {
            let part = entry.rect(&self.layout).within(rect);
            if part.count() > 0 {
                map.write(part.moved(-rect.min), &self.maps.owned(kind, entry.key).read(part));
            }
        }
        map
    }

    /// The samples that a stage reads the base and the layers of.
    fn source_of(&self, stage: &Stage<'_>) -> SampleRect {
        let own = if stage.erodes { stage.entry.rect(&self.layout) } else { self.layout.rect() };
        let reach = self.beneath(stage).map(|feature| feature.reach(&self.layout)).sum();
        own.grown(reach).within(self.layout.rect())
    }

    fn beneath(&self, stage: &Stage<'_>) -> impl Iterator<Item = &Feature> {
        let count = stage.beneath;
        self.makers(Output::Heights).take_while(move |(index, _)| *index < count).map(|(_, feature)| feature)
    }

    /// The authored channels that a stage works from.
    pub(super) fn inputs_of(&self, stage: &Stage<'_>) -> BTreeSet<Channel> {
        let mut channels = BTreeSet::from([Channel::Base]);
        for entry in self.beneath(stage) {
            let read = [
                (entry.kind == FeatureKind::Sculpt, Channel::Owned(Owned::Raised, entry.key)),
                (entry.mask.painted != Painted::None, Channel::Owned(Owned::Mask, entry.key)),
                (entry.mask.only.class.is_some(), Channel::Paint),
                (entry.mask.only.class.is_some(), Channel::Weights),
                (entry.reads(Measure::Flow), Channel::Flow),
                (entry.reads(Measure::Deposit), Channel::Deposit),
            ];
            channels.extend(read.into_iter().filter_map(|(is_read, channel)| is_read.then_some(channel)));
        }
        channels
    }

    /// A hash of all that a stage works from, but for samples. Its own mask and opacity are not in it.
    pub(super) fn settings_of(&self, stage: &Stage<'_>) -> u64 {
        let source = self.source_of(stage);
        let own = serde_json::to_vec(&stage.erodes.then_some(&stage.entry.params)).unwrap_or_default();
        let corners = [source, stage.entry.rect(&self.layout)].map(|rect| [rect.min, rect.max].map(|it| it.to_array()));
        let mut words = vec![xxh3_64(&own), self.hash_of_grid_and_sea(), self.maps.get(FLOW).is_some().into()];
        words.extend(corners.as_flattened().as_flattened().iter().map(|&corner| corner as u64));
        words.extend(self.areas().into_iter().flat_map(|areas| &areas.added).flat_map(|key| key.0.map(|it| it as u64)));
        words.extend(self.beneath(stage).filter(|it| it.may_reach(&self.layout, source)).map(Feature::digest));
        if self.beneath(stage).any(|entry| entry.reach_of_paths(&self.layout) > 0) {
            words
                .extend(self.features().iter().filter(|it| it.enabled && it.kind.is_in_network()).map(Feature::digest));
        }
        hash_of(words)
    }

    pub(super) fn hash_of_grid_and_sea(&self) -> u64 {
        let sea = self.surface.water_level.unwrap_or(f64::MIN);
        hash_of([self.layout.origin_m.x, self.layout.origin_m.y, self.layout.spacing_m, sea].map(f64::to_bits))
    }

    /// Each stage's channel, with the hash of all that it should have been worked out from.
    pub(super) fn wanted_keys(&self) -> Vec<(Channel, u64)> {
        let mut keys: Vec<(Channel, u64)> = Vec::new();
        let stages = self.stages();
        for stage in &stages {
            let areas = self.areas_in(self.source_of(stage).grown(1));
            let sum_of = |channel| areas.iter().map(|&key| self.area_sum(key, channel)).fold(0, u64::wrapping_add);
            let mut words = Vec::from_iter(self.inputs_of(stage).into_iter().map(sum_of));
            let is_beneath = |lower: &Stage<'_>| self.beneath(stage).any(|it| it.key == lower.entry.key);
            words.extend(stages.iter().zip(&keys).filter(|(lower, _)| is_beneath(lower)).map(|(_, (_, key))| key));
            words.push(self.settings_of(stage));
            keys.push((stage.channel(), hash_of(words)));
        }
        keys
    }

    /// Takes over what another version of this terrain has worked out, wherever that is what this one needs.
    pub(crate) fn take_wear_from(&mut self, other: &Self) {
        let before = self.clone();
        for (stage, (channel, key)) in before.stages().iter().zip(before.wanted_keys()) {
            if self.derivation.keys.get(&channel) != Some(&key) && other.derivation.keys.get(&channel) == Some(&key) {
                stage.channels().for_each(|channel| self.copy_channel(channel, (other, channel)));
                self.note_result(stage, key);
            }
        }
    }

    fn note_result(&mut self, stage: &Stage<'_>, key: u64) {
        // An entry's flow is either traced or eroded.
        Arc::make_mut(&mut self.derivation.keys).retain(|&known, _| stage.channels().all(|own| own != known));
        Arc::make_mut(&mut self.derivation.keys).insert(stage.channel(), key);
        self.derivation.stale.push(stage.entry.rect(&self.layout));
    }

    /// Runs the stages that are out of date. Returns the heights that the last of them started from.
    pub(super) fn run_stages(&mut self) -> Start {
        let before = self.clone();
        let mut start = self.base();
        let all = self.layout.rect();
        for (stage, (channel, key)) in before.stages().iter().zip(before.wanted_keys()) {
            if self.derivation.keys.get(&channel) == Some(&key) {
                continue;
            }
            let rect = if stage.erodes { stage.entry.rect(&self.layout) } else { all };
            let mut heights = start.heights.clone();
            if self.is_streamed() {
                heights.page();
            }
            let pieces = self.pieces_of([rect], self.reach_of_heights());
            let shape = |piece| self.shaped_from(&start, piece, |index, _| index < stage.beneath);
            for (piece, samples) in super::pending::worked_out("Raising the land", &pieces, shape) {
                self.write_ground(&mut heights, piece, &Grid { size: piece.size(), samples });
            }
            let maps = self.result_of(stage, &Self { heights: heights.clone(), ..self.clone() });
            stage.channels().zip(maps).for_each(|(channel, map)| self.maps.insert(channel, map));
            self.note_result(stage, key);
            if rect == all {
                start = Start { count: stage.beneath, heights };
            }
        }
        self.derivation.is_doubtful = false;
        start
    }

    /// The maps of a stage's channels. `ground` has the heights that it works on.
    fn result_of(&self, stage: &Stage<'_>, ground: &Self) -> Vec<Box<dyn Plane>> {
        let rect = stage.entry.rect(&self.layout);
        let mut change = TileMap::filled(0.0_f32);
        let mut maps = [TileMap::filled(0_u8), TileMap::filled(0_u8)];
        if self.is_streamed() {
            change.page();
            maps.iter_mut().for_each(TileMap::page);
        }
        let worn = with_progress(|progress| match &stage.entry.params {
            _ if rect.size().min_element() < 2 => Ok(ground.heights.clone()),
            FeatureParams::Erosion(erosion) if stage.erodes && stage.entry.is_hydraulic() => {
                rained_on(ground, rect, rect, &erosion.hydraulic(self.surface.water_level), &mut maps, progress)
            }
            FeatureParams::Erosion(erosion) if stage.erodes => {
                let Thermal { talus, rate, steps } = erosion.thermal();
                let stride = 1_u32 << self.derivation.coarseness;
                crumbled(
                    ground,
                    rect,
                    Thermal { talus: talus * stride as f32, rate, steps: steps.div_ceil(stride) },
                    progress,
                )
            }
            _ => trace_flow(ground, rect, &mut maps[0], progress).map(|()| ground.heights.clone()),
        });
        let worn = worn.unwrap_or_else(|error| abandon(format!("{:?} > {error}", stage.entry.id)));
        for part in worn.changes_since(&ground.heights, self) {
            let pairs = worn.read(part).into_iter().zip(ground.heights.read(part));
            change.write(part, &Vec::from_iter(pairs.map(|(new, old)| new - old)));
        }
        let [flow, deposit] = maps;
        if stage.erodes { vec![change.boxed(), flow.boxed(), deposit.boxed()] } else { vec![flow.boxed()] }
    }
}
