//! `workspace.json`: the workspace, brush and overlays, which are never part of a level.

mod brush;
mod level_view;
mod view;

use crate::terrain::stack::Layer;
use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

pub(crate) use brush::BrushSettings;
pub(crate) use level_view::{Bookmark, LevelView};
pub(crate) use view::Activity;

use super::ops::arguments::within;
use super::ops::scatter::ScatterEdit;
use super::ops::strokes::{DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M, StrokeEdit};
use crate::level::{Fault, Level};
use crate::render::Quality;
use crate::scene::Filter;
use crate::storage::{FileError, json};
use crate::tools::brush::Falloff;
use crate::tools::gizmo::GizmoMode;
use crate::tools::stroke::{BrushKind, PaintMode};

pub(crate) const LOD_ERROR_RANGE_PX: std::ops::RangeInclusive<f64> = 0.25..=16.0;
pub(crate) const MEMORY_RANGE_MB: std::ops::RangeInclusive<f64> = 1.0..=1e6;
const SCHEMA: &str = "jarvig.editor-workspace";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Workspace {
    Land,
    Level,
    Character,
}

/// The tools that the engine's `workspace.json` can name. With any that is not a brush, the pointer selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tool {
    Create,
    Select,
    Sculpt,
    Smooth,
    Flatten,
    Paint,
    Settings,
    Einstein,
    Debug,
}

impl Tool {
    pub(crate) fn brush(self) -> Option<BrushKind> {
        match self {
            Self::Sculpt => Some(BrushKind::Sculpt),
            Self::Smooth => Some(BrushKind::Smooth),
            Self::Flatten => Some(BrushKind::Flatten),
            Self::Paint => Some(BrushKind::Paint),
            Self::Create | Self::Select | Self::Settings | Self::Einstein | Self::Debug => None,
        }
    }
}

/// Names and order are the engine's. It takes the first occurrence of a name, so ours come last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    schema: String,
    format_version: u32,
    pub mode: Workspace,
    /// The overlay as a whole: world lines, vertex dots, chunk boundaries and LOD marks.
    pub grid: bool,
    pub minor: f64,
    pub major: f64,
    pub snap: bool,
    pub world: bool,
    pub vertices: bool,
    pub chunks: bool,
    pub lod: bool,
    pub show_terrain: bool,
    pub show_helpers: bool,
    pub show_lighting: bool,
    pub show_characters: bool,
    pub show_props: bool,
    pub show_gameplay: bool,
    pub show_full: bool,
    pub radius: f64,
    pub strength: f64,
    pub falloff: Falloff,
    pub tool: Tool,
    pub joints: bool,
    pub all_joints: bool,
    pub limits: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
    #[serde(rename = "landwright")]
    pub own: OwnSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OwnSettings {
    version: u32,
    pub paint_class: u8,
    pub flow: f64,
    pub slope_view: bool,
    pub wireframe: bool,
    /// Metres a second.
    pub fly_speed: f64,
    pub undo_budget_mb: u32,
    pub gizmo: GizmoMode,
    /// The gizmo follows the entity's own axes, and not the world's.
    pub gizmo_local: bool,
    pub gizmo_snap: bool,
    pub move_step_m: f64,
    pub turn_step_deg: f64,
    pub scale_step: f64,
    pub third_person: bool,
    pub brush: BrushSettings,
    /// Shows the weight of `paint_class`.
    pub weight_view: bool,
    pub contours: bool,
    /// The height between two contour lines.
    pub contour_m: f64,
    pub show_reference: bool,
    /// Off, the ground is drawn in plain colours, with no shadow of its own, which is quicker.
    pub ground_detail: bool,
    /// 1 is a clear day, and 0 is none.
    pub haze: f64,
    /// Until the window has chosen one for its adapter, it is the highest.
    pub quality: Option<Quality>,
    pub ground_cover: bool,
    /// Whether wind and water run outside Play.
    pub wind: bool,
    pub flat_view: bool,
    pub show_scatter: bool,
    pub minimap: bool,
    /// Off, the ground is drawn with all of its triangles.
    pub level_of_detail: bool,
    /// The most that distant ground is drawn wrong by.
    pub lod_error_px: f64,
    pub memory_mb: u32,
    pub show_areas: bool,
    pub statistics: bool,
    pub layout: WindowLayout,
    /// By the UUID of each level that has been exported as a project.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    exports: BTreeMap<String, ProjectExport>,
    /// By the UUID of each level that has a file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub views: BTreeMap<String, LevelView>,
    /// The folder that each file dialog was last in, by its title.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub folders: BTreeMap<String, String>,
    /// The radius and the strength that were last chosen for the view. While the brush has them, nobody has sized it.
    pub fitted_brush: [f64; 2],
    /// The power of ten that the brush, the grid and the flight were last set for.
    ground_scale: f64,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// Where a level was last exported as a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProjectExport {
    pub target: crate::export::project::Target,
    pub folder: String,
    pub on_save: bool,
}

/// Only what the user has changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WindowLayout {
    /// Each one's width or height, in points.
    pub panels: BTreeMap<String, f32>,
    /// Whether each is open.
    pub sections: BTreeMap<String, bool>,
    pub scale: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            format_version: 1,
            mode: Workspace::Land,
            grid: true,
            minor: 1.0,
            major: 10.0,
            snap: false,
            world: true,
            vertices: false,
            chunks: false,
            lod: false,
            show_terrain: true,
            show_helpers: true,
            show_lighting: true,
            show_characters: false,
            show_props: false,
            show_gameplay: false,
            show_full: false,
            radius: DEFAULT_RADIUS_M,
            strength: DEFAULT_STRENGTH_M,
            falloff: Falloff::Smooth,
            tool: Tool::Sculpt,
            joints: true,
            all_joints: true,
            limits: true,
            unknown: Map::new(),
            own: OwnSettings::default(),
        }
    }
}

impl Default for OwnSettings {
    fn default() -> Self {
        Self {
            version: 1,
            paint_class: 1,
            flow: 1.0,
            brush: BrushSettings::default(),
            slope_view: false,
            weight_view: false,
            wireframe: false,
            contours: false,
            contour_m: 5.0,
            show_reference: true,
            ground_detail: true,
            haze: 1.0,
            quality: None,
            ground_cover: true,
            wind: false,
            flat_view: false,
            show_scatter: true,
            minimap: true,
            level_of_detail: true,
            lod_error_px: 1.0,
            memory_mb: crate::grid::paging::DEFAULT_BUDGET_MB,
            show_areas: false,
            statistics: false,
            layout: WindowLayout::default(),
            exports: BTreeMap::new(),
            views: BTreeMap::new(),
            folders: BTreeMap::new(),
            fly_speed: 30.0,
            undo_budget_mb: crate::editor::history::DEFAULT_BUDGET_MB,
            gizmo: GizmoMode::Move,
            gizmo_local: false,
            gizmo_snap: false,
            move_step_m: 0.5,
            turn_step_deg: 15.0,
            scale_step: 0.1,
            third_person: true,
            fitted_brush: [DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M],
            ground_scale: 1.0,
            unknown: Map::new(),
        }
    }
}

impl Settings {
    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let settings: Self = json::read_typed(path)?;
        settings.check().map_err(|fault| FileError::new(path, fault))?;
        Ok(settings)
    }

    fn check(&self) -> Result<(), Fault> {
        if self.schema != SCHEMA {
            return Err(Fault::at("schema", format!("must be {SCHEMA:?}, not {:?}", self.schema)));
        }
        if self.format_version != 1 {
            return Err(Fault::at("format_version", format!("is {}, and Landwright reads 1", self.format_version)));
        }
        let lengths = [("minor", self.minor), ("major", self.major), ("radius", self.radius)];
        lengths.into_iter().try_for_each(|(key, metres)| within(key, metres, 0.001..=1e6).map(drop))?;
        let steps = [
            ("move_step_m", self.own.move_step_m),
            ("turn_step_deg", self.own.turn_step_deg),
            ("scale_step", self.own.scale_step),
            ("contour_m", self.own.contour_m),
        ];
        steps.into_iter().try_for_each(|(key, step)| within(key, step, 0.001..=1e6).map(drop))?;
        within("strength", self.strength, 0.0..=1e6)?;
        self.own.brush.check().map_err(|fault| fault.inside("landwright > brush"))?;
        within("landwright > lod_error_px", self.own.lod_error_px, LOD_ERROR_RANGE_PX)?;
        within("landwright > memory_mb", self.own.memory_mb.into(), MEMORY_RANGE_MB)?;
        within("landwright > haze", self.own.haze, 0.0..=10.0)?;
        within("landwright > flow", self.own.flow, 0.0..=1.0)?;
        within("landwright > fly_speed", self.own.fly_speed, 0.01..=1e5).map(drop)
    }

    /// On ground of another order of size, the brush, grid and fly speed start from their defaults, scaled.
    pub(crate) fn fit_to_spacing(&mut self, spacing_m: f64) {
        let usual = Self::default();
        let scale = 10_f64.powf((spacing_m * 2.0).log10().floor()).clamp(1.0, 1e4);
        if std::mem::replace(&mut self.own.ground_scale, scale) != scale {
            [self.radius, self.minor, self.major] =
                [usual.radius, usual.minor, usual.major].map(|metres| metres * scale);
            [self.own.contour_m, self.own.brush.step_m, self.own.brush.size_m] =
                [usual.own.contour_m, usual.own.brush.step_m, usual.own.brush.size_m].map(|metres| metres * scale);
            self.own.brush.cliff_m = usual.own.brush.cliff_m * scale;
            self.strength = (usual.strength * scale).min(100.0);
            self.own.fly_speed = (usual.own.fly_speed * scale).min(1e5);
        }
    }

    pub(crate) fn export_of(&self, level: &Level) -> Option<&ProjectExport> {
        self.own.exports.get(level.header()["level_uuid"].text()?)
    }

    pub(crate) fn remember_export(&mut self, level: &Level, export: ProjectExport) {
        self.own.exports.insert(level.header()["level_uuid"].text().unwrap_or_default().into(), export);
    }

    /// What the workspace and its switches show.
    pub(crate) fn filter(&self) -> Filter {
        match self.mode {
            Workspace::Level => Filter::ALL,
            Workspace::Character => {
                Filter { terrain: false, characters: true, props: false, gameplay: false, markers: false }
            }
            Workspace::Land => Filter {
                terrain: self.show_terrain,
                characters: self.show_characters || self.show_full,
                props: self.show_props || self.show_full,
                gameplay: self.show_gameplay || self.show_full,
                markers: self.show_full,
            },
        }
    }

    /// Whether Flat View is in effect. Character shows no ground, so it never is there.
    pub(crate) fn is_flat(&self) -> bool {
        self.own.flat_view && self.mode != Workspace::Character
    }

    /// The brush that is chosen, if one is.
    pub(crate) fn brush_kind(&self) -> Option<BrushKind> {
        self.own.brush.kind.filter(|_| self.tool == Tool::Sculpt).or(self.tool.brush())
    }

    /// Without a brush, the pointer selects.
    pub(crate) fn choose_brush(&mut self, kind: Option<BrushKind>) {
        let engine_tools = [Tool::Select, Tool::Sculpt, Tool::Smooth, Tool::Flatten, Tool::Paint];
        let engine_tool = engine_tools.into_iter().find(|tool| tool.brush() == kind);
        self.tool = engine_tool.unwrap_or(Tool::Sculpt);
        self.own.brush.kind = kind.filter(|_| engine_tool.is_none());
    }

    /// A stroke of a brush with these settings. For the Scatter brush, see [`Self::scatter`].
    pub(crate) fn stroke(&self, kind: BrushKind, terrain: Uuid, points: Vec<DVec2>) -> StrokeEdit {
        let brush = &self.own.brush;
        let takes = |field| kind.spec().fields.contains(&field);
        let is_stamp = kind == BrushKind::Stamp;
        let height_m = if is_stamp { (brush.stamp_rise * self.radius).min(1e6) } else { brush.height_m };
        StrokeEdit {
            terrain: Some(terrain.to_string()),
            tool: kind,
            points,
            radius: Some(self.radius),
            strength: Some(self.strength),
            falloff: self.falloff,
            flow: Some(self.own.flow),
            class: match kind {
                BrushKind::Paint => Some(self.own.paint_class),
                BrushKind::Cliff => brush.rim_class,
                _ => None,
            },
            opacity: (takes("opacity") && !brush.hard).then_some(brush.opacity),
            mode: Some(brush.paint_mode).filter(|&mode| takes("mode") && mode != PaintMode::Paint),
            replaces: (takes("replaces") && brush.paint_mode == PaintMode::Replace).then_some(brush.replaces),
            tip: brush.tip.clone(),
            pen: brush.pen,
            height: takes("height").then_some(height_m),
            width: takes("width").then_some(brush.smooth_width.round() as u32),
            step: takes("step").then_some(if kind == BrushKind::Cliff { brush.cliff_m } else { brush.step_m }),
            tiers: takes("tiers").then_some(brush.tiers),
            size: takes("size").then_some(brush.size_m),
            shape: takes("shape").then_some(brush.stamp),
            rotation: if is_stamp { brush.rotation_deg } else { 0.0 },
            seed: brush.seed.into(),
            only: brush.only,
            mirror: brush.mirror,
            layer: (brush.layer == Layer::Base).then(|| "base".into()),
            ..Default::default()
        }
    }

    /// A stroke of the Scatter brush with these settings, or without points a fill of the whole terrain.
    pub(crate) fn scatter(&self, terrain: Uuid, points: Option<Vec<DVec2>>, erase: bool) -> ScatterEdit {
        let brush = &self.own.brush;
        let is_stroke = points.is_some();
        ScatterEdit {
            terrain: Some(terrain.to_string()),
            models: brush.scatter.models.clone(),
            points,
            then: Vec::new(),
            radius: is_stroke.then_some(self.radius),
            erase,
            restore: false,
            density: Some(brush.scatter.density),
            spacing: Some(brush.scatter.spacing),
            size: Some(brush.scatter.size),
            turn: Some(brush.scatter.turn),
            lean: Some(brush.scatter.lean),
            seed: brush.seed.into(),
            only: brush.only,
            tip: brush.tip.clone().filter(|_| is_stroke),
            pen: brush.pen,
            pressure: None,
            mirror: if is_stroke { brush.mirror } else { Default::default() },
        }
    }
}
