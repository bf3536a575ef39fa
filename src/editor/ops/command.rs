//! Everything that the window or a script can ask of a level.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};
use serde::Deserialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::decals::SetDecal;
use super::erode::ErodeCommand;
use super::features::{AddFeature, FeatureRef, SetFeature};
use super::following::{Placing, SetPlacement};
use super::growth::{AddArea, Split};
use super::landscape::{Generate, SetWater};
use super::paint::{AutoPaintCommand, SetClass, SetReference};
use super::scatter::{ConvertScatter, ScatterCommand};
use super::strokes::StrokeCommand;
use super::sun::SetSun;
use super::transfer::Destination;
use crate::level::joint::JointKind;
use crate::level::{Fault, Level, TerrainPlan};
use crate::storage::heightmap::{ImportOptions, Imported};
use crate::terrain::sample_window::SampleWindow;
use crate::tools::stroke::Brush;

/// `terrain`, `entity` and `parent` are a name or a UUID.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Command {
    Undo {},
    Redo {},

    Probe {
        terrain: Option<String>,
        at: DVec2,
    },
    Ray {
        terrain: Option<String>,
        from: DVec3,
        dir: DVec3,
    },
    Where {
        entity: String,
    },
    Measure {
        terrain: Option<String>,
        from: DVec2,
        to: DVec2,
    },
    Features {
        terrain: Option<String>,
    },
    Scattered {
        terrain: Option<String>,
    },
    /// Changes what is drawn, and not the level.
    FlatView {
        on: bool,
    },
    Copy {
        entity: Several,
    },
    Play {
        from: Option<Place>,
        walk: Option<DVec2>,
        seconds: f64,
        #[serde(default)]
        run: bool,
        #[serde(default)]
        jump: bool,
    },

    Stroke(StrokeCommand),
    /// A stroke of the brush in hand.
    #[serde(skip)]
    Draw {
        terrain: Uuid,
        brush: Brush,
        points: Vec<DVec2>,
    },
    Generate(Generate),
    AddArea(AddArea),
    RemoveArea(AddArea),
    Split(Split),
    Erode(ErodeCommand),
    AddFeature(AddFeature),
    SetFeature(SetFeature),
    BakeFeature(FeatureRef),
    DeleteFeature(FeatureRef),
    MergeSculpt {
        terrain: Option<String>,
    },
    SetClass(SetClass),
    AutoPaint(AutoPaintCommand),
    SetWater(SetWater),
    SetSun(SetSun),
    EvenGrade(FeatureRef),
    SetReference(SetReference),
    Scatter(ScatterCommand),
    ConvertScatter(ConvertScatter),
    SetPlacement(SetPlacement),
    SetDecal(SetDecal),

    AddTerrain(AddTerrain),
    /// With `replace`, the heights go into that terrain.
    Import {
        file: PathBuf,
        name: Option<String>,
        replace: Option<String>,
        #[serde(default)]
        options: ImportOptions,
    },
    /// An import that has been read already, off the UI thread.
    #[serde(skip)]
    Receive(Arc<Imported>, Destination),
    ImportMask {
        terrain: Option<String>,
        file: PathBuf,
        class: u8,
        threshold: Option<f64>,
    },
    #[serde(skip)]
    PaintMask {
        terrain: Option<String>,
        mask: Arc<SampleWindow<f32>>,
        class: u8,
        threshold: f64,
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
        models: Vec<crate::storage::library::ModelSource>,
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

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a name or a UUID, or a list of them")]
pub(crate) enum Several {
    One(String),
    Many(Vec<String>),
}

impl Several {
    pub(crate) fn of<'a>(ids: impl IntoIterator<Item = &'a Uuid>) -> Self {
        Self::Many(ids.into_iter().map(Uuid::to_string).collect())
    }

    pub(crate) fn find(&self, level: &Level) -> Result<BTreeSet<Uuid>, Fault> {
        let wanted = match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        };
        wanted.iter().map(|wanted| Ok(level.find(wanted)?.id)).collect()
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected [x, y, z] in the scene, or [x, z] on a terrain")]
pub(crate) enum Place {
    Ground([f64; 2]),
    Scene(DVec3),
}

/// What can be added besides a mesh or a terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spawn {
    pub name: Option<String>,
    /// A builtin's name.
    pub mesh: Option<String>,
    /// A built-in model's name, the UUID or name of one in the catalog, or a file.
    pub model: Option<String>,
    pub kind: Option<Thing>,
    pub at: Option<Place>,
    pub terrain: Option<String>,
    pub rotation: Option<DQuat>,
    pub scale: Option<DVec3>,
    /// Lifts it to stand on `at`, rather than be centred there.
    pub stand: bool,
    #[serde(deserialize_with = "Placing::read")]
    pub placement: Option<Placing>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AddTerrain {
    pub name: Option<String>,
    pub size: DVec2,
    pub spacing: f64,
    pub chunk: f64,
    pub height: f64,
    pub at: DVec3,
}

impl AddTerrain {
    pub(crate) fn new(plan: TerrainPlan, at: DVec3) -> Self {
        Self { name: None, size: plan.size_m, spacing: plan.spacing_m, chunk: plan.chunk_m, height: plan.height_m, at }
    }
}

impl Default for AddTerrain {
    fn default() -> Self {
        Self::new(TerrainPlan::default(), DVec3::ZERO)
    }
}

impl Command {
    /// What the Edit menu calls the step.
    pub(crate) fn label(&self) -> String {
        let label = match self {
            Self::Stroke(stroke) => stroke.tool.name(),
            Self::Draw { brush, .. } => brush.kind.name(),
            Self::Generate(_) => "Generate Ground",
            Self::RemoveArea(_) => "Remove Area",
            Self::AddArea(_) => "Add Area",
            Self::Split(Split { on: true, .. }) => "Split into Areas",
            Self::Split(_) => "Join Areas",
            Self::Erode(_) => "Erode",
            Self::AddFeature(_) => "Add Feature",
            Self::SetFeature(_) => "Edit Feature",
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
            Self::SetPlacement(_) => "Edit Placement",
            Self::SetDecal(_) => "Edit Decal",
            Self::AddTerrain(_) => "Create Terrain",
            Self::Set { component, .. } => return format!("Edit {component}"),
            Self::SetWorld { .. } | Self::SetStartupCamera { .. } => "Edit World Settings",
            Self::Rename { .. } => "Rename",
            Self::Import { .. } | Self::Receive(..) => "Import Heightmap",
            Self::ImportMask { .. } | Self::PaintMask { .. } => "Import Mask",
            Self::Resample { .. } => "Resample",
            Self::Resize { .. } => "Resize",
            Self::Crop { .. } => "Crop",
            Self::Spawn(_) => "Add",
            Self::Transform { .. } | Self::Place { .. } => "Transform",
            Self::Drop { .. } => "Drop to Ground",
            Self::Regroup { .. } => "Regroup",
            Self::Duplicate { .. } => "Duplicate",
            Self::Delete { .. } => "Delete",
            Self::Paste { .. } => "Paste",
            Self::AddJoint { .. } => "Add Joint",
            Self::RemoveJoint { .. } => "Remove Joint",
            Self::Pose { .. } => "Pose",
            Self::SetRest { .. } => "Set Rest Pose",
            Self::ReturnToRest { .. } => "Return to Rest",
            Self::MirrorPose { .. } => "Mirror Pose",
            Self::Undo {}
            | Self::Redo {}
            | Self::Probe { .. }
            | Self::Ray { .. }
            | Self::Where { .. }
            | Self::Measure { .. }
            | Self::Features { .. }
            | Self::Scattered { .. }
            | Self::FlatView { .. }
            | Self::Copy { .. }
            | Self::Play { .. } => "",
        };
        label.to_owned()
    }
}
