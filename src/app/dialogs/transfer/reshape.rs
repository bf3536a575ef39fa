//! The dialog that crops, resamples or resizes a terrain.

use std::cell::Cell;
use std::rc::Rc;

use egui::{Pos2, Rect, TextureHandle, Ui, vec2};
use glam::{DVec2, dvec2};
use uuid::Uuid;

use super::{preview, relief, words};
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::app::widgets::{buttons, hint, number_row};
use crate::editor::ops::edit::Edit;
use crate::grid::Layout;
use crate::level::heightfield::samples_over;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Crop,
    Resample,
    Resize,
}

pub(crate) struct Reshaping {
    terrain: Uuid,
    layout: Layout,
    /// Without the padding.
    extent_m: DVec2,
    picture: TextureHandle,
    way: Way,
    /// The north-west and south-east corners to keep.
    kept: [DVec2; 2],
    spacing_m: f64,
    width_m: f64,
    height_scale: f64,
    /// Set once the edit has worked. After a refusal the dialog stays, with its numbers.
    is_done: Rc<Cell<bool>>,
}

impl Reshaping {
    pub(crate) fn new(ctx: &egui::Context, context: &EditorContext) -> Option<Self> {
        let level = context.editor.level();
        let id = context.terrain()?;
        let terrain = level.terrains().get(&id)?;
        let layout = terrain.layout;
        let last = level.entity(id)?.true_samples(&terrain.layout) - 1;
        let far = context.resident_ground().and_then(|it| it.resident?.far.clone());
        let shown = far.as_deref().or(Some(terrain).filter(|it| !it.is_streamed()))?;
        let kept = [layout.position(layout.cells.min), layout.position(layout.cells.min + last)];
        let picture = relief(&shown.heights.grid(shown.layout.rect()));
        let extent_m = kept[1] - kept[0];
        let picture = ctx.load_texture("reshape", picture, Default::default());
        Some(Self {
            terrain: id,
            layout,
            extent_m,
            picture,
            way: Way::Crop,
            kept,
            spacing_m: layout.spacing_m,
            width_m: extent_m.x,
            height_scale: 1.0,
            is_done: Rc::default(),
        })
    }

    /// Whether its edit has been made.
    pub(crate) fn is_done(&self) -> bool {
        self.is_done.get()
    }

    /// Returns whether the dialog is done.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) -> bool {
        let refusal = ui.horizontal_top(|ui| {
            self.map(ui);
            ui.add_space(8.0);
            ui.vertical(|ui| self.fields(ui)).inner
        });
        let chosen = buttons(ui, &["Apply", "Cancel"], refusal.inner.as_deref());
        let terrain = Some(self.terrain.to_string());
        let edit = match self.way {
            Way::Crop => Edit::Crop { terrain, min: self.kept[0], max: self.kept[1] },
            Way::Resample => Edit::Resample { terrain, spacing: self.spacing_m },
            Way::Resize => Edit::Resize {
                terrain,
                width: Some(self.width_m).filter(|&width| width != self.extent_m.x),
                height_scale: Some(self.height_scale),
            },
        };
        if chosen == Some(0) {
            let is_done = self.is_done.clone();
            let keeps_extent = self.way == Way::Resample;
            context.run_then(edit, move |context| {
                is_done.set(true);
                if !keeps_extent {
                    context.fit_tools_to_ground();
                    context.wants_framing = true;
                }
            });
        }
        self.is_done() || chosen == Some(1)
    }

    fn map(&mut self, ui: &mut Ui) {
        let map = preview(ui, Some(&self.picture));
        let size_m = self.layout.extent_m();
        let centre = self.layout.bounds_m()[0] + size_m / 2.0;
        let on_ground = |place: Pos2| {
            let share = (map.rect.clamp(place) - map.rect.center()) / map.rect.size();
            self.layout.position(
                self.layout.to_grid(centre + dvec2(share.x.into(), share.y.into()) * size_m).round().as_ivec2(),
            )
        };
        if let Some((from, to)) =
            ui.input(|input| input.pointer.press_origin().zip(input.pointer.latest_pos())).filter(|_| map.dragged())
        {
            self.way = Way::Crop;
            self.kept = [on_ground(from.min(to)), on_ground(from.max(to))];
        }
        if self.way == Way::Crop {
            let [min, max] = self.kept.map(|at| at - centre).map(|at| {
                map.rect.center() + vec2((at.x / size_m.x) as f32, (at.y / size_m.y) as f32) * map.rect.size()
            });
            ui.painter_at(map.rect).rect_stroke(
                Rect::from_two_pos(min, max),
                0.0,
                (2.0, theme::WARNING),
                egui::StrokeKind::Inside,
            );
        }
    }

    /// Padding shows as streaks in the engine, and a slightly smaller crop needs none.
    fn offer_trim(&mut self, ui: &mut Ui) {
        let Layout { spacing_m, chunk_quads, .. } = self.layout;
        let [min, max] = self.kept;
        let quads = ((max - min) / spacing_m).round();
        let whole = (quads / f64::from(chunk_quads)).floor() * f64::from(chunk_quads);
        let refusal = if whole == quads { "It is whole chunks already" } else { "It is less than one chunk across" };
        let button =
            ui.add_enabled(whole != quads && whole.min_element() > 0.0, egui::Button::new("Trim to Whole Chunks"));
        let help = "Moves the east and south edges in, so that no padding is needed.";
        if button.on_hover_text(help).on_disabled_hover_text(refusal).clicked() {
            let first = self.layout.position(self.layout.to_grid(min).round().as_ivec2());
            self.kept = [first, first + whole * spacing_m];
        }
    }

    /// Returns why the numbers do not fit.
    fn fields(&mut self, ui: &mut Ui) -> Option<String> {
        ui.horizontal(|ui| {
            [(Way::Crop, "Crop"), (Way::Resample, "Resample"), (Way::Resize, "Resize")]
                .map(|(way, name)| ui.selectable_value(&mut self.way, way, name))
        });
        let (extent_m, spacing_m) = match self.way {
            Way::Crop => {
                hint(
                    ui,
                    "Drag on the map, or type the edges to keep. The ground stays where it is, and what lies outside it repeats its edge.",
                );
                let [min, max] = &mut self.kept;
                for (label, value) in
                    [("West X", &mut min.x), ("East X", &mut max.x), ("North Z", &mut min.y), ("South Z", &mut max.y)]
                {
                    number_row(ui, label, "In the terrain's own metres.", value, -1e8..=1e8, " m");
                }
                self.offer_trim(ui);
                (self.kept[1] - self.kept[0], self.layout.spacing_m)
            }
            Way::Resample => {
                hint(ui, "The same land, with more or fewer samples.");
                number_row(ui, "New spacing", "From one sample to the next.", &mut self.spacing_m, 0.001..=1e6, " m");
                (self.extent_m, self.spacing_m)
            }
            Way::Resize => {
                hint(
                    ui,
                    "The same samples, over more or less land. What stands on the ground goes along, and keeps its size.",
                );
                number_row(
                    ui,
                    "New width",
                    "Along X. The depth keeps its proportion.",
                    &mut self.width_m,
                    0.001..=1e8,
                    " m",
                );
                number_row(ui, "Height scale", "Multiplies the heights.", &mut self.height_scale, -1e3..=1e3, "");
                let factor = self.width_m / self.extent_m.x;
                (self.extent_m * factor, self.layout.spacing_m * factor)
            }
        };
        let outcome = match samples_over(extent_m, spacing_m) {
            _ if extent_m.min_element() < spacing_m / 2.0 => Err("That leaves no ground".to_owned()),
            Ok(size) => Ok(format!("{} x {} samples over {:.1} m x {:.1} m", size.x, size.y, extent_m.x, extent_m.y)),
            Err(fits) => Err(format!("That is more than 131072 quads a side; a spacing of {fits} m would fit")),
        };
        ui.add_space(6.0);
        match &outcome {
            Ok(size) => words(ui, size, theme::TEXT),
            Err(why) => words(ui, why, theme::WARNING),
        }
        outcome.err()
    }
}
