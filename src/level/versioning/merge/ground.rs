//! The three-way merge of a terrain's samples and scatter.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;

use super::scatter;
use super::{BASE, Choice, ConflictLog, OURS, THEIRS};
use crate::grid::{SampleRect, TileKey};
use crate::level::versioning::clusters::{gathered, places_of};
use crate::level::{Entity, Fault};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channels, MergeGroup, OnClash};

/// The channels of a terrain while they are being merged.
struct SampleMerge<'a> {
    /// The base, ours and theirs.
    sides: [(&'a Terrain, Channels); 3],
    /// It starts as ours.
    merged: Channels,
}

impl SampleMerge<'_> {
    /// Takes in what only they have changed of one group's channels. Samples that both sides have changed follow
    /// `choice`, and are returned.
    fn merge(&mut self, rect: SampleRect, group: MergeGroup, choice: Choice) -> Vec<IVec2> {
        let read =
            |channels: &Channels| group.channels().map(|channel| channels.get(channel).bytes(rect)).collect::<Vec<_>>();
        let masks = self.sides.each_ref().map(|(terrain, _)| terrain.ground_mask(rect));
        let bytes = self.sides.each_ref().map(|(_, channels)| read(channels));
        let mut merged = read(&self.merged);
        let maps: Vec<_> = group.channels().map(|channel| self.merged.get(channel)).collect();
        let sizes: Vec<_> = maps.iter().map(|map| map.sample_bytes()).collect();
        let mut clashes = Vec::new();
        for (slot, at) in rect.squares(1).enumerate() {
            let has = |side: usize| masks[side].as_ref().is_none_or(|mask| mask[slot]);
            let value = |side: usize, map: usize| &bytes[side][map][slot * sizes[map]..][..sizes[map]];
            let same =
                |a: usize, b: usize| has(a) == has(b) && (0..maps.len()).all(|map| value(a, map) == value(b, map));
            if !has(THEIRS) || same(BASE, THEIRS) || same(OURS, THEIRS) {
                continue;
            }
            let is_clash = has(OURS) && !same(BASE, OURS);
            if is_clash {
                clashes.push(at);
            }
            for (map, merged) in merged.iter_mut().enumerate() {
                let own = &mut merged[slot * sizes[map]..][..sizes[map]];
                match if is_clash { choice } else { Choice::Theirs } {
                    Choice::Theirs => own.copy_from_slice(value(THEIRS, map)),
                    Choice::Base if has(BASE) => own.copy_from_slice(value(BASE, map)),
                    Choice::Add if has(BASE) => {
                        own.copy_from_slice(&maps[map].with_change_added(
                            value(BASE, map),
                            value(OURS, map),
                            value(THEIRS, map),
                        ));
                    }
                    _ => {}
                }
            }
        }
        for (channel, bytes) in group.channels().zip(merged) {
            self.merged.get_mut(channel).put(rect, &bytes);
        }
        clashes
    }
}

/// Merges the samples and the scatter of a terrain. `entity` is the merged one. Without a base, both sides began from
/// flat ground.
pub(super) fn merge(
    entity: &Entity,
    base: Option<&Terrain>,
    ours: &Terrain,
    theirs: &Terrain,
    log: &mut ConflictLog<'_>,
) -> Result<Terrain, Fault> {
    let flat = Terrain::flat(ours.layout, ours.limits, 0.0);
    let base = base.unwrap_or(&flat);
    let start = entity.fitted(Some(ours), 0.0)?;
    let mut work: Vec<_> =
        theirs.tiles_unlike(base).into_iter().map(|(tile, channel)| (tile, channel.group())).collect();
    let mut seen = BTreeSet::new();
    work.retain(|(tile, group)| tile.rect().meets(start.layout.rect()) && seen.insert((tile.0.to_array(), *group)));
    let rect_of = |tile: TileKey| tile.rect().within(start.layout.rect());
    let mut samples =
        SampleMerge { sides: [base, ours, theirs].map(|side| (side, side.channels())), merged: start.channels() };
    let mut clashes: BTreeMap<MergeGroup, Vec<(SampleRect, usize)>> = BTreeMap::new();
    for &(tile, group) in &work {
        ours.check_readable(tile.rect())?;
        let at_first = if group.on_clash() == OnClash::Combine { Choice::Add } else { Choice::Ours };
        clashes.entry(group).or_default().extend(gathered(samples.merge(rect_of(tile), group, at_first).into_iter()));
    }
    for (&group, clashes) in &clashes {
        let OnClash::Conflict { name: what, can_add } = group.on_clash() else { continue };
        for place in places_of(clashes) {
            let outline = [place.bounds.min, place.bounds.max - IVec2::ONE].map(|sample| start.layout.position(sample));
            let [min, max] = outline;
            let name = format!(
                "{:?} > {what} from [{}, {}] to [{}, {}]",
                entity.name, min.x as f32, min.y as f32, max.x as f32, max.y as f32
            );
            let cause =
                format!("both sides changed {} sample{}", place.samples, if place.samples == 1 { "" } else { "s" });
            let choice = log.decide(&name, cause, Some(outline), can_add);
            if choice == Choice::Ours {
                continue;
            }
            for &part in &place.parts {
                samples.merge(part, group, choice);
            }
        }
    }
    let rects = work.iter().map(|(tile, _)| rect_of(*tile)).collect();
    let mut terrain = start;
    terrain.set_channels(
        samples.merged,
        &(&ours.maps.channels() | &theirs.maps.channels()),
        rects,
        &entity.extension().features,
    );
    scatter::merge(&entity.name, &mut terrain, &base.scatter, &theirs.scatter, log);
    Ok(terrain)
}
