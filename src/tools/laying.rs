//! A stroke of Paint on a layer or a mask.
//!
//! The brush paints a stencil, which is blank ground. How much of that it covers is then laid on the layer.

use super::brush_kind::BrushKind;
use super::brush_params::{Brush, PaintMode};
use crate::grid::TileMap;
use crate::terrain::Terrain;
use crate::terrain::stack::Layer;
use crate::terrain::weights::no_weights;

/// The class that marks the stencil.
const INK: u8 = 1;

pub(super) struct Laying {
    /// The terrain before the first dab.
    before: Terrain,
    pub stencil: Terrain,
    erases: bool,
}

fn erases(brush: &Brush) -> bool {
    // Hard paint has nothing to invert, but a mask has.
    let can_invert = brush.opacity.is_some() || matches!(brush.layer, Layer::Mask(_));
    brush.paint_mode == PaintMode::Erase || brush.invert && can_invert
}

impl Laying {
    /// There is none for a brush that changes the ground as it sees it.
    pub(super) fn new(brush: &Brush, terrain: &Terrain) -> Option<Self> {
        let lays = brush.kind == BrushKind::Paint && matches!(brush.paint_mode, PaintMode::Paint | PaintMode::Erase);
        (lays && terrain.takes_laid_paint(brush.layer)).then(|| {
            let mut stencil =
                Terrain { paint: TileMap::filled(0), weights: no_weights(), ..terrain.layer(Layer::Base) };
            stencil.page();
            Self { before: terrain.clone(), stencil, erases: erases(brush) }
        })
    }

    /// Whether the brush still does what it did when this began.
    pub(super) fn suits(&self, brush: &Brush) -> bool {
        self.erases == erases(brush)
    }

    /// The brush that marks the stencil.
    pub(super) fn inked(brush: &Brush) -> Brush {
        Brush { class: INK, paint_mode: PaintMode::Paint, invert: false, ..brush.clone() }
    }

    /// `dabs` paints the stencil.
    pub(super) fn lay(&mut self, terrain: &mut Terrain, brush: &Brush, dabs: impl FnOnce(&mut Terrain)) {
        let old = self.stencil.clone();
        self.stencil.log.clone_from(&terrain.log);
        dabs(&mut self.stencil);
        for rect in self.stencil.paint_changes_since(&old) {
            let amounts = self.stencil.mixes(rect).map(|mix| mix.share(INK)).samples;
            terrain.lay_paint(&self.before, brush.layer, rect, &amounts, brush.class, self.erases);
        }
    }
}
