//! The form for natural ground.

use egui::Ui;

use crate::app::context::EditorContext;
use crate::app::forms::{choice_row, seed_row};
use crate::app::widgets::{hint, slider_row};
use crate::editor::ops::landscape::Generate;
use crate::level::extension::TerrainExtension;
use crate::terrain::Terrain;
use crate::terrain::generate::landform::{Landform, LandformParams};

const LANDFORMS: [(Landform, &str); 4] = [
    (Landform::Hills, "Hills"),
    (Landform::Mountains, "Mountains"),
    (Landform::Island, "Island"),
    (Landform::Dunes, "Dunes"),
];

pub(super) struct Form {
    landform: LandformParams,
    extent_m: f64,
    sea: bool,
}

/// To the decimetre, which reads well.
fn usual(kind: Landform, extent_m: f64) -> (f64, f64) {
    <[f64; 2]>::from(kind.usual(extent_m)).map(|metres| (metres * 10.0).ceil() / 10.0).into()
}

impl Form {
    pub(super) fn new(extension: &TerrainExtension, terrain: &Terrain) -> Self {
        let extent_m = terrain.layout.size_m.min_element();
        let (size_m, height_m) = usual(Landform::Hills, extent_m);
        let landform = extension.natural.unwrap_or(LandformParams {
            kind: Landform::Hills,
            seed: 0,
            size_m,
            height_m,
            origin: Default::default(),
        });
        Self { landform, extent_m, sea: extension.water.is_none() }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, context: &EditorContext) -> Generate {
        let kind = self.landform.kind;
        let landform = &mut self.landform;
        choice_row(ui, "Landform", "What kind of land it is.", &mut landform.kind, &LANDFORMS);
        if landform.kind != kind {
            (landform.size_m, landform.height_m) = usual(landform.kind, self.extent_m);
        }
        let mut seed = landform.seed as u32;
        seed_row(ui, &mut seed);
        landform.seed = seed.into();
        slider_row(ui, "Size", "The width of its largest forms.", &mut landform.size_m, 1.0..=1e6, " m");
        slider_row(ui, "Height", "Of its highest ground.", &mut landform.height_m, 0.0..=1e4, " m");
        let is_island = landform.kind == Landform::Island;
        if is_island {
            ui.checkbox(&mut self.sea, "Add the sea").on_hover_text("Sets the water level to 0.");
        }
        if context.ground().is_some_and(|(.., terrain)| terrain.stack.is_some()) {
            hint(ui, "This replaces the base. Features, the sculpt layer and paint stay.");
        } else {
            hint(ui, "This replaces the heights. Paint stays.");
        }
        let LandformParams { kind, size_m, height_m, .. } = *landform;
        Generate { terrain: None, kind, seed, size: Some(size_m), height: Some(height_m), sea: is_island && self.sea }
    }
}
