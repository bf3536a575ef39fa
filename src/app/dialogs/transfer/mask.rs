//! The dialog that paints a class from a picture.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Color32, ColorImage, TextureHandle, Ui};

use super::{Job, preview, words};
use crate::app::context::EditorContext;
use crate::app::dialogs::buttons;
use crate::app::theme;
use crate::app::widgets::{hint, row, slider_row};
use crate::editor::ops::command::Command;
use crate::storage::heightmap;
use crate::terrain::sample_window::SampleWindow;

pub(crate) struct Masking {
    job: Option<Job<Arc<SampleWindow<f32>>>>,
    mask: Option<Result<Arc<SampleWindow<f32>>, String>>,
    class: u8,
    threshold: f64,
    /// The preview, with the threshold that it shows.
    picture: Option<(f64, TextureHandle)>,
}

impl Masking {
    pub(crate) fn new(ctx: &egui::Context, context: &EditorContext, path: PathBuf) -> Self {
        let job = Some(Job::spawn(ctx, move |progress| heightmap::import_mask(&path, progress).map(Arc::new)));
        Self { job, mask: None, class: context.settings.own.paint_class, threshold: 0.5, picture: None }
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) -> bool {
        self.mask = Job::poll(&mut self.job, ui).or(self.mask.take());
        let mask = self.mask.clone().and_then(|mask| mask.map_err(|error| words(ui, &error, theme::ERROR)).ok());
        if let Some(mask) =
            mask.as_ref().filter(|_| self.picture.as_ref().is_none_or(|(shown, _)| *shown != self.threshold))
        {
            let small = mask.nearest(glam::IVec2::splat(256), mask.step_to(glam::IVec2::splat(256))).grid();
            let pixels = small
                .samples
                .iter()
                .map(|&value| if f64::from(value) >= self.threshold { Color32::WHITE } else { Color32::BLACK });
            self.picture = Some((
                self.threshold,
                ui.ctx().load_texture("mask", ColorImage::new([256; 2], pixels.collect()), Default::default()),
            ));
        }
        preview(ui, self.picture.as_ref().map(|(_, picture)| picture));
        hint(ui, "The picture is stretched over the terrain. What is white here is painted.");
        row(ui, "Class", "The class to paint.", |ui| {
            ui.add(egui::DragValue::new(&mut self.class).speed(0.1)).accessible_name("Mask class");
            ui.weak(context.palette_of(context.terrain()).name(self.class));
        });
        slider_row(ui, "Threshold", "How bright a pixel must be.", &mut self.threshold, 0.0..=1.0, "");
        let chosen = buttons(ui, &["Paint it", "Cancel"], mask.is_none().then_some("The file has not been read yet"));
        if let (Some(0), Some(mask)) = (chosen, mask) {
            context.run(&Command::PaintMask {
                terrain: context.terrain().map(|id| id.to_string()),
                mask,
                class: self.class,
                threshold: self.threshold,
            });
        }
        chosen.is_some()
    }
}
