//! The `stroke` op.

use super::features::{FeatureRef, check_unlocked};
use crate::terrain::stack::features::{Feature, FeatureKind, Painted};
use std::path::PathBuf;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::arguments::{Colour, within};
use super::landscape::read_relief;
use super::palette::SetClass;
use super::stroking::{Stroking, check_path, steps_of, terrain_mut};
use super::tip::{TipEdit, check_fades};
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::palette::{Finish, Palette};
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::{Form, Stamp, StampImage};
use crate::tools::brush::Falloff;
use crate::tools::stroke::{Brush, BrushKind, Mirror, PaintMode, PathStep, Pen};

pub(crate) const DEFAULT_RADIUS_M: f64 = 4.0;
pub(crate) const DEFAULT_STRENGTH_M: f64 = 0.35;
const RIM_NAME: &str = "cliff";
pub(crate) const DEFAULT_CLIFF_M: f64 = 4.0;
pub(crate) const MAX_TIERS: u8 = 8;
pub(crate) const MAX_SMOOTH_WIDTH: u32 = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StrokeEdit {
    pub terrain: Option<String>,
    pub tool: BrushKind,
    pub points: Vec<DVec2>,
    /// What the pointer did after the last point.
    #[serde(default)]
    pub then: Vec<PathStep>,
    pub radius: Option<f64>,
    pub strength: Option<f64>,
    #[serde(default)]
    pub falloff: Falloff,
    #[serde(default)]
    pub invert: bool,
    pub flow: Option<f64>,
    pub class: Option<u8>,
    /// Without it, paint is hard.
    pub opacity: Option<f64>,
    pub mode: Option<PaintMode>,
    pub replaces: Option<u8>,
    pub tip: Option<TipEdit>,
    #[serde(default)]
    pub pen: Pen,
    /// The pen's pressure at the first point.
    pub pressure: Option<f64>,
    pub height: Option<f64>,
    pub width: Option<u32>,
    pub step: Option<f64>,
    pub tiers: Option<u8>,
    pub size: Option<f64>,
    #[serde(default)]
    pub seed: u64,
    pub shape: Option<Form>,
    pub file: Option<PathBuf>,
    /// What `file` holds, if that has been read already.
    #[serde(skip)]
    pub image: Option<StampImage>,
    #[serde(default)]
    pub rotation: f64,
    #[serde(default)]
    pub only: BrushMask,
    #[serde(default)]
    pub mirror: Mirror,
    /// `sculpt`, `base`, or the id of a layer.
    pub layer: Option<String>,
    /// Paints the mask of the entry that `layer` names.
    #[serde(default)]
    pub mask: bool,
}

impl StrokeEdit {
    fn layer_among(&self, features: &[Feature]) -> Result<Layer, Fault> {
        let name = self.layer.as_deref();
        let is_named = |it: &&Feature| {
            Some(it.id.as_str()) == name && if self.mask { it.kind.is_entry() } else { it.kind.is_layer() }
        };
        let refuse = |cause: String| Err(Fault::at("layer", cause));
        let Some(entry) = features.iter().find(is_named) else {
            return match name {
                _ if self.mask => refuse("must be the id of the entry whose mask is painted".into()),
                None | Some("sculpt") => Ok(Layer::Sculpt),
                Some("base") => Ok(Layer::Base),
                Some(name) => {
                    refuse(format!("must be `sculpt`, `base`, or the id of a sculpt or paint layer, not {name:?}"))
                }
            };
        };
        check_unlocked(entry)?;
        let paints = self.tool == BrushKind::Paint;
        match entry.kind {
            _ if self.mask && paints && matches!(self.mode, None | Some(PaintMode::Paint | PaintMode::Erase)) => {
                Ok(Layer::Mask(entry.key))
            }
            _ if self.mask => Err(Fault::at("mask", "goes with the tool `paint`, which paints or erases it")),
            FeatureKind::Sculpt if !paints => Ok(Layer::Heights(entry.key)),
            FeatureKind::Paint if paints => Ok(Layer::Paint(entry.key)),
            kind => refuse(format!("{:?} is a {}, which {} cannot write to", entry.id, kind.name(), self.tool.name())),
        }
    }

    fn brush(&self, palette: &Palette, layer: Layer) -> Result<Brush, Fault> {
        let optional = [
            ("height", self.height.is_some()),
            ("width", self.width.is_some()),
            ("step", self.step.is_some()),
            ("tiers", self.tiers.is_some()),
            ("size", self.size.is_some()),
            ("shape", self.shape.is_some()),
            ("file", self.file.is_some()),
            ("opacity", self.opacity.is_some()),
            ("mode", self.mode.is_some()),
            ("replaces", self.replaces.is_some()),
        ];
        for (field, is_given) in optional {
            if is_given && !self.tool.spec().fields.contains(&field) {
                return Err(Fault::at(field, format!("is not a field of {}", self.tool.name())));
            }
        }
        check_fades("only", self.only.fade)?;
        let paint_mode = self.mode.unwrap_or_default();
        if (paint_mode == PaintMode::Replace) != self.replaces.is_some() {
            return Err(Fault::at("replaces", "goes with the mode `replace`, and names the class to take away"));
        }
        let radius_m = within("radius", self.radius.unwrap_or(DEFAULT_RADIUS_M), 0.001..=1e8)?;
        let relief = match (&self.file, &self.image) {
            (Some(file), None) => Some(read_relief(file)?),
            (_, image) => image.clone(),
        };
        Ok(Brush {
            kind: self.tool,
            radius_m,
            strength_m: within("strength", self.strength.unwrap_or(DEFAULT_STRENGTH_M), -1e6..=1e6)? as f32,
            falloff: self.falloff,
            flow: within("flow", self.flow.unwrap_or(1.0), 0.0..=1.0)? as f32,
            class: match (self.tool, self.class) {
                (BrushKind::Paint, None) if paint_mode != PaintMode::Blur && !self.mask => {
                    return Err(Fault::at("class", "paint needs one, from 0 to 255"));
                }
                (BrushKind::Scatter, _) => return Err(Fault::at("tool", "scatter has an op of its own, `scatter`")),
                (BrushKind::Cliff, None) => rim_class(palette),
                (_, class) => class.unwrap_or_default(),
            },
            opacity: self.opacity.map(|opacity| within("opacity", opacity, 0.0..=1.0)).transpose()?.map(|it| it as f32),
            paint_mode,
            replaces: self.replaces.unwrap_or_default(),
            tip: self.tip.as_ref().map(TipEdit::tip).transpose()?,
            pen: self.pen,
            invert: self.invert,
            height_m: match (self.tool, self.height) {
                (BrushKind::SetHeight, None) => return Err(Fault::at("height", "set_height needs one")),
                (_, height) => within("height", height.unwrap_or((radius_m / 2.0).min(1e6)), -1e6..=1e6)? as f32,
            },
            smooth_width: within("width", self.width.unwrap_or(1).into(), 1.0..=MAX_SMOOTH_WIDTH.into())? as u32,
            step_m: within("step", self.step.unwrap_or(2.0), 0.001..=1e6)?,
            size_m: within("size", self.size.unwrap_or(8.0), 0.001..=1e6)?,
            seed: self.seed,
            stamp: Stamp {
                form: self.shape.unwrap_or_default(),
                relief,
                rotation_deg: within("rotation", self.rotation, -360.0..=360.0)?,
            },
            cliff_m: self.step.unwrap_or(DEFAULT_CLIFF_M),
            tiers: within("tiers", self.tiers.unwrap_or(1).into(), 1.0..=MAX_TIERS.into())? as u8,
            scatter_params: Default::default(),
            only: self.only,
            mirror: self.mirror,
            layer,
        })
    }

    /// Checks the stroke, and readies the level for it. Returns its terrain and its brush.
    fn prepare(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(Uuid, Brush), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        let layer = self.layer_among(terrain.features())?;
        let brush = self.brush(&level.terrain_entity(id)?.0.extension().palette, layer)?;
        check_path(&brush, &self.points, self.pressure, &self.then)?;
        brush.check_size(terrain, &self.points).map_err(|cause| Fault::at("radius", cause))?;
        let entry = terrain.features().iter().find(|it| matches!(layer, Layer::Heights(key) | Layer::Paint(key) | Layer::Mask(key) if it.kind.is_entry() && it.key == key));
        if let Some(entry) = entry.cloned() {
            if !entry.enabled {
                terrain.warn(format!("{:?} is hidden, so the stroke does not show", entry.id));
            }
            if self.mask && entry.mask.painted == Painted::None {
                FeatureRef::new(id, &entry.id).set().setting("painted", Painted::In).apply(level, assets)?;
            }
        }
        if brush.kind == BrushKind::Cliff {
            make_class_break(level, id, &brush, assets)?;
        }
        Ok((id, brush))
    }

    /// Makes the first dab.
    pub(super) fn begin(&self, level: &mut Level, assets: &AssetLibrary) -> Result<Stroking, Fault> {
        let (id, brush) = self.prepare(level, assets)?;
        Stroking::begin(level, id, brush, self.points[0], self.pressure, None)
    }

    pub(super) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        if self.tool.spec().is_placed {
            let (id, brush) = self.prepare(level, assets)?;
            brush.draw(terrain_mut(level, id)?, &self.points);
            return Ok(());
        }
        self.begin(level, assets)?.complete(level, steps_of(&self.points, &self.then))
    }
}

/// What the Cliff brush paints unless it is told: the class named for it, or else the first that is free.
pub(crate) fn rim_class(palette: &Palette) -> u8 {
    let named = palette.listed().find(|&class| palette.name(class) == RIM_NAME);
    named.or_else(|| palette.first_free()).unwrap_or(u8::MAX)
}

/// Gives the Cliff brush's class a cliff step that is low enough for the brush's plateaus.
fn make_class_break(level: &mut Level, id: Uuid, brush: &Brush, assets: &AssetLibrary) -> Result<(), Fault> {
    let palette = &level.terrain_entity(id)?.0.extension().palette;
    let step = palette.entry(brush.class).and_then(|entry| entry.cliff_step);
    if step.is_some_and(|step| f64::from(step) < brush.cliff_m) {
        return Ok(());
    }
    let is_new = palette.listed().all(|listed| listed != brush.class);
    let class = SetClass {
        terrain: Some(id.to_string()),
        class: brush.class,
        name: is_new.then(|| RIM_NAME.into()),
        color: is_new.then_some(Colour::Linear([0.36, 0.39, 0.24])),
        finish: is_new.then_some(Finish::Grass),
        cliff_step: Some(Some((brush.cliff_m / 4.0).max(0.001))),
        ..Default::default()
    };
    class.apply(level, assets)
}
