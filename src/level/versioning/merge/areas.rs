//! An area that one side has removed, and the other has changed.

use serde_json::json;

use super::ConflictLog;
use crate::grid::AreaKey;
use crate::level::{Entity, Fault};
use crate::terrain::Terrain;
use crate::terrain::scatter::Plot;

/// Gives an area back to the side that removed it, as the base has it.
fn put_back(side: &Terrain, base: &Terrain, key: AreaKey) -> Terrain {
    let mut areas = side.areas().cloned().unwrap_or_default();
    areas.added.insert(key);
    let mut whole = side.clone();
    whole.set_areas(areas);
    whole.page();
    let rect = key.cells().corners();
    let old = base.channels();
    let mut channels = whole.channels();
    channels.refill(rect, &side.parts_in(rect), |channel| old.get(channel).bytes(rect));
    whole.set_channels(channels, &(&side.maps.channels() | &base.maps.channels()), vec![rect], &side.features().into());
    for Plot { tile, model, instances } in base.scatter.plots(key.cells()) {
        if !side.cells_in(key).meets(tile.rect()) {
            whole.scatter.edit(tile, &model, |own| *own = instances.to_vec());
        }
    }
    whole
}

/// Reports a conflict for each area that one side removed and the other changed. Where the area is to stay, it returns
/// the merged entity and the two sides as if it had never been removed.
pub(super) fn keep_changed(
    mut entity: Entity,
    base: Option<&Terrain>,
    sides: [&Terrain; 2],
    log: &mut ConflictLog<'_>,
) -> Result<(Entity, [Terrain; 2]), Fault> {
    let mut sides = sides.map(Terrain::clone);
    let Some((base, areas)) = base.and_then(|base| Some((base, base.areas()?))) else {
        return Ok((entity, sides));
    };
    for &key in &areas.added {
        let has = sides.each_ref().map(|side| side.cells_in(key) == key.cells());
        let (remover, cause) = match has {
            [false, true] => (0, "ours removed it, and theirs changed it"),
            [true, false] => (1, "ours changed it, and theirs removed it"),
            _ => continue,
        };
        if sides[1 - remover].area_hash(key) == base.area_hash(key) {
            continue;
        }
        let outline = [key.cells().min, key.cells().max].map(|sample| base.layout.position(sample));
        let choice = log.decide(&format!("{:?} > area {:?}", entity.name, key.0), cause.into(), Some(outline), false);
        if choice.pick([true, has[0], has[1]]) {
            let mut areas = entity.extension().areas.clone().unwrap_or_default();
            areas.added.insert(key);
            entity = entity.with_extension(|extension| {
                extension.replace("areas", json!(areas));
                Ok(())
            })?;
            sides[remover] = put_back(&sides[remover], base, key);
        }
    }
    Ok((entity, sides))
}
