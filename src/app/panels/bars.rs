//! The tool bar and the status bar.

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
                let features = FeatureKind::ALL.map(ToolKind::Draw).map(Take);
                let (named, others) = features.split_at(3);
                named.iter().for_each(|action| tool_button(ui, context, action.clone(), roomy));
                group(ui, context, others, false);
                group(ui, context, &[Switch::Overlay, Switch::Contours, Switch::Snap].map(Toggle), false);
            }
            Workspace::Level => {
                group(ui, context, &GIZMOS.map(Gizmo), true);
                group(ui, context, &[Toggle(Switch::LocalAxes), Toggle(Switch::Snap), Drop], false);
                group(ui, context, &Addition::ON_TOOL_BAR.map(ToolKind::Place).map(Take), false);
                group(ui, context, &[ImportModel], true);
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
