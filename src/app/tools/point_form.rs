//! The form for the chosen point of a feature.

use egui::Ui;
use glam::{DVec3, Vec3Swizzles};

use crate::app::context::EditorContext;
use crate::app::forms::choices;
use crate::app::widgets::{number_row, slider_row, tick_row};
use crate::terrain::network::Land;
use crate::terrain::stack::features::{Feature, FeatureKind, Span, Station};

/// Returns the feature's points and their stations, if any of them should change.
pub(super) fn show(ui: &mut Ui, context: &EditorContext, feature: &Feature) -> Option<(Vec<DVec3>, Vec<Station>)> {
    let index = context.feature_point.filter(|&index| index < feature.points.len())?;
    let (mut points, mut stations) = (feature.points.clone(), feature.stations());
    for (axis, name) in [(0, "X"), (2, "Z"), (1, "height")].into_iter().take(if feature.kind.is_path() { 3 } else { 2 })
    {
        let label = format!("Point {} {name}", index + 1);
        number_row(ui, &label, "In the terrain's own metres.", &mut points[index][axis], -1e8..=1e8, " m");
    }
    if feature.kind.is_path() {
        let station = &mut stations[index];
        station.above = station.above.map(|above| above + points[index].y - feature.points[index].y);
        let mut follows = station.above.is_some();
        tick_row(ui, "Follows the land", "It keeps its height over the land when that changes.", &mut follows);
        if follows != station.above.is_some() {
            let (terrain, beneath) = (context.ground()?.2, context.chosen_feature()?.0);

            let land = || Land::beneath(terrain, beneath).at(points[index].xz());
            station.above = follows.then(|| ((points[index].y - land()) * 1e3).round() / 1e3);
        }
        station_rows(ui, feature, index, station);
    }
    (points != feature.points || stations != feature.stations()).then_some((points, stations))
}

fn station_rows(ui: &mut Ui, feature: &Feature, index: usize, station: &mut Station) {
    let mut own = |label, help, value: &mut Option<f64>, usual: f64, range, unit| {
        let old = value.unwrap_or(usual);
        let mut new = old;
        slider_row(ui, label, help, &mut new, range, unit);
        if new != old {
            *value = Some(new).filter(|&new| new != usual);
        }
    };
    own(
        "Width here",
        "It eases from one point to the next.",
        &mut station.width,
        feature.params.width_m(),
        0.1..=1e4,
        " m",
    );
    if feature.kind == FeatureKind::River {
        return own(
            "Depth here",
            "It eases from one point to the next.",
            &mut station.depth,
            feature.params.depth_m(),
            0.0..=1e3,
            " m",
        );
    }
    own(
        "Banking",
        "Over 0 raises the right edge, as seen toward the next point.",
        &mut station.bank,
        0.0,
        -45.0..=45.0,
        "°",
    );
    if index + 1 < feature.centreline.marks.len() {
        let spans = [
            (None, "Auto", "A bridge over water and over a lower road."),
            (Some(Span::Bridge), "Bridge", "A bridge all the way."),
            (Some(Span::Embankment), "Earth", "An embankment, even across water."),
        ];
        choices(ui, "To the next", "How it gets to the next point.", &mut station.span, &spans);
    }
}
