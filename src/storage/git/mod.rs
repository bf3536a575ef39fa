//! What Landwright asks of git: to use it for levels, and for a level as it was at a revision.

pub(crate) mod driver;
mod setup;
mod versions;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::git_command::git;
use super::world::areas_folder;
use super::{FileError, atomic, companion};
pub(crate) use setup::set_up;

/// What git calls the other side while it has stopped at a conflict. But for the first, it is one commit's change.
pub(crate) const STOPPED: [&str; 3] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

/// Whether git has stopped at a conflict in a level or its areas.
pub(crate) fn has_conflict(level: &Path) -> bool {
    let name = Path::new(level.file_name().unwrap_or_default());
    let words = ["ls-files", "--unmerged", "--"].map(Path::new);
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
    let folder = atomic::folder_of(level);
    let commit = commit_of(level, revision)?;
    let repository = git(folder, ["rev-parse", "--absolute-git-dir"])?;
    let prefix = git(folder, ["rev-parse", "--show-prefix"])?;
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
