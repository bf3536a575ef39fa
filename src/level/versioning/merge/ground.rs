//! The three-way merge of a terrain's samples and scatter.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;

use super::{Choice, Judge};
use crate::grid::{SampleRect, TileKey};
use crate::level::versioning::difference::{gathered, places_of};
use crate::level::{Entity, Fault};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Channels, Plane};
use crate::terrain::scatter::{Instance, Scatter};
use crate::terrain::stream::areas::AreaKey;

/// Channels that say one thing about a sample, and so go together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Heights,
    Paint,
    Traces,
}

impl Group {
    fn of(channel: Channel) -> Self {
        [Self::Heights, Self::Paint, Self::Traces][channel as usize / 2]
    }
}

struct Side {
    terrain: Terrain,
    channels: Channels,
}

impl Side {
    fn new(terrain: &Terrain) -> Self {
        Self { terrain: terrain.clone(), channels: terrain.channels() }
    }

    /// One of the group's two channels.
    fn plane(&mut self, group: Group, index: usize) -> &mut dyn Plane {
        self.channels.get_mut(Channel::ALL[2 * group as usize + index])
    }
}

struct Samples {
    /// The base, ours and theirs.
    sides: [Side; 3],
    merged: Side,
}

/// Ours with their change added.
fn sum(base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let number = |bytes: &[u8]| {
        bytes
            .try_into()
            .map(f64::from_le_bytes)
            .or(bytes.try_into().map(|it| f32::from_le_bytes(it).into()))
            .unwrap_or_default()
    };
    let sum = number(ours) + (number(theirs) - number(base));
    if ours.len() == 8 { sum.to_le_bytes().into() } else { (sum as f32).to_le_bytes().into() }
}

impl Samples {
    /// Returns the samples that both sides changed.
    fn merge(&mut self, rect: SampleRect, group: Group, choice: Choice) -> Vec<IVec2> {
        let count = 2;
        let masks = self.sides.each_ref().map(|side| side.terrain.ground_mask(rect));
        let planes = self
            .sides
            .each_mut()
            .map(|side| (0..count).map(|index| side.plane(group, index).bytes(rect)).collect::<Vec<_>>());
        let (mut merged, mut clash) =
            ((0..count).map(|index| self.merged.plane(group, index).bytes(rect)).collect::<Vec<_>>(), Vec::new());
        let sizes: Vec<_> = merged.iter().map(|bytes| bytes.len() / rect.count()).collect();
        for (slot, at) in rect.squares(1).enumerate() {
            let has = |side: usize| masks[side].as_ref().is_none_or(|mask| mask[slot]);
            let value = |side: usize, plane: usize| &planes[side][plane][slot * sizes[plane]..][..sizes[plane]];
            let same =
                |a: usize, b: usize| has(a) == has(b) && (0..count).all(|plane| value(a, plane) == value(b, plane));
            let choice = match () {
                _ if !has(2) || same(0, 2) || same(1, 2) => continue,
                _ if !has(1) || same(0, 1) => Choice::Theirs,
                _ => {
                    clash.push(at);
                    choice
                }
            };
            for (plane, merged) in merged.iter_mut().enumerate() {
                let own = &mut merged[slot * sizes[plane]..][..sizes[plane]];
                match choice {
                    Choice::Theirs => own.copy_from_slice(value(2, plane)),
                    Choice::Base if has(0) => own.copy_from_slice(value(0, plane)),
                    Choice::Add if has(0) => {
                        own.copy_from_slice(&sum(value(0, plane), value(1, plane), value(2, plane)))
                    }
                    _ => {}
                }
            }
        }
        merged.iter().enumerate().for_each(|(index, bytes)| self.merged.plane(group, index).put(rect, bytes));
        clash
    }
}

/// An instance is known by its model and place, so two sides never disagree about one.
fn merge_scatter(terrain: &mut Terrain, base: &Scatter, theirs: &Scatter) {
    let mut merged = terrain.scatter.clone();
    for tile in theirs.changed_tiles(base) {
        let [old, new] =
            [base, theirs].map(|side| side.plots(tile.rect()).map(|plot| (plot.1, plot.2)).collect::<BTreeMap<_, _>>());
        for model in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [&old, &new].map(|side| {
                BTreeSet::<Instance>::from_iter(side.get(model).copied().unwrap_or_default().iter().copied())
            });
            merged.edit(tile, model, |own| {
                own.retain(|it| old.contains(it) == new.contains(it));
                own.extend(&new - &old);
            });
        }
    }
    // What one side planted in an area that is gone goes with it.
    for (tile, model, _) in
        merged.clone().plots(SampleRect { min: IVec2::splat(-(1 << 24)), max: IVec2::splat(1 << 24) })
    {
        if !terrain.cells_in(AreaKey::of(tile.rect().min)).meets(tile.rect()) {
            merged.edit(tile, model, Vec::clear);
        }
    }
    terrain.scatter = merged;
}

/// `entity` is the merged one. Without a base, the two began from flat ground.
pub(super) fn merge(
    entity: &Entity,
    base: Option<&Terrain>,
    ours: &Terrain,
    theirs: &Terrain,
    judge: &mut Judge<'_>,
) -> Result<Terrain, Fault> {
    let flat = Terrain::flat(ours.layout, ours.limits, 0.0);
    let (base, start) = (base.unwrap_or(&flat), entity.fitted(Some(ours), 0.0)?);
    let mut work: Vec<_> =
        theirs.tiles_unlike(base).into_iter().map(|(tile, channel)| (tile, Group::of(channel))).collect();
    let mut seen = BTreeSet::new();
    work.retain(|(tile, group)| tile.rect().meets(start.layout.rect()) && seen.insert((tile.0.to_array(), *group)));
    let rect_of = |tile: TileKey| tile.rect().within(start.layout.rect());
    let mut samples = Samples { sides: [base, ours, theirs].map(Side::new), merged: Side::new(&start) };
    let mut clashes: BTreeMap<Group, Vec<(SampleRect, usize)>> = BTreeMap::new();
    for &(tile, group) in &work {
        ours.check_readable(tile.rect()).map_err(Fault::new)?;
        clashes
            .entry(group)
            .or_default()
            .extend(gathered(samples.merge(rect_of(tile), group, Choice::Ours).into_iter()));
    }
    // What erosion left is only a help to painting, and stays ours.
    for (&group, clashes) in clashes.iter().filter(|(group, _)| **group != Group::Traces) {
        for place in places_of(clashes) {
            let outline = [place.bounds.min, place.bounds.max - IVec2::ONE].map(|sample| start.layout.position(sample));
            let [min, max] = outline;
            let what = if group == Group::Heights { "heights" } else { "paint" };
            let name = format!(
                "{:?} > {what} from [{}, {}] to [{}, {}]",
                entity.name, min.x as f32, min.y as f32, max.x as f32, max.y as f32
            );
            let cause =
                format!("both sides changed {} sample{}", place.samples, if place.samples == 1 { "" } else { "s" });
            let choice = judge.decide(&name, cause, Some(outline), group == Group::Heights);
            for &part in place.parts.iter().filter(|_| choice != Choice::Ours) {
                samples.merge(part, group, choice);
            }
        }
    }
    let (Side { mut terrain, channels }, has_erosion_maps) =
        (samples.merged, ours.erosion_maps.is_some() || theirs.erosion_maps.is_some());
    let rects = work.iter().map(|(tile, _)| rect_of(*tile)).collect();
    terrain.set_channels(channels, has_erosion_maps, rects, &entity.extension().features);
    merge_scatter(&mut terrain, &base.scatter, &theirs.scatter);
    Ok(terrain)
}
