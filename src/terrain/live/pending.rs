//! Finds what must be derived again, and cuts it into pieces of work.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::grid::{AreaKey, SampleRect, TILE};
use crate::jobs::checkpoint;
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::stack::features::{Feature, FeatureKind, Output, differing, differing_ranges};

/// About how many samples are worked on at once.
const BATCH_SAMPLES: usize = 1 << 18;

/// The samples whose inputs have changed, for each pass. A pass also follows the passes before it.
#[derive(Default)]
pub(super) struct Pending {
    pub heights: Vec<SampleRect>,
    /// Only the top sculpt layer has changed here.
    pub sculpt: Vec<SampleRect>,
    pub paint: Vec<SampleRect>,
    pub plants: Vec<SampleRect>,
    /// Something that a stage of erosion works from has changed.
    pub concerns_erosion: bool,
}

impl Pending {
    fn of(&mut self, output: Output) -> &mut Vec<SampleRect> {
        match output {
            Output::Heights => &mut self.heights,
            Output::Paint => &mut self.paint,
            Output::Plants => &mut self.plants,
        }
    }
}

/// Each piece with its result. They are worked out in batches, so that a large terrain is never all in memory.
pub(super) fn worked_out<T: Send>(
    stage: &'static str,
    pieces: &[SampleRect],
    work: impl Fn(SampleRect) -> T + Sync,
) -> impl Iterator<Item = (SampleRect, T)> {
    let largest = pieces.iter().map(|piece| piece.count()).max().unwrap_or(1);
    let size = (BATCH_SAMPLES / largest).max(2 * rayon::current_num_threads());
    pieces.chunks(size).enumerate().flat_map(move |(index, batch)| {
        if pieces.len() > size {
            checkpoint(stage, index * size, pieces.len());
        }
        batch.par_iter().map(|&piece| (piece, work(piece))).collect::<Vec<_>>()
    })
}

impl Terrain {
    /// Pieces that hold all the ground of `rects`, area by area. Work that reaches far gets large ones.
    pub(super) fn pieces_of(&self, rects: impl IntoIterator<Item = SampleRect>, reach: i32) -> Vec<SampleRect> {
        let side = TILE as i32 * (1 + reach / 8).min(8);
        let mut pieces = BTreeMap::<_, SampleRect>::new();
        for rect in rects.into_iter().flat_map(|rect| self.parts_in(rect.within(self.layout.rect()))) {
            for square in rect.squares(side) {
                let part = rect.within(SampleRect { min: square * side, max: (square + 1) * side });
                let key = (AreaKey::of(square * side), square.y, square.x);
                pieces.entry(key).and_modify(|piece| *piece = piece.union(part)).or_insert(part);
            }
        }
        pieces.into_values().collect()
    }

    /// Whether nothing that the ground follows from has been written since `from`. It compares few but pointers.
    pub(super) fn has_inputs_of(&self, from: &Self) -> bool {
        let is_unwritten = |channel| match [self, from].map(|it| it.channel(channel)) {
            [Some(new), Some(old)] => new.is_clone_of(old),
            [new, old] => new.is_none() && old.is_none(),
        };
        self.layout == from.layout
            && self.has_areas_of(from)
            && self.features() == from.features()
            && self.surface.water_level == from.surface.water_level
            && self.surface.species == from.surface.species
            && self.derivation.props == from.derivation.props
            && self.channel_list().chain(from.channel_list()).all(is_unwritten)
    }

    pub(super) fn pending(&self) -> Pending {
        let Some(from) = self.derivation.from.as_deref().filter(|from| from.layout.same_grid(&self.layout)) else {
            return Pending { heights: vec![self.layout.rect()], concerns_erosion: true, ..Pending::default() };
        };
        let mut pending = Pending { heights: self.derivation.stale.clone(), ..Pending::default() };
        let areas = self.areas_added_or_removed_since(from);
        pending.heights.extend(areas.iter().map(|key| key.cells().corners()));
        self.add_channel_changes(from, &mut pending);
        let has_new_sea = self.surface.water_level != from.surface.water_level;
        let has_new_flow = self.channel(Channel::Flow).is_some() != from.channel(Channel::Flow).is_some();
        if self.features() != from.features() || has_new_sea || has_new_flow || !areas.is_empty() {
            self.add_feature_changes(from, &mut pending);
            let settings =
                |it: &Self| Vec::from_iter(it.stages().iter().map(|stage| (stage.channel(), it.settings_of(stage))));
            pending.concerns_erosion |= settings(self) != settings(from);
        }
        for entry in self.features().iter().filter(|it| it.enabled && it.kind.is_entry()) {
            let has_new_species = self.species_hash(entry) != from.species_hash(entry);
            let minds_sea = entry.kind == FeatureKind::Biome || entry.reach_of_paths(&self.layout) > 0;
            if has_new_species || has_new_sea && minds_sea || has_new_flow {
                pending.of(entry.kind.output()).push(entry.rect(&self.layout));
            }
        }
        let [new, old] = [self, from].map(|it| &it.derivation.props);
        if !std::sync::Arc::ptr_eq(new, old) {
            let [gone, come] = differing_ranges(old, new, PartialEq::eq);
            let (gone, come) = (&old[gone], &new[come]);
            let changed =
                gone.iter().filter(|it| !come.contains(it)).chain(come.iter().filter(|it| !gone.contains(it)));
            pending.plants.extend(changed.map(|&[min, max]| self.layout.samples_between(min, max)));
        }
        pending
    }

    fn add_channel_changes(&self, from: &Self, pending: &mut Pending) {
        let stages = self.stages();
        for channel in self.channels_with(from).into_iter().filter(|&channel| channel != Channel::Holes) {
            let rects = self.channel_changes_since(from, channel);
            if rects.is_empty() {
                continue;
            }
            pending.concerns_erosion |= stages.iter().any(|stage| self.inputs_of(stage).contains(&channel));
            let shapes_by_class = || self.makers(Output::Heights).any(|(_, it)| it.mask.only.class.is_some());
            let list = match channel {
                Channel::Sculpt => &mut pending.sculpt,
                Channel::Paint | Channel::Weights if shapes_by_class() => &mut pending.heights,
                Channel::Paint | Channel::Weights | Channel::Overpainted | Channel::Overpaint => &mut pending.paint,
                Channel::Owned(Owned::Cleared, _) => &mut pending.plants,
                Channel::Owned(_, key) => {
                    let owner = self.features().iter().find(|it| it.kind.is_entry() && it.key == key);
                    pending.of(owner.map_or(Output::Heights, |owner| owner.kind.output()))
                }
                _ => &mut pending.heights,
            };
            list.extend(rects);
        }
    }

    fn add_feature_changes(&self, from: &Self, pending: &mut Pending) {
        let of_paths = self.features().iter().map(|entry| entry.reach_of_paths(&self.layout)).max().unwrap_or(0);
        for output in [Output::Heights, Output::Paint, Output::Plants] {
            let [old, new] = [from, self].map(|it| Vec::from_iter(it.makers(output).map(|(_, feature)| feature)));
            let [gone, come] = differing(&old, &new, |a: &&Feature, b: &&Feature| a.works_like(b));
            let changed = gone.into_iter().map(|it| (from, it)).chain(come.into_iter().map(|it| (self, it)));
            for (terrain, feature) in changed {
                let reach = if feature.kind.is_in_network() { of_paths } else { 0 };
                pending.of(output).extend(terrain.footprint_of(feature).map(|rect| rect.grown(reach)));
                // It parts the covers of the drawn features around it, which then round differently.
                if output == Output::Paint && feature.kind.is_entry() {
                    let drawn = new.iter().filter(|it| !it.kind.is_entry());
                    pending.paint.extend(drawn.flat_map(|it| self.footprint_of(it)));
                }
            }
        }
        // An entry that takes its flow from elsewhere now.
        let [old, new] = [from, self].map(Self::stages);
        for stage in old.iter().chain(&new) {
            if ![&old, &new].iter().all(|all| all.iter().any(|other| other.channel() == stage.channel())) {
                pending.heights.push(stage.entry.rect(&self.layout));
            }
        }
    }

    /// A hash of what an entry's species bring to its growing.
    pub(super) fn species_hash(&self, entry: &Feature) -> u64 {
        let own = self.surface.species.iter().filter(|species| entry.models().contains(&species.model));
        let settings = own.map(|it| (&it.model, it.height, it.density, it.spacing, it.size, it.lean));
        xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(&Vec::from_iter(settings)).unwrap_or_default())
    }
}
