//! The samples of a terrain that only Landwright reads: its channels and its scatter.
//!
//! They stand in the terrain's extension under `layers`, with a line for each tile that differs from the usual.

use crate::terrain::provenance::Record;
use std::sync::Arc;

use serde_json::json;

use super::tiles::{read_tiles, write_tiles};
use super::{derived, scatter};
use crate::grid::{SampleRect, TileMap};
use crate::level::{Fault, Json, Node};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, ChannelMaps, Channels, MapId, Plane, WEIGHTS, with_typed_map};
use crate::terrain::stack::features::Feature;
use crate::terrain::stack::{Layer, Layers};

pub(crate) const KEY: &str = "layers";

/// The keys of `stored` that are of the stack, and not of erosion or scatter.
pub(crate) fn stack_keys(stored: &Node<'_>) -> Vec<String> {
    const FIXED: [&str; 8] =
        ["fingerprint", "paint_fingerprint", "base", "sculpt", "paint", "overpainted", "overpaint", derived::KEY];
    let keys = stored.entries().iter().map(|(key, _)| key.to_string());
    keys.filter(|key| FIXED.contains(&key.as_str()) || matches!(Channel::named(key), Some(Channel::Owned(..))))
        .collect()
}

/// Holds the heaviest class of each sample that has weights. If another program changes that class, the weights go.
const WEIGHTED: &str = "weighted";

/// A hash that tells whether a file's finished heights, or its paint, are still the ones that Landwright wrote.
pub(crate) fn fingerprint(terrain: &Terrain, map: &dyn Plane) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for band in terrain.bands() {
        hasher.update(&map.bytes(band));
    }
    format!("{:016x}", hasher.digest())
}

fn grid_of(terrain: &Terrain) -> Json {
    json!([terrain.layout.samples().x, terrain.layout.samples().y, terrain.layout.spacing_m]).into()
}

/// The base and the paint are stored as the tiles in which they differ from the finished ground. For those two, this
/// gives the key of that ground's fingerprint, and its map. Any other channel is stored as it differs from its default.
fn finished_map(terrain: &Terrain, channel: Channel) -> Option<(&'static str, &dyn Plane)> {
    match channel {
        Channel::Base => Some(("fingerprint", &terrain.heights)),
        Channel::Paint => Some(("paint_fingerprint", &terrain.paint)),
        _ => None,
    }
}

/// `written` is the finished ground that the channel was stored with.
fn read_channel(written: &Terrain, stored: &Node<'_>, channel: Channel) -> Result<Box<dyn Plane>, Fault> {
    let usual = finished_map(written, channel).map_or_else(|| channel.default_map(), |(_, finished)| finished.boxed());
    Ok(with_typed_map!(usual, |usual| read_tiles(written, stored, &channel.key(), usual.clone())?.boxed()))
}

/// The rectangles of plain ground that have any weights.
fn soft_parts(ground: &Terrain) -> Vec<SampleRect> {
    ground.weights.changes_since(&WEIGHTS.default_map(), ground)
}

/// The class of each sample that has weights, and 0 elsewhere.
fn weighted_classes(ground: &Terrain) -> TileMap<u8> {
    let mut classes = TileMap::filled(0);
    for rect in soft_parts(ground) {
        classes.write_changed(rect, &ground.mixes(rect).map(|mix| if mix.is_hard() { 0 } else { mix.class() }).samples);
    }
    classes
}

/// The stored weights, without those of the samples whose class is no longer the one that they go with.
fn read_weights(written: &Terrain, stored: &Node<'_>, paint: &TileMap<u8>) -> Result<TileMap<u64>, Fault> {
    let weights = read_tiles(written, stored, &Channel::Weights.key(), WEIGHTS.default_map())?;
    let weighted = read_tiles(written, stored, WEIGHTED, TileMap::filled(0))?;
    let mut ground = Terrain { paint: paint.clone(), weights, ..written.clone() };
    let as_saved = Terrain { paint: weighted, ..ground.clone() };
    let now = ground.clone();
    for rect in soft_parts(&now) {
        ground.take_class_changes(&as_saved, &now, rect);
    }
    Ok(ground.weights)
}

/// The value of `layers`, or `None` for a plain terrain.
pub(crate) fn write(terrain: &Terrain) -> Option<Json> {
    let mut stored = Node::object([("grid".into(), grid_of(terrain))]);
    for channel in terrain.channel_list() {
        let map =
            if channel == Channel::Weights { terrain.channel(channel) } else { terrain.map(MapId::Channel(channel)) };
        let Some(map) = map else { continue };
        let finished = finished_map(terrain, channel);
        if let Some((key, finished)) = finished {
            stored.set(key, json!(fingerprint(terrain, finished)));
        }
        let usual = finished.map_or_else(|| channel.default_map(), |(_, finished)| finished.boxed());
        let tiles = with_typed_map!(map, |map| write_tiles(terrain, map, usual.as_map()));
        // Ground that has none of these is stored just as if the channels did not exist.
        if !tiles.entries().is_empty()
            || !matches!(channel, Channel::Weights | Channel::Overpaint | Channel::Holes | Channel::Owned(..))
        {
            stored.set(&channel.key(), tiles);
        }
    }
    if stored.get(&Channel::Weights.key()).is_some() {
        stored.set(WEIGHTED, write_tiles(terrain, &weighted_classes(&terrain.layer(Layer::Base)), &TileMap::filled(0)));
    }
    if let Some(derived) = derived::write(terrain) {
        stored.set(derived::KEY, derived);
    }
    if terrain.scatter.count() > 0 {
        stored.set(scatter::KEY, scatter::write(terrain));
    }
    (stored.entries().len() > 1).then_some(stored)
}

/// A terrain as it was read.
pub(crate) struct StoredTerrain {
    pub terrain: Terrain,
    /// The file's finished ground, or its layers, are not the terrain's.
    pub is_stale: bool,
    /// Rectangles around the samples that the engine has edited.
    pub engine_edits: Vec<SampleRect>,
}

/// Composes the ground from its layers and features. What another program has done to the file's `finished` ground
/// goes on top. `written` is that ground as we wrote it, where a companion tells.
///
/// An area's features are in the main file, so they may be newer than the area's file, and it may have no layers yet.
pub(crate) fn read(
    finished: &Terrain,
    written: &Terrain,
    features: &Arc<[Feature]>,
    is_area: bool,
    stored: &Node<'_>,
) -> Result<StoredTerrain, Fault> {
    // Tiles of another grid are of no place on this one.
    let fits = stored.get("grid").and_then(Node::numbers::<3>) == grid_of(finished).numbers();
    let stored = if fits { stored } else { &Node::Null };
    let present = stored.entries().iter().filter_map(|(key, _)| Channel::named(key));
    let present = present.filter(|channel| !channel.is_in_stack() && !channel.is_derived());
    let maps: ChannelMaps =
        present.map(|channel| Ok((channel, read_channel(written, stored, channel)?))).collect::<Result<_, Fault>>()?;
    let engine_edits = finished.engine_changes_since(written);
    let has_layers = stored.get("base").is_some();
    if features.is_empty() && !has_layers {
        let terrain = Terrain { maps, weights: read_weights(finished, stored, &finished.paint)?, ..finished.clone() };
        return Ok(StoredTerrain { terrain, is_stale: false, engine_edits });
    }
    let mut channels = Channels::default();
    for channel in Channel::ALL.into_iter().filter(|&channel| channel.is_in_stack() && channel != Channel::Weights) {
        channels.get_mut(channel).assign(&*read_channel(written, stored, channel)?);
    }
    let mut layers = channels.layers();
    layers.weights = read_weights(written, stored, &layers.paint)?;
    let is_ours = |key, map| stored[key].text().map(|known| known == fingerprint(written, map));
    if let Some(derived) = stored.get(derived::KEY).filter(|_| features.iter().any(|it| it.kind.is_entry())) {
        let plain = Terrain { maps, ..written.clone() };
        let terrain = derived::read(&plain, layers, features, derived).map_err(|fault| fault.inside(derived::KEY))?;
        let are_ours = [is_ours("fingerprint", &written.heights), is_ours("paint_fingerprint", &written.paint)];
        let terrain = derived::with_foreign_edits(terrain, are_ours.map(|it| it.unwrap_or(false)), finished);
        return Ok(StoredTerrain { terrain, is_stale: false, engine_edits });
    }
    let composed = Terrain { maps, ..written.with_layers(layers.clone(), features) };
    let is_rederived = !composed.engine_changes_since(written).is_empty();
    let heights_are_ours = is_ours("fingerprint", &written.heights).unwrap_or(is_area);
    // Without a fingerprint, paint that differs by itself is taken for another program's.
    let paint_is_ours = is_ours("paint_fingerprint", &written.paint).unwrap_or_else(|| {
        let all = written.layout.rect();
        heights_are_ours && (!has_layers || composed.heights.read(all) != written.heights.read(all))
    });
    let mut terrain = composed.clone();
    terrain.edit(Layer::Sculpt, |ground| {
        if !heights_are_ours {
            ground.heights = written.heights.clone();
        }
        if !paint_is_ours {
            for rect in written.paint.changes_since(&composed.paint, written) {
                ground.take_class_changes(&composed, written, rect);
            }
        }
    });
    let overruled = !heights_are_ours || !terrain.changes_since(&composed).is_empty();
    terrain.take_edits(written, finished);
    if let Some(stack) = &mut terrain.stack {
        stack.overruled = overruled;
        stack.rederived = is_rederived && !overruled;
    }
    if terrain.is_live() && !terrain.changes_since(&composed).is_empty() {
        terrain.derivation.record = Some(Record::UNKNOWN);
    }
    // With the last feature gone, the layers have become one.
    let is_merged_down = features.is_empty() && !layers.changes_since(&Layers::beneath(&composed), written).is_empty();
    Ok(StoredTerrain { terrain, is_stale: is_rederived || overruled || is_merged_down, engine_edits })
}
