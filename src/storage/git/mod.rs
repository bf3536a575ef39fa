//! What Landwright asks of git: to use it for levels, and for a level as it was at a revision.

pub(crate) mod driver;
mod setup;
mod versions;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::world::areas_folder;
use super::{FileError, atomic, companion, text};
pub(crate) use setup::set_up;

/// How a file begins whose contents are kept by Git LFS.
pub(crate) const LFS_POINTER: &str = "version https://git-lfs";
/// What git calls the other side while it has stopped at a conflict. But for the first, it is one commit's change.
pub(crate) const STOPPED: [&str; 3] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

/// Git runs a merge driver at the top of the working tree.
fn here() -> &'static Path {
    Path::new(".")
}

fn git<Word: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = Word>) -> Result<String, FileError> {
    run(folder, arguments, Stdio::piped())
}

/// With what it prints going into a file.
fn git_into(file: &Path, arguments: &[&str]) -> Result<(), FileError> {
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

/// Whether git has stopped at a conflict in a level or its areas.
pub(crate) fn has_conflict(level: &Path) -> bool {
    let (name, words) =
        (Path::new(level.file_name().unwrap_or_default()), ["ls-files", "--unmerged", "--"].map(Path::new));
    git(atomic::folder_of(level), words.into_iter().chain([name, &areas_folder(name)]))
        .is_ok_and(|files| !files.is_empty())
}

/// Those worth offering, with a merge under way first. None outside a repository.
pub(crate) fn revisions(level: &Path) -> Vec<String> {
    let folder = atomic::folder_of(level);
    let heads = STOPPED
        .into_iter()
        .filter(|_| has_conflict(level))
        .chain(["HEAD"])
        .filter(|head| git(folder, ["rev-parse", "--verify", "--quiet", head]).is_ok());
    let branches = git(
        folder,
        [
            "for-each-ref",
            "--count=10",
            "--sort=-committerdate",
            "--format=%(refname:short)",
            "refs/heads",
            "refs/remotes",
        ],
    );
    heads.map(str::to_owned).chain(branches.unwrap_or_default().lines().map(str::to_owned)).collect()
}

fn commit_of(level: &Path, revision: &str) -> Result<String, FileError> {
    git(
        atomic::folder_of(level),
        ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")],
    )
    .map_err(|_| FileError::new(Path::new(revision), "is neither a file nor a git revision of this level"))
}

pub(crate) fn common_ancestor(level: &Path, revision: &str) -> Result<String, FileError> {
    if STOPPED[1..].contains(&revision) {
        return Ok(format!("{revision}^"));
    }
    git(atomic::folder_of(level), ["merge-base", "HEAD", &commit_of(level, revision)?])
}

/// Writes a level and its areas, as a revision has them, under an empty folder. Returns the level's file there.
pub(crate) fn check_out(level: &Path, revision: &str, into: &Path) -> Result<PathBuf, FileError> {
    let (folder, commit) = (atomic::folder_of(level), commit_of(level, revision)?);
    let (repository, prefix) =
        (git(folder, ["rev-parse", "--absolute-git-dir"])?, git(folder, ["rev-parse", "--show-prefix"])?);
    let inside = Path::new(&prefix).join(level.file_name().unwrap_or_default());
    let restore = |path: &Path| {
        let words = [
            "--git-dir",
            &repository,
            "--work-tree",
            ".",
            "restore",
            "--worktree",
            "--overlay",
            "--ignore-skip-worktree-bits",
            "--source",
            &commit,
            "--",
        ];
        git(into, words.into_iter().map(OsStr::new).chain([path.as_os_str()]))
    };
    restore(&inside).map_err(|_| FileError::new(level, format!("is not in the revision {revision}")))?;
    // A plain level has neither, and one that needs its areas says so.
    restore(&companion::path_of(&inside)).ok();
    restore(&areas_folder(&inside)).ok();
    Ok(into.join(inside))
}
