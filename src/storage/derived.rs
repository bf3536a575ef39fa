//! What a live stack has worked out, beside the finished ground that the engine reads.
//!
//! It stands in a terrain's `layers`, with hashes of what it came from. Deleting it only makes opening slower.

use std::sync::Arc;

use serde_json::json;

use super::tiles::{read_tiles, write_tiles};
use crate::level::{Fault, Json, Node};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, WEIGHTS, with_typed_map};
use crate::terrain::provenance::Record;
use crate::terrain::stack::Layers;
use crate::terrain::stack::features::Feature;

pub(super) const KEY: &str = "derived";

/// A hash of the authored samples of one file.
fn samples_hash(terrain: &Terrain) -> u64 {
    terrain.all_areas().into_iter().map(|key| terrain.samples_hash(key)).fold(0, u64::wrapping_add)
}

/// `terrain` is a plain one, or one area.
pub(super) fn write(terrain: &Terrain) -> Option<Json> {
    let Record { inputs, erosion } = terrain.record_in(terrain.layout.cells)?;
    let [inputs, erosion, samples] = [inputs, erosion, samples_hash(terrain)].map(|hash| format!("{hash:016x}"));
    let mut stored = Json::from(json!({"inputs": inputs, "erosion": erosion, "samples": samples}));
    stored.set("shaped", write_tiles(terrain, terrain.shaped(), &terrain.heights));
    stored.set("weights", write_tiles(terrain, &terrain.weights, &WEIGHTS.default_map()));
    for channel in terrain.derived_channels() {
        let [map, zeros] = [terrain.channel_or_default(channel), channel.default_map()];
        stored.set(&channel.key(), with_typed_map!(map, |map| write_tiles(terrain, map, zeros.as_map())));
    }
    Some(stored)
}

/// Gives `written`, which is the finished ground as we wrote it, its stack. It works nothing out.
pub(super) fn read(
    written: &Terrain,
    layers: Layers,
    features: &Arc<[Feature]>,
    stored: &Node<'_>,
) -> Result<Terrain, Fault> {
    let shaped = read_tiles(written, stored, "shaped", written.heights.clone())?;
    let mut terrain = written.with_stored_stack(layers, features, shaped);
    terrain.weights = read_tiles(written, stored, "weights", WEIGHTS.default_map())?;
    for channel in stored.entries().iter().filter_map(|(key, _)| Channel::named(key)).filter(|it| it.is_derived()) {
        let zeros = channel.default_map();
        let map =
            with_typed_map!(zeros, |zeros| Box::new(read_tiles(written, stored, &channel.key(), zeros.clone())?) as _);
        terrain.maps.insert(channel, map);
    }
    let hash = |key: &str| u64::from_str_radix(stored[key].text()?, 16).ok();
    let inputs = hash("inputs").filter(|_| hash("samples") == Some(samples_hash(&terrain)));
    terrain.derivation.record = Some(Record {
        inputs: inputs.unwrap_or(Record::UNKNOWN.inputs),
        erosion: hash("erosion").unwrap_or(Record::UNKNOWN.erosion),
    });
    Ok(terrain)
}

/// Takes what other programs have done to the finished ground into the top layers. `terrain` has the ground as we
/// wrote it, but for the heights or the paint that are not ours, and `finished` as the file has it now.
pub(super) fn with_foreign_edits(
    mut terrain: Terrain,
    [own_heights, own_paint]: [bool; 2],
    finished: &Terrain,
) -> Terrain {
    let written = terrain.clone();
    let is_overruled = !own_heights || !own_paint;
    if is_overruled {
        terrain = written.recomposed();
        let composed = terrain.clone();
        let heights = if own_heights { &composed } else { &written }.heights.clone();
        let paint = if own_paint { &composed } else { &written }.paint.clone();
        terrain.take_edits(&composed, &Terrain { heights, paint, ..written.clone() });
    }
    terrain.take_edits(&written, finished);
    if is_overruled || !finished.engine_changes_since(&written).is_empty() {
        terrain.derivation.record = written.derivation.record.map(|it| Record { inputs: Record::UNKNOWN.inputs, ..it });
    }
    if let Some(stack) = &mut terrain.stack {
        stack.overruled = is_overruled;
    }
    terrain
}
