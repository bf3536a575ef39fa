//! Instances that are too close together to be told apart from afar, merged into one.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::instance::Instance;
use crate::grid::TileKey;

/// The side in samples of the squares that an area's coarse record is merged in.
pub(super) const RECORD_SIDE: f64 = 16.0;

/// One instance that stands for itself and for some of its neighbours.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Clump {
    pub(super) tile: IVec2,
    pub(super) instance: Instance,
    /// Its model's place among those of its area.
    pub(super) model: u32,
    pub(super) count: u32,
}

impl Clump {
    /// The lowest is kept. So the same one is kept at each distance, and a common model more often than a rare one.
    fn rank(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.instance.bytes()) / u64::from(self.count)
    }
}

/// Leaves one clump in each square that has any, tile by tile. `group_of` gives a model's group and the side of its
/// squares in samples. Groups are merged apart.
pub(super) fn merged(clumps: Vec<Clump>, group_of: impl Fn(u32) -> (i32, f64)) -> Vec<Clump> {
    let mut squares = HashMap::<_, (Clump, u32)>::new();
    for clump in clumps {
        let (group, side) = group_of(clump.model);
        let square = (clump.instance.grid(TileKey(clump.tile)) / side).floor().as_ivec2();
        let (kept, count) = squares.entry((group, square)).or_insert((clump, 0));
        *count += clump.count;
        if clump.rank() < kept.rank() {
            *kept = clump;
        }
    }
    let mut kept = Vec::from_iter(squares.into_values().map(|(kept, count)| Clump { count, ..kept }));
    kept.sort_unstable_by_key(|clump| (clump.tile.y, clump.tile.x, clump.model, clump.instance));
    kept
}
