//! A tile's plants, merged into a few meshes.
//!
//! The engine cuts nothing out of a texture, so leaves become solid crowns. It has no levels of detail either, so a
//! crowded tile gets coarser plants, and never fewer.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::assets::hull::hull_of;
use crate::assets::model::{Part, Vertex};
use crate::export::project::mesh::{Batch, Mesh, plain_parts};

/// What a tile's plants may have before they get coarser.
const TILE_TRIANGLES: usize = 300_000;
/// A merged mesh is closed at this many, which is well within the engine's limit.
const MESH_TRIANGLES: usize = 1_000_000;

/// A trunk as three triangles, as wide as the model's foot.
fn post(part: &Part, radius_m: f32) -> Part {
    let top = part.vertices.iter().map(|vertex| vertex.position.y).fold(0.0, f32::max);
    let mut post = Part { material: part.material, texture: part.texture.clone(), ..Part::default() };
    let uv = part.vertices[0].uv;
    let around = [Vec3::Z, Vec3::new(0.866, 0.0, -0.5), Vec3::new(-0.866, 0.0, -0.5)];
    for (from, to) in around.into_iter().zip(around.into_iter().cycle().skip(1)) {
        let corners = [from * radius_m - Vec3::Y * 0.3, to * radius_m - Vec3::Y * 0.3, Vec3::Y * top];
        post.add_polygon(&corners.map(|position| Vertex {
            position,
            normal: (from + to).normalize(),
            uv,
            colour: Vec3::ONE,
        }));
    }
    post
}

/// A mesh's forms for the engine, from the finest.
fn forms_of(mesh: &Mesh) -> Vec<Vec<Part>> {
    let repeat_m = (mesh.look.model.extent() / 4.0) as f32;
    let finest = plain_parts(&mesh.look);
    let crowns = |sides, rings| {
        finest.iter().filter(|part| part.is_foliage()).map(move |part| hull_of(part, sides, rings, repeat_m))
    };
    let with_crowns =
        |look| plain_parts(look).into_iter().filter(|part: &Part| !part.is_foliage()).chain(crowns(9, 6)).collect();
    let mut forms = Vec::from_iter(mesh.levels().iter().map(with_crowns));
    let has_leaves = finest.iter().any(Part::is_foliage);
    let radius_m = mesh.look.model.foot().half.max_element() as f32 * 1.5;
    for (sides, rings) in [(7, 4), (4, 2)] {
        let solid = |part: &Part| {
            // A hull's coordinates would run over the swatches of a model that has no texture of its own.
            let on_one_texel = |hull: Part| Part {
                vertices: hull.vertices.iter().map(|it| Vertex { uv: part.vertices[0].uv, ..*it }).collect(),
                ..hull
            };
            if has_leaves { post(part, radius_m) } else { on_one_texel(hull_of(part, sides, rings / 2, repeat_m)) }
        };
        forms.push(finest.iter().filter(|part| !part.is_foliage()).map(solid).chain(crowns(sides, rings)).collect());
    }
    forms
}

/// The forms of each mesh, by its stem. They are made when a tile first needs them.
pub(super) struct Forms<'a>(HashMap<&'a str, OnceLock<Vec<Vec<Part>>>>);

impl<'a> Forms<'a> {
    pub(super) fn new(meshes: &[&'a Mesh]) -> Self {
        Self(meshes.iter().map(|mesh| (mesh.stem.as_str(), OnceLock::new())).collect())
    }

    /// A mesh's parts, so many forms before its coarsest.
    fn parts(&self, mesh: &Mesh, finer: usize) -> &[Part] {
        let forms = self.0[mesh.stem.as_str()].get_or_init(|| forms_of(mesh));
        &forms[(forms.len() - 1).saturating_sub(finer)]
    }

    /// One part for each material, or more where one would be too large. `cover` is never made coarser.
    pub(super) fn merged(&self, plants: &[Batch<'_>], cover: &[Batch<'_>]) -> Vec<Part> {
        let triangles = |finer: usize| {
            let each = |batch: &Batch<'_>| {
                self.parts(batch.mesh, finer).iter().map(|part| part.indices.len() / 3).sum::<usize>()
            };
            plants.iter().map(|batch| each(batch) * batch.instances.len()).sum::<usize>()
        };
        let finer = (1..8).rev().find(|&finer| triangles(finer) <= TILE_TRIANGLES).unwrap_or(0);
        let mut merged: Vec<Part> = Vec::new();
        for (batch, finer) in plants.iter().map(|it| (it, finer)).chain(cover.iter().map(|it| (it, usize::MAX))) {
            for part in self.parts(batch.mesh, finer) {
                for &(pose, size) in &batch.instances {
                    let has_room = |other: &Part| other.indices.len() < 3 * MESH_TRIANGLES && looks_alike(other, part);
                    let index = merged.iter().rposition(has_room).unwrap_or_else(|| {
                        merged.push(Part {
                            material: part.material,
                            texture: part.texture.clone(),
                            alpha_cutoff: part.alpha_cutoff,
                            ..Part::default()
                        });
                        merged.len() - 1
                    });
                    let all = &mut merged[index];
                    all.indices.extend(part.indices.iter().map(|index| index + all.vertices.len() as u32));
                    all.vertices.extend(part.vertices.iter().map(|vertex| Vertex {
                        position: pose.to_outer(vertex.position.as_dvec3() * size).as_vec3(),
                        normal: pose.rotation.as_quat() * vertex.normal,
                        ..*vertex
                    }));
                }
            }
        }
        merged
    }
}

/// The shapes of one species share their textures, and differ a little in their tints.
fn looks_alike(a: &Part, b: &Part) -> bool {
    let [first, second] = [a, b].map(|part| part.material.map_or(Vec3::ONE, |it| it.base_colour));
    a.texture.as_ref().map(Arc::as_ptr) == b.texture.as_ref().map(Arc::as_ptr)
        && first.distance(second) <= 0.15 * first.length()
}
