//! What Landwright asks of git: to use it for levels, and for a level as it was at a revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::world::areas_folder;
use super::{FileError, atomic, text};

const ATTRIBUTES: [&str; 2] = ["*.jarviglevel merge=landwright diff=landwright", "*.jarvigassets merge=landwright"];
/// What git calls the other side while it has stopped at a conflict. But for the first, it is one commit's change.
pub(crate) const STOPPED: [&str; 3] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

fn git<Word: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = Word>) -> Result<String, FileError> {
    let mut command = Command::new("git");
    // Started from a window that has no console, git would open one of its own. This is CREATE_NO_WINDOW.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    let run = command.arg("--literal-pathspecs").args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    let output = run.map_err(|error| FileError::new(folder, format!("git cannot be run: {error}")))?;
    let [said, complaint] = [&output.stdout, &output.stderr]
        .map(|bytes| String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned());
    let complaint = complaint.lines().next().unwrap_or("it failed").trim_start_matches("fatal: ");
    if output.status.success() { Ok(said) } else { Err(FileError::new(folder, format!("git: {complaint}"))) }
}

/// For the repository that `folder` is in. Returns its attributes file.
pub(crate) fn set_up(folder: &Path, program: &Path) -> Result<PathBuf, FileError> {
    let attributes = Path::new(&git(folder, ["rev-parse", "--show-toplevel"])?).join(".gitattributes");
    let old = if attributes.exists() { text::read_bytes(&attributes, text::MEGABYTE)? } else { Vec::new() };
    let known = String::from_utf8_lossy(&old);
    // Git gives these to a shell, and the driver's % are its own.
    let quoted = format!(
        "'{}'",
        program.to_str().ok_or_else(|| FileError::new(program, "is not a Unicode path"))?.replace('\'', r"'\''")
    );
    let settings = [
        ("merge.landwright.name", "Landwright levels".to_owned()),
        ("merge.landwright.driver", format!("{} merge %O %A %B -o %A --git %P", quoted.replace('%', "%%"))),
        ("diff.landwright.command", format!("{quoted} git-diff --")),
        ("diff.landwright.textconv", format!("{quoted} git-text --")),
    ];
    settings.iter().try_for_each(|(key, value)| git(folder, ["config", "--local", key, value]).map(drop))?;
    let lacking: Vec<_> =
        ATTRIBUTES.into_iter().filter(|wanted| known.lines().all(|line| line.trim() != *wanted)).collect();
    if !lacking.is_empty() {
        let end = if known.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if old.is_empty() || old.ends_with(b"\n") { "" } else { end };
        atomic::write(&attributes, |out| {
            out.write_all(&old).and_then(|()| write!(out, "{gap}{}{end}", lacking.join(end)))
        })?;
    }
    Ok(attributes)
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
    // A level with no areas has no such folder, and one that needs it says so.
    restore(&areas_folder(&inside)).ok();
    Ok(into.join(inside))
}
