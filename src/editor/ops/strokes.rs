//! The `stroke` command.

use std::path::PathBuf;

use glam::DVec2;
use serde::Deserialize;
use uuid::Uuid;

use super::edits::within;
use super::landscape::read_relief;
use super::paint::{Colour, SetClass};
use super::scatter;
use crate::editor::session::settings::{DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M};
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::palette::{Finish, Palette};
use crate::terrain::stack::Layer;
use crate::terrain::stack::stamp::{Form, Stamp};
use crate::tools::brush::Falloff;
use crate::tools::stroke::{Brush, BrushKind, Mirror};

const MAX_DABS: f64 = 1e6;
const RIM_NAME: &str = "cliff";
pub(crate) const DEFAULT_CLIFF_M: f64 = 4.0;
pub(crate) const MAX_TIERS: u8 = 8;
pub(crate) const MAX_SMOOTH_WIDTH: u32 = 1024;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StrokeCommand {
    terrain: Option<String>,
    pub tool: BrushKind,
    points: Vec<DVec2>,
    radius: Option<f64>,
    strength: Option<f64>,
    #[serde(default)]
    falloff: Falloff,
    #[serde(default)]
    invert: bool,
    flow: Option<f64>,
    class: Option<u8>,
    height: Option<f64>,
    width: Option<u32>,
    step: Option<f64>,
    tiers: Option<u8>,
    size: Option<f64>,
    #[serde(default)]
    seed: u64,
    shape: Option<Form>,
    file: Option<PathBuf>,
    #[serde(default)]
    rotation: f64,
    #[serde(default)]
    only: BrushMask,
    #[serde(default)]
    mirror: Mirror,
    #[serde(default)]
    layer: Layer,
}

impl StrokeCommand {
    fn brush(&self, palette: &Palette) -> Result<Brush, Fault> {
        use BrushKind::{Cliff, Noise, SetHeight, Smooth, Stamp as Stamping, Terrace};
        let own = [
            ("height", self.height.is_some(), &[SetHeight, Stamping][..]),
            ("width", self.width.is_some(), &[Smooth]),
            ("step", self.step.is_some(), &[Terrace, Cliff]),
            ("tiers", self.tiers.is_some(), &[Cliff]),
            ("size", self.size.is_some(), &[Noise]),
            ("shape", self.shape.is_some(), &[Stamping]),
            ("file", self.file.is_some(), &[Stamping]),
        ];
        if let Some((field, ..)) = own.into_iter().find(|(_, given, tools)| *given && !tools.contains(&self.tool)) {
            return Err(Fault::at(field, format!("is not a field of {}", self.tool.name())));
        }
        let radius_m = within("radius", self.radius.unwrap_or(DEFAULT_RADIUS_M), 0.001..=1e8)?;
        let relief =
            self.file.as_deref().map(read_relief).transpose().map_err(|error| Fault::new(error.to_string()))?;
        Ok(Brush {
            kind: self.tool,
            radius_m,
            strength_m: within("strength", self.strength.unwrap_or(DEFAULT_STRENGTH_M), -1e6..=1e6)? as f32,
            falloff: self.falloff,
            flow: within("flow", self.flow.unwrap_or(1.0), 0.0..=1.0)? as f32,
            class: match (self.tool, self.class) {
                (BrushKind::Paint, None) => return Err(Fault::at("class", "paint needs one, from 0 to 255")),
                (BrushKind::Scatter, _) => return Err(Fault::at("tool", "scatter has an op of its own, `scatter`")),
                (BrushKind::Cliff, None) => rim_class(palette),
                (_, class) => class.unwrap_or_default(),
            },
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
            layer: self.layer,
        })
    }

    pub(in crate::editor) fn apply(&self, level: &mut Level, assets: &AssetLibrary) -> Result<(), Fault> {
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        let mut brush = self.brush(&level.terrain_entity(id)?.0.extension().palette)?;
        check_path(&brush, &self.points)?;
        check_size(level, id, &brush, &self.points)?;
        prepare(level, id, &mut brush, assets)?;
        level.terrain_mut(id).into_iter().for_each(|terrain| brush.draw(terrain, &self.points));
        Ok(())
    }
}

pub(in crate::editor) fn check_size(level: &Level, id: Uuid, brush: &Brush, points: &[DVec2]) -> Result<(), Fault> {
    brush.check_size(level.terrain_entity(id)?.1, points).map_err(|cause| Fault::at("radius", cause))
}

pub(crate) fn check_path(brush: &Brush, points: &[DVec2]) -> Result<(), Fault> {
    match (brush.kind, points.len()) {
        (_, 0) => return Err(Fault::at("points", "needs at least one [x, z]")),
        (BrushKind::Ramp, 1 | 3..) => return Err(Fault::at("points", "a ramp takes two: its ends")),
        _ => {}
    }
    for coordinate in points.iter().flat_map(|point| point.to_array()) {
        within("points", coordinate, -1e12..=1e12)?;
    }
    let dabs = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / brush.dab_spacing_m();
    if dabs > MAX_DABS && !brush.kind.is_placed() {
        let cause =
            format!("the path takes {dabs:.0} dabs, and the limit is {MAX_DABS}; shorten it or widen the radius");
        return Err(Fault::at("points", cause));
    }
    Ok(())
}

/// What the Cliff brush paints unless it is told: the class named for it, or else the first that is free.
pub(crate) fn rim_class(palette: &Palette) -> u8 {
    let named = palette.listed().find(|&class| palette.name(class) == RIM_NAME);
    named.or_else(|| (0..=u8::MAX).find(|&class| palette.listed().all(|listed| listed != class))).unwrap_or(u8::MAX)
}

/// Puts what a stroke needs into the terrain's record: a class that breaks, or the models to scatter.
pub(in crate::editor) fn prepare(
    level: &mut Level,
    id: Uuid,
    brush: &mut Brush,
    assets: &AssetLibrary,
) -> Result<(), Fault> {
    let palette = &level.terrain_entity(id)?.0.extension().palette;
    let step = palette.entry(brush.class).and_then(|entry| entry.cliff_step);
    match brush.kind {
        BrushKind::Scatter => scatter::prepare(level, id, brush, assets),
        BrushKind::Cliff if step.is_none_or(|step| f64::from(step) >= brush.cliff_m) => {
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
        _ => Ok(()),
    }
}
