//! Derives the live stacks of a level's terrains.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use uuid::Uuid;

use super::placement::heading;
use super::{Entity, Fault, Level};
use crate::space::{Bounds, Pose};
use crate::terrain::Terrain;

/// How far from a prop no biome grows.
const CLEARING_M: f64 = 1.0;

/// A prop that is smaller than this each way may stand among the plants.
const LEAST_PROP_M: f64 = 1.5;

/// The least and most X and Z of the clearing around a block or a prop with a placer, in the metres of a terrain at `frame`.
fn clearing(entity: &Entity, frame: Pose) -> Option<[DVec2; 2]> {
    // A block's scale is its size.
    let half = entity.transform.scale.xz().abs() / 2.0;
    let outline = entity.placement().map_or([-half, half], |placement| placement.outline);
    let [min, max] = Some(outline).filter(|[min, max]| (max - min).max_element() >= LEAST_PROP_M)?;
    // Without its height, which follows the ground.
    let position = entity.transform.pose.position.with_y(frame.position.y);
    let pose = frame.relative(Pose { position, rotation: heading(entity.upright()) });
    let local = Bounds { min: DVec3::ZERO.with_xz(min), max: DVec3::ZERO.with_xz(max) }.placed(pose, DVec3::ONE);
    Some([local.min.xz() - CLEARING_M, local.max.xz() + CLEARING_M].map(|corner| (corner * 100.0).round() / 100.0))
}

impl Level {
    /// The entities that biomes keep clear of. A group with a placer stands for the blocks in it.
    fn obstacles(&self) -> Vec<Uuid> {
        let is_alone = |id: &Uuid| {
            self.entity(*id).is_some_and(|block| self.groups_around(block).all(|group| group.placement().is_none()))
        };
        self.followers().into_iter().chain(self.followers.fixed_blocks.iter().copied().filter(is_alone)).collect()
    }

    /// Tells each terrain that grows plants where the props are.
    pub(crate) fn locate_props(&mut self) {
        let live = self.placed_terrains().into_iter().filter(|(.., terrain)| terrain.is_live());
        let found = Vec::from_iter(live.map(|(entity, frame, terrain)| {
            let has_plants = terrain.features().iter().any(|feature| !feature.models().is_empty());
            let placed = if has_plants { self.obstacles() } else { Vec::new() };
            let mut props = Vec::from_iter(placed.into_iter().filter_map(|id| clearing(self.entity(id)?, frame)));
            props.sort_by_key(|corners| corners.map(|corner| corner.to_array().map(f64::to_bits)));
            (entity.id, props)
        }));
        for (id, props) in found {
            if let Some(terrain) = self.terrain_mut(id).filter(|terrain| *terrain.derivation.props != *props) {
                terrain.derivation.props = props.into();
            }
        }
    }

    pub(crate) fn is_derived(&self) -> bool {
        self.terrains.values().all(Terrain::is_derived)
    }

    pub(crate) fn is_slow_to_derive(&self) -> bool {
        self.terrains.values().any(Terrain::is_slow_to_derive)
    }

    /// It moves no placer.
    pub(crate) fn derive(&mut self) {
        self.locate_props();
        self.terrains.values_mut().for_each(Terrain::derive);
    }

    /// Derives it, and stands the placers on the ground that this changes.
    pub(crate) fn derive_and_settle(&mut self) -> Result<(), Fault> {
        let before = self.clone();
        self.derive_and_fit()?;
        self.settle(self.followers_on_changes(&before)).map(drop)
    }

    /// A coarse stand-in for each terrain that is slow to derive.
    pub(crate) fn drafts(&self) -> BTreeMap<Uuid, Terrain> {
        self.terrains.iter().filter_map(|(&id, terrain)| Some((id, terrain.draft()?))).collect()
    }

    /// The level with stand-ins in place of its terrains. It is for drawing only.
    pub(crate) fn with_drafts(&self, drafts: &BTreeMap<Uuid, Terrain>) -> Self {
        let mut level = self.clone();
        for (id, terrain) in level.terrains.iter_mut().filter(|(_, terrain)| !terrain.is_derived_but_for_erosion()) {
            if let Some(draft) = drafts.get(id) {
                terrain.clone_from(draft);
            }
        }
        level
    }
}
