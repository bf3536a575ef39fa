//! What differs between two levels. Its JSON is a promise.

mod picture;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2};
use serde::Serialize;
use uuid::Uuid;

use super::clusters::{Cluster, gathered, places_of};
use crate::grid::{SampleRect, TileKey};
use crate::level::{Entity, Json, Level, Node, extension};
use crate::terrain::Terrain;

pub(crate) use picture::{CUT, FILLED, PAINTED};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Added,
    Removed,
    Changed,
    /// Another size or spacing, so that its samples cannot be compared.
    Regridded,
}

/// The bounds of a cluster of changed samples, in the terrain's own metres.
#[derive(Debug, Serialize)]
pub(crate) struct Place {
    pub min: DVec2,
    pub max: DVec2,
    pub samples: usize,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Samples {
    pub samples: usize,
    /// They are sorted with the largest first.
    pub places: Vec<Place>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Heights {
    #[serde(flatten)]
    pub changed: Samples,
    pub cut_m3: f64,
    pub filled_m3: f64,
    pub deepest_cut_m: f64,
    pub highest_fill_m: f64,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Listed<T> {
    pub added: T,
    pub removed: T,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Features {
    #[serde(flatten)]
    pub listed: Listed<Vec<String>>,
    pub changed: Vec<String>,
    pub reordered: bool,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct TerrainDifference {
    pub name: String,
    pub uuid: Uuid,
    pub heights: Heights,
    pub paint: Samples,
    /// The cells that were opened or closed.
    pub holes: Samples,
    pub features: Features,
    pub scatter: Listed<usize>,
    pub areas: Listed<Vec<[i32; 2]>>,
    /// Whether anything differs beneath the finished ground.
    pub layers: bool,
    #[serde(skip)]
    tiles: Vec<SampleRect>,
}

/// A value that differs. It serializes as its path alone.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct FieldChange {
    path: String,
    #[serde(skip)]
    values: [Json; 2],
}

#[derive(Debug, Serialize)]
pub(crate) struct EntityDifference {
    pub name: String,
    pub uuid: Uuid,
    pub change: Change,
    pub fields: Vec<FieldChange>,
    pub position: DVec3,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Difference {
    pub identical: bool,
    pub settings: Vec<FieldChange>,
    pub terrains: Vec<TerrainDifference>,
    pub entities: Vec<EntityDifference>,
}

fn fields(path: &str, old: &Json, new: &Json, found: &mut Vec<FieldChange>) {
    let inner = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path} > {key}") };
    let empty = Node::object([]);
    let [old, new] = [old, new].map(|it| if *it == Node::Null && path.ends_with(extension::KEY) { &empty } else { it });
    match (old, new) {
        _ if old.means(new) => {}
        (Node::Object(a), Node::Object(b)) => {
            let keys: BTreeSet<_> = a.iter().chain(b.iter()).map(|(key, _)| key.as_ref()).collect();
            let is_reported_elsewhere = |key: &&str| {
                *key == "format_version"
                    || path.ends_with(extension::KEY) && ["version", "features", "areas", "sparse"].contains(key)
            };
            for key in keys.into_iter().filter(|key| !is_reported_elsewhere(key)) {
                fields(&inner(key), &old[key], &new[key], found);
            }
        }
        (Node::List(a), Node::List(b)) if path == "components" => {
            let of = |list: &'_ [Json], kind: &str| {
                Node::List(list.iter().filter(|it| it["type"].text() == Some(kind)).cloned().collect())
            };
            for kind in a.iter().chain(b).filter_map(|it| it["type"].text()).collect::<BTreeSet<_>>() {
                match (of(a, kind).items(), of(b, kind).items()) {
                    ([old], [new]) => fields(kind, old, new, found),
                    _ => fields(kind, &of(a, kind), &of(b, kind), found),
                }
            }
        }
        (Node::List(a), Node::List(b))
            if path.ends_with("> scatter") && a.iter().map(|it| &it["model"]).eq(b.iter().map(|it| &it["model"])) =>
        {
            for (old, new) in a.iter().zip(b) {
                fields(&inner(new["name"].text().unwrap_or_default()), old, new, found);
            }
        }
        _ => found.push(FieldChange { path: path.to_owned(), values: [old.clone(), new.clone()] }),
    }
}

fn features_of(entity: &Entity) -> &[Json] {
    let component = entity.component("Terrain").unwrap_or(&entity.json()[extension::KEY]["streamed"]["component"]);
    component[extension::KEY]["features"].items()
}

impl Features {
    fn between(old: &Entity, new: &Entity) -> Self {
        let [old, new] = [old, new].map(|it| {
            features_of(it).iter().map(|json| (json["id"].text().unwrap_or_default(), json)).collect::<Vec<_>>()
        });
        let find = |list: &[(&str, &Json)], id: &str| list.iter().position(|it| it.0 == id);
        let only = |a: &[(&str, &Json)], b: &[(&str, &Json)]| {
            a.iter().filter(|it| find(b, it.0).is_none()).map(|it| it.0.to_owned()).collect()
        };
        let kept: Vec<_> = new.iter().filter_map(|it| Some((find(&old, it.0)?, it))).collect();
        Self {
            listed: Listed { added: only(&new, &old), removed: only(&old, &new) },
            changed: kept.iter().filter(|(at, it)| !old[*at].1.means(it.1)).map(|(_, it)| it.0.to_owned()).collect(),
            reordered: !kept.is_sorted_by_key(|(at, _)| *at),
        }
    }

    fn is_empty(&self) -> bool {
        self.listed.added.is_empty() && self.listed.removed.is_empty() && self.changed.is_empty() && !self.reordered
    }
}

impl Samples {
    fn new(changes: &[(SampleRect, usize)], terrain: &Terrain) -> Self {
        let place = |it: Cluster| Place {
            min: terrain.layout.position(it.bounds.min),
            max: terrain.layout.position(it.bounds.max - 1),
            samples: it.samples,
        };
        let mut places: Vec<_> = places_of(changes).into_iter().map(place).collect();
        places.sort_by_key(|place| std::cmp::Reverse(place.samples));
        Self { samples: places.iter().map(|place| place.samples).sum(), places }
    }
}

/// How one sample differs.
struct SampleChange {
    at: IVec2,
    rise: f64,
    is_painted: bool,
    /// Whether its cell was opened or closed.
    is_hole_changed: bool,
}

/// The samples of `rect` that both terrains have and that differ.
fn changes_in(old: &Terrain, new: &Terrain, rect: SampleRect) -> Vec<SampleChange> {
    let [was, is] = [old, new].map(|it| it.heights.read(rect));
    let [old_paint, paint] = [old, new].map(|it| it.mixes(rect).samples);
    let holes = [old, new].map(|it| it.holes_in(rect));
    let is_hole = |side: usize, slot: usize| holes[side].as_ref().is_some_and(|holes| holes.samples[slot] != 0);
    let masks = [old, new].map(|it| it.ground_mask(rect));
    let shared = rect.squares(1).enumerate().filter(|(slot, _)| masks.iter().flatten().all(|mask| mask[*slot]));
    let all = shared.map(|(slot, at)| SampleChange {
        at,
        rise: f64::from(is[slot]) - f64::from(was[slot]),
        is_painted: paint[slot] != old_paint[slot],
        is_hole_changed: is_hole(0, slot) != is_hole(1, slot),
    });
    all.filter(|it| it.rise != 0.0 || it.is_painted || it.is_hole_changed).collect()
}

impl TerrainDifference {
    fn measure(&mut self, old: &Terrain, new: &Terrain) {
        let both = old.layout.rect().within(new.layout.rect());
        let unlike = new.tiles_unlike(old);
        let mut suspects: Vec<_> = unlike.iter().map(|(tile, _)| tile.rect()).collect();
        if !new.is_streamed() {
            suspects.push(both);
        } else if !self.features.is_empty() {
            suspects.extend(
                [old, new].into_iter().flat_map(|it| it.features().iter().flat_map(|feature| it.footprint_of(feature))),
            );
        }
        let tiles = suspects.into_iter().flat_map(TileKey::covering);
        let tiles: BTreeSet<_> =
            tiles.map(|tile| (crate::grid::AreaKey::of(tile.rect().min), tile.0.to_array())).collect();
        let mut found = [Vec::new(), Vec::new(), Vec::new()];
        let cell_m2 = new.layout.spacing_m.powi(2);
        let heights = &mut self.heights;
        for rect in
            tiles.into_iter().map(|(_, tile)| TileKey(tile.into()).rect().within(both)).filter(|rect| rect.count() > 0)
        {
            let changes = changes_in(old, new, rect);
            for (which, found) in found.iter_mut().enumerate() {
                found.extend(gathered(
                    changes
                        .iter()
                        .filter(|it| [it.rise != 0.0, it.is_painted, it.is_hole_changed][which])
                        .map(|it| it.at),
                ));
            }
            for &SampleChange { rise, .. } in &changes {
                heights.cut_m3 += (-rise).max(0.0) * cell_m2;
                heights.deepest_cut_m = heights.deepest_cut_m.max(0.0 - rise);
                heights.filled_m3 += rise.max(0.0) * cell_m2;
                heights.highest_fill_m = heights.highest_fill_m.max(rise);
            }
            if !changes.is_empty() {
                self.tiles.push(rect);
            }
        }
        heights.changed = Samples::new(&found[0], new);
        self.paint = Samples::new(&found[1], new);
        self.holes = Samples::new(&found[2], new);
        for tile in new.scatter.changed_tiles(&old.scatter) {
            let all = |terrain: &Terrain| {
                let mut all = BTreeSet::new();
                for plot in terrain.scatter.hand_plots(tile.rect()) {
                    all.extend(plot.instances.iter().map(|instance| (plot.model.clone(), *instance)));
                }
                all
            };
            self.scatter.added += all(new).difference(&all(old)).count();
            self.scatter.removed += all(old).difference(&all(new)).count();
        }
        let (added, removed) = new
            .areas_added_or_removed_since(old)
            .into_iter()
            .partition::<Vec<_>, _>(|&key| new.cells_in(key) == key.cells());
        let [added, removed] = [added, removed].map(|keys| keys.into_iter().map(|key| key.0).collect());
        self.areas = Listed { added, removed };
        let mut change = Default::default();
        if self.tiles.is_empty() {
            new.update_leaves(old, &mut change);
        }
        self.layers = !change.is_empty()
            && self.scatter.added + self.scatter.removed + self.areas.added.len() + self.areas.removed.len() == 0;
    }

    fn is_empty(&self) -> bool {
        let counts = [
            self.tiles.len(),
            self.scatter.added,
            self.scatter.removed,
            self.areas.added.len(),
            self.areas.removed.len(),
        ];
        counts == [0; 5] && self.features.is_empty() && !self.layers
    }
}

impl Difference {
    /// Compares two levels. `old` must have been through [`Level::aligned_with`] for `new`.
    pub(crate) fn between(old: &Level, new: &Level) -> Self {
        let mut difference = Self::default();
        if old.entities().len() > 0 && new.entities().len() > 0 {
            fields("", old.header(), new.header(), &mut difference.settings);
        }
        for entity in new.entities().chain(old.entities().filter(|entity| new.entity(entity.id).is_none())) {
            let was = old.entity(entity.id);
            let is = new.entity(entity.id);
            let mut changed = Vec::new();
            let terrains = old.terrains.get(&entity.id).zip(new.terrains.get(&entity.id));
            let change = match (was, is) {
                (None, _) => Change::Added,
                (_, None) => Change::Removed,
                _ if terrains.is_some_and(|(old, new)| !old.layout.same_grid(&new.layout)) => Change::Regridded,
                _ => Change::Changed,
            };
            if let Some((was, is)) = was.zip(is).filter(|(was, is)| terrains.is_some() || !Arc::ptr_eq(was, is)) {
                fields("", was.json(), is.json(), &mut changed);
                let mut ground = TerrainDifference {
                    name: is.name.clone(),
                    uuid: is.id,
                    features: Features::between(was, is),
                    ..TerrainDifference::default()
                };
                if let Some((old, new)) = terrains.filter(|_| change == Change::Changed) {
                    ground.measure(old, new);
                }
                for place in [&mut ground.heights.changed, &mut ground.paint, &mut ground.holes]
                    .into_iter()
                    .flat_map(|it| &mut it.places)
                {
                    place.min += is.told_offset();
                    place.max += is.told_offset();
                }
                if !ground.is_empty() {
                    difference.terrains.push(ground);
                }
            }
            if change != Change::Changed || !changed.is_empty() {
                let position = if is.is_some() { new } else { old }.pose(entity).position;
                difference.entities.push(EntityDifference {
                    name: entity.name.clone(),
                    uuid: entity.id,
                    change,
                    fields: changed,
                    position,
                });
            }
        }
        difference.identical =
            difference.settings.is_empty() && difference.terrains.is_empty() && difference.entities.is_empty();
        difference
    }
}
