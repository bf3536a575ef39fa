//! Every change that can be made to a level. The window and scripts make the same ones.

use super::aligning::{Axis, Edge};
use super::groups::Group;
use super::prefabs::UpdatePrefab;
use super::recipes::AddRecipe;
use super::routes::{Route, TraceRiver};
use super::stack::DuplicateFeature;
use crate::terrain::network::Refit;
use std::path::PathBuf;

use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::arguments::{Place, Several};
use super::decals::SetDecal;
use super::erode::Erode;
use super::features::{AddFeature, FeatureRef, SetFeature};
use super::following::SetPlacement;
use super::growth::{AddArea, Split};
use super::import::Import;
use super::instances::{InstanceRef, SetInstance};
use super::landscape::{AddTerrain, Generate, SetWater};
use super::masks::{ImportMask, ImportSplat};
use super::models::SetModel;
use super::paint::{AutoPaintEdit, SetReference};
use super::palette::SetClass;
use super::scatter::{ConvertScatter, ScatterEdit};
use super::spawn::Spawn;
use super::species::SetSpecies;
use super::strokes::StrokeEdit;
use super::sun::{SetHaze, SetSun};
use crate::level::joint::JointKind;
use crate::storage::library::ModelSource;

/// A variant's name in snake case is its op in a script. `terrain`, `entity` and `parent` are a name or a UUID.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Edit {
    Stroke(StrokeEdit),
    Generate(Generate),
    AddArea(AddArea),
    RemoveArea(AddArea),
    Split(Split),
    Erode(Erode),
    AddFeature(AddFeature),
    SetFeature(SetFeature),
    DuplicateFeature(DuplicateFeature),
    Route(Route),
    TraceRiver(TraceRiver),
    AddRecipe(AddRecipe),
    BakeFeature(FeatureRef),
    DeleteFeature(FeatureRef),
    MergeSculpt {
        terrain: Option<String>,
    },
    SetClass(SetClass),
    AutoPaint(AutoPaintEdit),
    SetWater(SetWater),
    SetSun(SetSun),
    SetHaze(SetHaze),
    EvenGrade(FeatureRef),
    SetReference(SetReference),
    Scatter(ScatterEdit),
    ConvertScatter(ConvertScatter),
    SetSpecies(SetSpecies),
    SetInstance(SetInstance),
    DeleteInstance(InstanceRef),
    SetPlacement(SetPlacement),
    SetDecal(SetDecal),
    SetModel(SetModel),

    AddTerrain(AddTerrain),
    Import(Import),
    ImportMask(ImportMask),
    ImportSplat(ImportSplat),
    /// What `diff --patch` wrote.
    Patch {
        file: PathBuf,
    },
    Resample {
        terrain: Option<String>,
        spacing: f64,
    },
    Resize {
        terrain: Option<String>,
        width: Option<f64>,
        height_scale: Option<f64>,
    },
    Crop {
        terrain: Option<String>,
        min: DVec2,
        max: DVec2,
    },
    Set {
        entity: String,
        component: String,
        fields: Map<String, Value>,
    },
    SetWorld {
        fields: Map<String, Value>,
    },
    SetStartupCamera {
        entity: Option<String>,
    },
    /// With no entity, it names the level.
    Rename {
        entity: Option<String>,
        name: String,
    },
    Spawn(Spawn),
    /// Sets the Transform, which a joint clamps.
    Transform {
        entity: String,
        translation: Option<DVec3>,
        rotation: Option<DQuat>,
        scale: Option<DVec3>,
    },
    /// Moves in the scene frame, and takes a joint's rest pose along.
    Place {
        entity: String,
        position: Option<DVec3>,
        rotation: Option<DQuat>,
    },
    Drop {
        entity: Several,
    },
    Regroup {
        entity: Several,
        parent: Option<String>,
    },
    Group(Group),
    Ungroup {
        entity: Several,
    },
    UpdatePrefab(UpdatePrefab),
    Align {
        entity: Several,
        axis: Axis,
        #[serde(default)]
        to: Edge,
    },
    Distribute {
        entity: Several,
        axis: Axis,
    },
    Duplicate {
        entity: Several,
        #[serde(default)]
        offset: DVec3,
    },
    Delete {
        entity: Several,
    },
    Paste {
        entities: Vec<Value>,
        #[serde(default)]
        models: Vec<ModelSource>,
        at: Option<Place>,
    },

    AddJoint {
        entity: Several,
        kind: JointKind,
    },
    RemoveJoint {
        entity: Several,
    },
    Pose {
        entity: String,
        values: Vec<f64>,
    },
    SetRest {
        entity: Several,
    },
    ReturnToRest {
        entity: Several,
    },
    MirrorPose {
        entity: String,
        #[serde(default)]
        swap: bool,
    },
}

impl Edit {
    /// Whether it may depend on the finished ground, which must then be derived first.
    pub(crate) fn reads_ground(&self) -> bool {
        match self {
            Self::AddFeature(feature) => feature.reads_ground(),
            Self::SetFeature(feature) => feature.reads_ground(),
            Self::DuplicateFeature(_) | Self::DeleteFeature(_) | Self::AddRecipe(_) => false,
            Self::SetWater(_) | Self::SetSun(_) | Self::SetHaze(_) | Self::SetSpecies(_) => false,
            _ => true,
        }
    }

    /// What is fitted to the land that it leaves. Some edits promise to leave the roads, or all the ground, as it is.
    pub(super) fn refits(&self) -> Option<Refit> {
        match self {
            Self::BakeFeature(_) => None,
            Self::Erode(_) => Some(Refit::Lakes),
            _ => Some(Refit::All),
        }
    }

    /// What the Edit menu calls the step.
    pub(crate) fn label(&self) -> String {
        let label = match self {
            Self::Stroke(stroke) => stroke.tool.name(),

            Self::Generate(_) => "Generate Ground",
            Self::RemoveArea(_) => "Remove Area",
            Self::AddArea(_) => "Add Area",
            Self::Split(Split { on: true, .. }) => "Split into Areas",
            Self::Split(_) => "Join Areas",
            Self::Erode(_) => "Erode",
            Self::AddFeature(feature) => return feature.label(),
            Self::SetFeature(_) => "Edit Feature",
            Self::DuplicateFeature(_) => "Duplicate Feature",
            Self::Route(_) => "Route Between",
            Self::TraceRiver(_) => "Trace River",
            Self::AddRecipe(_) => "Add Recipe",
            Self::BakeFeature(_) => "Bake Feature",
            Self::DeleteFeature(_) => "Delete Feature",
            Self::MergeSculpt { .. } => "Merge Sculpting",
            Self::SetClass(_) => "Edit Palette",
            Self::AutoPaint(_) => "Auto-Paint",
            Self::SetSun(_) => "Move Sun",
            Self::EvenGrade(_) => "Even Grade",
            Self::SetWater(_) => "Edit Water",
            Self::SetReference(_) => "Edit Reference Image",
            Self::Scatter(scatter) if scatter.erase => "Erase Scatter",
            Self::Scatter(_) => "Scatter",
            Self::ConvertScatter(_) => "Convert Scatter",
            Self::SetSpecies(_) => "Edit Species",
            Self::SetInstance(_) => "Edit Instance",
            Self::DeleteInstance(_) => "Delete Instance",
            Self::SetHaze(_) => "Edit Haze",
            Self::SetPlacement(_) => "Edit Placement",
            Self::SetDecal(_) => "Edit Decal",
            Self::SetModel(_) => "Edit Model Settings",
            Self::AddTerrain(_) => "Create Terrain",
            Self::Set { component, .. } => return format!("Edit {component}"),
            Self::SetWorld { .. } | Self::SetStartupCamera { .. } => "Edit World Settings",
            Self::Rename { .. } => "Rename",
            Self::Import(_) => "Import Heightmap",
            Self::ImportMask(_) => "Import Mask",
            Self::ImportSplat(_) => "Import Splat Map",
            Self::Patch { .. } => "Patch",
            Self::Resample { .. } => "Resample",
            Self::Resize { .. } => "Resize",
            Self::Crop { .. } => "Crop",
            Self::Spawn(spawn) => return format!("Add {}", spawn.title()),
            Self::Transform { .. } | Self::Place { .. } => "Transform",
            Self::Drop { .. } => "Drop to Ground",
            Self::Regroup { .. } => "Regroup",
            Self::Group(_) => "Group",
            Self::Ungroup { .. } => "Ungroup",
            Self::UpdatePrefab(_) => "Update Prefab",
            Self::Align { .. } => "Align",
            Self::Distribute { .. } => "Distribute",
            Self::Duplicate { .. } => "Duplicate",
            Self::Delete { .. } => "Delete",
            Self::Paste { .. } => "Paste",
            Self::AddJoint { .. } => "Add Joint",
            Self::RemoveJoint { .. } => "Remove Joint",
            Self::Pose { .. } => "Pose",
            Self::SetRest { .. } => "Set Rest Pose",
            Self::ReturnToRest { .. } => "Return to Rest",
            Self::MirrorPose { .. } => "Mirror Pose",
        };
        label.to_owned()
    }
}
