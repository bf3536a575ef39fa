//! The modal dialogs, of which one is open at a time.

pub(crate) mod command_palette;
mod create_terrain;
mod help;
pub(crate) mod material;
mod model_figure;
pub(crate) mod models;
mod preferences;
mod recipes;
mod screenshot;
mod shortcuts;
pub(crate) mod transfer;
pub(crate) mod version;

use crate::storage::recipe::Builtin;
use std::time::Duration;

use glam::DVec3;

use super::context::EditorContext;
use super::files::Files;
use super::task::show_progress;
use super::teamwork::Teamwork;
use super::widgets::modal;
use crate::level::TerrainPlan;
use command_palette::CommandPalette;
use material::AddingMaterial;
use transfer::{Exporting, ExportingProject, Importing, Masking, Reshaping, Splatting};
use version::Picker;

/// An edit that takes longer than this gets a dialog with its progress.
const SLOW_EDIT: Duration = Duration::from_millis(300);

pub(crate) enum Dialog {
    NewLevel(Option<&'static Builtin>),
    SaveRecipe(recipes::SavingRecipe),
    CreateTerrain(TerrainPlan, DVec3),
    Import(Box<Importing>),
    Mask(Masking),
    Splat(Splatting),
    Material(Box<AddingMaterial>),
    Models(Box<models::ModelSettings>),
    Export(Box<Exporting>),
    ExportProject(Box<ExportingProject>),
    Reshape(Box<Reshaping>),
    Version(Box<Picker>),
    Palette(CommandPalette),
    Screenshot(screenshot::Screenshot),
    Preferences,
    Shortcuts(shortcuts::Shortcuts),
    NewProject(TerrainPlan),
    Help,
}

impl Dialog {
    /// Whether it stays while a file is being chosen, because it is the one that asked for the file, or holds
    /// others that were dropped before.
    pub(crate) fn waits_for_file(&self) -> bool {
        matches!(
            self,
            Self::SaveRecipe(_)
                | Self::Export(_)
                | Self::ExportProject(_)
                | Self::Version(_)
                | Self::Splat(_)
                | Self::Import(_)
                | Self::Models(_)
                | Self::Screenshot(_)
        )
    }

    /// Returns whether it stays open.
    pub(crate) fn show(
        &mut self,
        ctx: &egui::Context,
        context: &mut EditorContext,
        files: &mut Files,
        teamwork: &mut Teamwork,
        aspect: f64,
    ) -> bool {
        match self {
            Self::Import(importing) => modal(ctx, "Import Heightmap", 720.0, |ui| importing.show(ui, context, aspect)),
            Self::Mask(masking) => modal(ctx, "Import Mask", 320.0, |ui| masking.show(ui, context)),
            Self::Splat(splatting) => modal(ctx, "Import Splat Map", 420.0, |ui| splatting.show(ui, context, files)),
            Self::Material(adding) => modal(ctx, "Import Material", 460.0, |ui| adding.show(ui, context)),
            Self::Models(models) => modal(ctx, models.title(), 640.0, |ui| models.show(ui, context, files)),
            Self::Export(exporting) => modal(ctx, "Export", 440.0, |ui| exporting.show(ui, context, files)),
            Self::ExportProject(exporting) => {
                modal(ctx, "Export Project", 520.0, |ui| exporting.show(ui, context, files))
            }
            Self::Reshape(reshaping) if reshaping.is_done() => false,
            Self::Reshape(reshaping) => modal(ctx, "Crop, Resample or Resize", 660.0, |ui| reshaping.show(ui, context)),
            Self::Version(picker) => {
                let title = if picker.merges { "Merge With" } else { "Compare With" };
                modal(ctx, title, 480.0, |ui| picker.show(ui, context, files, teamwork, aspect))
            }
            Self::Palette(palette) => modal(ctx, "Find a Command", 480.0, |ui| palette.show(ui, context)),
            Self::Screenshot(shot) => modal(ctx, "Screenshot", 340.0, |ui| shot.show(ui, context, files)),
            Self::NewLevel(chosen) => modal(ctx, "New Level", 460.0, |ui| recipes::new_level(ui, chosen, files)),
            Self::SaveRecipe(saving) => modal(ctx, "Save Recipe", 300.0, |ui| saving.show(ui, context, files)),
            Self::Help => modal(ctx, "Controls and shortcuts", 1040.0, help::show),
            Self::Shortcuts(shortcuts) => modal(ctx, "Shortcuts", 420.0, |ui| shortcuts.show(ui, context, files)),
            Self::NewProject(plan) => {
                modal(ctx, "New Project", 340.0, |ui| create_terrain::for_project(ui, context, plan, files))
            }
            Self::Preferences => modal(ctx, "Preferences", 340.0, |ui| preferences::show(ui, context)),
            Self::CreateTerrain(plan, at) => {
                modal(ctx, "Create Terrain", 340.0, |ui| create_terrain::show(ui, context, plan, at, aspect))
            }
        }
    }
}

/// Whether a step has been on its way for so long that [`show_slow_edit`] shows it.
pub(crate) fn is_edit_slow(context: &EditorContext) -> bool {
    context.edits.is_committing() && context.edits.running().is_some_and(|(.., elapsed)| elapsed > SLOW_EDIT)
}

/// The progress of a slow edit, and the way to cancel it.
pub(crate) fn show_slow_edit(ctx: &egui::Context, context: &mut EditorContext) {
    let Some((label, progress, _)) = context.edits.running() else { return };
    let stays = modal(ctx, &format!("{label}…"), 320.0, |ui| {
        show_progress(ui, progress);
        ui.add_space(10.0);
        ui.button("Cancel").on_hover_text("Stops, and leaves the level as it was.").clicked()
    });
    if !stays {
        context.log.tell(format!("{label} was cancelled"));
        context.cancel_edits();
    }
}
