//! The window. A frame takes in finished work, handles input in the order that it came, lays out the
//! panels, and draws the viewport if anything in it changed.

mod headless;
mod input;
mod launch;
mod layout;
mod log_file;
mod perform;

use crate::app::actions::{SidePanel, bindings};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::recipes::AddRecipe;
use egui::CentralPanel;
use egui::ViewportCommand;

use super::actions::PictureUse;
use super::actions::{Action, ToolKind};
use super::context::EditorContext;
use super::dialogs::Dialog;
use super::dialogs::material::AddingMaterial;
use super::dialogs::models::ModelSettings;
use super::dialogs::transfer::Splatting;
use super::dialogs::transfer::{Importing, Masking};
use super::files::{Arrival, Files, Intent, Purpose};
use super::panels::engine_check::EngineCheck;
use super::panels::{browser, inspector, menus, minimap, outliner, start, statistics};
use super::teamwork::Teamwork;
use super::tools::place::add_at;
use super::viewport::Viewport;
use super::{dialogs, theme};
use crate::editor::session::project::{Opened, Places};
use crate::editor::session::recovery::{Restored, Session};
use crate::editor::settings::{Tool, Workspace};
use crate::editor::{Editor, UNTITLED};
use crate::level::{Level, TerrainPlan};

pub(crate) use headless::Headless;
pub(crate) use launch::run;

pub(crate) struct App {
    pub(super) context: EditorContext,
    pub(super) files: Files,
    pub(super) viewport: Viewport,
    pub(super) teamwork: Teamwork,
    engine_check: EngineCheck,
    outliner: outliner::Outliner,
    inspector: inspector::Inspector,
    minimap: minimap::Minimap,
    pub(super) dialog: Option<Dialog>,
    input: input::Input,
    statistics: statistics::Statistics,
    pub(super) title: String,
    /// In place of the inspector, where there is room for only one.
    shows_outliner: bool,
    side_panel: SidePanel,
    browser: browser::Browser,
    pub(super) shows_start: bool,
    /// The tool and the grid switch that the sample put aside.
    before_sample: Option<(Tool, bool)>,
}

fn untitled() -> Editor {
    Editor::new(Level::with_terrain(UNTITLED, TerrainPlan::default()).expect("the default level is valid"))
}

impl App {
    pub(super) fn new(
        ctx: &egui::Context,
        render_state: Option<egui_wgpu::RenderState>,
        places: Places,
        opened: Option<Opened>,
    ) -> Self {
        theme::apply(ctx);
        let bindings = places.user.as_ref().map(|folder| folder.join(bindings::FILE_NAME)).filter(|file| file.exists());
        let mut app = Self {
            context: EditorContext::new(ctx, untitled()),
            files: Files::new(ctx, places),
            viewport: Viewport::new(ctx, render_state),
            teamwork: Default::default(),
            engine_check: Default::default(),
            outliner: Default::default(),
            inspector: Default::default(),
            minimap: Default::default(),
            dialog: None,
            input: Default::default(),
            statistics: Default::default(),
            title: String::new(),
            shows_outliner: false,
            side_panel: SidePanel::Stack,
            browser: Default::default(),
            shows_start: opened.is_none(),
            before_sample: None,
        };
        let is_new = opened.is_none();
        app.show_level(opened);
        // It would be saved where the program was started, and so into the project that is there.
        app.files.list_models_beside(is_new.then(|| app.files.places.folder_of(None).join(UNTITLED)), &app.context);
        app.restore_scale(ctx);
        match bindings.as_deref().map(bindings::Bindings::read) {
            Some(Ok(bindings)) => bindings.install(ctx),
            Some(Err(error)) => app.context.log.warn(error),
            None => {}
        }
        app
    }

    /// Shows a level that was opened, or a new one, with the settings of its project.
    fn show_level(&mut self, opened: Option<Opened>) {
        let context = &mut self.context;
        if let Some(before) = self.before_sample.take() {
            (context.settings.tool, context.settings.grid) = before;
        }
        context.log.clear();
        self.files.now_open(opened.as_ref().map(|opened| opened.path.as_path()), context);
        match opened {
            Some(opened) => {
                context.log.note(format!("Opened {}", opened.path.display()));
                opened.warnings.into_iter().for_each(|warning| context.log.warn(warning));
                context.replace_editor(opened.editor);
                context.restore_view();
                self.shows_start = false;
            }
            None => {
                context.log.note("New level. In Land, drag on the ground to raise it, and turn the wheel to size the brush. F1 lists the controls");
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

    fn show_sample(&mut self, editor: Editor) {
        self.show_built(editor, "The sample island. Click the road or the river, and drag its points. F5 walks it");
        self.context.camera = crate::editor::sample::view();
        self.context.wants_framing = false;
    }

    /// With the Select tool, so that its features show their lines, and no grid over the view.
    fn show_built(&mut self, editor: Editor, advice: &str) {
        let context = &mut self.context;
        context.log.clear();
        self.files.now_open(None, context);
        context.settings.own.flat_view = false;
        context.settings.show_props = true;
        context.replace_editor(editor);
        context.log.note(advice);
        self.before_sample.get_or_insert((context.settings.tool, context.settings.grid));
        context.take_tool(ToolKind::Select);
        context.settings.mode = Workspace::Land;
        context.settings.grid = false;
        self.shows_start = false;
        self.start_over(None);
    }

    fn show_restored(&mut self, Restored { editor, path, warnings }: Restored, session: Session) {
        self.context.log.clear();
        self.files.now_open(path.as_deref(), &mut self.context);
        self.context.replace_editor(editor);
        self.context.log.tell("Your work is restored. It is not saved yet");
        warnings.into_iter().for_each(|warning| self.context.log.warn(warning));
        self.shows_start = false;
        self.start_over(Some(session));
    }

    /// Takes in what the disk has finished.
    fn poll_files(&mut self) {
        let Some(arrival) = self.files.poll(&mut self.context) else { return };
        if !matches!(arrival, Arrival::Saved | Arrival::MergedFile(_)) {
            self.files.stop_recording(&mut self.context);
        }
        match arrival {
            Arrival::NewLevel => {
                let last = self.files.path.clone();
                self.show_level(None);
                self.shows_start = false;
                self.files.list_models_beside(last, &self.context);
            }
            Arrival::Opened(opened) => self.show_level(Some(opened)),
            Arrival::FromRecipe(editor) => {
                let last = self.files.path.clone();
                self.show_built(
                    editor,
                    "Click an entry in the Stack panel to change it. What you sculpt and paint stays on top",
                );
                self.files.list_models_beside(last, &self.context);
            }
            Arrival::Sample(editor) => self.show_sample(editor),
            Arrival::Restored(restored, session) => self.show_restored(restored, session),
            Arrival::MergedFile(merging) => {
                self.teamwork.take_merge(&mut self.context, merging, "the file");
                self.files.rebase_journal(&self.context.editor);
                self.viewport.mesh_afresh();
            }
            Arrival::Saved => {
                // Not at every save, which would bring back an update of the copies that was undone.
                if self.files.prefab_folder() != self.context.prefabs.folder {
                    self.context.read_prefabs(self.files.prefab_folder());
                }
                self.files.list_models_beside(self.files.path.clone(), &self.context);
                let count = self.teamwork.open_conflicts();
                if count > 0 {
                    self.context
                        .log
                        .warn(format!("It was saved with your side of the conflicts that are still open: {count}"));
                }
            }
        }
        // An intent may have been waiting for this.
        self.context.edits.ctx().request_repaint();
    }

    fn show_dialogs(&mut self, ctx: &egui::Context) {
        let context = &mut self.context;
        if self.files.is_modal() {
            self.dialog.take_if(|dialog| !dialog.waits_for_file());
            return self.files.show(ctx, context);
        }
        if dialogs::is_edit_slow(context) {
            return dialogs::show_slow_edit(ctx, context);
        }
        match (self.files.chosen.take(), &mut self.dialog) {
            (Some((Purpose::Export { .. }, path)), Some(Dialog::Export(exporting))) => {
                exporting.start(ctx, context, path)
            }
            (Some((Purpose::ExportFolder, path)), Some(Dialog::ExportProject(exporting))) => {
                exporting.take_folder(&path)
            }
            (Some((Purpose::Screenshot, path)), Some(Dialog::Screenshot(shot))) => shot.start(ctx, context, path),
            (Some((Purpose::SaveRecipe, path)), Some(Dialog::SaveRecipe(saving))) => saving.write(context, path),
            (Some((Purpose::OpenRecipe, path)), _) => {
                let terrain = context.terrain().map(|id| id.to_string());
                context.run(Edit::AddRecipe(AddRecipe { terrain, name: None, file: Some(path) }));
            }
            (Some((Purpose::Version(field), path)), Some(Dialog::Version(picker))) => picker.take_file(field, &path),
            (Some((Purpose::Picture(PictureUse::Material), path)), _) => {
                self.dialog = Some(Dialog::Material(AddingMaterial::new(ctx, context, path).into()))
            }
            (Some((Purpose::ImportSplat, path)), Some(Dialog::Splat(splatting))) => splatting.add(ctx, path),
            (Some((Purpose::ImportSplat, path)), _) => self.dialog = Some(Dialog::Splat(Splatting::new(ctx, path))),
            (Some((Purpose::Picture(picture), path)), _) => context.take_picture(ctx, picture, path),
            (Some((Purpose::ImportMask, path)), _) => {
                self.dialog = Some(Dialog::Mask(Masking::new(ctx, context, path)))
            }
            _ => {}
        }
        if self.dialog.is_none() && context.edits.is_idle() {
            self.dialog = self.files.waiting.pop_front().map(|(purpose, paths)| match purpose {
                Purpose::ImportModel => Dialog::Models(ModelSettings::importing(ctx, context, paths).into()),
                _ => Dialog::Import(Importing::new(ctx, context, paths).into()),
            });
        }
        if !self.files.waiting.is_empty() {
            ctx.request_repaint_after_secs(0.1);
        }
        self.dialog
            .take_if(|dialog| !dialog.show(ctx, context, &mut self.files, &mut self.teamwork, self.viewport.aspect()));
    }

    /// What is added from this menu stands where the click was.
    fn show_context_menu(&mut self, ctx: &egui::Context) {
        let Some(place) = self.viewport.context_menu else { return };
        let (addition, is_open) = menus::show_at_click(ctx, &self.context, place);
        if let Some(addition) = addition {
            let pointer = self.viewport.pointer_at(&self.context, place);
            add_at(&mut self.context, addition, &pointer);
        }
        self.viewport.context_menu.take_if(|_| !is_open);
    }

    /// It goes once it is answered, or once there is any work.
    fn show_start_screen(&mut self, ctx: &egui::Context) {
        let context = &self.context;
        self.shows_start &= !context.editor.is_unsaved() && !context.is_previewing() && !context.editor.has_gesture();
        if self.shows_start && !self.viewport.is_playing() && !self.is_modal() {
            self.shows_start = start::show(ctx, context, &mut self.files, self.viewport.rect);
        }
    }

    /// One frame. `busy_s` is how long the last one kept this thread busy.
    fn frame(&mut self, ui: &mut egui::Ui, busy_s: Option<f32>) {
        let ctx = ui.ctx().clone();
        self.context.log.tick(&ctx);
        self.context.editor.set_undo_budget((self.context.settings.own.undo_budget_mb as usize) << 20);
        self.context.keep_to_memory_budget();
        self.context.follow_flat_view();
        self.context.poll_edits();
        self.handle_input(&ctx);
        self.context.poll_pictures(&ctx);
        self.context.poll_prefabs();
        self.viewport.note_frame_time(&ctx, busy_s);
        self.teamwork.poll(&ctx, &mut self.context);
        self.engine_check.keep_up(&ctx, &self.context.editor, &self.files);
        self.viewport.sync_meshes(&ctx, &mut self.context);

        if !self.viewport.is_playing() {
            self.show_panels(ui);
        }
        self.show_dialogs(&ctx);
        self.show_context_menu(&ctx);
        self.context.make_requested_changes(&ctx);
        for action in self.context.take_requests() {
            self.perform(&ctx, action);
            ctx.request_repaint();
        }
        self.poll_files();
        for warning in self.context.editor.take_warnings() {
            self.context.log.warn(warning);
        }

        self.context.follow_flat_view();
        self.viewport.sync_meshes(&ctx, &mut self.context);
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.context, &self.teamwork));
        if self.context.settings.own.statistics {
            self.statistics.show(&ctx, self.context.editor.history().bytes(), &self.viewport, busy_s);
        }
        self.show_minimap(&ctx);
        self.show_start_screen(&ctx);
        self.context.log.show_notices(&ctx, self.viewport.rect);
        let awaits_edit = self.context.edits.is_committing() && !dialogs::is_edit_slow(&self.context);
        self.input.note_focus(&ctx, self.is_modal(), awaits_edit);
        self.show_title(&ctx);
    }

    pub(super) fn start_over(&mut self, recovered: Option<Session>) {
        self.files.start_journal(&mut self.context, recovered);
        self.context.fit_tools_to_ground();
        self.context.read_prefabs(self.files.prefab_folder());
        self.viewport.start_over();
        self.outliner = Default::default();
        self.teamwork = Default::default();
        self.engine_check.start_over();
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
            if self.input.typing {
                self.context.request(Action::Quit);
            } else {
                self.files.request(Intent::Quit);
            }
        }
        self.context.poll_edits();
        self.poll_files();
        launch::check_device(&self.viewport, &self.context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        launch::fill_screen(ui.ctx());
        self.frame(ui, frame.info().cpu_usage);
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
