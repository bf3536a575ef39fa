//! The inspector's three tabs: the tool's options, the selection's properties, and the world's settings.

mod components;
mod fields;
mod group;
mod land;
mod rig;
mod scenery;
mod standing;

use crate::app::actions::ToolKind;
use crate::app::controls::switches;
use crate::app::tools::feature_options;
use components::{advanced, component, component_fields, one_field};
use std::collections::BTreeSet;
use std::sync::Arc;
use uuid::Uuid;

use egui::{ScrollArea, Ui};

use crate::app::actions::{Action, Switch};
use crate::app::context::EditorContext;
use crate::app::controls::text_button;
use crate::app::tools::Tool;
use crate::app::widgets::{hint, number_row, row, section, text_field};
use crate::editor::ops::edit::Edit;
use crate::editor::settings::Workspace;
use crate::level::schema::Component;
use crate::level::{Entity, Role};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Tool,
    Selection,
    World,
}

#[derive(Default)]
pub(crate) struct Inspector {
    resize: land::Resize,
    tab: Tab,
    /// As it last saw them. The tab follows whichever changes.
    seen_tool: Option<(ToolKind, Workspace)>,
    seen_selection: (BTreeSet<Uuid>, Option<String>),
}

impl Inspector {
    fn follow(&mut self, context: &EditorContext) {
        let feature = context.chosen_feature().map(|(_, it)| it.id.clone());
        let has_selection = feature.is_some() || !context.selection.is_empty();
        let is_reselected = (&context.selection, &feature) != (&self.seen_selection.0, &self.seen_selection.1);
        if is_reselected {
            self.seen_selection = (context.selection.clone(), feature);
        }
        let tool = (context.tool(), context.settings.mode);
        if self.seen_tool.replace(tool) != Some(tool) {
            let works_on_selection = matches!(tool.0, ToolKind::Select | ToolKind::Extend | ToolKind::Outline);
            self.tab = if works_on_selection && has_selection { Tab::Selection } else { Tab::Tool };
        } else if is_reselected && has_selection && !matches!(tool.0, ToolKind::Block(_)) {
            self.tab = Tab::Selection;
        } else if is_reselected && self.tab == Tab::Selection && tool.0 != ToolKind::Select {
            self.tab = Tab::Tool;
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, tool: &mut dyn Tool) {
        ui.set_min_width(ui.available_width());
        ui.add_space(4.0);
        self.follow(context);
        if context.is_previewing() {
            return tool.options(ui, context);
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(&mut self.tab, Tab::Tool, "Tool").on_hover_text("The options of the tool in hand.");
            ui.selectable_value(&mut self.tab, Tab::Selection, "Selection")
                .on_hover_text("The properties of what is selected.");
            ui.selectable_value(&mut self.tab, Tab::World, "World")
                .on_hover_text("The sky, the sea and the terrain itself.");
        });
        ui.separator();
        // Another tool or feature starts at the top.
        let shown = (self.tab, context.brush().map(|kind| kind as u8), context.feature.clone());
        ScrollArea::vertical().id_salt(shown).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Tool => tool_options(ui, context, tool),
            Tab::Selection => self.selection(ui, context),
            Tab::World => self.world(ui, context),
        });
    }

    fn selection(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        let is_shown = |entity: &&Arc<Entity>| context.settings.mode != Workspace::Character || entity.joint.is_some();
        let entity = context.selected().find(is_shown).cloned();
        match entity {
            _ if context.chosen_feature().is_some() => feature_options::show(ui, context),
            Some(entity) => {
                if context.is_locked(&entity) {
                    hint(ui, "It is locked. Click its lock in the outliner to change it.");
                    ui.disable();
                }
                ui.push_id(entity.id, |ui| self.entity(ui, context, &entity));
            }
            None => hint(ui, "Select something in the viewport or the outliner."),
        }
    }

    fn world(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        section(ui, "Sky and water", true, |ui| scenery::sky_and_water(ui, context));
        section(ui, "World Settings", false, |ui| world(ui, context));
        let terrain = context.terrain().and_then(|id| context.editor.level().entity(id)).cloned();
        if let Some((entity, known)) = terrain.zip(Component::named("Terrain")) {
            section(ui, "Reference image", false, |ui| scenery::reference(ui, context));
            ui.push_id(entity.id, |ui| land::terrain(ui, context, &entity, known, &mut self.resize));
        }
    }

    fn entity(&mut self, ui: &mut Ui, context: &EditorContext, entity: &Arc<Entity>) {
        if context.selection.len() > 1 {
            hint(
                ui,
                &format!(
                    "{} are selected. A number that you change here goes to each of them.",
                    context.selection.len()
                ),
            );
            group::several(ui, context);
        }
        if let Some(name) =
            row(ui, "Name", "Scripts find an entity by its name.", |ui| text_field(ui, "Name", &entity.name))
        {
            context.request_edit(Edit::Rename { entity: Some(entity.id.to_string()), name });
        }
        if entity.joint.is_some() {
            rig::joint(ui, context, entity);
        }
        standing::decal(ui, context, entity);
        group::own(ui, context, entity);
        for (index, json) in entity.components().iter().enumerate() {
            let name = json["type"].text().unwrap_or_default();
            ui.push_id(index, |ui| match Component::named(name) {
                None => section(ui, name, true, |ui| {
                    hint(ui, "Landwright does not know this component, and keeps it as it is.")
                }),
                Some(_) if name == "Joint" => {}
                // A group's own mesh is never drawn.
                Some(_) if name == "MeshRenderer" && entity.is_group() && entity.block().is_none() => {}
                Some(_) if name == "WorldSettings" => section(ui, "World Settings", true, |ui| world(ui, context)),
                Some(known) if name == "Terrain" => land::terrain(ui, context, entity, known, &mut self.resize),
                Some(known) => section(ui, &title_of(name), true, |ui| component(ui, context, entity, known)),
            });
            if name == "Transform" {
                standing::placement(ui, context, entity);
            }
        }
        if !matches!(entity.role, Role::World | Role::Terrain) {
            section(ui, "Advanced", false, |ui| advanced(ui, context, entity));
        }
    }
}

/// "Point Light" for `PointLight`.
fn title_of(component: &str) -> String {
    let spaced = |(index, letter): (usize, char)| {
        (index > 0 && letter.is_uppercase()).then_some(' ').into_iter().chain([letter])
    };
    component.trim_end_matches("Renderer").char_indices().flat_map(spaced).collect()
}

fn tool_options(ui: &mut Ui, context: &mut EditorContext, tool: &mut dyn Tool) {
    match context.settings.mode {
        Workspace::Land if context.editor.level().terrains().is_empty() => {
            hint(ui, "This level has no terrain.");
            text_button(ui, context, Action::CreateTerrain, 0.0);
        }
        Workspace::Land => tool.options(ui, context),
        Workspace::Level => {
            tool.options(ui, context);
            snapping(ui, context);
        }
        Workspace::Character => rig::sections(ui, context),
    }
}

fn snapping(ui: &mut Ui, context: &mut EditorContext) {
    section(ui, "Gizmo", true, |ui| {
        switches(ui, context, &[Switch::Snap, Switch::LocalAxes]);
        let own = &mut context.settings.own;
        number_row(ui, "Move step", "Snap moves by this much.", &mut own.move_step_m, 0.001..=1e3, " m");
        number_row(ui, "Turn step", "Snap turns by this much.", &mut own.turn_step_deg, 0.1..=180.0, "°");
        number_row(
            ui,
            "Scale step",
            "Snap keeps the factor to multiples of this.",
            &mut own.scale_step,
            0.001..=10.0,
            "",
        );
    });
}

fn world(ui: &mut Ui, context: &EditorContext) {
    let level = context.editor.level().clone();
    if let Some(name) =
        row(ui, "Level name", "The name in the title and the file.", |ui| text_field(ui, "Level name", level.name()))
    {
        context.request_edit(Edit::Rename { entity: None, name });
    }
    for field in crate::level::fields::WORLD {
        if let Some(value) = fields::show(ui, field, &level.header()["world_settings"]) {
            context.edit_field(
                ui,
                ui.scope_id().with(field.key),
                vec![Edit::SetWorld { fields: one_field(field.key, value) }],
            );
        }
    }
}
