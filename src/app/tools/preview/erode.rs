//! The form for erosion.

use std::cell::Cell;
use std::rc::Rc;

use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::forms::{choices, layer_row, seed_row};
use crate::app::tools::Drag;
use crate::app::tools::overlay::{CHOSEN, Overlay, draped};
use crate::app::tools::pointer::{GroundLine, Pointer};
use crate::app::widgets::{hint, number_row, row, slider_row};
use crate::editor::ops::erode::{Erode, Erosion, Region};
use crate::terrain::Terrain;
use crate::terrain::generate::erosion::{Hydraulic, Thermal};
use crate::terrain::stack::Layer;

pub(super) struct Form {
    hydraulic: bool,
    /// A drag in the viewport sets it.
    region: Rc<Cell<Option<Region>>>,
    seed: u32,
    strength: f64,
    deposit: f64,
    /// 0 leaves it to suit the terrain.
    channel_m: f64,
    talus_m: f64,
    rate: f64,
    steps: f64,
    spacing_m: f64,
    layer: Layer,
}

impl Form {
    pub(super) fn new(terrain: &Terrain) -> Self {
        let water = Hydraulic::default();
        let scree = Thermal::default();
        let spacing_m = terrain.layout.spacing_m;
        Self {
            hydraulic: true,
            region: Rc::default(),
            seed: 0,
            strength: water.strength.into(),
            deposit: water.deposit.into(),
            channel_m: 0.0,
            talus_m: (f64::from(scree.talus) * spacing_m * 1e4).round() / 1e4,
            rate: scree.rate.into(),
            steps: scree.steps.into(),
            spacing_m,
            layer: Layer::Base,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, context: &EditorContext) -> Erode {
        let kinds = [
            (true, "Hydraulic", "Rain cuts branching valleys, and leaves fans of sediment."),
            (false, "Thermal", "What is too steep crumbles into scree."),
        ];
        choices(ui, "Kind", "What wears the ground down.", &mut self.hydraulic, &kinds);
        let erosion = if self.hydraulic {
            slider_row(ui, "Strength", "How deep the water cuts.", &mut self.strength, 0.0..=4.0, "");
            slider_row(ui, "Deposit", "How much of it settles again.", &mut self.deposit, 0.0..=4.0, "");
            number_row(
                ui,
                "Valley size",
                "Of the largest valleys. 0 suits the terrain.",
                &mut self.channel_m,
                0.0..=1e6,
                " m",
            );
            if self.channel_m == 0.0 {
                hint(ui, "At 0, the valleys suit the terrain's size.");
            }
            seed_row(ui, &mut self.seed);
            let channel_m = Some(self.channel_m).filter(|&metres| metres > 0.0);
            Erosion::Hydraulic(Hydraulic {
                seed: self.seed.into(),
                strength: self.strength as f32,
                deposit: self.deposit as f32,
                channel_m,
                sea_level: None,
            })
        } else {
            slider_row(
                ui,
                "Talus",
                "The drop to a neighbouring sample that still holds.",
                &mut self.talus_m,
                0.0..=1e3,
                " m",
            );
            hint(ui, &format!("Slopes over {:.0}° slide.", (self.talus_m / self.spacing_m).atan().to_degrees()));
            slider_row(ui, "Rate", "The share of the excess that slides in a step.", &mut self.rate, 0.0..=1.0, "");
            slider_row(ui, "Steps", "More steps carry the scree further.", &mut self.steps, 1.0..=2000.0, "");
            self.steps = self.steps.round();
            Erosion::Thermal(Thermal { talus: self.talus_m as f32, rate: self.rate as f32, steps: self.steps as u32 })
        };
        row(ui, "Where", "Drag a rectangle on the ground to erode only that.", |ui| match self.region.get() {
            Some(Region { min, max }) => {
                ui.label(format!("{:.0} x {:.0} m", max.x - min.x, max.y - min.y));
                if ui.button("Everywhere").on_hover_text("Drops the region.").clicked() {
                    self.region.set(None);
                }
            }
            None => drop(ui.label("Everywhere, or drag a region")),
        });
        self.layer = layer_row(ui, context, self.layer);
        if self.layer == Layer::Sculpt {
            hint(ui, "This wears down roads and pads too, and silts up rivers.");
        }
        Erode {
            terrain: None,
            erosion,
            region: self.region.get(),
            layer: Some(self.layer).filter(|&layer| layer == Layer::Sculpt),
        }
    }

    pub(super) fn drag_region(&self, line: GroundLine) -> impl Drag + use<> {
        RegionDrag { line, region: self.region.clone() }
    }

    pub(super) fn paint_region(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        let Some((Region { min, max }, id)) = self.region.get().zip(context.terrain()) else { return };
        if let Some((pen, terrain)) = overlay.on_terrain(context, id) {
            pen.line(&draped(&terrain, &[min, max.with_y(min.y), max, min.with_y(max.y)]), 2.0, CHOSEN);
        }
    }
}

struct RegionDrag {
    line: GroundLine,
    region: Rc<Cell<Option<Region>>>,
}

impl Drag for RegionDrag {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.line.pull_to(context, pointer);
        if pointer.has_moved {
            let [from, to] = self.line.ends;
            self.region.set(Some(Region { min: from.min(to), max: from.max(to) }));
        }
    }

    /// The gesture is the preview's, and goes on.
    fn end(&mut self, _: &mut EditorContext) {}

    fn cancel(&mut self, _: &mut EditorContext) {}
}
