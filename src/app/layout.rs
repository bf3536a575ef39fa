//! The panels around the viewport, and remembering how the user has arranged them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use egui::{Id, Panel, Ui};

use super::desk::Desk;
use super::inspector::Inspector;
use super::minimap::Minimap;
use super::outliner::Outliner;
use super::{App, asset_panel, bars, engine_check, land, menus, teamwork, theme};
use crate::editor::settings::Workspace;

/// In a window of fewer points, the two side panels become the tabs of one.
const NARROW: f32 = 860.0;

type Sections = BTreeMap<String, bool>;

/// A panel that can be dragged along `axis`, and comes back at that size.
fn remembered(
    ui: &mut Ui,
    desk: &mut Desk,
    name: &str,
    (panel, axis): (fn(Id) -> Panel, usize),
    (usual, range): (f32, RangeInclusive<f32>),
    body: impl FnOnce(&mut Ui, &mut Desk),
) {
    // One for each scale, so that being squeezed at a large scale does not last.
    let panel = panel(Id::unique((name, ui.ctx().zoom_factor().to_bits())));
    let stored =
        desk.settings.own.layout.panels.get(name).map_or(usual, |size| size.clamp(*range.start(), *range.end()));
    let size =
        panel.resizable(true).default_size(stored).size_range(range).show(ui, |ui| body(ui, desk)).response.rect.size()
            [axis]
            .round();
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique(("size", name)), size), size));
    if size != before && ui.input(|input| input.pointer.is_decidedly_dragging()) {
        desk.settings.own.layout.panels.insert(name.to_owned(), size);
    }
}

/// Sections are deep inside panels, so their states go by way of egui's memory.
pub(super) fn with_sections<T>(ctx: &egui::Context, change: impl FnOnce(&mut Sections) -> T) -> T {
    ctx.data_mut(|data| change(data.get_temp_mut_or_default(Id::unique("sections"))))
}

fn right_side(ui: &mut Ui, desk: &mut Desk, inspector: &mut Inspector, aspect: f64) {
    teamwork::show_panel(ui, desk, aspect);
    engine_check::show_panel(ui, desk);
    inspector.show(ui, desk);
}

fn left_side(ui: &mut Ui, desk: &mut Desk, outliner: &mut Outliner, minimap: &mut Minimap, aspect: f64) {
    let has_ground = desk.terrain().is_some();
    let bottom: fn(Id) -> Panel = |id| Panel::bottom(id).frame(egui::Frame::NONE);
    if desk.settings.own.minimap
        && desk.settings.mode != Workspace::Character
        && has_ground
        && ui.available_height() > 460.0
    {
        bottom(Id::unique("minimap")).default_size(230.0).show(ui, |ui| minimap.show(ui, desk, aspect));
    }
    if desk.land.work.is_some() {
        ui.disable();
    }
    let tallest = (ui.available_height() - 120.0).max(60.0);
    if desk.settings.mode == Workspace::Land && has_ground {
        remembered(ui, desk, "stack", (bottom, 1), (170.0, 60.0..=tallest), land::stack_panel::show);
    }
    if desk.settings.mode == Workspace::Level {
        remembered(ui, desk, "assets", (bottom, 1), (150.0, 60.0..=tallest), asset_panel::show);
    }
    outliner.show(ui, desk);
}

impl App {
    pub(super) fn restore_scale(&self, ctx: &egui::Context) {
        self.desk.settings.own.layout.scale.inspect(|scale| ctx.set_zoom_factor(scale.clamp(0.5, 4.0)));
    }

    pub(super) fn show_panels(&mut self, ui: &mut Ui) {
        let (desk, aspect, ctx) = (&mut self.desk, self.viewport.aspect(), ui.ctx().clone());
        with_sections(&ctx, |sections| sections.clone_from(&desk.settings.own.layout.sections));
        Panel::top("menus").frame(theme::bar(theme::CHROME)).show(ui, |ui| menus::show(ui, desk, &self.files));
        Panel::top("tools").frame(theme::bar(theme::PANEL)).show(ui, |ui| bars::tools(ui, desk));
        Panel::bottom("status")
            .frame(theme::bar(theme::CHROME))
            .show(ui, |ui| bars::status(ui, desk, &self.viewport, &self.files));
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
                    true => left_side(ui, desk, &mut self.outliner, &mut self.minimap, aspect),
                    false => right_side(ui, desk, &mut self.inspector, aspect),
                }
            });
        } else {
            remembered(ui, desk, "inspector", (Panel::right, 0), (310.0, widest(520.0, 290.0)), |ui, desk| {
                right_side(ui, desk, &mut self.inspector, aspect)
            });
            remembered(ui, desk, "outliner", (Panel::left, 0), (210.0, widest(420.0, 150.0)), |ui, desk| {
                left_side(ui, desk, &mut self.outliner, &mut self.minimap, aspect)
            });
        }
        let tallest = if room.y < 300.0 { 28.0 } else { room.y * 0.4 };
        remembered(ui, desk, "log", (Panel::bottom, 1), (60.0_f32.min(tallest), 28.0..=tallest), |ui, desk| {
            desk.log.show(ui)
        });
        let layout = &mut desk.settings.own.layout;
        with_sections(&ctx, |sections| layout.sections.clone_from(sections));
        layout.scale = Some(ctx.zoom_factor()).filter(|&scale| scale != 1.0);
    }
}
