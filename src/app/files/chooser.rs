//! Asks for a file: with the system's dialog, or with our own where there is none.

use crate::editor::settings::Settings;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{ScrollArea, TextEdit, Ui};

use crate::app::actions::PictureUse;
use crate::app::task::Task;
use crate::app::theme;
use crate::app::widgets::{buttons, modal, start_typing};
use crate::export::Format;
use crate::jobs::Progress;
use crate::storage::{FileError, has_extension, heightmap, level_file, masks, project_file, texture_sets};

/// rfd answers "no dialog here" just as it answers Cancel, only sooner than a person can.
const TOO_SOON_FOR_A_PERSON: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    OpenLevel,
    SaveLevel,
    NewProject,
    Script,
    OpenRecipe,
    SaveRecipe,
    Screenshot,
    ImportModel,
    ImportHeights,
    ImportMask,
    ImportSplat,
    Picture(PictureUse),
    /// `suffix` follows the level's name in the suggested one. A set is written as NAME_*, and not as NAME.
    Export {
        format: Format,
        suffix: &'static str,
        is_set: bool,
    },
    /// The one purpose that takes a folder.
    ExportFolder,
    /// For this field of the dialog that compares or merges.
    Version(usize),
}

impl Purpose {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::OpenLevel => "Open a level or project",
            Self::Version(_) => "Another version of the level",
            Self::NewProject => "New project",
            Self::OpenRecipe => "Add a recipe",
            Self::SaveRecipe => "Save the recipe as",
            Self::Picture(PictureUse::Mask) => "A picture for the mask",
            Self::Script => "Record a script to",
            Self::Screenshot => "Save the picture as",
            Self::ImportModel => "Import models",
            Self::ImportHeights => "Import a heightmap",
            Self::ImportMask => "Import a mask",
            Self::Picture(PictureUse::StampBrush | PictureUse::StampFeature) => "A heightmap for the stamp",
            Self::ImportSplat => "Import a splat map or a mask",
            Self::Picture(PictureUse::Tip) => "A picture for the brush's tip",
            Self::Picture(PictureUse::Material) => "A zip or any picture of a texture set",
            Self::Picture(PictureUse::Map(_)) => "A picture for the map",
            Self::Picture(PictureUse::Reference) => "A reference image",
            Self::Picture(PictureUse::Decal) => "An image for the decal",
            Self::Export { .. } => "Export to",
            Self::ExportFolder => "The folder to export to",
            Self::SaveLevel => "Save the level as",
        }
    }

    /// A file that is written gets the first.
    pub(super) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::OpenLevel => &[level_file::EXTENSION, project_file::EXTENSION],
            Self::SaveLevel | Self::Version(_) => &[level_file::EXTENSION],
            Self::NewProject => &[project_file::EXTENSION],
            Self::Script => &[crate::editor::recording::EXTENSION],
            Self::OpenRecipe | Self::SaveRecipe => &[crate::storage::recipe::EXTENSION],
            Self::Screenshot => &["png"],
            Self::ImportModel => &["glb", "gltf", "obj", "fbx"],
            Self::Picture(PictureUse::Material | PictureUse::Map(_)) => texture_sets::EXTENSIONS,
            Self::ImportMask | Self::ImportSplat | Self::Picture(PictureUse::Tip | PictureUse::Mask) => {
                masks::EXTENSIONS
            }
            Self::Picture(PictureUse::Reference | PictureUse::Decal) => &["png", "jpg", "jpeg"],
            Self::ImportHeights | Self::Picture(_) => heightmap::EXTENSIONS,
            Self::Export { format, .. } => format.extensions(),
            Self::ExportFolder => &[],
        }
    }

    /// A file that writing to `path` may replace.
    fn replaces(self, path: &Path) -> Option<PathBuf> {
        if let Self::Export { is_set: true, .. } = self {
            let folder = path.parent()?;
            let start = format!("{}_", path.file_stem()?.to_string_lossy());
            let mut files = list(folder, self.extensions()).ok()?.into_iter();
            return files.find(|(is_file, name)| *is_file && name.starts_with(&start)).map(|it| folder.join(it.1));
        }
        (self.writes() && self != Self::NewProject && path.exists()).then(|| path.to_owned())
    }

    fn takes_several(self) -> bool {
        matches!(self, Self::ImportModel | Self::ImportHeights)
    }

    fn writes(self) -> bool {
        matches!(
            self,
            Self::SaveLevel
                | Self::NewProject
                | Self::Script
                | Self::SaveRecipe
                | Self::Screenshot
                | Self::Export { .. }
        )
    }
}

pub(crate) enum Choice {
    Pending,
    Cancelled,
    Made(PathBuf),
    /// One or more, for a purpose that takes several.
    Several(Vec<PathBuf>),
}

impl Choice {
    /// Notes its folder, for the next dialog with this purpose.
    pub(super) fn remembered(self, purpose: Purpose, settings: &mut Settings) -> Self {
        let file = match &self {
            Self::Made(path) => Some(path),
            Self::Several(paths) => paths.first(),
            Self::Pending | Self::Cancelled => None,
        };
        if let Some(folder) = file.and_then(|file| file.parent()?.to_str()) {
            settings.own.folders.insert(purpose.title().to_owned(), folder.to_owned());
        }
        self
    }
}

/// Whether each is a file, and its name. Folders come first.
type Listing = Vec<(bool, String)>;

pub(crate) struct Chooser {
    pub purpose: Purpose,
    native: Option<Task<(Vec<PathBuf>, Duration)>>,
    folder: PathBuf,
    /// A name in the folder, or any path.
    typed: String,
    listing: Listing,
    /// The files of the listing that were picked together.
    picked: BTreeSet<String>,
    reading: Option<Task<Listing>>,
    problem: Option<String>,
    /// The chosen path and the file in its way, waiting for leave to replace that.
    replacing: Option<[PathBuf; 2]>,
    wants_focus: bool,
}

impl Chooser {
    pub(crate) fn new(ctx: &egui::Context, purpose: Purpose, folder: PathBuf, name: &str, native: bool) -> Self {
        let name = name.replace(|letter: char| letter.is_control() || "/\\:*?\"<>|".contains(letter), "_");
        let suffix = if let Purpose::Export { suffix, .. } = purpose { suffix } else { "" };
        let typed =
            if purpose.writes() { format!("{name}{suffix}.{}", purpose.extensions()[0]) } else { String::new() };
        let start = folder.clone();
        let suggested = typed.clone();
        let ask_system = move |_: &Progress| {
            let began = Instant::now();
            let dialog = rfd::FileDialog::new().set_title(purpose.title()).set_directory(start);
            if purpose == Purpose::ExportFolder {
                return Ok((Vec::from_iter(dialog.pick_folder()), began.elapsed()));
            }
            let dialog = dialog.add_filter(purpose.extensions().join(", "), purpose.extensions());
            let paths = if purpose.takes_several() {
                dialog.pick_files().unwrap_or_default()
            } else {
                Vec::from_iter(if purpose.writes() {
                    dialog.set_file_name(suggested).save_file()
                } else {
                    dialog.pick_file()
                })
            };
            Ok((paths, began.elapsed()))
        };
        let native = native.then(|| Task::spawn(ctx, ask_system));
        let (listing, folder, start) = (Vec::new(), PathBuf::new(), folder);
        let mut chooser = Self {
            purpose,
            native,
            folder,
            typed,
            listing,
            picked: BTreeSet::new(),
            reading: None,
            problem: None,
            replacing: None,
            wants_focus: true,
        };
        chooser.enter(ctx, start);
        chooser
    }

    fn enter(&mut self, ctx: &egui::Context, folder: PathBuf) {
        let extensions = self.purpose.extensions();
        let read = folder.clone();
        self.reading = Some(Task::spawn(ctx, move |_| {
            list(&read, extensions).map_err(|error| FileError::new(&read, error).into())
        }));
        self.folder = folder;
        self.listing.clear();
        self.picked.clear();
        self.problem = None;
        self.wants_focus = true;
    }

    pub(crate) fn show(&mut self, ctx: &egui::Context, native_dialogs: &mut bool) -> Choice {
        let mut choice = Choice::Pending;
        match self.native.as_ref().and_then(Task::finished) {
            Some(Ok((paths, _))) if paths.len() > 1 => return Choice::Several(paths),
            Some(Ok((mut paths, _))) if paths.len() == 1 => {
                self.native = None;
                choice = self.accept(ctx, paths.remove(0), true);
            }
            Some(Ok((_, took))) if took > TOO_SOON_FOR_A_PERSON => return Choice::Cancelled,
            Some(_) => (self.native, *native_dialogs) = (None, false),
            None => {}
        }
        if let Some(result) = self.reading.as_ref().and_then(Task::finished) {
            self.reading = None;
            self.listing = result.map_err(|problem| self.problem = Some(problem.to_string())).unwrap_or_default();
        }
        let open = modal(ctx, self.purpose.title(), 520.0, |ui| {
            if self.native.is_some() {
                ui.label("Choose in the system's dialog.");
                if ui.button("Use Landwright's own chooser").clicked() {
                    self.native = None;
                    *native_dialogs = false;
                }
            } else if let Some([path, existing]) = self.replacing.clone() {
                ui.label(format!("{} already exists.", existing.display()));
                match buttons(ui, &["Replace", "Back"], None) {
                    Some(0) => choice = Choice::Made(path),
                    Some(_) => (self.replacing, self.wants_focus) = (None, true),
                    None => {}
                }
            } else if matches!(choice, Choice::Pending) {
                choice = self.browse(ui);
            }
            !matches!(choice, Choice::Pending)
        });
        if !open && matches!(choice, Choice::Pending) { Choice::Cancelled } else { choice }
    }

    fn browse(&mut self, ui: &mut Ui) -> Choice {
        let mut folder = None;
        let mut confirmed = false;
        ui.horizontal(|ui| {
            let up = ui.add_enabled(self.folder.parent().is_some(), egui::Button::new("Up"));
            if up.on_hover_text("The folder above.").on_disabled_hover_text("This is the top folder").clicked() {
                folder = self.folder.parent().map(Path::to_owned);
            }
            if ui.button("Home").on_hover_text("Your home folder.").clicked() {
                folder = std::env::home_dir();
            }
            let files = || self.listing.iter().filter(|(is_file, _)| *is_file).map(|(_, name)| name.clone());
            if self.purpose.takes_several() && files().count() > 1 {
                let all = ui.button("All files").on_hover_text("Picks every file here. Ctrl + click picks some.");
                if all.clicked() {
                    self.picked = files().collect();
                    self.typed.clear();
                }
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let height = (ui.ctx().content_rect().height() - 260.0).clamp(80.0, 280.0);
        egui::Frame::NONE.fill(theme::CHROME).corner_radius(4).inner_margin(4).show(ui, |ui| {
            let area = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
            area.show_rows(ui, 20.0, self.listing.len(), |ui, rows| {
                ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                    for (is_file, name) in &self.listing[rows] {
                        let label = if *is_file { name.clone() } else { format!("{name}/") };
                        let row = ui.add(
                            egui::Button::selectable(*name == self.typed || self.picked.contains(name), label)
                                .truncate(),
                        );
                        let adds =
                            self.purpose.takes_several() && ui.input(|it| it.modifiers.command || it.modifiers.shift);
                        if row.clicked() && *is_file && adds {
                            let typed = std::mem::take(&mut self.typed);
                            self.picked.extend(self.listing.contains(&(true, typed.clone())).then_some(typed));
                            if ui.input(|it| it.modifiers.shift) {
                                let is_end = |(_, other): &(bool, String)| other == name || self.picked.contains(other);
                                let ends =
                                    self.listing.iter().position(is_end).zip(self.listing.iter().rposition(is_end));
                                let between = ends.into_iter().flat_map(|(first, last)| &self.listing[first..=last]);
                                self.picked.extend(between.map(|(_, name)| name.clone()));
                            } else if !self.picked.remove(name) {
                                self.picked.insert(name.clone());
                            }
                        } else if row.clicked() && *is_file {
                            self.typed = name.clone();
                            confirmed = row.double_clicked();
                        } else if row.clicked() && !row.double_clicked() {
                            folder = Some(self.folder.join(name));
                        }
                    }
                });
            });
        });
        let field = TextEdit::singleline(&mut self.typed)
            .hint_text(if self.purpose == Purpose::ExportFolder {
                "A new folder's name, or a path"
            } else {
                "A file name, or a path"
            })
            .desired_width(f32::INFINITY)
            .show(ui);
        field.response.response.clone().accessible_name("File name");
        if !self.typed.is_empty() {
            self.picked.clear();
        }
        // A modal's first pass only measures it, and cannot take the focus.
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            start_typing(ui, field);
        }
        if let Some(problem) = &self.problem {
            ui.colored_label(theme::WARNING, problem);
        }
        if let Some(folder) = folder {
            self.enter(ui.ctx(), folder);
        }

        let verb = match self.purpose {
            Purpose::NewProject => "Create project",
            Purpose::Script => "Start recording",
            Purpose::ExportFolder => "Use this folder",
            purpose if purpose.writes() => "Save file",
            _ if self.picked.len() > 1 => "Open files",
            _ => "Open file",
        };
        let is_empty = self.typed.trim().is_empty() && self.picked.is_empty() && self.purpose != Purpose::ExportFolder;
        match buttons(ui, &[verb, "Cancel"], is_empty.then_some("Choose or type a file first")) {
            Some(1) => Choice::Cancelled,
            None if !confirmed => Choice::Pending,
            _ if !self.picked.is_empty() => {
                Choice::Several(self.picked.iter().map(|it| self.folder.join(it)).collect())
            }
            _ => {
                // File managers copy a path with quotes around it.
                let typed = Path::new(self.typed.trim().trim_matches('"'));
                let in_home =
                    typed.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
                self.accept(ui.ctx(), in_home.unwrap_or_else(|| self.folder.join(typed)), false)
            }
        }
    }

    /// `may_replace` says that the user has already agreed to replace this very path.
    fn accept(&mut self, ctx: &egui::Context, mut path: PathBuf, mut may_replace: bool) -> Choice {
        ctx.request_repaint();
        self.wants_focus = true;
        if self.purpose == Purpose::ExportFolder {
            return Choice::Made(path);
        }
        if path.is_dir() {
            self.typed.clear();
            self.enter(ctx, path);
            return Choice::Pending;
        }
        let extension = self.purpose.extensions()[0];
        if !self.purpose.extensions().iter().any(|known| has_extension(&path, known))
            && (self.purpose.writes() || !path.exists() && path.extension().is_none())
        {
            path.as_mut_os_string().push(format!(".{extension}"));
            may_replace = false;
        }
        let needed = if self.purpose.writes() { path.parent().unwrap_or(&path) } else { &path };
        if !needed.exists() {
            self.problem = Some(format!("{} does not exist.", needed.display()));
        } else if let Some(existing) = self.purpose.replaces(&path).filter(|it| !may_replace || *it != path) {
            self.replacing = Some([path, existing]);
        } else if self.purpose.takes_several() {
            return Choice::Several(vec![path]);
        } else {
            return Choice::Made(path);
        }
        Choice::Pending
    }
}

fn list(folder: &Path, extensions: &[&str]) -> std::io::Result<Listing> {
    let mut listing: Listing = (std::fs::read_dir(folder)?.flatten())
        .filter_map(|entry| Some((!entry.path().is_dir(), entry.file_name().into_string().ok()?)))
        .filter(|(_, name)| !name.starts_with('.'))
        .filter(|(is_file, name)| {
            !is_file || extensions.iter().any(|extension| has_extension(Path::new(name), extension))
        })
        .collect();
    listing.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    Ok(listing)
}
