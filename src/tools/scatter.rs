//! Puts scatter on the ground, and takes it off.
//!
//! The candidates are a jittered lattice that is fixed by the seed and the models. So going over the
//! same ground again adds nothing, and the result does not depend on how a stroke was cut into dabs.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::grid::{AreaKey, Layout, SampleRect, TileKey};
use crate::jobs::checkpoint;
use crate::space::Ray;
use crate::terrain::Terrain;
use crate::terrain::scatter::{
    Instance, MAX_INSTANCES, PlacedInstances, Planted, Plot, ScatterParams, height_of, model_of, square,
};
use crate::terrain::surface_settings::Species;

/// Ground is scattered over in strips of this many rows, so that a fill holds only one strip's places in memory.
const BAND_ROWS: i32 = 128;
/// A dab's disc, or with an endless radius the whole terrain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub centre: DVec2,
    pub radius_m: f64,
}

impl Disc {
    pub(crate) const ALL: Self = Self { centre: DVec2::ZERO, radius_m: f64::INFINITY };

    pub(crate) fn holds(self, at: DVec2) -> bool {
        at.distance(self.centre) < self.radius_m
    }

    fn samples(self, layout: &Layout, margin_m: f64) -> SampleRect {
        layout.samples_between(self.centre - self.radius_m - margin_m, self.centre + self.radius_m + margin_m)
    }
}

/// How much of a dab a place gets, from 0 to 1.
pub(crate) type ShareAt<'a> = &'a dyn Fn(&Terrain, DVec2) -> f32;

/// A number from 0 up to 1 that belongs to an instance, so that more dabs in one place do not fill a soft edge.
fn chance_of(instance: Instance) -> f32 {
    (xxh3_64_with_seed(&instance.bytes(), 0) >> 48) as f32 / 65536.0
}

impl ScatterParams {
    /// Adds instances within a disc. `share` gives the chance that a place is used. It stops at a file's limit on instances.
    pub(crate) fn scatter(&self, terrain: &mut Terrain, disc: Disc, share: ShareAt<'_>, seed: u64) {
        let rect = disc.samples(&terrain.layout, 0.0);
        let is_mostly_gap = !super::blocks::fits_in_memory(rect) && rect.count() > 4 * terrain.cells_of_ground(rect);
        let pieces = if is_mostly_gap { terrain.ground_in(rect) } else { vec![rect] };
        for part in self.by_species(&terrain.surface.species) {
            let blocks = Vec::from_iter(pieces.iter().flat_map(|&piece| terrain.blocks(piece)));
            let bands = Vec::from_iter(blocks.into_iter().flat_map(|block| block.bands(BAND_ROWS)));
            for (done, &band) in bands.iter().enumerate() {
                checkpoint("Scattering", done, bands.len());
                part.scatter_in(terrain, band, disc, share, seed);
            }
        }
    }

    fn scatter_in(&self, terrain: &mut Terrain, rect: SampleRect, disc: Disc, share: ShareAt<'_>, seed: u64) {
        let layout = terrain.layout;
        if self.models.is_empty() || rect.count() == 0 {
            return;
        }
        let mut placed = PlacedInstances::new(self.spacing.max(layout.spacing_m / 256.0));
        let wider = Disc { radius_m: disc.radius_m + 2.0 * placed.side_m, ..disc };
        let [min, max] = [rect.min, rect.max].map(|sample| layout.position(sample));
        let margin_m = 2.0 * placed.side_m + self.pitch_m();
        for Plot { tile, model, instances } in
            terrain.scatter.plots(layout.samples_between(min - margin_m, max + margin_m))
        {
            let height = height_of(&terrain.surface.species, &model);
            for at in instances
                .iter()
                .map(|it| it.place(&layout, tile))
                .filter(|&at| wider.holds(at) && at.y > min.y - margin_m)
            {
                placed.add(at, height);
            }
        }
        let heights = Vec::from_iter(self.models.iter().map(|model| height_of(&terrain.surface.species, model)));
        let seed = xxh3_64_with_seed(self.models.join(" ").as_bytes(), seed);
        let [first, last] = [rect.min, rect.max].map(|it| square(layout.position(it), self.pitch_m()));
        let mut new = Vec::new();
        let mut props = Vec::new();
        let mut counts = BTreeMap::new();
        for [x, z] in (first[1]..=last[1]).flat_map(|z| (first[0]..=last[0]).map(move |x| [x, z])) {
            if x == first[0] {
                let [north, south] = [z - 1, z + 2].map(|row| row as f64 * self.pitch_m());
                props = self.props.iter().filter(|[min, max]| min.y < south && max.y > north).collect();
            }
            let bits = xxh3_128_with_seed([x, z].map(i64::to_le_bytes).as_flattened(), seed);
            let draw = |index: u32| f64::from((bits >> (16 * index)) as u16) / 65536.0;
            let chosen = (draw(4) * self.models.len() as f64) as usize;
            let instance = Instance { lean: (self.lean * 255.0).round() as u8, ..Instance::default() }
                .with_size(self.size[0] + (self.size[1] - self.size[0]) * draw(2))
                .with_turn((draw(3) - 0.5) * self.turn);
            let wanted = (dvec2(x as f64, z as f64) + dvec2(draw(0), draw(1))) * self.pitch_m();
            let Some((key, instance)) = instance.put_at(&layout, wanted).filter(|_| disc.holds(wanted)) else {
                continue;
            };
            let at = instance.place(&layout, key);
            // One under a road or a river is kept, hidden, for when that moves. The sea would hide too many.
            let is_dry = || terrain.surface.water_level.is_none_or(|level| terrain.height_at(at) > Some(level));
            let file = terrain.is_streamed().then(|| AreaKey::of(key.rect().min));
            let count = counts
                .entry(file)
                .or_insert_with(|| file.map_or(terrain.scatter.count(), |area| terrain.scatter.count_in(area)));
            if *count < MAX_INSTANCES
                && placed.has_room(at, heights[chosen], placed.side_m)
                && terrain.has_cell(layout.to_grid(at).floor().as_ivec2())
                // Only reading an area shows whether its file is still the one that was opened.
                && (!terrain.is_streamed() || terrain.height_at(at).is_some())
                && is_dry()
                && !props.iter().any(|[min, max]| at.cmpgt(*min).all() && at.cmplt(*max).all())
                && share(terrain, at) > chance_of(instance)
            {
                *count += 1;
                placed.add(at, heights[chosen]);
                new.push((key, self.models[chosen].as_str(), instance));
            }
        }
        terrain.scatter.add(new);
    }
}

/// Removes the instances of these models, or with none of any, that `goes` picks in a disc.
pub(crate) fn uproot(
    terrain: &mut Terrain,
    disc: Disc,
    models: &[String],
    mut goes: impl FnMut(&str, TileKey, Instance) -> bool,
) {
    let layout = terrain.layout;
    let old = terrain.scatter.clone();
    // An unreadable area's instances are not here to be removed. Asking about it makes the command fail.
    if terrain.check_readable(disc.samples(&layout, 0.0)).is_err() {
        return;
    }
    let is_wanted = |model: &str| models.is_empty() || models.iter().any(|wanted| wanted == model);
    for plot in old.plots(disc.samples(&layout, 0.0)).filter(|plot| is_wanted(model_of(&plot.model))) {
        let (key, model) = (plot.tile, model_of(&plot.model));
        // Only reading an area shows whether its file is still the one that was opened.
        terrain.heights.tile(key);
        let (gone, kept): (Vec<_>, _) =
            plot.instances.iter().partition(|&&it| disc.holds(it.place(&layout, key)) && goes(model, key, it));
        if plot.is_grown() {
            terrain.keep_away(model, key, &gone);
        }
        terrain.scatter.edit(key, &plot.model, |instances| *instances = kept);
    }
}

/// Removes the instances of these models within a disc, each with the chance that `share` gives. A dab also clears
/// its ground, so that no biome grows them there with another seed.
pub(crate) fn erase(terrain: &mut Terrain, disc: Disc, models: &[String], share: ShareAt<'_>) {
    let ground = terrain.clone();
    uproot(terrain, disc, models, |_, key, instance| {
        share(&ground, instance.place(&ground.layout, key)) > chance_of(instance)
    });
    if disc.radius_m.is_finite() {
        terrain.clear_plants(disc.centre, disc.radius_m, models, &|at| share(&ground, at) >= 0.5);
    }
}

/// Lets the biomes grow again within a disc.
pub(crate) fn restore(terrain: &mut Terrain, disc: Disc, share: ShareAt<'_>) {
    let ground = terrain.clone();
    terrain.restore_plants(disc.centre, disc.radius_m, &|at| share(&ground, at) >= 0.5);
}

/// The model and the place of the first instance that a ray meets, each taken as an egg of its size. `ground` is where
/// the ray ends.
pub(crate) fn instance_on_ray(terrain: &Terrain, ray: Ray, ground: Option<DVec3>) -> Option<(String, DVec2)> {
    const REACH_M: f64 = 150.0;
    let direction = ray.direction.normalize();
    let end = ground.map_or(REACH_M, |ground| ground.distance(ray.from));
    let [a, b] = [(end - REACH_M).max(0.0), end].map(|along| (ray.from + direction * along).xz());
    let batches = terrain.planted(terrain.layout.samples_between(a.min(b) - 20.0, a.max(b) + 20.0));
    let entry = |species: &Species, planted: &Planted| {
        let half = dvec3(species.radius, 0.65 * species.height, species.radius).abs().max(DVec3::splat(0.1))
            * planted.size
            * 0.85;
        let centre = planted.ground + DVec3::Y * 0.45 * species.height * planted.size;
        let [from, way] = [ray.from - centre, direction].map(|it| it / half);
        let nearest = -from.dot(way) / way.length_squared();
        let along = nearest - ((1.0 - (from + way * nearest).length_squared()) / way.length_squared()).sqrt();
        // A miss gives no number.
        (0.0..=end).contains(&along).then_some(along)
    };
    let hits = batches.iter().flat_map(|(species, batch)| {
        batch.iter().filter_map(|it| Some((entry(species, it)?, &species.model, it.ground.xz())))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, model, at)| (model.clone(), at))
}
