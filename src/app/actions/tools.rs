//! Which tools there are, with the name, key and icon of each. What they do is in `app::tools`.

use egui::Key;

use super::spec::spec;
use super::{Addition, Spec};
use crate::render::icons::Icon;
use crate::terrain::stack::features::FeatureKind;
use crate::tools::stroke::BrushKind;

/// What the left button does in the viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ToolKind {
    Select,
    Brush(BrushKind),
    Ruler,
    AddArea,
    /// Each click adds a point, until there are enough for a feature of this kind.
    Draw(FeatureKind),
    /// Each click adds a point to the chosen feature.
    Extend,
    Preview(PreviewKind),
    /// The next click adds this.
    Place(Addition),
}

/// The edits of a whole terrain that are previewed while their form is filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PreviewKind {
    Generate,
    Erode,
    AutoPaint,
}

impl ToolKind {
    pub(crate) const PREVIEWS: [Self; 3] = [
        Self::Preview(PreviewKind::Generate),
        Self::Preview(PreviewKind::Erode),
        Self::Preview(PreviewKind::AutoPaint),
    ];

    /// Select, and then every brush.
    pub(crate) fn select_and_brushes() -> impl Iterator<Item = Self> {
        [Self::Select].into_iter().chain(BrushKind::ALL.map(Self::Brush))
    }

    pub(crate) fn on_brush_bar() -> impl Iterator<Item = Self> {
        Self::select_and_brushes().chain([Self::Ruler])
    }

    pub(crate) fn spec(self) -> Spec {
        match self {
            Self::Select => spec("Select", "Click to select. No brush is in hand.").key(Key::V).icon(Icon::Select),
            Self::Brush(kind) => brush_spec(kind),
            Self::Ruler => {
                spec("Ruler", "Drag on the ground to read distance, rise and grade.").key(Key::U).icon(Icon::Ruler)
            }
            Self::AddArea => {
                spec("Add Area", "Click beyond the edge, to grow the ground by 512 x 512 quads.").icon(Icon::Area)
            }
            Self::Draw(kind) => spec(kind.info().tool, kind.info().hint).icon(Icon::of_feature(kind)),
            Self::Extend => spec("Add Points", "Each click adds one after the last."),
            Self::Preview(PreviewKind::Generate) => {
                spec("Generate…", "Makes hills, mountains, an island or dunes from a seed.").icon(Icon::Dice)
            }
            Self::Preview(PreviewKind::Erode) => {
                spec("Erosion…", "Wears down all of the terrain or a region, by rain or by crumbling.").icon(Icon::Rain)
            }
            Self::Preview(PreviewKind::AutoPaint) => {
                spec("Auto-Paint…", "Paints by rules over height, slope and flow.").icon(Icon::Layers)
            }
            Self::Place(addition) => spec(addition.label(), "Then click where it should stand.").icon(addition.icon()),
        }
    }
}

fn brush_spec(kind: BrushKind) -> Spec {
    let brush = kind.spec();
    let spec = spec(brush.name, brush.help).icon(Icon::of_brush(kind));
    match Key::from_name(brush.key) {
        Some(key) => spec.key(key),
        None => spec,
    }
}
