//! The commands that only ask.

use serde_json::{Value, json};

use super::Editor;
use super::ops::command::Command;
use super::ops::edits::within;
use super::ops::landscape::Measure;
use super::ops::spawn::point_of;
use super::ops::{features, scatter};
use super::play::{Controls, Play};
use super::transaction::{self, Failure};
use crate::level::{Fault, Level};
use crate::scene::Scene;
use crate::space::{Pose, Ray};
use crate::storage::clipboard;

/// `None` for a command that is not a query.
pub(crate) fn answer(editor: &Editor, command: &Command) -> Result<Option<Value>, Fault> {
    match (transaction::run(&mut editor.level().clone(), |level| ask(editor, level, command)), command) {
        (Ok((answer, _)), _) => Ok(answer),
        // A probe can say that it has no answer. The unreadable areas are known by now, so asking again reads none.
        (Err(Failure::Unreachable(fault)), Command::Probe { .. }) => {
            let mut answer = ask(editor, editor.level(), command)?.unwrap_or_default();
            if answer["height"].is_null() {
                answer["unreadable"] = json!(fault.to_string());
            }
            Ok(Some(answer))
        }
        (Err(failure), _) => Err(failure.into()),
    }
}

fn ask(editor: &Editor, level: &Level, command: &Command) -> Result<Option<Value>, Fault> {
    let assets = &editor.assets;
    Ok(Some(match command {
        Command::Probe { terrain, at } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            json!({
                "height": terrain.height_at(*at),
                "normal": terrain.normal_at(*at),
                "slope": terrain.slope_at(*at),
                "class": terrain.class_at(*at),
                "openness": terrain.openness_at(*at),
                "water": terrain.water_at(*at),
            })
        }
        Command::Ray { terrain, from, dir } => {
            from.to_array().into_iter().try_for_each(|metres| within("from", metres, -1e13..=1e13).map(drop))?;
            let direction = (*dir / dir.abs().max_element()).try_normalize();
            let ray = Ray { from: *from, direction: direction.ok_or_else(|| Fault::at("dir", "must not be zero"))? };
            let hit = match terrain {
                Some(wanted) => editor.as_drawn(level).ray_on_terrain(level.find_terrain(Some(wanted))?.0, ray),
                None => editor.as_drawn(level).ray_on_ground(ray),
            };
            hit.map_or(
                json!({"hit": null}),
                |hit| json!({"hit": hit.point, "local": hit.local, "distance": hit.distance}),
            )
        }
        Command::Where { entity } => {
            let (entity, describe) =
                (level.find(entity)?, |it: Pose| json!({"position": it.position, "rotation": it.rotation}));
            let mut answer = describe(level.pose(entity));
            if editor.is_flat {
                answer["drawn"] = describe(editor.as_drawn(level).drawn_pose(entity, level.pose(entity)));
            }
            answer
        }
        Command::Measure { terrain, from, to } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            let end = |field, at: &glam::DVec2| {
                let height = terrain.height_at(*at).ok_or_else(|| Fault::at(field, "is outside the terrain"))?;
                Ok::<_, Fault>(glam::dvec3(at.x, height, at.y))
            };
            json!(Measure::between([end("from", from)?, end("to", to)?]))
        }
        Command::Features { terrain } => {
            features::list(level.terrain_entity(level.find_terrain(terrain.as_deref())?.0)?.0)
        }
        Command::Scattered { terrain } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
            scatter::count(terrain)
        }
        Command::Copy { entity } => {
            let copies = level.copies(entity.find(level)?, true)?;
            if let Some((entity, _)) =
                copies.iter().find(|(_, terrain)| terrain.as_ref().is_some_and(|it| it.is_streamed()))
            {
                return Err(Fault::at(
                    &entity.name,
                    "is stored in areas, which the clipboard cannot hold; use Duplicate or Save As",
                ));
            }
            let models: std::collections::BTreeSet<_> =
                copies.iter().filter_map(|(entity, _)| entity.solid.as_ref()?.shape.asset()).collect();
            let mut copied = clipboard::write(&copies)?;
            copied["models"] = json!(Vec::from_iter(models.into_iter().filter_map(|id| assets.source_of(id))));
            copied
        }
        Command::Play { from, walk, seconds, run, jump } => {
            let scene = Scene::new(level, assets).into();
            let mut play = match from {
                Some(from) => {
                    Play::starting_at(level, scene, Pose { position: point_of(level, *from, None)?, ..Pose::default() })
                }
                None => Play::new(level, scene, Pose::default()),
            };
            // Facing north, so that the heading is in the scene's X and Z.
            play.look.yaw = 0.0;
            let heading = walk.unwrap_or_default().normalize_or_zero() * glam::dvec2(1.0, -1.0);
            play.advance(within("seconds", *seconds, 0.0..=3600.0)?, Controls { heading, run: *run, jump: *jump });
            json!({"position": play.feet, "grounded": play.grounded, "respawns": play.respawns})
        }
        _ => return Ok(None),
    }))
}
