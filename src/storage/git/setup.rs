//! Has git merge and compare levels with Landwright.

use std::path::{Path, PathBuf};

use crate::storage::git_command::git;
use crate::storage::{FileError, atomic, text};

const ATTRIBUTES: [&str; 3] = [
    "*.jarviglevel merge=landwright diff=landwright",
    "*.jarviglevel.landwright merge=landwright -diff",
    "*.jarvigassets merge=landwright",
];
const COMPANIONS_IN_LFS: &str = "*.jarviglevel.landwright filter=lfs -text";

/// Keeps all that the file has, and its line ends.
fn add_lines(file: &Path, wanted: &[&str]) -> Result<(), FileError> {
    let old = if file.exists() { text::read_bytes(file, text::MEGABYTE)? } else { Vec::new() };
    let known = text::decode_lossy(&old);
    let lacking: Vec<_> =
        wanted.iter().copied().filter(|wanted| known.lines().all(|line| line.trim() != *wanted)).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let end = if known.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with(b"\n") { "" } else { end };
    atomic::make_folder_for(file)?;
    atomic::write(file, |out| out.write_all(&old).and_then(|()| write!(out, "{gap}{}{end}", lacking.join(end))))
}

/// For the repository that `folder` is in. Returns its attributes file.
pub(crate) fn set_up(folder: &Path, program: &Path) -> Result<PathBuf, FileError> {
    let top = PathBuf::from(git(folder, ["rev-parse", "--show-toplevel"])?);
    // Git gives these to a shell, and the driver's % are its own.
    let program = program.to_str().ok_or_else(|| FileError::new(program, "is not a Unicode path"))?;
    let quoted = format!("'{}'", program.replace('\'', r"'\''"));
    let settings = [
        ("merge.landwright.name", "Landwright levels".to_owned()),
        ("merge.landwright.driver", format!("{} merge %O %A %B -o %A --git %P", quoted.replace('%', "%%"))),
        // Where two branches have several common ancestors, the driver merges those itself.
        ("merge.landwright.recursive", "binary".to_owned()),
        ("diff.landwright.command", format!("{quoted} git-diff --")),
        ("diff.landwright.textconv", format!("{quoted} git-text --")),
    ];
    for (key, value) in settings {
        git(&top, ["config", "--local", key, &value])?;
    }
    // Otherwise git stops where one side renames a world and the other adds an area to it.
    if git(&top, ["config", "merge.directoryRenames"]).is_err() {
        git(&top, ["config", "--local", "merge.directoryRenames", "true"])?;
    }
    let attributes = top.join(".gitattributes");
    add_lines(&attributes, &ATTRIBUTES)?;
    let is_in_lfs = |name| git(&top, ["check-attr", "filter", name]).is_ok_and(|said| said.ends_with(": lfs"));
    if is_in_lfs("any.jarviglevel") && !is_in_lfs("any.jarviglevel.landwright") {
        add_lines(&attributes, &[COMPANIONS_IN_LFS])?;
    }
    // This file outranks the shared one, to which `git lfs track` adds a merge driver of its own.
    add_lines(&top.join(git(&top, ["rev-parse", "--git-path", "info/attributes"])?), &ATTRIBUTES)?;
    Ok(attributes)
}
