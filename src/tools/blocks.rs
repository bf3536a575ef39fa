//! Runs a dab that is too large for memory block by block, over only the blocks that have ground.

use crate::grid::{MAX_QUADS, SampleRect};
use crate::terrain::Terrain;

pub(super) fn fits_in_memory(reach: SampleRect) -> bool {
    reach.size().max_element() <= MAX_QUADS + 1
}

/// The blocks of `reach`, each shrunk to its ground.
pub(super) fn blocks_of(terrain: &Terrain, reach: SampleRect) -> impl Iterator<Item = SampleRect> {
    let shrunk = |block| terrain.ground_in(block).into_iter().reduce(SampleRect::union);
    terrain.blocks(reach).into_iter().filter_map(shrunk)
}

/// Applies `change` to one block of `ground`. The change may read `margin` samples around the block. It reads
/// `before`, so no block sees what was done to another.
pub(super) fn change_block(
    ground: &mut Terrain,
    before: &Terrain,
    block: SampleRect,
    margin: i32,
    change: impl FnOnce(&mut Terrain),
) {
    // A brush stops at the terrain's bounds, so narrowing those confines it.
    let mut part = before.clone();
    part.layout.cells = block.grown(margin).within(before.layout.cells);
    part.across_holes(part.layout.rect(), change);
    ground.take_written(&part, before, block);
}
