//! Assembles a level from its parts, and checks the rules that span entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::{Entity, Fault, Json, Level, Role, entity_place, fields, read_name, read_uuid, schema};
use crate::terrain::Terrain;

pub(crate) const MAX_ENTITIES: usize = 200_000;
const NEWEST_VERSION: f64 = 6.0;

impl Level {
    /// Comes first, so that a file of another kind or a newer version is called that.
    pub(crate) fn check_kind(header: &Json) -> Result<(), Fault> {
        if header["schema"].text() != Some("jarvig.level") {
            return Err(Fault::at("schema", format!("must be \"jarvig.level\", not {}", header["schema"].brief())));
        }
        let found = &header["format_version"];
        let cause = match found.number().filter(|version| version.fract() == 0.0) {
            Some(1.0..=NEWEST_VERSION) => return Ok(()),
            Some(NEWEST_VERSION..) => format!("{} is newer than this Landwright, which reads", found.brief()),
            _ => format!("{} is not a version; Landwright reads", found.brief()),
        };
        Err(Fault::at("format_version", format!("{cause} versions 1 to {NEWEST_VERSION}")))
    }

    /// An empty value that is not a valid level. A patch that holds a whole level is a change from this.
    pub(crate) fn nothing() -> Self {
        Self {
            header: Arc::new(Json::Null),
            entities: Default::default(),
            terrains: BTreeMap::new(),
            followers: Default::default(),
            churn_bytes: 0,
        }
    }

    pub(crate) fn read(mut header: Json, entities: Vec<(Entity, Option<Terrain>)>) -> Result<Self, Fault> {
        read_name(&header)?;
        header.set("level_uuid", json!(read_uuid(&header["level_uuid"], "level_uuid")?));
        let mut level = Self::nothing();
        for (index, (entity, terrain)) in entities.into_iter().enumerate() {
            if let Some(first) = level.entity(entity.id) {
                let cause = format!("repeats the uuid {} of {:?}", entity.id, first.name);
                return Err(Fault::at(entity_place(index, entity.json()), cause));
            }
            level.terrains.extend(terrain.map(|terrain| (entity.id, terrain)));
            level.put(entity)?;
        }
        level.take_unsettled();
        level.locate_props();
        level.terrains.values_mut().for_each(Terrain::trust_files);
        level.check_parents(level.entities(), |_| false)?;
        let settings = header.get_mut("world_settings").ok_or_else(|| Fault::at("world_settings", "is missing"))?;
        level.check_world(settings).map_err(|fault| fault.inside("world_settings"))?;
        Ok(Self { header: Arc::new(header), ..level })
    }

    /// Checks `world_settings` against the entities, and brings its UUIDs to lower case.
    pub(crate) fn check_world(&self, settings: &mut Json) -> Result<(), Fault> {
        schema::check_shapes(settings, fields::WORLD)?;
        let owner = read_uuid(&settings["entity"], "entity")?;
        if !self.entities().filter(|entity| entity.role == Role::World).map(|entity| entity.id).eq([owner]) {
            return Err(Fault::at("entity", "must name the one entity that has a WorldSettings component"));
        }
        settings.set("entity", json!(owner));
        match settings.get("startup_camera") {
            None | Some(Json::Null) => settings.remove("startup_camera"),
            Some(camera) => {
                let camera = read_uuid(camera, "startup_camera")?;
                if self.entity(camera).and_then(|entity| entity.component("Camera")).is_none() {
                    return Err(Fault::at("startup_camera", format!("{camera} is not an entity with a Camera")));
                }
                settings.set("startup_camera", json!(camera));
            }
        }
        Ok(())
    }
}
