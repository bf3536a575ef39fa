//! What the Add menu offers.

use crate::level::extras::Block;
use glam::{DQuat, DVec3};
use uuid::Uuid;

use crate::assets::builtin::BuiltinModel;
use crate::editor::ops::arguments::Place;
use crate::editor::ops::following::Placing;
use crate::editor::ops::spawn::{Spawn, Thing};
use crate::level::placement::Placer;
use crate::render::icons::Icon;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Addition {
    /// A builtin mesh's label and name.
    Shape(&'static str, &'static str),
    Thing(Thing),
    Model(Uuid),
    BuiltinModel(BuiltinModel),
    Block(Block),
    /// By its place among the project's.
    Prefab(usize),
    Terrain,
}

impl Addition {
    pub(crate) const SHAPES: [Self; 5] = [
        Self::Shape("Cube", "cube"),
        Self::Shape("Sphere", "sphere"),
        Self::Shape("Capsule", "capsule"),
        Self::Shape("Floor", "floor"),
        Self::Shape("Emissive Panel", "emissive_panel"),
    ];
    pub(crate) const ENGINE_SHAPES: [Self; 2] =
        [Self::Shape("Near Triangle", "near_triangle"), Self::Shape("Far Triangle", "far_triangle")];
    pub(crate) const LIGHTS: [Self; 4] = [
        Self::Thing(Thing::PointLight),
        Self::Thing(Thing::SpotLight),
        Self::Thing(Thing::DirectionalLight),
        Self::Thing(Thing::ReflectionProbe),
    ];
    pub(crate) const OTHERS: [Self; 5] = [
        Self::Thing(Thing::Camera),
        Self::Thing(Thing::PlayerStart),
        Self::Thing(Thing::Character),
        Self::Thing(Thing::Decal),
        Self::Terrain,
    ];
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Shape(label, _) => label,
            Self::Thing(thing) => thing.name(),
            Self::Model(_) => "Model",
            Self::Block(block) => block.name(),
            Self::Prefab(_) => "Prefab",
            Self::BuiltinModel(builtin) => builtin.name(),
            Self::Terrain => "Terrain…",
        }
    }

    pub(crate) fn icon(self) -> Icon {
        match self {
            Self::Shape(..) | Self::Model(_) | Self::BuiltinModel(_) => Icon::Cube,
            Self::Thing(thing) => {
                [Icon::Sun, Icon::Bulb, Icon::Spot, Icon::Probe, Icon::Camera, Icon::Flag, Icon::Person, Icon::Decal]
                    [thing as usize]
            }
            Self::Block(block) => Icon::of_block(block),
            Self::Prefab(_) => Icon::Prefab,
            Self::Terrain => Icon::Terrain,
        }
    }

    /// Stands it at a point, for a viewer who faces `yaw`. A terrain needs its dialog first, and a prefab its file.
    pub(crate) fn spawn(self, at: DVec3, yaw: f64, placer: Option<Placer>) -> Option<Spawn> {
        let mut spawn = Spawn { at: Some(Place::Scene((at * 1e3).round() / 1e3)), stand: true, ..Spawn::default() };
        spawn.placement = placer.map(|kind| Placing { kind: Some(kind), ..Default::default() });
        // Whole degrees read well in the inspector.
        let facing = |yaw: f64| Some(DQuat::from_rotation_y(yaw.to_degrees().round().to_radians()));
        match self {
            Self::Shape(_, mesh) => spawn.mesh = Some(mesh.into()),
            Self::Model(id) => spawn.model = Some(id.to_string()),
            Self::BuiltinModel(builtin) => spawn.model = Some(builtin.name().into()),
            Self::Thing(thing @ Thing::Character) => {
                (spawn.kind, spawn.rotation) = (Some(thing), facing(yaw + std::f64::consts::PI))
            }
            Self::Thing(thing @ (Thing::Camera | Thing::PlayerStart)) => {
                (spawn.kind, spawn.rotation) = (Some(thing), facing(yaw))
            }
            Self::Thing(thing) => spawn.kind = Some(thing),
            Self::Block(block) => (spawn.block, spawn.placement) = (Some(block), None),
            Self::Prefab(_) => {}
            Self::Terrain => return None,
        }
        Some(spawn)
    }
}
