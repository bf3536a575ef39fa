//! New entities, and standing entities on what is below them.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3, dvec2};
use serde_json::{Value, json};
use uuid::Uuid;

use super::command::{Place, Spawn, Thing};
use super::following::{Placing, underside};
use crate::level::mannequin::mannequin;
use crate::level::schema::new_component;
use crate::level::{Entity, Fault, Level, Role};
use crate::scene::{Scene, SceneInstance};
use crate::space::{Pose, Ray};
use crate::storage::library::AssetLibrary;

impl Thing {
    pub(crate) fn name(self) -> &'static str {
        [
            "Directional Light",
            "Point Light",
            "Spot Light",
            "Reflection Probe",
            "Camera",
            "Player Start",
            "Mannequin",
            "Decal",
        ][self as usize]
    }

    /// Its component, how far it looks down, and how high it stands over the ground.
    fn recipe(self) -> (&'static str, Value, f64, f64) {
        match self {
            Self::DirectionalLight => ("DirectionalLight", json!({"intensity": 1}), 0.8, 5.0),
            Self::PointLight => ("PointLight", json!({"intensity": 30, "color": [1, 0.75, 0.45]}), 0.0, 2.0),
            Self::SpotLight => (
                "SpotLight",
                json!({"intensity": 120, "inner_radians": 0.35, "outer_radians": 0.6}),
                std::f64::consts::FRAC_PI_2,
                4.0,
            ),
            Self::ReflectionProbe => ("ReflectionProbe", json!({}), 0.0, 1.5),
            Self::Camera => ("Camera", json!({}), 0.0, 1.7),
            Self::PlayerStart | Self::Character | Self::Decal => ("PlayerStart", json!({}), 0.0, 0.0),
        }
    }
}

/// "Emissive Panel" for `emissive_panel`.
pub(crate) fn mesh_title(mesh: &str) -> String {
    let capital =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    mesh.split('_').map(capital).collect::<Vec<_>>().join(" ")
}

pub(crate) fn point_of(level: &Level, place: Place, terrain: Option<&str>) -> Result<DVec3, Fault> {
    match place {
        Place::Scene(point) => Ok(point),
        Place::Ground([x, z]) => {
            let (_, pose, terrain) = level.find_terrain(terrain)?;
            let height =
                terrain.drawn_height_at(dvec2(x, z)).ok_or_else(|| Fault::at("at", "is outside the terrain"))?;
            Ok(pose.to_outer(DVec3::new(x, height, z)))
        }
    }
}

pub(crate) fn spawn(level: &mut Level, assets: &AssetLibrary, command: &Spawn) -> Result<Uuid, Fault> {
    let at = command.at.map_or(Ok(DVec3::ZERO), |place| point_of(level, place, command.terrain.as_deref()))?;
    let name = |usual: &str| command.name.clone().unwrap_or_else(|| level.fresh_name(usual));
    let entity = |usual: &str, component: &str, fields: Value| {
        Entity::new(
            &name(usual),
            None,
            vec![new_component("Transform", json!({})), new_component(component, json!({}))],
        )?
        .with_fields(component, &fields.into())
    };
    let (entity, tilt, lift_m) = match (&command.mesh, &command.model, command.kind) {
        (Some(mesh), None, None) => {
            let glow = if mesh == "emissive_panel" { [3.0, 2.4, 1.5, 1.0] } else { [0.0; 4] };
            (
                entity(
                    &mesh_title(mesh),
                    "MeshRenderer",
                    json!({"mesh": {"name": mesh}, "material": {"emissive": glow}}),
                )?,
                0.0,
                None,
            )
        }
        (None, Some(model), None) => {
            let asset = assets.find(model)?;
            let material = asset.model().map_err(Fault::new)?.factors.to_material(&asset.name);
            // A model's origin is where its maker meant the ground to be.
            (
                entity(
                    &asset.name,
                    "MeshRenderer",
                    json!({"mesh": {"id": asset.id, "name": asset.name}, "material": material}),
                )?,
                0.0,
                Some(0.0),
            )
        }
        (None, None, Some(Thing::Character)) => {
            let root = level.adopt(mannequin(&name(Thing::Character.name()))?)?[0];
            let root = level.find(&root.to_string())?.clone();
            let hips = root.transform.pose.position;
            level.place(&root, Pose { position: at + hips, rotation: turn(command)? })?;
            if let Some(placing) = command.placement {
                level.put(placing.onto(level.find(&root.id.to_string())?, hips.y)?)?;
            }
            return Ok(root.id);
        }
        (None, None, Some(Thing::Decal)) => {
            let entity = Entity::new(&name(Thing::Decal.name()), None, vec![new_component("Transform", json!({}))])?;
            (entity.with_extra("decal", json!(super::decals::NEW))?, 0.0, Some(0.0))
        }
        (None, None, Some(thing)) => {
            let (component, fields, tilt, lift_m) = thing.recipe();
            (entity(thing.name(), component, fields)?, tilt, Some(lift_m))
        }
        _ => return Err(Fault::new("spawn needs exactly one of mesh, model and kind")),
    };
    let scale = command.scale.unwrap_or(if entity.decal().is_some() { DVec3::new(8.0, 1.0, 8.0) } else { DVec3::ONE });
    let entity = entity.with_fields("Transform", &json!({"scale": scale}).into())?;
    let mut pose = Pose { position: at, rotation: turn(command)? * DQuat::from_rotation_x(-tilt) };
    if command.stand {
        let body = || SceneInstance::new(entity.clone().into(), pose, assets).body;
        // A floor gets a finger's width, or it would flicker against level ground.
        pose.position.y += lift_m.or_else(|| Some((at.y - body()?.bounds.min.y).max(0.02))).unwrap_or_default();
    }
    let (id, entity) = (entity.id, entity.posed(pose)?);
    // A decal lies on the ground whatever its height, and its icon should be there too.
    let placing = command.placement.or(entity.decal().map(|_| Default::default()));
    level.put(placing.map_or_else(|| Ok(entity.clone()), |placing| placing.onto(&entity, pose.position.y - at.y))?)?;
    Ok(id)
}

fn turn(command: &Spawn) -> Result<DQuat, Fault> {
    command.rotation.map_or(Ok(DQuat::IDENTITY), unit_rotation)
}

pub(crate) fn unit_rotation(rotation: DQuat) -> Result<DQuat, Fault> {
    glam::DVec4::from(rotation)
        .try_normalize()
        .map(DQuat::from_vec4)
        .ok_or_else(|| Fault::at("rotation", "must not be zero"))
}

/// Moves each entity straight down onto a terrain or a prop, or up if it is under the ground. A rig
/// moves as one.
pub(crate) fn drop_to_ground(level: &mut Level, assets: &AssetLibrary, ids: &BTreeSet<Uuid>) -> Result<(), Fault> {
    let scene = Scene::new(level, assets);
    let (mut lowest, mut moving) = (std::collections::HashMap::new(), BTreeSet::new());
    let movers: BTreeSet<_> =
        level.movers(ids).iter().filter(|entity| entity.role != Role::Terrain).map(|entity| entity.id).collect();
    for instance in &scene.instances {
        if let Some(mover) = level.carriers(&instance.entity).find(|link| movers.contains(&link.id)) {
            let bottom = instance.body.as_ref().map_or(instance.pose.position.y, |body| body.lowest(instance.pose));
            lowest.entry(mover.id).and_modify(|low: &mut f64| *low = low.min(bottom)).or_insert(bottom);
            moving.insert(instance.entity.id);
        }
    }
    let others: Vec<_> = scene.instances.iter().filter(|instance| !moving.contains(&instance.entity.id)).collect();
    let mut dropped = 0;
    for instance in scene.instances.iter().filter(|instance| movers.contains(&instance.entity.id)) {
        let (bottom, from) = (lowest[&instance.entity.id], instance.pose.position);
        let down = Ray { from: from.with_y(from.y.max(bottom) + 0.01), direction: DVec3::NEG_Y };
        let ground = level.ray_on_ground(down).or_else(|| level.ray_on_ground(Ray { direction: DVec3::Y, ..down }));
        let props = others.iter().filter_map(|other| other.ray_on_top(down)).map(|distance| down.at(distance).y);
        let (prop, ground) = (props.reduce(f64::max), ground.map(|hit| hit.point.y));
        if instance.entity.placement().is_some() && instance.entity.joint.is_none() && ground > prop {
            // Its placer says which ground it stands on.
            let standing = Placing { offset: Some(underside(&instance.entity, assets).1), ..Default::default() };
            level.put(standing.onto(&instance.entity, 0.0)?)?;
            dropped += 1;
        } else if let Some(rest) = prop.into_iter().chain(ground).reduce(f64::max) {
            level.place(&instance.entity, Pose { position: from + DVec3::Y * (rest - bottom), ..instance.pose })?;
            dropped += 1;
        }
    }
    if dropped == 0 { Err(Fault::new("there is no ground or prop under it to drop onto")) } else { Ok(()) }
}
