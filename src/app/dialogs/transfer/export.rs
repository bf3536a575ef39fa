//! The export dialog: the options, then the file, then the work and what it has to say.

use std::path::PathBuf;

use egui::Ui;

use super::{one_of, optional, optional_number, show_report, words};
use crate::app::context::EditorContext;
use crate::app::files::{Files, Purpose};
use crate::app::task::{Task, TaskError};
use crate::app::theme;
use crate::app::widgets::{buttons, hint, row};
use crate::editor::session::exporting;
use crate::export::{ExportOptions, Format, Map, Preset};
use crate::storage::heightmap::Report;

pub(crate) struct Exporting {
    format: Format,
    options: ExportOptions,
    job: Option<Task<Report>>,
    result: Option<Result<Report, TaskError>>,
}

impl Default for Exporting {
    fn default() -> Self {
        Self { format: Format::Png, options: ExportOptions::default(), job: None, result: None }
    }
}

impl Exporting {
    pub(crate) fn minimap() -> Self {
        Self { options: ExportOptions { map: Map::Minimap, ..Default::default() }, ..Self::default() }
    }

    pub(crate) fn start(&mut self, ctx: &egui::Context, context: &EditorContext, path: PathBuf) {
        let (level, assets, options) =
            (context.editor.level().clone(), context.editor.assets.clone(), self.options.clone());
        self.job = context.terrain().map(|id| {
            Task::spawn(ctx, move |progress| Ok(exporting::export(&level, &assets, id, &path, &options, progress)?))
        });
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, files: &mut Files) -> bool {
        if let Some(result) = Task::poll(&mut self.job, ui) {
            result
                .iter()
                .flat_map(|report| report.notes.iter().chain(&report.warnings))
                .for_each(|line| context.log.note(line));
            self.result = Some(result);
        }
        match &self.result {
            _ if self.job.is_some() => {
                return ui.button("Cancel").on_hover_text("Stops, and writes nothing.").clicked();
            }
            Some(Ok(report)) => {
                show_report(ui, report, theme::TEXT);
                if ui.button("Copy text").on_hover_text("Copies all of this to the clipboard.").clicked() {
                    ui.ctx().copy_text(report.notes.join("\n"));
                }
            }
            Some(Err(error)) => words(ui, &error.to_string(), theme::ERROR),
            None => {
                self.fields(ui, context);
                let refusal = self.options.check(self.format).err().map(|error| error.to_string());
                let chosen = buttons(ui, &["Choose file…", "Cancel"], refusal.as_deref());
                if chosen == Some(0) {
                    files.choose(self.purpose(), context);
                }
                return chosen == Some(1);
            }
        }
        let chosen = buttons(ui, &["Close", "Export more"], None);
        self.result.take_if(|_| chosen == Some(1));
        chosen == Some(0)
    }

    fn purpose(&self) -> Purpose {
        let suffix = match self.options.map {
            Map::Heights => "",
            Map::Masks => "-mask",
            Map::Splat | Map::Materials => "",
            Map::Holes => "-holes",
            Map::Normals => "-normals",
            Map::Slope => "-slope",
            Map::Minimap => "-minimap",
        };
        let is_set = self.options.map.set().is_some() || self.options.tile.is_some();
        Purpose::Export { format: self.format, suffix, is_set }
    }

    /// Shows only what applies, and clears the rest.
    fn fields(&mut self, ui: &mut Ui, context: &EditorContext) {
        let (level, options) = (context.editor.level(), &mut self.options);
        let Some((entity, terrain)) = context.terrain().and_then(|id| level.entity(id).zip(level.terrains().get(&id)))
        else {
            return;
        };
        let size = entity.true_samples(&terrain.layout);
        hint(ui, &format!("{}: {} x {} samples", entity.name, size.x, size.y));
        hint(ui, "This writes the ground's maps. For the whole level in an engine, use File > Export Project.");
        let presets = [
            (None, "Any program"),
            (Some(Preset::Unity), "Unity"),
            (Some(Preset::Unreal), "Unreal"),
            (Some(Preset::Godot), "Godot (Terrain3D)"),
        ];
        one_of(
            ui,
            ["For", "A preset pads the ground to a size that the engine takes, and gives the numbers to type into it."],
            &mut options.preset,
            &presets,
        );
        let maps = [
            (Map::Heights, if options.preset.is_some() { "Heights" } else { "Heights, mesh or scatter" }),
            (Map::Masks, "A mask for each class"),
            (Map::Splat, "Splat maps, four classes each"),
            (Map::Holes, "A mask of the holes"),
            (Map::Materials, "The materials' textures"),
            (Map::Normals, "Normal map"),
            (Map::Slope, "Slope map"),
            (Map::Minimap, "Minimap"),
        ];
        one_of(ui, ["Content", "What to write."], &mut options.map, &maps);

        let allowed = |format: &Format| match options.map {
            Map::Heights => options.preset.is_none_or(|preset| preset.formats().contains(format)),
            _ => *format == Format::Png,
        };
        let formats: Vec<_> = Format::ALL
            .into_iter()
            .filter(allowed)
            .map(|format| (format, if options.map == Map::Heights { format.spec().label } else { "PNG" }))
            .collect();
        self.format = formats.iter().find(|(format, _)| *format == self.format).unwrap_or(&formats[0]).0;
        one_of(ui, ["Format", "Float formats keep every bit."], &mut self.format, &formats);

        if options.preset.is_some() && options.map == Map::Heights {
            hint(ui, "For a mesh or the scatter, choose Any program.");
        }

        let format = self.format;
        if format.is_table() || matches!(options.map, Map::Minimap | Map::Materials) {
            return *options = ExportOptions { map: options.map, ..Default::default() };
        }
        options.range.take_if(|_| !format.holds_codes() || options.map != Map::Heights);
        options.tile.take_if(|_| format.is_mesh());
        options.simplify.take_if(|_| !format.is_mesh());
        options.props &= format.holds_models();
        if format.holds_codes() && options.map == Map::Heights {
            let texts = ["Range", "The heights of the lowest and highest code. Otherwise they are the ground's own."];
            optional(ui, texts, &mut options.range, terrain.limits.map(f64::from), -1e6);
        }
        if format.is_mesh() {
            optional_number(
                ui,
                ["Simplify", "Leaves out triangles, but stays within this many metres of every sample."],
                &mut options.simplify,
                0.1,
                0.0,
            );
        } else {
            let mut tile = options.tile.map(f64::from);
            optional_number(
                ui,
                ["Tiles", "Quads along a tile's side. A preset takes the nearest size that its engine does."],
                &mut tile,
                256.0,
                1.0,
            );
            options.tile = tile.map(|quads| quads.round() as i32);
        }
        if format.holds_models() {
            let help = "Every visible mesh, where it stands.";
            row(ui, "With props", help, |ui| {
                ui.add(egui::Checkbox::without_text(&mut options.props))
                    .accessible_name("With props")
                    .on_hover_text(help)
            });
        }
    }
}
