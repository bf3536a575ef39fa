//! The meshes that lie over the ground: water and decals.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec3};

use super::decal::PlacedDecal;
use super::samples::Cell;
use super::tile::Tile;
use crate::assets::material::Material;
use crate::assets::model::{Model, Part, Vertex};
use crate::grid::SampleRect;
use crate::terrain::query::cliffs;

/// How far the first decal is over the ground, and how much further each later one is.
const DECAL_LIFTS_M: [f32; 2] = [0.03, 0.003];

/// The part of a convex polygon where `inside`, which is linear, is positive.
fn clipped(polygon: &[Vertex], inside: impl Fn(&Vertex) -> f32) -> Vec<Vertex> {
    let mut kept = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if inside(from) > 0.0 {
            kept.push(*from);
        }
        if (inside(from) > 0.0) != (inside(to) > 0.0) {
            let share = inside(from) / (inside(from) - inside(to));
            let uv = Vec2::from(from.uv).lerp(to.uv.into(), share).into();
            kept.push(Vertex { position: from.position.lerp(to.position, share), uv, ..*from });
        }
    }
    kept
}

fn water_part() -> Part {
    let material =
        Material { base_colour: vec3(0.008, 0.085, 0.115), metallic: 0.0, roughness: 0.08, emissive: Vec3::ZERO };
    Part { material: Some(material), opacity: Some(0.82), ..Part::default() }
}

/// Its UVs are metres, for a material with waves.
fn water_vertex(position: Vec3) -> Vertex {
    Vertex { position, normal: Vec3::Y, uv: position.xz().into(), colour: Vec3::ONE }
}

/// A level square of water around the origin.
pub(super) fn sea(half_m: f32) -> Model {
    let mut part = water_part();
    part.add_polygon(
        &[[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| water_vertex(vec3(x, 0.0, z) * half_m)),
    );
    Model::new(vec![part])
}

impl Tile<'_> {
    /// The water's surface at a sample, with its depth in place of the U coordinate.
    fn sounding(&self, sample: IVec2) -> Vertex {
        let water = self.water[self.cells.corners().index_of(sample)];
        let sea = self.ground.terrain.surface.water_level.unwrap_or(f64::NEG_INFINITY);
        // A river gives way to the sea that it runs into.
        let depth = water.depth.min((water.surface - sea) * 4.0).max(-4.0 * self.ground.spacing_m());
        Vertex { uv: [depth as f32, 0.0], ..water_vertex(self.position(sample).with_y(water.surface as f32)) }
    }

    /// Its rivers and lakes, cut off at their shores.
    pub(super) fn water_model(&self) -> Option<Model> {
        let mut part = water_part();
        let ring = |rect: SampleRect| {
            [rect.min, ivec2(rect.min.x, rect.max.y), rect.max, ivec2(rect.max.x, rect.min.y)]
                .map(|it| self.sounding(it))
        };
        let one = |cell: IVec2| SampleRect { min: cell, max: cell + 1 };
        let has_ground = |cell| matches!(self.samples.cell(cell), Cell::Plain | Cell::Split);
        let is_still = |cell: IVec2| {
            let corners = ring(one(cell));
            has_ground(cell) && corners.iter().all(|it| it.uv[0] > 0.0 && it.position.y == corners[0].position.y)
        };
        let mut add =
            |polygon: &[Vertex]| part.add_polygon(&Vec::from_iter(polygon.iter().map(|it| water_vertex(it.position))));
        for row in self.cells.bands(1).filter(|_| !self.water.is_empty()) {
            // A run of level water is one quad.
            for run in Vec::from_iter(row.squares(1)).chunk_by(|&a, &b| is_still(a) && is_still(b)) {
                let [first, south, last, east] = ring(one(run[0]).union(one(run[run.len() - 1])));
                if is_still(run[0]) {
                    add(&[first, south, last, east]);
                } else if has_ground(run[0]) {
                    add(&clipped(&[first, last, east], |vertex| vertex.uv[0]));
                    add(&clipped(&[first, south, last], |vertex| vertex.uv[0]));
                }
            }
        }
        (!part.indices.is_empty()).then(|| Model::new(vec![part]))
    }

    fn draped(&self, decal: &PlacedDecal, lift_m: f32) -> Part {
        let mut part = decal.surface();
        let faces = decal.rect.within(self.cells).squares(1).flat_map(|cell| self.faces_of(cell));
        for face in faces.filter(|face| face.part != cliffs::Part::Rock) {
            let mut polygon = Vec::from(face.corners.map(|corner| Vertex {
                position: corner.position + Vec3::Y * lift_m,
                normal: corner.normal,
                uv: decal.uv(self.in_terrain(corner.position)).into(),
                colour: Vec3::ONE,
            }));
            for axis in 0..2 {
                polygon = clipped(&clipped(&polygon, |vertex| vertex.uv[axis]), |vertex| 1.0 - vertex.uv[axis]);
            }
            part.add_polygon(&polygon);
        }
        part
    }

    /// Its decals, each a part that follows the ground's triangles.
    pub(super) fn decal_model(&self) -> Option<Model> {
        let mut parts = Vec::new();
        let decals = Vec::from_iter(self.ground.decals_on(self.cells));
        for (index, decal) in decals.iter().enumerate() {
            let beneath = decals[..index].iter().filter(|other| other.rect.meets(decal.rect)).count().min(10);
            parts.push(self.draped(decal, DECAL_LIFTS_M[0] + DECAL_LIFTS_M[1] * beneath as f32));
        }
        parts.retain(|part| !part.indices.is_empty());
        (!parts.is_empty()).then(|| Model::new(parts))
    }
}
