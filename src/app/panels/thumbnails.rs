//! Small pictures of prefabs, stamps and recipes. Each is drawn in the background, once.

use std::sync::Arc;

use egui::{TextureHandle, Ui};
use glam::{DVec2, DVec3, IVec2, Mat3, dvec2, dvec3};

use crate::app::tools::tiles::drawn_once;
use crate::assets::model::{Model, Part, Texture};
use crate::assets::raster;
use crate::editor::sample;
use crate::grid::SampleRect;
use crate::level::{Level, TerrainPlan};
use crate::scene::Scene;
use crate::storage::library::AssetLibrary;
use crate::storage::prefab::Prefab;
use crate::storage::recipe::Builtin;
use crate::terrain::query::minimap::MinimapCache;
use crate::terrain::stack::stamp::Form;

const SIDE: u32 = 96;

pub(super) fn of_prefab(ui: &Ui, assets: &Arc<AssetLibrary>, prefab: &Arc<Prefab>) -> Option<TextureHandle> {
    let (assets, own) = (assets.clone(), prefab.clone());
    drawn_once(ui, ("prefab thumbnail", &prefab.link.hash), move || {
        let mut level = Level::new("Prefab").ok()?;
        level.adopt(own.entities.clone()).ok()?;
        let mut parts = Vec::new();
        for instance in Scene::new(&level, &assets).instances() {
            let Some((body, solid)) = instance.body.as_ref().zip(instance.solid()) else { continue };
            for part in &body.model.parts {
                let material = part.material.filter(|_| solid.own_material && instance.entity.block().is_none());
                let mut part = Part { material: material.or(Some(solid.material)), ..part.clone() };
                for vertex in &mut part.vertices {
                    vertex.position = instance.pose.to_outer(vertex.position.as_dvec3() * body.scale).as_vec3();
                    vertex.normal = (instance.pose.rotation * (vertex.normal.as_dvec3() / body.scale))
                        .normalize_or_zero()
                        .as_vec3();
                }
                parts.push(part);
            }
        }
        let view = Mat3::from_rotation_x(0.45) * Mat3::from_rotation_y(-0.6);
        (!parts.is_empty()).then(|| raster::portrait(&Model::new(parts), view, SIDE as i32))
    })
}

/// Shaded relief, lit from the north-west.
pub(super) fn of_stamp(ui: &Ui, form: Form) -> Option<TextureHandle> {
    drawn_once(ui, ("stamp thumbnail", form as u8), move || {
        let pixel = |index: u32| {
            let at = dvec2((index % SIDE).into(), (index / SIDE).into()) / f64::from(SIDE) * 2.0 - 1.0;
            let slope = |step: DVec2| (form.height(at + step * 0.02) - form.height(at - step * 0.02)) / 0.06;
            let light = dvec3(-slope(DVec2::X), 1.0, -slope(DVec2::Y)).normalize().dot(dvec3(-0.5, 0.7, -0.5));
            let [red, green, blue] = (DVec3::new(215.0, 205.0, 185.0) * (0.25 + 0.75 * light.max(0.0))).to_array();
            [red as u8, green as u8, blue as u8, 255]
        };
        Some(Texture { size: [SIDE; 2], pixels: (0..SIDE * SIDE).map(pixel).collect() })
    })
}

/// The minimap of the recipe's own land, on a coarse grid.
pub(super) fn of_recipe(ui: &Ui, recipe: &'static Builtin) -> Option<TextureHandle> {
    drawn_once(ui, ("recipe thumbnail", recipe.name), move || {
        let plan = TerrainPlan { size_m: DVec2::splat(Builtin::SIDE_M), spacing_m: 8.0, chunk_m: 512.0, height_m: 0.0 };
        let editor = sample::from_recipe("Thumbnail", plan, recipe.name).ok()?;
        let (entity, terrain) = editor.level().terrain_entity(editor.level().find_terrain(None).ok()?.0).ok()?;
        let colours = Vec::from_iter(
            editor.assets.pictures.ground_materials(entity).iter().map(|it| it.known_colour().to_array()),
        );
        let map = MinimapCache::new(terrain);
        let size = map.sizes().next()?;
        Some(Texture {
            size: size.as_uvec2().into(),
            pixels: map.picture(0, SampleRect { min: IVec2::ZERO, max: size }, &colours),
        })
    })
}
