//! Stands instances on the ground, as they are drawn.

use super::plots::model_of;
use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, IVec2, Vec3Swizzles, dvec3};

use super::clumps::{self, Clump, RECORD_SIDE};
use super::instance::Instance;
use crate::grid::{AreaKey, SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::stack::features::FeatureKind;
use crate::terrain::surface_settings::{Foot, Species};

/// The most shapes that one species has.
pub(crate) const VARIANTS: usize = 3;
/// How far an instance stays from the edge of a road, in samples.
const VERGE: f64 = 0.75;
/// The most rise for each metre that a foot is sunk for.
const STEEPEST_FOOTING: f64 = 3.0;
/// Far instances are merged only in a terrain that has more than this many.
const CROWDED: usize = 500_000;
/// The widest that a clump is drawn, in the sides of its square. That much closes a canopy.
const WIDEST_CLUMP: f64 = 1.5;

/// The instances of each species that has any.
type Batches<'a> = Vec<(&'a Species, Vec<Planted>)>;

/// An instance as it is drawn, in the terrain's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Planted {
    pub cell: IVec2,
    /// The ground that it stands on.
    pub ground: DVec3,
    /// Its model's origin.
    pub at: DVec3,
    pub rotation: DQuat,
    pub size: f64,
    /// It follows from the instance alone, and picks its shape and its tint.
    pub luck: u16,
    /// How many times wider it is drawn, to cover as much as the neighbours that it stands for.
    pub spread: f32,
}

impl Planted {
    /// Which of its species' shapes it has.
    pub(crate) fn variant_among(&self, count: usize) -> usize {
        usize::from(self.luck) % VARIANTS % count
    }

    /// Widened to stand for `count` instances in a square of `side_m`.
    fn standing_for(self, count: u32, species: &Species, side_m: f64) -> Self {
        let widest = WIDEST_CLUMP * side_m / (2.0 * species.radius.abs() * self.size);
        Self { spread: f64::from(count).sqrt().min(widest).max(1.0) as f32, ..self }
    }
}

impl Terrain {
    /// The samples whose instances do not stand or look as those of `older` do.
    pub(crate) fn scatter_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        let mut changes = Vec::from_iter(self.scatter.changes_since(&older.scatter));
        for new in &self.surface.species {
            if older.surface.species.iter().any(|old| old.model == new.model && !old.stands_like(new)) {
                changes.extend(self.scatter.areas_with(&new.model).map(AreaKey::cells));
            }
        }
        changes
    }

    /// Whether a model has any hand-planted instance, or a feature needs it.
    pub(crate) fn needs_species(&self, model: &str) -> bool {
        self.features().iter().flat_map(|feature| feature.needed_models()).any(|needed| needed == model)
            || self.scatter.areas().any(|key| self.scatter.counts_in(key).contains_key(model))
    }

    /// The instance nearest to a place, within `reach_m`, with its tile and its model. Only those of `model` count, if that is given.
    pub(crate) fn instance_near(
        &self,
        at: DVec2,
        reach_m: f64,
        model: Option<&str>,
    ) -> Option<(TileKey, Arc<str>, Instance)> {
        let margin_m = reach_m + self.layout.spacing_m;
        let plots = self.scatter.plots(self.layout.samples_between(at - margin_m, at + margin_m));
        let distance = |tile: TileKey, instance: Instance| instance.place(&self.layout, tile).distance(at);
        let nearest =
            plots.filter(|plot| model.is_none_or(|model| model == model_of(&plot.model))).filter_map(|plot| {
                let by_distance =
                    |a: &&Instance, b: &&Instance| distance(plot.tile, **a).total_cmp(&distance(plot.tile, **b));
                Some((plot.tile, plot.model.clone(), *plot.instances.iter().min_by(by_distance)?))
            });
        nearest
            .filter(|found| distance(found.0, found.2) <= reach_m)
            .min_by(|a, b| distance(a.0, a.2).total_cmp(&distance(b.0, b.2)))
    }

    /// The instances in these cells that show.
    pub(crate) fn planted(&self, cells: SampleRect) -> Batches<'_> {
        self.planted_at_level(cells, 0, None)
    }

    /// As [`Self::planted`], for ground that is drawn at a level of detail. In a crowded terrain, those within one of
    /// its quads are merged. With `coarse`, they stand on that copy of the ground, and the true ground is not read.
    pub(crate) fn planted_at_level(&self, cells: SampleRect, level: u8, coarse: Option<&Self>) -> Batches<'_> {
        let listed = &self.surface.species;
        let mut batches = Vec::from_iter(listed.iter().map(|species| (species, Vec::new())));
        let is_merged = level > 0 && self.scatter.count() > CROWDED;
        let quad = f64::from(1 << level);
        // A species that stands out of a quad is seen in more detail. Grass is not merged with trees.
        let group_of = |species: &Species| {
            let height = species.height.abs().max(0.01);
            (
                height.log(4.0).floor() as i32,
                if 2.0 * height > quad * self.layout.spacing_m { quad / 2.0 } else { quad },
            )
        };
        for key in self.scatter.areas_in(cells) {
            let index_of = |model: &String| listed.iter().position(|species| species.model == model_of(model));
            let indices = Vec::from_iter(self.scatter.counts_in(key).keys().map(index_of));
            let species_of = |clump: &Clump| *indices.get(clump.model as usize)?;
            let uses_record = is_merged && quad / 2.0 >= RECORD_SIDE;
            let mut clumps = if uses_record { self.scatter.record_of(key) } else { self.scatter.singles(key, cells) };
            clumps.retain(|clump| species_of(clump).is_some());
            if is_merged {
                let groups = Vec::from_iter(indices.iter().map(|index| index.map(|index| group_of(&listed[index]))));
                clumps = clumps::merged(clumps, |model| groups[model as usize].unwrap_or_default());
            }
            for clumps in clumps.chunk_by(|a, b| a.tile == b.tile) {
                let tile = TileKey(clumps[0].tile);
                let plant = coarse.is_none().then(|| self.planter(tile.rect().within(cells)));
                for (index, clump) in clumps.iter().filter_map(|clump| Some((species_of(clump)?, clump))) {
                    let (species, batch) = &mut batches[index];
                    let planted = match &plant {
                        Some(plant) => plant(species, tile, clump.instance),
                        None => coarse.and_then(|coarse| self.plant_on(coarse, cells, species, clump)),
                    };
                    batch.extend(planted.map(|planted| match clump.count {
                        1 => planted,
                        count => planted.standing_for(count, species, group_of(species).1 * self.layout.spacing_m),
                    }));
                }
            }
        }
        batches.retain(|(_, batch)| !batch.is_empty());
        batches
    }

    /// Returns a function that stands an instance on the ground, if it is in these cells and is not hidden.
    pub(crate) fn planter(&self, cells: SampleRect) -> impl Fn(&Species, TileKey, Instance) -> Option<Planted> {
        let paths = [FeatureKind::Road, FeatureKind::Row].map(|kind| self.pieces_near(kind, cells)).concat();
        let waters = self.waters_near(cells);
        move |species, key, instance| {
            let cell = instance.grid(key).floor().as_ivec2();
            let at = instance.place(&self.layout, key);
            let is_hidden = cell.cmplt(cells.min).any()
                || cell.cmpge(cells.max).any()
                || self.surface.roads.contains(&self.class_at(at)?)
                || self.broken_edges(cell) != 0
                || self.is_hole(cell)
                || paths.iter().any(|path| path.beside(at).0 < VERGE * self.layout.spacing_m)
                || self.water_among(&waters, at).is_some_and(|water| water.depth > -0.1);
            if is_hidden {
                return None;
            }
            self.stand(species, cell, at, instance)
        }
    }

    /// A coarse copy of the ground knows only the sea, the lakes and the holes that hide an instance.
    fn plant_on(&self, coarse: &Self, cells: SampleRect, species: &Species, clump: &Clump) -> Option<Planted> {
        let tile = TileKey(clump.tile);
        let (cell, at) = (clump.instance.grid(tile).floor().as_ivec2(), clump.instance.place(&self.layout, tile));
        let is_there = cells.holds(cell) && coarse.is_hole_at(at) == Some(false);
        let lakes = self.still_waters_near(SampleRect { min: cell, max: cell + 2 });
        let is_dry = coarse.water_among(&lakes, at).is_none_or(|water| water.depth < 0.0);
        coarse.stand(species, cell, at, clump.instance).filter(|_| is_there && is_dry)
    }

    fn stand(&self, species: &Species, cell: IVec2, at: DVec2, instance: Instance) -> Option<Planted> {
        let lean = f64::from(instance.lean) / 255.0;
        let up = if lean > 0.0 { DVec3::Y.lerp(self.drawn_normal_at(at)?, lean).normalize() } else { DVec3::Y };
        let (sine, cosine) = libm::sincos(f64::from(instance.turn) / 512.0 * TAU);
        let rotation = DQuat::from_rotation_arc(DVec3::Y, up) * DQuat::from_xyzw(0.0, sine, 0.0, cosine);
        let ground = DVec3::new(at.x, self.drawn_height_at(at)?, at.y);
        let size = f64::from(instance.size) / 1e3;
        let at = species.foot.map_or(ground, |foot| self.origin_on(foot, ground, rotation, size))
            - DVec3::Y * species.sink.unwrap_or(0.0) * size;
        let luck = xxhash_rust::xxh3::xxh3_64(&instance.bytes()[4..]) as u16;
        Some(Planted { cell, ground, at, rotation, size, luck, spread: 1.0 })
    }

    /// Where a model's origin is when its foot is on `ground`, and sunk until no corner of that is in the air.
    fn origin_on(&self, foot: Foot, ground: DVec3, rotation: DQuat, size: f64) -> DVec3 {
        let gap = |[x, z]: [f64; 2]| {
            let corner = ground + rotation * dvec3(x * foot.half.x, -foot.depth, z * foot.half.y) * size;
            Some(corner.y - self.drawn_height_at(self.layout.clamp(corner.xz()))?)
        };
        let widest =
            [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].into_iter().filter_map(gap).fold(0.0, f64::max);
        // A corner over a cliff's edge does not pull it down the cliff.
        let sunk = widest.min(STEEPEST_FOOTING * foot.half.length() * size);
        ground - rotation * foot.at * size - DVec3::Y * sunk
    }
}
