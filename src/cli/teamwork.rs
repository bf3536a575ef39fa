//! `hash`, `diff`, `patch`, `merge`, and what git runs.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{Failure, Verdict, open, report, save};
use crate::editor::Editor;
use crate::editor::session::exporting::check_not_an_asset;
use crate::editor::session::project::Places;
use crate::export::check_picture;
use crate::grid::TileKey;
use crate::level::versioning::difference::Difference;
use crate::level::versioning::hashes::Hashes;
use crate::level::versioning::merge::{self, Choice};
use crate::level::{Level, component_mut};
use crate::storage::atomic::Staged;
use crate::storage::git::{self, driver};
use crate::storage::has_extension;
use crate::storage::library::AssetLibrary;
use crate::storage::world::{for_diff, resolved};
use crate::storage::{FileError, companion, json, level_file, patch, picture};

#[derive(Args)]
pub(crate) struct DiffRequest {
    /// The older level
    a: PathBuf,
    /// The newer level
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw the difference on a map
    #[arg(long, value_name = "PNG")]
    image: Option<PathBuf>,
    /// Write a patch that takes A to B
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Resolve {
    Ours,
    Theirs,
    /// Both changes of height, and both features of one name. Anything else stays ours
    Add,
}

#[derive(Args)]
pub(crate) struct MergeRequest {
    /// The level that both sides began from
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
    /// Where to save the result
    #[arg(short, long)]
    out: PathBuf,
    /// How to settle every conflict
    #[arg(long, env = "LANDWRIGHT_RESOLVE")]
    resolve: Option<Resolve>,
    /// As git's merge driver: the three are versions of this path
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    git: Option<String>,
}

/// One that has every sample.
fn open_whole(places: &Places, path: &Path) -> Result<Editor, Failure> {
    let editor = open(places, path)?.editor;
    editor.level().check_readable()?;
    Ok(editor)
}

/// A file as git hands it over, without any areas. Git's "no file" is an empty one.
fn open_lone(path: &Path, name: &Path) -> Result<Option<Level>, FileError> {
    let text = if path == Path::new("/dev/null") { String::new() } else { level_file::read_text(path)? };
    (!text.is_empty()).then(|| for_diff::parse(&text).map_err(|fault| FileError::new(name, fault))).transpose()
}

pub(super) fn hash(places: &Places, path: &Path, as_json: bool) -> Result<String, Failure> {
    let editor = open_whole(places, path)?;
    let hashes = Hashes::recompute(editor.level());
    let state = format!("{:032x}", editor.level().state_hash());
    editor.level().check_readable()?;
    let [sync, stack] = [hashes.sync(), hashes.stack()].map(|hash| format!("{hash:016x}"));
    let leaves: usize = hashes.0.values().map(|tree| tree.leaves().len()).sum();
    Ok(if as_json {
        format!("{}\n", json!({"state": state, "sync": sync, "stack": stack, "leaves": leaves}))
    } else {
        format!("state {state}\nsync  {sync}\nstack {stack}\n")
    })
}

pub(super) fn diff(places: &Places, request: &DiffRequest) -> Result<Verdict, Failure> {
    let (old, new) = (open_whole(places, &request.a)?, open_whole(places, &request.b)?);
    let aligned = old.level().aligned_with(new.level())?;
    let difference = Difference::between(&aligned, new.level());
    let mut staged = Vec::new();
    for path in request.image.iter().chain(&request.patch) {
        let kinds = [level_file::EXTENSION, companion::EXTENSION, "jarvigproject", "jarvigassets"];
        if kinds.into_iter().any(|extension| has_extension(path, extension)) {
            return Err(
                FileError::new(path, "is named as a level or a project, and this would write something else").into()
            );
        }
    }
    if let Some(path) = &request.image {
        check_not_an_asset(path)?;
        check_picture(path)?;
        if request.patch.as_ref().is_some_and(|patch| resolved(patch) == resolved(path)) {
            return Err(FileError::new(path, "is named for both --image and --patch").into());
        }
        let map = difference
            .map(&aligned, new.level())
            .map_err(|fault| FileError::new(&request.b, fault.inside("--image")))?;
        staged.push(Staged::new(path, |out| picture::encode_signed_png(&map, out))?);
    }
    staged.extend(request.patch.as_ref().map(|path| patch::stage(old.level(), new.level(), path)).transpose()?);
    staged.into_iter().try_for_each(Staged::commit)?;
    let printed = if request.json { json!(difference).to_string() } else { difference.lines().join("\n") };
    Ok(Verdict { printed: printed + "\n", is_adverse: !difference.identical })
}

pub(super) fn patch(places: &Places, level: &Path, file: &Path, out: &Path) -> Result<(), Failure> {
    let mut editor = open_whole(places, level)?;
    // Opening brings models' factors up to date, and the patch may be for the level as it was stored.
    let as_stored = || patch::apply(&editor.assets.ledger.stored_level()?, file).ok();
    let mut patched = patch::apply(editor.level(), file).or_else(|error| as_stored().ok_or(error))?;
    editor.assets.update_uses(&mut patched)?;
    editor.step_to("Patch", patched);
    save(places, &editor, out)?;
    for missing in editor.assets.pictures.load(&places.content_of(out), editor.level()) {
        report(
            "warning",
            format!("{missing}; a patch holds no pictures, so copy it from the project that made the patch"),
        );
    }
    Ok(())
}

pub(super) fn merge(places: &Places, request: &MergeRequest) -> Result<Verdict, Failure> {
    let resolve = request.resolve.map(|resolve| match resolve {
        Resolve::Ours => Choice::Ours,
        Resolve::Theirs => Choice::Theirs,
        Resolve::Add => Choice::Add,
    });
    if let Some(path) = &request.git {
        return merge_for_git(places, request, path, resolve);
    }
    if resolved(&request.out) != resolved(&request.ours) {
        check_not_input(&request.out, [&request.base, &request.theirs])?;
    }
    let base = open_whole(places, &request.base)?;
    let mut ours = open_whole(places, &request.ours)?;
    let theirs = open_whole(places, &request.theirs)?;
    let name = request.ours.display().to_string();
    let merged = merge::merge(base.level(), ours.level(), theirs.level(), &|_| resolve.unwrap_or(Choice::Ours))
        .map_err(|fault| FileError::new(&request.ours, fault))?;
    let printed: String = merged.conflicts.iter().map(|conflict| conflict.line(&name, resolve) + "\n").collect();
    if !printed.is_empty() && resolve.is_none() {
        report(
            "note",
            "nothing was written. --resolve ours, theirs or add settles them all, and File > Merge With one at a time",
        );
        return Ok(Verdict { printed, is_adverse: true });
    }
    merged.notes.iter().for_each(|note| report("warning", format!("{name}: {note}")));
    // An area that failed while it was being read would be merged as flat ground.
    [&base, &theirs].into_iter().try_for_each(|side| side.level().check_readable())?;
    ours.assets.load(&places.content_of(&request.theirs), theirs.level());
    ours.step_to("Merge", merged.level);
    save(places, &ours, &request.out)?;
    Ok(printed.into())
}

fn merge_for_git(
    places: &Places,
    request: &MergeRequest,
    path: &str,
    resolve: Option<Choice>,
) -> Result<Verdict, Failure> {
    let assets = AssetLibrary::default();
    let request = driver::Request {
        files: [&request.base, &request.ours, &request.theirs],
        path,
        out: &request.out,
        resolve,
        cache_of: &|level| places.cache_of(level),
        update: &|level| {
            assets.list(&places.content_of(path.as_ref())).ok();
            assets.update_uses(level)
        },
    };
    if has_extension(path.as_ref(), "jarvigassets") {
        driver::merge_catalog(&request)?;
        return Ok(String::new().into());
    }
    let verdict = driver::merge_level(&request)?;
    if verdict.is_stopped && !verdict.conflicts.is_empty() {
        report(
            "note",
            "the file stays ours. Open the level and choose File > Merge With, or merge again with LANDWRIGHT_RESOLVE set to ours, theirs or add",
        );
    } else {
        verdict.notes.iter().for_each(|note| report("warning", note));
    }
    Ok(Verdict {
        printed: verdict.conflicts.iter().map(|line| format!("{line}\n")).collect(),
        is_adverse: verdict.is_stopped,
    })
}

/// Refuses to write over a file that the command reads.
pub(super) fn check_not_input<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), FileError> {
    if inputs.into_iter().any(|input| resolved(input) == resolved(out)) {
        return Err(FileError::new(out, "is read by this command, so it was not replaced"));
    }
    Ok(())
}

pub(super) fn git_setup(places: &Places) -> Result<String, Failure> {
    let attributes = git::set_up(&places.current, &std::env::current_exe()?)?;
    Ok(format!(
        "git now merges and compares levels with Landwright. Commit {}, and run this once in each clone\n",
        attributes.display()
    ))
}

/// Git gives the path, and then each side's file, hash and mode. A failure here would end all of `git diff`.
pub(super) fn git_diff(words: &[PathBuf]) -> String {
    let [name, old, _, _, new, ..] = words else {
        return words.first().map(|name| format!("{}: has conflicts\n", name.display())).unwrap_or_default();
    };
    let lines = || {
        let [old, new] = [open_lone(old, name)?, open_lone(new, name)?].map(|it| it.unwrap_or_else(Level::nothing));
        Ok::<_, Failure>(Difference::between(&old.aligned_with(&new)?, &new).lines())
    };
    let lines = lines().unwrap_or_else(|failure| vec![failure.to_string()]);
    lines.into_iter().fold(format!("level {}\n", name.display()), |text, line| text + "  " + &line + "\n")
}

/// The level's JSON, with a line for each tile in place of the samples.
pub(super) fn git_text(path: &Path) -> Result<String, Failure> {
    let level = match open_lone(path, path) {
        Ok(level) => level.unwrap_or_else(Level::nothing),
        Err(error) => return Ok(format!("{error}\n")),
    };
    let mut text = Vec::new();
    json::write(level.header(), &mut text)?;
    for entity in level.entities() {
        let mut json = entity.json().clone();
        if let Some((component, terrain)) = component_mut(&mut json, "Terrain").zip(level.terrains().get(&entity.id)) {
            let line = |rect: crate::grid::SampleRect| {
                let at = terrain.layout.position(rect.min);
                let heights = terrain.heights.grid(rect);
                let mut paint = terrain.paint.read(rect);
                let weights = terrain.weights.read(rect).into_iter().filter(|&weights| weights != 0);
                paint.extend(weights.flat_map(u64::to_le_bytes));
                let holes = terrain.holes_in(rect).map_or(String::new(), |holes| {
                    format!(", holes {:06x}", xxhash_rust::xxh3::xxh3_64(&holes.samples) >> 40)
                });
                let [low, high] = heights.range();
                let sum = heights.samples.iter().copied().map(f64::from).sum::<f64>();
                let paint = xxhash_rust::xxh3::xxh3_64(&paint) >> 40;
                let scattered = terrain.scatter.plots(rect).map(|it| it.instances.len()).sum::<usize>();
                format!(
                    "at [{}, {}]: {low} m to {high} m, mean {} m, paint {paint:06x}, {scattered} scattered{holes}",
                    at.x,
                    at.y,
                    (sum / rect.count() as f64) as f32
                )
            };
            component.set(
                "heights",
                json!(
                    TileKey::covering(terrain.layout.cells)
                        .map(|tile| line(tile.rect().corners().within(terrain.layout.rect())))
                        .collect::<Vec<_>>()
                ),
            );
        }
        json::write(&json, &mut text)?;
    }
    Ok(String::from_utf8(text)?)
}
