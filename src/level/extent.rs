//! The limits on work that treats all of a terrain as one rectangle.

use uuid::Uuid;

use super::{Fault, Level};
use crate::grid::{MAX_WORLD_QUADS, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::stream::extent::MAX_PATCH_QUADS;

/// For work that fills all of a rectangle. Areas that lie far apart make one that is nearly all gap.
pub(crate) fn check_extent(terrain: &Terrain, rect: SampleRect) -> Result<(), Fault> {
    let quads = rect.size() - 1;
    if quads.max_element() > MAX_WORLD_QUADS {
        return Err(Fault::new(format!(
            "its areas span {} quads, and the limit for this is {MAX_WORLD_QUADS}; crop it first",
            quads.max_element()
        )));
    }
    let cells = quads.x as usize * quads.y as usize;
    if cells > MAX_PATCH_QUADS * MAX_PATCH_QUADS && cells > 16 * terrain.cells_of_ground(rect) {
        return Err(Fault::new(format!(
            "that is {} x {} quads with hardly any ground in them, and the limit for that is {MAX_PATCH_QUADS} x {MAX_PATCH_QUADS}; crop it closer first",
            quads.x, quads.y
        )));
    }
    Ok(())
}

/// For work on all of a terrain as one rectangle. Returns its samples without their padding.
pub(crate) fn whole_of(level: &Level, id: Uuid) -> Result<SampleRect, Fault> {
    let terrain = level.terrain_entity(id)?.1;
    check_extent(terrain, terrain.layout.rect())?;
    terrain.check_readable(terrain.layout.cells)?;
    Ok(level.heightfield(id)?.heights.rect())
}
