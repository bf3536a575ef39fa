//! A model as an export names it, shared by all that show it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3Swizzles};

use super::names::{digest, digest_of_slice, stem};
use crate::assets::detail::levels_of;
use crate::assets::model::{Model, Part, Texture};
use crate::export::look::Look;
use crate::space::{Bounds, Pose};
use crate::storage::models::atlas::without_vertex_colours;

pub(super) struct Mesh {
    pub name: String,
    /// The name of its files.
    pub stem: String,
    pub look: Look,
    /// A hash of its triangles and materials.
    pub digest: u64,
    levels: OnceLock<Vec<Look>>,
}

/// The copies of one mesh in a tile: the pose of each in the tile's frame, and its size.
pub(super) struct Batch<'a> {
    pub mesh: &'a Mesh,
    pub instances: Vec<(Pose, f64)>,
}

/// Hashes models. A texture is read once, however many of them share it.
#[derive(Default)]
pub(super) struct Digests(HashMap<usize, (Arc<Texture>, u64)>);

impl Digests {
    pub(super) fn of_texture(&mut self, texture: &Arc<Texture>) -> u64 {
        let hashed = || (texture.clone(), digest((texture.size, digest_of_slice(&texture.pixels))));
        self.0.entry(Arc::as_ptr(texture).addr()).or_insert_with(hashed).1
    }

    fn of_model(&mut self, model: &Model) -> u64 {
        let others = model.coarser.iter().map(Arc::as_ref).chain(model.collision.as_deref());
        let others = Vec::from_iter(others.map(|other| self.of_model(other)));
        let of_part = |part: &Part| {
            let maps = part.maps.all().map(|map| map.map(|it| (digest_of_slice(&it.file), it.strength, it.uv_set)));
            let texture = part.texture.as_ref().map(|texture| self.of_texture(texture));
            let shape = [digest_of_slice(&part.vertices), digest_of_slice(&part.indices)];
            digest((shape, texture, maps, part.material, part.sampling, part.alpha_cutoff, part.opacity))
        };
        digest((Vec::from_iter(model.parts.iter().map(of_part)), others, model.factors))
    }
}

impl Mesh {
    /// `identity` tells it from others of that name, and must stay the same when it is edited.
    pub(super) fn new(name: &str, identity: impl Debug, look: Look, digests: &mut Digests) -> Self {
        let digest = digest((digests.of_model(&look.model), look.material, look.own_material));
        Self { name: name.into(), stem: stem(name, identity), look, digest, levels: OnceLock::new() }
    }

    /// Its levels of detail, from the finest.
    pub(super) fn levels(&self) -> &[Look] {
        self.levels.get_or_init(|| {
            let coarser = levels_of(&self.look.model).into_iter().filter(|level| level.triangle_count() > 0);
            std::iter::once(self.look.clone()).chain(coarser.map(|level| self.look.on(level))).collect()
        })
    }

    /// How far away a plant of it is still worth drawing.
    pub(super) fn view_range_m(&self) -> f64 {
        (self.look.model.extent() * 100.0).clamp(60.0, 1500.0).round()
    }

    /// The radius and the height of a post at its origin that blocks the player as its plants do, if they do.
    pub(super) fn trunk_m(&self) -> Option<[f64; 2]> {
        let bounds = Bounds::of(self.look.model.obstacle().iter().flatten().copied())?;
        Some([bounds.half().xz().min_element(), bounds.max.y])
    }

    /// The triangles that the player meets in a prop of it.
    pub(super) fn collision(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.look.model.collision.as_deref().unwrap_or(&self.look.model).triangles()
    }
}

/// A look's parts with their final factors, for a program that shows no vertex colours.
pub(super) fn plain_parts(look: &Look) -> Vec<Part> {
    let plain = |part: &Part| {
        let (surface, material) = look.surface(part);
        let Part { vertices, indices, .. } = part.clone();
        without_vertex_colours(&Part { vertices, indices, material: Some(material), ..surface.clone() })
    };
    look.parts().map(plain).collect()
}
