//! The third pass: plants.
//!
//! A biome's places are a jittered lattice that its seed fixes. Of two that are too close, the one of higher rank
//! stays, whatever the ground is like. So a plant depends only on the ground near it.

use std::collections::HashMap;

use glam::{DVec2, Vec2, Vec3Swizzles, dvec2};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::mask::{MaskReader, Site};
use super::surroundings::Surroundings;
use crate::grid::{AREA, SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::noise::{Noise, ease};
use crate::terrain::scatter::{Instance, MAX_INSTANCES, PlacedInstances, ScatterParams, height_of, square};
use crate::terrain::stack::features::kinds::biome::Biome;
use crate::terrain::stack::features::{Feature, FeatureParams, Output};

/// The most places that a terrain's biomes try in one file.
pub(crate) const MAX_TRIES: f64 = 2.0 * MAX_INSTANCES as f64;

/// The farthest that a plant keeps from those of another biome, in samples.
const MAX_AVOIDANCE: f64 = 16.0;

/// Places closer together than the spacing divided by this would nearly all be turned down.
const TRIES_PER_SPACING: f64 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Plant<'a> {
    /// The index of the entry that grew it.
    pub entry: usize,
    pub model: &'a str,
    pub tile: TileKey,
    pub instance: Instance,
}

/// One place of a lattice, with its random bits.
#[derive(Clone, Copy)]
struct Candidate {
    square: [i64; 2],
    at: DVec2,
    bits: u128,
}

impl Candidate {
    /// One of eight numbers from 0 up to 1.
    fn draw(self, index: u32) -> f64 {
        f64::from((self.bits >> (16 * index)) as u16) / 65536.0
    }

    fn rank(self) -> (u16, u128) {
        ((self.bits >> 112) as u16, self.bits)
    }
}

struct Lattice {
    seed: u64,
    origin: DVec2,
    pitch_m: f64,
    spacing_m: f64,
    /// What [`Self::has_room`] has found for the places that others had to ask about.
    known: HashMap<[i64; 2], bool>,
}

impl Lattice {
    fn candidate(&self, square: [i64; 2]) -> Candidate {
        let bits = xxh3_128_with_seed(square.map(i64::to_le_bytes).as_flattened(), self.seed);
        let bare = Candidate { square, at: self.origin, bits };
        let at = dvec2(square[0] as f64 + bare.draw(0), square[1] as f64 + bare.draw(1)) * self.pitch_m;
        Candidate { at: self.origin + at, ..bare }
    }

    /// Whether no place of higher rank is too close, that has room itself.
    fn has_room(&mut self, own: Candidate) -> bool {
        let [first, last] = [-1.0, 1.0].map(|way| square(own.at - self.origin + way * self.spacing_m, self.pitch_m));
        for z in first[1]..=last[1] {
            for x in (first[0]..=last[0]).filter(|&x| [x, z] != own.square) {
                let other = self.candidate([x, z]);
                if other.rank() < own.rank() || other.at.distance(own.at) >= self.spacing_m {
                    continue;
                }
                let stays = self.known.get(&other.square).copied().unwrap_or_else(|| self.has_room(other));
                self.known.insert(other.square, stays);
                if stays {
                    return false;
                }
            }
        }
        true
    }
}

/// Where a biome's plants gather, and where it stays open.
struct Pattern<'a> {
    biome: &'a Biome,
    clusters: Noise,
    stands: Noise,
    clearings: Noise,
}

impl<'a> Pattern<'a> {
    fn of(biome: &'a Biome) -> Self {
        let noise = |salt: u64, scale: f64| Noise::new(biome.seed.wrapping_add(salt), scale * biome.cluster_size.0, 2);
        Self { biome, clusters: noise(101, 0.5), stands: noise(202, 1.2), clearings: noise(303, 1.0) }
    }

    /// The share of the places that are used.
    fn cover(&self, at: DVec2) -> f64 {
        let &Biome { clusters, clearings, .. } = self.biome;
        let mut cover = 1.0;
        if clearings > 0.0 {
            // The noise lies about evenly between -0.6 and 0.6.
            cover = ease((self.clearings.at(at) + 0.7 - 1.4 * clearings) / 0.2 + 0.5) * ease(10.0 - 10.0 * clearings);
        }
        if clusters > 0.0 && cover > 0.0 {
            cover *= 1.0 - clusters * ease(0.5 - self.clusters.at(at) / 0.5);
        }
        cover
    }

    /// From 0 up to 1: it picks the species.
    fn species(&self, candidate: Candidate, at: DVec2) -> f64 {
        if candidate.draw(5) >= 0.85 * self.biome.clusters {
            return candidate.draw(4);
        }
        (0.5 + self.stands.at(at) / 1.2).clamp(0.0, 0.999)
    }
}

impl Terrain {
    /// What a biome scatters in turn, as the brush would.
    fn parts_of(&self, biome: &Biome) -> Vec<ScatterParams> {
        let &Biome { ref models, density, spacing, size, turn, lean, .. } = biome;
        let params = ScatterParams { models: models.clone(), density, spacing, size, turn, lean, ..Default::default() };
        params.by_species(&self.surface.species)
    }

    /// The square metres of an entry that one file may hold.
    fn ground_in_a_file(&self, entry: &Feature) -> f64 {
        let size = entry.rect(&self.layout).size();
        let size = if self.is_streamed() { size.min(glam::IVec2::splat(AREA)) } else { size };
        (size.as_dvec2() * self.layout.spacing_m).element_product()
    }

    fn biomes(&self) -> impl Iterator<Item = (usize, &Feature, &Biome)> {
        self.makers(Output::Plants).filter_map(|(index, entry)| match &entry.params {
            FeatureParams::Biome(biome) => Some((index, entry, biome)),
            _ => None,
        })
    }

    /// How many places its biomes try in one file.
    pub(crate) fn biome_tries(&self) -> f64 {
        let of_biome = |(_, entry, biome)| {
            let pitches = self.parts_of(biome).into_iter().map(|it| it.pitch_m().max(it.spacing / TRIES_PER_SPACING));
            pitches.map(|pitch_m| self.ground_in_a_file(entry) / (pitch_m * pitch_m)).sum::<f64>()
        };
        self.biomes().map(of_biome).sum()
    }

    /// How far apart the plants of different biomes keep, at the most.
    fn avoidance_m(&self) -> f64 {
        let later = self.biomes().flat_map(|(.., biome)| self.parts_of(biome)).skip(1);
        later.map(|part| part.spacing).fold(0.0, f64::max).min(MAX_AVOIDANCE * self.layout.spacing_m)
    }

    fn avoidance(&self) -> i32 {
        (self.avoidance_m() / self.layout.spacing_m).ceil() as i32
    }

    /// How many samples away a change of the ground may change a plant.
    pub(super) fn reach_of_plants(&self) -> i32 {
        self.reach_of(Output::Plants) + self.avoidance() + 3
    }

    /// The plants of these cells.
    pub(super) fn grown_in(&self, cells: SampleRect) -> Vec<Plant<'_>> {
        let window = cells.grown(self.avoidance()).within(self.layout.cells);
        let ground = Surroundings::finished(self, window.corners(), self.reach_of(Output::Plants));
        let place_of = |plant: &Plant<'_>| plant.instance.place(&self.layout, plant.tile);
        let avoidance_m = self.avoidance_m();
        let mut earlier = PlacedInstances::new(avoidance_m.max(self.layout.spacing_m));
        let mut plants = Vec::new();
        for (index, entry) in self.makers(Output::Plants).filter(|(_, it)| it.may_reach(&self.layout, window.grown(1)))
        {
            let mask = MaskReader::new(self, index, &ground, window.corners());
            let FeatureParams::Biome(biome) = &entry.params else {
                self.paste_plants(index, &mask, cells, &mut plants);
                continue;
            };
            for part in self.parts_of(biome) {
                let new = self.sown(index, biome, &part, &mask, window);
                let height = |plant: &Plant<'_>| height_of(&self.surface.species, plant.model);
                let spacing_m = part.spacing.min(avoidance_m);
                let has_room = |plant: &&Plant<'_>| earlier.has_room(place_of(plant), height(plant), spacing_m);
                plants.extend(new.iter().filter(|plant| cells.holds(plant.instance.cell(plant.tile))).filter(has_room));
                // Also those that had no room, or a plant would depend on a chain of others.
                for plant in new.iter().filter(|_| avoidance_m > 0.0) {
                    earlier.add(place_of(plant), height(plant));
                }
            }
        }
        let [min, max] = [cells.min, cells.max].map(|sample| self.layout.position(sample));
        let props =
            Vec::from_iter(self.derivation.props.iter().filter(|it| it[0].cmple(max).all() && it[1].cmpge(min).all()));
        // Last, so that no other plant springs up in the place of one that was erased.
        plants.retain(|plant| {
            let at = place_of(plant);
            !self.is_cleared(plant.model, at) && !props.iter().any(|it| at.cmpgt(it[0]).all() && at.cmplt(it[1]).all())
        });
        plants
    }

    fn site_at(&self, at: DVec2, has_slope: bool) -> Option<Site> {
        let sample = self.nearest_sample(at)?;
        let up = if has_slope { self.normal_at(at)? } else { glam::DVec3::Y };
        Some(Site { at, sample, height: self.height_at(at)?, gradient: -up.xz() / up.y, mix: self.mix(sample) })
    }

    /// The plants that one part of a biome has in these cells, whatever else grows there.
    fn sown<'a>(
        &'a self,
        index: usize,
        biome: &'a Biome,
        part: &ScatterParams,
        mask: &MaskReader<'_>,
        cells: SampleRect,
    ) -> Vec<Plant<'a>> {
        let entry = &self.features()[index];
        let layout = &self.layout;
        // An edit is refused past the limit. A file, or a resize, may still ask for more.
        let least_pitch_m = (self.ground_in_a_file(entry) / MAX_TRIES).sqrt();
        let mut lattice = Lattice {
            seed: xxh3_64_with_seed(part.models.join(" ").as_bytes(), biome.seed),
            origin: entry.mask.origin.0,
            pitch_m: part.pitch_m().max(part.spacing / TRIES_PER_SPACING).max(least_pitch_m),
            // With room for the rounding of a plant's place.
            spacing_m: if part.spacing > 0.0 { part.spacing + layout.spacing_m / 512.0 } else { 0.0 },
            known: HashMap::new(),
        };
        let pattern = Pattern::of(biome);
        let models = Vec::from_iter(biome.models.iter().filter(|model| part.models.contains(model)));
        let has_slope = entry.reach(layout) > 0;
        let near = cells.grown(1).within(entry.rect(layout).grown(1));
        let [first, last] =
            [near.min, near.max].map(|it| square(layout.position(it) - lattice.origin, lattice.pitch_m));
        let mut grow = |square: [i64; 2]| {
            let candidate = lattice.candidate(square);
            let (tile, placed) = Instance::default().put_at(layout, candidate.at)?;
            if !cells.holds(placed.cell(tile)) || !self.has_cell(placed.cell(tile)) || !lattice.has_room(candidate) {
                return None;
            }
            let site = self.site_at(placed.place(layout, tile), has_slope)?;
            // One under a road or a river is kept, hidden, as with the brush.
            if self.surface.water_level.is_some_and(|level| site.height <= level) {
                return None;
            }
            let share = f64::from(mask.share(&site));
            let is_used = |cover: f64| cover * entry.mask.opacity > candidate.draw(6);
            let from_origin = site.at - lattice.origin;
            let cover = is_used(share).then(|| share * pattern.cover(from_origin)).filter(|&cover| is_used(cover))?;
            // Toward an edge they are fewer, and smaller.
            let size = part.size[0] + (part.size[1] - part.size[0]) * candidate.draw(2) * (0.3 + 0.7 * cover);
            let instance = Instance { lean: (part.lean * 255.0).round() as u8, ..placed }
                .with_size(size)
                .with_turn((candidate.draw(3) - 0.5) * part.turn);
            let model = models[(pattern.species(candidate, from_origin) * models.len() as f64) as usize];
            Some(Plant { entry: index, model, tile, instance })
        };
        (first[1]..=last[1]).flat_map(|z| (first[0]..=last[0]).map(move |x| [x, z])).filter_map(&mut grow).collect()
    }

    /// A copy's plants take the place of those that the entries beneath it have grown.
    fn paste_plants<'a>(&'a self, index: usize, mask: &MaskReader<'_>, cells: SampleRect, plants: &mut Vec<Plant<'a>>) {
        let entry = &self.features()[index];
        let FeatureParams::Copy(copy) = &entry.params else { return };
        let is_within = |plant: &Plant<'_>| {
            let site = self.site_at(plant.instance.place(&self.layout, plant.tile), true);
            let chance = (xxh3_64_with_seed(&plant.instance.bytes(), 0) >> 48) as f32 / 65536.0;
            site.is_some_and(|site| mask.share(&site) * entry.mask.opacity as f32 > chance)
        };
        plants.retain(|plant| !is_within(plant));
        let Some(ground) = &copy.ground else { return };
        let placing = copy.placing();
        let turned = Instance::default().with_turn(copy.rotation.0).turn;
        let pasted = ground.0.plants.iter().filter_map(|it| {
            let at = entry.points[0].xz() + placing.rotate(Vec2::from(it.at).as_dvec2());
            let shape = Instance { size: it.size, turn: it.turn.wrapping_sub(turned), lean: it.lean, x: 0, z: 0 };
            let (tile, instance) = shape.put_at(&self.layout, at)?;
            Some(Plant { entry: index, model: &ground.0.models[usize::from(it.model)], tile, instance })
        });
        plants.extend(pasted.filter(|plant| cells.holds(plant.instance.cell(plant.tile)) && is_within(plant)));
    }
}
