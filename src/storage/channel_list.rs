//! How a manifest and a patch say which channels beside the stack a terrain has maps for.
//!
//! The first release knew only erosion's two, and has one flag for both, `traces`. Later channels are listed by key
//! under `channels`, which is left out when it is empty.

use std::collections::BTreeSet;

use crate::terrain::channels::{Channel, MergeGroup};

/// The values of `traces` and of `channels`.
pub(super) fn split(present: &BTreeSet<Channel>) -> (bool, Vec<Channel>) {
    let (erosion, others): (Vec<_>, _) = present.iter().partition(|channel| channel.group() == MergeGroup::Erosion);
    (!erosion.is_empty(), others)
}

/// The reverse of [`split`].
pub(super) fn join(traces: bool, others: &[Channel]) -> BTreeSet<Channel> {
    MergeGroup::Erosion.channels().filter(|_| traces).chain(others.iter().copied()).collect()
}
