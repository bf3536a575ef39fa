//! Git's merge driver.
//!
//! Git runs it for each file that both sides have changed. The first run merges the three whole levels, exactly as
//! `landwright merge` does, and keeps the resulting files in the git folder. Each run then hands over its own.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::versions::{Base, Files, MAIN, Versions, level_of, without_companion};
use crate::level::versioning::merge::{self, Choice, Merged};
use crate::level::{Fault, Level};
use crate::storage::atomic::not_written;
use crate::storage::git_command::{git, git_into, here};
use crate::storage::level_file::LFS_POINTER;
use crate::storage::world::merged::{self, Origin, Version};
use crate::storage::world::{AreaPaths, resolved};
use crate::storage::{FileError, companion, json, level_file};

const VERDICT: &str = "verdict.json";

/// What git asks for.
pub(crate) struct Request<'a> {
    /// The base, ours and theirs, as the repository stores them. "No file" is an empty one.
    pub files: [&'a Path; 3],
    /// The file's path in the repository.
    pub path: &'a str,
    pub out: &'a Path,
    /// How to settle every conflict.
    pub resolve: Option<Choice>,
    /// Gives the folder for the digests of a level's areas.
    pub cache_of: &'a dyn Fn(&Path) -> Option<PathBuf>,
    /// Does to a level what opening does once it has the project's models.
    pub update: &'a dyn Fn(&mut Level) -> Result<(), Fault>,
}

/// How the level's merge went.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Verdict {
    /// A line for each conflict. They are told for only one of the level's files, as the notes are.
    pub conflicts: Vec<String>,
    pub notes: Vec<String>,
    /// There are conflicts to resolve, and nothing was written.
    pub is_stopped: bool,
}

impl Request<'_> {
    fn merge(&self, sides: [&Level; 3], level: &str) -> Result<(Level, Verdict), FileError> {
        let mut sides = sides.map(Level::clone);
        sides.iter_mut().try_for_each(self.update).map_err(|fault| FileError::new(level.as_ref(), fault))?;
        let [base, ours, theirs] = &sides;
        let Merged { level: merged, conflicts, notes } =
            merge::merge(base, ours, theirs, &|_| self.resolve.unwrap_or(Choice::Ours))
                .map_err(|fault| FileError::new(level.as_ref(), fault))?;
        let verdict = Verdict {
            is_stopped: self.resolve.is_none() && !conflicts.is_empty(),
            conflicts: conflicts.iter().map(|conflict| conflict.line(level, self.resolve)).collect(),
            notes: notes.iter().map(|note| format!("{level}: {note}")).collect(),
        };
        Ok((merged, verdict))
    }

    /// Puts a file where git wants it, as the repository stores it: for Git LFS, as a pointer.
    fn deliver(&self, file: &Path) -> Result<(), FileError> {
        let filter = git(here(), ["check-attr", "filter", "--", self.path]).unwrap_or_default();
        if filter.is_empty() || filter.ends_with(": unspecified") {
            return fs::copy(file, self.out).map(drop).map_err(|error| not_written(self.out, error));
        }
        let words = ["hash-object", "-w", "--path", self.path, "--"].map(Path::new);
        git_into(self.out, &["cat-file", "blob", &git(here(), words.into_iter().chain([file]))?])
    }

    /// One of the three files with its real contents, under `scratch` if Git LFS has them.
    fn readable(&self, side: usize, scratch: &Path) -> Result<PathBuf, FileError> {
        let file = self.files[side];
        if !level_file::peek(file).is_some_and(|head| head.starts_with(LFS_POINTER)) {
            return Ok(file.to_owned());
        }
        let words = ["hash-object", "-w", "--no-filters", "--"].map(Path::new);
        let copy = scratch.join(side.to_string());
        check_out_blob(&git(here(), words.into_iter().chain([file]))?, self.path, &copy).map(|()| copy)
    }

    /// Without their commits, three files can be merged only if each is all of its level.
    fn merge_alone(&self, scratch: &Path) -> Result<Verdict, FileError> {
        let name = Path::new(self.path);
        let read = |side: usize| {
            let text = level_file::read_text(&self.readable(side, scratch)?)?;
            if text.is_empty() {
                return Ok(Level::nothing());
            }
            level_file::parse(&text).map_err(|fault| FileError::new(name, fault))
        };
        let levels = [read(0)?, read(1)?, read(2)?];
        let is_part = |level: &Level| {
            level
                .entities()
                .any(|it| it.extension().area.is_some() || it.json()["landwright"].get("streamed").is_some())
        };
        let [was_marked, sides_marked @ ..] = self.files.map(companion::looks_marked);
        if levels.iter().any(is_part) || was_marked && sides_marked != [true; 2] {
            let cause = "is only a part of its level, and no commits were found that have these versions of it. \
                         Open the level and choose File > Merge With";
            return Err(FileError::new(name, cause));
        }
        let (merged, verdict) = self.merge(levels.each_ref(), self.path)?;
        if !verdict.is_stopped {
            merged::write_whole(&merged, &scratch.join(MAIN))?;
            self.deliver(&scratch.join(MAIN))?;
        }
        Ok(verdict)
    }
}

fn check_out_blob(blob: &str, path: &str, file: &Path) -> Result<(), FileError> {
    git_into(file, &["cat-file", "--filters", &format!("--path={path}"), blob])
}

/// Reads versions of a level. An area that is as in the working tree is read from there, and only if it is needed.
struct Checkout<'a> {
    scratch: &'a Path,
    working: Files,
    cache: Option<PathBuf>,
}

impl Checkout<'_> {
    /// A file, with its companion beside it.
    fn file(&self, files: &Files, name: &str) -> Result<PathBuf, FileError> {
        let copy = format!("{name}.{}", companion::EXTENSION);
        let [own, other] = [name, &copy].map(|name| files.blobs.get(name).map_or("none", String::as_str));
        let folder = self.scratch.join(format!("{own:.16}-{other:.16}"));
        let file = folder.join(name);
        if files.blobs.contains_key(name) && !file.exists() {
            fs::create_dir_all(&folder).map_err(|error| not_written(&folder, error))?;
            check_out_blob(own, &files.path_of(name), &file)?;
            if files.blobs.contains_key(&copy) && !companion::looks_marked(&file) {
                check_out_blob(other, &files.path_of(&copy), &companion::path_of(&file))?;
            }
        }
        Ok(file)
    }

    fn open(&self, files: &Files) -> Result<Version, FileError> {
        let mut paths = AreaPaths { folder: resolved(self.working.areas().as_ref()), ..AreaPaths::default() };
        let names = files.blobs.keys().chain(self.working.blobs.keys());
        for name in names.filter(|&name| files.blobs.get(name) != self.working.blobs.get(name)) {
            let area = without_companion(name);
            if area != MAIN {
                paths.elsewhere.insert(area.to_owned(), self.file(files, area)?);
            }
        }
        Version::open(&self.file(files, MAIN)?, paths, self.working.level.as_ref(), self.cache.clone())
    }

    fn base(&self, base: &Base) -> Result<Level, FileError> {
        match base {
            Base::Files(files) if files.blobs.contains_key(MAIN) => Ok(self.open(files)?.level),
            Base::Files(_) => Ok(Level::nothing()),
            Base::Merged(sides) => {
                let older = self.base(&sides[0])?;
                let one = self.base(&sides[1])?;
                let other = self.base(&sides[2])?;
                // Where the ancestors conflict, neither counts, and so two sides that chose differently conflict again.
                Ok(merge::merge(&older, &one, &other, &|_| Choice::Base).map_or(older, |merged| merged.level))
            }
        }
    }
}

impl Versions {
    fn origin_of(&self, name: &str) -> Origin {
        let base = self.base.blob(name);
        let ours = self.ours.blobs.get(name);
        let theirs = self.theirs.blobs.get(name);
        if theirs == base || theirs == ours || theirs.is_none() {
            Origin::Ours
        } else if ours == base || ours.is_none() {
            Origin::Theirs
        } else {
            Origin::Driver
        }
    }

    /// Writes the merged files into `folder`.
    fn merge(&self, request: &Request<'_>, scratch: &Path, folder: &Path) -> Result<Verdict, FileError> {
        let working = Files::unmodified(&self.ours.level);
        let checkout = Checkout { scratch, cache: (request.cache_of)(working.level.as_ref()), working };
        let base = checkout.base(&self.base)?;
        let ours = checkout.open(&self.ours)?;
        let theirs = checkout.open(&self.theirs)?;
        let (merged, verdict) = request.merge([&base, &ours.level, &theirs.level], &level_of(request.path).0)?;
        if !verdict.is_stopped {
            merged::write(&merged, [&ours, &theirs], |name| self.origin_of(name), &folder.join(MAIN))?;
        }
        Ok(verdict)
    }
}

/// The folder for one merge's files. It takes the place of the level's last one.
fn results_folder(versions: &Versions, request: &Request<'_>) -> Result<PathBuf, FileError> {
    let hash = |text: &str| format!("{:032x}", xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
    let all = PathBuf::from(git(here(), ["rev-parse", "--git-path", "landwright"])?).join(hash(&versions.ours.level));
    // A newer program may merge differently.
    let built = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
    let folder = all.join(hash(&format!("{versions:?} {:?} {built:?}", request.resolve)));
    if !folder.join(VERDICT).exists() {
        fs::remove_dir_all(&all).ok();
        fs::create_dir_all(&folder).map_err(|error| not_written(&folder, error))?;
    }
    Ok(folder)
}

pub(crate) fn merge_level(request: &Request<'_>) -> Result<Verdict, FileError> {
    let scratch = tempfile::tempdir().map_err(|error| not_written(request.out, error))?;
    let Some(versions) = Versions::find(request.files, request.path) else {
        return request.merge_alone(scratch.path());
    };
    let folder = results_folder(&versions, request)?;
    if !folder.join(VERDICT).exists() {
        json::write_typed(&folder.join(VERDICT), &versions.merge(request, scratch.path(), &folder)?)?;
    }
    let verdict: Verdict = json::read_typed(&folder.join(VERDICT))?;
    let name = level_of(request.path).1;
    if !verdict.is_stopped {
        let file = folder.join(without_companion(&name));
        if !file.exists() {
            merged::write_removed_area(&file)?;
        }
        request.deliver(&file)?;
    }
    // The main file sorts before the areas of the first terrain.
    let reporter = versions.ours.blobs.keys().find(|name| versions.origin_of(name) == Origin::Driver);
    if reporter.is_none_or(|reporter| *reporter == name) {
        return Ok(verdict);
    }
    Ok(Verdict { is_stopped: verdict.is_stopped, ..Verdict::default() })
}

/// A model's id follows from its contents, so two catalogs never conflict.
pub(crate) fn merge_catalog(request: &Request<'_>) -> Result<(), FileError> {
    let name = Path::new(request.path);
    let scratch = tempfile::tempdir().map_err(|error| not_written(request.out, error))?;
    let read = |side: usize| {
        let text = level_file::read_text(&request.readable(side, scratch.path())?)?;
        let parse = || json::parse(&text).map(|it| it.into_owned()).map_err(|error| FileError::new(name, error));
        (!text.is_empty()).then(parse).transpose()
    };
    let sides = [read(0)?, read(1)?, read(2)?];
    let merged =
        merge::merge_catalogs(sides.each_ref().map(Option::as_ref)).ok_or_else(|| FileError::new(name, "is empty"))?;
    let file = scratch.path().join("merged");
    crate::storage::atomic::write(&file, |out| json::write(&merged, out))?;
    request.deliver(&file)
}
