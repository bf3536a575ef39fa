//! Groups changed samples into places, for a difference or a conflict to name.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::grid::SampleRect;

/// Changed samples that are no further apart than this are one place.
const NEAR: i32 = 4;
/// Changes are gathered by squares of this side.
const SQUARE: i32 = 8;

/// Changed samples that lie together.
pub(crate) struct Cluster {
    pub bounds: SampleRect,
    pub samples: usize,
    pub parts: Vec<SampleRect>,
}

/// For each square that has any of these samples, their bounds and their count.
pub(crate) fn gathered(samples: impl Iterator<Item = IVec2>) -> impl Iterator<Item = (SampleRect, usize)> {
    let mut squares: BTreeMap<[i32; 2], (SampleRect, usize)> = BTreeMap::new();
    for at in samples {
        let one = SampleRect { min: at, max: at + 1 };
        let (bounds, count) = squares.entry(at.div_euclid(IVec2::splat(SQUARE)).into()).or_insert((one, 0));
        *bounds = bounds.union(one);
        *count += 1;
    }
    squares.into_values()
}

/// From what was [`gathered`].
pub(crate) fn places_of(changes: &[(SampleRect, usize)]) -> Vec<Cluster> {
    let mut left: BTreeMap<[i32; 2], _> =
        changes.iter().map(|&change| (change.0.min.div_euclid(IVec2::splat(SQUARE)).into(), change)).collect();
    let mut clusters = Vec::new();
    while let Some((_, first)) = left.pop_first() {
        let mut cluster = Cluster { bounds: first.0, samples: 0, parts: Vec::new() };
        let mut waiting = vec![first];
        while let Some((rect, count)) = waiting.pop() {
            cluster.bounds = cluster.bounds.union(rect);
            cluster.samples += count;
            cluster.parts.push(rect);
            for key in rect.grown(NEAR).squares(SQUARE).map(<[i32; 2]>::from) {
                if left.get(&key).is_some_and(|near| near.0.meets(rect.grown(NEAR))) {
                    waiting.extend(left.remove(&key));
                }
            }
        }
        clusters.push(cluster);
    }
    clusters
}
