//! The tools that find a path by themselves: a road between two clicks, and a river from one.

use super::draw_feature::CRISP;
use egui::Ui;
use glam::DVec2;
use serde_json::{Map, Value, json};

use super::draw_feature::{clicked_point, coarseness, paint_line_to_pointer};
use super::overlay::Overlay;
use super::pointer::Pointer;
use super::{Drag, Hints, Tool};
use crate::app::context::EditorContext;
use crate::app::widgets::{hint, section, slider_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::routes::{Route, TraceRiver};
use crate::editor::ops::stack::new_id;
use crate::terrain::stack::features::FeatureKind;

/// The terrain, the id and the sizes of a new path.
fn new_path(context: &EditorContext, kind: FeatureKind) -> Option<(Option<String>, String, Map<String, Value>)> {
    let (terrain, extension, ground) = context.ground()?;
    let scale = coarseness(ground);
    let scaled = kind.usual().settings().into_iter().filter(|_| scale > 1.0);
    let sizes = scaled.filter_map(|it| Some((it.key.to_owned(), json!(it.value.transformed(scale, scale, |at| at)?))));
    Some((Some(terrain.to_string()), new_id(&extension.features, kind), sizes.collect()))
}

pub(super) struct RouteTool {
    from: Option<DVec2>,
    percent: f64,
}

impl Default for RouteTool {
    fn default() -> Self {
        Self { from: None, percent: 100.0 * Route::usual_grade() }
    }
}

impl Tool for RouteTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let to = clicked_point(context, pointer, FeatureKind::Road)?;
        let Some(from) = self.from.take() else {
            self.from = Some(to);
            return None;
        };
        let (terrain, id, mut settings) = new_path(context, FeatureKind::Road)?;
        settings.insert("shoulder".to_owned(), json!(CRISP));
        let route = Route { terrain, id: id.clone(), from, to, grade: self.percent / 100.0, settings };
        context.run_then(Edit::Route(route), move |context| context.choose_feature(&id));
        None
    }

    fn options(&mut self, ui: &mut Ui, _: &mut EditorContext) {
        section(ui, "Route Between", true, |ui| {
            slider_row(
                ui,
                "Largest grade",
                "The road climbs no more steeply than this.",
                &mut self.percent,
                1.0..=40.0,
                "%",
            );
            hint(ui, "It winds and turns back where it must. The result is an ordinary road.");
        });
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape(if self.from.is_none() { "Click where the road starts" } else { "Click where it ends" })
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_line_to_pointer(context, overlay, FeatureKind::Road, self.from.as_slice());
    }
}

pub(super) struct TraceTool;

impl Tool for TraceTool {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let from = clicked_point(context, pointer, FeatureKind::River)?;
        let (terrain, id, settings) = new_path(context, FeatureKind::River)?;
        let river = TraceRiver { terrain, id: id.clone(), from, settings };
        context.run_then(Edit::TraceRiver(river), move |context| context.choose_feature(&id));
        None
    }

    fn options(&mut self, ui: &mut Ui, _: &mut EditorContext) {
        hint(ui, "It runs down to a lake, a river, the sea or the edge. A click in a lake gives that lake's outlet.");
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Click where the river rises")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        paint_line_to_pointer(context, overlay, FeatureKind::River, &[]);
    }
}
