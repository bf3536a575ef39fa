//! The brush's settings that the engine's `workspace.json` has no keys for.

use serde::{Deserialize, Serialize};

use crate::editor::ops::arguments::within;
use crate::editor::ops::strokes::{DEFAULT_CLIFF_M, MAX_SMOOTH_WIDTH, MAX_TIERS};
use crate::editor::ops::tip::{TipEdit, check_fades};
use crate::level::Fault;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::scatter::ScatterParams;
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::Form;
use crate::tools::stroke::{BrushKind, Mirror, PaintMode, Pen};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BrushSettings {
    /// The chosen brush, if the engine has no word for it. The engine's own `tool` is then Sculpt.
    pub kind: Option<BrushKind>,
    pub height_m: f64,
    pub smooth_width: f64,
    pub step_m: f64,
    pub size_m: f64,
    pub seed: u32,
    pub stamp: Form,
    /// As a share of the radius, so that the wheel keeps a stamp's proportions.
    pub stamp_rise: f64,
    pub rotation_deg: f64,
    pub only: BrushMask,
    pub mirror: Mirror,
    pub layer: Layer,
    pub cliff_m: f64,
    pub tiers: u8,
    /// What the Cliff brush paints its rim with, unless that is the class named for it.
    pub rim_class: Option<u8>,
    pub scatter: ScatterParams,
    pub opacity: f64,
    /// Paint gives each sample one class.
    pub hard: bool,
    pub paint_mode: PaintMode,
    pub replaces: u8,
    pub pen: Pen,
    /// Its picture is read again after the settings have been.
    pub tip: Option<TipEdit>,
}

impl Default for BrushSettings {
    fn default() -> Self {
        Self {
            kind: None,
            height_m: 10.0,
            smooth_width: 1.0,
            step_m: 2.0,
            size_m: 8.0,
            seed: 0,
            stamp: Form::Mountain,
            stamp_rise: 0.5,
            rotation_deg: 0.0,
            only: BrushMask::default(),
            mirror: Mirror::None,
            layer: Layer::Sculpt,
            cliff_m: DEFAULT_CLIFF_M,
            tiers: 1,
            rim_class: None,
            scatter: ScatterParams::default(),
            opacity: 0.35,
            hard: false,
            paint_mode: PaintMode::Paint,
            replaces: 0,
            pen: Pen::Strength,
            tip: None,
        }
    }
}

impl BrushSettings {
    pub(crate) fn check(&self) -> Result<(), Fault> {
        within("height_m", self.height_m, -1e6..=1e6)?;
        within("smooth_width", self.smooth_width, 1.0..=MAX_SMOOTH_WIDTH.into())?;
        within("step_m", self.step_m, 0.001..=1e6)?;
        within("size_m", self.size_m, 0.001..=1e6)?;
        within("cliff_m", self.cliff_m, 0.001..=1e6)?;
        within("tiers", self.tiers.into(), 1.0..=MAX_TIERS.into())?;
        self.scatter.check().map_err(|fault| fault.inside("scatter"))?;
        within("opacity", self.opacity, 0.0..=1.0)?;
        check_fades("only", self.only.fade)?;
        within("stamp_rise", self.stamp_rise, 0.0..=1e6)?;
        within("rotation_deg", self.rotation_deg, -360.0..=360.0).map(drop)
    }
}
