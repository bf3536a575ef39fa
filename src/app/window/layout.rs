//! The panels around the viewport, and remembering how the user has arranged them.

use crate::app::actions::{Action, SidePanel};
use std::ops::RangeInclusive;

use egui::{Id, Panel, Ui};

use super::App;
use crate::app::panels::{bars, history, menus, stack};
use crate::app::theme;
use crate::app::widgets::with_sections;
use crate::editor::settings::Workspace;

/// In a window of fewer points, the two side panels become the tabs of one.
const NARROW: f32 = 860.0;
const MINIMAP_WIDTH: f32 = 140.0;

/// A panel that can be dragged along `axis`, and comes back at that size.
fn remembered(
    ui: &mut Ui,
    app: &mut App,
    name: &str,
    (panel, axis): (fn(Id) -> Panel, usize),
    (usual, range): (f32, RangeInclusive<f32>),
    body: impl FnOnce(&mut App, &mut Ui),
) {
    // One for each scale, so that being squeezed at a large scale does not last.
    let panel = panel(Id::unique((name, ui.ctx().zoom_factor().to_bits())));
    let sizes = &app.context.settings.own.layout.panels;
    let stored = sizes.get(name).map_or(usual, |size| size.clamp(*range.start(), *range.end()));
    let shown = panel.resizable(true).default_size(stored).size_range(range).show(ui, |ui| body(app, ui));
    let size = shown.response.rect.size()[axis].round();
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique(("size", name)), size), size));
    if size != before && ui.input(|input| input.pointer.is_decidedly_dragging()) {
        app.context.settings.own.layout.panels.insert(name.to_owned(), size);
    }
}

impl App {
    pub(super) fn restore_scale(&self, ctx: &egui::Context) {
        if let Some(scale) = self.context.settings.own.layout.scale {
            ctx.set_zoom_factor(scale.clamp(0.5, 4.0));
        }
    }

    fn right_side(&mut self, ui: &mut Ui) {
        let context = &mut self.context;
        self.teamwork.show_panels(ui, context, self.viewport.aspect());
        self.engine_check.show_panel(ui, context.editor.level(), &mut context.selection);
        let tool = self.viewport.tools.active(context);
        self.inspector.show(ui, context, tool);
    }

    fn left_side(&mut self, ui: &mut Ui) {
        let context = &mut self.context;
        let workspace = context.settings.mode;
        let bottom: fn(Id) -> Panel = |id| Panel::bottom(id).frame(egui::Frame::NONE);
        if context.is_previewing() {
            ui.disable();
        }
        let heights = 60.0..=(ui.available_height() - 120.0).max(60.0);
        if workspace != Workspace::Character {
            remembered(
                ui,
                self,
                "stack",
                (bottom, 1),
                (360.0_f32.min(*heights.end()), heights),
                Self::tabs_under_outliner,
            );
        }
        self.outliner.show(ui, &mut self.context);
    }

    fn tabs_under_outliner(&mut self, ui: &mut Ui) {
        let context = &mut self.context;
        let has_stack = context.settings.mode == Workspace::Land && context.terrain().is_some();
        let shown =
            if self.side_panel == SidePanel::Stack && !has_stack { SidePanel::Browser } else { self.side_panel };
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for panel in
                [SidePanel::Stack, SidePanel::Browser, SidePanel::History].into_iter().skip(usize::from(!has_stack))
            {
                let spec = Action::Show(panel).spec();
                if ui.selectable_label(shown == panel, spec.label).on_hover_text(spec.help).clicked() {
                    self.side_panel = panel;
                }
            }
        });
        match shown {
            SidePanel::Stack => stack::show(ui, context),
            SidePanel::Browser => self.browser.show(ui, context),
            SidePanel::History => history::show(ui, context),
        }
    }

    /// The two sides as the tabs of one panel.
    fn both_sides(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.shows_outliner, false, "Inspector")
                .on_hover_text("The tool's and the selection's settings.");
            ui.selectable_value(&mut self.shows_outliner, true, "Outliner")
                .on_hover_text("The level's entities and features.");
        });
        if self.shows_outliner { self.left_side(ui) } else { self.right_side(ui) }
    }

    /// In the viewport's corner, where that is large enough.
    pub(super) fn show_minimap(&mut self, ctx: &egui::Context) {
        let (context, viewport) = (&mut self.context, self.viewport.rect);
        let is_wanted = context.settings.own.minimap
            && context.settings.mode != Workspace::Character
            && context.terrain().is_some();
        if !is_wanted || self.viewport.is_playing() || viewport.size().min_elem() < 2.5 * MINIMAP_WIDTH {
            return;
        }
        let area = egui::Area::new(Id::unique("minimap"))
            .order(egui::Order::Middle)
            .fade_in(false)
            .pivot(egui::Align2::RIGHT_BOTTOM);
        area.fixed_pos(viewport.right_bottom() - egui::vec2(6.0, 6.0)).show(ctx, |ui| {
            ui.set_width(MINIMAP_WIDTH);
            if let Some(eye) = self.minimap.show(ui, context, self.viewport.aspect()) {
                context.camera.eye = eye;
                ctx.request_repaint();
            }
        });
    }

    pub(super) fn show_panels(&mut self, ui: &mut Ui) {
        let context = &self.context;
        let ctx = ui.ctx().clone();
        with_sections(&ctx, |sections| sections.clone_from(&context.settings.own.layout.sections));
        Panel::top("menus")
            .frame(theme::bar(theme::CHROME))
            .show(ui, |ui| menus::show(ui, context, &self.files.recent));
        Panel::top("tools").frame(theme::bar(theme::PANEL)).show(ui, |ui| bars::tools(ui, context));
        Panel::bottom("status")
            .frame(theme::bar(theme::CHROME))
            .show(ui, |ui| bars::status(ui, context, &self.viewport, &self.files, &self.engine_check));

        let room = ui.available_size();
        let widths = |least: f32, most: f32| least..=most.min(room.x * 0.35).max(least);
        if room.x < NARROW {
            Panel::right("side").resizable(false).exact_size(290.0).show(ui, |ui| self.both_sides(ui));
        } else {
            remembered(ui, self, "inspector", (Panel::right, 0), (310.0, widths(290.0, 520.0)), Self::right_side);
            remembered(ui, self, "outliner", (Panel::left, 0), (210.0, widths(150.0, 420.0)), Self::left_side);
        }
        let tallest = if room.y < 300.0 { 28.0 } else { room.y * 0.4 };
        let heights = (60.0_f32.min(tallest), 28.0..=tallest);
        remembered(ui, self, "log", (Panel::bottom, 1), heights, |app, ui| app.context.log.show(ui));

        let layout = &mut self.context.settings.own.layout;
        with_sections(&ctx, |sections| layout.sections.clone_from(sections));
        layout.scale = Some(ctx.zoom_factor()).filter(|&scale| scale != 1.0);
    }
}
