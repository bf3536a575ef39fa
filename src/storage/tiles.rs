//! One map in a level's file: a line for each tile that differs from the usual.

use base64::Engine;
use rayon::prelude::*;

use super::tile_text::{base64, tile_name, tile_named};
use crate::grid::{TileKey, TileMap};
use crate::level::{Fault, Json, Node};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, ChannelSample, TypedMap};

/// Which byte of a sample in memory is its `plane`th, counting from the least.
fn byte_of<T>(plane: usize) -> usize {
    if cfg!(target_endian = "little") { plane } else { size_of::<T>() - 1 - plane }
}

/// The tiles of `map` that differ from those of `usual`.
pub(super) fn write_tiles<T: ChannelSample>(terrain: &Terrain, map: &TileMap<T>, usual: &TileMap<T>) -> Json {
    let all = terrain.layout.rect();
    let pack = |key: TileKey| {
        if map.has_origin_of(usual) && [map, usual].iter().all(|map| map.is_blank_in(key.rect())) {
            return None;
        }
        let [samples, usual] = [map, usual].map(|map| map.read(key.rect().within(all)));
        let bytes: &[u8] =
            Some(bytemuck::cast_slice(&samples)).filter(|&it| it != bytemuck::cast_slice::<T, u8>(&usual))?;
        // Like bytes side by side compress far better than whole samples.
        let plane = |plane| bytes.iter().skip(byte_of::<T>(plane)).step_by(size_of::<T>()).copied();
        let planes: Vec<u8> = (0..size_of::<T>()).flat_map(plane).collect();
        let packed = zstd::bulk::compress(&planes, 3).expect("compressing in memory cannot fail");
        Some((tile_name(key, &terrain.layout).into(), Node::Text(base64().encode(packed).into())))
    };
    Node::object(TileKey::covering(all).collect::<Vec<_>>().into_par_iter().filter_map(pack).collect::<Vec<_>>())
}

pub(super) fn read_tiles<T: ChannelSample>(
    terrain: &Terrain,
    stored: &Node<'_>,
    field: &str,
    mut map: TileMap<T>,
) -> Result<TileMap<T>, Fault> {
    if !matches!(stored.get(field), None | Some(Node::Object(_))) {
        return Err(Fault::at(field, "must be an object of tiles"));
    }
    for (name, text) in stored.get(field).map_or(&[][..], Node::entries) {
        let refuse = |cause: &str| Fault::at(format!("tile {name}"), cause).inside(field);
        let key = tile_named(name).filter(|key| key.min_element() >= 0 && key.max_element() < 1 << 20);
        let rect = key
            .map(|key| TileKey(key).rect().moved(terrain.layout.cells.min).within(terrain.layout.rect()))
            .filter(|rect| rect.count() > 0);
        let rect = rect.ok_or_else(|| refuse("is not the column and row of a tile of this terrain"))?;
        let packed = text.text().and_then(|text| base64().decode(text.replace(char::is_whitespace, "")).ok());
        let length = rect.count() * size_of::<T>();
        let planes = zstd::bulk::decompress(&packed.ok_or_else(|| refuse("is not base64"))?, length).ok();
        let planes = planes.filter(|planes| planes.len() == length).ok_or_else(|| refuse("is damaged"))?;
        let mut samples = vec![T::zeroed(); rect.count()];
        for (plane, bytes) in planes.chunks(rect.count()).enumerate() {
            let slots = bytemuck::cast_slice_mut::<T, u8>(&mut samples).iter_mut().skip(byte_of::<T>(plane));
            for (slot, &byte) in slots.step_by(size_of::<T>()).zip(bytes) {
                *slot = byte;
            }
        }
        if !Channel::named(field).is_some_and(Channel::is_bits) && !samples.iter().all(|sample| sample.is_valid()) {
            return Err(refuse(if matches!(T::typed(&map), TypedMap::U64(_)) {
                "holds weights of more than a whole sample"
            } else {
                "holds a height that is not finite"
            }));
        }
        map.write(rect, &samples);
    }
    Ok(map)
}
