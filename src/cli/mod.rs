//! The command line. Results go to standard output, and warnings to standard error.

mod arguments;
mod bench;
mod info;
mod picture;
mod transfer;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::editor::project::{Opened, Places, has_extension};
use crate::editor::{Editor, Outcome, UNTITLED, script};
use crate::level::{Level, TerrainPlan};
use crate::storage::{FileError, project_file, text};
use crate::terrain::paging;
use arguments::{Arguments, Task};

type Failure = Box<dyn std::error::Error>;

/// The exit status for bad usage or bad input.
const REFUSED: u8 = 2;

pub(crate) fn run() -> ExitCode {
    let (arguments, places) = (Arguments::parse(), Places::of_process());
    let printed = perform(arguments, places).and_then(|output| match std::io::stdout().write_all(output.as_bytes()) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    });
    paging::take_failure().inspect(|failure| report("warning", failure));
    printed.map_or_else(
        |failure| {
            report("error", failure);
            ExitCode::from(REFUSED)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn report(kind: &str, message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{kind}: {message}").ok();
}

/// Returns what to print, so that a command that fails prints no half of a result.
fn perform(arguments: Arguments, places: Places) -> Result<String, Failure> {
    arguments.memory.inspect(|&megabytes| paging::set_budget_mb(megabytes));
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
            let opened = arguments.level.map(|path| places.open(&path)).transpose()?;
            crate::app::run(places, opened, arguments.memory)?;
        }
        Some(Task::New { out, size, spacing, chunk, height }) => {
            let name = out.file_stem().map_or(UNTITLED.into(), |stem| stem.to_string_lossy());
            let plan = TerrainPlan { size_m: size, spacing_m: spacing, chunk_m: chunk, height_m: height };
            let level = |name| Level::with_terrain(name, plan).map_err(|fault| FileError::new(&out, fault));
            match has_extension(&out, project_file::EXTENSION) {
                true => project_file::create(&out, &level("Main")?)?,
                false => save(&places, &Editor::new(level(&name)?), &out)?,
            }
        }
        Some(Task::Info { level, json }) => return Ok(info::describe(open(&places, &level)?.editor.level(), json)),
        Some(Task::Apply { level, script, out }) => return apply(&places, &level, &script, out.as_deref()),
        Some(Task::Render(request)) => picture::render(&open(&places, &request.level)?.editor, &request)?,
        Some(Task::Import(request)) => return transfer::import(&places, request),
        Some(Task::Export(request)) => return transfer::export(&places, request),
        Some(Task::Bench { name, json }) => return bench::run(name.as_deref(), json),
    }
    Ok(String::new())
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

fn apply(places: &Places, level: &Path, script: &Path, out: Option<&Path>) -> Result<String, Failure> {
    let (source, text) = if script == Path::new("-") {
        let source = Path::new("standard input");
        let text = text::read_limited(std::io::stdin(), 0, script::MAX_SCRIPT_BYTES).and_then(text::decode);
        (source, text.map_err(|cause| FileError::new(source, cause))?)
    } else {
        (script, text::read(script, script::MAX_SCRIPT_BYTES)?)
    };
    let commands = script::parse(&text).map_err(|fault| FileError::new(source, fault))?;
    let (mut editor, mut answers) = (open(places, level)?.editor, String::new());
    for (line, command) in commands {
        match editor.apply(&command).map_err(|fault| FileError::new(source, script::on_line(line, &fault)))? {
            Outcome::Answer(answer) => answers += &format!("{answer}\n"),
            Outcome::Idle(reason) => report("warning", format!("{}: line {line}: {reason}", source.display())),
            Outcome::Imported(remarks) => remarks.iter().for_each(|remark| report("note", remark)),
            Outcome::Edited(_) => {}
        }
    }
    out.map(|out| save(places, &editor, out)).transpose()?;
    Ok(answers)
}
