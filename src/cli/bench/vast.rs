//! A dense, dressed world of 32,769 x 32,769 samples against a small one. It takes 25 GB of the temporary folder.

use std::path::PathBuf;

use serde_json::json;

use super::plants::scatter;
use super::world::{budget_mb, dabs, first_pictures, saves, workshop, world_named};
use super::{Benchmark, Failure, NO_PEAK, run_in};

const VAST: i32 = 32_769;
const ON_SMALL: &str = "the same on 4097 x 4097, dressed alike";
const TREES_TO_A_KM2: f64 = 4000.0;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "vast-open",
        what: "opening 32769 x 32769 with woods, a road and a hamlet, to its first whole picture",
        baseline: ON_SMALL,
        unit: "ms",
        goal: 1.5,
        measure: || first_pictures(both()?),
    },
    Benchmark {
        name: "vast-dab",
        what: "a sculpt dab of radius 128 on it, as an undo step",
        baseline: ON_SMALL,
        unit: "us",
        goal: 1.5,
        measure: || dabs(both()?),
    },
    Benchmark {
        name: "vast-save",
        what: "saving it with one area edited",
        baseline: ON_SMALL,
        unit: "ms",
        goal: 1.5,
        measure: || saves(both()?),
    },
    Benchmark {
        name: "vast-memory",
        what: "peak memory of a process that opens it, makes that dab and saves",
        baseline: "the budget",
        unit: "MB",
        goal: 1.0,
        measure: || {
            dressed(VAST)?;
            let dab = json!({"op": "stroke", "tool": "sculpt", "radius": 128, "points": [[256, 256]]});
            let arguments = format!("apply dressed-{VAST}.jarviglevel - -o dressed-{VAST}.jarviglevel");
            Ok([run_in(&workshop()?, &arguments, &dab.to_string())?.ok_or(NO_PEAK)?, budget_mb()])
        },
    },
];

fn both() -> Result<[PathBuf; 2], Failure> {
    Ok([dressed(VAST)?, dressed(4097)?])
}

/// The level's file, which is made at the first call.
fn dressed(side: i32) -> Result<PathBuf, Failure> {
    let (folder, name) = (workshop()?, format!("dressed-{side}"));
    let is_new = !folder.join(format!("{name}.jarviglevel")).exists();
    let level = world_named(&name, side)?;
    if is_new {
        let side_m = f64::from(side - 1);
        let house = |index: i32| json!({"op": "spawn", "model": "house", "at": [index % 10 * 20, index / 10 * 20 + 30], "placement": "base"});
        let lines = [
            json!({"op": "add_feature", "id": "Road", "kind": "road", "points": [[-900, 0], [0, 10], [900, -60]]}),
            scatter(TREES_TO_A_KM2 * side_m * side_m / 1e6, side_m),
        ];
        let script = Vec::from_iter(lines.into_iter().chain((0..100).map(house)).map(|line| line.to_string()));
        run_in(&folder, &format!("apply {name}.jarviglevel - -o {name}.jarviglevel"), &script.join("\n"))?;
    }
    Ok(level)
}
