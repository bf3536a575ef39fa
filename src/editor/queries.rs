//! The ops that only ask.

use super::ops::prefabs;
use crate::meshing::detail::relief::{MAX_LEVEL, Relief};
use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ops::arguments::{Place, Several, point_of, within};
use super::ops::transaction::{self, EditError};
use super::ops::{models, palette, recipes, scatter, stack};
use super::play::{Controls, Play};
use crate::level::{Fault, Level};
use crate::scene::SceneCache;
use crate::space::{Pose, Ray};
use crate::storage::clipboard;
use crate::storage::library::AssetLibrary;
use crate::terrain::weights::{Mix, WHOLE};

/// A variant's name in snake case is its op in a script.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Query {
    Probe {
        terrain: Option<String>,
        at: DVec2,
    },
    Detail {
        terrain: Option<String>,
        at: DVec2,
        #[serde(default)]
        level: u32,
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
    Palette {
        terrain: Option<String>,
    },
    Models {},
    /// This query and the next write a file.
    SavePrefab {
        entity: String,
        file: std::path::PathBuf,
    },
    /// Without `ids` it saves the whole stack.
    SaveRecipe {
        terrain: Option<String>,
        file: std::path::PathBuf,
        ids: Option<Vec<String>>,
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
}

/// What the ruler reads, in metres.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Measure {
    pub distance: f64,
    /// The distance from above.
    pub run: f64,
    pub rise: f64,
    /// Rise over run, where there is any run.
    pub grade: Option<f64>,
}

impl Measure {
    pub(crate) fn between([from, to]: [DVec3; 2]) -> Self {
        let run = from.xz().distance(to.xz());
        let rise = to.y - from.y;
        Self { distance: from.distance(to), run, rise, grade: (run > 0.0).then(|| rise / run) }
    }
}

/// What a query may read besides the level.
pub(super) struct Sources<'a> {
    pub assets: &'a AssetLibrary,
    pub scenes: &'a SceneCache,
    pub is_flat: bool,
}

pub(super) fn answer(level: &Level, query: &Query, sources: &Sources<'_>) -> Result<Value, EditError> {
    match transaction::run(&mut level.clone(), |level| ask(level, query, sources)) {
        Ok((answer, _)) => Ok(answer),
        // A probe can say that it has no answer. The unreadable areas are known by now, so asking again reads none.
        Err(error @ (EditError::Unreadable(_) | EditError::Stopped(_))) if matches!(query, Query::Probe { .. }) => {
            let mut answer = ask(level, query, sources)?;
            if answer["height"].is_null() {
                answer["unreadable"] = json!(error.to_string());
            }
            Ok(answer)
        }
        Err(error) => Err(error),
    }
}

/// A terrain's Einstein detail, unless that is off.
pub(crate) fn relief_of(level: &Level, assets: &AssetLibrary, id: uuid::Uuid) -> Option<Relief> {
    let (entity, terrain) = level.terrain_entity(id).ok()?;
    let settings = entity.einstein()?;
    Some(Relief { terrain: terrain.clone(), settings, materials: assets.pictures.ground_materials(entity) })
}

/// From each class to its share. The shares are exact, so they sum to 1.
fn weights_of(mix: Mix) -> Value {
    let exact = |share: f32| (f64::from(share) * f64::from(WHOLE)).round() / f64::from(WHOLE);
    mix.shares().map(|(class, share)| (class.to_string(), exact(share))).collect()
}

fn ask(level: &Level, query: &Query, sources: &Sources<'_>) -> Result<Value, Fault> {
    let assets = sources.assets;
    let drawn = || if sources.is_flat { level.flattened() } else { level.clone() };
    Ok(match query {
        Query::Probe { terrain, at } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            json!({
                "height": terrain.height_at(*at),
                "normal": terrain.normal_at(*at),
                "slope": terrain.slope_at(*at),
                "class": terrain.class_at(*at),
                "weights": terrain.mix_at(*at).map(weights_of),
                "hole": terrain.is_hole_at(*at),
                "openness": terrain.openness_at(*at),
                "water": terrain.water_at(*at),
            })
        }
        Query::Detail { terrain, at, level: fineness } => {
            within("level", f64::from(*fineness), 0.0..=MAX_LEVEL.into())?;
            let relief = relief_of(level, assets, level.find_terrain(terrain.as_deref())?.0);
            let detail = relief.and_then(|relief| relief.at(*at, *fineness));
            json!({
                "displacement": detail.map(|it| it.displacement_m as f32).map(f64::from),
                "tile": detail.map(|it| it.tile()),
                "mirrored": detail.map(|it| it.hat.is_mirrored),
            })
        }
        Query::Ray { terrain, from, dir } => {
            from.to_array().into_iter().try_for_each(|metres| within("from", metres, -1e13..=1e13).map(drop))?;
            let direction = (*dir / dir.abs().max_element()).try_normalize();
            let ray = Ray { from: *from, direction: direction.ok_or_else(|| Fault::at("dir", "must not be zero"))? };
            let hit = match terrain {
                Some(wanted) => drawn().ray_on_terrain(level.find_terrain(Some(wanted))?.0, ray),
                None => drawn().ray_on_ground(ray),
            };
            hit.map_or(
                json!({"hit": null}),
                |hit| json!({"hit": hit.point, "local": hit.local, "distance": hit.distance}),
            )
        }
        Query::Where { entity } => {
            let entity = level.find(entity)?;
            let describe = |it: Pose| json!({"position": it.position, "rotation": it.rotation});
            let mut answer = describe(level.pose(entity));
            if sources.is_flat {
                answer["drawn"] = describe(drawn().drawn_pose(entity, level.pose(entity)));
            }
            answer
        }
        Query::Measure { terrain, from, to } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            let end = |field, at: &DVec2| {
                let height = terrain.height_at(*at).ok_or_else(|| Fault::at(field, "is outside the terrain"))?;
                Ok::<_, Fault>(glam::dvec3(at.x, height, at.y))
            };
            json!(Measure::between([end("from", from)?, end("to", to)?]))
        }
        Query::Features { terrain } => {
            let (entity, terrain) = level.terrain_entity(level.find_terrain(terrain.as_deref())?.0)?;
            stack::list(entity, terrain)
        }
        Query::Scattered { terrain } => {
            let (_, _, terrain) = level.find_terrain(terrain.as_deref())?;
            terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
            scatter::count(terrain)
        }
        Query::Palette { terrain } => {
            let entity = level.terrain_entity(level.find_terrain(terrain.as_deref())?.0)?.0;
            palette::describe(&entity.extension().palette, &assets.pictures.ground_materials(entity))
        }
        Query::SaveRecipe { terrain, file, ids } => {
            json!({"features": recipes::save(level, terrain.as_deref(), ids.as_deref(), file)?})
        }
        Query::SavePrefab { entity, file } => json!({"entities": prefabs::save(level, entity, file)?}),
        Query::Models {} => models::describe(level, assets),
        Query::Copy { entity } => {
            let copies = level.copies(entity.find(level)?, true)?;
            if let Some((entity, _)) =
                copies.iter().find(|(_, terrain)| terrain.as_ref().is_some_and(|it| it.is_streamed()))
            {
                return Err(Fault::at(
                    &entity.name,
                    "is stored in areas, which the clipboard cannot hold; use Duplicate or Save As",
                ));
            }
            let models: BTreeSet<_> =
                copies.iter().filter_map(|(entity, _)| entity.solid.as_ref()?.shape.asset()).collect();
            let mut copied = clipboard::write(&copies)?;
            copied["models"] = json!(Vec::from_iter(models.into_iter().filter_map(|id| assets.source_of(id))));
            copied
        }
        Query::Play { from, walk, seconds, run, jump } => {
            let scene = sources.scenes.of(level, assets);
            let mut play = match from {
                Some(from) => {
                    Play::starting_at(scene, Pose { position: point_of(level, *from, None)?, ..Pose::default() })
                }
                None => Play::new(scene, Pose::default()),
            };
            // Facing north, so that the heading is in the scene's X and Z.
            play.look.yaw = 0.0;
            let heading = walk.unwrap_or_default().normalize_or_zero() * glam::dvec2(1.0, -1.0);
            play.advance(within("seconds", *seconds, 0.0..=3600.0)?, Controls { heading, run: *run, jump: *jump });
            json!({"position": play.feet, "grounded": play.grounded, "respawns": play.respawns})
        }
    })
}
