//! One square of a terrain, read: its samples, water, plants and ground cover.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};
use xxhash_rust::xxh3::xxh3_64;

use super::ground::{COVER_REACH_M, Ground};
use super::layer::COVER_PER_M2;
use super::mesh::Batch;
use super::samples::{Cell, Samples};
use crate::grid::SampleRect;
use crate::level::placement::heading;
use crate::space::Pose;
use crate::terrain::query::water::Water;

/// The most rise over run that cover grows on.
const STEEPEST_COVER: f64 = 1.0;

/// Its frame is the terrain's, moved to the square's first sample.
pub(super) struct Tile<'a> {
    pub ground: &'a Ground<'a>,
    pub square: SampleRect,
    /// The part of the square that is ground.
    pub cells: SampleRect,
    pub samples: Samples,
    /// Rivers and lakes, at each corner of `cells`. It is empty if all is dry.
    pub water: Vec<Water>,
    pub plants: Vec<Batch<'a>>,
    /// For each corner of `cells`, whether a building stands on it. It is empty if none does.
    roofed: Vec<bool>,
}

/// Three numbers from 0 to 1 that follow from a place alone.
fn luck(at: IVec2) -> [f64; 3] {
    let bits = xxh3_64(bytemuck::bytes_of(&at));
    [0, 20, 40].map(|shift| ((bits >> shift) & 0xfffff) as f64 / f64::from(1 << 20))
}

impl<'a> Tile<'a> {
    pub(super) fn read(ground: &'a Ground<'a>, square: SampleRect) -> Self {
        let terrain = ground.terrain;
        let cells = ground.cells_in(square);
        let corner = DVec3::ZERO.with_xz(terrain.layout.position(square.min));
        let mut plants = Vec::new();
        for (species, all) in terrain.planted(cells) {
            let Some(meshes) = ground.species.get(species.model.as_str()) else { continue };
            let mut batches = Vec::from_iter(meshes.iter().map(|mesh| Batch { mesh, instances: Vec::new() }));
            for planted in all {
                let foot = planted.at + planted.rotation * species.foot.unwrap_or_default().at * planted.size;
                let pose = Pose { position: foot - corner, rotation: planted.rotation };
                batches[planted.variant_among(meshes.len())].instances.push((pose, planted.size));
            }
            plants.extend(batches.into_iter().filter(|batch| !batch.instances.is_empty()));
        }
        let samples = Samples::read(terrain, cells);
        let water = terrain.water_over(cells.corners(), false);
        let mut tile = Self { ground, square, cells, samples, water, plants, roofed: Vec::new() };
        tile.find_roofs();
        tile
    }

    fn find_roofs(&mut self) {
        let layout = &self.ground.terrain.layout;
        let corners = self.cells.corners();
        for (floor, pose) in self.ground.floors_on(self.cells) {
            self.roofed.resize(corners.count(), false);
            let reach = floor.half() + DVec3::splat((layout.spacing_m / 2.0).min(1.0) + 0.3);
            let around = crate::space::Bounds::around(floor.centre(), reach).placed(pose, DVec3::ONE);
            for sample in layout.samples_between(around.min.xz(), around.max.xz()).within(corners).squares(1) {
                let at = DVec3::ZERO.with_xz(layout.position(sample)).with_y(self.samples.height(sample).into());
                self.roofed[corners.index_of(sample)] |= (pose.to_local(at) - floor.centre()).abs().cmplt(reach).all();
            }
        }
    }

    /// Where its frame is in the export.
    pub(super) fn frame(&self) -> Pose {
        self.ground.frame_at(self.square.min)
    }

    /// A sample's place in its frame.
    pub(super) fn position(&self, sample: IVec2) -> Vec3 {
        let plan = (sample - self.square.min).as_dvec2() * self.ground.spacing_m();
        Vec3::new(plan.x as f32, self.samples.height(sample), plan.y as f32)
    }

    /// A place of its frame in the terrain's metres.
    pub(super) fn in_terrain(&self, local: Vec3) -> DVec2 {
        self.ground.terrain.layout.position(self.square.min) + local.xz().as_dvec2()
    }

    /// The classes that it has, with the sum of their shares.
    pub(super) fn classes(&self) -> BTreeMap<u8, f32> {
        let mut sums = [0.0_f32; 256];
        for (class, share) in self.samples.paint.samples.iter().flat_map(|mix| mix.shares()) {
            sums[usize::from(class)] += share;
        }
        (0..=u8::MAX).zip(sums).filter(|&(_, sum)| sum > 0.0).collect()
    }

    /// Whether no cover grows at a corner of its cells, whatever the paint.
    pub(super) fn is_bare(&self, sample: IVec2) -> bool {
        let index = self.cells.corners().index_of(sample);
        let sea = self.ground.terrain.surface.water_level.unwrap_or(f64::MIN);
        self.samples.is_cut(sample)
            || f64::from(self.samples.height(sample)) < sea + 0.1
            || self.water.get(index).is_some_and(|water| water.depth > -0.1)
            || self.roofed.get(index) == Some(&true)
            || f64::from(self.samples.rise(sample).length()) > STEEPEST_COVER * self.ground.spacing_m()
    }

    /// The class whose cover grows around a corner of its cells. Where classes mix, each has its share of the samples.
    pub(super) fn cover_at(&self, sample: IVec2) -> Option<u8> {
        let mix = self.samples.mix(sample);
        let mut left = if mix.is_hard() { 0.0 } else { luck(sample)[0] as f32 };
        let reached = mix.shares().find(|(_, share)| {
            left -= share;
            left < 0.0
        });
        Some(reached.map_or(mix.class(), |(class, _)| class))
            .filter(|&it| self.ground.cover(it).is_some() && !self.is_bare(sample))
    }

    /// Patches of cover around the places that the level is first seen from.
    pub(super) fn cover_near_viewpoints(&self) -> Vec<Batch<'a>> {
        let terrain = self.ground.terrain;
        let step_m = COVER_PER_M2.sqrt().recip();
        let viewpoints = Vec::from_iter(self.ground.viewpoints_near(self.cells));
        let around = |at: &DVec2| {
            let [min, max] = [-COVER_REACH_M, COVER_REACH_M].map(|reach| ((*at + reach) / step_m).as_ivec2());
            SampleRect { min, max }.squares(1).map(|slot| slot.to_array())
        };
        let mut batches: BTreeMap<u8, Vec<(Pose, f64)>> = BTreeMap::new();
        for slot in
            std::collections::BTreeSet::from_iter(viewpoints.iter().flat_map(around)).into_iter().map(IVec2::from)
        {
            let [across, down, turn] = luck(slot);
            let at = (slot.as_dvec2() + DVec2::new(across, down)) * step_m;
            let grid = terrain.layout.to_grid(at);
            let distance_m = viewpoints.iter().map(|eye| eye.distance(at)).fold(f64::MAX, f64::min);
            // It shrinks away, so that its edge is no wall.
            let size = ((COVER_REACH_M - distance_m) / 8.0).min(0.8 + 0.4 * (turn * 61.0).fract());
            if size > 0.2
                && self.cells.holds(grid.floor().as_ivec2())
                && let Some(class) = self.cover_at(grid.round().as_ivec2())
                && let Some((height, normal)) = terrain.drawn_height_at(at).zip(terrain.drawn_normal_at(at))
            {
                let position = DVec3::Y * height + DVec3::ZERO.with_xz(at - terrain.layout.position(self.square.min));
                let rotation = DQuat::from_rotation_arc(DVec3::Y, normal) * DQuat::from_rotation_y(turn * TAU);
                batches.entry(class).or_default().push((Pose { position, rotation }, size));
            }
        }
        batches
            .into_iter()
            .filter_map(|(class, instances)| Some(Batch { mesh: self.ground.cover(class)?, instances }))
            .collect()
    }

    /// A plant's pose on ground whose cells may be cut along either diagonal: lowered so that it floats over neither.
    pub(super) fn on_either_diagonal(&self, pose: Pose) -> Pose {
        let grid = pose.position.xz() / self.ground.spacing_m();
        let cell = self.square.min + grid.floor().as_ivec2();
        if self.samples.cell(cell) != Cell::Plain {
            return pose;
        }
        let across = grid - grid.floor();
        let height = |x, z| f64::from(self.samples.height(cell + IVec2::new(x, z)));
        let twist = height(0, 0) + height(1, 1) - height(1, 0) - height(0, 1);
        let drop = twist.max(0.0) * across.min(1.0 - across).min_element();
        Pose { position: pose.position - DVec3::Y * drop, ..pose }
    }

    /// The same for a program whose plants cannot lean. It is lowered by what the slope drops under `radius_m`.
    pub(super) fn upright(&self, pose: Pose, radius_m: f64) -> Pose {
        let up = pose.rotation * DVec3::Y;
        let drop = radius_m * up.xz().length() / up.y.max(0.3);
        Pose { position: self.on_either_diagonal(pose).position - DVec3::Y * drop, rotation: heading(pose.rotation) }
    }
}
