//! Lists of features: comparing two versions, and soloing.

use std::ops::Range;

use super::feature::Feature;
use super::kinds::FeatureKind;

pub(crate) const MAX_FEATURES: usize = 1000;

/// The part of `old` and the part of `new` that are left without the items that both begin or end with.
pub(crate) fn differing_ranges<T>(old: &[T], new: &[T], same: impl Fn(&T, &T) -> bool) -> [Range<usize>; 2] {
    let first = old.iter().zip(new).take_while(|(old, new)| same(old, new)).count();
    let from_the_end = old[first..].iter().rev().zip(new[first..].iter().rev());
    let last = from_the_end.take_while(|(old, new)| same(old, new)).count();
    [first..old.len() - last, first..new.len() - last]
}

/// For each item of `new`, the item of `old` that it still is. Those keep their order. It takes one pass, and so
/// may miss some.
pub(crate) fn unchanged<T>(old: &[T], new: &[T], same: impl Fn(&T, &T) -> bool) -> Vec<Option<usize>> {
    let [mut left, middle] = differing_ranges(old, new, &same);
    let mut found = Vec::from_iter((0..middle.start).map(Some));
    for index in middle.clone() {
        let is_at = |was: usize, index: usize| was < left.end && index < middle.end && same(&old[was], &new[index]);
        let was = [left.start, left.start + 1].into_iter().find(|&was| is_at(was, index));
        // One that is not found has replaced an old one, unless that comes next.
        left.start = was.map_or(left.start + usize::from(!is_at(left.start, index + 1)), |was| was + 1);
        found.push(was);
    }
    found.extend((left.end..old.len()).map(Some));
    found
}

/// The items of `old` and the items of `new` that are not [`unchanged`].
pub(crate) fn differing<'a, T>(old: &'a [T], new: &'a [T], same: impl Fn(&T, &T) -> bool) -> [Vec<&'a T>; 2] {
    let found = unchanged(old, new, same);
    let mut kept = found.iter().flatten().peekable();
    let gone = old.iter().enumerate().filter(|(index, _)| kept.next_if_eq(&index).is_none()).map(|(_, item)| item);
    [gone.collect(), new.iter().zip(&found).filter(|(_, was)| was.is_none()).map(|(item, _)| item).collect()]
}

/// The features that only `new` has, and then those that only `old` has. A changed order does not count.
pub(crate) fn changed_features<'a>(old: &'a [Feature], new: &'a [Feature]) -> [Vec<&'a Feature>; 2] {
    if std::ptr::eq(old, new) {
        return Default::default();
    }
    let [gone, come] = differing(old, new, Feature::eq);
    let only_in =
        |list: &[&'a Feature], other: &[&Feature]| list.iter().copied().filter(|it| !other.contains(it)).collect();
    [only_in(&come, &gone), only_in(&gone, &come)]
}

/// A soloed feature mutes the others that make the same output. Erosion leaves those beneath it, which it works on.
pub(crate) fn apply_solo(features: &mut [Feature]) {
    let soloed = features.iter().enumerate().filter(|(_, it)| it.solo && it.is_on);
    let soloed = Vec::from_iter(soloed.map(|(index, it)| (index, it.kind)));
    for (index, feature) in features.iter_mut().enumerate() {
        let mut rivals = soloed.iter().filter(|(_, kind)| kind.output() == feature.kind.output()).peekable();
        let is_muted = !feature.solo
            && rivals.peek().is_some()
            && rivals.all(|&(above, kind)| kind != FeatureKind::Erosion || above < index);
        *feature = feature.muted(is_muted);
    }
}

#[test]
fn changes_that_lie_far_apart_leave_what_is_between_them_unchanged() {
    let changes = |new: &str| {
        differing(b"abcdefg", new.as_bytes(), u8::eq)
            .map(|it| String::from_iter(it.into_iter().map(|&it| char::from(it))))
    };
    assert_eq!(changes("XbcdefY"), ["ag", "XY"]);
    assert_eq!(changes("aXcdefgY"), ["b", "XY"]);
    assert_eq!(changes("bcdefga"), ["a", "a"]);
    assert_eq!(changes("gabcdef"), ["g", "g"]);
    assert_eq!(changes("XYZW"), ["abcdefg", "XYZW"]);
}
