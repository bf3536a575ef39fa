//! Lets features cut through what was sculpted on top of the stack.

use uuid::Uuid;

use super::stack::{edit_features, free_id, free_key, new_entry};
use crate::level::{Fault, Json, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::sinking::Sculpting;
use crate::terrain::stack::features::{Feature, FeatureKind, Mask, Output};

const LAYER: &str = "Under Features";

/// `merge_sculpt`: all of the top layer.
pub(super) fn everywhere(level: &mut Level, assets: &AssetLibrary, id: Uuid) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    terrain.check_readable(terrain.layout.cells)?;
    if terrain.is_live() {
        return sink(level, assets, id, &terrain.sculpting());
    }
    if let Some(terrain) = level.terrain_mut(id) {
        terrain.merge_sculpt();
    }
    Ok(())
}

/// For the path at `index`, wherever it goes that its `old` version did not.
pub(super) fn along(
    level: &mut Level,
    assets: &AssetLibrary,
    id: Uuid,
    index: usize,
    old: Option<&Feature>,
) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    sink(level, assets, id, &terrain.sculpting_over(&terrain.features()[index], old))
}

/// Erosion and masks would answer a change of the base, so under entries it goes into a layer above those.
fn sink(level: &mut Level, assets: &AssetLibrary, id: Uuid, sculpting: &Sculpting) -> Result<(), Fault> {
    let terrain = level.terrain_entity(id)?.1;
    if sculpting.is_empty() {
        return Ok(());
    }
    let features = terrain.features();
    let is_plain = |it: &Feature| {
        it.kind == FeatureKind::Sculpt
            && it.points.is_empty()
            && it.mask == Mask { origin: it.mask.origin, blend: it.mask.blend, ..Mask::default() }
    };
    let reads_heights = |it: &Feature| it.kind.is_entry() && it.makes(Output::Heights) && !is_plain(it);
    let index = features.iter().rposition(reads_heights).map_or(0, |last| last + 1);
    let mut beneath_drawn = features[index..].iter().take_while(|it| it.kind.is_entry());
    let mut layer =
        beneath_drawn.find(|it| it.id.starts_with(LAYER) && is_plain(it) && it.is_on && !it.locked).map(|it| it.key);
    if terrain.is_live() && layer.is_none() {
        let name = free_id(features, LAYER);
        layer = Some(free_key(features, &name));
        let entry = new_entry(&name, FeatureKind::Sculpt, &Json::Null, terrain)?;
        edit_features(level, assets, id, |features| features.insert(index, entry))?;
    }
    if let Some(terrain) = level.terrain_mut(id) {
        terrain.sink(sculpting, layer);
    }
    Ok(())
}
