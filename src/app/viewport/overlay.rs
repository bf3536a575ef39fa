//! What is painted over the picture: the tool's marks, and words on what the mouse does.

use egui::{Align2, Ui, vec2};
use glam::DVec2;
use uuid::Uuid;

use super::{Held, Viewport};
use crate::app::context::EditorContext;
use crate::app::teamwork::Teamwork;
use crate::app::tools::overlay::{Overlay, caption};
use crate::app::tools::{Hints, area_marks};
use crate::editor::settings::Workspace;
use crate::level::Role;
use crate::scene::Tag;
use crate::tools::gizmo::Screen;

const FLAT: &str = "Flat View: the heights are hidden, and stay as they are. P goes back";

impl Viewport {
    pub(super) fn paint_overlay(
        &mut self,
        ui: &Ui,
        context: &EditorContext,
        teamwork: &Teamwork,
        brush_place: Option<(Uuid, DVec2)>,
    ) {
        let painter = ui.painter_at(self.rect);
        let foot = self.rect.left_bottom() + vec2(12.0, -8.0);
        if self.is_playing() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            let words = "WASD: walk    Shift: run    Space: jump    Mouse or arrows: turn    V: first or third person    Escape: stop";
            return caption(&painter, Align2::LEFT_BOTTOM, foot, words.to_owned());
        }
        let overlay = Overlay {
            painter: &painter,
            screen: Screen { camera: context.camera, size: self.size() },
            pointer: self.pointer(context),
            is_dragging: self.held.is_some(),
            brush_place,
        };
        if context.filter().terrain {
            if area_marks::shows_states(context) {
                area_marks::paint_outlines(context, &overlay, true);
            }
            area_marks::paint_damaged(context, &overlay);
        }
        teamwork.paint_conflicts(context, &overlay);
        let tool = self.tools.active(context);
        tool.paint(context, &overlay);
        let Hints { controls, advice, aside } = tool.hints(context, &overlay);
        if let Some((_, Held::Tool(drag))) = &self.held {
            drag.paint(context, &overlay);
        }

        let controls = format!("{controls}    Right drag + WASD: fly    Ctrl + wheel: zoom    F1: help");
        // So that a line breaks only between two of them.
        let controls: Vec<_> = controls.split("    ").map(|control| control.replace(' ', "\u{a0}")).collect();
        caption(&painter, Align2::LEFT_BOTTOM, foot, controls.join("    "));
        if let Some(words) = advice.or_else(|| view_advice(context, &overlay)).or(aside.map(str::to_owned)) {
            caption(&painter, Align2::LEFT_TOP, egui::pos2(self.rect.left() + 14.0, self.bar_bottom + 9.0), words);
        }
    }
}

/// Why there may seem to be nothing to see, or what an unusual view shows.
fn view_advice(context: &EditorContext, overlay: &Overlay<'_>) -> Option<String> {
    let level = context.editor.level();
    let settings = &context.settings;
    let samples_are_tiny = || {
        overlay.looked_at(context).is_some_and(|hit| {
            let terrain = level.terrains().get(&hit.terrain);
            terrain.is_some_and(|terrain| overlay.points_for(terrain.layout.spacing_m, hit.point) < 5.0)
        })
    };
    let hidden_prop = context.selected().find(|entity| entity.role == Role::Prop && !context.filter().props);
    let words = match settings.mode {
        Workspace::Character if context.scene().tagged(Tag::Jointed).next().is_none() => {
            "No characters yet: choose Add Character"
        }
        Workspace::Land if let Some(prop) = hidden_prop => {
            return Some(format!("Land hides {}. Tick Props under Show to see it here", prop.name));
        }
        Workspace::Land if level.terrains().is_empty() => "No terrain yet: choose Create Terrain",
        _ if context.editor.is_flat() => FLAT,
        Workspace::Land if settings.lod && settings.grid => {
            "Untinted ground has full detail. Each next level has half the samples a side: blue, teal, green, yellow, red"
        }
        Workspace::Land if (settings.own.wireframe || settings.vertices) && samples_are_tiny() => {
            "Triangles and vertex dots show from closer by: Ctrl + wheel zooms in"
        }
        _ => return None,
    };
    Some(words.to_owned())
}
