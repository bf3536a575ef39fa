//! Finds the three whole levels that a merge is of.
//!
//! Git hands a merge driver three versions of one file. A level is several files, so we look for the commits that
//! have those versions, in the repository whose top is the current folder.

use std::collections::BTreeMap;
use std::path::Path;

use crate::storage::git_command::{git, here};
use crate::storage::world::is_area_name;
use crate::storage::{FileError, companion, level_file};

/// The main file, among a level's files. An area goes by its own name, and a companion has its extension added.
pub(super) const MAIN: &str = "main.jarviglevel";

/// One version of a level.
#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    /// The main file's path in the repository.
    pub level: String,
    /// Git's id for each file's contents.
    pub blobs: BTreeMap<String, String>,
}

pub(super) fn without_companion(name: &str) -> &str {
    name.strip_suffix(companion::EXTENSION).and_then(|it| it.strip_suffix('.')).unwrap_or(name)
}

/// The level that a path in the repository is of, and that file's name among its files.
pub(super) fn level_of(path: &str) -> (String, String) {
    let file = without_companion(path);
    let extension = &path[file.len()..];
    match file.rsplit_once(".areas/") {
        Some((stem, name)) if is_area_name(name) && !name.contains('/') => {
            (format!("{stem}.{}", level_file::EXTENSION), format!("{name}{extension}"))
        }
        _ => (file.to_owned(), format!("{MAIN}{extension}")),
    }
}

/// A commit, or without one the index.
type Revision<'a> = Option<&'a str>;

/// The path and the blob of each file at or under `paths`, or of all.
fn list(revision: Revision<'_>, paths: &[&str]) -> Vec<(String, String)> {
    let (words, column) = match revision {
        Some(commit) => (vec!["ls-tree", "-r", "-z", commit, "--"], 2),
        None => (vec!["ls-files", "--stage", "-z", "--"], 1),
    };
    let entry = |line: &str| {
        let (facts, path) = line.split_once('\t')?;
        Some((path.to_owned(), facts.split(' ').nth(column)?.to_owned()))
    };
    git(here(), words.iter().chain(paths)).unwrap_or_default().split('\0').filter_map(entry).collect()
}

impl Files {
    pub(super) fn areas(&self) -> String {
        format!("{}.areas", self.level.rsplit_once('.').map_or(&*self.level, |(stem, _)| stem))
    }

    pub(super) fn path_of(&self, name: &str) -> String {
        match name.strip_prefix(MAIN) {
            Some(extension) => format!("{}{extension}", self.level),
            None => format!("{}/{name}", self.areas()),
        }
    }

    fn at(revision: Revision<'_>, level: &str) -> Self {
        let mut files = Self { level: level.to_owned(), blobs: BTreeMap::new() };
        let paths = [level, &format!("{level}.{}", companion::EXTENSION), &files.areas()];
        for (path, blob) in list(revision, &paths) {
            let (of, name) = level_of(&path);
            if of == level {
                files.blobs.insert(name, blob);
            }
        }
        files
    }

    /// The level at a revision, if `path` has this blob there, or had it under another name. With no blob, if it is absent.
    fn holding(revision: Revision<'_>, path: &str, blob: Option<&str>) -> Option<Self> {
        let (level, name) = level_of(path);
        let files = Self::at(revision, &level);
        if files.blobs.get(&name).map(String::as_str) == blob {
            return Some(files);
        }
        let blob = blob.filter(|_| !files.blobs.contains_key(&name))?;
        let (renamed, _) = list(revision, &[]).into_iter().find(|(_, found)| found == blob)?;
        Some(Self::at(revision, &level_of(&renamed).0))
    }

    /// The files that the working tree has just as the index does.
    pub(super) fn unmodified(level: &str) -> Self {
        let mut files = Self::at(None, level);
        let changed = git(here(), ["diff-files", "--name-only", "-z", "--", &files.areas()]);
        match changed {
            Ok(paths) => {
                for path in paths.split('\0') {
                    files.blobs.remove(&level_of(path).1);
                }
            }
            Err(_) => files.blobs.clear(),
        }
        files
    }
}

/// What both sides began from.
#[derive(Debug)]
pub(super) enum Base {
    Files(Files),
    /// Of a criss-cross merge: two common ancestors, after their own base.
    Merged(Box<[Base; 3]>),
}

fn merge_bases(commits: &[String]) -> Vec<String> {
    let words = ["merge-base", "--all"].into_iter().chain(commits.iter().map(String::as_str));
    git(here(), words).unwrap_or_default().lines().map(str::to_owned).collect()
}

impl Base {
    /// `levels` are the paths that the level has on the two sides.
    fn of(commits: &[String], levels: [&str; 2]) -> Self {
        match commits {
            [] => Self::Files(Files::default()),
            [only] => {
                let mut found = levels.into_iter().map(|level| Files::at(Some(only), level));
                Self::Files(found.find(|files| files.blobs.contains_key(MAIN)).unwrap_or_default())
            }
            [first, rest @ ..] => {
                let sides = [&merge_bases(commits)[..], std::slice::from_ref(first), rest];
                Self::Merged(Box::new(sides.map(|commits| Self::of(commits, levels))))
            }
        }
    }

    /// The blob that git takes for a file's base. Where two ancestors both changed it, that is their own base's.
    pub(super) fn blob(&self, name: &str) -> Option<&String> {
        match self {
            Self::Files(files) => files.blobs.get(name),
            Self::Merged(sides) => match sides.each_ref().map(|side| side.blob(name)) {
                [base, one, other] if one == base => other,
                [base, one, other] if other == base || one == other => one,
                [base, ..] => base,
            },
        }
    }
}

#[derive(Debug)]
pub(super) struct Versions {
    pub base: Base,
    pub ours: Files,
    pub theirs: Files,
}

/// The commits whose changes git may be applying by now: the step of a rebase, and changes that were put aside.
fn commits_being_applied() -> Vec<String> {
    let read = |name| std::fs::read_to_string(git(here(), ["rev-parse", "--git-path", name]).ok()?).ok();
    let step = read("rebase-merge/done").and_then(|done| Some(done.lines().last()?.split(' ').nth(1)?.to_owned()));
    let stashes = ["rebase-merge/autostash", "MERGE_AUTOSTASH"].into_iter().filter_map(read);
    let all = step.into_iter().chain(stashes.map(|text| text.trim().to_owned()));
    all.filter(|word| !word.is_empty() && word.chars().all(|letter| letter.is_ascii_hexdigit())).collect()
}

/// The commits that add or remove a blob, newest first.
fn commits_touching(blob: &str) -> Vec<String> {
    let find = format!("--find-object={blob}");
    let words = [
        "log",
        "--all",
        "--reflog",
        "--diff-merges=first-parent",
        "--no-patch",
        "--no-show-signature",
        "--format=%H",
        &find,
    ];
    git(here(), words).unwrap_or_default().lines().map(str::to_owned).collect()
}

impl Versions {
    /// `files` are the base, ours and theirs as git handed them over. `None` if no commits are found that have them.
    pub(super) fn find(files: [&Path; 3], path: &str) -> Option<Self> {
        let blob_of = |file: &Path| {
            let words = [Path::new("hash-object"), Path::new("--no-filters"), Path::new("--"), file];
            Ok::<_, FileError>(Some(git(here(), words)?).filter(|_| file.metadata().is_ok_and(|it| it.len() > 0)))
        };
        let [Ok(base), Ok(Some(ours)), Ok(Some(theirs))] = files.map(blob_of) else { return None };
        let anywhere = |blob: &str| {
            let mut commits = commits_touching(blob).into_iter().flat_map(|commit| [commit.clone(), commit + "^"]);
            commits.find_map(|commit| Files::holding(Some(&commit), path, Some(blob)))
        };
        let ours = Files::holding(None, path, Some(&ours)).or_else(|| anywhere(&ours))?;

        // `git merge` names the commit that it merges in the environment.
        for (key, _) in std::env::vars_os() {
            let Some(commit) = key.to_str().and_then(|key| key.strip_prefix("GITHEAD_")) else { continue };
            let Some(theirs) = Files::holding(Some(commit), path, Some(&theirs)) else { continue };
            let bases = merge_bases(&["HEAD".to_owned(), commit.to_owned()]);
            let base = match &bases[..] {
                [only] => Files::holding(Some(only), path, base.as_deref()).map(Base::Files),
                _ => Some(Base::of(&bases, [&ours.level, &theirs.level])),
            };
            if let Some(base) = base {
                return Some(Self { base, ours, theirs });
            }
        }
        // A rebase, a cherry-pick and a stash apply one commit's change, and a revert takes one back.
        let as_change = |commit: String| {
            let parent = format!("{commit}^");
            [[&parent, &commit], [&commit, &parent]].into_iter().find_map(|[from, to]| {
                Some((
                    Files::holding(Some(to), path, Some(&theirs))?,
                    Files::holding(Some(from), path, base.as_deref())?,
                ))
            })
        };
        let (theirs, base) = (commits_being_applied().into_iter().find_map(as_change))
            .or_else(|| commits_touching(&theirs).into_iter().find_map(as_change))
            .or_else(|| Some((anywhere(&theirs)?, anywhere(base.as_ref()?)?)))?;
        Some(Self { base: Base::Files(base), ours, theirs })
    }
}
