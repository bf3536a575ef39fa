//! The command line. Results go to standard output, and warnings to standard error.

mod arguments;
mod bench;
mod check;
mod info;
mod install;
mod picture;
mod scripts;
mod teamwork;
mod transfer;
mod values;

use crate::editor::sample;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::app::desktop;
use crate::editor::session::project::{Opened, Places};
use crate::editor::{Editor, UNTITLED};
use crate::grid::paging;
use crate::level::{Level, TerrainPlan};
use crate::storage::{FileError, has_extension, project_file};
use arguments::{Arguments, Task};

type Failure = Box<dyn std::error::Error>;

/// The exit status for bad usage or bad input.
const REFUSED: u8 = 2;

/// What a command that ran has to say.
struct Verdict {
    printed: String,
    /// It found a difference, a conflict, or something that the engine refuses.
    is_adverse: bool,
}

impl From<String> for Verdict {
    fn from(printed: String) -> Self {
        Self { printed, is_adverse: false }
    }
}

pub(crate) fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let places = Places::of_process();
    let printed = perform(arguments, places).and_then(|Verdict { printed, is_adverse }| {
        match std::io::stdout().write_all(printed.as_bytes()) {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(is_adverse),
        }
    });
    if let Some(failure) = paging::take_failure() {
        report("warning", failure);
    }
    printed.map_or_else(
        |failure| {
            report("error", failure);
            ExitCode::from(REFUSED)
        },
        |is_adverse| ExitCode::from(u8::from(is_adverse)),
    )
}

fn report(kind: &str, message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{kind}: {message}").ok();
}

/// Returns what to print, so that a command that fails prints no half of a result.
fn perform(arguments: Arguments, places: Places) -> Result<Verdict, Failure> {
    if let Some(megabytes) = arguments.memory {
        paging::set_budget_mb(megabytes);
    }
    let mut printed = String::new();
    match arguments.task {
        Some(_) if let Some(level) = arguments.level => {
            return Err(FileError::new(&level, "stands before a command; a command comes first").into());
        }
        None => {
            if let Some(word) = arguments.level.as_ref().filter(|path| path.extension().is_none() && !path.exists()) {
                return Err(FileError::new(
                    word,
                    "is neither a file nor a command; `landwright --help` lists the commands",
                )
                .into());
            }
            desktop::close_own_console();
            let opened = arguments.level.map(|path| places.open(&path)).transpose().map_err(Failure::from);
            if let Err(failure) = opened.and_then(|opened| Ok(crate::app::run(places, opened, arguments.memory)?)) {
                desktop::show_failure(&failure.to_string());
                return Err(failure);
            }
        }
        Some(Task::New { out, recipe, size, spacing, chunk, height, force }) => {
            let holds_something = out.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
            if !force && holds_something && !has_extension(&out, project_file::EXTENSION) {
                return Err(FileError::new(&out, "already exists; --force replaces a level").into());
            }
            let name = out.file_stem().map_or(UNTITLED.into(), |stem| stem.to_string_lossy());
            let plan = TerrainPlan { size_m: size, spacing_m: spacing, chunk_m: chunk, height_m: height };
            let level = |name| {
                let made = match &recipe {
                    Some(recipe) => sample::from_recipe(name, plan, recipe).map(|editor| editor.level().clone()),
                    None => Level::with_terrain(name, plan),
                };
                made.map_err(|fault| FileError::new(&out, fault))
            };
            if has_extension(&out, project_file::EXTENSION) {
                project_file::create(&out, &level("Main")?)?
            } else {
                save(&places, &Editor::new(level(&name)?), &out)?
            }
        }
        Some(Task::Info { level, json }) => printed = info::describe(open(&places, &level)?.editor.level(), json),
        Some(Task::Check { path, json }) => return check::check(&places, &path, json),
        Some(Task::Apply(request)) => printed = scripts::apply(&places, &request)?,
        Some(Task::Recover { level, out }) => printed = scripts::recover(&places, level.as_deref(), out.as_deref())?,
        Some(Task::Render(request)) => printed = picture::render(&open(&places, &request.level)?.editor, &request)?,
        Some(Task::Import(request)) => printed = transfer::import(&places, request)?,
        Some(Task::Export(request)) => printed = transfer::export(&places, request)?,
        Some(Task::Hash { level, json }) => printed = teamwork::hash(&places, &level, json)?,
        Some(Task::Diff(request)) => return teamwork::diff(&places, &request),
        Some(Task::Patch { level, file, out }) => teamwork::patch(&places, &level, &file, &out)?,
        Some(Task::Merge(request)) => return teamwork::merge(&places, &request),
        Some(Task::GitSetup) => printed = teamwork::git_setup(&places)?,
        Some(Task::GitDiff { words }) => printed = teamwork::git_diff(&words),
        Some(Task::GitText { file }) => printed = teamwork::git_text(&file)?,
        Some(Task::Completions { shell }) => printed = install::completions(shell)?,
        Some(Task::InstallDesktop) => printed = install::desktop_entry()?,
        Some(Task::Bench { name, json }) => printed = bench::run(name.as_deref(), json)?,
    }
    Ok(printed.into())
}

fn open(places: &Places, path: &Path) -> Result<Opened, Failure> {
    let opened = places.open(path)?;
    opened.warnings.iter().for_each(|warning| report("warning", warning));
    Ok(opened)
}

fn save(places: &Places, editor: &Editor, path: &Path) -> Result<(), Failure> {
    places.save_level(editor.level(), &editor.assets, path)?.iter().for_each(|warning| report("warning", warning));
    Ok(())
}
