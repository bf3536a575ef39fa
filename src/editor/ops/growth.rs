//! The ops that grow a terrain by an area, and that choose how it is stored.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::ground::{edit_ground, set_in_extension};
use crate::grid::{AreaKey, MAX_QUADS};
use crate::level::{Fault, Level};
use crate::terrain::Terrain;
use crate::terrain::scatter::{Instance, Plot};
use crate::terrain::stack::Layer;
use crate::terrain::stream::areas::Areas;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddArea {
    pub terrain: Option<String>,
    pub area: AreaKey,
}

impl AddArea {
    /// The areas that it fills, in order. One that is only part ground is completed, so that the new one joins on.
    pub(crate) fn filling(terrain: &Terrain, key: AreaKey) -> Vec<AreaKey> {
        let falls_short = |&(near, axis): &(AreaKey, usize)| {
            terrain.cells_in(near).count() > 0 && terrain.cells_in(near).max[axis] < near.cells().max[axis]
        };
        let is_absent = terrain.cells_in(key).count() == 0;
        let before = [(key.beside(IVec2::NEG_X), 0), (key.beside(IVec2::NEG_Y), 1)];
        before.into_iter().filter(|it| is_absent && falls_short(it)).map(|it| it.0).chain([key]).collect()
    }

    /// Takes an added area away, with its scatter. Entities stay.
    pub(in crate::editor) fn remove(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, ..) = level.find_terrain(self.terrain.as_deref())?;
        let mut areas = level.terrain_entity(id)?.0.extension().areas.clone().unwrap_or_default();
        if !areas.added.remove(&self.area) {
            return Err(Fault::at("area", format!("{:?} was not added; Crop takes away other ground", self.area.0)));
        }
        set_in_extension(level, id, "areas", json!(areas))?;
        if let Some(terrain) = level.terrain_mut(id) {
            let kept = terrain.cells_in(self.area);
            let scatter = terrain.scatter.clone();
            for Plot { tile, model, .. } in scatter.plots(self.area.cells()) {
                let is_kept = |it: &Instance| {
                    kept.holds(terrain.layout.to_grid(it.place(&terrain.layout, tile)).floor().as_ivec2())
                };
                terrain.scatter.edit(tile, &model, |instances| instances.retain(is_kept));
            }
        }
        Ok(())
    }

    pub(super) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        Areas { added: [self.area].into() }.check().map_err(|cause| Fault::at("area", cause))?;
        if terrain.cells_in(self.area) == self.area.cells() {
            return Err(Fault::at("area", format!("{:?} is ground already", self.area.0)));
        }
        Self::filling(terrain, self.area).into_iter().try_for_each(|key| fill(level, id, key))
    }
}

fn fill(level: &mut Level, id: Uuid, key: AreaKey) -> Result<(), Fault> {
    let (entity, before) = level.terrain_entity(id).map(|(entity, terrain)| (entity.clone(), terrain.clone()))?;
    // The new ground must meet its neighbours' edges.
    before.check_readable(key.cells().grown(1)).map_err(Fault::new)?;
    let extension = entity.extension();
    let rect = key.cells().corners();
    let mut areas = extension.areas.clone().unwrap_or_default();
    areas.added.insert(key);
    set_in_extension(level, id, "areas", json!(areas))?;
    level.terrain_mut(id).into_iter().for_each(|terrain| terrain.grow(&before, key, extension.natural));
    level.derive();
    let terrain = level.terrain_entity(id)?.1;
    let [low, high] = terrain.heights.grid(rect).range();
    let is_cramped = low < terrain.limits[0] || high > terrain.limits[1];
    if let Some(auto) = &extension.auto_paint {
        let old = terrain.layer(Layer::Base);
        let mut paint = terrain.painted_by(rect, &old.mixes(rect), &auto.rules, auto.ragged);
        for part in before.parts_in(rect) {
            paint.write(part.moved(-rect.min), &old.mixes(part).samples);
        }
        edit_ground(level, id, Layer::Base, |base| base.write_mixes(rect, &paint.samples));
    }
    if is_cramped { level.make_room(id, [low, high]) } else { Ok(()) }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Split {
    pub terrain: Option<String>,
    pub on: bool,
}

impl Split {
    /// Why a terrain cannot be kept in one file.
    pub(crate) fn refusal(terrain: &Terrain) -> Option<&'static str> {
        match terrain.areas() {
            Some(areas) if !areas.added.is_empty() => {
                Some("It has grown, so it stays in areas. Crop makes it one rectangle again")
            }
            _ => (terrain.layout.quads.max_element() > MAX_QUADS).then_some("One file holds at most 2048 quads a side"),
        }
    }

    pub(super) fn apply(&self, level: &mut Level) -> Result<(), Fault> {
        let (id, _, terrain) = level.find_terrain(self.terrain.as_deref())?;
        match (self.on, Self::refusal(terrain)) {
            (true, _) if terrain.is_streamed() => Ok(()),
            (false, Some(cause)) => Err(Fault::new(cause)),
            (on, _) => {
                terrain.check_readable(terrain.layout.cells).map_err(Fault::new)?;
                set_in_extension(level, id, "areas", json!(on.then(Areas::default)))
            }
        }
    }
}
