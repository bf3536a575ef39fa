//! The ways in which ops write to a terrain: to its samples, and to our own keys in its component.

use uuid::Uuid;

use crate::grid::SampleRect;
use crate::jobs::Progress;
use crate::level::{Fault, Json, Level};
use crate::terrain::Terrain;
use crate::terrain::stack::Layer;

pub(super) fn edit_extension(
    level: &mut Level,
    id: Uuid,
    change: impl FnOnce(&mut Json) -> Result<(), Fault>,
) -> Result<(), Fault> {
    level.put(level.terrain_entity(id)?.0.with_extension(change)?)
}

pub(super) fn set_in_extension(level: &mut Level, id: Uuid, key: &str, value: serde_json::Value) -> Result<(), Fault> {
    edit_extension(level, id, |extension| {
        extension.replace(key, value);
        Ok(())
    })
}

pub(super) fn edit_ground(level: &mut Level, id: Uuid, layer: Layer, change: impl FnOnce(&mut Terrain)) {
    if let Some(terrain) = level.terrain_mut(id) {
        terrain.edit(layer, change);
        terrain.page();
    }
}

/// Works through some samples in pieces that fit in memory.
pub(super) fn each_block(
    terrain: &Terrain,
    rect: SampleRect,
    stage: &'static str,
    progress: &Progress,
    mut work: impl FnMut(SampleRect) -> Result<(), Fault>,
) -> Result<(), Fault> {
    terrain.check_readable(rect).map_err(Fault::new)?;
    let blocks = terrain.blocks(rect);
    for (done, &block) in blocks.iter().enumerate() {
        progress.report(stage, done, blocks.len())?;
        work(block)?;
    }
    Ok(())
}
