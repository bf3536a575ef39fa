//! The panels around the viewport, and remembering how the user has arranged them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use egui::{Id, Panel, Ui};

use super::context::EditorContext;
use super::panels::inspector::Inspector;
use super::panels::minimap::Minimap;
use super::panels::outliner::Outliner;
use super::panels::{assets, bars, menus};
use super::{App, engine_check, land, teamwork, theme};
use crate::editor::settings::Workspace;

/// In a window of fewer points, the two side panels become the tabs of one.
const NARROW: f32 = 860.0;

type Sections = BTreeMap<String, bool>;

/// A panel that can be dragged along `axis`, and comes back at that size.
fn remembered(
    ui: &mut Ui,
    context: &mut EditorContext,
    name: &str,
    (panel, axis): (fn(Id) -> Panel, usize),
    (usual, range): (f32, RangeInclusive<f32>),
    body: impl FnOnce(&mut Ui, &mut EditorContext),
) {
    // One for each scale, so that being squeezed at a large scale does not last.
    let panel = panel(Id::unique((name, ui.ctx().zoom_factor().to_bits())));
    let stored =
        context.settings.own.layout.panels.get(name).map_or(usual, |size| size.clamp(*range.start(), *range.end()));
    let size = panel
        .resizable(true)
        .default_size(stored)
        .size_range(range)
        .show(ui, |ui| body(ui, context))
        .response
        .rect
        .size()[axis]
        .round();
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique(("size", name)), size), size));
    if size != before && ui.input(|input| input.pointer.is_decidedly_dragging()) {
        context.settings.own.layout.panels.insert(name.to_owned(), size);
    }
}

/// Sections are deep inside panels, so their states go by way of egui's memory.
pub(crate) fn with_sections<T>(ctx: &egui::Context, change: impl FnOnce(&mut Sections) -> T) -> T {
    ctx.data_mut(|data| change(data.get_temp_mut_or_default(Id::unique("sections"))))
}

fn right_side(ui: &mut Ui, context: &mut EditorContext, inspector: &mut Inspector, aspect: f64) {
    teamwork::show_panel(ui, context, aspect);
    engine_check::show_panel(ui, context);
    inspector.show(ui, context);
}

fn left_side(ui: &mut Ui, context: &mut EditorContext, outliner: &mut Outliner, minimap: &mut Minimap, aspect: f64) {
    let has_ground = context.terrain().is_some();
    let bottom: fn(Id) -> Panel = |id| Panel::bottom(id).frame(egui::Frame::NONE);
    if context.settings.own.minimap
        && context.settings.mode != Workspace::Character
        && has_ground
        && ui.available_height() > 460.0
    {
        bottom(Id::unique("minimap")).default_size(230.0).show(ui, |ui| minimap.show(ui, context, aspect));
    }
    if context.land.work.is_some() {
        ui.disable();
    }
    let tallest = (ui.available_height() - 120.0).max(60.0);
    if context.settings.mode == Workspace::Land && has_ground {
        remembered(ui, context, "stack", (bottom, 1), (170.0, 60.0..=tallest), land::stack_panel::show);
    }
    if context.settings.mode == Workspace::Level {
        remembered(ui, context, "assets", (bottom, 1), (150.0, 60.0..=tallest), assets::show);
    }
    outliner.show(ui, context);
}

impl App {
    pub(crate) fn restore_scale(&self, ctx: &egui::Context) {
        self.context.settings.own.layout.scale.inspect(|scale| ctx.set_zoom_factor(scale.clamp(0.5, 4.0)));
    }

    pub(crate) fn show_panels(&mut self, ui: &mut Ui) {
        let (context, aspect, ctx) = (&mut self.context, self.viewport.aspect(), ui.ctx().clone());
        with_sections(&ctx, |sections| sections.clone_from(&context.settings.own.layout.sections));
        Panel::top("menus").frame(theme::bar(theme::CHROME)).show(ui, |ui| menus::show(ui, context, &self.files));
        Panel::top("tools").frame(theme::bar(theme::PANEL)).show(ui, |ui| bars::tools(ui, context));
        Panel::bottom("status")
            .frame(theme::bar(theme::CHROME))
            .show(ui, |ui| bars::status(ui, context, &self.viewport, &self.files));
        let room = ui.available_size();
        let widest = |most: f32, least: f32| least..=most.min(room.x * 0.35).max(least);
        if room.x < NARROW {
            let side = Panel::right("side").resizable(false).exact_size(290.0);
            side.show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.selectable_value(&mut self.shows_outliner, false, "Inspector")
                        .on_hover_text("The tool's and the selection's settings.");
                    ui.selectable_value(&mut self.shows_outliner, true, "Outliner")
                        .on_hover_text("The level's entities and features.");
                });
                match self.shows_outliner {
                    true => left_side(ui, context, &mut self.outliner, &mut self.minimap, aspect),
                    false => right_side(ui, context, &mut self.inspector, aspect),
                }
            });
        } else {
            remembered(ui, context, "inspector", (Panel::right, 0), (310.0, widest(520.0, 290.0)), |ui, context| {
                right_side(ui, context, &mut self.inspector, aspect)
            });
            remembered(ui, context, "outliner", (Panel::left, 0), (210.0, widest(420.0, 150.0)), |ui, context| {
                left_side(ui, context, &mut self.outliner, &mut self.minimap, aspect)
            });
        }
        let tallest = if room.y < 300.0 { 28.0 } else { room.y * 0.4 };
        remembered(ui, context, "log", (Panel::bottom, 1), (60.0_f32.min(tallest), 28.0..=tallest), |ui, context| {
            context.log.show(ui)
        });
        let layout = &mut context.settings.own.layout;
        with_sections(&ctx, |sections| layout.sections.clone_from(sections));
        layout.scale = Some(ctx.zoom_factor()).filter(|&scale| scale != 1.0);
    }
}
