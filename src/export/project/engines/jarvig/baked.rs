//! A mesh as the engine draws it: a GLB of one material with a JPEG, its entry in the catalog, and its entity.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::assets::model::{Model, Part, Texture};
use crate::export::gltf;
use crate::export::look::Look;
use crate::export::pictures::{Picture, Pictures};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::level::schema::new_component;
use crate::level::{Entity, Json};
use crate::space::Pose;
use crate::storage::catalog;
use crate::storage::models::atlas;

/// An id that follows from a name alone. It has the form of the engine's own, so that opening the project in
/// Landwright leaves its file as it is.
pub(super) fn stable_id(name: &str) -> Uuid {
    uuid::Builder::from_random_bytes(xxhash_rust::xxh3::xxh3_128(name.as_bytes()).to_be_bytes()).into_uuid()
}

/// An entity with a Transform and one more component.
pub(super) fn entity(id: Uuid, name: &str, pose: Pose, scale: DVec3, component: Json) -> Result<Entity> {
    let transform =
        new_component("Transform", json!({"translation": pose.position, "rotation": pose.rotation, "scale": scale}));
    let mut json = Json::from(json!({"uuid": id, "name": name, "parent_uuid": null}));
    json.set("components", Json::List(vec![transform, component]));
    Ok(Entity::read(json)?)
}

/// A JPEG has no alpha, so the gaps between leaves become the shade behind them.
fn solid_jpeg(texture: &Texture, alpha_cutoff: f32) -> Picture {
    let mut solid = Texture::from(image::DynamicImage::from(atlas::opaque(texture, alpha_cutoff)));
    for (pixel, own) in solid.pixels.iter_mut().zip(&texture.pixels) {
        if f32::from(own[3]) < alpha_cutoff * 255.0 {
            *pixel = pixel.map(|channel| channel - channel / 4);
        }
    }
    Picture::jpeg(&solid)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Baked {
    /// Its entry in the catalog.
    pub asset: Value,
    material: Value,
}

impl Baked {
    /// `part` has no vertex colours. `pictures` keeps its texture until it is dropped.
    pub(super) fn write(files: &mut Files<'_>, pictures: &Pictures, stem: &str, part: Part) -> Result<Self> {
        let Part { vertices, indices, mut material, texture, sampling, alpha_cutoff, maps, .. } = part;
        if let Some(texture) = &texture {
            pictures.encoded_by(texture, |texture| solid_jpeg(texture, alpha_cutoff));
        }
        if let Some(material) = &mut material {
            material.emissive = Vec3::ZERO;
            // Without the map that scales it, it would be all metal.
            material.metallic *= f32::from(maps.metallic_roughness.is_none());
        }
        let look =
            Look::of(Model::new(vec![Part { vertices, indices, material, texture, sampling, ..Part::default() }]));
        let glb = gltf::file_of(pictures, [(stem.to_owned(), &look)])?;
        let source = format!("Content/Meshes/{stem}.glb");
        files.add(&source, &glb)?;
        let asset = catalog::entry(stable_id(stem), stem, &source, &glb, &look.model);
        Ok(Self { asset, material: look.model.factors.to_material(stem) })
    }

    /// `identity` tells it from any other entity with this mesh.
    pub(super) fn entity(&self, name: &str, identity: &str, pose: Pose, casts_shadows: bool) -> Result<Entity> {
        let mesh = json!({"scheme": "jarvig.asset", "id": self.asset["id"], "name": self.asset["name"]});
        let mut renderer =
            new_component("MeshRenderer", json!({"cast_shadows": casts_shadows, "material": self.material}));
        renderer.set("mesh", mesh);
        entity(stable_id(&format!("{identity} {}", self.asset["id"])), name, pose, DVec3::ONE, renderer)
    }
}
