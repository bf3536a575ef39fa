//! What is painted over the picture: the gizmo, a compass, and words on what the mouse does.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Ui, vec2};
use glam::DVec3;

use super::{Drag, Viewport};
use crate::app::adding::Addition;
use crate::app::context::EditorContext;
use crate::app::land::ActiveTool;
use crate::app::theme;
use crate::editor::settings::Workspace;
use crate::level::Role;
use crate::terrain::generate::paint_rules::BrushMask;
use crate::terrain::stack::features::FeatureKind;
use crate::tools::gizmo::Change;
use crate::tools::stroke::BrushKind;

const FLAT: &str = "Flat View: the heights are hidden, and stay as they are. P goes back";

pub(super) fn caption(painter: &Painter, corner: Align2, at: Pos2, words: String) {
    let text = painter.layout(
        words,
        FontId::proportional(12.0),
        theme::TEXT,
        (painter.clip_rect().width() - 110.0).max(120.0),
    );
    let place = corner.anchor_size(at, text.size());
    painter.rect_filled(place.expand2(vec2(6.0, 3.0)), 4.0, Color32::from_black_alpha(190));
    painter.galley(place.min, text, theme::TEXT);
}

fn compass(painter: &Painter, context: &EditorContext, centre: Pos2) {
    painter.circle_filled(centre, 34.0, theme::CHROME.gamma_multiply(0.6));
    for ((axis, name), colour) in DVec3::AXES.into_iter().zip(["X", "Y", "Z"]).zip(theme::AXES) {
        let in_view = (context.camera.rotation().inverse() * axis).as_vec3();
        let arm = vec2(in_view.x, -in_view.y);
        painter.line_segment([centre, centre + arm * 18.0], Stroke::new(2.0, colour));
        painter.text(centre + arm * 26.0, Align2::CENTER_CENTER, name, FontId::proportional(12.0), colour);
    }
}

impl Viewport {
    pub(super) fn paint_overlay(&self, ui: &Ui, context: &EditorContext) {
        let (painter, foot) = (ui.painter_at(self.rect), self.rect.left_bottom() + vec2(12.0, -8.0));
        if self.is_playing() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            let words = "WASD: walk    Shift: run    Space: jump    Mouse or arrows: turn    V: first or third person    Escape: stop";
            return caption(&painter, Align2::LEFT_BOTTOM, foot, words.to_owned());
        }
        if context.filter().terrain {
            self.paint_areas(&painter, context);
        }
        self.paint_conflicts(&painter, context);
        self.paint_gizmo(&painter, context);
        if context.settings.mode == Workspace::Land {
            self.paint_land_marks(ui, &painter, context);
        }
        match (&self.drag, self.pointer) {
            (Some((_, Drag::Select)), Some(pointer)) if self.has_moved => {
                let (area, edge) = (Rect::from_two_pos(self.pressed_at, pointer), Stroke::new(1.0, Color32::WHITE));
                painter.rect(area, 0.0, theme::ACCENT.gamma_multiply(0.25), edge, egui::StrokeKind::Inside);
            }
            (Some((_, Drag::Gizmo(handling))), Some(pointer)) => {
                let words =
                    handling.change.filter(|_| context.settings.mode == Workspace::Level).map(|change| match change {
                        Change::Move(offset) => format!("{:.2} m", offset.length()),
                        Change::Turn { radians, .. } => format!("{:.1}°", radians.to_degrees()),
                        Change::Scale(factors) => format!(
                            "x {:.2}",
                            if factors.max_element() > 1.0 { factors.max_element() } else { factors.min_element() }
                        ),
                    });
                words
                    .into_iter()
                    .for_each(|words| caption(&painter, Align2::LEFT_TOP, pointer + vec2(22.0, 16.0), words));
            }
            (None, Some(_)) if context.placing.is_some() => ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair),
            _ => {}
        }
        compass(&painter, context, self.rect.right_top() + vec2(-44.0, 44.0));
        let tool = match (context.settings.mode, context.brush()) {
            (_, Some(kind)) => {
                let verb = if kind == BrushKind::Stamp { "Click" } else { "Drag" };
                format!("{verb}: {}    Wheel: radius {:.1} m", kind.name().to_lowercase(), context.settings.radius)
            }
            (Workspace::Level, _) => "Click or drag: select    Right click: add".to_owned(),
            (Workspace::Character, _) => "Click a limb, then drag its gizmo".to_owned(),
            (Workspace::Land, _) if context.land.work.is_some() || context.hand().is_some() => {
                "Escape: stop".to_owned()
            }
            (Workspace::Land, _) => "Click: select".to_owned(),
        };
        let keys = format!("{tool}    Right drag + WASD: fly    Ctrl + wheel: zoom    F1: help");
        // So that a line breaks only between two of them.
        let keys: Vec<_> = keys.split("    ").map(|key| key.replace(' ', "\u{a0}")).collect();
        caption(&painter, Align2::LEFT_BOTTOM, foot, keys.join("    "));
        self.advice(context)
            .into_iter()
            .for_each(|words| caption(&painter, Align2::LEFT_TOP, self.rect.min + vec2(14.0, 12.0), words));
    }

    /// About paint that would take a cliff away, or a selection that Land hides.
    fn land_warning(&self, context: &EditorContext) -> Option<String> {
        let (class, radius) = (context.settings.own.paint_class, context.settings.radius);
        let flattens =
            self.cursor(context).filter(|_| context.brush() == Some(BrushKind::Paint)).is_some_and(|cursor| {
                context
                    .editor
                    .level()
                    .terrains()
                    .get(&cursor.terrain)
                    .filter(|terrain| terrain.surface.has_cliffs())
                    .is_some_and(|terrain| {
                        let reach = radius.min(128.0 * terrain.layout.spacing_m);
                        let under = terrain.layout.samples_between(cursor.at - reach, cursor.at + reach);
                        terrain.surface.cliff_step(class).is_infinite() && !terrain.broken_cells(under).is_empty()
                    })
            });
        if flattens {
            return Some(
                "This class has no cliffs, so it turns these into slopes. Tick its Cliff step to keep them".into(),
            );
        }
        let hidden = context
            .selected()
            .find(|it| it.role == Role::Prop && !context.filter().props && context.hand().is_none())?;
        Some(format!("Land hides {}. Tick Props under Visibility to see it here", hidden.name))
    }

    /// What a click will do that is unusual, or why there may seem to be nothing to see.
    fn advice(&self, context: &EditorContext) -> Option<String> {
        if let Some(addition) = context.placing {
            let model = if let Addition::Model(id) = addition { context.editor.assets.asset(id) } else { None };
            let name = model.as_ref().map_or(addition.label().trim_end_matches('…'), |asset| &asset.name);
            return Some(format!("Click to place: {name}. Shift + click places several; Escape stops"));
        }
        let (level, settings) = (context.editor.level(), &context.settings);
        let looked_at = self.ground_under_pointer(context).or_else(|| self.ground_at(context, self.rect.center()));
        let points = |metres: f64| {
            looked_at.map_or(f64::MAX, |hit| metres / context.camera.view_height_at(hit.point) * self.size().y)
        };
        let spacing_m = looked_at
            .and_then(|hit| level.terrains().get(&hit.terrain))
            .map_or(1.0, |terrain| terrain.layout.spacing_m);
        if let Some(words) =
            self.land_warning(context).filter(|_| settings.mode == Workspace::Land && context.land.work.is_none())
        {
            return Some(words);
        }
        let words = match settings.mode {
            Workspace::Level if context.editor.is_flat => FLAT,
            Workspace::Level => return None,
            Workspace::Character => context
                .scene()
                .shown(context.filter())
                .next()
                .is_none()
                .then_some("No characters yet: choose Add Character")?,
            Workspace::Land if level.terrains().is_empty() => "No terrain yet: choose Create Terrain",
            Workspace::Land if context.land.work.is_some() => "Preview: choose Apply to keep it",
            Workspace::Land if let Some(hand) = context.hand() => match hand {
                ActiveTool::Ruler(_) => "Drag from one place on the ground to another",
                ActiveTool::AddArea => {
                    "Click beyond the edge, where the new ground should be. Shift + click takes an added area away"
                }
                ActiveTool::PickHeight => "Click the ground whose height you want",
                ActiveTool::Drawing(FeatureKind::Stamp, _) => "Click where the stamp should stand",
                ActiveTool::Drawing(kind, _) if kind.is_path() => "Click along its way",
                ActiveTool::Drawing(..) => "Click its corners",
                ActiveTool::Extending => "Click to add points. Enter or a double click finishes",
            },
            Workspace::Land if context.chosen_feature().is_some() => {
                "Drag a point or the line; with Shift, up and down. A small dot makes a new point, and Delete removes one"
            }
            Workspace::Land if context.editor.is_flat => FLAT,
            Workspace::Land if settings.lod && settings.grid => {
                "Untinted ground has full detail. Each next level has half the samples a side: blue, teal, green, yellow, red"
            }
            Workspace::Land if context.brush().is_some() && settings.own.brush.only != BrushMask::default() => {
                "The brush works only within its Limits"
            }
            Workspace::Land if (settings.own.wireframe || settings.vertices) && points(spacing_m) < 5.0 => {
                "Triangles and vertex dots show from closer by: Ctrl + wheel zooms in"
            }
            Workspace::Land if context.brush().is_some() && points(settings.radius) < 7.0 => {
                "The brush is tiny from here: turn the wheel to widen it, or Ctrl + wheel to zoom in"
            }
            Workspace::Land => return None,
        };
        Some(words.to_owned())
    }
}
