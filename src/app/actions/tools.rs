//! Which tools there are, with the name, key and icon of each. What they do is in `app::tools`.

use crate::level::extras::Block;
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
    /// Clicks give the chosen entry a polygon.
    Outline,
    CopyGround,
    /// Two clicks give a road between them.
    Route,
    TraceRiver,
    Preview(PreviewKind),
    /// A drag draws this.
    Block(Block),
    /// The next click adds this.
    Place(Addition),
}

/// The entries that are previewed while their form is filled in.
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
            Self::Outline => spec("Draw Polygon", "Click its corners. The entry then works only inside."),
            Self::CopyGround => Self::Draw(FeatureKind::Copy).spec(),
            Self::Route => {
                spec("Route Between", "Click two places, for a road that keeps within a grade.").icon(Icon::Route)
            }
            Self::TraceRiver => {
                spec("Trace River", "Click a source. The river follows the ground down to water.").icon(Icon::Trace)
            }
            Self::Extend => spec("Add Points", "Each click adds one after the last."),
            Self::Preview(PreviewKind::Generate) => {
                spec("Generate…", "Adds hills, mountains or other land to the stack, from a seed.").icon(Icon::Dice)
            }
            Self::Preview(PreviewKind::Erode) => {
                spec("Erosion…", "Wears down all of the terrain or a region, by rain or by crumbling.").icon(Icon::Rain)
            }
            Self::Preview(PreviewKind::AutoPaint) => {
                spec("Auto-Paint…", "Paints by rules over height, slope and flow.").icon(Icon::Layers)
            }
            Self::Block(block) => spec(block.name(), "Drag its outline on the ground, or on a face of a block.")
                .icon(Icon::of_block(block)),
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
