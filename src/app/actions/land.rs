//! The names, keys and tooltips of Land's further brushes, its features and its work.

use egui::Key;

use super::{Spec, spec};
use crate::app::land::PictureUse;
use crate::app::land::work::WorkKind;
use crate::render::icons::Icon;
use crate::terrain::stack::features::FeatureKind;
use crate::tools::stroke::BrushKind;

pub(super) fn brush(kind: BrushKind) -> Spec {
    let (help, key, icon) = match kind {
        BrushKind::SetHeight => {
            ("Brings the ground to a height that you type, or pick with Ctrl + click.", Key::Num5, Icon::SetHeight)
        }
        BrushKind::Ramp => ("Drag from one end to the other, for an even grade between them.", Key::Num6, Icon::Ramp),
        BrushKind::Terrace => ("Cuts slopes into level steps.", Key::Num7, Icon::Terrace),
        BrushKind::Noise => ("Roughens the ground.", Key::Num8, Icon::Noise),
        BrushKind::Stamp => ("Presses in a mountain, a crater or a heightmap of your own.", Key::Num9, Icon::Stamp),
        BrushKind::Cliff => ("Raises a plateau with rock faces. Shift digs.", Key::H, Icon::Cliff),
        BrushKind::Scatter => ("Plants trees, rocks or your own models. Shift erases them.", Key::B, Icon::Tree),
        _ => ("Wears gullies into the slopes under the brush.", Key::Num0, Icon::Rain),
    };
    spec(kind.name(), help).key(key).icon(icon)
}

pub(super) fn feature(kind: FeatureKind) -> Spec {
    spec(kind.info().tool, kind.info().hint).icon(Icon::of_feature(kind))
}

pub(super) fn work(kind: WorkKind) -> Spec {
    match kind {
        WorkKind::Generate => {
            spec("Generate…", "Makes hills, mountains, an island or dunes from a seed.").icon(Icon::Dice)
        }
        WorkKind::Erode => {
            spec("Erosion…", "Wears down all of the terrain or a region, by rain or by crumbling.").icon(Icon::Rain)
        }
        WorkKind::AutoPaint => spec("Auto-Paint…", "Paints by rules over height, slope and flow.").icon(Icon::Layers),
    }
}

pub(super) fn picture(picture: PictureUse) -> Spec {
    match picture {
        PictureUse::StampBrush => spec("Stamp Heightmap…", "Any heightmap becomes the Stamp brush's shape."),
        PictureUse::StampFeature => spec("Feature Heightmap…", "Any heightmap becomes this stamp feature's shape."),
        PictureUse::Texture => spec(
            "Class Texture…",
            "A PNG or JPEG that tiles, for the paint class in hand. It is copied into the project.",
        ),
        PictureUse::Decal => {
            spec("Decal Image…", "A PNG, which may be partly clear, or a JPEG. It is copied into the project.")
        }
        PictureUse::Reference => spec("Reference Image…", "Lays a PNG or JPEG on the ground, for tracing."),
    }
}
