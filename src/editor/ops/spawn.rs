//! The `spawn` op.

use crate::assets::builtin::BuiltinModel;
use crate::level::extras::Block;
use crate::storage::prefab::Prefab;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::arguments::{Place, point_of, unit_rotation};
use super::following::Placing;
use crate::level::mannequin::mannequin;
use crate::level::schema::new_component;
use crate::level::{Entity, Fault, Level};
use crate::scene::SceneInstance;
use crate::space::Pose;
use crate::storage::library::AssetLibrary;

/// What can be added besides a mesh or a terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Thing {
    DirectionalLight,
    PointLight,
    SpotLight,
    ReflectionProbe,
    Camera,
    PlayerStart,
    Character,
    Decal,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spawn {
    pub name: Option<String>,
    /// A builtin's name.
    pub mesh: Option<String>,
    /// A built-in model's name, the UUID or name of one in the catalog, or a file.
    pub model: Option<String>,
    pub kind: Option<Thing>,
    /// Its `scale` is its size in metres.
    pub block: Option<Block>,
    pub prefab: Option<std::path::PathBuf>,
    pub at: Option<Place>,
    pub terrain: Option<String>,
    pub rotation: Option<DQuat>,
    pub scale: Option<DVec3>,
    /// Lifts it to stand on `at`, rather than be centred there.
    pub stand: bool,
    #[serde(deserialize_with = "Placing::read")]
    pub placement: Option<Placing>,
}

impl Thing {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::DirectionalLight => "Directional Light",
            Self::PointLight => "Point Light",
            Self::SpotLight => "Spot Light",
            Self::ReflectionProbe => "Reflection Probe",
            Self::Camera => "Camera",
            Self::PlayerStart => "Player Start",
            Self::Character => "Mannequin",
            Self::Decal => "Decal",
        }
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

pub(crate) fn spawn(level: &mut Level, assets: &AssetLibrary, edit: &Spawn) -> Result<Uuid, Fault> {
    let at = edit.at.map_or(Ok(DVec3::ZERO), |place| point_of(level, place, edit.terrain.as_deref()))?;
    let name = |usual: &str| edit.name.clone().unwrap_or_else(|| level.fresh_name(usual));
    let entity = |usual: &str, component: &str, fields: Value| {
        Entity::new(
            &name(usual),
            None,
            vec![new_component("Transform", json!({})), new_component(component, json!({}))],
        )?
        .with_fields(component, &fields.into())
    };
    let sources =
        [edit.mesh.is_some(), edit.model.is_some(), edit.kind.is_some(), edit.block.is_some(), edit.prefab.is_some()];
    if sources.into_iter().filter(|&is_given| is_given).count() != 1 {
        return Err(Fault::new("spawn needs exactly one of mesh, model, kind, block and prefab"));
    }
    let prefab = edit.prefab.as_deref().map(Prefab::read).transpose().map_err(Fault::new)?;
    let (entity, tilt, lift_m) = match (&edit.mesh, &edit.model, edit.kind) {
        _ if let Some(prefab) = &prefab => (Entity::new_group(&name(&prefab.link.name), None)?, 0.0, Some(0.0)),
        _ if let Some(block) = edit.block => {
            let half_m = edit.scale.unwrap_or(block.usual_size()).y / 2.0;
            (new_block(level, assets, &name(block.name()), block)?, 0.0, Some(half_m))
        }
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
            let asset = assets.find_in(level, model)?;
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
            level.place(&root, Pose { position: at + hips, rotation: turn(edit)? })?;
            if let Some(placing) = edit.placement {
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
        _ => unreachable!("it has exactly one source"),
    };
    let scale = edit.scale.or(edit.block.map(Block::usual_size)).unwrap_or(if entity.decal().is_some() {
        DVec3::new(8.0, 1.0, 8.0)
    } else {
        DVec3::ONE
    });
    let entity = entity.with_fields("Transform", &json!({"scale": scale}).into())?;
    let mut pose = Pose { position: at, rotation: turn(edit)? * DQuat::from_rotation_x(-tilt) };
    if edit.stand {
        let body = || SceneInstance::new(entity.clone().into(), pose, assets).body;
        // A floor gets a finger's width, or it would flicker against level ground.
        pose.position.y += lift_m.or_else(|| Some((at.y - body()?.bounds.min.y).max(0.02))).unwrap_or_default();
    }
    let id = entity.id;
    let entity = entity.posed(pose)?;
    // A decal lies on the ground whatever its height, and its icon should be there too.
    let placing = edit.placement.or(entity.decal().map(|_| Default::default()));
    level.put_whole(
        placing.map_or_else(|| Ok(entity.clone()), |placing| placing.onto(&entity, pose.position.y - at.y))?,
    )?;
    if let Some(prefab) = prefab {
        super::prefabs::fill(level, assets, id, &prefab)?;
    }
    Ok(id)
}

fn new_block(level: &Level, assets: &AssetLibrary, name: &str, block: Block) -> Result<Entity, Fault> {
    let components = || ["Transform", "MeshRenderer"].map(|it| new_component(it, json!({}))).into();
    let of_model = |model: BuiltinModel| {
        let asset = assets.find_in(level, model.name())?;
        let material = asset.model().map_err(Fault::new)?.factors.to_material(&asset.name);
        let fields = json!({"mesh": {"id": asset.id, "name": asset.name}, "material": material});
        Entity::new(name, None, components())?.with_fields("MeshRenderer", &fields.into())
    };
    let entity = match block {
        Block::Box => Entity::new(name, None, components())?,
        Block::Wedge => of_model(BuiltinModel::Wedge)?,
        Block::Cylinder => of_model(BuiltinModel::Cylinder)?,
        Block::Stairs | Block::Doorway => Entity::new_group(name, None)?,
    };
    let grey = json!({"material": {"base_color": [0.42, 0.42, 0.44, 1], "roughness": 0.85}});
    entity.with_fields("MeshRenderer", &grey.into())?.with_extra("block", json!(block))
}

fn turn(edit: &Spawn) -> Result<DQuat, Fault> {
    edit.rotation.map_or(Ok(DQuat::IDENTITY), unit_rotation)
}

impl Spawn {
    /// What it adds, for the history.
    pub(super) fn title(&self) -> &'static str {
        let file = if self.prefab.is_some() {
            "Prefab"
        } else if self.model.is_some() {
            "Model"
        } else {
            "Mesh"
        };
        self.block.map(Block::name).or(self.kind.map(Thing::name)).unwrap_or(file)
    }
}
