//! The inspector: the workspace's own sections, then the selected entity's components.

mod fields;
mod land;

use std::sync::Arc;

use egui::{ScrollArea, Ui};
use serde_json::{Map, Value};

use super::desk::Desk;
use super::widgets::{hint, row, section};
use crate::editor::command::Command;
use crate::editor::settings::Workspace;
use crate::level::schema::{Component, Field};
use crate::level::{Entity, Json, Role};

#[derive(Default)]
pub(crate) struct Inspector {
    resize: land::Resize,
}

impl Inspector {
    pub(crate) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.add_space(4.0);
        ui.strong("Inspector");
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let (level, in_land) = (desk.editor.level(), desk.settings.mode == Workspace::Land);
            let first_terrain = level.find_terrain(None).ok().filter(|_| in_land).map(|(id, ..)| id);
            let entity = desk.selection.first().copied().or(first_terrain).and_then(|id| level.entity(id)).cloned();
            if in_land {
                land::sections(ui, desk, entity.as_deref());
            }
            match entity {
                Some(entity) => drop(ui.push_id(entity.id, |ui| self.entity(ui, desk, &entity))),
                None => hint(ui, "Select something in the viewport or the outliner."),
            }
        });
    }

    fn entity(&mut self, ui: &mut Ui, desk: &mut Desk, entity: &Arc<Entity>) {
        ui.separator();
        if let Some(name) =
            row(ui, "Name", "Scripts find an entity by its name.", |ui| fields::text(ui, "Name", &entity.name))
        {
            desk.run(&Command::Rename { entity: Some(entity.id.to_string()), name });
        }
        for (index, json) in entity.components().iter().enumerate() {
            let name = json["type"].text().unwrap_or_default();
            ui.push_id(index, |ui| match Component::named(name) {
                None => section(ui, name, true, |ui| {
                    hint(ui, "Landwright does not know this component, and keeps it as it is.")
                }),
                Some(_) if name == "WorldSettings" => section(ui, "World Settings", true, |ui| world(ui, desk)),
                Some(known) if name == "Terrain" => land::terrain(ui, desk, entity, known, &mut self.resize),
                Some(known) => section(ui, name, true, |ui| {
                    let applies = |field: &Field| !(entity.role == Role::Terrain && field.key == "scale");
                    component_fields(ui, desk, entity, known, applies);
                }),
            });
        }
    }
}

fn one_field(key: &str, value: Value) -> Map<String, Value> {
    Map::from_iter([(key.to_owned(), value)])
}

/// The fields of one component that `wanted` picks.
fn component_fields(ui: &mut Ui, desk: &mut Desk, entity: &Entity, known: &Component, wanted: impl Fn(&Field) -> bool) {
    let json = entity.component(known.name).unwrap_or(&Json::Null);
    for field in known.fields.iter().filter(|field| wanted(field)) {
        if let Some(value) = fields::show(ui, field, json) {
            let (entity, component) = (entity.id.to_string(), known.name.to_owned());
            desk.edit_field(
                ui,
                ui.scope_id().with(field.key),
                &[Command::Set { entity, component, fields: one_field(field.key, value) }],
            );
        }
    }
}

fn world(ui: &mut Ui, desk: &mut Desk) {
    let level = desk.editor.level().clone();
    if let Some(name) =
        row(ui, "Level name", "The name in the title and the file.", |ui| fields::text(ui, "Level name", level.name()))
    {
        desk.run(&Command::Rename { entity: None, name });
    }
    for field in crate::level::fields::WORLD {
        if let Some(value) = fields::show(ui, field, &level.header()["world_settings"]) {
            desk.edit_field(
                ui,
                ui.scope_id().with(field.key),
                &[Command::SetWorld { fields: one_field(field.key, value) }],
            );
        }
    }
}
