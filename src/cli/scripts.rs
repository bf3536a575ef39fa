//! `landwright apply`, and `recover` for one that was cut off.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Failure, open, report, save};
use crate::editor::script::Command;
use crate::editor::session::journal::Journal;
use crate::editor::session::project::Places;
use crate::editor::{Editor, Outcome, script};
use crate::storage::{FileError, text};

#[derive(Args)]
pub(crate) struct ApplyRequest {
    /// The level to read
    level: PathBuf,
    /// JSON Lines, or - for standard input
    script: PathBuf,
    /// Where to save the result; it may be LEVEL. Without it nothing is written
    #[arg(short, long)]
    out: Option<PathBuf>,
    /// Journal each line as the window does, and say so, so that `recover` can go on after a kill
    #[arg(long)]
    journal: bool,
    /// Also save after every N commands
    #[arg(long, value_name = "N", requires = "out")]
    save_every: Option<std::num::NonZeroUsize>,
}

pub(super) fn apply(places: &Places, request: &ApplyRequest) -> Result<String, Failure> {
    let (source, text) = if request.script == Path::new("-") {
        let source = Path::new("standard input");
        let text = text::read_limited(std::io::stdin(), 0, script::MAX_SCRIPT_BYTES).and_then(text::decode);
        (source, text.map_err(|cause| FileError::new(source, cause))?)
    } else {
        (request.script.as_path(), text::read(&request.script, script::MAX_SCRIPT_BYTES)?)
    };
    if let Some(out) = &request.out {
        super::teamwork::check_not_input(out, [&request.script])?;
    }
    let commands = script::parse(&text).map_err(|fault| FileError::new(source, fault))?;
    let mut opened = open(places, &request.level)?;
    let session = request.journal.then(|| places.new_session(Some(&opened.path))).transpose()?;
    let mut journal = session.map(|session| Journal::start(session, &opened.editor, Some(&opened.path), || {}));
    let answers = run(places, request, (source, commands), &mut opened.editor, &mut journal);
    match journal {
        Some(journal) if answers.is_ok() => journal.close(),
        Some(journal) if journal.has_work() => report(
            "note",
            format!("`landwright recover {}` has the lines that were journalled", request.level.display()),
        ),
        _ => {}
    }
    answers
}

fn run(
    places: &Places,
    request: &ApplyRequest,
    (source, commands): (&Path, Vec<(usize, Command)>),
    editor: &mut Editor,
    journal: &mut Option<Journal>,
) -> Result<String, Failure> {
    let save = |editor: &Editor, journal: &mut Option<Journal>| {
        let Some(out) = &request.out else { return Ok(()) };
        journal.as_mut().map(|journal| journal.saving(editor, &places.current.join(out)).recv());
        let result = save(places, editor, out);
        if let Some(journal) = journal {
            journal.saved(result.is_ok());
        }
        result
    };
    let mut answers = String::new();
    for (done, (line, command)) in (1..).zip(commands) {
        match editor.apply(&command).map_err(|fault| FileError::new(source, script::on_line(line, &fault)))? {
            Outcome::Answer(answer) => answers += &format!("{answer}\n"),
            Outcome::Idle(reason) => report("warning", format!("{}: line {line}: {reason}", source.display())),
            Outcome::Done(done) => done.notes.iter().for_each(|note| report("note", note)),
        }
        for warning in editor.take_warnings() {
            report("warning", format!("{}: line {line}: {warning}", source.display()));
        }
        if let Some(journal) = journal {
            journal.record(editor);
            journal.flushed().recv().ok();
            if journal.is_current()? {
                report("journalled", format!("line {line}"));
            }
        }
        if request.save_every.is_some_and(|every| done % every == 0) {
            save(editor, journal)?;
        }
    }
    save(editor, journal).map(|()| answers)
}

/// Without `out`, it only lists.
pub(super) fn recover(places: &Places, level: Option<&Path>, out: Option<&Path>) -> Result<String, Failure> {
    let (mut leftovers, errors) = places.leftovers(level);
    errors.iter().for_each(|error| report("warning", error));
    leftovers.retain(|leftover| level.is_none_or(|level| leftover.is_of(level)));
    let (Some(out), false) = (out, leftovers.is_empty()) else {
        return match out {
            None => Ok(leftovers.iter().map(|leftover| leftover.describe() + "\n").collect()),
            Some(_) => Err(FileError::new(level.unwrap_or(&places.current), "has no unsaved work to recover").into()),
        };
    };
    let leftover = leftovers.swap_remove(0);
    let restored = leftover.restore(places)?;
    let words = format!("recovered {}\n", leftover.describe());
    restored.warnings.iter().for_each(|warning| report("warning", warning));
    save(places, &restored.editor, out)?;
    leftover.session.remove();
    Ok(words)
}
