//! Exporting a project: that it costs by the level's size, and the next time by what has changed. Each is a whole command.

use std::path::Path;
use std::time::Instant;

use serde_json::json;

use super::world::{budget_mb, workshop, world};
use super::{Benchmark, NO_PEAK, run_in};
use crate::cli::Failure;

const A_QUARTER: &str = "the same with a quarter of the ground and of the trees";

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "project-again",
        what: "exporting 4097 x 4097 again after one dab, for the target that gains least",
        baseline: "its first export",
        unit: "s",
        goal: 0.1,
        measure: again,
    },
    Benchmark {
        name: "project-time",
        what: "exporting 2049 x 2049 with 120,000 trees for every target",
        baseline: A_QUARTER,
        unit: "s",
        goal: 4.4,
        measure: || Ok([to_every_target(2048, 120_000)?.0, to_every_target(1024, 30_000)?.0]),
    },
    Benchmark {
        name: "project-size",
        what: "the size of those folders",
        baseline: A_QUARTER,
        unit: "MB",
        goal: 4.4,
        measure: || Ok([to_every_target(2048, 120_000)?.1, to_every_target(1024, 30_000)?.1]),
    },
    Benchmark {
        name: "project-memory",
        what: "peak memory of exporting 8193 x 8193 for Godot",
        baseline: "the budget",
        unit: "MB",
        goal: 1.0,
        measure: || {
            world(8193)?;
            let peak = run_in(&workshop()?, "export 8193.jarviglevel --project godot -o project", "");
            std::fs::remove_dir_all(workshop()?.join("project"))?;
            Ok([peak?.ok_or(NO_PEAK)?, budget_mb()])
        },
    },
    Benchmark {
        name: "glb-memory",
        what: "peak memory of a plain GLB of 513 x 513 with 500,000 plants",
        baseline: "the size of that file",
        unit: "MB",
        goal: 4.0,
        measure: || {
            let level = woods(512, 500_000)?;
            let peak = run_in(&workshop()?, &format!("export {level} -o woods.glb"), "")?.ok_or(NO_PEAK)?;
            Ok([peak, megabytes(&workshop()?.join("woods.glb"))?])
        },
    },
];

fn targets() -> [&'static str; 6] {
    crate::export::project::Target::ALL.map(|target| target.key())
}

/// Makes a level of hills with about this many trees, and returns its name.
fn woods(side_m: u32, trees: u32) -> Result<String, Failure> {
    let (folder, level) = (workshop()?, format!("woods-{side_m}.jarviglevel"));
    if !folder.join(&level).exists() {
        std::fs::create_dir_all(folder.join("Saved"))?;
        let density = f64::from(trees) * 100.0 / f64::from(side_m * side_m);
        let hills = json!({"op": "generate", "kind": "hills", "size": 400, "height": 30});
        let scatter = json!({"op": "scatter", "models": ["pine"], "density": density, "spacing": 0});
        run_in(&folder, &format!("new {level} --size {side_m}"), "")?;
        run_in(&folder, &format!("apply {level} - -o {level}"), &format!("{hills}\n{scatter}\n"))?;
    }
    Ok(level)
}

fn megabytes(path: &Path) -> std::io::Result<f64> {
    if !path.is_dir() {
        return Ok(path.metadata()?.len() as f64 / 1e6);
    }
    path.read_dir()?.map(|entry| megabytes(&entry?.path())).sum()
}

fn seconds_to_export(level: &str, target: &str) -> Result<f64, Failure> {
    let began = Instant::now();
    run_in(&workshop()?, &format!("export {level} --project {target} -o project"), "")?;
    Ok(began.elapsed().as_secs_f64())
}

/// The seconds and the megabytes of all of them together.
fn to_every_target(side_m: u32, trees: u32) -> Result<(f64, f64), Failure> {
    let (level, project) = (woods(side_m, trees)?, workshop()?.join("project"));
    let (mut seconds, mut size) = (0.0, 0.0);
    for target in targets() {
        seconds += seconds_to_export(&level, target)?;
        size += megabytes(&project)?;
        std::fs::remove_dir_all(&project)?;
    }
    Ok((seconds, size))
}

fn again() -> Result<[f64; 2], Failure> {
    world(4097)?;
    let folder = workshop()?;
    run_in(&folder, "apply 4097.jarviglevel - -o dabbed.jarviglevel", "")?;
    let dab = json!({"op": "stroke", "tool": "sculpt", "points": [[300, 200]], "radius": 16});
    let mut worst = [0.0, 1.0];
    for target in targets() {
        let first = seconds_to_export("dabbed.jarviglevel", target)?;
        run_in(&folder, "apply dabbed.jarviglevel - -o dabbed.jarviglevel", &dab.to_string())?;
        let next = seconds_to_export("dabbed.jarviglevel", target)?;
        std::fs::remove_dir_all(folder.join("project"))?;
        crate::cli::report("project-again", format!("{target}: {next:.2} s after {first:.2} s"));
        if next / first > worst[0] / worst[1] {
            worst = [next, first];
        }
    }
    Ok(worst)
}
