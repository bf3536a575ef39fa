//! What each editing command does to a level.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::{Value, json};
use uuid::Uuid;

use super::command::{AddTerrain, Command, StrokeCommand};
use super::settings::{DEFAULT_RADIUS_M, DEFAULT_STRENGTH_M};
use crate::level::{Fault, Level, TerrainPlan};
use crate::tools::stroke::{Brush, BrushKind, Stroke};

const MAX_DABS: f64 = 1e6;

/// Returns the entities that it made. After a fault the level may be half changed, so pass a clone.
pub(crate) fn apply(level: &mut Level, command: &Command) -> Result<Vec<Uuid>, Fault> {
    match command {
        Command::Stroke(stroke) => draw(level, stroke)?,
        Command::AddTerrain(AddTerrain { name, size, spacing, chunk, height, at }) => {
            let plan = TerrainPlan { size_m: *size, spacing_m: *spacing, chunk_m: *chunk, height_m: *height };
            let name = name.clone().unwrap_or_else(|| Names::of(level).fresh("Terrain"));
            return Ok(vec![level.add_terrain(&name, plan, *at)?]);
        }
        Command::Set { entity, component, fields } => {
            level.put(level.find(entity)?.with_fields(component, &Value::from(fields.clone()).into())?)?;
        }
        Command::SetWorld { fields } => level.edit_world(&Value::from(fields.clone()).into())?,
        Command::Rename { entity: None, name } => level.rename(name)?,
        Command::Rename { entity: Some(entity), name } => {
            level.put(level.find(entity)?.with(json!({"name": name}))?)?
        }
        Command::Undo {} | Command::Redo {} | Command::Probe { .. } | Command::Ray { .. } => {}
    }
    Ok(Vec::new())
}

/// Hands out names that no entity has, so that scripts can tell entities apart.
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn of(level: &Level) -> Self {
        Self(level.entities().map(|entity| entity.name.clone()).collect())
    }

    pub(crate) fn fresh(&mut self, wanted: &str) -> String {
        let stem =
            wanted.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem} {number}");
        }
        name
    }
}

pub(crate) fn within(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(Fault::at(field, format!("must be from {} to {}, not {value}", range.start(), range.end()))),
    }
}

fn draw(level: &mut Level, command: &StrokeCommand) -> Result<(), Fault> {
    let brush = Brush {
        kind: command.tool,
        radius_m: within("radius", command.radius.unwrap_or(DEFAULT_RADIUS_M), 0.001..=1e6)?,
        strength_m: within("strength", command.strength.unwrap_or(DEFAULT_STRENGTH_M), -1e6..=1e6)? as f32,
        falloff: command.falloff,
        flow: within("flow", command.flow.unwrap_or(1.0), 0.0..=1.0)? as f32,
        class: match (command.tool, command.class) {
            (BrushKind::Paint, None) => return Err(Fault::at("class", "paint needs one, from 0 to 255")),
            (_, class) => class.unwrap_or_default(),
        },
        invert: command.invert,
    };
    let (first, rest) = command.points.split_first().ok_or_else(|| Fault::at("points", "needs at least one [x, z]"))?;
    for coordinate in command.points.iter().flat_map(|point| point.to_array()) {
        within("points", coordinate, -1e12..=1e12)?;
    }
    let dabs = command.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / brush.dab_spacing_m();
    if dabs > MAX_DABS {
        let cause =
            format!("the path takes {dabs:.0} dabs, and the limit is {MAX_DABS}; shorten it or widen the radius");
        return Err(Fault::at("points", cause));
    }
    let (id, ..) = level.find_terrain(command.terrain.as_deref())?;
    if let Some(terrain) = level.terrain_mut(id) {
        let mut stroke = Stroke::begin(brush, terrain, *first);
        rest.iter().for_each(|&point| stroke.move_to(terrain, point));
    }
    Ok(())
}
