//! Opening, saving and quitting, with nothing lost on the way. The disk is touched on other threads.

mod chooser;
mod dropped;
mod export_on_save;
mod recording;
mod safety;
mod settings_file;

use crate::storage::recipe::Builtin;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::context::EditorContext;
use super::task::Task;
use super::teamwork::Merging;
use super::widgets::{buttons, modal};
use crate::editor::session::project::{Opened, Places};
use crate::editor::session::recovery::{Restored, Session};
use crate::editor::{Editor, UNTITLED, sample};
use crate::jobs::Progress;
use crate::level::{Level, TerrainPlan};
use crate::storage::{FileError, project_file};
use crate::tools::stroke::BrushKind;
use chooser::{Choice, Chooser};
use settings_file::SettingsFile;

pub(crate) use chooser::Purpose;

/// Something that would drop the open level.
#[derive(Clone, Debug)]
pub(crate) enum Intent {
    New,
    FromRecipe(&'static Builtin),
    Sample,
    Open(PathBuf),
    NewProject(PathBuf),
    Recover,
    Quit,
}

/// What has come from the disk, for the window to show.
pub(crate) enum Arrival {
    NewLevel,
    Opened(Opened),
    Sample(Editor),
    FromRecipe(Editor),
    Restored(Restored, Session),
    /// The level's file, which another program changed, has been merged with the open level.
    MergedFile(Merging),
    Saved,
}

struct Saved {
    warnings: Vec<String>,
    /// The recent levels, with this one first.
    recent: Vec<PathBuf>,
}

struct Saving {
    level: Level,
    path: PathBuf,
    task: Task<Result<Saved, FileError>>,
    /// A save that was asked for during this one.
    next: Option<PathBuf>,
}

enum Prompt {
    Choose(Box<Chooser>),
    Unsaved,
    Opening(Task<Opened>),
    /// The sample, or a level from a recipe.
    Building(Task<Arrival>),
    Sorting(Task<Vec<(Purpose, Vec<PathBuf>)>>),
}

pub(crate) struct Files {
    ctx: egui::Context,
    pub places: Places,
    pub path: Option<PathBuf>,
    pub recent: Vec<PathBuf>,
    /// A file for an import or export dialog to take up.
    pub chosen: Option<(Purpose, PathBuf)>,
    /// Heightmaps and models, which wait for their dialogs in turn.
    pub waiting: VecDeque<(Purpose, Vec<PathBuf>)>,
    /// The ground of the project whose folder is being chosen.
    pub project_plan: TerrainPlan,
    pub may_quit: bool,
    /// Turns off once the system has proved to have no file dialog.
    pub native_dialogs: bool,
    settings: SettingsFile,
    safety: safety::Safety,
    saving: Option<Saving>,
    /// Work on the project that nothing waits for.
    chores: Vec<Task<()>>,
    has_new_models: bool,
    script: recording::ScriptFile,
    exports: export_on_save::ExportOnSave,
    prompt: Option<Prompt>,
    /// Waits for a save or an answer. The flag says that unsaved work may go.
    intent: Option<(Intent, bool)>,
}

impl Files {
    pub(crate) fn new(ctx: &egui::Context, places: Places) -> Self {
        Self {
            ctx: ctx.clone(),
            recent: places.recent_levels(),
            places,
            path: None,
            chosen: None,
            waiting: VecDeque::new(),
            chores: Vec::new(),
            has_new_models: false,
            project_plan: TerrainPlan::default(),
            may_quit: false,
            native_dialogs: true,
            settings: SettingsFile::default(),
            saving: None,
            script: Default::default(),
            exports: Default::default(),
            safety: Default::default(),
            prompt: None,
            intent: None,
        }
    }

    pub(crate) fn is_modal(&self) -> bool {
        self.prompt.is_some() || self.safety.question.is_some()
    }

    #[cfg(test)]
    pub(crate) fn is_sorting(&self) -> bool {
        matches!(self.prompt, Some(Prompt::Sorting(_)))
    }

    /// Notes which file is open, and takes up its project's settings.
    pub(crate) fn now_open(&mut self, path: Option<&Path>, context: &mut EditorContext) {
        self.store_view(context);
        self.path = path.map(Path::to_owned);
        if let Some(path) = path {
            self.recent = self.places.remember_level(path);
        }
        self.settings.switch_to(self.places.settings_file(path), context, true);
    }

    fn store_view(&self, context: &mut EditorContext) {
        if self.path.is_some() {
            context.store_view();
        }
    }

    /// Where the open level's prefabs are, or will be once it is saved where the program was started.
    pub(crate) fn prefab_folder(&self) -> PathBuf {
        self.places
            .content_of(&self.path.clone().unwrap_or_else(|| self.places.folder_of(None).join(UNTITLED)))
            .prefabs()
    }

    pub(crate) fn request(&mut self, intent: Intent) {
        self.intent = Some((intent, false));
        self.prompt = None;
        self.ctx.request_repaint();
    }

    pub(crate) fn take_dropped(&mut self, paths: Vec<PathBuf>, context: &EditorContext) {
        let is_painting = context.brush() == Some(BrushKind::Paint);
        self.prompt = Some(Prompt::Sorting(Task::spawn(&self.ctx, move |_| Ok(dropped::sort(paths, is_painting)))));
    }

    fn poll_dropped(&mut self) {
        let Some(Prompt::Sorting(task)) = &self.prompt else { return };
        let Some(sorted) = task.finished() else { return };
        self.prompt = None;
        for (purpose, mut paths) in sorted.unwrap_or_default() {
            match purpose {
                Purpose::OpenLevel => self.request(Intent::Open(paths.swap_remove(0))),
                Purpose::ImportHeights | Purpose::ImportModel => self.waiting.push_back((purpose, paths)),
                _ => self.chosen = Some((purpose, paths.swap_remove(0))),
            }
        }
        self.ctx.request_repaint();
    }

    /// Puts the imported models into the project. A level with no file has none yet, and its first save does so.
    pub(crate) fn store_models(&mut self) {
        self.has_new_models = true;
    }

    /// It waits for the edits that give them their settings.
    fn poll_new_models(&mut self, context: &EditorContext) {
        if !context.edits.is_idle() || !std::mem::take(&mut self.has_new_models) {
            return;
        }
        let Some(file) = self.path.clone() else { return };
        let (assets, level) = (context.editor.assets.clone(), context.editor.level().clone());
        let places = self.places.clone();
        self.chores.push(Task::spawn(&self.ctx, move |_| Ok(assets.store(&places.content_of(&file), &level)?)));
    }

    /// Offers the models of the project that a level's file is in.
    pub(crate) fn list_models_beside(&mut self, level: Option<PathBuf>, context: &EditorContext) {
        let Some(level) = level else { return };
        let (assets, places) = (context.editor.assets.clone(), self.places.clone());
        self.chores.push(Task::spawn(&self.ctx, move |_| Ok(assets.list(&places.content_of(&level))?)));
    }

    fn poll_chores(&mut self, context: &mut EditorContext) {
        self.chores
            .retain(|chore| chore.finished().map(|result| result.map_err(|error| context.log.error(error))).is_none());
    }

    pub(crate) fn choose(&mut self, purpose: Purpose, context: &EditorContext) {
        // A level is saved where it is, whichever folder another was saved to.
        let last = context
            .settings
            .own
            .folders
            .get(purpose.title())
            .filter(|_| purpose != Purpose::SaveLevel || self.path.is_none());
        let folder = last
            .map(PathBuf::from)
            .filter(|it| it.is_dir())
            .unwrap_or_else(|| self.places.folder_of(self.path.as_deref()));
        let name = self.path.as_ref().and_then(|path| path.file_stem()).map(|stem| stem.to_string_lossy());
        let name = if purpose == Purpose::NewProject {
            "Game".into()
        } else {
            name.unwrap_or_else(|| context.editor.level().name().into())
        };
        self.prompt =
            Some(Prompt::Choose(Box::new(Chooser::new(&self.ctx, purpose, folder, &name, self.native_dialogs))));
    }

    pub(crate) fn save(&mut self, context: &mut EditorContext) {
        match self.saving.as_ref().map(|saving| saving.next.as_ref().unwrap_or(&saving.path)).or(self.path.as_ref()) {
            Some(path) => self.save_to(path.clone(), context),
            None => self.choose(Purpose::SaveLevel, context),
        }
    }

    fn save_to(&mut self, path: PathBuf, context: &mut EditorContext) {
        if let Some(saving) = &mut self.saving {
            return saving.next = Some(path);
        }
        context.finish_ground_within(std::time::Duration::MAX);
        if self.path.is_none() {
            context.editor.name_if_untitled(&path.file_stem().unwrap_or_default().to_string_lossy());
        }
        let level = context.editor.settled_level().clone();
        let places = self.places.clone();
        let assets = context.editor.assets.clone();
        let copy = level.clone();
        let target = path.clone();
        let journalled = self.safety.journal.as_mut().map(|journal| journal.saving(&context.editor, &path));
        let work = move |_: &Progress| {
            if let Some(journalled) = journalled {
                journalled.recv().ok();
            }
            let saved = places.save_level(&copy, &assets, &target);
            Ok(saved.map(|warnings| Saved { warnings, recent: places.remember_level(&target) }))
        };
        self.saving = Some(Saving { level, path, task: Task::spawn(&self.ctx, work), next: None });
    }

    /// Returns whether a save has just succeeded.
    fn poll_save(&mut self, context: &mut EditorContext) -> bool {
        let Some(result) = self.saving.as_ref().and_then(|saving| saving.task.finished()) else { return false };
        let Some(Saving { level, path, next, .. }) = self.saving.take() else { return false };
        let result = result.unwrap_or_else(|crash| Err(FileError::new(&path, crash)));
        let is_saved = result.is_ok();
        if let Some(journal) = &self.safety.journal {
            journal.saved(is_saved);
        }
        match result {
            Err(error) if error.is_outdated() => {
                self.safety.question = Some(safety::Question::Outdated);
                self.intent = None;
                return false;
            }
            Ok(Saved { warnings, recent }) => {
                self.exports.saved(&level, context);
                context.editor.mark_saved(level);
                context.log.tell(format!("Saved {}", path.display()));
                warnings.into_iter().for_each(|warning| context.log.warn(warning));
                self.settings.switch_to(self.places.settings_file(Some(&path)), context, false);
                self.path = Some(path);
                self.store_view(context);
                self.recent = recent;
            }
            Err(error) => {
                context.log.error(format!("{error}. Your work is still open; try Save As"));
                self.intent = None;
            }
        }
        if let Some(path) = next {
            self.save_to(path, context);
        }
        is_saved
    }

    pub(crate) fn show(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        match &mut self.prompt {
            None => self.show_question(ctx, context),
            Some(Prompt::Opening(_) | Prompt::Sorting(_)) => {
                let open = modal(ctx, "Reading…", 240.0, |ui| ui.button("Cancel").clicked());
                self.prompt.take_if(|_| !open);
            }
            Some(Prompt::Building(_)) => {
                let open = modal(ctx, "Building the level…", 280.0, |ui| {
                    ui.label("The land is raised, eroded, painted and planted. That takes a few seconds.");
                    ui.button("Cancel").clicked()
                });
                self.prompt.take_if(|_| !open);
            }
            Some(Prompt::Unsaved) => {
                let mut answer = None;
                let open = modal(ctx, "Save your changes?", 340.0, |ui| {
                    ui.label(format!("\"{}\" has changes that are not saved.", context.editor.level().name()));
                    answer = buttons(ui, &["Save changes", "Discard", "Cancel"], None);
                    answer.is_some()
                });
                self.prompt.take_if(|_| !open);
                match answer {
                    Some(0) => self.save(context),
                    Some(1) => self.intent.iter_mut().for_each(|(_, may_discard)| *may_discard = true),
                    _ => drop(self.intent.take_if(|_| !open)),
                }
            }
            Some(Prompt::Choose(chooser)) => match (
                chooser.show(ctx, &mut self.native_dialogs).remembered(chooser.purpose, &mut context.settings),
                chooser.purpose,
            ) {
                (Choice::Pending, _) => {}
                (Choice::Cancelled, _) => (self.prompt, self.intent) = (None, None),
                (Choice::Made(path), Purpose::OpenLevel) => self.request(Intent::Open(path)),
                (Choice::Made(path), Purpose::NewProject) => self.request(Intent::NewProject(path)),
                (Choice::Several(paths), purpose) => {
                    self.prompt = None;
                    self.waiting.push_back((purpose, paths));
                }
                (Choice::Made(path), Purpose::Script) => {
                    self.prompt = None;
                    self.script.start(path, &self.places, context);
                }
                (Choice::Made(path), Purpose::SaveLevel) => {
                    self.prompt = None;
                    self.save_to(path, context);
                }
                (Choice::Made(path), purpose) => {
                    self.prompt = None;
                    self.chosen = Some((purpose, path));
                }
            },
        }
    }

    /// Asks for the script's file and starts recording, or stops and writes it.
    pub(crate) fn toggle_recording(&mut self, context: &mut EditorContext) {
        if context.editor.recording.is_some() {
            self.stop_recording(context);
        } else {
            self.choose(Purpose::Script, context);
        }
    }

    /// Writes the script that is being recorded, if one is.
    pub(crate) fn stop_recording(&mut self, context: &mut EditorContext) {
        self.script.stop(&self.ctx, context);
    }

    /// Waits for what is still being written.
    pub(crate) fn finish(&mut self, context: &mut EditorContext) {
        self.saving.take().map(|saving| saving.task.wait());
        self.chores.drain(..).for_each(|chore| drop(chore.wait()));
        self.store_view(context);
        self.settings.flush(context);
        self.script.finish(&self.ctx, context);
        self.exports.finish(&self.ctx, context);
        if let Some(journal) = self.safety.journal.take_if(|_| self.may_quit) {
            journal.close();
        }
    }

    /// Takes in finished work, and goes on with an intent once nothing stands in its way.
    pub(crate) fn poll(&mut self, context: &mut EditorContext) -> Option<Arrival> {
        if let Some(arrival) = self.poll_safety(context) {
            return Some(arrival);
        }
        self.journal_edits(context);
        let is_saved = self.poll_save(context);
        self.exports.poll(&self.ctx, context);
        if is_saved {
            return Some(Arrival::Saved);
        }
        self.poll_dropped();
        self.poll_new_models(context);
        self.poll_chores(context);
        self.script.poll(&self.ctx, context);
        self.settings.poll(&self.ctx, context);
        let result = match &self.prompt {
            Some(Prompt::Opening(task)) => task.finished()?.map(Arrival::Opened),
            Some(Prompt::Building(task)) => task.finished()?,
            _ => return self.pursue_intent(context),
        };
        self.prompt = None;
        result.map_err(|error| context.log.error(error)).ok()
    }

    fn pursue_intent(&mut self, context: &mut EditorContext) -> Option<Arrival> {
        if self.saving.is_some() || self.is_modal() || self.intent.is_none() {
            return None;
        }
        self.ctx.request_repaint();
        context.leave_preview();
        if !context.edits.is_committing() {
            context.end_gesture();
        }
        if context.edits.is_committing() {
            return None;
        }
        let Some((intent, _)) = self.intent.take_if(|(_, may_discard)| *may_discard || !context.editor.is_unsaved())
        else {
            self.prompt = Some(Prompt::Unsaved);
            return None;
        };
        let ctx = &self.ctx;
        let places = self.places.clone();
        match intent {
            Intent::New => return Some(Arrival::NewLevel),
            Intent::Recover => self.restore_chosen(),
            Intent::Sample => {
                self.prompt = Some(Prompt::Building(Task::spawn(ctx, |_| Ok(Arrival::Sample(sample::island()?)))))
            }
            Intent::FromRecipe(recipe) => {
                let plan = TerrainPlan { size_m: glam::DVec2::splat(Builtin::SIDE_M), ..TerrainPlan::default() };
                let build =
                    move |_: &Progress| Ok(Arrival::FromRecipe(sample::from_recipe(UNTITLED, plan, recipe.name)?));
                self.prompt = Some(Prompt::Building(Task::spawn(ctx, build)));
            }
            Intent::Open(path) => {
                self.prompt = Some(Prompt::Opening(Task::spawn(ctx, move |_| Ok(places.open(&path)?))))
            }
            Intent::NewProject(path) => {
                let plan = self.project_plan;
                self.prompt =
                    Some(Prompt::Opening(Task::spawn(ctx, move |_| Ok(places.open(&create_project(&path, plan)?)?))));
            }
            Intent::Quit => {
                self.may_quit = true;
                ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
        None
    }
}

/// A folder that holds other things gets a new one inside it, named for the project.
fn create_project(chosen: &Path, plan: TerrainPlan) -> Result<PathBuf, FileError> {
    let in_use =
        chosen.parent().and_then(|folder| folder.read_dir().ok()).is_some_and(|mut entries| entries.next().is_some());
    let path =
        if in_use { chosen.with_extension("").join(chosen.file_name().unwrap_or_default()) } else { chosen.to_owned() };
    let level = Level::with_terrain("Main", plan).map_err(|fault| FileError::new(&path, fault))?;
    project_file::create(&path, &level).map(|()| path)
}
