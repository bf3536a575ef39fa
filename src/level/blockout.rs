//! The blocks that are made of boxes: stairs, and a wall with a doorway.
//!
//! Each is a group, whose boxes are made anew whenever it changes. So a step or a door keeps its size when the block
//! is stretched, and the engine needs nothing but its own cube.

use glam::{DVec3, dvec3};
use serde_json::json;
use uuid::Uuid;

use super::extras::Block;
use super::schema::new_component;
use super::{Entity, Fault, Level};
use crate::space::{Bounds, Pose};

const HIGHEST_STEP_M: f64 = 0.2;
const MOST_STEPS: f64 = 250.0;
/// Its width and its height, in a wall that has room for it.
const DOOR_M: [f64; 2] = [1.2, 2.2];

impl Block {
    pub(crate) const ALL: [Self; 5] = [Self::Box, Self::Wedge, Self::Stairs, Self::Cylinder, Self::Doorway];

    pub(crate) fn name(self) -> &'static str {
        ["Box", "Wedge", "Stairs", "Cylinder", "Doorway"][self as usize]
    }

    pub(crate) fn usual_size(self) -> DVec3 {
        match self {
            Self::Box | Self::Cylinder => dvec3(2.0, 3.0, 2.0),
            Self::Wedge | Self::Stairs => dvec3(2.0, 2.0, 4.0),
            Self::Doorway => dvec3(4.0, 3.0, 0.25),
        }
    }

    /// The boxes of one of this size, from its least corner. The other shapes are one mesh, and have none.
    fn boxes(self, size: DVec3) -> Vec<Bounds> {
        match self {
            Self::Stairs => {
                let steps = (size.y / HIGHEST_STEP_M - 1e-6).ceil().clamp(1.0, MOST_STEPS);
                let step = |index: u32| {
                    let [front, back] = [index, index + 1].map(|it| f64::from(it) / steps);
                    Bounds { min: dvec3(0.0, 0.0, 1.0 - back) * size, max: dvec3(1.0, back, 1.0 - front) * size }
                };
                (0..steps as u32).map(step).collect()
            }
            Self::Doorway => {
                let side = (size.x - DOOR_M[0].min(0.8 * size.x)) / 2.0;
                let height = DOOR_M[1].min(0.9 * size.y);
                vec![
                    Bounds { min: DVec3::ZERO, max: size.with_x(side) },
                    Bounds { min: DVec3::X * (size.x - side), max: size },
                    Bounds { min: dvec3(side, height, 0.0), max: size.with_x(size.x - side) },
                ]
            }
            Self::Box | Self::Wedge | Self::Cylinder => Vec::new(),
        }
    }
}

/// The UUID of a part of a group. It is the same wherever it is made, so that two branches make one part.
pub(crate) fn part_id(group: Uuid, part: &[u8]) -> Uuid {
    let bits = xxhash_rust::xxh3::xxh3_128(&[group.as_bytes(), part].concat());
    uuid::Builder::from_random_bytes(bits.to_le_bytes()).into_uuid()
}

impl Level {
    /// Gives a block the boxes of its size, in its place and its material.
    pub(super) fn build_block(&mut self, group: &Entity, block: Block) -> Result<(), Fault> {
        let size = group.transform.scale.abs();
        let boxes = block.boxes(size);
        let id_of = |index: usize| part_id(group.id, &(index as u64).to_le_bytes());
        let ids = Vec::from_iter((0..boxes.len()).map(id_of));
        let is_spare = |it: &&std::sync::Arc<Entity>| it.block() == Some(Block::Box) && !ids.contains(&it.id);
        self.remove(Vec::from_iter(self.children_of(Some(group.id)).filter(is_spare).map(|it| it.id)))?;

        let mut renderer =
            group.component("MeshRenderer").cloned().ok_or_else(|| Fault::at(&group.name, "has no MeshRenderer"))?;
        renderer.set("visible", json!(true));
        for (index, (bounds, id)) in boxes.into_iter().zip(ids).enumerate() {
            let scale = (bounds.half() * 2.0).map(|metres| (metres * 1e9).round().max(1e5) / 1e9);
            let components = vec![new_component("Transform", json!({"scale": scale})), renderer.clone()];
            let part = Entity::new(&format!("{} part {}", group.name, index + 1), Some(group.id), components)?;
            let pose = group.transform.pose.carry(Pose { position: bounds.centre() - size / 2.0, ..Pose::default() });
            self.put(part.with(json!({"uuid": id}))?.with_extra("block", json!(Block::Box))?.posed(pose)?)?;
        }
        Ok(())
    }
}
