//! The window. A frame takes in finished work, handles input in the order that it came, lays out the
//! panels, and draws the viewport if anything in it changed.

mod actions;
mod adding;
mod context;
pub(crate) mod desktop;
mod dialogs;
mod engine_check;
mod files;
mod input;
mod land;
mod launch;
mod layout;
mod log;
pub(crate) mod panels;
mod streaming;
mod task;
mod teamwork;
#[cfg(test)]
mod tests;
mod theme;
mod viewport;
mod widgets;

use egui::{CentralPanel, ViewportCommand};

pub(crate) use launch::run;
pub(crate) use panels::outliner::rows_laid_out;

use crate::editor::session::project::{Opened, Places};
use crate::editor::session::recovery::Session;
use crate::editor::settings::{Tool, Workspace};
use crate::editor::{Editor, UNTITLED};
use crate::level::{Level, TerrainPlan};
use context::EditorContext;
use files::{Files, Intent};
use panels::{inspector, minimap, outliner, statistics};

pub(crate) struct App {
    context: EditorContext,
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
            context: EditorContext::new(untitled()),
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
        let context = &mut self.context;
        if let Some(before) = self.before_sample.take() {
            (context.settings.tool, context.settings.grid) = before;
        }
        self.files.now_open(opened.as_ref().map(|opened| opened.path.as_path()), context);
        match opened {
            Some(opened) => {
                context.log.note(format!("Opened {}", opened.path.display()));
                opened.warnings.into_iter().for_each(|warning| context.log.warn(warning));
                context.replace_editor(opened.editor);
            }
            None => {
                context.log.note("New level. Drag on the ground to raise it, and turn the wheel to size the brush. F1 lists the controls");
                context.replace_editor(untitled());
            }
        }
        // A remembered workspace that would show nothing of this level gives way.
        if context.scene().shown(context.filter()).next().is_none() {
            context.settings.mode =
                if context.editor.level().terrains().is_empty() { Workspace::Level } else { Workspace::Land };
        }
        self.start_over(None);
    }

    /// With the Select tool, so that its road and river show their lines, and no grid over the view.
    fn show_sample(&mut self, editor: Editor) {
        let context = &mut self.context;
        self.files.now_open(None, context);
        (context.settings.own.flat_view, context.settings.show_props) = (false, true);
        context.replace_editor(editor);
        context.log.note("The sample island. Click the road or the river, and drag its points. F5 walks it");
        self.before_sample.get_or_insert((context.settings.tool, context.settings.grid));
        context.take_tool(Tool::Select, None);
        (context.settings.mode, context.settings.grid, self.is_new_here) = (Workspace::Land, false, false);
        self.start_over(None);
        self.viewport.look_from(&mut self.context, crate::editor::sample::view());
    }

    fn start_over(&mut self, recovered: Option<Session>) {
        self.files.start_journal(&mut self.context, recovered);
        self.context.fit_tools_to_ground();
        self.viewport.start_over();
        self.outliner = Default::default();
    }

    fn show_title(&mut self, ctx: &egui::Context) {
        let mark = if self.context.editor.is_unsaved() { "*" } else { "" };
        // Copies of a level share its name.
        let name = self.context.editor.level().name();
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
                true => self.context.requests.push(actions::Action::Quit),
                false => self.files.request(Intent::Quit),
            }
        }
        self.poll_files(ctx);
        launch::check_device(&self.viewport, &self.context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        launch::fill_screen(&ctx);
        self.context.log.tick(&ctx);
        self.context.editor.set_undo_budget((self.context.settings.own.undo_budget_mb as usize) << 20);
        self.context.keep_to_memory_budget();
        self.context.follow_flat_view();
        self.handle_input(&ctx);
        self.context.editor.follow_stroke();
        self.context.poll_relief();
        self.context.poll_teamwork(&ctx);
        self.context.engine_check.keep_up(&ctx, &self.context.editor, &self.files);
        self.viewport.sync_meshes(&ctx, &mut self.context);

        if !self.viewport.is_playing() {
            self.show_panels(ui);
        }
        self.show_dialogs(&ctx);
        self.show_context_menu(&ctx);
        self.context.settle_field(&ctx);
        for action in std::mem::take(&mut self.context.requests) {
            self.perform(&ctx, action);
            ctx.request_repaint();
        }
        self.poll_files(&ctx);
        self.context.follow_flat_view();
        self.viewport.sync_meshes(&ctx, &mut self.context);
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.context));
        self.show_statistics(&ctx, frame.info().cpu_usage);
        self.offer_sample(&ctx);
        self.context.log.show_notices(&ctx, self.viewport.rect);
        self.input.note_focus(&ctx, self.is_modal());
        self.show_title(&ctx);
    }

    fn on_exit(&mut self) {
        self.files.finish(&mut self.context);
    }
}

/// After a panic too, the last finished edit goes to the journal.
impl Drop for App {
    fn drop(&mut self) {
        self.files.journal_edits(&self.context);
    }
}
