//! Merges scatter. An instance is known by its model and place, and one that has moved by its size, turn and lean.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::{Choice, ConflictLog};
use crate::grid::TileKey;
use crate::terrain::Terrain;
use crate::terrain::scatter::{Instance, Scatter};

/// An instance's model, and its bytes but for its place.
type Likeness = (Arc<str>, u16, u8, u8);

fn likeness(model: &Arc<str>, instance: &Instance) -> Likeness {
    (model.clone(), instance.size, instance.turn, instance.lean)
}

/// What each side has made of one instance. An erased one is empty.
struct Clash {
    model: Arc<str>,
    ours: (TileKey, Vec<Instance>),
    theirs: (TileKey, Vec<Instance>),
}

fn plots_of(scatter: &Scatter, tile: TileKey) -> BTreeMap<Arc<str>, Arc<Vec<Instance>>> {
    scatter.plots(tile.rect()).map(|plot| (plot.model, plot.instances)).collect()
}

/// Those of a plot that stand in the same place as `like`.
fn at_place<'a>(plot: &'a [Instance], like: &Instance) -> &'a [Instance] {
    let place = |instance: &Instance| (instance.z, instance.x);
    &plot[plot.partition_point(|it| place(it) < place(like))..plot.partition_point(|it| place(it) <= place(like))]
}

/// The instances that a side has added, of those likenesses that `gone` has once.
fn moved(
    side: &Scatter,
    base: &Scatter,
    gone: &HashMap<Likeness, usize>,
) -> BTreeMap<Likeness, Vec<(TileKey, Instance)>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for tile in if gone.is_empty() { Vec::new() } else { side.changed_tiles(base) } {
        let old = plots_of(base, tile);
        for (model, instances) in plots_of(side, tile) {
            let is_new = |it: &&Instance| old.get(&model).is_none_or(|old| at_place(old, it).is_empty());
            for instance in instances.iter().filter(is_new).filter(|it| gone.get(&likeness(&model, it)) == Some(&1)) {
                found.entry(likeness(&model, instance)).or_default().push((tile, *instance));
            }
        }
    }
    found
}

/// Returns ours with their changes, but for the clashes.
fn combined(base: &Scatter, ours: &Scatter, theirs: &Scatter) -> (Scatter, Vec<Clash>) {
    let (mut merged, mut clashes) = (ours.clone(), Vec::new());
    // How many of each likeness both sides have taken from their places.
    let mut gone = HashMap::<Likeness, usize>::new();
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
                if own != old && new != old && own != new {
                    clashes.push(Clash { model: model.clone(), ours: (tile, own.into()), theirs: (tile, new.into()) });
                } else if own.is_empty() && new.is_empty() {
                    *gone.entry(likeness(model, place)).or_default() += 1;
                }
            }
            merged.edit(tile, model, |all| *all = kept);
        }
    }
    let [by_us, by_them] = [ours, theirs].map(|side| moved(side, base, &gone));
    for (like, own) in by_us {
        if let ([own], Some([new])) = (&own[..], by_them.get(&like).map(Vec::as_slice))
            && own != new
        {
            let clash = Clash { model: like.0, ours: (own.0, vec![own.1]), theirs: (new.0, vec![new.1]) };
            merged.edit(new.0, &clash.model, |all| all.retain(|it| *it != new.1));
            clashes.push(clash);
        }
    }
    (merged, clashes)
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
            for run in clashes.chunk_by(|a, b| a.model == b.model && a.ours.0 == b.ours.0) {
                let own = BTreeSet::from_iter(run.iter().flat_map(|clash| &clash.ours.1));
                merged.edit(run[0].ours.0, &run[0].model, |all| all.retain(|it| !own.contains(it)));
            }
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
