//! The window. A frame takes in finished work, handles input in the order that it came, lays out the
//! panels, and draws the viewport if anything in it changed.

mod actions;
mod adding;
mod asset_panel;
mod bars;
mod desk;
pub(crate) mod desktop;
mod dialogs;
mod engine_check;
mod files;
mod help;
mod input;
mod inspector;
mod land;
mod launch;
mod layout;
mod log;
mod menus;
mod minimap;
mod outliner;
mod palette;
mod statistics;
mod streaming;
mod task;
mod teamwork;
mod theme;
mod transfer;
mod viewport;
mod welcome;
mod widgets;

#[cfg(test)]
mod tests;

use egui::{CentralPanel, ViewportCommand};

pub(crate) use launch::run;
pub(crate) use outliner::rows_laid_out;

use crate::editor::project::{Opened, Places};
use crate::editor::recovery::Session;
use crate::editor::settings::{Tool, Workspace};
use crate::editor::{Editor, UNTITLED};
use crate::level::{Level, TerrainPlan};
use desk::Desk;
use files::{Files, Intent};

pub(crate) struct App {
    desk: Desk,
    files: Files,
    viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    inspector: inspector::Inspector,
    minimap: minimap::Minimap,
    dialog: Option<dialogs::Dialog>,
    input: input::Input,
    statistics: statistics::Statistics,
    title: String,
    /// In place of the inspector, where there is room for only one.
    shows_outliner: bool,
    /// The sample is on offer.
    is_new_here: bool,
    /// The tool and the grid switch that the sample put aside.
    before_sample: Option<(Tool, bool)>,
}

fn untitled() -> Editor {
    Editor::new(Level::with_terrain(UNTITLED, TerrainPlan::default()).expect("the default level is valid"))
}

impl App {
    fn new(ctx: &egui::Context, render_state: egui_wgpu::RenderState, places: Places, opened: Option<Opened>) -> Self {
        theme::apply(ctx);
        let places_are_new = places.settings_file(None).is_none_or(|file| !file.exists());
        let mut app = Self {
            desk: Desk::new(untitled()),
            files: Files::new(ctx, places),
            viewport: viewport::Viewport::new(render_state),
            outliner: Default::default(),
            inspector: Default::default(),
            minimap: Default::default(),
            dialog: None,
            input: Default::default(),
            statistics: Default::default(),
            title: String::new(),
            shows_outliner: false,
            is_new_here: places_are_new && opened.is_none(),
            before_sample: None,
        };
        app.show_level(opened);
        app.restore_scale(ctx);
        app
    }

    /// Puts a level on the desk, or a new one, with the settings of its project.
    fn show_level(&mut self, opened: Option<Opened>) {
        let desk = &mut self.desk;
        if let Some(before) = self.before_sample.take() {
            (desk.settings.tool, desk.settings.grid) = before;
        }
        self.files.now_open(opened.as_ref().map(|opened| opened.path.as_path()), desk);
        match opened {
            Some(opened) => {
                desk.log.note(format!("Opened {}", opened.path.display()));
                opened.warnings.into_iter().for_each(|warning| desk.log.warn(warning));
                desk.replace_editor(opened.editor);
            }
            None => {
                desk.log.note("New level. Drag on the ground to raise it, and turn the wheel to size the brush. F1 lists the controls");
                desk.replace_editor(untitled());
            }
        }
        // A remembered workspace that would show nothing of this level gives way.
        if desk.stage().shown(desk.filter()).next().is_none() {
            desk.settings.mode =
                if desk.editor.level().terrains().is_empty() { Workspace::Level } else { Workspace::Land };
        }
        self.start_over(None);
    }

    /// With the Select tool, so that its road and river show their lines, and no grid over the view.
    fn show_sample(&mut self, editor: Editor) {
        let desk = &mut self.desk;
        self.files.now_open(None, desk);
        (desk.settings.own.flat_view, desk.settings.show_props) = (false, true);
        desk.replace_editor(editor);
        desk.log.note("The sample island. Click the road or the river, and drag its points. F5 walks it");
        self.before_sample.get_or_insert((desk.settings.tool, desk.settings.grid));
        desk.take_tool(Tool::Select, None);
        (desk.settings.mode, desk.settings.grid, self.is_new_here) = (Workspace::Land, false, false);
        self.start_over(None);
        self.viewport.look_from(&mut self.desk, crate::editor::sample::view());
    }

    fn start_over(&mut self, recovered: Option<Session>) {
        self.files.start_journal(&mut self.desk, recovered);
        self.desk.fit_tools_to_ground();
        self.viewport.start_over();
        self.outliner = Default::default();
    }

    fn show_title(&mut self, ctx: &egui::Context) {
        let mark = if self.desk.editor.is_unsaved() { "*" } else { "" };
        // Copies of a level share its name.
        let name = self.desk.editor.level().name();
        let file = self.files.path.as_ref().and_then(|path| path.file_stem()).filter(|file| *file != name);
        let file = file.map(|file| format!(" ({})", file.display())).unwrap_or_default();
        let title = format!("{name}{file}{mark} - Landwright").replace(char::is_control, " ");
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn raw_input_hook(&mut self, ctx: &egui::Context, raw_input: &mut egui::RawInput) {
        self.input.pace(ctx, &mut raw_input.events, self.viewport.rect);
    }

    /// Runs while the window is hidden too, so that a save ends and a close is answered.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.files.may_quit {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            // After the panels, so that what is being typed counts as unsaved work.
            ctx.memory_mut(|memory| memory.stop_text_input());
            match self.input.typing {
                true => self.desk.requests.push(actions::Action::Quit),
                false => self.files.request(Intent::Quit),
            }
        }
        self.poll_files(ctx);
        launch::check_device(&self.viewport, &self.desk);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        launch::fill_screen(&ctx);
        self.desk.log.tick(&ctx);
        self.desk.editor.set_undo_budget((self.desk.settings.own.undo_budget_mb as usize) << 20);
        self.desk.keep_to_memory_budget();
        self.desk.follow_flat_view();
        self.handle_input(&ctx);
        self.desk.editor.follow_stroke();
        self.desk.poll_relief();
        self.desk.poll_teamwork(&ctx);
        self.desk.engine_check.keep_up(&ctx, &self.desk.editor, &self.files);
        self.viewport.sync_meshes(&ctx, &mut self.desk);

        if !self.viewport.is_playing() {
            self.show_panels(ui);
        }
        self.show_dialogs(&ctx);
        self.show_context_menu(&ctx);
        self.desk.settle_field(&ctx);
        for action in std::mem::take(&mut self.desk.requests) {
            self.perform(&ctx, action);
            ctx.request_repaint();
        }
        self.poll_files(&ctx);
        self.desk.follow_flat_view();
        self.viewport.sync_meshes(&ctx, &mut self.desk);
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.desk));
        self.show_statistics(&ctx, frame.info().cpu_usage);
        self.offer_sample(&ctx);
        self.desk.log.show_notices(&ctx, self.viewport.rect);
        self.input.note_focus(&ctx, self.is_modal());
        self.show_title(&ctx);
    }

    fn on_exit(&mut self) {
        self.files.finish(&mut self.desk);
    }
}

/// After a panic too, the last finished edit goes to the journal.
impl Drop for App {
    fn drop(&mut self) {
        self.files.journal_edits(&self.desk);
    }
}
