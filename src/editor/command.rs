//! Everything that the window or a script can ask of a level.

use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::tools::brush::Falloff;
use crate::tools::stroke::BrushKind;

/// `terrain` and `entity` are a name or a UUID.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Command {
    Stroke(StrokeCommand),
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
    AddTerrain(AddTerrain),
    Set {
        entity: String,
        component: String,
        fields: Map<String, Value>,
    },
    SetWorld {
        fields: Map<String, Value>,
    },
    /// With no entity, it names the level.
    Rename {
        entity: Option<String>,
        name: String,
    },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StrokeCommand {
    pub terrain: Option<String>,
    pub tool: BrushKind,
    pub points: Vec<DVec2>,
    pub radius: Option<f64>,
    pub strength: Option<f64>,
    #[serde(default)]
    pub falloff: Falloff,
    #[serde(default)]
    pub invert: bool,
    pub flow: Option<f64>,
    pub class: Option<u8>,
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

impl Default for AddTerrain {
    fn default() -> Self {
        crate::level::TerrainPlan::default().into()
    }
}

impl From<crate::level::TerrainPlan> for AddTerrain {
    fn from(plan: crate::level::TerrainPlan) -> Self {
        let (size, spacing, chunk, height) = (plan.size_m, plan.spacing_m, plan.chunk_m, plan.height_m);
        Self { name: None, size, spacing, chunk, height, at: DVec3::ZERO }
    }
}

impl Command {
    /// What the Edit menu calls the step.
    pub(crate) fn label(&self) -> String {
        let label = match self {
            Self::Stroke(stroke) => stroke.tool.name(),
            Self::AddTerrain(_) => "Create Terrain",
            Self::Set { component, .. } => return format!("Edit {component}"),
            Self::SetWorld { .. } => "Edit World Settings",
            Self::Rename { .. } => "Rename",
            Self::Undo {} | Self::Redo {} | Self::Probe { .. } | Self::Ray { .. } => "",
        };
        label.to_owned()
    }
}
