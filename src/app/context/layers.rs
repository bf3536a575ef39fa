//! The layer that each brush writes to, and adding entries to the stack.

use glam::DVec2;
use uuid::Uuid;

use super::EditorContext;
use crate::app::actions::ToolKind;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::AddFeature;
use crate::editor::ops::stack::{free_id, usual_index};
use crate::editor::ops::strokes::StrokeEdit;
use crate::terrain::generate::conditions::Conditions;
use crate::terrain::stack::Layer;
use crate::terrain::stack::features::{EntryKey, Feature, FeatureKind, Painted};
use crate::tools::stroke::{BrushKind, PaintMode};

/// The entries that brushes write to. Without one, a brush writes to the layer that the settings name.
#[derive(Default)]
pub(crate) struct Targets {
    heights: Option<EntryKey>,
    paint: Option<EntryKey>,
    /// While there is one, the Paint brush paints that entry's mask.
    pub mask: Option<EntryKey>,
}

impl EditorContext {
    /// An entry of the current terrain, with its place in the stack.
    pub(crate) fn entry(&self, key: EntryKey) -> Option<(usize, &Feature)> {
        self.ground()?.1.features.iter().enumerate().find(|(_, it)| it.kind.is_entry() && it.key == key)
    }

    pub(crate) fn layer_of(&self, brush: BrushKind) -> Layer {
        let present = |key: Option<EntryKey>| key.filter(|&key| self.entry(key).is_some());
        let named = match brush {
            BrushKind::Paint => {
                present(self.targets.mask).map(Layer::Mask).or(present(self.targets.paint).map(Layer::Paint))
            }
            _ => present(self.targets.heights).map(Layer::Heights),
        };
        named.unwrap_or(self.settings.own.brush.layer)
    }

    /// The top layer and the base take both heights and paint.
    pub(crate) fn write_to(&mut self, layer: Layer) {
        match layer {
            Layer::Heights(key) => self.targets.heights = Some(key),
            Layer::Paint(key) => self.targets = Targets { paint: Some(key), mask: None, ..self.targets },
            Layer::Mask(key) => self.targets.mask = Some(key),
            Layer::Sculpt | Layer::Base => {
                self.targets = Targets::default();
                self.settings.own.brush.layer = layer;
            }
        }
    }

    /// A stroke with the brush's settings, in the layer that it writes to.
    pub(crate) fn stroke(&self, kind: BrushKind, terrain: Uuid, points: Vec<DVec2>) -> StrokeEdit {
        let stroke = self.settings.stroke(kind, terrain, points);
        let id_of = |key| Some(self.entry(key).filter(|_| Some(terrain) == self.terrain())?.1.id.clone());
        match self.layer_of(kind) {
            Layer::Heights(key) | Layer::Paint(key) => StrokeEdit { layer: id_of(key), ..stroke },
            Layer::Mask(key) => {
                let mode = stroke.mode.filter(|&mode| mode == PaintMode::Erase);
                StrokeEdit { layer: id_of(key), mask: true, mode, replaces: None, ..stroke }
            }
            Layer::Sculpt | Layer::Base => stroke,
        }
    }

    /// Takes the Paint brush, for the chosen entry's mask.
    pub(crate) fn paint_mask(&mut self) {
        let Some(((_, entry), named)) = self.chosen_feature().zip(self.feature_ref()) else { return };
        let key = entry.key;
        // At first it hides nothing.
        let start = (entry.mask.painted == Painted::None)
            .then(|| Edit::SetFeature(named.set().setting("painted", Painted::Out)));
        self.run_all_then(start.into_iter().collect(), move |context| {
            context.take_tool(ToolKind::Brush(BrushKind::Paint));
            context.write_to(Layer::Mask(key));
        });
    }

    /// The place in the stack of the entry whose mask tints the ground.
    pub(crate) fn shown_mask(&self) -> Option<usize> {
        let chosen =
            self.chosen_feature().filter(|(_, it)| self.shows_mask && it.kind.is_entry() && !self.is_previewing());
        Some(self.targets.mask.and_then(|key| self.entry(key)).or(chosen)?.0)
    }

    /// A new entry at its usual place in the stack, with its id.
    pub(crate) fn new_entry(&self, kind: FeatureKind, name: &str) -> Option<(String, AddFeature)> {
        let (terrain, extension, _) = self.ground()?;
        let id = free_id(&extension.features, name);
        let edit = AddFeature::new(terrain, &id, kind, &[]).index(usual_index(&extension.features, kind));
        Some((id, edit))
    }

    /// Adds a layer, and takes a brush that writes to it.
    pub(crate) fn add_layer(&mut self, kind: FeatureKind) {
        let Some((id, edit)) = self.new_entry(kind, kind.name()) else { return };
        self.run_then(Edit::AddFeature(edit), move |context| {
            let paints = kind == FeatureKind::Paint;
            let suits =
                |brush: BrushKind| if paints { brush == BrushKind::Paint } else { brush.spec().changes_heights };
            if !context.brush().is_some_and(suits) {
                context.take_tool(ToolKind::Brush(if paints { BrushKind::Paint } else { BrushKind::Sculpt }));
            }
            context.take_layer(&id);
        });
    }

    /// Has the brushes write to a layer. With no brush in hand, its settings show too.
    pub(crate) fn take_layer(&mut self, id: &str) {
        let found = self.ground().and_then(|(_, extension, _)| extension.features.iter().find(|it| it.id == id));
        let Some(layer) = found.and_then(Layer::of) else { return };
        let is_in_hand = self.brush().is_some_and(|brush| self.layer_of(brush) != layer && brush != BrushKind::Scatter);
        self.write_to(layer);
        if !is_in_hand {
            self.choose_feature(id);
        }
    }

    /// Adds a biome with the Scatter brush's settings and limits.
    pub(crate) fn add_biome(&mut self) {
        let brush = &self.settings.own.brush;
        let params = &brush.scatter;
        let models = if params.models.is_empty() { vec!["pine".to_owned()] } else { params.models.clone() };
        let Some((id, edit)) = self.new_entry(FeatureKind::Biome, FeatureKind::Biome.name()) else { return };
        let edit = edit
            .setting("models", models)
            .setting("density", params.density)
            .setting("spacing", params.spacing)
            .setting("size", params.size)
            .setting("turn", params.turn)
            .setting("lean", params.lean)
            .setting("seed", u64::from(brush.seed))
            .setting("clusters", 0.4)
            .setting("clearings", 0.15)
            .setting("only", Box::new(Conditions::from(brush.only)));
        self.settings.own.show_scatter = true;
        self.run_then(Edit::AddFeature(edit), move |context| context.choose_feature(&id));
    }
}
