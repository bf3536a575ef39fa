//! Finds the entities that stand on changed ground, without looking at the others.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use rpds::RedBlackTreeSetSync;
use uuid::Uuid;

use super::{Entity, Level};
use crate::grid::SampleRect;
use crate::space::{Bounds, Pose};
use crate::terrain::Terrain;

/// The size of square, then its row and its column. An entity is in the square of its origin, at the
/// first size that is no smaller than its reach.
type Key = (u8, i64, i64, Uuid);

#[derive(Clone, Default)]
pub(crate) struct Followers {
    index: RedBlackTreeSetSync<Key>,
    /// The entities with a placer that were put since they were last settled.
    pub unsettled: BTreeSet<Uuid>,
    /// The blocks that have no placer. They do not follow the ground, but biomes keep clear of them too.
    pub fixed_blocks: RedBlackTreeSetSync<Uuid>,
}

fn side_m(size: u8) -> f64 {
    8.0 * f64::from(1 << (2 * size))
}

fn key(entity: &Entity) -> Option<Key> {
    let reach_m = entity.placement()?.reach_m();
    let size = (0..13).find(|&size| side_m(size) >= reach_m).unwrap_or(13);
    let square = (entity.transform.pose.position.xz() / side_m(size)).floor();
    Some((size, square.y as i64, square.x as i64, entity.id))
}

impl Followers {
    pub(crate) fn replace(&mut self, old: Option<&Entity>, new: Option<&Entity>) {
        if let Some(key) = old.and_then(key) {
            self.index.remove_mut(&key);
        }
        if let Some(key) = new.and_then(key) {
            self.index.insert_mut(key);
            self.unsettled.insert(key.3);
        }
        if let Some(old) = old {
            self.fixed_blocks.remove_mut(&old.id);
        }
        if let Some(block) = new.filter(|it| it.block().is_some() && it.placement().is_none()) {
            self.fixed_blocks.insert_mut(block.id);
        }
    }

    /// Calls `found` with every entity that reaches into a rectangle of the scene's X and Z, and with some that are
    /// near it. It jumps over the squares outside.
    fn near(&self, min: DVec2, max: DVec2, mut found: impl FnMut(Uuid)) {
        let mut from = (0, i64::MIN, i64::MIN, Uuid::nil());
        'seek: loop {
            for &(size, row, column, id) in self.index.range(from..) {
                let [[left, top], [right, bottom]] = [min / side_m(size) - 1.0, max / side_m(size) + 1.0]
                    .map(|it| it.floor().to_array().map(|it| it as i64));
                let next = if row < top {
                    (size, top, left)
                } else if row > bottom || row == i64::MAX {
                    (size + 1, i64::MIN, i64::MIN)
                } else if column < left {
                    (size, row, left)
                } else if column > right {
                    (size, row + 1, left)
                } else {
                    found(id);
                    continue;
                };
                from = (next.0, next.1, next.2, Uuid::nil());
                continue 'seek;
            }
            return;
        }
    }
}

/// The scene's X and Z of all that may stand on some samples.
fn in_scene(frame: Pose, terrain: &Terrain, rect: SampleRect) -> [DVec2; 2] {
    let [min, max] = [rect.min, rect.max].map(|sample| terrain.layout.position(sample));
    // On a tilted terrain, something high over a sample is far from it in the scene.
    let tall = f64::from(terrain.limits[0].abs().max(terrain.limits[1].abs())) * 2.0;
    let bounds = Bounds { min: dvec3(min.x, -tall, min.y), max: dvec3(max.x, tall, max.y) }.placed(frame, DVec3::ONE);
    [bounds.min.xz(), bounds.max.xz()]
}

impl Level {
    /// The entities with a placer that have been put since the last call.
    pub(crate) fn take_unsettled(&mut self) -> BTreeSet<Uuid> {
        std::mem::take(&mut self.followers.unsettled)
    }

    pub(crate) fn has_placers(&self) -> bool {
        !self.followers.index.is_empty()
    }

    /// Every entity with a placer, in an order that keeps neighbours together.
    pub(crate) fn followers(&self) -> Vec<Uuid> {
        self.followers.index.iter().map(|key| key.3).collect()
    }

    /// The entities with a placer whose ground is not what it was in `older`.
    pub(crate) fn followers_on_changes(&self, older: &Self) -> BTreeSet<Uuid> {
        if !self.has_placers() {
            return BTreeSet::new();
        }
        let mut areas = Vec::new();
        let placed = |level: &'_ Self, id| Some((level.pose(level.entity(id)?), level.terrains.get(&id)?.clone()));
        let ids = self.terrains.keys().chain(older.terrains.keys());
        for &id in ids.collect::<BTreeSet<_>>() {
            match [placed(self, id), placed(older, id)] {
                [Some((frame, new)), Some((was, old))] if frame == was => {
                    areas.extend(new.footing_changes_since(&old).into_iter().map(|rect| in_scene(frame, &new, rect)));
                }
                both => areas.extend(both.iter().flatten().map(|(frame, it)| in_scene(*frame, it, it.layout.rect()))),
            }
        }
        let mut found = BTreeSet::new();
        for [min, max] in areas {
            let reaches = |entity: &Entity| {
                let at = entity.transform.pose.position.xz();
                entity.placement().is_some_and(|it| at.max(min).min(max).distance(at) <= it.reach_m())
            };
            self.followers.near(min, max, |id| found.extend(self.entity(id).filter(|it| reaches(it)).map(|_| id)));
        }
        found
    }
}
