//! The flat mesh that every tile's shader lifts into ground.
//!
//! Its coarser levels keep every vertex of the border, so that tiles at different levels meet with no crack.

use glam::{IVec2, Vec3, ivec2};

use super::meshes::surface;
use super::text::{self, Text, properties};
use crate::assets::model::{Part, Vertex};
use crate::grid::SampleRect;

/// How far ground with a vertex at every nth sample is taken to be off, in n times the spacing.
const ROUGHNESS: f64 = 0.06;

/// The triangles of a square of `side` cells, from quads of `stride`.
fn indices(side: i32, stride: i32) -> Vec<u32> {
    let number = |at: IVec2| (at.y * (side + 1) + at.x) as u32;
    let is_on_border = |at: IVec2| at.min_element() == 0 || at.max_element() == side;
    let mut indices = Vec::new();
    for first in (SampleRect { min: IVec2::ZERO, max: IVec2::splat(side) }).squares(stride).map(|quad| quad * stride) {
        let ring = [ivec2(0, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, 0)].map(|corner| first + corner * stride);
        if stride == 1 || !ring.into_iter().any(is_on_border) {
            indices.extend([0, 2, 3, 0, 1, 2].map(|corner| number(ring[corner])));
            continue;
        }
        for (from, to) in (0..4).map(|edge| (ring[edge], ring[(edge + 1) % 4])) {
            let steps = if is_on_border((from + to) / 2) { stride } else { 1 };
            let step = (to - from) / steps;
            indices.extend(
                (0..steps).flat_map(|it| [first + stride / 2, from + step * it, from + step * (it + 1)].map(number)),
            );
        }
    }
    indices
}

pub(super) fn resource(side: i32, spacing_m: f64) -> String {
    let vertex = |at: IVec2| {
        let plan = (at.as_dvec2() * spacing_m).as_vec2();
        // The shader tells the grid from a cliff by its black.
        Vertex { position: Vec3::new(plan.x, 0.0, plan.y), normal: Vec3::Y, uv: [0.0; 2], colour: Vec3::ZERO }
    };
    let vertices = SampleRect { min: IVec2::ZERO, max: IVec2::splat(side + 1) }.squares(1).map(vertex).collect();
    let coarser = [2, 4, 8, 16].map(|stride| (ROUGHNESS * f64::from(stride) * spacing_m, indices(side, stride)));
    let surface = surface(&Part { vertices, indices: indices(side, 1), ..Part::default() }, &coarser, None);
    Text::default().resource("ArrayMesh", properties!["_surfaces" => text::list([surface])])
}

#[test]
fn every_level_covers_the_square_once_and_keeps_its_border() {
    for stride in [1, 2, 8] {
        let place = |index: u32| ivec2(index as i32 % 33, index as i32 / 33);
        let all = indices(32, stride);
        // Twice each area, which is positive for a triangle that faces up.
        let areas =
            Vec::from_iter(all.chunks(3).map(|it| (place(it[2]) - place(it[0])).perp_dot(place(it[1]) - place(it[0]))));
        assert!(areas.iter().all(|&area| area > 0));
        assert_eq!(areas.iter().sum::<i32>(), 2 * 32 * 32);
        assert!(
            (0..33)
                .all(|along| [along, along * 33, along * 33 + 32, 32 * 33 + along].iter().all(|it| all.contains(it)))
        );
    }
}
