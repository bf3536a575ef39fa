//! The dialogs that ask for the size of new ground.

use crate::app::files::{Files, Purpose};
use egui::Ui;
use glam::DVec3;

use crate::app::actions::ToolKind;
use crate::app::context::EditorContext;
use crate::app::forms::layout_fields;
use crate::app::widgets::{buttons, hint, number_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::landscape::AddTerrain;
use crate::editor::settings::Workspace;
use crate::level::TerrainPlan;
use crate::tools::stroke::BrushKind;

/// Returns whether the dialog is done.
pub(super) fn show(
    ui: &mut Ui,
    context: &mut EditorContext,
    plan: &mut TerrainPlan,
    at: &mut DVec3,
    aspect: f64,
) -> bool {
    number_row(ui, "Height", "The height of the flat ground.", &mut plan.height_m, -1e6..=1e6, " m");
    let refusal = layout_fields(ui, plan);
    number_row(ui, "Centre X", "Where it stands in the scene.", &mut at.x, -1e12..=1e12, " m");
    number_row(ui, "Centre Z", "Where it stands in the scene.", &mut at.z, -1e12..=1e12, " m");
    hint(ui, "This adds a terrain. To resize one, use its Terrain section in the inspector.");
    let chosen = buttons(ui, &["Create", "Cancel"], refusal.as_deref());
    if chosen == Some(0) {
        context.run_then(Edit::AddTerrain(AddTerrain::new(*plan, *at)), move |context| {
            context.take_tool(ToolKind::Brush(BrushKind::Sculpt));
            if context.settings.mode == Workspace::Character {
                context.enter(Workspace::Land, aspect);
            }
            context.wants_framing = true;
        });
    }
    chosen.is_some()
}

/// The first level's ground. Returns whether the dialog is done.
pub(super) fn for_project(ui: &mut Ui, context: &EditorContext, plan: &mut TerrainPlan, files: &mut Files) -> bool {
    hint(ui, "The size of its first level's ground.");
    let refusal = layout_fields(ui, plan);
    let chosen = buttons(ui, &["Choose a folder…", "Cancel"], refusal.as_deref());
    if chosen == Some(0) {
        files.project_plan = *plan;
        files.choose(Purpose::NewProject, context);
    }
    chosen.is_some()
}
