//! A persistent map from small whole numbers to values, which can list what two of its versions do not share.
//!
//! It is a radix tree. A write copies the one path from the root to its slot, so comparing two versions skips every
//! subtree that neither has written to since they parted.

use std::sync::Arc;

const BITS_PER_LEVEL: u32 = 3;
const FAN_OUT: usize = 1 << BITS_PER_LEVEL;

enum Slot<T> {
    Empty,
    Leaf(Arc<T>),
    /// At least one of its slots is not empty.
    Branch(Arc<[Self; FAN_OUT]>),
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Leaf(value) => Self::Leaf(value.clone()),
            Self::Branch(slots) => Self::Branch(slots.clone()),
        }
    }
}

/// Which slot of a branch holds `rank`, if `height` levels of branches lie beneath that branch.
fn digit(rank: u64, height: u32) -> usize {
    (rank >> (height * BITS_PER_LEVEL)) as usize % FAN_OUT
}

impl<T> Slot<T> {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    fn value(&self) -> Option<&Arc<T>> {
        if let Self::Leaf(value) = self { Some(value) } else { None }
    }

    fn child(&self, index: usize) -> &Self {
        if let Self::Branch(slots) = self { &slots[index] } else { &Self::Empty }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Leaf(ours), Self::Leaf(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Branch(ours), Self::Branch(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// Puts `new` at `rank` in this subtree of `height` levels, and returns what was there.
    fn replace(&mut self, height: u32, rank: u64, new: Self) -> Self {
        let Some(below) = height.checked_sub(1) else { return std::mem::replace(self, new) };
        if self.is_empty() {
            *self = Self::Branch(Arc::new([const { Self::Empty }; FAN_OUT]));
        }
        let Self::Branch(slots) = self else { unreachable!("only the lowest level holds leaves") };
        let old = Arc::make_mut(slots)[digit(rank, below)].replace(below, rank, new);
        if slots.iter().all(Self::is_empty) {
            *self = Self::Empty;
        }
        old
    }
}

pub(super) struct RankMap<T> {
    root: Slot<T>,
    /// The number of levels of branches.
    height: u32,
    len: usize,
}

impl<T> Clone for RankMap<T> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), ..*self }
    }
}

impl<T> Default for RankMap<T> {
    fn default() -> Self {
        Self { root: Slot::Empty, height: 0, len: 0 }
    }
}

impl<T> RankMap<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    fn has_room_for(&self, rank: u64) -> bool {
        rank >> (self.height * BITS_PER_LEVEL) == 0
    }

    pub(super) fn get(&self, rank: u64) -> Option<&Arc<T>> {
        if !self.has_room_for(rank) {
            return None;
        }
        (0..self.height).rfold(&self.root, |slot, below| slot.child(digit(rank, below))).value()
    }

    pub(super) fn insert(&mut self, rank: u64, value: Arc<T>) {
        while !self.has_room_for(rank) {
            if !self.root.is_empty() {
                let mut slots = [const { Slot::Empty }; FAN_OUT];
                slots[0] = std::mem::replace(&mut self.root, Slot::Empty);
                self.root = Slot::Branch(Arc::new(slots));
            }
            self.height += 1;
        }
        if self.root.replace(self.height, rank, Slot::Leaf(value)).is_empty() {
            self.len += 1;
        }
    }

    pub(super) fn remove(&mut self, rank: u64) {
        if self.get(rank).is_some() {
            self.root.replace(self.height, rank, Slot::Empty);
            self.len -= 1;
        }
    }

    /// One more than the highest rank in use, or zero if the map is empty.
    pub(super) fn end(&self) -> u64 {
        let mut slot = &self.root;
        let mut rank = 0;
        while let Slot::Branch(slots) = slot {
            let index = slots.iter().rposition(|slot| !slot.is_empty()).unwrap_or_default();
            rank = rank << BITS_PER_LEVEL | index as u64;
            slot = &slots[index];
        }
        rank + u64::from(!slot.is_empty())
    }

    /// The values, by rising rank.
    pub(super) fn values(&self) -> Values<'_, T> {
        Values { path: vec![std::slice::from_ref(&self.root).iter()], left: self.len }
    }

    /// Whether the two are clones with no write in between.
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        self.root.is_shared_with(&other.root)
    }

    /// For each rank at which the two do not hold the same pointer, this map's value and the other's, by rising
    /// rank. It is lazy, and costs by the ranks that it yields.
    pub(super) fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [Option<&'a Arc<T>>; 2]> {
        // Each entry is a height, and for each map a subtree with its own height. A map that is lower than the
        // entry stands for the first child of a branch that it does not have.
        let mut waiting = vec![(self.height.max(other.height), [self, other].map(|map| (&map.root, map.height)))];
        std::iter::from_fn(move || {
            while let Some((height, sides)) = waiting.pop() {
                let Some(below) = height.checked_sub(1) else {
                    if sides[0].0.is_shared_with(sides[1].0) {
                        continue;
                    }
                    return Some(sides.map(|(slot, _)| slot.value()));
                };
                for index in (0..FAN_OUT).rev() {
                    let children = sides.map(|(slot, own_height)| match index {
                        _ if own_height == height => (slot.child(index), below),
                        0 => (slot, own_height),
                        _ => (&Slot::Empty, below),
                    });
                    if !children[0].0.is_shared_with(children[1].0) {
                        waiting.push((below, children));
                    }
                }
            }
            None
        })
    }
}

pub(super) struct Values<'a, T> {
    /// The slots that are still to come, for each level from the root down.
    path: Vec<std::slice::Iter<'a, Slot<T>>>,
    left: usize,
}

impl<'a, T> Iterator for Values<'a, T> {
    type Item = &'a Arc<T>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.path.last_mut()?.next() {
                None => drop(self.path.pop()),
                Some(Slot::Empty) => {}
                Some(Slot::Branch(slots)) => self.path.push(slots.iter()),
                Some(Slot::Leaf(value)) => {
                    self.left -= 1;
                    return Some(value);
                }
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> ExactSizeIterator for Values<'_, T> {}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;

    use super::*;

    /// A rank, and whether it is inserted rather than removed.
    fn writes() -> impl Strategy<Value = Vec<(u64, bool)>> {
        prop::collection::vec((prop_oneof![0..3_u64, 0..70_u64, 0..5000_u64], any::<bool>()), 0..24)
    }

    proptest! {
        #![proptest_config(crate::property_test::config(256))]

        #[test]
        fn two_versions_hold_and_differ_by_what_plain_maps_do(first in writes(), second in writes()) {
            let mut map = RankMap::default();
            let mut model = BTreeMap::new();
            let mut serial = 0;
            let [(old, old_model), (new, new_model)] = [first, second].map(|writes| {
                for (rank, is_insert) in writes {
                    serial += 1;
                    if is_insert {
                        map.insert(rank, Arc::new(serial));
                        model.insert(rank, serial);
                    } else {
                        map.remove(rank);
                        model.remove(&rank);
                    }
                }
                (map.clone(), model.clone())
            });
            for (map, model) in [(&old, &old_model), (&new, &new_model)] {
                prop_assert!(map.values().map(Arc::as_ref).eq(model.values()));
                prop_assert_eq!(map.values().len(), model.len());
                prop_assert_eq!(map.end(), model.keys().last().map_or(0, |last| last + 1));
            }
            let ranks: BTreeSet<_> = old_model.keys().chain(new_model.keys()).collect();
            let pairs = ranks.into_iter().map(|rank| [new_model.get(rank), old_model.get(rank)]);
            let expected: Vec<_> = pairs.filter(|[new, old]| new != old).collect();
            let found: Vec<_> = new.unshared(&old).map(|pair| pair.map(|value| value.map(Arc::as_ref))).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
