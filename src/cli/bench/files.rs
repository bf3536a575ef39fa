//! Opening and saving a plain terrain of 2049 x 2049, and the memory that it takes.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;

use base64::Engine;

use super::terrain::hilly;
use super::{Benchmark, Failure, race, run_in};
use crate::editor::session::project::Places;
use crate::storage::level_file::base64;
use crate::terrain::channels::Plane;

const NAME: &str = "plain.jarviglevel";
/// A height and a class for each.
const SAMPLES_MB: f64 = 2049.0 * 2049.0 * 5.0 / (1 << 20) as f64;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "open",
        what: "opening a level of 2049 x 2049",
        baseline: "reading its file and decoding the base64",
        unit: "ms",
        goal: 1.5,
        measure: opens,
    },
    Benchmark {
        name: "save",
        what: "saving it, with its backup",
        baseline: "encoding its samples, writing and syncing",
        unit: "ms",
        goal: 1.5,
        measure: saves,
    },
    Benchmark {
        name: "memory",
        what: "peak memory of a process that opens, sculpts and saves it",
        baseline: "its samples",
        unit: "MB",
        goal: 3.0,
        measure: memory,
    },
];

fn project() -> Result<(tempfile::TempDir, Places, PathBuf), Failure> {
    let folder = tempfile::tempdir()?;
    let places = Places { current: folder.path().into(), user: None };
    let path = folder.path().join(NAME);
    fs::create_dir(folder.path().join("Saved"))?;
    places.save_level(&hilly()?, &Default::default(), &path)?;
    Ok((folder, places, path))
}

/// In milliseconds. The first failure of either counts.
fn race_trying(works: [&mut dyn FnMut() -> Result<(), Failure>; 2]) -> Result<[f64; 2], Failure> {
    let [ours, bare] = works;
    let mut failures = [None, None];
    let [own, other] = &mut failures;
    let times = race([&mut || *own = own.take().or(ours().err()), &mut || *other = other.take().or(bare().err())]);
    failures.into_iter().flatten().next().map_or(Ok(times.map(|microseconds| microseconds / 1e3)), Err)
}

fn opens() -> Result<[f64; 2], Failure> {
    let (_folder, places, path) = project()?;
    let text = fs::read_to_string(&path)?;
    let long = text.split('"').filter(|piece| piece.len() > 100_000);
    let ranges: Vec<_> = long.map(|piece| (piece.as_ptr().addr() - text.as_ptr().addr(), piece.len())).collect();
    let mut bare = || {
        let bytes = fs::read(&path)?;
        let decoded = ranges.iter().map(|&(start, length)| base64().decode(&bytes[start..][..length]));
        black_box(decoded.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    };
    race_trying([&mut || Ok(places.open(&path).map(drop)?), &mut bare])
}

fn saves() -> Result<[f64; 2], Failure> {
    let (_folder, places, path) = project()?;
    let editor = places.open(&path)?.editor;
    let terrain = editor.level().find_terrain(None)?.2;
    let samples = [terrain.heights.bytes(terrain.layout.rect()), terrain.paint.bytes(terrain.layout.rect())];
    let mut bare = || {
        let mut file = File::create(path.with_extension("bare"))?;
        samples.iter().try_for_each(|bytes| file.write_all(base64().encode(bytes).as_bytes()))?;
        Ok(file.sync_all()?)
    };
    race_trying([&mut || Ok(places.save_level(editor.level(), &editor.assets, &path).map(drop)?), &mut bare])
}

fn memory() -> Result<[f64; 2], Failure> {
    let (folder, ..) = project()?;
    let stroke = r#"{"op": "stroke", "tool": "sculpt", "radius": 128, "points": [[0, 0]]}"#;
    Ok([run_in(folder.path(), &format!("apply {NAME} - -o {NAME}"), stroke)?.ok_or(super::NO_PEAK)?, SAMPLES_MB])
}
