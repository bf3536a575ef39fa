//! The tools that draw a feature point by point: one until it has enough points, and one for any after those.

use crate::editor::ops::stack::new_id;
use crate::terrain::Terrain;
use crate::terrain::network::nearest_piece;
use crate::terrain::stack::features::Length;
use egui::{CursorIcon, Ui};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Tool;
use super::feature_marks::{Grip, grip_at};
use super::feature_options;
use super::overlay::{CHOSEN, Overlay};
use super::pointer::{Pointer, aim, on_ground};
use super::{Drag, Hints, feature_marks};
use crate::app::actions::ToolKind;
use crate::app::context::EditorContext;
use crate::app::widgets::hint;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::AddFeature;
use crate::terrain::stack::features::{Feature, FeatureKind, Outline, Point};

/// The shoulder of a road that is made in the window.
pub(super) const CRISP: Length = Length(0.0);

/// The place on the current terrain that a press adds to a feature of this kind, to the centimetre.
pub(super) fn clicked_point(context: &mut EditorContext, pointer: &Pointer, kind: FeatureKind) -> Option<DVec2> {
    let Some(hit) = pointer.current_ground(context) else {
        context.log.warn("A point must be on the terrain");
        return None;
    };
    let at = aim(context.editor.level(), &context.settings, hit);

    let at = snapped(&context.ground()?.1.features, kind, extended(context), at).map_or(at, |on| on.xz());
    (!pointer.is_double).then_some((at * 100.0).round() / 100.0)
}

/// The feature that is getting more points.
fn extended(context: &EditorContext) -> Option<&str> {
    context.feature.as_deref().filter(|_| context.tool() == ToolKind::Extend)
}

/// The middle of the road, or the river, that a point of another is on or right beside.
pub(super) fn snapped(features: &[Feature], kind: FeatureKind, own: Option<&str>, at: DVec2) -> Option<DVec3> {
    let is_near = |it: &&Feature| at.cmpge(it.bounds()[0]).all() && at.cmple(it.bounds()[1]).all();
    let others = features.iter().filter(|it| it.kind == kind && kind.is_path() && it.enabled && Some(&*it.id) != own);
    let passes = others
        .filter(is_near)
        .map(|it| &it.centreline)
        .filter_map(|on| Some((on, nearest_piece(on, 0..on.line.len() - 1, at)?)));
    let (on, pass) = passes.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
    let reach_m = 1.5 * pass.section(on).half_width_m;
    let mut ends = [on.line[0], on.line[on.line.len() - 1]].into_iter().filter(|_| !on.is_closed);
    ends.find(|end| end.xz().distance(at) < reach_m).or((pass.distance < reach_m).then(|| pass.place(on)))
}

/// How many times the usual size a new feature is. On coarse ground a 6 m road would fall between the samples.
pub(super) fn coarseness(ground: &Terrain) -> f64 {
    (ground.layout.spacing_m / 2.0).max(1.0).round()
}

/// The features, and a line through `points` to where a click would put the next one of this kind.
pub(super) fn paint_line_to_pointer(
    context: &EditorContext,
    overlay: &Overlay<'_>,
    kind: FeatureKind,
    points: &[DVec2],
) {
    overlay.set_cursor(CursorIcon::Crosshair);
    feature_marks::paint(context, overlay, None);
    let id = context.terrain().filter(|_| context.filter().terrain);
    let Some((pen, terrain)) = id.and_then(|id| overlay.on_terrain(context, id)) else { return };
    let pointed = overlay.pointer.and_then(|pointer| pointer.current_ground(context)).map(|hit| hit.local);
    let joined = pointed.and_then(|at| snapped(terrain.features(), kind, extended(context), at.xz()));
    if let Some(at) = joined {
        pen.dot(at, 8.0, CHOSEN.gamma_multiply(0.5));
    }
    let line: Vec<_> = points.iter().map(|&at| on_ground(&terrain, at)).chain(joined.or(pointed)).collect();
    pen.line(&line, 1.2, CHOSEN);
    for at in line {
        pen.dot(at, 4.0, CHOSEN);
    }
}

pub(super) struct Draw {
    kind: FeatureKind,
    points: Vec<DVec2>,
}

impl Draw {
    pub(super) fn new(kind: FeatureKind) -> Self {
        Self { kind, points: Vec::new() }
    }

    fn add_feature(&mut self, context: &mut EditorContext) {
        let Some((terrain, extension, ground)) = context.ground() else { return };
        let kind = self.kind;
        let id = new_id(&extension.features, kind);
        let scale = if kind.is_in_network() && !kind.is_path() { 1.0 } else { coarseness(ground) };
        let mut feature = AddFeature::new(terrain, &id, kind, &std::mem::take(&mut self.points)).enlarged(scale);
        if kind.is_path() {
            feature = feature.setting("cut_through", true);
        }
        if kind == FeatureKind::Road {
            feature = feature.setting("shoulder", CRISP);
        }
        context.run_then(Edit::AddFeature(feature), move |context| {
            if scale > 1.0 {
                context.log.note(format!("{id} is {scale} times the usual size, to show on ground this coarse"));
            }
            context.choose_feature(&id);
            if kind.outline() != Outline::Circle {
                context.take_tool(ToolKind::Extend);
            }
        });
    }
}

impl Tool for Draw {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let at = clicked_point(context, pointer, self.kind)?;
        if self.points.last() != Some(&at) {
            self.points.push(at);
        }
        if self.points.len() >= self.kind.fewest_points() {
            self.add_feature(context);
        }
        None
    }

    fn options(&mut self, ui: &mut Ui, _: &mut EditorContext) {
        hint(ui, "Its width and other settings show here once it has enough points.");
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape(match self.kind.outline() {
            Outline::Circle if self.kind == FeatureKind::Lake => "Click in a hollow",
            Outline::Circle => "Click where the stamp should stand",
            Outline::Path | Outline::Line => "Click along its way",
            Outline::Polygon => "Click its corners",
        })
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_line_to_pointer(context, overlay, self.kind, &self.points);
    }

    fn enter(&mut self, context: &mut EditorContext) {
        context.log.warn(format!("A {} needs at least {} points", self.kind.name(), self.kind.fewest_points()));
    }
}

/// Draws the first three corners of the chosen entry's polygon.
#[derive(Default)]
pub(super) struct DrawOutline {
    points: Vec<DVec2>,
}

impl Tool for DrawOutline {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        self.points.push(clicked_point(context, pointer, FeatureKind::Pad)?);
        if self.points.len() == 3 {
            let edit = context.feature_ref()?.set().points(std::mem::take(&mut self.points));
            context.run_then(Edit::SetFeature(edit), |context| context.take_tool(ToolKind::Extend));
        }
        None
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        feature_options::show(ui, context);
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Click its corners")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_line_to_pointer(context, overlay, FeatureKind::Pad, &self.points);
    }
}

pub(super) struct Extend;

impl Tool for Extend {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let under = grip_at(context, pointer.screen, pointer.at);
        let feature = context.chosen_feature()?.1.clone();
        let is_on_first = under.is_some_and(|(_, grip, _)| grip == Grip::Point(0));
        if is_on_first && feature.points.len() > 2 && matches!(feature.kind, FeatureKind::Road | FeatureKind::Row) {
            context.run(Edit::SetFeature(context.feature_ref()?.set().setting("closed", true)));
        }
        if pointer.is_double || is_on_first && feature.kind != FeatureKind::River {
            context.put_down_tool();
            return None;
        }
        let at = clicked_point(context, pointer, feature.kind)?;
        let points = feature.points.iter().copied().map(Point::Space).chain([Point::Plan(at)]);
        let edit = context.feature_ref()?.set().points(points);
        context.run(Edit::SetFeature(if feature.kind.is_path() { edit.setting("cut_through", true) } else { edit }));
        None
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        feature_options::show(ui, context);
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Click to add points. Enter or a double click finishes, and a click on the first closes it")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        let Some((_, feature)) = context.chosen_feature() else { return };
        paint_line_to_pointer(context, overlay, feature.kind, feature.points.last().map(|it| it.xz()).as_slice());
    }

    fn enter(&mut self, context: &mut EditorContext) {
        context.put_down_tool();
    }
}
