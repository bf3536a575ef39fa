//! The commands that only ask.

use serde_json::{Value, json};

use super::command::Command;
use super::edits::within;
use crate::level::{Fault, Level, Ray};

/// `None` for a command that is not a query.
pub(crate) fn answer(level: &Level, command: &Command) -> Result<Option<Value>, Fault> {
    Ok(Some(match command {
        Command::Probe { terrain, at } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            json!({
                "height": terrain.height_at(*at),
                "normal": terrain.normal_at(*at),
                "slope": terrain.slope_at(*at),
                "class": terrain.class_at(*at),
                "openness": terrain.openness_at(*at),
            })
        }
        Command::Ray { terrain, from, dir } => {
            from.to_array().into_iter().try_for_each(|metres| within("from", metres, -1e13..=1e13).map(drop))?;
            let direction = (*dir / dir.abs().max_element()).try_normalize();
            let ray = Ray { from: *from, direction: direction.ok_or_else(|| Fault::at("dir", "must not be zero"))? };
            let hit = match terrain {
                Some(wanted) => level.ray_on_terrain(level.find_terrain(Some(wanted))?.0, ray),
                None => level.ray_on_ground(ray),
            };
            hit.map_or(
                json!({"hit": null}),
                |hit| json!({"hit": hit.point, "local": hit.local, "distance": hit.distance}),
            )
        }
        _ => return Ok(None),
    }))
}
