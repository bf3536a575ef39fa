//! Runs git, and asks it which files it tracks.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{FileError, atomic, text};

/// Git runs a merge driver at the top of the working tree.
pub(super) fn here() -> &'static Path {
    Path::new(".")
}

pub(super) fn git<Word: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = Word>,
) -> Result<String, FileError> {
    run(folder, arguments, Stdio::piped())
}

/// With what it prints going into a file.
pub(super) fn git_into(file: &Path, arguments: &[&str]) -> Result<(), FileError> {
    let out = File::create(file).map_err(|error| atomic::not_written(file, error))?;
    run(here(), arguments, out.into()).map(drop)
}

fn run<Word: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = Word>,
    out: Stdio,
) -> Result<String, FileError> {
    let mut command = Command::new("git");
    command.arg("--literal-pathspecs").args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(out);
    // CREATE_NO_WINDOW, or a console would flash up over the editor.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    let run = command.output();
    let output = run.map_err(|error| FileError::new(folder, format!("git cannot be run: {error}")))?;
    let [said, complaint] = [&output.stdout, &output.stderr]
        .map(|bytes| text::decode_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned());
    let complaint = complaint.lines().next().unwrap_or("it failed").trim_start_matches("fatal: ");
    if output.status.success() { Ok(said) } else { Err(FileError::new(folder, format!("git: {complaint}"))) }
}

/// The names of a folder's files that git tracks. None outside a repository.
pub(crate) fn tracked_in(folder: &Path) -> HashSet<String> {
    git(folder, ["ls-files", "-z"]).unwrap_or_default().split('\0').map(str::to_owned).collect()
}

pub(crate) fn is_tracked(file: &Path) -> bool {
    let words = [OsStr::new("ls-files"), OsStr::new("--"), file.file_name().unwrap_or_default()];
    git(atomic::folder_of(file), words).is_ok_and(|listed| !listed.is_empty())
}
