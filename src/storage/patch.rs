//! What takes one level to another: only the entities and the tiles that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::frames::{self, Frame, Kind};
use super::{FileError, atomic, channel_list, json};
use crate::grid::{SampleRect, TileKey};
use crate::level::versioning::amend::Amendment;
use crate::level::{Entity, Fault, Json, Level, Node, component_mut, extension, typed};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Channels, ID_LIMIT, Owned};
use crate::terrain::scatter::Instance;
use crate::terrain::stack::features::EntryKey;

const NAME: &str = "landwright.patch";
/// A frame of tiles is closed once it is this long.
const FRAME_BYTES: usize = 1 << 20;
/// This is added to a channel's id if the samples come after a mask, which has a bit for each sample that is given.
const MASKED: u8 = ID_LIMIT;
/// Stands in the place of a channel's number.
const SCATTER: u8 = 255;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Head {
    /// The identities of the level before and after.
    from: String,
    to: String,
    removed: Vec<Uuid>,
    order: Vec<Uuid>,
    /// A tile names its terrain by the index in this list.
    terrains: Vec<TerrainHeader>,
}

#[derive(Serialize, Deserialize)]
struct TerrainHeader {
    id: Uuid,
    /// It begins afresh, flat at this height.
    flat: Option<f32>,
    /// See [`channel_list`].
    traces: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    channels: Vec<Channel>,
    /// Whether its entity comes without the features, which then stay as they are.
    keeps_stack: bool,
}

impl Head {
    fn keeps_stack_of(&self, id: Uuid) -> bool {
        self.terrains.iter().any(|terrain| terrain.id == id && terrain.keeps_stack)
    }
}

fn features_mut(json: &mut Json) -> Option<&mut Json> {
    component_mut(json, "Terrain")?.get_mut(extension::KEY)?.get_mut("features")
}

/// Gathers the tiles of one terrain into frames.
struct TileWriter<'a> {
    terrain: u16,
    frame: Vec<u8>,
    out: &'a mut dyn Write,
}

impl TileWriter<'_> {
    /// A tile is its terrain as a u16, its channel in a byte, its corners as four i32, its length as a u32, and that
    /// many bytes.
    fn add(&mut self, channel: u8, rect: SampleRect, bytes: &[u8]) -> io::Result<()> {
        self.frame.extend(self.terrain.to_le_bytes());
        self.frame.push(channel);
        self.frame.extend([rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(i32::to_le_bytes).as_flattened());
        self.frame.extend((bytes.len() as u32).to_le_bytes());
        self.frame.extend(bytes);
        if self.frame.len() < FRAME_BYTES { Ok(()) } else { self.close_frame() }
    }

    fn close_frame(&mut self) -> io::Result<()> {
        if self.frame.is_empty() {
            return Ok(());
        }
        frames::write(self.out, Kind::Tiles, &std::mem::take(&mut self.frame))
    }

    fn add_samples(&mut self, old: &Terrain, new: &Terrain) -> io::Result<()> {
        let [old_channels, new_channels] = [old, new].map(Terrain::channels);
        for (tile, channel) in new.tiles_unlike(old) {
            let rect = tile.rect().within(new.layout.rect());
            if new.parts_in(rect).is_empty() {
                continue;
            }
            let bytes = new_channels.get(channel).bytes(rect);
            // The samples of an owned channel come after its owner's key, as a u32.
            let owner = if let Channel::Owned(_, key) = channel { &key.0.to_le_bytes()[..] } else { &[] };
            if old.ground_mask(rect) != new.ground_mask(rect) {
                self.add(channel.id(), rect, &[owner, &bytes].concat())?;
                continue;
            }
            let old_bytes = old_channels.get(channel).bytes(rect);
            if bytes != old_bytes {
                self.add(
                    channel.id() + MASKED,
                    rect,
                    &[owner, &masked_samples(&old_bytes, &bytes, rect.count())].concat(),
                )?;
            }
        }
        Ok(())
    }

    /// Each tile of scatter is a model's name, a zero byte, and all of that model's instances in the tile.
    fn add_scatter(&mut self, old: &Terrain, new: &Terrain) -> io::Result<()> {
        for rect in new.scatter.changed_tiles(&old.scatter).into_iter().map(TileKey::rect) {
            let models: BTreeSet<_> =
                old.scatter.hand_plots(rect).chain(new.scatter.hand_plots(rect)).map(|plot| plot.model).collect();
            for model in models {
                let instances =
                    new.scatter.hand_plots(rect).filter(|plot| plot.model == model).flat_map(|plot| plot.bytes());
                let bytes: Vec<_> = model.bytes().chain([0]).chain(instances).collect();
                self.add(SCATTER, rect, &bytes)?;
            }
        }
        Ok(())
    }
}

/// A bit for each of `count` samples that says whether it has changed, and then the new samples that have.
fn masked_samples(old: &[u8], new: &[u8], count: usize) -> Vec<u8> {
    let size = new.len() / count;
    let mut masked = vec![0; count.div_ceil(8)];
    for (slot, (old, new)) in old.chunks(size).zip(new.chunks(size)).enumerate() {
        if new != old {
            masked[slot / 8] |= 1 << (slot % 8);
            masked.extend(new);
        }
    }
    masked
}

/// Writes every frame of a change but the one that ends it. It costs by what differs between the two levels.
pub(crate) fn write_change(from: &Level, to: &Level, identities: [String; 2], out: &mut dyn Write) -> io::Result<()> {
    let [from_identity, to_identity] = identities;
    let mut head = Head { from: from_identity, to: to_identity, ..Head::default() };
    let mut changed_terrains = Vec::new();
    for (entity, _, new) in to.placed_terrains() {
        let old = from.terrains().get(&entity.id).filter(|old| old.layout.same_grid(&new.layout));
        let (start, flat, keeps_stack) = match old.zip(from.entity(entity.id)) {
            Some((old, old_entity)) if old.is_clone_of(new) && Arc::ptr_eq(old_entity, entity) => continue,
            Some((old, old_entity)) => {
                let keeps_stack = Arc::ptr_eq(old_entity, entity) || old_entity.stack_hash() == entity.stack_hash();
                (old.clone(), None, keeps_stack)
            }
            None => {
                let height = new.heights.blank();
                (entity.fitted(None, height).map_err(io::Error::other)?, Some(height), false)
            }
        };
        let (traces, channels) = channel_list::split(&new.maps.authored());
        head.terrains.push(TerrainHeader { id: entity.id, flat, traces, channels, keeps_stack });
        changed_terrains.push((start, new));
    }
    let mut put = Vec::new();
    for id in to.changed_entities(from) {
        let Some(entity) = to.entity(id) else {
            head.removed.push(id);
            continue;
        };
        if from.entity(id).is_none_or(|old| !Arc::ptr_eq(old, entity) && old.json() != entity.json()) {
            let mut json = entity.json().clone();
            if head.keeps_stack_of(id)
                && let Some(features) = features_mut(&mut json)
            {
                *features = Node::Null;
            }
            put.push(json);
        }
    }
    if !to.keeps_order_of(from) {
        head.order = to.entities().map(|entity| entity.id).collect();
    }
    let mut root = Json::from(json!(head));
    let mut text = Vec::new();
    root.set("put", Node::List(put));
    root.set("header", if from.header() == to.header() { Node::Null } else { to.header().clone() });
    json::write(&root, &mut text)?;
    frames::write(out, Kind::Head, &text)?;
    for (terrain, (old, new)) in (0..).zip(changed_terrains) {
        let mut tiles = TileWriter { terrain, frame: Vec::new(), out };
        tiles.add_samples(&old, new)?;
        tiles.add_scatter(&old, new)?;
        tiles.close_frame()?;
    }
    Ok(())
}

/// A change that is being read. The level stays as it is until all of it is there.
pub(crate) struct Applying {
    head: Head,
    header: Option<Json>,
    put: Vec<Entity>,
    /// For each terrain of the head: the terrain, its channels as the tiles so far leave them, and those tiles.
    terrains: Vec<(Terrain, Channels, Vec<SampleRect>)>,
}

impl Applying {
    pub(crate) fn begin(
        level: &Level,
        frame: &Frame,
        check: impl FnOnce(&str, &str) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let text = frame.contents().and_then(super::text::decode).map_err(Fault::new)?;
        let mut root = json::parse(&text).map_err(|error| Fault::new(error.to_string()))?.into_owned();
        let listed = root.list_mut("put").map(std::mem::take).unwrap_or_default();
        let head: Head = typed(root.to_value())?;
        check(&head.from, &head.to)?;
        let read = |mut json: Json| {
            let old = json["uuid"].text().and_then(|id| level.entity(id.parse().ok()?));
            let old = old.filter(|old| head.keeps_stack_of(old.id));
            let kept = old.and_then(|old| features_mut(&mut old.json().clone()).cloned());
            if let Some((features, kept)) = features_mut(&mut json).zip(kept) {
                *features = kept;
            }
            Entity::read(json)
        };
        let put: Vec<_> = listed.into_iter().map(read).collect::<Result<_, _>>()?;
        let ground = |&TerrainHeader { id, flat, .. }: &TerrainHeader| {
            let entity = put.iter().find(|it| it.id == id).or(level.entity(id).map(AsRef::as_ref));
            let old = level.terrains().get(&id).filter(|_| flat.is_none());
            let entity = entity
                .filter(|_| old.is_some() || flat.is_some_and(f32::is_finite))
                .ok_or_else(|| Fault::new(format!("there is no terrain {id}")))?;
            entity
                .fitted(old, flat.unwrap_or_default())
                .map(|terrain| (terrain.clone(), terrain.channels(), Vec::new()))
        };
        let terrains = head.terrains.iter().map(ground).collect::<Result<_, _>>()?;
        Ok(Self { header: root.get("header").filter(|it| **it != Node::Null).cloned(), head, put, terrains })
    }

    /// Applies the tile at the start of `rest`, and returns what follows it. Returns `None` if the tile is not valid.
    fn take_tile<'a>(&mut self, rest: &'a [u8]) -> Option<&'a [u8]> {
        let (&[low, high, channel, ref numbers @ ..], rest) = rest.split_first_chunk::<23>()?;
        let [x0, z0, x1, z1, length] = std::array::from_fn(|index| i32::from_le_bytes(numbers.as_chunks().0[index]));
        let (bytes, rest) = rest.split_at_checked(length.try_into().ok()?)?;
        let (terrain, channels, rects) = self.terrains.get_mut(usize::from(u16::from_le_bytes([low, high])))?;
        let rect = Some(SampleRect { min: [x0, z0].into(), max: [x1, z1].into() })
            .filter(|it| it.min.abs().max(it.max.abs()).max_element() < 1 << 24)?;
        let tile = Some(TileKey::of(rect.min)).filter(|tile| tile.rect().within(rect) == rect && rect.count() > 0)?;
        if channel == SCATTER {
            let (model, instances) = bytes.split_at(bytes.iter().position(|&byte| byte == 0)?);
            terrain.scatter.edit(tile, str::from_utf8(model).ok()?, |own| {
                *own = instances[1..].as_chunks().0.iter().map(Instance::from_bytes).collect()
            });
        } else {
            let (which, bytes) = match Owned::ALL.into_iter().find(|&kind| kind as u8 == channel & !MASKED) {
                Some(kind) => {
                    let (key, rest) = bytes.split_first_chunk()?;
                    (Channel::Owned(kind, EntryKey(u32::from_le_bytes(*key))), rest)
                }
                None => (Channel::with_id(channel & !MASKED)?, bytes),
            };
            let plane = channels.get_mut(which);
            let is_masked = channel & MASKED != 0;
            let mut all = plane.bytes(rect);
            let size = plane.sample_bytes();
            let (mask, given) = bytes.split_at_checked(if is_masked { rect.count().div_ceil(8) } else { 0 })?;
            let mut given = given.chunks_exact(size);
            for (_, sample) in
                all.chunks_mut(size).enumerate().filter(|(slot, _)| !is_masked || mask[slot / 8] >> (slot % 8) & 1 == 1)
            {
                sample.copy_from_slice(given.next()?);
            }
            if !which.is_bits() && !plane.are_valid(&all) {
                return None;
            }
            plane.put(rect, &all);
            rects.push(rect);
        }
        Some(rest)
    }

    pub(crate) fn take_tiles(&mut self, frame: &Frame) -> Result<(), Fault> {
        let contents = frame.contents().map_err(Fault::new)?;
        let mut rest = &contents[..];
        while !rest.is_empty() {
            rest = self.take_tile(rest).ok_or_else(|| Fault::new("a tile is not valid"))?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, level: &Level) -> Result<Level, Fault> {
        let mut terrains = BTreeMap::new();
        for (TerrainHeader { id, traces, channels: listed, .. }, (mut terrain, channels, rects)) in
            self.head.terrains.into_iter().zip(self.terrains)
        {
            if self.put.iter().all(|entity| entity.id != id) {
                self.put.extend(level.entity(id).map(|entity| Entity::clone(entity)));
            }
            let features = self.put.iter().find(|entity| entity.id == id).map(|it| it.extension().features.clone());
            terrain.set_channels(channels, &channel_list::join(traces, &listed), rects, &features.unwrap_or_default());
            terrains.insert(id, terrain);
        }
        let put = self
            .put
            .into_iter()
            .map(|entity| (terrains.remove(&entity.id), entity))
            .map(|(terrain, entity)| (entity, terrain));
        let mut level = level.clone();
        level.amend(Amendment {
            header: self.header,
            removed: self.head.removed,
            put: put.collect(),
            order: self.head.order,
        })?;
        Ok(level)
    }
}

pub(crate) fn stage(from: &Level, to: &Level, path: &Path) -> Result<atomic::Staged, FileError> {
    atomic::check_kind(path, NAME.as_bytes(), "a patch")?;
    atomic::Staged::new(path, |out| {
        writeln!(out, "{NAME} 1")?;
        write_change(from, to, [from, to].map(Level::identity), out)?;
        frames::write(out, Kind::End, &[])
    })
}

/// `check` is given the identities before and after.
fn read_change(
    level: &Level,
    source: &mut dyn Read,
    check: impl FnOnce(&str, &str) -> Result<(), Fault>,
) -> Result<Applying, Fault> {
    let mut next = || Frame::read(source).ok_or_else(|| Fault::new("is damaged, or ends too soon"));
    let mut applying = Applying::begin(level, &next()?, check)?;
    loop {
        match next()? {
            frame if frame.kind == Kind::Tiles => applying.take_tiles(&frame)?,
            _ => return Ok(applying),
        }
    }
}

fn apply_from(level: &Level, source: &mut dyn Read) -> Result<Level, Fault> {
    frames::check_start(source, NAME).map_err(Fault::new)?;
    let applying = read_change(level, source, |from, to| match level.identity() {
        own if own == from => Ok(()),
        own if own == to => Err(Fault::new("was not made for this level: the level already has its changes")),
        own => Err(Fault::new(format!("was not made for this level: it applies to {from}, and the level is {own}"))),
    })?;
    let wanted = applying.head.to.clone();
    Some(applying.finish(level)?)
        .filter(|patched| patched.identity() == wanted)
        .ok_or_else(|| Fault::new("does not give the level that it promises"))
}

/// A change that another file holds, and that applies to that file's level whatever has been done to it since.
pub(crate) fn embedded(from: &Level, to: &Level) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_change(from, to, Default::default(), &mut bytes)?;
    frames::write(&mut bytes, Kind::End, &[])?;
    Ok(bytes)
}

pub(crate) fn apply_embedded(level: &Level, mut bytes: &[u8]) -> Result<Level, Fault> {
    read_change(level, &mut bytes, |_, _| Ok(()))?.finish(level)
}

pub(crate) fn apply(level: &Level, path: &Path) -> Result<Level, FileError> {
    let file = File::open(path).map_err(|error| FileError::new(path, format!("cannot be read: {error}")))?;
    apply_from(level, &mut BufReader::new(file)).map_err(|fault| FileError::new(path, fault))
}
