//! The `stroke` command.

use std::path::PathBuf;

use glam::DVec2;
use serde::Deserialize;

use super::read_relief;
use crate::editor::edits::within;
use crate::editor::settings::{DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M};
use crate::level::{Fault, Level};
use crate::terrain::paint_rules::Only;
use crate::terrain::stack::Layer;
use crate::terrain::stamp::{Form, Stamp};
use crate::tools::brush::Falloff;
use crate::tools::stroke::{Brush, BrushKind, Mirror};

const MAX_DABS: f64 = 1e6;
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
    size: Option<f64>,
    #[serde(default)]
    seed: u64,
    shape: Option<Form>,
    file: Option<PathBuf>,
    #[serde(default)]
    rotation: f64,
    #[serde(default)]
    only: Only,
    #[serde(default)]
    mirror: Mirror,
    #[serde(default)]
    layer: Layer,
}

impl StrokeCommand {
    fn brush(&self) -> Result<Brush, Fault> {
        use BrushKind::{Noise, SetHeight, Smooth, Stamp as Stamping, Terrace};
        let own = [
            ("height", self.height.is_some(), &[SetHeight, Stamping][..]),
            ("width", self.width.is_some(), &[Smooth]),
            ("step", self.step.is_some(), &[Terrace]),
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
            only: self.only,
            mirror: self.mirror,
            layer: self.layer,
        })
    }

    pub(in crate::editor) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (brush, points) = (self.brush()?, &self.points);
        match (self.tool, points.len()) {
            (_, 0) => return Err(Fault::at("points", "needs at least one [x, z]")),
            (BrushKind::Ramp, 1 | 3..) => return Err(Fault::at("points", "a ramp takes two: its ends")),
            _ => {}
        }
        for coordinate in points.iter().flat_map(|point| point.to_array()) {
            within("points", coordinate, -1e12..=1e12)?;
        }
        let dabs = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / brush.dab_spacing_m();
        if dabs > MAX_DABS && !self.tool.is_placed() {
            let cause =
                format!("the path takes {dabs:.0} dabs, and the limit is {MAX_DABS}; shorten it or widen the radius");
            return Err(Fault::at("points", cause));
        }
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        level.terrain_mut(id).into_iter().for_each(|terrain| brush.draw(terrain, points));
        Ok(())
    }
}
