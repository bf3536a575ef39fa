//! Finds boxes by place, without looking at those that are elsewhere.
//!
//! It is a loose tree over X and Z, of a fixed depth, so adding or removing a box costs the same however many
//! there are. A box lies in the smallest cell that is as wide as it, by its centre.

use glam::Vec3Swizzles;

use crate::space::Bounds;

const SMALLEST_CELL_M: f64 = 16.0;
/// Each level's cells are four times as wide as the last's. The top level's cover every position that a level holds.
const LEVELS: u32 = 20;

/// A cell, or the root.
#[derive(Clone, Default)]
pub(super) struct SpatialIndex {
    items: Vec<(u64, Bounds)>,
    children: Vec<Child>,
}

#[derive(Clone)]
struct Child {
    cell: [i64; 2],
    /// It holds all that is in the child. It does not shrink when some of that is removed.
    bounds: Bounds,
    contents: SpatialIndex,
}

/// The cells that lead to a box, from the largest down.
fn path_to(bounds: Bounds) -> impl Iterator<Item = [i64; 2]> {
    let width_m = (bounds.max - bounds.min).xz().max_element();
    let sides_m = (0..LEVELS).rev().map(|level| SMALLEST_CELL_M * (1_u64 << (2 * level)) as f64);
    sides_m
        .take_while(move |&side_m| side_m >= width_m)
        .map(move |side_m| (bounds.centre().xz() / side_m).floor().to_array().map(|index| index as i64))
}

impl SpatialIndex {
    pub(super) fn insert(&mut self, key: u64, bounds: Bounds) {
        let mut node = self;
        for cell in path_to(bounds) {
            let found = node.children.iter().position(|child| child.cell == cell);
            let slot = found.unwrap_or(node.children.len());
            if found.is_none() {
                node.children.push(Child { cell, bounds, contents: Self::default() });
            }
            let child = &mut node.children[slot];
            child.bounds = child.bounds.union(bounds);
            node = &mut child.contents;
        }
        node.items.push((key, bounds));
    }

    /// `bounds` must be the box that the key was inserted with.
    pub(super) fn remove(&mut self, key: u64, bounds: Bounds) {
        self.remove_along(key, &mut path_to(bounds));
    }

    fn remove_along(&mut self, key: u64, path: &mut impl Iterator<Item = [i64; 2]>) {
        let Some(cell) = path.next() else { return self.items.retain(|(other, _)| *other != key) };
        if let Some(slot) = self.children.iter().position(|child| child.cell == cell) {
            let contents = &mut self.children[slot].contents;
            contents.remove_along(key, path);
            if contents.items.is_empty() && contents.children.is_empty() {
                self.children.swap_remove(slot);
            }
        }
    }

    /// Adds the keys of the boxes that `meets` accepts. It must accept any box around one that it accepts.
    pub(super) fn find(&self, meets: &impl Fn(Bounds) -> bool, found: &mut Vec<u64>) {
        found.extend(self.items.iter().filter(|(_, bounds)| meets(*bounds)).map(|(key, _)| *key));
        for child in self.children.iter().filter(|child| meets(child.bounds)) {
            child.contents.find(meets, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use proptest::prelude::*;

    use super::*;

    fn overlap(a: Bounds, b: Bounds) -> bool {
        a.min.cmple(b.max).all() && a.max.cmpge(b.min).all()
    }

    fn any_box() -> impl Strategy<Value = Bounds> {
        let scale = prop::sample::select(&[1.0, 30.0, 1e4, 1e12]);
        ([-1.0..1.0_f64, -1.0..1.0, -1.0..1.0], scale.clone(), 0.0..1.0_f64, scale)
            .prop_map(|(at, far, size, large)| Bounds::around(DVec3::from(at) * far, DVec3::splat(size * large)))
    }

    proptest! {
        #![proptest_config(crate::property_test::config(64))]

        #[test]
        fn it_finds_what_a_scan_of_all_boxes_finds(
            boxes in prop::collection::vec((any_box(), any::<bool>()), 0..40),
            wanted in any_box(),
        ) {
            let mut index = SpatialIndex::default();
            for (key, (bounds, _)) in (0..).zip(&boxes) {
                index.insert(key, *bounds);
            }
            let mut expected = Vec::new();
            for (key, &(bounds, is_removed)) in (0..).zip(&boxes) {
                if is_removed {
                    index.remove(key, bounds);
                } else if overlap(bounds, wanted) {
                    expected.push(key);
                }
            }
            let mut found = Vec::new();
            index.find(&|bounds| overlap(bounds, wanted), &mut found);
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
