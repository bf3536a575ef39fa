//! Merges scatter. An instance is known by its model and place, and one that has moved by its size, turn and lean.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::{Choice, ConflictLog};
use crate::grid::TileKey;
use crate::terrain::Terrain;
use crate::terrain::scatter::{Instance, Scatter};

/// Where a side has added more of a model to one tile than this, it used a brush, and any likeness is chance.
const MOST_MOVED: usize = 8;

/// An instance's model, and its bytes but for its place.
type Likeness = (Arc<str>, u16, u8, u8);

fn likeness(model: &Arc<str>, instance: &Instance) -> Likeness {
    (model.clone(), instance.size, instance.turn, instance.lean)
}

/// What each side has made of one instance that both have changed. An erased one is empty.
struct Clash {
    model: Arc<str>,
    ours: (TileKey, Vec<Instance>),
    theirs: (TileKey, Vec<Instance>),
}

fn plots_of(scatter: &Scatter, tile: TileKey) -> BTreeMap<Arc<str>, Arc<Vec<Instance>>> {
    scatter.hand_plots(tile.rect()).map(|plot| (plot.model, plot.instances)).collect()
}

/// Those of a plot that stand in the same place as `like`.
fn at_place<'a>(plot: &'a [Instance], like: &Instance) -> &'a [Instance] {
    let place = |instance: &Instance| (instance.z, instance.x);
    &plot[plot.partition_point(|it| place(it) < place(like))..plot.partition_point(|it| place(it) <= place(like))]
}

/// Where a side may have moved instances to: the few that it has added to a tile, by their likeness. A likeness that
/// several have tells nothing, and has `None`.
fn arrivals(side: &Scatter, base: &Scatter) -> HashMap<Likeness, Option<(TileKey, Instance)>> {
    let mut found = HashMap::new();
    for tile in side.changed_tiles(base) {
        let old = plots_of(base, tile);
        for (model, instances) in plots_of(side, tile) {
            let is_new = |it: &&Instance| old.get(&model).is_none_or(|old| at_place(old, it).is_empty());
            let added = Vec::from_iter(instances.iter().filter(is_new));
            for &instance in added.iter().filter(|_| added.len() <= MOST_MOVED) {
                found.entry(likeness(&model, instance)).and_modify(|it| *it = None).or_insert(Some((tile, *instance)));
            }
        }
    }
    found
}

/// Returns ours with their changes, but for the clashes.
fn combined(base: &Scatter, ours: &Scatter, theirs: &Scatter) -> (Scatter, Vec<Clash>) {
    let (mut merged, mut clashes) = (ours.clone(), Vec::new());
    let mut arrived = LazyCell::new(|| [ours, theirs].map(|side| arrivals(side, base)));
    for tile in theirs.changed_tiles(base) {
        let sides = [base, ours, theirs].map(|side| plots_of(side, tile));
        for model in BTreeSet::from_iter(sides[0].keys().chain(sides[2].keys())) {
            let plots = sides.each_ref().map(|side| side.get(model).map_or(&[][..], |all| all));
            let mut places = plots.concat();
            places.sort();
            places.dedup_by_key(|instance| (instance.z, instance.x));
            let mut kept = Vec::new();
            for place in &places {
                let [old, own, new] = plots.map(|plot| at_place(plot, place));
                kept.extend(if own == old { new } else { own });
                if own == old || new == old {
                    continue;
                }
                // One that has left its place was moved, or else erased.
                let [ours, theirs] = [(0, own), (1, new)].map(|(side, here)| {
                    let left = old.first().filter(|_| here.is_empty());
                    let moved =
                        left.and_then(|it| LazyCell::force_mut(&mut arrived)[side].remove(&likeness(model, it))?);
                    moved.map_or_else(|| (tile, here.to_vec()), |(to, instance)| (to, vec![instance]))
                });
                if ours != theirs {
                    clashes.push(Clash { model: model.clone(), ours, theirs });
                }
            }
            merged.edit(tile, model, |all| *all = kept);
        }
    }
    // Where they moved one to, it has come in with their additions.
    remove(&mut merged, &clashes, |clash| &clash.theirs);
    (merged, clashes)
}

/// Takes one side of each clash out.
fn remove(scatter: &mut Scatter, clashes: &[Clash], side: fn(&Clash) -> &(TileKey, Vec<Instance>)) {
    for run in clashes.chunk_by(|a, b| a.model == b.model && side(a).0 == side(b).0) {
        let gone = BTreeSet::from_iter(run.iter().flat_map(|clash| &side(clash).1));
        scatter.edit(side(&run[0]).0, &run[0].model, |all| all.retain(|it| !gone.contains(it)));
    }
}

/// `terrain` has our scatter. All of its clashes are one conflict.
pub(super) fn merge(name: &str, terrain: &mut Terrain, base: &Scatter, theirs: &Scatter, log: &mut ConflictLog<'_>) {
    let (mut merged, clashes) = combined(base, &terrain.scatter, theirs);
    let sides = clashes.iter().flat_map(|clash| [&clash.ours, &clash.theirs]);
    let places = sides.flat_map(|(tile, all)| all.iter().map(|it| [it.place(&terrain.layout, *tile); 2]));
    if let Some(outline) = places.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
        let cause =
            format!("both sides changed {} instance{}", clashes.len(), if clashes.len() == 1 { "" } else { "s" });
        if log.decide(&format!("{name:?} > scatter instances"), cause, Some(outline), false) != Choice::Ours {
            remove(&mut merged, &clashes, |clash| &clash.ours);
            merged.add(clashes.iter().flat_map(|Clash { model, theirs, .. }| {
                theirs.1.iter().map(|instance| (theirs.0, &**model, *instance))
            }));
        }
    }
    // What one side planted in an area that is gone goes with it.
    let cut_short = Vec::from_iter(merged.areas().filter(|&key| terrain.cells_in(key) != key.cells()));
    for key in cut_short {
        for plot in merged.clone().plots(key.cells()).filter(|plot| !terrain.cells_in(key).meets(plot.tile.rect())) {
            merged.edit(plot.tile, &plot.model, Vec::clear);
        }
    }
    terrain.scatter = merged;
}
