//! The lookup: how far the detail stands out of the ground at a place.
//!
//! It uses only arithmetic that gives the same bits on any machine. `lib/hats.wgsl` reads the same places of the same
//! pictures.

use std::sync::Arc;

use glam::{DVec2, DVec3, FloatExt, IVec2, Vec3Swizzles, dvec2, dvec3, ivec2};

use super::hats::{Hat, HatMap, from_axial, to_axial};
use crate::assets::ground_material::GroundMaterial;
use crate::assets::height_mips::HeightMips;
use crate::assets::texture_set::LazySet;
use crate::grid::{Grid, SampleRect};
use crate::level::einstein::Einstein;
use crate::terrain::Terrain;
use crate::terrain::noise::ease;
use crate::terrain::query::surface::on_triangles;
use crate::terrain::stack::features::{Feature, FeatureKind, Piece, distance_outside};
use crate::terrain::weights::Mix;

/// Level 0 has what is this large, and each further one what is half as large.
const COARSEST_M: f64 = 0.125;
pub(crate) const MAX_LEVEL: u32 = 15;
/// The distance between hexagons that makes a hat half a square metre.
const HEXAGON_M: f64 = 0.658;
/// Hats are blended over a finer lattice, with this many nodes to a hexagon. Its offset keeps them off the kites' edges.
const NODES: f64 = 5.0;
const NODE_OFFSET: DVec2 = dvec2(0.3, 0.15);
/// Past the height map's own pixels, a copy of it that is this much smaller goes on.
const SMALLER_COPY: f64 = 8.0;
/// Relief grows over this distance from a road or a pad.
const VERGE_M: f64 = 0.6;
/// The planes face X, Y and Z.
const TOP: usize = 1;

/// A terrain with all that its detail follows from.
#[derive(Clone)]
pub(crate) struct Relief {
    pub terrain: Terrain,
    pub settings: Einstein,
    pub materials: Arc<[GroundMaterial]>,
}

/// What the lookup answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Detail {
    pub displacement_m: f64,
    /// On the plane that the ground faces most.
    pub hat: Hat,
    pub plane: usize,
}

/// One class that has relief.
struct ClassRelief {
    class: u8,
    sets: [Arc<LazySet>; 2],
    share: f64,
    /// Its turn, as a complex number whose length is the repeats to a metre.
    placing: DVec2,
    is_regular: bool,
    has_direction: bool,
}

/// The ground at one place.
pub(super) struct Spot {
    pub position: DVec3,
    /// The shares of the three planes.
    pub planes: DVec3,
    /// From 0 on smooth ground to 1.
    pub strength: f64,
    /// Each class's weight, as in [`Site::classes`].
    weights: Vec<f64>,
}

/// The ground of a rectangle, read once for any number of places.
pub(super) struct Site<'a> {
    relief: &'a Relief,
    rect: SampleRect,
    heights: Grid<f32>,
    mixes: Grid<Mix>,
    gradients: Grid<[f32; 2]>,
    /// 0 at the corners of holes, of cliffs and of cells that are no ground.
    is_whole: Grid<u8>,
    roads: Vec<Piece<'a>>,
    pads: Vec<&'a Feature>,
    classes: Vec<ClassRelief>,
}

/// The higher of two pictures shows, which keeps their border from blurring.
fn dominance(height: f64) -> f64 {
    let squared = (height + 0.46) * (height + 0.46);
    (squared * squared) * (squared * squared)
}

/// As `planes_for` in `lib/material.wgsl`.
fn planes_for(normal: DVec3) -> DVec3 {
    let facing = normal * normal * dvec3(1.7, 1.0, 1.7);
    let kept = (facing - 0.62 * facing.max_element()).max(DVec3::ZERO);
    kept * kept / kept.length_squared()
}

/// Right and down, as pictures lie on a plane.
pub(super) fn on_plane(plane: usize, at: DVec3) -> DVec2 {
    [dvec2(at.z, -at.y), at.xz(), dvec2(at.x, -at.y)][plane]
}

/// The three nodes around a place, each with its nearness.
fn nodes_around(axial: DVec2) -> [(DVec2, f64); 3] {
    let at = axial * NODES - NODE_OFFSET;
    let DVec2 { x, y } = at.fract_gl();
    let corners = if x + y < 1.0 {
        [(DVec2::ZERO, 1.0 - x - y), (DVec2::X, x), (DVec2::Y, y)]
    } else {
        [(DVec2::ONE, x + y - 1.0), (DVec2::X, 1.0 - y), (DVec2::Y, 1.0 - x)]
    };
    corners.map(|(corner, nearness)| ((at.floor() + corner + NODE_OFFSET) / NODES, nearness))
}

/// A hat's turn, as a complex number, and its offset in repeats.
fn turn_and_offset(hash: u32, turns: bool) -> [DVec2; 2] {
    let part = |shift: u32, bits: u32| f64::from(hash >> shift & ((1 << bits) - 1));
    let turn = if turns { (dvec2(part(0, 4), part(4, 4)) - 7.5).normalize() } else { DVec2::X };
    [turn, dvec2(part(8, 8), part(16, 8)) / 256.0]
}

impl Relief {
    pub(crate) fn hexagon_m(&self) -> f64 {
        HEXAGON_M / self.settings.density.sqrt()
    }

    /// Whether these would give the relief that its own do.
    pub(crate) fn has_materials(&self, others: &[GroundMaterial]) -> bool {
        self.materials.iter().zip(others).all(|(own, other)| own.has_relief_of(other))
    }

    /// The detail at a place in the terrain's metres, or `None` off the ground.
    pub(crate) fn at(&self, local: DVec2, level: u32) -> Option<Detail> {
        self.terrain.height_at(local)?;
        let site = Site::new(self, local, local);
        let spot = site.spot(local);
        let maps = site.hat_maps(std::slice::from_ref(&spot));
        let plane = spot.planes.max_position();
        let (hat, _) = maps[plane].at(to_axial(on_plane(plane, spot.position) / self.hexagon_m()));
        let step_m = COARSEST_M / f64::from(1 << level.min(MAX_LEVEL));
        Some(Detail { displacement_m: site.rise(&spot, &maps, step_m) * self.settings.displacement_m, hat, plane })
    }
}

impl Detail {
    /// It differs for each hat of a terrain.
    pub(crate) fn tile(&self) -> String {
        format!("{}:{}", ["zy", "xz", "xy"][self.plane], self.hat)
    }
}

impl<'a> Site<'a> {
    /// For the places between two corners.
    pub(super) fn new(relief: &'a Relief, min: DVec2, max: DVec2) -> Self {
        let Relief { terrain, settings, materials } = relief;
        let layout = &terrain.layout;
        let [first, last] = [min, max].map(|at| layout.cells.nearest(layout.to_grid(at).floor().as_ivec2()));
        let rect = SampleRect { min: first, max: last + 2 };
        let mut is_whole = Grid::from_fn(rect.size(), |_| 1);
        let cells = SampleRect { min: rect.min - 1, ..rect };
        let is_missing = |&cell: &IVec2| !terrain.has_cell(cell) || terrain.is_hole(cell);
        for cell in cells.squares(1).filter(is_missing).chain(terrain.broken_cells(cells)) {
            for corner in (SampleRect { min: cell, max: cell + 2 }).within(rect).squares(1) {
                is_whole.samples[rect.index_of(corner)] = 0;
            }
        }
        let around = layout.samples_between(min - VERGE_M, max + VERGE_M);
        let is_pad = |it: &&Feature| it.enabled && it.kind == FeatureKind::Pad && it.may_reach(layout, around);
        let mixes = terrain.mixes(rect);
        let mut present = Vec::from_iter(mixes.samples.iter().flat_map(|mix| mix.shares()).map(|(class, _)| class));
        present.sort_unstable();
        present.dedup();
        let with_relief = |class: u8| {
            let material = materials.get(usize::from(class)).filter(|_| settings.class.is_none_or(|it| it == class))?;
            let (sets, share) = material.relief()?;
            let (sin, cos) = libm::sincos(f64::from(material.turn_deg).to_radians());
            let placing = dvec2(cos, -sin) / f64::from(material.size_m);
            Some(ClassRelief {
                class,
                sets,
                share,
                placing,
                is_regular: material.is_regular,
                has_direction: material.has_direction(),
            })
        };
        Self {
            relief,
            rect,
            heights: terrain.heights.grid(rect),
            gradients: Grid {
                size: rect.size(),
                samples: rect.squares(1).map(|it| terrain.gradient(it).into()).collect(),
            },
            is_whole,
            roads: Vec::from_iter(
                terrain.pieces_near(FeatureKind::Road, around).into_iter().filter(|it| !it.is_open()),
            ),
            pads: terrain.features().iter().filter(is_pad).collect(),
            classes: present.into_iter().filter_map(with_relief).collect(),
            mixes,
        }
    }

    pub(super) fn is_smooth(&self) -> bool {
        self.classes.is_empty()
    }

    pub(super) fn spot(&self, at: DVec2) -> Spot {
        let layout = &self.relief.terrain.layout;
        let grid = layout.to_grid(at);
        let cell = grid.floor().as_ivec2().clamp(self.rect.min, self.rect.max - 2);
        let on = (grid - cell.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
        let corners = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(|it| self.rect.index_of(cell + it));
        let bilinear = |value: &dyn Fn(usize) -> f64| {
            let [first, east, south, last] = corners.map(value);
            first.lerp(east, on.x).lerp(south.lerp(last, on.x), on.y)
        };
        let height = on_triangles(corners.map(|corner| self.heights.samples[corner].into()), on);
        let [east, south] = [0, 1].map(|axis| bilinear(&|corner| self.gradients.samples[corner][axis].into()));
        let normal = dvec3(-east, 1.0, -south).normalize_or(DVec3::Y);
        let planes = planes_for(normal);
        let weight = |it: &ClassRelief| bilinear(&|corner| self.mixes.samples[corner].share(it.class).into());
        let weights = Vec::from_iter(self.classes.iter().map(weight));

        let roads = self.roads.iter().map(|road| road.beside(at).0);
        let verge_m =
            roads.chain(self.pads.iter().map(|pad| distance_outside(&pad.points, at))).fold(VERGE_M, f64::min);
        // Past a slope of 8 to 1, the vertices are too far apart to show any.
        let slope =
            if self.relief.settings.is_dominant_axis { (normal.y * 16.0 - 2.0).clamp(0.0, 1.0) } else { planes.y };
        // It ends where a smooth class takes over.
        let paint = ease((2.0 * weights.iter().sum::<f64>() - 0.9).clamp(0.0, 1.0));
        let strength =
            bilinear(&|corner| self.is_whole.samples[corner].into()) * ease(verge_m.max(0.0) / VERGE_M) * slope * paint;
        let planes = if self.relief.settings.is_dominant_axis { planes } else { DVec3::Y };
        Spot { position: dvec3(at.x, height, at.y), planes, strength, weights }
    }

    /// The corners of the part of a plane that some spots use, in hexagons. It takes in their nodes.
    pub(super) fn corners_on<'s>(&self, plane: usize, spots: impl IntoIterator<Item = &'s Spot>) -> Option<[DVec2; 2]> {
        let places = spots.into_iter().filter(|it| it.planes[plane] > 0.0).map(|it| on_plane(plane, it.position));
        let [min, max] = places.map(|at| [at; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let hexagon_m = self.relief.hexagon_m();
        Some([min / hexagon_m - 1.01 / NODES, max / hexagon_m + 1.01 / NODES])
    }

    /// For each plane. One that no spot uses is empty.
    pub(super) fn hat_maps<'s>(&self, spots: impl IntoIterator<Item = &'s Spot> + Clone) -> [HatMap; 3] {
        let map = |[min, max]: [DVec2; 2]| HatMap::new(self.relief.settings.seed, min, max);
        [0, 1, 2].map(|plane| self.corners_on(plane, spots.clone()).map(map).unwrap_or_default())
    }

    /// From 0 to 1, without what is finer than `step_m`.
    pub(super) fn rise(&self, spot: &Spot, maps: &[HatMap; 3], step_m: f64) -> f64 {
        if spot.strength == 0.0 {
            return 0.0;
        }
        let (mut sum, mut total) = (0.0, 0.0);
        for plane in (0..3).filter(|&plane| spot.planes[plane] > 0.0) {
            for (class, weight) in self.classes.iter().zip(&spot.weights).filter(|(_, weight)| **weight > 0.0) {
                let Some(set) = class.sets[usize::from(plane != TOP)].get() else { continue };
                let height = self.height(class, set.heights(), (plane, &maps[plane]), spot.position, step_m);
                let share = spot.planes[plane] * weight * dominance(height);
                // The middle of the map is kept low, so that stones stand out and pebbles are not buried.
                let eased = ease(height.clamp(0.0, 1.0));
                sum += share * class.share * eased * eased;
                total += share;
            }
        }
        if total > 0.0 { (spot.strength * sum / total).min(1.0) } else { 0.0 }
    }

    /// One class's height map on one plane, as the hats around a place have it.
    fn height(
        &self,
        class: &ClassRelief,
        mips: &HeightMips,
        (plane, map): (usize, &HatMap),
        at: DVec3,
        step_m: f64,
    ) -> f64 {
        let step = step_m * class.placing.length();
        let read = |place: DVec2| {
            mips.at(place, step) + (mips.at(place * SMALLER_COPY, step * SMALLER_COPY) - 0.5) / SMALLER_COPY
        };
        let (at, hexagon_m) = (on_plane(plane, at), self.relief.hexagon_m());
        if class.is_regular {
            return read(class.placing.rotate(at));
        }
        let of_hat = |(hat, hash): (Hat, u32)| {
            // On a side it does not turn, so that strata stay level.
            let [turn, offset] = turn_and_offset(hash, plane == TOP && !class.has_direction);
            let anchor = from_axial(glam::I64Vec2::from(hat.anchor).as_dvec2()) * hexagon_m;
            read(turn.rotate(class.placing.rotate(at - anchor)) + offset)
        };
        let nodes = nodes_around(to_axial(at / hexagon_m)).map(|(node, nearness)| (map.at(node), nearness));
        if nodes.iter().all(|(hat, _)| *hat == nodes[0].0) {
            return of_hat(nodes[0].0);
        }
        let (mut sum, mut total) = (0.0, 0.0);
        for (hat, nearness) in nodes {
            let height = of_hat(hat);
            let weight = nearness * dominance(height);
            sum += weight * height;
            total += weight;
        }
        sum / total
    }
}
