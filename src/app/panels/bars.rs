//! The tool bar and the status bar.

use crate::app::controls::menu_item;
use crate::level::extras::Block;
use egui::{Align, Layout, RichText, Ui};

use super::engine_check::EngineCheck;
use crate::app::actions::{Action, Addition, GIZMOS, Switch, ToolKind};
use crate::app::context::EditorContext;
use crate::app::controls::tool_button;
use crate::app::files::Files;
use crate::app::theme;
use crate::app::viewport::Viewport;
use crate::editor::settings::Workspace;
use crate::terrain::stack::features::FeatureKind;

/// It scrolls where the window is too narrow.
fn bar(ui: &mut Ui, name: &str, buttons: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::horizontal().id_salt(name).show(ui, |ui| ui.horizontal(buttons));
}

/// A button for the tool of a group that was last in hand, and a list of them all.
fn tool_group(ui: &mut Ui, context: &EditorContext, tools: &[ToolKind], named: bool) {
    let first = tools[0].spec().label;
    let in_hand = tools.iter().position(|&tool| context.is_on(&Action::Take(tool)) == Some(true));
    let last = ui.data_mut(|data| {
        let last = data.get_temp_mut_or(egui::Id::unique(("tool group", first)), 0);
        *last = in_hand.unwrap_or(*last);
        *last
    });
    tool_button(ui, context, Action::Take(tools[last]), named);
    let (rect, arrow) = ui.allocate_exact_size(egui::vec2(14.0, 28.0), egui::Sense::click());
    arrow.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Tools like {first}")));
    let corners = [(-4.0, -2.0), (4.0, -2.0), (0.0, 3.0)].map(|corner| rect.center() + egui::Vec2::from(corner));
    let colour = if arrow.hovered() { theme::TEXT } else { theme::MUTED };
    ui.painter().add(egui::Shape::convex_polygon(corners.into(), colour, egui::Stroke::NONE));
    egui::Popup::menu(&arrow).show(|ui| tools.iter().for_each(|&tool| menu_item(ui, context, Action::Take(tool))));
    arrow.on_hover_text(Vec::from_iter(tools.iter().map(|tool| tool.spec().label)).join(", "));
}

pub(crate) fn tools(ui: &mut Ui, context: &EditorContext) {
    use Action::*;
    bar(ui, "commands", |ui| {
        ui.set_height(28.0);
        ui.spacing_mut().item_spacing.x = 2.0;
        let roomy = ui.ctx().content_rect().width() > 1270.0;
        let is_narrow = ui.ctx().content_rect().width() < 900.0;
        if is_narrow {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 3.0);
        }
        let group = |ui: &mut Ui, context: &EditorContext, actions: &[Action], named: bool| {
            actions.iter().for_each(|action| tool_button(ui, context, action.clone(), named && roomy));
            ui.add(egui::Separator::default().spacing(if is_narrow { 3.0 } else { 12.0 }));
        };
        group(ui, context, &[Open, Save], false);
        group(ui, context, &[Undo, Redo], false);
        match context.settings.mode {
            Workspace::Land => {
                group(ui, context, &[CreateTerrain, ImportHeights, Take(ToolKind::AddArea)], false);
                group(ui, context, &ToolKind::PREVIEWS.map(Take), true);
                let draw = ToolKind::Draw;
                for tools in [
                    &[draw(FeatureKind::Road), ToolKind::Route, draw(FeatureKind::Row)][..],
                    &[draw(FeatureKind::River), ToolKind::TraceRiver, draw(FeatureKind::Lake)],
                    &[draw(FeatureKind::Pad), draw(FeatureKind::Stamp), draw(FeatureKind::Noise), ToolKind::CopyGround],
                ] {
                    tool_group(ui, context, tools, roomy);
                }
                group(ui, context, &[], false);
            }
            Workspace::Level => {
                group(ui, context, &GIZMOS.map(Gizmo), true);
                group(ui, context, &[Toggle(Switch::LocalAxes), Toggle(Switch::Snap), Drop, Group], false);
                tool_group(ui, context, &Block::ALL.map(ToolKind::Block), roomy);
                for additions in [&Addition::SHAPES[..], &Addition::LIGHTS, &Addition::OTHERS[..4]] {
                    tool_group(ui, context, &Vec::from_iter(additions.iter().copied().map(ToolKind::Place)), roomy);
                }
                group(ui, context, &[], false);
                group(ui, context, &[ImportModel], false);
            }
            Workspace::Character => {
                group(ui, context, &[AddCharacter], true);
                group(ui, context, &[ReturnToRest, MirrorPose], true);
                group(ui, context, &[Toggle(Switch::Snap)], false);
            }
        }
        let views = [Frame, TopDown, Toggle(Switch::FlatView)];
        group(ui, context, &views[..if context.settings.mode == Workspace::Character { 2 } else { 3 }], false);
        tool_button(ui, context, Play, !is_narrow);
    });
    if context.settings.mode == Workspace::Land {
        bar(ui, "brushes", |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let roomy = ui.ctx().content_rect().width() > 1135.0;
            for tool in ToolKind::on_brush_bar() {
                tool_button(ui, context, Take(tool), roomy);
            }
        });
    }
}

pub(crate) fn status(ui: &mut Ui, context: &EditorContext, viewport: &Viewport, files: &Files, check: &EngineCheck) {
    let item = |ui: &mut Ui, name: &str, value: String| {
        ui.label(RichText::new(format!("{name}: {value}")).size(12.5));
        ui.add_space(14.0);
    };
    ui.horizontal(|ui| {
        let level = context.editor.drawn();
        let hit = viewport.pointer(context).and_then(|pointer| pointer.ground(context));
        match hit.and_then(|hit| Some((hit, level.terrains().get(&hit.terrain)?))) {
            Some((hit, terrain)) => {
                let at = glam::dvec2(hit.local.x, hit.local.z);
                let far = terrain.height_at(at).is_none().then(|| terrain.stand_in_at(at)).flatten();
                let terrain = far.as_ref().unwrap_or(terrain);
                item(ui, "Position", format!("{:.2}, {:.2}", hit.point.x, hit.point.z));
                item(ui, "Height", format!("{:.2} m", terrain.height_at(at).unwrap_or(hit.local.y)));
                item(ui, "Slope", terrain.slope_at(at).map_or("", |slope| slope.name()).to_owned());
                item(
                    ui,
                    "Paint",
                    terrain
                        .class_at(at)
                        .map(|class| context.palette_of(Some(hit.terrain)).label(class))
                        .unwrap_or_default(),
                );
            }
            None if context.settings.mode == Workspace::Character => {}
            None => drop(ui.label(RichText::new("Point at the ground to read it").size(12.5).weak())),
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (state, help) = files.journal_state(context);
            ui.label(RichText::new(state).size(12.5)).on_hover_text(help);
            ui.add_space(14.0);
            if let Some(progress) = context.edits.deriving() {
                let (stage, share) = progress.state();
                let stage = if stage.is_empty() { "Working out the stack" } else { stage };
                ui.add(egui::ProgressBar::new(share).text(stage).desired_width(170.0))
                    .accessible_name("Stack progress");
                ui.ctx().request_repaint_after_secs(0.1);
                ui.add_space(14.0);
            }
            if viewport.is_busy() {
                ui.label(RichText::new("Busy").size(12.5).color(theme::WARNING))
                    .on_hover_text("The picture is slow to draw, or not final yet. What you type and click is kept. A lower Quality, in Edit > Preferences, is quicker.");
                ui.add_space(14.0);
            }
            if let Some(recording) = &context.editor.recording {
                ui.label(
                    RichText::new(format!("Recording: {}", recording.step_count())).size(12.5).color(theme::ERROR),
                )
                .on_hover_text("The steps so far. File > Record Script stops, and writes the script.");
                ui.add_space(14.0);
            }
            if ui.available_width() >= 140.0 {
                check.show_mark(ui, context);
                ui.add_space(14.0);
            }
            if ui.available_width() < 270.0 {
                return;
            }
            item(ui, "Chunks waiting", viewport.chunks_waiting(context).to_string());
            item(ui, "Fly speed", format!("{:.1} m/s", context.settings.own.fly_speed));
        });
    });
}
