//! Compares two versions of a list of features.

use std::ops::Range;

use super::feature::Feature;

pub(crate) const MAX_FEATURES: usize = 1000;

/// The part of `old` and the part of `new` that are left without the items that both begin or end with.
pub(crate) fn differing_ranges<T>(old: &[T], new: &[T], same: impl Fn(&T, &T) -> bool) -> [Range<usize>; 2] {
    let first = old.iter().zip(new).take_while(|(old, new)| same(old, new)).count();
    let from_the_end = old[first..].iter().rev().zip(new[first..].iter().rev());
    let last = from_the_end.take_while(|(old, new)| same(old, new)).count();
    [first..old.len() - last, first..new.len() - last]
}

/// The features that only `new` has, and then those that only `old` has. A changed order does not count.
pub(crate) fn changed_features<'a>(old: &'a [Feature], new: &'a [Feature]) -> [Vec<&'a Feature>; 2] {
    if std::ptr::eq(old, new) {
        return Default::default();
    }
    let [old_range, new_range] = differing_ranges(old, new, Feature::eq);
    let only_in = |list: &'a [Feature], other: &[Feature]| list.iter().filter(|it| !other.contains(it)).collect();
    [only_in(&new[new_range.clone()], &old[old_range.clone()]), only_in(&old[old_range], &new[new_range])]
}
