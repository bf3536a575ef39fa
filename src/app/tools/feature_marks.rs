//! The lines and points of features in the viewport: where they are, and painting them.

use egui::{Align2, Color32, Pos2, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::overlay::{CHOSEN, Overlay, Pen, draped, ring};
use super::pointer::on_ground;
use crate::app::context::EditorContext;
use crate::app::theme;
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, Outline, Section, nearest_on};
use crate::tools::gizmo::Screen;

/// How near, in points, the pointer must be to take hold.
const REACH: f64 = 9.0;
/// A road that is steeper than this is marked in red.
const STEEP_GRADE: f64 = 0.15;

/// A part of a feature that can be dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grip {
    Point(usize),
    /// Between this point and the next. Dragging it makes a point there.
    After(usize),
    Whole,
}

/// A feature as the viewport marks it, in the terrain's own metres.
pub(crate) struct Marks {
    /// Its centreline, outline or rim.
    pub line: Vec<DVec3>,
    pub grips: Vec<(Grip, DVec3)>,
}

impl Marks {
    pub(crate) fn of(feature: &Feature, terrain: &Terrain) -> Self {
        let plan: Vec<_> = feature.points.iter().map(|point| point.xz()).collect();
        let place = |at| on_ground(terrain, at);
        let (line, points, between): (_, Vec<_>, Vec<_>) = match feature.kind.outline() {
            Outline::Path | Outline::Line => {
                let is_on_ground = terrain.is_flattened || !feature.kind.is_path();
                let sculpted = |at: DVec2| if terrain.is_resident(at) { terrain.sculpted_at(at) } else { 0.0 };
                let drawn = |(at, section): (&DVec3, &Section)| match feature.kind {
                    _ if is_on_ground => place(at.xz()),
                    FeatureKind::River => at.with_y(at.y - section.sunk_m),
                    _ if section.is_open => *at,
                    _ => at.with_y(at.y + sculpted(at.xz())),
                };
                let line = Vec::from_iter(feature.centreline.line.iter().zip(&feature.centreline.sections).map(drawn));
                // A row beside a road has no points of its own.
                let marks = if plan.is_empty() { &[][..] } else { &feature.centreline.marks };
                let between = marks.windows(2).map(|span| line[(span[0] + span[1]) / 2]).collect();
                (line.clone(), marks.iter().take(plan.len()).map(|&mark| line[mark]).collect(), between)
            }
            _ if plan.is_empty() => Default::default(),
            Outline::Circle if feature.kind == FeatureKind::Lake => {
                let on_water = |at: DVec2| DVec3::ZERO.with_xz(at).with_y(terrain.water_at(at).unwrap_or(place(at).y));
                let rim = ring(plan[0], 4.0 * terrain.layout.spacing_m);
                (rim.iter().chain(rim.first()).copied().map(on_water).collect(), vec![on_water(plan[0])], Vec::new())
            }
            Outline::Circle => (draped(terrain, &ring(plan[0], feature.reach_m())), vec![place(plan[0])], Vec::new()),
            Outline::Polygon => {
                let between = plan.iter().zip(plan.iter().cycle().skip(1)).map(|(from, to)| place(from.midpoint(*to)));
                (draped(terrain, &plan), plan.iter().copied().map(place).collect(), between.collect())
            }
        };
        let points = points.into_iter().enumerate().map(|(index, at)| (Grip::Point(index), at));
        let between = between.into_iter().enumerate().map(|(index, at)| (Grip::After(index), at));
        Self { line, grips: points.chain(between).collect() }
    }

    /// What the pointer is over, and how far from it. Only the chosen feature shows its grips.
    fn under(&self, pose: Pose, screen: Screen, pointer: DVec2, is_chosen: bool) -> Option<(f64, Grip, DVec3)> {
        let Screen { camera, size } = screen;
        let grip = |&(grip, at): &(Grip, DVec3)| {
            let gap = camera.project(pose.to_outer(at), size)?.distance(pointer);
            // A point wins over the mark beside it.
            (gap < REACH).then_some((gap - if matches!(grip, Grip::Point(_)) { 3.0 } else { 2.0 } * REACH, grip, at))
        };
        let piece = |piece: &[DVec3]| {
            let [from, to] = camera.project_segment(pose.to_outer(piece[0]), pose.to_outer(piece[1]), size)?;
            let (share, gap) = nearest_on(from, to, pointer);
            (gap < REACH).then(|| (gap, Grip::Whole, piece[0].lerp(piece[1], share)))
        };
        let grips = self.grips.iter().filter(|_| is_chosen).filter_map(grip);
        grips.chain(self.line.windows(2).filter_map(piece)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The feature under the pointer, the part of it, and where that is.
pub(super) fn grip_at(context: &EditorContext, screen: Screen, pointer: DVec2) -> Option<(&Feature, Grip, DVec3)> {
    let (id, extension, _) = context.ground()?;
    let drawn = context.editor.drawn();
    let terrain = drawn.terrains().get(&id)?;
    let pose = context.editor.level().pose(context.editor.level().entity(id)?);
    let under = |feature: &Feature| {
        Marks::of(feature, terrain).under(pose, screen, pointer, context.feature.as_ref() == Some(&feature.id))
    };
    let (feature, (_, grip, at)) = extension
        .features
        .iter()
        .filter_map(|feature| Some((feature, under(feature)?)))
        .min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    Some((feature, grip, at))
}

fn label(pen: &Pen<'_>, place: Pos2, words: String, colour: Color32) {
    let text = pen.painter.layout_no_wrap(words, egui::FontId::proportional(11.0), colour);
    let rect = Align2::CENTER_BOTTOM.anchor_size(place - vec2(0.0, 8.0), text.size());
    pen.painter.rect_filled(rect.expand2(vec2(3.0, 1.0)), 3.0, Color32::from_black_alpha(190));
    pen.painter.galley(rect.min, text, colour);
}

fn paint_chosen(pen: &Pen<'_>, terrain: &Terrain, feature: &Feature, marks: &Marks, point: Option<usize>) {
    if let Some((spill, place)) =
        feature.basin().and_then(|basin| basin.spill).and_then(|at| Some((at, pen.place(at)?)))
    {
        pen.dot(spill, 4.5, theme::WARNING);
        label(pen, place, format!("Spills here at {:.1} m", spill.y), theme::WARNING);
    }
    pen.line(&marks.line, 2.0, CHOSEN);
    let (grades, mut labelled): (Vec<_>, Vec<Pos2>) =
        (if feature.kind.is_path() { terrain.grades_of(feature) } else { Vec::new() }, Vec::new());
    for &(grip, at) in &marks.grips {
        let Grip::After(span) = grip else {
            pen.dot(at, 5.5, if point.map(Grip::Point) == Some(grip) { Color32::WHITE } else { CHOSEN });
            continue;
        };
        pen.dot(at, 3.0, theme::TEXT);
        let has_room = |place: &Pos2| labelled.iter().all(|other| other.distance(*place) > 44.0);
        if let Some((grade, place)) = grades.get(span).zip(pen.place(at).filter(has_room)) {
            let colour =
                if feature.kind == FeatureKind::Road && *grade > STEEP_GRADE { theme::ERROR } else { theme::TEXT };
            label(pen, place, format!("{:.0}%", grade * 100.0), colour);
            labelled.push(place);
        }
    }
}

/// Paints every feature of the current terrain, the `hovered` one brighter, and the chosen one with its points.
pub(super) fn paint(context: &EditorContext, overlay: &Overlay<'_>, hovered: Option<&str>) {
    let Some((id, extension, _)) = context.ground().filter(|_| context.filter().terrain) else { return };
    let Some((pen, terrain)) = overlay.on_terrain(context, id) else { return };
    let chosen = context.chosen_feature().map(|(_, feature)| feature);
    for feature in extension.features.iter().filter(|feature| chosen.is_none_or(|chosen| chosen.id != feature.id)) {
        let strength = if hovered == Some(&feature.id) {
            1.0
        } else if feature.enabled {
            0.6
        } else {
            0.25
        };
        pen.line(&Marks::of(feature, &terrain).line, 1.2, Color32::WHITE.gamma_multiply(strength));
    }
    if let Some(feature) = chosen {
        paint_chosen(
            &pen,
            context.ground().filter(|_| terrain.is_flattened).map_or(&terrain, |it| it.2),
            feature,
            &Marks::of(feature, &terrain),
            context.feature_point,
        );
    }
}
