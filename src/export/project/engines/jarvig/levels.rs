//! The levels of a baked project. Each has one block of one terrain, within the engine's limits, and what stands on it.

use std::collections::HashSet;

use glam::{DVec3, Vec3Swizzles};
use serde_json::json;

use super::baked::{entity, stable_id};
use crate::export::project::contents::Contents;
use crate::export::project::error::Result;
use crate::export::project::ground::Ground;
use crate::export::project::start;
use crate::export::project::survey::Survey;
use crate::grid::{AREA, SampleRect};
use crate::level::components::LightKind;
use crate::level::schema::new_component;
use crate::level::{Entity, Json, Level, Role, extension};
use crate::space::Pose;
use crate::storage::level_file;
use crate::terrain::Terrain;

/// The quads along a side of one level of a world. The engine draws every triangle.
const BLOCK_QUADS: i32 = 1024;

pub(super) struct Block<'a> {
    /// The name of its file.
    pub name: String,
    /// It is `None` in a level with no terrain.
    pub ground: Option<(&'a Ground<'a>, SampleRect)>,
    /// The level's own entities that it has, as the engine takes them.
    pub own: Vec<Json>,
    /// What was baked for it.
    pub baked: Vec<Entity>,
}

pub(super) fn blocks_of<'a>(surveys: &[Survey<'a>]) -> Vec<Block<'a>> {
    let block = |name: String, ground| Block { name, ground, own: Vec::new(), baked: Vec::new() };
    let mut blocks = Vec::new();
    for ground in surveys.iter().map(|survey| survey.ground) {
        let terrain = ground.terrain;
        let name = ground.stem.replacen("ground", "Main", 1);
        if !terrain.is_streamed() {
            blocks.push(block(name, Some((ground, terrain.layout.cells))));
            continue;
        }
        // A block has no gaps, so ground that has any goes area by area.
        let side = if terrain.is_solid(terrain.layout.rect()) { BLOCK_QUADS } else { AREA };
        for square in ground.squares(side) {
            let at = square.min / side;
            blocks.push(block(
                format!("{name}_x{}_z{}", at.x, at.y).replace('-', "m"),
                Some((ground, ground.cells_in(square))),
            ));
        }
    }
    if blocks.is_empty() { vec![block("Main".into(), None)] } else { blocks }
}

/// The block that a place of the scene is over, or else the nearest.
pub(super) fn block_at(blocks: &[Block<'_>], at: DVec3) -> usize {
    let distance = |block: &Block<'_>| {
        block.ground.map_or(0.0, |(ground, cells)| {
            let local = ground.frame.to_local(at).xz();
            let [min, max] = [cells.min, cells.max].map(|sample| ground.terrain.layout.position(sample));
            local.clamp(min, max).distance(local)
        })
    };
    (0..blocks.len()).min_by(|&a, &b| distance(&blocks[a]).total_cmp(&distance(&blocks[b]))).unwrap_or_default()
}

pub(super) fn without_our_keys(json: &Json) -> Json {
    let mut json = json.clone();
    json.remove(extension::KEY);
    for component in json.list_mut("components").into_iter().flatten() {
        component.remove(extension::KEY);
    }
    json
}

/// Gives each entity to the block that it stands on. The sky and the suns go to all.
pub(super) fn share_out_entities(blocks: &mut [Block<'_>], level: &Level) {
    let is_shown = |entity: &&std::sync::Arc<Entity>| entity.role != Role::Terrain && entity.can_be_parent();
    for entity in level.entities().filter(is_shown) {
        let json = without_our_keys(entity.json());
        let root = level.carriers(entity).last().unwrap_or(entity);
        if entity.role == Role::World
            || (entity.joint.is_none() && entity.light.is_some_and(|it| it.kind == LightKind::Directional))
        {
            blocks.iter_mut().for_each(|block| block.own.push(json.clone()));
        } else {
            blocks[block_at(blocks, root.transform.pose.position)].own.push(json);
        }
    }
}

/// The engine's own ground for a block, which the player walks on.
fn terrain_of(ground: &Ground<'_>, cells: SampleRect) -> Result<(Entity, Option<Terrain>)> {
    let source = ground.terrain;
    let size = cells.size();
    let chunk = (1..=64).rev().find(|side| size.x % side == 0 && size.y % side == 0).unwrap_or(1);
    let metres = |quads: i32| f64::from(quads) * ground.spacing_m();
    let mut component = ground.entity.component("Terrain").cloned().unwrap_or(Json::Null);
    component.remove(extension::KEY);
    component.merge(json!({"width_m": metres(size.x), "depth_m": metres(size.y), "chunk_m": metres(chunk)}).into());
    let (layout, limits) = crate::level::rules::terrain_shape(&component)?;
    let pose = ground
        .frame_at(cells.min)
        .carry(Pose { position: DVec3::new(metres(size.x), 0.0, metres(size.y)) / 2.0, ..Pose::default() });
    let heights = source.filled(&source.heights, cells.corners()).tiled();
    let paint = source.filled(&source.paint, cells.corners()).tiled();
    let terrain = Terrain { heights, paint, ..Terrain::flat(layout, limits, 0.0) };
    Ok((entity(ground.entity.id, &ground.entity.name, pose, DVec3::ONE, component)?, Some(terrain)))
}

impl Block<'_> {
    /// Where the player starts in a block that has no start of its own.
    fn start(&self, contents: &Contents<'_>) -> Pose {
        let Some((ground, cells)) = self.ground else { return contents.start };
        start::made_up(contents.scene, ground.frame_in_scene, ground.terrain, cells).0
    }

    pub(super) fn file(&self, contents: &Contents<'_>, is_only_one: bool) -> Result<Vec<u8>> {
        let terrain = self.ground.map(|(ground, cells)| terrain_of(ground, cells)).transpose()?;
        let own_ids = self.own.iter().filter_map(|json| json["uuid"].text().map(str::to_owned));
        let ids = HashSet::<String>::from_iter(own_ids.chain(terrain.iter().map(|(entity, _)| entity.id.to_string())));
        let is_elsewhere = |id: &Json| id.text().is_some_and(|id| !ids.contains(id));
        let mut entities = Vec::new();
        for mut json in self.own.iter().cloned() {
            if is_elsewhere(&json["parent_uuid"]) {
                json.replace("parent_uuid", Json::Null);
            }
            entities.push((Entity::read(json)?, None));
        }
        if !entities.iter().any(|(entity, _)| entity.role == Role::PlayerStart) {
            let start = new_component("PlayerStart", json!({}));
            entities.push((entity(stable_id("start"), "Player Start", self.start(contents), DVec3::ONE, start)?, None));
        }
        entities.extend(terrain);
        entities.extend(self.baked.iter().map(|entity| (entity.clone(), None)));

        let mut header = without_our_keys(contents.scene.level().header());
        let name = if is_only_one { contents.name().into() } else { format!("{} {}", contents.name(), self.name) };
        header.merge(
            json!({"level_uuid": stable_id(&format!("{} {}", header["level_uuid"].brief(), self.name)), "name": name})
                .into(),
        );
        if let Some(settings) = header.get_mut("world_settings").filter(|it| is_elsewhere(&it["startup_camera"])) {
            settings.remove("startup_camera");
        }
        let mut file = Vec::new();
        level_file::write(&Level::read(header, entities)?, &mut file)?;
        Ok(file)
    }
}
