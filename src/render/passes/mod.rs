//! The passes, one for each kind of thing that is drawn.
//!
//! To add one, write a file like `sky.rs` and its shader, and add it to the list below.

mod cover;
mod detail;
mod markers;
mod mirror;
mod plant_detail;
mod props;
mod scatter;
mod sky;
mod surface_marks;
mod terrain;
mod tone_map;
mod water;

use super::pass::{Pass, Setup};

/// Within a phase, the passes draw in this order.
pub(super) fn all(setup: &Setup<'_>) -> Vec<Box<dyn Pass>> {
    vec![
        // What hides the ground comes before it, and the sky last, so that little is shaded in vain.
        Box::new(props::Props::new(setup)),
        Box::new(scatter::Scatter::new(setup)),
        Box::new(detail::Detail::new(setup)),
        Box::new(terrain::Terrain::new(setup)),
        Box::new(cover::Cover::new(setup)),
        Box::new(sky::Sky::new(setup)),
        Box::new(water::Water::new(setup)),
        Box::new(mirror::Mirror::new(setup)),
        Box::new(tone_map::ToneMap::new(setup)),
        Box::new(surface_marks::SurfaceMarks::new(setup)),
        Box::new(markers::MarkerLines::new(setup)),
    ]
}
