//! The dialog that paints a class from a picture.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Color32, ColorImage, TextureHandle, Ui};

use super::{preview, words};
use crate::app::context::EditorContext;
use crate::app::task::{Task, TaskError};
use crate::app::theme;
use crate::app::widgets::{buttons, hint, row, slider_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::import::ImportMask;
use crate::storage::heightmap;
use crate::terrain::sample_window::SampleWindow;

pub(crate) struct Masking {
    path: PathBuf,
    job: Option<Task<Arc<SampleWindow<f32>>>>,
    mask: Option<Result<Arc<SampleWindow<f32>>, TaskError>>,
    class: u8,
    threshold: f64,
    /// The preview, with the threshold that it shows.
    picture: Option<(f64, TextureHandle)>,
}

impl Masking {
    pub(crate) fn new(ctx: &egui::Context, context: &EditorContext, path: PathBuf) -> Self {
        let file = path.clone();
        let job = Some(Task::spawn(ctx, move |progress| Ok(Arc::new(heightmap::import_mask(&file, progress)?))));
        Self { path, job, mask: None, class: context.settings.own.paint_class, threshold: 0.5, picture: None }
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) -> bool {
        self.mask = Task::poll(&mut self.job, ui).or(self.mask.take());
        if let Some(Err(error)) = &self.mask {
            words(ui, &error.to_string(), theme::ERROR);
        }
        let mask = self.mask.iter().flatten().next().cloned();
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
            context.run(Edit::ImportMask(ImportMask {
                terrain: context.terrain().map(|id| id.to_string()),
                file: self.path.clone(),
                class: self.class,
                threshold: Some(self.threshold),
                read: Some(mask),
            }));
        }
        chosen.is_some()
    }
}
