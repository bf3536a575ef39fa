//! The tools that draw a feature point by point: one until it has enough points, and one for any after those.

use egui::{CursorIcon, Ui};
use glam::{DVec2, Vec3Swizzles};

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
use crate::terrain::stack::features::{FeatureKind, Outline, Point};

/// The place on the current terrain that a press adds, to the centimetre.
fn clicked_point(context: &mut EditorContext, pointer: &Pointer) -> Option<DVec2> {
    let Some(hit) = pointer.current_ground(context) else {
        context.log.warn("A point must be on the terrain");
        return None;
    };
    let at = aim(context.editor.level(), &context.settings, hit);
    (!pointer.is_double).then_some((at * 100.0).round() / 100.0)
}

/// The features, and a line through `points` to the pointer.
fn paint_line_to_pointer(context: &EditorContext, overlay: &Overlay<'_>, points: &[DVec2]) {
    overlay.set_cursor(CursorIcon::Crosshair);
    feature_marks::paint(context, overlay, None);
    let id = context.terrain().filter(|_| context.filter().terrain);
    let Some((pen, terrain)) = id.and_then(|id| overlay.on_terrain(context, id)) else { return };
    let pointed = overlay.pointer.and_then(|pointer| pointer.current_ground(context)).map(|hit| hit.local);
    let line: Vec<_> = points.iter().map(|&at| on_ground(&terrain, at)).chain(pointed).collect();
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
        let mut names = (1..).map(|number| format!("{} {number}", kind.name()));
        let id = names.find(|id| extension.features.iter().all(|other| other.id != *id)).unwrap_or_default();
        // On coarse ground a 6 m road would fall between the samples.
        let scale = (ground.layout.spacing_m / 2.0).max(1.0).round();
        let feature = AddFeature::new(terrain, &id, kind, &std::mem::take(&mut self.points)).enlarged(scale);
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
        let at = clicked_point(context, pointer)?;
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
            Outline::Circle => "Click where the stamp should stand",
            Outline::Path => "Click along its way",
            Outline::Polygon => "Click its corners",
        })
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_line_to_pointer(context, overlay, &self.points);
    }

    fn enter(&mut self, context: &mut EditorContext) {
        context.log.warn(format!("A {} needs at least {} points", self.kind.name(), self.kind.fewest_points()));
    }
}

pub(super) struct Extend;

impl Tool for Extend {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let under = grip_at(context, pointer.screen, pointer.at);
        let closes_polygon = under.is_some_and(|(feature, grip, _)| grip == Grip::Point(0) && !feature.kind.is_path());
        if pointer.is_double || closes_polygon {
            context.put_down_tool();
            return None;
        }
        let at = clicked_point(context, pointer)?;
        let (_, feature) = context.chosen_feature()?;
        let points = feature.points.iter().copied().map(Point::Space).chain([Point::Plan(at)]);
        context.run(Edit::SetFeature(context.feature_ref()?.set().points(points)));
        None
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        feature_options::show(ui, context);
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Click to add points. Enter or a double click finishes")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        let last = context.chosen_feature().and_then(|(_, feature)| feature.points.last()).map(|point| point.xz());
        paint_line_to_pointer(context, overlay, last.as_slice());
    }

    fn enter(&mut self, context: &mut EditorContext) {
        context.put_down_tool();
    }
}
